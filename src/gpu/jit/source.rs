//! The CUDA source of a job.

use super::{Job, THREADS, print, record};
use crate::base::program::Program;

macro_rules! headers {
    ($($folder:literal: $($name:literal),*;)*) => {
        &[$($(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/cpp/", $folder, $name))),)*)*]
    };
}

/// The name and the text of each that NVRTC may include.
pub(super) const HEADERS: &[(&str, &str)] = headers! {
    "": "job.cuh", "key_order.cuh", "record.cuh", "searching.cuh", "segment_table.h", "segments.cuh", "units.cuh";
    "jit/": "merge_sort.cuh", "places.cuh", "scalar_ops.cuh", "tile_merge.cuh";
    "primitives/": "basics.cuh", "compact.cuh", "expand.cuh", "extreme.cuh", "for_each.cuh",
        "look_back.cuh", "memory.cuh", "merge.cuh", "operators.cuh", "orders.cuh", "reduce.cuh",
        "reduce_runs.cuh", "reduce_segments.cuh", "rows.cuh", "runs.cuh", "scan.cuh",
        "scatter_reduce.cuh", "scatter_sum.cuh", "search.cuh", "segment_kinds.cuh", "sets.cuh", "sinks.cuh",
        "sources.cuh", "survey.cuh", "tally.cuh", "terms.cuh", "tests.cuh", "tile_segments.cuh",
        "tree.cuh";
};

/// What profilers show.
pub(super) fn kernel_name(job: &Job<'_>) -> String {
    format!("thrustle_{}", job.template.name)
}

pub(super) fn of(job: &Job<'_>) -> String {
    let functions: String = job
        .code
        .programs
        .iter()
        .enumerate()
        .map(|(number, program)| function(job, number, program))
        .collect();
    let (Job { template, code, settings, .. }, name) = (job, kernel_name(job));
    let (header, cpp, bytes) = (template.header, &code.cpp, size_of_val(&code.words[..]));
    format!(
        r#"#include "job.cuh"
#include "scalar_ops.cuh"
{functions}
namespace thrustle {{
{settings}
}}
#include "{header}"
namespace thrustle {{
using Job = {cpp};
static_assert(sizeof(Job) == {bytes} && kThreads == {THREADS}, "Rust must agree with the header");
extern "C" THRUSTLE_KERNEL(Job, {name})
}}
"#
    )
}

fn function(job: &Job<'_>, number: usize, program: &Program) -> String {
    let printed = print::function(program.shape(), &format!("f{number}"));
    let is_long = program.shape().cost.steps > job.most_inlined_steps;
    let inlining = if is_long { "noinline" } else { "forceinline" };
    let (result, words) = (record(program.result()), program.captures().len() + 1);
    format!(
        "{printed}
namespace thrustle {{
struct F{number} {{
  using Value = {result};
  u64 captures[{words}];
  template <class... Parameters>
  __device__ __{inlining}__ Value operator()(const Parameters&... parameters) const {{
    return scalar::as_record<Value>(f{number}(parameters..., captures));
  }}
}};
}}
"
    )
}
