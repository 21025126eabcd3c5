//! The steps that a program is made of.

use crate::base::{Scalar, ScalarKind};

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    Number(Scalar),
}

impl Type {
    pub(crate) fn bytes(self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Number(scalar) => scalar.bytes,
        }
    }

    /// How many 64-bit words a capture takes, the less significant first.
    pub(crate) fn words(self) -> usize {
        self.bytes().div_ceil(size_of::<u64>())
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::Number(Scalar { kind: ScalarKind::Float, .. }))
    }

    pub(crate) fn is_integer(self) -> bool {
        self != Self::Bool && !self.is_float()
    }
}

/// An operation on one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Unary {
    Neg,
    Not,
    Abs,
    Sqrt,
    IsNan,
    ToBits,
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
    Min,
    Max,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

/// The steps from `Literal` to `Variable` each define a value. Values are numbered in that order,
/// from 0, and operands are such numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Step {
    /// A value that is compiled into the kernel.
    #[non_exhaustive]
    Literal {
        of: Type,
        bits: u128,
    },
    /// A value that is passed to the kernel. In a `Tree`, its bits are 0.
    #[non_exhaustive]
    Capture {
        of: Type,
        bits: u128,
    },
    /// A field of a parameter, at `offset` bytes plus the subscripts just before this step.
    Load {
        of: Type,
        parameter: usize,
        offset: usize,
    },
    Unary(Unary, usize),
    Binary(Binary, usize, usize),
    Cast(usize, Type),
    /// A copy of a value, which `Assign` may replace.
    Variable(usize),

    /// Moves the next `Load` by `index` times `stride` bytes, in an array of `len` items.
    Subscript {
        index: usize,
        stride: usize,
        len: usize,
    },
    Assign {
        variable: usize,
        source: usize,
    },
    /// Replaces a value, if it is a NaN, with the canonical one.
    Canonicalize(usize),
    If(usize),
    Else,
    End,
}
