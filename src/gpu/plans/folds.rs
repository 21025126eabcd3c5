//! Plans of reductions and scans.

use super::plan::JobPlan;
use super::terms::Holding;
use crate::base::{Home, Result, Span};
use crate::ffi::SegmentTable;
use crate::gpu::kernel::{BASE, Code, Family, LANES, Members, THREADS, Template, family};
use crate::request::{
    Fold, Input, Literal, Operation, Ordering, Output, RawSegments, Reduce, ReduceRuns, Restarts,
    Scan, Totals, scan_group,
};
use std::alloc::Layout;
use std::mem::take;
use std::ops::RangeInclusive;

pub(super) static REDUCTIONS: Family = family!("reductions");
pub(super) static SCANS: Family = family!("scans");

static REDUCE: Template = Template::new("Reduce", "jobs/folds/reduce.cuh", Some(&REDUCTIONS));
static REDUCE_SEGMENTS: Template =
    Template::new("ReduceSegments", "jobs/folds/reduce_segments.cuh", Some(&REDUCTIONS));
static REDUCE_LONG_SEGMENTS: Template =
    Template::new("ReduceLongSegments", "jobs/folds/reduce_in_any_order.cuh", Some(&REDUCTIONS));
static REDUCE_SHORT_SEGMENTS: Template =
    Template::new("ReduceShortSegments", "jobs/folds/reduce_in_any_order.cuh", Some(&REDUCTIONS));
static REDUCE_RUNS: Template =
    Template::new("ReduceRuns", "jobs/folds/reduce_runs.cuh", Some(&REDUCTIONS));
static SCAN: Template = Template::new("Scan", "jobs/folds/scan.cuh", Some(&SCANS));

/// The largest tile that `Reduce` supports, which leaves the fewest totals to combine afterwards.
const REDUCED_TILE: usize = 32 * THREADS;

/// A block for each segment, or for each part of one, is fastest from this many items on average.
const LEAST_ITEMS_FOR_A_BLOCK: usize = 2048;
/// A shorter part saves less time than the launch that combines the parts takes.
const SHORTEST_PART: usize = 16_384;
const BLOCKS_PER_MULTIPROCESSOR: usize = 8;

/// The uniform lengths for which a few lanes take each segment, and the segments and items that a
/// lane then loads at once.
const SHORT_LENGTHS: RangeInclusive<usize> = 3..=512;
const SHORT_SEGMENTS_AT_ONCE: usize = 4;
const SHORT_LOADS_AT_ONCE: usize = 4;

/// The most rows for a gather or a table lookup. Those need the L1 cache, which shared memory
/// reduces.
const GATHERED_ROWS: usize = 16;

/// The scratch of the C++ `LookBack`.
struct LookBack {
    entries: usize,
    tiles: usize,
    entry_words: usize,
}

/// Reserves a look-back for tiles of `rows`, whose `RunTotal` is an item followed by `Heads`.
fn look_back<Heads>(plan: &mut JobPlan<'_>, len: usize, rows: usize, item: Layout) -> LookBack {
    let tiles = len.div_ceil(THREADS * rows);
    let align = item.align().min(size_of::<u64>()).max(align_of::<Heads>());
    let bytes = (item.size().max(1) + size_of::<Heads>()).next_multiple_of(align);
    let entry_words = bytes.div_ceil(size_of::<u32>());
    // Each of at most six levels above the first has a 32nd as many entries, and one more.
    let entries = plan.states(tiles, (tiles + tiles / 4 + 8).saturating_mul(entry_words));
    LookBack { entries, tiles, entry_words }
}

pub(super) fn reduce<'a>(plan: &mut JobPlan<'a>, request: &'a Reduce<'_>) -> Result<()> {
    let Reduce { values, fold, to } = request;
    let output = match to {
        Totals::Returned(total, _) => {
            let mailbox =
                Span { pointer: plan.places.mailbox as *mut u8, home: Home::AnyDevice, ..*total };
            // SAFETY: the mailbox holds any total, and is the call's own.
            &unsafe { Output::items("total", mailbox) }
        }
        Totals::Into(output, None) => output,
        Totals::Into(output, Some(segments)) => {
            return reduce_segments(plan, values, *segments, fold, output);
        }
    };
    let tile = if values.is_heavy() { THREADS } else { REDUCED_TILE };
    let mut totals =
        reduce_tiles(plan, (values.len, tile), fold, output, |code| code.source("source", values));
    // The second job is loaded even if it is not launched, since a longer input may need it.
    loop {
        let (array, count) = totals;
        let len = if array.len > 1 { array.len } else { 0 };
        totals = reduce_tiles(plan, (len, REDUCED_TILE), fold, output, |code| {
            code.of("source", "Take", |code| {
                code.items(BASE, array).items("count", count).argument(false)
            })
        });
        if totals.0.len <= 1 {
            return Ok(());
        }
    }
}

/// Adds one launch of `Reduce`, and returns the arrays for its tiles' totals and their count. A
/// single tile writes to `output` instead.
fn reduce_tiles<'a>(
    plan: &mut JobPlan<'a>,
    (len, tile): (usize, usize),
    fold: &Fold<'a>,
    output: &Output<'a>,
    source: impl Members<'a>,
) -> (Span, Span) {
    let is_first = plan.actions.is_empty();
    let tiles = len.div_ceil(tile).max(is_first.into());
    let (totals, count) = (plan.scratch.take_like(Span::unplaced(tiles, fold.item)), plan.words(1));
    plan.launch(&REDUCE, tiles, |code| {
        source(code).fold(fold).sink("sink", output);
        code.word("totals", totals.address()).word("total_count", count.address()).argument(tile)
    });
    (totals, count)
}

/// Whether both sides are arrays of 4- or 8-byte numbers, and the order of combining cannot matter.
fn can_reduce_in_any_order(values: &Input<'_>, fold: &Fold<'_>, output: &Output<'_>) -> bool {
    let is_exact = match fold.operation {
        Operation::Sum(scalar) => scalar.infinity().is_none(),
        Operation::Extreme { .. } => true,
        _ => false,
    };
    is_exact
        && matches!(fold.item.size(), 4 | 8)
        && values.plain().is_some()
        && output.plain().is_some()
}

fn reduce_segments<'a>(
    plan: &mut JobPlan<'a>,
    values: &Input<'a>,
    segments: RawSegments,
    fold: &Fold<'a>,
    output: &Output<'a>,
) -> Result<()> {
    let most_rows = if values.reads_at_random() { GATHERED_ROWS } else { usize::MAX };
    let rows = if values.is_heavy() { 1 } else { scan_group(fold.item).min(most_rows) };
    let states = look_back::<u32>(plan, values.len, rows, fold.item);
    if can_reduce_in_any_order(values, fold, output) {
        // The scratch is the same for any segments, and so is the module that the kernels are in.
        let most_parts = plan.multiprocessors * BLOCKS_PER_MULTIPROCESSOR;
        let totals = Span::unplaced(most_parts.min(values.len / SHORTEST_PART), fold.item);
        let (totals, clearing) = (plan.scratch.take_like(totals), take(&mut plan.actions));
        if reduce_in_any_order(plan, values, segments, fold, output, totals) {
            return Ok(());
        }
        plan.actions = clearing;
    }
    let may_be_empty = values.is_counted() || !matches!(segments, RawSegments::Uniform(_));
    let fillers =
        if may_be_empty { segments.count(values.len).div_ceil(THREADS * rows) } else { 0 };
    plan.launch(&REDUCE_SEGMENTS, states.tiles + fillers, |code| {
        code.source("values", values).segments("segments", segments, values.len).fold(fold);
        code.sink("sink", output).look_back(states).argument(rows)
    });
    Ok(())
}

/// Returns whether the segments are even enough for it. `totals` has room for the parts' totals.
fn reduce_in_any_order<'a>(
    plan: &mut JobPlan<'a>,
    values: &Input<'a>,
    segments: RawSegments,
    fold: &Fold<'a>,
    output: &Output<'a>,
    totals: Span,
) -> bool {
    let (len, count) = (values.len, segments.count(values.len));
    let array = values.plain().expect("only an array is reduced in any order");
    if let RawSegments::Uniform(length) = segments
        && SHORT_LENGTHS.contains(&length)
    {
        let lanes = length.div_ceil(SHORT_LOADS_AT_ONCE).next_power_of_two().min(LANES);
        let blocks = count.div_ceil(THREADS / lanes * SHORT_SEGMENTS_AT_ONCE);
        plan.launch(&REDUCE_SHORT_SEGMENTS, blocks, |code| {
            code.items("values", array).fold(fold).sink("sink", output);
            code.word("length", length).word("group_bits", lanes.ilog2() as usize);
            code.argument(SHORT_SEGMENTS_AT_ONCE).argument(SHORT_LOADS_AT_ONCE)
        });
        return true;
    }
    let parts = (totals.len / count).max(1);
    // No block may have much more than its share of a full device's work.
    let share = len / (plan.multiprocessors * BLOCKS_PER_MULTIPROCESSOR);
    if len / count < LEAST_ITEMS_FOR_A_BLOCK
        || segments.longest(len) / parts > 2 * share.max(SHORTEST_PART)
    {
        return false;
    }
    let mut launch = |from: Span, segments, parts: usize, to: Span| {
        plan.launch(&REDUCE_LONG_SEGMENTS, count * parts, |code| {
            code.items("values", from)
                .bridged("segments", &SegmentTable::new(Some(segments), from.len));
            code.fold(fold).items("sink", to).word("parts", parts)
        })
    };
    let output = output.plain().expect("only an array takes such totals");
    if parts == 1 {
        launch(array, segments, 1, output);
    } else {
        launch(array, segments, parts, totals);
        launch(totals.slice(..count * parts), RawSegments::Uniform(parts), 1, output);
    }
    true
}

pub(super) fn scan<'a>(plan: &mut JobPlan<'a>, request: &'a Scan<'_>) -> Result<()> {
    let Scan { runs, values, fold, output } = request;
    // An operator that can fail must not see padding, which is masked by marking it as heads.
    // `OneRun` has no heads, so one segment takes its place.
    let whole = &Restarts::AtSegments(RawSegments::Uniform(values.len));
    let runs =
        if matches!(runs, Restarts::Never) && fold.operation.can_fail() { whole } else { runs };
    let rows = scan_group(fold.item);
    let look_back =
        if matches!(runs, Restarts::Never) { look_back::<()> } else { look_back::<u32> };
    let states = look_back(plan, values.len, rows, fold.item);
    let holding = match runs {
        Restarts::AtRuns(keys, order) => plan.holding_keys(keys, Some(order)),
        _ => Holding::Deferred,
    };
    plan.launch(&SCAN, states.tiles, |code| {
        match runs {
            Restarts::Never => code.of("runs", "OneRun", |code| code),
            Restarts::AtRuns(keys, order) => code.runs(keys, order, holding),
            &Restarts::AtSegments(segments) => {
                code.of("runs", "RunsOfSegments", |code| code.segments(BASE, segments, values.len))
            }
        };
        code.source("values", values).fold(fold);
        code.sink("sink", output).look_back(states).argument(rows)
    });
    Ok(())
}

pub(super) fn reduce_runs<'a>(plan: &mut JobPlan<'a>, request: &'a ReduceRuns<'_>) -> Result<()> {
    let ReduceRuns { inputs, order, fold, outputs, count } = request;
    let (rows, keys) = (scan_group(fold.item), plan.holding_keys(&inputs.keys, Some(order)));
    let states = look_back::<u64>(plan, inputs.keys.len, rows, fold.item);
    let mailbox = plan.places.mailbox;
    plan.launch(&REDUCE_RUNS, states.tiles.max(1), |code| {
        code.runs(&inputs.keys, order, keys)
            .source("values", &inputs.values)
            .operator("combine", &fold.operation);
        code.sink_of_held("key_sink", &outputs.keys, keys)
            .sink("value_sink", &outputs.values)
            .count(count, mailbox);
        code.look_back(states).argument(rows)
    });
    Ok(())
}

impl<'a> Code<'a> {
    fn look_back(&mut self, LookBack { entries, tiles, entry_words }: LookBack) -> &mut Self {
        self.of("look_back", "LookBack", |code| {
            code.argument(entry_words).word("entries", entries).word("tiles", tiles)
        })
    }

    fn segments(&mut self, name: &'static str, segments: RawSegments, len: usize) -> &mut Self {
        let table = SegmentTable::new(Some(segments), len);
        if let RawSegments::Listed { .. } = segments {
            return self.of(name, "ListedSegments", |code| code.bridged("table", &table));
        }
        let multiples = (0..u32::BITS).step_by(segments.longest(len).max(1));
        let period = multiples.map(|multiple| 1 << multiple).sum();
        self.of(name, "UniformSegments", |code| {
            code.bridged("table", &table).bits("period", period)
        })
    }

    fn runs(&mut self, keys: &Input<'a>, order: &'a Ordering<'a>, holding: Holding) -> &mut Self {
        self.of("runs", "RunsOfKeys", |code| {
            code.held("keys", keys, holding).order("starts.order", order, holding)
        })
    }

    /// Writes the members `combine` and `initial`, which is a `Constant` with one item or none.
    fn fold(&mut self, fold: &Fold<'a>) -> &mut Self {
        let initial = fold.initial.as_ref().map_or(&[][..], Literal::bytes);
        self.operator("combine", &fold.operation)
            .word("initial.count", fold.initial.is_some().into());
        self.padded("initial.value", initial, fold.item.size())
    }
}
