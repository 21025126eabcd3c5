//! Copies an Arrow array to an executor, as columns that have its order.

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal256Type, IntervalDayTimeType, IntervalMonthDayNanoType};
use arrow_array::{Array, ArrowPrimitiveType, OffsetSizeTrait};
use arrow_buffer::{ArrowNativeType, BooleanBuffer};
use arrow_schema::{ArrowError, DataType, IntervalUnit, SortOptions};
use std::ops::Range;
use thrustle::primitive::Number;
use thrustle::{
    Column, Executor, Index, RadixKey, Result, Slice, device_fn, expand, lazy, lexsort_groups,
    scatter, tabulate, transform, transform_in_place,
};

pub(crate) fn check_type(data_type: &DataType) -> std::result::Result<(), ArrowError> {
    use DataType::*;
    match data_type {
        Dictionary(_, values) => check_type(values),
        Null | Boolean | Utf8 | LargeUtf8 | Utf8View => Ok(()),
        Binary | LargeBinary | BinaryView | FixedSizeBinary(_) => Ok(()),
        _ if data_type.is_primitive() => Ok(()),
        _ => Err(ArrowError::ComputeError(format!(
            "cannot sort by the nested type {data_type}; sort by its flat parts"
        ))),
    }
}

/// Values in an executor's memory.
trait Part<E> {
    fn column(&self) -> Column<'_, E>;
}

type Parts<E> = Vec<Box<dyn Part<E>>>;

struct Numbers<E: Executor, T: RadixKey>(E::Vec<T>);

impl<E: Executor, T: RadixKey> Part<E> for Numbers<E, T> {
    fn column(&self) -> Column<'_, E> {
        Column::new(&self.0)
    }
}

struct Strings<E: Executor, O: Index>(E::Vec<O>, E::Vec<u8>);

impl<E: Executor, O: Index> Part<E> for Strings<E, O> {
    fn column(&self) -> Column<'_, E> {
        Column::strings(&self.0, &self.1)
    }
}

struct Bitmap<E: Executor>(E::Vec<u8>, Range<usize>);

impl<E: Executor> Bitmap<E> {
    fn upload(executor: &mut E, bits: &BooleanBuffer) -> Result<Self> {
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

pub(crate) struct Key<E: Executor> {
    /// The most significant first.
    parts: Parts<E>,
    validity: Option<Bitmap<E>>,
    options: SortOptions,
}

impl<E: Executor> Key<E> {
    /// The array's type must pass [`check_type`].
    pub(crate) fn upload(
        executor: &mut E,
        array: &dyn Array,
        options: SortOptions,
    ) -> Result<Self> {
        let nulls = array.logical_nulls().filter(|nulls| nulls.null_count() > 0);
        let validity = nulls.map(|nulls| Bitmap::upload(executor, nulls.inner())).transpose()?;
        Ok(Self { parts: parts(executor, array)?, validity, options })
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = Column<'_, E>> {
        self.parts.iter().map(|part| {
            let column = self.validity.iter().fold(part.column(), |column, Bitmap(bytes, bits)| {
                column.validity(bytes, bits.start)
            });
            let column = if self.options.nulls_first { column.nulls_first() } else { column };
            if self.options.descending { column.descending() } else { column }
        })
    }
}

fn parts<E: Executor>(executor: &mut E, array: &dyn Array) -> Result<Parts<E>> {
    use DataType::*;
    // Arrow orders floats by their bits, as signed integers in which the negative ones are reversed.
    macro_rules! floats {
        ($bits:ident) => {{
            let mut bits = buffer::<E, $bits>(executor, array)?;
            transform_in_place(
                executor,
                &mut bits,
                &device_fn!(|bits: &$bits| if *bits < 0 { bits ^ $bits::MAX } else { *bits }),
            )?;
            part(bits)
        }};
    }
    Ok(vec![match array.data_type() {
        Null => return Ok(Vec::new()),
        Boolean => Box::new(Bitmap::upload(executor, array.as_boolean().values())?),
        Float16 => floats!(i16),
        Float32 => floats!(i32),
        Float64 => floats!(i64),
        UInt8 => part(buffer::<E, u8>(executor, array)?),
        UInt16 => part(buffer::<E, u16>(executor, array)?),
        UInt32 => part(buffer::<E, u32>(executor, array)?),
        UInt64 => part(buffer::<E, u64>(executor, array)?),
        Utf8 | Binary => strings::<E, i32>(executor, array)?,
        LargeUtf8 | LargeBinary => strings::<E, i64>(executor, array)?,
        Utf8View => {
            joined(executor, array.as_string_view().iter().map(|it| it.map(str::as_bytes)))?
        }
        BinaryView => joined(executor, array.as_binary_view().iter())?,
        FixedSizeBinary(_) => {
            let array = array.as_fixed_size_binary();
            let (width, mut offsets) =
                (array.value_length() as u64, executor.zeros(array.len() + 1)?);
            tabulate(executor, &mut offsets, &device_fn!(|row: &u64| row * width))?;
            Box::new(Strings::<E, u64>(offsets, executor.upload(array.value_data())?))
        }
        Dictionary(..) => ranks(executor, array)?,
        Decimal256(..) => {
            return Ok(vec![
                field::<E, Decimal256Type, _>(executor, array, |it| it.to_parts().1)?,
                field::<E, Decimal256Type, _>(executor, array, |it| it.to_parts().0)?,
            ]);
        }
        Interval(IntervalUnit::DayTime) => {
            return Ok(vec![
                field::<E, IntervalDayTimeType, _>(executor, array, |it| it.days)?,
                field::<E, IntervalDayTimeType, _>(executor, array, |it| it.milliseconds)?,
            ]);
        }
        Interval(IntervalUnit::MonthDayNano) => {
            return Ok(vec![
                field::<E, IntervalMonthDayNanoType, _>(executor, array, |it| it.months)?,
                field::<E, IntervalMonthDayNanoType, _>(executor, array, |it| it.days)?,
                field::<E, IntervalMonthDayNanoType, _>(executor, array, |it| it.nanoseconds)?,
            ]);
        }
        signed => match signed.primitive_width() {
            Some(1) => part(buffer::<E, i8>(executor, array)?),
            Some(2) => part(buffer::<E, i16>(executor, array)?),
            Some(4) => part(buffer::<E, i32>(executor, array)?),
            Some(8) => part(buffer::<E, i64>(executor, array)?),
            _ => part(buffer::<E, i128>(executor, array)?),
        },
    }])
}

fn part<E: Executor, T: RadixKey>(
    numbers: impl Slice<Executor = E, Item = T> + Into<E::Vec<T>>,
) -> Box<dyn Part<E>> {
    Box::new(Numbers::<E, T>(numbers.into()))
}

/// The values of a primitive array, as numbers of their size.
fn buffer<E: Executor, T: RadixKey + ArrowNativeType>(
    executor: &mut E,
    array: &dyn Array,
) -> Result<E::Vec<T>> {
    executor.upload(&array.to_data().buffer::<T>(0)[..array.len()])
}

fn field<E: Executor, A: ArrowPrimitiveType, T: RadixKey>(
    executor: &mut E,
    array: &dyn Array,
    field: impl Fn(&A::Native) -> T,
) -> Result<Box<dyn Part<E>>> {
    executor.upload(&Vec::from_iter(array.as_primitive::<A>().values().iter().map(field))).map(part)
}

/// Of a sliced array, only the bytes of its own rows are copied.
fn strings<E: Executor, O: OffsetSizeTrait + Index + Number>(
    executor: &mut E,
    array: &dyn Array,
) -> Result<Box<dyn Part<E>>> {
    let data = array.to_data();
    let offsets = &data.buffer::<O>(0)[..=array.len()];
    let (first, end) = (offsets[0], offsets[array.len()].as_usize());
    let mut offsets = executor.upload(offsets)?;
    if first.as_usize() > 0 {
        transform_in_place(executor, &mut offsets, &device_fn!(|offset: &O| offset - first))?;
    }
    Ok(Box::new(Strings::<E, O>(
        offsets,
        executor.upload(&data.buffers()[1][first.as_usize()..end])?,
    )))
}

fn joined<'a, E: Executor>(
    executor: &mut E,
    values: impl Iterator<Item = Option<&'a [u8]>>,
) -> Result<Box<dyn Part<E>>> {
    let (mut offsets, mut bytes) = (vec![0], Vec::new());
    for value in values {
        bytes.extend_from_slice(value.unwrap_or_default());
        offsets.push(bytes.len());
    }
    Ok(Box::new(Strings::<E, usize>(executor.upload(&offsets)?, executor.upload(&bytes)?)))
}

/// For each row of a dictionary array, how many distinct values go before its own.
fn ranks<E: Executor>(executor: &mut E, array: &dyn Array) -> Result<Box<dyn Part<E>>> {
    let (keys, values) = (array.as_any_dictionary().keys(), array.as_any_dictionary().values());
    let (key, len) = (Key::upload(executor, values, SortOptions::default())?, values.len());
    let (mut order, mut offsets) = (executor.zeros::<u32>(len)?, executor.zeros(len + 1)?);
    let groups =
        lexsort_groups(executor, &Vec::from_iter(key.columns()), &mut order, &mut offsets)?;
    let (mut sorted, mut ranks) = (executor.zeros(len)?, executor.zeros::<u32>(len)?);
    expand(executor, &offsets.slice(..=groups), &mut (&mut sorted, lazy::discard()))?;
    scatter(executor, &sorted, &order, &mut ranks)?;

    // The key of a null may be anything, and a table takes that.
    let mut of_rows = executor.zeros::<u32>(array.len())?;
    macro_rules! look_up {
        ($key:ident) => {{
            let keys = buffer::<E, $key>(executor, keys)?;
            transform(executor, &keys, &mut of_rows, &device_fn!([ranks] |key: &$key| ranks[*key as usize]))
        }};
    }
    match keys.data_type().primitive_width() {
        Some(1) => look_up!(u8),
        Some(2) => look_up!(u16),
        Some(4) => look_up!(u32),
        _ => look_up!(u64),
    }?;
    Ok(part(of_rows))
}
