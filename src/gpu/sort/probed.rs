//! A long flat sort that both CUB and our sorts can take. Which is faster depends on the
//! keys, so a call that may wait looks at a sample first.

use super::Sorter;
use super::key_words::{encode, key_words};
use super::partition_layout::Tiling;
use super::routing::crossovers;
use super::sample::{SAMPLES, spread};
use super::two_pass;
use crate::base::{Carver, Column, Flips, Home, Order, Result, SortRequest, Span};
use crate::ffi::checked;
use crate::ffi::kernels::{self, Indices};
use crate::gpu::checks::read;
use crate::gpu::tuning::{Route, Spread};
use crate::gpu::{Limits, Queue};
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

/// The partition sort takes about as long as this many of CUB's passes, on even keys.
const PASSES_OF_PARTITION: usize = 3;

pub(super) struct Probed;

fn passes(bits: &Range<u32>) -> usize {
    bits.len().div_ceil(8)
}

/// The roughest keys on which the partition sort is still the faster.
fn roughest_for_partition(limits: &Limits, request: &SortRequest<'_>) -> Spread {
    let roughest = crossovers(limits, request).partition.map_or(Spread::Sorted, |(_, it)| it);
    let in_two_levels = Tiling::new(limits, request).longest_in_two_levels();
    // A third level outweighs any small gain.
    if roughest < Spread::Clumped && request.len > in_two_levels {
        Spread::Sorted
    } else {
        roughest
    }
}

/// The route for keys that a call cannot look at.
fn unseen_route(limits: &Limits, request: &SortRequest<'_>) -> Route {
    route_for(limits, request, Spread::Clumped)
}

fn possible_routes(limits: &Limits, request: &SortRequest<'_>) -> [Route; 3] {
    [Spread::Sorted, Spread::Even, Spread::Rough].map(|spread| route_for(limits, request, spread))
}

fn route_for(limits: &Limits, request: &SortRequest<'_>, spread: Spread) -> Route {
    if spread > roughest_for_partition(limits, request) {
        Route::Cub
    } else if spread > Spread::Sorted
        && request.len <= limits.tuning.two_pass_against_partition
        && two_pass::takes(limits, request)
    {
        Route::TwoPass
    } else {
        Route::Partition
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
    // One at random in each equal stretch, so that no period in the keys can hide from the sample.
    let (random, stretch) = (RandomState::new().hash_one(len) as usize | 1, len / SAMPLES);
    let jitter = |index: usize| (index * index).wrapping_mul(random) >> u32::BITS;
    let positions: [usize; SAMPLES] =
        std::array::from_fn(|index| index * stretch + ((jitter(index) * stretch) >> u32::BITS));
    let [order, words] =
        [(); 2].map(|()| Span::new(scratch.take::<u64>(SAMPLES), SAMPLES, Home::AnyDevice));
    let word = key_words(std::slice::from_ref(key)).remove(0);
    // SAFETY: the positions are below `len`. CUDA copies pageable memory before it returns.
    unsafe {
        queue.copy(Span::new(positions.as_ptr(), SAMPLES, Home::Host), order.pointer)?;
        encode(queue, &word, Indices::unsigned(order), words)?;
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

impl Sorter for Probed {
    fn describe(&self, limits: &Limits, request: &SortRequest<'_>) -> String {
        let describe = |route: Route| route.sorter().describe(limits, request);
        let (ours, cub) =
            (describe(route_for(limits, request, Spread::Even)), describe(Route::Cub));
        let queued = if unseen_route(limits, request) == Route::Cub { "second" } else { "first" };
        format!("as a sample of the keys suggests, [{ours}] or [{cub}]; the {queued} if queued")
    }

    fn measure(
        &self,
        limits: &Limits,
        request: &SortRequest<'_>,
        scratch: &mut Carver,
    ) -> Result<()> {
        let start = scratch.clone();
        possible_routes(limits, request).into_iter().try_for_each(|route| {
            let mut own = start.clone();
            route.sorter().measure(limits, request, &mut own)?;
            scratch.cover(&own);
            Ok(())
        })
    }

    fn prepare(&self, queue: &Queue, request: &SortRequest<'_>) -> Result<()> {
        let routes = possible_routes(&queue.limits, request);
        routes.into_iter().try_for_each(|route| route.sorter().prepare(queue, request))
    }

    unsafe fn launch(
        &self,
        queue: &Queue,
        request: &SortRequest<'_>,
        scratch: Carver,
    ) -> Result<Flips> {
        let limits = &queue.limits;
        let mut route = unseen_route(limits, request);
        let mut key = [request.columns()[0].clone()];
        if !queue.enqueuing {
            // SAFETY: the caller's promise. At these lengths either route's scratch holds a sample.
            let mut words = unsafe { draw_sample(queue, &key[0], request.len, scratch.clone()) }?;
            let sampled_bits = span_of(words.iter().fold(0, |bits, word| bits | (word ^ words[0])));
            let spread = spread(&mut words);
            route = route_for(limits, request, spread);

            // Equal floats may differ in their bits, so only integers are narrowed.
            let is_narrow = |bits: &Range<u32>| passes(bits) <= PASSES_OF_PARTITION;
            if spread != Spread::Sorted
                && key[0].scalar.infinity().is_none()
                && is_narrow(&sampled_bits)
            {
                // SAFETY: as above.
                let bits = unsafe { varying_bits(queue, &key[0], request.len, scratch.clone()) }?;
                if is_narrow(&bits) {
                    (route, key[0].bits) = (Route::Cub, bits);
                }
            }
        }
        let request = SortRequest { order: Order::Columns(&key), ..*request };
        // SAFETY: the caller's promise. CUB needs no more scratch for fewer bits.
        unsafe { route.launch(queue, &request, scratch) }
    }
}
