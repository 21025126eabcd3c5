//! The operations on primitives, and the types that each takes and yields.

use super::Type;
use crate::base::{Scalar, ScalarKind};

/// An operation on one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Unary {
    Neg,
    Not,
    Abs,
    UnsignedAbs,
    Signum,
    Sqrt,
    Floor,
    Ceil,
    Round,
    Trunc,
    Fract,
    Recip,
    IsNan,
    IsFinite,
    LeadingZeros,
    TrailingZeros,
    CountOnes,
    Log2,
    ReverseBits,
    SwapBytes,
    SaturatingNeg,
    SaturatingAbs,
}

/// An operation on two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    DivEuclid,
    RemEuclid,
    Min,
    Max,
    CopySign,
    DivCeil,
    AbsDiff,
    Pow,
    Powi,
    SaturatingAdd,
    SaturatingSub,
    SaturatingMul,
    SaturatingDiv,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    RotateLeft,
    RotateRight,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

/// An operation on three values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ternary {
    Clamp,
    MulAdd,
}

impl Unary {
    pub(super) fn result(self, operand: Type) -> Option<Type> {
        use Unary::*;
        match self {
            Neg | Abs | Signum => operand.is_arithmetic().then_some(operand),
            UnsignedAbs => unsigned(operand),
            Not => is_bitwise(operand).then_some(operand),
            Sqrt | Floor | Ceil | Round | Trunc | Fract | Recip => {
                operand.is_float().then_some(operand)
            }
            IsNan | IsFinite => operand.is_float().then_some(Type::Bool),
            LeadingZeros | TrailingZeros | CountOnes | Log2 => {
                operand.is_integer().then_some(Type::U32)
            }
            ReverseBits | SwapBytes | SaturatingNeg | SaturatingAbs => {
                operand.is_integer().then_some(operand)
            }
        }
    }
}

impl Binary {
    pub(super) fn result(self, left: Type, right: Type) -> Option<Type> {
        use Binary::*;
        let both = |supports: fn(Type) -> bool| (left == right && supports(left)).then_some(left);
        match self {
            Add | Sub | Mul | Div | Rem | DivEuclid | RemEuclid | Min | Max => {
                both(Type::is_arithmetic)
            }
            CopySign => both(Type::is_float),
            DivCeil | SaturatingAdd | SaturatingSub | SaturatingMul | SaturatingDiv => {
                both(Type::is_integer)
            }
            AbsDiff => both(Type::is_integer).and_then(unsigned),
            Pow => (left.is_integer() && right == Type::U32).then_some(left),
            Powi => (left.is_float() && right == Type::of::<i32>()).then_some(left),
            And | Or | Xor => both(is_bitwise),
            Shl | Shr | RotateLeft | RotateRight => {
                (left.is_integer() && right.is_integer()).then_some(left)
            }
            Eq | Ne | Lt | Le | Gt | Ge => both(is_ordered).and(Some(Type::Bool)),
        }
    }
}

impl Ternary {
    pub(super) fn result(self, [first, second, third]: [Type; 3]) -> Option<Type> {
        let supports = match self {
            Self::Clamp => first.is_arithmetic(),
            Self::MulAdd => first.is_float(),
        };
        (supports && first == second && first == third).then_some(first)
    }
}

pub(super) fn cast(source: Type, target: Type) -> Option<Type> {
    let is_defined = matches!(
        (source, target),
        (Type::Bool, Type::Bool) | (Type::Bool | Type::Number(_), Type::Number(_))
    );
    is_defined.then_some(target)
}

pub(super) fn reinterpret(source: Type, target: Type) -> Option<Type> {
    let are_numbers = matches!((source, target), (Type::Number(_), Type::Number(_)));
    (are_numbers && source.bytes() == target.bytes()).then_some(target)
}

/// The unsigned integer of the same width, if `of` is an integer.
fn unsigned(of: Type) -> Option<Type> {
    let scalar = Scalar { kind: ScalarKind::Unsigned, bytes: of.bytes() };
    of.is_integer().then_some(Type::Number(scalar))
}

fn is_bitwise(of: Type) -> bool {
    of == Type::Bool || of.is_integer()
}

fn is_ordered(of: Type) -> bool {
    of == Type::Bool || of.is_arithmetic()
}
