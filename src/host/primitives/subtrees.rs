//! The totals of many ranges within one chunk, from a table of the subtrees that they share.
//!
//! A range is [`cut`] once. Each of its two parts then consists of whole subtrees, one for each set
//! bit of that part's length.

use super::totals::cut;
use crate::request::{CHUNK, put};
use std::mem::MaybeUninit;
use std::ops::Range;

/// Values of up to this size are combined several at a time, in the lanes of a vector.
pub(super) const LARGEST_LANE: usize = 8;
const LEVELS: usize = CHUNK.ilog2() as usize + 1;

/// Level `k` holds the total of each whole, aligned group of 2^k items.
pub(super) struct Subtrees<T, F> {
    /// Each level, offset so that `position >> k` indexes it.
    levels: [*const T; LEVELS],
    /// The most subtrees in one part of a range.
    most_subtrees: u32,
    combine: F,
}

impl<T: Copy, F: Fn(T, T) -> T + Copy> Subtrees<T, F> {
    /// For ranges of up to `longest` of `items`, which start at position `first`.
    #[inline(always)]
    pub(super) fn new(
        (items, first): (&[T], usize),
        longest: usize,
        mut room: &mut [MaybeUninit<T>],
        combine: F,
    ) -> Self {
        let most_subtrees = longest.max(2).ilog2();
        let mut levels = [items.as_ptr().wrapping_sub(first); LEVELS];
        let (mut below, mut first) = (items, first);
        for level in &mut levels[1..=most_subtrees as usize] {
            let pairs = below[(first % 2).min(below.len())..].as_chunks().0;
            let totals = room.split_off_mut(..pairs.len()).expect("it has as many as the items");
            (below, first) = (combine_pairs(pairs, totals, combine), first.div_ceil(2));
            *level = below.as_ptr().wrapping_sub(first);
        }
        Self { levels, most_subtrees, combine }
    }

    /// # Safety
    /// The items and the room must be as `new` left them, and `range` one that it was made for.
    #[inline(always)]
    pub(super) unsafe fn total(&self, range: Range<usize>) -> T {
        // SAFETY: each subtree that is named below lies within the range, so its level has it.
        let subtree = |level: u32, position: usize| unsafe {
            *self.levels.get_unchecked(level as usize).wrapping_add(position >> level)
        };
        if range.len() == 1 {
            return subtree(0, range.start);
        }
        let middle = cut(&range);
        let left = self.part(
            middle - range.start,
            #[inline(always)]
            |len| subtree(len.trailing_zeros(), middle - len),
            self.combine,
        );
        let right = self.part(
            range.end - middle,
            #[inline(always)]
            |len| subtree(len.trailing_zeros(), middle + len - 1),
            #[inline(always)]
            |later, earlier| (self.combine)(earlier, later),
        );
        (self.combine)(left, right)
    }

    /// The total of `len` items beside a cut. `farthest(n)` is the outermost subtree of the `n`
    /// nearest.
    ///
    /// The number of subtrees is unpredictable, so every part takes as many rounds, and no branch.
    /// The spare rounds repeat the last subtree, and their totals go unused.
    #[inline(always)]
    fn part(&self, len: usize, farthest: impl Fn(usize) -> T, add: impl Fn(T, T) -> T) -> T {
        let (mut totals, mut rest) = ([MaybeUninit::uninit(); LEVELS], len);
        let (mut total, largest) = (farthest(len), 1 << len.ilog2());
        totals[0].write(total);
        for slot in &mut totals[1..self.most_subtrees as usize] {
            rest = rest & (rest - 1) | largest;
            total = add(total, farthest(rest));
            put(slot, total);
        }
        // SAFETY: no part has more subtrees than there were rounds.
        unsafe { totals[len.count_ones() as usize - 1].assume_init() }
    }
}

#[inline(always)]
fn combine_pairs<'a, T: Copy>(
    pairs: &[[T; 2]],
    totals: &'a mut [MaybeUninit<T>],
    combine: impl Fn(T, T) -> T,
) -> &'a [T] {
    const LANES: usize = 8;
    let totals = &mut totals[..pairs.len()];
    if const { size_of::<T>() <= LARGEST_LANE }
        && let Some(last) = pairs.len().checked_sub(LANES)
    {
        // The last vector overlaps the one before, as the compiler's own loop would leave dozens of
        // pairs over.
        for start in (0..pairs.len()).step_by(LANES).map(|start| start.min(last)) {
            let mut vector = [MaybeUninit::uninit(); LANES];
            for (total, &[left, right]) in vector.iter_mut().zip(&pairs[start..start + LANES]) {
                total.write(combine(left, right));
            }
            totals[start..start + LANES].copy_from_slice(&vector);
        }
    } else {
        for (total, &[left, right]) in totals.iter_mut().zip(pairs) {
            put(total, combine(left, right));
        }
    }
    // SAFETY: either loop has written every total.
    unsafe { totals.assume_init_ref() }
}
