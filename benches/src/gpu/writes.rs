//! The rows of `functions/` that write to tables: one `for_each`, beside one kernel in CUDA C++.

#[path = "../../../examples/bvh.rs"]
#[expect(dead_code, clippy::duplicate_mod, reason = "its `main` is not run")]
mod bvh;

use super::contest::Entry;
use super::device;
use super::functions::{Array, Twin, TwinCall, array, drawn, launch, measurement, row};
use super::input::Input;
use crate::Result;
use crate::report::{Measurement, median};
use bvh::{Bounds, Tree, traverse};
use std::sync::atomic::Ordering::Relaxed;
use thrustle::{
    DeviceVec, Executor, Gpu, Slice, Sum, device_fn, exclusive_scan_in_place, fill, for_each, lazy,
    reduce, tabulate, transform_in_place,
};

unsafe extern "C" {
    fn twin_bfs_level(call: &TwinCall) -> i32;
    fn twin_hash_build(call: &TwinCall) -> i32;
    fn twin_refit(call: &TwinCall) -> i32;
    fn twin_list_neighbours(call: &TwinCall) -> i32;
}

pub(crate) fn rows() -> Vec<Entry> {
    vec![
        row("a BFS level/2^20 x 16 edges", bfs_level),
        row("hash build/2^24", hash_build),
        row("BVH refit/2^22", refit),
        row("listing neighbours/2^20", list_neighbours),
    ]
}

/// Both sides write to `state`. `reset` is not timed, and `digest` must agree after both.
struct Contest<'a, S> {
    state: S,
    reset: &'a dyn Fn(&mut Gpu, &mut S) -> thrustle::Result<()>,
    ours: &'a dyn Fn(&mut Gpu, &mut S) -> thrustle::Result<()>,
    digest: &'a dyn Fn(&mut Gpu, &S) -> Result<u64>,
}

impl<S> Contest<'_, S> {
    fn run(
        mut self,
        gpu: &mut Gpu,
        twin: Twin,
        len: usize,
        arrays: &[Array],
    ) -> Result<Measurement> {
        (self.reset)(gpu, &mut self.state)?;
        (self.ours)(gpu, &mut self.state)?;
        let (mut times, mut digests) = ([0.0; 2], [0; 2]);
        for side in 0..2 {
            let mut round = |_| {
                (self.reset)(gpu, &mut self.state)?;
                // SAFETY: each row gives its twin the arrays that it takes, and the timer waits.
                let timed = device::time(gpu, |gpu| unsafe {
                    match side {
                        0 => Ok(gpu.enqueue(|gpu| (self.ours)(gpu, &mut self.state))?),
                        _ => launch(gpu, twin, len, arrays),
                    }
                });
                timed.map(|(time, ())| time)
            };
            times[side] = median((0..device::ROUNDS).map(&mut round).collect::<Result<_>>()?);
            digests[side] = (self.digest)(gpu, &self.state)?;
        }
        if digests[0] != digests[1] {
            return Err("the output differs from the baseline's".into());
        }
        measurement(gpu, len, times)
    }
}

/// Every eighth vertex of a random graph is in the frontier.
fn bfs_level(gpu: &mut Gpu) -> Result<Measurement> {
    const VERTICES: usize = 1 << 23;
    let (mut offsets, mut frontier) = (gpu.zeros(VERTICES + 1)?, gpu.zeros(VERTICES / 8)?);
    tabulate(gpu, &mut offsets, &device_fn!(|v: &u32| v * 16 - v * v % 13))?;
    tabulate(gpu, &mut frontier, &device_fn!(|i: &u32| i * 8))?;
    let mut targets = drawn::<u32>(gpu, VERTICES * 16, Input::Uniform)?;
    transform_in_place(gpu, &mut targets, &device_fn!(|x: &u32| x % VERTICES as u32))?;
    let state: [DeviceVec<u32>; 3] = [gpu.zeros(VERTICES)?, gpu.zeros(VERTICES)?, gpu.zeros(1)?];
    let arrays = [&frontier, &offsets, &targets, &state[0], &state[1], &state[2]].map(array);
    let contest = Contest {
        state,
        reset: &|gpu, [depths, _, count]| fill(gpu, depths, u32::MAX).and(fill(gpu, count, 0)),
        ours: &|gpu, [depths, next, count]| {
            let visit = device_fn!([offsets, targets, mut depths, mut next, mut count] |&v: &u32| {
                for edge in offsets[v as usize]..offsets[v as usize + 1] {
                    let w = targets[edge as usize];
                    if depths[w as usize].fetch_min(1, Relaxed) > 1 {
                        next[count[0].fetch_add(1, Relaxed) as usize] = w;
                    }
                }
            });
            for_each(gpu, &frontier, visit)
        },
        digest: &|gpu, [depths, next, count]| {
            let len = gpu.download_item(count, 0)? as usize;
            Ok(device::checksum(gpu, depths)? ^ u64::from(reduce(gpu, &next.slice(..len), 0, Sum)?))
        },
    };
    contest.run(gpu, twin_bfs_level, frontier.len(), &arrays)
}

/// Counts each key in a table with linear probing, which ends up half full.
fn hash_build(gpu: &mut Gpu) -> Result<Measurement> {
    let (keys, state) =
        (drawn::<u32>(gpu, 1 << 24, Input::Uniform)?, gpu.zeros::<[u32; 2]>(1 << 25)?);
    let arrays = [array(&keys), array(&state)];
    let contest = Contest {
        state,
        reset: &|gpu, slots| fill(gpu, slots, [0; 2]),
        ours: &|gpu, slots| {
            let insert = device_fn!([mut slots] |key: &u32| {
                let (key, mut at) = (key | 1, ((key | 1) * 0x9e37_79b9) as usize);
                loop {
                    at &= slots.len() - 1;
                    let found = slots[at][0].compare_and_swap(0, key, Relaxed);
                    if found == 0 || found == key {
                        slots[at][1].fetch_add(1, Relaxed);
                        return;
                    }
                    at += 1;
                }
            });
            for_each(gpu, &keys, insert)
        },
        digest: &|gpu, slots| {
            let product =
                device_fn!(|&[key, count]: &[u32; 2]| key as u64 * (count * count) as u64);
            Ok(reduce(gpu, &lazy::map(slots, product), 0, Sum)?)
        },
    };
    contest.run(gpu, twin_hash_build, keys.len(), &arrays)
}

fn refit(gpu: &mut Gpu) -> Result<Measurement> {
    let boxes = gpu.upload(&bvh::random_boxes(1 << 22, 0.005, 1))?;
    let state = Tree::build(gpu, &boxes)?;
    let Tree { keys, children, parents, bounds, visits } = &state;
    let arrays =
        [array(keys), array(children), array(parents), array(&boxes), array(bounds), array(visits)];
    let contest = Contest {
        state,
        reset: &|gpu, tree| fill(gpu, &mut tree.bounds, bytemuck::Zeroable::zeroed()),
        ours: &|gpu, tree| tree.refit(gpu, &boxes),
        digest: &|gpu, tree| device::checksum(gpu, &tree.bounds),
    };
    contest.run(gpu, twin_refit, boxes.len(), &arrays)
}

/// Each leaf of a BVH overlaps about 30 others.
fn list_neighbours(gpu: &mut Gpu) -> Result<Measurement> {
    const LEN: usize = 1 << 20;
    let boxes = gpu.upload(&bvh::random_boxes(LEN, 0.015, 1))?;
    let Tree { children, bounds, .. } = Tree::build(gpu, &boxes)?;
    let queries = (bounds.slice(LEN - 1..), lazy::counting(0..LEN));
    let (mut starts, mut nowhere) = (gpu.zeros::<u32>(LEN + 1)?, gpu.zeros::<u32>(0)?);
    let count = device_fn!([children, bounds, mut starts, mut nowhere] |&(query, i): &(Bounds, usize)| {
        starts[i] = traverse(children, bounds, &query, &mut nowhere, 0);
    });
    for_each(gpu, &queries, count)?;
    exclusive_scan_in_place(gpu, &mut starts, 0, Sum)?;
    let total = gpu.download_item(&starts, LEN)?;
    let state = gpu.zeros::<u32>(total as usize)?;
    let arrays = [array(&children), array(&bounds), array(&starts), array(&state)];
    let contest = Contest {
        state,
        reset: &|gpu, found| fill(gpu, found, 0),
        ours: &|gpu, found| {
            let list = device_fn!([children, bounds, starts, mut found] |&(query, i): &(Bounds, usize)| {
                traverse(children, bounds, &query, &mut found, starts[i] as usize);
            });
            for_each(gpu, &queries, list)
        },
        digest: &|gpu, found| device::checksum(gpu, found),
    };
    contest.run(gpu, twin_list_neighbours, LEN, &arrays)
}
