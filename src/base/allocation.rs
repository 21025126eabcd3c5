//! Host allocation that can fail.

use super::{Element, Error, Home, Result, Span};
use bytemuck::allocation::try_zeroed_vec;

pub(crate) fn zeros<T: Element>(len: usize) -> Result<Vec<T>> {
    let items = try_zeroed_vec(len).map_err(|()| out_of_memory::<T>(len))?;
    prefer_huge_pages(Span::new(items.as_ptr(), len, Home::Host));
    Ok(items)
}

/// With small pages, a sort or a copy into new memory spends much of its time on page faults and
/// TLB misses.
#[cfg(target_os = "linux")]
fn prefer_huge_pages(memory: Span) {
    const HUGE_PAGE: usize = 2 << 20;
    let skipped = memory.pointer.addr().wrapping_neg() % HUGE_PAGE;
    let bytes = memory.bytes().saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if bytes > 0 {
        // SAFETY: the pages are inside the allocation, and the advice leaves their contents alone.
        // If it is refused, they stay small.
        unsafe { libc::madvise(memory.pointer.add(skipped).cast(), bytes, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages(_: Span) {}

/// An empty `Vec` that can take `len` items.
pub(crate) fn room_for<T>(len: usize) -> Result<Vec<T>> {
    let mut room = Vec::new();
    room.try_reserve_exact(len).map_err(|_| out_of_memory::<T>(len))?;
    prefer_huge_pages(Span::new(room.as_ptr(), len, Home::Host));
    Ok(room)
}

pub(crate) fn copy_of<T: Element>(items: &[T]) -> Result<Vec<T>> {
    let mut copy = room_for(items.len())?;
    copy.extend_from_slice(items);
    Ok(copy)
}

fn out_of_memory<T>(len: usize) -> Error {
    Error::OutOfMemory { bytes: len.saturating_mul(size_of::<T>()) }
}
