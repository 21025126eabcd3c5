//! The steps that a program is made of.

use super::{Atomic, Binary, Routine, Ternary, Unary};
use crate::base::{HasScalar, Scalar, ScalarKind};
use std::any::TypeId;
use std::sync::atomic::Ordering;

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    Number(Scalar),
    /// A struct, an array or a tuple, of this many bytes. The bytes are untyped: a field becomes a
    /// number or a `bool` only when it is loaded.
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

/// The object that a `Load` reads from, or that a `Store` or an `Atomic` writes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Root {
    Parameter(usize),
    Value(usize),
    /// `tables[table][index]`, where `index` is a value's number. Out of range, it has zero bits.
    TableItem {
        table: usize,
        index: usize,
    },
}

/// A run-time check on values, which are given by number. If it does not hold, the item fails.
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
    /// The `bool` is false. The host sets it if it divided by zero while evaluating a capture.
    CapturedQuotient(usize),
    Assertion {
        condition: usize,
        number: usize,
    },
    /// No item has failed yet. A failed item yields zero bits, on which a loop might never end.
    NoEarlierFailure,
}

/// One instruction of a program. The steps from `Literal` to `For` each define a value. Values are
/// numbered from 0 in program order, and operands are those numbers. A value has zero bits until
/// its step has run.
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
    /// Calls a helper, with the `Argument` and `TableArgument` steps just before this one.
    Call(&'static Routine),
    /// A method on a number in a `mut` table. Its `Argument` steps come before its subscripts.
    Atomic {
        method: Atomic,
        ordering: Ordering,
        of: Type,
        on: Root,
        offset: usize,
    },
    /// A copy of a value. Only this, `Zeroed` and `Borrowed` can be assigned or stored to.
    Variable(usize),
    Zeroed(Type),
    /// In a helper: the caller's variable, which is passed as this parameter.
    Borrowed {
        of: Type,
        parameter: usize,
    },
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
    TableArgument(usize),
    Assign {
        variable: usize,
        source: usize,
    },
    /// Writes `source` into a variable or a `mut` table at `offset` bytes, plus the subscripts just
    /// before this step.
    Store {
        to: Root,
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
    /// The operand is the nesting depth of the target loop: 0 is the outermost.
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
                | Self::Atomic { .. }
                | Self::Borrowed { .. }
                | Self::Variable(_)
                | Self::Zeroed(_)
                | Self::For { .. }
        )
    }
}
