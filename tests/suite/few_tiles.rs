//! Each route on just a few tiles: the part of the suite that racecheck takes in half a minute.

use crate::comparators::by_remainder;
use crate::fields::by_three_ints;
use crate::harness::Suite;
use crate::records::rows;
use crate::support::{Case, Distribution, FEW_TILES, Form, Mix, Order, Partition};
use thrustle::Gpu;

pub(crate) fn register(suite: &mut Suite) {
    on!(suite.gpu: merges::flat, merges::segmented, records, cub);
    for mix in Mix::ALL {
        suite.gpu(module_path!(), &format!("segments::{mix:?}"), move |gpu| segments(gpu, mix));
    }
    for keys in Distribution::ALL {
        suite.gpu(module_path!(), &format!("flat::{keys:?}"), move |gpu| flat(gpu, keys));
    }
}

fn flat(gpu: &mut Gpu, keys: Distribution) {
    Case::flat(&Order::<u64>::ascending().auto_only(), keys, FEW_TILES).check_pairs::<u32>(gpu);
    Case::flat(&Order::<f32>::ascending().auto_only(), keys, FEW_TILES).check_keys(gpu);
    let (order, len) = (Order::<i32>::ascending().auto_only(), 2 * FEW_TILES);
    Case::flat(&order, keys, len).check_keys(gpu);
    // As a listed segment, it is sorted beside the sorts on chip.
    let listed = Partition::Listed(vec![0..1, 1..len], Form::RangesI32);
    Case::drawn(&order, &listed, keys, len).check_keys(gpu);
}

fn segments(gpu: &mut Gpu, mix: Mix) {
    let order = Order::<u32>::ascending().auto_only();
    let partition = mix.partition(FEW_TILES, Form::RangesI32);
    for keys in [Distribution::Tied, Distribution::LogUniform] {
        Case::drawn(&order, &partition, keys, FEW_TILES).check_pairs::<u32>(gpu);
    }
}

fn records(gpu: &mut Gpu) {
    Case::new(&by_three_ints(), &Partition::Whole, "mixed", rows(FEW_TILES)).check_all(gpu);
}

fn cub(gpu: &mut Gpu) {
    for partition in [Partition::Whole, Partition::Uniform(5000)] {
        let order = Order::<u16>::ascending();
        Case::drawn(&order, &partition, Distribution::Tied, FEW_TILES).check_pairs::<u32>(gpu);
    }
}

mod merges {
    use super::*;

    /// Two passes of merges.
    const LEN: usize = 40_009;

    pub(super) fn flat(gpu: &mut Gpu) {
        Case::flat(&by_remainder(1000), Distribution::Uniform, LEN).check_pairs::<u32>(gpu);
    }

    pub(super) fn segmented(gpu: &mut Gpu) {
        let partition = Mix::GiantAmongTiny.partition(LEN, Form::RangesI32);
        Case::drawn(&by_remainder(1000), &partition, Distribution::Uniform, LEN).check_keys(gpu);
    }
}
