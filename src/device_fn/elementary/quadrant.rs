//! Range reduction: brings an angle of any size to within pi / 4 of a multiple of pi / 2.

use super::exact::{exact_single_sum, exact_sum};
use std::f64::consts::FRAC_2_PI;
use thrustle_macros::device;

/// 64 zeros, then the binary digits of 2 / pi, as far as the largest `f64` needs them.
#[rustfmt::skip]
const TWO_OVER_PI: [u64; 20] = [
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
    0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
    0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
    0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
];

/// pi / 2, times 2^63.
const HALF_PI: u64 = 0xc90fdaa22168c235;

/// Returns (n, r, e) such that `size` = n * pi / 2 + r + e, where e is the rounding error of r and
/// only the low two bits of n are valid. `size` must not be negative. For an infinity or a NaN, r
/// is a NaN.
///
/// As in Cody and Waite, "Software Manual for the Elementary Functions" (1980), pi / 2 is
/// subtracted in parts. The first three have 33 bits, so their products with a 20-bit n are exact.
#[device(crate = crate, __built_in)]
pub(super) fn reduce(size: f64) -> (u32, f64, f64) {
    if size < 1_048_576.0 {
        // The sum is rounded to an integer, which is left in its low bits.
        let rounded = size * FRAC_2_PI + 4_503_599_627_370_496.0;
        let turns = rounded - 4_503_599_627_370_496.0;
        let rest = size - turns * 1.5707963267341256;
        let (rest, first_error) = exact_sum(rest, turns * -6.077100506303966e-11);
        let (rest, second_error) = exact_sum(rest, turns * -2.0222662487111665e-21);
        let small = first_error + second_error + turns * -8.4784276603689e-32;
        let (rest, error) = exact_sum(rest, small);
        (rounded.to_bits() as u32, rest, error)
    } else if size.is_finite() {
        reduce_large(size.to_bits())
    } else {
        (0, f64::NAN, 0.0)
    }
}

/// [`reduce`], without the rounding error.
#[device(crate = crate, __built_in)]
pub(super) fn reduce_double(size: f64) -> (u32, f64) {
    let (quadrant, rest, _) = reduce(size);
    (quadrant, rest)
}

/// [`reduce_double`] for `f32`. Usual angles need no `f64`, which most GPUs run 64 times slower.
/// The first three parts of pi / 2 have 15 bits, so their products with a 9-bit n are exact.
#[device(crate = crate, __built_in)]
pub(super) fn reduce_single(size: f32) -> (u32, f32) {
    if size < 800.0 {
        let rounded = size * const { FRAC_2_PI as f32 } + 8_388_608.0;
        let turns = rounded - 8_388_608.0;
        let (rest, error) = exact_single_sum(size - turns * 1.5708008, turns * 4.454516e-06);
        (rounded.to_bits(), rest + (error - turns * 6.077272e-11) + turns * 1.7151245e-15)
    } else {
        let (quadrant, rest) = reduce_double(f64::from(size));
        (quadrant, rest as f32)
    }
}

/// Multiplies by only those bits of 2 / pi that affect the angle modulo a turn, as in Payne and
/// Hanek, "Radian reduction for trigonometric functions" (1983).
#[device(crate = crate, __built_in)]
fn reduce_large(bits: u64) -> (u32, f64, f64) {
    let significand = u128::from(bits & ((1 << 52) - 1) | 1 << 52);
    let first_digit = (bits >> 52) as usize - 1013;
    let (word, skipped) = (first_digit / 64, first_digit % 64);
    let mut products = [0; 3];
    for i in 0..3 {
        let pair = u128::from(TWO_OVER_PI[word + i]) << 64 | u128::from(TWO_OVER_PI[word + i + 1]);
        products[i] = significand * (pair << skipped >> 64);
    }
    // Quarter turns in fixed point, with 2 integer bits. For no `f64` do more than 62 of the
    // fraction's leading bits cancel.
    let turns = (products[0] << 64) + products[1] + (products[2] >> 64);
    let (nearest, fraction) = ((turns + (1 << 125)) >> 126, (turns << 2) as i128);
    let zeros = fraction.abs().leading_zeros();
    let digits = (fraction.abs() as u128) << zeros >> 64;
    let radians = ((digits * u128::from(HALF_PI)) >> 64) as u64;
    let error = (radians - radians as f64 as u64) as i64;
    let unit = f64::from_bits(u64::from(1023 - 63 - zeros) << 52);
    let unit = if fraction < 0 { -unit } else { unit };
    (nearest as u32, radians as f64 * unit, error as f64 * unit)
}
