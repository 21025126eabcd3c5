//! Memory with its type erased, as the back ends see it.

use super::{Error, Result};
use std::alloc::Layout;
use std::fmt;
use std::ops::Range;

/// The address space that a pointer belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Home {
    Host,
    Device(usize),
    /// Managed memory and empty views, which any GPU can use.
    AnyDevice,
    /// cudarc memory whose pending work could not be waited for. Every call refuses it.
    #[cfg_attr(not(feature = "cudarc"), allow(dead_code))]
    Unordered,
}

impl fmt::Display for Home {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Host => write!(formatter, "the host"),
            Self::Device(device) => write!(formatter, "GPU {device}"),
            Self::AnyDevice | Self::Unordered => write!(formatter, "a GPU"),
        }
    }
}

impl Home {
    /// Returns an error unless an executor at `self` can use memory at `memory`.
    pub(crate) fn admit(self, argument: &'static str, memory: Home) -> Result<()> {
        if memory == self || (memory == Self::AnyDevice && self != Self::Host) {
            return Ok(());
        }
        if memory == Self::Unordered {
            let problem = "its cudarc stream has failed or is capturing a graph; in a capture, use \
                           `Gpu::from_cudarc` and `Gpu::enqueue`, with cudarc's event tracking off";
            return Err(Error::invalid(argument, problem));
        }
        let problem = format!("it is on {memory} and the call runs on {self}; make it there");
        Err(Error::invalid(argument, problem))
    }
}

/// `len` consecutive items.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub(crate) pointer: *mut u8,
    pub(crate) len: usize,
    pub(crate) item: Layout,
    pub(crate) home: Home,
}

// SAFETY: a span is only an address. Whoever reads through it answers for that in `unsafe` code.
unsafe impl Send for Span {}
// SAFETY: as above.
unsafe impl Sync for Span {}

impl Span {
    pub(crate) fn new<T>(pointer: *const T, len: usize, home: Home) -> Self {
        Self { pointer: pointer.cast_mut().cast(), len, item: Layout::new::<T>(), home }
    }

    /// A span with no memory behind it, for planning.
    pub(crate) fn unplaced(len: usize, item: Layout) -> Self {
        Self { pointer: std::ptr::null_mut(), len, item, home: Home::AnyDevice }
    }

    /// Saturates, since a planned length may be anything.
    pub(crate) fn bytes(self) -> usize {
        self.len.saturating_mul(self.item.size())
    }

    /// The pointer as an integer, which is how it is passed to C++.
    pub(crate) fn address(self) -> usize {
        self.pointer.addr()
    }

    /// The same shape at another address.
    pub(crate) fn at(self, pointer: *mut u8) -> Self {
        Self { pointer, ..self }
    }

    /// Panics if `range` is out of bounds, with std's message.
    #[track_caller]
    pub(crate) fn slice(self, range: impl std::ops::RangeBounds<usize>) -> Self {
        // A slice of units has no memory, and lets std check the range.
        const UNITS: &[()] = &[(); usize::MAX];
        let (start, end) = (range.start_bound().cloned(), range.end_bound().cloned());
        let units = &UNITS[..self.len];
        let len = units[(start, end)].len();
        let skipped = self.len - units[(start, std::ops::Bound::Unbounded)].len();
        Self { pointer: self.pointer.wrapping_add(skipped * self.item.size()), len, ..self }
    }

    /// Reinterprets the bytes as `U`s. Fails if their size or alignment does not fit.
    pub(crate) fn as_items_of<U>(self) -> Result<Self> {
        let (bytes, name) = (self.bytes(), std::any::type_name::<U>());
        let (size, alignment) = (size_of::<U>(), align_of::<U>());
        let problem = if bytes == 0 {
            return Ok(Self::new(std::ptr::dangling::<U>(), 0, self.home));
        } else if !bytes.is_multiple_of(size) {
            format!("its {bytes} bytes are no multiple of the {size} in a `{name}`; view fewer")
        } else if !self.address().is_multiple_of(alignment) {
            format!(
                "a `{name}` cannot start at {:p}; start at a multiple of {alignment}",
                self.pointer
            )
        } else {
            return Ok(Self::new(self.pointer.cast::<U>(), bytes / size, self.home));
        };
        Err(Error::invalid("slice", problem))
    }

    fn addresses(self) -> Range<usize> {
        self.pointer.addr()..self.pointer.addr().saturating_add(self.bytes())
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        let (first, second) = (self.addresses(), other.addresses());
        first.start.max(second.start) < first.end.min(second.end)
    }
}

/// An array to reorder, and the other half of it if the caller gave a double buffer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Buffer {
    pub(crate) current: Span,
    pub(crate) alternate: Option<Span>,
}

impl Buffer {
    pub(crate) fn single(current: Span) -> Self {
        Self { current, alternate: None }
    }

    /// With its halves swapped, if it has two.
    pub(crate) fn flipped(self) -> Self {
        self.alternate.map_or(self, |current| Self { current, alternate: Some(self.current) })
    }
}

/// Which buffers of a request ended up in their alternate half: bit `i` stands for buffer `i`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Flips(u16);

impl Flips {
    pub(crate) fn set(&mut self, buffer: usize) {
        self.0 |= 1 << buffer;
    }

    /// Drops buffer 0, and renumbers the rest from 0.
    pub(crate) fn without_first(self) -> Self {
        Self(self.0 >> 1)
    }

    pub(crate) fn has(self, buffer: usize) -> bool {
        self.0 >> buffer & 1 == 1
    }
}
