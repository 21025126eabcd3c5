//! Finds the runs of tied keys in a piece that is sorted, or sorted by its leading bits.

use super::Radix;
use crate::base::parallel::{self, GRAIN};
use crate::host::key::Encoder;
use crate::host::lanes::Piece;
use std::ops::Range;

impl<E: Encoder, const PAYLOAD: usize> Radix<E, PAYLOAD> {
    /// Visits each run of items whose keys have the same `prefix` and are out of order. The piece
    /// must be sorted by prefix. The visitor may reorder its run.
    #[inline]
    pub(super) unsafe fn for_each_unsorted_tie(
        self,
        piece: Piece<E::Word, PAYLOAD>,
        prefix: impl Fn(E::Word) -> E::Word,
        visit: impl Fn(Range<usize>),
    ) {
        // SAFETY: the loops pass only indices of the piece.
        let key = |index| unsafe { self.keys(piece.here).at(index) };
        let mut done = 0;
        // Looking for descents passes over repeated keys without a mispredicted branch.
        while let Some(descent) = (done + 1..piece.len).find(|&at| key(at) < key(at - 1)) {
            let shared = prefix(key(descent));
            let differs = |&index: &usize| prefix(key(index)) != shared;
            let start = (done..descent).rfind(differs).map_or(done, |before| before + 1);
            done = (descent + 1..piece.len).find(differs).unwrap_or(piece.len);
            visit(start..done);
        }
    }

    /// Visits each run of two or more equal keys, and some of one, on several threads. The visitor
    /// may change its run.
    pub(in crate::host) unsafe fn for_each_equal_run(
        &self,
        piece: Piece<E::Word, PAYLOAD>,
        visit: &(dyn Fn(Piece<E::Word, PAYLOAD>) + Sync),
    ) {
        // SAFETY: indices are within the piece, and its parts are disjoint. A part's keys change
        // only after its bounds are found.
        unsafe {
            let key = |index| self.keys(piece.here).at(index);
            if piece.len <= GRAIN {
                let mut end = 0;
                while let Some(second) = (end + 1..piece.len).find(|&at| key(at) == key(at - 1)) {
                    end =
                        (second..piece.len).find(|&at| key(at) != key(second)).unwrap_or(piece.len);
                    visit(piece.part(second - 1..end));
                }
                return;
            }
            let middle = key(piece.len / 2);
            let start = parallel::partition_point(0..piece.len, |index| key(index) < middle);
            let end = parallel::partition_point(start..piece.len, |index| key(index) == middle);
            parallel::for_each(0..3, &|part| match part {
                0 => self.for_each_equal_run(piece.part(0..start), visit),
                1 => visit(piece.part(start..end)),
                _ => self.for_each_equal_run(piece.part(end..piece.len), visit),
            });
        }
    }
}
