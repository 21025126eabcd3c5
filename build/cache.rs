//! The folder of compiled kernels, which every profile and feature set of a target folder shares.

use super::out_dir;
use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

/// Cargo keeps one of these in each profile's folder, such as `target/debug`.
const PROFILE_MARKERS: [&str; 2] = [".cargo-lock", ".cargo-build-lock"];

/// Creates `THRUSTLE_KERNEL_CACHE`, or else `target/thrustle-kernels`, or else takes `OUT_DIR`.
pub(super) fn folder() -> PathBuf {
    println!("cargo::rerun-if-env-changed=THRUSTLE_KERNEL_CACHE");
    if let Some(named) = env::var_os("THRUSTLE_KERNEL_CACHE").filter(|named| !named.is_empty()) {
        fs::create_dir_all(&named)
            .expect("THRUSTLE_KERNEL_CACHE must be a folder that can be written");
        return named.into();
    }
    let shared = target_folder().map(|target| target.join("thrustle-kernels"));
    shared.filter(|shared| fs::create_dir_all(shared).is_ok()).unwrap_or_else(out_dir)
}

/// Cargo does not name it. `--target` puts `OUT_DIR` one level deeper, but the build script itself
/// is built for the host, and so always lies under `<target folder>/<profile>`.
///
/// `CACHEDIR.TAG` would not do as a marker: Cargo leaves it out of a folder that already exists.
fn target_folder() -> Option<PathBuf> {
    let script = env::current_exe().ok()?.canonicalize().ok()?;
    let is_profile = |folder: &&Path| PROFILE_MARKERS.iter().any(|name| folder.join(name).exists());
    let target = script.ancestors().find(is_profile)?.parent()?;
    out_dir().canonicalize().ok()?.starts_with(target).then(|| target.to_owned())
}

/// Waits for any other build that is compiling `object`, and keeps others out until the result is
/// dropped. Where the file system has no locks, two builds only repeat each other's work.
pub(super) fn lock(object: &Path) -> Option<File> {
    File::create(object.with_extension("lock")).ok().filter(|file| file.lock().is_ok())
}
