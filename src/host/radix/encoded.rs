//! Reads the keys of some items. A loop that needs no more is compiled once for each encoder, not
//! again for each payload, which keeps programs small.

use crate::host::key::Encoder;
use crate::host::lanes::Lanes;

/// Its `unsafe` methods require that the items that they name exist, and that no other thread
/// writes them.
#[derive(Clone, Copy)]
pub(super) struct EncodedKeys<E: Encoder> {
    encoder: E,
    bits: *const E::Word,
}

// SAFETY: this is an encoder, which is `Sync`, and an address that only `unsafe` code reads.
unsafe impl<E: Encoder> Sync for EncodedKeys<E> {}

impl<E: Encoder> EncodedKeys<E> {
    #[inline]
    pub(super) fn new<const PAYLOAD: usize>(encoder: E, lanes: Lanes<E::Word, PAYLOAD>) -> Self {
        Self { encoder, bits: lanes.key(0) }
    }

    #[inline]
    pub(super) unsafe fn at(self, index: usize) -> E::Word {
        // SAFETY: see the type.
        self.encoder.encode(unsafe { self.bits.add(index).read_unaligned() })
    }
}
