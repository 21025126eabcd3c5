//! Prevents stack overflow on threads with small stacks. Work that finds too little stack left
//! switches to a spare one, in the same thread.

use std::cell::Cell;

/// Enough for any task, up to its next fork. The sorts keep counters and write buffers on the
/// stack.
const AMPLE_BYTES: usize = 768 << 10;
/// For one level of reading or writing a tree of lazy steps, which has buffers and calls a closure.
const STEP_BYTES: usize = 256 << 10;
/// For one level of a walk that only builds or inspects such a tree.
const WALK_BYTES: usize = 16 << 10;

/// The lowest and the highest address of a stack.
type Bounds = [usize; 2];
const NOT_LOOKED_UP: Bounds = [0, 0];
const UNLIMITED: Bounds = [0, usize::MAX];

thread_local! {
    /// The bounds of the stack that this thread is running on.
    static BOUNDS: Cell<Bounds> = const { Cell::new(NOT_LOOKED_UP) };
}

#[inline]
pub(crate) fn with_ample_stack<R>(work: impl FnOnce() -> R) -> R {
    with_stack(AMPLE_BYTES, work)
}

#[inline]
pub(crate) fn with_stack_for_walk<R>(work: impl FnOnce() -> R) -> R {
    with_stack(WALK_BYTES, work)
}

/// If this is `true`, the lazy step must call itself again inside [`with_ample_stack`]. Steps are
/// so short that always going through that closure would slow them.
#[inline]
pub(crate) fn lacks_stack_for_step() -> bool {
    !has_room(STEP_BYTES)
}

/// An unknown stack, such as that of a caller's coroutine, counts as having no room.
#[inline]
fn has_room(bytes: usize) -> bool {
    let ([low, high], local) = (BOUNDS.get(), 0u8);
    (low + bytes..high).contains(&(&raw const local).addr())
}

#[inline]
fn with_stack<R>(bytes: usize, work: impl FnOnce() -> R) -> R {
    let (mut work, mut result) = (Some(work), None);
    run(bytes, &mut || result = work.take().map(|work| work()));
    result.expect("the work has run once")
}

// Not inlined, so that the frames of `work` come after the check.
#[inline(never)]
fn run(bytes: usize, work: &mut dyn FnMut()) {
    if BOUNDS.get() == NOT_LOOKED_UP {
        BOUNDS.set(platform::bounds_of_thread());
    }
    if has_room(bytes) { work() } else { platform::on_spare_stack(work) }
}

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)))]
mod platform {
    use super::{BOUNDS, Bounds, UNLIMITED};
    use corosensei::stack::{DefaultStack, Stack};
    use std::cell::RefCell;
    use std::mem::MaybeUninit;

    /// As much as a Rust thread has by default. Only the pages that are touched take memory.
    const SPARE_BYTES: usize = 2 << 20;
    /// An empty range, so all work moves to a spare stack.
    const UNKNOWN: Bounds = [1, 1];

    thread_local! {
        /// Unused spare stacks. They are kept, since mapping one takes fifty times as long as a
        /// short sort.
        static IDLE: RefCell<Vec<DefaultStack>> = const { RefCell::new(Vec::new()) };
    }

    pub(super) fn bounds_of_thread() -> Bounds {
        let (mut attributes, mut low, mut size) = (MaybeUninit::uninit(), std::ptr::null_mut(), 0);
        // SAFETY: the outputs are live, and the attributes are used only once they are set.
        unsafe {
            if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
                return UNKNOWN;
            }
            let status = libc::pthread_attr_getstack(attributes.as_ptr(), &mut low, &mut size);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
            if status == 0 { [low.addr(), low.addr() + size] } else { UNKNOWN }
        }
    }

    pub(super) fn on_spare_stack(work: &mut dyn FnMut()) {
        let _restore = scopeguard::guard(BOUNDS.get(), |bounds| BOUNDS.set(bounds));
        let idle = IDLE.try_with(|idle| idle.borrow_mut().pop()).ok().flatten();
        let Ok(mut stack) = idle.map_or_else(|| DefaultStack::new(SPARE_BYTES), Ok) else {
            // There is no memory for a spare stack, so risk the current one.
            BOUNDS.set(UNLIMITED);
            return work();
        };
        BOUNDS.set([stack.limit().get(), stack.base().get()]);
        corosensei::on_stack(&mut stack, work);
        _ = IDLE.try_with(|idle| idle.borrow_mut().push(stack));
    }
}

/// Elsewhere work stays on the thread's own stack.
#[cfg(not(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64"),
    not(miri)
)))]
mod platform {
    pub(super) fn bounds_of_thread() -> super::Bounds {
        super::UNLIMITED
    }

    pub(super) fn on_spare_stack(work: &mut dyn FnMut()) {
        work();
    }
}
