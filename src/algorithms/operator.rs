//! The operators of reductions and scans, on the host. cpp/terms/operators.cuh must match them.

use crate::DeviceFn;
use crate::base::{RadixKey, Result, ScalarKind, for_each_tuple};
use crate::request::{Combine, Operation};
use std::alloc::Layout;
use std::mem::{offset_of, transmute_copy};

/// An associative way to combine two values of type `T`:
///
/// - [`Sum`], [`Min`] or [`Max`], for any integer or float.
/// - `&device_fn!(|a: &T, b: &T| ..)`, for any value of up to 512 bytes. It need not commute: `a`
///   stands for earlier items than `b`.
/// - A tuple of up to eight operators, each for one field of a tuple.
///
/// Values combine in a fixed order, so a result has the same bits in each run and on each executor,
/// even if the operator is not quite associative. A reduction combines pairs, then pairs of those, and so
/// on, and uses its initial value once, on the left. A scan by a function goes from left to right within aligned
/// groups of up to 32 items, and starts each group from such a total.
///
/// ```
/// use thrustle::{Host, device_fn, inclusive_scan};
///
/// let mut products = [0.0; 3];
/// let times = device_fn!(|a: &f32, b: &f32| a * b);
/// inclusive_scan(&mut Host::new(), &[2.0, 0.5, 3.0], &mut products, &times)?;
/// assert_eq!(products, [2.0, 1.0, 3.0]);
/// # thrustle::Result::Ok(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot combine values of type `{T}`",
    note = "pass `Sum`, `Min` or `Max` for numbers, a tuple of operators for tuples, or \
            `&device_fn!(|a: &T, b: &T| ..)`"
)]
#[expect(private_bounds, reason = "it seals the trait, and hides its own methods")]
pub trait Operator<T>: Combine<T> {}

/// Adds values in their own type.
///
/// Integers wrap. Floats are added in pairs, then those sums in pairs, and so on. So the error is at most about
/// `d * EPSILON / 2` times the sum of the magnitudes. For `n` items `d` is `ceil(log2(n))`, plus 1 for the initial
/// value, and 1 in a run or a segment.
///
/// Each output of a scan is such a total. It never falls unless an item is negative, so it can be searched. A
/// sum that is a NaN is the positive quiet one.
#[derive(Clone, Copy, Debug)]
pub struct Sum;

/// Keeps the lesser value. Floats compare as in [`f32::total_cmp`]: -0.0 is below +0.0, and a NaN
/// lies beyond the infinity of its sign.
#[derive(Clone, Copy, Debug)]
pub struct Min;

/// Keeps the greater value. Floats compare as for [`Min`].
#[derive(Clone, Copy, Debug)]
pub struct Max;

/// Evaluates `$body` with `$values` as the unsigned integers of their size. Only one arm is compiled.
macro_rules! with_bits {
    ($number:ty, $values:expr, |$bits:pat_param, $word:ident| $body:expr) => {
        with_bits!(@ $number, $values, $bits, $word, $body, u8 u16 u32 u64 u128)
    };
    (@ $number:ty, $values:expr, $bits:pat_param, $word:ident, $body:expr, $($each:ty)*) => {
        $(if const { size_of::<$number>() == size_of::<$each>() } {
            type $word = $each;
            let $bits = $values.map(same_bits::<$number, $word>);
            $body
        } else)* {
            unreachable!("every number has one of those sizes")
        }
    };
}

#[inline(always)]
fn same_bits<From: RadixKey, To: RadixKey>(number: From) -> To {
    assert_eq!(size_of::<From>(), size_of::<To>());
    // SAFETY: the sizes are equal, and any bits are a number.
    unsafe { transmute_copy(&number) }
}

#[inline(always)]
fn sum_as<T: RadixKey, Float: RadixKey + std::ops::Add<Output = Float>>(left: T, right: T) -> T {
    same_bits(same_bits::<T, Float>(left) + same_bits(right))
}

impl<T: RadixKey> Operator<T> for Sum {}
impl<T: RadixKey> Combine<T> for Sum {
    const IS_EXACT: bool = T::SCALAR.infinity().is_none();
    const SCANS_PAIRWISE: bool = T::SCALAR.infinity().is_some();

    fn operation(_: &Self) -> Result<Operation<'_>> {
        Ok(Operation::Sum(T::SCALAR))
    }

    #[inline(always)]
    unsafe fn combine(_: &Self, &left: &T, &right: &T) -> T {
        match const { (T::SCALAR.kind, T::SCALAR.bytes) } {
            (ScalarKind::Float, 4) => sum_as::<T, f32>(left, right),
            (ScalarKind::Float, 8) => sum_as::<T, f64>(left, right),
            #[cfg(feature = "half")]
            (ScalarKind::Float, _) => sum_as::<T, half::f16>(left, right),
            #[cfg(feature = "half")]
            (ScalarKind::BrainFloat, _) => sum_as::<T, half::bf16>(left, right),
            _ => with_bits!(T, [left, right], |[a, b], Word| same_bits(Word::wrapping_add(a, b))),
        }
    }

    #[inline(always)]
    fn canonical(sum: T) -> T {
        let Some(infinity) = T::SCALAR.infinity() else { return sum };
        with_bits!(T, [sum], |[bits], Word| {
            let infinity = infinity as Word;
            let quiet_nan = infinity | (infinity & infinity.wrapping_neg()) >> 1;
            same_bits(if bits & Word::MAX >> 1 > infinity { quiet_nan } else { bits })
        })
    }
}

/// Whether `left` is below `right`, by their bits alone.
#[inline(always)]
fn is_below<T: RadixKey>(left: T, right: T) -> bool {
    with_bits!(T, [left, right], |both, Word| {
        let sign = !(Word::MAX >> 1);
        let [left, right] = both.map(|bits| match T::SCALAR.kind {
            ScalarKind::Unsigned => bits,
            ScalarKind::Signed => bits ^ sign,
            _ => bits ^ ((bits >> (Word::BITS - 1)).wrapping_neg() | sign),
        });
        left < right
    })
}

macro_rules! extremes {
    ($($operator:ident: $is_max:literal),*) => {$(
        impl<T: RadixKey> Operator<T> for $operator {}
        impl<T: RadixKey> Combine<T> for $operator {
            const IS_EXACT: bool = true;
            const SCANS_PAIRWISE: bool = false;

            fn operation(_: &Self) -> Result<Operation<'_>> {
                Ok(Operation::Extreme { scalar: T::SCALAR, is_max: $is_max })
            }

            #[inline(always)]
            unsafe fn combine(_: &Self, &left: &T, &right: &T) -> T {
                if is_below(left, right) == $is_max { right } else { left }
            }
        }
    )*};
}
extremes!(Min: false, Max: true);

impl<T, F: Fn(&T, &T) -> T + Sync> Operator<T> for &DeviceFn<F> {}
impl<T, F: Fn(&T, &T) -> T + Sync> Combine<T> for &DeviceFn<F> {
    const IS_EXACT: bool = false;
    const SCANS_PAIRWISE: bool = false;

    fn operation(operator: &Self) -> Result<Operation<'_>> {
        operator.binary().map(Operation::Custom)
    }

    #[inline(always)]
    unsafe fn combine(operator: &Self, left: &T, right: &T) -> T {
        (operator.closure)(left, right)
    }
}

macro_rules! tuple_operator {
    ($($operator:ident $value:ident $position:tt),+) => {
        impl<$($value, $operator: Operator<$value>),+> Operator<($($value,)+)> for ($($operator,)+) {}
        impl<$($value, $operator: Combine<$value>),+> Combine<($($value,)+)> for ($($operator,)+) {
            const IS_EXACT: bool = $($operator::IS_EXACT)&&+;
            const SCANS_PAIRWISE: bool = $($operator::SCANS_PAIRWISE)||+;

            fn operation(operators: &Self) -> Result<Operation<'_>> {
                let offsets = tuple_operator!(@offsets ($($value,)+) $($position)+);
                Ok(Operation::Fieldwise(vec![$((
                    offsets[$position],
                    Layout::new::<$value>(),
                    $operator::operation(&operators.$position)?,
                )),+]))
            }

            #[inline(always)]
            unsafe fn combine(operators: &Self, left: &($($value,)+), right: &($($value,)+)) -> ($($value,)+) {
                // SAFETY: what holds for the tuple holds for each of its operators.
                unsafe { ($($operator::combine(&operators.$position, &left.$position, &right.$position),)+) }
            }

            #[inline(always)]
            fn canonical(tuple: ($($value,)+)) -> ($($value,)+) {
                ($($operator::canonical(tuple.$position),)+)
            }
        }
    };
    (@offsets $tuple:tt $($position:tt)+) => { [$(offset_of!($tuple, $position)),+] };
}
for_each_tuple!(tuple_operator);
