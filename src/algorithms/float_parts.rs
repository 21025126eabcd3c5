//! An `f64` as integers, for exact arithmetic. A finite one is
//! `digits_of(x) * 2^(exponent_of(x) - EXPONENT_BIAS)`.

use thrustle_macros::device;

pub(super) const EXPONENT_BIAS: i32 = 1075;

/// The biased exponent: 1 for a subnormal or zero, and 0x7ff for an infinity or a NaN.
#[device(crate = crate)]
pub(super) fn exponent_of(number: f64) -> i32 {
    ((number.to_bits() >> 52) as i32 & 0x7ff).max(1)
}

/// The significand, of up to 53 bits, with no sign.
#[device(crate = crate)]
pub(super) fn digits_of(number: f64) -> i64 {
    (number.to_bits() << 1 >> 1) as i64 - (i64::from(exponent_of(number) - 1) << 52)
}

/// `exponent` must be in `-1022..=1023`.
#[device(crate = crate)]
pub(super) fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
