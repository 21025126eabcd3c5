//! [`Lazy`] and [`LazyMut`], which own their parts and erase them for each call.

use crate::base::Result;
use crate::base::parallel::with_stack_for_walk;
use crate::generic::sink::EraseSink;
use crate::generic::source::EraseSource;
use crate::generic::{Argument, Sink, Source};
use crate::request::{Input, Output};
use std::fmt;
use std::marker::PhantomData;

/// A [`Source`] whose items are computed inside the call that reads them. [`lazy`](crate::lazy) has
/// the functions that make one.
///
/// It has this one type however deep the chain, so a function can return it. Like a `Box`, it keeps
/// what it borrows until it is dropped.
#[must_use = "it computes nothing until a call reads it"]
pub struct Lazy<'a, E, T>(Box<dyn Reader + 'a>, PhantomData<fn() -> (E, T)>);

/// A [`Sink`] that passes its items on inside the call that writes them. See [`Lazy`].
#[must_use = "it does nothing until a call writes to it"]
pub struct LazyMut<'a, E, T>(Box<dyn Writer + 'a>, PhantomData<fn(T) -> (E, T)>);

type Read<Parts> = for<'s> fn(&'s Parts, &mut Argument) -> Result<Input<'s>>;
type Write<Parts> = for<'s> fn(&'s mut Parts, &mut Argument) -> Result<Output<'s>>;

trait Reader {
    fn erase(&self, argument: &mut Argument) -> Result<Input<'_>>;
}

impl<Parts> Reader for (Parts, Read<Parts>) {
    fn erase(&self, argument: &mut Argument) -> Result<Input<'_>> {
        with_stack_for_walk(|| self.1(&self.0, argument))
    }
}

trait Writer {
    fn erase(&mut self, argument: &mut Argument) -> Result<Output<'_>>;
}

impl<Parts> Writer for (Parts, Write<Parts>) {
    fn erase(&mut self, argument: &mut Argument) -> Result<Output<'_>> {
        with_stack_for_walk(|| self.1(&mut self.0, argument))
    }
}

impl<'a, E, T> Lazy<'a, E, T> {
    /// `read` must give items of `T`.
    pub(super) fn new<Parts: 'a>(parts: Parts, read: Read<Parts>) -> Self {
        Self(Box::new((parts, read)), PhantomData)
    }
}

impl<'a, E, T> LazyMut<'a, E, T> {
    /// `write` must take items of `T`.
    pub(super) fn new<Parts: 'a>(parts: Parts, write: Write<Parts>) -> Self {
        Self(Box::new((parts, write)), PhantomData)
    }
}

macro_rules! lazy_sources {
    ($($type:ty),*) => {$(
        impl<E, T: Copy + Send + Sync> Source<E> for $type {
            type Value = T;
        }

        impl<E, T> EraseSource<E> for $type {
            fn erase_source<'a>(lazy: &'a Self, argument: &mut Argument) -> Result<Input<'a>> {
                argument.add_part::<T>().and_then(|()| lazy.0.erase(argument))
            }
        }
    )*};
}
lazy_sources!(Lazy<'_, E, T>, &Lazy<'_, E, T>);

macro_rules! lazy_sinks {
    ($($type:ty),*) => {$(
        impl<E, T: Copy + Send + Sync> Sink<E> for $type {
            type Value = T;
        }

        impl<E, T> EraseSink<E> for $type {
            fn erase_sink<'a>(lazy: &'a mut Self, argument: &mut Argument) -> Result<Output<'a>> {
                argument.add_part::<T>()?;
                lazy.0.erase(argument)
            }
        }
    )*};
}
lazy_sinks!(LazyMut<'_, E, T>, &mut LazyMut<'_, E, T>);

impl<E, T> fmt::Debug for Lazy<'_, E, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Lazy").finish_non_exhaustive()
    }
}

impl<E, T> fmt::Debug for LazyMut<'_, E, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("LazyMut").finish_non_exhaustive()
    }
}
