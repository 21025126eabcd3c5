//! How many items the blocks of a sample sort hold, which follows from the device's shared memory and
//! registers. The kernels in cpp/sort/levels define what goes where.

use crate::ffi::sample_sort::{LevelSize, MovedArray};
use crate::gpu::kernel::LANES;
use crate::gpu::runtime::Limits;
use crate::gpu::sort::key_words::{is_scalar, key_words};
use crate::gpu::sort::on_chip_layout::Footprint;
use crate::request::SortRequest;

pub(super) const fn size(size: LevelSize) -> usize {
    size.repr as usize
}

const HEADER_BYTES: usize = Footprint::HEADER_BYTES + size(LevelSize::HeaderBytes);
const ORDERED_ITEMS: usize = size(LevelSize::OrderedItems);
/// A tile or a bucket is whole warps, of up to 16 items for each thread.
pub(super) const GRAIN: usize = 16 * LANES;
/// Blocks of this size, several to a multiprocessor, hide each other's latency best.
pub(super) const USUAL_CAPACITY: usize = 4096;
/// If two blocks would each hold fewer items than this, one block takes the whole multiprocessor.
const LEAST_SHARED_CAPACITY: usize = 2048;
/// The registers of a multiprocessor, on every card, and the shared memory that CUDA keeps of each block.
const REGISTERS: usize = 1 << 16;
const RESERVED_BYTES: usize = 1024;

/// The kernels, in the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum LevelKernel {
    ChooseSplitters,
    /// Replaces `ChooseSplitters` at the top level of a lone segment whose keys are one word.
    ChooseLoneSplitters,
    CheckOrder,
    OrderTopTiles,
    OrderGatheredTiles,
    /// A thread holds 8 items. It exists only for 4-byte words, on which `SortBuckets` holds 16.
    SortSmallBuckets,
    SortBuckets,
}

/// The sizes of what a sort moves.
#[derive(Clone, Copy)]
pub(super) struct Items {
    pub(super) footprint: Footprint,
    is_scalar: bool,
    /// Whether the types alone show that some array is plain.
    has_plain_array: bool,
}

/// `MovedArray::plain_bytes`, for the array with this index.
pub(super) fn plain_bytes(index: usize, item_bytes: usize, unit_bytes: usize) -> usize {
    let is_plain = index < size(LevelSize::PlainArrays) && item_bytes == unit_bytes;
    if is_plain && item_bytes >= 4 { item_bytes } else { 0 }
}

/// Places `capacity` items of each array from `offset` on, and returns where they end.
fn stage(arrays: &mut [MovedArray], capacity: usize, offset: usize) -> usize {
    arrays.iter_mut().fold(offset, |offset, array| {
        array.staged_offset = offset as u32;
        offset + Footprint::array_bytes(capacity, array.item_bytes as usize)
    })
}

/// The values for `SampleSort::work_offset` and `run_stride`, and a block's total shared memory.
pub(super) struct SharedLayout {
    pub(super) work_offset: usize,
    pub(super) run_stride: usize,
    pub(super) bytes: usize,
}

impl Items {
    pub(super) fn of(request: &SortRequest<'_>) -> Self {
        let mut items = request.arrays().iter().map(|array| array.current.item).enumerate();
        Self {
            footprint: Footprint::of(request),
            is_scalar: is_scalar(&key_words(request.columns())),
            has_plain_array: items
                .any(|(index, item)| plain_bytes(index, item.size(), item.align().min(16)) > 0),
        }
    }

    /// The splitters and the order come before a tile's arrays.
    fn before_tile(self, capacity: usize) -> usize {
        let splitter_bytes = self.footprint.word_bytes + size_of::<u32>();
        HEADER_BYTES
            + size(LevelSize::TreeLeaves) * splitter_bytes
            + Footprint::order_bytes(capacity)
    }

    /// The list of runs shares the memory of a plain array, if there is one.
    pub(super) fn lay_out_tile(self, arrays: &mut [MovedArray], capacity: usize) -> SharedLayout {
        let end = stage(arrays, capacity, self.before_tile(capacity));
        let apart = SharedLayout { work_offset: end, run_stride: 4, bytes: end + capacity * 4 };
        arrays.iter().find(|array| array.plain_bytes > 0).map_or(apart, |plain| SharedLayout {
            work_offset: plain.staged_offset as usize,
            run_stride: plain.item_bytes as usize,
            bytes: end,
        })
    }

    /// The runs' head flags and the orders come first, then the arrays, and then the tile sort's
    /// entries. Scalar keys are read where they are staged, so the entries' words may overlap the
    /// arrays' end.
    fn bucket_work_offset(self, capacity: usize) -> usize {
        let borrowed = if self.is_scalar { capacity * self.footprint.word_bytes } else { 0 };
        self.before_bucket(capacity)
            + self.footprint.staged_bytes(capacity).saturating_sub(borrowed)
    }

    fn before_bucket(self, capacity: usize) -> usize {
        HEADER_BYTES + capacity / 8 + self.footprint.orders_bytes(capacity)
    }

    pub(super) fn lay_out_bucket(self, arrays: &mut [MovedArray], capacity: usize) -> SharedLayout {
        stage(arrays, capacity, self.before_bucket(capacity));
        let bytes = self.bytes(LevelKernel::SortBuckets, capacity);
        SharedLayout { work_offset: self.bucket_work_offset(capacity), run_stride: 0, bytes }
    }

    /// The items and the registers of each thread, as cpp/sort/sample_sort.cu compiles the kernel.
    fn thread_of(self, kernel: LevelKernel) -> (usize, usize) {
        use LevelKernel as Kernel;
        let [usual, more] = [LevelSize::UsualRegisters, LevelSize::MoreRegisters].map(size);
        match (kernel, self.footprint.word_bytes) {
            (Kernel::OrderTopTiles | Kernel::OrderGatheredTiles, 4) => (ORDERED_ITEMS, usual),
            (Kernel::OrderTopTiles | Kernel::OrderGatheredTiles, _) => (ORDERED_ITEMS, more),
            (Kernel::SortBuckets, 4) => (16, more),
            (Kernel::SortBuckets | Kernel::SortSmallBuckets, _) => (8, usual),
            (Kernel::ChooseSplitters, _) => (size(LevelSize::SampledItems), usual),
            (Kernel::ChooseLoneSplitters | Kernel::CheckOrder, _) => {
                unreachable!("its blocks are not sized by the items that they hold")
            }
        }
    }

    pub(super) fn threads(self, kernel: LevelKernel, capacity: usize) -> usize {
        capacity / self.thread_of(kernel).0
    }

    /// The most items that a multiprocessor's registers hold. Each quarter of it has whole warps.
    fn in_registers(self, kernel: LevelKernel) -> usize {
        let (items, registers) = self.thread_of(kernel);
        REGISTERS / (registers * 4 * LANES) * 4 * LANES * items
    }

    /// The most shared memory that a block takes.
    pub(super) fn bytes(self, kernel: LevelKernel, capacity: usize) -> usize {
        match kernel {
            // Each sample's position, and its sort.
            LevelKernel::ChooseSplitters => {
                HEADER_BYTES + capacity * size_of::<u32>() + self.footprint.tile_bytes(capacity)
            }
            // Each sample's word and number, and the sample at each rank.
            LevelKernel::ChooseLoneSplitters => {
                HEADER_BYTES + Footprint::entry_bytes(capacity, self.footprint.word_bytes)
            }
            LevelKernel::OrderTopTiles | LevelKernel::OrderGatheredTiles => {
                let runs = if self.has_plain_array { 0 } else { capacity * size_of::<u32>() };
                self.before_tile(capacity) + self.footprint.staged_bytes(capacity) + runs
            }
            LevelKernel::SortSmallBuckets | LevelKernel::SortBuckets => {
                self.bucket_work_offset(capacity) + self.footprint.work_bytes(capacity)
            }
            LevelKernel::CheckOrder => 0,
        }
    }

    /// The most items that a block holds in `room` bytes, if `blocks` share the registers.
    fn fitting(self, kernel: LevelKernel, room: usize, blocks: usize) -> usize {
        let [one, two] = [GRAIN, 2 * GRAIN].map(|capacity| self.bytes(kernel, capacity));
        let grains = (room + (two - one)).saturating_sub(one) / (two - one);
        grains.min(self.in_registers(kernel) / blocks / GRAIN) * GRAIN
    }

    /// The most items in a block that has a multiprocessor to itself.
    pub(super) fn alone(self, limits: &Limits, kernel: LevelKernel) -> usize {
        self.fitting(kernel, limits.shared_for_one_block, 1)
    }

    /// The most items in each of two blocks that share a multiprocessor. If that is very few, it is
    /// the most in one block.
    pub(super) fn sharing(self, limits: &Limits, kernel: LevelKernel) -> usize {
        let room = limits.shared_for_two_blocks - l1_reserve(limits.shared_for_two_blocks * 2) / 2;
        let capacity = self.fitting(kernel, room, 2);
        if capacity >= LEAST_SHARED_CAPACITY { capacity } else { self.alone(limits, kernel) }
    }

    /// How many blocks fill the device.
    pub(super) fn resident(self, limits: &Limits, kernel: LevelKernel, capacity: usize) -> usize {
        let room = limits.shared_for_multiprocessor - l1_reserve(limits.shared_for_multiprocessor);
        let by_memory = room / (self.bytes(kernel, capacity) + RESERVED_BYTES);
        by_memory.min(self.in_registers(kernel) / capacity).clamp(1, MOST_BLOCKS_EACH)
            * limits.multiprocessors
    }

    /// Lower bounds on the tile capacity and the mean bucket, for any sort with this many levels.
    pub(super) fn least_pieces(self, limits: &Limits, levels: usize) -> (usize, usize) {
        let tenths_full = if levels == 1 { 5 } else { 6 };
        let least = |kernel| self.sharing(limits, kernel).min(USUAL_CAPACITY);
        (least(LevelKernel::OrderTopTiles), least(LevelKernel::SortBuckets) * tenths_full / 10)
    }
}

/// The most blocks of one kernel that are planned for each multiprocessor.
pub(super) const MOST_BLOCKS_EACH: usize = 16;

/// The shared memory to leave to the L1 cache, where there is plenty. Each line that a gather waits for
/// takes room there, and a full cache holds up all the blocks of a multiprocessor.
fn l1_reserve(shared_bytes: usize) -> usize {
    if shared_bytes > 128 << 10 { 32 << 10 } else { 0 }
}
