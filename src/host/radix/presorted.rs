//! Finishes a piece whose keys ascend or descend already.

use super::encoded::EncodedKeys;
use super::{Radix, RadixPiece};
use crate::base::parallel;
use crate::base::processor::vectorised;
use crate::host::key::Encoder;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Unsorted keys nearly always fail among the first few, which are checked before any thread wakes.
const FIRST_CHECKED: usize = 16;
/// Keys are checked this many at a time, without a branch.
const STRIP: usize = 512;

enum Trend {
    Ascending,
    Descending,
    DescendingWithTies,
}

impl<E: Encoder, const PAYLOAD: usize> Radix<E, PAYLOAD> {
    /// Sorts a piece of more than [`FIRST_CHECKED`] items where it lies, if that takes at most a
    /// reversal. Returns whether it did.
    pub(super) fn sort_if_monotonic(&self, piece: &mut RadixPiece<'_, E::Word, PAYLOAD>) -> bool {
        match self.keys(piece).trend() {
            None => return false,
            Some(Trend::Ascending) => {}
            Some(Trend::Descending) => piece.reverse(),
            Some(Trend::DescendingWithTies) => {
                piece.reverse();
                // The sort is stable, so each run of equal keys is reversed back.
                self.for_each_equal_run(piece, &|run| run.reverse());
            }
        }
        true
    }
}

impl<E: Encoder> EncodedKeys<'_, E> {
    #[inline(never)]
    fn trend(self) -> Option<Trend> {
        if self.all_pairs(|first, second| first <= second) {
            Some(Trend::Ascending)
        } else if self.all_pairs(|first, second| first > second) {
            Some(Trend::Descending)
        } else {
            self.all_pairs(|first, second| first >= second).then_some(Trend::DescendingWithTies)
        }
    }

    #[inline]
    fn all_pairs(self, holds: impl Fn(E::Word, E::Word) -> bool + Copy + Sync) -> bool {
        let fails = move |(first, second)| !holds(first, second);
        if self.slice(0..FIRST_CHECKED).pairs().any(fails) {
            return false;
        }
        let all_hold = AtomicBool::new(true);
        parallel::for_each_block(FIRST_CHECKED..self.len(), &|block| {
            for start in block.clone().step_by(STRIP).take_while(|_| all_hold.load(Relaxed)) {
                let strip = self.slice(start - 1..block.end.min(start + STRIP));
                if vectorised(move || strip.pairs().map(fails).map(u32::from).sum::<u32>()) > 0 {
                    all_hold.store(false, Relaxed);
                }
            }
        });
        all_hold.into_inner()
    }
}
