//! A sort into outputs, by a route that reorders arrays. Positions are one more array.
//!
//! The sample sort reads the inputs where they lie, and makes the positions. For any other route the
//! outputs are first filled with the inputs.

use super::buffers::{copy_inputs, fill_gaps};
use super::direct::direct_sorter;
use super::key_words::key_bits;
use super::sorter::{Route, Sorter, Visit};
use super::{on_chip, sample_sort};
use crate::base::{Buffer, Carver, Flips, Result, Span};
use crate::executor::Buffers;
use crate::ffi::kernels::IndexArray;
use crate::gpu::movement;
use crate::gpu::runtime::{Limits, Queue};
use crate::request::{Order, Permutation, SortRequest};
use smallvec::SmallVec;
use std::alloc::Layout;

pub(super) struct Outputs;

/// If only positions are wanted, returns the keys to sort a copy of. Returns `None` if it is faster
/// to sort their encoded words.
fn lone_keys(request: &SortRequest<'_>) -> Option<Span> {
    let Order::Columns([key]) = request.order else { return None };
    let word_bytes = key_bits(request).next_multiple_of(32) as usize / 8;
    (key.stride() == key.scalar.bytes && key.stride() <= word_bytes).then_some(key.array)
}

/// A sort into outputs, restated as a sort that reorders the outputs in place.
struct Reordering<'a> {
    sorter: &'static dyn Sorter,
    request: &'a SortRequest<'a>,
    /// The input of each array, except for the positions.
    inputs: &'a [Span],
}

/// Calls `work` with the restated sort. Returns `None` if no route can reorder those arrays.
fn with_reordering<R>(
    limits: &Limits,
    request: &SortRequest<'_>,
    scratch: &mut Carver,
    work: impl FnOnce(&Reordering<'_>, &mut Carver) -> R,
) -> Option<R> {
    let mut inputs: SmallVec<[Span; 4]> = request.moved().iter().map(|it| it.current).collect();
    // CUB sorts 32-bit positions, and widening them to 8 bytes costs about one more pass.
    let mut cub_extra = 0;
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
            cub_extra = 1;
        }
    }
    request.with_arrays(&arrays, |request| {
        let sorter = direct_sorter(limits, request, cub_extra)?;
        Some(work(&Reordering { sorter, request, inputs: &inputs }, scratch))
    })
}

pub(super) fn takes(limits: &Limits, request: &SortRequest<'_>) -> bool {
    with_reordering(limits, request, &mut Carver::measuring(), |_, _| ()).is_some()
}

const IS_TAKEN: &str = "the route takes the request";

impl Sorter for Outputs {
    fn route(&self) -> Route {
        Route::Outputs
    }

    fn describe(&self, limits: &Limits, request: &SortRequest<'_>) -> String {
        let with = if request.permutation().is_some() { ", with their positions" } else { "" };
        with_reordering(limits, request, &mut Carver::measuring(), |it, _| {
            format!("{}{with}", it.sorter.describe(limits, it.request))
        })
        .expect(IS_TAKEN)
    }

    fn for_each_inner(
        &self,
        limits: &Limits,
        sort: &SortRequest<'_>,
        visit: Visit<'_>,
    ) -> Result<()> {
        with_reordering(limits, sort, &mut Carver::measuring(), |it, _| {
            visit(it.sorter, it.request)
        })
        .expect(IS_TAKEN)
    }

    fn measure(
        &self,
        limits: &Limits,
        request: &SortRequest<'_>,
        scratch: &mut Carver,
    ) -> Result<()> {
        with_reordering(limits, request, scratch, |it, scratch| {
            it.sorter.measure(limits, it.request, scratch)
        })
        .expect(IS_TAKEN)
    }

    unsafe fn launch(
        &self,
        queue: &Queue,
        request: &SortRequest<'_>,
        mut scratch: Carver,
    ) -> Result<Flips> {
        // SAFETY: the caller's promise. The arrays have no second halves, so the result is in them.
        let launch = |it: &Reordering<'_>, scratch: &mut Carver| unsafe {
            if it.sorter.route() == Route::SampleSort {
                fill_gaps(queue, request)?;
                return sample_sort::launch(queue, request, it.request, it.inputs, scratch.clone());
            }
            let mut arrays = it.request.arrays().iter().map(|array| array.current);
            copy_inputs(queue, it.inputs.iter().copied(), arrays.clone())?;
            let positions = request.permutation().zip(arrays.next_back());
            if let Some((Permutation { row, .. }, narrow)) = positions {
                movement::copy_indices(queue, IndexArray::SEQUENCE, narrow, row)?;
            }
            it.sorter.launch(queue, it.request, scratch.clone())?;
            match positions {
                Some((Permutation { span, .. }, narrow)) if span.item != narrow.item => {
                    movement::copy_indices(queue, IndexArray::unsigned(narrow), span, None)
                }
                _ => Ok(()),
            }
        };
        with_reordering(&queue.limits, request, &mut scratch, launch).expect(IS_TAKEN)?;
        Ok(Flips::default())
    }
}
