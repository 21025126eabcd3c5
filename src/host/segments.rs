//! Checks segments, and deals them out to threads in batches.

use super::integers::Integers;
use crate::base::Result;
use crate::base::parallel::{self, GRAIN};
use crate::request::{Offsets, RawSegments, SegmentSummary, check_segment};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// # Safety
/// The offsets must be live.
pub(super) unsafe fn summarize(offsets: Offsets) -> Result<SegmentSummary> {
    let segment = |index| {
        // SAFETY: only indices below the length of both arrays are passed.
        let offset = |array| unsafe { Integers(array).value(index, offsets.scalar) };
        offset(offsets.begins)..offset(offsets.ends)
    };
    let end_before = |index: usize| index.checked_sub(1).map_or(0, |last| segment(last).end);
    let saturate = |value: i128| usize::try_from(value).unwrap_or(usize::MAX);
    let has_gaps = AtomicBool::new(false);
    let longest_of = |mut block: Range<usize>| {
        block.try_fold(0, |longest, index| {
            let range = segment(index);
            let length = range.end - range.start;
            if range.start != end_before(index) && !has_gaps.load(Relaxed) {
                has_gaps.store(true, Relaxed);
            }
            check_segment(index, end_before(index), range).map(|()| length.max(longest))
        })
    };
    let (all, longest, has_fault) =
        (0..offsets.begins.len, AtomicUsize::new(0), AtomicBool::new(false));
    parallel::for_each_block(all.clone(), &|block| match longest_of(block) {
        Ok(length) => _ = longest.fetch_max(saturate(length), Relaxed),
        Err(_) => has_fault.store(true, Relaxed),
    });
    if has_fault.into_inner() {
        // One thread goes through them again, to report the first.
        longest_of(all.clone())?;
    }
    Ok(SegmentSummary {
        end: saturate(end_before(all.end)),
        longest: longest.into_inner(),
        has_gaps: has_gaps.into_inner(),
    })
}

/// Consecutive items that hold whole segments, and any gaps around them.
#[derive(Clone)]
pub(super) struct Batch {
    pub(super) items: Range<usize>,
    /// The indices of the batch's segments among `all`.
    pub(super) numbers: Range<usize>,
    all: RawSegments,
}

impl Batch {
    /// All `len` items of a request. Without segments, they are one.
    ///
    /// # Safety
    /// Listed segments must be valid for `len` items, and their offsets outlive the batch. A
    /// prefix's count must be live.
    pub(super) unsafe fn whole(segments: Option<RawSegments>, len: usize) -> Self {
        let all = segments.unwrap_or(RawSegments::Uniform(len));
        let RawSegments::Prefix(count) = all else {
            return Self { items: 0..len, numbers: 0..all.count(len), all };
        };
        // SAFETY: a checked count has one integer.
        let end = unsafe { Integers(count.span).value(0, count.scalar) }.clamp(0, len as i128);
        // A prefix is the first of uniform segments, and the rest are a gap.
        let all = RawSegments::Uniform(end.max(1) as usize);
        Self { items: 0..len, numbers: 0..usize::from(end > 0), all }
    }

    pub(super) fn is_gap(&self) -> bool {
        self.numbers.is_empty()
    }

    /// Whether `position` is in one of its segments.
    pub(super) fn covers(&self, position: usize) -> bool {
        let has_ended = |number| self.segment(number).end <= position;
        let next = parallel::partition_point(self.numbers.clone(), has_ended);
        next < self.numbers.end && self.segment(next).start <= position
    }

    pub(super) fn segments(&self) -> impl Iterator<Item = Range<usize>> {
        self.numbers.clone().map(|number| self.segment(number))
    }

    #[inline]
    pub(super) fn segment(&self, number: usize) -> Range<usize> {
        match self.all {
            RawSegments::Uniform(length) => {
                let start = number * length;
                start..start + length.min(self.items.end - start)
            }
            // SAFETY: the number is one of the list's, whose offsets are live and not negative.
            RawSegments::Listed { offsets, .. } => unsafe {
                Integers(offsets.begins).get(number)..Integers(offsets.ends).get(number)
            },
            RawSegments::Prefix(_) => unreachable!("`whole` has read the count"),
        }
    }

    /// Covers the items with disjoint batches, and runs each. A batch is small enough to stay in
    /// cache, or else is exactly one segment or one gap.
    pub(super) fn split(&self, run: &(dyn Fn(&Batch) + Sync)) {
        let Some((item, number)) = self.cut() else { return run(self) };
        let (items, numbers, all) = (&self.items, &self.numbers, self.all);
        let first = Self { items: items.start..item, numbers: numbers.start..number, all };
        let second = Self { items: item..items.end, numbers: number..numbers.end, all };
        parallel::join(items.len(), || first.split(run), || second.split(run));
    }

    /// The first item and the first segment of a second part, if the batch should be cut in two.
    fn cut(&self) -> Option<(usize, usize)> {
        if self.items.len() <= GRAIN {
            return None;
        }
        match self.numbers.len() {
            0 => None,
            1 => {
                let segment = self.segment(self.numbers.start);
                let before = (segment.start, self.numbers.start);
                let after = (segment.end, self.numbers.end);
                let inside = |&(item, _): &_| self.items.start < item && item < self.items.end;
                [before, after].into_iter().find(inside)
            }
            // Halving the count bounds the depth. Idle threads even out the sizes by stealing.
            count => {
                let number = self.numbers.start + count / 2;
                Some((self.segment(number).start, number))
            }
        }
    }
}
