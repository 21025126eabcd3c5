//! Reads a chunk of an input.
//!
//! # Safety
//! Each function takes at most a [`CHUNK`] of positions, all below the input's [`live_len`].

use super::blocks::{ChunkBuffer, ChunkVec, item, span_at};
use crate::base::processor::{CACHE_LINE, prefetch};
use crate::base::{Failure, Span, failure, parallel};
use crate::host::integers::Integers;
use crate::host::moves::copy_rows;
use crate::host::segments::Batch;
use crate::request::{CHUNK, Indices, Input, OutOfRange, Pairs, RawSegments, Reads};
use smallvec::SmallVec;
use std::ops::Range;

/// The positions to read.
#[derive(Clone)]
pub(super) enum At<'a> {
    Range(Range<usize>),
    Listed(&'a [usize]),
}

impl At<'_> {
    fn len(&self) -> usize {
        match self {
            Self::Range(range) => range.len(),
            Self::Listed(positions) => positions.len(),
        }
    }

    /// Calls `visit` with the number and the value of each position.
    #[inline]
    fn for_each(&self, mut visit: impl FnMut(usize, usize)) {
        match self {
            Self::Range(range) => range.clone().enumerate().for_each(|(n, at)| visit(n, at)),
            Self::Listed(positions) => {
                positions.iter().enumerate().for_each(|(n, &at)| visit(n, at))
            }
        }
    }
}

/// The input's length at run time. It is less than `input.len` if a count in memory cuts it short.
pub(super) unsafe fn live_len(input: &Input<'_>) -> usize {
    // SAFETY: the parts of a checked input are checked, and a count has at least one item.
    unsafe {
        match &input.reads {
            Reads::Items { .. } | Reads::Counting(_) | Reads::Constant(_) | Reads::Length(_) => {
                input.len
            }
            Reads::Map(inputs, _) => inputs.iter().fold(input.len, |len, it| len.min(live_len(it))),
            Reads::Zip(fields, _) => {
                fields.iter().fold(input.len, |len, it| len.min(live_len(&it.1)))
            }
            Reads::Gather(parts) => live_len(&parts.0.input),
            Reads::Adjacent(source, _) | Reads::Reversed(source) | Reads::InSegments(source, _) => {
                live_len(source)
            }
            Reads::Take(parts) => live_len(&parts.0).min(count_at(&parts.1, 0)),
        }
    }
}

/// The [`live_len`] of the shorter of keys and values.
pub(super) unsafe fn pair_count(inputs: &Pairs<Input<'_>>) -> usize {
    // SAFETY: both are inputs of a checked request.
    unsafe { live_len(&inputs.keys).min(live_len(&inputs.values)) }
}

/// One of `integers`, or 0 if it is negative.
pub(super) unsafe fn count_at(integers: &Indices<'_>, position: usize) -> usize {
    let mut buffer = ChunkBuffer::new();
    // SAFETY: the position exists, and the view has that one integer.
    unsafe {
        let only = view(&integers.input, At::Range(position..position + 1), &mut buffer);
        Integers(only).value(0, integers.scalar).max(0) as usize
    }
}

/// The items as a contiguous span. A range of a plain array is borrowed, and anything else is read
/// into `buffer`.
#[inline]
pub(super) unsafe fn view(input: &Input<'_>, at: At<'_>, buffer: &mut ChunkBuffer) -> Span {
    let len = at.len();
    match (&input.reads, &at) {
        (&Reads::Items { span, .. }, At::Range(range)) => {
            let items = span_at(item(span, range.start), len, input.item);
            prefetch_after(items);
            items
        }
        _ => {
            let room = buffer.room(input.item, len);
            // SAFETY: there is room for them.
            unsafe { read(input, at, room) };
            span_at(room, len, input.item)
        }
    }
}

/// Prefetches a later chunk, or memory would idle during all but the first loop over this one.
#[inline]
fn prefetch_after(chunk: Span) {
    const CHUNKS_AHEAD: usize = 2;
    // Any more would push the chunk itself out of the L1 cache.
    const MOST_BYTES: usize = 8 << 10;
    if chunk.len > CHUNK / 2 && chunk.bytes() <= MOST_BYTES {
        let next = item(chunk, CHUNKS_AHEAD * CHUNK);
        (0..chunk.bytes()).step_by(CACHE_LINE).for_each(|at| prefetch(next.wrapping_add(at)));
    }
}

/// Writes the items to `to`, which has room and is aligned. It is apart from what the input reads,
/// unless that is a plain array.
pub(super) unsafe fn read(input: &Input<'_>, at: At<'_>, to: *mut u8) {
    if parallel::lacks_stack_for_step() {
        // SAFETY: it is the same call, on another stack.
        return parallel::with_ample_stack(move || unsafe { read(input, at, to) });
    }
    let len = at.len();
    // SAFETY: each part is read at positions that it has: its own, mirrored ones, or indices that
    // are tested. Parts have the types that the function or the join takes.
    unsafe {
        match &input.reads {
            &Reads::Items { span, .. } => match at {
                At::Range(range) => to.copy_from(item(span, range.start), len * span.item.size()),
                At::Listed(positions) => copy_rows(span, to, positions.iter().copied().zip(0..)),
            },
            &Reads::Counting(first) if input.item.size() == size_of::<u32>() => {
                at.for_each(|n, at| {
                    to.cast::<u32>().add(n).write(first.wrapping_add(at as u64) as u32)
                });
            }
            &Reads::Counting(first) => {
                at.for_each(|n, at| to.cast::<u64>().add(n).write(first.wrapping_add(at as u64)));
            }
            Reads::Constant(value) => copy_rows(value.0, to, (0..len).map(|n| (0, n))),
            Reads::Map(inputs, function) => {
                with_views(inputs.iter(), &at, &mut SmallVec::new(), &|views| {
                    function.apply(views, len, to);
                })
            }
            Reads::Zip(fields, join) => {
                let fields = fields.iter().map(|field| &field.1);
                with_views(fields, &at, &mut SmallVec::new(), &|views| join(views, len, to));
            }
            Reads::Adjacent(source, function) => {
                let At::Range(mut rest) = at else { unreachable!("only `ForEach` reads it") };
                let mut to = to;
                if rest.contains(&0) {
                    read(source, At::Range(0..1), to);
                    (rest.start, to) = (1, to.add(input.item.size()));
                }
                let [mut own, mut before] = [ChunkBuffer::new(), ChunkBuffer::new()];
                let before = view(source, At::Range(rest.start - 1..rest.end - 1), &mut before);
                function.apply(
                    &[view(source, At::Range(rest), &mut own).pointer, before.pointer],
                    before.len,
                    to,
                );
            }
            Reads::Gather(parts) => gather(parts, at, to),
            Reads::InSegments(source, segments) => read_in_segments(source, *segments, at, to),
            Reads::Reversed(source) => {
                let (last, mut mirrored) = (live_len(source).wrapping_sub(1), ChunkVec::new());
                at.for_each(|_, at| mirrored.push(last - at));
                read(source, At::Listed(&mirrored), to);
            }
            Reads::Take(parts) => read(&parts.0, at, to),
            Reads::Length(source) => {
                at.for_each(|n, _| to.cast::<usize>().add(n).write(live_len(source)))
            }
        }
    }
}

/// Adds a view of each of `inputs` to `views`, and calls `consume` while their buffers live.
unsafe fn with_views<'a>(
    mut inputs: impl Iterator<Item = &'a Input<'a>>,
    at: &At<'_>,
    views: &mut SmallVec<[*const u8; 8]>,
    consume: &dyn Fn(&[*const u8]),
) {
    let Some(input) = inputs.next() else { return consume(views) };
    let mut buffer = ChunkBuffer::new();
    // SAFETY: the inputs all have these positions.
    unsafe {
        views.push(view(input, at.clone(), &mut buffer).pointer);
        with_views(inputs, at, views, consume);
    }
}

/// The indices as positions. A negative one becomes larger than any array.
pub(super) unsafe fn positions(indices: &Indices<'_>, at: At<'_>, positions: &mut ChunkVec<usize>) {
    let mut buffer = ChunkBuffer::new();
    // SAFETY: the view has that many integers, and so does the list once they are written.
    unsafe {
        let integers = view(&indices.input, at, &mut buffer);
        let list = positions.as_mut_ptr();
        for n in 0..integers.len {
            list.add(n).write(Integers(integers).value(n, indices.scalar) as usize);
        }
        positions.set_len(integers.len);
    }
}

/// As [`read`], but returns whether it succeeded, and records no failure.
pub(super) unsafe fn try_read(input: &Input<'_>, at: At<'_>, to: *mut u8) -> bool {
    // SAFETY: the caller meets the conditions of `read`.
    failure::with_inherited(None, || unsafe { read(input, at, to) }).1.is_none()
}

/// Items in the gaps between segments must not fail. So if any item does, only those within
/// segments are read again.
unsafe fn read_in_segments(source: &Input<'_>, segments: RawSegments, at: At<'_>, to: *mut u8) {
    // SAFETY: the segments are checked for the source, and each item is read to its own place.
    unsafe {
        if try_read(source, at.clone(), to) {
            return;
        }
        let segments = Batch::whole(Some(segments), source.len);
        at.for_each(|n, position| {
            if segments.covers(position) {
                read(source, At::Range(position..position + 1), to.add(n * source.item.size()));
            }
        });
    }
}

unsafe fn gather(
    (indices, source, out_of_range): &(Indices<'_>, Input<'_>, OutOfRange),
    at: At<'_>,
    to: *mut u8,
) {
    let mut listed = ChunkVec::new();
    // SAFETY: only indices that are below the source's length are read, and zero bits are a value.
    unsafe {
        positions(indices, at, &mut listed);
        let len = live_len(source);
        if listed.iter().fold(true, |all, &index| all & (index < len)) {
            return read(source, At::Listed(&listed), to);
        }
        for (n, &index) in listed.iter().enumerate() {
            let to = to.add(n * source.item.size());
            if index < len {
                read(source, At::Range(index..index + 1), to);
            } else {
                to.write_bytes(0, source.item.size());
                if *out_of_range == OutOfRange::Fails {
                    Failure::of_index(indices.scalar.value_of_position(index), len).record();
                }
            }
        }
    }
}
