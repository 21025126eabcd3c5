//! The slices that a function borrows.

use super::mut_table::MutTable;
use crate::base::{Element, Home, Span};
use crate::executor::{Slice, SliceMut, View};
use bytemuck::Pod;
use std::marker::PhantomData;

/// Items of `T` on some executor, borrowed for `'a`.
pub struct TableRef<'a, T> {
    span: Span,
    items: PhantomData<&'a [T]>,
}

/// Items of `T` on some executor, borrowed exclusively for `'a`.
pub struct MutTableRef<'a, T> {
    span: Span,
    on_host: MutTable<'a, T>,
}

/// A table of any type.
pub struct ErasedTable<'a> {
    pub(super) span: Span,
    pub(super) is_mut: bool,
    borrow: PhantomData<&'a ()>,
}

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
        ErasedTable { span: self.span, is_mut: false, borrow: PhantomData }
    }
}

/// Padding may not be read by atomics, so the items must have none.
pub fn mut_table<S: SliceMut<Item: Pod> + ?Sized>(slice: &mut S) -> MutTableRef<'_, S::Item> {
    let span = slice.erased_mut().current;
    let items = match span.home {
        // SAFETY: the span is the slice's items, which are borrowed exclusively.
        Home::Host => unsafe { View::from_span(span) },
        _ => &mut [][..],
    };
    MutTableRef { span, on_host: MutTable::new(items) }
}

/// As for [`TableRef`].
impl<'a, T: Element> MutTableRef<'a, T> {
    pub fn on_host(&self) -> MutTable<'a, T> {
        self.on_host
    }

    pub fn sample(&self) -> [T; 1] {
        [T::zeroed()]
    }

    pub fn borrowed(&self) -> ErasedTable<'a> {
        ErasedTable { span: self.span, is_mut: true, borrow: PhantomData }
    }
}

/// Lets the macro write `table.__reborrow()`. Auto-deref makes that borrow the slice itself,
/// whether `table` is a slice or a reference to one.
pub trait Reborrow {
    fn __reborrow(&self) -> &Self {
        self
    }

    fn __reborrow_mut(&mut self) -> &mut Self {
        self
    }
}

impl<T: ?Sized> Reborrow for T {}
