//! Keys built to make the sorts on chip take each of their steps.

use super::Route;
use super::forcing::{Forced, keys, on_gpu};
use crate::ffi::on_chip::KernelStep as Step;
use crate::gpu::runtime::Limits;
use crate::{Gpu, RadixKey};
use rand::Rng;

/// Whole rows, of each length below.
const LEN: usize = 30 << 10;

/// Sorts the keys in rows, within each card's limits, and asserts that just those steps were taken.
#[track_caller]
fn assert_takes<K: RadixKey + Ord>(keys: &[K], row: usize, steps: &[Step]) {
    for card in [None, Some(&Limits::T4)] {
        let taken = Forced { card, ..Forced::to(Route::OnChip) }.sort_pairs(keys, Some(row));
        assert_eq!(taken, steps.iter().map(|step| 1 << step.repr).sum(), "rows of {row}");
    }
}

/// For steps that depend on the luck of a sample.
#[track_caller]
fn assert_some_take<K: RadixKey + Ord>(keys: &[K], row: usize, step: Step) {
    let taken = Forced::to(Route::OnChip).sort_pairs(keys, Some(row));
    assert_ne!(taken & 1 << step.repr, 0, "{step:?} in rows of {row}");
}

on_gpu! {
    on_gpu_close_keys_take_one_round_of_the_network: {
        let close = keys(LEN, |random, _| u64::MAX / 3 + random.random_range(0..60_000));
        [5, 256, 1024].into_iter().for_each(|row| assert_takes(&close, row, &[]));
    };
    on_gpu_a_few_ties_are_swapped: {
        // The keys of each pair differ only in a bit that no tag has room for.
        let pairs = keys(LEN, |_, position| ((position as u64 / 2 % 128) << 57) + 1 - position as u64 % 2);
        let few = Vec::from_iter(pairs.iter().enumerate().map(|(at, key)| key & !u64::from(at % 32 > 1)));
        assert_takes(&few, 256, &[Step::SwappedTies]);
        assert_takes(&pairs, 256, &[Step::DigitRounds]);
    };
    on_gpu_a_long_run_of_ties_takes_more_rounds: {
        let run = keys(LEN, |_, position| match position as u32 % 1024 {
            slot @ 0..40 => 40 - slot,
            slot => slot << 22,
        });
        assert_takes(&run, 1024, &[Step::SwappedTies, Step::DigitRounds]);
    };
    on_gpu_a_sorted_tile_is_only_checked: {
        let mut keys = keys(LEN, |_, position| position as u32 / 50);
        assert_takes(&keys, 3072, &[Step::SortedTile]);
        // At the edge of a warp's items, where a sample is unlikely to look.
        keys[1024] -= 1;
        let taken = Forced::to(Route::OnChip).sort_pairs(&keys, Some(3072));
        assert_ne!(taken & !(1 << Step::SortedTile.repr), 0);
    };
    on_gpu_only_uneven_tiles_are_cut_into_classes: {
        let spread = keys(LEN, |_, position| !(position as u64) << 20);
        assert_some_take(&spread, 1536, Step::TaggedTile);
        let crowded = keys(LEN, |random, position| if position % 1024 == 0 { !0 } else { random.random_range(..1u64 << 40) });
        assert_takes(&crowded, 3072, &[Step::BinnedTile]);
    };
    on_gpu_tied_tags_are_mended_unless_they_are_many: {
        // So many neighbours differ only in bits that no tag has room for.
        for (tied, step) in [(2, Step::SwappedTies), (8, Step::SwappedTies), (40, Step::BinnedTile)] {
            let keys = keys(LEN, |_, position| match position as u64 % 1536 {
                slot if slot < tied => tied - slot,
                slot => (1536 - slot) << 50,
            });
            assert_some_take(&keys, 1536, step);
        }
    };
    on_gpu_a_narrow_range_or_a_few_keys_take_one_counting_sort: {
        for values in [2u32, 3, 200] {
            let narrow = keys(LEN, |random, _| 77 + (random.random_range(..values) << 9));
            assert_takes(&narrow, 3072, &[Step::DigitTile]);
        }
        let hours = keys(LEN, |random, _| 3600 * random.random_range(..12u64));
        assert_takes(&hours, 3072, &[Step::DigitTile]);
        // No sample is likely to have the one key of each row that shares a digit with others.
        let with_strays = keys(LEN, |_, position| hours[position] + u64::from(position % 3072 == 5));
        assert_takes(&with_strays, 3072, &[Step::BinnedTile]);
    };
    on_gpu_even_bins_hold_repeated_keys: {
        let shared = Gpu::new(0).unwrap().queue.limits.shared_for_one_block;
        for (copies, row) in [(9, 1536), (20, 3072), (33, 5120), (65, 6144), (129, 6144)] {
            // A T4's block holds under 5,120 pairs with 64-bit keys.
            let holds_row = row < 5120 || shared > Limits::T4.shared_for_one_block;
            let row = if holds_row { row } else { 3840 };
            // The first slots of a row have a run of copies, which can lie across any window's edge.
            let keys = keys(LEN, |_, position| match position % row < copies {
                true => (position / row + 1) as u64 * 0x0654_3210_fedc_ba98,
                false => (position as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15),
            });
            let narrow = Vec::from_iter(keys.iter().map(|key| (key >> 32) as u32));
            if holds_row {
                assert_some_take(&keys, row, if copies > 128 { Step::BinnedTile } else { Step::CrowdedTile });
            } else {
                Forced::to(Route::OnChip).sort_pairs(&keys, Some(row));
            }
            Forced::to(Route::OnChip).sort_pairs(&narrow, Some(row));
        }
    };
}
