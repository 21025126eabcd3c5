//! Plans that apply a test: surveys and compactions.

use super::plan::{Action, Plan};
use super::terms::{Holding, is_heavy};
use crate::base::primitives::{Compact, Input, Ordering, Question, Survey, Test};
use crate::base::{Home, Result, Span};
use crate::gpu::Limits;
use crate::gpu::jit::{THREADS, Template};

static SURVEY: Template = Template { name: "Survey", header: "survey.cuh" };
static FIND_EXTREME: Template = Template { name: "FindExtreme", header: "extreme.cuh" };
static COMPACT: Template = Template { name: "Compact", header: "compact.cuh" };

const SURVEYED_ROWS: usize = 16;
/// The blocks that fill a multiprocessor.
const EXTREME_BLOCKS: usize = 8;
/// The words of shared memory for each thread of a compaction.
const COMPACTED_WORDS: usize = 40;

fn is_heavy_on(test: Test<'_>, input: &Input<'_>) -> bool {
    input.is_heavy() || matches!(test, Test::Passes(predicate) if is_heavy(predicate.program))
}

pub(super) fn survey<'a>(plan: &mut Plan<'a>, request: &'a Survey<'_>) -> Result<()> {
    let input = request.input;
    let (test, wants_first) = match request.question {
        Question::HowMany(test) => (test, false),
        Question::First(test) => (test, true),
        Question::Extreme { order, wants_greatest } => {
            find_extreme(plan, input, order, wants_greatest);
            return Ok(());
        }
    };
    let rows = if is_heavy_on(test, input) { 1 } else { SURVEYED_ROWS };
    let holding = plan.holding_keys(input, test.order());
    let tally = Span::new(plan.places.tally as *const usize, 1, Home::AnyDevice);
    plan.actions.push(Action::Zero(tally));
    plan.launch(&SURVEY, input.len.div_ceil(THREADS * rows), |code| {
        code.held(input, holding).test(test, holding, input.len);
        code.word(wants_first.into()).word(tally.address()).argument(rows)
    });
    plan.actions.push(Action::Copy { from: tally, to: plan.places.mailbox });
    Ok(())
}

fn find_extreme<'a>(
    plan: &mut Plan<'a>,
    keys: &Input<'a>,
    order: &'a Ordering<'a>,
    wants_greatest: bool,
) {
    let rows = if keys.is_heavy() { 1 } else { SURVEYED_ROWS };
    let blocks = keys.len.div_ceil(THREADS * rows).min(plan.multiprocessors * EXTREME_BLOCKS);
    let (winners, holding) = (plan.words(blocks), plan.holding_keys(keys, Some(order)));
    let rounds =
        [(blocks, winners.slice(..0), winners.address()), (1, winners, plan.places.mailbox)];
    for (blocks, candidates, winners) in rounds {
        plan.launch(&FIND_EXTREME, blocks, |code| {
            code.held(keys, holding).order(order, holding).word(wants_greatest.into());
            code.span(candidates).word(winners).argument(rows)
        });
    }
}

fn holdings(plan: &Plan<'_>, request: &Compact<'_>) -> [Holding; 2] {
    let Compact { inputs, test, .. } = request;
    [plan.holding_keys(&inputs.keys, test.order()), plan.holding_values(&inputs.values)]
}

/// A kernel can work in place if it holds the items themselves, and not their addresses.
pub(in crate::gpu) fn compacts_in_place(limits: &Limits, request: &Compact<'_>) -> bool {
    let is_held =
        |holding| matches!(holding, Holding::Itself { .. } | Holding::Handles { held_bytes: 1.. });
    Plan::choose(limits, &|plan| compact(plan, request))
        .is_ok_and(|plan| holdings(&plan, request).into_iter().all(is_held))
}

pub(super) fn compact<'a>(plan: &mut Plan<'a>, request: &'a Compact<'_>) -> Result<()> {
    let Compact { inputs, test, outputs, rest, count, is_in_place } = request;
    let ([keys, values], len) = (holdings(plan, request), inputs.keys.len);
    let words =
        keys.bytes().div_ceil(size_of::<u32>()).max(1) + values.bytes().div_ceil(size_of::<u32>());
    // A value of no size takes a word too, unless it is discarded.
    let words = words + usize::from(values.bytes() == 0 && outputs.values.room().is_some());
    let rows = if is_heavy_on(*test, &inputs.keys) { 2 } else { COMPACTED_WORDS / words };
    let tiles = len.div_ceil(THREADS * rows);
    let (states, mailbox) = (plan.states(tiles, tiles), plan.places.mailbox);
    plan.launch(&COMPACT, tiles.max(1), |code| {
        code.held(&inputs.keys, keys).held(&inputs.values, values).test(*test, keys, len);
        code.sink_of_held(&outputs.keys, keys).sink_of_held(&outputs.values, values);
        match rest {
            Some(rest) => code.sink(rest),
            None => code.unzip(&[], std::alloc::Layout::new::<()>()),
        };
        code.count(count, mailbox).word((*is_in_place).into()).word(states).argument(rows)
    });
    Ok(())
}
