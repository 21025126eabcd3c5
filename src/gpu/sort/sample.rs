//! What a small sample says of a sort's keys.

use crate::gpu::tuning::Spread;

/// Enough to tell the spreads below apart, and to sort on the host in ten microseconds.
pub(super) const SAMPLES: usize = 1024;

/// An even spread strays this far from a straight line about once in ten thousand samples.
const MOST_STRAY: f64 = 0.07;
/// With a smooth density, 2 in 17 neighbouring gaps differ by more than this factor.
const JUMP: u64 = 16;
const MOST_JUMPS_WHEN_SMOOTH: f64 = 0.2;
/// Clusters jump at their two edges: a hundred give about 0.29. Keys with structure at every scale,
/// such as the AND of three draws, give 0.39 or more. Samples vary by 0.015.
const MOST_JUMPS_WHEN_CLUMPED: f64 = 0.335;
/// In even keys, no value of a byte is nearly this common.
const MOST_SHARE_OF_A_BYTE: usize = SAMPLES / 16;

/// Whether a byte below the leading ones is mostly a few values. Then keys that are far apart in
/// the sample may look even, while the neighbours in a tile are not.
fn has_uneven_low_byte(words: &[u64]) -> bool {
    let varying = words.iter().fold(0, |bits, word| bits | (word ^ words[0]));
    let Some(leading) = varying.checked_ilog2() else { return false };
    (varying.trailing_zeros()..leading.saturating_sub(16)).step_by(8).any(|shift| {
        let mut counts = [0; 256];
        words.iter().for_each(|word| counts[usize::from((word >> shift) as u8)] += 1);
        counts.iter().any(|&count| count > MOST_SHARE_OF_A_BYTE)
    })
}

/// `words` ascend as their keys do, and are in the order of the array. It sorts them.
pub(super) fn spread(words: &mut [u64]) -> Spread {
    let is_uneven_below = has_uneven_low_byte(words);
    if words.is_sorted() {
        return if is_uneven_below { Spread::Clumped } else { Spread::Sorted };
    }
    words.sort_unstable();
    let share = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
    let gaps = words.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0);
    let jumps = gaps.clone().zip(gaps.clone().skip(1));
    let jumps = jumps.filter(|&(gap, next)| gap.max(next) / JUMP > gap.min(next)).count();
    let gaps = gaps.count();
    // A repeat in so small a sample means keys that each come hundreds of times.
    let (jumps, has_repeats) = (share(jumps, gaps), gaps + 1 < words.len());

    let (least, range) = (words[0], (words[words.len() - 1] - words[0]) as f64);
    let stray =
        |(rank, word): (usize, &u64)| (word - least) as f64 / range - share(rank, words.len());
    if jumps > MOST_JUMPS_WHEN_CLUMPED {
        Spread::Rough
    } else if jumps > MOST_JUMPS_WHEN_SMOOTH || has_repeats || is_uneven_below {
        Spread::Clumped
    } else if words.iter().enumerate().map(stray).any(|stray| stray.abs() > MOST_STRAY) {
        Spread::Smooth
    } else {
        Spread::Even
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{Rng, SeedableRng, rngs::StdRng};

    #[track_caller]
    fn assert_spread(expected: Spread, word: impl Fn(&mut StdRng, u64) -> u64) {
        for seed in 0..20 {
            let mut random = StdRng::seed_from_u64(seed);
            let mut words: Vec<_> = (0..SAMPLES as u64).map(|at| word(&mut random, at)).collect();
            assert_eq!(spread(&mut words), expected, "seed {seed}");
        }
    }

    #[test]
    fn each_kind_of_keys_is_told_apart() {
        let scrambled = |number: u64| StdRng::seed_from_u64(number).random::<u64>() >> 1;
        assert_spread(Spread::Sorted, |_, position| position / 3);
        assert_spread(Spread::Even, |random, _| random.random());
        assert_spread(Spread::Smooth, |random, _| random.random::<f64>().to_bits());
        assert_spread(Spread::Clumped, |random, _| scrambled(random.random_range(0..256)));
        assert_spread(Spread::Clumped, |random, _| {
            scrambled(random.random_range(0..100)) + u64::from(random.random::<u32>())
        });
        assert_spread(Spread::Clumped, |random, position| {
            position << 20 | u64::from(random.random::<u16>() >> random.random_range(0..16))
        });
        assert_spread(Spread::Rough, |random, _| {
            (0..3).fold(!0, |bits, _| bits & random.random::<u64>())
        });
    }
}
