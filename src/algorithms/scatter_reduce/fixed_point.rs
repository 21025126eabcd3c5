//! Sums floats in fixed point, aligned to the largest of them, after Demmel and Nguyen, "Fast
//! Reproducible Floating-Point Summation", 2013.
//!
//! Each value is truncated to a window of bits that starts at the top of the largest value with the
//! same destination. The truncated values and the destination are added exactly, and rounded once.
//! The window is split into limbs by the number of values, which has no effect on the result.

use crate::algorithms::float_parts::{EXPONENT_BIAS, digits_of, exponent_of, power_of_two};
use crate::base::Result;
use crate::device_fn;
use crate::request::{FixedPoint, MOST_LIMBS, SlotSum};
use thrustle_macros::device;

/// The window's width in bits. Truncating even 2^44 values loses less than one ulp of the largest.
/// For up to 2^27 values, `f32` takes two limbs and `f64` three.
const SINGLE_WINDOW: i32 = 72;
const DOUBLE_WINDOW: i32 = 108;

/// A value's *magnitude* is one of these codes, or else its biased exponent plus 1.
const MINUS_ZERO: u32 = 1;
const INFINITY: u32 = 0x800;
const MINUS_INFINITY: u32 = 0x801;
const NAN: u32 = 0x802;

/// Calls `apply` with the arithmetic for `len` floats of `bytes` each.
pub(super) fn with_arithmetic(
    bytes: usize,
    len: usize,
    apply: impl FnOnce(FixedPoint<'_>) -> Result<()>,
) -> Result<()> {
    // Each 64-bit limb leaves room for a sign and for the carries of `len` additions. The request's
    // limit on `len` ensures that `MOST_LIMBS` are enough.
    let carry_bits = (usize::BITS - len.leading_zeros()).max(1) as i32;
    let limb_bits = (63 - carry_bits).max(DOUBLE_WINDOW / MOST_LIMBS as i32);
    macro_rules! of_floats {
        ($float:ident, $window:ident) => {{
            let limbs = ($window as usize).div_ceil(limb_bits as usize);
            let magnitude = device_fn!(|value: &$float| magnitude_of(f64::from(*value)));
            let limb = device_fn!(|value: &$float, &[peak, number]: &[u32; 2]| {
                limb_of(f64::from(*value), peak, $window - number as i32 * limb_bits, limb_bits)
            });
            let finish = device_fn!(|item: &$float, sum: &SlotSum| {
                let (digits, first_scale, second_scale) =
                    total(f64::from(*item), *sum, $window, limb_bits);
                // Only this cast rounds: a total that is subnormal is exact.
                (f64::from(digits as $float) * first_scale * second_scale) as $float
            });
            let (magnitude, limb, finish) = (magnitude.unary()?, limb.binary()?, finish.binary()?);
            apply(FixedPoint { magnitude, limbs, limb, finish })
        }};
    }
    if bytes == size_of::<f32>() {
        of_floats!(f32, SINGLE_WINDOW)
    } else {
        of_floats!(f64, DOUBLE_WINDOW)
    }
}

#[device(crate = crate)]
fn magnitude_of(value: f64) -> u32 {
    if value.is_nan() {
        NAN
    } else if value == f64::NEG_INFINITY {
        MINUS_INFINITY
    } else if value.to_bits() == 1 << 63 {
        MINUS_ZERO
    } else {
        exponent_of(value) as u32 + 1
    }
}

/// The `width` bits of `value` that end `depth` bits below the top of a number of magnitude `peak`.
/// If `peak` is not finite, the limb counts positive infinities instead.
#[device(crate = crate)]
fn limb_of(value: f64, peak: u32, depth: i32, width: i32) -> i64 {
    if peak >= INFINITY {
        return i64::from(value == f64::INFINITY);
    }
    let (digits, shift) = (digits_of(value), peak as i32 - 1 - exponent_of(value) + 53 - depth);
    let aligned = if shift >= 0 { digits >> shift.min(63) } else { digits << (-shift).min(63) };
    let limb = aligned & ((1 << width) - 1);
    if value < 0.0 { -limb } else { limb }
}

/// Returns `item + sum` as an integer and two scale factors, to be multiplied together. The integer
/// is rounded to odd, so converting it to a float rounds as the exact total would. The scale is
/// split in two since it may be outside the range of one `f64`.
#[device(crate = crate)]
fn total(item: f64, sum: SlotSum, window: i32, limb_bits: i32) -> (u64, f64, f64) {
    let peak = sum[0] as u32;
    let special = match peak {
        MINUS_ZERO => -0.0,
        INFINITY => f64::INFINITY,
        MINUS_INFINITY if sum[1] == 0 => f64::NEG_INFINITY,
        MINUS_INFINITY | NAN => f64::NAN,
        _ => 0.0,
    };
    // The total has 256 bits, of which the sum takes up to 153, from bit `sum_at`. That is normally
    // 56, which leaves room below for a smaller item. It is lowered if a large item needs the room
    // above.
    let sum_exponent = peak as i32 - 1 + 53 - window;
    let item_above_sum = exponent_of(item) - sum_exponent;
    let sum_at = (200 - item_above_sum).min(56);
    let mut wide = (0i128, 0u128);
    for number in 0..6 {
        if sum[1 + number] != 0 {
            wide = plus(wide, sum[1 + number], sum_at + number as i32 * limb_bits);
        }
    }
    let is_negligible = wide == (0, 0) || sum_at < 0;
    if peak >= INFINITY || !item.is_finite() || is_negligible {
        return (1, item + special, 1.0);
    }

    let item_at = sum_at + item_above_sum;
    let (digits, dropped) = (digits_of(item), (-item_at).clamp(0, 63));
    let kept = digits >> dropped | i64::from(digits >> dropped << dropped != digits);
    let (mut high, mut low) = plus(wide, if item < 0.0 { -kept } else { kept }, item_at.max(0));
    let sign = if high < 0 { -1.0 } else { 1.0 };
    if high < 0 {
        (high, low) = (!high + i128::from(low == 0), low.wrapping_neg());
    }

    let (upper, lower, upper_at) = if high == 0 { (low, 0, 0) } else { (high as u128, low, 128) };
    let zeros = upper.leading_zeros().min(127);
    let leading = upper << zeros | lower >> 1 >> (127 - zeros);
    let is_inexact = leading as u64 != 0 || lower << zeros != 0;
    let exponent = sum_exponent - sum_at + upper_at + 64 - zeros as i32 - EXPONENT_BIAS;
    let digits = (leading >> 64) as u64 | u64::from(is_inexact);
    (digits, sign * power_of_two(exponent / 2), power_of_two(exponent - exponent / 2))
}

/// `wide + (digits << at)`, in the two halves of a signed integer of 256 bits.
#[device(crate = crate)]
fn plus(wide: (i128, u128), digits: i64, at: i32) -> (i128, u128) {
    let digits = i128::from(digits);
    if at >= 128 {
        return (wide.0 + (digits << (at - 128)), wide.1);
    }
    let low = wide.1 + (digits << at) as u128;
    (wide.0 + (digits >> 1 >> (127 - at)) + i128::from(low < wide.1), low)
}
