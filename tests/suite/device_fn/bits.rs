//! Generated expressions give the oracle's bits, and fail where it does.
//!
//! A sort shows only an order. So each question is a pair of records, the wrong way round, and the
//! comparator swaps a pair just if it computes the bits that the pair holds.

use super::expression::Expression;
use super::generator;
use super::operands::Operands;
use super::oracle::unless_it_fails;
use crate::harness::Suite;
use bytemuck::Zeroable;
use rand::SeedableRng;
use rand::rngs::StdRng;
use thrustle::{Executor, Host, Sort, device_fn};

const RANDOM_SAMPLES: usize = 60;
/// Each takes a call of its own.
const FAILING_SAMPLES: usize = 3;

#[derive(Clone, Copy, bytemuck::AnyBitPattern)]
#[repr(C, packed)]
struct Question {
    pair: u32,
    rank: u8,
    case: u8,
    operands: Operands,
    bits: u128,
}

macro_rules! groups {
    ($($name:ident $number:literal |$x:ident| { $($case:literal => $bits:expr,)* })*) => {
        $(fn $name(executor: &mut impl Executor) {
            // Outside the generic function's body, so that it is compiled once.
            fn order() -> Sort<'static, Question> {
                Sort::by(device_fn!(|a: &Question, b: &Question| {
                    if a.pair != b.pair || a.rank >= b.rank {
                        return a.pair < b.pair;
                    }
                    let $x = &a.operands;
                    a.bits == $(if a.case == $case { $bits } else)* { !a.bits }
                }))
            }
            check(executor, &order(), &generator::groups()[$number]);
        })*

        pub(super) fn register(suite: &mut Suite) {
            on_both!(suite: $($name),*);
            on!(suite.host: generated_code_is_current);
        }
    };
}
include!("generated.rs");

fn generated_code_is_current(_: &mut Host) {
    super::assert_current("generated.rs", include_str!("generated.rs"), &generator::source());
}

fn check(executor: &mut impl Executor, order: &Sort<Question>, group: &[Expression]) {
    let mut random = StdRng::seed_from_u64(2);
    let mut questions = Vec::new();
    for (case, expression) in (0..).zip(group) {
        let passes =
            |operands: &Operands| unless_it_fails(|| expression.evaluate(operands)).is_some();
        let (passing, failing): (Vec<_>, _) =
            samples(expression, &mut random).into_iter().partition(passes);
        for &operands in failing.iter().take(FAILING_SAMPLES) {
            let pair = [1, 0].map(|rank| Question { pair: 0, rank, case, operands, bits: 0 });
            let mut pair = executor.upload(&pair).unwrap();
            assert!(order.keys(executor, &mut pair).is_err(), "{} must fail", expression.source);
        }
        for (sample, operands) in passing.into_iter().enumerate() {
            // The first sample is asked again with a wrong bit, which must not be accepted.
            for error in 0..=u128::from(sample == 0) {
                let (pair, bits) = (questions.len() as u32, expression.evaluate(&operands) ^ error);
                questions.extend([1, 0].map(|rank| Question { pair, rank, case, operands, bits }));
            }
        }
    }
    let mut sorted = executor.upload(&questions).unwrap();
    order.keys(executor, &mut sorted).unwrap();
    let sorted = executor.download(&sorted).unwrap();

    for (asked, answer) in questions.iter().zip(&sorted).step_by(2) {
        let Question { pair, case, operands, bits, .. } = *asked;
        assert_eq!({ answer.pair }, pair, "the pairs moved");
        let expression = &group[usize::from(case)];
        assert_eq!(
            answer.rank == 0,
            bits == expression.evaluate(&operands),
            "whether {} is {bits:#x}, on operands {:#x?}",
            expression.source,
            expression.slots.iter().map(|slot| slot.get(&operands)).collect::<Vec<_>>(),
        );
    }
}

/// Every combination of edges, where there are few, and then random values.
fn samples(expression: &Expression, random: &mut StdRng) -> Vec<Operands> {
    let mut slots = Vec::new();
    for &slot in &expression.slots {
        if !slots.contains(&slot) {
            slots.push(slot);
        }
    }
    let mut rows: Vec<Vec<u128>> = match slots[..] {
        [only] => only.of.cast_edges().into_iter().map(|bits| vec![bits]).collect(),
        [first, second] => {
            let with_each =
                |left| second.of.edges().into_iter().map(move |right| vec![left, right]);
            first.of.edges().into_iter().flat_map(with_each).collect()
        }
        _ => Vec::new(),
    };
    let random_row = |_| slots.iter().map(|slot| slot.of.sample(random)).collect();
    rows.extend((0..RANDOM_SAMPLES).map(random_row));
    let operands = rows.into_iter().map(|row| {
        let mut operands = Operands::zeroed();
        slots.iter().zip(row).for_each(|(slot, bits)| slot.set(&mut operands, bits));
        operands
    });
    operands.collect()
}
