//! A stable, parallel radix sort.
//!
//! A piece that is too large for the cache is [`partition`]ed into [`buckets`] by its leading bits.
//! One that fits is sorted by a few [`cached`] passes. Either way, only bits that the piece's own
//! [`survey`] finds to vary are looked at, and a [`presorted`] piece is left or reversed.

mod buckets;
mod cached;
mod combining;
mod digit;
mod encoded;
mod partition;
mod presorted;
mod ranked;
mod survey;
mod ties;

pub(super) use partition::CountTable;

use super::key::{Encoder, RadixWord};
use super::lanes::{Lanes, Piece, Side};
use encoded::EncodedKeys;
use ranked::LONGEST_RANKED;
use survey::VaryingBits;

/// The bytes of a piece that is sorted without partitioning it. With its other side, it about
/// fills a core's second-level cache.
const CACHED_BYTES: usize = 512 << 10;

/// Its `unsafe` methods require that the caller owns the piece that it passes, and that the table
/// was carved for the array that the piece is part of.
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

    pub(super) fn new(encoder: E, table: CountTable) -> Self {
        Self { encoder, table }
    }

    /// Sorts `piece`, and leaves it on the side `finish`.
    pub(super) unsafe fn sort(&self, piece: Piece<E::Word, PAYLOAD>, finish: Side) {
        let all = VaryingBits { base: E::Word::ZERO, range: 0..E::Word::BITS };
        // SAFETY: see the type.
        unsafe { self.sort_within(piece, &all, finish) }
    }

    /// Sorts a piece whose keys are known to differ in none but the `possible` bits.
    unsafe fn sort_within(
        &self,
        piece: Piece<E::Word, PAYLOAD>,
        possible: &VaryingBits<E::Word>,
        finish: Side,
    ) {
        // SAFETY: see the type.
        unsafe {
            if piece.len <= LONGEST_RANKED {
                return self.sort_by_rank(piece, finish);
            }
            if self.sort_if_monotonic(piece) {
                return piece.copy_to(finish);
            }
            let varying = self.keys(piece.here).survey(piece.len, possible);
            let bits = piece.here.key(0).read_unaligned();
            let key = self.encoder.encode(bits);
            match self.encoder.cheaper_within(varying.bounds_around(key)) {
                None => self.sort_surveyed(piece, varying, finish),
                Some(encoder) => {
                    let base = varying.base.wrapping_sub(key.wrapping_sub(encoder.encode(bits)));
                    let varying = VaryingBits { base, ..varying };
                    Radix::new(encoder, self.table).sort_surveyed(piece, varying, finish);
                }
            }
        }
    }

    unsafe fn sort_surveyed(
        &self,
        piece: Piece<E::Word, PAYLOAD>,
        varying: VaryingBits<E::Word>,
        finish: Side,
    ) {
        // A partition would save no pass over two, which is worth spilling from the cache a little.
        let takes_two_passes = varying.range.len() as u32 <= 2 * cached::MAX_DIGIT_BITS;
        // Only a part of a longer piece can count on other parts to keep the threads busy.
        let is_part = piece.start > 0;
        let longest = Self::LONGEST_CACHED << u32::from(takes_two_passes && is_part);
        // SAFETY: see the type.
        unsafe {
            if piece.len <= longest {
                self.sort_cached(piece, varying, finish);
            } else {
                self.sort_by_partition(piece, varying, finish);
            }
        }
    }

    #[inline]
    fn keys(self, lanes: Lanes<E::Word, PAYLOAD>) -> EncodedKeys<E> {
        EncodedKeys::new(self.encoder, lanes)
    }
}
