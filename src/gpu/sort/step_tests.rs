//! Keys built to make the partition kernels take each of their steps.

use super::forcing::{Forced, keys, on_gpu};
use crate::ffi::kernels::Step;
use crate::gpu::tuning::Route;
use crate::{Executor, RadixKey, Sort};
use rand::Rng;

/// Enough for two levels.
const LONG: usize = 3_000_017;
const ON_CHIP: usize = 3000;

fn steps<K: RadixKey + Ord>(keys: &[K], forced: Option<Step>) -> u32 {
    Forced { step: forced, ..Forced::to(Route::Partition) }.sort_pairs(keys, None)
}

/// The steps of sorting keys alone, which `order` must put in the order of `rank`.
fn steps_without_values<K: RadixKey + Ord>(
    keys: &[K],
    order: Sort<'_, K>,
    rank: fn(K) -> K,
) -> u32 {
    let mut expected = keys.to_vec();
    expected.sort_by_key(|&key| rank(key));
    Forced::to(Route::Partition).traced(|gpu| {
        let mut moved = gpu.upload(keys).unwrap();
        order.keys(gpu, &mut moved).unwrap();
        assert!(gpu.download(&moved).unwrap() == expected, "the order is wrong");
    })
}

#[track_caller]
fn assert_takes<K: RadixKey + Ord>(keys: Vec<K>, wanted: &[Step]) {
    let taken = steps(&keys, None);
    for step in wanted {
        assert!(taken >> step.repr & 1 == 1, "{step:?} is not among the steps {taken:#b}");
    }
}

on_gpu! {
    on_gpu_even_keys_are_interpolated: assert_takes(
        keys(LONG, |random, _| random.random::<u64>()),
        &[Step::LinearDigits, Step::AtomicRanking, Step::Interpolation, Step::TieRepair],
    );
    on_gpu_skewed_keys_get_splitters_and_overflow_the_bins: assert_takes(
        keys(LONG, |random, _| (0..4).fold(!0, |bits, _| bits & random.random::<u64>())),
        &[Step::SplitterDigits, Step::AllDigits],
    );
    on_gpu_a_smooth_density_gets_a_table: assert_takes(
        keys(LONG, |random, _| (0..3).map(|_| u64::from(random.random::<u32>())).sum::<u64>()),
        &[Step::TableDigits],
    );
    on_gpu_a_repeated_key_ends_as_a_sorted_bucket: assert_takes(
        keys(LONG, |random, _| if random.random() { 1 << 40 } else { random.random::<u64>() }),
        &[Step::SplitterDigits, Step::SortedBucket],
    );
    on_gpu_sorted_keys_are_only_read: {
        let taken = steps(&keys(LONG, |_, position| position as u64 / 3), None);
        assert_eq!(taken, 1 << Step::LinearDigits.repr | 1 << Step::SortedBucket.repr)
    };
    on_gpu_one_key_out_of_order_is_found: assert_takes(
        keys(LONG, |_, position| if position == 7680 * 5 { 0 } else { position as u64 }),
        &[Step::LeaderRanking],
    );
    on_gpu_keys_that_the_sample_misses_leave_the_rest: assert_takes(
        keys(LONG, |random, position| match position % 500_009 {
            7 => random.random::<u128>(),
            8 => 0,
            _ => 5 << 64 | u128::from(u64::MAX),
        }),
        &[Step::LaterWord, Step::SortedBucket],
    );
    on_gpu_equal_keys_stay: assert_takes(vec![7u32; ON_CHIP], &[Step::EqualKeys]);
    on_gpu_a_few_wide_keys_need_only_their_leading_digits: {
        let few = keys(5, |random, _| random.random::<u64>());
        let keys = keys(ON_CHIP, |random, _| few[random.random_range(..few.len())]);
        assert_eq!(steps(&keys, None) & 1 << Step::AllDigits.repr, 0);
        assert_takes(keys, &[Step::LeadingDigits])
    };
    on_gpu_reversed_ties_exhaust_the_repair: assert_takes(
        keys(ON_CHIP, |_, position| (position as u64 / 12) << 50 | (ON_CHIP - position) as u64),
        &[Step::Interpolation, Step::TieRepair, Step::AllDigits],
    );
    on_gpu_many_descents_are_not_repaired: {
        let keys = keys(ON_CHIP, |_, position| (position as u64 / 60) << 50 | (ON_CHIP - position) as u64);
        assert_eq!(steps(&keys, None) & 1 << Step::TieRepair.repr, 0);
        assert_takes(keys, &[Step::Interpolation, Step::AllDigits])
    };
    on_gpu_only_bare_keys_give_up_their_order: {
        let both = 1 << Step::BareScatter.repr | 1 << Step::BareFinish.repr;
        let (is_bare, is_tagged) = (|taken| taken & both == both, |taken| taken & both == 0);
        let even = keys(LONG, |random, _| random.random::<i32>());
        assert!(is_bare(steps_without_values(&even, Sort::ascending(), |key| key)));
        assert!(is_bare(steps_without_values(&even, Sort::descending(), |key| !key)));
        assert!(is_tagged(steps(&even, None)));
        let even = keys(LONG, |random, _| random.random::<u32>());
        assert!(is_tagged(steps_without_values(&even, Sort::ascending().bits(8..32), |key| key >> 8)));
        let crowded = keys(LONG, |random, position| position as u32 + random.random_range(0..9));
        let taken = steps_without_values(&crowded, Sort::ascending(), |key| key);
        assert!(is_bare(taken) && taken >> Step::LeaderRanking.repr & 1 == 1)
    };
    on_gpu_a_distrusted_ranking_is_repeated: {
        let keys = keys(LONG, |random, _| random.random::<u64>());
        let taken = steps(&keys, Some(Step::RepeatedRanking));
        assert_ne!(taken & 1 << Step::AtomicRanking.repr, 0);
        assert_ne!(taken & 1 << Step::MatchRanking.repr, 0)
    };
}
