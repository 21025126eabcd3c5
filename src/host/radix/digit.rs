//! The two loops of a counting sort on one digit.

use super::encoded::EncodedKeys;
use super::{Radix, RadixPiece};
use crate::host::key::{Encoder, RadixWord, Unaligned};
use crate::host::lanes::Lanes;
use std::ops::Range;

/// Some bits of a key, after `base` is taken from it.
#[derive(Clone, Copy)]
pub(super) struct Digit<W> {
    base: W,
    shift: u32,
    mask: usize,
}

impl<W: RadixWord> Digit<W> {
    pub(super) fn new(base: W, bits: Range<u32>) -> Self {
        Self { base, shift: bits.start, mask: (1 << bits.len()) - 1 }
    }

    /// How many values the digit can have.
    pub(super) fn radix(self) -> usize {
        self.mask + 1
    }

    #[inline]
    pub(super) fn of(self, key: W) -> usize {
        (key.wrapping_sub(self.base) >> self.shift).index() & self.mask
    }
}

/// The loops load this many keys before they store anything, so that fewer loads have to wait for
/// the address of a store.
pub(super) const BATCH: usize = 4;

impl<E: Encoder> EncodedKeys<'_, E> {
    /// Adds how often each value of `digit` occurs to `counts`.
    #[inline(never)]
    pub(super) fn count(self, digit: Digit<E::Word>, counts: &mut [u32]) {
        let counts = &mut counts[..=digit.mask];
        let value = |scalar: Unaligned<_>| digit.of(self.encoder.encode(scalar.0));
        let (batches, rest) = self.scalars.as_chunks::<BATCH>();
        for batch in batches {
            batch.map(value).into_iter().for_each(|value| counts[value] += 1);
        }
        rest.iter().for_each(|&scalar| counts[value(scalar)] += 1);
    }
}

impl<E: Encoder, const PAYLOAD: usize> Radix<E, PAYLOAD> {
    /// Moves each item across, to the next of its digit's `places`.
    ///
    /// # Safety
    /// `places` must be the exclusive prefix sums of the piece's counts of `digit`.
    // Not inlined, so that the loop has all the registers.
    #[inline(never)]
    pub(super) unsafe fn scatter(
        self,
        piece: &mut RadixPiece<'_, E::Word, PAYLOAD>,
        digit: Digit<E::Word>,
        places: &mut [u32],
    ) {
        let (places, [input, output], len) =
            (&mut places[..=digit.mask], piece.lanes(), piece.len());
        // SAFETY: the batches and the rest cover the piece, and the counts add up to its length.
        unsafe {
            for batch in 0..len / BATCH {
                self.scatter_few::<BATCH>(input.skip(batch * BATCH), digit, places, output);
            }
            for index in len - len % BATCH..len {
                self.scatter_few::<1>(input.skip(index), digit, places, output);
            }
        }
    }

    /// # Safety
    /// `input` must have `LEN` items, and the caller must own their places in `output`.
    #[inline(always)]
    unsafe fn scatter_few<const LEN: usize>(
        self,
        input: Lanes<Unaligned<E::Word>, PAYLOAD>,
        digit: Digit<E::Word>,
        places: &mut [u32],
        output: Lanes<Unaligned<E::Word>, PAYLOAD>,
    ) {
        // SAFETY: it reads `LEN` items, and writes each to the place that it takes.
        unsafe {
            let keys = input.key(0).cast::<[E::Word; LEN]>().read_unaligned();
            let mut taken = [0; LEN];
            for (taken, bits) in taken.iter_mut().zip(keys) {
                let next = &mut places[digit.of(self.encoder.encode(bits))];
                *taken = std::mem::replace(next, *next + 1) as usize;
            }
            for (index, (place, bits)) in taken.into_iter().zip(keys).enumerate() {
                output.key(place).write(Unaligned(bits));
                input.copy_payload(index, output, place);
            }
        }
    }
}
