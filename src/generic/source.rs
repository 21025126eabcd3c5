//! [`Source`].

use super::Argument;
use crate::base::{Result, for_each_tuple};
use crate::executor::Slice;
use crate::request::{Input, Join};
use std::alloc::Layout;
use std::mem::offset_of;

/// What an algorithm reads: any [`Slice`], a [`Lazy`](crate::Lazy), or a tuple of up to eight
/// sources, which are read side by side and must be equally long.
///
/// ```
/// use thrustle::{Host, Max, Sum, reduce};
///
/// let (prices, ages) = ([2.5, 4.0], [31u8, 17]);
/// assert_eq!(reduce(&mut Host::new(), &(&prices, &ages), (0.0, 0), (Sum, Max))?, (6.5, 31));
/// # thrustle::Result::Ok(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an input of a call on `{E}`",
    note = "pass a slice of plain data in that executor's memory, a `Lazy`, or a tuple of up to eight"
)]
#[expect(private_bounds, reason = "it seals the trait, and hides its own methods")]
pub trait Source<E>: EraseSource<E> {
    /// The type of each item.
    type Value: Copy + Send + Sync;
}

/// Seals [`Source`].
pub(crate) trait EraseSource<E> {
    fn erase_source<'a>(source: &'a Self, argument: &mut Argument) -> Result<Input<'a>>;
}

pub(crate) fn input<'a, E, S: Source<E> + ?Sized>(
    name: &'static str,
    source: &'a S,
) -> Result<Input<'a>> {
    S::erase_source(source, &mut Argument::new(name))
}

impl<S: Slice + ?Sized> Source<S::Executor> for S {
    type Value = S::Item;
}

impl<S: Slice + ?Sized> EraseSource<S::Executor> for S {
    fn erase_source<'a>(slice: &'a Self, argument: &mut Argument) -> Result<Input<'a>> {
        // SAFETY: the slice is borrowed for `'a`.
        Ok(unsafe { Input::items(argument.name, slice.erased()) })
    }
}

/// Expands to the [`Join`] that interleaves arrays of these types into tuples.
macro_rules! join {
    ($($value:ty: $position:tt),+) => {
        |fields, len, tuples| {
            let fields = ($(fields[$position].cast::<$value>(),)+);
            // SAFETY: a join is given `len` items of each field, and room for as many tuples.
            unsafe {
                $crate::request::write_each(tuples.cast(), len, &fields, |fields, at| ($(*fields.$position.add(at),)+));
            }
        }
    };
}
pub(super) use join;

macro_rules! tuple_source {
    ($($source:ident $_value:ident $position:tt),+) => {
        impl<E, $($source: Source<E>),+> Source<E> for ($($source,)+) {
            type Value = ($($source::Value,)+);
        }

        impl<E, $($source: Source<E>),+> Source<E> for &($($source,)+) {
            type Value = ($($source::Value,)+);
        }

        impl<E, $($source: Source<E>),+> EraseSource<E> for ($($source,)+) {
            fn erase_source<'a>(tuple: &'a Self, argument: &mut Argument) -> Result<Input<'a>> {
                argument.add_part::<<Self as Source<E>>::Value>()?;
                let fields = vec![$((
                    offset_of!(<Self as Source<E>>::Value, $position),
                    $source::erase_source(&tuple.$position, argument)?,
                )),+];
                let item = Layout::new::<<Self as Source<E>>::Value>();
                let join: Join = join!($($source::Value: $position),+);
                // SAFETY: all three are made from the same tuple type.
                unsafe { Input::zip(fields, item, join) }
            }
        }

        impl<E, $($source: Source<E>),+> EraseSource<E> for &($($source,)+) {
            fn erase_source<'a>(tuple: &'a Self, argument: &mut Argument) -> Result<Input<'a>> {
                <($($source,)+)>::erase_source(tuple, argument)
            }
        }
    };
}
for_each_tuple!(tuple_source);
