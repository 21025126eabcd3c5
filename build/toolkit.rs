//! Finds nvcc and its libraries.

use crate::variable;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The first release with every runtime call that the crate makes.
const OLDEST_RELEASE: (u32, u32) = (12, 8);
const ROOT_VARIABLES: [&str; 3] = ["CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"];
const STANDARD_ROOTS: [&str; 2] = ["/usr/local/cuda", "/opt/cuda"];
const REMEDY: &str = "install the CUDA toolkit (12.8 or later) and set CUDA_HOME to its folder";

pub(crate) struct Toolkit {
    pub(crate) nvcc: PathBuf,
    /// The folder with the static CUDA runtime.
    pub(crate) libraries: PathBuf,
    pub(crate) major: u32,
}

impl Toolkit {
    /// The error says why there is none, and what to do.
    pub(crate) fn find() -> Result<Self, String> {
        if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system != "linux") {
            return Err("GPUs are not supported on Windows or macOS, only on Linux".into());
        }
        if let Some(nvcc) = named_nvcc()? {
            return Self::of(nvcc);
        }
        // A distribution's nvcc is often too old, and must not hide NVIDIA's wheels.
        let of_system = which::which("nvcc").ok().or_else(|| STANDARD_ROOTS.iter().find_map(under));
        let of_system = of_system.ok_or(format!("nvcc was not found: {REMEDY}")).and_then(Self::of);
        of_system.or_else(|reason| wheel_root().and_then(under).map_or(Err(reason), Self::of))
    }

    fn of(nvcc: PathBuf) -> Result<Self, String> {
        let shown = nvcc.display();
        let release = release(&nvcc).ok_or(format!("`{shown} --version` failed: {REMEDY}"))?;
        if release < OLDEST_RELEASE {
            return Err(format!("{shown} is from CUDA {}.{}: {REMEDY}", release.0, release.1));
        }
        let libraries = find_libraries(&nvcc)
            .ok_or(format!("{shown} has no libcudart_static.a near it: {REMEDY}"))?;
        Ok(Self { nvcc, libraries, major: release.0 })
    }
}

/// The standard output of a command that succeeds.
pub(crate) fn output_of(program: &Path, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The nvcc that a variable names.
fn named_nvcc() -> Result<Option<PathBuf>, String> {
    if let Some(nvcc) = variable("NVCC") {
        let found = which::which(&nvcc).map(Some);
        return found.map_err(|_| format!("NVCC is `{nvcc}`, which is no program"));
    }
    Ok(ROOT_VARIABLES.into_iter().filter_map(variable).find_map(under))
}

fn under(root: impl AsRef<Path>) -> Option<PathBuf> {
    which::which(root.as_ref().join("bin/nvcc")).ok()
}

/// Where NVIDIA's wheels put the toolkit in the active Python environment.
fn wheel_root() -> Option<PathBuf> {
    let script = "import nvidia.cu13 as toolkit; print(list(toolkit.__path__)[0])";
    Some(output_of(Path::new("python3"), &["-c", script])?.trim().into())
}

fn release(nvcc: &Path) -> Option<(u32, u32)> {
    let banner = output_of(nvcc, &["--version"])?;
    let (major, minor) = banner.split_once("release ")?.1.split_once(',')?.0.split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}

fn find_libraries(nvcc: &Path) -> Option<PathBuf> {
    let root = nvcc.canonicalize().ok()?.parent()?.parent()?.to_owned();
    let processor = std::env::var("CARGO_CFG_TARGET_ARCH").ok()?;
    let folders = [
        "lib64".to_owned(),
        "lib".to_owned(),
        format!("targets/{processor}-linux/lib"),
        "targets/sbsa-linux/lib".to_owned(),
        format!("lib/{processor}-linux-gnu"),
    ];
    let mut folders = folders.into_iter().map(|folder| root.join(folder));
    folders.find(|folder| folder.join("libcudart_static.a").exists())
}
