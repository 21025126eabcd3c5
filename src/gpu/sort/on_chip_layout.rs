//! How much the sorts on chip hold, in registers and in shared memory. cpp/sort defines what goes there.

use super::key_words::{key_words, word_bytes};
use crate::ffi::on_chip::OnChipSize;
use crate::gpu::kernel::{LANES, MOST_THREADS};
use crate::gpu::runtime::Limits;
use crate::request::SortRequest;

/// The longest segment that the network takes.
pub(in crate::gpu) const WARP_SLOTS: usize = 1024;

/// The sizes of a sort's words and items.
#[derive(Clone, Copy)]
pub(in crate::gpu) struct Footprint {
    pub(super) word_bytes: usize,
    words: usize,
    item_bytes: usize,
    arrays: usize,
}

impl Footprint {
    pub(in crate::gpu) const HEADER_BYTES: usize = OnChipSize::BlockHeaderBytes.repr as usize;

    pub(super) fn of(request: &SortRequest<'_>) -> Self {
        let words = key_words(request.columns());
        Self {
            word_bytes: word_bytes(&words),
            words: words.len(),
            item_bytes: request.item_bytes(),
            arrays: request.moved().len(),
        }
    }

    pub(super) fn key_bytes(self) -> usize {
        self.words * self.word_bytes
    }

    /// The order comes first in shared memory, and stays there while the arrays are written.
    pub(super) const fn order_bytes(slots: usize) -> usize {
        slots * size_of::<u16>()
    }

    /// A staged array keeps its alignment in global memory, up to 16 bytes.
    pub(super) const fn array_bytes(slots: usize, item_bytes: usize) -> usize {
        slots * item_bytes + 16
    }

    pub(super) fn staged_bytes(self, slots: usize) -> usize {
        slots * self.item_bytes + self.arrays * Self::array_bytes(0, 0)
    }

    /// What `WarpSort` takes: the order, words with an eighth of padding, and marks.
    pub(super) fn warp_bytes(self, slots: usize, is_listed: bool) -> usize {
        Self::order_bytes(slots) * (1 + usize::from(is_listed)) + slots * self.word_bytes / 8 * 9
    }

    /// The entries of a `ClassSort`, without its bins.
    pub(in crate::gpu) const fn entry_bytes(capacity: usize, word_bytes: usize) -> usize {
        (capacity + OnChipSize::SpareEntries.repr as usize) * (word_bytes + size_of::<u32>())
    }

    /// A key of several words needs two orders. The tile sort uses the one it writes for its bins.
    pub(super) fn orders_bytes(self, capacity: usize) -> usize {
        Self::order_bytes(capacity) * self.words.min(2)
    }

    /// What a `TileSort` takes without its bins.
    pub(super) fn work_bytes(self, capacity: usize) -> usize {
        Self::entry_bytes(capacity, self.word_bytes) + OnChipSize::TagPaddingBytes.repr as usize
    }

    /// What a `KeySort` takes.
    pub(super) fn tile_bytes(self, capacity: usize) -> usize {
        self.orders_bytes(capacity) + self.work_bytes(capacity)
    }

    /// How many items a thread of the tile sort can hold. cpp/sort/on_chip.cu has a kernel for each.
    fn tile_items(self) -> &'static [usize] {
        if self.word_bytes == 4 { &[4, 8, 16] } else { &[8] }
    }

    pub(super) fn longest_tile(self, limits: &Limits) -> usize {
        let bytes = |slots| {
            let staged = Self::order_bytes(slots) + self.staged_bytes(slots);
            [self.tile_bytes(slots), staged]
        };
        let (fixed, with_one) = (bytes(0), bytes(1));
        let room = limits.shared_for_one_block - Self::HEADER_BYTES;
        let fitting = |part: usize| (room - fixed[part]) / (with_one[part] - fixed[part]);
        let most_items = self.tile_items()[self.tile_items().len() - 1];
        let warps = fitting(0).min(fitting(1)) / (most_items * LANES);
        (warps * LANES).min(MOST_THREADS) * most_items
    }

    /// How many items each thread of the tile sort holds. On an idle device the fewest are fastest.
    /// Otherwise more items amortize a thread's fixed costs, as long as a block keeps four warps.
    pub(super) fn items_for_tiles(self, longest: usize, is_idle: bool) -> usize {
        let fitting =
            self.tile_items().iter().copied().filter(|items| longest <= items * MOST_THREADS);
        let has_enough_warps = |items: &usize| longest.div_ceil(items * LANES) >= 4;
        let busiest = fitting.clone().rfind(has_enough_warps).filter(|_| !is_idle);
        busiest.or(fitting.min()).expect("the segments fit a block")
    }

    /// How many items each lane of the network holds, if a warp's share of the work is `work_each`.
    pub(super) fn items_for_warps(
        self,
        longest: usize,
        work_each: usize,
        is_aligned: bool,
    ) -> usize {
        // The kernels in cpp/sort/on_chip.cu, as items for each lane and relative time for a slot.
        let choices: &[(usize, usize)] = if self.word_bytes == 4 {
            &[(8, 104), (16, 96), (32, 107)]
        } else {
            &[(8, 104), (32, 107)]
        };
        if is_aligned && longest <= LANES {
            // With so few merges, the least shared memory wins.
            return choices[0].0;
        }
        let fitting = choices.iter().filter(|(items, _)| longest <= items * LANES);
        let time = |&&(items, for_slot): &&(usize, usize)| {
            let slots = items * LANES;
            // Too few warps to fill the device take as long as one of them does.
            for_slot * slots * work_each.max(slots / 2) / (slots / longest * longest)
        };
        fitting.min_by_key(time).expect("the segments fit a warp").0
    }
}
