//! Plans of reductions and scans.

use super::plan::{LookBack, Plan};
use super::terms::Holding;
use crate::base::{Home, Result, Span};
use crate::ffi::SegmentTable;
use crate::gpu::kernel::{Code, Members, THREADS, Template};
use crate::request::{
    Fold, Input, Ordering, Output, RawSegments, Reduce, ReduceRuns, Runs, Scan, Totals, scan_group,
};
use std::alloc::Layout;

static REDUCE: Template = Template { name: "Reduce", header: "jobs/folds/reduce.cuh" };
static REDUCE_SEGMENTS: Template =
    Template { name: "ReduceSegments", header: "jobs/folds/reduce_segments.cuh" };
static REDUCE_RUNS: Template =
    Template { name: "ReduceRuns", header: "jobs/folds/reduce_runs.cuh" };
static SCAN: Template = Template { name: "Scan", header: "jobs/folds/scan.cuh" };

/// The most that `Reduce` takes, so that there are few totals to combine afterwards.
const REDUCED_TILE: usize = 32 * THREADS;

/// Shared memory comes out of the first cache, which a gather or a table needs.
const GATHERED_ROWS: usize = 16;

/// The states for tiles of `rows` that pass on a total, followed by `heads`, as in `RunTotal`.
fn look_back<Heads>(
    plan: &mut Plan<'_>,
    len: usize,
    rows: usize,
    item: Layout,
) -> (LookBack, usize) {
    let tiles = len.div_ceil(THREADS * rows);
    let align = item.align().min(size_of::<u64>()).max(align_of::<Heads>());
    let bytes = (item.size().max(1) + size_of::<Heads>()).next_multiple_of(align);
    (plan.look_back(tiles, bytes), tiles)
}

pub(super) fn reduce<'a>(plan: &mut Plan<'a>, request: &'a Reduce<'_>) -> Result<()> {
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
    #[cfg(feature = "algorithms")]
    if let Some(cub) = super::cub::Cub::reduce(values, fold, output) {
        return cub.add_to(plan);
    }

    let tile = if values.is_heavy() { THREADS } else { REDUCED_TILE };
    let mut totals =
        reduce_tiles(plan, (values.len, tile), fold, output, |code| code.source(values));
    // The second job is loaded even if it is not launched, since a longer input may need it.
    loop {
        let (array, count) = totals;
        let len = if array.len > 1 { array.len } else { 0 };
        totals = reduce_tiles(plan, (len, REDUCED_TILE), fold, output, |code| {
            code.of("Take", |code| code.items(array).items(count).argument(false))
        });
        if totals.0.len <= 1 {
            return Ok(());
        }
    }
}

/// Returns the totals of the tiles, and their number on the device. A single one goes to `output`.
fn reduce_tiles<'a>(
    plan: &mut Plan<'a>,
    (len, tile): (usize, usize),
    fold: &Fold<'a>,
    output: &Output<'a>,
    source: impl Members<'a>,
) -> (Span, Span) {
    let is_first = plan.actions.is_empty();
    let tiles = len.div_ceil(tile).max(is_first.into());
    let (totals, count) = (plan.scratch.take_like(Span::unplaced(tiles, fold.item)), plan.words(1));
    plan.launch(&REDUCE, tiles, |code| {
        source(code).operator(&fold.operation).initial(fold.initial, fold.item).sink(output);
        code.word(totals.address()).word(count.address()).argument(tile)
    });
    (totals, count)
}

fn reduce_segments<'a>(
    plan: &mut Plan<'a>,
    values: &Input<'a>,
    segments: RawSegments,
    fold: &Fold<'a>,
    output: &Output<'a>,
) -> Result<()> {
    let most_rows = if values.reads_at_random() { GATHERED_ROWS } else { usize::MAX };
    let rows = if values.is_heavy() { 1 } else { scan_group(fold.item).min(most_rows) };
    let (states, tiles) = look_back::<u32>(plan, values.len, rows, fold.item);
    let may_be_empty = values.is_counted() || !matches!(segments, RawSegments::Uniform(_));
    let fillers =
        if may_be_empty { segments.count(values.len).div_ceil(THREADS * rows) } else { 0 };
    let blocks = tiles + fillers;
    #[cfg(feature = "algorithms")]
    let blocks = if super::cub::Cub::try_segments(plan, (values, segments), fold, output)? {
        plan.actions.retain(|action| !matches!(action, super::plan::Action::Zero(_)));
        0
    } else {
        blocks
    };
    plan.launch(&REDUCE_SEGMENTS, blocks, |code| {
        code.source(values)
            .segments(segments, values.len)
            .operator(&fold.operation)
            .initial(fold.initial, fold.item);
        code.sink(output).look_back(states).argument(rows)
    });
    Ok(())
}

pub(super) fn scan<'a>(plan: &mut Plan<'a>, request: &'a Scan<'_>) -> Result<()> {
    #[cfg(feature = "algorithms")]
    if let Some(cub) = super::cub::Cub::scan(request) {
        return cub.add_to(plan);
    }
    let Scan { runs, values, fold, output } = request;
    // One run has no heads, and only heads keep the padding from an operator that can fail.
    let whole = &Runs::OfSegments(RawSegments::Uniform(values.len));
    let runs = if matches!(runs, Runs::One) && fold.operation.can_fail() { whole } else { runs };
    let rows = scan_group(fold.item);
    let look_back = if matches!(runs, Runs::One) { look_back::<()> } else { look_back::<u32> };
    let (states, tiles) = look_back(plan, values.len, rows, fold.item);
    let holding = match runs {
        Runs::OfKeys(keys, order) => plan.holding_keys(keys, Some(order)),
        _ => Holding::Deferred,
    };
    plan.launch(&SCAN, tiles, |code| {
        match runs {
            Runs::One => code.of("OneRun", |code| code),
            Runs::OfKeys(keys, order) => code.runs(keys, order, holding),
            &Runs::OfSegments(segments) => {
                code.of("RunsOfSegments", |code| code.segments(segments, values.len))
            }
        };
        code.source(values).operator(&fold.operation).initial(fold.initial, fold.item);
        code.sink(output).look_back(states).argument(rows)
    });
    Ok(())
}

pub(super) fn reduce_runs<'a>(plan: &mut Plan<'a>, request: &'a ReduceRuns<'_>) -> Result<()> {
    #[cfg(feature = "algorithms")]
    if let Some(cub) = super::cub::Cub::reduce_runs(request, plan.places.mailbox) {
        return cub.add_to(plan);
    }
    let ReduceRuns { inputs, order, fold, outputs, count } = request;
    let (rows, keys) = (scan_group(fold.item), plan.holding_keys(&inputs.keys, Some(order)));
    let (states, tiles) = look_back::<u64>(plan, inputs.keys.len, rows, fold.item);
    let mailbox = plan.places.mailbox;
    plan.launch(&REDUCE_RUNS, tiles.max(1), |code| {
        code.runs(&inputs.keys, order, keys).source(&inputs.values).operator(&fold.operation);
        code.sink_of_held(&outputs.keys, keys).sink(&outputs.values).count(count, mailbox);
        code.look_back(states).argument(rows)
    });
    Ok(())
}

impl<'a> Code<'a> {
    fn segments(&mut self, segments: RawSegments, len: usize) -> &mut Self {
        let table = SegmentTable::new(Some(segments), len);
        if let RawSegments::Listed { .. } = segments {
            return self.of("ListedSegments", |code| code.shared(&table));
        }
        let multiples = (0..u32::BITS).step_by(segments.longest(len).max(1));
        let period = multiples.map(|multiple| 1 << multiple).sum();
        self.of("UniformSegments", |code| code.shared(&table).bits(period))
    }

    fn runs(&mut self, keys: &Input<'a>, order: &'a Ordering<'a>, holding: Holding) -> &mut Self {
        self.of("RunsOfKeys", |code| code.held(keys, holding).order(order, holding))
    }
}
