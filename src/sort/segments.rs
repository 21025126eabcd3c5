//! [`Segments`]: ranges that are sorted apart from each other.

use crate::base::{Error, Index, Result};
use crate::executor::{Executor, Slice, scalar_of};
use crate::request::{
    Arguments, Backend, DeviceCount, Indices, Input, Listed, Offsets, RawSegments, SegmentSummary,
};
use std::marker::PhantomData;

/// Ranges of an array that are sorted apart from each other.
///
/// Segments may be empty and may leave gaps, but ascend without overlap. Offsets are checked once,
/// here, and stay borrowed so that they cannot change.
///
/// ```
/// use thrustle::{Host, Segments, Sort};
///
/// let mut host = Host::new();
/// let mut keys = [3u64, 1, 99, 98, 5, 4];
/// let segments = Segments::from_ranges(&mut host, &[0u32, 4], &[2u32, 6])?;
/// Sort::ascending().segments(segments).keys(&mut host, &mut keys)?;
/// assert_eq!(keys, [1, 3, 99, 98, 4, 5]);
/// # thrustle::Result::Ok(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Segments<'a> {
    raw: RawSegments,
    /// If the ranges may overlap or come in any order, the sum of their lengths.
    unordered_total: Option<usize>,
    offsets: PhantomData<&'a ()>,
}

impl<'a> Segments<'a> {
    /// The caller must borrow the offsets in `raw` for `'a`.
    fn new(raw: RawSegments) -> Self {
        Self { raw, unordered_total: None, offsets: PhantomData }
    }

    /// Consecutive segments of `length` items that cover the array; the last may be short. A call
    /// fails if `length` is 0.
    pub fn uniform(length: usize) -> Self {
        Self::new(RawSegments::Uniform(length))
    }

    /// One segment, `0..count[0]`. The items after it stay where they are.
    ///
    /// The count is read only when a call's kernels run, so earlier work on the stream or in a
    /// graph can make it. A negative count is 0, and one past the array is the array's length.
    ///
    /// A call fails if `count` is empty, or if its type cannot hold the length of the array.
    ///
    /// ```
    /// use thrustle::{Host, Segments, Sort};
    ///
    /// let (mut keys, count) = ([7u32, 5, 6, 1, 0], [3u32]);
    /// Sort::ascending().segments(Segments::prefix(&count)).keys(&mut Host::new(), &mut keys)?;
    /// assert_eq!(keys, [5, 6, 7, 1, 0]);
    /// # thrustle::Result::Ok(())
    /// ```
    pub fn prefix<I: Index>(count: &'a (impl Slice<Item = I> + ?Sized)) -> Self {
        let span = count.erased().slice(..count.len().min(1));
        Self::new(RawSegments::Prefix(DeviceCount { span, scalar: I::SCALAR }))
    }

    /// Segment `i` is `offsets[i]..offsets[i + 1]`.
    ///
    /// # Errors
    /// If an offset is negative, or smaller than the one before.
    pub fn from_offsets<E: Executor>(
        executor: &mut E,
        offsets: &'a (impl Slice<Executor = E, Item: Index> + ?Sized),
    ) -> Result<Self> {
        Self::check(executor, Offsets::consecutive(offsets.erased(), scalar_of(offsets)))
    }

    /// Segment `i` is `begins[i]..ends[i]`.
    ///
    /// # Errors
    /// If the lengths differ, or a range is negative or reversed, or begins before the previous
    /// one ends. For such ranges, `reduce_segments` takes `from_any_ranges`.
    pub fn from_ranges<E: Executor, I: Index>(
        executor: &mut E,
        begins: &'a (impl Slice<Executor = E, Item = I> + ?Sized),
        ends: &'a (impl Slice<Executor = E, Item = I> + ?Sized),
    ) -> Result<Self> {
        Self::check(executor, erase_ranges(begins, ends)?)
    }

    /// Like [`from_ranges`](Self::from_ranges), but the offsets are not checked, and are read only
    /// when a sort's kernels run. This suits offsets that are made inside a CUDA graph.
    ///
    /// # Errors
    /// If the lengths differ.
    ///
    /// # Safety
    /// Whenever a sort with these segments runs, the ranges must ascend from 0 without overlap,
    /// none may be reversed or end past the keys, and nothing may write to the offsets.
    pub unsafe fn from_ranges_unchecked<E: Executor, I: Index>(
        begins: &'a (impl Slice<Executor = E, Item = I> + ?Sized),
        ends: &'a (impl Slice<Executor = E, Item = I> + ?Sized),
    ) -> Result<Self> {
        Ok(Self::new(RawSegments::Listed { offsets: erase_ranges(begins, ends)?, summary: None }))
    }

    /// The caller borrows `offsets` for `'a`.
    fn check(executor: &mut dyn Backend, offsets: Offsets) -> Result<Self> {
        Arguments::default()
            .reads("offsets", offsets.begins)
            .reads("offsets", offsets.ends)
            .check(executor)?;
        // SAFETY: the offsets are borrowed, and checked to be the executor's.
        let summary = unsafe { executor.summarize_segments(offsets) }?;
        Ok(Self::new(RawSegments::Listed { offsets, summary: Some(summary) }))
    }

    /// [`prefix`](Self::prefix), for a count that is already erased. It must be an array.
    pub(super) fn prefix_of(count: &Indices<'a>) -> Self {
        let span = count.input.plain().expect("a count is in an array");
        Self::new(RawSegments::Prefix(DeviceCount { span, scalar: count.scalar }))
    }

    /// Like [`from_offsets`](Self::from_offsets), with no check.
    ///
    /// # Safety
    /// As for [`from_ranges_unchecked`](Self::from_ranges_unchecked), and the offsets must live for `'a`.
    #[cfg(feature = "algorithms")]
    pub(crate) unsafe fn trusted(offsets: Offsets) -> Self {
        Self::new(RawSegments::Listed { offsets, summary: None })
    }

    /// The caller borrows `offsets` for `'a`, and has checked that no range is negative or reversed.
    #[cfg(feature = "algorithms")]
    pub(crate) fn unordered(offsets: Offsets, end: usize, total: usize) -> Self {
        let summary = Some(SegmentSummary { end, longest: end, has_gaps: true });
        Self { unordered_total: Some(total), ..Self::new(RawSegments::Listed { offsets, summary }) }
    }

    /// If the ranges may come in any order: those, checked against the call, and their total length.
    #[cfg(feature = "algorithms")]
    pub(crate) fn checked_unordered(
        self,
        executor: &dyn Backend,
        len: usize,
    ) -> Result<Option<(Offsets, usize)>> {
        let (RawSegments::Listed { offsets, .. }, Some(total)) = (self.raw, self.unordered_total)
        else {
            return Ok(None);
        };
        Self::new(self.raw).checked(executor, len).map(|_| Some((offsets, total)))
    }

    /// The count, if this is a [`prefix`](Self::prefix).
    pub(super) fn count(self) -> Option<Indices<'a>> {
        let RawSegments::Prefix(DeviceCount { span, scalar }) = self.raw else { return None };
        // SAFETY: the count is borrowed for `'a`.
        Some(Indices { input: unsafe { Input::items("count", span) }, scalar })
    }

    /// Checks the segments against the call that uses them.
    pub(crate) fn checked(self, executor: &dyn Backend, len: usize) -> Result<RawSegments> {
        match self.raw {
            _ if self.unordered_total.is_some() => {
                let problem = "only `reduce_segments` takes ranges in any order; use `from_ranges`";
                Err(Error::invalid("segments", problem))
            }
            RawSegments::Uniform(0) => {
                Err(Error::invalid("segments", "the uniform length is 0; pass 1 or more"))
            }
            RawSegments::Listed { summary: Some(SegmentSummary { end, .. }), .. } if end > len => {
                let problem = format!("they end at {end}; pass ranges within 0..{len}");
                Err(Error::invalid("segments", problem))
            }
            RawSegments::Listed { offsets, .. } => {
                executor.home().admit("segments", offsets.begins.home).map(|()| self.raw)
            }
            RawSegments::Prefix(count) => {
                count.scalar.check_counts(count.span.len, len)?;
                executor.home().admit("count", count.span.home).map(|()| self.raw)
            }
            RawSegments::Uniform(_) => Ok(self.raw),
        }
    }
}

impl Listed for Segments<'_> {
    fn list(&self, arguments: &mut Arguments) {
        self.raw.add_to(arguments);
    }
}

pub(crate) fn erase_ranges<I: Index>(
    begins: &(impl Slice<Item = I> + ?Sized),
    ends: &(impl Slice<Item = I> + ?Sized),
) -> Result<Offsets> {
    Error::check_len("ends", ends.len(), begins.len())?;
    Ok(Offsets { begins: begins.erased(), ends: ends.erased(), scalar: I::SCALAR })
}
