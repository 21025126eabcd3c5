//! Borrowed device memory, and what it has in common with owned.

use super::raw_pointer::checked_span;
use crate::base::{Buffer, Element, Home, Result, Span};
use crate::executor::{Erase, EraseMut, Slice, SliceMut, View};
use crate::gpu::{DeviceVec, Gpu};
use std::fmt;
use std::marker::PhantomData;

/// A shared view of items in a GPU's memory.
#[derive(Clone, Copy)]
pub struct DeviceSlice<'a, T> {
    span: Span,
    borrow: PhantomData<&'a [T]>,
}

/// A mutable view of items in a GPU's memory.
pub struct DeviceSliceMut<'a, T> {
    span: Span,
    borrow: PhantomData<&'a mut [T]>,
}

impl<T: Element> DeviceSlice<'_, T> {
    /// Views `len` items of device or managed memory that belongs to someone else.
    ///
    /// # Errors
    /// If `len` is not 0 and `pointer` is null, misaligned or in host memory.
    ///
    /// # Safety
    /// The items must stay allocated for the view's lifetime, and nothing may write to them while
    /// a call reads them or [`Segments`](crate::Segments) borrow them.
    pub unsafe fn from_raw_parts(pointer: *const T, len: usize) -> Result<Self> {
        Ok(Self { span: checked_span(pointer, len)?, borrow: PhantomData })
    }
}

impl<T: Element> DeviceSliceMut<'_, T> {
    /// Views `len` items of device or managed memory that belongs to someone else.
    ///
    /// # Errors
    /// If `len` is not 0 and `pointer` is null, misaligned or in host memory.
    ///
    /// # Safety
    /// The items must stay allocated for the view's lifetime, and nothing else may touch them
    /// while a call uses them or [`Segments`](crate::Segments) borrow them. Work on the
    /// [`Gpu`]'s stream is ordered with its calls; work on another stream is yours to order.
    pub unsafe fn from_raw_parts(pointer: *mut T, len: usize) -> Result<Self> {
        Ok(Self { span: checked_span(pointer, len)?, borrow: PhantomData })
    }
}

macro_rules! views {
    ($($view:ident),*) => {$(
        impl<T> View for $view<'_, T> {
            unsafe fn from_span(span: Span) -> Self {
                Self { span, borrow: PhantomData }
            }
        }
    )*};
}
views!(DeviceSlice, DeviceSliceMut);

macro_rules! readable {
    ($($name:ident $(<$lifetime:lifetime>)?),*) => {$(
        impl<T: Element> $name<$($lifetime,)? T> {
            /// The number of items.
            pub fn len(&self) -> usize {
                self.span.len
            }

            /// Whether there are no items.
            pub fn is_empty(&self) -> bool {
                self.span.len == 0
            }

            /// The number of the GPU that holds the items. It is `None` for managed memory, which any
            /// GPU can use, and may be for no items.
            pub fn device(&self) -> Option<usize> {
                if let Home::Device(device) = self.span.home { Some(device) } else { None }
            }

            /// The device address of the first item. The host cannot read through it.
            pub fn as_ptr(&self) -> *const T {
                self.span.pointer.cast()
            }
        }

        impl<T: Element> Slice for $name<$($lifetime,)? T> {
            type Executor = Gpu;
            type Item = T;
        }

        impl<T> Erase for $name<$($lifetime,)? T> {
            fn erased(&self) -> Span {
                self.span
            }
        }

        impl<T> fmt::Debug for $name<$($lifetime,)? T> {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut output = formatter.debug_struct(stringify!($name));
                output.field("pointer", &self.span.pointer).field("len", &self.span.len).finish()
            }
        }
    )*};
}
readable!(DeviceVec, DeviceSlice<'_>, DeviceSliceMut<'_>);

macro_rules! writable {
    ($($name:ident $(<$lifetime:lifetime>)?),*) => {$(
        impl<T: Element> $name<$($lifetime,)? T> {
            /// The device address of the first item. The host cannot write through it.
            pub fn as_mut_ptr(&mut self) -> *mut T {
                self.span.pointer.cast()
            }

            /// Views of the items before `middle`, and of the rest.
            ///
            /// # Panics
            /// If `middle` is past the end.
            #[track_caller]
            pub fn split_at_mut(
                &mut self,
                middle: usize,
            ) -> (DeviceSliceMut<'_, T>, DeviceSliceMut<'_, T>) {
                SliceMut::split_at_mut(self, middle)
            }
        }

        impl<T: Element> SliceMut for $name<$($lifetime,)? T> {}

        impl<T> EraseMut for $name<$($lifetime,)? T> {
            fn erased_mut(&mut self) -> Buffer {
                Buffer { current: self.span, alternate: None }
            }
        }
    )*};
}
writable!(DeviceVec, DeviceSliceMut<'_>);
