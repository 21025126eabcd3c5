//! Sorts a few items by counting, for each, the keys that are less. No branch depends on a key.

use super::{Radix, RadixPiece};
use crate::base::processor::vectorised;
use crate::host::key::{Encoder, RadixWord};
use crate::host::lanes::Side;

/// Up to this length, comparing every pair of keys costs less than setting up counters.
pub(super) const LONGEST_RANKED: usize = 32;

impl<E: Encoder, const PAYLOAD: usize> Radix<E, PAYLOAD> {
    #[inline]
    pub(super) fn sort_by_rank(&self, piece: &mut RadixPiece<'_, E::Word, PAYLOAD>, finish: Side) {
        let items = piece.at(Side::Here);
        // A constant number of comparisons unrolls and vectorises.
        match items.len() {
            0..=4 => self.rank_across::<4>(items),
            5..=8 => vectorised(move || self.rank_across::<8>(items)),
            9..=16 => vectorised(move || self.rank_across::<16>(items)),
            _ => vectorised(move || self.rank_across::<LONGEST_RANKED>(items)),
        }
        piece.at(Side::There).copy_to(finish.other());
    }

    /// Sorts no more than `WIDTH` items from `here` to `there`.
    #[inline(always)]
    fn rank_across<const WIDTH: usize>(self, mut piece: RadixPiece<'_, E::Word, PAYLOAD>) {
        let (mut padded, len) = ([!E::Word::ZERO; WIDTH], piece.len());
        padded[..len].iter_mut().zip(self.keys(&piece).iter()).for_each(|(slot, key)| *slot = key);
        for_each_rank(&padded, len, |index, rank| piece.copy_across(index, rank));
    }
}

/// Visits the index of each of the first `len` keys, and its rank in the stable order. The other
/// keys must be the greatest word, which adds to no rank.
#[inline(always)]
pub(in crate::host) fn for_each_rank<W: RadixWord, const WIDTH: usize>(
    keys: &[W; WIDTH],
    len: usize,
    mut visit: impl FnMut(usize, usize),
) {
    let mut placed = [0u8; WIDTH];
    for (index, &key) in keys[..len].iter().enumerate() {
        let less = keys.iter().map(|&other| u32::from(other < key)).sum::<u32>() as usize;
        let earlier_equals = &mut placed[less % WIDTH];
        visit(index, less + usize::from(*earlier_equals));
        *earlier_equals += 1;
    }
}
