//! Compiles the baselines with the same nvcc and architectures as thrustle, if it found a toolkit.

#[path = "../build/kernels.rs"]
mod kernels;

use std::env;
use std::path::{Path, PathBuf};

/// Slowest first, so that the cores finish together.
const SOURCES: [&str; 8] = [
    "algorithms.cu",
    "segmented.cu",
    "radix.cu",
    "records.cu",
    "fields.cu",
    "merge.cu",
    "thrust.cu",
    "device.cu",
];

fn main() {
    println!("cargo::rerun-if-changed=cpp");
    let Some(nvcc) = env::var_os("DEP_THRUSTLE_NVCC") else { return };
    let flags = env::var("DEP_THRUSTLE_NVCC_FLAGS").unwrap_or_default();
    let flags: Vec<_> = flags.split_whitespace().map(str::to_owned).collect();
    let sources = SOURCES.map(|source| PathBuf::from("cpp").join(source));
    kernels::compile(Path::new(&nvcc), &flags, |_| Vec::new(), &sources, &[], "baselines");
    println!("cargo::rustc-cfg=cuda");
}
