//! Sorts a few million 3D points by their depth, on a GPU if there is one.

mod common;

use rand::prelude::*;
use std::time::Instant;
use thrustle::{Executor, Result, sort_by_key};

const POINTS: usize = 4_000_000;

fn main() -> Result<()> {
    common::on_any_executor!(run)
}

fn run(executor: &mut impl Executor, place: &str) -> Result<()> {
    let mut points: Vec<[f32; 3]> = SmallRng::seed_from_u64(1).random_iter().take(POINTS).collect();
    let depth = |&[x, y, z]: &[f32; 3]| x + y - z;
    let depths: Vec<f32> = points.iter().map(depth).collect();

    let mut keys = executor.upload(&depths)?;
    let mut values = executor.upload(&points)?;
    let start = Instant::now();
    sort_by_key(executor, &mut keys, &mut values)?;
    let elapsed = start.elapsed();

    points.sort_by(|a, b| depth(a).total_cmp(&depth(b)));
    assert!(executor.download(&values)? == points);
    assert!(executor.download(&keys)?.into_iter().eq(points.iter().map(depth)));
    println!("Sorted {POINTS} points by depth on {place} in {elapsed:.1?}; std's sort agrees.");
    Ok(())
}
