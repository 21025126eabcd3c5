//! [`Sink`].

use super::Argument;
use super::source::join;
use crate::base::{Result, for_each_tuple};
use crate::executor::SliceMut;
use crate::request::{Join, Output};
use std::alloc::Layout;
use std::mem::offset_of;

/// What an algorithm writes: any [`SliceMut`], a [`LazyMut`](crate::LazyMut), or a tuple of up to
/// eight sinks, each of which gets one field and need only be long enough.
///
/// ```
/// use thrustle::{Host, device_fn, transform};
///
/// let (mut tens, mut ones) = ([0; 2], [0; 2]);
/// let digits = device_fn!(|n: &u32| (n / 10, n % 10));
/// transform(&mut Host::new(), &[42, 17], &mut (&mut tens, &mut ones), &digits)?;
/// assert_eq!((tens, ones), ([4, 1], [2, 7]));
/// # thrustle::Result::Ok(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an output of a call on `{E}`",
    note = "pass a mutable slice of plain data in that executor's memory, a `LazyMut`, or a tuple of \
            up to eight",
    note = "no slice holds a `bool`: for a slice of `u8`, pass `lazy::bools(slice)`"
)]
#[expect(private_bounds, reason = "it seals the trait, and hides its own methods")]
pub trait Sink<E>: EraseSink<E> {
    /// The type of each item.
    type Value: Copy + Send + Sync;
}

/// Seals [`Sink`].
pub(crate) trait EraseSink<E> {
    fn erase_sink<'a>(sink: &'a mut Self, argument: &mut Argument) -> Result<Output<'a>>;
}

pub(crate) fn output<'a, E, S: Sink<E> + ?Sized>(
    name: &'static str,
    sink: &'a mut S,
) -> Result<Output<'a>> {
    S::erase_sink(sink, &mut Argument::new(name))
}

impl<S: SliceMut + ?Sized> Sink<S::Executor> for S {
    type Value = S::Item;
}

impl<S: SliceMut + ?Sized> EraseSink<S::Executor> for S {
    fn erase_sink<'a>(slice: &'a mut Self, argument: &mut Argument) -> Result<Output<'a>> {
        // SAFETY: the slice is borrowed exclusively for `'a`.
        Ok(unsafe { Output::items(argument.name, slice.erased_mut().current) })
    }
}

macro_rules! tuple_sink {
    ($($sink:ident $_value:ident $position:tt),+) => {
        impl<E, $($sink: Sink<E>),+> Sink<E> for ($($sink,)+) {
            type Value = ($($sink::Value,)+);
        }

        impl<E, $($sink: Sink<E>),+> Sink<E> for &mut ($($sink,)+) {
            type Value = ($($sink::Value,)+);
        }

        impl<E, $($sink: Sink<E>),+> EraseSink<E> for ($($sink,)+) {
            fn erase_sink<'a>(tuple: &'a mut Self, argument: &mut Argument) -> Result<Output<'a>> {
                argument.add_part::<<Self as Sink<E>>::Value>()?;
                let fields = vec![$((
                    offset_of!(<Self as Sink<E>>::Value, $position),
                    $sink::erase_sink(&mut tuple.$position, argument)?,
                )),+];
                let split = |tuples: *const u8, len, fields: &[*mut u8]| {
                    let fields = ($(fields[$position].cast::<$sink::Value>(),)+);
                    for at in 0..len {
                        // SAFETY: a split is given `len` tuples, and room for each field of them.
                        unsafe {
                            let tuple = *tuples.cast::<<Self as Sink<E>>::Value>().add(at);
                            $(fields.$position.add(at).write(tuple.$position);)+
                        }
                    }
                };
                let item = Layout::new::<<Self as Sink<E>>::Value>();
                let join: Join = join!($($sink::Value: $position),+);
                // SAFETY: all four are made from the same tuple type.
                Ok(unsafe { Output::unzip(fields, item, split, join) })
            }
        }

        impl<E, $($sink: Sink<E>),+> EraseSink<E> for &mut ($($sink,)+) {
            fn erase_sink<'a>(tuple: &'a mut Self, argument: &mut Argument) -> Result<Output<'a>> {
                <($($sink,)+)>::erase_sink(tuple, argument)
            }
        }
    };
}
for_each_tuple!(tuple_sink);
