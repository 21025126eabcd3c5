//! Where kernels report an item that fails. The first thread to fail claims a flag in device memory,
//! and then writes the details to pinned host memory: see cpp/common/failure.cuh.

use super::Queue;
use super::driver::driver;
use crate::base::{Cause, Failure, Home, Result, Site, Span};
use crate::ffi::{checked, cuda};
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// `FailureRecord` in C++.
#[repr(C)]
struct OnDevice {
    is_claimed: u32,
    was_claimed: u32,
    report: *mut Report,
}

/// `FailureReport` in C++.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Report {
    cause: u64,
    site: usize,
    index: u64,
    len: usize,
}

/// Kernels write the report directly, so looking for a failure after a wait takes no copy.
#[repr(C)]
struct Pinned {
    report: Report,
    /// What the device's part is reset to.
    unclaimed: OnDevice,
}

#[derive(Clone, Copy, Debug)]
struct Memory {
    context: u64,
    device: *mut OnDevice,
    pinned: *mut Pinned,
}

// SAFETY: any thread may use the memory, and the host touches the report only with volatile accesses.
unsafe impl Send for Memory {}
// SAFETY: as above.
unsafe impl Sync for Memory {}

/// It must outlive all the work that has its address.
#[derive(Debug)]
pub(crate) struct FailureRecord(Memory);

/// The memory of dropped records, for new ones. It is never freed, because a caller's graph may drop
/// a record from a callback, in which CUDA allows no call.
fn spare_memory() -> MutexGuard<'static, Vec<Memory>> {
    static SPARE: Mutex<Vec<Memory>> = Mutex::new(Vec::new());
    SPARE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl FailureRecord {
    /// Queues its reset. The queue's context must be current.
    pub(crate) fn new(queue: &Queue) -> Result<Arc<Self>> {
        let context = queue.context.id;
        let spare = spare_memory().extract_if(.., |memory| memory.context == context).next();
        let record = Self(spare.map_or_else(|| Memory::allocate(context), Ok)?);
        record.reset(queue).map(|()| Arc::new(record))
    }

    pub(crate) fn address(&self) -> usize {
        self.0.device.addr()
    }

    /// What the finished work has reported.
    pub(super) fn failure(&self) -> Option<Failure> {
        // SAFETY: the memory is live and set, and any bits are a report.
        unsafe { (&raw const (*self.0.pinned).report).read_volatile() }.failure()
    }

    /// No work that has its address may be running.
    pub(super) fn reset(&self, queue: &Queue) -> Result<()> {
        let Memory { device, pinned, .. } = self.0;
        // SAFETY: both parts live as long as the context, and `unclaimed` never changes.
        unsafe {
            (&raw mut (*pinned).report).write_volatile(Report::default());
            queue.copy(Span::new(&raw const (*pinned).unclaimed, 1, Home::Host), device.cast())
        }
    }

    /// Queues a copy of its flag to `later`, so that later kernels also skip loops that may not end.
    pub(super) fn pass_claim_to(&self, later: &Self, queue: &Queue) -> Result<()> {
        // SAFETY: both claims live as long as the context, and are apart.
        unsafe { queue.copy(self.claim(), later.claim().pointer) }
    }

    /// Queues a copy of `is_claimed` to `was_claimed`. A kernel that must react only to the failures
    /// of earlier kernels reads that snapshot.
    pub(crate) fn copy_claim_aside(&self, queue: &Queue) -> Result<()> {
        // SAFETY: both words live as long as the context.
        unsafe { queue.copy(self.claim(), (&raw mut (*self.0.device).was_claimed).cast()) }
    }

    fn claim(&self) -> Span {
        Span::new(self.0.device.cast::<u32>(), 1, Home::AnyDevice)
    }

    /// Keeps it alive for as long as the graph that `queue` is capturing, or any copy of that.
    pub(super) fn share_with_graph(self: &Arc<Self>, queue: &Queue) -> Result<()> {
        unsafe extern "C" fn release(record: *mut c_void) {
            // SAFETY: it is the pointer from below, and CUDA calls this once.
            drop(unsafe { Arc::from_raw(record.cast::<FailureRecord>()) });
        }
        let (mut status, mut graph, mut object) = (0, null_mut(), null_mut());
        let (no_sync, moves) =
            (cuda::CU_USER_OBJECT_NO_DESTRUCTOR_SYNC, cuda::CU_GRAPH_USER_OBJECT_MOVE);
        // SAFETY: the stream and the outputs are live, and the outputs that are null are optional.
        unsafe {
            driver!(capture_info(
                queue.stream,
                &mut status,
                null_mut(),
                &mut graph,
                null_mut(),
                null_mut(),
                null_mut()
            ))?;
            let record = Arc::into_raw(self.clone()).cast_mut().cast();
            driver!(create_user_object(&mut object, record, Some(release), 1, no_sync))?;
            driver!(retain_user_object(graph, object, 1, moves))
        }
    }
}

impl Drop for FailureRecord {
    fn drop(&mut self) {
        spare_memory().push(self.0);
    }
}

impl Memory {
    fn allocate(context: u64) -> Result<Self> {
        let (mut device, mut pinned) = (null_mut(), null_mut());
        // SAFETY: the outputs are live, and then so is the pinned memory.
        unsafe {
            checked!(cuda::cudaMalloc(&mut device, size_of::<OnDevice>()))?;
            checked!(cuda::cudaMallocHost(&mut pinned, size_of::<Pinned>()))
                .inspect_err(|_| _ = checked!(cuda::cudaFree(device)))?;
            let unclaimed = OnDevice { is_claimed: 0, was_claimed: 0, report: pinned.cast() };
            pinned.cast::<Pinned>().write(Pinned { report: Report::default(), unclaimed });
        }
        Ok(Self { context, device: device.cast(), pinned: pinned.cast() })
    }
}

impl Report {
    /// The numbers are those of `Cause` in C++.
    fn failure(self) -> Option<Failure> {
        let Self { cause, site, index, len } = self;
        // SAFETY: a kernel writes 0, or the address of a static `Site` that its job gave it.
        let site = || unsafe { std::ptr::with_exposed_provenance::<Site>(site).as_ref() };
        let cause = match cause {
            1 => Cause::IndexOutOfRange { index: index.into(), len },
            2 => Cause::IndexOutOfRange { index: index.cast_signed().into(), len },
            3 => Cause::DivisionByZero,
            4 => Cause::LogarithmOfNonPositive,
            5 => site()?.assertion(index as usize),
            _ => return None,
        };
        Some(Failure { cause, site: site() })
    }
}
