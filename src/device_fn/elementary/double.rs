//! The functions of `f64`.

use super::exact::{exact_product, exact_sum};
use super::quadrant::reduce_double as reduce_angle;
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, LN_2, LOG2_E, LOG10_E};
use thrustle_macros::device;

type Real = f64;

const FRACTION_BITS: u64 = Real::MANTISSA_DIGITS as u64 - 1;
const BIAS: u64 = Real::MAX_EXP as u64 - 1;

/// ln(2) in two parts. The first has 42 bits, so its product with any exponent is exact.
const LN_2_HIGH: Real = 0.6931471805598903;
const LN_2_LOW: Real = 5.497923018708371e-14;
const LOG2_E_MINUS_1: Real = 0.4426950408889634;

/// log10(2) in two parts, like ln(2).
const LOG10_2_HIGH: Real = 0.30102999566395283;
const LOG10_2_LOW: Real = 2.8363394551044964e-14;
const LOG10_E_MINUS_HALF: Real = -0.06570551809674817;

/// pi / 2 - `FRAC_PI_2`.
const FRAC_PI_2_LOW: Real = 6.123233995736766e-17;
const CBRT_2: Real = 1.2599210498948732;

exponentials! {
    exp: [
        2.09147553258932e-09, 2.5105312729622103e-08, 2.755727347871858e-07,
        2.755725517000089e-06, 2.480158732567746e-05, 0.0001984126987500228,
        0.0013888888888883711, 0.008333333333326084, 0.04166666666666667,
        0.1666666666666667, 0.5
    ],
    tanh: [
        6.485163482777922e-06, -3.120110142576322e-05, 9.257116129553425e-05,
        -0.00023759064960553755, 0.0005896606577756978, -0.001455775412047804,
        0.0035921217511549622, -0.008863235103240878, 0.021869488519008305,
        -0.05396825396789699, 0.13333333333333042, -0.3333333333333333
    ]
}
logarithms! {
    [
        0.14617807153462828, 0.15331611722050653, 0.18182892432537032,
        0.22222211089379493, 0.28571428626253836, 0.3999999999989889,
        0.666666666666667
    ]
}
trigonometry! {
    sin: [
        1.5917988979397204e-10, -2.505112989645018e-08, 2.7557316093198404e-06,
        -0.00019841269836740532, 0.008333333333330936, -0.16666666666666666
    ],
    cos: [
        -1.1382544645349108e-11, 2.087614504941318e-09, -2.755731726587808e-07,
        2.48015872987544e-05, -0.0013888888888887389, 0.041666666666666664
    ],
    tan: [
        8.483544111957062e-06, -1.8316160297284227e-05, 3.651769509621298e-05,
        -1.1015259541326936e-05, 5.558901615874687e-05, 8.99846341373317e-05,
        0.00024122654727080206, 0.0005895755597863388, 0.0014559027467606737,
        0.0035921209796940987, 0.008863236003548828, 0.021869488517071645,
        0.053968253968655525, 0.13333333333333, 0.3333333333333333
    ]
}
arcs! {
    asin: [
        0.028169218060881414, -0.010749050339697808, 0.01603551434914882,
        0.0078029494773533175, 0.011875494382636922, 0.013929652902326633,
        0.017355259955786323, 0.02237204763174451, 0.03038194736709848,
        0.044642857103423646, 0.07500000000020764, 0.1666666666666665
    ],
    atan: [
        -1.1832505417555692e-05, 0.0001368724853148122, -0.0007518472526973822,
        0.002622977891906089, -0.006575683344151699, 0.012756172907694298,
        -0.020238706986393514, 0.027567942297344678, -0.033750132001619734,
        0.03872640214042632, -0.04308119655330471, 0.04752086773576656,
        -0.05261265735709454, 0.05882074956371294, -0.06666636435777692,
        0.07692305354678655, -0.09090908969557403, 0.11111111107234799,
        -0.14285714285648404, 0.19999999999999554, -0.3333333333333333
    ]
}
roots! {
    [
        0.02556608271860522, -0.04435650623891691, 0.06245218449875826,
        -0.11100089136810636, 0.3333159207625349, 0.9999993820104695
    ]
}
power!();

/// `y` magnifies the logarithm's error up to 745 times, so the logarithm and the product are kept
/// in double-double precision.
#[device(crate = crate, __built_in)]
fn positive_power(x: f64, y: f64) -> f64 {
    let (logarithm, logarithm_low) = precise_ln(x);
    // A larger exponent gives 0 or infinity all the same, and would overflow in the product.
    let y = y.clamp(-1e21, 1e21);
    let (product, product_low) = exact_product(y, logarithm);
    if product.abs() > 746.0 {
        return if product > 0.0 { f64::INFINITY } else { 0.0 };
    }
    let rounded = product * LOG2_E + ROUNDER;
    let k = rounded - ROUNDER;
    let high = product - k * LN_2_HIGH;
    let low = (product_low + y * logarithm_low) - k * LN_2_LOW;
    let (linear, linear_low) = exact_sum(1.0, high);
    scale(linear + (linear_low + low + exp_tail(high + low)), rounded)
}

/// ln(x) to about 64 bits, from 2 atanh(s) = 2s + s^3 (2/3 + ..).
#[device(crate = crate, __built_in)]
fn precise_ln(x: f64) -> (f64, f64) {
    let (k, f) = split_exponent(x);
    let (divisor, divisor_low) = exact_sum(2.0, f);
    let s = f / divisor;
    let (back, back_low) = exact_product(s, divisor);
    let s_low = (f - back - back_low - s * divisor_low) / divisor;

    let (square, square_low) = exact_product(s, s);
    let (cube, cube_low) = exact_product(square, s);
    let cube_low = cube_low + square_low * s + 3.0 * square * s_low;
    let sum = 0.1076362151505583;
    let sum = sum * square + 0.10456195110395912;
    let sum = sum * square + 0.11766819021629842;
    let sum = sum * square + 0.13333296397963826;
    let sum = sum * square + 0.1538461576290815;
    let sum = sum * square + 0.1818181817964499;
    let sum = sum * square + 0.2222222222222847;
    let sum = sum * square + 0.28571428571428564;
    let sum = sum * square + 0.4;
    // The last term is the rounding error of 2/3 as an `f64`.
    let (factor, factor_low) = exact_sum(2.0 / 3.0, sum * square + 3.700743415417188e-17);
    let (curve, curve_low) = exact_product(cube, factor);
    let curve_low = curve_low + cube * factor_low + cube_low * factor;

    let (near_one, near_one_low) = exact_sum(2.0 * s, curve);
    let (whole, whole_low) = exact_sum(k * LN_2_HIGH, near_one);
    (whole, whole_low + (near_one_low + (curve_low + 2.0 * s_low)) + k * LN_2_LOW)
}
