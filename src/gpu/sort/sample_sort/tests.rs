//! The sample sort within each card's limits, and its steps that keys cannot force.

use super::LevelKernel::{ChooseSplitters, OrderTopTiles};
use super::*;
use crate::base::Buffer;
use crate::ffi::on_chip::KernelStep as Step;
use crate::gpu::sort::forcing::{Forced, keys, on_gpu};
use crate::gpu::sort::tests::{CARDS, with_request};
use rand::Rng;

/// For one level, and for two on any card.
const SHORT: usize = 30_011;
const LONG: usize = 4_000_037;

/// Its blocks are so small that short arrays of 32-bit pairs take many levels.
const TINY: Limits =
    Limits { shared_for_one_block: 12 << 10, shared_for_two_blocks: 12 << 10, ..Limits::T4 };
/// For two of its levels, for three and for four.
const TINY_LENGTHS: [usize; 3] = [SHORT, LONG / 2, LONG];

/// Uneven at every scale, with many repeats.
fn rough(len: usize) -> Vec<u32> {
    keys(len, |random, _| (0..4).fold(!0, |bits, _| bits & random.random::<u32>()))
}

fn even(len: usize) -> Vec<u64> {
    keys(len, |random, _| random.random())
}

fn forced() -> Forced {
    Forced::to(Route::SampleSort)
}

fn has(taken: u32, step: Step) -> bool {
    taken >> step.repr & 1 == 1
}

#[test]
fn blocks_fit_every_card() {
    fn check(card: &Limits, request: &SortRequest<'_>) {
        let blocks @ Blocks { items, limits, bucket_kernel, levels } = Blocks::new(card, request);
        let moved = |(index, array): (usize, &Buffer)| {
            let item = array.current.item;
            let plain_bytes = plain_bytes(index, item.size(), item.align()) as u32;
            MovedArray { item_bytes: item.size() as u32, plain_bytes, ..Default::default() }
        };
        let mut arrays = Vec::from_iter(request.arrays().iter().enumerate().map(moved));
        let [tile, bucket, sample] = blocks.capacities();
        let blocks = [
            (OrderTopTiles, tile, items.lay_out_tile(&mut arrays, tile).bytes),
            (bucket_kernel, bucket, items.lay_out_bucket(&mut arrays, bucket).bytes),
            (ChooseSplitters, sample, items.bytes(ChooseSplitters, sample)),
        ];
        for (kernel, capacity, bytes) in blocks {
            let threads = items.threads(kernel, capacity);
            assert!(bytes <= card.shared_for_one_block, "{bytes} bytes for {limits:?}");
            assert!((32..=1024).contains(&threads) && threads.is_multiple_of(32), "{limits:?}");
        }
        // What `LoneSplitting` counts on.
        assert!(sample <= size(LevelSize::SampledItems) * MOST_THREADS, "{limits:?}");
        let buckets = (request.longest() / limits.mean_bucket as usize)
            .max(request.len / size(LevelSize::SmallestBucket));
        assert!(
            request.segments.is_some() || sample >= 2 * buckets.min(limits.most_buckets as usize),
            "{limits:?}"
        );
        let (least_tile, least_mean) = items.least_pieces(card, levels);
        assert!(tile >= least_tile && limits.mean_bucket as usize >= least_mean, "{limits:?}");
        assert!(limits.reaches.is_sorted(), "{limits:?}");
    }
    for card in &CARDS {
        for (bytes, len) in (1..=16)
            .flat_map(|bytes| [2, 500_000, 800_000, 2 << 20, 1 << 31].map(|len| (bytes, len)))
        {
            for segment in [None, Some(20_000)] {
                with_request::<u8, _>(len, &[bytes, 15], segment, |request| check(card, request));
                with_request::<u32, _>(len, &[bytes], segment, |request| check(card, request));
                with_request::<u64, _>(len, &[bytes], segment, |request| check(card, request));
                with_request::<u128, _>(len, &[bytes], segment, |request| check(card, request));
            }
        }
    }
}

#[test]
fn the_lengths_here_take_the_levels_that_they_are_meant_to() {
    let on = |card: &Limits, len| {
        with_request::<u32, _>(len, &[4], None, |request| levels(card, request))
    };
    assert!(CARDS.iter().all(|card| on(card, SHORT) == 1 && on(card, LONG) == 2));
    assert_eq!(TINY_LENGTHS.map(|len| on(&TINY, len)), [2, 3, 4]);
}

on_gpu! {
    on_gpu_each_route_runs_within_each_cards_limits: {
        for card in [None, Some(&Limits::T4), Some(&Limits::RTX_3090)] {
            for route in [Route::SampleSort, Route::Cub] {
                let forced = Forced { card, ..Forced::to(route) };
                for (len, segment) in [(2, None), (SHORT, None), (LONG, None), (LONG, Some(SHORT))] {
                    forced.sort_pairs(&rough(len), segment);
                    forced.sort_pairs(&even(len), segment);
                }
            }
        }
    };
    on_gpu_a_sample_sort_takes_up_to_four_levels: {
        let tiny = Forced { card: Some(&TINY), ..forced() };
        for len in TINY_LENGTHS {
            tiny.sort_pairs(&rough(len), None);
        }
        // The last segment takes fewer levels than the others.
        tiny.sort_pairs(&rough(LONG), Some(LONG / 2 - SHORT));
        tiny.argsort(&rough(LONG), Some(LONG - 100));
    };
    on_gpu_a_sample_sort_of_a_few_tiles_takes_two_levels: {
        Forced { card: Some(&TINY), ..forced() }.sort_pairs(&rough(SHORT), None);
    };
    on_gpu_a_repeated_key_is_cut_evenly: {
        for key in [0, 77, u32::MAX] {
            let keys = keys(LONG, |random, _| if random.random_bool(0.9) { key } else { random.random() });
            assert!(has(forced().sort_pairs(&keys, None), Step::TiedSplitter));
            // Buckets of such an array are so small that none overflows by chance.
            assert!(!has(forced().sort_pairs(&keys[..SHORT], None), Step::Overflow));
        }
    };
    on_gpu_buckets_that_follow_even_ones_may_be_of_any_kind: {
        // Each block takes several buckets, and guesses the way of each from its splitters.
        let keys = keys(LONG, |random, _| {
            let (region, low) = (random.random_range(..200u64), random.random::<u64>() >> 8);
            let kinds = [low, low % 300, low >> 44 << 44, low & random.random::<u64>() & random.random::<u64>(), low];
            region << 56 | kinds[region as usize % kinds.len()]
        });
        let taken = forced().sort_pairs(&keys, None);
        for step in [Step::DigitTile, Step::TaggedTile, Step::CrowdedTile, Step::BinnedTile] {
            assert!(has(taken, step), "{step:?}");
        }
        forced().sort_pairs(&Vec::from_iter(keys.iter().map(|key| (key >> 32) as u32)), None);
    };
    on_gpu_keys_that_tie_in_their_first_word_are_cut_evenly: {
        let keys = keys(SHORT, |random, _| u128::from(random.random::<bool>()) << 64 | random.random_range(0..3));
        assert!(!has(forced().sort_pairs(&keys, None), Step::Overflow));
    };
    on_gpu_a_rare_tie_in_the_first_word_is_settled_by_the_second: {
        let mut keys = keys(LONG, |random, _| random.random::<u128>());
        for at in (1..LONG).step_by(SHORT) {
            keys[at] = keys[at - 1] - 1;
        }
        forced().sort_pairs(&keys, None);
    };
    on_gpu_a_sample_sort_survives_a_useless_sample: {
        let blind = Forced { step: Some(Step::BlindSample), ..forced() };
        assert!(has(blind.sort_pairs(&even(SHORT), None), Step::Overflow));
        assert!(has(blind.sort_pairs(&rough(3 * SHORT), Some(SHORT + 5)), Step::Overflow));
        assert!(has(blind.argsort(&even(SHORT), None), Step::Overflow));
        assert!(has(blind.argsort(&rough(3 * SHORT), Some(SHORT + 5)), Step::Overflow));
        Forced { card: Some(&TINY), ..blind }.sort_pairs(&rough(SHORT), None);
    };
    on_gpu_long_sorted_segments_are_only_read: {
        let len = crate::Gpu::new(0).unwrap().queue.limits.multiprocessors * CHECKED_FROM;
        let sorts_buckets = |taken| [Step::DigitTile, Step::TaggedTile, Step::CrowdedTile, Step::BinnedTile].iter().any(|&step| has(taken, step));
        let mut keys = keys(len, |_, position| position as u64 / 3 + 1);
        for segment in [None, Some(len / 5 + 1)] {
            assert!(has(forced().sort_pairs(&keys, segment), Step::SkippedSegment));
        }
        // Between two tiles of any usual size, where only their overlap shows it.
        keys[len / 2 / 12_288 * 12_288] = 0;
        let taken = forced().sort_pairs(&keys, None);
        assert!(sorts_buckets(taken) && !has(taken, Step::SkippedSegment));
        assert!(has(forced().sort_pairs(&keys, Some(len / 5 + 1)), Step::SkippedSegment));
    };
}
