//! Turns Arrow arrays into columns that have their order.

use crate::nested;
use crate::part::{Bitmap, Part, Parts, Strings, numbers, owned, strings, values_of};
use arrow_array::cast::AsArray;
use arrow_array::types::{
    Decimal256Type, Int16Type, Int32Type, Int64Type, IntervalDayTimeType, IntervalMonthDayNanoType,
};
use arrow_array::{Array, ArrowPrimitiveType};
use arrow_buffer::NullBuffer;
use arrow_schema::{DataType, IntervalUnit, SortOptions};
use thrustle::{
    Column, Executor, RadixKey, Result, Slice, device_fn, expand, lazy, lexsort_groups, scatter,
    tabulate, transform_in_place,
};

/// Once there are this many keys, they are replaced by one key of the rows' ranks. That keeps their
/// parts below the 4,096 columns that a sort takes.
const MOST_KEYS: usize = 1024;

/// What orders the rows of a table, the most significant first.
pub(crate) struct Keys<E: Executor> {
    keys: Vec<Key<E>>,
    rows: usize,
}

struct Key<E: Executor> {
    parts: Parts<E>,
    validity: Option<Bitmap<E>>,
    options: SortOptions,
}

pub(crate) struct Ranks<E: Executor> {
    /// For each row, how many distinct ones go before it.
    pub(crate) of_rows: E::Vec<u32>,
    pub(crate) distinct: usize,
}

impl<E: Executor> Keys<E> {
    pub(crate) fn new(rows: usize) -> Self {
        Self { keys: Vec::new(), rows }
    }

    /// Breaks ties by `array`, which has a value for each row.
    pub(crate) fn add(
        &mut self,
        executor: &mut E,
        array: &dyn Array,
        options: SortOptions,
    ) -> Result<()> {
        self.add_field(executor, array, options, None)
    }

    /// A field of a null struct counts as null, so that all such structs are equal.
    fn add_field(
        &mut self,
        executor: &mut E,
        array: &dyn Array,
        options: SortOptions,
        parent_nulls: Option<&NullBuffer>,
    ) -> Result<()> {
        if self.keys.len() == MOST_KEYS {
            let parts = vec![owned(self.ranks(executor)?.of_rows)];
            self.keys = vec![Key { parts, validity: None, options: SortOptions::default() }];
        }
        let nulls = NullBuffer::union(parent_nulls, array.logical_nulls().as_ref());
        let nulls = nulls.filter(|nulls| nulls.null_count() > 0);
        let validity =
            nulls.as_ref().map(|nulls| Bitmap::upload(executor, nulls.inner())).transpose()?;
        let Some(structs) = array.as_struct_opt() else {
            self.keys.push(Key { parts: parts(executor, array, options)?, validity, options });
            return Ok(());
        };
        if let Some(validity) = validity {
            // As a boolean, a null is false.
            let options = SortOptions::default().with_descending(!options.nulls_first);
            self.keys.push(Key { parts: vec![Box::new(validity)], validity: None, options });
        }
        let add = |field: &_| self.add_field(executor, field, options, nulls.as_ref());
        structs.columns().iter().map(AsRef::as_ref).try_for_each(add)
    }

    pub(crate) fn columns(&self) -> Vec<Column<'_, E>> {
        self.keys.iter().flat_map(Key::columns).collect()
    }

    pub(crate) fn ranks(&self, executor: &mut E) -> Result<Ranks<E>> {
        let (mut order, mut offsets) =
            (executor.zeros::<u32>(self.rows)?, executor.zeros(self.rows + 1)?);
        let distinct = lexsort_groups(executor, &self.columns(), &mut order, &mut offsets)?;
        let (mut sorted, mut of_rows) = (executor.zeros(self.rows)?, executor.zeros(self.rows)?);
        expand(executor, &offsets.slice(..=distinct), &mut (&mut sorted, lazy::discard()))?;
        scatter(executor, &sorted, &order, &mut of_rows)?;
        Ok(Ranks { of_rows, distinct })
    }
}

impl<E: Executor> Key<E> {
    fn columns(&self) -> impl Iterator<Item = Column<'_, E>> {
        self.parts.iter().map(|part| {
            let column = self.validity.iter().fold(part.column(), |column, Bitmap(bytes, bits)| {
                column.validity(bytes, bits.start)
            });
            let column = if self.options.nulls_first { column.nulls_first() } else { column };
            if self.options.descending { column.descending() } else { column }
        })
    }
}

/// Those of any array but a struct, the most significant first.
fn parts<E: Executor>(
    executor: &mut E,
    array: &dyn Array,
    options: SortOptions,
) -> Result<Parts<E>> {
    use DataType::*;
    // Arrow orders floats by their bits, as signed integers in which the negative ones are reversed.
    macro_rules! floats {
        ($bits:ident) => {{
            let mut bits = executor.upload(&values_of::<$bits>(array))?;
            transform_in_place(
                executor,
                &mut bits,
                &device_fn!(|bits: &$bits| if *bits < 0 { bits ^ $bits::MAX } else { *bits }),
            )?;
            owned(bits)
        }};
    }
    Ok(vec![match array.data_type() {
        Null => return Ok(Vec::new()),
        Boolean => Box::new(Bitmap::upload(executor, array.as_boolean().values())?),
        Float16 => floats!(i16),
        Float32 => floats!(i32),
        Float64 => floats!(i64),
        UInt8 => numbers::<E, u8>(executor, array)?,
        UInt16 => numbers::<E, u16>(executor, array)?,
        UInt32 => numbers::<E, u32>(executor, array)?,
        UInt64 => numbers::<E, u64>(executor, array)?,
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
        Dictionary(..) => nested::dictionary(executor, array, options)?,
        RunEndEncoded(ends, _) => match ends.data_type() {
            Int16 => nested::runs::<E, Int16Type>(executor, array, options)?,
            Int32 => nested::runs::<E, Int32Type>(executor, array, options)?,
            _ => nested::runs::<E, Int64Type>(executor, array, options)?,
        },
        List(_) => {
            let array = array.as_list::<i32>();
            nested::lists(executor, array.values(), array.offsets(), options)?
        }
        LargeList(_) => {
            let array = array.as_list::<i64>();
            nested::lists(executor, array.values(), array.offsets(), options)?
        }
        Map(..) => {
            nested::lists(executor, array.as_map().entries(), array.as_map().offsets(), options)?
        }
        FixedSizeList(..) => nested::fixed_size_lists(executor, array, options)?,
        ListView(_) => nested::list_views::<E, i32>(executor, array, options)?,
        LargeListView(_) => nested::list_views::<E, i64>(executor, array, options)?,
        Union(fields, _) => return nested::union(executor, array, fields, options),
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
            Some(1) => numbers::<E, i8>(executor, array)?,
            Some(2) => numbers::<E, i16>(executor, array)?,
            Some(4) => numbers::<E, i32>(executor, array)?,
            Some(8) => numbers::<E, i64>(executor, array)?,
            _ => numbers::<E, i128>(executor, array)?,
        },
    }])
}

fn field<E: Executor, A: ArrowPrimitiveType, T: RadixKey>(
    executor: &mut E,
    array: &dyn Array,
    field: impl Fn(&A::Native) -> T,
) -> Result<Box<dyn Part<E>>> {
    executor
        .upload(&Vec::from_iter(array.as_primitive::<A>().values().iter().map(field)))
        .map(owned)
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
