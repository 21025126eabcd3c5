//! Seeded random tables, against arrow-ord. Its sort is not stable, so the sorted values are compared.

use arrow_array::types::*;
use arrow_array::*;
use arrow_buffer::{
    ArrowNativeType, BooleanBuffer, Buffer, NullBuffer, OffsetBuffer, ScalarBuffer,
};
use arrow_data::ArrayData;
use arrow_ord::sort::LexicographicalComparator;
use arrow_schema::{
    ArrowError, DataType, DataType::*, Field, FieldRef, IntervalUnit, TimeUnit, UnionFields,
    UnionMode,
};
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
    let trials = on_both!(
        each_type_alone,
        random_tables,
        nested_tables,
        lists_of_many_values,
        fixed_size_lists,
        wide_structs,
        batches,
        refusals
    );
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

fn field(data_type: DataType) -> FieldRef {
    Arc::new(Field::new("item", data_type, true))
}

const NESTED_KINDS: usize = 11;

/// One of that `kind`, whose children are nested up to `depth` times more.
fn nested_type(rng: &mut SmallRng, kind: usize, depth: usize) -> DataType {
    let (count, size) = (rng.random_range(1..4), rng.random_range(0..4));
    let (ends, keys) = (
        [Int16, Int32, Int64].choose(rng).unwrap().clone(),
        [Int8, UInt16].choose(rng).unwrap().clone(),
    );
    let mut child = || match rng.random_range(0..10) {
        0..6 if depth > 0 => {
            let kind = rng.random_range(0..NESTED_KINDS);
            nested_type(rng, kind, depth - 1)
        }
        0 => Null,
        // With few values, later items and fields have ties to break.
        1..4 | 6 | 7 => Boolean,
        _ => types().choose(rng).unwrap().clone(),
    };
    let required = |name, data_type| Field::new(name, data_type, false);
    match kind {
        0 => List(field(child())),
        1 => LargeList(field(child())),
        2 => ListView(field(child())),
        3 => LargeListView(field(child())),
        4 => FixedSizeList(field(child()), size),
        5 => Struct((0..size).map(|_| field(child())).collect()),
        6 => {
            let entry = vec![required("key", UInt8), Field::new("value", child(), true)];
            Map(required("entries", Struct(entry.into())).into(), false)
        }
        7 | 8 => {
            let fields = [127, 0, 5][..count].iter().map(|&id| (id, field(child()))).collect();
            Union(fields, if kind == 7 { UnionMode::Sparse } else { UnionMode::Dense })
        }
        9 => RunEndEncoded(
            required("run_ends", ends).into(),
            Field::new("values", child(), true).into(),
        ),
        _ => Dictionary(keys.into(), child().into()),
    }
}

/// For `len` lists, and the number of their items.
fn offsets<O: OffsetSizeTrait>(rng: &mut SmallRng, len: usize) -> (OffsetBuffer<O>, usize) {
    let offsets = OffsetBuffer::<O>::from_lengths((0..len).map(|_| rng.random_range(0..4)));
    let items = offsets[len].as_usize();
    (offsets, items)
}

fn list_array<O: OffsetSizeTrait>(
    rng: &mut SmallRng,
    item: &FieldRef,
    len: usize,
    nulls: Option<NullBuffer>,
) -> ArrayRef {
    let (offsets, items) = offsets::<O>(rng, len);
    Arc::new(GenericListArray::new(
        item.clone(),
        offsets,
        array(rng, item.data_type(), items),
        nulls,
    ))
}

/// The views overlap, and are in no order.
fn view_array<O: OffsetSizeTrait>(
    rng: &mut SmallRng,
    item: &FieldRef,
    len: usize,
    nulls: Option<NullBuffer>,
) -> ArrayRef {
    let [starts, sizes] = [len, 4].map(|most| {
        ScalarBuffer::from_iter((0..len).map(|_| O::usize_as(rng.random_range(0..=most))))
    });
    Arc::new(GenericListViewArray::new(
        item.clone(),
        starts,
        sizes,
        array(rng, item.data_type(), len + 4),
        nulls,
    ))
}

fn union_array(rng: &mut SmallRng, fields: &UnionFields, mode: UnionMode, len: usize) -> ArrayRef {
    let ids = (0..len).map(|_| fields.iter().choose(rng).unwrap().0).collect();
    let child_len = if mode == UnionMode::Dense { len / 2 + 1 } else { len };
    let offsets = (mode == UnionMode::Dense)
        .then(|| (0..len).map(|_| rng.random_range(0..child_len as i32)).collect());
    let children = fields.iter().map(|(_, it)| array(rng, it.data_type(), child_len)).collect();
    Arc::new(UnionArray::try_new(fields.clone(), ids, offsets, children).unwrap())
}

fn run_array<R: RunEndIndexType>(rng: &mut SmallRng, values: &DataType, len: usize) -> ArrayRef {
    let ends = (1..=len).filter(|&end| end == len || rng.random_bool(0.3));
    let ends = PrimitiveArray::<R>::from_iter_values(ends.map(R::Native::usize_as));
    Arc::new(RunArray::try_new(&ends, &array(rng, values, ends.len())).unwrap())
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
            // The key of a null is out of range.
            let is_null = |row| nulls.as_ref().is_some_and(|nulls| nulls.is_null(row));
            let keys = (0..len).map(|row| if is_null(row) { !0 } else { rng.random_range(0..99) });
            let keys = PrimitiveArray::<$keys>::new(keys.collect(), nulls.clone());
            return Arc::new(DictionaryArray::new(keys, array(rng, $values, 99)));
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
        Null => return Arc::new(NullArray::new(len)),
        List(item) => return list_array::<i32>(rng, item, len, nulls),
        LargeList(item) => return list_array::<i64>(rng, item, len, nulls),
        ListView(item) => return view_array::<i32>(rng, item, len, nulls),
        LargeListView(item) => return view_array::<i64>(rng, item, len, nulls),
        FixedSizeList(item, size) => {
            let items = array(rng, item.data_type(), len * *size as usize);
            return Arc::new(
                FixedSizeListArray::try_new_with_length(item.clone(), *size, items, nulls, len)
                    .unwrap(),
            );
        }
        Struct(fields) => {
            let columns = fields.iter().map(|it| array(rng, it.data_type(), len)).collect();
            return Arc::new(
                StructArray::try_new_with_length(fields.clone(), columns, nulls, len).unwrap(),
            );
        }
        Map(entry, _) => {
            let (Struct(fields), (offsets, items)) = (entry.data_type(), offsets(rng, len)) else {
                unreachable!()
            };
            let keys = UInt8Array::from_iter_values((0..items).map(|_| rng.random_range(0..2)));
            let columns = vec![Arc::new(keys), array(rng, fields[1].data_type(), items)];
            let entries = StructArray::new(fields.clone(), columns, None);
            return Arc::new(MapArray::new(entry.clone(), offsets, entries, nulls, false));
        }
        Union(fields, mode) => return union_array(rng, fields, *mode, len),
        RunEndEncoded(ends, values) => {
            return match ends.data_type() {
                Int16 => run_array::<Int16Type>(rng, values.data_type(), len),
                Int32 => run_array::<Int32Type>(rng, values.data_type(), len),
                _ => run_array::<Int64Type>(rng, values.data_type(), len),
            };
        }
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

fn nested_tables(executor: &mut impl Executor) -> Result<(), ArrowError> {
    let rng = &mut SmallRng::seed_from_u64(5);
    for (kind, round) in (0..NESTED_KINDS).flat_map(|kind| (0..15).map(move |round| (kind, round)))
    {
        let (data_type, len) =
            (nested_type(rng, kind, round % 3), [0, 1, 40, 200, 1100][round % 5]);
        let (values, tie_breaker) = (array(rng, &data_type, len), column(rng, &Boolean, len));
        for (descending, nulls_first) in
            [(false, false), (false, true), (true, false), (true, true)]
        {
            let options = Some(SortOptions { descending, nulls_first });
            let columns = [SortColumn { values: values.clone(), options }, tie_breaker.clone()];
            let (columns, limit) =
                (&columns[..rng.random_range(1..=2)], rng.random_bool(0.3).then_some(30));
            check(columns, limit, &lexsort_to_indices(executor, columns, limit)?)?;
        }
    }
    Ok(())
}

/// These are the most and the fewest whose ranks take one, two and four bytes.
fn lists_of_many_values(executor: &mut impl Executor) -> Result<(), ArrowError> {
    let rng = &mut SmallRng::seed_from_u64(6);
    for distinct in [256, 257, 65_536, 65_537] {
        let mut lists =
            Vec::from_iter((0..distinct).map(|item| Some([Some(item / 2), Some(item)])));
        lists.shuffle(rng);
        let values = Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(lists));
        let found = sort_to_indices(executor, &*values, None, None)?;
        check(&[SortColumn { values, options: None }], None, &found)?;
    }
    Ok(())
}

fn fixed_size_lists(executor: &mut impl Executor) -> Result<(), ArrowError> {
    let lists = [[1, 5], [0, 3], [1, 3]].map(|list| Some(list.map(Some)));
    let lists = FixedSizeListArray::from_iter_primitive::<Int32Type, _, _>(lists, 2);
    assert_eq!(sort_to_indices(executor, &lists, None, None)?.values(), &[1, 2, 0]);
    Ok(())
}

/// It has more fields than a sort takes columns, and only a few tell rows apart.
fn wide_structs(executor: &mut impl Executor) -> Result<(), ArrowError> {
    let rng = &mut SmallRng::seed_from_u64(7);
    let same: ArrayRef = Arc::new(BooleanArray::from(vec![true; 99]));
    let fields = (0..4200).map(|number| {
        (field(Boolean), if number % 1023 == 0 { array(rng, &Boolean, 99) } else { same.clone() })
    });
    let values = Arc::new(StructArray::from(Vec::from_iter(fields)));
    let columns = [SortColumn { values, options: Some(SortOptions::default().desc()) }];
    check(&columns, None, &lexsort_to_indices(executor, &columns, None)?)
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
