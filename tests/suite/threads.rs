//! `Host` after a `fork`, and on small stacks. A failure here hangs or kills its process, so each
//! scene has one of its own.

mod calls;

use crate::exhaustion::play;
use crate::harness::Suite;
use calls::{every_call, largest_sorts};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use thrustle::{Host, sort};

pub(crate) const SCENES: [(&str, fn()); 9] = [
    ("fork after a sort", fork_after_a_sort),
    ("fork before the first call", fork_before_the_first_call),
    ("fork during sorts", fork_during_sorts),
    ("fork in a pool", fork_in_a_pool),
    ("fork with one thread", fork_with_one_thread),
    ("pool in a child", pool_in_a_child),
    ("small thread", small_thread),
    ("small pool", small_pool),
    ("barely ample pool", barely_ample_pool),
];

/// Enough for every call to use several threads.
const LONG: usize = 140_001;
const SMALL_STACK: usize = 64 << 10;
/// A child that has not ended by then is taken to hang.
const PATIENCE_SECONDS: u32 = 300;

pub(crate) fn register(suite: &mut Suite) {
    for (name, _) in SCENES {
        let test = move |_: &mut Host| play(name, &[("RAYON_NUM_THREADS", "3")]);
        suite.host(module_path!(), &name.replace(' ', "_"), test);
    }
}

fn in_child(work: impl FnOnce()) {
    let mut status = 0;
    // SAFETY: glibc's allocator works after a fork, and the child leaves without unwinding.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::alarm(PATIENCE_SECONDS);
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
            libc::_exit(outcome.is_err().into());
        }
        assert!(child > 0 && libc::waitpid(child, &mut status, 0) == child);
    }
    assert_eq!(status, 0, "the child has failed, or hung until its alarm");
}

fn sort_once() {
    // An odd factor permutes the numbers below a power of two.
    let mut keys =
        Vec::from_iter((0..1u32 << 18).map(|at| at.wrapping_mul(0x9e37_79b9) % (1 << 18)));
    sort(&mut Host::new(), &mut keys).unwrap();
    assert!(keys.into_iter().eq(0..1 << 18));
}

fn thread_count() -> usize {
    std::fs::read_dir("/proc/self/task").unwrap().count()
}

fn pool(threads: usize) -> ThreadPool {
    ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

fn fork_after_a_sort() {
    ThreadPoolBuilder::new().num_threads(2).build_global().unwrap();
    sort_once();
    in_child(|| {
        // This child still has one thread, but its global pool is dead all the same.
        in_child(sort_once);
        every_call(LONG);
        assert_eq!(thread_count(), 3, "the child's pool is as large as the parent's");
        in_child(sort_once);
    });
    sort_once();
}

fn fork_before_the_first_call() {
    assert_eq!((0..1000).into_par_iter().sum::<u32>(), 499_500);
    in_child(sort_once);
}

fn fork_during_sorts() {
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Relaxed) {
                sort_once();
            }
        });
        let outcome = std::panic::catch_unwind(|| (0..10).for_each(|_| in_child(sort_once)));
        is_done.store(true, Relaxed);
        assert!(outcome.is_ok());
    });
}

fn fork_in_a_pool() {
    pool(3).install(|| {
        sort_once();
        in_child(sort_once);
    });
}

/// As a daemon does.
fn fork_with_one_thread() {
    in_child(|| {
        ThreadPoolBuilder::new().num_threads(5).build_global().unwrap();
        sort_once();
        assert_eq!(thread_count(), 6, "the child's own global pool has sorted");
    });
}

fn pool_in_a_child() {
    sort_once();
    in_child(|| {
        let pool = pool(4);
        pool.install(sort_once);
        assert_eq!(thread_count(), 5, "the caller's pool has sorted");
    });
}

fn at_every_length() {
    [100, 5000, LONG].into_iter().for_each(every_call);
    largest_sorts();
}

fn small_thread() {
    let thread = std::thread::Builder::new().stack_size(SMALL_STACK).spawn(at_every_length);
    thread.unwrap().join().unwrap();
}

fn small_pool() {
    ThreadPoolBuilder::new().stack_size(SMALL_STACK).build().unwrap().install(at_every_length);
}

/// Its threads have just too much stack to be given another, so this tests that they need no more.
fn barely_ample_pool() {
    ThreadPoolBuilder::new().stack_size(820 << 10).build().unwrap().install(at_every_length);
}
