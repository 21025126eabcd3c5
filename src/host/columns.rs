//! Radix sorts by columns of scalars.
//!
//! A plain array of keys is sorted where it lies. Any other columns are packed into words, each of
//! which takes as many whole columns as fit. The first word sorts every item, and the later words
//! only the items that it leaves tied.

use super::driver::{self, LaneSorter};
use super::integers::Integers;
use super::key::{Encoder, IntegerEncoder, RadixWord, Unaligned, with_encoder};
use super::lanes::{Side, with_payload};
use super::radix::{Radix, RadixPiece};
use super::route::{HostRoute, Keys, SortScratch, count_fitting};
use crate::base::{Carver, Flips};
use crate::request::{Column, SortRequest};
use std::ops::Range;

/// Words are packed this many at a time, so that they and their records stay in the L1 cache from
/// one column to the next.
const STRIP: usize = 256;

/// # Safety
/// As for [`Backend`](crate::request::Backend). `columns` must be the request's order, and `scratch`
/// have the bytes planned for it.
pub(super) unsafe fn run(
    request: &SortRequest<'_>,
    columns: &[Column],
    mut scratch: Carver,
) -> Flips {
    let route = HostRoute::new(request);
    let workspace = &route.carve(&mut scratch);
    // SAFETY: the caller vouches for the request and the scratch. Each sorter below is for the types
    // that the route put in the lanes.
    let drive = |sorter: &dyn LaneSorter| unsafe { driver::run(route, workspace, sorter) };
    with_payload!(workspace.lanes, |PAYLOAD| match route.keys {
        Keys::InPlace => with_encoder!(&columns[0], |encoder| {
            drive(&PlainSorter::<_, PAYLOAD> { workspace, encoder })
        }),
        Keys::Extracted(word) => match word.size() {
            4 => drive(&PackedSorter::<u32, PAYLOAD>::new(workspace, columns)),
            8 => drive(&PackedSorter::<u64, PAYLOAD>::new(workspace, columns)),
            _ => drive(&PackedSorter::<u128, PAYLOAD>::new(workspace, columns)),
        },
    })
}

/// Sorts an array that is nothing but keys, where it lies.
struct PlainSorter<'a, E, const PAYLOAD: usize> {
    workspace: &'a SortScratch,
    encoder: E,
}

impl<E: Encoder, const PAYLOAD: usize> LaneSorter for PlainSorter<'_, E, PAYLOAD> {
    unsafe fn extract(&self, _: Range<usize>) {}

    unsafe fn sort(&self, range: Range<usize>, finish: Side) {
        let SortScratch { lanes, counts, .. } = self.workspace;
        // SAFETY: the caller owns the range, and the counts were carved for these lanes.
        unsafe {
            Radix::<_, PAYLOAD>::new(self.encoder, *counts).sort(&mut lanes.piece(range), finish)
        }
    }
}

/// Sorts by columns that are packed into words of type `W`.
struct PackedSorter<'a, W, const PAYLOAD: usize> {
    workspace: &'a SortScratch,
    encoder: IntegerEncoder<W>,
    /// The columns of the first word.
    leading: &'a [Column],
    /// The columns that only settle ties. If there are any, the payload is positions.
    trailing: &'a [Column],
}

impl<'a, W: RadixWord, const PAYLOAD: usize> PackedSorter<'a, W, PAYLOAD> {
    fn new(workspace: &'a SortScratch, columns: &'a [Column]) -> Self {
        let (leading, trailing) = columns.split_at(count_fitting(columns.iter(), W::BITS));
        Self { workspace, encoder: IntegerEncoder::identity(), leading, trailing }
    }
}

impl<W: RadixWord, const PAYLOAD: usize> LaneSorter for PackedSorter<'_, W, PAYLOAD> {
    unsafe fn extract(&self, range: Range<usize>) {
        // SAFETY: the caller owns the range, and every column has it too.
        unsafe {
            let mut piece = self.workspace.lanes.piece::<Unaligned<W>, PAYLOAD>(range.clone());
            pack(self.leading, range, piece.keys_mut());
        }
    }

    unsafe fn sort(&self, range: Range<usize>, finish: Side) {
        let SortScratch { lanes, counts, .. } = self.workspace;
        // SAFETY: the caller owns the range, and the counts were carved for these lanes.
        let (radix, mut piece) = unsafe { (Radix::new(self.encoder, *counts), lanes.piece(range)) };
        radix.sort(&mut piece, finish);
        let (Some(payload), [_, ..]) = (lanes.payload, self.trailing) else { return };

        let positions = Integers(payload[finish as usize]);
        // The least significant word comes first, which needs no recursion however many there are.
        let settle = |tied: &mut RadixPiece<'_, W, PAYLOAD>| {
            let mut columns = self.trailing;
            while !columns.is_empty() {
                let fitting = count_fitting(columns.iter().rev(), W::BITS);
                let (earlier, last) = columns.split_at(columns.len() - fitting);
                // SAFETY: the block's payloads are positions, which every column has.
                tied.for_each_block(|block| unsafe {
                    let items = block.start()..block.start() + block.len();
                    pack(last, items.map(|item| positions.get(item)), block.keys_mut());
                });
                radix.sort(tied, Side::Here);
                columns = earlier;
            }
        };
        radix.for_each_equal_run(&mut piece.at(finish), &settle);
    }
}

/// Packs the columns' keys at each of `positions` into one of `words`.
///
/// # Safety
/// The columns must be live, and have an item at each position.
unsafe fn pack<W: RadixWord>(
    columns: &[Column],
    mut positions: impl Iterator<Item = usize>,
    words: &mut [Unaligned<W>],
) {
    let mut listed = smallvec::SmallVec::<[usize; STRIP]>::new();
    for strip in words.chunks_mut(STRIP) {
        listed.clear();
        listed.extend(positions.by_ref().take(strip.len()));
        // SAFETY: these are some of the caller's positions.
        unsafe { pack_strip(columns, &listed, strip) }
    }
}

/// Apart from [`pack`], so that it is compiled once for each type of word.
///
/// # Safety
/// As for [`pack`].
unsafe fn pack_strip<W: RadixWord>(
    columns: &[Column],
    positions: &[usize],
    words: &mut [Unaligned<W>],
) {
    words.fill(Unaligned(W::ZERO));
    let mut shift = 0;
    for column in columns.iter().rev() {
        with_encoder!(column, |encoder| {
            for (word, &position) in words.iter_mut().zip(positions) {
                // SAFETY: the column is live, and has this position.
                let key = unsafe { encoder.key_at(column, position) } >> column.bits.start;
                word.0 = word.0 | W::truncate(Into::into(key)) << shift;
            }
        });
        shift += column.bits.len() as u32;
    }
}
