//! Runs raw requests on `Host` against std's stable sort, on fixed scratch of the planned size.

mod columns;
mod comparators;
mod memory;
mod moves;
mod short;

use super::Host;
use crate::base::{Buffer, Error, HasScalar, Home, Span};
use crate::executor::{Executor, Scratch};
use crate::request::{
    Backend, Engine, Offsets, Order, Permutation, RawSegments, SortRequest, Target,
};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use std::alloc::Layout;
use std::cmp::Ordering;
use std::ops::Range;

fn seeded(seed: usize) -> SmallRng {
    SmallRng::seed_from_u64(seed as u64)
}

fn span_of<T>(items: &mut [T]) -> Span {
    Span::new(items.as_mut_ptr().cast_const(), items.len(), Home::Host)
}

/// Rows of bytes, aligned for any scalar, with a second half.
#[derive(Clone)]
struct Array {
    halves: [Vec<u128>; 2],
    len: usize,
    width: usize,
}

impl Array {
    fn new(bytes: &[u8], width: usize) -> Self {
        let mut words = vec![u128::MAX; bytes.len().div_ceil(16)];
        let spare = words.clone();
        bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
        Self { halves: [words, spare], len: bytes.len() / width, width }
    }

    fn random(rng: &mut SmallRng, len: usize, width: usize) -> Self {
        let mut bytes = vec![0; len * width];
        rng.fill(&mut bytes[..]);
        Self::new(&bytes, width)
    }

    fn row(&self, half: usize, index: usize) -> &[u8] {
        &bytemuck::cast_slice(&self.halves[half])[index * self.width..][..self.width]
    }

    fn span(&mut self, half: usize) -> Span {
        let item = Layout::from_size_align(self.width, 1).unwrap();
        Span { len: self.len, item, ..span_of(&mut self.halves[half]) }
    }
}

/// Flat, uniform, or listed with gaps and lengths of every magnitude.
fn random_ranges(rng: &mut SmallRng, len: usize) -> (Vec<Range<usize>>, Option<usize>) {
    let any_length = |rng: &mut SmallRng| {
        let shift = rng.random_range(0..=len.ilog2());
        rng.random_range(0..=len >> shift)
    };
    let uniform = match rng.random_range(0..4) {
        0 | 1 => Some(usize::MAX),
        2 => Some(any_length(rng).max(1)),
        _ => None,
    };
    let (mut ranges, mut start) = (Vec::new(), 0);
    while start < len {
        let end = start + uniform.unwrap_or_else(|| any_length(rng)).min(len - start);
        if uniform.is_some() || rng.random_ratio(3, 4) {
            ranges.push(start..end);
        }
        start = end;
    }
    (ranges, uniform)
}

/// Runs `request` on exactly the planned scratch, after seeing one byte less refused.
fn run_on_planned_scratch(request: &SortRequest<'_>) -> crate::base::Flips {
    let mut host = Host::new();
    let planned = host.plan_sort(request).unwrap().scratch_bytes();
    let mut run = |bytes| {
        host.replace_scratch(Scratch::fixed(vec![0xa5; bytes]));
        // SAFETY: the request's spans are of arrays that the test does not touch meanwhile.
        unsafe { host.run_sort(request) }
    };
    if let Some(less) = planned.checked_sub(1) {
        assert!(
            matches!(run(less), Err(Error::ScratchTooSmall { needed, .. }) if needed == planned)
        );
    }
    run(planned).unwrap()
}

/// Sorts `keys` with a random choice of segments, values, double buffers or indices.
/// `compare` takes two positions. `with_order` gets the keys' span, and passes their order to its
/// callback.
fn check_sort(
    rng: &mut SmallRng,
    keys: Array,
    compare: impl Fn(usize, usize) -> Ordering,
    with_order: impl FnOnce(Span, &mut dyn FnMut(Order<'_>)),
) {
    let len = keys.len;
    let (ranges, uniform) = random_ranges(rng, len);
    let mut expected: Vec<usize> = (0..len).collect();
    for range in &ranges {
        expected[range.clone()].sort_by(|&a, &b| compare(a, b));
    }
    let (mut begins, mut ends): (Vec<_>, Vec<_>) = ranges.iter().map(|r| (r.start, r.end)).unzip();
    let offsets =
        Offsets { begins: span_of(&mut begins), ends: span_of(&mut ends), scalar: usize::SCALAR };
    let segments = match uniform {
        Some(usize::MAX) => None,
        Some(length) => Some(RawSegments::Uniform(length)),
        None => Some(RawSegments::Listed { offsets, summary: None }),
    };

    let shapes: [&[usize]; 7] = [&[], &[], &[4], &[8], &[12], &[1, 40, 2], &[3; 8]];
    let widths = shapes[rng.random_range(0..shapes.len())];
    let mut arrays = vec![keys];
    arrays.extend(widths.iter().map(|&width| Array::random(rng, len, width)));
    let before = arrays.clone();
    let doubled = [0.0, 0.5, 1.0][rng.random_range(0..3)];
    let buffer = |array: &mut Array| Buffer {
        current: array.span(0),
        alternate: rng.random_bool(doubled).then(|| array.span(1)),
    };
    let buffers: Vec<_> = arrays.iter_mut().map(buffer).collect();
    let (mut narrow, mut wide) = (vec![0u32; len], vec![0u64; len]);
    let target = match rng.random_range(0..8) {
        0 => Target::permutation(Permutation { span: span_of(&mut narrow), row: None }),
        1 => Target::permutation(Permutation { span: span_of(&mut wide), row: None }),
        _ => Target::Arrays(&buffers),
    };

    let mut flips = None;
    with_order(buffers[0].current, &mut |order| {
        let request = SortRequest { len, order, target, segments, engine: Engine::Auto };
        flips = Some(run_on_planned_scratch(&request));
    });
    if let Target::Outputs { .. } = target {
        let found =
            narrow.iter().zip(&wide).map(|(&narrow, &wide)| narrow as usize + wide as usize);
        assert!(found.eq(expected), "indices of {len} keys");
        return assert!(arrays[0].halves == before[0].halves, "the keys changed");
    }
    for (number, (after, before)) in arrays.iter().zip(&before).enumerate() {
        let half = usize::from(flips.unwrap().has(number));
        let wrong = (0..len).find(|&at| after.row(half, at) != before.row(0, expected[at]));
        assert_eq!(wrong, None, "array {number} of {len} items, with values {widths:?}");
    }
}
