//! The calls of CUDA's driver API that its runtime API lacks. They are looked up at run time, so the
//! driver is never linked, and a program starts on a machine without one.

use crate::base::{Error, Result, oldest_driver};
use crate::ffi::{checked, cuda};
use std::ffi::{CStr, c_void};
use std::sync::OnceLock;

/// The major version of the toolkit that the crate was built with.
pub(in crate::gpu) const CUDA_MAJOR: u32 = match option_env!("THRUSTLE_TOOLKIT_MAJOR") {
    Some(major) => match u32::from_str_radix(major, 10) {
        Ok(major) => major,
        Err(_) => panic!("build.rs sets a number"),
    },
    None => 0,
};

macro_rules! entry_points {
    ($($field:ident: $symbol:literal, $version:literal, $signature:ident;)*) => {
        pub(in crate::gpu) struct Driver {
            $(pub(in crate::gpu) $field: cuda::$signature,)*
        }

        fn find_entry_points() -> Result<Driver> {
            Ok(Driver {$(
                // SAFETY: the signature is the one of this symbol at this version, and is an
                // `Option`, which takes a null pointer too.
                $field: unsafe {
                    std::mem::transmute::<*mut c_void, cuda::$signature>(find($symbol, $version)?)
                },
            )*})
        }
    };
}

entry_points! {
    retain_primary_context: c"cuDevicePrimaryCtxRetain", 7000, PFN_cuDevicePrimaryCtxRetain_v7000;
    current_context: c"cuCtxGetCurrent", 4000, PFN_cuCtxGetCurrent_v4000;
    push_context: c"cuCtxPushCurrent", 4000, PFN_cuCtxPushCurrent_v4000;
    pop_context: c"cuCtxPopCurrent", 4000, PFN_cuCtxPopCurrent_v4000;
    context_device: c"cuCtxGetDevice", 2000, PFN_cuCtxGetDevice_v2000;
    context_id: c"cuCtxGetId", 12000, PFN_cuCtxGetId_v12000;
    stream_context: c"cuStreamGetCtx", 9020, PFN_cuStreamGetCtx_v9020;
    pointer_attributes: c"cuPointerGetAttributes", 7000, PFN_cuPointerGetAttributes_v7000;
    function_module: c"cuFuncGetModule", 11000, PFN_cuFuncGetModule_v11000;
    count_functions: c"cuModuleGetFunctionCount", 12040, PFN_cuModuleGetFunctionCount_v12040;
    list_functions: c"cuModuleEnumerateFunctions", 12040, PFN_cuModuleEnumerateFunctions_v12040;
    load_function: c"cuFuncLoad", 12040, PFN_cuFuncLoad_v12040;
    load_module: c"cuModuleLoadData", 2000, PFN_cuModuleLoadData_v2000;
    unload_module: c"cuModuleUnload", 2000, PFN_cuModuleUnload_v2000;
    module_function: c"cuModuleGetFunction", 2000, PFN_cuModuleGetFunction_v2000;
    set_function_attribute: c"cuFuncSetAttribute", 9000, PFN_cuFuncSetAttribute_v9000;
    launch: c"cuLaunchKernelEx", 11060, PFN_cuLaunchKernelEx_v11060;
    capture_info: c"cuStreamGetCaptureInfo", 12030, PFN_cuStreamGetCaptureInfo_v12030;
    create_user_object: c"cuUserObjectCreate", 11030, PFN_cuUserObjectCreate_v11030;
    retain_user_object: c"cuGraphRetainUserObject", 11030, PFN_cuGraphRetainUserObject_v11030;
}

/// Calls an entry point, and checks its status.
macro_rules! driver {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::gpu::runtime::driver::entry_point(|driver| driver.$function)
            .and_then(|function| $crate::ffi::check(stringify!($function), function($($argument),*)))
    };
}
pub(in crate::gpu) use driver;

pub(in crate::gpu) fn entry_point<F>(choose: impl FnOnce(&Driver) -> Option<F>) -> Result<F> {
    static DRIVER: OnceLock<Result<Driver>> = OnceLock::new();
    let driver = DRIVER.get_or_init(|| device_count().and_then(|_| find_entry_points()));
    choose(driver.as_ref().map_err(Clone::clone)?).ok_or_else(no_driver)
}

/// Loads every kernel of a module. CUDA would load each at its first launch, which can wait for the
/// device, or fail midway through a sort.
///
/// # Safety
/// The module must be of the current context.
pub(in crate::gpu) unsafe fn load_functions(
    module: cuda::CUmodule,
) -> Result<Vec<cuda::CUfunction>> {
    let mut count = 0;
    // SAFETY: the output is live, and the list has room for `count`.
    unsafe {
        driver!(count_functions(&mut count, module))?;
        let mut functions = vec![std::ptr::null_mut(); count as usize];
        driver!(list_functions(functions.as_mut_ptr(), count, module))?;
        functions.iter().try_for_each(|&function| driver!(load_function(function)))?;
        Ok(functions)
    }
}

/// The CUDA that the driver supports, if there is a driver.
fn installed_version() -> Option<(u32, u32)> {
    let mut version = 0;
    // SAFETY: the output is live.
    unsafe { checked!(cuda::cudaDriverGetVersion(&mut version)) }.ok()?;
    (version > 0).then_some((version as u32 / 1000, version as u32 % 1000 / 10))
}

fn no_driver() -> Error {
    Error::NoDriver { cuda_major: CUDA_MAJOR, found: installed_version() }
}

fn find(symbol: &CStr, version: u32) -> Result<*mut c_void> {
    let (mut function, mut outcome) = (std::ptr::null_mut(), 0);
    let name = symbol.as_ptr();
    // SAFETY: the name ends in a zero, and the outputs are live.
    unsafe {
        checked!(cuda::cudaGetDriverEntryPointByVersion(
            name,
            &mut function,
            version,
            0,
            &mut outcome
        ))
    }?;
    Ok(function)
}

/// Starts the driver, and makes no context.
pub(in crate::gpu) fn device_count() -> Result<usize> {
    // The runtime accepts a driver of its own major version, even one that lacks our entry points.
    if installed_version().is_some_and(|version| version < oldest_driver(CUDA_MAJOR)) {
        return Err(no_driver());
    }
    let mut count = 0;
    // SAFETY: the output is live.
    match unsafe { checked!(cuda::cudaGetDeviceCount(&mut count)) } {
        Err(error @ Error::Cuda { code, .. }) => match code as cuda::cudaError_t {
            cuda::cudaErrorNoDevice => Ok(0),
            cuda::cudaErrorInsufficientDriver | cuda::cudaErrorStubLibrary => Err(no_driver()),
            _ => Err(error),
        },
        outcome => outcome.map(|()| count as usize),
    }
}
