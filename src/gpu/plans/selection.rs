//! Plans that apply a test: surveys and compactions.

use super::plan::{Action, JobPlan};
use super::terms::{Holding, is_heavy};
use crate::base::{Home, Result, Span};
use crate::gpu::kernel::{Family, THREADS, Template, family};
use crate::gpu::runtime::Limits;
use crate::request::{Compact, Extremes, Input, Question, Survey, Test};

pub(super) static SURVEYS: Family = family!("surveys");
pub(super) static COMPACTIONS: Family = family!("compactions");

static SURVEY: Template = Template::new("Survey", "jobs/survey.cuh", Some(&SURVEYS));
static FIND_EXTREMES: Template = Template::new("FindExtremes", "jobs/survey.cuh", Some(&SURVEYS));
static COMPACT: Template = Template::new("Compact", "jobs/compact.cuh", Some(&COMPACTIONS));

const SURVEYED_ROWS: usize = 16;
/// The blocks that fill a multiprocessor.
const FILLING_BLOCKS: usize = 8;
/// The blocks per multiprocessor of a survey. All are resident, so they advance through the input
/// together and can stop at the first match.
const SURVEYING_BLOCKS: usize = 4;
/// The words of shared memory for each thread of a compaction.
const COMPACTED_WORDS: usize = 40;

fn is_heavy_on(test: Test<'_>, input: &Input<'_>) -> bool {
    input.is_heavy()
        || matches!(test, Test::Passes(predicate) | Test::Fails(predicate) if is_heavy(predicate.program))
}

pub(super) fn survey<'a>(plan: &mut JobPlan<'a>, request: &'a Survey<'_>) -> Result<()> {
    let &Survey { input, question } = request;
    let (order, is_heavy) = match question {
        Question::HowMany(test) | Question::First(test) => (test.order(), is_heavy_on(test, input)),
        Question::FirstPair { other, order, .. } => {
            (Some(order), input.is_heavy() || other.is_heavy())
        }
    };
    let (rows, holding) =
        (if is_heavy { 1 } else { SURVEYED_ROWS }, plan.holding_keys(input, order));
    let wants_first = !matches!(question, Question::HowMany(_));
    let most_blocks =
        plan.multiprocessors * if is_heavy { FILLING_BLOCKS } else { SURVEYING_BLOCKS };
    let counters = Span::new(plan.places.counters as *const usize, 2, Home::AnyDevice);
    let mailbox = plan.places.mailbox;
    plan.actions.push(Action::Zero(counters));
    plan.launch(&SURVEY, input.len.div_ceil(THREADS * rows).min(most_blocks), |code| {
        match question {
            Question::HowMany(test) | Question::First(test) => {
                code.held("source", input, holding).test(test, holding, input.len)
            }
            Question::FirstPair { other, order, differs } => {
                code.of("source", "Both", |code| {
                    code.held("first", input, holding).held("second", other, holding)
                })
                .of("test", "Differs", |code| code.order("order", order, holding).argument(differs))
            }
        };
        code.word("wants_first", wants_first.into()).word("answer", counters.address());
        code.word("result", mailbox).argument(rows)
    });
    Ok(())
}

/// Always finds both extremes, since reading the keys costs more than comparing them.
pub(super) fn extremes<'a>(plan: &mut JobPlan<'a>, request: &'a Extremes<'_>) -> Result<()> {
    let Extremes { keys, order, .. } = request;
    let rows = if keys.is_heavy() { 1 } else { SURVEYED_ROWS };
    let blocks = keys.len.div_ceil(THREADS * rows).min(plan.multiprocessors * FILLING_BLOCKS);
    let (winners, holding) =
        (plan.words(2 * blocks).address(), plan.holding_keys(keys, Some(order)));
    for (blocks, candidates, output) in [(blocks, 0, winners), (1, blocks, plan.places.mailbox)] {
        plan.launch(&FIND_EXTREMES, blocks, |code| {
            code.held("keys", keys, holding).order("order", order, holding);
            code.word("candidates.items", winners).word("candidates.count", candidates);
            code.word("winners", output).argument(rows)
        });
    }
    Ok(())
}

fn holdings(plan: &JobPlan<'_>, request: &Compact<'_>) -> [Holding; 2] {
    let Compact { inputs, test, .. } = request;
    [plan.holding_keys(&inputs.keys, test.order()), plan.holding_values(&inputs.values)]
}

/// A kernel can work in place if it holds the items themselves, and not their addresses.
pub(in crate::gpu) fn compacts_in_place(limits: &Limits, request: &Compact<'_>) -> bool {
    let is_held =
        |holding| matches!(holding, Holding::Itself { .. } | Holding::Handles { held_bytes: 1.. });
    JobPlan::choose(limits, &|plan| compact(plan, request))
        .is_ok_and(|plan| holdings(&plan, request).into_iter().all(is_held))
}

pub(super) fn compact<'a>(plan: &mut JobPlan<'a>, request: &'a Compact<'_>) -> Result<()> {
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
        code.held("source.first", &inputs.keys, keys).held("source.second", &inputs.values, values);
        code.test(*test, keys, len);
        code.sink_of_held("sink.first", &outputs.keys, keys);
        code.sink_of_held("sink.second", &outputs.values, values);
        match rest {
            Some(rest) => code.sink("rest", rest),
            None => code.unzip("rest", &[], std::alloc::Layout::new::<()>()),
        };
        code.count(count, mailbox).word("is_in_place", (*is_in_place).into());
        code.word("look_back.states", states).argument(rows)
    });
    Ok(())
}
