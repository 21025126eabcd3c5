//! Routes and scratch sizes, which need no GPU.

use super::*;
use crate::base::{Buffer, HasScalar, Span};
use crate::gpu::runtime::limits::{ForcedSort, Limits};
use crate::request::{Column, RawSegments, Target};
use std::alloc::Layout;

pub(super) const CARDS: [Limits; 3] = [Limits::T4, Limits::RTX_3090, Limits::H100];

/// A double-buffered sort of `K` keys with values of each of these sizes.
pub(super) fn with_request<K: HasScalar, R>(
    len: usize,
    value_bytes: &[usize],
    segment: Option<usize>,
    inspect: impl FnOnce(&SortRequest<'_>) -> R,
) -> R {
    let value = |&bytes: &usize| Layout::from_size_align(bytes, 1 << bytes.trailing_zeros().min(3));
    let items = std::iter::once(K::SCALAR.layout()).chain(value_bytes.iter().flat_map(value));
    let spans = items.map(|item| Span::unplaced(len, item));
    let arrays: Vec<_> =
        spans.map(|current| Buffer { current, alternate: Some(current) }).collect();
    inspect(&SortRequest {
        len,
        order: Order::Columns(&[Column::new(arrays[0].current, 0, K::SCALAR)]),
        target: Target::Arrays(&arrays),
        segments: segment.map(RawSegments::Uniform),
        engine: Engine::Auto,
    })
}

fn route_on<K: HasScalar>(
    limits: &Limits,
    len: usize,
    value_bytes: &[usize],
    segment: Option<usize>,
) -> Route {
    with_request::<K, _>(len, value_bytes, segment, |request| sorter_for(limits, request).route())
}

fn scratch_on<K: HasScalar>(
    limits: &Limits,
    len: usize,
    value_bytes: &[usize],
    segment: Option<usize>,
) -> usize {
    let mut scratch = Carver::measuring();
    with_request::<K, _>(len, value_bytes, segment, |request| {
        sorter_for(limits, request).measure(limits, request, &mut scratch).unwrap()
    });
    scratch.needed()
}

#[test]
fn each_kind_of_request_takes_its_route() {
    let h100 = &Limits::H100;
    assert_eq!(route_on::<u32>(h100, 8192, &[4], None), Route::OnChip);
    assert_eq!(route_on::<u32>(h100, 8192, &[4], Some(2048)), Route::OnChip);
    assert_eq!(route_on::<u32>(h100, 1 << 26, &[], None), Route::Cub);
    assert_eq!(route_on::<u32>(h100, 1 << 22, &[], None), Route::SampleSort);
    assert_eq!(route_on::<u16>(h100, 1 << 16, &[4], None), Route::SampleSort);
    assert_eq!(route_on::<u16>(h100, 1 << 28, &[4], None), Route::Cub);
    assert_eq!(route_on::<u32>(h100, 1 << 31, &[4], None), Route::Cub);
    assert_eq!(route_on::<u64>(h100, 1 << 31, &[4], None), Route::SampleSort);
    assert_eq!(route_on::<u64>(h100, 1 << 32, &[], None), Route::Cub);
    assert_eq!(route_on::<f32>(h100, 1 << 26, &[64], None), Route::Ranked);
    assert_eq!(route_on::<u8>(h100, 1 << 24, &[5], None), Route::Ranked);
    assert_eq!(route_on::<u32>(h100, 1 << 28, &[4], Some(256)), Route::OnChip);
    assert_eq!(route_on::<u32>(h100, 1 << 22, &[4], Some(50_000)), Route::SampleSort);
    assert_eq!(route_on::<f32>(h100, 1 << 24, &[4], Some(16_384)), Route::OnChip);
    assert_eq!(route_on::<f32>(&Limits::T4, 1 << 24, &[4], Some(4096)), Route::OnChip);
    assert_eq!(route_on::<u8>(h100, 1 << 24, &[], Some(10_000)), Route::Cub);
    assert_eq!(route_on::<u8>(h100, 1 << 28, &[4], Some(1 << 26)), Route::SampleSort);
}

#[test]
fn pairs_take_the_sample_sort_on_every_card() {
    for (card, len) in CARDS.iter().flat_map(|card| [8193, 1 << 20, 1 << 25].map(|len| (card, len)))
    {
        assert_eq!(route_on::<f32>(card, len, &[4], None), Route::SampleSort);
        assert_eq!(route_on::<u64>(card, 8 * len, &[4], None), Route::SampleSort);
        assert_eq!(route_on::<u128>(card, len, &[4, 12], None), Route::SampleSort);
    }
}

#[test]
fn a_forced_route_runs_wherever_it_can() {
    for (forced, route) in
        [(ForcedSort::Cub, Route::Cub), (ForcedSort::SampleSort, Route::SampleSort)]
    {
        let limits = Limits { forced: Some(forced), ..Limits::H100 };
        for (len, segment) in [(2, None), (1 << 25, None), (1 << 24, Some(20_000))] {
            assert_eq!(route_on::<u16>(&limits, len, &[4], segment), route);
        }
        assert_eq!(route_on::<u32>(&limits, 1 << 20, &[64], None), Route::Ranked);
    }
}

#[test]
fn a_block_holds_more_than_a_warp_on_every_card() {
    for (card, value_bytes) in
        CARDS.iter().flat_map(|card| (1..=31).map(move |bytes| (card, bytes)))
    {
        with_request::<u8, _>(2, &[value_bytes], None, |request| {
            assert!(on_chip_layout::Footprint::of(request).longest_tile(card) > 1024);
        });
    }
}

#[test]
fn a_plan_covers_the_routes_of_shorter_arrays() {
    let routes = |len, segment| {
        with_request::<u16, _>(len, &[4], segment, |request| {
            let requests = Coverage::Shorter.requests(&Limits::H100, request);
            Vec::from_iter(
                requests.iter().map(|it| (sorter_for(&Limits::H100, it).route(), it.len)),
            )
        })
    };
    let flat = [(Route::Cub, 1 << 24), (Route::SampleSort, 132 << 12), (Route::OnChip, 8192)];
    assert_eq!(routes(1 << 24, None), flat);
    let rows =
        [(Route::Cub, 1 << 24), (Route::SampleSort, 64 * 20_000 - 1), (Route::OnChip, 16_384)];
    assert_eq!(routes(1 << 24, Some(20_000)), rows);
}

#[test]
fn scratch_grows_with_the_length() {
    let lengths = (1..32)
        .flat_map(|power| [0, 1, 1 << power >> 2, 1 << power >> 1].map(|more| (1 << power) + more));
    let lengths = std::collections::BTreeSet::from_iter(lengths);
    for limits in CARDS {
        for segment in [None, Some(20_000), Some(1 << 20)] {
            // CUB cannot move these values, and it needs a GPU to measure its own scratch.
            for values in [&[1][..], &[12, 1], &[4, 4, 4]] {
                let bytes =
                    lengths.iter().map(|&len| scratch_on::<u64>(&limits, len, values, segment));
                let bytes = Vec::from_iter(bytes);
                assert!(bytes.is_sorted(), "{segment:?}, {values:?}: {bytes:?}");
            }
        }
    }
}

#[test]
fn the_scratch_of_a_long_sample_sort_is_within_a_byte_for_each_item() {
    for (card, len) in CARDS.iter().flat_map(|card| (24..32).map(move |power| (card, 1 << power))) {
        let card = &Limits { forced: Some(ForcedSort::SampleSort), ..*card };
        for segment in [None, Some(20_000), Some(1 << 22)] {
            let all = [
                scratch_on::<u32>(card, len, &[], segment),
                scratch_on::<u32>(card, len, &[4], segment),
                scratch_on::<u64>(card, len, &[8], segment),
                // More of these would not fit a T4.
                scratch_on::<u128>(card, len.min(1 << 27), &[16], segment),
            ];
            assert!(all.iter().all(|&bytes| bytes <= len), "{card:?}, {len}, {segment:?}: {all:?}");
        }
    }
}

#[test]
fn too_many_segmented_items_are_refused() {
    let refusal = with_request::<u8, _>(1 << 32, &[], Some(100), check_limits);
    assert!(matches!(refusal, Err(Error::TooLarge { argument: "len", .. })));
}
