//! Plans of merges and searches.

use super::plan::Plan;
use super::terms::is_signed;
use crate::base::Result;
use crate::base::primitives::{Expand, Merge, Search};
use crate::gpu::jit::{Code, THREADS, Template};

static SPLIT_MERGE: Template = Template { name: "SplitMerge", header: "merge.cuh" };
static MERGE_TILES: Template = Template { name: "MergeTiles", header: "merge.cuh" };
static SEARCH: Template = Template { name: "Search", header: "search.cuh" };
static EXPAND: Template = Template { name: "Expand", header: "expand.cuh" };

/// The bytes of keys in shared memory for each thread of a merge.
const MERGED_BYTES: usize = 120;
const MOST_MERGED: usize = 15;
const EXPANDED_ROWS: usize = 16;

pub(super) fn merge<'a>(plan: &mut Plan<'a>, request: &'a Merge<'_>) -> Result<()> {
    let Merge { inputs, order, outputs } = request;
    let keys = plan.holding_keys(&inputs[0].keys, Some(order));
    let values = plan.holding_values(&inputs[0].values);
    let merge_inputs = |code: &mut Code<'a>| {
        code.of("MergeInputs", |code| {
            for input in inputs {
                code.of("Both", |code| code.held(&input.keys, keys).held(&input.values, values));
            }
            code.order(order, keys)
        });
    };
    let items = ((MERGED_BYTES / keys.bytes().max(1)).min(MOST_MERGED) - 1) | 1;
    let tiles = request.len().div_ceil(THREADS * items);
    let splits = plan.words(tiles + 1);
    plan.launch(&SPLIT_MERGE, splits.len.div_ceil(THREADS), |code| {
        merge_inputs(code);
        code.word(THREADS * items).span(splits)
    });
    plan.launch(&MERGE_TILES, tiles, |code| {
        merge_inputs(code);
        code.word(splits.address());
        code.of("Both", |code| {
            code.sink_of_held(&outputs.keys, keys).sink_of_held(&outputs.values, values)
        });
        code.argument(items)
    });
    Ok(())
}

pub(super) fn search<'a>(plan: &mut Plan<'a>, request: &'a Search<'_>) -> Result<()> {
    let Search { sorted, needles, order, is_upper, positions } = request;
    let (keys, found) = (plan.holding_keys(sorted, Some(order)), plan.holding_positions(positions));
    plan.launch(&SEARCH, needles.len.div_ceil(THREADS), |code| {
        code.held(sorted, keys).held(needles, keys).order(order, keys);
        code.word((*is_upper).into()).sink_of_held(positions, found)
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
