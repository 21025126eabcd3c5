//! Seeded random tables, against arrow-ord. Its sort is not stable, so the sorted values are compared.

use arrow_array::types::*;
use arrow_array::*;
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer};
use arrow_data::ArrayData;
use arrow_ord::sort::LexicographicalComparator;
use arrow_schema::{ArrowError, DataType, DataType::*, IntervalUnit, TimeUnit};
use arrow_select::take::take;
use libtest_mimic::{Arguments, Trial};
use rand::prelude::*;
use std::sync::Arc;
use thrustle::{Executor, Gpu, Host};
use thrustle_arrow::{SortColumn, SortOptions, lexsort_to_indices, sort_batch, sort_to_indices};

fn main() -> std::process::ExitCode {
    let requires_gpu =
        std::env::var_os("THRUSTLE_TEST_GPU").is_some_and(|value| value == "require");
    let skips_gpu = !requires_gpu && Gpu::new(0).is_err();
    macro_rules! on_both {
        ($($test:ident),*) => {vec![$(
            Trial::test(concat!("host::", stringify!($test)), || Ok($test(&mut Host::new())?)),
            Trial::test(concat!("gpu::", stringify!($test)), || Ok($test(&mut Gpu::new(0)?)?)).with_ignored_flag(skips_gpu),
        )*]};
    }
    let trials = on_both!(each_type_alone, random_tables, batches, refusals);
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn types() -> Vec<DataType> {
    let dictionary = |keys, values| Dictionary(Box::new(keys), Box::new(values));
    vec![
        Int8,
        Int16,
        Int32,
        Int64,
        UInt8,
        UInt16,
        UInt32,
        UInt64,
        Float16,
        Float32,
        Float64,
        Decimal32(9, 2),
        Decimal64(18, 2),
        Decimal128(38, 2),
        Decimal256(76, 2),
        Date32,
        Date64,
        Time32(TimeUnit::Second),
        Time64(TimeUnit::Nanosecond),
        Timestamp(TimeUnit::Microsecond, Some("+01:00".into())),
        Duration(TimeUnit::Millisecond),
        Interval(IntervalUnit::YearMonth),
        Interval(IntervalUnit::DayTime),
        Interval(IntervalUnit::MonthDayNano),
        Boolean,
        Utf8,
        LargeUtf8,
        Utf8View,
        Binary,
        LargeBinary,
        BinaryView,
        FixedSizeBinary(1),
        FixedSizeBinary(19),
        dictionary(Int8, Utf8),
        dictionary(UInt16, Float64),
        dictionary(Int32, BinaryView),
        dictionary(UInt64, Decimal128(38, 0)),
    ]
}

/// Few bytes, so that values tie, and among floats are zeros and NaNs of both signs.
fn bytes(rng: &mut SmallRng, len: usize) -> Vec<u8> {
    (0..len).map(|_| *[0, 0, 0, 0, 0x7f, 0x80, 0xff].choose(rng).unwrap()).collect()
}

fn text(rng: &mut SmallRng) -> String {
    let count = rng.random_range(0..6);
    (0..count).map(|_| *["", "a", "\0", "é", "a long common part"].choose(rng).unwrap()).collect()
}

/// With nulls over any values, in one array of two.
fn whole_array(rng: &mut SmallRng, data_type: &DataType, len: usize) -> ArrayRef {
    let nulls =
        rng.random_bool(0.5).then(|| NullBuffer::from_iter((0..len).map(|_| rng.random_bool(0.8))));
    macro_rules! texts {
        ($array:ty) => {
            Arc::new(<$array>::from_iter_values((0..len).map(|_| text(rng))))
        };
    }
    macro_rules! dictionary {
        ($keys:ty, $values:expr) => {{
            let keys = PrimitiveArray::<$keys>::from_iter_values(
                (0..len).map(|_| rng.random_range(0..99)),
            );
            Arc::new(DictionaryArray::new(keys, array(rng, $values, 99)))
        }};
    }
    let values: ArrayRef = match data_type {
        Boolean => {
            Arc::new(BooleanArray::new(BooleanBuffer::collect_bool(len, |_| rng.random()), None))
        }
        Utf8 => texts!(StringArray),
        LargeUtf8 => texts!(LargeStringArray),
        Utf8View => texts!(StringViewArray),
        Binary => texts!(BinaryArray),
        LargeBinary => texts!(LargeBinaryArray),
        BinaryView => texts!(BinaryViewArray),
        Dictionary(keys, values) => match **keys {
            Int8 => dictionary!(Int8Type, values),
            UInt16 => dictionary!(UInt16Type, values),
            Int32 => dictionary!(Int32Type, values),
            _ => dictionary!(UInt64Type, values),
        },
        fixed => {
            let width = if let FixedSizeBinary(width) = fixed {
                *width as usize
            } else {
                fixed.primitive_width().unwrap()
            };
            let buffer = Buffer::from_slice_ref(bytes(rng, len * width));
            make_array(
                ArrayData::builder(fixed.clone()).len(len).add_buffer(buffer).build().unwrap(),
            )
        }
    };
    make_array(values.to_data().into_builder().nulls(nulls).build().unwrap())
}

/// A slice of a longer one.
fn array(rng: &mut SmallRng, data_type: &DataType, len: usize) -> ArrayRef {
    let start = rng.random_range(0..20);
    whole_array(rng, data_type, start + len + 3).slice(start, len)
}

fn column(rng: &mut SmallRng, data_type: &DataType, len: usize) -> SortColumn {
    let options = rng.random_bool(0.8).then(|| SortOptions::new(rng.random(), rng.random()));
    SortColumn { values: array(rng, data_type, len), options }
}

fn check(
    columns: &[SortColumn],
    limit: Option<usize>,
    found: &UInt32Array,
) -> Result<(), ArrowError> {
    let expected = arrow_ord::sort::lexsort_to_indices(columns, limit)?;
    let comparator = LexicographicalComparator::try_new(columns)?;
    let compare = |a: u32, b: u32| comparator.compare(a as usize, b as usize);
    let what = Vec::from_iter(columns.iter().map(|it| (it.values.data_type(), it.options)));
    assert_eq!(found.len(), expected.len(), "{what:?}");
    assert!(
        found.values().iter().zip(expected.values()).all(|(&a, &b)| compare(a, b).is_eq()),
        "{what:?}"
    );
    assert!(
        found.values().is_sorted_by(|&a, &b| compare(a, b).then(a.cmp(&b)).is_lt()),
        "stable: {what:?}"
    );
    Ok(())
}

fn each_type_alone(executor: &mut impl Executor) -> Result<(), ArrowError> {
    let rng = &mut SmallRng::seed_from_u64(1);
    for data_type in types() {
        for (len, limit) in
            [(0, None), (1, Some(9)), (70, Some(0)), (500, None), (500, None), (3000, Some(40))]
        {
            let column = column(rng, &data_type, len);
            let found = sort_to_indices(executor, &column.values, column.options, limit)?;
            check(&[column], limit, &found)?;
        }
    }
    assert_eq!(sort_to_indices(executor, &NullArray::new(3), None, Some(2))?.values(), &[0, 1]);
    Ok(())
}

fn random_tables(executor: &mut impl Executor) -> Result<(), ArrowError> {
    let (rng, types) = (&mut SmallRng::seed_from_u64(2), types());
    for round in 0..80 {
        let len = [5, 300, 5000][round % 3];
        let types = Vec::from_iter(types.choose_multiple(rng, 2 + round % 4));
        let columns =
            Vec::from_iter(types.into_iter().map(|data_type| column(rng, data_type, len)));
        let limit =
            rng.random_bool(0.5).then(|| rng.random_range(0..=len) >> rng.random_range(0..6));
        check(&columns, limit, &lexsort_to_indices(executor, &columns, limit)?)?;
    }
    Ok(())
}

fn lists(len: usize) -> ArrayRef {
    Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(
        (0..len as i32).map(|row| Some([Some(row)])),
    ))
}

fn batches(executor: &mut impl Executor) -> Result<(), ArrowError> {
    let rng = &mut SmallRng::seed_from_u64(3);
    let columns = [column(rng, &Utf8, 999), column(rng, &Float32, 999)];
    let [name, score] = columns.each_ref().map(|it| it.values.clone());
    let batch =
        RecordBatch::try_from_iter([("score", score), ("list", lists(999)), ("name", name)])?;
    let [by_name, by_score] = columns.each_ref().map(|it| it.options.unwrap_or_default());
    let sorted =
        sort_batch(executor, &batch, &[("name", by_name), ("score", by_score)], Some(500))?;
    let rows = lexsort_to_indices(executor, &columns, Some(500))?;
    check(&columns, Some(500), &rows)?;
    for (found, column) in sorted.columns().iter().zip(batch.columns()) {
        assert_eq!(found, &take(column, &rows, None)?);
    }
    Ok(())
}

fn refusals(executor: &mut impl Executor) -> Result<(), ArrowError> {
    #[track_caller]
    fn assert_refused<T: std::fmt::Debug>(result: Result<T, ArrowError>, words: &str) {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    let rng = &mut SmallRng::seed_from_u64(4);
    assert_refused(sort_to_indices(executor, &lists(3), None, None), "List(Int32)");
    let of_lists = DictionaryArray::new(Int8Array::from(vec![0]), lists(1));
    assert_refused(sort_to_indices(executor, &of_lists, None, None), "List(Int32)");
    assert_refused(lexsort_to_indices(executor, &[], None), "no column");
    let uneven = [column(rng, &Int8, 3), column(rng, &Utf8, 4)];
    assert_refused(lexsort_to_indices(executor, &uneven, None), "4 rows");
    let batch = RecordBatch::try_from_iter([("list", lists(2))])?;
    assert_refused(
        sort_batch(executor, &batch, &[("price", SortOptions::default())], None),
        "price",
    );
    Ok(())
}
