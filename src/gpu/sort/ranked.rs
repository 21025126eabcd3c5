//! Sorting positions, then gathering each array once: for wide or odd items, several value
//! arrays, columns in different arrays, and argsort.

use super::direct::direct_sorter;
use super::key_words::{KeyWord, encode, key_words};
use super::merge_tuning::is_direct;
use super::sorter::Path;
use super::sorter::{Route, Sorter};
use crate::base::{Buffer, Carver, Flips, Result, Scalar, Span};
use crate::ffi::kernels::IndexArray;
use crate::gpu::movement;
use crate::gpu::runtime::{Limits, Queue};
use crate::request::{Column, Order, Permutation, SortRequest, Target};

pub(super) const LONGEST_WITH_NARROW_POSITIONS: usize = 1 << 32;
/// A longer record moves faster in one gather than in each pass of a radix sort.
const MOST_RECORD_BYTES: usize = 16;

pub(super) struct Ranked;

/// What travels with the positions.
enum Companion {
    /// The keys themselves, which so need no gather. Those of a sort into outputs are first copied there
    /// from their input.
    Keys(Buffer, Option<Span>),
    /// A copy of a comparator's keys, which must stay as they are.
    CopiedKeys(Span),
    /// Nothing: the comparator reads the keys through the positions.
    Indirect,
    /// Each word of the key in turn, the least significant first.
    Words,
}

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

fn companion(limits: &Limits, request: &SortRequest<'_>) -> Companion {
    let positions = Buffer { current: positions_like(request.len), alternate: None };
    let moves_directly = |keys: &Buffer| {
        let target = Target::Arrays(&[*keys, positions]);
        direct_sorter(limits, &SortRequest { target, ..*request }, 0).is_some()
    };
    let keys = request.moved().first().map(|&keys| match (request.target, keys.alternate) {
        (Target::Outputs { .. }, Some(output)) => (Buffer::single(output), Some(keys.current)),
        _ => (keys, None),
    });
    match (request.order, keys) {
        (Order::Comparator { keys, .. }, _) if !is_direct(keys.item) => Companion::Indirect,
        (Order::Comparator { .. }, Some((keys, input))) => Companion::Keys(keys, input),
        (Order::Comparator { keys, .. }, None) => Companion::CopiedKeys(keys),
        (Order::Columns(_), Some((keys, input)))
            if keys.current.item.size() <= MOST_RECORD_BYTES && moves_directly(&keys) =>
        {
            Companion::Keys(keys, input)
        }
        (Order::Columns(_), _) => Companion::Words,
    }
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
    match companion(limits, request) {
        Companion::Keys(keys, input) => {
            let input = input.map_or(FirstArray::Nothing, FirstArray::Copy);
            key_flips = Some(run(request.order, Some(keys), input, rest)?)
        }
        Companion::Indirect => _ = run(request.order, None, FirstArray::Nothing, rest)?,
        Companion::CopiedKeys(keys) => {
            let copy = double_buffer(Span { len, ..keys }, &mut rest);
            run(request.order, Some(copy), FirstArray::Copy(keys), rest)?;
        }
        Companion::Words => {
            for word in key_words(request.columns()).iter().rev() {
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

impl Stage<'_> {
    /// # Safety
    /// As for [`Sorter::launch`].
    unsafe fn launch(self, queue: &Queue, is_first: bool) -> Result<Flips> {
        let arrays = self.request.arrays();
        let (keys, positions) = (arrays[0].current, arrays[arrays.len() - 1].current);
        let order = if is_first { IndexArray::SEQUENCE } else { IndexArray::unsigned(positions) };
        // SAFETY: the caller's promise. All that is written here is in pieces of scratch.
        unsafe {
            if is_first {
                movement::copy_indices(queue, order, positions, None)?;
            }
            match self.input {
                FirstArray::Nothing => {}
                FirstArray::Copy(source) => queue.copy(source, keys.pointer)?,
                FirstArray::Word(word) => encode(queue, word, order, keys)?,
            }
            self.sorter.run(queue, &self.request, self.scratch)
        }
    }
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
        let _ = for_each_stage(limits, request, &mut Carver::measuring(), |stage| {
            (stages, last) = (stages + 1, stage.sorter.describe(limits, &stage.request));
            Ok(Flips::default())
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

    fn inner_routes(&self, limits: &Limits, request: &SortRequest<'_>) -> Path {
        let mut routes = Path::new();
        let _ = for_each_stage(limits, request, &mut Carver::measuring(), |stage| {
            routes.push(stage.sorter.route());
            Ok(Flips::default())
        });
        routes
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

    fn prepare(&self, queue: &Queue, request: &SortRequest<'_>) -> Result<()> {
        let prepare = |stage: Stage<'_>| {
            stage.sorter.prepare(queue, &stage.request).map(|()| Flips::default())
        };
        for_each_stage(&queue.limits, request, &mut Carver::measuring(), prepare).map(drop)
    }

    unsafe fn launch(
        &self,
        queue: &Queue,
        request: &SortRequest<'_>,
        mut scratch: Carver,
    ) -> Result<Flips> {
        let mut is_first = true;
        let (order, key_flips) = for_each_stage(&queue.limits, request, &mut scratch, |stage| {
            // SAFETY: the caller's promise.
            unsafe { stage.launch(queue, std::mem::take(&mut is_first)) }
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
