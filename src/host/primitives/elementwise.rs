//! The primitives that move each item by itself.

use super::blocks::{ChunkBuffer, ChunkVec, chunks, for_each_block, for_each_chunk, item};
use super::reading::{At, live_len, positions, read, try_read, view};
use super::writing::{write, write_with};
use crate::base::parallel::{self, GRAIN};
use crate::base::{Failure, failure};
use crate::host::moves::copy_rows;
use crate::request::{Checked, ForEach, Input, Output, Reverse, Scatter};
use std::ops::Range;

pub(super) fn for_each(request: &Checked<'_, ForEach<'_>>) {
    let ForEach { input, output } = &**request;
    let is_in_place = input.is_in_place();
    // SAFETY: the output has room for the input, and each chunk is written by one thread.
    unsafe {
        for_each_chunk(0..live_len(input), &|chunk| {
            if is_in_place {
                update(input, output, chunk);
            } else {
                write_with(output, chunk.clone(), |to| read(input, At::Range(chunk), to));
            }
        });
    }
}

/// Updates a chunk in place, and leaves each item that fails as it was. It goes through a buffer,
/// since a loop that reads what it writes would not be vectorised.
unsafe fn update(input: &Input<'_>, output: &Output<'_>, chunk: Range<usize>) {
    let mut buffer = ChunkBuffer::new();
    let items = buffer.room(input.item, chunk.len());
    // SAFETY: both have the chunk, and the buffer has room for it.
    unsafe {
        if try_read(input, At::Range(chunk.clone()), items) {
            return write(output, chunk, items);
        }
        for one in chunk.map(|position| position..position + 1) {
            match failure::with_inherited(None, || read(input, At::Range(one.clone()), items)).1 {
                Some(failure) => failure.record(),
                None => write(output, one, items),
            }
        }
    }
}

/// Unless the indices are distinct, each thread goes through them all, and writes a share of the
/// destination. So the last of equal indices wins, and no two threads write one item.
pub(super) fn scatter(request: &Checked<'_, Scatter<'_>>) {
    let Scatter { input, indices, flags, destination, are_distinct } = &**request;
    let destination = destination.plain().expect("a destination is an array");
    // SAFETY: all the inputs have `len` items, and each thread writes only its own share.
    unsafe {
        let inputs = flags.iter().chain([&indices.input]);
        let len = inputs.fold(live_len(input), |len, it| len.min(live_len(it)));
        let scatter = |items: Range<usize>, owned: Range<usize>| {
            let (mut listed, mut buffer) = (ChunkVec::new(), ChunkBuffer::new());
            for chunk in chunks(items) {
                let mut moved = ChunkVec::from_iter(chunk.clone());
                if let Some(flags) = flags {
                    let flags = view(flags, At::Range(chunk.clone()), &mut buffer);
                    moved.retain(|position| *item(flags, *position - chunk.start) != 0);
                }
                let at = if flags.is_some() { At::Listed(&moved) } else { At::Range(chunk) };
                positions(indices, at, &mut listed);
                if let Some(&index) = listed.iter().find(|&&index| index >= destination.len) {
                    let index = indices.scalar.value_of_position(index);
                    Failure::of_index(index, destination.len).record();
                }
                let moves = moved.iter().copied().zip(listed.iter().copied());
                let (from, to): (ChunkVec<_>, ChunkVec<_>) =
                    moves.filter(|(_, to)| owned.contains(to)).unzip();
                let items = view(input, At::Listed(&from), &mut buffer);
                copy_rows(items, item(destination, 0), to.into_iter().enumerate());
            }
        };
        let all = 0..destination.len;
        if *are_distinct {
            return for_each_block(len, &|_, block| scatter(block, all.clone()));
        }
        let owners = if len <= GRAIN { 1 } else { parallel::threads() };
        parallel::for_each(0..owners, &|owner| {
            scatter(0..len, parallel::share(&all, owner, owners))
        });
    }
}

pub(super) fn reverse(request: &Checked<'_, Reverse<'_>>) {
    let items = request.items();
    for_each_block(items.len / 2, &|_, block| {
        macro_rules! swap {
            ($bytes:expr) => {
                for front in block {
                    let back = item(items, items.len - 1 - front);
                    // SAFETY: both are items of the array, in different halves.
                    unsafe { std::ptr::swap_nonoverlapping(item(items, front), back, $bytes) };
                }
            };
        }
        // With a constant size, a swap is a few instructions.
        match items.item.size() {
            4 => swap!(4),
            8 => swap!(8),
            bytes => swap!(bytes),
        }
    });
}
