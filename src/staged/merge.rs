//! Sorts batches into runs, then merges the runs a batch at a time.
//!
//! A merged batch is the next items of all the runs. They are uploaded in the order of the runs
//! and sorted again, which is a stable merge, and takes less time than the upload does.

use super::cut::take_smallest;
use super::pipeline::{Pass, Pipeline};
use crate::base::{Result, Span, failure};
use crate::host::{copy, precedes};
use crate::request::{Input, Ordering};
use std::ops::Range;

/// Sorts `arrays` by way of `runs`.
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
    let (batches, is_whole) = (&batches[..], batches.len() == 1);
    let share = 0.0..if is_whole { 1.0 } else { 0.5 };
    let sources = &mut |batch| Ok(vec![batch]);
    // SAFETY: the caller's promise. The arrays are only read, so a failure loses nothing.
    unsafe { pipeline.run(Pass { input: arrays, output: runs, batches, sources, share }) }?;

    let restore = CopyOnDrop { from: runs, to: arrays };
    if is_whole {
        return Ok(());
    }
    let mut unmerged = batches.to_vec();
    // SAFETY: the positions are in the runs, which nothing writes to any more.
    let precedes = unsafe { precedes(order, &Input::items("keys", runs[0])) };
    let sources = &mut |batch: Range<usize>| {
        failure::catching(|| take_smallest(&mut unmerged, batch.len(), &precedes))
    };
    // SAFETY: the caller's promise, and `take_smallest` takes as many items as it is asked for.
    unsafe {
        pipeline.run(Pass { input: runs, output: arrays, batches, sources, share: 0.5..1.0 })
    }?;
    std::mem::forget(restore);
    Ok(())
}

/// Gives the caller every pair back, also after a panic.
struct CopyOnDrop<'a> {
    from: &'a [Span],
    to: &'a [Span],
}

impl Drop for CopyOnDrop<'_> {
    fn drop(&mut self) {
        for (&from, &to) in self.from.iter().zip(self.to) {
            // SAFETY: these are the arrays that `sort` was lent, and its passes are over.
            unsafe { copy(from, to) }
        }
    }
}
