//! The steps that a program is made of.

use super::{Binary, Routine, Ternary, Unary};
use crate::base::{HasScalar, Scalar, ScalarKind};
use std::any::TypeId;

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    Number(Scalar),
    /// A struct, an array or a tuple, of this many bytes. They may hold any bits, as a number or a
    /// `bool` gets its type only when it is loaded.
    Record(usize),
}

impl Type {
    pub(crate) const USIZE: Self = Self::Number(usize::SCALAR);
    pub(crate) const U32: Self = Self::Number(u32::SCALAR);

    pub(crate) fn of<T: 'static>() -> Self {
        Self::primitive(TypeId::of::<T>()).unwrap_or(Self::Record(size_of::<T>()))
    }

    fn primitive(id: TypeId) -> Option<Self> {
        macro_rules! try_numbers {
            ($($number:ty),*) => {$(
                if id == TypeId::of::<$number>() {
                    return Some(Self::Number(<$number>::SCALAR));
                }
            )*};
        }
        try_numbers!(f32, u32, usize, i32, u64, f64, i64, u8, u16, u128, i8, i16, i128, isize);
        #[cfg(feature = "half")]
        try_numbers!(half::f16, half::bf16);
        (id == TypeId::of::<bool>()).then_some(Self::Bool)
    }

    pub(crate) fn bytes(self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Number(scalar) => scalar.bytes,
            Self::Record(bytes) => bytes,
        }
    }

    /// How many 64-bit words a literal or a capture takes, the less significant first.
    pub(crate) fn words(self) -> usize {
        self.bytes().div_ceil(size_of::<u64>())
    }

    /// `f32` or `f64`.
    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::Number(Scalar { kind: ScalarKind::Float, bytes: 4 | 8 }))
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self, Self::Number(Scalar { kind: ScalarKind::Unsigned | ScalarKind::Signed, .. }))
    }

    /// `f16` or `bf16`, which are only converted.
    pub(crate) fn is_half(self) -> bool {
        matches!(self, Self::Number(_)) && !self.is_arithmetic()
    }

    pub(crate) fn is_arithmetic(self) -> bool {
        self.is_integer() || self.is_float()
    }
}

/// What a load reads a part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Root {
    Parameter(usize),
    Value(usize),
    /// The item at a value, of the table with this number. Out of range, it has zero bits.
    TableItem {
        table: usize,
        index: usize,
    },
}

/// What must hold of some values for a function to go on. Otherwise the item fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Requirement {
    /// The index is below `len`.
    InArray {
        index: usize,
        len: usize,
        is_captured: bool,
    },
    InTable {
        table: usize,
        index: usize,
    },
    /// The value is a float, or is not zero.
    Divisor(usize),
    /// The integer is at least 1.
    Logarithm(usize),
    /// The `bool` is false. It is true if making a capture took a division by zero.
    CapturedQuotient(usize),
    Assertion {
        condition: usize,
        number: usize,
    },
    /// No item has failed yet. A loop might never end on the zero bits that one yields.
    NoEarlierFailure,
}

/// The steps from `Literal` to `For` each define a value. Values are numbered in that order, from
/// 0, and operands are such numbers. A value has zero bits until its step has run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Step {
    /// The next words of the literals, which are compiled into the kernel.
    Literal(Type),
    /// The next words of the captures, which are passed to the kernel.
    Capture(Type),
    /// The part of `from` at `offset` bytes, plus the subscripts just before this step.
    Load {
        of: Type,
        from: Root,
        offset: usize,
    },
    TableLen(usize),
    Unary(Unary, usize),
    Binary(Binary, usize, usize),
    Ternary(Ternary, usize, usize, usize),
    Cast(usize, Type),
    /// The same bits, as a number of another type.
    Reinterpret(usize, Type),
    /// An array of copies of a value.
    Repeat(usize, Type),
    /// Takes the arguments just before this step.
    Call(&'static Routine),
    /// A copy of a value. Only this and `Zeroed` can be assigned or stored to.
    Variable(usize),
    Zeroed(Type),
    /// Opens a loop over a range, and defines its counter.
    For {
        start: usize,
        end: usize,
        is_inclusive: bool,
        is_reversed: bool,
    },

    /// Moves the next `Load` or `Store` by `index` times `stride` bytes, in an array of `len`
    /// items. Out of range, the load gives zero bits and the store does nothing, so memory is safe
    /// even without the `Require` that the macro puts before it.
    Subscript {
        index: usize,
        stride: usize,
        len: usize,
        is_captured: bool,
    },
    Require(Requirement),
    Argument(usize),
    Assign {
        variable: usize,
        source: usize,
    },
    /// The reverse of `Load`.
    Store {
        variable: usize,
        offset: usize,
        source: usize,
    },
    /// Replaces a value, if it is a NaN, with the canonical one.
    Canonicalize(usize),
    If(usize),
    Else,
    Loop,
    /// Closes an `If`, a `Loop` or a `For`.
    End,
    /// Names an open loop by how many loops are around that one.
    Break(usize),
    Continue(usize),
    Return(usize),
}

impl Step {
    pub(crate) fn defines_value(self) -> bool {
        matches!(
            self,
            Self::Literal(_)
                | Self::Capture(_)
                | Self::Load { .. }
                | Self::TableLen(_)
                | Self::Unary(..)
                | Self::Binary(..)
                | Self::Ternary(..)
                | Self::Cast(..)
                | Self::Reinterpret(..)
                | Self::Repeat(..)
                | Self::Call(_)
                | Self::Variable(_)
                | Self::Zeroed(_)
                | Self::For { .. }
        )
    }
}
