//! Seeded random trees of sources and sinks, given to a random algorithm. A model on plain vectors
//! says what each call writes, or that it fails.

mod calls;
mod terms;

use crate::harness::Suite;
use crate::support::seeded;
use thrustle::{Executor, Host};

/// On a GPU each tree is compiled, so the batches are small, and run side by side.
const BATCHES: usize = 8;

pub(crate) fn register(suite: &mut Suite) {
    on_both_for_each!(suite, 0..BATCHES => each_call_once);
    on!(suite.host: many_more_trees);
}

fn each_call_once(e: &mut impl Executor, batch: usize) {
    for call in 0..calls::COUNT {
        calls::check(e, call, &mut seeded((batch, call)));
    }
}

fn many_more_trees(host: &mut Host) {
    for call in 0..calls::COUNT {
        let trees = BATCHES..BATCHES + 60;
        let failed = trees.filter(|&batch| calls::check(host, call, &mut seeded((batch, call))));
        assert!((5..55).contains(&failed.count()), "call {call} tests too little of one outcome");
    }
}
