//! A sample sort in two passes: order each tile by bucket where it lies, then gather each bucket
//! from all the tiles and sort it on chip. The result is in the current halves.

use super::Sorter;
use super::halves::Halves;
use super::job::{FIXED_SHARED_BYTES, LARGEST_TILE, TAG_BYTES, describe_job};
use super::key_words::{key_bits, key_words, word_bytes};
use super::outputs::positions;
use crate::base::{Carver, Flips, Nans, Permutation, RawSegments, Result, SortRequest, Span};
use crate::ffi::kernels::{self, LevelPlan, PartitionJob, Size, TwoPassPlan};
use crate::ffi::{checked, linked};
use crate::gpu::kernel::seed;
use crate::gpu::{Limits, Queue};

/// Each segment has a row of the grid.
const MOST_SEGMENTS: usize = u16::MAX as usize;
/// The first pass notes a tile's order in 15 bits, for whole groups of rows.
const LARGEST_ORDERED_TILE: usize = 1 << 15;
const ENTRY_BYTES: usize = 2;
const ENTRIES_AT_ONCE: usize = 4096;
/// Counters are scanned this many at a time. Few buckets get several sets of them.
const COUNTERS_AT_ONCE: usize = 2048;
const LEAST_COUNTERS: usize = 4096;
/// Tiles and buckets are whole cache lines, and whole groups of a warp's rows.
const GRAIN: usize = 128;
/// A staged array keeps its alignment in global memory, up to this.
const CHUNK_BYTES: usize = 16;
const MOST_TILES: usize = Size::MostTiles.repr as usize;
/// More than a first pass has room to split by.
const LONGEST_SAMPLE: usize = 1 << 21;
const RANKING_HEADER_BYTES: usize = Size::RankingHeaderBytes.repr as usize;
/// With shorter runs, the cuts take over a tenth as much memory as the items.
const SHORTEST_RUN_BYTES: usize = 19;
/// Ranking a sample takes a time that follows its square. This much for each multiprocessor takes
/// less than sorting it in a level of its own.
const RANKED_SQUARE_EACH: usize = 540_000;

pub(super) struct TwoPass;

/// The sizes of what one level sorts.
#[derive(Clone, Copy)]
struct Items {
    word: usize,
    /// In the first array, in the widest, and in all.
    first: usize,
    widest: usize,
    all: usize,
    /// Whether a block needs room for the words apart from the keys.
    encodes: bool,
}

impl Items {
    fn of(request: &SortRequest<'_>) -> Option<Self> {
        let words = key_words(request.columns());
        let [only] = &words[..] else { return None };
        let word = word_bytes(&words);
        let sizes = request.arrays().iter().map(|array| array.current.item.size());
        Some(Self {
            word,
            first: sizes.clone().next()?,
            widest: sizes.max()?,
            all: request.item_bytes(),
            encodes: !only.is_plain(word) || request.columns()[0].nans != Nans::BySign,
        })
    }

    /// A word and a position.
    fn of_sample(word: usize) -> Self {
        Self { word, first: word, widest: word, all: word + size_of::<u32>(), encodes: false }
    }

    /// Two blocks share a multiprocessor, unless that leaves them too little room.
    fn bucket_capacity(self, limits: &Limits) -> usize {
        let each = self.all + TAG_BYTES + if self.encodes { self.word } else { 0 };
        let within =
            |bytes: usize| round_down(((bytes - FIXED_SHARED_BYTES) / each).min(LARGEST_TILE));
        let [shared, alone] =
            [limits.shared_for_two_blocks, limits.shared_for_one_block].map(within);
        if shared >= limits.tuning.smallest_shared_tile { shared } else { alone }
    }

    /// The most items beside `work_bytes` of splitters or counters.
    fn tile_capacity(self, limits: &Limits, work_bytes: usize) -> usize {
        let room = limits.shared_for_one_block - FIXED_SHARED_BYTES - CHUNK_BYTES;
        let with_entries = |entries: usize| {
            let left = room.saturating_sub(entries * ENTRY_BYTES);
            entries.min(left.saturating_sub(work_bytes) / self.first).min(left / self.widest)
        };
        let entries = (ENTRIES_AT_ONCE..=LARGEST_ORDERED_TILE).step_by(ENTRIES_AT_ONCE);
        round_down(entries.map(with_entries).max().unwrap_or(0))
    }

    /// Buckets are at least two thirds full, where there are many.
    fn level(self, limits: &Limits, longest: usize, ranked: usize) -> LevelPlan {
        let bucket_capacity = self.bucket_capacity(limits);
        let buckets = (longest / bucket_capacity * 3 / 2 + 2).max(LEAST_COUNTERS * 4 / self.word);
        let work_bytes = (buckets * self.word).next_multiple_of(COUNTERS_AT_ONCE * 4);
        let ranked_room = (limits.shared_for_one_block - RANKING_HEADER_BYTES) / self.word;
        LevelPlan {
            tile_capacity: self.tile_capacity(limits, work_bytes) as u32,
            bucket_capacity: bucket_capacity as u32,
            most_buckets: (work_bytes / self.word - 1) as u32,
            ranked_capacity: round_down(ranked.min(ranked_room)) as u32,
            encodes: self.encodes,
        }
    }
}

/// Level 1, which has no further one to fall back on.
fn sample_level(limits: &Limits, items: Items) -> LevelPlan {
    Items::of_sample(items.word).level(limits, LONGEST_SAMPLE, LARGEST_TILE)
}

fn round_down(items: usize) -> usize {
    items / GRAIN * GRAIN
}

fn segment_count(request: &SortRequest<'_>) -> usize {
    request.segments.map_or(1, |segments| segments.count(request.len))
}

/// Whether the kernels can sort a request that the partition sort takes.
pub(super) fn takes(limits: &Limits, request: &SortRequest<'_>) -> bool {
    let (longest, is_listed) =
        (request.longest(), matches!(request.segments, Some(RawSegments::Listed { .. })));
    let fits = |items: Items| {
        let level = items.level(limits, longest, 0);
        let [tile, bucket] = [level.tile_capacity, level.bucket_capacity].map(|len| len as usize);
        let of_sample = sample_level(limits, items);
        let longest_sample =
            of_sample.ranked_capacity / Size::FewestSamples.repr * (of_sample.bucket_capacity / 3);
        longest <= tile * MOST_TILES
            && level.most_buckets * Size::MostSamples.repr <= longest_sample
            && tile * (bucket * 2 / 3) * items.all >= longest * SHORTEST_RUN_BYTES
    };
    !is_listed && segment_count(request) <= MOST_SEGMENTS && Items::of(request).is_some_and(fits)
}

fn plan(limits: &Limits, request: &SortRequest<'_>) -> TwoPassPlan {
    let items = Items::of(request).expect("the route takes the request");
    let (longest, segments) = (request.longest(), segment_count(request));
    // In steps, so that the scratch for fewer segments can be measured at a few lengths.
    let sharers = segments.next_power_of_two();
    let ranked = (RANKED_SQUARE_EACH * limits.multiprocessors / sharers).isqrt();
    let of_items = items.level(limits, longest, ranked);
    TwoPassPlan {
        levels: [of_items, sample_level(limits, items)],
        segments: segments as u32,
        longest: longest as u32,
        lengths_vary: request.has_gaps() || !request.len.is_multiple_of(longest),
        word_bytes: items.word as u32,
        tile_shared_bytes: limits.shared_for_one_block as u32,
        multiprocessors: limits.multiprocessors as u32,
        multiprocessors_each: (limits.multiprocessors / sharers).max(1) as u32,
        overlaps_kernels: limits.overlaps_kernels,
        seed: 0,
        scratch: 0,
    }
}

/// The lengths up to `longest` at which the scratch is the largest: the last that the kernels take,
/// and the last before each segment's share of the device shrinks.
pub(super) fn last_lengths(
    limits: &Limits,
    request: &SortRequest<'_>,
    longest: usize,
) -> impl Iterator<Item = usize> + use<> {
    let takes = |len| len > 1 && takes(limits, &SortRequest { len, ..*request });
    let mut last = longest;
    if !takes(longest) {
        // Bit by bit, from the highest.
        let steps = (0..usize::BITS - longest.leading_zeros()).rev().map(|bit| 1 << bit);
        last = steps.fold(0, |len, step| if takes(len + step) { len + step } else { len });
    }
    let segment = match request.segments {
        Some(RawSegments::Uniform(length)) => Some(length),
        _ => None,
    };
    let shares = std::iter::successors(segment, |len| len.checked_mul(2));
    shares.take_while(move |&len| len < last).chain([last]).filter(|&len| len > 1)
}

fn lay_out(
    limits: &Limits,
    request: &SortRequest<'_>,
    scratch: &mut Carver,
) -> Result<(Halves, TwoPassPlan)> {
    let plan = plan(limits, request);
    let halves = Halves::new(request, scratch);
    let bytes = linked!(kernels::two_pass_scratch_bytes(&plan))?;
    Ok((halves, TwoPassPlan { scratch: scratch.take_bytes(bytes).addr(), ..plan }))
}

impl Sorter for TwoPass {
    fn describe(&self, limits: &Limits, request: &SortRequest<'_>) -> String {
        let (plan, bits) = (plan(limits, request), key_bits(request));
        let LevelPlan { tile_capacity, bucket_capacity, .. } = plan.levels[0];
        format!(
            "{bits}-bit keys in two passes, which order tiles of up to {tile_capacity} by sampled \
             splitters, and gather buckets of up to {bucket_capacity} to sort on chip"
        )
    }

    fn measure(
        &self,
        limits: &Limits,
        request: &SortRequest<'_>,
        scratch: &mut Carver,
    ) -> Result<()> {
        lay_out(limits, request, scratch).map(drop)
    }

    fn prepare(&self, queue: &Queue, request: &SortRequest<'_>) -> Result<()> {
        let word_bytes = word_bytes(&key_words(request.columns())) as u32;
        queue.load_and_configure(linked!(kernels::two_pass_module(word_bytes))?, |_| {
            checked!(kernels::configure_two_pass(word_bytes))
        })
    }

    unsafe fn launch(
        &self,
        queue: &Queue,
        request: &SortRequest<'_>,
        scratch: Carver,
    ) -> Result<Flips> {
        // SAFETY: the conditions are the same.
        unsafe { launch(queue, request, scratch, Ends::default()) }.map(|()| Flips::default())
    }
}

/// What a sort into outputs reads and writes, besides its arrays.
#[derive(Default)]
pub(super) struct Ends<'a> {
    /// The items that the first arrays are to hold, in place of their own.
    pub(super) inputs: &'a [Span],
    /// If there is one, the last array is for positions, as `u32`s. A permutation of `u32`s
    /// must be that array itself.
    pub(super) permutation: Option<Permutation>,
    pub(super) discards_keys: bool,
}

/// # Safety
/// As for [`Sorter::launch`], and for the memory of `ends` too.
pub(super) unsafe fn launch(
    queue: &Queue,
    request: &SortRequest<'_>,
    mut scratch: Carver,
    Ends { inputs, permutation, discards_keys }: Ends<'_>,
) -> Result<()> {
    let (halves, mut plan) = lay_out(&queue.limits, request, &mut scratch)?;
    plan.seed = seed();
    let job = PartitionJob {
        positions: positions(permutation),
        discards_keys,
        ..describe_job(request, &halves, inputs, queue.trace)
    };
    // SAFETY: the caller borrows the arrays, and the scratch was laid out for this plan.
    unsafe { checked!(kernels::sort_in_two_passes(&job, &plan, queue.stream())) }
}
