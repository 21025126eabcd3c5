//! Compiles the bridge and the kernels, if there is a CUDA toolkit.

#[path = "build/architectures.rs"]
mod architectures;
#[path = "build/kernels.rs"]
mod kernels;
#[path = "build/toolkit.rs"]
mod toolkit;

use std::path::Path;
use toolkit::{Toolkit, output_of};

/// The files in `src/ffi` whose structs both languages use.
const BRIDGES: [&str; 6] = ["cub", "kernels", "on_chip", "profiler", "sample_sort", "top_k"];

/// Each source in `cpp`, and whether it is compiled. Slowest first, so that the cores finish together.
const SOURCES: &[(&str, bool)] = &[
    ("cub/keys_32.cu", true),
    ("cub/keys_16.cu", true),
    ("cub/keys_wide.cu", true),
    ("cub/keys_8.cu", true),
    (HALF_KEYS, cfg!(feature = "half")),
    ("jobs/generated/reductions.cu", ALGORITHMS),
    ("jobs/generated/scans.cu", ALGORITHMS),
    ("sort/sample_sort.cu", true),
    ("sort/on_chip.cu", true),
    ("jobs/top_k/top_k.cu", ALGORITHMS),
    ("jobs/generated/merges.cu", ALGORITHMS),
    ("jobs/generated/searches.cu", ALGORITHMS),
    ("jobs/generated/surveys.cu", ALGORITHMS),
    ("jobs/generated/compactions.cu", ALGORITHMS),
    ("jobs/generated/moves.cu", ALGORITHMS),
    ("jobs/utilities.cu", true),
    ("cub/probe.cu", true),
    ("cub/profiler.cc", true),
];
const ALGORITHMS: bool = cfg!(feature = "algorithms");

/// The sources here have host code, and are linked. Each other one becomes a fat binary, which Rust
/// includes and the driver loads.
const SHIM: &str = "cpp/cub";

/// The kernels here leave almost no L1 cache, so a spilled register goes to L2.
const HOT_KERNELS: &str = "cpp/sort";
const NO_SPILLS: &str = "-Xptxas=--warn-on-spills,--warning-as-error";

/// Parts of CUB's headers that take seconds to read, and that only `HALF_KEYS` uses any of.
const LEAN_HEADERS: [&str; 4] = [
    "-DCCCL_DISABLE_NVTX",
    "-DCCCL_DISABLE_FP16_SUPPORT",
    "-DCCCL_DISABLE_BF16_SUPPORT",
    "-DCCCL_DISABLE_NVFP8_SUPPORT",
];
const HALF_KEYS: &str = "cub/keys_half.cu";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if let Err(message) = run() {
        for line in message.lines() {
            println!("cargo::error={line}");
        }
    }
}

fn run() -> Result<(), String> {
    let required = match variable("THRUSTLE_CUDA").as_deref() {
        Some("off") => return Ok(()),
        Some("require") => true,
        None | Some("auto") => false,
        Some(other) => return Err(format!("THRUSTLE_CUDA is `{other}`: use require, off or auto")),
    };
    if variable("DOCS_RS").is_some() {
        return Ok(());
    }
    match Toolkit::find() {
        Ok(toolkit) => build(&toolkit),
        Err(reason) if required => Err(format!("THRUSTLE_CUDA=require, but {reason}")),
        Err(reason) => {
            println!("cargo::warning=building for `Host` alone, as {reason}");
            Ok(())
        }
    }
}

fn build(toolkit: &Toolkit) -> Result<(), String> {
    let mut shim = cxx_build::bridges(BRIDGES.map(|bridge| format!("src/ffi/{bridge}.rs")));
    if cfg!(feature = "half") {
        shim.define("THRUSTLE_HALF", None);
    }
    shim.std("c++17").include("cpp").file("cpp/cub/dispatch.cc");
    shim.try_compile("thrustle_bridge").map_err(|error| error.to_string())?;
    println!("cargo::rerun-if-changed=cpp");
    println!("cargo::rerun-if-changed=src/ffi");

    let flags = architecture_flags(toolkit)?;
    let sources = SOURCES.iter().filter(|(_, is_compiled)| *is_compiled);
    let sources: Vec<_> = sources.map(|(source, _)| Path::new("cpp").join(source)).collect();
    let includes = ["cpp".into(), kernels::out_dir().join("cxxbridge/include")];
    let denies_spills = variable("THRUSTLE_DENY_SPILLS").is_some();
    let own_flags = |source: &Path| {
        let lean = LEAN_HEADERS.into_iter().filter(|_| !source.ends_with(HALF_KEYS));
        let no_spills = (denies_spills && source.starts_with(HOT_KERNELS)).then_some(NO_SPILLS);
        let image_alone = (!source.starts_with(SHIM)).then_some(kernels::FAT_BINARY);
        lean.chain(no_spills).chain(image_alone).map(str::to_owned).collect()
    };
    kernels::compile(&toolkit.nvcc, &flags, own_flags, &sources, &includes, "thrustle_kernels");

    println!("cargo::rustc-link-search=native={}", toolkit.libraries.display());
    println!("cargo::rustc-link-lib=static:-bundle=cudart_static");
    // The runtime needs these, which are apart from libc before glibc 2.34.
    for library in ["dl", "rt", "pthread"] {
        println!("cargo::rustc-link-lib={library}");
    }
    println!("cargo::rustc-cfg=cuda");
    // Unit tests cannot decide at run time whether they are ignored.
    if installed_gpus().is_some() {
        println!("cargo::rustc-cfg=built_beside_gpu");
    }
    println!("cargo::rustc-env=THRUSTLE_TOOLKIT_LIBRARIES={}", toolkit.libraries.display());
    println!("cargo::rustc-env=THRUSTLE_TOOLKIT_MAJOR={}", toolkit.major);
    println!("cargo::metadata=NVCC={}", toolkit.nvcc.display());
    println!("cargo::metadata=NVCC_FLAGS={}", flags.join(" "));
    Ok(())
}

fn architecture_flags(toolkit: &Toolkit) -> Result<Vec<String>, String> {
    let mut named = ["CUDAARCHS", "CUDA_COMPUTE_CAP"].into_iter();
    let (name, list) = named.find_map(|name| Some((name, variable(name)?))).unwrap_or_default();
    let known = output_of(&toolkit.nvcc, &["--list-gpu-arch"]).unwrap_or_default();
    architectures::flags(&list, &known, installed_gpus)
        .map_err(|problem| format!("{name} is `{list}`: {problem}"))
}

/// The compute capability of each GPU of this machine.
fn installed_gpus() -> Option<String> {
    output_of(Path::new("nvidia-smi"), &["--query-gpu=compute_cap", "--format=csv,noheader"])
}

/// An environment variable that the build depends on. An empty one counts as unset.
fn variable(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
