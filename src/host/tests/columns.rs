use super::{Array, check_sort, seeded};
use crate::base::{HasScalar, Scalar, ScalarKind, Span};
use crate::request::{Column, Nans, Order};
use rand::Rng;
use rand::rngs::SmallRng;
use std::alloc::Layout;
use std::cmp::Ordering;

pub(super) const SCALARS: [Scalar; 14] = [
    u8::SCALAR,
    u16::SCALAR,
    u32::SCALAR,
    u64::SCALAR,
    u128::SCALAR,
    i8::SCALAR,
    i16::SCALAR,
    i32::SCALAR,
    i64::SCALAR,
    i128::SCALAR,
    f32::SCALAR,
    f64::SCALAR,
    Scalar { kind: ScalarKind::Float, bytes: 2 },
    Scalar { kind: ScalarKind::BrainFloat, bytes: 2 },
];

fn random_column(rng: &mut SmallRng, scalar: Scalar, offset: usize) -> Column {
    let mut bits = 0..scalar.bits();
    if scalar.kind == ScalarKind::Unsigned && rng.random_ratio(1, 3) {
        bits.start = rng.random_range(bits.clone());
        bits.end = rng.random_range(bits.start..bits.end) + 1;
    }
    let nans = [Nans::BySign, Nans::BySign, Nans::First, Nans::Last][rng.random_range(0..4)];
    let array = Span::unplaced(0, Layout::new::<u8>());
    Column { array, offset, scalar, descending: rng.random(), nans, bits }.with_nans(nans)
}

/// The bits of `len` scalars, from one of several distributions.
fn random_bits(rng: &mut SmallRng, scalar: Scalar, len: usize) -> Vec<u128> {
    let (sign, infinity) = (1 << (scalar.bits() - 1), scalar.infinity().unwrap_or(7).into());
    let special = [0, sign, infinity, infinity | sign, infinity + 1, infinity + 2, u128::MAX, 1];
    let (distribution, mask) = (rng.random_range(0..13), rng.random::<u128>());
    let run = 1 << rng.random_range(1..16);
    let draw = |index: usize| match distribution {
        0 => rng.random::<u128>() & rng.random::<u128>() & rng.random::<u128>(),
        1 => special[rng.random_range(0..special.len())],
        2 => rng.random_range(-1000i128..1000) as u128,
        3 => rng.random::<u128>() >> (128 - scalar.bits()) >> rng.random_range(0..scalar.bits()),
        4 => index as u128,
        5 => rng.random::<u128>() & mask & !0xf,
        6 if !index.is_multiple_of(1000) => mask,
        7 => (len - index) as u128,
        8 => ((len - index) / run) as u128,
        // Bunched around 1 and -1, as floats.
        9 => {
            let magnitude = (sign >> 1) - rng.random_range(0..=sign >> 5);
            if index.is_multiple_of(5) { magnitude | sign } else { magnitude }
        }
        10 if rng.random() => [0, sign][rng.random_range(0..2)],
        _ => rng.random(),
    };
    (0..len).map(draw).collect()
}

/// A number that ascends in the documented order, by cases.
fn rank(column: &Column, bits: u128) -> i128 {
    let width = column.scalar.bits();
    let magnitude = (bits % (1 << (width - 1))) as i128;
    if column.nans != Nans::BySign && magnitude > column.scalar.infinity().unwrap().into() {
        return if column.nans == Nans::First { i128::MIN } else { i128::MAX };
    }
    let top = bits >> column.bits.start << (128 - column.bits.len());
    let ascending = match column.scalar.kind {
        ScalarKind::Unsigned => i128::MIN.wrapping_add_unsigned(top),
        ScalarKind::Signed => top as i128,
        _ if bits >> (width - 1) & 1 == 1 => -magnitude,
        _ => magnitude,
    };
    if column.descending { !ascending } else { ascending }
}

/// Sorts records of these scalars, each after `padding` bytes.
pub(super) fn check_records(rng: &mut SmallRng, scalars: &[Scalar], padding: usize, len: usize) {
    let width = scalars.iter().map(|scalar| padding + scalar.bytes).sum();
    let (mut bytes, mut columns, mut end) = (vec![0; len * width], Vec::new(), 0);
    let mut ranks = Vec::new();
    for &scalar in scalars {
        let column = random_column(rng, scalar, end + padding);
        let keys = random_bits(rng, scalar, len);
        end += padding + scalar.bytes;
        for (row, bits) in bytes.chunks_mut(width).zip(&keys) {
            row[end - scalar.bytes..end].copy_from_slice(&bits.to_le_bytes()[..scalar.bytes]);
        }
        ranks.push(Vec::from_iter(keys.into_iter().map(|bits| rank(&column, bits))));
        columns.push(column);
    }
    let by_columns = |first: usize, second: usize| {
        let mut orderings = ranks.iter().map(|ranks| ranks[first].cmp(&ranks[second]));
        orderings.find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal)
    };
    check_sort(rng, Array::new(&bytes, width), by_columns, |array, run| {
        let placed = columns.iter().map(|column| Column { array, ..column.clone() });
        run(Order::Columns(&placed.collect::<Vec<_>>()));
    });
}

#[test]
fn plain_keys_of_every_scalar() {
    for seed in 0..100 * SCALARS.len() {
        let rng = &mut seeded(seed);
        let len = 2 + (rng.random_range(0..4096) >> rng.random_range(0..10));
        check_records(rng, &[SCALARS[seed % SCALARS.len()]], 0, len);
    }
}

#[test]
fn plain_keys_past_the_cache() {
    for seed in 0..8 * SCALARS.len() {
        let scalar = SCALARS[seed % SCALARS.len()];
        check_records(&mut seeded(seed), &[scalar], 0, 70_001 + 500_000 / scalar.bytes);
    }
}

/// Long enough for their writes to be combined, unless they are drawn into segments.
#[test]
fn plain_keys_past_every_cache() {
    for seed in 0..16 {
        let scalar = [f64::SCALAR, u128::SCALAR, i64::SCALAR, f32::SCALAR][seed % 4];
        check_records(&mut seeded(seed), &[scalar], 0, 13 + (8 << 20) / scalar.bytes);
    }
}

#[test]
fn unaligned_fields() {
    for seed in 0..1000 {
        let rng = &mut seeded(seed);
        let scalars = (0..1 + seed % 6).map(|_| SCALARS[rng.random_range(0..SCALARS.len())]);
        let scalars: Vec<_> = scalars.collect();
        let len = if seed % 49 == 0 { 140_001 } else { rng.random_range(2..600) };
        check_records(rng, &scalars, seed % 7 % 4, len);
    }
}

#[test]
fn thousands_of_columns() {
    check_records(&mut seeded(0), &[u8::SCALAR; 5000], 0, 100);
}
