//! Bounds for a [`device_fn!`](crate::device_fn) in code that is generic over a number's type.
//!
//! ```
//! use thrustle::primitive::Signed;
//! use thrustle::{Sort, device_fn};
//!
//! fn by_magnitude<T: Signed>() -> Sort<'static, T> {
//!     Sort::by(device_fn!(|a: &T, b: &T| a.abs() < b.abs()))
//! }
//!
//! let mut keys = [-3, 1, -2];
//! by_magnitude().keys(&mut thrustle::Host::new(), &mut keys)?;
//! assert_eq!(keys, [1, -2, -3]);
//! # thrustle::Result::Ok(())
//! ```
//!
//! The traits are sealed, and have no public items. A literal cannot have a generic type, so
//! capture such constants.

// The hidden functions define each operation on the host, and `cpp/terms/scalar_ops.cuh` must match
// them. None panics or depends on the build profile: where an operation fails, its result is
// unused. All are inlined even in debug builds, so that a comparator stays one function. None takes
// `self`, so these bounds add no methods to a user's type.

use super::elementary::{Elementary, double, single};
use super::helper::Helper;
use super::opaque;
use crate::base::Element;
pub(super) use sealed::HasBits;
use sealed::Sealed;
use std::ops::{BitAnd, BitOr, BitXor, Not};

mod sealed {
    pub trait Sealed {}

    #[diagnostic::on_unimplemented(message = "this needs a float, not `{Self}`")]
    pub trait HasBits: bytemuck::Pod {
        type Bits: super::Integer + bytemuck::Pod;
    }
}

/// Declares hidden functions, or defines them as one expression each.
macro_rules! operations {
    ($($name:ident($($input:tt)*) -> $output:ty;)*) => {$(
        #[doc(hidden)]
        fn $name($($input)*) -> $output;
    )*};
    ($($name:ident $(<$generic:ident: $bound:ident>)? ($($input:tt)*) -> $output:ty $(where Self: $own:ident)? = $body:expr;)*) => {$(
        #[doc(hidden)]
        #[inline(always)]
        fn $name $(<$generic: $bound>)? ($($input)*) -> $output $(where Self: $own)? {
            $body
        }
    )*};
}

/// Defines functions that are std's methods of the same names.
macro_rules! as_in_std {
    ($($name:ident($($argument:ident: $of:ty),*) -> $output:ty;)*) => {
        operations!($($name(x: Self $(, $argument: $of)*) -> $output = x.$name($($argument),*);)*);
    };
}

/// An integer, `f32`, `f64` or `bool`: what can be compared.
#[diagnostic::on_unimplemented(
    message = "`device_fn!` cannot compute with `{Self}`",
    label = "not an integer, `f32`, `f64` or `bool`",
    note = "name a field or an element, or compare tuples of them: `(a.x, a.y) < (b.x, b.y)`"
)]
pub trait Primitive: Sealed + Copy + PartialOrd + Send + Sync + 'static {
    operations! {
        canonical(x: Self) -> Self = x;
        canonical_by_branch(x: Self) -> Self = x;
        equal(x: Self, y: Self) -> bool = x == y;
        not_equal(x: Self, y: Self) -> bool = x != y;
        less(x: Self, y: Self) -> bool = x < y;
        less_or_equal(x: Self, y: Self) -> bool = x <= y;
        greater(x: Self, y: Self) -> bool = x > y;
        greater_or_equal(x: Self, y: Self) -> bool = x >= y;
    }
}

/// An integer, `f32` or `f64`: what has arithmetic, `min`, `max` and `clamp`.
#[diagnostic::on_unimplemented(message = "this operation needs a number, and `{Self}` is none")]
pub trait Number: Primitive + Element {
    operations! {
        add(x: Self, y: Self) -> Self;
        sub(x: Self, y: Self) -> Self;
        mul(x: Self, y: Self) -> Self;
        div(x: Self, y: Self) -> Self;
        rem(x: Self, y: Self) -> Self;
        div_euclid(x: Self, y: Self) -> Self;
        rem_euclid(x: Self, y: Self) -> Self;
        min(x: Self, y: Self) -> Self;
        max(x: Self, y: Self) -> Self;
        is_integer_zero(x: Self) -> bool;
    }
    operations! {
        clamp(x: Self, low: Self, high: Self) -> Self = {
            let raised = if x < low { low } else { x };
            if raised > high { high } else { raised }
        };
    }
}

/// A signed integer, `f32` or `f64`: what has `-x`, `abs` and `signum`.
#[diagnostic::on_unimplemented(message = "this operation needs a sign, and `{Self}` has none")]
pub trait Signed: Number {
    operations! {
        neg(x: Self) -> Self;
        abs(x: Self) -> Self;
        signum(x: Self) -> Self;
    }
}

/// An integer or `bool`: what has `&`, `|`, `^` and `!`.
#[diagnostic::on_unimplemented(message = "this operation needs an integer or a bool, not `{Self}`")]
pub trait Bitwise:
    Primitive
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
{
    operations! {
        and(x: Self, y: Self) -> Self = x & y;
        or(x: Self, y: Self) -> Self = x | y;
        xor(x: Self, y: Self) -> Self = x ^ y;
        not(x: Self) -> Self = !x;
    }
}

/// An integer of up to 128 bits.
#[diagnostic::on_unimplemented(message = "this operation needs an integer, not `{Self}`")]
pub trait Integer: Number + Bitwise {
    /// The unsigned integer of the same width.
    #[doc(hidden)]
    type Unsigned: Integer;

    operations! {
        low_bits(x: Self) -> u32;
        leading_zeros(x: Self) -> u32;
        trailing_zeros(x: Self) -> u32;
        count_ones(x: Self) -> u32;
        ilog2(x: Self) -> u32;
        reverse_bits(x: Self) -> Self;
        swap_bytes(x: Self) -> Self;
        pow(x: Self, exponent: u32) -> Self;
        abs_diff(x: Self, y: Self) -> Self::Unsigned;
        rotate_left(x: Self, amount: u32) -> Self;
        rotate_right(x: Self, amount: u32) -> Self;
        wrapping_shl(x: Self, amount: u32) -> Self;
        wrapping_shr(x: Self, amount: u32) -> Self;
        wrapping_neg(x: Self) -> Self;
        div_ceil(x: Self, y: Self) -> Self;
        saturating_add(x: Self, y: Self) -> Self;
        saturating_sub(x: Self, y: Self) -> Self;
        saturating_mul(x: Self, y: Self) -> Self;
        saturating_div(x: Self, y: Self) -> Self;
    }
    operations! {
        shl<By: Integer>(x: Self, amount: By) -> Self = Self::wrapping_shl(x, By::low_bits(amount));
        shr<By: Integer>(x: Self, amount: By) -> Self = Self::wrapping_shr(x, By::low_bits(amount));
        wrapping_add(x: Self, y: Self) -> Self = Self::add(x, y);
        wrapping_sub(x: Self, y: Self) -> Self = Self::sub(x, y);
        wrapping_mul(x: Self, y: Self) -> Self = Self::mul(x, y);
        wrapping_div(x: Self, y: Self) -> Self = Self::div(x, y);
        wrapping_rem(x: Self, y: Self) -> Self = Self::rem(x, y);
        wrapping_abs(x: Self) -> Self where Self: Signed = Self::abs(x);
        unsigned_abs(x: Self) -> Self::Unsigned where Self: Signed = Self::abs_diff(x, Self::zeroed());
        saturating_neg(x: Self) -> Self where Self: Signed = Self::saturating_sub(Self::zeroed(), x);
        saturating_abs(x: Self) -> Self where Self: Signed = Self::max(x, Self::saturating_neg(x));
    }
}

/// `f32` or `f64`.
#[diagnostic::on_unimplemented(message = "this method needs `f32` or `f64`, not `{Self}`")]
pub trait Float: Signed + HasBits {
    #[doc(hidden)]
    const ELEMENTARY: Elementary;

    operations! {
        exp(x: Self) -> Self;
        exp2(x: Self) -> Self;
        exp_m1(x: Self) -> Self;
        tanh(x: Self) -> Self;
        ln(x: Self) -> Self;
        log2(x: Self) -> Self;
        log10(x: Self) -> Self;
        ln_1p(x: Self) -> Self;
        sin(x: Self) -> Self;
        cos(x: Self) -> Self;
        tan(x: Self) -> Self;
        asin(x: Self) -> Self;
        acos(x: Self) -> Self;
        atan(x: Self) -> Self;
        atan2(y: Self, x: Self) -> Self;
        powf(x: Self, y: Self) -> Self;
        powi(x: Self, exponent: i32) -> Self;
        cbrt(x: Self) -> Self;
        hypot(x: Self, y: Self) -> Self;
        sqrt(x: Self) -> Self;
        floor(x: Self) -> Self;
        ceil(x: Self) -> Self;
        round(x: Self) -> Self;
        trunc(x: Self) -> Self;
        fract(x: Self) -> Self;
        recip(x: Self) -> Self;
        copysign(x: Self, sign: Self) -> Self;
        mul_add(x: Self, factor: Self, term: Self) -> Self;
        is_nan(x: Self) -> bool;
        is_finite(x: Self) -> bool;
    }
}

impl Sealed for bool {}
impl Primitive for bool {}
impl Bitwise for bool {}

macro_rules! integers {
    ($($integer:ty: $unsigned:ty),*) => {$(
        impl Sealed for $integer {}
        impl Primitive for $integer {}
        impl Bitwise for $integer {}
        impl Number for $integer {
            operations! {
                add(x: Self, y: Self) -> Self = x.wrapping_add(y);
                sub(x: Self, y: Self) -> Self = x.wrapping_sub(y);
                mul(x: Self, y: Self) -> Self = x.wrapping_mul(y);
                div(x: Self, y: Self) -> Self = if y == 0 { 0 } else { x.wrapping_div(y) };
                rem(x: Self, y: Self) -> Self = if y == 0 { x } else { x.wrapping_rem(y) };
                div_euclid(x: Self, y: Self) -> Self = if y == 0 { 0 } else { x.wrapping_div_euclid(y) };
                rem_euclid(x: Self, y: Self) -> Self = if y == 0 { x } else { x.wrapping_rem_euclid(y) };
                min(x: Self, y: Self) -> Self = Ord::min(x, y);
                max(x: Self, y: Self) -> Self = Ord::max(x, y);
                is_integer_zero(x: Self) -> bool = x == 0;
            }
        }
        impl Integer for $integer {
            type Unsigned = $unsigned;

            as_in_std! {
                leading_zeros() -> u32;
                trailing_zeros() -> u32;
                count_ones() -> u32;
                reverse_bits() -> Self;
                swap_bytes() -> Self;
                abs_diff(y: Self) -> $unsigned;
                rotate_left(amount: u32) -> Self;
                rotate_right(amount: u32) -> Self;
                wrapping_shl(amount: u32) -> Self;
                wrapping_shr(amount: u32) -> Self;
                wrapping_neg() -> Self;
                saturating_add(y: Self) -> Self;
                saturating_sub(y: Self) -> Self;
                saturating_mul(y: Self) -> Self;
            }
            operations! {
                low_bits(x: Self) -> u32 = x as u32;
                ilog2(x: Self) -> u32 = x.checked_ilog2().unwrap_or(0);
                pow(x: Self, exponent: u32) -> Self = x.wrapping_pow(exponent);
                saturating_div(x: Self, y: Self) -> Self = if y == 0 { 0 } else { x.saturating_div(y) };
                div_ceil(x: Self, y: Self) -> Self = if y == 0 { 0 } else {
                    let rest = x.wrapping_rem(y);
                    x.wrapping_div(y) + Self::from(rest != 0 && (rest > 0) == (y > 0))
                };
            }
        }
    )*};
}
integers!(u8: u8, u16: u16, u32: u32, u64: u64, u128: u128, usize: usize);
integers!(i8: u8, i16: u16, i32: u32, i64: u64, i128: u128, isize: usize);

macro_rules! signed_integers {
    ($($integer:ty),*) => {$(
        impl Signed for $integer {
            as_in_std!(signum() -> Self;);
            operations! {
                neg(x: Self) -> Self = x.wrapping_neg();
                abs(x: Self) -> Self = x.wrapping_abs();
            }
        }
    )*};
}
signed_integers!(i8, i16, i32, i64, i128, isize);

/// Defines functions that are helpers from `$module`, on the host and on a GPU.
macro_rules! elementary {
    ($module:ident: $($name:ident($($argument:ident),*)),*) => {
        const ELEMENTARY: Elementary = Elementary { $($name: $module::$name::routine),* };
        operations!($($name($($argument: Self),*) -> Self = $module::$name($($argument),*);)*);
    };
}

macro_rules! floats {
    ($($float:ty: $module:ident = $canonical_nan:literal),*) => {$(
        impl Sealed for $float {}
        impl Primitive for $float {
            operations! {
                // LLVM treats NaNs as interchangeable, so with a visible constant it could drop the
                // test.
                canonical(x: Self) -> Self = {
                    let nan = Self::from_bits(opaque::word($canonical_nan) as _);
                    if x.is_nan() { nan } else { x }
                };
                canonical_by_branch(x: Self) -> Self = if x.is_nan() {
                    std::hint::black_box(Self::from_bits($canonical_nan))
                } else {
                    x
                };
            }
        }
        impl Number for $float {
            as_in_std!(rem_euclid(y: Self) -> Self;);
            operations! {
                add(x: Self, y: Self) -> Self = x + y;
                sub(x: Self, y: Self) -> Self = x - y;
                mul(x: Self, y: Self) -> Self = x * y;
                div(x: Self, y: Self) -> Self = x / y;
                rem(x: Self, y: Self) -> Self = x % y;
                div_euclid(x: Self, y: Self) -> Self = {
                    let quotient = (x / y).trunc();
                    if x % y < 0.0 { quotient - y.signum() } else { quotient }
                };
                is_integer_zero(_x: Self) -> bool = false;
                // std's `min` and `max` may return either zero, and vary in how they treat
                // signalling NaNs. These are also branchless, so they vectorise across fields.
                min(x: Self, y: Self) -> Self = {
                    let (lesser, tied) = (if y < x { y } else { x }, if x == y { y.to_bits() } else { 0 });
                    let least = Self::from_bits(lesser.to_bits() | tied);
                    if x.is_nan() { y } else { least }
                };
                max(x: Self, y: Self) -> Self = {
                    let (greater, tied) = (if y > x { y } else { x }, if x == y { y.to_bits() } else { !0 });
                    let greatest = Self::from_bits(greater.to_bits() & tied);
                    if x.is_nan() { y } else { greatest }
                };
            }
        }
        impl Signed for $float {
            as_in_std!(abs() -> Self; signum() -> Self;);
            operations!(neg(x: Self) -> Self = -x;);
        }
        impl Float for $float {
            elementary! {
                $module: exp(x), exp2(x), exp_m1(x), tanh(x), ln(x), log2(x), log10(x), ln_1p(x),
                sin(x), cos(x), tan(x), asin(x), acos(x), atan(x), atan2(y, x),
                powf(x, y), cbrt(x), hypot(x, y)
            }
            operations! {
                // std leaves the order of the products open, and so the result's last bits.
                powi(x: Self, exponent: i32) -> Self = {
                    let (mut base, mut bits) = (x, exponent.unsigned_abs());
                    let mut product = if bits & 1 == 1 { x } else { 1.0 };
                    while bits > 1 {
                        (base, bits) = (base * base, bits >> 1);
                        if bits & 1 == 1 {
                            product *= base;
                        }
                    }
                    if exponent < 0 { product.recip() } else { product }
                };
            }
            as_in_std! {
                sqrt() -> Self;
                floor() -> Self;
                ceil() -> Self;
                round() -> Self;
                trunc() -> Self;
                fract() -> Self;
                recip() -> Self;
                copysign(sign: Self) -> Self;
                mul_add(factor: Self, term: Self) -> Self;
                is_nan() -> bool;
                is_finite() -> bool;
            }
        }
    )*};
}
floats!(f32: single = 0x7fc0_0000, f64: double = 0x7ff8_0000_0000_0000);
