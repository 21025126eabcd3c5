//! Sums and bins of floats, against integers of any length.

use super::{counts_of, guarded, output, scattered};
use crate::harness::Suite;
use crate::support::{Key, assert_same, capped, seeded};
use num_bigint::{BigInt, Sign};
use rand::prelude::*;
use std::ops::{Bound, RangeInclusive};
use thrustle::*;

pub(super) fn register(suite: &mut Suite) {
    on_both!(suite:
        float_sums_are_rounded_once, float_sums_at_the_extremes, a_sum_ignores_other_items,
        float_bins_of_reported_samples, float_bins_are_exact,
    );
}

/// What the oracles need of `f32` and `f64`.
trait Float: Key + Into<f64> + std::str::FromStr<Err: std::fmt::Debug> {
    /// The bits that a sum keeps of an item's values.
    const WINDOW: u64;
    const DIGITS: i32;
    /// The powers of two that it holds.
    const POWERS: RangeInclusive<i32>;
    fn nearest(number: f64) -> Self;
    fn with_neighbours(self) -> [Self; 3];
}

macro_rules! floats {
    ($($float:ident: $window:literal),*) => {$(
        impl Float for $float {
            const WINDOW: u64 = $window;
            const DIGITS: i32 = Self::MANTISSA_DIGITS as i32;
            const POWERS: RangeInclusive<i32> = Self::MIN_EXP - Self::MANTISSA_DIGITS as i32..=Self::MAX_EXP - 1;
            fn nearest(number: f64) -> Self {
                number.clamp(Self::MIN.into(), Self::MAX.into()) as Self
            }
            fn with_neighbours(self) -> [Self; 3] {
                [self.next_down(), self, self.next_up()]
            }
        }
    )*};
}
floats!(f32: 72, f64: 108);

/// A finite float, in units of 2^-1074.
fn exactly(number: impl Into<f64>) -> BigInt {
    let bits = number.into().to_bits();
    let (exponent, fraction) = ((bits >> 52) & 0x7ff, bits % (1 << 52));
    let digits = BigInt::from(if exponent == 0 { fraction } else { fraction + (1 << 52) });
    (if bits >> 63 == 0 { digits } else { -digits }) << exponent.saturating_sub(1)
}

/// A float of either sign near `2^power`. Many have few digits, or all ones, which makes for ties.
fn float_near<T: Float>(rng: &mut SmallRng, power: i32) -> T {
    let digits = [1, rng.random_range(1..8), (1 << T::DIGITS) - 1, rng.random_range(1..1 << 53)];
    let digits: u64 = *digits.choose(rng).unwrap();
    let power = power.clamp(*T::POWERS.start(), *T::POWERS.end());
    let fraction = digits as f64 / (1u64 << digits.ilog2()) as f64;
    let size = fraction * 2f64.powi(power / 2) * 2f64.powi(power - power / 2);
    T::nearest(if rng.random() { size } else { -size })
}

/// The sum as it is documented. std rounds it, from its decimal digits.
fn documented_sum<T: Float>(item: T, values: &[T]) -> T {
    let values = Vec::from_iter(values.iter().map(|&value| exactly(value)));
    let cut_bits = values.iter().map(BigInt::bits).max().unwrap().saturating_sub(T::WINDOW);
    let cut = |value: &BigInt| {
        BigInt::from_biguint(value.sign(), value.magnitude() >> cut_bits << cut_bits)
    };
    let sum = exactly(item) + values.iter().map(cut).sum::<BigInt>();
    let zeros = sum.trailing_zeros().unwrap_or(0).min(1074) as u32;
    let decimals = 1074 - zeros;
    format!("{}e-{decimals}", (sum >> zeros) * BigInt::from(5).pow(decimals)).parse().unwrap()
}

fn check_rounding<T: Float>(e: &mut impl Executor)
where
    Sum: AtomicOperator<T>,
{
    let rng = &mut seeded(T::DIGITS);
    let (mut pairs, mut items, mut expected) = (Vec::new(), Vec::new(), Vec::new());
    for index in 0..3000 {
        let powers = [*T::POWERS.start() + 30, *T::POWERS.end(), rng.random_range(T::POWERS)];
        let (top, spread) = (powers[index % 3], *[1, T::DIGITS + 2, 130].choose(rng).unwrap());
        let draw = |rng: &mut SmallRng, powers: RangeInclusive<i32>| {
            let power = top + rng.random_range(powers);
            float_near::<T>(rng, power)
        };
        let mut values = Vec::from_iter((0..1 + index % 5).map(|_| draw(rng, -spread..=0)));
        let opposite = T::nearest(-values[0].into());
        if rng.random() {
            values.push(opposite);
        }
        let choices = [T::nearest(0.0), opposite, draw(rng, -60..=60), draw(rng, -250..=250)];
        let item = *choices.choose(rng).unwrap();
        items.push(item);
        expected.push(documented_sum(item, &values));
        pairs.extend(values.into_iter().map(|value| (value, index as i32)));
    }
    pairs.shuffle(rng);
    let (values, indices): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    // With many more items than values, the sums go through a hash table.
    for len in [items.len(), 9 * values.len()] {
        items.resize(len, T::nearest(-0.0));
        expected.resize(len, T::nearest(-0.0));
        assert_same(&scattered(e, &values, &indices, &items, Sum), &expected, "the sums");
    }
}

fn float_sums_are_rounded_once(e: &mut impl Executor) {
    check_rounding::<f32>(e);
    check_rounding::<f64>(e);
}

fn check_extremes<T: Float>(e: &mut impl Executor, [max, signalling_nan]: [T; 2])
where
    Sum: AtomicOperator<T>,
{
    let [zero, minus_zero, one, minus_one, min] =
        [0.0, -0.0, 1.0, -1.0, -max.into()].map(T::nearest);
    let [infinity, nan] = ["inf", "NaN"].map(|text| text.parse::<T>().unwrap());
    let cases: [(T, &[T], T); 11] = [
        (signalling_nan, &[], signalling_nan),
        (signalling_nan, &[one], nan),
        (min, &[max, max], max),
        (infinity, &[min, min], infinity),
        (one, &[max, min], one),
        (minus_zero, &[minus_zero, minus_zero], minus_zero),
        (minus_zero, &[minus_zero, zero], zero),
        (zero, &[minus_zero], zero),
        (minus_zero, &[one, minus_one], zero),
        (minus_one, &[one], zero),
        (minus_one, &[minus_zero], minus_one),
    ];
    let pairs = cases.iter().zip(0..).flat_map(|(case, at)| case.1.iter().map(move |&it| (it, at)));
    let (values, indices): (Vec<_>, Vec<_>) = pairs.unzip();
    for unnamed in [0, 1000] {
        let padded = |items: [T; 11]| [&items[..], &vec![signalling_nan; unnamed]].concat();
        let found = scattered(e, &values, &indices, &padded(cases.map(|case| case.0)), Sum);
        assert_same(&found, &padded(cases.map(|case| case.2)), "the sums");
    }
}

fn float_sums_at_the_extremes(e: &mut impl Executor) {
    check_extremes(e, [f32::MAX, f32::from_bits(0xff80_0001)]);
    check_extremes(e, [f64::MAX, f64::from_bits(0xfff0_0000_0000_0001)]);
}

/// The length of a call decides how sums are divided into limbs.
fn check_beside_others<T: Float>(e: &mut impl Executor)
where
    Sum: AtomicOperator<T>,
{
    let cut_by_the_window = 1.75 * 0.5f64.powi(T::WINDOW as i32 - 2);
    let own = [[1e15, -1e15, 1.0], [1.0, -1.0, cut_by_the_window]].map(|it| it.map(T::nearest));
    let zeros = [T::nearest(0.0); 3];
    for others in [0, 1000, capped(100_000), capped(600_000)] {
        let values = [own.as_flattened(), &vec![T::nearest(3.0); others]].concat();
        let indices = [vec![0; 3], vec![1; 3], vec![2; others]].concat();
        let expected = [1.0, cut_by_the_window / 1.75 * 1.5, 3.0 * others as f64].map(T::nearest);
        assert_same(&scattered(e, &values, &indices, &zeros, Sum), &expected, "the sums");
    }
}

fn a_sum_ignores_other_items(e: &mut impl Executor) {
    check_beside_others::<f32>(e);
    check_beside_others::<f64>(e);
}

fn float_counts<T: Float>(
    e: &mut impl Executor,
    samples: &[T],
    bins: usize,
    range: impl std::ops::RangeBounds<T>,
) -> Vec<u32> {
    let (samples, mut counts) = (guarded(e, samples), output(e, bins));
    histogram(e, &samples.view(), &mut counts.view_mut(), range).unwrap();
    counts.read(e, "histogram")
}

fn float_bins_of_reported_samples(e: &mut impl Executor) {
    let edges = Vec::from_iter((0..10).map(|bin| 41.0 * bin as f32));
    assert_eq!(float_counts(e, &edges, 10, 0.0..=410.0), [1; 10]);
    assert_eq!(float_counts(e, &[-30f32], 2, -1e9..1e9), [1, 0]);
    assert_eq!(float_counts(e, &[-0.9e-308], 2, -1e-308..=-2e-313), [1, 0]);
    assert_eq!(float_counts(e, &[-1e-45, -0.0, f32::MAX], 2, f32::MIN..=f32::MAX), [1, 2]);
    assert_eq!(float_counts(e, &[0.3f64], 10, 0.0..1.0)[2], 1);
}

/// The samples are the floats around some of the edges, around zero, and around the ends.
fn check_float_bins<T: Float>(e: &mut impl Executor) {
    let rng = &mut seeded(T::DIGITS);
    for round in 0..400 {
        let powers = [*T::POWERS.start() + 5, *T::POWERS.end(), 4, rng.random_range(T::POWERS)];
        let (power, gap) = (powers[round % 4], *[0, 1, 10, 45, 100, 3000].choose(rng).unwrap());
        let (first, lesser) = (float_near::<T>(rng, power), float_near(rng, power - gap));
        let [zero, opposite] = [0.0, -first.into()].map(T::nearest);
        let close = T::nearest(first.into() * (1.0 - 0.5f64.powi(rng.random_range(1..T::DIGITS))));
        let second = *[lesser, lesser, lesser, zero, opposite, close].choose(rng).unwrap();
        let [low, high] =
            if first.into() < second.into() { [first, second] } else { [second, first] };
        let (start, width) = (exactly(low), exactly(high) - exactly(low));
        if width.sign() == Sign::NoSign {
            continue;
        }
        let some_bins = [1, 2, 3, 10, 256, rng.random_range(1..10_000)];
        // Around the most bins for which an `f32` can estimate the nearest edge.
        let many_bins = [690_001, 3_000_017].map(capped);
        let choices = if round % 41 == 0 { &many_bins[..] } else { &some_bins };
        let bins = *choices.choose(rng).unwrap();

        let mut samples = vec![low, high, zero, T::nearest(-0.0)];
        for edge in [1, bins / 2, bins - 1, rng.random_range(0..bins), rng.random_range(0..bins)] {
            let share = edge as f64 / bins as f64;
            let near_edge = low.into() * (1.0 - share) + high.into() * share;
            samples.extend(T::nearest(near_edge).with_neighbours());
        }
        let samples = Vec::from_iter(samples.into_iter().flat_map(T::with_neighbours));
        let is_inside =
            |it: f64| low.into() <= it && (it < high.into() || round % 3 == 0 && it == high.into());
        let bin_of = |&it: &T| usize::try_from((exactly(it) - &start) * bins / &width).unwrap();
        let inside = samples.iter().filter(|&&it| is_inside(it.into()));
        let expected = counts_of(bins, inside.map(|it| bin_of(it).min(bins - 1)));
        let end = if round % 3 == 0 { Bound::Included(high) } else { Bound::Excluded(high) };
        let found = float_counts(e, &samples, bins, (Bound::Included(low), end));
        assert!(found == expected, "{bins} bins from {:e} to {:e}", low.into(), high.into());
    }
}

fn float_bins_are_exact(e: &mut impl Executor) {
    check_float_bins::<f32>(e);
    check_float_bins::<f64>(e);
}
