//! A stable merge. It stays in bounds even if the inputs are unsorted or the order is inconsistent.

use super::blocks::{ChunkBuffer, chunks, for_each_block, item};
use super::reading::{At, pair_count, view};
use super::writing::write_with;
use crate::base::parallel::partition_point;
use crate::host::less::{Less, with_less};
use crate::host::moves::copy_rows;
use crate::request::{CHUNK, Checked, Input, Merge, Output, Writes};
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
    request: &Merge<'_>,
    keys: &[Input<'_>; 2],
    lens: [usize; 2],
    block: Range<usize>,
) {
    let [mut a_buffer, mut b_buffer] = [ChunkBuffer::new(), ChunkBuffer::new()];
    // SAFETY: `a + b` stays within the outputs, and so each within its input. The views end there.
    unsafe {
        let mut a = merge_path(by, keys, lens, block.start);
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
            let side = |side: usize, next| {
                (At::Range(next..next + taken[side]), &places[side][..taken[side]])
            };
            interleave(request, &[side(0, a), side(1, b)], chunk);
            (a, b) = (a + taken[0], b + taken[1]);
        }
    }
}

/// Whether one key goes before another, each given by its input and its position there.
pub(super) unsafe fn less_at(by: &impl Less, keys: [(&Input<'_>, usize); 2]) -> bool {
    let (mut first, mut second) = (ChunkBuffer::new(), ChunkBuffer::new());
    // SAFETY: the positions exist, and both inputs hold what the order compares.
    unsafe {
        let key =
            |(input, at): (_, usize), buffer| view(input, At::Range(at..at + 1), buffer).pointer;
        by.less(key(keys[0], &mut first), key(keys[1], &mut second))
    }
}

/// How many of the first `diagonal` outputs are from the first input.
pub(super) unsafe fn merge_path(
    by: &impl Less,
    [first, second]: &[Input<'_>; 2],
    lens: [usize; 2],
    diagonal: usize,
) -> usize {
    let splits = diagonal.saturating_sub(lens[1])..diagonal.min(lens[0]);
    // SAFETY: with such a split, both positions exist.
    partition_point(splits, |a| unsafe { !less_at(by, [(second, diagonal - 1 - a), (first, a)]) })
}

/// Writes `chunk` of the outputs. For each input, `sides` has the positions to read and their
/// places in the chunk.
pub(super) unsafe fn interleave(
    Merge { inputs: [first, second], outputs, .. }: &Merge<'_>,
    sides: &[(At<'_>, &[usize]); 2],
    chunk: Range<usize>,
) {
    let mut buffer = ChunkBuffer::new();
    let moves = [
        ([&first.keys, &second.keys], &outputs.keys),
        ([&first.values, &second.values], &outputs.values),
    ];
    let is_written = |output: &Output<'_>| !matches!(output.writes, Writes::Discard);
    for (inputs, output) in moves.into_iter().filter(|(_, output)| is_written(output)) {
        // SAFETY: the items exist, and the places of the two sides fill the chunk.
        unsafe {
            write_with(output, chunk.clone(), |to| {
                for (input, (at, places)) in inputs.into_iter().zip(sides) {
                    let items = view(input, at.clone(), &mut buffer);
                    copy_rows(items, to, places.iter().copied().enumerate());
                }
            });
        }
    }
}
