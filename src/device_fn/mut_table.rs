//! How the host's threads share a `mut` table.
//!
//! Every access is an atomic of one width, the table's word: the alignment of its items, up to 8
//! bytes. Racing atomics of different sizes would be undefined.

use super::draft::{Array, Position};
use crate::base::Element;
use crate::program::word_bytes;
use bytemuck::Pod;
use std::marker::PhantomData;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

/// Items that are borrowed exclusively for `'a`, and that all its copies may write.
#[derive(Clone, Copy)]
pub struct MutTable<'a, T> {
    items: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: the items are plain data, and are reached only by atomics.
unsafe impl<T: Element> Send for MutTable<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Element> Sync for MutTable<'_, T> {}

/// A `U` that lies within an item `T` of a [`MutTable`].
pub struct Part<'a, T, U> {
    item: *mut T,
    offset: usize,
    borrow: PhantomData<&'a mut U>,
}

impl<'a, T: Element + Pod> MutTable<'a, T> {
    #[inline(always)]
    pub fn new(items: &'a mut [T]) -> Self {
        Self { items: items.as_mut_ptr(), len: items.len(), borrow: PhantomData }
    }

    #[inline(always)]
    #[expect(clippy::len_without_is_empty, reason = "the subset has no `is_empty`")]
    pub fn len(self) -> usize {
        self.len
    }

    /// The part of item `index` that `locate` points to in a sample. The macro has checked the
    /// index, and the program's checker the offset, so this panics only if it is called by hand.
    #[inline(always)]
    pub fn part<U>(
        self,
        index: impl Position,
        locate: impl FnOnce(&[T; 1]) -> *const U,
    ) -> Part<'a, T, U> {
        let (index, sample) = (index.get(), [T::zeroed()]);
        let offset = locate(&sample).addr().wrapping_sub(sample.as_ptr().addr());
        assert!(index < self.len && offset.saturating_add(size_of::<U>()) <= size_of::<T>());
        Part { item: self.items.wrapping_add(index), offset, borrow: PhantomData }
    }
}

/// Evaluates `$body` with `$word` as the table's atomic at byte `$start` of the item.
macro_rules! with_word {
    ($part:expr, $start:expr, |$word:ident| $body:expr) => {
        with_word!($part, $start, $word, $body, 1: AtomicU8, 2: AtomicU16, 4: AtomicU32, _: AtomicU64)
    };
    ($part:expr, $start:expr, $word:ident, $body:expr, $($bytes:tt: $atomic:ty),*) => {
        match Self::WORD {$(
            $bytes => {
                // SAFETY: the word is in a borrowed item, is aligned, and is only used atomically.
                let $word = unsafe { <$atomic>::from_ptr($part.item.byte_add($start).cast()) };
                $body
            }
        )*}
    };
}

impl<T, U> Part<'_, T, U> {
    const WORD: usize = word_bytes(align_of::<T>());

    #[inline(always)]
    pub fn array_len(self) -> usize
    where
        U: Array,
    {
        U::LEN
    }

    /// Calls `visit` for each word that the part overlaps, with the word's offset in the item, the
    /// bytes of the word that are the part's, and the position of the first of those in the part.
    #[inline(always)]
    fn for_each_word(&self, mut visit: impl FnMut(usize, std::ops::Range<usize>, usize)) {
        let mut done = 0;
        while done < size_of::<U>() {
            let skipped = (self.offset + done) % Self::WORD;
            let bytes = (Self::WORD - skipped).min(size_of::<U>() - done);
            visit(self.offset + done - skipped, skipped..skipped + bytes, done);
            done += bytes;
        }
    }

    #[inline(always)]
    pub fn read(self) -> U
    where
        U: Pod,
    {
        let mut value = U::zeroed();
        self.for_each_word(|start, own, done| {
            let to = &mut bytemuck::bytes_of_mut(&mut value)[done..done + own.len()];
            with_word!(self, start, |word| to
                .copy_from_slice(&word.load(Relaxed).to_ne_bytes()[own]));
        });
        value
    }

    /// A word that the part shares with other fields is updated in a loop, so that no concurrent
    /// write to those is lost.
    #[inline(always)]
    pub fn write(self, value: U)
    where
        U: Pod,
    {
        self.for_each_word(|start, own, done| {
            let from = &bytemuck::bytes_of(&value)[done..done + own.len()];
            with_word!(self, start, |word| {
                let merged = |mut bits| {
                    bytemuck::bytes_of_mut(&mut bits)[own.clone()].copy_from_slice(from);
                    bits
                };
                if own.len() == Self::WORD {
                    word.store(merged(0), Relaxed);
                } else {
                    word.update(Relaxed, Relaxed, merged);
                }
            });
        });
    }

    /// # Safety
    /// `A` must be one of std's atomic integers.
    #[inline(always)]
    pub(super) unsafe fn atomic<A>(&self) -> &A {
        const {
            assert!(
                size_of::<U>() == Self::WORD && size_of::<A>() == Self::WORD,
                "an atomic method needs a number as wide as the alignment of the table's items: \
                 give this field a table of its own"
            );
        }
        assert!(self.offset.is_multiple_of(Self::WORD));
        // SAFETY: the part is one whole word of the table, and `A` is an atomic of that size.
        unsafe { &*self.item.byte_add(self.offset).cast() }
    }
}
