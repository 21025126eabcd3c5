//! NVRTC, which is loaded at first use so that radix users never need it.

use crate::base::{Error, Result};
use crate::ffi::nvrtc::{NVRTC_SUCCESS, Nvrtc, nvrtcProgram, nvrtcResult};
use crate::gpu::runtime::driver::CUDA_MAJOR;
use libloading::Library;
use std::ffi::{CStr, CString, c_char};
use std::path::Path;
use std::sync::OnceLock;

/// Fused multiply-adds would give other bits than the host's.
const OPTIONS: [&str; 4] = ["--std=c++17", "--fmad=false", "--device-int128", "-default-device"];

/// A failure is not kept, so a later call can succeed.
fn library() -> Result<&'static Nvrtc> {
    static LIBRARY: OnceLock<Nvrtc> = OnceLock::new();
    if let Some(library) = LIBRARY.get() {
        return Ok(library);
    }
    let name = format!("libnvrtc.so.{CUDA_MAJOR}");
    // SAFETY: it is NVIDIA's library, of the major version that the bindings suit.
    let loaded = unsafe { Nvrtc::new(&name) }.or_else(|error| from_toolkit(&name).ok_or(error));
    let loaded = loaded.map_err(|error| Error::NoNvrtc { reason: error.to_string() })?;
    Ok(LIBRARY.get_or_init(|| loaded))
}

/// The toolkit that built the crate need not be on the library path, and NVIDIA's wheels are not.
fn from_toolkit(name: &str) -> Option<Nvrtc> {
    let folder = Path::new(option_env!("THRUSTLE_TOOLKIT_LIBRARIES")?);
    // NVRTC opens its builtins by name alone, which finds them once they are loaded.
    for file in folder.read_dir().ok()?.flatten() {
        if file.file_name().as_encoded_bytes().starts_with(b"libnvrtc-builtins.so.") {
            // SAFETY: it is NVIDIA's library.
            std::mem::forget(unsafe { Library::new(file.path()) });
        }
    }
    // SAFETY: as in `library`.
    unsafe { Nvrtc::new(folder.join(name)) }.ok()
}

struct Compilation {
    nvrtc: &'static Nvrtc,
    handle: nvrtcProgram,
}

/// Returns machine code, or PTX for a GPU that is newer than NVRTC. If the source is in a `file`,
/// the code has line information.
pub(super) fn compile(
    source: &str,
    file: Option<&str>,
    headers: &[(&str, &str)],
    architecture: u32,
) -> Result<Vec<u8>> {
    let program = Compilation::new(library()?, source, file.unwrap_or("thrustle.cu"), headers)?;
    let nvrtc = program.nvrtc;
    let known = newest_known(nvrtc, architecture)?;
    let kind = if known == architecture { "sm" } else { "compute" };
    let target = format!("--gpu-architecture={kind}_{known}");
    let options = CStrings::new(
        OPTIONS.into_iter().chain([target.as_str()]).chain(file.map(|_| "-lineinfo")),
    );
    // SAFETY: the program and the options are live.
    let status =
        unsafe { nvrtc.nvrtcCompileProgram(program.handle, options.len(), options.as_ptr()) };
    if let Err(Error::Compile { log: summary }) = check(nvrtc, status) {
        let log = program.output(nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog)?;
        return Err(Error::Compile {
            log: format!("{summary}\n{}", String::from_utf8_lossy(&log)),
        });
    }
    if known == architecture {
        program.output(nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN)
    } else {
        program.output(nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX)
    }
}

fn newest_known(nvrtc: &Nvrtc, architecture: u32) -> Result<u32> {
    let mut count = 0;
    // SAFETY: the output is live.
    check(nvrtc, unsafe { nvrtc.nvrtcGetNumSupportedArchs(&mut count) })?;
    let mut known = vec![0; count as usize];
    // SAFETY: the list has room for them all.
    check(nvrtc, unsafe { nvrtc.nvrtcGetSupportedArchs(known.as_mut_ptr()) })?;
    let known = known.into_iter().map(|known| known as u32);
    Ok(known.filter(|&known| known <= architecture).max().unwrap_or(architecture))
}

fn check(nvrtc: &Nvrtc, status: nvrtcResult) -> Result<()> {
    if status == NVRTC_SUCCESS {
        return Ok(());
    }
    // SAFETY: NVRTC returns a static string for any code.
    let message = unsafe { CStr::from_ptr(nvrtc.nvrtcGetErrorString(status)) };
    Err(Error::Compile { log: message.to_string_lossy().into_owned() })
}

impl Compilation {
    fn new(
        nvrtc: &'static Nvrtc,
        source: &str,
        name: &str,
        headers: &[(&str, &str)],
    ) -> Result<Self> {
        let source = CStrings::new([source, name]);
        let names = CStrings::new(headers.iter().map(|header| header.0));
        let texts = CStrings::new(headers.iter().map(|header| header.1));
        let mut handle = std::ptr::null_mut();
        // SAFETY: every string and the output are live, and NVRTC copies the strings.
        check(nvrtc, unsafe {
            let (source, name) = (source.pointers[0], source.pointers[1]);
            let count = texts.len();
            nvrtc.nvrtcCreateProgram(
                &mut handle,
                source,
                name,
                count,
                texts.as_ptr(),
                names.as_ptr(),
            )
        })?;
        Ok(Self { nvrtc, handle })
    }

    fn output(
        &self,
        get_size: unsafe extern "C" fn(nvrtcProgram, *mut usize) -> nvrtcResult,
        get: unsafe extern "C" fn(nvrtcProgram, *mut c_char) -> nvrtcResult,
    ) -> Result<Vec<u8>> {
        let mut size = 0;
        // SAFETY: the program and the output are live.
        check(self.nvrtc, unsafe { get_size(self.handle, &mut size) })?;
        let mut bytes = vec![0u8; size];
        // SAFETY: `bytes` has the room that NVRTC asked for.
        check(self.nvrtc, unsafe { get(self.handle, bytes.as_mut_ptr().cast()) }).map(|()| bytes)
    }
}

impl Drop for Compilation {
    fn drop(&mut self) {
        // SAFETY: the program is ours.
        unsafe { self.nvrtc.nvrtcDestroyProgram(&mut self.handle) };
    }
}

/// A C array of C strings.
struct CStrings {
    _owned: Vec<CString>,
    pointers: Vec<*const c_char>,
}

impl CStrings {
    fn new<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let terminated = |text| CString::new(text).expect("our own sources have no zero byte");
        let owned: Vec<_> = texts.into_iter().map(terminated).collect();
        Self { pointers: owned.iter().map(|text| text.as_ptr()).collect(), _owned: owned }
    }

    fn len(&self) -> i32 {
        self.pointers.len() as i32
    }

    fn as_ptr(&self) -> *const *const c_char {
        self.pointers.as_ptr()
    }
}
