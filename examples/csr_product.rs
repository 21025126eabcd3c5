//! Multiplies a sparse matrix, in compressed rows, by a vector, in one call. A few rows are
//! thousands of times as long as the rest, and some are empty.

mod common;

use rand::prelude::*;
use thrustle::{Executor, Result, Segments, Sum, device_fn, lazy, reduce_segments};

const SIZE: usize = 200_000;

fn main() -> Result<()> {
    common::on_any_executor!(run)
}

fn run(e: &mut impl Executor, place: &str) -> Result<()> {
    let mut rng = SmallRng::seed_from_u64(1);
    let mut offsets = vec![0];
    for row in 0..SIZE {
        offsets.push(offsets[row] + if row % 50_000 == 7 { SIZE } else { rng.random_range(0..20) });
    }
    let entry = |_| (rng.random_range(0..SIZE as u32), rng.random_range(-1.0..1.0f32));
    let entries: (Vec<u32>, Vec<f32>) = (0..offsets[SIZE]).map(entry).unzip();
    let vector: Vec<f32> = rng.random_iter().take(SIZE).collect();

    let (columns, a, x) = (e.upload(&entries.0)?, e.upload(&entries.1)?, e.upload(&vector)?);
    let (starts, mut y) = (e.upload(&offsets)?, e.zeros(SIZE)?);
    let rows = Segments::from_offsets(e, &starts)?;
    let products = lazy::map(
        (&a, &columns),
        device_fn!([x] |(a, column): &(f32, u32)| a * x[*column as usize]),
    );
    reduce_segments(e, &products, &mut y, rows, 0.0, Sum)?;

    let product = |at: usize| f64::from(entries.1[at] * vector[entries.0[at] as usize]);
    for (row, found) in offsets.windows(2).zip(e.download(&y)?) {
        let terms = (row[0]..row[1]).map(product);
        let bound = terms.clone().map(f64::abs).sum::<f64>() * 10.0 * f64::from(f32::EPSILON);
        assert!((f64::from(found) - terms.sum::<f64>()).abs() <= bound);
    }
    println!("Multiplied {} entries in {SIZE} rows on {place}; plain loops agree.", offsets[SIZE]);
    Ok(())
}
