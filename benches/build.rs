//! Compiles the baselines with the same nvcc and architectures as thrustle, if it found a toolkit.

#[path = "../build/kernels.rs"]
mod kernels;

use std::env;
use std::path::{Path, PathBuf};

/// Slowest first, so that the cores finish together.
const SOURCES: [&str; 16] = [
    "algorithms.cu",
    "queries.cu",
    "rearrangements.cu",
    "sets.cu",
    "cub_algorithms.cu",
    "fused.cu",
    "jobs.cu",
    "segmented.cu",
    "radix.cu",
    "records.cu",
    "fields.cu",
    "merge.cu",
    "thrust.cu",
    "strings.cu",
    "functions.cu",
    "device.cu",
];

fn main() {
    println!("cargo::rerun-if-changed=cpp");
    let Some(nvcc) = env::var_os("DEP_THRUSTLE_NVCC") else { return };
    let flags = env::var("DEP_THRUSTLE_NVCC_FLAGS").unwrap_or_default();
    let flags: Vec<_> = flags.split_whitespace().map(str::to_owned).collect();
    let sources = SOURCES.map(|source| PathBuf::from("cpp").join(source));
    // CUDA 12.8 has nothing in the place of the Thrust iterators that 13.4 deprecates.
    let own_flags = |source: &Path| {
        let unfused = source.ends_with("functions.cu").then_some("--fmad=false");
        unfused.into_iter().chain(["-DCCCL_IGNORE_DEPRECATED_API"]).map(str::to_owned).collect()
    };
    kernels::compile(Path::new(&nvcc), &flags, own_flags, &sources, &[], "baselines");
    println!("cargo::rustc-cfg=cuda");
}
