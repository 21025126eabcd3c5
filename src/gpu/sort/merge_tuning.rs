//! The shape of the merge kernels, for a key and a value.

use crate::gpu::kernel::{THREADS, unsigned};
use crate::request::SortRequest;
use std::alloc::Layout;

/// A key that takes more registers than this is merged as a position, and gathered once.
const MOST_KEY_REGISTERS: usize = 8;
/// Of a thread's 64 registers, this many are left for its items.
const ITEM_REGISTERS: usize = 36;
/// More items cost more in the quadratic sort in each thread than they save in merges.
const MOST_ITEMS: usize = 23;
/// Several small blocks let some load while others merge. Their tiles fit any GPU's shared memory.
const BLOCKS_PER_MULTIPROCESSOR: usize = 4;

/// The size of the integers that hold `item` in registers.
fn unit_bytes(item: Layout) -> usize {
    1 << item.size().trailing_zeros().min(3)
}

fn registers(item: Layout) -> usize {
    item.size() / unit_bytes(item).min(4)
}

/// Whether keys of this layout are merged themselves.
pub(super) fn is_direct(key: Layout) -> bool {
    registers(key) <= MOST_KEY_REGISTERS
}

#[derive(Clone, Copy, Debug)]
pub(super) struct MergeTuning {
    /// What the comparator reads.
    key: Layout,
    /// What is merged: the key or its position.
    moved: Layout,
    value_bytes: usize,
    is_segmented: bool,
    items: usize,
}

impl MergeTuning {
    pub(super) fn new(key: Layout, request: &SortRequest<'_>) -> Self {
        let (moved, is_segmented) = (request.arrays()[0].current.item, request.segments.is_some());
        let value_bytes = request.arrays().get(1).map_or(0, |values| values.current.item.size());
        let fitting = ITEM_REGISTERS / (registers(moved) + value_bytes / 4);
        let items = (fitting.min(MOST_ITEMS) - 1) | 1;
        Self { key, moved, value_bytes, is_segmented, items }
    }

    /// Enough for `MergeTile` in cpp/sort/merge/tile_merge.cuh, which asserts it.
    pub(super) fn shared_bytes(&self) -> usize {
        const ALIGNMENT_AND_PLACEHOLDERS: usize = 64;
        let items = ((THREADS + 1) * self.items + 1) * (self.moved.size() + self.value_bytes);
        items + THREADS * if self.is_segmented { 12 } else { 4 } + ALIGNMENT_AND_PLACEHOLDERS
    }

    /// `kLength` in cpp/sort/merge/merge_sort.cuh.
    pub(super) fn tile(&self) -> usize {
        (THREADS - 1) * self.items
    }

    /// Each pass merges four runs into one.
    pub(super) fn passes(&self, longest: usize) -> u32 {
        longest.div_ceil(self.tile()).next_power_of_two().ilog2().div_ceil(2)
    }

    /// The definitions that the kernels need.
    pub(super) fn settings(&self) -> String {
        let Self { key, moved, value_bytes, is_segmented, items } = *self;
        let in_memory = |item: Layout| item.align().min(8);
        let is_indirect = !is_direct(key);
        let unit = if is_indirect { in_memory(key) } else { unit_bytes(key) };
        let types = [
            ("Unit", unit),
            ("MovedUnit", unit_bytes(moved)),
            ("GlobalUnit", in_memory(moved)),
            ("Value", value_bytes.max(4)),
        ];
        let constants = [
            ("kUnits", key.size() / unit),
            ("kMovedUnits", moved.size() / unit_bytes(moved)),
            ("kKeyAlignment", 1 << moved.size().trailing_zeros().min(4)),
            ("kIndirect", is_indirect.into()),
            ("kHasValues", (value_bytes > 0).into()),
            ("kSegmented", is_segmented.into()),
            ("kItems", items),
            ("kBlocks", BLOCKS_PER_MULTIPROCESSOR),
            ("kSharedBytes", self.shared_bytes()),
        ];
        let types = types.map(|(name, bytes)| format!("using {name} = {};\n", unsigned(bytes)));
        let constants = constants.map(|(name, value)| format!("constexpr int {name} = {value};\n"));
        types.concat() + &constants.concat()
    }
}
