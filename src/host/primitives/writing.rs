//! Writes a chunk of an output.
//!
//! # Safety
//! Each function takes at most a [`CHUNK`](crate::request::CHUNK) of positions, which the
//! output has room for, and which no other thread uses meanwhile.

use super::blocks::{ChunkBuffer, item, span_at};
use super::reading::{At, read, view};
use crate::base::parallel;
use crate::host::integers::Integers;
use crate::host::moves::copy_rows;
use crate::request::{Input, Output, Writes};
use smallvec::SmallVec;
use std::ops::Range;

/// Has `produce` write the items for `positions`: directly if the output is a plain array, and
/// otherwise through an aligned buffer.
#[inline]
pub(super) unsafe fn write_with(
    output: &Output<'_>,
    positions: Range<usize>,
    produce: impl FnOnce(*mut u8),
) {
    if let Some(span) = output.plain() {
        return produce(item(span, positions.start));
    }
    let mut buffer = ChunkBuffer::new();
    let items = buffer.room(output.item, positions.len());
    produce(items);
    // SAFETY: the items have been written.
    unsafe { write(output, positions, items) }
}

/// Copies the items at `at` to the positions from `first`.
pub(super) unsafe fn copy(input: &Input<'_>, at: &[usize], output: &Output<'_>, first: usize) {
    if !matches!(output.writes, Writes::Discard) {
        // SAFETY: the input has those items, and they are of the output's type.
        unsafe { write_with(output, first..first + at.len(), |to| read(input, At::Listed(at), to)) }
    }
}

/// Writes `positions` to an output of integers, from its item `first` on.
pub(super) unsafe fn write_positions(output: &Output<'_>, first: usize, positions: &[usize]) {
    let produce = |to| {
        let integers = Integers(span_at(to, positions.len(), output.item));
        for (number, &position) in positions.iter().enumerate() {
            // SAFETY: there is room for that many integers.
            unsafe { integers.set(number, position) }
        }
    };
    // SAFETY: the caller owns these outputs, and `produce` writes each.
    unsafe { write_with(output, first..first + positions.len(), produce) }
}

/// Writes `items`, which are aligned, to `positions`.
pub(super) unsafe fn write(output: &Output<'_>, positions: Range<usize>, items: *const u8) {
    if parallel::lacks_stack_for_step() {
        // SAFETY: it is the same call, on another stack.
        return parallel::with_ample_stack(move || unsafe { write(output, positions, items) });
    }
    let (len, size) = (positions.len(), output.item.size());
    // SAFETY: each part has room for the positions, and takes what the function or the split gives.
    unsafe {
        match &output.writes {
            &Writes::Items { span, .. } => item(span, positions.start).copy_from(items, len * size),
            Writes::Discard => {}
            Writes::Map(inner, function) => {
                write_with(inner, positions, |to| function.apply(&[items], len, to));
            }
            Writes::Unzip(fields, split, _) => {
                with_rooms(fields, &positions, &mut SmallVec::new(), &|rooms| {
                    split(items, len, rooms)
                });
            }
            Writes::Reversed(inner) => {
                let array = inner.plain().expect("only an array is reversed");
                let moves = positions.enumerate().map(|(n, at)| (n, array.len - 1 - at));
                copy_rows(span_at(items.cast_mut(), len, output.item), array.pointer, moves);
            }
            Writes::Only(parts) => {
                let mut buffer = ChunkBuffer::new();
                let flags = view(&parts.1, At::Range(positions.clone()), &mut buffer);
                let mut done = 0;
                for run in std::slice::from_raw_parts(flags.pointer, len).chunk_by(u8::eq) {
                    let first = positions.start + done;
                    if run[0] != 0 {
                        write(&parts.0, first..first + run.len(), items.add(done * size));
                    }
                    done += run.len();
                }
            }
        }
    }
}

/// Adds room for each of `fields` to `rooms`, and has `produce` fill them all.
unsafe fn with_rooms(
    fields: &[(usize, Output<'_>)],
    positions: &Range<usize>,
    rooms: &mut SmallVec<[*mut u8; 8]>,
    produce: &dyn Fn(&[*mut u8]),
) {
    let [(_, field), rest @ ..] = fields else { return produce(rooms) };
    // SAFETY: `produce` writes every room before this one is passed on.
    unsafe {
        write_with(field, positions.clone(), |room| {
            rooms.push(room);
            with_rooms(rest, positions, rooms, produce);
        });
    }
}
