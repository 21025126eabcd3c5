//! `copy_if` and `unique` for small items, in the one pass of cpp/algorithms/compaction.cuh.

use super::Call;
use super::launch::{THREADS, grid, take};
use crate::base::algorithms::Applied;
use crate::base::{Carver, Result, Span};
use crate::ffi::algorithms::{self as kernels, UniqueJob};
use crate::ffi::{checked, linked};
use crate::gpu::Queue;
use crate::gpu::checks::read;
use crate::gpu::jit::{Grid, Kernel};
use std::ptr::from_ref;

/// The bits of a block's state that are below `kOwnCount`.
const COUNT_MASK: usize = (1 << 62) - 1;

/// Whether a thread's share of such items fits shared memory.
pub(super) fn is_small(items: Span) -> bool {
    (1..=size_of::<u64>()).contains(&items.item.size())
}

/// For `keys` and their values, with `kCompactedItems` in each thread. Each block needs a state.
pub(super) fn compaction_grid(keys: Span, value_bytes: usize) -> Grid {
    let item_bytes = (keys.item.size() + value_bytes).clamp(4, 16);
    grid(keys.len, 80 / item_bytes * 2 * THREADS)
}

/// Runs `launch` on cleared states, and returns how many items it kept.
unsafe fn compact(
    queue: &Queue,
    states: Span,
    launch: impl FnOnce() -> Result<()>,
) -> Result<usize> {
    // SAFETY: the caller's promise.
    unsafe {
        queue.zero(states)?;
        launch()?;
        Ok(read::<usize>(queue, states.slice(states.len - 1..))? & COUNT_MASK)
    }
}

/// The items must be small, and `output` must have room for them all.
pub(super) unsafe fn copy_small_if(
    queue: &Queue,
    kernel: Kernel,
    predicate: &Applied<'_>,
    output: Span,
    states: Span,
) -> Result<usize> {
    let grid = compaction_grid(predicate.inputs[0], 0);
    let (len, predicate) = (predicate.inputs[0].len, predicate.words());
    let mut arguments = [
        predicate.as_ptr().cast(),
        from_ref(&output.pointer).cast(),
        from_ref(&len).cast(),
        from_ref(&states.pointer).cast(),
    ];
    // SAFETY: the caller's promise, and the arguments mirror the kernel's parameters.
    unsafe { compact(queue, states, || kernel.launch(queue, grid, &mut arguments)) }
}

impl Call<'_> {
    /// The arrays must be as `UniqueJob` says.
    pub(super) unsafe fn unique_words(
        &mut self,
        keys: Span,
        values: Option<Span>,
    ) -> Result<usize> {
        let queue = self.queue;
        queue.load(linked!(kernels::moves_module())?)?;
        let value_bytes = values.map_or(0, |values| values.item.size());
        let grid = compaction_grid(keys, value_bytes);
        let take = |scratch: &mut Carver| Ok(take::<u64>(scratch, grid.blocks));
        self.with_pieces(take, |states| {
            let job = UniqueJob {
                len: keys.len,
                keys: keys.address(),
                key_bytes: keys.item.size(),
                values: values.map_or(0, Span::address),
                value_bytes,
                blocks: grid.blocks as u32,
                states: states.address(),
            };
            // SAFETY: the caller's promise.
            unsafe {
                compact(queue, states, || checked!(kernels::unique_words(&job, queue.stream())))
            }
        })
    }
}
