//! Binary searches, which stay in bounds whatever their input holds.

use super::array::{Buffer, Few, chunks, for_each_block, for_each_chunk, item, span_at};
use super::reading::{At, count_at, live_len, positions, view};
use super::writing::{write_positions, write_with};
use crate::base::parallel::partition_point;
use crate::base::primitives::{CHUNK, Checked, Expand, Indices, Input, Search};
use crate::host::integers::Integers;
use crate::host::less::{Less, with_less};
use std::ops::Range;

pub(super) fn bounds(request: &Checked<'_, Search<'_>>) {
    let Search { sorted, needles, order, is_upper, positions } = &**request;
    let (sorted, needles) = (order.compared(sorted), order.compared(needles));
    // SAFETY: each chunk of needles has its own positions, and both sides are keys of the order.
    unsafe {
        let len = live_len(&sorted);
        for_each_chunk(live_len(&needles), &|chunk| {
            let mut buffer = Buffer::new();
            let needles = view(&needles, At::Range(chunk.clone()), &mut buffer);
            let found = with_less!(order.order(), |by| {
                search_in_step(&sorted, len, needles.len, |number, key| {
                    let needle = item(needles, number);
                    if *is_upper { !by.less(needle, key) } else { by.less(key, needle) }
                })
            });
            write_positions(positions, chunk.start, &found);
        });
    }
}

/// For each of `count` searches, the first of `len` keys for which `holds(search, key)` fails. They
/// take each step together, so that their cache misses overlap.
unsafe fn search_in_step(
    keys: &Input<'_>,
    len: usize,
    count: usize,
    holds: impl Fn(usize, *const u8) -> bool,
) -> Few<usize> {
    let (mut lows, mut probes, mut buffer) = (Few::from_elem(0, count), Few::new(), Buffer::new());
    // Each answer is one of the `choices` positions from its low.
    let mut choices = len as u128 + 1;
    while choices > 1 {
        let step = (choices / 2) as usize;
        if let Some(array) = keys.plain() {
            for (search, low) in lows.iter_mut().enumerate() {
                *low += step * usize::from(holds(search, item(array, *low + step - 1)));
            }
        } else {
            probes.clear();
            probes.extend(lows.iter().map(|low| low + step - 1));
            // SAFETY: a probe is below the last choice, which is at most `len`.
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

/// A segment, and the offsets that follow its end, the nearest last.
struct Cursor<'a> {
    offsets: &'a Indices<'a>,
    last: usize,
    segment: usize,
    items: Range<usize>,
    following: Few<usize>,
}

impl<'a> Cursor<'a> {
    /// `last` is the position of the last offset, and is not 0.
    unsafe fn at(offsets: &'a Indices<'a>, last: usize, position: usize) -> Self {
        // SAFETY: the search stays below `last`.
        let offset = |at| unsafe { count_at(offsets, at) };
        let segment = partition_point(1..last, |at| offset(at) <= position) - 1;
        let items = offset(segment)..offset(segment + 1);
        Self { offsets, last, segment, items, following: Few::new() }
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
