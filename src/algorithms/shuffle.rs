//! A random order, by a keyed bijection of the positions (Black and Rogaway, "Ciphers with
//! Arbitrary Finite Domains", 2002). Each output computes its source position, so a shuffle is one
//! gather.

use super::arguments;
use crate::base::{Element, Result};
use crate::executor::{Executor, SliceMut, Temporaries, with_temporaries};
use crate::generic::{self, Sink, Source};
use crate::request::{Direction, ForEach, Input, Move, Output};
use crate::{device_fn, random};
use thrustle_macros::device;

/// Larger items move faster with the row gather, in which a warp copies each item together.
const MAX_GATHERED_BYTES: usize = 32;

/// Puts `items` in a random order, which depends only on `seed` and on their number. So it is the same
/// on both executors, and for each column of a table. It is not for secrets.
///
/// ```
/// use thrustle::{Host, shuffle};
///
/// let (mut host, mut cards, mut ranks) = (Host::new(), *b"abcdef", [0, 1, 2, 3, 4, 5]);
/// shuffle(&mut host, &mut cards, 7)?;
/// shuffle(&mut host, &mut ranks, 7)?;
/// assert_eq!(cards, ranks.map(|rank| b'a' + rank));
/// # thrustle::Result::Ok(())
/// ```
pub fn shuffle<E: Executor, T: Element>(
    executor: &mut E,
    items: &mut (impl SliceMut<Executor = E, Item = T> + ?Sized),
    seed: u64,
) -> Result<()> {
    let items = generic::output("items", items)?;
    with_temporaries(executor, &mut arguments(&[&items]), &mut |executor, temporaries| {
        let copy = temporaries.array(items.len()?, items.item);
        ForEach { input: items.contents()?, output: copy.clone() }.run(executor)?;
        gather_shuffled(executor, temporaries, copy.contents()?, &items, seed)
    })
}

/// [`shuffle`], which writes the items to `output`.
///
/// ```
/// use thrustle::{Host, lazy, shuffle_copy};
///
/// let mut order = [0u32; 5];
/// shuffle_copy(&mut Host::new(), &lazy::counting(0..5), &mut order, 7)?;
/// order.sort();
/// assert_eq!(order, [0, 1, 2, 3, 4]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If `output` is shorter than `input`.
pub fn shuffle_copy<E: Executor, T>(
    executor: &mut E,
    input: &(impl Source<E, Value = T> + ?Sized),
    output: &mut (impl Sink<E, Value = T> + ?Sized),
    seed: u64,
) -> Result<()> {
    let input = generic::input("input", input)?;
    let output = generic::output("output", output)?.fit(input.len)?;
    with_temporaries(executor, &mut arguments(&[&input, &output]), &mut |executor, temporaries| {
        gather_shuffled(executor, temporaries, input.clone(), &output, seed)
    })
}

fn gather_shuffled<E: Executor>(
    executor: &mut E,
    temporaries: &mut Temporaries,
    input: Input<'_>,
    output: &Output<'_>,
    seed: u64,
) -> Result<()> {
    let keys: [u32; 12] = std::array::from_fn(|round| random(seed, round as u64) as u32);
    let origin = device_fn!(|at: &u64, len: &u64| permuted(*at, *len, keys));
    let zeros = Input::constant("input", &0u64, input.len).into_indices::<u64>();
    let positions = Input::counting::<u64>("input", 0, input.len).cut_to(&input)?;
    let origins =
        positions.map_with(input.clone().length().gathered_by(zeros), origin.binary()?)?;
    if input.item.size() > MAX_GATHERED_BYTES && input.plain().and(output.plain()).is_some() {
        let origins = temporaries.materialize(executor, origins)?.into_indices::<u64>();
        let rows = Move::of_arrays(Direction::Gather, &origins, &input, output);
        return rows.expect("all three are arrays").run(executor);
    }
    ForEach { input: input.gathered_by(origins.into_indices::<u64>()), output: output.clone() }
        .run(executor)
}

/// A Feistel network on a grid just large enough for `len` positions, repeated until the result is
/// below `len` (cycle walking). The grid is at least 16 by 16, since so few rounds would not mix a
/// smaller one. It has an even number of rows, or else it would give only even permutations.
#[device(crate = crate, __built_in)]
fn permuted(mut position: u64, len: u64, keys: [u32; 12]) -> u64 {
    let column_bits = ((64 - len.leading_zeros()) / 2).max(4);
    let rows = ((((len - 1) >> column_bits) as u32 + 2) & !1).max(16);
    loop {
        let mut row = (position >> column_bits) as u32;
        let mut column = position as u32 & ((1 << column_bits) - 1);
        for round in 0..6 {
            row += ((u64::from(hash(column, keys[2 * round])) * u64::from(rows)) >> 32) as u32;
            row = row.min(row - rows);
            column ^= hash(row, keys[2 * round + 1]) >> (32 - column_bits);
        }
        position = u64::from(row) << column_bits | u64::from(column);
        if position < len {
            return position;
        }
    }
}

/// Only the high bits of the result are well mixed.
#[device(crate = crate)]
fn hash(word: u32, key: u32) -> u32 {
    let mixed = (word ^ key) * 0x85eb_ca6b;
    (mixed ^ (mixed >> 15)) * 0xc2b2_ae35
}
