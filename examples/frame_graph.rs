//! Captures a frame's sort of particles, back to front, in a CUDA graph, and replays it on each
//! frame's data. The loop allocates nothing on the GPU.

use rand::prelude::*;
use thrustle::{Executor, Gpu, Result, Sort};

const PARTICLES: usize = 500_000;
const FRAMES: usize = 10;

fn main() -> Result<()> {
    match Gpu::new(0) {
        Ok(mut gpu) => run(&mut gpu)?,
        Err(reason) => println!("Nothing ran, as this example needs a GPU: {reason}"),
    }
    Ok(())
}

fn run(gpu: &mut Gpu) -> Result<()> {
    let (mut depths, mut draw_order) = (gpu.zeros::<f32>(PARTICLES)?, gpu.zeros::<u32>(PARTICLES)?);
    // SAFETY: the arrays outlive the graph, and each launch is waited for.
    let mut graph =
        unsafe { gpu.capture(|gpu| Sort::descending().indices(gpu, &depths, &mut draw_order)) }?;

    let (mut rng, mut drawn) = (SmallRng::seed_from_u64(1), vec![0; PARTICLES]);
    for _ in 0..FRAMES {
        let frame: Vec<f32> = (0..PARTICLES).map(|_| rng.random_range(0.1..100.0)).collect();
        gpu.upload_into(&frame, &mut depths)?;
        graph.launch(gpu)?;
        gpu.download_into(&draw_order, &mut drawn)?;

        let mut expected: Vec<u32> = (0..PARTICLES as u32).collect();
        expected.sort_by(|&a, &b| frame[b as usize].total_cmp(&frame[a as usize]));
        assert!(drawn == expected);
    }
    println!("Replayed one graph on {FRAMES} frames of {PARTICLES} particles; std's sort agrees.");
    Ok(())
}
