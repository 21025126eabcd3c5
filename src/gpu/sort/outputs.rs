//! A sort into outputs, by a route that reorders arrays. Positions are one more array.
//!
//! The two-pass sort reads the inputs where they lie, and makes the positions. For any other route the
//! outputs are first filled with the inputs.

use super::key_words::key_bits;
use super::routing::direct_route;
use super::{Sorter, on_chip, two_pass};
use crate::base::{
    Buffer, Buffers, Carver, Flips, Nans, Order, Permutation, Result, SortRequest, Span,
};
use crate::ffi::kernels::{Indices, Positions};
use crate::gpu::tuning::Route;
use crate::gpu::{Limits, Queue, movement};
use smallvec::SmallVec;
use std::alloc::Layout;

pub(super) struct Outputs;

pub(in crate::gpu) fn positions(permutation: Option<Permutation>) -> Positions {
    permutation.map_or_else(Positions::default, |Permutation { span, row }| Positions {
        address: span.address(),
        bytes: span.item.size() as u32,
        are_in_rows: row.is_some(),
    })
}

/// The array of keys to sort a copy of, if only positions are wanted and that is no slower than to sort
/// their words.
fn lone_keys(request: &SortRequest<'_>) -> Option<Span> {
    let Order::Columns([key]) = request.order else { return None };
    let word_bytes = key_bits(request).next_multiple_of(32) as usize / 8;
    (key.stride() == key.scalar.bytes && key.stride() <= word_bytes).then_some(key.array)
}

/// Whether only positions are wanted, of narrow keys whose NaNs are placed. Past the reach of the two-pass
/// sort CUB is the fastest on those, and it takes them only as words.
pub(super) fn prefers_words(request: &SortRequest<'_>) -> bool {
    let places_nans = request.columns().iter().any(|key| key.nans != Nans::BySign);
    request.moved().is_empty() && key_bits(request) <= 16 && places_nans
}

/// A sort into outputs, as one that reorders them.
pub(super) struct Reordering<'a> {
    pub(super) request: &'a SortRequest<'a>,
    /// To route it by.
    pub(super) limits: Limits,
    /// Of each array but the positions.
    inputs: &'a [Span],
}

fn inputs_of(request: &SortRequest<'_>) -> SmallVec<[Span; 4]> {
    request.moved().iter().map(|array| array.current).collect()
}

/// Returns `None` if the request cannot be put so.
pub(super) fn with_reordering<R>(
    limits: &Limits,
    request: &SortRequest<'_>,
    scratch: &mut Carver,
    work: impl FnOnce(&Reordering<'_>, &mut Carver) -> R,
) -> Option<R> {
    let (mut inputs, mut limits) = (inputs_of(request), *limits);
    let mut arrays: Buffers =
        request.moved().iter().map(|array| Buffer::single(request.destination(array))).collect();
    if let Some(Permutation { span, .. }) = request.permutation() {
        if request.len > on_chip::LONGEST {
            return None;
        }
        if arrays.is_empty() {
            inputs.push(Span { len: request.len, ..lone_keys(request)? });
            arrays.push(Buffer::single(scratch.take_like(inputs[0])));
        }
        let narrow = Span::unplaced(request.len, Layout::new::<u32>());
        if span.item == narrow.item {
            arrays.push(Buffer::single(span));
        } else {
            arrays.push(Buffer::single(scratch.take_like(narrow)));
            limits.tuning = limits.tuning.with_wide_positions();
        }
    }
    let inputs = &inputs;
    Some(
        request
            .with_arrays(&arrays, |request| work(&Reordering { request, limits, inputs }, scratch)),
    )
}

pub(super) fn takes(limits: &Limits, request: &SortRequest<'_>) -> bool {
    with_route(limits, request, &mut Carver::measuring(), |_, _, _| ()).is_some()
}

fn with_route<R>(
    limits: &Limits,
    request: &SortRequest<'_>,
    scratch: &mut Carver,
    work: impl FnOnce(Route, &Reordering<'_>, &mut Carver) -> R,
) -> Option<R> {
    with_reordering(limits, request, scratch, |reordering, scratch| {
        let route = direct_route(&reordering.limits, reordering.request)?;
        (route == Route::TwoPass || !prefers_words(request))
            .then(|| work(route, reordering, scratch))
    })?
}

/// # Safety
/// As for `Backend::run_sort`.
unsafe fn copy_inputs(
    queue: &Queue,
    inputs: &[Span],
    outputs: impl Iterator<Item = Span>,
) -> Result<()> {
    let mut apart = inputs.iter().zip(outputs).filter(|(from, to)| from.pointer != to.pointer);
    // SAFETY: an output is as long as its input, and is apart from it unless it is the same.
    apart.try_for_each(|(&from, to)| unsafe { queue.copy(from, to.pointer) })
}

/// Gives the outputs what belongs between the segments, unless those are known to leave no gaps.
///
/// # Safety
/// As for `Backend::run_sort`.
pub(super) unsafe fn fill_gaps(queue: &Queue, request: &SortRequest<'_>) -> Result<()> {
    if request.is_covered() {
        return Ok(());
    }
    // SAFETY: the caller's promise.
    unsafe {
        copy_inputs(
            queue,
            &inputs_of(request),
            request.moved().iter().map(|array| request.destination(array)),
        )?;
        request.permutation().map_or(Ok(()), |Permutation { span, row }| {
            movement::copy_indices(queue, Indices::SEQUENCE, span, row)
        })
    }
}

const IS_TAKEN: &str = "the route takes the request";

impl Sorter for Outputs {
    fn describe(&self, limits: &Limits, request: &SortRequest<'_>) -> String {
        let with = if request.permutation().is_some() { ", with their positions" } else { "" };
        let describe = |route: Route, reordering: &Reordering<'_>, _: &mut Carver| {
            format!("{}{with}", route.sorter().describe(limits, reordering.request))
        };
        with_route(limits, request, &mut Carver::measuring(), describe).expect(IS_TAKEN)
    }

    fn measure(
        &self,
        limits: &Limits,
        request: &SortRequest<'_>,
        scratch: &mut Carver,
    ) -> Result<()> {
        with_route(limits, request, scratch, |route, reordering, scratch| {
            route.sorter().measure(limits, reordering.request, scratch)
        })
        .expect(IS_TAKEN)
    }

    fn prepare(&self, queue: &Queue, request: &SortRequest<'_>) -> Result<()> {
        with_route(&queue.limits, request, &mut Carver::measuring(), |route, reordering, _| {
            route.sorter().prepare(queue, reordering.request)
        })
        .expect(IS_TAKEN)
    }

    unsafe fn launch(
        &self,
        queue: &Queue,
        request: &SortRequest<'_>,
        mut scratch: Carver,
    ) -> Result<Flips> {
        let permutation = request.permutation();
        // SAFETY: the caller's promise. The arrays are outputs or scratch, and have no second halves, so
        // the result is in them.
        with_route(
            &queue.limits,
            request,
            &mut scratch,
            |route, &Reordering { request: reordering, inputs, .. }, scratch| unsafe {
                if route == Route::TwoPass && request.is_covered() {
                    let ends = two_pass::Ends {
                        inputs,
                        permutation,
                        discards_keys: request.moved().is_empty(),
                    };
                    return two_pass::launch(queue, reordering, scratch.clone(), ends);
                }
                let mut arrays = reordering.arrays().iter().map(|array| array.current);
                copy_inputs(queue, inputs, arrays.clone())?;
                let positions = permutation.zip(arrays.next_back());
                if let Some((Permutation { row, .. }, narrow)) = positions {
                    movement::copy_indices(queue, Indices::SEQUENCE, narrow, row)?;
                }
                route.launch(queue, reordering, scratch.clone())?;
                match positions {
                    Some((Permutation { span, .. }, narrow)) if span.item != narrow.item => {
                        movement::copy_indices(queue, Indices::unsigned(narrow), span, None)
                    }
                    _ => Ok(()),
                }
            },
        )
        .expect(IS_TAKEN)
        .map(|()| Flips::default())
    }
}
