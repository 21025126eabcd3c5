//! Spreads copies between the host and a device over several threads.
//!
//! A single thread cannot copy to and from pinned memory fast enough to fill the bus.

use crate::base::{Result, parallel};
use crate::gpu::{PinnedLinks, Transfer};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Large enough to hide the cost of a CUDA call, and small enough to stay in cache on its way
/// through a pinned buffer.
const MAX_PIECE_BYTES: usize = 2 << 20;

/// Channels to a device, each with its own pinned buffers. One thread at a time may use a link.
pub(super) trait Links: Sync {
    fn count(&self) -> usize;

    /// The most bytes in one transfer.
    fn piece_bytes(&self) -> usize;

    /// # Safety
    /// As for [`PinnedLinks::exchange`].
    unsafe fn exchange(&self, link: usize, up: Transfer, down: Transfer) -> Result<()>;
}

impl Links for PinnedLinks {
    fn count(&self) -> usize {
        self.count()
    }

    fn piece_bytes(&self) -> usize {
        self.buffer_bytes()
    }

    unsafe fn exchange(&self, link: usize, up: Transfer, down: Transfer) -> Result<()> {
        // SAFETY: the conditions are the same.
        unsafe { self.exchange(link, up, down) }
    }
}

/// The number of links and the size of their pieces, for moving `bytes` at a time.
pub(super) fn dimensions(bytes: usize) -> (usize, usize) {
    let piece_bytes = bytes.min(MAX_PIECE_BYTES);
    (bytes.div_ceil(piece_bytes).min(PinnedLinks::MOST).min(parallel::threads()), piece_bytes)
}

/// Runs all the transfers, on a thread for each link. Even on failure, none is in flight on return.
///
/// # Safety
/// The transfers must be live pieces, and nothing else may use the links or touch what they write.
pub(super) unsafe fn exchange_all(
    links: &dyn Links,
    up: &[Transfer],
    down: &[Transfer],
) -> Result<()> {
    let (next, count, failure) = (AtomicUsize::new(0), up.len().max(down.len()), OnceLock::new());
    parallel::for_each(0..links.count(), &|link| {
        let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let outcome = claims.take_while(|&index| index < count).try_for_each(|index| {
            let [up, down] = [up, down].map(|list| *list.get(index).unwrap_or(&Transfer::NOTHING));
            // SAFETY: this task alone has the link, and has claimed these two transfers.
            unsafe { links.exchange(link, up, down) }
        });
        if let Err(error) = outcome {
            let _ = failure.set(error);
        }
    });
    failure.into_inner().map_or(Ok(()), Err)
}
