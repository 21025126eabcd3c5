//! Host memory: its allocation, and std's containers as [`Slice`]s.

use super::Host;
use crate::base::{Buffer, Element, Home, Span};
use crate::executor::{Erase, EraseMut, Slice, SliceMut, View};

pub(super) use crate::base::allocation::{copy_of, zeros};

macro_rules! host_slices {
    ($([$($generics:tt)*] $container:ty;)*) => {$(
        impl<T: Element, $($generics)*> Slice for $container {
            type Executor = Host;
            type Item = T;
        }

        impl<T: Element, $($generics)*> SliceMut for $container {}

        impl<T: Element, $($generics)*> Erase for $container {
            fn erased(&self) -> Span {
                Span::new(self.as_ptr(), <[T]>::len(self), Home::Host)
            }
        }

        impl<T: Element, $($generics)*> EraseMut for $container {
            fn erased_mut(&mut self) -> Buffer {
                let len = <[T]>::len(self);
                let current = Span::new(self.as_mut_ptr().cast_const(), len, Home::Host);
                Buffer { current, alternate: None }
            }
        }
    )*};
}
host_slices! {
    [] [T];
    [] Vec<T>;
    [const N: usize] [T; N];
}

impl<T: Element> View for &[T] {
    unsafe fn from_span(span: Span) -> Self {
        // SAFETY: the caller lends a span of `T`s for the view's lifetime.
        unsafe { std::slice::from_raw_parts(span.pointer.cast(), span.len) }
    }
}

impl<T: Element> View for &mut [T] {
    unsafe fn from_span(span: Span) -> Self {
        // SAFETY: the caller lends a span of `T`s exclusively for the view's lifetime.
        unsafe { std::slice::from_raw_parts_mut(span.pointer.cast(), span.len) }
    }
}
