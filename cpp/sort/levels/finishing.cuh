// The last kernel. A block gathers a bucket of the last level, sorts it on chip, and writes it to
// its final position. A bucket that does not fit takes several rounds: see `Insertion`.
#pragma once

#include "common/overlap.cuh"
#include "sort/key_sort.cuh"
#include "sort/levels/gathering.cuh"
#include "sort/levels/task_queue.cuh"

namespace thrustle {

template <class Word, int kItems>
struct Finishing {
  const SampleSort& job;

  THRUSTLE_INLINE void operator()() const {
    const Queue queue{job, job.scratch.leaves, counters(job).leaves};
    // The tasks can be read before the wait, as the previous kernel let this one start only after
    // they were written.
    queue.fetch_first();
    Keys::forget_buckets();
    wait_then_let_next_start();
    __syncthreads();
    OwnRuns runs(job, Queue::fetched().runs);
    const u32 capacity = job.limits.bucket_capacity;
    // Shared memory starts with the head flags of the runs, a bit for each slot.
    const Keys keys{job, level_memory() + capacity / 8, dynamic_shared + job.work_offset, capacity};
    const RunList list(job, capacity, level_memory(), keys.spare(), sizeof(u32));
    LevelHeader& saved = level_header();
#pragma unroll 1
    for (bool is_new = true; !is_new || queue.advance(); is_new = saved.insertion.is_done()) {
      const u32 claimed = is_new ? queue.claim() : 0;
      const Bounds<Word> bounds = load_bounds();
      Insertion insertion{};
      if (!is_new) {
        trace(job, KernelStep::Overflow);
        insertion = saved.insertion, runs = {job, Queue::task().runs};
        __syncthreads();
      }
      const bool adds = insertion.window_end == 0;
      Range piece;
      if (adds) {
        const u32 most = is_new ? capacity : capacity / 2;
        insertion.bucket = list.list(Queue::task().runs, runs, insertion.gathered, most);
        piece = insertion.add(most);
      } else {
        list.list(piece = insertion.next_window(capacity));
      }
      if (unhoisted_thread() == 0) saved.insertion = insertion, saved.piece = piece;
      list.start_gathering(adds ? kSpare : kResult, piece.count, piece.begin);
      __pipeline_commit();
      keys.tile_sort(0, piece.count).guess(bounds);
      if (is_new) queue.fetch_claimed(claimed);
      __pipeline_wait_prior(0);
      __syncthreads();
      if (piece.count > 0) keys.sort(InArray{staged(job.arrays[0])}, 0, piece.count, piece.begin);
      runs = {job, Queue::fetched().runs};
      write(keys.order());
    }
  }

 private:
  using Keys = KeySort<Word, kItems, SampleSort, true>;
  using Queue = TaskQueue<BucketTask>;

  THRUSTLE_INLINE static const u8* staged(const MovedArray& array) {
    return dynamic_shared + array.staged_offset;
  }

  // The splitters' bounds on the bucket's leading words. They are empty at either end of a segment.
  THRUSTLE_INLINE Bounds<Word> load_bounds() const {
    if (!TileSort<Word, kItems>::is_guessing_thread()) return {};
    const BucketTask& task = Queue::task();
    if (task.lower_splitter == kNoSplitter || task.upper_splitter == kNoSplitter) return {};
    const Splitters<Word> all{job, 0};
    return {all.word(task.lower_splitter, 0), all.word(task.upper_splitter, 0)};
  }

  // Skips unwanted keys, and 32-bit positions that are widened, unless the bucket has overflowed
  // and the block will read them back.
  THRUSTLE_INLINE void write(const u16* order) const {
    const Range piece = level_header().piece;
    const bool fits = piece.count == level_header().insertion.bucket.count,
               widens = job.positions.bytes == sizeof(u64);
    const u32 first = fits && job.discards_keys, end = job.array_count - (fits && widens);
    write_arrays(
        job, {first, end - first}, [](const MovedArray& array) { return staged(array); }, order,
        kResult, piece);
    if (!widens) return;
    const u32* const narrow = reinterpret_cast<const u32*>(staged(job.arrays[job.array_count - 1]));
    store_each<WholeBlock>(global_at<u64>(job.positions.address) + piece.begin, piece.count,
                           [&](u32 slot) { return u64{narrow[order[slot]]}; });
  }
};

}  // namespace thrustle
