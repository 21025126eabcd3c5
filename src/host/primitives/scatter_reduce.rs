//! Combines values into items with atomics. A thread first combines what it can in a cache of its own.

use super::array::{BLOCK, Buffer, Few, chunks, item};
use super::reading::{At, live_len, positions, view};
use crate::base::primitives::{Checked, Operation, ScatterReduce, flips};
use crate::base::{Span, parallel};
use crate::host::integers::Integers;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

/// At 16 bytes each, they are about as many as a core's nearest cache holds.
const SLOTS: usize = 4096;

pub(super) fn run(request: &Checked<'_, ScatterReduce<'_>>) {
    match request.operation {
        Operation::Extreme { scalar, is_max } => {
            let [flip, flip_negative] = flips(scalar, is_max).map(|bits| bits as u64);
            let (sign, all) = (1 << (scalar.bits() - 1), u64::MAX >> (u64::BITS - scalar.bits()));
            let rank =
                |bits| (bits ^ flip ^ if bits & sign == 0 { 0 } else { flip_negative }) & all;
            combine_all(request, |a, b| if rank(b) < rank(a) { b } else { a });
        }
        _ => combine_all(request, u64::wrapping_add),
    }
}

fn combine_all(request: &ScatterReduce<'_>, combine: impl Fn(u64, u64) -> u64 + Sync) {
    let (ScatterReduce { values, indices, .. }, items) = (request, request.items());
    // SAFETY: both inputs have `len` items, the values are words, and only indices that are in range
    // enter the cache.
    unsafe {
        let len = live_len(values).min(live_len(&indices.input));
        let shares = len.div_ceil(BLOCK).min(2 * parallel::threads());
        parallel::for_each(0..shares, &|share| {
            let (mut cache, mut listed, mut buffer) =
                ([(usize::MAX, 0); SLOTS], Few::new(), Buffer::new());
            let evict = |(index, total)| {
                if index != usize::MAX {
                    update(items, index, |old| combine(old, total));
                }
            };
            for chunk in chunks(parallel::share(&(0..len), share, shares)) {
                if indices.scalar.bytes == 1 {
                    let bytes = view(&indices.input, At::Range(chunk.clone()), &mut buffer);
                    listed.clear();
                    listed.extend((0..bytes.len).map(|at| usize::from(*item(bytes, at))));
                } else {
                    positions(indices, At::Range(chunk.clone()), &mut listed);
                }
                let values = Integers(view(values, At::Range(chunk), &mut buffer));
                for (number, &index) in listed.iter().enumerate().filter(|(_, it)| **it < items.len)
                {
                    let (slot, value) =
                        (&mut cache[(index ^ (index / SLOTS)) % SLOTS], values.get(number) as u64);
                    if slot.0 == index {
                        slot.1 = combine(slot.1, value);
                    } else {
                        evict(std::mem::replace(slot, (index, value)));
                    }
                }
            }
            cache.into_iter().for_each(evict);
        });
    }
}

/// `index` must be one of `items`, which are aligned words that all threads change only here.
unsafe fn update(items: Span, index: usize, change: impl Fn(u64) -> u64) {
    let word = item(items, index);
    // SAFETY: this function's condition.
    unsafe {
        if items.item.size() == size_of::<u32>() {
            AtomicU32::from_ptr(word.cast())
                .update(Relaxed, Relaxed, |old| change(old.into()) as u32);
        } else {
            AtomicU64::from_ptr(word.cast()).update(Relaxed, Relaxed, change);
        }
    }
}
