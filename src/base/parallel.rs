//! The only calls into rayon. They take `dyn` closures, so rayon is compiled once and not once for
//! each key type.

use super::failure;
use std::error::Error;
use std::ops::Range;
use std::sync::LazyLock;

/// Work on fewer items than this stays on one thread: it takes about as long as waking another.
pub(crate) const GRAIN: usize = 1 << 14;

/// Whether there is a pool. Where the global one cannot start its threads, rayon would panic, so
/// the calling thread does all the work.
fn has_pool() -> bool {
    // Only a failure to start a thread has a source. The other error is that the pool exists.
    static HAS_GLOBAL: LazyLock<bool> = LazyLock::new(|| {
        rayon::ThreadPoolBuilder::new().build_global().err().is_none_or(|it| it.source().is_none())
    });
    rayon::current_thread_index().is_some() || *HAS_GLOBAL
}

pub(crate) fn threads() -> usize {
    if has_pool() { rayon::current_num_threads() } else { 1 }
}

/// Runs both, on two threads if together they handle enough `items`.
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
    if has_pool() {
        // Taken, since this thread may run the tasks of other callers while it waits.
        let earlier = failure::take();
        let failure_of = |task| failure::apart(earlier, task).1;
        let (of_first, of_second) = rayon::join(|| failure_of(first), || failure_of(second));
        of_first.or(of_second).inspect(|failure| failure.record());
    } else {
        first();
        second();
    }
}

/// Runs `here` on this thread, and meanwhile `elsewhere` in the pool.
pub(crate) fn alongside<R>(elsewhere: &mut (dyn FnMut() + Send), here: impl FnOnce() -> R) -> R {
    if !has_pool() {
        elsewhere();
        return here();
    }
    rayon::in_place_scope(|scope| {
        scope.spawn(|_| elsewhere());
        here()
    })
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
    // Blocks are streamed through, which takes a fraction of the time that sorting them does.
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

/// The first of `range` for which `holds` fails, if it holds for a prefix; always within
/// `range.start..=range.end`.
pub(crate) fn partition_point(mut range: Range<usize>, holds: impl Fn(usize) -> bool) -> usize {
    while !range.is_empty() {
        let (before, after) = halves(range);
        range = if holds(after.start) { after.start + 1..after.end } else { before };
    }
    range.start
}
