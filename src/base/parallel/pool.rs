//! Chooses the threads that a call runs on.

use rayon::{ThreadPool, ThreadPoolBuilder};
use std::error::Error;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The size of the global pool, once a call has used it. Until then 0, which means rayon's default.
static GLOBAL_THREADS: AtomicUsize = AtomicUsize::new(0);

pub(super) enum Pool {
    /// The pool that this thread is a worker of, or else the global one.
    Current,
    /// Our own pool, in a forked process, where the global pool's threads may no longer exist.
    #[cfg_attr(any(not(target_os = "linux"), miri), expect(dead_code))]
    Replacement(&'static ThreadPool),
    /// The calling thread does all the work.
    Missing,
}

impl Pool {
    pub(super) fn choose() -> Self {
        let is_worker = rayon::current_thread_index().is_some();
        #[cfg(all(target_os = "linux", not(miri)))]
        if super::forked::has_lost_threads() {
            return super::forked::choose_pool(is_worker, GLOBAL_THREADS.load(Relaxed));
        }
        if is_worker || has_global() { Self::Current } else { Self::Missing }
    }
}

/// Starts the global pool if needed, and says whether that worked. If its threads cannot start,
/// rayon panics at each use.
fn has_global() -> bool {
    static HAS_GLOBAL: LazyLock<bool> = LazyLock::new(|| {
        // Only a failure to start a thread has a source. The other error is that the pool exists.
        let exists =
            ThreadPoolBuilder::new().build_global().err().is_none_or(|it| it.source().is_none());
        if exists {
            GLOBAL_THREADS.store(rayon::current_num_threads(), Relaxed);
        }
        exists
    });
    *HAS_GLOBAL
}
