//! Lengths at which 32-bit counts overflow.

use crate::harness::Suite;
use rand::prelude::*;
use thrustle::{Executor, Slice, sort};

/// The input repeats a random block of this length, a prime, so no tile lines up with it.
const PERIOD: usize = 1_000_003;

/// How much comes back at a time, which bounds the host memory that a check needs.
const CHUNK: usize = 1 << 24;

pub(crate) fn register(suite: &mut Suite) {
    on!(suite.gpu_taking(5): just_past_2_31);
    on!(suite.gpu_taking(9): just_below_2_32, just_past_2_32);
    on!(suite.host_on_request: just_past_2_31, just_below_2_32, just_past_2_32);
}

fn just_past_2_31(executor: &mut impl Executor) {
    sorts_bytes(executor, (1 << 31) + 42);
}

fn just_below_2_32(executor: &mut impl Executor) {
    sorts_bytes(executor, (1 << 32) - 1);
}

fn just_past_2_32(executor: &mut impl Executor) {
    sorts_bytes(executor, (1 << 32) + 42);
}

fn sorts_bytes(executor: &mut impl Executor, len: usize) {
    let mut block = vec![0u8; PERIOD];
    SmallRng::seed_from_u64(len as u64).fill_bytes(&mut block);
    let mut histogram = [0; 256];
    for (position, &key) in block.iter().enumerate() {
        histogram[usize::from(key)] += (len - position).div_ceil(PERIOD);
    }

    let mut keys = executor.upload(&block.repeat(len.div_ceil(PERIOD))[..len]).unwrap();
    sort(executor, &mut keys).unwrap();

    let mut run = 0..0;
    for (key, count) in (0..=u8::MAX).zip(histogram) {
        run = run.end..run.end + count;
        for start in run.clone().step_by(CHUNK) {
            let found = executor.download(&keys.slice(start..run.end.min(start + CHUNK))).unwrap();
            if found.iter().fold(0, |differences, found| differences | (found ^ key)) != 0 {
                let at = found.iter().position(|&found| found != key).unwrap();
                panic!("{len} u8 keys: [{}] is {}, but {run:?} holds {key}", start + at, found[at]);
            }
        }
    }
}
