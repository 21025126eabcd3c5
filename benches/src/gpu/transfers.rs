//! `transfers/`: uploads and downloads of ordinary host memory, beside one `cudaMemcpy`.
//!
//! In these rows one "copy" is the same transfer from or to pinned memory.

use super::device::check;
use crate::Result;
use crate::report::{Measurement, Need, median};
use std::time::Instant;
use thrustle::{Executor, Gpu};

const ROUNDS: usize = 5;
const MEBIBYTES: [usize; 6] = [1, 15, 16, 64, 256, 2048];

#[derive(Clone, Copy)]
enum Call {
    Upload,
    UploadInto,
    Download,
    DownloadInto,
}

pub(crate) struct Row {
    pub(crate) name: String,
    call: Call,
    bytes: usize,
}

pub(crate) fn rows() -> impl Iterator<Item = Row> {
    let calls = [
        ("upload", Call::Upload),
        ("upload_into", Call::UploadInto),
        ("download", Call::Download),
        ("download_into", Call::DownloadInto),
    ];
    calls.into_iter().flat_map(|(name, call)| {
        MEBIBYTES.map(|size| Row {
            name: format!("transfers/{name}/{size} MiB"),
            call,
            bytes: size << 20,
        })
    })
}

unsafe extern "C" {
    pub(super) fn cudaMallocHost(pointer: &mut *mut u8, bytes: usize) -> i32;
    pub(super) fn cudaFreeHost(pointer: *mut u8) -> i32;
    fn cudaMalloc(pointer: &mut *mut u8, bytes: usize) -> i32;
    fn cudaFree(pointer: *mut u8) -> i32;
    fn cudaMemcpy(to: *mut u8, from: *const u8, bytes: usize, kind: i32) -> i32;
    safe fn cudaDeviceSynchronize() -> i32;
}

pub(super) const INFERRED_DIRECTION: i32 = 4;

/// Freed when it is dropped.
struct DeviceBytes(*mut u8);

impl Drop for DeviceBytes {
    fn drop(&mut self) {
        // SAFETY: the pointer is null, or from `cudaMalloc`.
        unsafe { cudaFree(self.0) };
    }
}

/// The median time of `run` after a round to warm up. What it returns is freed off the clock.
fn time<R>(mut run: impl FnMut() -> Result<R>) -> Result<f64> {
    let mut round = || {
        let start = Instant::now();
        let _made = run()?;
        Ok(start.elapsed().as_secs_f64() * 1e3)
    };
    let times = (0..=ROUNDS).map(|_| round()).collect::<Result<Vec<_>>>()?;
    Ok(median(times[1..].to_vec()))
}

impl Row {
    pub(crate) fn measure(&self, gpu: &mut Gpu) -> Result<Measurement> {
        let bytes = self.bytes;
        let input = Vec::from_iter((0..bytes / 8).map(|word| word as u64));
        let (mut on_host, mut on_device) = (input.clone(), gpu.upload(&input)?);
        let (host, device) = (on_host.as_mut_ptr().cast(), on_device.as_mut_ptr().cast());
        // SAFETY: each pointer that it is given below has `bytes` bytes. A copy from pageable
        // memory may return before it lands, so this waits.
        let copy = |to, from| unsafe {
            check(cudaMemcpy(to, from, bytes, INFERRED_DIRECTION))?;
            check(cudaDeviceSynchronize())
        };

        let theirs = match self.call {
            Call::Upload => time(|| {
                let mut fresh = DeviceBytes(std::ptr::null_mut());
                // SAFETY: the output is live.
                check(unsafe { cudaMalloc(&mut fresh.0, bytes) })?;
                copy(fresh.0, host).map(|()| fresh)
            }),
            Call::UploadInto => time(|| copy(device, host)),
            Call::Download => time(|| {
                let mut fresh = Vec::with_capacity(bytes);
                copy(fresh.as_mut_ptr(), device).map(|()| fresh)
            }),
            Call::DownloadInto => time(|| copy(host, device)),
        }?;
        let ours = match self.call {
            Call::Upload => time(|| Ok(gpu.upload(&on_host)?)),
            Call::UploadInto => time(|| Ok(gpu.upload_into(&on_host, &mut on_device)?)),
            Call::Download => time(|| Ok(gpu.download(&on_device)?)),
            Call::DownloadInto => time(|| Ok(gpu.download_into(&on_device, &mut on_host)?)),
        }?;
        if on_host != input || gpu.download(&on_device)? != input {
            return Err("the output is wrong".into());
        }

        let mut pinned = std::ptr::null_mut();
        // SAFETY: the output is live.
        check(unsafe { cudaMallocHost(&mut pinned, bytes) })?;
        let floor = match self.call {
            Call::Upload | Call::UploadInto => time(|| copy(device, pinned)),
            Call::Download | Call::DownloadInto => time(|| copy(pinned, device)),
        };
        // SAFETY: the copies are done.
        check(unsafe { cudaFreeHost(pinned) })?;
        Ok(Measurement {
            len: bytes,
            ours,
            baselines: vec![("cudaMemcpy", theirs)],
            copy: floor?,
            need: (bytes >= 256 << 20).then_some(Need::Ratio(2.0)),
            plan: format!("{} host threads", std::thread::available_parallelism()?),
        })
    }
}
