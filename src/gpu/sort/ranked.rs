//! Sorting positions, then gathering each array once: for wide or odd items, several value
//! arrays, columns in different arrays, and argsort.

use super::direct::direct_sorter;
use super::key_words::{KeyWord, encode, key_words};
use super::merge_tuning::is_direct;
use super::sorter::{Route, Sorter, Visit};
use crate::base::{Buffer, Carver, Flips, Result, Scalar, Span};
use crate::ffi::kernels::IndexArray;
use crate::gpu::movement;
use crate::gpu::runtime::{Limits, Queue};
use crate::request::{Column, Order, Permutation, SortRequest, Target};

pub(super) const LONGEST_WITH_NARROW_POSITIONS: usize = 1 << 32;
/// A longer record moves faster in one gather than in each pass of a radix sort.
const MOST_RECORD_BYTES: usize = 16;

pub(super) struct Ranked;

/// One of the sorts that order the positions.
struct Stage<'a> {
    sorter: &'static dyn Sorter,
    request: SortRequest<'a>,
    input: FirstArray<'a>,
    scratch: Carver,
}

/// What must be written to a stage's first array before it runs.
enum FirstArray<'a> {
    Nothing,
    Copy(Span),
    Word(&'a KeyWord),
}

fn double_buffer(like: Span, scratch: &mut Carver) -> Buffer {
    Buffer { current: scratch.take_like(like), alternate: Some(scratch.take_like(like)) }
}

fn positions_like(len: usize) -> Span {
    let bytes = if len <= LONGEST_WITH_NARROW_POSITIONS { 4 } else { 8 };
    Span::unplaced(len, Scalar::unsigned(bytes).layout())
}

/// The request's keys, if it is worth sorting them along with the positions, which saves their
/// gather. A sort into outputs first copies them there.
fn keys_to_sort(
    limits: &Limits,
    request: &SortRequest<'_>,
) -> Option<(Buffer, FirstArray<'static>)> {
    let &keys = request.moved().first()?;
    let (keys, input) = match (request.target, keys.alternate) {
        (Target::Outputs { .. }, Some(to)) => (Buffer::single(to), FirstArray::Copy(keys.current)),
        _ => (keys, FirstArray::Nothing),
    };
    let target = Target::Arrays(&[keys, Buffer::single(positions_like(request.len))]);
    let is_worth_it = match request.order {
        Order::Comparator { keys, .. } => is_direct(keys.item),
        Order::Columns(_) => {
            keys.current.item.size() <= MOST_RECORD_BYTES
                && direct_sorter(limits, &SortRequest { target, ..*request }, 0).is_some()
        }
    };
    is_worth_it.then_some((keys, input))
}

/// Calls `visit` with each stage in turn; it returns the stage's flips. Returns the sorted
/// positions, and the flips of the keys if they were sorted too.
///
/// Only the positions stay taken from `scratch`: the stages and the gathers share the rest.
fn for_each_stage(
    limits: &Limits,
    request: &SortRequest<'_>,
    scratch: &mut Carver,
    mut visit: impl FnMut(Stage<'_>) -> Result<Flips>,
) -> Result<(Span, Option<Flips>)> {
    let len = request.len;
    let mut positions = double_buffer(positions_like(len), scratch);
    let mut run = |order: Order<'_>, keys: Option<Buffer>, input: FirstArray<'_>, scratch| {
        let arrays = [keys.unwrap_or(positions), positions];
        let arrays = &arrays[usize::from(keys.is_none())..];
        let request = SortRequest { order, target: Target::Arrays(arrays), ..*request };
        let sorter = keys
            .and_then(|_| direct_sorter(limits, &request, 0))
            .unwrap_or(&super::merge::MergeSort);
        let flips = visit(Stage { sorter, request, input, scratch })?;
        if flips.has(arrays.len() - 1) {
            positions = positions.flipped();
        }
        Ok(flips)
    };
    let mut rest = scratch.clone();
    let mut key_flips = None;
    match (request.order, keys_to_sort(limits, request)) {
        (order, Some((keys, input))) => key_flips = Some(run(order, Some(keys), input, rest)?),
        // The caller's keys must stay as they are, so a copy is sorted.
        (Order::Comparator { keys, .. }, None) if is_direct(keys.item) => {
            let copy = double_buffer(Span { len, ..keys }, &mut rest);
            run(request.order, Some(copy), FirstArray::Copy(keys), rest)?;
        }
        // The comparator reads large keys through the positions.
        (order @ Order::Comparator { .. }, None) => {
            _ = run(order, None, FirstArray::Nothing, rest)?
        }
        // Each word of the key is a stage, the least significant first.
        (Order::Columns(columns), None) => {
            for word in key_words(columns).iter().rev() {
                let (scalar, mut rest) = (Scalar::unsigned(word.bytes()), rest.clone());
                let words = double_buffer(Span::unplaced(len, scalar.layout()), &mut rest);
                let column =
                    [Column { bits: 0..word.bits, ..Column::new(words.current, 0, scalar) }];
                run(Order::Columns(&column), Some(words), FirstArray::Word(word), rest)?;
            }
        }
    }
    Ok((positions.current, key_flips))
}

/// The arrays that are left to gather, each with its number.
fn to_gather<'a>(
    request: &SortRequest<'a>,
    keys_are_sorted: bool,
) -> impl Iterator<Item = (usize, &'a Buffer)> {
    request.moved().iter().enumerate().skip(keys_are_sorted.into())
}

impl Sorter for Ranked {
    fn route(&self) -> Route {
        Route::Ranked
    }

    fn describe(&self, limits: &Limits, request: &SortRequest<'_>) -> String {
        let (mut stages, mut last) = (0, String::new());
        let _ = self.for_each_inner(limits, request, &mut |sorter, stage| {
            (stages, last) = (stages + 1, sorter.describe(limits, stage));
            Ok(())
        });
        let times = if stages > 1 {
            format!(", once for each of {stages} key words,")
        } else {
            String::new()
        };
        let after = match request.moved() {
            [] => "",
            _ => ", then one gather of each array that is slow to move in each pass",
        };
        format!("positions sorted{times} by [{last}]{after}")
    }

    fn for_each_inner(
        &self,
        limits: &Limits,
        sort: &SortRequest<'_>,
        visit: Visit<'_>,
    ) -> Result<()> {
        let visit = |it: Stage<'_>| visit(it.sorter, &it.request).map(|()| Flips::default());
        for_each_stage(limits, sort, &mut Carver::measuring(), visit).map(drop)
    }

    fn measure(
        &self,
        limits: &Limits,
        request: &SortRequest<'_>,
        scratch: &mut Carver,
    ) -> Result<()> {
        let mut most = scratch.clone();
        let (_, key_flips) = for_each_stage(limits, request, scratch, |mut stage| {
            stage.sorter.measure(limits, &stage.request, &mut stage.scratch)?;
            most.cover(&stage.scratch);
            Ok(Flips::default())
        })?;
        let plain =
            to_gather(request, key_flips.is_some()).filter(|(_, it)| it.alternate.is_none());
        let widest = plain.map(|(_, buffer)| buffer.current.item.size()).max().unwrap_or(0);
        scratch.take_bytes(widest.saturating_mul(request.len));
        scratch.cover(&most);
        Ok(())
    }

    unsafe fn launch(
        &self,
        queue: &Queue,
        request: &SortRequest<'_>,
        mut scratch: Carver,
    ) -> Result<Flips> {
        let mut is_first = true;
        let (order, key_flips) = for_each_stage(&queue.limits, request, &mut scratch, |stage| {
            let arrays = stage.request.arrays();
            let (keys, positions) = (arrays[0].current, arrays[arrays.len() - 1].current);
            let order =
                if is_first { IndexArray::SEQUENCE } else { IndexArray::unsigned(positions) };
            // SAFETY: the caller's promise. These writes go to outputs or to pieces of scratch.
            unsafe {
                if std::mem::take(&mut is_first) {
                    movement::copy_indices(queue, order, positions, None)?;
                }
                match stage.input {
                    FirstArray::Nothing => {}
                    FirstArray::Copy(source) => queue.copy(source, keys.pointer)?,
                    FirstArray::Word(word) => encode(queue, word, order, keys)?,
                }
                stage.sorter.launch(queue, &stage.request, stage.scratch)
            }
        })?;
        if let Some(Permutation { span, row }) = request.permutation() {
            // SAFETY: the caller's promise.
            unsafe { movement::copy_indices(queue, IndexArray::unsigned(order), span, row) }?;
        }

        let mut flips = Flips::default();
        if key_flips.is_some_and(|flips| flips.has(0)) {
            flips.set(0);
        }
        for (array, &Buffer { current, alternate }) in to_gather(request, key_flips.is_some()) {
            let gathered = alternate.unwrap_or_else(|| scratch.clone().take_like(current));
            // SAFETY: the caller's promise, and `gathered` is apart from the rest.
            unsafe {
                movement::gather(queue, order, current, gathered)?;
                match alternate {
                    Some(_) => flips.set(array),
                    None => queue.copy(gathered, current.pointer)?,
                }
            }
        }
        Ok(flips)
    }
}
