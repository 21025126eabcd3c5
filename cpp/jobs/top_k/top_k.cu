// The kernels of `top_k`. select.cuh explains the method. Where a block cannot hold `k` keys,
// device-wide sorts do the choosing, with `GatherGroups` between them and `TakeSorted` after.

#include "common/kernel.cuh"
#include "common/overlap.cuh"
#include "jobs/top_k/minima.cuh"
#include "jobs/top_k/select.cuh"

namespace thrustle {

// Each thread writes the entry of one key in the best groups. Entries past the end of a segment get
// the greatest value, so they sort last.
template <class Word>
THRUSTLE_INLINE void gather_groups(const GatherGroups& job) {
  const Position index = thread_number(), chosen = index >> job.group_bits;
  const Position segment = chosen / job.k;
  if (segment >= job.segments.count) return;
  const Position group =
      global_at<const u32>(job.order)[segment * job.groups_each + chosen % job.k];
  const Position position = segment_begin(job.segments, segment) + (group << job.group_bits) +
                            index % (1 << job.group_bits);
  EntryOf<Word> entry = ~EntryOf<Word>(0);
  if (position < segment_end(job.segments, segment)) {
    entry = make_entry(load_word<Word>(job.key, 0, position), Word(position));
  }
  global_at<EntryOf<Word>>(job.entries)[index] = entry;
}

// A name ends with the bytes of a word and, for `SelectTop`, the entries that each thread sorts.
#define TOP_K_KERNELS(Word, bytes, most_items)                                                 \
  THRUSTLE_KERNEL(FindMinima_##bytes, FindMinima) {                                            \
    let_next_kernel_start(), find_minima<Word>(job);                                           \
  }                                                                                            \
  THRUSTLE_KERNEL(GatherGroups_##bytes, GatherGroups) {                                        \
    wait_for_previous_kernel(), gather_groups<Word>(job);                                      \
  }                                                                                            \
  THRUSTLE_KERNEL(SelectTop_##bytes##_4, SelectTop, __maxnreg__(64)) { select<Word, 4>(job); } \
  THRUSTLE_KERNEL(SelectTop_##bytes##_##most_items, SelectTop, __maxnreg__(64)) {              \
    select<Word, most_items>(job);                                                             \
  }

template <class Word, int kItems>
THRUSTLE_INLINE void select(const SelectTop& job) {
  wait_for_previous_kernel();
  Selection<Word, kItems>{job}(job.first_segment + blockIdx.x);
}

TOP_K_KERNELS(u32, 4, 12)
TOP_K_KERNELS(u64, 8, 8)

// Each thread writes one key and its position to the outputs.
THRUSTLE_KERNEL(TakeSorted, TakeSorted) {
  wait_for_previous_kernel();
  const Position slot = thread_number(), segment = slot / job.output.k, rank = slot % job.output.k;
  if (segment >= job.segments.count) return;
  const Position begin = segment_begin(job.segments, segment);
  if (begin + rank >= segment_end(job.segments, segment)) return;
  const Position item = (job.items_each ? segment * job.items_each : begin) + rank;
  const Position position =
      read_offset(global_at<const u8>(job.sorted + item * job.item_bytes), job.position_bytes, 0);
  const Position positions[1] = {position}, slots[1] = {slot};
  with_key_unit(job.output,
                [&](auto unit) { take_keys<decltype(unit)>(job.output, begin, positions, slots); });
}

}  // namespace thrustle
