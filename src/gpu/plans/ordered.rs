//! Plans of merges, set operations and searches.

use super::plan::JobPlan;
use super::terms::{Holding, is_signed};
use crate::base::{Result, Span};
use crate::ffi::SegmentTable;
use crate::gpu::kernel::{Code, Family, THREADS, Template, family};
use crate::request::{Count, Expand, Merge, Pairs, Search, SetOperation};

pub(super) static MERGES: Family = family!("merges");
pub(super) static SEARCHES: Family = family!("searches");

static SPLIT_MERGE: Template = Template::new("SplitMerge", "jobs/merge.cuh", Some(&MERGES));
static MERGE_TILES: Template = Template::new("MergeTiles", "jobs/merge.cuh", Some(&MERGES));
static SPLIT_SETS: Template = Template::new("SplitSets", "jobs/sets.cuh", None);
static COMBINE_SETS: Template = Template::new("CombineSets", "jobs/sets.cuh", None);
static SEARCH: Template = Template::new("Search", "jobs/search.cuh", Some(&SEARCHES));
static SEARCH_SEGMENTS: Template =
    Template::new("SearchSegments", "jobs/search.cuh", Some(&SEARCHES));
static EXPAND: Template = Template::new("Expand", "jobs/search.cuh", None);

/// The bytes of keys in shared memory for each thread of a merge.
const MERGED_BYTES: usize = 120;
const MOST_MERGED: usize = 15;
/// A set operation's tiles are longer, since each looks back, and each thread searches more.
const MOST_MATCHED: usize = 23;
const SEARCHED_ROWS: usize = 8;
const EXPANDED_ROWS: usize = 16;

/// What the jobs of a merge and of a set operation share.
struct Tiles<'a> {
    request: &'a Merge<'a>,
    keys: Holding,
    values: Holding,
    /// The items that each thread merges.
    items: usize,
}

impl<'a> Tiles<'a> {
    fn new(plan: &JobPlan<'a>, request: &'a Merge<'_>, most_items: usize) -> Self {
        let keys = plan.holding_keys(&request.inputs[0].keys, Some(request.order));
        let items = ((MERGED_BYTES / keys.bytes().max(1)).min(most_items) - 1) | 1;
        Self { request, keys, values: plan.holding_values(&request.inputs[0].values), items }
    }

    fn inputs<'c>(&self, code: &'c mut Code<'a>) -> &'c mut Code<'a> {
        code.of("inputs", "MergeInputs", |code| {
            for (name, Pairs { keys, values }) in
                ["first", "second"].into_iter().zip(&self.request.inputs)
            {
                code.of(name, "Both", |code| {
                    code.held("first", keys, self.keys).held("second", values, self.values)
                });
            }
            code.order("order", self.request.order, self.keys)
        })
    }

    /// Writes the members of `MergeTiles`.
    fn members<'c>(&self, code: &'c mut Code<'a>, splits: Span) -> &'c mut Code<'a> {
        let Pairs { keys, values } = &self.request.outputs;
        self.inputs(code).word("splits", splits.address());
        code.of("sink", "Both", |code| {
            code.sink_of_held("first", keys, self.keys).sink_of_held("second", values, self.values)
        });
        code.argument(self.items)
    }
}

pub(super) fn merge<'a>(plan: &mut JobPlan<'a>, request: &'a Merge<'_>) -> Result<()> {
    let tiles = Tiles::new(plan, request, MOST_MERGED);
    let tile = THREADS * tiles.items;
    let splits = plan.words(request.len().div_ceil(tile) + 1);
    plan.launch(&SPLIT_MERGE, splits.len.div_ceil(THREADS), |code| {
        tiles.inputs(code).word("tile", tile).span(["splits.items", "splits.count"], splits)
    });
    plan.launch(&MERGE_TILES, splits.len - 1, |code| tiles.members(code, splits));
    Ok(())
}

pub(super) fn set_operation<'a>(
    plan: &mut JobPlan<'a>,
    request: &'a SetOperation<'_>,
) -> Result<()> {
    let SetOperation { merge, keeps } = request;
    let (tiles, mailbox) = (Tiles::new(plan, merge, MOST_MATCHED), plan.places.mailbox);
    // A tile may get one more input, which completes a match.
    let tile = THREADS * tiles.items - 1;
    let count = merge.len().div_ceil(tile);
    let (splits, states) = (plan.words(2 * (count + 1)), plan.states(count, count));
    plan.launch(&SPLIT_SETS, (count + 1).div_ceil(THREADS), |code| {
        tiles.inputs(code).word("tile", tile).span(["splits.items", "splits.count"], splits)
    });
    plan.launch(&COMBINE_SETS, count, |code| {
        tiles.members(code, splits);
        code.word("keeps_first", keeps.first.into()).word("keeps_second", keeps.second.into());
        code.word("keeps_match", keeps.matched.into());
        code.count(&Count::Returned, mailbox).word("look_back.states", states)
    });
    Ok(())
}

pub(super) fn search<'a>(plan: &mut JobPlan<'a>, request: &'a Search<'_>) -> Result<()> {
    let Search { sorted, needles, segments, is_in_row, order, wanted, answers } = request;
    let (keys, found) = (plan.holding_keys(sorted, Some(order)), plan.holding_answers(answers));
    let is_light = keys.bytes() <= size_of::<u64>() && !sorted.is_heavy() && !needles.is_heavy();
    let rows = if is_light && segments.is_none() && !order.is_heavy() { SEARCHED_ROWS } else { 1 };
    let template = if segments.is_some() { &SEARCH_SEGMENTS } else { &SEARCH };
    plan.launch(template, needles.len.div_ceil(THREADS * rows), |code| {
        code.of("haystack", "Haystack", |code| {
            code.held("sorted", sorted, keys)
                .order("order", order, keys)
                .word("wanted", *wanted as usize)
        });
        code.held("needles", needles, keys);
        let Some(segments) = segments else {
            return code.sink_of_held("sink", answers, found).argument(rows);
        };
        code.bridged("of_keys", &SegmentTable::new(Some(segments[0]), sorted.len));
        code.bridged("of_needles", &SegmentTable::new(Some(segments[1]), needles.len));
        code.word("is_in_row", (*is_in_row).into()).sink_of_held("sink", answers, found)
    });
    Ok(())
}

pub(super) fn expand<'a>(plan: &mut JobPlan<'a>, request: &'a Expand<'_>) -> Result<()> {
    let Expand { offsets, output, fields: [segment, place] } = request;
    let rows = if output.is_heavy() { 1 } else { EXPANDED_ROWS };
    plan.launch(&EXPAND, output.len()?.div_ceil(THREADS * rows), |code| {
        code.source("offsets", &offsets.input).argument(is_signed(offsets)).sink("sink", output);
        code.argument(segment).argument(place).argument(rows)
    });
    Ok(())
}
