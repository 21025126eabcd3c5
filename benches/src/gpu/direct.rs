//! `direct/`: one way to sort against another: engines, Thrust, comparators, scratch and layouts.

use super::baseline::*;
use super::contest::{Contender, Contest, Entry, Memory};
use super::input::Input::{self, Normal, Uniform};
use super::speed::segmented;
use super::workloads::{
    Lengths, compare_three_fields, compare_u32, compare_x, field_x, three_fields,
};
use crate::report::Need;
use thrustle::{
    Column, DeviceSlice, DeviceSliceMut, Element, Engine, Gpu, RadixKey, Slice, Sort, device_fn,
    field, lexsort,
};

pub(crate) fn rows() -> Vec<Entry> {
    let mut rows = Vec::new();
    for len in [1 << 24, 1 << 28] {
        rows.extend(engines("u32", len, Uniform, RADIX_U32));
        rows.extend(engines("u32+u32", len, Uniform, RADIX_U32_U32));
        rows.extend(engines("f32+u32", len, Normal, RADIX_F32_U32));
        rows.extend(engines("u64+u32", len, Uniform, RADIX_U64_U32));
        rows.extend(plain_slices("u32+u32", len, Uniform, THRUST_U32_U32));
        rows.extend(plain_slices("u64+u32", len, Uniform, THRUST_U64_U32));
        rows.extend([
            merge("u32", len, compare_u32(), MERGE_U32),
            merge("u32+u32", len, compare_u32(), MERGE_U32_U32),
            merge("uint2", len, compare_x(), MERGE_UINT2_BY_X),
        ]);
    }
    rows.push(merge("row", 1 << 26, compare_three_fields(), MERGE_ROWS));
    rows.extend(plain_slices("f32+float3", 1 << 26, Normal, THRUST_F32_FLOAT3));
    for len in [1 << 12, 1 << 16, 1 << 20, 1 << 24, 1 << 26] {
        rows.extend(radix_against_comparators(len));
        let reused = Contender::<u32, u32>::Sort("", Sort::ascending(), Memory::Plain);
        let fresh = Contender::Sort("fresh scratch", Sort::ascending(), Memory::FreshScratch);
        rows.push(Contest::new(len, Uniform, reused, fresh).named("direct/reused scratch/u32+u32"));
    }
    for length in [4, 32, 256, 2048, 16_384] {
        rows.push(
            segmented(Lengths::Listed(length)).named(format!("direct/offsets/every {length}")),
        );
    }
    rows.extend(layouts());
    rows
}

/// Within 3% of CUB.
fn engines<K: RadixKey, V: Element>(
    name: &str,
    len: usize,
    input: Input,
    baseline: Baseline<K, V>,
) -> [Entry; 2] {
    [Engine::Cub, Engine::Auto].map(|engine| {
        let contest = Contest::new(len, input, Sort::ascending().engine(engine), baseline);
        contest.need_ratio(0.97).named(format!("direct/{engine:?}/{name}"))
    })
}

fn plain_slices<K: RadixKey, V: Element>(
    name: &str,
    len: usize,
    input: Input,
    baseline: Baseline<K, V>,
) -> [Entry; 2] {
    [Engine::Cub, Engine::Auto].map(|engine| {
        let ours = Contender::Sort("", Sort::ascending().engine(engine), Memory::Plain);
        let contest = Contest::new(len, input, ours, baseline);
        contest.need_ratio(1.0).named(format!("direct/plain slices/{engine:?}/{name}"))
    })
}

fn merge<K: Element, V: Element>(
    name: &str,
    len: usize,
    sort: Sort<'static, K>,
    baseline: Baseline<K, V>,
) -> Entry {
    Contest::new(len, Uniform, sort, baseline).need_ratio(0.9).named(format!("direct/merge/{name}"))
}

fn radix_against_comparators(len: usize) -> [Entry; 4] {
    fn entry<K: Element, V: Element>(
        name: &str,
        len: usize,
        input: Input,
        [radix, comparator]: [Sort<'static, K>; 2],
    ) -> Entry {
        let comparator = Contender::<K, V>::Sort("our comparator sort", comparator, Memory::Double);
        Contest::new(len, input, radix, comparator).named(format!("direct/radix/{name}"))
    }
    let compare_f64 = Sort::by(device_fn!(|a: &f64, b: &f64| a < b));
    [
        entry::<_, ()>("u32", len, Uniform, [Sort::ascending(), compare_u32()]),
        entry::<_, u32>("u32+u32", len, Uniform, [Sort::ascending(), compare_u32()]),
        entry::<_, u32>("f64+u32", len, Normal, [Sort::ascending(), compare_f64]),
        entry::<_, ()>("row", len, Uniform, [three_fields(), compare_three_fields()]),
    ]
}

fn layouts() -> [Entry; 3] {
    let by_two_columns = Sort::by_fields([field!([f32; 4], [0]), field!([f32; 4], [1])]);
    [
        Contest::new(1 << 28, Uniform, field_x(), THRUST_UINT2_BY_X)
            .need_ratio(3.5)
            .named("direct/uint2 by x"),
        Contest::new(1 << 26, Uniform, Contender::Function(three_columns), RADIX_THREE_COLUMNS)
            .need(Need::Milliseconds(20.0))
            .named("direct/lexsort of 3 i32 columns"),
        Contest::new(4_000_000, Normal, by_two_columns, SEGMENTED_MATRICES)
            .segments(Lengths::Uniform(4))
            .need(Need::Copies(4.0))
            .named("direct/rows of 4x4 matrices"),
    ]
}

/// Reads the memory of `keys` as three columns, one after another.
fn three_columns(
    gpu: &mut Gpu,
    keys: DeviceSlice<'_, [i32; 3]>,
    permutation: &mut DeviceSliceMut<'_, u32>,
) -> thrustle::Result<()> {
    let len = keys.len();
    // SAFETY: `keys` holds this many integers, and is borrowed while the view lives.
    let all = unsafe { DeviceSlice::from_raw_parts(keys.as_ptr().cast::<i32>(), 3 * len) }?;
    let columns = [0, 1, 2].map(|column| all.slice(column * len..(column + 1) * len));
    lexsort(gpu, &columns.each_ref().map(Column::new), permutation)
}
