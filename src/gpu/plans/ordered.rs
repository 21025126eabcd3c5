//! Plans of merges, set operations and searches.

use super::plan::Plan;
use super::terms::{Holding, is_signed};
use crate::base::{Result, Span};
use crate::ffi::SegmentTable;
use crate::gpu::kernel::{Code, THREADS, Template};
use crate::request::{Count, Expand, Merge, Pairs, Search, SetOperation};

static SPLIT_MERGE: Template = Template { name: "SplitMerge", header: "jobs/merge.cuh" };
static MERGE_TILES: Template = Template { name: "MergeTiles", header: "jobs/merge.cuh" };
static SPLIT_SETS: Template = Template { name: "SplitSets", header: "jobs/sets.cuh" };
static COMBINE_SETS: Template = Template { name: "CombineSets", header: "jobs/sets.cuh" };
static SEARCH: Template = Template { name: "Search", header: "jobs/search.cuh" };
static SEARCH_SEGMENTS: Template = Template { name: "SearchSegments", header: "jobs/search.cuh" };
static EXPAND: Template = Template { name: "Expand", header: "jobs/expand.cuh" };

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
    /// For each thread.
    items: usize,
}

impl<'a> Tiles<'a> {
    fn new(plan: &Plan<'a>, request: &'a Merge<'_>, most_items: usize) -> Self {
        let keys = plan.holding_keys(&request.inputs[0].keys, Some(request.order));
        let items = ((MERGED_BYTES / keys.bytes().max(1)).min(most_items) - 1) | 1;
        Self { request, keys, values: plan.holding_values(&request.inputs[0].values), items }
    }

    fn inputs<'c>(&self, code: &'c mut Code<'a>) -> &'c mut Code<'a> {
        code.of("MergeInputs", |code| {
            for Pairs { keys, values } in &self.request.inputs {
                code.of("Both", |code| code.held(keys, self.keys).held(values, self.values));
            }
            code.order(self.request.order, self.keys)
        })
    }

    /// Those of `MergeTiles`.
    fn members<'c>(&self, code: &'c mut Code<'a>, splits: Span) -> &'c mut Code<'a> {
        let Pairs { keys, values } = &self.request.outputs;
        self.inputs(code).word(splits.address());
        code.of("Both", |code| {
            code.sink_of_held(keys, self.keys).sink_of_held(values, self.values)
        });
        code.argument(self.items)
    }
}

pub(super) fn merge<'a>(plan: &mut Plan<'a>, request: &'a Merge<'_>) -> Result<()> {
    let tiles = Tiles::new(plan, request, MOST_MERGED);
    let tile = THREADS * tiles.items;
    let splits = plan.words(request.len().div_ceil(tile) + 1);
    plan.launch(&SPLIT_MERGE, splits.len.div_ceil(THREADS), |code| {
        tiles.inputs(code).word(tile).span(splits)
    });
    plan.launch(&MERGE_TILES, splits.len - 1, |code| tiles.members(code, splits));
    Ok(())
}

pub(super) fn set_operation<'a>(plan: &mut Plan<'a>, request: &'a SetOperation<'_>) -> Result<()> {
    let SetOperation { merge, keeps } = request;
    let (tiles, mailbox) = (Tiles::new(plan, merge, MOST_MATCHED), plan.places.mailbox);
    // A tile may get one more input, which completes a match.
    let tile = THREADS * tiles.items - 1;
    let count = merge.len().div_ceil(tile);
    let (splits, states) = (plan.words(2 * (count + 1)), plan.states(count, count));
    plan.launch(&SPLIT_SETS, (count + 1).div_ceil(THREADS), |code| {
        tiles.inputs(code).word(tile).span(splits)
    });
    plan.launch(&COMBINE_SETS, count, |code| {
        tiles.members(code, splits);
        code.word(keeps.first.into()).word(keeps.second.into()).word(keeps.matched.into());
        code.count(&Count::Returned, mailbox).word(states)
    });
    Ok(())
}

pub(super) fn search<'a>(plan: &mut Plan<'a>, request: &'a Search<'_>) -> Result<()> {
    let Search { sorted, needles, segments, is_in_row, order, wanted, answers } = request;
    let (keys, found) = (plan.holding_keys(sorted, Some(order)), plan.holding_answers(answers));
    let is_light = keys.bytes() <= size_of::<u64>() && !sorted.is_heavy() && !needles.is_heavy();
    let rows = if is_light && segments.is_none() && !order.is_heavy() { SEARCHED_ROWS } else { 1 };
    let template = if segments.is_some() { &SEARCH_SEGMENTS } else { &SEARCH };
    plan.launch(template, needles.len.div_ceil(THREADS * rows), |code| {
        code.of("Haystack", |code| {
            code.held(sorted, keys).order(order, keys).word(*wanted as usize)
        });
        code.held(needles, keys);
        let Some(segments) = segments else {
            return code.sink_of_held(answers, found).argument(rows);
        };
        for (segments, len) in segments.iter().zip([sorted.len, needles.len]) {
            code.shared(&SegmentTable::new(Some(*segments), len));
        }
        code.word((*is_in_row).into()).sink_of_held(answers, found)
    });
    Ok(())
}

pub(super) fn expand<'a>(plan: &mut Plan<'a>, request: &'a Expand<'_>) -> Result<()> {
    let Expand { offsets, output, fields: [segment, place] } = request;
    let rows = if output.is_heavy() { 1 } else { EXPANDED_ROWS };
    plan.launch(&EXPAND, output.len()?.div_ceil(THREADS * rows), |code| {
        code.source(&offsets.input).argument(is_signed(offsets)).sink(output);
        code.argument(segment).argument(place).argument(rows)
    });
    Ok(())
}
