//! Sources and sinks: what makes the algorithms generic.

pub mod lazy;
mod sink;
mod source;
#[cfg(feature = "algorithms")]
mod temporary;

pub use lazy::types::{Lazy, LazyMut};
pub use sink::Sink;
pub use source::Source;

pub(crate) use sink::output;
pub(crate) use source::input;
#[cfg(feature = "algorithms")]
pub(crate) use temporary::Temporary;

use crate::base::{Error, Index, Result};
use crate::device_fn::DeviceFn;
use crate::request::{Function, Indices, Input, Output, Pairs};

/// The host recurses through an argument's lazy steps and tuples, with a stack buffer at each
/// level.
const MAX_PARTS: usize = 128;
/// A GPU thread holds a whole lazy item in local memory, and a constant is a kernel parameter.
const MAX_LAZY_ITEM_BYTES: usize = 4096;

/// The state of erasing one source or sink: its name for errors, and its size so far.
pub(crate) struct Argument {
    name: &'static str,
    parts: usize,
}

impl Argument {
    fn new(name: &'static str) -> Self {
        Self { name, parts: 0 }
    }

    /// Counts one more tuple, `Lazy` or `LazyMut`, whose items are `T`s, against the limits.
    fn add_part<T>(&mut self) -> Result<()> {
        self.parts += 1;
        let remedy = "write a part of it to an array first";
        Error::check_limit("the number of lazy steps and tuples", self.parts, MAX_PARTS, remedy)?;
        let (size, remedy) = (size_of::<T>(), "pass its index, and make it a table");
        Error::check_limit("the size of a lazy item or a tuple", size, MAX_LAZY_ITEM_BYTES, remedy)
    }
}

pub(crate) fn indices<'a, E, S: Source<E, Value: Index> + ?Sized>(
    name: &'static str,
    source: &'a S,
) -> Result<Indices<'a>> {
    input(name, source).map(Input::into_indices::<S::Value>)
}

pub(crate) fn inputs<'a, E>(
    keys: &'a (impl Source<E> + ?Sized),
    values: &'a (impl Source<E> + ?Sized),
) -> Result<Pairs<Input<'a>>> {
    Ok(Pairs { keys: input("keys", keys)?, values: input("values", values)? })
}

pub(crate) fn outputs<'a, E>(
    keys: &'a mut (impl Sink<E> + ?Sized),
    values: &'a mut (impl Sink<E> + ?Sized),
) -> Result<Pairs<Output<'a>>> {
    Ok(Pairs { keys: output("output_keys", keys)?, values: output("output_values", values)? })
}

impl<F> DeviceFn<F> {
    pub(crate) fn unary<T, R>(&self) -> Result<Function<'_>>
    where
        F: Fn(&T) -> R + Sync,
    {
        Ok(Function::unary(&self.closure, self.program.as_ref().map_err(Clone::clone)?))
    }

    pub(crate) fn binary<T, U, R>(&self) -> Result<Function<'_>>
    where
        F: Fn(&T, &U) -> R + Sync,
    {
        Ok(Function::binary(&self.closure, self.program.as_ref().map_err(Clone::clone)?))
    }
}
