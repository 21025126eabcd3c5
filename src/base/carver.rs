//! A bump allocator over scratch memory.

use super::{Home, Span};

/// Hands out aligned pieces of scratch. An algorithm runs the same layout code twice: on
/// [`Carver::measuring`] to learn the size that it needs, then on the real memory.
#[derive(Clone)]
pub(crate) struct Carver {
    start: *mut u8,
    used: usize,
    alignment: usize,
}

impl Carver {
    /// What CUB asks of its temporary storage, and a whole number of cache lines.
    const MIN_ALIGNMENT: usize = 256;

    pub(crate) fn new(start: *mut u8) -> Self {
        Self { start, used: 0, alignment: Self::MIN_ALIGNMENT }
    }

    pub(crate) fn measuring() -> Self {
        Self::new(std::ptr::null_mut())
    }

    /// The first `len` bytes of its memory.
    pub(crate) fn bytes(&self, len: usize, home: Home) -> Span {
        Span::new(self.start, len, home)
    }

    /// Aligns every piece to at least `alignment`. Call it before taking the first.
    pub(crate) fn aligned(self, alignment: usize) -> Self {
        Self { alignment: self.alignment.max(alignment), ..self }
    }

    pub(crate) fn take_bytes(&mut self, bytes: usize) -> *mut u8 {
        let padding = self.start.addr().wrapping_neg() % self.alignment;
        let piece = self.start.wrapping_add(padding).wrapping_add(self.used);
        let rounded = bytes.checked_next_multiple_of(self.alignment).unwrap_or(usize::MAX);
        self.used = self.used.saturating_add(rounded);
        piece
    }

    pub(crate) fn take<T>(&mut self, len: usize) -> *mut T {
        self.take_bytes(len.saturating_mul(size_of::<T>())).cast()
    }

    /// A piece with the shape of `span`.
    pub(crate) fn take_like(&mut self, span: Span) -> Span {
        span.at(self.take_bytes(span.bytes()))
    }

    /// Makes `needed` cover the pieces taken from `clone` too. The two carvers hand out the same
    /// bytes, so their pieces must be used at different times.
    pub(crate) fn cover(&mut self, clone: &Self) {
        self.used = self.used.max(clone.used);
    }

    /// The scratch size that holds every piece so far, however the scratch is aligned.
    pub(crate) fn needed(&self) -> usize {
        if self.used == 0 { 0 } else { self.used.saturating_add(self.alignment - 1) }
    }
}
