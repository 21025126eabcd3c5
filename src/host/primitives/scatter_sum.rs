//! The passes of a [`ScatterSum`]: one finds each slot's peak magnitude, one for each limb adds the
//! values as integers, and the last adds the sums to their items.

use super::bits::hash_below;
use super::blocks::{ChunkBuffer, ChunkVec, as_slice, for_each_block, item, span_at};
use super::reading::{At, live_len, view};
use super::scatter_reduce::{BadIndex, NO_ITEM, combine_all, list_indices};
use crate::host::integers::Integers;
use crate::request::{Checked, Function, ScatterSum, SlotSum, Slots};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(super) fn run(request: &Checked<'_, ScatterSum<'_>>, slots: Slots) {
    let (ScatterSum { values, indices, arithmetic, .. }, items) = (&**request, request.items());
    let bad_index = BadIndex::new();
    // SAFETY: both inputs have `len` items, and each index in range has a slot in every array. The
    // functions have the types that the request checks. The peaks are only read after their pass.
    unsafe {
        let len = live_len(values).min(live_len(&indices.input));
        for_each_block(slots.bytes.len, &|_, block| {
            item(slots.bytes, block.start).write_bytes(0, block.len());
        });
        let keys: &[AtomicU64] = as_slice(slots.keys);
        let list_slots = |chunk: Range<usize>, listed: &mut ChunkVec<usize>| {
            list_indices(indices, items.len, &bad_index, chunk, listed);
            if !keys.is_empty() {
                let named = listed.iter_mut().filter(|index| **index != NO_ITEM);
                named.for_each(|index| *index = claim_slot(keys, *index));
            }
        };
        let apply =
            |function: Function<'_>, chunk, second: *const u8, results: &mut ChunkBuffer| {
                let mut buffer = ChunkBuffer::new();
                let values = view(values, At::Range(chunk), &mut buffer);
                let results = results.room(function.result, values.len);
                function.apply(&[values.pointer, second], values.len, results);
                span_at(results, values.len, function.result)
            };

        let magnitudes =
            |chunk: Range<usize>, listed: &mut ChunkVec<usize>, buffer: &mut ChunkBuffer| {
                list_slots(chunk.clone(), listed);
                apply(arithmetic.magnitude, chunk, std::ptr::null(), buffer)
            };
        combine_all(slots.peaks, len, &magnitudes, u64::max);
        for number in 0..arithmetic.limbs {
            let limbs = |chunk: Range<usize>,
                         listed: &mut ChunkVec<usize>,
                         buffer: &mut ChunkBuffer| {
                list_slots(chunk.clone(), listed);
                let peak = |slot| if slot == NO_ITEM { 0 } else { Integers(slots.peaks).get(slot) };
                let peaks = ChunkVec::from_iter(
                    listed.iter().map(|&slot| [peak(slot) as u32, number as u32]),
                );
                apply(arithmetic.limb, chunk, peaks.as_ptr().cast(), buffer)
            };
            combine_all(slots.limb(number), len, &limbs, u64::wrapping_add);
        }
        for_each_block(slots.peaks.len, &|_, block| finish(request, &slots, block));
    }
    bad_index.get().inspect(|failure| failure.record());
}

/// The slot of `index` in a hash table with linear probing, which must not be full. A key is its
/// index plus one, so that 0 stands for an empty slot.
fn claim_slot(keys: &[AtomicU64], index: usize) -> usize {
    let wanted = index as u64 + 1;
    let mut slot = hash_below(wanted, keys.len());
    loop {
        match keys[slot].try_update(Relaxed, Relaxed, |key| (key == 0).then_some(wanted)) {
            Err(other) if other != wanted => {
                slot = if slot + 1 < keys.len() { slot + 1 } else { 0 }
            }
            _ => return slot,
        }
    }
}

/// Adds the sums in `block` of the slots, which are complete, to their items.
unsafe fn finish(request: &ScatterSum<'_>, slots: &Slots, block: Range<usize>) {
    let (items, arithmetic) = (request.items(), &request.arithmetic);
    // SAFETY: a slot with a peak belongs to one item, and no other slot does. A word holds an item.
    unsafe {
        for slot in block.filter(|&slot| Integers(slots.peaks).get(slot) != 0) {
            let mut sum = SlotSum::default();
            sum[0] = Integers(slots.peaks).get(slot) as i64;
            for number in 0..arithmetic.limbs {
                sum[1 + number] = Integers(slots.limb(number)).get(slot) as i64;
            }
            let index = if slots.keys.len == 0 { slot } else { Integers(slots.keys).get(slot) - 1 };
            let (item, mut old) = (item(items, index), 0u64);
            let old = (&raw mut old).cast::<u8>();
            old.copy_from(item, items.item.size());
            arithmetic.finish.apply(&[old, sum.as_ptr().cast()], 1, item);
        }
    }
}
