//! The types that hold other arrays. Each child is sorted once, and its values give way to their ranks.
//!
//! A child always ascends, since a descending parent reverses the whole order.

use crate::key::{Keys, Ranks};
use crate::part::{Part, Parts, Strings, owned, values_of};
use arrow_array::cast::AsArray;
use arrow_array::types::RunEndIndexType;
use arrow_array::{Array, OffsetSizeTrait};
use arrow_buffer::ArrowNativeType;
use arrow_schema::{SortOptions, UnionFields};
use thrustle::{
    Executor, Result, SliceMut, copy, device_fn, expand, gather, lazy, tabulate, transform,
};

/// `options` are the parent's.
fn ranks<E: Executor>(
    executor: &mut E,
    child: &dyn Array,
    options: SortOptions,
) -> Result<Ranks<E>> {
    // Nulls go to the other end if the parent will reverse them.
    let options = SortOptions::new(false, options.nulls_first != options.descending);
    let mut keys = Keys::new(child.len());
    keys.add(executor, child, options)?;
    keys.ranks(executor)
}

pub(crate) fn dictionary<E: Executor>(
    executor: &mut E,
    array: &dyn Array,
    options: SortOptions,
) -> Result<Box<dyn Part<E>>> {
    let (keys, values) = (array.as_any_dictionary().keys(), array.as_any_dictionary().values());
    let (ranks, mut of_rows) =
        (ranks(executor, values, options)?.of_rows, executor.zeros::<u32>(array.len())?);
    macro_rules! look_up {
        ($key:ident) => {{
            let keys = executor.upload(&values_of::<$key>(keys))?;
            // The key of a null may be anything.
            let rank = device_fn!([ranks] |key: &$key| if (*key as usize) < ranks.len() { ranks[*key as usize] } else { 0 });
            transform(executor, &keys, &mut of_rows, &rank)
        }};
    }
    match keys.data_type().primitive_width() {
        Some(1) => look_up!(u8),
        Some(2) => look_up!(u16),
        Some(4) => look_up!(u32),
        _ => look_up!(u64),
    }?;
    Ok(owned(of_rows))
}

pub(crate) fn runs<E: Executor, R: RunEndIndexType>(
    executor: &mut E,
    array: &dyn Array,
    options: SortOptions,
) -> Result<Box<dyn Part<E>>> {
    let array = array.as_run::<R>();
    let ranks = ranks(executor, &array.values_slice(), options)?.of_rows;
    let ends = array.run_ends().sliced_values().map(|end| end.as_usize() as u64);
    let offsets = executor.upload(&Vec::from_iter([0].into_iter().chain(ends)))?;
    let mut of_rows = executor.zeros::<u32>(array.len())?;
    let rank = device_fn!([ranks] |&(run, _): &(u64, u64)| ranks[run as usize]);
    expand(executor, &offsets, &mut lazy::map_into(&mut of_rows, rank))?;
    Ok(owned(of_rows))
}

/// Rows go by their type ids, and then by their values.
pub(crate) fn union<E: Executor>(
    executor: &mut E,
    array: &dyn Array,
    fields: &UnionFields,
    options: SortOptions,
) -> Result<Parts<E>> {
    let array = array.as_union();
    let children = || fields.iter().map(|(id, _)| (id, array.child(id)));
    // The children's ranks lie one after another, each from the start that its type id names.
    let mut all = executor.zeros::<u32>(children().map(|(_, child)| child.len()).sum())?;
    let (mut starts, mut end) = ([0; 256], 0);
    for (id, child) in children() {
        let ranks = ranks(executor, child, options)?.of_rows;
        copy(executor, &ranks, &mut all.slice_mut(end..))?;
        starts[id as u8 as usize] = end;
        end += child.len();
    }
    let position = |row| starts[array.type_id(row) as u8 as usize] + array.value_offset(row);
    let positions = executor.upload(&Vec::from_iter((0..array.len()).map(position)))?;
    let mut of_rows = executor.zeros::<u32>(array.len())?;
    gather(executor, &positions, &all, &mut of_rows)?;
    Ok(vec![owned(executor.upload(array.type_ids())?), owned(of_rows)])
}

/// Lists or maps, whose row `i` is `items[offsets[i]..offsets[i + 1]]`.
pub(crate) fn lists<E: Executor>(
    executor: &mut E,
    items: &dyn Array,
    offsets: &[impl ArrowNativeType],
    options: SortOptions,
) -> Result<Box<dyn Part<E>>> {
    let (first, end) = (offsets[0].as_usize(), offsets[offsets.len() - 1].as_usize());
    let ranks = ranks(executor, &items.slice(first, end - first), options)?;
    spell(executor, &ranks, offsets.iter().map(|offset| offset.as_usize() - first))
}

pub(crate) fn fixed_size_lists<E: Executor>(
    executor: &mut E,
    array: &dyn Array,
    options: SortOptions,
) -> Result<Box<dyn Part<E>>> {
    let array = array.as_fixed_size_list();
    let size = array.value_length() as usize;
    let ranks = ranks(executor, &array.values().slice(0, array.len() * size), options)?;
    spell(executor, &ranks, (0..=array.len()).map(|row| row * size))
}

/// Views may overlap and come in any order, so their ranks are first laid out as those of lists.
pub(crate) fn list_views<E: Executor, O: OffsetSizeTrait>(
    executor: &mut E,
    array: &dyn Array,
    options: SortOptions,
) -> Result<Box<dyn Part<E>>> {
    let array = array.as_list_view::<O>();
    let Ranks { of_rows: ranks, distinct } = ranks(executor, array.values(), options)?;
    let mut offsets = vec![0usize];
    for (row, size) in array.sizes().iter().enumerate() {
        offsets.push(offsets[row].saturating_add(if array.is_null(row) {
            0
        } else {
            size.as_usize()
        }));
    }
    let starts =
        executor.upload(&Vec::from_iter(array.offsets().iter().map(|it| it.as_usize())))?;
    let (uploaded, mut of_rows) =
        (executor.upload(&offsets)?, executor.zeros::<u32>(offsets[array.len()])?);
    let rank =
        device_fn!([ranks, starts] |&(row, place): &(usize, usize)| ranks[starts[row] + place]);
    expand(executor, &uploaded, &mut lazy::map_into(&mut of_rows, rank))?;
    spell(executor, &Ranks { of_rows, distinct }, offsets.into_iter())
}

/// Lists of ranks as strings with the same order: each rank is a few bytes, the most significant first.
fn spell<E: Executor>(
    executor: &mut E,
    Ranks { of_rows: ranks, distinct }: &Ranks<E>,
    offsets: impl Iterator<Item = usize>,
) -> Result<Box<dyn Part<E>>> {
    let log_width: u32 = match distinct {
        ..=0x100 => 0,
        0x101..=0x1_0000 => 1,
        _ => 2,
    };
    let offsets = Vec::from_iter(offsets.map(|offset| offset << log_width));
    let (mut bytes, last) = (executor.zeros(offsets[offsets.len() - 1])?, (1u64 << log_width) - 1);
    let byte = device_fn!([ranks] |at: &u64| (ranks[(at >> log_width) as usize] >> (8 * (!at & last))) as u8);
    tabulate(executor, &mut bytes, &byte)?;
    Ok(Box::new(Strings::<E, usize>(executor.upload(&offsets)?, bytes)))
}
