//! Cargo's job slots. Each compiler that runs holds one, so `cargo -j N` never runs more than N.

use jobserver::{Acquired, Client, HelperThread};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};
use std::{env, iter};

/// nvcc cannot be given more threads once it has started, so a few more slots are worth a wait.
const PATIENCE: Duration = Duration::from_secs(1);

/// Permits one compiler to run, until it is dropped.
pub(super) enum Slot {
    /// The one that Cargo started this build script with. It goes back into the queue.
    Own(Sender<Option<Acquired>>),
    Borrowed {
        _token: Acquired,
    },
}

impl Drop for Slot {
    fn drop(&mut self) {
        if let Self::Own(queue) = self {
            // This fails only when no more slots are wanted.
            let _ = queue.send(None);
        }
    }
}

pub(super) struct Slots {
    /// The N of `cargo -j N`. Other crates' jobs hold some of those.
    pub(super) limit: usize,
    /// The free slots: tokens from the jobserver, and `None` for the build script's own.
    free: Receiver<Option<Acquired>>,
    queue: Sender<Option<Acquired>>,
    jobserver: HelperThread,
    /// Tokens that were requested, and have not been taken from `free`.
    pending: usize,
}

impl Slots {
    pub(super) fn new() -> Self {
        let limit =
            env::var("NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok()).unwrap_or(1).max(1);
        // SAFETY: the descriptors that Cargo names are inherited, and nothing here closes them.
        let client = unsafe { Client::from_env() }
            .unwrap_or_else(|| Client::new(limit - 1).expect("a jobserver needs only a pipe"));
        let (queue, free) = mpsc::channel();
        queue.send(None).expect("the receiver is alive");
        let tokens = queue.clone();
        // If the jobserver fails, the build goes on in its own slot.
        let jobserver = client.into_helper_thread(move |token| {
            if let Ok(token) = token {
                let _ = tokens.send(Some(token));
            }
        });
        Self { limit, free, queue, jobserver: jobserver.expect("a thread must start"), pending: 0 }
    }

    /// Waits for one slot, and briefly for the rest of `wanted`. To wait for them all could
    /// deadlock with another build script that does the same.
    pub(super) fn take(&mut self, wanted: usize) -> Vec<Slot> {
        let mut taken = Vec::from_iter(self.free.try_iter().take(wanted));
        let ready = taken.iter().flatten().count();
        while self.pending - ready < wanted - taken.len() {
            self.jobserver.request_token();
            self.pending += 1;
        }
        if taken.is_empty() {
            taken.push(self.free.recv().expect("`queue` is alive"));
        }
        let deadline = Instant::now() + PATIENCE;
        let next = || self.free.recv_timeout(deadline.duration_since(Instant::now())).ok();
        taken.extend(iter::from_fn(next).take(wanted - taken.len()));
        self.pending -= taken.iter().flatten().count();
        let slot = |token| match token {
            Some(_token) => Slot::Borrowed { _token },
            None => Slot::Own(self.queue.clone()),
        };
        taken.into_iter().map(slot).collect()
    }
}
