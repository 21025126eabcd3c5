//! The primitives that every algorithm is made of, with their types erased.
//!
//! An [`Input`] or an [`Output`] borrows its memory. A request's `run` checks the rest, and only it
//! makes the [`Checked`] that a back end takes.
#![cfg_attr(not(feature = "algorithms"), allow(dead_code))]

mod fold;
mod function;
mod input;
mod output;
mod requests;

pub(crate) use fold::{
    Carry, Combine, Fold, HostFold, LARGEST_OPERAND, Operation, flips, scan_group,
};
pub(crate) use function::{Function, put, write_each};
pub(crate) use input::{Indices, Input, Join, Literal, OutOfRange, Reads};
pub(crate) use output::{Output, Writes};
pub(crate) use requests::*;

use super::Result;

/// The host's back end works on this many items at a time, which stay in the nearest cache.
pub(crate) const CHUNK: usize = 256;

/// Each method prepares its kernels, and then does its work inside `Scratch::lend`.
pub(crate) trait Primitives {
    fn for_each(&mut self, request: Checked<'_, ForEach<'_>>) -> Result<()>;
    fn scatter(&mut self, request: Checked<'_, Scatter<'_>>) -> Result<()>;
    fn scatter_reduce(&mut self, request: Checked<'_, ScatterReduce<'_>>) -> Result<()>;
    fn scatter_sum(&mut self, request: Checked<'_, ScatterSum<'_>>) -> Result<()>;
    fn reverse(&mut self, request: Checked<'_, Reverse<'_>>) -> Result<()>;
    fn survey(&mut self, request: Checked<'_, Survey<'_>>) -> Result<Option<usize>>;
    fn extremes(&mut self, request: Checked<'_, Extremes<'_>>) -> Result<Option<[usize; 2]>>;
    fn reduce(&mut self, request: Checked<'_, Reduce<'_>>) -> Result<()>;
    fn scan(&mut self, request: Checked<'_, Scan<'_>>) -> Result<()>;
    fn reduce_runs(&mut self, request: Checked<'_, ReduceRuns<'_>>) -> Result<usize>;
    fn compact(&mut self, request: Checked<'_, Compact<'_>>) -> Result<usize>;
    fn merge(&mut self, request: Checked<'_, Merge<'_>>) -> Result<()>;
    fn set_operation(&mut self, request: Checked<'_, SetOperation<'_>>) -> Result<usize>;
    fn search(&mut self, request: Checked<'_, Search<'_>>) -> Result<()>;
    fn expand(&mut self, request: Checked<'_, Expand<'_>>) -> Result<()>;
    #[cfg(feature = "algorithms")]
    fn top_k(&mut self, request: Checked<'_, TopK<'_>>) -> Result<()>;
}

/// A request whose memory is live and the executor's, whose outputs overlap nothing else and are
/// long enough, and whose inputs and outputs agree in their types.
pub(crate) struct Checked<'r, R>(&'r R);

impl<R> std::ops::Deref for Checked<'_, R> {
    type Target = R;

    fn deref(&self) -> &R {
        self.0
    }
}
