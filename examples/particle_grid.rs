//! One step of a particle code: sorts particles into a uniform grid, finds where each cell starts,
//! and sums a density over each particle's neighbours in the 27 cells around it.

mod common;

use rand::prelude::*;
use thrustle::{Executor, Result, Sort, device, device_fn, lazy, lower_bound, transform};

const PARTICLES: usize = 500_000;
/// Cells along each edge of the unit cube. A particle reaches as far as a cell is wide.
const SIDE: u32 = 48;
const CELLS: u32 = SIDE.pow(3);

type Point = [f32; 3];

#[device]
fn coordinates(point: &Point) -> [u32; 3] {
    let side = SIDE as f32;
    [(point[0] * side) as u32, (point[1] * side) as u32, (point[2] * side) as u32]
}

#[device]
fn cell(x: u32, y: u32, z: u32) -> u32 {
    (z * SIDE + y) * SIDE + x
}

/// What one particle adds to the density at another.
#[device]
fn weight(a: &Point, b: &Point) -> f32 {
    let mut squared = 0.0;
    for axis in 0..3 {
        squared += (a[axis] - b[axis]) * (a[axis] - b[axis]);
    }
    let nearness = (1.0 - squared * (SIDE * SIDE) as f32).max(0.0);
    nearness * nearness * nearness
}

fn main() -> Result<()> {
    common::on_any_executor!(run)
}

fn run(e: &mut impl Executor, place: &str) -> Result<()> {
    let input: Vec<Point> = SmallRng::seed_from_u64(1).random_iter().take(PARTICLES).collect();
    let mut points = e.upload(&input)?;

    let cell_of = device_fn!(|point: &Point| {
        let [x, y, z] = coordinates(point);
        cell(x, y, z)
    });
    Sort::by_key(cell_of.clone()).keys(e, &mut points)?;
    // One more than there are cells, so that cell `c` holds `starts[c]..starts[c + 1]`.
    let (every_cell, mut starts) =
        (lazy::counting(0..CELLS + 1), e.zeros::<u32>(CELLS as usize + 1)?);
    lower_bound(e, &lazy::map(&points, cell_of), &every_cell, &mut starts, &Sort::ascending())?;

    let density = device_fn!([starts, points] |point: &Point| {
        let ([x, y, z], mut density) = (coordinates(point), 0.0);
        for z in z.saturating_sub(1)..(z + 2).min(SIDE) {
            for y in y.saturating_sub(1)..(y + 2).min(SIDE) {
                // The cells of a row are consecutive, and so are their particles.
                let first = starts[cell(x.saturating_sub(1), y, z) as usize];
                for other in first..starts[cell((x + 2).min(SIDE), y, z) as usize] {
                    density += weight(point, &points[other as usize]);
                }
            }
        }
        density
    });
    let mut densities = e.zeros::<f32>(PARTICLES)?;
    transform(e, &points, &mut densities, &density)?;

    let (points, densities) = (e.download(&points)?, e.download(&densities)?);
    for (point, density) in points.iter().zip(&densities).step_by(PARTICLES / 200) {
        let expected: f32 = input.iter().map(|other| weight(point, other)).sum();
        assert!((density - expected).abs() < 1e-4, "{density} should be {expected}");
    }
    let mean = densities.iter().sum::<f32>() / PARTICLES as f32;
    println!(
        "Found densities of {mean:.2} on average for {PARTICLES} particles on {place}; a sum over all pairs agrees."
    );
    Ok(())
}
