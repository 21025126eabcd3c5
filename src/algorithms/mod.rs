//! The algorithms that surround a sort, by family. Each is also at the crate's root.
//!
//! Arguments come in one order: the executor, the inputs, the outputs, the [`Sort`](crate::Sort) that
//! says which keys are equal, and then any value, operator or [`device_fn!`](crate::device_fn).
//!
//! A call that returns `()` can be [queued](crate::Gpu::enqueue) or [captured](crate::Gpu::capture). One that returns a result must wait.
//!
//! # Lengths
//!
//! Empty input works. Inputs that are read side by side must be equally long. An output may be longer than needed, and
//! its end stays as it was. Where the data decides the length, as in `copy_if`, an output need only hold the result.
//!
//! # Orders
//!
//! Pass the `Sort` that sorted the data. Its engine has no effect here. It may have segments only in `is_sorted`,
//! `is_sorted_until`, `top_k` and the searches that end in `_segments`.
//!
//! Two keys are equal when neither goes before the other. A *run* is a stretch of equal neighbours, sorted or not, and its first key
//! stands for it. So -0.0 and +0.0 form one run, and so do records that differ only outside the order's fields.
//!
//! # Scratch
//!
//! [`scratch_bytes`](crate::scratch_bytes) gives the exact size. Most calls take a fraction of a byte for each item. These take more:
//!
//! | Call | Scratch |
//! |---|---|
//! | `stable_partition`, `shuffle` | A copy of the items. To shuffle items of over 32 bytes, also 8 bytes each |
//! | `remove_if` | A copy of the items. On a GPU, none if they have up to 32 bytes |
//! | `unique`, `unique_by_key` | A copy of the arrays. On a GPU, none for integer keys, if keys and values have 4 or 8 bytes |
//! | `scatter_reduce` with a `Sum` of floats | 20 bytes (28 for `f64`) for each item of the destination, or eight times that for each value if that is less. From 2^27 values, up to 52 |
//! | A sort or `top_k` by a computed key, or of a lazy source | Also a copy of what is compared, and of each lazy output |
//! | `top_k` on a GPU | A word for each group of keys. With a `k` of several thousand, or segments by offsets, up to that of a sort of all the positions |
//! | `top_k` on `Host` | A few times `k` pairs for each of up to 64 threads, whatever the pool's size |
//!
//! On a GPU, the scratch of a `top_k` of 2^32 keys or more need not suit a shorter one.
//!
//! # Limits
//!
//! | What | Limit |
//! |---|---|
//! | Items of a lazy source | 2^44. On a GPU, 2^39 if its items are large or its functions long |
//! | Bins of a histogram | 2^31 - 1 |
//! | Fields in an order, where one of 128 bits counts twice | 32 |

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
