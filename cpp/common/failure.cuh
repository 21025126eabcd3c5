// How a kernel reports an item that fails. src/gpu/runtime/failure_record.rs reads the report.
//
// A failing thread never exits, since others may be waiting for it. It notes the failure in its own
// `Failure`, without branching, and continues with a value of zero bits. The first thread to call
// `report` claims the stream's record, and writes the details to pinned host memory.
#pragma once

#include "common/record.cuh"
#include "common/segments.cuh"

namespace thrustle {

// `Report::failure` in Rust reads these numbers.
enum class Cause : unsigned {
  // The item was abandoned because another item had failed.
  kNone,
  kIndex,
  kSignedIndex,
  kDivision,
  kLogarithm,
  // `index` is the number of the assertion.
  kAssertion,
};

// It lives in pinned host memory. `site` is a host address that identifies the `device_fn!`, or 0.
struct FailureReport {
  Position cause, site, index, len;
};

// Each stream has one, in device memory.
struct FailureRecord {
  unsigned is_claimed;
  // `is_claimed` as it was before the launch, for a kernel that must ignore its own failures.
  unsigned was_claimed;
  volatile FailureReport* report;
};

// If `segments` is not null, a failure counts only if `position` is inside a segment. This is
// inlined because a call would take registers from the code around it.
THRUSTLE_INLINE void report_failure(FailureRecord* record, Cause cause, Position site,
                                    Position index, Position len,
                                    const SegmentTable* segments = nullptr, Position position = 0) {
  if (cause == Cause::kNone || (segments && !is_in_segment(*segments, position))) return;
  // A plain read comes first, so that a million failing threads do not serialize on the atomic.
  const bool is_taken = *static_cast<volatile unsigned*>(&record->is_claimed);
  if (!is_taken && atomicExch(&record->is_claimed, 1) == 0) {
    record->report->site = site, record->report->index = index, record->report->len = len;
    __threadfence_system();
    record->report->cause = Position(cause);
  }
  // Any thread that reads this item's zero bits must also see the claim.
  __threadfence();
}

// The first failure of one item. Where only `has_failed` is read, the compiler drops the rest.
struct Failure {
  bool has_failed = false;
  Cause cause = Cause::kNone;
  Position site = 0, index = 0, len = 0;
  FailureRecord* record = nullptr;
  const SegmentTable* segments = nullptr;
  Position position = 0;

  // Returns `fails`.
  THRUSTLE_INLINE bool note_if(bool fails, Cause new_cause, Position new_site,
                               Position new_index = 0, Position new_len = 0) {
    if (fails && !has_failed) cause = new_cause, site = new_site, index = new_index, len = new_len;
    has_failed |= fails;
    return fails;
  }

  // Whether to skip a loop, which might never end on the zero bits of an item that has failed.
  //
  // The load may hit in L1, where a volatile one would make every warp queue at one L2 address. So
  // it sees earlier kernels and this block, and other blocks only after a fence: see look_back.cuh.
  template <bool kIgnoresThisLaunch>
  THRUSTLE_INLINE bool gives_up() {
    unsigned is_claimed;
    asm volatile("ld.relaxed.cta.global.u32 %0, [%1];"
                 : "=r"(is_claimed)
                 : "l"(kIgnoresThisLaunch ? &record->was_claimed : &record->is_claimed));
    return has_failed |= is_claimed != 0;
  }

  THRUSTLE_INLINE void report() const {
    if (has_failed) report_failure(record, cause, site, index, len, segments, position);
  }
};

// Stands in for a `Failure` within a function that has long loops. The details are volatile, so
// they lie in local memory and only a failure touches them. In registers, every check would copy
// them.
struct LoopFailure {
  Failure& outer;
  bool has_failed = outer.has_failed;
  volatile Cause cause = Cause::kNone;
  volatile Position site, index, len;

  __device__ __forceinline__ explicit LoopFailure(Failure& outer) : outer(outer) {}

  __device__ __forceinline__ ~LoopFailure() {
    if (has_failed) outer.note_if(true, cause, site, index, len);
  }

  __device__ __forceinline__ bool note_if(bool fails, Cause new_cause, Position new_site,
                                          Position new_index = 0, Position new_len = 0) {
    if (__builtin_expect(fails, false)) {
      if (!has_failed) cause = new_cause, site = new_site, index = new_index, len = new_len;
      has_failed = true;
    }
    return fails;
  }

  template <bool kIgnoresThisLaunch>
  __device__ __forceinline__ bool gives_up() {
    return has_failed |= outer.gives_up<kIgnoresThisLaunch>();
  }
};

}  // namespace thrustle
