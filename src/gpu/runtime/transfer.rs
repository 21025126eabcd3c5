//! Uploads and downloads.
//!
//! CUDA copies ordinary host memory on one thread, at a fraction of the speed of the bus. So a
//! large copy is spread over threads that each have pinned buffers.

use super::raw_pointer::is_pinned;
use crate::base::{Home, Result, Span};
use crate::gpu::{Gpu, PinnedLinks, Transfer};
use std::sync::Mutex;
use std::thread;

/// A shorter copy takes about as long as starting the threads would.
const LEAST_SPREAD_BYTES: usize = 16 << 20;

/// Large enough to hide the cost of a CUDA call. The buffers are kept, so they are no larger.
const PIECE_BYTES: usize = 1 << 20;

pub(in crate::gpu) fn name(to: Span) -> &'static str {
    if to.home == Home::Host { "download" } else { "upload" }
}

impl Gpu {
    /// Copies between the host and the device, after the work on the stream, and waits.
    ///
    /// # Safety
    /// The spans must be live and of one shape, and nothing else may touch `to`.
    pub(in crate::gpu) unsafe fn transfer(&mut self, from: Span, to: Span) -> Result<()> {
        let is_download = to.home == Home::Host;
        let (host, device) = if is_download { (to, from) } else { (from, to) };
        // This call also waits for the stream, which the links' own streams would not.
        let is_spread = from.bytes() >= LEAST_SPREAD_BYTES
            && !self.queue.waiting_call(name(to), || is_pinned(host))?;
        if is_spread && self.links.is_none() {
            let cores = thread::available_parallelism().map_or(1, usize::from);
            // With no pinned memory to be had, CUDA's own copy still serves.
            self.links = PinnedLinks::new(self, cores.min(PinnedLinks::MOST), PIECE_BYTES).ok();
        }
        // SAFETY: the caller's promise. `self` is borrowed exclusively, and so are its links.
        unsafe {
            match self.links.as_ref().filter(|_| is_spread) {
                Some(links) => spread(links, Transfer { host, device }, is_download),
                None => self.queue.waiting_call(name(to), || self.queue.copy(from, to.pointer)),
            }
        }
    }
}

/// The threads are not rayon's. A caller that holds a lock for which rayon's threads are waiting,
/// as on a shared `Gpu`, would wait for ever.
///
/// # Safety
/// As for [`Gpu::transfer`], and nothing else may use the links.
unsafe fn spread(links: &PinnedLinks, whole: Transfer, is_download: bool) -> Result<()> {
    let unclaimed = Mutex::new(whole.pieces(PIECE_BYTES));
    let work = &|link| {
        let claims = std::iter::from_fn(|| unclaimed.lock().ok()?.next());
        // SAFETY: this thread alone has the link, and the pieces that it claims.
        unsafe { if is_download { links.receive(link, claims) } else { links.send(link, claims) } }
    };
    thread::scope(|scope| {
        // If a thread cannot start, the others take its share.
        let start = |link| thread::Builder::new().spawn_scoped(scope, move || work(link)).ok();
        let helpers = Vec::from_iter((1..links.count()).map_while(start));
        let outcomes = helpers.into_iter().map(|helper| helper.join().expect("no copy panics"));
        outcomes.fold(work(0), Result::and)
    })
}
