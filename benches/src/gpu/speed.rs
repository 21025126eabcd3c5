//! `speed/`: `Engine::Auto` against the fastest plain CUB call, each row with its target.

use super::baseline::*;
use super::contest::{Contender, Contest, Entry, Memory};
use super::input::Input::{self, *};
use super::workloads::{Lengths, compare_u32, compare_x, field_x, three_fields};
use thrustle::{Element, Engine, RadixKey, Sort};

const LARGE: usize = 1 << 28;
const MEDIUM: usize = 1 << 26;

/// `DeviceSegmentedRadixSort` gives each segment a block. Below this length it takes hundreds of
/// times as long as `DeviceSegmentedSort`, seconds in all, and is not run.
const SHORTEST_FOR_SEGMENTED_RADIX: usize = 256;

pub(crate) fn rows() -> Vec<Entry> {
    let mut rows = vec![
        // For these keys CUB is faster with a 64-bit count, which is what `Engine::Cub` passes.
        Contest::new(LARGE, Uniform, Sort::ascending(), RADIX_U32)
            .or(Contender::Sort(
                "Engine::Cub",
                Sort::ascending().engine(Engine::Cub),
                Memory::Double,
            ))
            .need_ratio(1.2)
            .named("speed/u32 uniform"),
        radix("u32+u32 uniform", LARGE, Uniform, RADIX_U32_U32, 1.1),
        radix("f32+u32 normal", LARGE, Normal, RADIX_F32_U32, 1.0),
        radix("u64 uniform", LARGE, Uniform, RADIX_U64, 2.0),
        radix("u64+u32 uniform", LARGE, Uniform, RADIX_U64_U32, 2.0),
        radix("f64+u32 normal", LARGE, Normal, RADIX_F64_U32, 1.5),
        radix("u32+u32 below 2^20", LARGE, Below2To20, RADIX_U32_U32, 1.2),
        radix("u64+u32 below 2^20", LARGE, Below2To20, RADIX_U64_U32, 2.2),
        radix("u32+u32 sorted", LARGE, Sorted, RADIX_U32_U32, 8.0),
        radix("u64+u32 AND of 3", LARGE, AndOfThree, RADIX_U64_U32, 0.95),
        radix("u64+u32 256 distinct", LARGE, Distinct256, RADIX_U64_U32, 1.5),
        radix("f32+float3 normal", MEDIUM, Normal, RADIX_F32_FLOAT3, 1.0),
        radix("f32+64 bytes normal", MEDIUM, Normal, RADIX_F32_BYTES64, 10.0),
        Contest::new(LARGE, Uniform, field_x(), RADIX_UINT2_BY_X)
            .or(MERGE_UINT2_BY_X)
            .need_ratio(1.0)
            .named("speed/uint2 by x"),
        Contest::new(MEDIUM, Uniform, three_fields(), RADIX_ROWS)
            .or(MERGE_ROWS)
            .need_ratio(2.0)
            .named("speed/row by 3 ints"),
        Contest::new(LARGE, Uniform, compare_u32(), MERGE_U32)
            .need_ratio(1.0)
            .named("speed/u32 by comparator"),
        Contest::new(LARGE, Uniform, compare_x(), MERGE_UINT2_BY_X)
            .need_ratio(1.1)
            .named("speed/uint2 by comparator"),
    ];
    for (power, need) in
        [(13, 2.0), (16, 2.5), (18, 2.5), (20, 2.0), (22, 1.6), (24, 1.35), (25, 1.25)]
    {
        rows.push(radix("u32+u32 uniform", 1 << power, Uniform, RADIX_U32_U32, need));
    }
    for (length, need) in [
        (4, 2.0),
        (32, 2.5),
        (256, 25.0),
        (2048, 3.5),
        (16_384, 2.0),
        (1 << 20, 2.5),
        (1 << 24, 40.0),
    ] {
        let contest = segmented(Lengths::Uniform(length));
        rows.push(contest.need_ratio(need).named(format!("speed/segments of {length}")));
    }
    rows.push(segmented(Lengths::PowerLaw).need_ratio(3.0).named("speed/segments by a power law"));
    rows
}

fn radix<K: RadixKey, V: Element>(
    name: &str,
    len: usize,
    input: Input,
    baseline: Baseline<K, V>,
    need: f64,
) -> Entry {
    let contest = Contest::new(len, input, Sort::ascending(), baseline);
    contest.need_ratio(need).named(format!("speed/{name}"))
}

pub(crate) fn segmented(lengths: Lengths) -> Contest<u32, u32> {
    against_segmented_sorts(MEDIUM, Uniform, lengths)
}

pub(crate) fn against_segmented_sorts(
    len: usize,
    input: Input,
    lengths: Lengths,
) -> Contest<u32, u32> {
    let contest = Contest::new(len, input, Sort::ascending(), SEGMENTED_U32_U32);
    match lengths {
        Lengths::Uniform(..SHORTEST_FOR_SEGMENTED_RADIX)
        | Lengths::Listed(..SHORTEST_FOR_SEGMENTED_RADIX)
        | Lengths::WithEmpties(..SHORTEST_FOR_SEGMENTED_RADIX) => contest,
        _ => contest.or(SEGMENTED_RADIX_U32_U32),
    }
    .segments(lengths)
}
