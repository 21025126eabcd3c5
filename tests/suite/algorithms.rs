//! The algorithms around a sort, each against a plain iterator version.

mod elementwise;
mod finding;
mod folds;
mod fused;
mod grouping;
mod huge;
mod in_segments;
mod operators;
mod ordered;
mod queued;
mod rearranging;
mod refusals;
mod rounding;
mod runs_and_ranges;
mod segments;
mod sets;
mod sources;
mod top_k;

use crate::harness::Suite;
use crate::support::{Guarded, Item, POISON, each_capped};
use thrustle::{Executor, Result, Scratch, scratch_bytes};

pub(crate) fn register(suite: &mut Suite) {
    huge::register(suite);
    ordered::register(suite);
    top_k::register(suite);
    sets::register(suite);
    finding::register(suite);
    rearranging::register(suite);
    grouping::register(suite);
    in_segments::register(suite);
    folds::register(suite);
    rounding::register(suite);
    operators::register(suite);
    fused::register(suite);
    segments::register(suite);
    runs_and_ranges::register(suite);
    sources::register(suite);
    elementwise::register(suite);
    queued::register(suite);
    refusals::register(suite);
}

/// Around a word of marks, a warp's rows, the tiles of a merge and of a compaction, and the
/// host's blocks.
fn lengths() -> impl Iterator<Item = usize> {
    each_capped([0, 1, 2, 31, 64, 65, 511, 512, 513, 3840, 4097, 10_240, 65_536, 65_537, 200_003])
        .into_iter()
}

/// Makes `call` on poisoned scratch of just the size that it asks for.
#[track_caller]
pub(crate) fn measured<E: Executor, R>(
    executor: &mut E,
    call: &mut dyn FnMut(&mut E) -> Result<R>,
) -> R {
    let needed = scratch_bytes(executor, &mut *call).unwrap();
    let bytes = executor.upload(&vec![POISON; needed]).unwrap();
    let own = executor.replace_scratch(Scratch::fixed(bytes));
    let result = call(executor).unwrap();
    executor.replace_scratch(own);
    result
}

/// The items between guards, at an address that varies with their number.
pub(crate) fn guarded<E: Executor, T: Item>(executor: &mut E, items: &[T]) -> Guarded<E, T> {
    Guarded::new(executor, items, items.len() % 3, false)
}

pub(crate) fn output<E: Executor, T: Item>(executor: &mut E, len: usize) -> Guarded<E, T> {
    Guarded::output(executor, len, len % 2)
}

/// What an [`output`] of `len` items holds once `items` are written to its start.
fn padded<E: Executor, T: Item>(items: &[T], len: usize) -> Vec<T> {
    items.iter().copied().chain(std::iter::repeat(Guarded::<E, T>::poison())).take(len).collect()
}
