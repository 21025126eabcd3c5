//! Sorts a few items by counting, for each, the keys that are less. No branch depends on a key.

use super::Radix;
use crate::base::processor::vectorised;
use crate::host::key::{Encoder, RadixWord};
use crate::host::lanes::{Piece, Side};

/// Up to this length, comparing every pair of keys costs less than setting up counters.
pub(super) const LONGEST_RANKED: usize = 32;

impl<E: Encoder, const PAYLOAD: usize> Radix<E, PAYLOAD> {
    #[inline]
    pub(super) unsafe fn sort_by_rank(&self, piece: Piece<E::Word, PAYLOAD>, finish: Side) {
        // SAFETY: the caller owns the piece.
        unsafe {
            // A constant number of comparisons unrolls and vectorises.
            match piece.len {
                0..=4 => self.rank_across::<4>(piece),
                5..=8 => vectorised(move || self.rank_across::<8>(piece)),
                9..=16 => vectorised(move || self.rank_across::<16>(piece)),
                _ => vectorised(move || self.rank_across::<LONGEST_RANKED>(piece)),
            }
            piece.at(Side::There).copy_to(finish.other());
        }
    }

    /// Sorts no more than `WIDTH` items from `here` to `there`.
    #[inline(always)]
    unsafe fn rank_across<const WIDTH: usize>(self, piece: Piece<E::Word, PAYLOAD>) {
        // The filler is less than no key.
        let mut keys = [!E::Word::ZERO; WIDTH];
        for (index, key) in keys[..piece.len].iter_mut().enumerate() {
            // SAFETY: the index is one of the piece's.
            *key = unsafe { self.keys(piece.here).at(index) };
        }
        let mut placed = [0u8; WIDTH];
        for (index, &key) in keys[..piece.len].iter().enumerate() {
            let less = keys.iter().map(|&other| u32::from(other < key)).sum::<u32>() as usize;
            let earlier_equals = &mut placed[less % WIDTH];
            // SAFETY: equal keys take the places after the lesser ones, one each.
            unsafe { piece.here.copy_item(index, piece.there, less + usize::from(*earlier_equals)) }
            *earlier_equals += 1;
        }
    }
}
