//! Reads whether keys are in order, without moving any.

use super::less::{Less, with_less};
use super::segments::Batch;
use crate::base::parallel;
use crate::base::{Order, RawSegments, Span};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

fn key(keys: Span, position: usize) -> *const u8 {
    keys.pointer.wrapping_add(position * keys.item.size())
}

/// Whether the key at position `first` goes strictly before the one at `second`.
///
/// # Safety
/// `keys` must be live on the host, of the type that `order` was bound to, and have both positions.
pub(crate) unsafe fn precedes(order: Order<'_>, keys: Span, first: usize, second: usize) -> bool {
    // SAFETY: the caller's promise.
    unsafe { order.less(key(keys, first), key(keys, second)) }
}

/// # Safety
/// As for [`precedes`], and the segments must be checked.
pub(crate) unsafe fn is_sorted(
    order: Order<'_>,
    span: Span,
    segments: Option<RawSegments>,
) -> bool {
    let is_sorted = AtomicBool::new(true);
    // SAFETY: the caller's promise, and a key precedes each of these.
    let any_descends = |mut followers: Range<usize>| unsafe {
        with_less!(order, |by| followers.any(|at| by.less(key(span, at), key(span, at - 1))))
    };
    let check = |followers| {
        if is_sorted.load(Relaxed) && any_descends(followers) {
            is_sorted.store(false, Relaxed);
        }
    };
    // SAFETY: the caller's promise.
    unsafe { Batch::whole(segments, span.len) }.split(&|batch| {
        for segment in batch.segments().filter(|segment| segment.len() > 1) {
            parallel::for_each_block(segment.start + 1..segment.end, &check);
        }
    });
    is_sorted.into_inner()
}
