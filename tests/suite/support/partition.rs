//! Segments as plain data, and the ways to hand them to an executor.

use super::{Key, seeded, tile_boundaries};
use rand::prelude::*;
use std::fmt;
use std::ops::Range;
use thrustle::{Executor, Index, Segments};

#[derive(Clone)]
pub(crate) enum Partition {
    Whole,
    Uniform(usize),
    Listed(Vec<Range<usize>>, Form),
    Prefix(Count),
}

/// The count of a prefix, in each index type.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Count {
    U32(u32),
    I32(i32),
    U64(u64),
    I64(i64),
    Usize(usize),
}

impl Count {
    /// Those at and past both ends of an array of `len` items, and some that misread if their sign
    /// or their upper half is ignored.
    pub(crate) fn extremes(len: usize) -> [Self; 13] {
        [
            Self::U32(0),
            Self::I64(1),
            Self::I32(2),
            Self::Usize(len.saturating_sub(1)),
            Self::U64(len as u64),
            Self::I32(len as i32 + 1),
            Self::I32(-1),
            Self::I32(i32::MIN),
            Self::I64(i64::MIN + 5),
            Self::I64(1 << 31),
            Self::U32(u32::MAX),
            Self::U64((1 << 32) + 3),
            Self::Usize(usize::MAX),
        ]
    }

    fn end(self, len: usize) -> usize {
        let count: i128 = match self {
            Self::U32(count) => count.into(),
            Self::I32(count) => count.into(),
            Self::U64(count) => count.into(),
            Self::I64(count) => count.into(),
            Self::Usize(count) => count as i128,
        };
        count.clamp(0, len as i128) as usize
    }
}

/// A constructor of `Segments`, with an index type.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) enum Form {
    OffsetsU32,
    OffsetsI64,
    RangesI32,
    RangesU64,
    RangesUsize,
    UncheckedU32,
}

impl Form {
    pub(crate) const ALL: [Self; 6] = [
        Self::OffsetsU32,
        Self::RangesI32,
        Self::UncheckedU32,
        Self::OffsetsI64,
        Self::RangesU64,
        Self::RangesUsize,
    ];

    fn allows_inner_gaps(self) -> bool {
        !matches!(self, Self::OffsetsU32 | Self::OffsetsI64)
    }
}

/// How segment lengths are drawn.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) enum Mix {
    Tiny,
    Small,
    Medium,
    Giant,
    PowerLaw,
    TileBoundaries,
    /// Mostly empty or of one item.
    Sparse,
    GiantAmongTiny,
}

impl Mix {
    pub(crate) const ALL: [Self; 8] = [
        Self::Tiny,
        Self::Small,
        Self::Medium,
        Self::Giant,
        Self::PowerLaw,
        Self::TileBoundaries,
        Self::Sparse,
        Self::GiantAmongTiny,
    ];

    /// Segments of an array of `len` items, with gaps at both ends, and between them too where
    /// `form` can say so.
    pub(crate) fn partition(self, len: usize, form: Form) -> Partition {
        let (mut rng, boundaries) = (seeded((self, len, form)), tile_boundaries(1 << 14));
        let (mut ranges, mut begin, limit) = (Vec::new(), len / 97, len - len / 89);
        while begin < limit {
            let length = match self {
                Self::GiantAmongTiny if ranges.len() == 100 => len * 9 / 10,
                Self::Tiny | Self::GiantAmongTiny => rng.random_range(0..=33),
                Self::Small => rng.random_range(20..600),
                Self::Medium => rng.random_range(500..20_000),
                Self::Giant => rng.random_range(len / 8..=len / 2 + 1),
                Self::PowerLaw => (rng.random::<f64>().powf(-1.0 / 0.7) as usize).min(len / 4 + 1),
                Self::TileBoundaries => boundaries[ranges.len() % boundaries.len()],
                Self::Sparse => [0, 0, 0, 1, 1, 2, 70][rng.random_range(0..7)],
            };
            let end = limit.min(begin + length);
            ranges.push(begin..end);
            let has_gap = form.allows_inner_gaps() && rng.random_ratio(1, 3);
            begin = end + if has_gap { rng.random_range(1..=length / 8 + 3) } else { 0 };
        }
        Partition::Listed(ranges, form)
    }
}

type Use<'a, E> = &'a mut dyn FnMut(&mut E, Option<Segments<'_>>);

impl Partition {
    pub(crate) fn ranges(&self, len: usize) -> Vec<Range<usize>> {
        match *self {
            Self::Whole => std::iter::once(0..len).collect(),
            Self::Uniform(length) => {
                (0..len).step_by(length).map(|at| at..len.min(at.saturating_add(length))).collect()
            }
            Self::Listed(ref ranges, _) => ranges.clone(),
            Self::Prefix(count) => std::iter::once(0..count.end(len)).collect(),
        }
    }

    /// Uploads the offsets, and calls `run` while they live.
    pub(crate) fn lend<E: Executor>(&self, executor: &mut E, run: Use<'_, E>) {
        match self {
            Self::Whole => run(executor, None),
            Self::Uniform(length) => run(executor, Some(Segments::uniform(*length))),
            Self::Listed(ranges, form) => {
                let lend = match form {
                    Form::OffsetsU32 | Form::UncheckedU32 => lend_listed::<E, u32>,
                    Form::OffsetsI64 => lend_listed::<E, i64>,
                    Form::RangesI32 => lend_listed::<E, i32>,
                    Form::RangesU64 => lend_listed::<E, u64>,
                    Form::RangesUsize => lend_listed::<E, usize>,
                };
                lend(executor, ranges, *form, run);
            }
            Self::Prefix(Count::U32(count)) => lend_prefix(executor, *count, run),
            Self::Prefix(Count::I32(count)) => lend_prefix(executor, *count, run),
            Self::Prefix(Count::U64(count)) => lend_prefix(executor, *count, run),
            Self::Prefix(Count::I64(count)) => lend_prefix(executor, *count, run),
            Self::Prefix(Count::Usize(count)) => lend_prefix(executor, *count, run),
        }
    }
}

fn lend_prefix<E: Executor, I: Index + Key>(executor: &mut E, count: I, run: Use<'_, E>) {
    // Only the first item counts.
    let count = executor.upload(&[count, I::from_integer(7)]).unwrap();
    run(executor, Some(Segments::prefix(&count)));
}

fn lend_listed<E: Executor, I: Index + Key>(
    executor: &mut E,
    ranges: &[Range<usize>],
    form: Form,
    run: Use<'_, E>,
) {
    let index = |position: usize| I::from_integer(position as i64);
    let mut begins: Vec<I> = ranges.iter().map(|range| index(range.start)).collect();
    let ends: Vec<I> = ranges.iter().map(|range| index(range.end)).collect();
    if !form.allows_inner_gaps() {
        begins.extend(ends.last());
    }
    let (begins, ends) = (executor.upload(&begins).unwrap(), executor.upload(&ends).unwrap());
    let segments = match form {
        Form::OffsetsU32 | Form::OffsetsI64 => Segments::from_offsets(executor, &begins),
        // SAFETY: tests give this form only ranges that ascend within their keys.
        Form::UncheckedU32 => unsafe { Segments::from_ranges_unchecked(&begins, &ends) },
        _ => Segments::from_ranges(executor, &begins, &ends),
    };
    run(executor, Some(segments.unwrap()));
}

impl fmt::Display for Partition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole => write!(formatter, "flat"),
            Self::Uniform(length) => write!(formatter, "segments of {length}"),
            Self::Prefix(count) => write!(formatter, "a prefix of {count:?}"),
            Self::Listed(ranges, form) => {
                let longest = ranges.iter().map(Range::len).max().unwrap_or(0);
                write!(formatter, "{} segments up to {longest} as {form:?}", ranges.len())
            }
        }
    }
}
