//! Plans that combine values into the items that their indices name.

use super::plan::{Action, JobPlan};
use super::terms::is_signed;
use crate::base::{HasScalar, Home, Result, Span};
use crate::gpu::kernel::{Job, LANES, Members, THREADS, Template};
use crate::request::{Indices, Input, MOST_LIMBS, Operation, Reads, ScatterReduce, ScatterSum};
use std::alloc::Layout;

static SCATTER_REDUCE: Template = Template::new("ScatterReduce", "jobs/scatter_reduce.cuh", None);
static FINISH_SUMS: Template = Template::new("FinishSums", "jobs/scatter_reduce.cuh", None);

/// The members of a `SlotTable`.
const TABLE: [&str; 2] = ["table.keys", "table.len"];
/// The shared memory in which a block combines values.
const COMBINED_BYTES: usize = 32 << 10;
/// The rows of values that a thread takes at a time, and how many such blocks surely fit the
/// registers of a multiprocessor.
const LIGHT_SHAPE: (usize, usize) = (16, 4);
/// The same for long functions. With so few blocks, each thread still needs several loads in
/// flight.
const HEAVY_SHAPE: (usize, usize) = (4, 6);

/// What the launches of one request share.
struct ScatterPass<'r, 'a> {
    values: &'r Input<'a>,
    indices: &'r Indices<'a>,
    /// The length of the destination.
    index_limit: usize,
    /// Whether an index that is out of range fails its item.
    checks_indices: bool,
    /// Whether each value probes a hash table. A thread does so for one value after another, so a
    /// short input is then spread over more threads.
    is_hashed: bool,
}

impl<'a> ScatterPass<'_, 'a> {
    /// `is_later` says that an earlier pass has read the same values, and reported their failures.
    fn launch(
        &self,
        plan: &mut JobPlan<'a>,
        items: Span,
        is_later: bool,
        route_and_operator: impl Members<'a>,
    ) {
        let Self { values, indices, index_limit, is_hashed, .. } = *self;
        let checks_indices = self.checks_indices && !is_later;
        let is_heavy = values.is_heavy() || indices.input.is_heavy();
        let (rows, resident) = if is_heavy { HEAVY_SHAPE } else { LIGHT_SHAPE };
        let (len, most_blocks) = (indices.input.len, plan.multiprocessors * resident);
        let block_rows = if is_hashed { 1 } else { LIGHT_SHAPE.0 };
        let used_rows =
            if is_hashed { len.div_ceil(THREADS * most_blocks).clamp(1, rows) } else { rows };
        let blocks = len.div_ceil(THREADS * block_rows).min(most_blocks);
        let mut job = Job::new(&SCATTER_REDUCE, blocks, |code| {
            code.source("source.first", &indices.input)
                .argument(is_signed(indices))
                .source("source.second", values);
            route_and_operator(code).span(["items", "count"], items);
            code.word("index_limit", index_limit).word("warp_values", used_rows * LANES);
            code.record_if(checks_indices).argument(COMBINED_BYTES).argument(rows)
        });
        // The values whose index is in range must be combined, and be the same in each pass.
        (job.ignores_own_failures, job.is_later_pass) = (true, is_later);
        plan.actions.push(Action::Launch(job));
    }
}

pub(super) fn scatter_reduce<'a>(
    plan: &mut JobPlan<'a>,
    request: &'a ScatterReduce<'_>,
) -> Result<()> {
    let (ScatterReduce { values, indices, operation, .. }, items) = (request, request.items());
    let mut launch = |indices: &Indices<'a>| {
        let (index_limit, checks_indices) = (items.len, !request.skips_on_purpose);
        let pass = ScatterPass { values, indices, index_limit, checks_indices, is_hashed: false };
        pass.launch(plan, items, false, |code| {
            code.of("route", "Direct", |code| code).operator("atomic", operation)
        });
    };
    match (indices.input.plain(), &values.reads) {
        // Bytes that share one value are read a word at a time.
        (Some(bytes), Reads::Constant(_)) if bytes.item.size() == 1 => {
            let words = Span { len: bytes.len / 4, item: Layout::new::<[u8; 4]>(), ..bytes };
            for part in [words, bytes.slice(words.bytes()..)] {
                // SAFETY: it is a part of the indices.
                let input = unsafe { Input::items("indices", part) };
                launch(&Indices { input, scalar: indices.scalar });
            }
        }
        _ => launch(indices),
    }
    Ok(())
}

pub(super) fn scatter_sum<'a>(plan: &mut JobPlan<'a>, request: &'a ScatterSum<'_>) -> Result<()> {
    let (ScatterSum { values, indices, arithmetic, .. }, items) = (request, request.items());
    let slots = request.take_slots(&mut plan.scratch, Home::AnyDevice);
    let (keys, peaks) = (slots.keys, slots.peaks);
    let (index_limit, is_hashed) = (items.len, keys.len > 0);
    let pass = ScatterPass { values, indices, index_limit, checks_indices: true, is_hashed };
    plan.actions.push(Action::Zero(slots.bytes));

    pass.launch(plan, peaks, false, |code| {
        code.of("route", "ToPeaks", |code| {
            code.span(TABLE, keys).function("magnitude_of", arithmetic.magnitude.program)
        })
        .of("atomic", "Peak", |code| code)
    });
    for number in 0..arithmetic.limbs {
        pass.launch(plan, slots.limb(number), true, |code| {
            code.of("route", "ToLimbs", |code| {
                code.span(TABLE, keys).word("peaks", peaks.address()).word("number", number);
                code.function("limb_of", arithmetic.limb.program)
            })
            .operator("atomic", &Operation::Sum(u64::SCALAR))
        });
    }
    plan.launch(&FINISH_SUMS, peaks.len.div_ceil(THREADS), |code| {
        code.span(TABLE, keys).span(["peaks", "slots"], peaks);
        code.word("limbs", slots.limb(0).address()).word("limb_count", arithmetic.limbs);
        code.function("finish", arithmetic.finish.program)
            .word("items", items.address())
            .argument(MOST_LIMBS)
    });
    Ok(())
}
