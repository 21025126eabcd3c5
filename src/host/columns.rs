//! Radix sorts by columns of scalars.
//!
//! A plain array of keys is sorted where it lies. Any other columns are packed into words, each of
//! which takes as many whole columns as fit. The first word sorts every item, and the later words
//! only the items that it leaves tied.

use super::driver::{self, LaneSorter};
use super::integers::Integers;
use super::key::{Encoder, IntegerEncoder, RadixWord, with_encoder};
use super::lanes::{LaneArrays, Piece, Side, with_payload};
use super::radix::Radix;
use super::route::{HostRoute, Keys, SortScratch, count_fitting};
use crate::base::{Carver, Flips, parallel};
use crate::request::{Column, SortRequest};
use std::ops::Range;

/// Words are packed this many at a time, so that they and their records stay in the first-level
/// cache from one column to the next.
const STRIP: usize = 256;

/// # Safety
/// As for [`Backend`](crate::request::Backend). `columns` must be the request's order, and `scratch`
/// have the bytes planned for it.
pub(super) unsafe fn run(request: &SortRequest<'_>, columns: &[Column], scratch: Carver) -> Flips {
    let route = HostRoute::new(request);
    let workspace = &route.workspace(scratch);
    // SAFETY: the caller's. Each sorter below is for the types that the route put in the lanes.
    let drive = |sorter: &dyn LaneSorter| unsafe { driver::run(route, workspace, sorter) };
    with_payload!(workspace.lanes, |PAYLOAD| match route.keys {
        Keys::InPlace => with_encoder!(&columns[0], |encoder| {
            let radix = Radix::<_, PAYLOAD>::new(encoder, workspace.counts);
            drive(&PlainSorter { radix, lanes: workspace.lanes })
        }),
        Keys::Extracted(word) => match word.size() {
            4 => drive(&PackedSorter::<u32, PAYLOAD>::new(workspace, columns)),
            8 => drive(&PackedSorter::<u64, PAYLOAD>::new(workspace, columns)),
            _ => drive(&PackedSorter::<u128, PAYLOAD>::new(workspace, columns)),
        },
    })
}

/// Sorts an array that is nothing but keys, where it lies.
struct PlainSorter<E, const PAYLOAD: usize> {
    radix: Radix<E, PAYLOAD>,
    lanes: LaneArrays,
}

impl<E: Encoder, const PAYLOAD: usize> LaneSorter for PlainSorter<E, PAYLOAD> {
    unsafe fn extract(&self, _: Range<usize>) {}

    unsafe fn sort(&self, range: Range<usize>, finish: Side) {
        // SAFETY: the caller owns the range.
        unsafe { self.radix.sort(self.lanes.piece(range), finish) }
    }
}

/// Its `unsafe` methods require that the caller owns the piece that it passes, and that the
/// columns are live.
struct PackedSorter<'a, W, const PAYLOAD: usize> {
    workspace: &'a SortScratch,
    radix: Radix<IntegerEncoder<W>, PAYLOAD>,
    leading: &'a [Column],
    /// If there are any, the payload is positions.
    trailing: &'a [Column],
}

impl<'a, W: RadixWord, const PAYLOAD: usize> PackedSorter<'a, W, PAYLOAD> {
    fn new(workspace: &'a SortScratch, columns: &'a [Column]) -> Self {
        let (leading, trailing) = columns.split_at(count_fitting(columns.iter(), W::BITS));
        let radix = Radix::new(IntegerEncoder::identity(), workspace.counts);
        Self { workspace, radix, leading, trailing }
    }

    /// Goes from the least significant word up, which needs no recursion however many there are.
    unsafe fn sort_by_trailing(&self, piece: Piece<W, PAYLOAD>, positions: Integers) {
        let mut columns = self.trailing;
        while !columns.is_empty() {
            let fitting = count_fitting(columns.iter().rev(), W::BITS);
            let (earlier, last) = columns.split_at(columns.len() - fitting);
            // SAFETY: see the type. The positions are items of the columns.
            unsafe {
                parallel::for_each_block(0..piece.len, &|block| {
                    let part = piece.part(block);
                    pack(last, part.here.key(0), part.len, |index| {
                        positions.get(part.start + index)
                    });
                });
                self.radix.sort(piece, Side::Here);
            }
            columns = earlier;
        }
    }
}

impl<W: RadixWord, const PAYLOAD: usize> LaneSorter for PackedSorter<'_, W, PAYLOAD> {
    unsafe fn extract(&self, range: Range<usize>) {
        let piece = self.workspace.lanes.piece::<W, PAYLOAD>(range);
        // SAFETY: the caller owns the range, which is one of the columns too.
        unsafe { pack(self.leading, piece.here.key(0), piece.len, |index| piece.start + index) }
    }

    unsafe fn sort(&self, range: Range<usize>, finish: Side) {
        let piece = self.workspace.lanes.piece(range);
        // SAFETY: the caller owns the range.
        unsafe {
            self.radix.sort(piece, finish);
            if let (Some(payload), [_, ..]) = (self.workspace.lanes.payload, self.trailing) {
                let positions = Integers(payload[finish as usize]);
                let settle = |run| self.sort_by_trailing(run, positions);
                self.radix.for_each_equal_run(piece.at(finish), &settle);
            }
        }
    }
}

/// Writes `len` words, the one at `index` from the item at `position(index)`.
///
/// # Safety
/// The columns must be live and have those items, and nothing else may touch the words.
unsafe fn pack<W: RadixWord>(
    columns: &[Column],
    words: *mut W,
    len: usize,
    position: impl Fn(usize) -> usize,
) {
    let mut positions = smallvec::SmallVec::<[usize; STRIP]>::new();
    for start in (0..len).step_by(STRIP) {
        positions.clear();
        positions.extend((start..len.min(start + STRIP)).map(&position));
        // SAFETY: the caller's. The words are zeroed before they are borrowed.
        unsafe {
            words.add(start).write_bytes(0, positions.len());
            let strip = std::slice::from_raw_parts_mut(words.add(start), positions.len());
            pack_strip(columns, &positions, strip);
        }
    }
}

/// # Safety
/// The columns must be live, and have an item at each position.
unsafe fn pack_strip<W: RadixWord>(columns: &[Column], positions: &[usize], words: &mut [W]) {
    let mut shift = 0;
    for column in columns.iter().rev() {
        // SAFETY: the caller's.
        unsafe {
            with_encoder!(column, |encoder| {
                for (word, &position) in words.iter_mut().zip(positions) {
                    let key = encoder.key_at(column, position) >> column.bits.start;
                    *word = *word | W::truncate(Into::into(key)) << shift;
                }
            });
        }
        shift += column.bits.len() as u32;
    }
}
