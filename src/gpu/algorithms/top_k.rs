//! `top_k`: a radix select and a sort of what it keeps or, where that cannot be, a sort of all.

use super::Call;
use super::launch::take;
use crate::base::algorithms::TopK;
use crate::base::{
    Buffer, Carver, Column, Engine, HasScalar, Offsets, Order, RawSegments, Result, Scratch,
    SortRequest, Span, Target,
};
use crate::ffi::algorithms::{self as kernels, ItemMove, RadixSelect, TopJob};
use crate::ffi::kernels::Indices;
use crate::ffi::{SegmentTable, checked, linked};
use crate::gpu::sort::key_words::{KeyWord, key_words};
use crate::gpu::{Limits, Queue, movement, sort};
use smallvec::SmallVec;

/// `kDigitBits` and `kSelectWarps` in cpp/algorithms/radix_select.cuh.
const DIGIT_BITS: u32 = 11;
const WARPS: usize = 16;
/// A segment with fewer keys than a digit has values is faster to sort than to count.
const LONGEST_SORTED: usize = 1 << DIGIT_BITS;
/// A block's share must outweigh the histograms that it reads and writes.
const LEAST_KEYS_FOR_A_BLOCK: usize = 1 << 14;
/// This many segments fill the device with a block each.
const MOST_SHARED_SEGMENTS: usize = 128;
/// Four waves of the two blocks that fit. The shorter a warp's piece, the likelier it drops out.
const BLOCKS_PER_MULTIPROCESSOR: usize = 8;

/// The one word that orders the keys, which a radix select needs.
fn only_word(columns: &[Column]) -> Option<KeyWord> {
    let mut words = key_words(columns);
    (words.len() <= 1).then(|| words.pop().unwrap_or_default())
}

/// The length of the array has no say, so that scratch for one length holds for a shorter one.
fn has_short_segments(request: &TopK<'_>) -> bool {
    request.segments.is_some_and(|each| each.longest(usize::MAX) <= LONGEST_SORTED)
}

fn job(request: &TopK<'_>) -> TopJob {
    TopJob {
        segments: SegmentTable::new(request.segments, request.keys.span.len),
        k: request.k,
        keys: ItemMove::new(request.keys.span, request.output_keys),
        positions: request.positions.address(),
        position_bytes: request.positions.item.size(),
    }
}

/// A sort that is one step of `top_k`, and its piece of scratch.
struct InnerSort<'a>(Option<(SortRequest<'a>, Span)>);

impl<'a> InnerSort<'a> {
    /// Also prepares its kernels.
    fn new(queue: &Queue, request: SortRequest<'a>, scratch: &mut Carver) -> Result<Self> {
        if request.len < 2 || matches!(request.order, Order::Columns([])) {
            return Ok(Self(None));
        }
        let bytes = sort::plan(queue, &request)?.scratch_bytes;
        Ok(Self(Some((request, take::<u8>(scratch, bytes)))))
    }

    /// Returns false if the items are in order whatever they are, and it did nothing.
    unsafe fn run(&self, queue: &Queue) -> Result<bool> {
        let Some((request, bytes)) = self.0 else { return Ok(false) };
        // SAFETY: the caller's promise, and the piece is this sort's alone.
        unsafe { sort::run(queue, &mut Scratch::raw(bytes), &request) }.map(|_| true)
    }
}

/// Also returns the histograms, which must start as zeros.
fn lay_out_select(
    limits: &Limits,
    request: &TopK<'_>,
    word: &KeyWord,
    scratch: &mut Carver,
) -> (RadixSelect, Span) {
    let len = request.keys.span.len;
    let segments = request.segments.unwrap_or(RawSegments::Uniform(len));
    let (count, most_blocks) =
        (segments.count(len), limits.multiprocessors * BLOCKS_PER_MULTIPROCESSOR);
    let useful = (segments.longest(len) / LEAST_KEYS_FOR_A_BLOCK).min(most_blocks / count);
    let blocks_per_segment = if count > MOST_SHARED_SEGMENTS { 1 } else { useful.max(1) as u32 };
    let counts = (word.bits.div_ceil(DIGIT_BITS) as usize) << DIGIT_BITS;
    let histograms = take::<u32>(scratch, count.min(MOST_SHARED_SEGMENTS) * counts);
    let select = RadixSelect {
        word: word.encoding(Indices::SEQUENCE, len),
        bits: word.bits,
        blocks_per_segment,
        histograms: histograms.address(),
        tallies: take::<[u32; 2]>(scratch, most_blocks * WARPS).address(),
        leasts: take::<u64>(scratch, most_blocks * WARPS).address(),
        row_begins: 0,
        row_ends: 0,
    };
    (select, if blocks_per_segment == 1 { histograms.slice(..0) } else { histograms })
}

/// The filled part of each row of the outputs, and where the last can end. If those must be
/// listed, it tells `select` to write the list.
fn rows(
    request: &TopK<'_>,
    select: &mut RadixSelect,
    scratch: &mut Carver,
) -> (Option<RawSegments>, usize) {
    let (k, len, slots) = (request.k, request.keys.span.len, request.positions.len);
    match request.segments {
        None => (None, k),
        Some(RawSegments::Uniform(length)) if length >= k => {
            let last_segment = (len - 1) % length + 1;
            (Some(RawSegments::Uniform(k)), slots - k.saturating_sub(last_segment))
        }
        Some(segments) => {
            let [begins, ends] = [(); 2].map(|()| take::<u32>(scratch, segments.count(len)));
            (select.row_begins, select.row_ends) = (begins.address(), ends.address());
            let offsets = Offsets { begins, ends, scalar: u32::SCALAR };
            (Some(RawSegments::Listed { offsets, longest: Some(k) }), slots)
        }
    }
}

impl Call<'_> {
    pub(super) unsafe fn top_k(&mut self, request: &TopK<'_>) -> Result<()> {
        self.queue.load(linked!(kernels::top_k_module())?)?;
        if let Order::Columns(columns) = request.keys.order
            && let Some(word) = only_word(columns)
        {
            if let Some(RawSegments::Listed { .. }) = request.segments {
                self.provide_for_both_routes(request, columns, &word)?;
            }
            if !has_short_segments(request) {
                // SAFETY: the caller's promise.
                return unsafe { self.select_top(request, columns, &word) };
            }
        }
        // SAFETY: the caller's promise.
        unsafe { self.sort_all(request) }
    }

    /// Listed segments may be short in one call and long in the next, with the same scratch.
    fn provide_for_both_routes(
        &mut self,
        request: &TopK<'_>,
        columns: &[Column],
        word: &KeyWord,
    ) -> Result<()> {
        let mut measuring = Call { queue: self.queue, scratch: &mut Scratch::measuring() };
        // SAFETY: with that scratch, neither route queues any work.
        unsafe {
            measuring.select_top(request, columns, word)?;
            measuring.sort_all(request)?;
        }
        let bytes = measuring.scratch.measured().unwrap_or(0);
        self.scratch.launch(self.queue, bytes, |_| Ok(()))
    }

    unsafe fn select_top(
        &mut self,
        request: &TopK<'_>,
        columns: &[Column],
        word: &KeyWord,
    ) -> Result<()> {
        let queue = self.queue;
        let lay_out = |scratch: &mut Carver| {
            let (mut select, histograms) = lay_out_select(&queue.limits, request, word, scratch);
            (rows(request, &mut select, scratch), select, histograms)
        };
        let ((_, len), ..) = lay_out(&mut Carver::measuring());
        let kept = [request.output_keys, request.positions]
            .map(|output| Buffer { current: output.slice(..len), alternate: None });
        let in_output = |column: &Column| Column { array: kept[0].current, ..column.clone() };
        let columns: SmallVec<[Column; 4]> = columns.iter().map(in_output).collect();
        let take = |scratch: &mut Carver| {
            let ((segments, _), select, histograms) = lay_out(scratch);
            let (order, target) = (Order::Columns(&columns), Target::Arrays(&kept));
            let sort = SortRequest { len, order, target, segments, engine: Engine::Auto };
            Ok((select, histograms, InnerSort::new(queue, sort, scratch)?))
        };
        // SAFETY: the caller's promise. The select writes the rows' offsets before the sort runs.
        self.with_pieces(take, |(select, histograms, sort)| unsafe {
            queue.zero(histograms)?;
            checked!(kernels::select_top(&job(request), &select, queue.stream()))?;
            sort.run(queue).map(drop)
        })
    }

    unsafe fn sort_all(&mut self, request: &TopK<'_>) -> Result<()> {
        let (queue, &TopK { keys, segments, .. }) = (self.queue, request);
        let (len, order) = (keys.span.len, keys.order);
        let take = |scratch: &mut Carver| {
            let sorted = take::<u32>(scratch, len);
            let target = Target::Permutation(sorted);
            let sort = SortRequest { len, order, target, segments, engine: Engine::Auto };
            Ok((sorted, InnerSort::new(queue, sort, scratch)?))
        };
        // SAFETY: the caller's promise, and `sorted` is a permutation by the time it is read.
        self.with_pieces(take, |(sorted, sort)| unsafe {
            if !sort.run(queue)? {
                movement::copy_indices(queue, Indices::SEQUENCE, sorted)?;
            }
            checked!(kernels::take_top(&job(request), sorted.address(), queue.stream()))
        })
    }
}
