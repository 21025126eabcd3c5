//! Set operations, as in cpp/jobs/sets.cuh. Each block counts what it keeps, and then writes it.

use super::blocks::{BlockOffsets, ChunkBuffer, ChunkVec, for_each_block, item};
use super::merge::{interleave, less_at, merge_path};
use super::reading::{At, pair_count, view};
use crate::base::Span;
use crate::base::parallel::partition_point;
use crate::host::less::{Less, with_less};
use crate::request::{CHUNK, Checked, Input, SetOperation};
use std::ops::Range;

pub(super) fn run(request: &Checked<'_, SetOperation<'_>>, counts: Span) -> usize {
    let (merge, room) = (&request.merge, request.merge.outputs.room());
    let keys = merge.inputs.each_ref().map(|input| merge.order.compared(&input.keys));
    // SAFETY: the lengths are those of the inputs, and the scratch was taken for them. Each block
    // writes outputs of its own, and none from `room` on.
    unsafe {
        let lens = merge.inputs.each_ref().map(|input| pair_count(input));
        let combine = |block: Range<usize>, outputs| {
            let order = merge.order.order();
            let [from, to] =
                [block.start, block.end].map(|at| balanced_path(&order, &keys, lens, at));
            // Cuts of unsorted keys need not ascend.
            let ranges = [0, 1].map(|side| from[side]..to[side].max(from[side]));
            with_less!(order, |by| combine_ranges(by, request, &keys, ranges, outputs))
        };
        let len = lens[0] + lens[1];
        let offsets = BlockOffsets::new(counts, len, &|block| combine(block, 0..0));
        for_each_block(len, &|number, block| {
            let outputs = offsets.of(number).start..offsets.of(number).end.min(room);
            if !outputs.is_empty() {
                combine(block, outputs);
            }
        });
        offsets.total()
    }
}

/// Balanced path: a cut of both inputs that separates no pair of matching keys. Returns how many
/// items of each precede it. They add up to `diagonal`, or to one more.
unsafe fn balanced_path(
    by: &impl Less,
    keys @ [first, second]: &[Input<'_>; 2],
    lens: [usize; 2],
    diagonal: usize,
) -> [usize; 2] {
    // SAFETY: each search keeps within its input.
    unsafe {
        let a = merge_path(by, keys, lens, diagonal);
        let b = diagonal - a;
        if b == lens[1] {
            return [a, b];
        }
        let next = (second, b);
        let copies_before =
            |input, end| end - partition_point(0..end, |at| less_at(by, [(input, at), next]));
        let unmatched = copies_before(first, a).saturating_sub(copies_before(second, b));
        let most = lens[1].min(b + unmatched.div_ceil(2));
        let added = partition_point(b..most, |at| !less_at(by, [next, (second, at)])) - b;
        [a - added.min(unmatched / 2), b + added]
    }
}

/// Returns how many items of `ranges` are kept, and writes the first of them to `outputs`.
unsafe fn combine_ranges(
    by: &impl Less,
    SetOperation { merge, keeps }: &SetOperation<'_>,
    keys: &[Input<'_>; 2],
    mut ranges: [Range<usize>; 2],
    outputs: Range<usize>,
) -> usize {
    let (mut count, [mut a_buffer, mut b_buffer]) = (0, [ChunkBuffer::new(), ChunkBuffer::new()]);
    while ranges.iter().any(|range| !range.is_empty()) {
        let [a_chunk, b_chunk] =
            ranges.clone().map(|it| At::Range(it.start..it.end.min(it.start + CHUNK)));
        let (mut positions, mut places) =
            ([ChunkVec::new(), ChunkVec::new()], [ChunkVec::new(), ChunkVec::new()]);
        let (first, mut a, mut b) = (outputs.end.min(outputs.start + count), 0, 0);
        // SAFETY: a step takes at most one item of each view, so neither ends before its range.
        unsafe {
            let (a_keys, b_keys) =
                (view(&keys[0], a_chunk, &mut a_buffer), view(&keys[1], b_chunk, &mut b_buffer));
            for _ in 0..CHUNK {
                let (only_a, only_b) = match (a < a_keys.len, b < b_keys.len) {
                    (false, false) => break,
                    (true, true) if by.less(item(b_keys, b), item(a_keys, a)) => (false, true),
                    (true, true) => (by.less(item(a_keys, a), item(b_keys, b)), false),
                    remains => remains,
                };
                let is_kept = match (only_a, only_b) {
                    (true, _) => keeps.first,
                    (_, true) => keeps.second,
                    _ => keeps.matched,
                };
                if is_kept {
                    if count < outputs.len() {
                        let side = usize::from(only_b);
                        positions[side].push(ranges[side].start + [a, b][side]);
                        places[side].push(outputs.start + count - first);
                    }
                    count += 1;
                }
                (a, b) = (a + usize::from(!only_b), b + usize::from(!only_a));
            }
            let sides = [0, 1].map(|side| (At::Listed(&positions[side]), &places[side][..]));
            interleave(merge, &sides, first..first + places[0].len() + places[1].len());
        }
        (ranges[0].start, ranges[1].start) = (ranges[0].start + a, ranges[1].start + b);
    }
    count
}
