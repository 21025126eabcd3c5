//! Compiles CUDA sources in parallel, each only when it or a header of ours has changed.

mod cache;
mod slots;

use slots::Slots;
use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::{env, fs, thread};

/// Kernels are optimised in every profile: with debug code they run hundreds of times slower.
/// Compressed, they take a fifth of the room.
const COMMON_FLAGS: [&str; 6] = [
    "-O3",
    "-std=c++17",
    "--expt-relaxed-constexpr",
    "-DNDEBUG",
    "-Xcompiler=-fPIC",
    "--compress-mode=size",
];
/// Among a source's flags, this asks for its device code alone.
pub(crate) const FAT_BINARY: &str = "--fatbin";
/// nvcc reads these by itself.
const NVCC_VARIABLES: [&str; 3] = ["NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"];

pub(crate) fn out_dir() -> PathBuf {
    env::var_os("OUT_DIR").expect("cargo sets OUT_DIR").into()
}

/// Builds `sources` into a static library, and links it. Each gets `flags` and its `own_flags`.
/// With [`FAT_BINARY`], it becomes `<stem>.fatbin` in [`out_dir`] instead.
/// Ends the build script if nvcc fails.
pub(crate) fn compile(
    nvcc: &Path,
    flags: &[String],
    own_flags: impl Fn(&Path) -> Vec<String> + Sync,
    sources: &[PathBuf],
    includes: &[PathBuf],
    library: &str,
) {
    for name in NVCC_VARIABLES {
        println!("cargo::rerun-if-env-changed={name}");
    }
    let cache = cache::folder();
    let version = Command::new(nvcc).arg("--version").output().expect("nvcc must run").stdout;
    let mut settings = DefaultHasher::new();
    (version, flags, COMMON_FLAGS, NVCC_VARIABLES.map(env::var_os)).hash(&mut settings);
    env::var_os("TARGET").hash(&mut settings);

    let object_for = |source: &Path| {
        let mut hasher = settings.clone();
        own_flags(source).iter().for_each(|flag| flag.hash(&mut hasher));
        hash_with_headers(source, includes, &mut BTreeSet::new(), &mut hasher);
        let stem = source.file_stem().unwrap_or_default().display();
        cache.join(format!("{stem}-{:016x}.o", hasher.finish()))
    };
    let mut objects = Vec::from_iter(sources.iter().map(|source| object_for(source)));

    let build = |source: &Path, object: &mut PathBuf, threads: usize| {
        // Another build may share the cache, and must never see half a file.
        let partial = object.with_extension(format!("{}.o", std::process::id()));
        let flags = [flags, &own_flags(source)].concat();
        compile_one(nvcc, &flags, threads, source, includes, &partial)?;
        if object_for(source) == *object {
            fs::rename(partial, object).expect("the kernel cache must be writable");
        } else {
            // The source was edited meanwhile, so no later build may find this under the old hash.
            *object = partial;
        }
        Ok(())
    };
    let missing = sources.iter().zip(&mut objects).filter(|(_, object)| !object.exists());
    if let Err(message) = in_parallel(missing.collect(), architecture_count(flags), build) {
        eprintln!("{message}");
        std::process::exit(1);
    }
    let mut archive = cc::Build::new();
    for (source, object) in sources.iter().zip(objects) {
        if own_flags(source).iter().any(|flag| flag == FAT_BINARY) {
            let name = source.with_extension("fatbin");
            let image = out_dir().join(name.file_name().unwrap_or_default());
            fs::copy(object, image).expect("OUT_DIR must be writable");
        } else {
            archive.object(object);
        }
    }
    archive.cpp(true).compile(library);
}

/// Calls `build` with each source, its object and a number of threads, within Cargo's job limit.
/// After a failure it starts no more, and lets those that run finish into the cache.
fn in_parallel(
    missing: Vec<(&PathBuf, &mut PathBuf)>,
    architectures: usize,
    build: impl Fn(&Path, &mut PathBuf, usize) -> Result<(), String> + Sync,
) -> Result<(), String> {
    let (build, failure) = (&build, &OnceLock::new());
    thread::scope(|scope| {
        let mut slots = Slots::new();
        for (left, (source, object)) in (1..=missing.len()).rev().zip(missing) {
            let lock = cache::lock(object);
            if object.exists() {
                continue;
            }
            let taken = slots.take(threads_wanted(slots.limit, left, architectures));
            if failure.get().is_some() {
                break;
            }
            scope.spawn(move || {
                if let Err(message) = build(source, object, taken.len()) {
                    failure.get_or_init(|| message);
                }
                drop((lock, taken));
            });
        }
    });
    failure.get().cloned().map_or(Ok(()), Err)
}

/// nvcc compiles one architecture on each thread, and its other steps leave all but one idle. So
/// threads are used only where there are too few sources to fill the jobs. The slowest sources come
/// first, and may take twice an even share.
fn threads_wanted(jobs: usize, sources_left: usize, architectures: usize) -> usize {
    let share = (2 * jobs).div_ceil(sources_left).min(jobs);
    // Five architectures take two rounds on four threads, and also on three.
    architectures.div_ceil(architectures.div_ceil(share))
}

/// An architecture's machine code and its PTX come from one compilation.
fn architecture_count(flags: &[String]) -> usize {
    let names = flags.iter().filter_map(|flag| flag.strip_prefix("-gencode=")?.split(',').next());
    BTreeSet::from_iter(names).len().max(1)
}

/// Not by way of cc, which would pass on `CFLAGS`, add `-G` to dev builds, and override `NVCC_CCBIN`.
fn compile_one(
    nvcc: &Path,
    flags: &[String],
    threads: usize,
    source: &Path,
    includes: &[PathBuf],
    object: &Path,
) -> Result<(), String> {
    let mut command = Command::new(nvcc);
    command.args(COMMON_FLAGS).args(flags);
    command.args((threads > 1).then(|| format!("--threads={threads}")));
    command.args(includes.iter().flat_map(|folder| [Path::new("-I"), folder]));
    command.args((!flags.iter().any(|flag| flag == FAT_BINARY)).then_some("-c"));
    let output = command.arg(source).arg("-o").arg(object).output().expect("nvcc must run");
    let log = [output.stdout, output.stderr].concat();
    let log = String::from_utf8_lossy(&log);
    if !output.status.success() {
        let (source, advice) = (source.display(), advice(&log));
        return Err(format!("{command:?}\n{log}\nnvcc could not compile {source}. {advice}"));
    }
    log.lines().for_each(|line| println!("cargo::warning={line}"));
    Ok(())
}

/// What to do about nvcc's messages.
fn advice(log: &str) -> &'static str {
    if log.contains("exception specification is incompatible") {
        "This toolkit's headers are older than your glibc. With glibc 2.42 or later, use CUDA 13.2 or \
         later, which `scripts/install-cuda.sh` installs."
    } else {
        "If it rejects your C++ compiler, set NVCC_CCBIN to one that it supports, such as g++-12."
    }
}

/// Follows `#include "..."`. The toolkit's headers are covered by nvcc's version.
fn hash_with_headers(
    file: &Path,
    includes: &[PathBuf],
    seen: &mut BTreeSet<String>,
    hasher: &mut DefaultHasher,
) {
    let text = fs::read_to_string(file).expect("a source must be readable");
    text.hash(hasher);
    let names = text.lines().filter_map(|line| line.strip_prefix("#include \"")?.split('"').next());
    for name in names {
        let folders = file.parent().into_iter().chain(includes.iter().map(PathBuf::as_path));
        let header = folders.map(|folder| folder.join(name)).find(|header| header.exists());
        if let Some(header) = header.filter(|_| seen.insert(name.to_owned())) {
            hash_with_headers(&header, includes, seen, hasher);
        }
    }
}
