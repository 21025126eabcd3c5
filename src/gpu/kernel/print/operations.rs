//! Prints operations on primitives, whose operands are the numbers of values.

use super::{record_name, type_name, unit_bytes};
use crate::program::{Binary, Ternary, Type, Unary};

pub(super) fn unary(operation: Unary, operand: usize) -> String {
    let name = match operation {
        Unary::Neg => "negate",
        Unary::Not => "invert",
        Unary::Abs => "magnitude",
        Unary::UnsignedAbs => "unsigned_magnitude",
        Unary::Signum => "signum",
        Unary::Sqrt => "square_root",
        Unary::Floor => "round_down",
        Unary::Ceil => "round_up",
        Unary::Round => "round_half_away",
        Unary::Trunc => "round_to_zero",
        Unary::Fract => "fractional_part",
        Unary::Recip => "reciprocal",
        Unary::IsNan => "is_nan",
        Unary::IsFinite => "is_finite",
        Unary::LeadingZeros => "leading_zeros",
        Unary::TrailingZeros => "trailing_zeros",
        Unary::CountOnes => "count_ones",
        Unary::Log2 => "floor_log2",
        Unary::ReverseBits => "reverse_bits",
        Unary::SwapBytes => "swap_bytes",
        Unary::SaturatingNeg => "saturating_negate",
        Unary::SaturatingAbs => "saturating_magnitude",
    };
    format!("scalar::{name}(v{operand})")
}

pub(super) fn binary(operation: Binary, left: usize, right: usize) -> String {
    let call = |name: &str| format!("scalar::{name}(v{left}, v{right})");
    let infix = |symbol: &str| format!("v{left} {symbol} v{right}");
    match operation {
        Binary::Add => call("add"),
        Binary::Sub => call("subtract"),
        Binary::Mul => call("multiply"),
        Binary::Div => call("divide"),
        Binary::Rem => call("remainder"),
        Binary::DivEuclid => call("euclidean_quotient"),
        Binary::RemEuclid => call("euclidean_remainder"),
        Binary::Min => call("minimum"),
        Binary::Max => call("maximum"),
        Binary::CopySign => call("copy_sign"),
        Binary::DivCeil => call("divide_up"),
        Binary::AbsDiff => call("absolute_difference"),
        Binary::Pow => call("power"),
        Binary::Powi => call("signed_power"),
        Binary::SaturatingAdd => call("saturating_add"),
        Binary::SaturatingSub => call("saturating_subtract"),
        Binary::SaturatingMul => call("saturating_multiply"),
        Binary::SaturatingDiv => call("saturating_divide"),
        Binary::Shl => call("shift_left"),
        Binary::Shr => call("shift_right"),
        Binary::RotateLeft => call("rotate_left"),
        Binary::RotateRight => call("rotate_right"),
        Binary::And => infix("&"),
        Binary::Or => infix("|"),
        Binary::Xor => infix("^"),
        Binary::Eq => infix("=="),
        Binary::Ne => infix("!="),
        Binary::Lt => infix("<"),
        Binary::Le => infix("<="),
        Binary::Gt => infix(">"),
        Binary::Ge => infix(">="),
    }
}

pub(super) fn ternary(operation: Ternary, [first, second, third]: [usize; 3]) -> String {
    let name = match operation {
        Ternary::Clamp => "clamp",
        Ternary::MulAdd => "multiply_add",
    };
    format!("scalar::{name}(v{first}, v{second}, v{third})")
}

/// A float of 16 bits is converted by way of `f32`.
pub(super) fn cast(source: usize, from: Type, to: Type) -> String {
    let source = match from {
        _ if from == to => return format!("v{source}"),
        Type::Number(half) if from.is_half() => format!("scalar::from_{half}(v{source})"),
        _ => format!("v{source}"),
    };
    match to {
        Type::Number(half) if to.is_half() => {
            format!("scalar::to_{half}(scalar::cast<float>({source}))")
        }
        _ => format!("scalar::cast<{}>({source})", type_name(to)),
    }
}

pub(super) fn reinterpret(source: usize, from: Type, to: Type) -> String {
    let bits = match from {
        _ if from.is_half() => format!("v{source}.units[0]"),
        _ if from.is_float() => format!("scalar::to_bits(v{source})"),
        _ => format!("v{source}"),
    };
    match to.is_half() {
        true => format!("{}{{{{scalar::u16({bits})}}}}", record_name(2, unit_bytes(2))),
        false => format!("scalar::from_bits<{}>({bits})", type_name(to)),
    }
}

/// `None` if the type has no NaNs.
pub(super) fn canonical(value: usize, of: Type) -> Option<String> {
    match of {
        Type::Number(half) if of.is_half() => {
            Some(format!("scalar::to_{half}(scalar::from_{half}(v{value}))"))
        }
        _ => of.is_float().then(|| format!("scalar::canonical(v{value})")),
    }
}
