//! The CUDA source of a job.

use super::{Job, THREADS, Template, print, record};
use crate::program::Program;

macro_rules! headers {
    ($($folder:literal: $($name:literal),*;)*) => {
        &[$($((concat!($folder, $name), include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/cpp/", $folder, $name))),)*)*]
    };
}

/// The name and the text of each header that NVRTC may include.
pub(super) const HEADERS: &[(&str, &str)] = headers! {
    "common/": "failure.cuh", "job.cuh", "kernel.cuh", "layout.cuh", "job_basics.cuh", "key_order.cuh", "look_back.cuh",
        "numbers.cuh", "record.cuh", "searching.cuh", "segment_table.h", "segments.cuh", "tree.cuh",
        "units.cuh", "warp.cuh";
    "jobs/": "compact.cuh", "for_each.cuh", "merge.cuh", "scatter_reduce.cuh", "search.cuh",
        "sets.cuh", "survey.cuh";
    "jobs/folds/": "reduce.cuh", "reduce_in_any_order.cuh", "reduce_runs.cuh", "reduce_segments.cuh", "runs.cuh", "scan.cuh";
    "sort/merge/": "merge_sort.cuh", "tile_merge.cuh";
    "terms/": "atomics.cuh", "memory.cuh", "operators.cuh", "orders.cuh", "places.cuh", "rows.cuh",
        "scalar_ops.cuh", "sinks.cuh", "sources.cuh", "terms.cuh", "tests.cuh";
};

pub(super) fn of(job: &Job<'_>) -> String {
    let functions: String = job
        .code
        .programs
        .iter()
        .enumerate()
        .map(|(number, program)| function(job, number, program))
        .collect();
    let Job {
        template: Template { name, header, .. }, code, settings, ignores_own_failures, ..
    } = job;
    let (cpp, assertions) = (&code.cpp, Vec::from_iter(code.assertions()).join("\n"));
    let (can_fail, gives_up) = (code.can_fail(), code.gives_up());
    format!(
        r#"#define THRUSTLE_GENERATED
#include "common/failure.cuh"
#include "common/job.cuh"
#include "terms/scalar_ops.cuh"
namespace thrustle {{
constexpr bool kJobCanFail = {can_fail}, kJobGivesUp = {gives_up};
constexpr bool kJobIgnoresOwnFailures = {ignores_own_failures};
}}
{functions}
namespace thrustle {{
{settings}
}}
#include "{header}"
#include "common/layout.cuh"
namespace thrustle {{
static_assert(kThreads == {THREADS}, "Rust has another size of block");
THRUSTLE_JOB({name}, {cpp})
{assertions}
}}
"#
    )
}

/// The struct has `attempt`, which leaves a failure to its caller, and `operator()`, which reports it.
fn function(job: &Job<'_>, number: usize, program: &Program) -> String {
    // Not `f{number}`, which would hide the type `f32`.
    let (name, site) = (format!("function{number}"), program.captures().len());
    let printed = print::function(program.shape(), &name, &format!("captures[{site}]"));
    let is_long = program.shape().cost.steps > job.most_inlined_steps;
    let inlining = if is_long { "noinline" } else { "forceinline" };
    let (result, words, can_fail) = (record(program.result()), site + 1, program.can_fail());
    let members = if can_fail {
        let noted = if program.shape().cost.has_open_loop { "LoopFailure" } else { "Failure&" };
        format!(
            "  FailureRecord* record;
  template <class... P>
  __device__ __forceinline__ Value compute(Failure& failure, const P&... p) const {{
    failure.record = record;
    {noted} noted(failure);
    const Value value = scalar::as_record<Value>({name}(p..., captures, noted));
    return noted.has_failed ? Value{{}} : value;
  }}
  template <class... P>
  __device__ __{inlining}__ Value attempt(Failure& failure, const P&... p) const {{
    return compute(failure, p...);
  }}
  template <class... P>
  __device__ __{inlining}__ Value operator()(const P&... p) const {{
    Failure failure;
    const Value value = compute(failure, p...);
    failure.report();
    return value;
  }}"
        )
    } else {
        format!(
            "  template <class... P>
  __device__ __forceinline__ Value attempt(Failure&, const P&... p) const {{ return (*this)(p...); }}
  template <class... P>
  __device__ __{inlining}__ Value operator()(const P&... p) const {{
    return scalar::as_record<Value>({name}(p..., captures));
  }}"
        )
    };
    format!(
        "{printed}
namespace thrustle {{
struct F{number} {{
  using Value = {result};
  static constexpr bool kCanFail = {can_fail};
  u64 captures[{words}];
{members}
}};
}}
"
    )
}
