//! Inputs that are computed, and outputs that are passed on, inside the call that uses them: Thrust's
//! fancy iterators. None makes a temporary array. On a GPU, the first such call compiles a kernel
//! with NVRTC.
//!
//! ```
//! use thrustle::{Host, Sum, device_fn, lazy, reduce};
//!
//! let (x, y) = ([1.0, 2.0, 3.0], [4.0, 5.0, 6.0]);
//! let products = lazy::map((&x, &y), device_fn!(|(x, y): &(f32, f32)| x * y));
//! assert_eq!(reduce(&mut Host::new(), &products, 0.0, Sum)?, 32.0);
//! # thrustle::Result::Ok(())
//! ```
//!
//! These functions return no error. An invalid argument is reported by the call that uses the
//! result.
//!
//! Whatever a call rearranges in place must be a slice. So must the destination of a scatter, the counts and edges of
//! a histogram, and the arguments of the `_rows` moves and the `lexsort`s. The sorts into outputs and `top_k` take lazy
//! keys, but store them in the scratch once.
//!
//! # Limits
//!
//! | What | Limit |
//! |---|---|
//! | Parts of a tuple | 8 |
//! | Tuples and lazy steps in one argument | 128 |
//! | An item of a tuple, or of a lazy source or sink | 4,096 bytes |
//! | All the constants, captures and addresses of one call, on a GPU | 32,764 bytes |

pub(super) mod types;

use super::sink::EraseSink;
use super::source::EraseSource;
use super::{Lazy, LazyMut, Sink, Source};
use crate::base::{Index, Value, index_value};
use crate::device_fn::DeviceFn;
use crate::executor::Slice;
use crate::request::{Indices, Input, Output};
use std::alloc::Layout;
use std::borrow::Borrow;
use std::marker::PhantomData;
use std::ops::Range;

/// The integers of `range`.
pub fn counting<E, I: Index>(range: Range<I>) -> Lazy<'static, E, I> {
    Lazy::new(range, |range, argument| {
        let [start, end] = [range.start, range.end].map(index_value);
        Ok(Input::counting::<I>(argument.name, start as u64, (end - start).max(0) as usize))
    })
}

/// `value`, `len` times.
pub fn constant<E, T: Value<Marker>, Marker>(value: T, len: usize) -> Lazy<'static, E, T> {
    Lazy::new((value, len), |(value, len), argument| {
        Ok(Input::constant(argument.name, value, *len))
    })
}

/// `function(&source[i])`. The function may be given by value or by reference.
pub fn map<'a, E, T, R, F: Fn(&T) -> R + Send + Sync + 'a>(
    source: impl Source<E, Value = T> + 'a,
    function: impl Borrow<DeviceFn<F>> + Send + Sync + 'a,
) -> Lazy<'a, E, R> {
    Lazy::new((source, function, PhantomData::<F>), |(source, function, _), argument| {
        let function = Borrow::<DeviceFn<F>>::borrow(function).unary()?;
        Ok(EraseSource::<E>::erase_source(source, argument)?.map(function))
    })
}

/// `source[indices[i]]`. With [`map`] and [`counting`] it gives strides, tiles and repeats. An index
/// that is out of range makes the call that reads it [fail](crate::Error::Failed).
///
/// ```
/// use thrustle::{Host, copy, device_fn, lazy};
///
/// let (evens, mut picked) = (lazy::map(lazy::counting(0..3), device_fn!(|i: &u32| 2 * i)), [0; 3]);
/// copy(&mut Host::new(), &lazy::gather(evens, b"aAbBcC"), &mut picked)?;
/// assert_eq!(&picked, b"abc");
/// # thrustle::Result::Ok(())
/// ```
pub fn gather<'a, E, T>(
    indices: impl Source<E, Value: Index> + 'a,
    source: impl Source<E, Value = T> + 'a,
) -> Lazy<'a, E, T> {
    Lazy::new((indices, source), |(indices, source), argument| {
        let indices = erase_indices::<E, _>(indices, argument)?;
        Ok(EraseSource::<E>::erase_source(source, argument)?.indexed_by(indices))
    })
}

/// The items of `source`, from the last to the first.
pub fn reversed<'a, E, T>(source: impl Source<E, Value = T> + 'a) -> Lazy<'a, E, T> {
    Lazy::new(source, |source, argument| {
        EraseSource::<E>::erase_source(source, argument).map(Input::reversed)
    })
}

/// The first `count[0]` items, or all if there are fewer. A negative count is 0.
///
/// The count is read only when a call's kernels run, so earlier work on the stream or in a graph
/// can make it. Outputs and scratch must still suit all of `source`.
///
/// A tuple has the least count of its `take`s. A call fails if `count` is empty, or if its type cannot
/// hold the length of `source`. A sort or `top_k` fails if it also has segments, and so does a call
/// with `Segments::from_any_ranges`.
///
/// ```
/// use thrustle::{Host, Sum, lazy, reduce};
///
/// let (items, count) = ([5, 6, 100], [2u32]);
/// assert_eq!(reduce(&mut Host::new(), &lazy::take(&items, &count), 0, Sum)?, 11);
/// # thrustle::Result::Ok(())
/// ```
pub fn take<'a, E, T>(
    source: impl Source<E, Value = T> + 'a,
    count: impl Slice<Executor = E, Item: Index> + 'a,
) -> Lazy<'a, E, T> {
    Lazy::new((source, count), |(source, count), argument| {
        EraseSource::<E>::erase_source(source, argument)?.take(first_of(count))
    })
}

/// Takes any number of items, and keeps none. A call that has no other length refuses it.
pub fn discard<E, T>() -> LazyMut<'static, E, T> {
    LazyMut::new(Layout::new::<T>(), |item, argument| Ok(Output::discard(argument.name, *item)))
}

/// Passes `function(&item)` to `sink`.
///
/// ```
/// use thrustle::{Host, Sum, device_fn, inclusive_scan, lazy};
///
/// let mut shares = [0.0; 3];
/// let of_eight = device_fn!(|total: &u32| *total as f32 / 8.0);
/// inclusive_scan(&mut Host::new(), &[2, 2, 4], &mut lazy::map_into(&mut shares, of_eight), Sum)?;
/// assert_eq!(shares, [0.25, 0.5, 1.0]);
/// # thrustle::Result::Ok(())
/// ```
pub fn map_into<'a, E, T, R, F: Fn(&T) -> R + Send + Sync + 'a>(
    sink: impl Sink<E, Value = R> + 'a,
    function: impl Borrow<DeviceFn<F>> + Send + Sync + 'a,
) -> LazyMut<'a, E, T> {
    LazyMut::new((sink, function, PhantomData::<F>), |(sink, function, _), argument| {
        let function = Borrow::<DeviceFn<F>>::borrow(&*function).unary()?;
        Ok(EraseSink::<E>::erase_sink(sink, argument)?.map(function))
    })
}

/// Passes each `bool` to a sink of bytes, as 1 or 0. No slice holds a `bool` itself.
///
/// ```
/// use thrustle::{Host, device_fn, lazy, transform};
///
/// let (is_odd, mut flags) = (device_fn!(|n: &u32| n % 2 == 1), [9u8; 3]);
/// transform(&mut Host::new(), &[3, 4, 5], &mut lazy::bools(&mut flags), &is_odd)?;
/// assert_eq!(flags, [1, 0, 1]);
/// # thrustle::Result::Ok(())
/// ```
pub fn bools<'a, E>(bytes: impl Sink<E, Value = u8> + 'a) -> LazyMut<'a, E, bool> {
    // No conversion is needed: a `bool` is a valid `u8`, and the bytes are never read back as
    // `bool`s.
    LazyMut::new(bytes, |bytes, argument| EraseSink::<E>::erase_sink(bytes, argument))
}

/// Converts each of `numbers` to an `I`, which it must fit.
#[cfg(feature = "algorithms")]
pub(crate) fn as_indices<'a, E, I: Index>(
    numbers: impl Source<E, Value = u32> + 'a,
) -> Lazy<'a, E, I> {
    let widen = crate::device_fn!(|number: &u32| u64::from(*number));
    Lazy::new((numbers, widen), |(numbers, widen), argument| {
        let numbers = EraseSource::<E>::erase_source(numbers, argument)?;
        Ok(if size_of::<I>() == size_of::<u32>() { numbers } else { numbers.map(widen.unary()?) })
    })
}

fn erase_indices<'a, E, S: Source<E, Value: Index>>(
    indices: &'a S,
    argument: &mut super::Argument,
) -> crate::Result<Indices<'a>> {
    S::erase_source(indices, argument).map(Input::into_indices::<S::Value>)
}

/// Only the first item is listed as read, so the call may write to the rest of that slice.
fn first_of<I: Index>(count: &impl Slice<Item = I>) -> Indices<'_> {
    // SAFETY: the span is part of `count`, which the result borrows.
    unsafe { Input::items("count", count.erased().slice(..count.len().min(1))) }.into_indices::<I>()
}
