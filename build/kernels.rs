//! Compiles CUDA sources in parallel, each only when it or a header of ours has changed.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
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
/// nvcc reads these by itself.
const NVCC_VARIABLES: [&str; 3] = ["NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"];

pub(crate) fn out_dir() -> PathBuf {
    env::var_os("OUT_DIR").expect("cargo sets OUT_DIR").into()
}

/// Builds `sources` into a static library, and links it. Each gets `flags` and its `own_flags`.
/// Ends the build script if nvcc fails.
pub(crate) fn compile(
    nvcc: &Path,
    flags: &[String],
    own_flags: impl Fn(&Path) -> Vec<String> + Sync,
    sources: &[PathBuf],
    includes: &[PathBuf],
    library: &str,
) {
    for name in NVCC_VARIABLES.into_iter().chain(["THRUSTLE_KERNEL_CACHE"]) {
        println!("cargo::rerun-if-env-changed={name}");
    }
    let cache = env::var_os("THRUSTLE_KERNEL_CACHE").map_or_else(out_dir, PathBuf::from);
    fs::create_dir_all(&cache).expect("THRUSTLE_KERNEL_CACHE must be a folder that can be written");
    let version = Command::new(nvcc).arg("--version").output().expect("nvcc must run").stdout;
    let mut settings = DefaultHasher::new();
    (version, flags, COMMON_FLAGS, NVCC_VARIABLES.map(env::var_os)).hash(&mut settings);
    env::var_os("TARGET").hash(&mut settings);

    let object_for = |source: &PathBuf| {
        let mut hasher = settings.clone();
        own_flags(source).iter().for_each(|flag| flag.hash(&mut hasher));
        hash_with_headers(source, includes, &mut BTreeSet::new(), &mut hasher);
        let stem = source.file_stem().unwrap_or_default().display();
        cache.join(format!("{stem}-{:016x}.o", hasher.finish()))
    };
    let objects: Vec<_> = sources.iter().map(object_for).collect();

    let missing = Mutex::new(sources.iter().zip(&objects).filter(|(_, object)| !object.exists()));
    let next = || missing.lock().expect("nothing panics under the lock").next();
    let jobs = env::var("NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok()).unwrap_or(1);
    thread::scope(|scope| {
        for _ in 0..jobs {
            scope.spawn(|| {
                while let Some((source, object)) = next() {
                    let flags = [flags, &own_flags(source)].concat();
                    compile_one(nvcc, &flags, source, includes, object);
                }
            });
        }
    });
    cc::Build::new().cpp(true).objects(objects).compile(library);
}

/// Not by way of cc, which would pass on `CFLAGS`, add `-G` to dev builds, and override `NVCC_CCBIN`.
fn compile_one(nvcc: &Path, flags: &[String], source: &Path, includes: &[PathBuf], object: &Path) {
    // Another build may share the cache, and must never see half a file.
    let partial = object.with_extension(format!("{}.o", std::process::id()));
    let mut command = Command::new(nvcc);
    command.args(COMMON_FLAGS).args(flags);
    command.args(includes.iter().flat_map(|folder| [Path::new("-I"), folder]));
    let output =
        command.arg("-c").arg(source).arg("-o").arg(&partial).output().expect("nvcc must run");
    let log = [output.stdout, output.stderr].concat();
    let log = String::from_utf8_lossy(&log);
    if !output.status.success() {
        eprintln!(
            "{command:?}\n{log}\nnvcc could not compile {}. {}",
            source.display(),
            advice(&log)
        );
        std::process::exit(1);
    }
    log.lines().for_each(|line| println!("cargo::warning={line}"));
    fs::rename(&partial, object).expect("the kernel cache must be writable");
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
