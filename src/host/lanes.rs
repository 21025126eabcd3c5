//! What the sorting loops move: keys and their payloads, each in an array of its own, between two
//! copies of those arrays.

use crate::base::Span;
use crate::base::parallel;
use crate::base::processor::{CACHE_LINE, prefetch};
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr::copy_nonoverlapping;

/// The sizes of payload that the loops are compiled for, besides none.
pub(super) const PAYLOAD_SIZES: [usize; 2] = [4, 8];

/// Evaluates `$body` with the constant `$payload` set to the size of the payload of `$arrays`.
macro_rules! with_payload {
    ($arrays:expr, |$payload:ident| $body:expr) => {{
        macro_rules! using {
            ($bytes:literal) => {{
                const $payload: usize = $bytes;
                $body
            }};
        }
        match $arrays.payload.map(|[here, _]| here.item.size()) {
            None => using!(0),
            Some(4) => using!(4),
            Some(_) => using!(8),
        }
    }};
}
pub(super) use with_payload;

/// The arrays of a [`Piece`], untyped. The first of each pair holds the items.
#[derive(Clone, Copy)]
pub(super) struct LaneArrays {
    pub(super) keys: [Span; 2],
    pub(super) payload: Option<[Span; 2]>,
}

impl LaneArrays {
    pub(super) fn piece<K, const PAYLOAD: usize>(&self, range: Range<usize>) -> Piece<K, PAYLOAD> {
        let lanes = |side: usize| Lanes {
            keys: self.keys[side].pointer.cast(),
            // Empty payloads may be at any address.
            payload: self.payload.unwrap_or(self.keys)[side].pointer,
        };
        Piece { here: lanes(0), there: lanes(1), start: 0, len: self.keys[0].len }.part(range)
    }
}

/// Keys, and for each a payload of `PAYLOAD` bytes. Items are only ever copied as bytes, so they
/// may have padding.
///
/// The `unsafe` methods share one condition: the items that they name exist, those that are read
/// were written before, and no other thread touches those that are written.
pub(super) struct Lanes<K, const PAYLOAD: usize> {
    keys: *mut K,
    payload: *mut u8,
}

impl<K, const PAYLOAD: usize> Clone for Lanes<K, PAYLOAD> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K, const PAYLOAD: usize> Copy for Lanes<K, PAYLOAD> {}

// SAFETY: lanes are only addresses. Whoever goes through them answers for that in `unsafe` code.
unsafe impl<K, const PAYLOAD: usize> Sync for Lanes<K, PAYLOAD> {}

impl<K, const PAYLOAD: usize> Lanes<K, PAYLOAD> {
    #[inline]
    pub(super) fn skip(self, items: usize) -> Self {
        let payload = self.payload.wrapping_add(items * PAYLOAD);
        Self { keys: self.keys.wrapping_add(items), payload }
    }

    /// The address of a key, as aligned as the caller's array is.
    #[inline]
    pub(super) fn key(self, index: usize) -> *mut K {
        self.keys.wrapping_add(index)
    }

    #[inline]
    pub(super) fn payload(self, index: usize) -> *mut [u8; PAYLOAD] {
        self.skip(index).payload.cast()
    }

    /// Asks for the cache lines that follow those of an item, which need not exist.
    #[inline]
    pub(super) fn prefetch_after(self, index: usize) {
        let item = self.skip(index);
        prefetch(item.keys.cast::<u8>().wrapping_add(CACHE_LINE));
        if PAYLOAD > 0 {
            prefetch(item.payload.wrapping_add(CACHE_LINE));
        }
    }

    #[inline]
    pub(super) unsafe fn copy_item(self, from: usize, output: Self, to: usize) {
        // SAFETY: see the type.
        unsafe { self.skip(from).copy_items(output.skip(to), 1) }
    }

    #[inline]
    pub(super) unsafe fn copy_payload(self, from: usize, output: Self, to: usize) {
        // SAFETY: see the type.
        unsafe { copy_nonoverlapping(self.skip(from).payload, output.skip(to).payload, PAYLOAD) }
    }

    /// The items and their copies must not overlap.
    #[inline]
    pub(super) unsafe fn copy_items(self, output: Self, len: usize) {
        // SAFETY: see the type.
        unsafe {
            copy_nonoverlapping(self.keys.cast::<u8>(), output.keys.cast(), len * size_of::<K>());
            copy_nonoverlapping(self.payload, output.payload, len * PAYLOAD);
        }
    }
}

/// One of the two copies of a [`Piece`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Here,
    There,
}

impl Side {
    pub(super) fn other(self) -> Self {
        if self == Self::Here { Self::There } else { Self::Here }
    }
}

/// `len` items, which are `here`, and room for as many `there`.
///
/// To *own* a piece is to know that both sides are live and apart, and that nothing else touches
/// either. Every `unsafe` function that takes a piece requires that its caller owns it.
pub(super) struct Piece<K, const PAYLOAD: usize> {
    pub(super) here: Lanes<K, PAYLOAD>,
    pub(super) there: Lanes<K, PAYLOAD>,
    /// The position of the first item in the whole array.
    pub(super) start: usize,
    pub(super) len: usize,
}

impl<K, const PAYLOAD: usize> Clone for Piece<K, PAYLOAD> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K, const PAYLOAD: usize> Copy for Piece<K, PAYLOAD> {}

impl<K, const PAYLOAD: usize> Piece<K, PAYLOAD> {
    #[inline]
    pub(super) fn part(self, range: Range<usize>) -> Self {
        debug_assert!(range.start <= range.end && range.end <= self.len);
        let (here, there) = (self.here.skip(range.start), self.there.skip(range.start));
        Self { here, there, start: self.start + range.start, len: range.end - range.start }
    }

    /// The piece as seen from `side`.
    #[inline]
    pub(super) fn at(self, side: Side) -> Self {
        match side {
            Side::Here => self,
            Side::There => Self { here: self.there, there: self.here, ..self },
        }
    }

    /// Reverses the items where they are.
    pub(super) unsafe fn reverse(self) {
        parallel::for_each_block(0..self.len / 2, &|block| {
            // SAFETY: the caller owns the piece. Blocks are disjoint, and so are their mirrors.
            unsafe {
                swap_with_mirror(self.here.key(0), self.len, block.clone());
                swap_with_mirror(self.here.payload(0), self.len, block);
            }
        });
    }

    /// Puts the items on `side`, in the order that they have.
    #[inline]
    pub(super) unsafe fn copy_to(self, side: Side) {
        let copy = |block: Range<usize>| {
            let part = self.part(block);
            // SAFETY: the caller owns the piece, and blocks are disjoint.
            unsafe { part.here.copy_items(part.there, part.len) }
        };
        match side {
            Side::Here => {}
            Side::There if self.len <= parallel::GRAIN => copy(0..self.len),
            Side::There => parallel::for_each_block(0..self.len, &copy),
        }
    }
}

/// Swaps each of `front`, in the first half of `len` items, with the one as far from the end.
unsafe fn swap_with_mirror<T>(items: *mut T, len: usize, front: Range<usize>) {
    let items = items.cast::<MaybeUninit<T>>();
    for index in front {
        // SAFETY: the caller owns both items, which are copied as bytes.
        unsafe {
            let (early, late) = (items.add(index), items.add(len - 1 - index));
            let held = early.read_unaligned();
            early.write_unaligned(late.read_unaligned());
            late.write_unaligned(held);
        }
    }
}
