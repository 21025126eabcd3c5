//! Sums and products together with what rounding takes from them, as in Dekker, "A floating-point
//! technique for extending the available precision" (1971).

use thrustle_macros::device;

/// `larger` has the larger exponent, or else the sum needs no rounding.
#[device(crate = crate, __built_in)]
pub(super) fn exact_sum(larger: f64, smaller: f64) -> (f64, f64) {
    let sum = larger + smaller;
    (sum, smaller - (sum - larger))
}

#[device(crate = crate, __built_in)]
pub(super) fn exact_product(x: f64, y: f64) -> (f64, f64) {
    let ((x_high, x_low), (y_high, y_low), product) = (halves(x), halves(y), x * y);
    (product, x_high * y_high - product + x_high * y_low + x_low * y_high + x_low * y_low)
}

/// Two parts of 26 digits each, which multiply exactly.
#[device(crate = crate, __built_in)]
fn halves(x: f64) -> (f64, f64) {
    let scaled = x * 134_217_729.0;
    let high = scaled - (scaled - x);
    (high, x - high)
}
