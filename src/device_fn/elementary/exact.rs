//! Error-free transformations: a sum or a product, and its rounding error. See Dekker, "A
//! floating-point technique for extending the available precision" (1971).

use thrustle_macros::device;

/// Fast2Sum. `larger` must have the larger exponent, unless the sum is exact.
#[device(crate = crate, __built_in)]
pub(super) fn exact_sum(larger: f64, smaller: f64) -> (f64, f64) {
    let sum = larger + smaller;
    (sum, smaller - (sum - larger))
}

/// [`exact_sum`] for `f32`.
#[device(crate = crate, __built_in)]
pub(super) fn exact_single_sum(larger: f32, smaller: f32) -> (f32, f32) {
    let sum = larger + smaller;
    (sum, smaller - (sum - larger))
}

#[device(crate = crate, __built_in)]
pub(super) fn exact_product(x: f64, y: f64) -> (f64, f64) {
    let ((x_high, x_low), (y_high, y_low), product) = (halves(x), halves(y), x * y);
    (product, x_high * y_high - product + x_high * y_low + x_low * y_high + x_low * y_low)
}

/// Splits `x` into two parts of 26 bits each, whose products are exact.
#[device(crate = crate, __built_in)]
fn halves(x: f64) -> (f64, f64) {
    let scaled = x * 134_217_729.0;
    let high = scaled - (scaled - x);
    (high, x - high)
}
