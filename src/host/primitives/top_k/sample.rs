//! Estimates, from a sample, a bound that a little more than `k` keys precede.

use super::heap::Heap;
use super::order::{Entry, StableOrder};
use crate::host::key::Encoder;
use crate::host::primitives::bits::hash_below;
use std::ops::Range;

/// The sample should hold at least this many of the first `k` keys.
const LEAST_SAMPLED_WINNERS: usize = 8;

/// The sample takes one key from each stride of this length.
fn stride(k: usize, len: usize) -> usize {
    (k / LEAST_SAMPLED_WINNERS).min(len.isqrt()).max(1)
}

/// The number of keys before a bound has a standard deviation of about this.
fn deviation(k: usize, len: usize) -> usize {
    k.saturating_mul(stride(k, len)).isqrt()
}

/// More keys than this hardly ever precede a [`bound`]. It grows with both arguments.
pub(super) fn most_before_bound(k: usize, len: usize) -> usize {
    k.saturating_add(10 * deviation(k, len))
}

/// Each `seed` draws another sample. There must be room for `k` entries, which is more than 32, and
/// more keys than [`most_before_bound`].
pub(super) fn bound<E: Encoder>(
    ranking: &StableOrder<'_, E>,
    room: &mut [Entry<E::Word>],
    keys: &Range<usize>,
    seed: u64,
) -> Entry<E::Word> {
    let (k, len) = (room.len(), keys.len());
    let stride = stride(k, len);
    // Three deviations past `k`, so that about one bound in a thousand is too early.
    let entries = &mut room[..(k + 3 * deviation(k, len)) / stride + 2];
    let mut sample = (0..len / stride).map(|index| {
        // A fixed place in each stride would see one phase of periodic keys.
        let jitter = hash_below(seed << 48 | index as u64, stride);
        ranking.entry(keys.start + index * stride + jitter)
    });
    entries.fill_with(|| sample.next().expect("the bound is within the sample"));
    let mut heap = Heap::new(ranking, entries);
    sample.for_each(|entry| heap.offer(entry));
    heap.last()
}
