//! Plans of elementwise calls: transforms, copies, fills, scatters and reversals.

use super::plan::{Action, JobPlan};
use super::terms::{Holding, is_signed};
use crate::base::{Result, Span};
use crate::gpu::kernel::{BASE, Code, Family, Job, Members, THREADS, Template, family, record};
use crate::request::{ForEach, Input, Reads, Reverse, Scatter};
use std::alloc::Layout;
use std::mem::MaybeUninit;

pub(super) static MOVES: Family = family!("moves");

static FOR_EACH: Template = Template::new("ForEach", "jobs/for_each.cuh", Some(&MOVES));
static VISIT: Template = Template::new("Visit", "jobs/for_each.cuh", None);

/// The bytes that a thread loads at a time, which are enough to keep the memory system busy.
const THREAD_BYTES: usize = 64;
const MOST_ROWS: usize = 16;
/// The rows of `fill` and `reverse`, which move units of up to `VECTOR_BYTES`.
const UNIT_ROWS: usize = 4;
const VECTOR_BYTES: usize = 16;
/// The most bytes of a fill value per launch. It is a kernel parameter, so a graph keeps its own
/// copy.
const PATTERN_BYTES: usize = 1024;

fn launch<'a>(plan: &mut JobPlan<'a>, (len, rows): (usize, usize), ends: impl Members<'a>) {
    plan.launch(&FOR_EACH, len.div_ceil(THREADS * rows), |code| ends(code).argument(rows));
}

fn rows(input: &Input<'_>, is_heavy: bool) -> usize {
    if is_heavy || input.is_heavy() {
        1
    } else {
        (THREAD_BYTES / input.item.size().max(1)).clamp(1, MOST_ROWS)
    }
}

pub(super) fn for_each<'a>(
    plan: &mut JobPlan<'a>,
    ForEach { input, output }: &'a ForEach<'_>,
) -> Result<()> {
    match (&input.reads, output.plain()) {
        (&Reads::Items { span, .. }, Some(to)) => {
            plan.actions.push(Action::Copy { from: span, to: to.address() })
        }
        (Reads::Constant(value), Some(array)) => fill(plan, value.bytes(), array),
        _ if input.writes() => {
            plan.launch(&VISIT, input.len.div_ceil(THREADS), |code| code.source("source", input))
        }
        _ if input.is_in_place() && input.can_fail() => {
            let (old, rows) = (output.contents()?, rows(input, false));
            let mut job = Job::new(&FOR_EACH, input.len.div_ceil(THREADS * rows), |code| {
                code.of("source", "Updated", |code| {
                    code.source("first", &old).source("second", input)
                })
                .sink("sink", output)
                .argument(rows)
            });
            // Each item that does not fail itself must be updated.
            job.ignores_own_failures = true;
            plan.actions.push(Action::Launch(job));
        }
        _ => launch(plan, (input.len, rows(input, output.is_heavy())), |code| {
            code.source("source", input).sink("sink", output)
        }),
    }
    Ok(())
}

pub(super) fn scatter<'a>(plan: &mut JobPlan<'a>, request: &'a Scatter<'_>) -> Result<()> {
    let Scatter { input, indices, flags, .. } = request;
    // Each store waits for its index, so more threads do better than more rows.
    launch(plan, (input.len, rows(input, indices.input.is_heavy()).min(2)), |code| {
        match flags {
            Some(_) if input.can_fail() => code.held("source", input, Holding::Deferred),
            _ => code.source("source", input),
        };
        match flags {
            Some(flags) => {
                code.of("sink", "Only", |code| code.scatter(BASE, request).source("flags", flags))
            }
            None => code.scatter("sink", request),
        }
    });
    Ok(())
}

/// The widest unit in which items of `bytes` can move from `address` on.
pub(super) fn unit_of(bytes: usize, address: usize) -> Layout {
    let unit_bytes = 1 << (bytes | address | VECTOR_BYTES).trailing_zeros();
    Layout::from_size_align(unit_bytes, unit_bytes).expect("it is a power of two")
}

fn fill(plan: &mut JobPlan<'_>, value: &[MaybeUninit<u8>], array: Span) {
    let (bytes, address) = (value.len(), array.address());
    if unit_of(bytes, address).size() < bytes {
        return fill_rows(plan, value, address, array.len);
    }
    // Small items are written a vector at a time, between a head and a tail that are not.
    let vector: [_; VECTOR_BYTES] = std::array::from_fn(|at| value[at % bytes]);
    let head = (address.wrapping_neg() % VECTOR_BYTES / bytes).min(array.len);
    let vectors = (array.len - head) * bytes / VECTOR_BYTES;
    let tail = head + vectors * VECTOR_BYTES / bytes;
    fill_rows(plan, &vector, address + head * bytes, vectors);
    for ends in [0..head, tail..array.len].into_iter().filter(|ends| !ends.is_empty()) {
        fill_rows(plan, value, address + ends.start * bytes, ends.len());
    }
}

fn fill_rows(plan: &mut JobPlan<'_>, row: &[MaybeUninit<u8>], address: usize, rows: usize) {
    let unit = unit_of(row.len(), address);
    for (number, part) in row.chunks(PATTERN_BYTES).enumerate() {
        let [width, pitch] = [part.len(), row.len()].map(|bytes| bytes / unit.size());
        launch(plan, (rows * width, UNIT_ROWS), |code| {
            code.of("source", "Pattern", |code| {
                code.argument(record(unit)).argument(PATTERN_BYTES).word("count", rows * width);
                code.word("period", width).padded("units", part, PATTERN_BYTES)
            })
            .of("sink", "Pitched", |code| {
                code.argument(record(unit)).word("items", address + number * PATTERN_BYTES);
                code.word("count", rows * width).word("width", width).word("pitch", pitch)
            })
        });
    }
}

/// Swaps the units of the front half with those of the back half.
pub(super) fn reverse<'a>(plan: &mut JobPlan<'a>, request: &'a Reverse<'_>) -> Result<()> {
    let items = request.items();
    let unit = unit_of(items.item.size(), items.address());
    let units = items.item.size() / unit.size();
    let half = Span { len: items.len / 2 * units, item: unit, ..items };
    launch(plan, (half.len, UNIT_ROWS), |code| {
        code.of("source", "Both", |code| code.items("first", half).mirrored("second", half, items));
        code.of("sink", "Both", |code| code.mirrored("first", half, items).items("second", half))
    });
    Ok(())
}

impl<'a> Code<'a> {
    fn scatter(&mut self, name: &'static str, request: &Scatter<'a>) -> &mut Self {
        self.of(name, "Scatter", |code| {
            code.source("indices", &request.indices.input).sink("sink", &request.destination);
            code.failure_record("record").argument(is_signed(&request.indices))
        })
    }

    /// As many units as `half` has, taken from the items of `all` in reverse order.
    fn mirrored(&mut self, name: &'static str, half: Span, all: Span) -> &mut Self {
        self.of(name, "MirroredRows", |code| {
            code.argument(record(half.item)).span(["items", "count"], half);
            code.word("units", all.item.size() / half.item.size()).word("rows", all.len)
        })
    }
}
