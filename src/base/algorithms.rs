//! The requests for the algorithms around a sort, and the part of a back end that runs them.

use super::{Order, RawSegments, Result, Span, room};
use crate::base::program::Program;
use std::ops::Range;

/// Takes requests whose arguments have been checked, and which have at least one item to work on.
/// Each method prepares its kernels, and then does its work inside `Scratch::lend`.
///
/// The methods share the safety condition of [`Backend`](super::Backend)'s.
pub trait Algorithms {
    /// `value` is one item, on the host.
    unsafe fn fill(&mut self, output: Span, value: Span) -> Result<()>;
    unsafe fn copy(&mut self, source: Span, destination: Span) -> Result<()>;
    unsafe fn reverse(&mut self, items: Span) -> Result<()>;
    unsafe fn transform(&mut self, function: &Applied<'_>, output: Span) -> Result<()>;

    /// Returns the bits of the result.
    unsafe fn reduce(&mut self, values: Span, fold: Fold) -> Result<u64>;
    unsafe fn scan(&mut self, request: &Scan<'_>) -> Result<()>;
    /// Returns the number of runs.
    unsafe fn reduce_runs(&mut self, request: &RunReduction<'_>) -> Result<usize>;
    unsafe fn unique(&mut self, keys: Keys<'_>, values: Option<Span>) -> Result<usize>;

    /// Returns how many items satisfy `predicate`.
    unsafe fn select(&mut self, predicate: &Applied<'_>, selection: Selection) -> Result<usize>;

    /// The position of the first key of those that are least, or greatest.
    unsafe fn find_extreme(&mut self, keys: Keys<'_>, wants_greatest: bool) -> Result<usize>;
    unsafe fn is_sorted(&mut self, keys: Keys<'_>, segments: Option<RawSegments>) -> Result<bool>;
    unsafe fn search(&mut self, request: &Search<'_>) -> Result<()>;
    unsafe fn merge(&mut self, request: &Merge<'_>) -> Result<()>;
    unsafe fn top_k(&mut self, request: &TopK<'_>) -> Result<()>;
}

/// Keys, and their order. That may have no columns, and then all keys are equal; it also applies to
/// other arrays of the same type.
#[derive(Clone, Copy)]
pub struct Keys<'a> {
    pub(crate) span: Span,
    pub(crate) order: Order<'a>,
}

/// The room in a kernel's parameters for the scalars of a key. One of 128 bits counts twice.
pub(crate) const MOST_KEY_PARTS: usize = 32;

/// A `device_fn!`, and an array for each of its parameters, all of one length.
pub struct Applied<'a> {
    pub(crate) program: &'a Program,
    pub(crate) inputs: &'a [Span],
    pub(crate) on_host: &'a (dyn HostFunction + 'a),
}

/// A typed loop around a closure, so that the closure still inlines.
pub(crate) trait HostFunction: Sync {
    /// Writes the results for `range` of the inputs to consecutive places from `results`.
    ///
    /// # Safety
    /// The inputs must be live and on the host, and `results` must have room.
    unsafe fn apply(&self, range: Range<usize>, results: *mut u8);
}

/// How two values of 4 or 8 bytes combine.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Operation {
    IntegerSum,
    FloatSum,
    /// Keeps the value of the lower rank: its bits XOR `flip`, and also XOR `flip_negative` if the
    /// top one is set.
    Extreme {
        flip: u64,
        flip_negative: u64,
    },
}

/// An operation, and the bits of the value that it starts from.
#[derive(Clone, Copy, Debug)]
pub struct Fold {
    pub(crate) operation: Operation,
    pub(crate) initial: Option<u64>,
}

/// Exclusive if the fold has an initial value. With keys, it starts again at each run.
pub struct Scan<'a> {
    pub(crate) keys: Option<Keys<'a>>,
    pub(crate) values: Span,
    pub(crate) output: Span,
    pub(crate) fold: Fold,
}

/// Writes the first key of each run, and the fold of its values or, with none, its length.
pub struct RunReduction<'a> {
    pub(crate) keys: Keys<'a>,
    pub(crate) values: Option<Span>,
    pub(crate) fold: Fold,
    pub(crate) output_keys: Span,
    pub(crate) output_values: Span,
}

impl RunReduction<'_> {
    pub(crate) fn check_room(&self, runs: usize) -> Result<()> {
        check_room("output_keys", self.output_keys, runs)?;
        check_room(self.output_name(), self.output_values, runs)
    }

    pub(crate) fn output_name(&self) -> &'static str {
        if self.values.is_some() { "output_values" } else { "lengths" }
    }
}

pub(crate) fn check_room(argument: &'static str, output: Span, needed: usize) -> Result<()> {
    room(argument, output, needed).map(drop)
}

/// What becomes of the items that satisfy a predicate.
#[derive(Clone, Copy)]
pub enum Selection {
    Count,
    /// To an output that may prove too short.
    Copy(Span),
    /// They move to the front of their own array, which is lent for writing.
    Partition,
}

/// `sorted` may be empty. `positions` has an integer of 4 or 8 bytes for each needle.
pub struct Search<'a> {
    pub(crate) sorted: Keys<'a>,
    pub(crate) needles: Span,
    pub(crate) positions: Span,
    pub(crate) is_upper: bool,
}

pub struct Merge<'a> {
    pub(crate) order: Order<'a>,
    /// The keys, then any values.
    pub(crate) arrays: &'a [Merged],
}

#[derive(Clone, Copy)]
pub(crate) struct Merged {
    pub(crate) inputs: [Span; 2],
    pub(crate) output: Span,
}

/// The outputs have a row of `k` items for each segment. They and the keys number below 2^32.
pub struct TopK<'a> {
    pub(crate) keys: Keys<'a>,
    pub(crate) segments: Option<RawSegments>,
    pub(crate) k: usize,
    pub(crate) output_keys: Span,
    pub(crate) positions: Span,
}
