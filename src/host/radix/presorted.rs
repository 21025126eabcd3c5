//! Finishes a piece whose keys ascend or descend already.

use super::Radix;
use super::encoded::EncodedKeys;
use crate::base::parallel;
use crate::base::processor::vectorised;
use crate::host::key::Encoder;
use crate::host::lanes::Piece;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Keys in no order show it within this many, before any other thread is woken.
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
    pub(super) unsafe fn sort_if_monotonic(&self, piece: Piece<E::Word, PAYLOAD>) -> bool {
        // SAFETY: the caller owns the piece, and so each run of it.
        unsafe {
            match self.keys(piece.here).trend(piece.len) {
                None => return false,
                Some(Trend::Ascending) => {}
                Some(Trend::Descending) => piece.reverse(),
                Some(Trend::DescendingWithTies) => {
                    piece.reverse();
                    // Equal keys must get their order back.
                    self.for_each_equal_run(piece, &|run| run.reverse());
                }
            }
        }
        true
    }
}

impl<E: Encoder> EncodedKeys<E> {
    #[inline(never)]
    unsafe fn trend(self, len: usize) -> Option<Trend> {
        // SAFETY: the caller has that many keys.
        unsafe {
            if self.all_neighbours(len, |first, second| first <= second) {
                Some(Trend::Ascending)
            } else if self.all_neighbours(len, |first, second| first > second) {
                Some(Trend::Descending)
            } else {
                let descends = self.all_neighbours(len, |first, second| first >= second);
                descends.then_some(Trend::DescendingWithTies)
            }
        }
    }

    #[inline]
    unsafe fn all_neighbours(
        self,
        len: usize,
        holds: impl Fn(E::Word, E::Word) -> bool + Copy + Sync,
    ) -> bool {
        // SAFETY: each index below is less than `len`, and not 0.
        let holds_at = move |at| unsafe { holds(self.at(at - 1), self.at(at)) };
        if !(1..FIRST_CHECKED).all(holds_at) {
            return false;
        }
        let all_hold = AtomicBool::new(true);
        parallel::for_each_block(FIRST_CHECKED..len, &|block| {
            for start in block.clone().step_by(STRIP).take_while(|_| all_hold.load(Relaxed)) {
                let strip = start..block.end.min(start + STRIP);
                if vectorised(move || strip.fold(0, |sum, at| sum + u32::from(!holds_at(at)))) > 0 {
                    all_hold.store(false, Relaxed);
                }
            }
        });
        all_hold.into_inner()
    }
}
