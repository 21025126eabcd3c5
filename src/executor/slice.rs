//! The traits that make host and device memory interchangeable.

use super::Executor;
use crate::base::{Buffer, Element, Flips, Result, Span, for_each_tuple};
use crate::base::{RadixKey, Scalar};
use bytemuck::Pod;
use smallvec::SmallVec;
use std::ops::RangeBounds;

/// Consecutive items in an executor's memory: slices, arrays and `Vec`s on the host, and
/// [`DeviceVec`](crate::DeviceVec) and its views on a GPU.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a slice of host or device memory",
    note = "pass a slice, an array, a `Vec`, a `DeviceVec` or a view, of plain data"
)]
#[expect(private_bounds, reason = "it seals the trait, and hides its own methods")]
pub trait Slice: Erase {
    /// The executor that can use this memory.
    type Executor: Executor;
    /// The type of each item.
    type Item: Element;

    /// The number of items.
    fn len(&self) -> usize {
        self.erased().len
    }

    /// Whether there are no items.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A view of some of the items.
    ///
    /// # Panics
    /// If `range` is out of bounds.
    #[track_caller]
    fn slice(
        &self,
        range: impl RangeBounds<usize>,
    ) -> <Self::Executor as Executor>::Slice<'_, Self::Item> {
        // SAFETY: the span is part of `self`, which the view borrows.
        unsafe { View::from_span(self.erased().slice(range)) }
    }

    /// A view of the same bytes as items of another type.
    ///
    /// ```
    /// use thrustle::Slice;
    ///
    /// let points = [[1.0f32, 2.0], [3.0, 4.0]];
    /// assert_eq!(points.view_as::<f32>()?, [1.0, 2.0, 3.0, 4.0]);
    /// assert!(points.view_as::<[f32; 3]>().is_err());
    /// # thrustle::Result::Ok(())
    /// ```
    ///
    /// # Errors
    /// If the bytes are not a whole number of such items, or are misaligned for them.
    fn view_as<U: Element + Pod>(&self) -> Result<<Self::Executor as Executor>::Slice<'_, U>>
    where
        Self::Item: Pod,
    {
        // SAFETY: the span is all of `self`, which the view borrows. It has no padding, and any
        // bits are a `U`.
        self.erased().as_items_of::<U>().map(|span| unsafe { View::from_span(span) })
    }
}

/// A [`Slice`] that can be written.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a mutable slice of host or device memory",
    note = "pass a slice, an array, a `Vec`, a `DeviceVec` or a mutable view, of plain data"
)]
#[expect(private_bounds, reason = "it seals the trait, and hides its own methods")]
pub trait SliceMut: Slice + EraseMut {
    /// A mutable view of some of the items.
    ///
    /// # Panics
    /// If `range` is out of bounds.
    #[track_caller]
    fn slice_mut(
        &mut self,
        range: impl RangeBounds<usize>,
    ) -> <Self::Executor as Executor>::SliceMut<'_, Self::Item> {
        // SAFETY: the span is part of `self`, which the view borrows exclusively.
        unsafe { View::from_span(self.erased_mut().current.slice(range)) }
    }

    /// Mutable views of the items before `middle`, and of the rest. Code that is generic over the
    /// executor must drop them before it uses `self` again.
    ///
    /// # Panics
    /// If `middle` is past the end.
    #[track_caller]
    fn split_at_mut(&mut self, middle: usize) -> (ViewMut<'_, Self>, ViewMut<'_, Self>) {
        let all = self.erased_mut().current;
        // SAFETY: the two are apart, and both borrow `self` exclusively.
        unsafe { (View::from_span(all.slice(..middle)), View::from_span(all.slice(middle..))) }
    }

    /// A mutable [`view_as`](Slice::view_as).
    fn view_as_mut<U: Element + Pod>(
        &mut self,
    ) -> Result<<Self::Executor as Executor>::SliceMut<'_, U>>
    where
        Self::Item: Pod,
    {
        // SAFETY: the span is all of `self`, which the view borrows exclusively. Neither type has
        // padding, and any bits are valid for both.
        self.erased_mut().current.as_items_of::<U>().map(|span| unsafe { View::from_span(span) })
    }
}

type ViewMut<'a, S> = <<S as Slice>::Executor as Executor>::SliceMut<'a, <S as Slice>::Item>;

/// What moves along with the keys: one mutable slice, or a tuple of up to eight.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the values of a sort on `{E}`",
    note = "pass one mutable slice in that executor's memory, or a tuple of up to eight"
)]
#[expect(private_bounds, reason = "it seals the trait, and hides its own methods")]
pub trait Values<E>: EraseValues<E> {}

/// Seals [`Slice`].
pub(crate) trait Erase {
    fn erased(&self) -> Span;
}

/// Seals [`SliceMut`].
pub(crate) trait EraseMut {
    fn erased_mut(&mut self) -> Buffer;

    /// Records that the items are now in the alternate half, where there is one.
    fn flip_halves(&mut self) {}
}

/// A borrowed view.
pub(crate) trait View {
    /// # Safety
    /// `span` must hold items of the view's type, borrowed as the view says for its lifetime.
    unsafe fn from_span(span: Span) -> Self;
}

/// The keys of a sort, then its values.
pub(crate) type Buffers = SmallVec<[Buffer; 4]>;

/// Seals [`Values`]. In `Flips`, buffer 0 is the keys, so the values are numbered from 1.
pub(crate) trait EraseValues<E> {
    fn push_buffers(&mut self, buffers: &mut Buffers);
    fn flip_buffers(&mut self, flips: Flips);
}

impl<S: SliceMut + ?Sized> Values<S::Executor> for S {}
impl<S: SliceMut + ?Sized> EraseValues<S::Executor> for S {
    fn push_buffers(&mut self, buffers: &mut Buffers) {
        buffers.push(self.erased_mut());
    }

    fn flip_buffers(&mut self, flips: Flips) {
        flip_if(self, flips.has(1));
    }
}

pub(crate) fn flip_if(slice: &mut (impl EraseMut + ?Sized), flipped: bool) {
    if flipped {
        slice.flip_halves();
    }
}

macro_rules! tuple_values {
    ($($slice:ident $_item:ident $position:tt),+) => {
        impl<E, $($slice: SliceMut<Executor = E>),+> Values<E> for ($($slice,)+) {}
        impl<E, $($slice: SliceMut<Executor = E>),+> EraseValues<E> for ($($slice,)+) {
            fn push_buffers(&mut self, buffers: &mut Buffers) {
                $(buffers.push(self.$position.erased_mut());)+
            }

            fn flip_buffers(&mut self, flips: Flips) {
                $(flip_if(&mut self.$position, flips.has(1 + $position));)+
            }
        }
    };
}
for_each_tuple!(tuple_values);

macro_rules! borrowed_slices {
    ($($reference:ty),*) => {$(
        impl<S: Slice + ?Sized> Slice for $reference {
            type Executor = S::Executor;
            type Item = S::Item;
        }
        impl<S: Erase + ?Sized> Erase for $reference {
            fn erased(&self) -> Span {
                (**self).erased()
            }
        }
    )*};
}
borrowed_slices!(&S, &mut S);

impl<S: SliceMut + ?Sized> SliceMut for &mut S {}
impl<S: EraseMut + ?Sized> EraseMut for &mut S {
    fn erased_mut(&mut self) -> Buffer {
        (**self).erased_mut()
    }

    fn flip_halves(&mut self) {
        (**self).flip_halves();
    }
}

pub(crate) fn scalar_of<K: RadixKey>(_: &(impl Slice<Item = K> + ?Sized)) -> Scalar {
    K::SCALAR
}
