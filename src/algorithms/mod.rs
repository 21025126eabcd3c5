//! The algorithms that surround a sort: their public API and its argument checks.

mod elementwise;
mod function;
mod keys;
mod merge;
mod operator;
mod reduce;
mod runs;
mod scan;
mod search;
mod select;
mod top_k;

pub use elementwise::{copy, fill, reverse, transform, transform_binary};
pub use merge::{merge, merge_by_key};
pub use operator::{Max, Min, Operator, Sum};
pub use reduce::{is_sorted, max_element, min_element, reduce};
pub use runs::{reduce_by_key, run_length_encode, unique, unique_by_key};
pub use scan::{exclusive_scan, exclusive_scan_by_key, inclusive_scan, inclusive_scan_by_key};
pub use search::{lower_bound, upper_bound};
pub use select::{copy_if, count_if, stable_partition};
pub use top_k::top_k;
