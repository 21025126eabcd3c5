//! The algorithms that surround a sort. Each is a few lines over the primitives.

mod elementwise;
mod expand;
mod merge;
mod operator;
mod order;
mod reduce;
mod runs;
mod scan;
mod search;
mod select;
mod survey;
mod top_k;
mod unique;

pub use elementwise::{
    copy, fill, reverse, transform, transform_binary, transform_binary_in_place, transform_in_place,
};
pub use expand::expand;
pub use merge::{merge, merge_by_key};
pub use operator::{Max, Min, Operator, Sum};
pub use reduce::{reduce, reduce_into, reduce_segments};
pub use runs::{reduce_by_key, reduce_by_key_into, run_length_encode};
pub use scan::{
    exclusive_scan, exclusive_scan_by_key, exclusive_scan_in_place, inclusive_scan,
    inclusive_scan_by_key, inclusive_scan_in_place,
};
pub use search::{lower_bound, upper_bound};
pub use select::{copy_if, copy_if_into, stable_partition};
pub use survey::{count_if, is_sorted, max_element, min_element};
pub use top_k::top_k;
pub use unique::{unique, unique_by_key};

use crate::base::primitives::Count;
use crate::base::{Index, Result, SliceMut};
use crate::generic::output;

/// The first item of `count`, which must be able to count `most` items.
fn count_into<I: Index>(
    count: &mut (impl SliceMut<Item = I> + ?Sized),
    most: usize,
) -> Result<Count<'_>> {
    Count::into_first(output("count", count)?, I::SCALAR, most)
}
