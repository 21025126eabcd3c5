//! Merge sort, in kernels that are compiled around the comparator.

use super::Sorter;
use super::halves::{Halves, is_word};
use super::merge_tuning::{Tuning, is_direct};
use crate::base::program::Program;
use crate::base::{Carver, Flips, Home, Order, Result, SortRequest, Span};
use crate::ffi::SegmentTable;
use crate::gpu::jit::{Grid, Instance, Template, header};
use crate::gpu::{Limits, Queue};
use std::ptr::from_ref;

static TEMPLATE: Template = Template {
    headers: &[
        header!("jit/", "merge_sort.cuh"),
        header!("jit/", "tile_merge.cuh"),
        header!("", "segments.cuh"),
        header!("", "segment_table.h"),
    ],
    function: "user_less",
    kernels: &[c"thrustle_sort_tiles", c"thrustle_plan_merges", c"thrustle_merge_tiles"],
};

/// The size of `MergeTask` in cpp/jit/merge_sort.cuh.
const TASK_BYTES: usize = 72;
/// Each window has two tasks, and each task is planned by two threads.
const TASKS_PER_WINDOW: usize = 2;
const PLAN_THREADS: usize = 128;

/// Mirrors `MergeJob` in cpp/jit/merge_sort.cuh.
#[repr(C)]
struct Job {
    /// For each half, the keys and the values.
    halves: [[usize; 2]; 2],
    segments: SegmentTable,
    tasks: *mut [u8; TASK_BYTES],
    disorder: *mut u32,
}

/// Its first array is the keys or, where [`is_direct`] says no, their positions. The result is in
/// the current halves.
pub(super) struct Merge;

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

fn tuning(request: &SortRequest<'_>) -> Tuning {
    let arrays = request.arrays();
    let layouts = [comparator(request).1.item, arrays[0].current.item];
    let value_bytes = arrays.get(1).map_or(0, |values| values.current.item.size());
    Tuning::new(layouts, value_bytes, request.segments.is_some())
}

fn instance<'a>(tuning: &Tuning, program: &'a Program) -> Instance<'a> {
    Instance {
        template: &TEMPLATE,
        // C++ has no empty arrays.
        settings: tuning.settings(program.captures().len() + 1),
        tree: program.shape(),
        shared_bytes: tuning.shared_bytes(),
    }
}

/// Also returns the flags of disorder.
fn lay_out(tuning: &Tuning, request: &SortRequest<'_>, scratch: &mut Carver) -> (Job, Span) {
    let (halves, tasks) = if request.longest_possible() <= tuning.tile() {
        (Halves::in_place(request), 0)
    } else {
        (Halves::new(request, scratch), tuning.grid(request.len).blocks * TASKS_PER_WINDOW)
    };
    let job = Job {
        halves: [0, 1].map(|half| [0, 1].map(|array| halves.addresses(array)[half])),
        segments: SegmentTable::new(request.segments, request.len),
        tasks: scratch.take(tasks),
        disorder: scratch.take(tasks),
    };
    let disorder = Span::new(job.disorder, tasks, Home::AnyDevice);
    (job, disorder)
}

impl Sorter for Merge {
    fn describe(&self, _: &Limits, request: &SortRequest<'_>) -> String {
        let tuning = tuning(request);
        let (tile, passes) = (tuning.tile(), tuning.passes(request.longest()));
        format!(
            "tiles of {tile} items sorted on chip, then {passes} passes of four-way merges, since a \
             comparator says nothing of its keys' bits"
        )
    }

    fn measure(&self, _: &Limits, request: &SortRequest<'_>, scratch: &mut Carver) -> Result<()> {
        lay_out(&tuning(request), request, scratch);
        Ok(())
    }

    fn prepare(&self, queue: &Queue, request: &SortRequest<'_>) -> Result<()> {
        instance(&tuning(request), comparator(request).0?).load(queue).map(drop)
    }

    unsafe fn launch(
        &self,
        queue: &Queue,
        request: &SortRequest<'_>,
        mut scratch: Carver,
    ) -> Result<Flips> {
        let (tuning, (program, keys)) = (tuning(request), comparator(request));
        let program = program?;
        let kernels = instance(&tuning, program).load(queue)?;
        let (job, disorder) = lay_out(&tuning, request, &mut scratch);
        // Mirrors `Comparator` in cpp/jit/tile_merge.cuh.
        let less = [&[keys.address() as u64], program.captures(), &[0]].concat();
        let (job, less) = (from_ref(&job).cast(), less.as_ptr().cast());

        let tiles = tuning.grid(request.len);
        let blocks = (tiles.blocks * TASKS_PER_WINDOW * 2).div_ceil(PLAN_THREADS);
        let plans = Grid { blocks, threads: PLAN_THREADS, shared_bytes: 0 };
        // SAFETY: the caller's promise. The arguments mirror the kernels' parameters, and the grids
        // and the scratch come from the tuning that they were compiled with.
        unsafe {
            queue.zero(disorder)?;
            kernels[0].launch(queue, tiles, &mut [job, less])?;
            for pass in 0..tuning.passes(request.longest()) {
                let mut arguments = [job, less, from_ref(&pass).cast()];
                kernels[1].launch(queue, plans, &mut arguments)?;
                kernels[2].launch(queue, tiles, &mut arguments)?;
            }
        }
        Ok(Flips::default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{DeviceFn, device_fn};
    use std::alloc::Layout;

    fn compiles<K>(less: DeviceFn<impl Fn(&K, &K) -> bool>, value_bytes: usize, segmented: bool) {
        let key = Layout::new::<K>();
        let moved = if is_direct(key) { key } else { Layout::new::<u32>() };
        for limits in [Limits::T4, Limits::H100] {
            let tuning = Tuning::new([key, moved], value_bytes, segmented);
            let instance = instance(&tuning, less.program.as_ref().unwrap());
            let image = instance.compile(limits.architecture).unwrap_or_else(|e| panic!("{e}"));
            assert!(image.starts_with(b"\x7fELF"));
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
