//! Binary searches, which stay in bounds whatever their input holds.

use super::blocks::{ChunkBuffer, ChunkVec, chunks, for_each_block, for_each_chunk, item, span_at};
use super::reading::{At, count_at, live_len, positions, view};
use super::writing::{write_positions, write_with};
use crate::base::parallel::partition_point;
use crate::host::integers::Integers;
use crate::host::less::{Less, with_less};
use crate::host::segments::Batch;
use crate::request::{CHUNK, Checked, Expand, Indices, Input, Search, Wanted};
use std::ops::Range;

pub(super) fn bounds(request: &Checked<'_, Search<'_>>) {
    let Search { sorted, needles, segments, order, .. } = &**request;
    let inputs = [sorted, needles].map(|input| order.compared(input));
    // SAFETY: the ranges are cut to the items that exist, and each chunk of needles has its own
    // answers.
    unsafe {
        let lens = inputs.each_ref().map(|input| live_len(input));
        let search = |ranges: [Range<usize>; 2]| {
            let [keys, sought] =
                [0, 1].map(|at| ranges[at].start.min(lens[at])..ranges[at].end.min(lens[at]));
            for_each_chunk(sought, &|chunk| search_chunk(request, &inputs, keys.clone(), chunk));
        };
        let Some([of_keys, of_needles]) = *segments else { return search(lens.map(|len| 0..len)) };
        let of_keys = Batch::whole(Some(of_keys), sorted.len);
        Batch::whole(Some(of_needles), needles.len).split(&|batch| {
            for (number, sought) in batch.numbers.clone().zip(batch.segments()) {
                // An empty prefix is no segment.
                search([if of_keys.is_gap() { 0..0 } else { of_keys.segment(number) }, sought]);
            }
        });
    }
}

/// Searches the range `keys` of `sorted` for each needle in `chunk`.
unsafe fn search_chunk(
    Search { order, wanted, answers, is_in_row, .. }: &Search<'_>,
    [sorted, needles]: &[Input<'_>; 2],
    keys: Range<usize>,
    chunk: Range<usize>,
) {
    let (mut buffer, is_upper) = (ChunkBuffer::new(), *wanted == Wanted::UpperBound);
    // SAFETY: the needles and the keys exist, and flags are bytes.
    unsafe {
        let sought = view(needles, At::Range(chunk.clone()), &mut buffer);
        let mut bounds = with_less!(order.order(), |by| {
            search_in_step(sorted, keys.clone(), sought.len, |number, key| {
                let needle = item(sought, number);
                if is_upper { !by.less(needle, key) } else { by.less(key, needle) }
            })
        });
        if *wanted != Wanted::Presence {
            if *is_in_row {
                bounds.iter_mut().for_each(|bound| *bound -= keys.start);
            }
            return write_positions(answers, chunk.start, &bounds);
        }
        let mut buffer = ChunkBuffer::new();
        write_with(answers, chunk, |flags| {
            for (number, &at) in bounds.iter().enumerate() {
                let key = (at < keys.end).then(|| view(sorted, At::Range(at..at + 1), &mut buffer));
                let is_found =
                    key.is_some_and(|key| !order.order().less(item(sought, number), key.pointer));
                flags.add(number).write(is_found.into());
            }
        });
    }
}

/// For each of `count` searches, the first key in `range` for which `holds(search, key)` fails.
/// They take each step together, so that their cache misses overlap.
unsafe fn search_in_step(
    keys: &Input<'_>,
    range: Range<usize>,
    count: usize,
    holds: impl Fn(usize, *const u8) -> bool,
) -> ChunkVec<usize> {
    let (mut lows, mut probes, mut buffer) =
        (ChunkVec::from_elem(range.start, count), ChunkVec::new(), ChunkBuffer::new());
    // Each search's answer is in `low..low + choices`.
    let mut choices = range.len() as u128 + 1;
    while choices > 1 {
        let step = (choices / 2) as usize;
        if let Some(array) = keys.plain() {
            for (search, low) in lows.iter_mut().enumerate() {
                *low += step * usize::from(holds(search, item(array, *low + step - 1)));
            }
        } else {
            probes.clear();
            probes.extend(lows.iter().map(|low| low + step - 1));
            // SAFETY: a probe is below the last choice, which is the end of the range.
            let probed = unsafe { view(keys, At::Listed(&probes), &mut buffer) };
            for (search, low) in lows.iter_mut().enumerate() {
                *low += step * usize::from(holds(search, item(probed, search)));
            }
        }
        choices -= choices / 2;
    }
    lows
}

pub(super) fn expand(request: &Checked<'_, Expand<'_>>) {
    let Expand { offsets, output, fields } = &**request;
    // SAFETY: only offsets up to the last are read, and each block writes its own positions.
    unsafe {
        let Some(last @ 1..) = live_len(&offsets.input).checked_sub(1) else { return };
        let first = count_at(offsets, 0);
        let len = count_at(offsets, last).min(output.room().unwrap_or(0));
        for_each_block(len, &|_, block| {
            let block = block.start.max(first)..block.end;
            let mut cursor = Cursor::at(offsets, last, block.start);
            for chunk in chunks(block) {
                write_with(output, chunk.clone(), |pairs| {
                    let integers = Integers(span_at(pairs, 2 * CHUNK, offsets.scalar.layout()));
                    let [segment, place] = fields.map(|offset| offset / offsets.scalar.bytes);
                    for (number, position) in chunk.enumerate() {
                        cursor.advance_to(position);
                        integers.set(2 * number + segment, cursor.segment);
                        integers.set(2 * number + place, position.wrapping_sub(cursor.items.start));
                    }
                });
            }
        });
    }
}

/// Walks through the segments in order, and reads their offsets a chunk at a time.
struct Cursor<'a> {
    offsets: &'a Indices<'a>,
    last: usize,
    segment: usize,
    items: Range<usize>,
    /// The offsets after the end of `items`, as a stack.
    following: ChunkVec<usize>,
}

impl<'a> Cursor<'a> {
    /// `last` is the position of the last offset, and is not 0.
    unsafe fn at(offsets: &'a Indices<'a>, last: usize, position: usize) -> Self {
        // SAFETY: the search stays below `last`.
        let offset = |at| unsafe { count_at(offsets, at) };
        let segment = partition_point(1..last, |at| offset(at) <= position) - 1;
        let items = offset(segment)..offset(segment + 1);
        Self { offsets, last, segment, items, following: ChunkVec::new() }
    }

    #[inline]
    unsafe fn advance_to(&mut self, position: usize) {
        while self.items.end <= position && self.segment + 1 < self.last {
            self.segment += 1;
            if self.following.is_empty() {
                let next = self.segment + 1..(self.last + 1).min(self.segment + 1 + CHUNK);
                // SAFETY: those offsets exist.
                unsafe { positions(self.offsets, At::Range(next), &mut self.following) };
                self.following.reverse();
            }
            let end = self.following.pop().expect("one more offset exists");
            let is_negative = end > self.offsets.scalar.largest();
            self.items = self.items.end..if is_negative { 0 } else { end };
        }
    }
}
