//! A stable, parallel radix sort.
//!
//! A piece that is too large for the cache is [`partition`]ed into [`buckets`] by its leading bits
//! (MSD). A piece that fits is sorted by a few [`cached`] passes (LSD), and a tiny one is
//! [`ranked`]. A [`survey`] first finds the bits that vary within the piece, and only those are
//! sorted. A [`presorted`] piece is left alone or reversed.

mod buckets;
mod cached;
mod combining;
mod digit;
mod encoded;
mod partition;
mod presorted;
pub(super) mod ranked;
mod survey;
mod ties;

pub(super) use partition::CountTable;

use super::key::{Encoder, RadixWord, Unaligned};
use super::lanes::{Piece, Side};
use encoded::EncodedKeys;
use ranked::LONGEST_RANKED;
use survey::VaryingBits;

/// A piece of up to this size is sorted without a partition. Its two sides about fill an L2 cache.
const CACHED_BYTES: usize = if super::UNDER_MIRI { 1 << 10 } else { 512 << 10 };

pub(super) type RadixPiece<'a, W, const PAYLOAD: usize> = Piece<'a, Unaligned<W>, PAYLOAD>;

#[derive(Clone, Copy)]
pub(super) struct Radix<E, const PAYLOAD: usize> {
    encoder: E,
    table: CountTable,
}

impl<E: Encoder, const PAYLOAD: usize> Radix<E, PAYLOAD> {
    const LONGEST_CACHED: usize = {
        let fitting = CACHED_BYTES / (size_of::<E::Word>() + PAYLOAD);
        if fitting > partition::MIN_CHUNK { fitting } else { partition::MIN_CHUNK }
    };

    /// # Safety
    /// It may sort only pieces of the lanes that `table` was carved for.
    pub(super) unsafe fn new(encoder: E, table: CountTable) -> Self {
        Self { encoder, table }
    }

    /// Sorts `piece`, and leaves it on the side `finish`.
    pub(super) fn sort(&self, piece: &mut RadixPiece<'_, E::Word, PAYLOAD>, finish: Side) {
        let all = VaryingBits { base: E::Word::ZERO, range: 0..E::Word::BITS };
        self.sort_within(piece, &all, finish);
    }

    /// Sorts a piece whose keys are known to differ only in the `possible` bits.
    fn sort_within(
        &self,
        piece: &mut RadixPiece<'_, E::Word, PAYLOAD>,
        possible: &VaryingBits<E::Word>,
        finish: Side,
    ) {
        if piece.len() <= LONGEST_RANKED {
            return self.sort_by_rank(piece, finish);
        }
        if self.sort_if_monotonic(piece) {
            return piece.copy_to(finish);
        }
        let varying = self.keys(piece).survey(possible);
        let bits = piece.keys()[0].0;
        let key = self.encoder.encode(bits);
        match self.encoder.cheaper_within(varying.bounds_around(key)) {
            None => self.sort_surveyed(piece, varying, finish),
            Some(encoder) => {
                let base = varying.base.wrapping_sub(key.wrapping_sub(encoder.encode(bits)));
                let varying = VaryingBits { base, ..varying };
                Radix { encoder, table: self.table }.sort_surveyed(piece, varying, finish);
            }
        }
    }

    fn sort_surveyed(
        &self,
        piece: &mut RadixPiece<'_, E::Word, PAYLOAD>,
        varying: VaryingBits<E::Word>,
        finish: Side,
    ) {
        // If two passes are enough, a partition saves none, so the piece may overflow the cache a
        // little. A whole array is partitioned even so, since that gives the other threads work.
        let takes_two_passes = varying.range.len() as u32 <= 2 * cached::MAX_DIGIT_BITS;
        let is_part = piece.range().start > 0;
        if piece.len() <= Self::LONGEST_CACHED << u32::from(takes_two_passes && is_part) {
            self.sort_cached(piece, varying, finish);
        } else {
            self.sort_by_partition(piece, varying, finish);
        }
    }

    #[inline]
    fn keys<'a>(self, piece: &'a RadixPiece<'_, E::Word, PAYLOAD>) -> EncodedKeys<'a, E> {
        EncodedKeys { encoder: self.encoder, scalars: piece.keys() }
    }
}
