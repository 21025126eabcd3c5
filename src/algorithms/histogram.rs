//! Counts the samples in each bin.

mod float_bins;

use super::arguments;
use crate::base::{Error, Index, RadixKey, Result, Scalar, ScalarKind, bits_of, index_from};
use crate::device_fn;
use crate::executor::{Executor, Slice, SliceMut, with_temporaries};
use crate::generic::{self, Source};
use crate::primitive::Number;
use crate::request::{ForEach, Function, Indices, Input, Operation, Output, ScatterReduce};
use float_bins::with_float_bins;
use std::ops::{Bound, RangeBounds};

/// The bin of a sample that is in none.
const OUTSIDE: u32 = u32::MAX;

/// Cuts `range` into as many even bins as there are `counts`, and writes how many samples are in each.
/// Samples outside it, and NaNs, are left out.
///
/// A sample's bin is `(sample - low) * bins / width` in exact arithmetic, rounded down. For integers, `width` is
/// how many the range holds. For floats it is `high - low`, and an included `high` is in the last bin. A float
/// counts as the number that it is: `0.3f64` is just below 3/10, so it is in bin 2 of ten over `0.0..1.0`.
///
/// ```
/// use thrustle::{Host, histogram};
///
/// let (mut host, mut counts) = (Host::new(), [0u32; 4]);
/// histogram(&mut host, &[0.1, 0.3, 0.35, 1.0, 7.0], &mut counts, 0.0..=1.0)?;
/// assert_eq!(counts, [1, 2, 0, 1]);
/// histogram(&mut host, &[0u8, 63, 64, 255], &mut counts, ..)?;
/// assert_eq!(counts, [2, 1, 0, 1]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If there are no `counts`, or their type cannot hold the number of samples. If `range` is empty, or is of
/// floats and lacks a finite end. If the samples have 128 bits.
pub fn histogram<E: Executor, T: RadixKey, I: Index>(
    executor: &mut E,
    samples: &(impl Source<E, Value = T> + ?Sized),
    counts: &mut (impl SliceMut<Executor = E, Item = I> + ?Sized),
    range: impl RangeBounds<T>,
) -> Result<()> {
    let (samples, counts) =
        (generic::input("samples", samples)?, generic::output("counts", counts)?);
    let bins = checked_bins(counts.len()?)?;
    let ends =
        [range.start_bound(), range.end_bound()].map(|end| end.map(|number| bits_of(*number)));
    with_even_bins(T::SCALAR, ends, bins, &mut |bin_of| {
        count::<E, I>(executor, &samples, bin_of, &counts)
    })
}

/// Writes to `counts[i]` how many samples are in `edges[i]..edges[i + 1]`. Samples in no bin, and NaNs,
/// are left out. If the edges do not ascend, each sample is still counted at most once.
///
/// ```
/// use thrustle::{Host, histogram_by_edges};
///
/// let (ages, mut counts) = ([3, 17, 18, 40, 70], [0u32; 2]);
/// histogram_by_edges(&mut Host::new(), &ages, &[0, 18, 65], &mut counts)?;
/// assert_eq!(counts, [2, 2]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If there are fewer than two edges, or fewer `counts` than bins, or their type cannot hold the number of
/// samples.
pub fn histogram_by_edges<E: Executor, T: Number, I: Index>(
    executor: &mut E,
    samples: &(impl Source<E, Value = T> + ?Sized),
    edges: &(impl Slice<Executor = E, Item = T> + ?Sized),
    counts: &mut (impl SliceMut<Executor = E, Item = I> + ?Sized),
) -> Result<()> {
    let bins = checked_bins(edges.len().saturating_sub(1))?;
    let counts = generic::output("counts", counts)?.fit(bins as usize)?;
    let halvings = (bins + 1).ilog2() + 1;
    let bin_of = device_fn!([edges] |sample: &T| {
        let (mut passed, mut choices) = (0u32, bins + 2);
        for _ in 0..halvings {
            let step = choices / 2;
            let at = (passed + step - 1) as usize;
            // `at` is always in range. The explicit test lets the compiler drop the lookup's
            // failure check.
            let edge = if at < edges.len() { edges[at] } else { *sample };
            passed += if edge <= *sample { step } else { 0 };
            choices -= step;
        }
        passed - 1
    });
    count::<E, I>(executor, &generic::input("samples", samples)?, bin_of.unary()?, &counts)
}

fn checked_bins(bins: usize) -> Result<u32> {
    if bins == 0 {
        let problem = "there are none; pass at least one count, or two edges";
        return Err(Error::invalid("bins", problem));
    }
    let remedy = "count each part of the range in a call of its own";
    Error::check_limit("the number of bins", bins, i32::MAX as usize, remedy).map(|()| bins as u32)
}

fn count<E: Executor, I: Index>(
    executor: &mut E,
    samples: &Input<'_>,
    bin_of: Function<'_>,
    counts: &Output<'_>,
) -> Result<()> {
    let remedy = "`counts` needs a wider type, such as u64";
    Error::check_limit("the number of samples", samples.len, I::SCALAR.largest(), remedy)?;
    let ([zero, one], bins) = ([0, 1].map(index_from::<I>), samples.clone().map(bin_of));
    let sum = |executor: &mut E, values: Input<'_>, indices: Indices<'_>, sums: &Output<'_>| {
        ForEach { input: Input::constant("counts", &zero, sums.len()?), output: sums.clone() }
            .run(executor)?;
        let (operation, destination) = (Operation::Sum(I::SCALAR), sums.clone());
        ScatterReduce { values, indices, operation, destination, skips_on_purpose: true }
            .run(executor)
    };
    let (ones, low_byte) =
        (Input::constant("samples", &one, samples.len), device_fn!(|n: &u32| *n as u8));
    with_temporaries(executor, &mut arguments(&[&bins, counts]), &mut |executor, temporaries| {
        if samples.item.size() > 1 {
            return sum(executor, ones.clone(), bins.clone().into_indices::<u32>(), counts);
        }
        // Binning a byte costs more than reading it, so count the 256 values first, and bin those.
        let of_bytes = temporaries.array(1 << u8::BITS, counts.item);
        sum(executor, ones.clone(), samples.clone().into_indices::<u8>(), &of_bytes)?;
        let bytes = Input::counting::<u32>("samples", 0, 1 << u8::BITS).map(low_byte.unary()?);
        sum(executor, of_bytes.contents()?, bytes.map(bin_of).into_indices::<u32>(), counts)
    })
}

/// Calls `apply` with the function from a `scalar` to its bin. `ends` holds the bounds' bits.
fn with_even_bins(
    scalar: Scalar,
    ends: [Bound<u64>; 2],
    bins: u32,
    apply: &mut dyn FnMut(Function<'_>) -> Result<()>,
) -> Result<()> {
    // The bin is the sample's distance from `low`, times `bins / width` in fixed point. That ratio
    // has two words of fraction and is rounded up, which makes the product's integer part exact.
    macro_rules! of_integers {
        ($bits:ident, $word:ident, $double:ident) => {{
            let (low, last) = integer_range(scalar, ends)?;
            let (width, bins) = (u128::from(last) + 1, u128::from(bins));
            let (whole, rest) = ((bins / width) as u32, (bins % width) << $word::BITS);
            let (upper, lower) = (rest / width, ((rest % width) << $word::BITS).div_ceil(width));
            let (low, last, upper, lower) =
                (low as $bits, last as $bits, upper as $word, lower as $word);
            let bin_of = device_fn!(|sample: &$bits| {
                let distance = sample - low;
                let carry = (distance as $double * lower as $double) >> $word::BITS;
                let part = (distance as $double * upper as $double + carry) >> $word::BITS;
                if distance <= last { distance as u32 * whole + part as u32 } else { OUTSIDE }
            });
            apply(bin_of.unary()?)
        }};
    }
    match scalar.bytes {
        _ if scalar.infinity().is_some() => with_float_bins(scalar, ends, bins, apply),
        1 => of_integers!(u8, u32, u64),
        2 => of_integers!(u16, u32, u64),
        4 => of_integers!(u32, u32, u64),
        8 => of_integers!(u64, u64, u128),
        _ => Err(Error::invalid("samples", "they have 128 bits; map them to a narrower type")),
    }
}

/// The bits of the least integer in a range, and how far the greatest is from it.
fn integer_range(scalar: Scalar, [start, end]: [Bound<u64>; 2]) -> Result<(u64, u64)> {
    let greatest = scalar.largest() as i128;
    let least = if scalar.kind == ScalarKind::Signed { -greatest - 1 } else { 0 };
    let included = |bound, inward, unbounded| match bound {
        Bound::Included(bits) => scalar.value_of(bits),
        Bound::Excluded(bits) => scalar.value_of(bits) + inward,
        Bound::Unbounded => unbounded,
    };
    let (low, high) = (included(start, 1, least), included(end, -1, greatest));
    if high < low {
        let problem = format!("{low}..={high} is empty; pass the low end first");
        return Err(Error::invalid("range", problem));
    }
    Ok((low as u64, (high - low) as u64))
}
