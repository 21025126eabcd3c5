//! A stable merge, which stays in bounds whatever the order says.

use super::array::{Buffer, chunks, for_each_block, item};
use super::pair_count;
use super::reading::{At, view};
use super::writing::write_with;
use crate::base::parallel::partition_point;
use crate::base::primitives::{CHUNK, Checked, Input, Merge, Output, Writes};
use crate::host::less::{Less, with_less};
use crate::host::moves::copy_rows;
use std::ops::Range;

pub(super) fn run(request: &Checked<'_, Merge<'_>>) {
    let keys = request.inputs.each_ref().map(|input| request.order.compared(&input.keys));
    // SAFETY: the lengths are those of the inputs, and each block writes its own outputs.
    unsafe {
        let lens = request.inputs.each_ref().map(|input| pair_count(input));
        for_each_block(lens[0] + lens[1], &|_, block| {
            with_less!(request.order.order(), |by| merge_block(by, request, &keys, lens, block));
        });
    }
}

unsafe fn merge_block(
    by: &impl Less,
    Merge { inputs: [first, second], outputs, .. }: &Merge<'_>,
    keys: &[Input<'_>; 2],
    lens: [usize; 2],
    block: Range<usize>,
) {
    let [mut a_buffer, mut b_buffer] = [Buffer::new(), Buffer::new()];
    // SAFETY: `a + b` stays within the outputs, and so each within its input. The views end there.
    unsafe {
        let splits = block.start.saturating_sub(lens[1])..block.start.min(lens[0]);
        let mut a = partition_point(splits, |a| {
            let [mut a_buffer, mut b_buffer] = [Buffer::new(), Buffer::new()];
            let b = block.start - 1 - a;
            let b_key = view(&keys[1], At::Range(b..b + 1), &mut b_buffer).pointer;
            !by.less(b_key, view(&keys[0], At::Range(a..a + 1), &mut a_buffer).pointer)
        });
        let mut b = block.start - a;
        for chunk in chunks(block) {
            let a_keys = view(&keys[0], At::Range(a..lens[0].min(a + CHUNK)), &mut a_buffer);
            let b_keys = view(&keys[1], At::Range(b..lens[1].min(b + CHUNK)), &mut b_buffer);
            // For each input, the places in the chunk that its next items go to.
            let (mut places, mut taken) = ([[0; CHUNK]; 2], [0; 2]);
            for place in 0..chunk.len() {
                let [a, b] = taken;
                let takes_second = b < b_keys.len
                    && (a == a_keys.len || by.less(item(b_keys, b), item(a_keys, a)));
                // No branch, since whose item comes next is unpredictable.
                (places[0][a], places[1][b]) = (place, place);
                taken = [a + usize::from(!takes_second), b + usize::from(takes_second)];
            }
            let sides = [(a, &places[0][..taken[0]]), (b, &places[1][..taken[1]])];
            interleave([&first.keys, &second.keys], sides, &outputs.keys, chunk.clone());
            interleave([&first.values, &second.values], sides, &outputs.values, chunk);
            (a, b) = (a + taken[0], b + taken[1]);
        }
    }
}

/// Each side is the position of its input's next item, and the places of those that are taken.
unsafe fn interleave(
    inputs: [&Input<'_>; 2],
    sides: [(usize, &[usize]); 2],
    output: &Output<'_>,
    chunk: Range<usize>,
) {
    if matches!(output.writes, Writes::Discard) {
        return;
    }
    let mut buffer = Buffer::new();
    // SAFETY: the items exist, and the places of the two sides fill the chunk.
    unsafe {
        write_with(output, chunk, |to| {
            for (input, (next, places)) in inputs.into_iter().zip(sides) {
                let items = view(input, At::Range(next..next + places.len()), &mut buffer);
                copy_rows(items, to, places.iter().copied().enumerate());
            }
        });
    }
}
