//! Sorts batches into runs, then merges the runs a batch at a time.
//!
//! A merged batch is the next items of all the runs. They are uploaded in the order of the runs
//! and sorted again, which is a stable merge, and takes less time than the upload does.

use super::cut::take_smallest;
use super::pipeline::{Pipeline, RoundTrip};
use crate::base::{Result, Span, failure};
use crate::host::{copy, precedes};
use crate::request::{Input, Ordering};
use std::ops::Range;

/// Sorts `arrays`. The sorted runs are kept in `runs`, a host copy of the same shape.
///
/// # Safety
/// As for [`Pipeline::run`]. `batches` must cover the arrays in order.
pub(super) unsafe fn sort(
    mut pipeline: Pipeline<'_>,
    order: &Ordering<'_>,
    arrays: &[Span],
    runs: &[Span],
    batches: Vec<Range<usize>>,
) -> Result<()> {
    let (batches, is_one_batch) = (&batches[..], batches.len() == 1);
    let progress = 0.0..if is_one_batch { 1.0 } else { 0.5 };
    let sources = &mut |batch| Ok(vec![batch]);
    let trip = RoundTrip { input: arrays, output: runs, batches, sources, progress };
    // SAFETY: the caller's promise. The arrays are only read, so a failure loses nothing.
    unsafe { pipeline.run(trip) }?;

    // Copying the runs to the caller's arrays delivers a sort of one batch. It also restores every
    // pair if the merge fails or panics after overwriting some.
    let restore = scopeguard::guard((), |()| {
        // SAFETY: these are the arrays that `sort` was lent, and its passes are over.
        runs.iter().zip(arrays).for_each(|(&from, &to)| unsafe { copy(from, to) })
    });
    if is_one_batch {
        return Ok(());
    }
    let mut unmerged = batches.to_vec();
    // SAFETY: the positions are in the runs, which nothing writes to any more.
    let precedes = unsafe { precedes(order, &Input::items("keys", runs[0])) };
    let sources = &mut |batch: Range<usize>| {
        failure::catching(|| take_smallest(&mut unmerged, batch.len(), &precedes))
    };
    let trip = RoundTrip { input: runs, output: arrays, batches, sources, progress: 0.5..1.0 };
    // SAFETY: the caller's promise, and `take_smallest` takes as many items as it is asked for.
    unsafe { pipeline.run(trip) }?;
    std::mem::forget(restore);
    Ok(())
}
