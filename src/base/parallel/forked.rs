//! Notices a `fork`, which copies rayon's pools but none of their threads.
//!
//! The handlers are registered when the program or library is loaded, since the application may start
//! the global pool and fork before its first call here. They neither allocate nor lock.

use super::pool::Pool;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::cell::UnsafeCell;
use std::os::unix::fs::MetadataExt;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{OnceLock, mpsc};
use std::time::Duration;

/// How long a forked process waits for its first new thread.
const START_TIMEOUT: Duration = Duration::from_secs(2);

/// Whether this process, or one that it was forked from, has forked while it had other threads.
static FORKS_WITH_THREADS: AtomicBool = AtomicBool::new(false);
/// In the child of such a fork, the thread that called `fork`. Otherwise 0.
static FORKING_THREAD: AtomicUsize = AtomicUsize::new(0);
/// The pool that replaces the global one. It starts on first use after each such fork.
static REPLACEMENT: PoolCell = PoolCell(UnsafeCell::new(OnceLock::new()));

struct PoolCell(UnsafeCell<OnceLock<Option<ThreadPool>>>);

// SAFETY: the `OnceLock` is `Sync`, and is replaced only while the process has one thread.
unsafe impl Sync for PoolCell {}

#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = register_handlers;

extern "C" fn register_handlers() {
    // SAFETY: the handlers may run at any fork, and libc drops them if this library is unloaded.
    unsafe { libc::pthread_atfork(Some(before_fork), None, Some(in_child)) };
}

/// A parent with one thread has no pool to lose, so a daemon can still set up the global one.
extern "C" fn before_fork() {
    // This directory's link count is 2 plus the number of threads.
    if !std::fs::metadata("/proc/self/task").is_ok_and(|tasks| tasks.nlink() == 3) {
        FORKS_WITH_THREADS.store(true, Relaxed);
    }
}

extern "C" fn in_child() {
    if FORKS_WITH_THREADS.load(Relaxed) {
        FORKING_THREAD.store(this_thread(), Relaxed);
        // SAFETY: this is the only thread. It is inside `fork`, so it is not starting the pool or
        // waiting for it. The old pool must leak, since its locks may be held.
        unsafe { REPLACEMENT.0.get().write(OnceLock::new()) }
    }
}

fn this_thread() -> usize {
    // SAFETY: the call has no conditions.
    unsafe { libc::pthread_self() as usize }
}

/// Whether this process was forked from one with other threads, which may have been rayon's.
pub(super) fn has_lost_threads() -> bool {
    FORKING_THREAD.load(Relaxed) != 0
}

/// Chooses the pool in a process that [has lost threads](has_lost_threads). `threads` is the size
/// of the replacement, if one must be started.
pub(super) fn choose_pool(is_worker: bool, threads: usize) -> Pool {
    if is_worker {
        // A worker that forks is the only one left of its pool.
        let is_alone = FORKING_THREAD.load(Relaxed) == this_thread();
        return if is_alone { Pool::Missing } else { Pool::Current };
    }
    // SAFETY: only `in_child` writes the cell.
    let pool = unsafe { &*REPLACEMENT.0.get() }.get_or_init(|| start_replacement(threads));
    pool.as_ref().map_or(Pool::Missing, Pool::Replacement)
}

fn start_replacement(threads: usize) -> Option<ThreadPool> {
    let pool = ThreadPoolBuilder::new().num_threads(threads).build().ok()?;
    // A thread takes a lock in std as it starts or ends. If that lock was held at the fork, no new
    // thread can ever run, so test the pool with a timeout.
    let (sender, receiver) = mpsc::channel();
    pool.spawn(move || _ = sender.send(()));
    receiver.recv_timeout(START_TIMEOUT).ok().map(|()| pool)
}
