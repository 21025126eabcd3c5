//! Each route under each card's limits, and the steps of the two-pass sort that keys cannot force.

use super::forcing::{Forced, keys, on_gpu};
use super::tests::with_request;
use crate::base::Carver;
use crate::ffi::kernels::Step;
use crate::gpu::Limits;
use crate::gpu::tuning::Route;
use rand::Rng;

const SHORT: usize = 30_011;
/// Its sample takes a level of its own.
const LONG: usize = 3_000_017;

/// Uneven at every scale, with many repeats.
fn rough(len: usize) -> Vec<u32> {
    keys(len, |random, _| (0..4).fold(!0, |bits, _| bits & random.random::<u32>()))
}

fn even(len: usize) -> Vec<u64> {
    keys(len, |random, _| random.random())
}

fn with_step(step: Step) -> Forced {
    Forced { step: Some(step), ..Forced::to(Route::TwoPass) }
}

#[track_caller]
fn assert_has(taken: u32, step: Step) {
    assert!(taken >> step.repr & 1 == 1, "{step:?} is not among the steps {taken:#b}");
}

on_gpu! {
    on_gpu_each_route_runs_within_each_cards_limits: {
        for card in [None, Some(&Limits::T4), Some(&Limits::RTX_3090)] {
            for route in [Route::TwoPass, Route::Partition, Route::Cub] {
                let forced = Forced { card, ..Forced::to(route) };
                for (len, segment) in [(2, None), (SHORT, None), (LONG, None), (LONG, Some(SHORT))] {
                    forced.sort_pairs(&rough(len), segment);
                    forced.sort_pairs(&even(len), segment);
                }
            }
        }
    };
    on_gpu_a_probed_sort_measures_each_route_that_it_may_take: {
        let gpu = crate::Gpu::new(0).unwrap();
        with_request::<u64, _>(34_000_000, &[], None, |request| {
            let needed = |route: Route| gpu.queue.inspect(|| {
                let mut scratch = Carver::measuring();
                route.sorter().measure(&Limits::H100, request, &mut scratch).map(|()| scratch.needed())
            }).unwrap();
            for route in [Route::Cub, Route::Partition, Route::TwoPass] {
                assert!(needed(route) <= needed(Route::Probed), "{route:?}");
            }
        })
    };
    on_gpu_two_passes_cut_a_repeated_key_evenly: {
        for key in [0, 77, u32::MAX] {
            let keys = keys(LONG, |random, _| if random.random_bool(0.9) { key } else { random.random() });
            Forced::to(Route::TwoPass).sort_pairs(&keys, None);
            // Buckets of such an array are so small that none overflows by chance.
            let taken = Forced::to(Route::TwoPass).sort_pairs(&keys[..SHORT], None);
            assert_eq!(taken >> Step::Overflow.repr & 1, 0);
        }
    };
    on_gpu_two_passes_survive_a_useless_sample: {
        assert_has(with_step(Step::BlindSample).sort_pairs(&even(SHORT), None), Step::Overflow);
        let forced = with_step(Step::BlindSample);
        assert_has(forced.sort_pairs(&rough(3 * SHORT), Some(SHORT + 5)), Step::Overflow);
    };
    on_gpu_two_passes_write_the_positions_of_a_bucket_that_overflows: {
        assert_has(with_step(Step::BlindSample).argsort(&even(SHORT), None), Step::Overflow);
        assert_has(with_step(Step::BlindSample).argsort(&rough(3 * SHORT), Some(SHORT + 5)), Step::Overflow);
    };
    on_gpu_two_passes_mend_an_unstable_ranking: {
        let forced = with_step(Step::BackwardLanes);
        assert_has(forced.sort_pairs(&rough(SHORT), None), Step::MendedRanking);
    };
    on_gpu_two_passes_repeat_a_distrusted_sort: {
        let forced = with_step(Step::RepeatedRanking);
        assert_has(forced.sort_pairs(&even(SHORT), None), Step::MatchRanking);
        assert_has(forced.sort_pairs(&rough(SHORT), None), Step::MatchRanking);
    };
}
