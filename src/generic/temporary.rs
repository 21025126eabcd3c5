//! A typed array in the scratch, so that an algorithm can be composed of the public ones.

use super::sink::EraseSink;
use super::source::EraseSource;
use super::{Argument, Sink, Source};
use crate::base::{Element, Result, Span};
use crate::executor::{Executor, Temporaries};
use crate::request::{Input, Output};
use std::alloc::Layout;
use std::marker::PhantomData;
use std::ops::RangeBounds;

/// A `Source` and a `Sink`, but not a `Slice`, since it has no memory while calls are measured. It
/// is `Copy`, so only each call's overlap check prevents aliasing. It must not outlive the
/// `with_temporaries` that made it.
pub(crate) struct Temporary<E, T>(Span, PhantomData<fn(T) -> (E, T)>);

impl<E, T> Clone for Temporary<E, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E, T> Copy for Temporary<E, T> {}

impl<E: Executor, T: Element> Temporary<E, T> {
    pub(crate) fn new(temporaries: &mut Temporaries, len: usize) -> Self {
        Self(temporaries.span(len, Layout::new::<T>()), PhantomData)
    }

    pub(crate) fn span(self) -> Span {
        self.0
    }

    pub(crate) fn len(self) -> usize {
        self.0.len
    }

    pub(crate) fn part(self, range: impl RangeBounds<usize>) -> Self {
        Self(self.0.slice(range), PhantomData)
    }

    /// Copies one item to the host, which waits for the stream. While measuring, it returns zero.
    pub(crate) fn read(self, executor: &mut E, position: usize) -> Result<T> {
        let mut item = T::zeroed();
        if !executor.is_measuring() {
            let to = Span::new(&raw mut item, 1, crate::base::Home::Host);
            // SAFETY: the item is the executor's, `to` is borrowed exclusively, and any bits are a `T`.
            unsafe { executor.run_transfer(self.0.slice(position..=position), to) }?;
        }
        Ok(item)
    }
}

impl<E, T: Element> Source<E> for Temporary<E, T> {
    type Value = T;
}

impl<E, T> EraseSource<E> for Temporary<E, T> {
    fn erase_source<'a>(array: &'a Self, argument: &mut Argument) -> Result<Input<'a>> {
        // SAFETY: the scratch lives until the calls end, and only they use it.
        Ok(unsafe { Input::items(argument.name, array.0) })
    }
}

impl<E, T: Element> Sink<E> for Temporary<E, T> {
    type Value = T;
}

impl<E, T> EraseSink<E> for Temporary<E, T> {
    fn erase_sink<'a>(array: &'a mut Self, argument: &mut Argument) -> Result<Output<'a>> {
        // SAFETY: as for a source.
        Ok(unsafe { Output::items(argument.name, array.0) })
    }
}
