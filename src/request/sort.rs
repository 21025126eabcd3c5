//! Plain descriptions of work, which the public API builds and a back end runs.

use super::{Arguments, Comparator, Engine};
use crate::base::{Buffer, Error, Flips, Result, Scalar, Span};
use smallvec::SmallVec;
use std::ops::Range;

/// One stable sort of `len` items, at least two, none of them zero-sized.
#[derive(Clone, Copy)]
pub(crate) struct SortRequest<'a> {
    pub(crate) len: usize,
    pub(crate) order: Order<'a>,
    pub(crate) target: Target<'a>,
    pub(crate) segments: Option<RawSegments>,
    pub(crate) engine: Engine,
}

impl<'a> SortRequest<'a> {
    /// Those that are reordered. None if the target is outputs.
    pub(crate) fn arrays(&self) -> &'a [Buffer] {
        match self.target {
            Target::Arrays(arrays) => arrays,
            Target::Outputs { .. } => &[],
        }
    }

    /// The arrays whose items move, to outputs or not.
    pub(crate) fn moved(&self) -> &'a [Buffer] {
        let (Target::Arrays(arrays) | Target::Outputs { arrays, .. }) = self.target;
        arrays
    }

    /// Where the sorted items of one of those go, if it does not flip.
    pub(crate) fn destination(&self, array: &Buffer) -> Span {
        let is_output = |_: &Span| matches!(self.target, Target::Outputs { .. });
        array.alternate.filter(is_output).unwrap_or(array.current)
    }

    pub(crate) fn permutation(&self) -> Option<Permutation> {
        if let Target::Outputs { permutation, .. } = self.target { permutation } else { None }
    }

    /// Calls `work` with the same sort of other arrays, of which the first holds the keys.
    pub(crate) fn with_arrays<R>(
        &self,
        arrays: &[Buffer],
        work: impl FnOnce(&SortRequest<'_>) -> R,
    ) -> R {
        let order = self.order.of(arrays[0].current);
        let order = order.get().expect("a request's keys can differ");
        work(&SortRequest { order, target: Target::Arrays(arrays), ..*self })
    }

    /// The bytes of an item in all the arrays together.
    pub(crate) fn item_bytes(&self) -> usize {
        self.moved().iter().map(|array| array.current.item.size()).sum()
    }

    /// None if the order is a comparator.
    pub(crate) fn columns(&self) -> &'a [Column] {
        match self.order {
            Order::Columns(columns) => columns,
            Order::Comparator { .. } => &[],
        }
    }

    /// No segment is longer than this.
    pub(crate) fn longest(&self) -> usize {
        self.segments.map_or(self.len, |segments| segments.longest(self.len))
    }

    /// Like [`longest`](Self::longest), but whatever the offsets hold. Scratch is sized by it.
    pub(crate) fn longest_possible(&self) -> usize {
        if self.has_gaps() { self.len } else { self.longest() }
    }

    /// Whether some items may be in no segment.
    pub(crate) fn has_gaps(&self) -> bool {
        self.segments.is_some_and(RawSegments::has_gaps)
    }

    /// Whether every item is known to be in a segment.
    pub(crate) fn is_covered(&self) -> bool {
        match self.segments {
            None | Some(RawSegments::Uniform(_)) => true,
            Some(RawSegments::Listed { summary, .. }) => {
                summary.is_some_and(|summary| !summary.has_gaps && summary.end == self.len)
            }
            Some(RawSegments::Prefix(_)) => false,
        }
    }

    /// The copies, each from the first span to the second, that undo `flips`. A sort that fails
    /// returns none, so it must leave the items in the current halves.
    pub(crate) fn copies_back(&self, flips: Flips) -> impl Iterator<Item = (Span, Span)> {
        let flipped = self.arrays().iter().enumerate().filter(move |&(at, _)| flips.has(at));
        flipped.map(|(_, array)| (array.flipped().current, array.current))
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Order<'a> {
    /// At least one, most significant first.
    Columns(&'a [Column]),
    Comparator {
        less: &'a dyn Comparator,
        keys: Span,
    },
}

impl<'a> Order<'a> {
    /// The same order, of other keys of the same type.
    pub(crate) fn of(self, keys: Span) -> BoundOrder<'a> {
        match self {
            Self::Columns(columns) => BoundOrder::Columns(columns_in(keys, columns)),
            Self::Comparator { less, .. } => BoundOrder::Comparator(less, keys),
        }
    }
}

fn columns_in(array: Span, columns: &[Column]) -> SmallVec<[Column; 4]> {
    columns.iter().map(|column| Column { array, ..column.clone() }).collect()
}

/// An order applied to an array of keys.
#[expect(
    clippy::large_enum_variant,
    reason = "it lives on the stack, so that a sort allocates nothing"
)]
pub(crate) enum BoundOrder<'a> {
    /// With none, all keys are equal.
    Columns(SmallVec<[Column; 4]>),
    Comparator(&'a dyn Comparator, Span),
}

impl BoundOrder<'_> {
    /// `None` if all keys are equal.
    pub(crate) fn get(&self) -> Option<Order<'_>> {
        match *self {
            Self::Columns(ref columns) => (!columns.is_empty()).then_some(Order::Columns(columns)),
            Self::Comparator(less, keys) => {
                (keys.item.size() > 0).then_some(Order::Comparator { less, keys })
            }
        }
    }

    /// The same order, of other keys of the same type.
    #[cfg(feature = "algorithms")]
    pub(crate) fn of(&self, keys: Span) -> Self {
        match *self {
            Self::Columns(ref columns) => Self::Columns(columns_in(keys, columns)),
            Self::Comparator(less, _) => Self::Comparator(less, keys),
        }
    }

    /// Lists the tables of a comparator.
    pub(crate) fn add_to(&self, arguments: &mut Arguments) {
        if let Self::Comparator(less, _) = self {
            less.program().into_iter().for_each(|program| arguments.calls(program));
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Target<'a> {
    /// Reorder these arrays. The order reads the first, which is the keys.
    Arrays(&'a [Buffer]),
    /// Write the sorted items of each array to its alternate, or over it if it has none. If there are
    /// any arrays, the order reads the first.
    Outputs { arrays: &'a [Buffer], permutation: Option<Permutation> },
}

impl Target<'_> {
    /// Positions alone.
    pub(crate) fn permutation(permutation: Permutation) -> Self {
        Self::Outputs { arrays: &[], permutation: Some(permutation) }
    }
}

/// Where each sorted item's position goes: integers of 4 or 8 bytes.
#[derive(Clone, Copy)]
pub(crate) struct Permutation {
    pub(crate) span: Span,
    /// With the length of uniform segments, positions count from their starts.
    pub(crate) row: Option<usize>,
}

/// Where NaNs go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Nans {
    /// Past the infinity of their sign, in the order of their bits.
    BySign,
    /// These two make them all equal, and hold in either direction.
    First,
    Last,
}

/// A scalar in each item of an array: a plain key, a field, or a column of a pitched array.
#[derive(Clone, Debug)]
pub(crate) struct Column {
    /// The array. Its items' size is the stride; the last item may be cut short after the scalar.
    pub(crate) array: Span,
    /// Where the scalar is in an item, in bytes. It need not be aligned.
    pub(crate) offset: usize,
    pub(crate) scalar: Scalar,
    pub(crate) descending: bool,
    pub(crate) nans: Nans,
    /// The bits that count, never none; all of them unless the scalar is unsigned.
    pub(crate) bits: Range<u32>,
}

impl Column {
    /// Ascending, by all its bits.
    pub(crate) fn new(array: Span, offset: usize, scalar: Scalar) -> Self {
        Self {
            array,
            offset,
            scalar,
            descending: false,
            nans: Nans::BySign,
            bits: 0..scalar.bits(),
        }
    }

    /// An integer has no NaNs to place.
    pub(crate) fn with_nans(self, nans: Nans) -> Self {
        Self { nans: if self.scalar.infinity().is_some() { nans } else { Nans::BySign }, ..self }
    }

    /// The magnitude of infinity, if greater ones are placed at one end.
    pub(crate) fn greatest_number(&self) -> Option<u64> {
        self.scalar.infinity().filter(|_| self.nans != Nans::BySign)
    }

    pub(crate) fn stride(&self) -> usize {
        self.array.item.size()
    }

    /// Whether the array is nothing but these scalars, aligned and in their usual order.
    pub(crate) fn is_plain(&self) -> bool {
        let item = self.array.item;
        item.size() == self.scalar.bytes && item.align() >= item.size() && self.nans == Nans::BySign
    }
}

/// Ranges that are sorted apart from each other. They ascend without overlap.
#[derive(Clone, Copy, Debug)]
pub(crate) enum RawSegments {
    /// Of this length, which is not zero; the last may be short.
    Uniform(usize),
    /// There is no summary where the offsets are read only when the kernels run.
    Listed { offsets: Offsets, summary: Option<SegmentSummary> },
    /// One segment from 0, which may be empty.
    Prefix(DeviceCount),
}

impl RawSegments {
    /// Whether an array is one segment, whatever its length.
    pub(crate) fn is_single(segments: Option<Self>) -> bool {
        matches!(segments, None | Some(Self::Prefix(_)))
    }

    pub(crate) fn add_to(self, arguments: &mut Arguments) {
        match self {
            Self::Uniform(_) => {}
            Self::Listed { offsets, .. } => {
                arguments.reads("segments", offsets.begins).reads("segments", offsets.ends);
            }
            Self::Prefix(count) => _ = arguments.reads("count", count.span),
        }
    }

    /// No segment of an array of `len` items is longer than this.
    pub(crate) fn longest(self, len: usize) -> usize {
        match self {
            Self::Uniform(length) => length.min(len),
            Self::Listed { summary, .. } => summary.map_or(len, |it| it.longest.min(len)),
            Self::Prefix(_) => len,
        }
    }

    /// Whether some items may be in no segment.
    pub(crate) fn has_gaps(self) -> bool {
        !matches!(self, Self::Uniform(_))
    }

    pub(crate) fn count(self, len: usize) -> usize {
        match self {
            Self::Uniform(length) => len.div_ceil(length),
            Self::Listed { offsets, .. } => offsets.begins.len,
            Self::Prefix(_) => 1,
        }
    }
}

/// Segment `i` is `begins[i]..ends[i]`. The two have one length, and hold integers of `scalar`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Offsets {
    pub(crate) begins: Span,
    pub(crate) ends: Span,
    pub(crate) scalar: Scalar,
}

impl Offsets {
    /// Each segment ends where the next begins.
    pub(crate) fn consecutive(all: Span, scalar: Scalar) -> Self {
        let count = all.len.saturating_sub(1);
        Self { begins: all.slice(..count), ends: all.slice(all.len - count..), scalar }
    }
}

/// A length that is read when the work runs: one integer of `scalar`. It may hold anything, so
/// whoever reads it takes a negative one for 0, and cuts it to the array.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DeviceCount {
    pub(crate) span: Span,
    pub(crate) scalar: Scalar,
}

/// What is known of offsets that passed their check.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SegmentSummary {
    pub(crate) end: usize,
    pub(crate) longest: usize,
    /// Whether any item before `end` is in no segment.
    pub(crate) has_gaps: bool,
}

/// Checks segment number `index`. The first one's `previous_end` is 0.
pub(crate) fn check_segment(index: usize, previous_end: i128, range: Range<i128>) -> Result<()> {
    let fault = if range.start < 0 {
        "is negative".to_owned()
    } else if range.end < range.start {
        "is reversed".to_owned()
    } else if range.start < previous_end {
        format!("begins before the previous one ends, at {previous_end}")
    } else {
        return Ok(());
    };
    let problem = format!("segment {index}, {range:?}, {fault}; pass ranges that ascend from 0");
    Err(Error::invalid("segments", problem))
}

/// A gather or a scatter. The items of `source` and `destination` are the rows that move.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Move {
    pub(crate) direction: Direction,
    pub(crate) indices: Span,
    pub(crate) index: Scalar,
    pub(crate) source: Span,
    pub(crate) destination: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    /// `destination[i] = source[indices[i]]`
    Gather,
    /// `destination[indices[i]] = source[i]`
    Scatter,
}

impl Move {
    /// The length of the array that the indices point into.
    pub(crate) fn bound(&self) -> usize {
        match self.direction {
            Direction::Gather => self.source.len,
            Direction::Scatter => self.destination.len,
        }
    }
}
