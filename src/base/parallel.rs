//! The only calls into rayon. They take `dyn` closures, so rayon is compiled once and not once for
//! each key type.

#[cfg(all(target_os = "linux", not(miri)))]
mod forked;
mod pool;
mod stack;

pub(crate) use stack::{lacks_stack_for_step, with_ample_stack, with_stack_for_walk};

use super::failure;
use pool::Pool;
use std::ops::Range;

/// Work on fewer items than this stays on one thread: it takes about as long as waking another.
pub(crate) const GRAIN: usize = 1 << 14;

pub(crate) fn threads() -> usize {
    match Pool::choose() {
        Pool::Current => rayon::current_num_threads(),
        Pool::Replacement(pool) => pool.current_num_threads(),
        Pool::Missing => 1,
    }
}

/// Runs both closures, in parallel if the `items` that they handle together exceed [`GRAIN`].
#[inline]
pub(crate) fn join(items: usize, first: impl Fn() + Sync, second: impl Fn() + Sync) {
    if items > GRAIN {
        fork(&first, &second);
    } else {
        first();
        second();
    }
}

fn fork(first: &(dyn Fn() + Sync), second: &(dyn Fn() + Sync)) {
    // Clear this thread's failure: while it waits, rayon may run other callers' tasks on it.
    let earlier = failure::take();
    // Either task may be stolen by a thread with little stack left.
    let failure_of = |task| failure::with_inherited(earlier, || with_ample_stack(task)).1;
    let (first, second) = (|| failure_of(first), || failure_of(second));
    let (of_first, of_second) = match Pool::choose() {
        Pool::Current => rayon::join(first, second),
        Pool::Replacement(pool) => pool.join(first, second),
        Pool::Missing => (first(), second()),
    };
    of_first.or(of_second).inspect(|failure| failure.record());
}

/// Runs `here` on this thread, and meanwhile `elsewhere` in the pool.
pub(crate) fn alongside<'a, R>(
    elsewhere: &'a mut (dyn FnMut() + Send),
    here: impl FnOnce() -> R,
) -> R {
    let both = |scope: Option<&rayon::Scope<'a>>| {
        match scope {
            Some(scope) => scope.spawn(|_| with_ample_stack(elsewhere)),
            None => with_ample_stack(elsewhere),
        }
        here()
    };
    match Pool::choose() {
        Pool::Current => rayon::in_place_scope(|scope| both(Some(scope))),
        Pool::Replacement(pool) => pool.in_place_scope(|scope| both(Some(scope))),
        Pool::Missing => both(None),
    }
}

/// Runs each of `tasks`, which should be worth a thread each.
pub(crate) fn for_each(tasks: Range<usize>, run: &(dyn Fn(usize) + Sync)) {
    if tasks.len() <= 1 {
        return tasks.for_each(run);
    }
    let (first, second) = halves(tasks);
    fork(&|| for_each(first.clone(), run), &|| for_each(second.clone(), run));
}

/// Covers `items` with disjoint blocks of a few [`GRAIN`]s, and runs each.
pub(crate) fn for_each_block(items: Range<usize>, run: &(dyn Fn(Range<usize>) + Sync)) {
    // One pass over an item is much cheaper than sorting it, so a block is larger than `GRAIN`.
    let count = items.len().div_ceil(4 * GRAIN);
    for_each(0..count, &|index| run(share(&items, index, count)));
}

/// Part number `index` of `count` nearly equal parts of `items`.
pub(crate) fn share(items: &Range<usize>, index: usize, count: usize) -> Range<usize> {
    let (each, extra) = (items.len() / count, items.len() % count);
    let start = |index: usize| items.start + index * each + index.min(extra);
    start(index)..start(index + 1)
}

pub(crate) fn halves(range: Range<usize>) -> (Range<usize>, Range<usize>) {
    let middle = range.start + range.len() / 2;
    (range.start..middle, middle..range.end)
}

/// [`slice::partition_point`] over a range of integers. Whatever `holds` returns, the result is in
/// `range.start..=range.end`.
pub(crate) fn partition_point(mut range: Range<usize>, holds: impl Fn(usize) -> bool) -> usize {
    while !range.is_empty() {
        let (before, after) = halves(range);
        range = if holds(after.start) { after.start + 1..after.end } else { before };
    }
    range.start
}
