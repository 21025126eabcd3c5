//! Finds the runs of tied keys in a piece that is sorted, or sorted by its leading bits.

use super::encoded::EncodedKeys;
use super::{Radix, RadixPiece};
use crate::base::parallel::{GRAIN, partition_point};
use crate::host::key::Encoder;
use std::ops::Range;

impl<E: Encoder> EncodedKeys<'_, E> {
    /// The first run, from `from` on, of keys that have the same `prefix` and are out of order. The
    /// keys must be sorted by prefix.
    #[inline]
    pub(super) fn next_unsorted_run(
        self,
        from: usize,
        prefix: impl Fn(E::Word) -> E::Word,
    ) -> Option<Range<usize>> {
        // Looking for descents passes over repeated keys without a mispredicted branch.
        let descent = (from + 1..self.len()).find(|&at| self.at(at) < self.at(at - 1))?;
        let shared = prefix(self.at(descent));
        let differs = |&index: &usize| prefix(self.at(index)) != shared;
        let start = (from..descent).rfind(differs).map_or(from, |before| before + 1);
        Some(start..(descent + 1..self.len()).find(differs).unwrap_or(self.len()))
    }

    /// The first run, from `from` on, of two or more equal keys.
    #[inline]
    fn next_equal_run(self, from: usize) -> Option<Range<usize>> {
        let second = (from + 1..self.len()).find(|&at| self.at(at) == self.at(at - 1))?;
        let end = (second..self.len()).find(|&at| self.at(at) != self.at(second));
        Some(second - 1..end.unwrap_or(self.len()))
    }
}

impl<E: Encoder, const PAYLOAD: usize> Radix<E, PAYLOAD> {
    /// Visits each run of two or more equal keys in a sorted piece, in parallel. It may also visit
    /// some runs of one key.
    pub(in crate::host) fn for_each_equal_run(
        &self,
        piece: &mut RadixPiece<'_, E::Word, PAYLOAD>,
        visit: &(dyn Fn(&mut RadixPiece<'_, E::Word, PAYLOAD>) + Sync),
    ) {
        if piece.len() <= GRAIN {
            let mut done = 0;
            while let Some(run) = self.keys(piece).next_equal_run(done) {
                done = run.end;
                visit(&mut piece.part(run));
            }
            return;
        }
        // The middle key's run splits the piece, so that no run is cut in two.
        let keys = self.keys(piece);
        let middle = keys.at(keys.len() / 2);
        let start = partition_point(0..keys.len(), |index| keys.at(index) < middle);
        let end = partition_point(start..keys.len(), |index| keys.at(index) == middle);
        let recurse = |part: &mut RadixPiece<'_, _, PAYLOAD>| self.for_each_equal_run(part, visit);
        piece.join(start, recurse, |rest| rest.join(end - start, visit, recurse));
    }
}
