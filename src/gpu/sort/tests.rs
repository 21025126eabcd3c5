//! Routes and scratch sizes, which need no GPU.

use super::partition_layout::Tiling;
use super::*;
use crate::base::{Buffer, Column, HasScalar, RawSegments, Span, Target};
use std::alloc::Layout;

/// A double-buffered sort of `K` keys with values of each of these sizes.
fn with_request<K: HasScalar, R>(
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

fn description<K: HasScalar>(len: usize, value_bytes: &[usize], segment: Option<usize>) -> String {
    with_request::<K, _>(len, value_bytes, segment, |request| {
        route(&Limits::H100, request).describe(&Limits::H100, request)
    })
}

#[test]
fn each_kind_of_request_takes_its_route() {
    let routes = [
        (description::<u32>(8192, &[4], None), "in one launch"),
        (description::<u32>(1 << 28, &[4], Some(256)), "in one launch"),
        (description::<u64>(1 << 28, &[4], None), "the first if queued"),
        (description::<u32>(1 << 28, &[4], None), "the second if queued"),
        (description::<i32>(50_400_017, &[4], None), "as a sample"),
        (description::<u32>(1 << 19, &[4], None), "partitioned"),
        (description::<u32>(1 << 20, &[4], None), "cub::DeviceRadixSort"),
        (description::<u8>(1 << 28, &[4], Some(1 << 20)), "partitioned"),
        (description::<u16>(1 << 28, &[4], None), "cub::DeviceRadixSort"),
        (description::<u64>(1 << 32, &[], None), "cub::DeviceRadixSort"),
        (description::<f32>(1 << 26, &[64], None), "one gather"),
    ];
    for (description, expected) in routes {
        assert!(description.contains(expected), "`{description}` lacks `{expected}`");
    }
}

#[test]
fn tiles_fit_every_device() {
    for limits in [Limits::T4, Limits::H100] {
        for (value_bytes, len) in
            (1..=31).flat_map(|bytes| [2, 8192, 1 << 30].map(|len| (bytes, len)))
        {
            with_request::<u8, _>(len, &[value_bytes], None, |request| {
                let tiling = Tiling::new(&limits, request, len);
                let grid = tiling.long_grid(&limits, len);
                assert!(tiling.capacity >= 512 && grid.shared_bytes <= grid.shared_limit);
            });
        }
    }
}

#[test]
fn segmented_scratch_grows_with_the_length() {
    for (limits, values) in
        [(Limits::T4, &[4][..]), (Limits::H100, &[12, 1]), (Limits::H100, &[40])]
    {
        let lengths = (1..32).flat_map(|power| [1 << power, (1 << power) + 1, 3 << (power - 1)]);
        let mut lengths: Vec<usize> = lengths.collect();
        lengths.sort();
        let bytes = lengths.into_iter().map(|len| {
            with_request::<u64, _>(len, values, Some(1 << 20), |request| {
                scratch_bytes(&limits, request)
            })
        });
        assert!(bytes.map(Result::unwrap).is_sorted());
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
