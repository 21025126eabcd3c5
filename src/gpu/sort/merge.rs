//! Merge sort, in kernels that are compiled around the comparator.

use super::buffers::{Halves, is_word};
use super::merge_tuning::{MergeTuning, is_direct};
use super::sorter::{Route, Sorter};
use crate::base::{Carver, Flips, Home, Result, Span};
use crate::ffi::SegmentTable;
use crate::gpu::kernel::{Job, THREADS, Template};
use crate::gpu::runtime::{Limits, Queue};
use crate::program::Program;
use crate::request::{Order, SortRequest};

static SORT_TILES: Template = Template::new("SortTiles", "sort/merge/merge_sort.cuh", None);
static PLAN_MERGES: Template = Template::new("PlanMerges", "sort/merge/merge_sort.cuh", None);
static MERGE_RUNS: Template = Template::new("MergeRuns", "sort/merge/merge_sort.cuh", None);

/// A longer comparator is called and not inlined, since the kernels compare in dozens of places.
const MOST_INLINED_STEPS: usize = 60;
/// The size of `MergeTask` in cpp/sort/merge/merge_sort.cuh.
const TASK_BYTES: usize = 72;
/// Each window has two tasks, and each task is planned by two threads.
const TASKS_PER_WINDOW: usize = 2;

/// Its first array is the keys or, where [`is_direct`] says no, their positions. The result is in
/// the current halves.
pub(super) struct MergeSort;

/// Whether the kernels can move the request's own keys and values.
pub(super) fn takes(request: &SortRequest<'_>) -> bool {
    match request.arrays() {
        [keys] => is_direct(keys.current.item),
        [keys, values] => is_direct(keys.current.item) && is_word(values),
        _ => false,
    }
}

fn comparator<'a>(request: &SortRequest<'a>) -> (Result<&'a Program>, Span) {
    let Order::Comparator { less, keys } = request.order else {
        unreachable!("only a comparator is routed to a merge sort");
    };
    (less.program(), keys)
}

/// The memory of a sort, and its jobs.
struct MergeBuffers<'a> {
    request: &'a SortRequest<'a>,
    tuning: MergeTuning,
    halves: Halves,
    tasks: usize,
    disorder: Span,
}

impl<'a> MergeBuffers<'a> {
    fn new(request: &'a SortRequest<'a>, scratch: &mut Carver) -> Self {
        let tuning = MergeTuning::new(comparator(request).1.item, request);
        let (halves, count) = if request.longest_possible() <= tuning.tile() {
            (Halves::in_place(request), 0)
        } else {
            (Halves::new(request, scratch), request.len.div_ceil(tuning.tile()) * TASKS_PER_WINDOW)
        };
        let tasks = scratch.take::<[u8; TASK_BYTES]>(count).addr();
        let disorder = Span::new(scratch.take::<u32>(count), count, Home::AnyDevice);
        Self { request, tuning, halves, tasks, disorder }
    }

    /// The job that sorts tiles, and the two of a pass.
    fn jobs(&self, pass: u32) -> Result<[Job<'a>; 3]> {
        let (program, keys) = comparator(self.request);
        let (program, Self { request, tuning, halves, .. }) = (program?, self);
        let (windows, settings) = (request.len.div_ceil(tuning.tile()), tuning.settings());
        let job = |template, blocks, shared_bytes| {
            let mut job = Job::new(template, blocks, |code| {
                let [keys_at, values_at] = [0, 1].map(|array| halves.addresses(array));
                code.word("job.halves[0].keys", keys_at[0])
                    .word("job.halves[0].values", values_at[0]);
                code.word("job.halves[1].keys", keys_at[1])
                    .word("job.halves[1].values", values_at[1]);
                code.bridged("job.segments", &SegmentTable::new(request.segments, request.len));
                code.word("job.tasks", self.tasks).word("job.disorder", self.disorder.address());
                code.word("less.records", keys.address())
                    .function("less.less", program)
                    .bits("pass", pass.into())
            });
            (job.settings, job.shared_bytes) = (settings.clone(), shared_bytes);
            job.most_inlined_steps = MOST_INLINED_STEPS;
            // Two threads find each split, and items would be lost if they disagreed.
            job.ignores_own_failures = std::ptr::eq(template, &PLAN_MERGES);
            job
        };
        Ok([
            job(&SORT_TILES, windows, tuning.shared_bytes()),
            job(&PLAN_MERGES, (windows * TASKS_PER_WINDOW * 2).div_ceil(THREADS), 0),
            job(&MERGE_RUNS, windows, tuning.shared_bytes()),
        ])
    }
}

impl Sorter for MergeSort {
    fn route(&self) -> Route {
        Route::Merge
    }

    fn describe(&self, _: &Limits, request: &SortRequest<'_>) -> String {
        let tuning = MergeTuning::new(comparator(request).1.item, request);
        let (tile, passes) = (tuning.tile(), tuning.passes(request.longest()));
        format!(
            "tiles of {tile} items sorted on chip, then {passes} passes of four-way merges, since a \
             comparator says nothing of its keys' bits"
        )
    }

    fn measure(&self, _: &Limits, request: &SortRequest<'_>, scratch: &mut Carver) -> Result<()> {
        MergeBuffers::new(request, scratch);
        Ok(())
    }

    fn prepare(&self, queue: &Queue, request: &SortRequest<'_>) -> Result<()> {
        let jobs = MergeBuffers::new(request, &mut Carver::measuring()).jobs(0)?;
        Job::load_all(queue, &jobs.each_ref()).map(drop)
    }

    unsafe fn launch(
        &self,
        queue: &Queue,
        request: &SortRequest<'_>,
        mut scratch: Carver,
    ) -> Result<Flips> {
        let buffers = MergeBuffers::new(request, &mut scratch);
        let jobs = buffers.jobs(0)?;
        let kernels = Job::load_all(queue, &jobs.each_ref())?;
        // SAFETY: the request is checked, and the grids and the scratch come from the tuning that
        // the kernels were compiled with.
        unsafe {
            queue.zero(buffers.disorder)?;
            jobs[0].launch(queue, kernels[0])?;
            for pass in 0..buffers.tuning.passes(request.longest()) {
                let [_, plan, merge] = buffers.jobs(pass)?;
                plan.launch(queue, kernels[1])?;
                merge.launch(queue, kernels[2])?;
            }
        }
        Ok(Flips::default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::TypedComparator;
    use crate::{DeviceFn, Element, device_fn};
    use crate::{base::Buffer, request::Engine, request::RawSegments, request::Target};
    use std::alloc::Layout;

    fn compiles<K: Element>(
        less: DeviceFn<impl Fn(&K, &K) -> bool + Send + Sync>,
        value_bytes: usize,
        segmented: bool,
    ) {
        let (len, key) = (100_000, Layout::new::<K>());
        let moved = if is_direct(key) { key } else { Layout::new::<u32>() };
        let value = Layout::from_size_align(value_bytes, value_bytes.max(1)).unwrap();
        let arrays = [moved, value]
            .map(|item| Buffer { current: Span::unplaced(len, item), alternate: None });
        let request = SortRequest {
            len,
            order: Order::Comparator {
                less: &TypedComparator::new(less),
                keys: Span::unplaced(len, key),
            },
            target: Target::Arrays(&arrays[..if value_bytes > 0 { 2 } else { 1 }]),
            segments: segmented.then_some(RawSegments::Uniform(9)),
            engine: Engine::Auto,
        };
        for job in MergeBuffers::new(&request, &mut Carver::measuring()).jobs(0).unwrap() {
            for limits in [Limits::T4, Limits::H100] {
                let image = job.compile(limits.architecture).unwrap_or_else(|e| panic!("{e}"));
                assert!(image.starts_with(b"\x7fELF"));
            }
        }
    }

    #[test]
    #[ignore = "needs a build with CUDA, and NVRTC"]
    fn nvrtc_compiles_each_shape_of_kernel() {
        let modulus = 10;
        compiles(device_fn!(|a: &u32, b: &u32| a < b), 0, false);
        compiles(device_fn!(|a: &u64, b: &u64| a % modulus < b % modulus), 8, true);
        compiles(device_fn!(|a: &[u8; 3], b: &[u8; 3]| (a[2], a[0]) < (b[2], b[0])), 4, false);
        compiles(device_fn!(|a: &[f32; 8], b: &[f32; 8]| a[7].sqrt() < b[7].sqrt()), 8, true);
        compiles(device_fn!(|a: &[i16; 99], b: &[i16; 99]| a[98] < b[98]), 0, true);
    }
}
