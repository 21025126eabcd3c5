//! The records, orders and segments that several groups use.

use bytemuck::AnyBitPattern;
use rand::prelude::*;
use std::fmt;
use thrustle::{Sort, device_fn, field};

#[derive(Clone, Copy, AnyBitPattern)]
#[repr(C, align(8))]
pub(crate) struct Uint2 {
    x: u32,
    y: u32,
}

#[derive(Clone, Copy, AnyBitPattern)]
#[repr(C, align(16))]
pub(crate) struct Row {
    val1: i32,
    val2: i32,
    val3: i32,
    rowid: i32,
}

#[derive(Clone, Copy, AnyBitPattern)]
#[repr(C, align(16))]
pub(crate) struct Event {
    time: u64,
    payload: u64,
}

pub(crate) fn field_time() -> Sort<'static, Event> {
    Sort::by_fields([field!(Event, time)])
}

pub(crate) fn first_field() -> Sort<'static, Row> {
    Sort::by_fields([field!(Row, val1)])
}

pub(crate) fn field_x() -> Sort<'static, Uint2> {
    Sort::by_fields([field!(Uint2, x)])
}

pub(crate) fn compare_x() -> Sort<'static, Uint2> {
    Sort::by(device_fn!(|a: &Uint2, b: &Uint2| a.x < b.x))
}

pub(crate) fn three_fields() -> Sort<'static, Row> {
    Sort::by_fields([field!(Row, val1), field!(Row, val2), field!(Row, val3)])
}

pub(crate) fn compare_three_fields() -> Sort<'static, Row> {
    Sort::by(device_fn!(|a: &Row, b: &Row| (a.val1, a.val2, a.val3) < (b.val1, b.val2, b.val3)))
}

pub(crate) fn compare_u32() -> Sort<'static, u32> {
    Sort::by(device_fn!(|a: &u32, b: &u32| a < b))
}

/// The lengths of segments. CUB always reads them from offsets.
#[derive(Clone, Copy)]
pub(crate) enum Lengths {
    /// Given to us as `Segments::uniform`.
    Uniform(usize),
    /// The same, but given to us as offsets too.
    Listed(usize),
    /// Offsets again, with as many empty segments in the middle as the array has items.
    WithEmpties(usize),
    /// Pareto with shape 0.7, from 1 to 2^20.
    PowerLaw,
}

impl Lengths {
    pub(crate) fn offsets(self, len: usize) -> Vec<i32> {
        let mut rng = SmallRng::seed_from_u64(1);
        let mut length = || match self {
            Self::Uniform(length) | Self::Listed(length) | Self::WithEmpties(length) => length,
            Self::PowerLaw => (rng.random::<f64>().powf(-1.0 / 0.7) as usize).min(1 << 20),
        };
        let next = |&offset: &usize| (offset < len).then(|| len.min(offset + length()));
        let mut offsets = Vec::from_iter(std::iter::successors(Some(0), next).map(|at| at as i32));
        if let Self::WithEmpties(_) = self {
            let middle = offsets.len() / 2;
            offsets.splice(middle..middle, std::iter::repeat_n(offsets[middle], len));
        }
        offsets
    }
}

impl fmt::Display for Lengths {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Uniform(length) => write!(formatter, "every {length}"),
            Self::Listed(length) => write!(formatter, "offsets every {length}"),
            Self::WithEmpties(length) => write!(formatter, "empties and every {length}"),
            Self::PowerLaw => write!(formatter, "power law"),
        }
    }
}
