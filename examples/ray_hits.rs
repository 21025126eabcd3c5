//! Sorts a ray tracer's array of `uint2` by material in every frame, where it lies behind a raw
//! pointer, with nothing allocated or freed in the loop.

mod common;

use rand::prelude::*;
use std::time::Instant;
use thrustle::{
    DeviceSliceMut, DoubleBuffer, Executor, Gpu, Host, Result, Scratch, Shape, Slice, SliceMut,
    Sort, field, gather, sequence,
};

const RAYS: usize = 1920 * 1080;
const FRAMES: usize = 10;

/// CUDA's `uint2`: `x` is the material that a ray hit, and `y` is the ray.
#[derive(Clone, Copy, PartialEq, bytemuck::AnyBitPattern)]
#[repr(C, align(8))]
struct Uint2 {
    x: u32,
    y: u32,
}

fn main() -> Result<()> {
    common::on_any_executor!(in_device_memory, in_host_memory)
}

/// `memory` stands in for the renderer's allocation, of which we get only a pointer.
fn in_device_memory(gpu: &mut Gpu, place: &str) -> Result<()> {
    let mut memory = gpu.zeros::<Uint2>(RAYS)?;
    // SAFETY: `memory` holds `RAYS` items, and nothing else uses it while the view lives.
    let mut hits = unsafe { DeviceSliceMut::from_raw_parts(memory.as_mut_ptr(), RAYS) }?;
    run(gpu, &mut hits, place)
}

fn in_host_memory(host: &mut Host, place: &str) -> Result<()> {
    let mut memory = vec![Uint2 { x: 0, y: 0 }; RAYS];
    // SAFETY: as above.
    let mut hits = unsafe { std::slice::from_raw_parts_mut(memory.as_mut_ptr(), RAYS) };
    run(host, &mut hits, place)
}

fn run<E: Executor>(
    executor: &mut E,
    hits: &mut E::SliceMut<'_, Uint2>,
    place: &str,
) -> Result<()> {
    // In place of tracing, each frame copies the next window of these hits.
    let mut rng = SmallRng::seed_from_u64(1);
    let hit = |ray| Uint2 { x: rng.random_range(0..5000), y: ray as u32 };
    let recording: Vec<Uint2> = (0..RAYS + FRAMES).map(hit).collect();
    let scene = executor.upload(&recording)?;
    let mut rays = executor.zeros::<u32>(RAYS)?;
    sequence(executor, &mut rays)?;

    let by_material = Sort::by_fields([field!(Uint2, x)]);
    let plan = by_material.plan(executor, Shape::keys(RAYS).double_buffered())?;
    let scratch = executor.zeros(plan.scratch_bytes())?;
    executor.replace_scratch(Scratch::fixed(scratch));
    let mut spare = executor.zeros::<Uint2>(RAYS)?;
    let mut hits = DoubleBuffer::new(hits, &mut spare)?;

    let start = Instant::now();
    for frame in 1..=FRAMES {
        gather(executor, &rays, &scene.slice(frame..), &mut hits.slice_mut(..))?;
        by_material.keys(executor, &mut hits)?;
        // Shading would read `hits.current()` here.
    }
    let each = start.elapsed() / FRAMES as u32;

    let mut expected = recording[FRAMES..].to_vec();
    expected.sort_by_key(|hit| hit.x);
    assert!(executor.download(&hits.current())? == expected);
    println!("{plan}");
    println!("Sorted {RAYS} hits on {place}, at {each:.1?} a frame; std's sort agrees.");
    Ok(())
}
