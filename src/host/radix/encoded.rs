//! A slice of scalars, read as their keys.
//!
//! A loop that only reads keys is a method of this type. It is then compiled once for each encoder,
//! and not again for each size of payload.

use crate::host::key::{Encoder, Unaligned};
use std::ops::Range;

#[derive(Clone, Copy)]
pub(super) struct EncodedKeys<'a, E: Encoder> {
    pub(super) encoder: E,
    pub(super) scalars: &'a [Unaligned<E::Word>],
}

impl<E: Encoder> EncodedKeys<'_, E> {
    pub(super) fn len(self) -> usize {
        self.scalars.len()
    }

    #[inline]
    pub(super) fn at(self, index: usize) -> E::Word {
        self.encoder.encode(self.scalars[index].0)
    }

    #[inline]
    pub(super) fn slice(self, range: Range<usize>) -> Self {
        Self { scalars: &self.scalars[range], ..self }
    }

    #[inline]
    pub(super) fn iter(self) -> impl ExactSizeIterator<Item = E::Word> {
        self.scalars.iter().map(move |scalar| self.encoder.encode(scalar.0))
    }

    /// Each key with the next one. There must be a key.
    #[inline]
    pub(super) fn pairs(self) -> impl Iterator<Item = (E::Word, E::Word)> {
        self.iter().zip(self.slice(1..self.len()).iter())
    }
}
