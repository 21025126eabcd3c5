//! Radix sorts by columns of scalars.
//!
//! A plain array of keys is sorted where it lies. Any other columns are packed into words, each of
//! which takes as many whole columns as fit. The first word sorts every item, and the later words
//! only the items that it leaves tied.

use super::driver;
use super::integers::Integers;
use super::key::{Encoder, IntegerEncoder, RadixWord, Unaligned, with_encoder};
use super::lanes::{Side, with_payload};
use super::radix::{Radix, RadixPiece};
use super::route::{HostRoute, Keys, SortScratch, count_fitting};
use crate::base::{Carver, Flips};
use crate::request::{Column, SortRequest};

/// Words are packed this many at a time, so that they and their records stay in the L1 cache from
/// one column to the next.
const STRIP: usize = 256;

/// # Safety
/// As for [`Backend`](crate::request::Backend). `columns` must be the request's order, and
/// `scratch` have the bytes planned for it.
pub(super) unsafe fn run(
    request: &SortRequest<'_>,
    columns: &[Column],
    mut scratch: Carver,
) -> Flips {
    let route = HostRoute::new(request);
    let workspace = &route.carve(&mut scratch);
    // SAFETY: the caller vouches for the request and the scratch. Each arm has the types that the
    // route put in the lanes, and the counts were carved with those lanes.
    unsafe {
        with_payload!(workspace.lanes, |PAYLOAD| match route.keys {
            Keys::InPlace => with_encoder!(&columns[0], |encoder| {
                let radix = Radix::<_, PAYLOAD>::new(encoder, workspace.counts);
                driver::run(route, workspace, |_| (), |piece, finish| radix.sort(piece, finish))
            }),
            Keys::Extracted(word) => match word.size() {
                4 => run_packed::<u32, PAYLOAD>(route, workspace, columns),
                8 => run_packed::<u64, PAYLOAD>(route, workspace, columns),
                _ => run_packed::<u128, PAYLOAD>(route, workspace, columns),
            },
        })
    }
}

/// # Safety
/// As for [`driver::run`], with words of type `W` as keys. `columns` must be the request's order.
unsafe fn run_packed<W: RadixWord, const PAYLOAD: usize>(
    route: HostRoute<'_>,
    workspace: &SortScratch,
    columns: &[Column],
) -> Flips {
    let (leading, trailing) = columns.split_at(count_fitting(columns.iter(), W::BITS));
    // SAFETY: the counts were carved with the lanes, and every piece here is part of those.
    let radix = unsafe { Radix::new(IntegerEncoder::identity(), workspace.counts) };
    // SAFETY: every column has the piece's range.
    let extract = |piece: &mut RadixPiece<'_, W, PAYLOAD>| unsafe {
        pack(leading, piece.range(), piece.keys_mut());
    };
    let sort = |piece: &mut RadixPiece<'_, W, PAYLOAD>, finish: Side| {
        radix.sort(piece, finish);
        let (Some(payload), [_, ..]) = (workspace.lanes.payload, trailing) else { return };
        let positions = Integers(payload[finish as usize]);
        radix.for_each_equal_run(&mut piece.at(finish), &|tied| {
            // The least significant word comes first, so any number of words needs no recursion.
            let mut columns = trailing;
            while !columns.is_empty() {
                let fitting = count_fitting(columns.iter().rev(), W::BITS);
                let (earlier, last) = columns.split_at(columns.len() - fitting);
                // SAFETY: with trailing columns the payloads are positions, which every column has.
                tied.for_each_block(|block| unsafe {
                    pack(last, block.range().map(|item| positions.get(item)), block.keys_mut());
                });
                radix.sort(tied, Side::Here);
                columns = earlier;
            }
        });
    };
    // SAFETY: the caller vouches for the request, the workspace and the types.
    unsafe { driver::run(route, workspace, extract, sort) }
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
        // SAFETY: the column is live, and has each position.
        unsafe {
            with_encoder!(column, |encoder| {
                for (word, &position) in words.iter_mut().zip(positions) {
                    let key = encoder.key_at(column, position) >> column.bits.start;
                    word.0 = word.0 | W::truncate(Into::into(key)) << shift;
                }
            });
        }
        shift += column.bits.len() as u32;
    }
}
