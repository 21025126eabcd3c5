//! Finds a float's bin among bins of equal width, with the result that exact arithmetic would give.
//!
//! Edge `k` of `n` bins is at `((n - k) * low + k * high) / n`. Float arithmetic finds the edge that
//! is nearest to a sample. The first of these tests that applies decides which side the sample is on:
//!
//! 1. If `low` and `high` have few significant bits, `n` times each edge is an exact float, and one
//!    fused multiply-add gives the exact sign. Samples often fall exactly on such edges.
//! 2. The estimate decides, if its distance from the edge exceeds its error bound.
//! 3. Otherwise the comparison is made in 128-bit integers.
//!
//! The first two differ only in their constants, so one kernel serves every range.

use super::OUTSIDE;
use crate::algorithms::float_parts::{digits_of, exponent_of, power_of_two};
use crate::base::{Error, Result, Scalar, ScalarKind};
use crate::device_fn;
use crate::request::Function;
#[cfg(feature = "half")]
use half::{bf16, f16};
use std::ops::Bound;
use thrustle_macros::device;

/// Calls `apply` with the function from a float to its bin. `ends` holds the bounds' bits.
pub(super) fn with_float_bins(
    scalar: Scalar,
    ends: [Bound<u64>; 2],
    bins: u32,
    apply: &mut dyn FnMut(Function<'_>) -> Result<()>,
) -> Result<()> {
    macro_rules! of_floats {
        ($sample:ident, $float:ident) => {{
            let number = |bits| $float::from($sample::from_bits(bits as _));
            let (low, high, greatest) = match ends {
                [Bound::Included(low), Bound::Included(high)] => {
                    (number(low), number(high), number(high))
                }
                [Bound::Included(low), Bound::Excluded(high)] => {
                    (number(low), number(high), number(high).next_down())
                }
                _ => return Err(bad_range()),
            };
            if !(low <= greatest && low.is_finite() && high.is_finite()) {
                return Err(bad_range());
            }
            // A range of one number has only the first bin.
            let bins = if low == high { 1 } else { bins };
            let grid = EvenBins { low: low.into(), high: high.into(), bins };
            let precision =
                Precision { digits: $float::MANTISSA_DIGITS as i32, max_exp: $float::MAX_EXP };
            let (estimate, narrow) = (grid.estimate(precision), |constant: f64| constant as $float);
            let [[shrink, shift], [scale, offset], [step, first]] =
                [estimate.normalized, estimate.position, estimate.scaled_edge]
                    .map(|it| it.map(narrow));
            let (factor, error_squared) = (narrow(estimate.factor), narrow(estimate.error_squared));
            // Adding `rounder` rounds a float to an integer, which the sum's low bits then hold.
            let (rounder, last) = (1.5 / $float::EPSILON, bins - 1);
            // Data often repeats zero or its minimum. Those may be on an edge, so spare them the
            // slow path.
            let (common, common_bin) = if low == -high { (0.0, bins / 2) } else { (low, 0) };
            let (estimator, ends, top) =
                (grid.estimator(f64::MAX_EXP), grid.negated_ends(), grid.top_exponent());

            let bin_of = device_fn!(|sample: &$sample| {
                let sample = $float::from(*sample);
                let normalized = sample.mul_add(shrink, shift);
                let rounded = normalized.mul_add(scale, offset) + rounder;
                let past_edge =
                    normalized.mul_add(factor, (rounded - rounder).mul_add(step, first));
                let edge = (rounded.to_bits() - rounder.to_bits()) as u32;
                let mut bin = (edge - u32::from(past_edge < 0.0)).min(last);
                let is_inside = (low <= sample) & (sample <= greatest);
                if is_inside & (past_edge * past_edge <= error_squared) {
                    bin = if sample == common {
                        common_bin
                    } else {
                        exact_bin(f64::from(sample), bins, estimator, ends, top)
                    };
                }
                if is_inside { bin } else { OUTSIDE }
            });
            apply(bin_of.unary()?)
        }};
    }
    match (scalar.kind, scalar.bytes) {
        #[cfg(feature = "half")]
        (ScalarKind::BrainFloat, _) => of_floats!(bf16, f32),
        #[cfg(feature = "half")]
        (_, 2) => of_floats!(f16, f32),
        (ScalarKind::Float, 4) => of_floats!(f32, f32),
        _ => of_floats!(f64, f64),
    }
}

fn bad_range() -> Error {
    Error::invalid("range", "pass `low..high` or `low..=high`, not empty, with finite ends")
}

/// The slow path, for a sample inside the range and at least two bins. The last three arguments
/// come from [`EvenBins`].
#[device(crate = crate)]
fn exact_bin(sample: f64, bins: u32, estimator: [f64; 3], ends: [i64; 4], top: i32) -> u32 {
    let position = (sample * estimator[0] - estimator[1]) * estimator[2];
    let edge = ((position + 0.5) as u32).clamp(1, bins - 1);
    let (digits, shift) = (digits_of(sample), (top - exponent_of(sample)).min(127));
    let digits = if sample < 0.0 { -digits } else { digits };
    // Each product is truncated 40 bits below the last bit of the larger end. If only one is
    // inexact, the sum still has the right sign. If two are, the larger end's term outweighs both.
    let of_sample = (digits as i128 * bins as i128) << 40 >> shift;
    let of_low = (ends[0] as i128 * (bins - edge) as i128) << 40 >> ends[1];
    let of_high = (ends[2] as i128 * edge as i128) << 40 >> ends[3];
    edge - u32::from(of_sample + of_low + of_high < 0)
}

/// The type in which bins are estimated, as `MANTISSA_DIGITS` and `MAX_EXP` describe it.
#[derive(Clone, Copy)]
struct Precision {
    digits: i32,
    max_exp: i32,
}

/// The constants of the fast path. Each pair `[a, b]` stands for `x.mul_add(a, b)`.
#[derive(Default)]
struct Estimate {
    /// Scales and shifts a sample, so that the steps below cannot overflow.
    normalized: [f64; 2],
    /// Maps a normalized sample to a position in bins, which rounds to the nearest edge's number.
    position: [f64; 2],
    /// Maps an edge's number to `-edge * factor`. Adding `normalized * factor` gives the sample's
    /// signed distance from that edge.
    scaled_edge: [f64; 2],
    factor: f64,
    /// The squared error bound of that distance. It is negative if the distance's sign is exact.
    error_squared: f64,
}

/// Even bins between finite ends.
struct EvenBins {
    low: f64,
    high: f64,
    bins: u32,
}

impl EvenBins {
    fn estimate(&self, precision: Precision) -> Estimate {
        let Self { low, high, bins } = *self;
        if bins == 1 {
            return Estimate { error_squared: -1.0, ..Estimate::default() };
        }
        let (bins, width) = (f64::from(bins), high - low);
        // A position is rounded a few times. It must stay close enough to tell the nearest edge.
        let (error, most_error) = (3.0 * bins * power_of_two(1 - precision.digits), 0.25);
        let (reach, scale) = (width.max(-low).max(high), bins / width);
        let largest = power_of_two(precision.max_exp - 1);
        let largest_exact = largest.min(self.lowest_bit() * power_of_two(precision.digits));
        if bins * reach < largest_exact && scale < largest && error * (reach / width) <= most_error
        {
            return Estimate {
                normalized: [1.0, 0.0],
                position: [scale, -low * scale],
                scaled_edge: [-width, -low * bins],
                factor: bins,
                error_squared: -1.0,
            };
        }
        let [shrink, origin, scale] = self.estimator(precision.max_exp);
        Estimate {
            normalized: [shrink, -origin],
            position: [scale, 0.0],
            scaled_edge: [-1.0, 0.0],
            factor: scale,
            error_squared: if error <= most_error { error * error } else { f64::INFINITY },
        }
    }

    /// The constants of `(sample * shrink - origin) * scale`, which is a position in bins. `shrink`
    /// brings the ends near 1, so that nothing overflows.
    fn estimator(&self, max_exp: i32) -> [f64; 3] {
        let shrink = power_of_two((1023 - self.top_exponent()).clamp(2 - max_exp, max_exp - 2));
        let origin = self.low * shrink;
        [shrink, origin, f64::from(self.bins) / (self.high * shrink - origin)]
    }

    fn top_exponent(&self) -> i32 {
        exponent_of(self.low).max(exponent_of(self.high))
    }

    /// The greatest power of two that divides both ends.
    fn lowest_bit(&self) -> f64 {
        let odd_part = |digits: i64| (digits >> digits.trailing_zeros()) as f64;
        let ends = [self.low, self.high].into_iter().filter(|&end| end != 0.0);
        ends.map(|end| end.abs() / odd_part(digits_of(end))).fold(f64::INFINITY, f64::min)
    }

    /// For `low` and then `high`: its negated significand, and how far its exponent is below the
    /// larger one.
    fn negated_ends(&self) -> [i64; 4] {
        let digits = |end: f64| if end < 0.0 { digits_of(end) } else { -digits_of(end) };
        let shift = |end| (self.top_exponent() - exponent_of(end)).min(127).into();
        [digits(self.low), shift(self.low), digits(self.high), shift(self.high)]
    }
}
