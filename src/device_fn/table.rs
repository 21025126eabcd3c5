//! The slices that a function borrows.

use crate::base::{Element, Home, Span};
use crate::executor::{Slice, View};
use std::marker::PhantomData;

/// Items of `T` on some executor, borrowed for `'a`.
pub struct TableRef<'a, T> {
    span: Span,
    items: PhantomData<&'a [T]>,
}

/// A [`TableRef`] of any type.
pub struct ErasedTable<'a>(pub(super) Span, PhantomData<&'a ()>);

pub fn table<S: Slice + ?Sized>(slice: &S) -> TableRef<'_, S::Item> {
    TableRef { span: slice.erased(), items: PhantomData }
}

impl<'a, T: Element> TableRef<'a, T> {
    /// The slice that the host closure reads. It is empty if the items are on a GPU.
    pub fn on_host(&self) -> &'a [T] {
        if self.span.home != Home::Host {
            return &[];
        }
        // SAFETY: the span is a slice of `T`s in host memory, shared for `'a`.
        unsafe { View::from_span(self.span) }
    }

    /// A table of one zeroed item, from which the addresses of fields can be taken.
    pub fn sample(&self) -> [T; 1] {
        [T::zeroed()]
    }

    pub fn borrowed(&self) -> ErasedTable<'a> {
        ErasedTable(self.span, PhantomData)
    }
}

/// Lets the macro write `table.__reborrow()`. Auto-deref makes that borrow the slice itself,
/// whether `table` is a slice or a reference to one.
pub trait Reborrow {
    fn __reborrow(&self) -> &Self {
        self
    }
}

impl<T: ?Sized> Reborrow for T {}
