//! Queries over a whole input: counts, first matches and extremes.

use super::blocks::{ChunkBuffer, chunks, for_each_block, item};
use super::merge::less_at;
use super::reading::{At, live_len, read, view};
use crate::base::failure;
use crate::host::less::{Less, with_less};
use crate::host::segments::Batch;
use crate::request::{
    CHUNK, Checked, Extremes, Input, Order, Ordering, Question, RawSegments, Survey, Test,
};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

/// A test, with the input that it looks at.
pub(super) struct Tester<'a> {
    test: Test<'a>,
    /// The predicate's results, or the keys that are compared.
    input: Input<'a>,
}

impl<'a> Tester<'a> {
    pub(super) fn new(test: Test<'a>, items: &Input<'a>) -> Self {
        let input = match test {
            Test::Passes(predicate) | Test::Fails(predicate) => items.clone().map(predicate),
            Test::StartsRun(order) | Test::Descends(order, _) => order.compared(items),
        };
        Self { test, input }
    }

    /// Whether the test picks each item of `chunk`, ignoring segments. Other flags are false.
    pub(super) unsafe fn flags(&self, chunk: Range<usize>) -> [bool; CHUNK] {
        let (mut flags, first) = ([false; CHUNK], chunk.start);
        // SAFETY: the chunk is in the input, as is the item before it, and a predicate gives bools.
        unsafe {
            let (Test::StartsRun(order) | Test::Descends(order, _)) = self.test else {
                let (len, is_negated) = (chunk.len(), matches!(self.test, Test::Fails(_)));
                read(&self.input, At::Range(chunk), flags.as_mut_ptr().cast());
                flags[..len].iter_mut().for_each(|flag| *flag ^= is_negated);
                return flags;
            };
            let starts_runs = matches!(self.test, Test::StartsRun(_));
            let (mut buffer, mut buffer_of_previous) = (ChunkBuffer::new(), ChunkBuffer::new());
            let keys = view(&self.input, At::Range(chunk), &mut buffer);
            let before = first.saturating_sub(1);
            let previous =
                view(&self.input, At::Range(before..before + 1), &mut buffer_of_previous);
            with_less!(order.order(), |by| {
                let picks = |previous, key| match order.continues_runs {
                    true => !by.less(previous, key),
                    false => by.less(key, previous) | (starts_runs && by.less(previous, key)),
                };
                flags[0] =
                    if first == 0 { starts_runs } else { picks(previous.pointer, keys.pointer) };
                for (at, flag) in flags[..keys.len].iter_mut().enumerate().skip(1) {
                    *flag = picks(item(keys, at - 1), item(keys, at));
                }
            });
        }
        flags
    }
}

pub(super) fn run(request: &Checked<'_, Survey<'_>>) -> Option<usize> {
    let input = request.input;
    // SAFETY: the request is checked, and each is given the input's own length.
    unsafe {
        let len = live_len(input);
        match request.question {
            Question::HowMany(test) => Some(count(&Tester::new(test, input), len)),
            Question::First(test @ Test::Descends(_, segments @ Some(_))) => {
                first_in_segments(&Tester::new(test, input), segments, input.len, len)
            }
            Question::First(test) => {
                let tester = Tester::new(test, input);
                first(&|chunk| tester.flags(chunk), 0..len)
            }
            Question::FirstPair { other, order, differs } => {
                let keys = [input, other].map(|input| order.compared(input));
                let flags =
                    |chunk| with_less!(order.order(), |by| compare(by, &keys, chunk, differs));
                first(&flags, 0..len.min(live_len(other)))
            }
        }
    }
}

/// Flags each pair of keys in `chunk` that differs if `wanted`, or else each pair that is equal.
unsafe fn compare(
    by: &impl Less,
    keys: &[Input<'_>; 2],
    chunk: Range<usize>,
    wanted: bool,
) -> [bool; CHUNK] {
    let (mut flags, [mut first, mut second]) =
        ([false; CHUNK], [ChunkBuffer::new(), ChunkBuffer::new()]);
    // SAFETY: both inputs have the chunk, and hold what the order compares.
    unsafe {
        let at = At::Range(chunk);
        let (first, second) =
            (view(&keys[0], at.clone(), &mut first), view(&keys[1], at, &mut second));
        for (number, flag) in flags[..first.len].iter_mut().enumerate() {
            let (a, b) = (item(first, number), item(second, number));
            *flag = (by.less(a, b) | by.less(b, a)) == wanted;
        }
    }
    flags
}

pub(super) fn extremes(request: &Checked<'_, Extremes<'_>>) -> Option<[usize; 2]> {
    let (order, keys) = (request.order.order(), request.order.compared(&request.keys));
    // SAFETY: the request is checked, and that is the input's own length.
    unsafe {
        let len = Some(live_len(&keys)).filter(|&len| len > 0)?;
        Some([false, true].map(|is_greatest| match request.are_wanted[usize::from(is_greatest)] {
            true => with_less!(order, |by| extreme(by, &keys, len, is_greatest)),
            false => 0,
        }))
    }
}

unsafe fn count(tester: &Tester<'_>, len: usize) -> usize {
    let total = AtomicUsize::new(0);
    for_each_block(len, &|_, block| {
        // SAFETY: the chunks are below `len`.
        let of_chunk = |chunk| unsafe { tester.flags(chunk) }.map(u16::from).iter().sum::<u16>();
        total.fetch_add(chunks(block).map(|chunk| usize::from(of_chunk(chunk))).sum(), Relaxed);
    });
    total.into_inner()
}

/// The first of `positions` whose flag is set. The search stops early if an item fails.
fn first(
    flags: &(dyn Fn(Range<usize>) -> [bool; CHUNK] + Sync),
    positions: Range<usize>,
) -> Option<usize> {
    let found = AtomicUsize::new(usize::MAX);
    for_each_block(positions.len(), &|_, block| {
        let block = positions.start + block.start..positions.start + block.end;
        let is_open =
            |chunk: &Range<_>| chunk.start < found.load(Relaxed) && !failure::has_failed();
        for chunk in chunks(block).take_while(is_open) {
            let flags = flags(chunk.clone());
            if flags != [false; CHUNK] {
                let unset = flags.iter().take_while(|flag| !**flag).count();
                found.fetch_min(chunk.start + unset, Relaxed);
            }
        }
    });
    Some(found.into_inner()).filter(|&position| position != usize::MAX)
}

/// As [`first`], but skips gaps and each segment's first item. The segments cover `capacity` items,
/// of which only `len` exist.
unsafe fn first_in_segments(
    tester: &Tester<'_>,
    segments: Option<RawSegments>,
    capacity: usize,
    len: usize,
) -> Option<usize> {
    let found = AtomicUsize::new(usize::MAX);
    // SAFETY: the segments are checked, and are cut to the items that exist.
    unsafe {
        Batch::whole(segments, capacity).split(&|batch| {
            let earlier =
                batch.segments().take_while(|segment| segment.start < found.load(Relaxed));
            for followers in earlier.map(|segment| segment.start + 1..segment.end.min(len)) {
                let first = first(&|chunk| tester.flags(chunk), followers);
                found.fetch_min(first.unwrap_or(usize::MAX), Relaxed);
            }
        });
    }
    Some(found.into_inner()).filter(|&position| position != usize::MAX)
}

/// The position of the first least key, or of the first greatest.
unsafe fn extreme(by: &impl Less, keys: &Input<'_>, len: usize, wants_greatest: bool) -> usize {
    // SAFETY: both are keys in views.
    let beats = |a, b| unsafe { if wants_greatest { by.less(b, a) } else { by.less(a, b) } };
    let winner = Mutex::new(0);
    // SAFETY: only positions below `len` are viewed.
    for_each_block(len, &|_, block| unsafe {
        let (mut best, mut buffer, mut buffer_of_best) =
            (block.start, ChunkBuffer::new(), ChunkBuffer::new());
        for chunk in chunks(block) {
            let mut key = view(keys, At::Range(best..best + 1), &mut buffer_of_best).pointer;
            let rivals = view(keys, At::Range(chunk.clone()), &mut buffer);
            for (number, position) in chunk.enumerate() {
                if beats(item(rivals, number), key) {
                    (best, key) = (position, item(rivals, number));
                }
            }
        }
        let mut winner = winner.lock().unwrap_or_else(PoisonError::into_inner);
        let rivals = [best.min(*winner), best.max(*winner)];
        let pair = view(keys, At::Listed(&rivals), &mut buffer);
        *winner = rivals[usize::from(beats(item(pair, 1), pair.pointer))];
    });
    winner.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// Gives a function that says whether the item at one position goes before that at another.
///
/// # Safety
/// `items` must be on the host, as must the order's tables, and must have each position passed.
pub(crate) unsafe fn precedes<'a>(
    order: &'a Ordering<'a>,
    items: &Input<'a>,
) -> impl Fn(usize, usize) -> bool + 'a {
    let (keys, by): (_, Order<'_>) = (order.compared(items), order.order());
    move |first, second| {
        // SAFETY: the caller passes only positions of the items.
        unsafe { less_at(&by, [(&keys, first), (&keys, second)]) }
    }
}
