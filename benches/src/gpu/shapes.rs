//! `shapes/`: how speed holds up across types, distributions and lengths, on flat arrays.
//!
//! A row is named `shapes/WIDTH-bit/TYPES/INPUT/LENGTH`, by the key bits that it sorts.

use super::baseline::*;
use super::contest::{Contest, Entry, Keys, Memory, types_name};
use super::input::Input::{self, *};
use super::workloads::{field_time, field_x, first_field};
use std::any::type_name;
use thrustle::{Element, RadixKey, Sort, Unsigned};

/// Every shape runs at each of these. They should lie on both sides of every change of route.
pub(crate) const LENGTHS: &[usize] = &[
    1 << 13,
    (1 << 13) + 1,
    23_457,
    1 << 16,
    123_457,
    1 << 18,
    336_776,
    (1 << 20) - 1,
    1 << 20,
    (1 << 20) + 1,
    1_234_567,
    1_750_001,
    2_345_679,
    3_700_001,
    1 << 22,
    3 << 21,
    7_654_321,
    1 << 23,
    (1 << 23) + 1,
    1 << 24,
    20_000_003,
    1 << 25,
    (1 << 25) + 1,
    40_000_001,
];

/// Far past any L2 cache.
const LONG: usize = 87_654_321;
const LONGEST: &[usize] = &[1 << 26, LONG, 101_000_003, 1 << 27, 1 << 28];
/// A length of `LENGTHS` at which rows wait, to run queued as well.
const QUEUED_TOO: usize = 20_000_003;

/// `Engine::Auto` must never be much worse than CUB.
pub(crate) const WORST_CASE: f64 = 0.95;

const INTEGERS: [Input; 15] = [
    Uniform,
    Zipf,
    OneHeavy,
    Clustered,
    Distinct256,
    AndOfThree,
    Timestamps,
    NearlySorted,
    SortedRuns,
    Reversed,
    Morton,
    Periodic,
    SortedHighBits,
    Dates,
    Below2To20,
];
const FLOATS: [Input; 5] = [Normal, Exponential, UnitInterval, Prices, HalfZero];
/// An easy input, and two whose skew differs in kind.
const FEW: [Input; 3] = [Uniform, Zipf, Morton];

pub(crate) fn rows() -> Vec<Entry> {
    let mut rows = Rows(Vec::new());
    rows.pairs::<u32>(&INTEGERS);
    rows.pairs::<u32>(&[Cells, TokenIds, Sentinels]);
    rows.pairs::<i32>(&[AroundZero]);
    rows.pairs::<f32>(&FLOATS);
    rows.pairs::<u64>(&INTEGERS);
    rows.pairs::<u64>(&[Words, GraphEdges]);
    rows.pairs::<i64>(&[AroundZero]);
    rows.pairs::<f64>(&FLOATS);

    rows.keys::<u32>(&[Uniform, Zipf, OneHeavy, NearlySorted, AndOfThree, Morton, TokenIds]);
    rows.keys::<u32>(&[Periodic, SortedHighBits]);
    rows.keys::<f32>(&[Normal, HalfZero]);
    rows.keys::<u64>(&[Uniform, Zipf, Clustered, Timestamps, Words, GraphEdges]);

    rows.argsort::<u32>(&[Uniform, Zipf]);
    rows.argsort::<i32>(&[Distances, Dates]);
    rows.argsort::<f32>(&[Normal, Delays]);
    rows.argsort::<u64>(&[Uniform, Words]);
    rows.argsort::<i64>(&[Timestamps]);
    rows.argsort::<f64>(&[Prices, Delays]);

    rows.records("uint2", 4, &field_x(), &[RADIX_UINT2_BY_X]);
    rows.records("row", 4, &first_field(), &[RADIX_ROWS_BY_FIRST, GATHERED_ROWS_BY_FIRST]);
    rows.records("event", 8, &field_time(), &[RADIX_EVENTS, GATHERED_EVENTS]);

    rows.whole::<u32, u64>(&[Uniform, Zipf]);
    rows.whole::<u64, u64>(&[Uniform, Zipf]);
    rows.whole::<u128, u32>(&[Uniform]);
    rows.whole::<u8, ()>(&[Uniform, Zipf]);
    rows.whole::<u8, u32>(&[Uniform, Zipf]);
    rows.whole::<u8, [u8; 5]>(&[Uniform]);
    rows.whole::<u16, ()>(&[Uniform, Zipf]);
    rows.whole::<u16, u32>(&[Uniform, Zipf]);
    rows.low_bits::<u128, u32>(8, &[Uniform]);
    rows.low_bits::<u32, u32>(12, &[Uniform]);
    rows.low_bits::<u32, u32>(24, &FEW);
    rows.low_bits::<u32, ()>(24, &[Uniform, Zipf]);
    rows.low_bits::<u64, u32>(24, &[Uniform]);
    rows.0
}

struct Rows(Vec<Entry>);

impl Rows {
    fn add<K: Element, V: Element>(
        &mut self,
        key_bits: usize,
        types: &str,
        (inputs, lengths): (&[Input], &[usize]),
        contest: impl Fn(usize, Input) -> Contest<K, V>,
    ) {
        for &input in inputs {
            let name = format!("shapes/{key_bits}-bit/{types}/{input:?}");
            self.0.extend(lengths.iter().map(|&len| contest(len, input).named(&name)));
        }
    }

    fn whole<K: RadixKey, V: Element>(&mut self, inputs: &[Input]) {
        self.add(bits::<K>(), &types_name::<K, V>(), (inputs, &every_length()), |len, input| {
            Contest::<K, V>::between_engines(len, input, &Sort::ascending(), Memory::Double)
                .need_ratio(WORST_CASE)
        });
    }

    fn keys<K: RadixKey>(&mut self, inputs: &[Input]) {
        self.whole::<K, ()>(inputs);
    }

    fn pairs<K: RadixKey>(&mut self, inputs: &[Input]) {
        self.whole::<K, u32>(inputs);
        let types = format!("{} queued", types_name::<K, u32>());
        self.add(bits::<K>(), &types, (inputs, &[QUEUED_TOO, LONG]), |len, input| {
            Contest::<K, u32>::between_engines(len, input, &Sort::ascending(), Memory::DoubleQueued)
                .need_ratio(WORST_CASE)
        });
    }

    fn low_bits<K: Unsigned, V: Element>(&mut self, end: u32, inputs: &[Input]) {
        let (types, sort) = (types_name::<K, V>(), Sort::ascending().bits(0..end));
        self.add(
            end as usize,
            &format!("{types} bits"),
            (inputs, &every_length()),
            |len, input| {
                Contest::<K, V>::between_engines(len, input, &sort, Memory::Double)
                    .need_ratio(WORST_CASE)
            },
        );
    }

    fn argsort<K: RadixKey>(&mut self, inputs: &[Input]) {
        let types = format!("{} argsort", type_name::<K>());
        self.add(bits::<K>(), &types, (inputs, &every_length()), |len, input| {
            Contest::<K, u32>::argsort(len, input).need_ratio(WORST_CASE)
        });
    }

    /// `Engine::Cub` takes no fields, so the baselines call CUB directly.
    fn records<R: Element>(
        &mut self,
        name: &str,
        field_bytes: usize,
        sort: &Sort<'static, R>,
        baselines: &[Baseline<R, ()>],
    ) {
        self.add(
            field_bytes * 8,
            &format!("{name} records"),
            (&FEW, &every_length()),
            |len, input| {
                let keys = Keys::FirstField(field_bytes, input);
                let contest = Contest::new(len, keys, sort.clone(), baselines[0]);
                baselines[1..].iter().copied().fold(contest, Contest::or).need_ratio(WORST_CASE)
            },
        );
    }
}

fn every_length() -> Vec<usize> {
    [LENGTHS, LONGEST].concat()
}

fn bits<K>() -> usize {
    size_of::<K>() * 8
}
