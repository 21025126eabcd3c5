//! A stable, parallel merge sort that allocates nothing.
//!
//! A comparison only decides which item moves next, and every item moves once. So a comparator that
//! is no strict weak order gives some permutation, and no panic.

use super::lanes::{Lanes, Piece, Side};
use crate::base::parallel::{self, GRAIN};
use std::hint::select_unpredictable;
use std::ops::Range;

/// Up to this length, inserting costs less than the calls that merging makes.
const LONGEST_INSERTED: usize = 4;

/// From this length on, checking whether a piece is sorted already costs next to nothing if it is
/// not.
const SHORTEST_CHECKED: usize = 64;

/// Sorts `piece`, and leaves it on the side `finish`.
pub(super) fn sort<K: Copy, const PAYLOAD: usize>(
    piece: &mut Piece<'_, K, PAYLOAD>,
    finish: Side,
    less: &(impl Fn(&K, &K) -> bool + Sync),
) {
    let len = piece.len();
    if len <= LONGEST_INSERTED {
        piece.copy_to(finish.other());
        return insertion_sort(&mut piece.at(finish.other()), less);
    }
    if len >= SHORTEST_CHECKED && piece.keys().is_sorted_by(|a, b| !less(b, a)) {
        return piece.copy_to(finish);
    }
    let sort_half = |half: &mut Piece<'_, K, PAYLOAD>| sort(half, finish.other(), less);
    piece.join(len / 2, sort_half, sort_half);
    let [input, output] = piece.at(finish.other()).lanes();
    // SAFETY: the task covers the piece, which is borrowed exclusively.
    unsafe { MergeTask { input, left: 0..len / 2, right: len / 2..len, output }.run(less) }
}

/// Sorts from `here` to `there`.
#[inline]
fn insertion_sort<K: Copy, const PAYLOAD: usize>(
    piece: &mut Piece<'_, K, PAYLOAD>,
    less: &impl Fn(&K, &K) -> bool,
) {
    let [here, there] = piece.lanes();
    for (next, key) in piece.keys().iter().enumerate() {
        let mut hole = next;
        // SAFETY: `there` is filled up to `next`, but for the hole.
        unsafe {
            while hole > 0 && less(key, &*there.key(hole - 1)) {
                there.copy_item(hole - 1, there, hole);
                hole -= 1;
            }
            here.copy_item(next, there, hole);
        }
    }
}

/// Two sorted ranges of `input`, and where they go when merged.
///
/// # Safety
/// The `unsafe` methods require that the ranges and the output lie within the two sides of a piece,
/// and that no other thread touches the output.
#[derive(Clone)]
struct MergeTask<K, const PAYLOAD: usize> {
    input: Lanes<K, PAYLOAD>,
    left: Range<usize>,
    right: Range<usize>,
    output: Lanes<K, PAYLOAD>,
}

impl<K: Copy, const PAYLOAD: usize> MergeTask<K, PAYLOAD> {
    fn len(&self) -> usize {
        self.left.len() + self.right.len()
    }

    unsafe fn run(&self, less: &(impl Fn(&K, &K) -> bool + Sync)) {
        let &Self { input, ref left, ref right, output } = self;
        if self.len() <= GRAIN {
            // SAFETY: what both ends leave is a part of this task.
            return unsafe {
                self.merge_both_ends(less).unwrap_or(self.clone()).merge_forwards(less)
            };
        }
        // A search along the merge path finds where the output's first half ends in each range.
        let half = self.len() / 2;
        let possible = half.saturating_sub(right.len())..half.min(left.len());
        // SAFETY: for these counts, both indices are in their ranges.
        let from_left = parallel::partition_point(possible, |count| unsafe {
            !less(&*input.key(right.start + half - count - 1), &*input.key(left.start + count))
        });
        let (left_cut, right_cut) = (left.start + from_left, right.start + half - from_left);
        let first = Self { left: left.start..left_cut, right: right.start..right_cut, ..*self };
        let output = output.skip(half);
        let second = Self { input, left: left_cut..left.end, right: right_cut..right.end, output };
        // SAFETY: the two halves share no input and no output.
        unsafe { parallel::join(self.len(), || first.run(less), || second.run(less)) }
    }

    /// Merges from the front and the back at once, as two chains of comparisons that the processor
    /// overlaps, and returns what is left between them. `None` if it is all still to do, because
    /// an inconsistent comparator made both ends take the same item.
    #[inline]
    unsafe fn merge_both_ends(&self, less: &impl Fn(&K, &K) -> bool) -> Option<Self> {
        let Self { input, output, .. } = *self;
        let (mut rest, len) = (self.clone(), self.len());
        let steps = self.left.len().min(self.right.len());
        // SAFETY: neither end takes more items than the shorter range has, so each reads within
        // both ranges. Together they write no more than `len` items.
        unsafe {
            for step in 0..steps {
                rest.take_first(less);
                let Self { left, right, .. } = &mut rest;
                let takes_left = less(&*input.key(right.end - 1), &*input.key(left.end - 1));
                let last = select_unpredictable(takes_left, left.end, right.end) - 1;
                input.copy_item(last, output, len - 1 - step);
                left.end -= usize::from(takes_left);
                right.end -= usize::from(!takes_left);
            }
        }
        (rest.left.start <= rest.left.end && rest.right.start <= rest.right.end).then_some(rest)
    }

    #[inline(always)]
    unsafe fn merge_forwards(mut self, less: &impl Fn(&K, &K) -> bool) {
        // SAFETY: each item is taken once, and the output has room for all.
        unsafe {
            while !self.left.is_empty() && !self.right.is_empty() {
                self.take_first(less);
            }
            let rest = if self.left.is_empty() { self.right } else { self.left };
            for (to, from) in rest.enumerate() {
                self.input.copy_item(from, self.output, to);
            }
        }
    }

    /// Moves the lesser of the two ranges' first items to the output: the left one if they tie.
    #[inline(always)]
    unsafe fn take_first(&mut self, less: &impl Fn(&K, &K) -> bool) {
        let Self { input, left, right, output } = self;
        // SAFETY: the caller knows that both ranges start at an item.
        unsafe {
            let takes_right = less(&*input.key(right.start), &*input.key(left.start));
            input.copy_item(select_unpredictable(takes_right, right.start, left.start), *output, 0);
            right.start += usize::from(takes_right);
            left.start += usize::from(!takes_right);
        }
        *output = output.skip(1);
    }
}
