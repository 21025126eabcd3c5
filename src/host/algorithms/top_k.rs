//! `top_k`, by heaps of the best positions so far. The keys of a range have their heap at the start
//! of the same range of the scratch.

use super::array::{Array, BLOCK, item};
use crate::base::algorithms::TopK;
use crate::base::parallel;
use crate::host::integers::Integers;
use crate::host::less::{Less, with_less};
use crate::host::moves::copy_rows;
use crate::host::segments::Batch;
use std::ops::Range;

/// A heap earns its upkeep only if it turns most keys away at the first comparison.
const LEAST_KEYS_FOR_EACH_KEPT: usize = 64;

pub(super) unsafe fn run(request: &TopK<'_>, heaps: Array<u32>) {
    // SAFETY: the caller's promise. Segments are disjoint, and each has a row of its own.
    unsafe {
        let all = Batch::whole(request.segments, request.keys.span.len);
        with_less!(request.keys.order, |by| all.split(&|batch| {
            for (number, segment) in batch.numbers.clone().zip(batch.segments()) {
                Selector { request, heaps, by }.write_row(number, segment);
            }
        }));
    }
}

/// A heap is a range of `heaps`, with the position that sorts last at its start.
struct Selector<'a, L> {
    request: &'a TopK<'a>,
    heaps: Array<u32>,
    by: &'a L,
}

impl<L: Less> Selector<'_, L> {
    unsafe fn write_row(&self, number: usize, segment: Range<usize>) {
        let &TopK { keys, k, output_keys, positions, .. } = self.request;
        let mut heap = self.heap_of(&segment);
        // SAFETY: the caller's promise. The heap holds positions in the segment, and at most `k`.
        unsafe {
            self.select(segment);
            while !heap.is_empty() {
                heap.end -= 1;
                let (last, slot) = (self.heaps.get(heap.start) as usize, number * k + heap.len());
                Integers(positions).set(slot, last);
                copy_rows(keys.span, output_keys.pointer, std::iter::once((last, slot)));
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
        // SAFETY: the caller's promise. The halves are disjoint, and each fills a heap as large as
        // the whole's.
        unsafe {
            if keys.len() > BLOCK.max(heap.len() * LEAST_KEYS_FOR_EACH_KEPT) {
                let (first, second) = parallel::halves(keys.clone());
                let select = |half: &Range<usize>| self.select(half.clone());
                parallel::join(keys.len(), || select(&first), || select(&second));
                return self.offer(&heap, self.heap_of(&second).map(|at| self.heaps.get(at)));
            }
            for node in (0..heap.len()).rev() {
                self.sift_down(&heap, node, (heap.start + node) as u32);
            }
            self.offer(&heap, heap.end as u32..keys.end as u32);
        }
    }

    unsafe fn offer(&self, heap: &Range<usize>, positions: impl Iterator<Item = u32>) {
        for position in positions {
            // SAFETY: the caller's promise. With keys left over, the heap is not empty.
            unsafe {
                if self.precedes(position, self.heaps.get(heap.start)) {
                    self.sift_down(heap, 0, position);
                }
            }
        }
    }

    /// Puts `position` in place of `node`, or below it. The nodes below must be set.
    unsafe fn sift_down(&self, heap: &Range<usize>, mut node: usize, position: u32) {
        // SAFETY: the caller's promise, and only nodes of the heap are read.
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
    unsafe fn precedes(&self, first: u32, second: u32) -> bool {
        let [a, b] = [first, second].map(|at| item(self.request.keys.span, at as usize));
        // SAFETY: the caller's promise.
        unsafe { if first < second { !self.by.less(b, a) } else { self.by.less(a, b) } }
    }
}
