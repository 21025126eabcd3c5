//! Finds which bits of a piece's keys need sorting.

use super::encoded::EncodedKeys;
use crate::base::parallel;
use crate::base::processor::vectorised;
use crate::host::key::{Encoder, RadixWord};
use std::ops::{Range, RangeInclusive};
use std::sync::Mutex;

/// Enough evenly spread keys to almost surely span a quarter of their range.
const SAMPLED: usize = 16;

/// Once `base` is taken from them, keys differ in no bit outside `range`, which is not empty.
/// Subtracting also narrows keys that straddle a power of two, as small signed ones do.
#[derive(Clone)]
pub(super) struct VaryingBits<W> {
    pub(super) base: W,
    pub(super) range: Range<u32>,
}

impl<W: RadixWord> VaryingBits<W> {
    /// All the keys are within these bounds, if `key` is one of them.
    #[inline]
    pub(super) fn bounds_around(&self, key: W) -> RangeInclusive<W> {
        let (ones, offset) = (!W::ZERO >> (W::BITS - self.range.end), key.wrapping_sub(self.base));
        // Each side stops at the end of the word's range.
        let (below, above) = ((offset & ones).min(key), (!offset & ones).min(!key));
        key.wrapping_sub(below)..=!(!key).wrapping_sub(above)
    }
}

#[derive(Clone, Copy)]
struct Extent<W> {
    least: W,
    greatest: W,
    /// The bits in which some key differs from the first.
    differing: W,
}

impl<W: RadixWord> Extent<W> {
    #[inline]
    fn union(self, other: Self) -> Self {
        Self {
            least: self.least.min(other.least),
            greatest: self.greatest.max(other.greatest),
            differing: self.differing | other.differing,
        }
    }

    /// `None` if the keys are all equal.
    fn varying(self) -> Option<VaryingBits<W>> {
        let spread: u128 = self.greatest.wrapping_sub(self.least).into();
        let differing: u128 = self.differing.into();
        let range = || differing.trailing_zeros()..spread.ilog2() + 1;
        (spread > 0).then(|| VaryingBits { base: self.least, range: range() })
    }
}

impl<E: Encoder> EncodedKeys<'_, E> {
    /// Narrows down the `possible` bits. There are more than [`SAMPLED`] keys, and some differ.
    #[inline(never)]
    pub(super) fn survey(self, possible: &VaryingBits<E::Word>) -> VaryingBits<E::Word> {
        // If the first few keys leave next to nothing to narrow, the rest need not be read.
        if let Some(sample) = self.extent(1..SAMPLED).varying()
            && sample.range.start == possible.range.start
            && sample.range.end + 1 >= possible.range.end
        {
            return possible.clone();
        }
        let found = Mutex::new(self.extent(1..1));
        parallel::for_each_block(1..self.len(), &|block| {
            let extent = self.extent(block);
            let mut found = found.lock().expect("no block panics");
            *found = found.union(extent);
        });
        found.into_inner().expect("no block panics").varying().expect("some keys differ")
    }

    /// The extent of the first key and those in `range`.
    #[inline(never)]
    fn extent(self, range: Range<usize>) -> Extent<E::Word> {
        let (first, keys) = (self.at(0), self.slice(range));
        let extent_of = move |key| Extent { least: key, greatest: key, differing: key ^ first };
        vectorised(move || keys.iter().map(extent_of).fold(extent_of(first), Extent::union))
    }
}
