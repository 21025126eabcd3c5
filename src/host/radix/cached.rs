//! Sorts a piece that fits in cache, least significant digit first.
//!
//! Of wide keys, only enough leading digits are sorted to tell nearly all of them apart, as judged
//! by their histograms. What is still tied is then sorted run by run.

use super::digit::Digit;
use super::encoded::EncodedKeys;
use super::survey::VaryingBits;
use super::{Radix, RadixPiece};
use crate::host::key::{Encoder, RadixWord};
use crate::host::lanes::Side;
use smallvec::SmallVec;

/// The counters of a wider digit crowd the items out of the L1 cache.
pub(super) const MAX_DIGIT_BITS: u32 = 11;

/// Even so, one pass on this many bits takes less time than two.
const MAX_LONE_DIGIT_BITS: u32 = 14;

/// Enough for 64 bits.
const MAX_PASSES: usize = 6;

const MAX_COUNTERS: usize = 1 << MAX_LONE_DIGIT_BITS;
const _: () = assert!(MAX_PASSES << MAX_DIGIT_BITS <= MAX_COUNTERS, "a sort allocates nothing");

type Digits<W> = SmallVec<[Digit<W>; MAX_PASSES]>;
type Counters = SmallVec<[u32; MAX_COUNTERS]>;

/// Once each item has fewer ties than this, another pass costs more than sorting them.
const FEW_TIES: f32 = 1.0 / 16.0;

/// Estimates the share of tied pairs among `len` items that a digit with these counts leaves tied.
/// Only short runs count, since those are the slow ones to sort.
fn ties_left(counts: &[u32], len: usize) -> f32 {
    let (mut pairs, mut largest, mut used) = (0, 0, 0);
    for &count in counts {
        pairs += u64::from(count) * u64::from(count.saturating_sub(1));
        (largest, used) = (largest.max(count), used + u32::from(count > 0));
    }
    // Few values suggest repeated keys, which no further digit would tell apart.
    if (used as usize) < counts.len() / 8 {
        return 1.0 / counts.len() as f32;
    }
    // The commonest value is left out: it may be a repeated key, and its run is long in any case.
    let (largest, others) = (u64::from(largest), (len - largest as usize) as f32);
    (pairs - largest * (largest - 1)) as f32 / (others * others)
}

impl<E: Encoder, const PAYLOAD: usize> Radix<E, PAYLOAD> {
    pub(super) fn sort_cached(
        &self,
        piece: &mut RadixPiece<'_, E::Word, PAYLOAD>,
        varying: VaryingBits<E::Word>,
        finish: Side,
    ) {
        let (base, lowest) = (varying.base, self.sort_leading(piece, &varying, finish));
        if lowest <= varying.range.start {
            return;
        }
        let prefix = |key: E::Word| key.wrapping_sub(base) >> lowest;
        let rest = VaryingBits { base, range: varying.range.start..lowest };
        let (mut piece, mut done) = (piece.at(finish), 0);
        while let Some(run) = self.keys(&piece).next_unsorted_run(done, prefix) {
            done = run.end;
            self.sort_within(&mut piece.part(run), &rest, Side::Here);
        }
    }

    /// Sorts by the leading part of the `varying` bits, and returns the lowest bit of that part.
    // Not inlined, so that the counters are off the stack before the recursion.
    #[inline(never)]
    fn sort_leading(
        &self,
        piece: &mut RadixPiece<'_, E::Word, PAYLOAD>,
        varying: &VaryingBits<E::Word>,
        finish: Side,
    ) -> u32 {
        let mut digits = Digits::new();
        let mut counts = Counters::new();
        let lowest = self.keys(piece).count_leading(varying, &mut digits, &mut counts);

        // Each pass changes sides. If a copy is needed to end on `finish`, it comes first, since it
        // also brings the other side into cache.
        let mut side = if digits.len().is_multiple_of(2) { finish } else { finish.other() };
        piece.copy_to(side);
        let mut counts = &mut counts[..];
        for &digit in digits.iter().rev() {
            let places;
            (counts, places) = counts.split_at_mut(counts.len() - digit.radix());
            let mut total = 0;
            places.iter_mut().for_each(|place| total += std::mem::replace(place, total));
            // SAFETY: the places are the prefix sums of this digit's counts, which no pass changes.
            unsafe { self.scatter(&mut piece.at(side), digit, places) };
            side = side.other();
        }
        lowest
    }
}

impl<E: Encoder> EncodedKeys<'_, E> {
    /// Appends the `digits` to sort by, leading one first, and the `counts` of each.
    /// Returns the lowest bit that they cover.
    #[inline(never)]
    fn count_leading(
        self,
        varying: &VaryingBits<E::Word>,
        digits: &mut Digits<E::Word>,
        counts: &mut Counters,
    ) -> u32 {
        // More counters than items would take longer to clear and sum than the items to move.
        let (len, bits) = (self.len(), varying.range.len() as u32);
        let is_lone = bits <= MAX_LONE_DIGIT_BITS.min(len.ilog2() + 1);
        let digit_bits = if is_lone { bits } else { len.ilog2().min(MAX_DIGIT_BITS) };
        let (mut left, mut ties) = (varying.range.clone(), len as f32);
        while !left.is_empty() && digits.len() < MAX_PASSES {
            let digits_left = (left.len() as u32).div_ceil(digit_bits);
            // The search for ties costs about as much as one more pass.
            if ties < FEW_TIES && digits_left > 1 {
                break;
            }
            let width = if digits_left <= 3 { left.len() as u32 / digits_left } else { digit_bits };
            let digit = Digit::new(varying.base, left.end - width..left.end);
            left.end -= width;
            let start = counts.len();
            counts.resize(start + digit.radix(), 0);
            self.count(digit, &mut counts[start..]);
            // A digit that all keys share needs no pass.
            if counts[start + digit.of(self.at(0))] as usize == len {
                counts.truncate(start);
                continue;
            }
            digits.push(digit);
            if digits_left > 2 {
                ties *= ties_left(&counts[start..], len);
            }
        }
        left.end
    }
}
