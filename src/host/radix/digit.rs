//! The two loops of a counting sort on one digit.

use super::Radix;
use super::encoded::EncodedKeys;
use crate::host::key::{Encoder, RadixWord};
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

impl<E: Encoder> EncodedKeys<E> {
    /// Adds how often each value of `digit` occurs in the first `len` items to `counts`.
    #[inline(never)]
    pub(super) unsafe fn count(self, len: usize, digit: Digit<E::Word>, counts: &mut [u32]) {
        let counts = &mut counts[..=digit.mask];
        // SAFETY: the loops pass only indices below `len`, and the caller has that many items.
        let value = |index| digit.of(unsafe { self.at(index) });
        for batch in 0..len / BATCH {
            let values: [_; BATCH] = std::array::from_fn(|index| value(batch * BATCH + index));
            values.into_iter().for_each(|value| counts[value] += 1);
        }
        (len - len % BATCH..len).for_each(|index| counts[value(index)] += 1);
    }
}

impl<E: Encoder, const PAYLOAD: usize> Radix<E, PAYLOAD> {
    /// Moves the first `len` items to `output`, each to the next of its digit's `places`. Those
    /// must leave room for the items, as counted.
    // Not inlined, so that the loop has all the registers.
    #[inline(never)]
    pub(super) unsafe fn scatter(
        self,
        input: Lanes<E::Word, PAYLOAD>,
        len: usize,
        digit: Digit<E::Word>,
        places: &mut [u32],
        output: Lanes<E::Word, PAYLOAD>,
    ) {
        let places = &mut places[..=digit.mask];
        // SAFETY: the caller has that many items, and owns their places.
        unsafe {
            for batch in 0..len / BATCH {
                self.scatter_few::<BATCH>(input.skip(batch * BATCH), digit, places, output);
            }
            for index in len - len % BATCH..len {
                self.scatter_few::<1>(input.skip(index), digit, places, output);
            }
        }
    }

    #[inline(always)]
    unsafe fn scatter_few<const LEN: usize>(
        self,
        input: Lanes<E::Word, PAYLOAD>,
        digit: Digit<E::Word>,
        places: &mut [u32],
        output: Lanes<E::Word, PAYLOAD>,
    ) {
        // SAFETY: the caller has `LEN` items, and owns their places.
        unsafe {
            let keys = input.key(0).cast::<[E::Word; LEN]>().read_unaligned();
            let mut taken = [0; LEN];
            for (taken, bits) in taken.iter_mut().zip(keys) {
                let next = &mut places[digit.of(self.encoder.encode(bits))];
                *taken = std::mem::replace(next, *next + 1) as usize;
            }
            for (index, (place, bits)) in taken.into_iter().zip(keys).enumerate() {
                output.key(place).write_unaligned(bits);
                input.copy_payload(index, output, place);
            }
        }
    }
}
