//! The functions of `f32`.

use super::double;
use super::exact::exact_single_sum as exact_sum;
use super::quadrant::reduce_single as reduce_angle;
use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, LN_2, LOG2_E, LOG10_E};
use thrustle_macros::device;

type Real = f32;

const FRACTION_BITS: u32 = Real::MANTISSA_DIGITS - 1;
const BIAS: u32 = Real::MAX_EXP as u32 - 1;

/// ln(2) in two parts. The first has 15 bits, so its product with any exponent is exact.
const LN_2_HIGH: Real = 0.69314575;
const LN_2_LOW: Real = 1.4286068e-06;
const LOG2_E_MINUS_1: Real = 0.44269505;

/// log10(2) in two parts, like ln(2).
const LOG10_2_HIGH: Real = 0.3010254;
const LOG10_2_LOW: Real = 4.605039e-06;
const LOG10_E_MINUS_HALF: Real = -0.065705515;

/// pi / 2 - `FRAC_PI_2`.
const FRAC_PI_2_LOW: Real = -4.371139e-08;
const CBRT_2: Real = 1.2599211;

exponentials! {
    exp: [0.001392625, 0.008363233, 0.041666552, 0.16666576, 0.5],
    tanh: [-0.006096714, 0.02099718, -0.053850908, 0.1333277, -0.33333328]
}
logarithms! {
    [0.29580986, 0.3998876, 0.66666687]
}
trigonometry! {
    sin: [-0.00019587639, 0.008332747, -0.16666664],
    cos: [2.454769e-05, -0.0013888301, 0.041666664],
    tan: [0.0038431813, 0.0011852515, 0.009962191, 0.021621116, 0.053994466, 0.13333231, 0.33333334]
}
arcs! {
    asin: [0.038085025, 0.026554542, 0.04500138, 0.07498855, 0.16666673],
    atan: [
        -0.0023869972, 0.013507771, -0.03587154, 0.06250169, -0.0865688, 0.110337645,
        -0.14278568, 0.1999974, -0.3333333
    ]
}
roots! {
    [-0.10398877, 0.3382746, 0.9996873]
}
power!();

/// `y` magnifies the logarithm's rounding error, so this computes in `f64`.
#[device(crate = crate, __built_in)]
fn positive_power(x: f32, y: f32) -> f32 {
    double::exp(f64::from(y) * double::ln(f64::from(x))) as f32
}
