//! `shapes/` and `scaling/`: how speed holds up across distributions and across lengths.

use super::baseline::{RADIX_U32_U32, RADIX_U64_U32};
use super::contest::{Contender, Contest, Entry, Memory};
use super::device::Input::{self, *};
use std::any::type_name;
use thrustle::{Element, Engine, RadixKey, Sort};

/// None is near a power of two. They fit in an H100's L2 cache, nearly do, and are far past it.
const LENGTHS: [usize; 3] = [1_234_567, 7_654_321, 87_654_321];

const INTEGERS: [Input; 10] = [
    Uniform,
    Zipf,
    OneHeavy,
    Clustered,
    Distinct256,
    AndOfThree,
    Timestamps,
    NearlySorted,
    SortedRuns,
    Reversed,
];
const FLOATS: [Input; 4] = [Normal, Exponential, UnitInterval, Prices];

pub(crate) fn rows() -> Vec<Entry> {
    let mut rows = Vec::new();
    add::<u32, u32>(&mut rows, &INTEGERS);
    add::<u64, u32>(&mut rows, &INTEGERS);
    add::<u32, ()>(&mut rows, &[Uniform, Zipf, OneHeavy, NearlySorted]);
    add::<u64, ()>(&mut rows, &[Uniform, Zipf, Clustered, Timestamps]);
    add::<i32, u32>(&mut rows, &[AroundZero]);
    add::<i64, u32>(&mut rows, &[AroundZero]);
    add::<f32, u32>(&mut rows, &FLOATS);
    add::<f64, u32>(&mut rows, &FLOATS);
    add_queued::<u64>(&mut rows, &INTEGERS);
    add_queued::<i64>(&mut rows, &[AroundZero]);
    add_queued::<f64>(&mut rows, &FLOATS);
    rows
}

fn add<K: RadixKey, V: Element>(rows: &mut Vec<Entry>, inputs: &[Input]) {
    let values = if size_of::<V>() == 0 { String::new() } else { format!("+{}", type_name::<V>()) };
    for (&input, len) in inputs.iter().flat_map(|input| LENGTHS.map(|len| (input, len))) {
        let contest = between_engines::<K, V>(len, input, Memory::Double);
        rows.push(contest.named(format!("shapes/{}{values} {input:?}", type_name::<K>())));
    }
}

/// A queued call reads no sample, and only on long arrays of 64-bit keys does it then leave CUB.
fn add_queued<K: RadixKey>(rows: &mut Vec<Entry>, inputs: &[Input]) {
    for &input in inputs {
        let contest = between_engines::<K, u32>(LENGTHS[2], input, Memory::DoubleQueued);
        rows.push(contest.named(format!("shapes/queued {}+u32 {input:?}", type_name::<K>())));
    }
}

/// `Engine::Auto` must never be much worse than `Engine::Cub`.
fn between_engines<K: RadixKey, V: Element>(
    len: usize,
    input: Input,
    memory: Memory,
) -> Contest<K, V> {
    let auto = Contender::Sort("thrustle", Sort::ascending(), memory);
    let cub = Contender::Sort("Engine::Cub", Sort::ascending().engine(Engine::Cub), memory);
    Contest::new(len, input, auto, cub).need_ratio(0.9)
}

/// The longest rows need 32 and 48 GiB of device memory.
pub(crate) fn scaling_rows() -> Vec<Entry> {
    let powers = (13..=24).chain([26, 28, 30, 31]).map(|power| 1 << power);
    let mut lengths: Vec<usize> = powers.chain([10 << 24]).collect();
    lengths.sort();
    let narrow = lengths.iter().map(|&len| {
        Contest::new(len, Uniform, Sort::ascending(), RADIX_U32_U32).named("scaling/u32+u32")
    });
    let wide = lengths.iter().map(|&len| {
        Contest::new(len, Uniform, Sort::ascending(), RADIX_U64_U32).named("scaling/u64+u32")
    });
    narrow.chain(wide).collect()
}
