//! The functions of `f32`.

use super::double;
use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};
use thrustle_macros::device;

type Real = f32;

const FRACTION_BITS: u32 = Real::MANTISSA_DIGITS - 1;
const BIAS: u32 = Real::MAX_EXP as u32 - 1;

/// ln(2) in two parts. The first has 15 bits, so its product with any exponent is exact.
const LN_2_HIGH: Real = 0.69314575;
const LN_2_LOW: Real = 1.4286068e-06;
const LOG2_E_MINUS_1: Real = 0.44269505;

exponentials! {
    exp: [0.001392625, 0.008363233, 0.041666552, 0.16666576, 0.5],
    tanh: [-0.006096714, 0.02099718, -0.053850908, 0.1333277, -0.33333328]
}
logarithms! {
    [0.29580986, 0.3998876, 0.66666687]
}
trigonometry! {
    sin: [-0.00019587639, 0.008332747, -0.16666664],
    cos: [2.454769e-05, -0.0013888301, 0.041666664]
}
power!();

/// `y` magnifies the logarithm's rounding error, so this computes in `f64`.
#[device(crate = crate, __built_in)]
fn positive_power(x: f32, y: f32) -> f32 {
    double::exp(f64::from(y) * double::ln(f64::from(x))) as f32
}
