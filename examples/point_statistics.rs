//! The mean, the variance and the bounding box of a point cloud, in one pass over it.

mod common;

use rand::prelude::*;
use thrustle::{Executor, Result, device_fn, lazy, reduce};

const POINTS: usize = 4_000_000;

#[derive(Clone, Copy, Debug, bytemuck::AnyBitPattern)]
struct Summary {
    count: f32,
    mean: [f32; 3],
    /// The sum of the squared distances from the mean.
    spread: [f32; 3],
    low: [f32; 3],
    high: [f32; 3],
}

const OF_NOTHING: Summary = Summary {
    count: 0.0,
    mean: [0.0; 3],
    spread: [0.0; 3],
    low: [f32::INFINITY; 3],
    high: [f32::NEG_INFINITY; 3],
};

fn main() -> Result<()> {
    common::on_any_executor!(run)
}

fn run(e: &mut impl Executor, place: &str) -> Result<()> {
    let mut rng = SmallRng::seed_from_u64(1);
    // Far from the origin, where a sum of squares would lose the variance.
    let point = |_| [1000.0, -50.0, 0.0].map(|center| center + rng.random_range(-1.0..1.0f32));
    let cloud: Vec<[f32; 3]> = (0..POINTS).map(point).collect();
    let points = e.upload(&cloud)?;

    let of_one = device_fn!(|point: &[f32; 3]| {
        Summary { count: 1.0, mean: *point, spread: [0.0; 3], low: *point, high: *point }
    });
    // The pairwise update of Chan, Golub and LeVeque.
    let of_both = device_fn!(|a: &Summary, b: &Summary| {
        let mut both = Summary { count: a.count + b.count, ..*a };
        let share = b.count / both.count;
        for axis in 0..3 {
            let step = b.mean[axis] - a.mean[axis];
            both.mean[axis] += step * share;
            both.spread[axis] += b.spread[axis] + a.count * share * step * step;
            both.low[axis] = a.low[axis].min(b.low[axis]);
            both.high[axis] = a.high[axis].max(b.high[axis]);
        }
        both
    });
    let Summary { count, mean, spread, low, high } =
        reduce(e, &lazy::map(&points, of_one), OF_NOTHING, &of_both)?;
    let variance = spread.map(|spread| spread / count);

    for axis in 0..3 {
        let along = || cloud.iter().map(|point| f64::from(point[axis]));
        let center = along().sum::<f64>() / POINTS as f64;
        let expected = along().map(|x| (x - center).powi(2)).sum::<f64>() / POINTS as f64;
        assert!((f64::from(mean[axis]) - center).abs() < 1e-3);
        assert!((f64::from(variance[axis]) / expected - 1.0).abs() < 1e-4);
        assert_eq!(along().reduce(f64::min), Some(low[axis].into()));
        assert_eq!(along().reduce(f64::max), Some(high[axis].into()));
    }
    println!("Summed up {POINTS} points on {place}; plain loops agree.");
    println!("mean {mean:.3?}, variance {variance:.3?}, from {low:.3?} to {high:.3?}");
    Ok(())
}
