//! Routes and scratch sizes, which need no GPU.

use super::partition_layout::Tiling;
use super::*;
use crate::base::{Buffer, Column, HasScalar, RawSegments, Span, Target};
use std::alloc::Layout;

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
    with_request::<K, _>(len, value_bytes, segment, |request| route(limits, request))
}

#[test]
fn each_kind_of_request_takes_its_route() {
    let h100 = &Limits::H100;
    assert_eq!(route_on::<u32>(h100, 8192, &[4], None), Route::OnChip);
    assert_eq!(route_on::<u32>(h100, 8193, &[4], None), Route::TwoPass);
    assert_eq!(route_on::<u32>(h100, 8192, &[4], Some(2048)), Route::OnChip);
    assert_eq!(route_on::<u32>(h100, 1 << 16, &[4], None), Route::TwoPass);
    assert_eq!(route_on::<f32>(h100, 1 << 24, &[4], None), Route::TwoPass);
    assert_eq!(route_on::<u64>(h100, 1 << 25, &[4], None), Route::TwoPass);
    assert_eq!(route_on::<u32>(h100, 1 << 26, &[], None), Route::Cub);
    assert_eq!(route_on::<u64>(h100, (1 << 25) + 1, &[4], None), Route::Probed);
    assert_eq!(route_on::<u32>(h100, 1 << 28, &[4], None), Route::Probed);
    assert_eq!(route_on::<u16>(h100, 1 << 28, &[4], None), Route::Cub);
    assert_eq!(route_on::<u64>(h100, 1 << 32, &[], None), Route::Cub);
    assert_eq!(route_on::<u128>(h100, 1 << 20, &[4], None), Route::Partition);
    assert_eq!(route_on::<f32>(h100, 1 << 26, &[64], None), Route::Ranked);
    assert_eq!(route_on::<u8>(h100, 1 << 24, &[5], None), Route::Ranked);
    assert_eq!(route_on::<u32>(h100, 1 << 28, &[4], Some(256)), Route::OnChip);
    assert_eq!(route_on::<u32>(h100, 1 << 22, &[4], Some(50_000)), Route::TwoPass);
    assert_eq!(route_on::<f32>(h100, 1 << 24, &[4], Some(16_384)), Route::OnChip);
    assert_eq!(route_on::<f32>(&Limits::T4, 1 << 24, &[4], Some(4096)), Route::OnChip);
    assert_eq!(route_on::<u8>(h100, 1 << 24, &[], Some(10_000)), Route::Cub);
    assert_eq!(route_on::<u8>(h100, 1 << 28, &[4], Some(1 << 26)), Route::Partition);
    assert_eq!(route_on::<u32>(&Limits::T4, 1 << 24, &[4], None), Route::Cub);
}

#[test]
fn a_forced_route_runs_wherever_it_can() {
    for forced in [Route::Cub, Route::Partition, Route::TwoPass] {
        let mut limits = Limits::H100;
        limits.tuning.forced = Some(forced);
        for (len, segment) in [(2, None), (1 << 25, None), (1 << 24, Some(20_000))] {
            assert_eq!(route_on::<u16>(&limits, len, &[4], segment), forced);
        }
        assert_eq!(route_on::<u32>(&limits, 1 << 20, &[64], None), Route::Ranked);
    }
}

#[test]
fn two_blocks_share_a_multiprocessor_of_sm_86() {
    let limits = &Limits::RTX_3090;
    for value_bytes in [&[][..], &[4]] {
        with_request::<u64, _>(1 << 26, value_bytes, None, |request| {
            let grid = Tiling::new(limits, request).long_grid(limits, request.len);
            assert!(grid.shared_bytes as usize <= limits.shared_for_two_blocks);
        });
    }
}

#[test]
fn tiles_fit_every_device() {
    for limits in [Limits::T4, Limits::RTX_3090, Limits::H100] {
        for (value_bytes, len) in
            (1..=31).flat_map(|bytes| [2, 8192, 1 << 30].map(|len| (bytes, len)))
        {
            with_request::<u8, _>(len, &[value_bytes], None, |request| {
                let tiling = Tiling::new(&limits, request);
                let grid = tiling.long_grid(&limits, len);
                assert!(
                    tiling.capacity >= 512
                        && grid.shared_bytes as usize <= limits.shared_for_one_block
                );
                assert!(on_chip_layout::Footprint::of(request).longest_tile(&limits) > 1024);
            });
        }
    }
}

#[test]
#[cfg_attr(not(cuda), ignore = "needs a toolkit")]
fn scratch_grows_with_the_length() {
    let lengths = (1..32)
        .flat_map(|power| [0, 1, 1 << power >> 2, 1 << power >> 1].map(|more| (1 << power) + more));
    let lengths = std::collections::BTreeSet::from_iter(lengths);
    for limits in [Limits::T4, Limits::RTX_3090, Limits::H100] {
        for segment in [None, Some(20_000), Some(1 << 20)] {
            // CUB cannot move these values, and it needs a GPU to measure its own scratch.
            for values in [&[1][..], &[12, 1], &[4, 4, 4]] {
                let bytes = lengths.iter().map(|&len| {
                    with_request::<u64, _>(len, values, segment, |it| scratch_bytes(&limits, it))
                });
                let bytes = Vec::from_iter(bytes.map(Result::unwrap));
                assert!(bytes.is_sorted(), "{segment:?}, {values:?}: {bytes:?}");
            }
        }
    }
}

#[test]
#[cfg_attr(not(cuda), ignore = "needs a toolkit")]
fn two_passes_take_at_most_a_twentieth_of_the_data_more_than_a_partition_sort() {
    fn extra<K: HasScalar>(len: usize, values: &[usize]) -> f64 {
        with_request::<K, _>(len, values, None, |request| {
            let [two_pass, partition] = [Route::TwoPass, Route::Partition].map(|route| {
                let mut scratch = Carver::measuring();
                route.sorter().measure(&Limits::H100, request, &mut scratch).unwrap();
                scratch.needed() as f64 / (len * request.item_bytes()) as f64
            });
            two_pass - partition
        })
    }
    for len in (14..=24).map(|power| 1 << power) {
        let extras = [extra::<u32>(len, &[]), extra::<u32>(len, &[4]), extra::<u64>(len, &[4])];
        assert!(extras.iter().all(|&extra| extra < 0.05), "{len}: {extras:?}");
    }
}

#[test]
fn scratch_for_pairs_is_under_a_twentieth_of_the_data() {
    fn share<K: HasScalar>(len: usize, value_bytes: usize) -> f64 {
        let bytes = with_request::<K, _>(len, &[value_bytes], None, |request| {
            let mut scratch = Carver::measuring();
            partition::Partition.measure(&Limits::H100, request, &mut scratch).unwrap();
            scratch.needed()
        });
        bytes as f64 / (len * (K::SCALAR.bytes + value_bytes)) as f64
    }
    for len in [1 << 24, 1 << 28] {
        for share in
            [share::<u32>(len, 4), share::<u32>(len, 8), share::<u64>(len, 4), share::<u64>(len, 8)]
        {
            assert!(share < 0.05, "{share}");
        }
    }
}

#[test]
fn too_many_segmented_items_are_refused() {
    let refusal = with_request::<u8, _>(1 << 32, &[], Some(100), check_limits);
    assert!(matches!(refusal, Err(Error::TooLarge { argument: "len", .. })));
}
