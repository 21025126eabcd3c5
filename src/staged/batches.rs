//! Cuts a sort into batches that fit a budget, and lays out its memory.

use super::pipeline::SLOTS;
use crate::base::{Carver, Error, Result, Span};
use std::ops::Range;

/// For data that does not fit in one batch. The bus idles in one direction during the first and the
/// last batch, so many small batches beat the largest that fit.
const MIN_BATCHES: usize = 16;

/// Each merged batch takes a piece of every sorted one, so the work of finding and copying pieces
/// grows as the square of this.
const MAX_BATCHES: usize = 1024;

/// Nearly equal batches that cover some arrays.
pub(super) struct Batches<'a> {
    arrays: &'a [Span],
    /// The items in each batch. The last may have fewer.
    batch_len: usize,
    scratch_bytes: usize,
}

impl<'a> Batches<'a> {
    /// One batch if that fits both the user's `budget` and the `usable` device memory, or else the
    /// fewest from [`MIN_BATCHES`] up that do. `scratch_bytes` gives the scratch for sorting a
    /// batch of a given length. The arrays must not be empty.
    pub(super) fn within(
        budget: Option<usize>,
        usable: usize,
        arrays: &'a [Span],
        scratch_bytes: &dyn Fn(usize) -> Result<usize>,
    ) -> Result<Self> {
        let mut needed = usize::MAX;
        for count in std::iter::once(1).chain(MIN_BATCHES..=MAX_BATCHES) {
            let batch_len = arrays[0].len.div_ceil(count);
            let batches = Self { arrays, batch_len, scratch_bytes: scratch_bytes(batch_len)? };
            needed = needed.min(batches.device_bytes());
            if needed <= usable.min(budget.unwrap_or(usize::MAX)) {
                return Ok(batches);
            }
        }
        Err(match budget {
            Some(budget) if budget < needed => {
                let problem = format!("{budget} bytes are too few; allow at least {needed}");
                Error::invalid("budget", problem)
            }
            _ => Error::OutOfMemory { bytes: needed },
        })
    }

    pub(super) fn ranges(&self) -> Vec<Range<usize>> {
        let len = self.arrays[0].len;
        (0..len).step_by(self.batch_len).map(|at| at..len.min(at + self.batch_len)).collect()
    }

    pub(super) fn batch_bytes(&self) -> usize {
        self.arrays.iter().map(|array| array.item.size() * self.batch_len).sum()
    }

    pub(super) fn device_bytes(&self) -> usize {
        self.measure(|carver| drop(self.carve_slots(carver))).saturating_add(self.scratch_bytes)
    }

    /// Divides [`device_bytes`](Self::device_bytes) into slots that hold a batch each, and scratch.
    pub(super) fn on_device(&self, memory: Span) -> (Vec<Vec<Span>>, Span) {
        let mut slots = self.carve_slots(&mut self.aligned(Carver::new(memory.pointer)));
        slots.iter_mut().flatten().for_each(|array| array.home = memory.home);
        (slots, memory.slice(memory.len - self.scratch_bytes..))
    }

    pub(super) fn host_bytes(&self) -> usize {
        self.measure(|carver| drop(self.carve_arrays(carver, self.arrays[0].len)))
    }

    /// Divides [`host_bytes`](Self::host_bytes) into one more copy of the arrays.
    pub(super) fn on_host(&self, memory: Span) -> Vec<Span> {
        self.carve_arrays(&mut self.aligned(Carver::new(memory.pointer)), self.arrays[0].len)
    }

    fn carve_slots(&self, carver: &mut Carver) -> Vec<Vec<Span>> {
        let count = SLOTS.min(self.arrays[0].len.div_ceil(self.batch_len));
        (0..count).map(|_| self.carve_arrays(carver, self.batch_len)).collect()
    }

    fn carve_arrays(&self, carver: &mut Carver, len: usize) -> Vec<Span> {
        self.arrays.iter().map(|&array| carver.take_like(Span { len, ..array })).collect()
    }

    fn measure(&self, carve: impl FnOnce(&mut Carver)) -> usize {
        let mut carver = self.aligned(Carver::measuring());
        carve(&mut carver);
        carver.needed()
    }

    fn aligned(&self, carver: Carver) -> Carver {
        self.arrays.iter().fold(carver, |carver, array| carver.aligned(array.item.align()))
    }
}
