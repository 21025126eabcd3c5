//! Finishes a piece whose keys ascend or descend already.

use super::Radix;
use crate::base::parallel;
use crate::base::processor::vectorised;
use crate::host::key::Encoder;
use crate::host::lanes::Piece;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Keys in no order show it within this many, before any other thread is woken.
const FIRST_CHECKED: usize = 16;
/// Keys are checked this many at a time, without a branch.
const STRIP: usize = 512;

impl<E: Encoder, const PAYLOAD: usize> Radix<E, PAYLOAD> {
    /// Sorts a piece of more than [`FIRST_CHECKED`] items where it lies, if that takes at most a
    /// reversal. Returns whether it did.
    pub(super) unsafe fn sort_if_monotonic(&self, piece: Piece<E::Word, PAYLOAD>) -> bool {
        // SAFETY: the caller owns the piece, and so each run of it.
        unsafe {
            if self.all_neighbours(piece, |first, second| first <= second) {
                return true;
            }
            if self.all_neighbours(piece, |first, second| first > second) {
                piece.reverse();
                return true;
            }
            if self.all_neighbours(piece, |first, second| first >= second) {
                piece.reverse();
                // Equal keys must get their order back.
                self.for_each_equal_run(piece, &|run| run.reverse());
                return true;
            }
        }
        false
    }

    #[inline]
    unsafe fn all_neighbours(
        self,
        piece: Piece<E::Word, PAYLOAD>,
        holds: impl Fn(E::Word, E::Word) -> bool + Copy + Sync,
    ) -> bool {
        let lanes = piece.here;
        // SAFETY: each index below is one of the piece's, and not the first.
        let holds_at = move |at| unsafe { holds(self.key(lanes, at - 1), self.key(lanes, at)) };
        if !(1..FIRST_CHECKED).all(holds_at) {
            return false;
        }
        let all_hold = AtomicBool::new(true);
        parallel::for_each_block(FIRST_CHECKED..piece.len, &|block| {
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
