//! What each operation means on the host. `cpp/jit/scalar_ops.cuh` is its twin.
//!
//! No operation panics or depends on the build profile. All are inlined even without optimisation,
//! so that a comparator stays one function.

use crate::base::HasScalar;
use crate::base::program::Type;
use std::ops::{BitAnd, BitOr, BitXor, Not};

/// Seals [`Primitive`], and with it the traits below.
pub trait Sealed {}

/// Defines methods that are one expression each.
macro_rules! methods {
    ($($name:ident $(<$generic:ident: $bound:ident>)? ($($input:tt)*) -> $output:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name $(<$generic: $bound>)? ($($input)*) -> $output {
            $body
        }
    )*};
}

/// The type of any value in a `device_fn!`.
#[diagnostic::on_unimplemented(
    message = "`device_fn!` cannot compute with `{Self}`",
    label = "not an integer, `f32`, `f64` or `bool`",
    note = "name a field or an element, or compare tuples of them: `(a.x, a.y) < (b.x, b.y)`"
)]
pub trait Primitive: Sealed + Copy + PartialOrd {
    const TYPE: Type;

    /// The bits, of which those past the type's width have no meaning.
    fn bits(self) -> u128;

    methods! {
        canonical(self) -> Self = self;
        equal(self, other: Self) -> bool = self == other;
        not_equal(self, other: Self) -> bool = self != other;
        less(self, other: Self) -> bool = self < other;
        less_or_equal(self, other: Self) -> bool = self <= other;
        greater(self, other: Self) -> bool = self > other;
        greater_or_equal(self, other: Self) -> bool = self >= other;
    }
}

/// A primitive or a reference to one. With `T` as a parameter, rustc can still infer the type of a
/// captured `let n = 10` from its use.
#[diagnostic::on_unimplemented(
    message = "`device_fn!` cannot capture `{Self}`",
    label = "not a primitive of the type that is needed here"
)]
pub trait Operand<T> {
    fn get(self) -> T;
}

impl<T: Primitive> Operand<T> for T {
    methods!(get(self) -> T = self;);
}

impl<T: Primitive> Operand<T> for &T {
    methods!(get(self) -> T = *self;);
}

#[diagnostic::on_unimplemented(message = "this operation needs a number, and `{Self}` is none")]
pub trait Number: Primitive {
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn div(self, other: Self) -> Self;
    fn rem(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
}

#[diagnostic::on_unimplemented(message = "this operation needs a sign, and `{Self}` has none")]
pub trait Signed: Number {
    fn neg(self) -> Self;
    fn abs(self) -> Self;
}

#[diagnostic::on_unimplemented(message = "this operation needs an integer or a bool, not `{Self}`")]
pub trait Bitwise:
    Primitive
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
{
    methods! {
        and(self, other: Self) -> Self = self & other;
        or(self, other: Self) -> Self = self | other;
        xor(self, other: Self) -> Self = self ^ other;
        not(self) -> Self = !self;
    }
}

#[diagnostic::on_unimplemented(message = "this operation needs an integer, not `{Self}`")]
pub trait Integer: Number {
    fn wrapping_shl(self, amount: u32) -> Self;
    fn wrapping_shr(self, amount: u32) -> Self;
    fn wrapping_neg(self) -> Self;

    methods! {
        shl<Amount: Integer>(self, amount: Amount) -> Self = self.wrapping_shl(amount.bits() as u32);
        shr<Amount: Integer>(self, amount: Amount) -> Self = self.wrapping_shr(amount.bits() as u32);
        wrapping_add(self, other: Self) -> Self = self.add(other);
        wrapping_sub(self, other: Self) -> Self = self.sub(other);
        wrapping_mul(self, other: Self) -> Self = self.mul(other);
        wrapping_div(self, other: Self) -> Self = self.div(other);
        wrapping_rem(self, other: Self) -> Self = self.rem(other);
    }

    #[inline(always)]
    fn wrapping_abs(self) -> Self
    where
        Self: Signed,
    {
        self.abs()
    }
}

#[diagnostic::on_unimplemented(message = "this method needs `f32` or `f64`, not `{Self}`")]
pub trait Float: Signed {
    type Bits: Integer;
    fn sqrt(self) -> Self;
    fn is_nan(self) -> bool;
    fn to_bits(self) -> Self::Bits;
}

impl Sealed for bool {}
impl Bitwise for bool {}
impl Primitive for bool {
    const TYPE: Type = Type::Bool;
    methods!(bits(self) -> u128 = self.into(););
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Sealed for $integer {}
        impl Bitwise for $integer {}
        impl Primitive for $integer {
            const TYPE: Type = Type::Number(Self::SCALAR);
            methods!(bits(self) -> u128 = self as u128;);
        }
        impl Number for $integer {
            methods! {
                add(self, other: Self) -> Self = self.wrapping_add(other);
                sub(self, other: Self) -> Self = self.wrapping_sub(other);
                mul(self, other: Self) -> Self = self.wrapping_mul(other);
                div(self, other: Self) -> Self = if other == 0 { 0 } else { self.wrapping_div(other) };
                rem(self, other: Self) -> Self = if other == 0 { self } else { self.wrapping_rem(other) };
                min(self, other: Self) -> Self = Ord::min(self, other);
                max(self, other: Self) -> Self = Ord::max(self, other);
            }
        }
        impl Integer for $integer {
            methods! {
                wrapping_shl(self, amount: u32) -> Self = self.wrapping_shl(amount);
                wrapping_shr(self, amount: u32) -> Self = self.wrapping_shr(amount);
                wrapping_neg(self) -> Self = self.wrapping_neg();
            }
        }
    )*};
}
integers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);

macro_rules! signed_integers {
    ($($integer:ty),*) => {$(
        impl Signed for $integer {
            methods! {
                neg(self) -> Self = self.wrapping_neg();
                abs(self) -> Self = self.wrapping_abs();
            }
        }
    )*};
}
signed_integers!(i8, i16, i32, i64, i128, isize);

macro_rules! floats {
    ($($float:ty: $bits:ty = $canonical_nan:literal),*) => {$(
        impl Sealed for $float {}
        impl Primitive for $float {
            const TYPE: Type = Type::Number(Self::SCALAR);
            methods! {
                bits(self) -> u128 = self.to_bits().into();
                // Were the constant visible, LLVM could take one NaN for another and drop the test.
                canonical(self) -> Self = if self.is_nan() {
                    std::hint::black_box(Self::from_bits($canonical_nan))
                } else {
                    self
                };
            }
        }
        impl Number for $float {
            methods! {
                add(self, other: Self) -> Self = self + other;
                sub(self, other: Self) -> Self = self - other;
                mul(self, other: Self) -> Self = self * other;
                div(self, other: Self) -> Self = self / other;
                rem(self, other: Self) -> Self = self % other;
                // std's may return either zero, and its treatment of signalling NaNs varies.
                min(self, other: Self) -> Self = if self == other {
                    Self::from_bits(self.to_bits() | other.to_bits())
                } else if self < other || other.is_nan() {
                    self
                } else {
                    other
                };
                max(self, other: Self) -> Self = -Number::min(-self, -other);
            }
        }
        impl Signed for $float {
            methods! {
                neg(self) -> Self = -self;
                abs(self) -> Self = self.abs();
            }
        }
        impl Float for $float {
            type Bits = $bits;
            methods! {
                sqrt(self) -> Self = self.sqrt();
                is_nan(self) -> bool = self.is_nan();
                to_bits(self) -> $bits = self.to_bits();
            }
        }
    )*};
}
floats!(f32: u32 = 0x7fc0_0000, f64: u64 = 0x7ff8_0000_0000_0000);
