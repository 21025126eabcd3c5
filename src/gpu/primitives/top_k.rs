//! `top_k`: a shortlist, a radix select and a sort of what it keeps, or else a sort of all.

use crate::base::primitives::{Checked, TopK};
use crate::base::{
    Buffer, Carver, Column, Engine, HasScalar, Home, Offsets, Order, RawSegments, Result, Scratch,
    SortRequest, Span, Target,
};
use crate::ffi::kernels::Indices;
use crate::ffi::top_k::{self as kernels, RadixSelect, TopJob};
use crate::ffi::{SegmentTable, checked, linked};
use crate::gpu::sort::key_words::{KeyWord, key_words};
use crate::gpu::{Gpu, Limits, Queue, movement, sort};
use smallvec::SmallVec;

/// `kDigitBits` and `kSelectWarps` in cpp/select/radix_select.cuh.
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
/// The most keys, and the greatest `k`, of a warp's shortlist.
const IN_WARP: (usize, usize) = (1024, 32);
/// A block's shortlist has room for 4,096 keys, and aims for nearly twice `k`.
const MOST_SHORTLISTED: usize = 1536;
/// Up to this length, the sample and the sort of a shortlist cost more than the passes that they save.
const LONGEST_SELECTED: usize = 8192;
/// A piece has so many times the keys that its block lists.
const LEAST_PIECE_PER_LISTED: usize = 16;
/// The blocks of a shortlist that run at once.
const LISTING_BLOCKS: usize = 2;

#[derive(Clone, Copy)]
enum Method {
    ShortlistInWarps,
    Shortlist,
    Select,
    SortAll,
}

impl Method {
    /// For segments of up to `longest` keys. Below 2^32, the length of the array
    /// has no say, so that scratch for one length holds for a shorter one.
    fn choose(request: &TopK<'_>, word: &KeyWord, longest: usize) -> Self {
        let can_list = word.bits <= u32::BITS
            && request.k <= MOST_SHORTLISTED
            && !is_wide(request)
            && i32::try_from(request.positions.len).is_ok();
        if can_list && longest <= IN_WARP.0 && request.k <= IN_WARP.1 {
            Self::ShortlistInWarps
        } else if can_list && longest > LONGEST_SELECTED {
            Self::Shortlist
        } else if longest <= LONGEST_SORTED && !is_wide(request) {
            Self::SortAll
        } else {
            Self::Select
        }
    }
}

/// A piece of scratch for `len` items of `T`.
fn take<T>(scratch: &mut Carver, len: usize) -> Span {
    Span::new(scratch.take::<T>(len), len, Home::AnyDevice)
}

/// For `len` positions or counts of keys.
fn take_counts(request: &TopK<'_>, scratch: &mut Carver, len: usize) -> Span {
    if is_wide(request) { take::<u64>(scratch, len) } else { take::<u32>(scratch, len) }
}

fn is_wide(request: &TopK<'_>) -> bool {
    u32::try_from(request.keys.len).is_err()
}

/// The one word that orders the keys, which a radix select needs.
fn only_word(columns: &[Column]) -> Option<KeyWord> {
    let mut words = key_words(columns);
    (words.len() <= 1).then(|| words.pop().unwrap_or_default())
}

/// For a block to each segment, and with no scratch.
fn radix_select(request: &TopK<'_>, word: &KeyWord) -> RadixSelect {
    RadixSelect {
        word: word.encoding(Indices::SEQUENCE, request.keys.len),
        bits: word.bits,
        is_wide: is_wide(request),
        blocks_per_segment: 1,
        histograms: 0,
        tallies: 0,
        leasts: 0,
        row_begins: 0,
        row_ends: 0,
        listed_words: 0,
        listed_positions: 0,
    }
}

fn job(request: &TopK<'_>) -> TopJob {
    TopJob {
        segments: SegmentTable::new(request.segments, request.keys.len),
        k: request.k,
        keys: request.keys.address(),
        output_keys: request.output_keys.address(),
        key_bytes: request.keys.item.size(),
        positions: request.positions.address(),
        position_bytes: request.positions.item.size(),
        row: request.row.unwrap_or(0),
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
    ///
    /// # Safety
    /// Its arrays must be a checked request's, or pieces of real scratch.
    unsafe fn run(&self, queue: &Queue) -> Result<bool> {
        let Some((request, bytes)) = self.0 else { return Ok(false) };
        // SAFETY: the arrays are live and apart, and the piece is this sort's alone.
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
    let len = request.keys.len;
    let segments = request.segments.unwrap_or(RawSegments::Uniform(len));
    let (count, most_blocks) =
        (segments.count(len), limits.multiprocessors * BLOCKS_PER_MULTIPROCESSOR);
    let useful = (segments.longest(len) / LEAST_KEYS_FOR_A_BLOCK).min(most_blocks / count);
    let blocks_per_segment = if count > MOST_SHARED_SEGMENTS { 1 } else { useful.max(1) as u32 };
    let counts = (word.bits.div_ceil(DIGIT_BITS) as usize) << DIGIT_BITS;
    let histograms = take_counts(request, scratch, count.min(MOST_SHARED_SEGMENTS) * counts);
    let select = RadixSelect {
        blocks_per_segment,
        histograms: histograms.address(),
        tallies: take::<[u64; 2]>(scratch, most_blocks * WARPS).address(),
        leasts: take::<u64>(scratch, most_blocks * WARPS).address(),
        ..radix_select(request, word)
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
    let (k, len, slots) = (request.k, request.keys.len, request.positions.len);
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

type Request<'r, 'a> = &'r Checked<'r, TopK<'a>>;

pub(super) fn run(
    queue: &Queue,
    scratch: &mut Scratch<Gpu>,
    request: Request<'_, '_>,
) -> Result<()> {
    queue.load(linked!(kernels::top_k_module())?)?;
    let Order::Columns(columns) = request.order else { return sort_all(queue, scratch, request) };
    let Some(word) = only_word(columns) else { return sort_all(queue, scratch, request) };
    let run = |scratch: &mut Scratch<Gpu>, longest| match Method::choose(request, &word, longest) {
        Method::ShortlistInWarps => shortlist(queue, scratch, request, &word, true),
        Method::Shortlist => shortlist(queue, scratch, request, &word, false),
        Method::Select => select(queue, scratch, request, (columns, &word)),
        Method::SortAll => sort_all(queue, scratch, request),
    };
    // Listed segments may be short in one call and long in the next, with the same scratch.
    if matches!(request.segments, Some(RawSegments::Listed { .. })) {
        let mut measuring = Scratch::measuring();
        [0, LONGEST_SORTED, LONGEST_SELECTED, usize::MAX]
            .into_iter()
            .try_for_each(|longest| run(&mut measuring, longest))?;
        scratch.launch(queue, measuring.measured().unwrap_or(0), |_| Ok(()))?;
    }
    run(scratch, request.segments.map_or(usize::MAX, |each| each.longest(usize::MAX)))
}

fn shortlist(
    queue: &Queue,
    scratch: &mut Scratch<Gpu>,
    request: Request<'_, '_>,
    word: &KeyWord,
    is_in_warps: bool,
) -> Result<()> {
    let (job, k) = (job(request), request.k);
    let longest = request.segments.map_or(job.segments.len, |each| each.longest(job.segments.len));
    let most_blocks = if is_in_warps { 0 } else { queue.limits.multiprocessors * LISTING_BLOCKS };
    let room = (most_blocks * k).min(request.keys.len / LEAST_PIECE_PER_LISTED);
    let useful = longest / LEAST_KEYS_FOR_A_BLOCK.max(k * LEAST_PIECE_PER_LISTED);
    let pieces = useful.min(room / request.positions.len).max((!is_in_warps).into());
    let take = |scratch: &mut Carver| {
        let [listed_words, listed_positions] =
            [(); 2].map(|()| take::<u32>(scratch, room).address());
        let blocks_per_segment = pieces as u32;
        Ok(RadixSelect {
            blocks_per_segment,
            listed_words,
            listed_positions,
            ..radix_select(request, word)
        })
    };
    // SAFETY: the outputs have a row for each segment, the lists have room for each piece's, and
    // `Method::choose` has kept to the kernels' limits.
    with_pieces((queue, scratch), take, |select| unsafe {
        checked!(kernels::shortlist_top(&job, &select, queue.stream()))
    })
}

/// Runs `launch` on the pieces of scratch that `take` takes.
fn with_pieces<P>(
    (queue, scratch): (&Queue, &mut Scratch<Gpu>),
    take: impl Fn(&mut Carver) -> Result<P>,
    launch: impl FnOnce(P) -> Result<()>,
) -> Result<()> {
    let mut measured = Carver::measuring();
    take(&mut measured)?;
    scratch.launch(queue, measured.needed(), |mut scratch| launch(take(&mut scratch)?))
}

fn select(
    queue: &Queue,
    scratch: &mut Scratch<Gpu>,
    request: Request<'_, '_>,
    (columns, word): (&[Column], &KeyWord),
) -> Result<()> {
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
    // SAFETY: the outputs have a row for each segment, and the select writes the rows' offsets
    // before the sort runs.
    with_pieces((queue, scratch), take, |(select, histograms, sort)| unsafe {
        queue.zero(histograms)?;
        checked!(kernels::select_top(&job(request), &select, queue.stream()))?;
        sort.run(queue).map(drop)
    })
}

fn sort_all(queue: &Queue, scratch: &mut Scratch<Gpu>, request: Request<'_, '_>) -> Result<()> {
    let TopK { keys: Span { len, .. }, order, segments, .. } = **request;
    let take = |scratch: &mut Carver| {
        let sorted = take_counts(request, scratch, len);
        let target = Target::Permutation(sorted, None);
        let sort = SortRequest { len, order, target, segments, engine: Engine::Auto };
        Ok((sorted, InnerSort::new(queue, sort, scratch)?))
    };
    // SAFETY: the outputs have a row for each segment, and `sorted` is a permutation by the time it
    // is read.
    with_pieces((queue, scratch), take, |(sorted, sort)| unsafe {
        if !sort.run(queue)? {
            movement::copy_indices(queue, Indices::SEQUENCE, sorted, None)?;
        }
        checked!(kernels::take_top(
            &job(request),
            sorted.address(),
            sorted.item.size(),
            queue.stream()
        ))
    })
}
