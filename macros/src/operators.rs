//! The operators and methods of the subset.

use syn::{BinOp, Error, Ident, Result};

/// One operation, as both sides name it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Operator {
    /// The trait in `thrustle` that says which types have it.
    pub(crate) class: &'static str,
    /// The function of that trait that the host runs.
    pub(crate) method: &'static str,
    /// The variant of `Unary`, `Binary` or `Ternary` that the device runs. Without one, the device
    /// calls the same function of the crate's as the host.
    pub(crate) variant: Option<&'static str>,
    pub(crate) nans: Nans,
}

impl Operator {
    /// Whether it fails on integers if its second operand is zero.
    pub(crate) fn divides(self) -> bool {
        matches!(
            self.variant,
            Some("Div" | "Rem" | "DivEuclid" | "RemEuclid" | "DivCeil" | "SaturatingDiv")
        )
    }
}

/// What an operation on floats does about the bits of a NaN.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Nans {
    /// Its result is the same for every NaN, and has definite bits.
    Ignored,
    /// It may yield a NaN whose sign and payload Rust leaves open.
    Made,
    /// It changes only the sign of its first operand.
    Kept,
}

const fn plain(class: &'static str, method: &'static str, variant: &'static str) -> Operator {
    Operator { class, method, variant: Some(variant), nans: Nans::Ignored }
}

const fn computing(class: &'static str, method: &'static str, variant: &'static str) -> Operator {
    Operator { nans: Nans::Made, ..plain(class, method, variant) }
}

const fn on_sign(class: &'static str, method: &'static str, variant: &'static str) -> Operator {
    Operator { nans: Nans::Kept, ..plain(class, method, variant) }
}

const fn elementary(method: &'static str) -> Operator {
    Operator { class: "Float", method, variant: None, nans: Nans::Made }
}

pub(crate) const NEGATE: Operator = on_sign("Signed", "neg", "Neg");
pub(crate) const NOT: Operator = plain("Bitwise", "not", "Not");
pub(crate) const AND: Operator = plain("Bitwise", "and", "And");
pub(crate) const OR: Operator = plain("Bitwise", "or", "Or");
pub(crate) const ILOG2: Operator = plain("Integer", "ilog2", "Log2");
pub(crate) const EQUAL: Operator = plain("Primitive", "equal", "Eq");
pub(crate) const NOT_EQUAL: Operator = plain("Primitive", "not_equal", "Ne");
pub(crate) const LESS: Operator = plain("Primitive", "less", "Lt");
pub(crate) const AT_MOST: Operator = plain("Primitive", "less_or_equal", "Le");
pub(crate) const GREATER: Operator = plain("Primitive", "greater", "Gt");
pub(crate) const AT_LEAST: Operator = plain("Primitive", "greater_or_equal", "Ge");

/// The operators that could overflow or panic in plain Rust.
pub(crate) fn arithmetic(token: &BinOp) -> Option<Operator> {
    Some(match token {
        BinOp::Add(_) => computing("Number", "add", "Add"),
        BinOp::Sub(_) => computing("Number", "sub", "Sub"),
        BinOp::Mul(_) => computing("Number", "mul", "Mul"),
        BinOp::Div(_) => computing("Number", "div", "Div"),
        BinOp::Rem(_) => computing("Number", "rem", "Rem"),
        BinOp::Shl(_) => plain("Integer", "shl", "Shl"),
        BinOp::Shr(_) => plain("Integer", "shr", "Shr"),
        _ => return None,
    })
}

pub(crate) fn arithmetic_or_bitwise(token: &BinOp) -> Option<Operator> {
    match token {
        BinOp::BitAnd(_) => Some(AND),
        BinOp::BitOr(_) => Some(OR),
        BinOp::BitXor(_) => Some(plain("Bitwise", "xor", "Xor")),
        _ => arithmetic(token),
    }
}

/// The operator in `+=` or one of its kin.
pub(crate) fn compound(token: &BinOp) -> Option<Operator> {
    arithmetic_or_bitwise(&match token {
        BinOp::AddAssign(_) => BinOp::Add(Default::default()),
        BinOp::SubAssign(_) => BinOp::Sub(Default::default()),
        BinOp::MulAssign(_) => BinOp::Mul(Default::default()),
        BinOp::DivAssign(_) => BinOp::Div(Default::default()),
        BinOp::RemAssign(_) => BinOp::Rem(Default::default()),
        BinOp::ShlAssign(_) => BinOp::Shl(Default::default()),
        BinOp::ShrAssign(_) => BinOp::Shr(Default::default()),
        BinOp::BitAndAssign(_) => BinOp::BitAnd(Default::default()),
        BinOp::BitOrAssign(_) => BinOp::BitOr(Default::default()),
        BinOp::BitXorAssign(_) => BinOp::BitXor(Default::default()),
        _ => return None,
    })
}

/// A comparison, after the one that decides it early at a tuple's leading scalars.
pub(crate) fn comparison(token: &BinOp) -> Option<[Operator; 2]> {
    Some(match token {
        BinOp::Eq(_) => [EQUAL, EQUAL],
        BinOp::Ne(_) => [NOT_EQUAL, NOT_EQUAL],
        BinOp::Lt(_) => [LESS, LESS],
        BinOp::Gt(_) => [GREATER, GREATER],
        BinOp::Le(_) => [LESS, AT_MOST],
        BinOp::Ge(_) => [GREATER, AT_LEAST],
        _ => return None,
    })
}

/// Each with the number of its arguments after the receiver.
const METHODS: &[(Operator, usize)] = &[
    (computing("Number", "min", "Min"), 1),
    (computing("Number", "max", "Max"), 1),
    (computing("Number", "clamp", "Clamp"), 2),
    (computing("Number", "div_euclid", "DivEuclid"), 1),
    (computing("Number", "rem_euclid", "RemEuclid"), 1),
    (on_sign("Signed", "abs", "Abs"), 0),
    (computing("Signed", "signum", "Signum"), 0),
    (computing("Float", "sqrt", "Sqrt"), 0),
    (computing("Float", "floor", "Floor"), 0),
    (computing("Float", "ceil", "Ceil"), 0),
    (computing("Float", "round", "Round"), 0),
    (computing("Float", "trunc", "Trunc"), 0),
    (computing("Float", "fract", "Fract"), 0),
    (computing("Float", "recip", "Recip"), 0),
    (computing("Float", "powi", "Powi"), 1),
    (computing("Float", "mul_add", "MulAdd"), 2),
    (on_sign("Float", "copysign", "CopySign"), 1),
    (plain("Float", "is_nan", "IsNan"), 0),
    (plain("Float", "is_finite", "IsFinite"), 0),
    (elementary("exp"), 0),
    (elementary("exp2"), 0),
    (elementary("exp_m1"), 0),
    (elementary("ln"), 0),
    (elementary("log2"), 0),
    (elementary("log10"), 0),
    (elementary("ln_1p"), 0),
    (elementary("powf"), 1),
    (elementary("cbrt"), 0),
    (elementary("hypot"), 1),
    (elementary("sin"), 0),
    (elementary("cos"), 0),
    (elementary("tan"), 0),
    (elementary("asin"), 0),
    (elementary("acos"), 0),
    (elementary("atan"), 0),
    (elementary("atan2"), 1),
    (elementary("tanh"), 0),
    (plain("Integer", "div_ceil", "DivCeil"), 1),
    (plain("Integer", "pow", "Pow"), 1),
    (plain("Integer", "abs_diff", "AbsDiff"), 1),
    (plain("Integer", "unsigned_abs", "UnsignedAbs"), 0),
    (plain("Integer", "leading_zeros", "LeadingZeros"), 0),
    (plain("Integer", "trailing_zeros", "TrailingZeros"), 0),
    (plain("Integer", "count_ones", "CountOnes"), 0),
    (ILOG2, 0),
    (plain("Integer", "rotate_left", "RotateLeft"), 1),
    (plain("Integer", "rotate_right", "RotateRight"), 1),
    (plain("Integer", "reverse_bits", "ReverseBits"), 0),
    (plain("Integer", "swap_bytes", "SwapBytes"), 0),
    (plain("Integer", "saturating_add", "SaturatingAdd"), 1),
    (plain("Integer", "saturating_sub", "SaturatingSub"), 1),
    (plain("Integer", "saturating_mul", "SaturatingMul"), 1),
    (plain("Integer", "saturating_div", "SaturatingDiv"), 1),
    (plain("Integer", "saturating_neg", "SaturatingNeg"), 0),
    (plain("Integer", "saturating_abs", "SaturatingAbs"), 0),
    (plain("Integer", "wrapping_add", "Add"), 1),
    (plain("Integer", "wrapping_sub", "Sub"), 1),
    (plain("Integer", "wrapping_mul", "Mul"), 1),
    (plain("Integer", "wrapping_div", "Div"), 1),
    (plain("Integer", "wrapping_rem", "Rem"), 1),
    (plain("Integer", "wrapping_shl", "Shl"), 1),
    (plain("Integer", "wrapping_shr", "Shr"), 1),
    (plain("Integer", "wrapping_neg", "Neg"), 0),
    (plain("Integer", "wrapping_abs", "Abs"), 0),
];

/// The method called `name`, and the number of its arguments after the receiver.
pub(crate) fn method(name: &Ident) -> Result<(Operator, usize)> {
    let found = METHODS.iter().find(|(operator, _)| name == operator.method);
    found.copied().ok_or_else(|| {
        let advice = advice(&name.to_string());
        Error::new(name.span(), format!("`device_fn!` has no `{name}`: {advice}"))
    })
}

fn advice(method: &str) -> String {
    match method {
        _ if method.ends_with("cmp") => {
            "a comparator returns a bool, so write `a.x < b.x`, or `(a.x, a.y) < (b.x, b.y)` for \
             several fields"
        }
        "iter" | "into_iter" | "map" | "contains" => "loop over the indices, with `for i in 0..n`",
        "get" => "write `if i < x.len() { x[i] } else { .. }`",
        "is_empty" => "write `len() == 0`",
        "clone" => "values are copied without it",
        _ => {
            let names: Vec<_> = METHODS.iter().map(|(operator, _)| operator.method).collect();
            return format!(
                "write it as a free function, and mark that `#[thrustle::device]`. The methods are \
                 len, into, to_bits, to_f32, {}",
                names.join(", ")
            );
        }
    }
    .into()
}
