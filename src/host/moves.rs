//! Gather and scatter.

use super::integers::Integers;
use crate::base::parallel::{self, GRAIN};
use crate::base::{Error, Result, Span};
use crate::request::{Direction, Move};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// How many indices a scatter sifts before it moves their rows: 4 KiB of stack.
const SIFTED: usize = 512;

/// # Safety
/// As for [`Backend`](crate::request::Backend).
pub(super) unsafe fn run(request: &Move) -> Result<()> {
    let &Move { indices, source, destination, .. } = request;
    // SAFETY: the caller vouches for the spans, and the indices are checked before any is used.
    // Each task writes rows of its own.
    unsafe {
        check_indices(request)?;
        match request.direction {
            Direction::Gather => parallel::for_each_block(0..indices.len, &|block| {
                gather(source, Integers(indices), block, destination, 0);
            }),
            Direction::Scatter => {
                let owners = if indices.len <= GRAIN { 1 } else { parallel::threads() };
                parallel::for_each(0..owners, &|owner| {
                    scatter_into(request, parallel::share(&(0..destination.len), owner, owners));
                });
            }
        }
    }
    Ok(())
}

/// # Safety
/// The indices must be live.
unsafe fn check_indices(request: &Move) -> Result<()> {
    let len = request.bound();
    // SAFETY: only positions of the indices are passed.
    let index_at = |position| unsafe { Integers(request.indices).value(position, request.index) };
    let first_bad = AtomicUsize::new(usize::MAX);
    parallel::for_each_block(0..request.indices.len, &|mut block| {
        if let Some(bad) = block.find(|&position| !(0..len as i128).contains(&index_at(position))) {
            first_bad.fetch_min(bad, Relaxed);
        }
    });
    match first_bad.into_inner() {
        usize::MAX => Ok(()),
        position => Err(Error::IndexOutOfRange { position, index: index_at(position), len }),
    }
}

/// Copies row `indices[i]` of `source` to row `i - first` of `output`, for each `i` in `range`.
///
/// # Safety
/// All those rows and indices must exist, and nothing else may touch the rows that are written.
pub(super) unsafe fn gather(
    source: Span,
    indices: Integers,
    range: Range<usize>,
    output: Span,
    first: usize,
) {
    // SAFETY: the caller has these indices and rows, and owns the output's.
    unsafe { copy_rows(source, output.pointer, range.map(|row| (indices.get(row), row - first))) }
}

/// Does the part of a scatter that lands in `owned`. Since one thread writes all of those rows, in
/// the order of the indices, the last of several equal indices wins.
///
/// # Safety
/// The indices must be in range, and nothing else may touch those rows of the destination.
unsafe fn scatter_into(request: &Move, owned: Range<usize>) {
    // SAFETY: only positions of the indices are passed.
    let index_at = |position| unsafe { Integers(request.indices).get(position) };
    let mut sifted = [0; SIFTED];
    for start in (0..request.indices.len).step_by(SIFTED) {
        let mut count = 0;
        // No branch, since whose row comes next is unpredictable.
        for position in start..request.indices.len.min(start + SIFTED) {
            sifted[count] = position;
            count += usize::from(index_at(position).wrapping_sub(owned.start) < owned.len());
        }
        let moves = sifted[..count].iter().map(|&position| (position, index_at(position)));
        // SAFETY: the source has a row for each index, and these indices are in `owned`.
        unsafe { copy_rows(request.source, request.destination.pointer, moves) }
    }
}

/// Copies row `from` of `source` to row `to` of `output`, for each `(from, to)`.
///
/// # Safety
/// As for [`gather`].
pub(super) unsafe fn copy_rows(
    source: Span,
    output: *mut u8,
    moves: impl Iterator<Item = (usize, usize)>,
) {
    macro_rules! copy {
        ($bytes:expr) => {
            for (from, to) in moves {
                // SAFETY: the caller has both rows. A copy of bytes keeps padding as it is.
                unsafe {
                    let row = source.pointer.add(from * $bytes);
                    output.add(to * $bytes).copy_from_nonoverlapping(row, $bytes);
                }
            }
        };
    }
    // With a constant size, a row moves in an instruction or two and not in a call.
    match source.item.size() {
        1 => copy!(1),
        2 => copy!(2),
        4 => copy!(4),
        8 => copy!(8),
        12 => copy!(12),
        16 => copy!(16),
        32 => copy!(32),
        bytes => copy!(bytes),
    }
}
