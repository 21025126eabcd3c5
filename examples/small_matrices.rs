//! Orders the rows of a million 4x4 feature matrices by column 0, then column 1. The rows of each
//! one's 4x3 centroid matrix move with them.

mod common;

use rand::prelude::*;
use thrustle::{Executor, Result, Segments, Sort, field};

const MATRICES: usize = 1_000_000;
const ROWS: usize = 4;

type Features = [f32; 4];
type Centroid = [f32; 3];

const FIRST_MATRIX: [Features; ROWS] =
    [[0.15, 1.53, 1.0, 1.0], [0.0; 4], [-0.26, 0.87, 1.0, 1.0], [0.11, 0.65, 0.0, 1.0]];

fn main() -> Result<()> {
    common::on_any_executor!(run)
}

fn run(executor: &mut impl Executor, place: &str) -> Result<()> {
    let mut rng = SmallRng::seed_from_u64(1);
    // Coarse features, so that column 0 often ties.
    let mut coarse = |_| f32::from(rng.random_range(-8i8..8)) / 4.0;
    let mut features: Vec<Features> = FIRST_MATRIX.to_vec();
    features.resize_with(MATRICES * ROWS, || std::array::from_fn(&mut coarse));
    let centroids: Vec<Centroid> = rng.random_iter().take(features.len()).collect();

    let mut keys = executor.upload(&features)?;
    let mut values = executor.upload(&centroids)?;
    Sort::by_fields([field!(Features, [0]), field!(Features, [1])])
        .segments(Segments::uniform(ROWS))
        .pairs(executor, &mut keys, &mut values)?;
    let (keys, values) = (executor.download(&keys)?, executor.download(&values)?);

    assert_eq!(keys[..ROWS], [2, 1, 3, 0].map(|row| FIRST_MATRIX[row]));
    let mut expected: Vec<_> = features.into_iter().zip(centroids).collect();
    for matrix in expected.chunks_mut(ROWS) {
        matrix.sort_by(|(a, _), (b, _)| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    }
    assert!(keys.into_iter().zip(values).eq(expected));
    println!("Ordered the rows of {MATRICES} matrices on {place}; std's sort agrees.");
    Ok(())
}
