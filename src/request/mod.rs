//! Every call, with its types erased: the sorts, and the primitives that the algorithms are made of.
//!
//! An [`Input`] or an [`Output`] borrows its memory. A primitive's `run` checks the rest, and only it
//! makes the [`Checked`] that a back end takes.
#![cfg_attr(not(feature = "algorithms"), allow(dead_code))]

mod arguments;
mod backend;
mod comparator;
mod fold;
mod function;
mod input;
mod output;
mod plan;
mod primitives;
mod sort;

pub use plan::{Algorithm, Engine, Plan};

pub(crate) use arguments::{Arguments, room};
pub(crate) use backend::{Backend, Primitives};
pub(crate) use comparator::Comparator;
pub(crate) use fold::{
    Carry, Combine, Fold, HostFold, LARGEST_OPERAND, Operation, flips, scan_group,
};
pub(crate) use function::{Function, put, write_each};
pub(crate) use input::{Indices, Input, Join, Literal, OutOfRange, Reads};
pub(crate) use output::{Output, Writes};
pub(crate) use primitives::*;
pub(crate) use sort::{
    BoundOrder, Column, DeviceCount, Direction, Move, Nans, Offsets, Order, Permutation,
    RawSegments, SegmentSummary, SortRequest, Target, check_segment,
};

/// The host's back end works on this many items at a time, which stay in the nearest cache.
pub(crate) const CHUNK: usize = 256;

/// A request whose memory is live and the executor's, whose outputs overlap nothing else and are
/// long enough, and whose inputs and outputs agree in their types.
pub(crate) struct Checked<'r, R>(&'r R);

impl<R> std::ops::Deref for Checked<'_, R> {
    type Target = R;

    fn deref(&self) -> &R {
        self.0
    }
}
