//! The memory that a sort works in.
//!
//! Keys and their payloads lie in separate arrays, called lanes. Each lane has two sides, as a
//! double buffer does, and every pass moves the items from one side to the other. A [`Piece`]
//! borrows a range of all of them, as `&mut [T]` does of one array.

use crate::base::processor::{CACHE_LINE, prefetch};
use crate::base::{Span, parallel};
use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::{self, copy_nonoverlapping};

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

/// Both sides of each lane, untyped and indexed by [`Side`]. The items start on the first side.
#[derive(Clone, Copy)]
pub(super) struct LaneArrays {
    pub(super) keys: [Span; 2],
    pub(super) payload: Option<[Span; 2]>,
}

impl LaneArrays {
    /// # Safety
    /// The lanes must hold aligned keys of type `K`, and payloads of `PAYLOAD` bytes. While the
    /// piece lives, nothing else may touch `range` on either side.
    pub(super) unsafe fn piece<K: Copy, const PAYLOAD: usize>(
        &self,
        range: Range<usize>,
    ) -> Piece<'_, K, PAYLOAD> {
        assert!(range.start <= range.end && range.end <= self.keys[0].len);
        let lanes = |side: usize| Lanes {
            keys: self.keys[side].pointer.cast(),
            // Empty payloads may be at any address.
            payload: self.payload.unwrap_or(self.keys)[side].pointer,
        };
        let (here, there) = (lanes(0).skip(range.start), lanes(1).skip(range.start));
        Piece { here, there, start: range.start, len: range.len(), borrow: PhantomData }
    }
}

/// The addresses of one side's keys and payloads, for the loops that cannot afford bounds checks.
/// Items are copied as bytes, so they may have padding.
///
/// # Safety
/// For each `unsafe` method, the items must exist, and no other thread may touch the output.
#[derive(Clone, Copy)]
pub(super) struct Lanes<K, const PAYLOAD: usize> {
    keys: *mut K,
    payload: *mut u8,
}

// SAFETY: keys and payloads are plain data, and only `unsafe` code follows these addresses.
unsafe impl<K, const PAYLOAD: usize> Sync for Lanes<K, PAYLOAD> {}

impl<K: Copy, const PAYLOAD: usize> Lanes<K, PAYLOAD> {
    #[inline]
    pub(super) fn skip(self, items: usize) -> Self {
        let payload = self.payload.wrapping_add(items * PAYLOAD);
        Self { keys: self.keys.wrapping_add(items), payload }
    }

    #[inline]
    pub(super) fn key(self, index: usize) -> *mut K {
        self.keys.wrapping_add(index)
    }

    #[inline]
    pub(super) fn payload(self, index: usize) -> *mut [u8; PAYLOAD] {
        self.skip(index).payload.cast()
    }

    /// Prefetches the next cache line of each lane after item `index`.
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
        // SAFETY: the caller has both items, and two items of one type do not overlap.
        unsafe { self.skip(from).copy_items(output.skip(to), 1) }
    }

    #[inline]
    pub(super) unsafe fn copy_payload(self, from: usize, output: Self, to: usize) {
        // SAFETY: the caller has both payloads.
        unsafe { copy_nonoverlapping(self.skip(from).payload, output.skip(to).payload, PAYLOAD) }
    }

    /// The items and their copies must not overlap.
    #[inline]
    unsafe fn copy_items(self, output: Self, len: usize) {
        // SAFETY: the caller has `len` items on each side.
        unsafe {
            copy_nonoverlapping(self.keys, output.keys, len);
            copy_nonoverlapping(self.payload, output.payload, len * PAYLOAD);
        }
    }
}

/// A side of a [`Piece`]: the one that holds its items, or the spare one.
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

/// An exclusive borrow of `len` items `here`, and of room for as many `there`.
///
/// The room holds stale bytes, so a sort writes each item of it before it reads that item.
pub(super) struct Piece<'a, K, const PAYLOAD: usize> {
    here: Lanes<K, PAYLOAD>,
    there: Lanes<K, PAYLOAD>,
    start: usize,
    len: usize,
    borrow: PhantomData<&'a mut ()>,
}

impl<K: Copy, const PAYLOAD: usize> Piece<'_, K, PAYLOAD> {
    /// The positions of the items in the whole array.
    pub(super) fn range(&self) -> Range<usize> {
        self.start..self.start + self.len
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn keys(&self) -> &[K] {
        // SAFETY: the piece has that many aligned keys, and is borrowed for as long as they are.
        unsafe { std::slice::from_raw_parts(self.here.keys, self.len) }
    }

    pub(super) fn keys_mut(&mut self) -> &mut [K] {
        // SAFETY: the piece has that many aligned keys, and is borrowed exclusively.
        unsafe { std::slice::from_raw_parts_mut(self.here.keys, self.len) }
    }

    /// The addresses of `here` and `there`.
    pub(super) fn lanes(&self) -> [Lanes<K, PAYLOAD>; 2] {
        [self.here, self.there]
    }

    #[inline]
    pub(super) fn part(&mut self, range: Range<usize>) -> Piece<'_, K, PAYLOAD> {
        assert!(range.start <= range.end && range.end <= self.len);
        // SAFETY: the range is within the piece, which stays borrowed.
        unsafe { self.part_unchecked(range) }
    }

    /// # Safety
    /// `range` must be within the piece, and be used only through the result while that lives.
    #[inline]
    unsafe fn part_unchecked(&self, range: Range<usize>) -> Piece<'_, K, PAYLOAD> {
        let (here, there) = (self.here.skip(range.start), self.there.skip(range.start));
        let (start, len) = (self.start + range.start, range.end - range.start);
        Piece { here, there, start, len, borrow: PhantomData }
    }

    /// The same piece, with `side` as its `here`.
    #[inline]
    pub(super) fn at(&mut self, side: Side) -> Piece<'_, K, PAYLOAD> {
        match side {
            Side::Here => Piece { ..*self },
            Side::There => Piece { here: self.there, there: self.here, ..*self },
        }
    }

    /// Runs `first` on the items before `middle` and `second` on the rest, in parallel if it pays.
    #[inline]
    pub(super) fn join(
        &mut self,
        middle: usize,
        first: impl Fn(&mut Piece<'_, K, PAYLOAD>) + Sync,
        second: impl Fn(&mut Piece<'_, K, PAYLOAD>) + Sync,
    ) {
        assert!(middle <= self.len);
        // SAFETY: the two ranges are disjoint parts of the piece, and each is taken once.
        let part = |range| unsafe { self.part_unchecked(range) };
        let len = self.len;
        parallel::join(len, || first(&mut part(0..middle)), || second(&mut part(middle..len)));
    }

    /// Runs `run` on blocks that cover the piece, in parallel.
    pub(super) fn for_each_block(&mut self, run: impl Fn(&mut Piece<'_, K, PAYLOAD>) + Sync) {
        // SAFETY: the blocks are disjoint parts of the piece.
        let part = |block| unsafe { self.part_unchecked(block) };
        parallel::for_each_block(0..self.len, &|block| run(&mut part(block)));
    }

    /// Copies item `from` of `here` to place `to` of `there`.
    #[inline]
    pub(super) fn copy_across(&mut self, from: usize, to: usize) {
        assert!(from < self.len && to < self.len);
        // SAFETY: both are within the piece.
        unsafe { self.here.copy_item(from, self.there, to) }
    }

    /// Puts the items on `side`, in the order that they have.
    #[inline]
    pub(super) fn copy_to(&mut self, side: Side) {
        // SAFETY: the two sides of a piece are apart, and equally long.
        let copy = |part: &mut Piece<'_, K, PAYLOAD>| unsafe {
            part.here.copy_items(part.there, part.len);
        };
        match side {
            Side::Here => {}
            Side::There if self.len <= parallel::GRAIN => copy(self),
            Side::There => self.for_each_block(copy),
        }
    }

    /// Reverses the items in place.
    pub(super) fn reverse(&mut self) {
        let (here, len) = (self.here, self.len);
        // SAFETY: the blocks are disjoint parts of the first half, and their mirrors of the second.
        parallel::for_each_block(0..len / 2, &move |block| unsafe {
            block.clone().for_each(|front| ptr::swap(here.key(front), here.key(len - 1 - front)));
            block.for_each(|front| ptr::swap(here.payload(front), here.payload(len - 1 - front)));
        });
    }
}
