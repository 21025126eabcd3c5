//! Makes room on the stack, so that a call works in any thread.
//!
//! Each function runs its work on the calling thread: on that thread's own stack if enough of it is
//! left, or else on a temporary one.

/// As much as a Rust thread has by default. Only the pages that are touched take memory.
const TEMPORARY_BYTES: usize = 2 << 20;

/// For all work up to its next fork. Sorts keep their counters and write buffers on the stack, and
/// an unoptimised build takes over half of this.
#[inline]
pub(crate) fn with_ample_stack<R>(work: impl FnOnce() -> R) -> R {
    with_stack(768 << 10, work)
}

/// For one level of reading or writing a tree of lazy steps, which has buffers and calls a closure.
#[inline]
pub(crate) fn with_stack_for_step<R>(work: impl FnOnce() -> R) -> R {
    with_stack(256 << 10, work)
}

/// For one level of a walk that only builds or inspects such a tree.
#[inline]
pub(crate) fn with_stack_for_walk<R>(work: impl FnOnce() -> R) -> R {
    with_stack(16 << 10, work)
}

#[inline]
fn with_stack<R>(needed: usize, work: impl FnOnce() -> R) -> R {
    let (mut work, mut result) = (Some(work), None);
    run(needed, &mut || result = work.take().map(|work| work()));
    result.expect("the work has run once")
}

// Not inlined, so that the frames of `work` come after the check.
#[inline(never)]
fn run(needed: usize, work: &mut dyn FnMut()) {
    if stacker::remaining_stack().is_some_and(|left| left < needed) {
        stacker::grow(TEMPORARY_BYTES, work);
    } else {
        work();
    }
}
