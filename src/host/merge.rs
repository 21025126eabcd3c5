//! A stable, parallel merge sort that allocates nothing.
//!
//! A comparison only decides which item moves next, and every item moves once. So a comparator that
//! is no strict weak order gives some permutation, and no panic.

use super::lanes::{Lanes, Piece, Side};
use crate::base::parallel::{self, GRAIN};
use std::hint::select_unpredictable;
use std::marker::PhantomData;
use std::ops::Range;

/// Up to this length, inserting costs less than the calls that merging makes.
const LONGEST_INSERTED: usize = 4;

/// From this length on, checking whether a piece is sorted already costs next to nothing if it is
/// not.
const SHORTEST_CHECKED: usize = 64;

/// Sorts by the comparator that it holds.
pub(super) struct MergeSort<'a, K, F, const PAYLOAD: usize> {
    less: &'a F,
    key: PhantomData<fn(&K)>,
}

/// Two sorted ranges of `input`, and where they go when merged.
///
/// # Safety
/// Every `unsafe` function that takes a task requires that its ranges and its output lie within
/// the two sides of a piece, and that no other thread touches the output.
struct MergeTask<K, const PAYLOAD: usize> {
    input: Lanes<K, PAYLOAD>,
    left: Range<usize>,
    right: Range<usize>,
    output: Lanes<K, PAYLOAD>,
}

impl<K, const PAYLOAD: usize> MergeTask<K, PAYLOAD> {
    fn len(&self) -> usize {
        self.left.len() + self.right.len()
    }
}

impl<'a, K, F: Fn(&K, &K) -> bool + Sync, const PAYLOAD: usize> MergeSort<'a, K, F, PAYLOAD> {
    pub(super) fn new(less: &'a F) -> Self {
        Self { less, key: PhantomData }
    }

    /// Sorts `piece`, and leaves it on the side `finish`.
    pub(super) fn sort(&self, piece: &mut Piece<'_, K, PAYLOAD>, finish: Side) {
        let len = piece.len();
        if len <= LONGEST_INSERTED {
            piece.copy_to(finish.other());
            return self.insertion_sort(&mut piece.at(finish.other()));
        }
        if len >= SHORTEST_CHECKED && piece.keys().is_sorted_by(|a, b| !(self.less)(b, a)) {
            return piece.copy_to(finish);
        }
        let sort = |half: &mut Piece<'_, K, PAYLOAD>| self.sort(half, finish.other());
        piece.join(len / 2, sort, sort);
        let [input, output] = piece.at(finish.other()).lanes();
        // SAFETY: the task covers the piece, which is borrowed exclusively.
        unsafe { self.merge(&MergeTask { input, left: 0..len / 2, right: len / 2..len, output }) }
    }

    /// # Safety
    /// Both must point to keys.
    #[inline]
    unsafe fn less(&self, first: *const K, second: *const K) -> bool {
        // SAFETY: keys in lanes are aligned, and do not move during a comparison.
        unsafe { (self.less)(&*first, &*second) }
    }

    /// Sorts from `here` to `there`.
    #[inline]
    fn insertion_sort(&self, piece: &mut Piece<'_, K, PAYLOAD>) {
        let [here, there] = piece.lanes();
        for (next, key) in piece.keys().iter().enumerate() {
            let mut hole = next;
            // SAFETY: `there` is filled up to `next`, but for the hole.
            unsafe {
                while hole > 0 && self.less(key, there.key(hole - 1)) {
                    there.copy_item(hole - 1, there, hole);
                    hole -= 1;
                }
                here.copy_item(next, there, hole);
            }
        }
    }

    unsafe fn merge(&self, merge: &MergeTask<K, PAYLOAD>) {
        // SAFETY: the parts of a merge share no input and no output.
        unsafe {
            if merge.len() <= GRAIN {
                let rest = self.merge_both_ends(merge);
                return self.merge_forwards(rest.as_ref().unwrap_or(merge));
            }
            let [first, second] = self.halve(merge);
            parallel::join(merge.len(), || self.merge(&first), || self.merge(&second));
        }
    }

    /// Splits a merge in two at the middle of its output, by a search along the merge path.
    unsafe fn halve(&self, merge: &MergeTask<K, PAYLOAD>) -> [MergeTask<K, PAYLOAD>; 2] {
        let &MergeTask { input, ref left, ref right, output } = merge;
        let half = merge.len() / 2;
        let possible = half.saturating_sub(right.len())..half.min(left.len());
        // SAFETY: for these counts, both indices are in their ranges.
        let from_left = parallel::partition_point(possible, |count| unsafe {
            !self.less(input.key(right.start + half - count - 1), input.key(left.start + count))
        });
        let (left_cut, right_cut) = (left.start + from_left, right.start + half - from_left);
        let rest = output.skip(half);
        [
            MergeTask { input, left: left.start..left_cut, right: right.start..right_cut, output },
            MergeTask {
                input,
                left: left_cut..left.end,
                right: right_cut..right.end,
                output: rest,
            },
        ]
    }

    /// Merges from the front and the back at once, as two chains of comparisons that the processor
    /// overlaps, and returns what is left between them. `None` if it is all still to do, because
    /// an inconsistent comparator made both ends take the same item.
    #[inline]
    unsafe fn merge_both_ends(
        &self,
        merge: &MergeTask<K, PAYLOAD>,
    ) -> Option<MergeTask<K, PAYLOAD>> {
        let MergeTask { input, output, .. } = *merge;
        let (mut left, mut right, len) = (merge.left.clone(), merge.right.clone(), merge.len());
        let steps = left.len().min(right.len());
        // SAFETY: neither end takes more items than the shorter range has, so each reads within
        // both ranges. Together they write no more than `len` items.
        unsafe {
            for step in 0..steps {
                self.take_first(input, &mut left, &mut right, output.skip(step));
                let takes_left = self.less(input.key(right.end - 1), input.key(left.end - 1));
                let last = select_unpredictable(takes_left, left.end, right.end) - 1;
                input.copy_item(last, output, len - 1 - step);
                left.end -= usize::from(takes_left);
                right.end -= usize::from(!takes_left);
            }
        }
        let consistent = left.start <= left.end && right.start <= right.end;
        consistent.then(|| MergeTask { input, left, right, output: output.skip(steps) })
    }

    #[inline]
    unsafe fn merge_forwards(&self, merge: &MergeTask<K, PAYLOAD>) {
        let MergeTask { input, mut output, .. } = *merge;
        let (mut left, mut right) = (merge.left.clone(), merge.right.clone());
        // SAFETY: each item is taken once, and the output has room for all.
        unsafe {
            while !left.is_empty() && !right.is_empty() {
                self.take_first(input, &mut left, &mut right, output);
                output = output.skip(1);
            }
            let rest = if left.is_empty() { right } else { left };
            for (to, from) in rest.enumerate() {
                input.copy_item(from, output, to);
            }
        }
    }

    /// Moves the lesser of the two ranges' first items to `output`: the left one if they tie.
    #[inline]
    unsafe fn take_first(
        &self,
        input: Lanes<K, PAYLOAD>,
        left: &mut Range<usize>,
        right: &mut Range<usize>,
        output: Lanes<K, PAYLOAD>,
    ) {
        // SAFETY: the caller knows that both ranges start at an item.
        unsafe {
            let takes_right = self.less(input.key(right.start), input.key(left.start));
            input.copy_item(select_unpredictable(takes_right, right.start, left.start), output, 0);
            right.start += usize::from(takes_right);
            left.start += usize::from(!takes_right);
        }
    }
}
