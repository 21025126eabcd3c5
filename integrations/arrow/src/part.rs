//! Values that a [`Column`] can borrow: in an executor's memory, or for [`Host`] in Arrow's own buffers.

use arrow_array::{Array, OffsetSizeTrait};
use arrow_buffer::{ArrowNativeType, BooleanBuffer, Buffer, ScalarBuffer};
use std::any::Any;
use std::ops::Range;
use thrustle::primitive::Number;
use thrustle::{
    Column, Executor, Host, Index, RadixKey, Result, Slice, device_fn, transform_in_place,
};

pub(crate) trait Part<E> {
    fn column(&self) -> Column<'_, E>;
}

pub(crate) type Parts<E> = Vec<Box<dyn Part<E>>>;

struct Numbers<E: Executor, T: RadixKey>(E::Vec<T>);

impl<E: Executor, T: RadixKey> Part<E> for Numbers<E, T> {
    fn column(&self) -> Column<'_, E> {
        Column::new(&self.0)
    }
}

/// Offsets, and their bytes.
pub(crate) struct Strings<E: Executor, O: Index>(pub(crate) E::Vec<O>, pub(crate) E::Vec<u8>);

impl<E: Executor, O: Index> Part<E> for Strings<E, O> {
    fn column(&self) -> Column<'_, E> {
        Column::strings(&self.0, &self.1)
    }
}

pub(crate) struct Bitmap<E: Executor>(pub(crate) E::Vec<u8>, pub(crate) Range<usize>);

impl<E: Executor> Bitmap<E> {
    pub(crate) fn upload(executor: &mut E, bits: &BooleanBuffer) -> Result<Self> {
        let (start, end) = (bits.offset(), bits.offset() + bits.len());
        let bytes = executor.upload(&bits.values()[start / 8..end.div_ceil(8)])?;
        Ok(Self(bytes, start % 8..start % 8 + bits.len()))
    }
}

impl<E: Executor> Part<E> for Bitmap<E> {
    fn column(&self) -> Column<'_, E> {
        Column::bools(&self.0, self.1.clone())
    }
}

impl<T: RadixKey + ArrowNativeType> Part<Host> for ScalarBuffer<T> {
    fn column(&self) -> Column<'_, Host> {
        Column::new(&self[..])
    }
}

impl<O: Index + ArrowNativeType> Part<Host> for (ScalarBuffer<O>, Buffer) {
    fn column(&self) -> Column<'_, Host> {
        Column::strings(&self.0[..], self.1.as_slice())
    }
}

/// `part`, if `E` is [`Host`].
fn on_host<E: Executor>(part: impl Part<Host> + 'static) -> Option<Box<dyn Part<E>>> {
    let part: Box<dyn Any> = Box::new(Box::new(part) as Box<dyn Part<Host>>);
    part.downcast().ok().map(|part| *part)
}

pub(crate) fn owned<E: Executor, T: RadixKey>(
    numbers: impl Slice<Executor = E, Item = T> + Into<E::Vec<T>>,
) -> Box<dyn Part<E>> {
    Box::new(Numbers::<E, T>(numbers.into()))
}

/// The values of a primitive array, as numbers of their size.
pub(crate) fn values_of<T: ArrowNativeType>(array: &dyn Array) -> ScalarBuffer<T> {
    let data = array.to_data();
    ScalarBuffer::new(data.buffers()[0].clone(), data.offset(), data.len())
}

/// A primitive array that has the order of `T`.
pub(crate) fn numbers<E: Executor, T: RadixKey + ArrowNativeType>(
    executor: &mut E,
    array: &dyn Array,
) -> Result<Box<dyn Part<E>>> {
    let values = values_of::<T>(array);
    on_host(values.clone()).map_or_else(|| executor.upload(&values).map(owned), Ok)
}

/// An array of strings or binaries. Of a sliced one, only the bytes of its own rows are copied.
pub(crate) fn strings<E: Executor, O: OffsetSizeTrait + Index + Number>(
    executor: &mut E,
    array: &dyn Array,
) -> Result<Box<dyn Part<E>>> {
    let data = array.to_data();
    let offsets = ScalarBuffer::<O>::new(data.buffers()[0].clone(), data.offset(), data.len() + 1);
    let bytes = &data.buffers()[1];
    if let Some(part) = on_host((offsets.clone(), bytes.clone())) {
        return Ok(part);
    }
    let (first, end) = (offsets[0], offsets[array.len()].as_usize());
    let mut offsets = executor.upload(&offsets)?;
    if first.as_usize() > 0 {
        transform_in_place(executor, &mut offsets, &device_fn!(|offset: &O| offset - first))?;
    }
    Ok(Box::new(Strings::<E, O>(offsets, executor.upload(&bytes[first.as_usize()..end])?)))
}
