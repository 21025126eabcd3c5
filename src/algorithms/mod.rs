//! The algorithms that surround a sort, by family. Each is also at the crate's root.
//!
//! Arguments come in one order: the executor, the inputs, the outputs, the [`Sort`](crate::Sort) that
//! says which keys are equal, and then any value, operator or [`device_fn!`](crate::device_fn).

mod elementwise;
mod expand;
mod extremes;
mod find;
mod float_parts;
mod for_each;
mod histogram;
mod is_sorted;
mod merge;
mod operator;
mod order;
mod partition;
mod ranges;
mod reduce;
pub(crate) mod run_rule;
mod runs;
mod scan;
mod scatter_if;
mod scatter_reduce;
mod search;
mod select;
mod set_operations;
mod shuffle;
mod top_k;
mod unique;

pub mod transforms {
    //! Fill, copy, compute and rearrange items.
    pub use super::elementwise::*;
    pub use super::expand::*;
    pub use super::for_each::*;
    pub use super::scatter_if::*;
    pub use super::shuffle::*;
}

pub mod reductions {
    //! Combine all values, or those of each segment, run, index or bin, with an operator.
    pub use super::histogram::*;
    pub use super::operator::*;
    pub use super::reduce::*;
    pub use super::run_rule::{RunRule, Runs};
    pub use super::runs::*;
    pub use super::scatter_reduce::*;
}

pub mod scans {
    //! Running totals: of all values, or within segments or runs.
    pub use super::scan::*;
}

pub mod queries {
    //! Find, count and compare items, and tell the host.
    pub use super::extremes::*;
    pub use super::find::*;
    pub use super::is_sorted::*;
}

pub mod selection {
    //! Keep, remove and partition items.
    pub use super::partition::*;
    pub use super::select::*;
    pub use super::top_k::*;
    pub use super::unique::*;
}

pub mod sorted {
    //! Search, merge and take sets of sorted keys.
    pub use super::merge::*;
    pub use super::search::*;
    pub use super::set_operations::*;
}

use crate::base::{Index, Result};
use crate::device_fn;
use crate::executor::SliceMut;
use crate::generic::output;
use crate::request::{Count, Input, Primitives, Survey, Test, arguments};

/// `found`, or else the length of `input`. That of a `take` is in the executor's memory, so it
/// takes a call to count.
fn found_or_len(
    executor: &mut impl Primitives,
    input: &Input<'_>,
    found: Option<usize>,
) -> Result<usize> {
    // While measuring, a length must be the largest possible, so ignore `found`.
    if let Some(position) = found.filter(|_| !executor.is_measuring()) {
        return Ok(position);
    }
    if !input.is_counted() {
        return Ok(input.len);
    }
    let is_set = device_fn!(|flag: &bool| *flag);
    let flags = Input::constant(input.name, &true, input.len).cut_to(input)?;
    Survey::count(executor, &flags, Test::Passes(is_set.unary()?))
}

/// The first item of `count`, which must be able to count `most` items.
fn count_into<I: Index>(
    count: &mut (impl SliceMut<Item = I> + ?Sized),
    most: usize,
) -> Result<Count<'_>> {
    let count = output("count", count)?;
    I::SCALAR.check_counts(count.len()?, most)?;
    count.fit(1).map(Count::Into)
}
