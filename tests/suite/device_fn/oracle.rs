//! What each operation yields, in code that shares nothing with the crate.
//!
//! It computes integers in 128 bits and truncates. It computes floats in `f64` and rounds, which for
//! one operation on `f32`s is exact, as `f64` has over twice the digits.

use super::operands::{Kind, Type};
use std::cell::Cell;
use std::cmp::Ordering;

thread_local! {
    static HAS_FAILED: Cell<bool> = const { Cell::new(false) };
}

/// Notes whether what is being evaluated has failed. It goes on, with values that mean nothing.
pub(super) fn require(condition: bool) {
    HAS_FAILED.set(HAS_FAILED.get() || !condition);
}

pub(super) fn unless_it_fails<R>(evaluate: impl FnOnce() -> R) -> Option<R> {
    HAS_FAILED.set(false);
    Some(evaluate()).filter(|_| !HAS_FAILED.get())
}

pub(super) fn order(of: Type, left: u128, right: u128) -> Option<Ordering> {
    match of.kind {
        Kind::Float => of.float(left).partial_cmp(&of.float(right)),
        Kind::Signed => Some(of.signed(left).cmp(&of.signed(right))),
        Kind::Unsigned | Kind::Bool => Some(left.cmp(&right)),
    }
}

pub(super) fn unary(of: Type, operation: &str, bits: u128) -> u128 {
    let each_bit = || (0..of.width).map(|position| bits >> position & 1 == 1);
    match (operation.trim_start_matches("wrapping_"), of.kind) {
        ("-", Kind::Float) => bits ^ of.sign_bit(),
        ("abs", Kind::Float) => bits & !of.sign_bit(),
        ("-" | "neg", _) => bits.wrapping_neg(),
        ("abs" | "unsigned_abs", _) => of.signed(bits).unsigned_abs(),
        ("!", _) => !bits,
        ("sqrt", _) => of.round(of.float(bits).sqrt()),
        ("is_nan", _) => of.float(bits).is_nan().into(),
        ("is_finite", _) => (of.float(bits).abs() < f64::INFINITY).into(),
        ("to_bits", _) => bits,
        ("floor", _) => of.round(of.float(bits).floor()),
        ("ceil", _) => of.round(of.float(bits).ceil()),
        ("round", _) => of.round(of.float(bits).round()),
        ("trunc", _) => of.round(of.float(bits).trunc()),
        ("fract", _) => of.round(of.float(bits).fract()),
        ("recip", _) => of.round(1.0 / of.float(bits)),
        ("signum", Kind::Float) => of.round(of.float(bits).signum()),
        ("signum", _) => of.signed(bits).clamp(-1, 1) as u128,
        ("saturating_neg" | "saturating_abs", _) if bits == of.sign_bit() => bits - 1,
        ("saturating_neg", _) => bits.wrapping_neg(),
        ("saturating_abs", _) => of.signed(bits).unsigned_abs(),
        ("leading_zeros", _) => each_bit().rev().take_while(|is_set| !is_set).count() as u128,
        ("trailing_zeros", _) => each_bit().take_while(|is_set| !is_set).count() as u128,
        ("count_ones", _) => each_bit().filter(|&is_set| is_set).count() as u128,
        ("reverse_bits", _) => each_bit().fold(0, |all, is_set| all << 1 | u128::from(is_set)),
        ("swap_bytes", _) => {
            (0..of.width / 8).fold(0, |all, byte| all << 8 | bits >> (8 * byte) & 0xff)
        }
        ("ilog2", _) => {
            require(order(of, bits, 0) == Some(Ordering::Greater));
            (0..of.width).rfind(|position| bits >> position & 1 == 1).unwrap_or(0).into()
        }
        _ => panic!("no oracle for {operation}"),
    }
}

pub(super) fn binary(of: Type, operation: &str, left: u128, right: u128) -> u128 {
    let divides = ["/", "%", "div", "rem"].iter().any(|word| operation.contains(word));
    require(!divides || of.kind == Kind::Float || right != 0);
    if operation == "copysign" {
        return left & !of.sign_bit() | right & of.sign_bit();
    }
    if let Some(operation) = operation.strip_prefix("saturating_") {
        return saturating(of, operation, left, right);
    }
    if operation == "powi" {
        return powi(of, left, right as i32);
    }
    if operation == "div_euclid" && of.kind == Kind::Float {
        // Going through `f64` would truncate another quotient.
        let [x, y] = [left, right].map(|bits| of.float(bits));
        let narrow = || (x as f32).div_euclid(y as f32).into();
        return of.round(if of.width == 32 { narrow() } else { x.div_euclid(y) });
    }
    if of.kind == Kind::Float {
        return of.round(float_binary(operation, of.float(left), of.float(right)));
    }
    let (signed, amount) = (of.kind == Kind::Signed, right % u128::from(of.width));
    let quotient = || match right {
        0 => 0,
        _ if signed => of.signed(left).wrapping_div(of.signed(right)) as u128,
        _ => left / right,
    };
    let rest = || of.truncate(left.wrapping_sub(quotient().wrapping_mul(right)));
    let is_negative = |bits| signed && of.signed(bits) < 0;
    let rotated =
        |by: u128| left << by | left >> ((u128::from(of.width) - by) % u128::from(of.width));
    let left_is_less = order(of, left, right) == Some(Ordering::Less);
    match operation.trim_start_matches("wrapping_") {
        "+" | "add" => left.wrapping_add(right),
        "-" | "sub" => left.wrapping_sub(right),
        "*" | "mul" => left.wrapping_mul(right),
        "/" | "div" => quotient(),
        "%" | "rem" => rest(),
        "div_euclid" if signed && right != 0 => {
            of.signed(left).wrapping_div_euclid(of.signed(right)) as u128
        }
        "div_euclid" => quotient(),
        "rem_euclid" if is_negative(rest()) => rest().wrapping_add(of.signed(right).unsigned_abs()),
        "rem_euclid" => rest(),
        "div_ceil" if right == 0 || rest() == 0 || is_negative(left) != is_negative(right) => {
            quotient()
        }
        "div_ceil" => quotient().wrapping_add(1),
        "pow" => left.wrapping_pow(right as u32),
        "abs_diff" if left_is_less => right.wrapping_sub(left),
        "abs_diff" => left.wrapping_sub(right),
        "rotate_left" => rotated(amount),
        "rotate_right" => rotated((u128::from(of.width) - amount) % u128::from(of.width)),
        "min" | "max" if left_is_less == (operation == "min") => left,
        "min" | "max" => right,
        "&" | "&&" => left & right,
        "|" | "||" => left | right,
        "^" => left ^ right,
        "<<" | "shl" => left << amount,
        ">>" | "shr" if signed => (of.signed(left) >> amount) as u128,
        ">>" | "shr" => left >> amount,
        _ => panic!("no oracle for {operation}"),
    }
}

/// The documented rule: the product of `base^(2^i)` for each set bit `i`, from the lowest.
fn powi(of: Type, base: u128, exponent: i32) -> u128 {
    let (one, times) = (of.round(1.0), |left, right| binary(of, "*", left, right));
    let squares = std::iter::successors(Some(base), |&square| Some(times(square, square)));
    let factors = (0..32).zip(squares).filter(|(bit, _)| exponent.unsigned_abs() >> bit & 1 == 1);
    let product = factors.map(|(_, square)| square).fold(one, times);
    if exponent < 0 { binary(of, "/", one, product) } else { product }
}

fn saturating(of: Type, operation: &str, left: u128, right: u128) -> u128 {
    macro_rules! in_128_bits {
        ($left:expr, $right:expr) => {
            match operation {
                "add" => $left.saturating_add($right),
                "sub" => $left.saturating_sub($right),
                "mul" => $left.saturating_mul($right),
                _ if right == 0 => 0,
                _ => $left.saturating_div($right),
            }
        };
    }
    let largest = (of.sign_bit() - 1) as i128;
    match of.kind {
        Kind::Signed => {
            in_128_bits!(of.signed(left), of.signed(right)).clamp(!largest, largest) as u128
        }
        _ => in_128_bits!(left, right).min(of.truncate(!0)),
    }
}

pub(super) fn ternary(of: Type, operation: &str, operands: [u128; 3]) -> u128 {
    if operation == "mul_add" {
        // Going through `f64` would round twice.
        let [x, factor, term] = operands.map(|bits| of.float(bits));
        let narrow = || (x as f32).mul_add(factor as f32, term as f32).into();
        return of.round(if of.width == 32 { narrow() } else { x.mul_add(factor, term) });
    }
    let [x, low, high] = operands;
    let raised = if order(of, x, low) == Some(Ordering::Less) { low } else { x };
    let clamped = if order(of, raised, high) == Some(Ordering::Greater) { high } else { raised };
    if of.kind == Kind::Float { of.round(of.float(clamped)) } else { clamped }
}

fn float_binary(operation: &str, left: f64, right: f64) -> f64 {
    let numbers = [left, right].into_iter().filter(|value| !value.is_nan());
    match operation {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "/" => left / right,
        "%" => left % right,
        "rem_euclid" if left % right < 0.0 => left % right + right.abs(),
        "rem_euclid" => left % right,
        "min" => numbers.min_by(f64::total_cmp).unwrap_or(f64::NAN),
        "max" => numbers.max_by(f64::total_cmp).unwrap_or(f64::NAN),
        _ => panic!("no oracle for {operation}"),
    }
}

pub(super) fn cast(from: Type, to: Type, bits: u128) -> u128 {
    let largest_signed = (to.sign_bit() - 1) as i128;
    match (from.kind, to.kind) {
        (Kind::Float, Kind::Float) => to.round(from.float(bits)),
        (Kind::Float, Kind::Signed) => {
            (from.float(bits) as i128).clamp(!largest_signed, largest_signed) as u128
        }
        (Kind::Float, _) => (from.float(bits) as u128).min(to.truncate(!0)),
        // Going through `f64` would round twice.
        (Kind::Signed, Kind::Float) if to.width == 32 => {
            (from.signed(bits) as f32).to_bits().into()
        }
        (_, Kind::Float) if to.width == 32 => (bits as f32).to_bits().into(),
        (Kind::Signed, Kind::Float) => to.round(from.signed(bits) as f64),
        (_, Kind::Float) => to.round(bits as f64),
        (Kind::Signed, _) => from.signed(bits) as u128,
        _ => bits,
    }
}
