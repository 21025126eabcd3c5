//! `top_k`, by heaps of the best positions so far. The keys of a range have their heap at the start
//! of the same range of the scratch.

use super::array::{BLOCK, item};
use crate::base::primitives::{Checked, TopK};
use crate::base::{Carver, Home, Span, parallel};
use crate::host::integers::Integers;
use crate::host::less::{Less, with_less};
use crate::host::moves::copy_rows;
use crate::host::segments::Batch;
use std::ops::Range;

/// A heap earns its upkeep only if it turns most keys away at the first comparison.
const LEAST_KEYS_FOR_EACH_KEPT: usize = 64;

/// A position for each key.
pub(super) fn heaps(request: &TopK<'_>, scratch: &mut Carver) -> Integers {
    let len = request.keys.len;
    Integers(match u32::try_from(len) {
        Ok(_) => Span::new(scratch.take::<u32>(len), len, Home::Host),
        Err(_) => Span::new(scratch.take::<usize>(len), len, Home::Host),
    })
}

pub(super) fn run(request: &Checked<'_, TopK<'_>>, heaps: Integers) {
    // SAFETY: the segments are checked to be disjoint, and each has a row of its own.
    unsafe {
        let all = Batch::whole(request.segments, request.keys.len);
        with_less!(request.order, |by| all.split(&|batch| {
            for (number, segment) in batch.numbers.clone().zip(batch.segments()) {
                Selector { request, heaps, by }.write_row(number, segment);
            }
        }));
    }
}

/// A heap is a range of `heaps`, with the position that sorts last at its start.
struct Selector<'a, L> {
    request: &'a TopK<'a>,
    heaps: Integers,
    by: &'a L,
}

impl<L: Less> Selector<'_, L> {
    unsafe fn write_row(&self, number: usize, segment: Range<usize>) {
        let &TopK { keys, row, k, output_keys, positions, .. } = self.request;
        let mut heap = self.heap_of(&segment);
        // SAFETY: the heap holds positions in the segment, and at most `k`.
        unsafe {
            self.select(segment);
            while !heap.is_empty() {
                heap.end -= 1;
                let (last, slot) = (self.heaps.get(heap.start), number * k + heap.len());
                Integers(positions).set(slot, last - number * row.unwrap_or(0));
                copy_rows(keys, output_keys.pointer, std::iter::once((last, slot)));
                self.sift_down(&heap, 0, self.heaps.get(heap.end));
            }
        }
    }

    fn heap_of(&self, keys: &Range<usize>) -> Range<usize> {
        keys.start..keys.start + keys.len().min(self.request.k)
    }

    /// Leaves the best of `keys` in their heap.
    unsafe fn select(&self, keys: Range<usize>) {
        let heap = self.heap_of(&keys);
        // SAFETY: the halves are disjoint, and each fills a heap as large as
        // the whole's.
        unsafe {
            if keys.len() > BLOCK.max(heap.len() * LEAST_KEYS_FOR_EACH_KEPT) {
                let (first, second) = parallel::halves(keys.clone());
                let select = |half: &Range<usize>| self.select(half.clone());
                parallel::join(keys.len(), || select(&first), || select(&second));
                return self.offer(&heap, self.heap_of(&second).map(|at| self.heaps.get(at)));
            }
            for node in (0..heap.len()).rev() {
                self.sift_down(&heap, node, heap.start + node);
            }
            self.offer(&heap, heap.end..keys.end);
        }
    }

    unsafe fn offer(&self, heap: &Range<usize>, positions: impl Iterator<Item = usize>) {
        for position in positions {
            // SAFETY: with keys left over, the heap is not empty.
            unsafe {
                if self.precedes(position, self.heaps.get(heap.start)) {
                    self.sift_down(heap, 0, position);
                }
            }
        }
    }

    /// Puts `position` in place of `node`, or below it. The nodes below must be set.
    unsafe fn sift_down(&self, heap: &Range<usize>, mut node: usize, position: usize) {
        // SAFETY: only nodes of the heap are read.
        unsafe {
            let at = |node| self.heaps.get(heap.start + node);
            while 2 * node + 1 < heap.len() {
                let (left, right) = (2 * node + 1, 2 * node + 2);
                let child =
                    left + usize::from(right < heap.len() && self.precedes(at(left), at(right)));
                if !self.precedes(position, at(child)) {
                    break;
                }
                self.heaps.set(heap.start + node, at(child));
                node = child;
            }
            self.heaps.set(heap.start + node, position);
        }
    }

    /// In the stable order.
    #[inline]
    unsafe fn precedes(&self, first: usize, second: usize) -> bool {
        let [a, b] = [first, second].map(|at| item(self.request.keys, at));
        // SAFETY: a heap holds only positions of keys.
        unsafe { if first < second { !self.by.less(b, a) } else { self.by.less(a, b) } }
    }
}
