//! A long flat sort that both CUB and the partition sort can take. Which is faster depends on the
//! keys, so a call that may wait looks at a sample first.

use super::Route;
use super::cub::Cub;
use super::key_words::{encode, key_words};
use super::partition::Partition;
use super::partition_layout::Tiling;
use super::sample::{SAMPLES, Spread, spread};
use crate::base::{Carver, Column, Flips, Home, Order, Result, SortRequest, Span};
use crate::ffi::checked;
use crate::ffi::kernels::{self, Indices};
use crate::gpu::checks::read;
use crate::gpu::{Limits, Queue};
use std::ops::Range;

/// Below this, the partition sort's one launch beats CUB's several on any keys.
const SHORTEST_FOR_CUB: usize = 1 << 20;
/// Work is items times their bytes times CUB's passes. This is 0.4 ms of CUB's, of which a sample's
/// 40 microseconds are a tenth.
const LEAST_WORK_TO_SAMPLE: usize = 3 << 27;
/// From here a sample costs under 3%, and the fixed costs of the partition sort's levels no longer
/// outweigh a small gain.
const MUCH_WORK: usize = 3 << 29;
/// The partition sort takes about as long as this many of CUB's passes, on even keys.
const PASSES_OF_PARTITION: usize = 3;
/// And at most this many on any but rough keys.
const PASSES_OF_PARTITION_WHEN_CLUMPED: usize = 7;

pub(super) struct Sampled;

#[derive(Clone, Copy, PartialEq)]
enum Choice {
    Partition,
    Cub,
}

impl Choice {
    fn route(self) -> &'static dyn Route {
        match self {
            Self::Partition => &Partition,
            Self::Cub => &Cub,
        }
    }
}

fn passes(bits: &Range<u32>) -> usize {
    bits.len().div_ceil(8)
}

/// The dearest keys on which the partition sort is still the faster.
fn dearest_for_partition(limits: &Limits, request: &SortRequest<'_>) -> Option<Spread> {
    let passes = passes(&request.columns()[0].bits);
    let work = request.len * request.item_bytes() * passes;
    if request.len < SHORTEST_FOR_CUB {
        return (passes >= PASSES_OF_PARTITION).then_some(Spread::Rough);
    }
    if passes >= PASSES_OF_PARTITION_WHEN_CLUMPED {
        let dearest = if work < MUCH_WORK { Spread::Smooth } else { Spread::Clumped };
        return (work >= LEAST_WORK_TO_SAMPLE).then_some(dearest);
    }
    if passes <= PASSES_OF_PARTITION || work < MUCH_WORK {
        None
    } else if request.len > Tiling::new(limits, request, request.len).longest_in_two_levels() {
        Some(Spread::Sorted)
    } else if request.arrays().len() > 1 {
        // Moving the values hides the cost of dearer digits.
        Some(Spread::Smooth)
    } else {
        Some(Spread::Even)
    }
}

/// The choice for keys that have not been seen, and whether a sample could change it.
fn unseen_choice(limits: &Limits, request: &SortRequest<'_>) -> (Choice, bool) {
    match dearest_for_partition(limits, request) {
        None => (Choice::Cub, false),
        Some(Spread::Rough) => (Choice::Partition, false),
        Some(Spread::Clumped) => (Choice::Partition, true),
        Some(_) => (Choice::Cub, true),
    }
}

/// From the lowest set bit to the highest, and at least one.
fn span_of(bits: u64) -> Range<u32> {
    if bits == 0 { 0..1 } else { bits.trailing_zeros()..bits.ilog2() + 1 }
}

/// # Safety
/// The keys must be live, and the scratch must have room for the sample.
unsafe fn draw_sample(
    queue: &Queue,
    key: &Column,
    len: usize,
    mut scratch: Carver,
) -> Result<[u64; SAMPLES]> {
    let words = Span::new(scratch.take::<u64>(SAMPLES), SAMPLES, Home::AnyDevice);
    let mut word = key_words(std::slice::from_ref(key)).remove(0);
    // Odd, so that rows of a power of two are not all sampled in one column.
    word.parts[0].stride *= (len / SAMPLES - 1) | 1;
    // SAFETY: the caller's promise, and the last sample is before `len`.
    unsafe {
        encode(queue, &word, Indices::SEQUENCE, words)?;
        read(queue, words)
    }
}

/// The bits that count in which any two keys differ.
///
/// # Safety
/// As for [`draw_sample`].
unsafe fn varying_bits(
    queue: &Queue,
    key: &Column,
    len: usize,
    mut scratch: Carver,
) -> Result<Range<u32>> {
    let found = Span::new(scratch.take::<u64>(1), 1, Home::AnyDevice);
    let (keys, bytes) = (key.array.address(), key.scalar.bytes);
    // SAFETY: the caller's promise.
    let varying: u64 = unsafe {
        queue.zero(found)?;
        checked!(kernels::find_varying_bits(keys, bytes, len, found.address(), queue.stream()))?;
        read(queue, found)?
    };
    let counted = u64::MAX >> (64 - key.bits.len()) << key.bits.start;
    Ok(span_of(varying & counted))
}

impl Route for Sampled {
    fn describe(&self, limits: &Limits, request: &SortRequest<'_>) -> String {
        let (choice, is_sampled) = unseen_choice(limits, request);
        if !is_sampled {
            return choice.route().describe(limits, request);
        }
        let (partition, cub) = (Partition.describe(limits, request), Cub.describe(limits, request));
        let queued = if choice == Choice::Partition { "first" } else { "second" };
        format!(
            "as a sample of the keys suggests, [{partition}] or [{cub}]; the {queued} if queued"
        )
    }

    fn measure(
        &self,
        limits: &Limits,
        request: &SortRequest<'_>,
        scratch: &mut Carver,
    ) -> Result<()> {
        let mut for_cub = scratch.clone();
        Cub.measure(limits, request, &mut for_cub)?;
        if passes(&request.columns()[0].bits) >= PASSES_OF_PARTITION {
            Partition.measure(limits, request, scratch)?;
        }
        scratch.cover(&for_cub);
        Ok(())
    }

    fn prepare(&self, queue: &Queue, request: &SortRequest<'_>) -> Result<()> {
        Cub.prepare(queue, request).and_then(|()| Partition.prepare(queue, request))
    }

    unsafe fn launch(
        &self,
        queue: &Queue,
        request: &SortRequest<'_>,
        scratch: Carver,
    ) -> Result<Flips> {
        let limits = &queue.limits;
        let (mut choice, is_sampled) = unseen_choice(limits, request);
        let mut key = [request.columns()[0].clone()];
        if is_sampled && !queue.enqueuing {
            // SAFETY: the caller's promise. At these lengths either route's scratch holds a sample.
            let mut words = unsafe { draw_sample(queue, &key[0], request.len, scratch.clone()) }?;
            let sampled_bits = span_of(words.iter().fold(0, |bits, word| bits | (word ^ words[0])));
            let spread = spread(&mut words);
            let suits_partition = Some(spread) <= dearest_for_partition(limits, request);
            choice = if suits_partition { Choice::Partition } else { Choice::Cub };

            // Equal floats may differ in their bits, so only integers are narrowed.
            let is_narrow = |bits: &Range<u32>| passes(bits) <= PASSES_OF_PARTITION;
            if spread != Spread::Sorted
                && key[0].scalar.infinity().is_none()
                && is_narrow(&sampled_bits)
            {
                // SAFETY: as above.
                let bits = unsafe { varying_bits(queue, &key[0], request.len, scratch.clone()) }?;
                if is_narrow(&bits) {
                    (choice, key[0].bits) = (Choice::Cub, bits);
                }
            }
        }
        let request = SortRequest { order: Order::Columns(&key), ..*request };
        // SAFETY: the caller's promise. CUB needs no more scratch for fewer bits.
        unsafe { choice.route().launch(queue, &request, scratch) }
    }
}
