//! Keeps the best `k` keys so far in a binary heap. Comparing with its root rejects most others.
//!
//! Unlike std's selection, it does not panic on a comparator that is no strict weak order.

use super::order::{Entry, STRIP, StableOrder};
use crate::base::parallel;
use crate::host::key::Encoder;
use crate::host::primitives::bits::hash_below;
use std::ops::Range;

/// After this many keys have replaced the root, the input may be trending. If not, bisecting it
/// costs little.
const LEAST_TRENDING: usize = 16;
/// A shorter range is scanned in order, whatever its trend.
const SHORTEST_BISECTED: usize = 3 * STRIP;
/// A half is judged by the best of this many keys in its middle.
const PROBED: usize = 8;

/// It is full, and not empty. Its root is the entry that sorts last.
pub(super) struct Heap<'a, E: Encoder> {
    ranking: &'a StableOrder<'a, E>,
    entries: &'a mut [Entry<E::Word>],
}

impl<'a, E: Encoder> Heap<'a, E> {
    /// Makes a heap of `entries`.
    pub(super) fn new(ranking: &'a StableOrder<'a, E>, entries: &'a mut [Entry<E::Word>]) -> Self {
        let mut heap = Self { ranking, entries };
        for node in (0..heap.entries.len() / 2).rev() {
            heap.sift_down(node, heap.entries[node]);
        }
        heap
    }

    /// Keeps as many of `keys` as there are `entries`, of which there must be no more than keys.
    pub(super) fn of_range(
        ranking: &'a StableOrder<'a, E>,
        entries: &'a mut [Entry<E::Word>],
        mut keys: Range<usize>,
    ) -> Self {
        entries.iter_mut().zip(&mut keys).for_each(|(entry, at)| *entry = ranking.entry(at));
        let mut heap = Self::new(ranking, entries);
        heap.offer_range(keys);
        heap
    }

    pub(super) fn last(&self) -> Entry<E::Word> {
        self.entries[0]
    }

    #[inline]
    pub(super) fn offer(&mut self, entry: Entry<E::Word>) {
        if self.ranking.precedes(entry, self.last()) {
            self.sift_down(0, entry);
        }
    }

    /// Where keys trend towards the front of the order, each would replace the root. So after a few
    /// have, it bisects the rest and takes the more promising half first. That reaches the best
    /// keys in a few steps, and they reject the others.
    fn offer_range(&mut self, mut keys: Range<usize>) {
        let (ranking, mut passed) = (self.ranking, 0);
        while let Some(marks) = ranking.next_before(self.last(), &mut keys) {
            passed += marks.len();
            if passed < LEAST_TRENDING || keys.len() < SHORTEST_BISECTED {
                marks.for_each(|position| self.offer(ranking.entry(position)));
            } else {
                let [first, second] = self.halves_by_promise(marks.start..keys.end);
                self.offer_range(first);
                (keys, passed) = (second, 0);
            }
        }
    }

    fn halves_by_promise(&self, keys: Range<usize>) -> [Range<usize>; 2] {
        let (ranking, mut halves) = (self.ranking, <[_; 2]>::from(parallel::halves(keys)));
        // Breaking ties the same way each time could follow a trend that the probes have missed.
        if hash_below(halves[1].start as u64, 2) == 1 {
            halves.reverse();
        }
        let [first, second] = halves.clone().map(|half| {
            let probes = half.clone().skip(half.len() / 2).take(PROBED).map(|at| ranking.entry(at));
            let best = probes.reduce(|best, it| if ranking.less(it, best) { it } else { best });
            best.expect("a half is not empty")
        });
        if ranking.less(second, first) {
            halves.reverse();
        }
        halves
    }

    pub(super) fn into_sorted(self) -> &'a [Entry<E::Word>] {
        let Self { ranking, entries } = self;
        for end in (1..entries.len()).rev() {
            let displaced = entries[end];
            entries[end] = entries[0];
            Heap { ranking, entries: &mut entries[..end] }.sift_down(0, displaced);
        }
        entries
    }

    /// Puts `entry` in the place of `node`, or below it.
    fn sift_down(&mut self, mut node: usize, entry: Entry<E::Word>) {
        let (ranking, entries) = (self.ranking, &mut *self.entries);
        while 2 * node + 1 < entries.len() {
            let (left, right) = (2 * node + 1, 2 * node + 2);
            let takes_right =
                right < entries.len() && ranking.precedes(entries[left], entries[right]);
            let child = left + usize::from(takes_right);
            if !ranking.precedes(entry, entries[child]) {
                break;
            }
            entries[node] = entries[child];
            node = child;
        }
        entries[node] = entry;
    }
}
