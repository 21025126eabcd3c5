//! A group-by on small integers, with no sort.

use super::arguments;
use super::operator::{Max, Min, Operator, Sum};
use crate::base::primitives::{ForEach, Indices, Input, Operation, Output, ScatterReduce};
use crate::base::{
    Executor, HasScalar, Index, RadixKey, Result, SliceMut, Temporaries, with_temporaries,
};
use crate::device_fn;
use crate::generic::{self, Source};
use std::alloc::Layout;
use thrustle_macros::device;

/// What [`scatter_reduce`] takes: [`Sum`], [`Min`] or [`Max`], of integers or floats of 4 or 8 bytes.
#[diagnostic::on_unimplemented(
    message = "`scatter_reduce` cannot combine values of type `{T}` with `{Self}`",
    note = "pass `Sum`, `Min` or `Max`, and numbers of 4 or 8 bytes",
    note = "for any other operator or value, sort by the indices and call `reduce_by_key`"
)]
pub trait AtomicOperator<T>: Operator<T> + sealed::Atomic<T> {}

mod sealed {
    pub trait Atomic<T> {}
}

macro_rules! atomic_operators {
    ($($number:ty),*) => {$(atomic_operators!($number: Sum, Min, Max);)*};
    ($number:ty: $($operator:ty),*) => {$(
        impl AtomicOperator<$number> for $operator {}
        impl sealed::Atomic<$number> for $operator {}
    )*};
}
atomic_operators!(u32, i32, f32, u64, i64, f64, usize, isize);

/// Combines each value into `destination[indices[i]]`, which takes part with what it holds. An index
/// that is out of range, such as -1, is skipped.
///
/// A result has the same bits in each run and on each executor, in whatever order the values come.
/// Floats are summed in fixed point, which takes two to four passes, and rounded at the end. So a sum is
/// off by at most about `EPSILON` times its largest value, besides that rounding; an `f64` sum may be off
/// by a few `EPSILON`s of the sum of the magnitudes.
///
/// ```
/// use thrustle::{Host, Sum, scatter_reduce};
///
/// let (prices, shops, mut takings) = ([2.5, 1.0, 4.0, 9.0], [1, 0, 1, -1], [0.0f32; 2]);
/// scatter_reduce(&mut Host::new(), &prices, &shops, &mut takings, Sum)?;
/// assert_eq!(takings, [1.0, 6.5]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If `values` and `indices` differ in length.
pub fn scatter_reduce<E: Executor, T: RadixKey, O: AtomicOperator<T>>(
    executor: &mut E,
    values: &(impl Source<E, Value = T> + ?Sized),
    indices: &(impl Source<E, Value: Index> + ?Sized),
    destination: &mut (impl SliceMut<Executor = E, Item = T> + ?Sized),
    operator: O,
) -> Result<()> {
    let (values, indices) =
        (generic::input("values", values)?, generic::indices("indices", indices)?);
    let (destination, operation) =
        (generic::output("destination", destination)?, O::operation(&operator)?);
    if O::IS_EXACT {
        return ScatterReduce { values, indices, operation, destination }.run(executor);
    }
    values.check_len(indices.input.len)?;
    let mut arguments = arguments(&[&values, &indices.input, &destination]);
    with_temporaries(executor, &mut arguments, &mut |executor, temporaries| {
        sum_floats(executor, temporaries, &values, &indices, &destination)
    })
}

/// The magnitudes that are not finite, above each exponent of an `f64`.
const INFINITY: u32 = 0x7ff;
const MINUS_INFINITY: u32 = 0x800;
const NAN: u32 = 0x801;

/// Finds the greatest magnitude of each item's values, and sums them as integers that are aligned to
/// it, a limb of bits at a time (Demmel and Nguyen, "Fast Reproducible Floating-Point Summation", 2013).
fn sum_floats<E: Executor>(
    executor: &mut E,
    temporaries: &mut Temporaries,
    values: &Input<'_>,
    indices: &Indices<'_>,
    destination: &Output<'_>,
) -> Result<()> {
    let (is_single, len) = (values.item.size() == size_of::<f32>(), destination.len()?);
    let widen = device_fn!(|value: &f32| f64::from(*value));
    let values = if is_single { values.clone().map(widen.unary()?) } else { values.clone() };
    let [peaks, limbs, sums] = [Layout::new::<u32>(), Layout::new::<i64>(), Layout::new::<f64>()]
        .map(|item| temporaries.array(len, item));
    let write = |executor: &mut E, input: Input<'_>, output: &Output<'_>| {
        ForEach { input, output: output.clone() }.run(executor)
    };
    let combine = |executor: &mut E,
                   values: Input<'_>,
                   operation: Operation<'_>,
                   totals: &Output<'_>| {
        ScatterReduce { values, indices: indices.clone(), operation, destination: totals.clone() }
            .run(executor)
    };

    let (magnitude, max) = (
        device_fn!(|value: &f64| magnitude_of(*value)),
        Operation::Extreme { scalar: u32::SCALAR, is_max: true },
    );
    write(executor, Input::constant("values", &0u32, len), &peaks)?;
    combine(executor, values.clone().map(magnitude.unary()?), max, &peaks)?;

    // A limb leaves room for the carries of all the values, and what all of them lose below the last
    // limb is less than the last digit of the greatest.
    let carry_bits = (usize::BITS - values.len.leading_zeros()).min(u64::BITS - 2);
    let limb_bits = i64::BITS - 1 - carry_bits;
    let digits = if is_single { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
    let unit = 1.0 / (1u64 << limb_bits) as f64;
    let carry = device_fn!(|lower: &f64, limb: &i64| lower * unit + *limb as f64);
    write(executor, Input::constant("values", &0f64, len), &sums)?;
    for number in (1..=(digits + carry_bits).div_ceil(limb_bits)).rev() {
        let limb = device_fn!(|value: &f64, peak: &u32| limb_of(
            *value,
            *peak,
            number * limb_bits,
            limb_bits
        ));
        let parts = values
            .clone()
            .map_with(peaks.contents()?.gathered_by(indices.clone()), limb.binary()?)?;
        write(executor, Input::constant("values", &0i64, len), &limbs)?;
        combine(executor, parts, Operation::Sum(i64::SCALAR), &limbs)?;
        write(executor, sums.contents()?.map_with(limbs.contents()?, carry.binary()?)?, &sums)?;
    }

    let scale = device_fn!(|sum: &f64, peak: &u32| scaled(sum * (2.0 * unit), *peak));
    let totals = sums.contents()?.map_with(peaks.contents()?, scale.binary()?)?;
    let add_single = device_fn!(|item: &f32, total: &f64| (f64::from(*item) + total) as f32);
    let add_double = device_fn!(|item: &f64, total: &f64| item + total);
    let add = if is_single { add_single.binary() } else { add_double.binary() };
    write(executor, destination.contents()?.map_with(totals, add?)?, destination)
}

/// Never 0, which stands for no value.
#[device(crate = crate)]
fn magnitude_of(value: f64) -> u32 {
    if value.is_nan() {
        NAN
    } else if value == f64::NEG_INFINITY {
        MINUS_INFINITY
    } else {
        ((value.to_bits() >> 52) as u32 & INFINITY).max(1)
    }
}

/// The `width` bits of `value` that end `depth` bits below the top of a number of magnitude `peak`.
/// Where that is not finite, it counts the positive infinities.
#[device(crate = crate)]
fn limb_of(value: f64, peak: u32, depth: u32, width: u32) -> i64 {
    if peak >= INFINITY {
        return i64::from(value == f64::INFINITY);
    }
    let (bits, exponent) = (value.to_bits() << 1 >> 1, (value.to_bits() >> 52) as u32 & INFINITY);
    let digits = bits - (u64::from(exponent.max(1) - 1) << 52);
    let shift = (53 + peak - exponent.max(1)) as i32 - depth as i32;
    let aligned = if shift >= 0 { digits >> shift.min(63) } else { digits << (-shift).min(63) };
    let limb = (aligned & ((1 << width) - 1)) as i64;
    if value < 0.0 { -limb } else { limb }
}

/// `sum` counts in units of the highest bit of a number of magnitude `peak`.
#[device(crate = crate)]
fn scaled(sum: f64, peak: u32) -> f64 {
    match peak {
        // Adding it changes no number.
        0 => -0.0,
        INFINITY => f64::INFINITY,
        MINUS_INFINITY if sum == 0.0 => f64::NEG_INFINITY,
        MINUS_INFINITY | NAN => f64::NAN,
        _ => sum * f64::from_bits(u64::from(peak) << 52),
    }
}
