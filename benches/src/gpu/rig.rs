//! The GPU, and what rows share so that they spend their time sorting and not allocating.

use crate::Result;
use std::collections::HashMap;
use thrustle::{DeviceSliceMut, DeviceVec, Element, Executor, Gpu};

/// A larger buffer is freed after its row, since several of them may not fit together.
const MOST_BYTES_KEPT: usize = 1 << 30;

pub(crate) struct Rig {
    pub(crate) gpu: Gpu,
    pub(crate) buffers: Buffers,
    /// The milliseconds of one copy, by the length and the sizes of a key and of a value.
    pub(crate) copies: HashMap<[usize; 3], f64>,
}

#[derive(Default)]
pub(crate) struct Buffers {
    pub(crate) keys: [Buffer; 2],
    pub(crate) values: [Buffer; 2],
    pub(crate) scratch: Buffer,
    pub(crate) checksums: Buffer,
}

/// An allocation that grows as needed.
#[derive(Default)]
pub(crate) struct Buffer(Option<DeviceVec<u8>>);

impl Rig {
    pub(crate) fn new() -> thrustle::Result<Self> {
        Ok(Self { gpu: Gpu::new(0)?, buffers: Buffers::default(), copies: HashMap::new() })
    }

    /// Runs a row. If memory is short, it frees what earlier rows kept and tries once more.
    pub(crate) fn run<R>(&mut self, row: impl Fn(&mut Self) -> Result<R>) -> Result<R> {
        let mut outcome = row(self);
        if is_out_of_memory(&outcome) {
            self.buffers = Buffers::default();
            outcome = row(self);
        }
        let Buffers { keys, values, scratch, .. } = &mut self.buffers;
        for Buffer(bytes) in keys.iter_mut().chain(values).chain([scratch]) {
            bytes.take_if(|bytes| bytes.len() > MOST_BYTES_KEPT);
        }
        outcome
    }
}

pub(crate) fn is_out_of_memory<R>(outcome: &Result<R>) -> bool {
    let error = outcome.as_ref().err().and_then(|error| error.downcast_ref());
    matches!(error, Some(thrustle::Error::OutOfMemory { .. }))
}

impl Buffer {
    /// `len` items, which hold whatever the last row left there.
    pub(crate) fn view<T: Element>(
        &mut self,
        gpu: &mut Gpu,
        len: usize,
    ) -> Result<DeviceSliceMut<'_, T>> {
        // Never nothing, so that the address is not null.
        let needed = (len * size_of::<T>()).max(1);
        let bytes = match self.0.take().filter(|bytes| bytes.len() >= needed) {
            Some(bytes) => bytes,
            None => gpu.zeros(needed)?,
        };
        let pointer = self.0.insert(bytes).as_mut_ptr().cast();
        // SAFETY: the allocation has room for the items, any bits are an `Element`, and the view
        // borrows `self` exclusively.
        Ok(unsafe { DeviceSliceMut::from_raw_parts(pointer, len) }?)
    }
}
