//! Streams batches through a device, overlapping their uploads, sorts and downloads.

use super::links::{self, Links};
use crate::base::{Result, Span, parallel};
use crate::gpu::Transfer;
use std::ops::Range;

/// One for each stage: upload, sort and download.
pub(super) const SLOTS: usize = 3;

pub(super) struct Pipeline<'a> {
    pub(super) links: &'a dyn Links,
    /// The device's arrays for a batch: [`SLOTS`] sets, or one for each batch if that is fewer.
    pub(super) slots: &'a [Vec<Span>],
    pub(super) sort: &'a mut dyn FnMut(&[Span]) -> Result<()>,
    pub(super) progress: &'a mut dyn FnMut(f64),
}

/// One pass that uploads, sorts and downloads every batch.
pub(super) struct RoundTrip<'a> {
    pub(super) input: &'a [Span],
    pub(super) output: &'a [Span],
    /// Where each batch goes in the output.
    pub(super) batches: &'a [Range<usize>],
    /// Given each batch in turn, says which ranges of the input make it up.
    pub(super) sources: &'a mut dyn FnMut(Range<usize>) -> Result<Vec<Range<usize>>>,
    /// The progress to report at the start of the trip, and at its end.
    pub(super) progress: Range<f64>,
}

impl Pipeline<'_> {
    /// # Safety
    /// All the arrays must be live and apart, with the same items, and nothing else may touch them.
    /// Each batch must fit a slot, and be as long as its sources together.
    pub(super) unsafe fn run(&mut self, trip: RoundTrip<'_>) -> Result<()> {
        let steps = trip.batches.len() + SLOTS - 1;
        for step in 0..steps {
            let Range { start, end } = trip.progress;
            (self.progress)(start + (end - start) * step as f64 / steps as f64);
            let [uploading, sorting, downloading] = [0, 1, 2].map(|age| {
                let index = step.checked_sub(age)?;
                let range = trip.batches.get(index)?.clone();
                Some((range, &self.slots[index % SLOTS][..]))
            });
            let up = match uploading {
                Some((range, slot)) => self.transfers(trip.input, &(trip.sources)(range)?, slot),
                None => Vec::new(),
            };
            let down = downloading
                .map_or_else(Vec::new, |(range, slot)| self.transfers(trip.output, &[range], slot));

            let (links, mut moved) = (self.links, Ok(()));
            // SAFETY: the caller's promise, and the three batches are in different slots.
            let exchange = &mut || moved = unsafe { links::exchange_all(links, &up, &down) };
            let sorted = parallel::alongside(exchange, || {
                sorting.map_or(Ok(()), |(range, slot)| {
                    (self.sort)(&Vec::from_iter(slot.iter().map(|all| all.slice(..range.len()))))
                })
            });
            sorted.and(moved)?;
        }
        Ok(())
    }

    /// Pairs `ranges` of the host's arrays with consecutive places in `slot`.
    fn transfers(&self, host: &[Span], ranges: &[Range<usize>], slot: &[Span]) -> Vec<Transfer> {
        let (mut transfers, mut filled) = (Vec::new(), 0);
        for range in ranges {
            let place = filled..filled + range.len();
            for (host, device) in host.iter().zip(slot) {
                let (host, device) = (host.slice(range.clone()), device.slice(place.clone()));
                transfers.extend(Transfer { host, device }.pieces(self.links.piece_bytes()));
            }
            filled = place.end;
        }
        transfers
    }
}
