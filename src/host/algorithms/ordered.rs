//! Extremes, searches and merges. Each stays in bounds whatever the order says.

use super::array::{for_each_block, item};
use crate::base::Span;
use crate::base::algorithms::{Keys, Merge, Merged, Search};
use crate::base::parallel::partition_point;
use crate::host::integers::Integers;
use crate::host::less::{Less, with_less};
use crate::host::moves::copy_rows;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

pub(super) unsafe fn find_extreme(keys: Keys<'_>, wants_greatest: bool) -> usize {
    // SAFETY: the caller's promise.
    unsafe { with_less!(keys.order, |by| find_extreme_by(by, keys.span, wants_greatest)) }
}

unsafe fn find_extreme_by(by: &impl Less, keys: Span, wants_greatest: bool) -> usize {
    let beats = |a, b| {
        let (low, high) = if wants_greatest { (b, a) } else { (a, b) };
        // SAFETY: the caller's promise; only positions of keys are passed.
        unsafe { by.less(item(keys, low), item(keys, high)) }
    };
    let better = |earlier, later| if beats(later, earlier) { later } else { earlier };
    let winner = Mutex::new(0);
    for_each_block(keys.len, &|_, block| {
        let best = block.clone().fold(block.start, better);
        let mut winner = winner.lock().unwrap_or_else(PoisonError::into_inner);
        *winner = better(best.min(*winner), best.max(*winner));
    });
    winner.into_inner().unwrap_or_else(PoisonError::into_inner)
}

pub(super) unsafe fn search(request: &Search<'_>) {
    let &Search { sorted: Keys { span, order }, needles, positions, is_upper } = request;
    // SAFETY: the caller's promise. Each block writes the positions of its own needles.
    for_each_block(needles.len, &|_, block| unsafe {
        with_less!(order, |by| {
            for index in block {
                let needle = item(needles, index);
                let found = if is_upper {
                    partition_point(0..span.len, |at| !by.less(needle, item(span, at)))
                } else {
                    partition_point(0..span.len, |at| by.less(item(span, at), needle))
                };
                Integers(positions).set(index, found);
            }
        })
    });
}

/// How many outputs are decided before their items move: 8 KiB of stack.
const DECIDED: usize = 512;

pub(super) unsafe fn merge(&Merge { order, arrays }: &Merge<'_>) {
    let len = arrays[0].output.len;
    // SAFETY: the caller's promise. Each block writes its own outputs.
    for_each_block(len, &|_, block| unsafe {
        with_less!(order, |by| merge_block(by, arrays, block))
    });
}

unsafe fn merge_block(by: &impl Less, arrays: &[Merged], outputs: Range<usize>) {
    let [first, second] = arrays[0].inputs;
    // SAFETY: the caller's promise; only positions of keys are passed.
    let overtakes = |b, a| unsafe { by.less(item(second, b), item(first, a)) };
    let splits = outputs.start.saturating_sub(second.len)..outputs.start.min(first.len);
    let mut a = partition_point(splits, |a| !overtakes(outputs.start - 1 - a, a));
    let mut b = outputs.start - a;
    // For each input, the outputs that its next items go to.
    let mut places = [[0; DECIDED]; 2];
    for start in outputs.clone().step_by(DECIDED) {
        let begins = [a, b];
        for output in start..outputs.end.min(start + DECIDED) {
            let takes_second = b < second.len && (a == first.len || overtakes(b, a));
            // No branch, since whose item comes next is unpredictable.
            (places[0][a - begins[0]], places[1][b - begins[1]]) = (output, output);
            (a, b) = (a + usize::from(!takes_second), b + usize::from(takes_second));
        }
        for array in arrays {
            for (side, end) in [a, b].into_iter().enumerate() {
                let moves = (begins[side]..end).zip(places[side].iter().copied());
                // SAFETY: `a + b` stays within the outputs, and so each within its input.
                unsafe { copy_rows(array.inputs[side], array.output.pointer, moves) };
            }
        }
    }
}
