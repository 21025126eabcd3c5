//! The algorithms on runs of equal keys. Integer keys of 4 or 8 bytes are compared as they are. For
//! any other order, a kernel marks the runs first, and CUB gets their numbers as keys.

use super::Call;
use super::folds::Cub;
use super::launch::take;
use super::marks::{Marks, stretch_grid};
use super::order::{Ordered, Step};
use crate::base::algorithms::{Keys, RunReduction, Scan};
use crate::base::{Carver, Order, Result, Span};
use crate::ffi::algorithms::MarkTable;
use crate::ffi::folds::FoldFunction;
use crate::gpu::Queue;
use crate::gpu::checks::read;

/// Mirrors `RunJob` in cpp/algorithms/ordered.cuh.
#[repr(C)]
struct RunJob {
    keys: usize,
    marks: MarkTable,
}

fn is_word(span: Span) -> bool {
    matches!(span.item.size(), 4 | 8) && span.item.align() == span.item.size()
}

/// Whether the keys are words that are equal just when their bits are.
fn are_plain(keys: Keys<'_>) -> bool {
    let Order::Columns([column]) = keys.order else { return false };
    let is_whole = column.bits.len() == 8 * keys.span.item.size();
    is_word(keys.span) && is_whole && column.scalar.infinity().is_none()
}

/// Keys, and the kernels that find their runs.
struct Runs<'a> {
    keys: Keys<'a>,
    order: Ordered,
}

impl<'a> Runs<'a> {
    fn load(queue: &Queue, keys: Keys<'a>) -> Result<Self> {
        Marks::prepare(queue)?;
        Cub::prepare_for_keys(queue)?;
        Ok(Self { keys, order: Ordered::load(queue, keys)? })
    }

    /// The keys that CUB gets.
    fn labels(&self, scratch: &mut Carver) -> Span {
        if are_plain(self.keys) { self.keys.span } else { take::<u32>(scratch, self.keys.span.len) }
    }

    unsafe fn mark(&self, queue: &Queue, heads: &Marks) -> Result<()> {
        let job = RunJob { keys: self.keys.span.address(), marks: heads.job() };
        // SAFETY: the caller's promise.
        unsafe {
            self.order.launch(queue, Step::MarkRuns, stretch_grid(self.keys.span.len), &job)?;
            heads.add_up(queue)
        }
    }
}

impl Call<'_> {
    pub(super) unsafe fn scan(&mut self, request: &Scan<'_>) -> Result<()> {
        let (queue, &Scan { keys, values, output, fold }) = (self.queue, request);
        // SAFETY: the caller's promise.
        let Some(keys) = keys else { return unsafe { self.scan_all(values, output, fold) } };
        let runs = Runs::load(queue, keys)?;
        let take = |scratch: &mut Carver| {
            let heads = (!are_plain(keys)).then(|| Marks::new(values.len, scratch)).transpose()?;
            let labels = runs.labels(scratch);
            let cub = Cub::new(FoldFunction::ScanByKey, values.len, fold).values(values, output);
            Ok((heads, labels, cub.keys(labels).with_temp(scratch)?))
        };
        // SAFETY: the caller's promise. With marks, the labels are in scratch.
        self.with_pieces(take, |(heads, labels, cub)| unsafe {
            if let Some(heads) = heads {
                runs.mark(queue, &heads)?;
                heads.number_runs(queue, labels)?;
            }
            cub.launch(queue)
        })
    }

    pub(super) unsafe fn reduce_runs(&mut self, request: &RunReduction<'_>) -> Result<usize> {
        let &RunReduction { keys, values, fold, output_keys, output_values } = request;
        let (queue, len, is_labelled) = (self.queue, keys.span.len, !are_plain(keys));
        let runs = Runs::load(queue, keys)?;
        let take = |scratch: &mut Carver| {
            let (heads, labels) = (Marks::new(len, scratch)?, runs.labels(scratch));
            let run_labels = if is_labelled { scratch.take_like(labels) } else { output_keys };
            let count = take::<u64>(scratch, 1);
            let function =
                values.map_or(FoldFunction::RunLengthEncode, |_| FoldFunction::ReduceByKey);
            let cub = Cub::new(function, len, fold).keys(labels).runs(run_labels, count);
            let cub = cub.values(values.unwrap_or(output_values), output_values);
            Ok((heads, labels, count, cub.with_temp(scratch)?))
        };
        let may_overflow = request.check_room(len).is_err();
        // SAFETY: the caller's promise, and the outputs are checked to have room for each run.
        self.with_pieces(take, |(heads, labels, count, cub)| unsafe {
            if is_labelled || may_overflow {
                runs.mark(queue, &heads)?;
            }
            if may_overflow {
                request.check_room(heads.count(queue)?)?;
            }
            if is_labelled {
                heads.number_runs(queue, labels)?;
                heads.move_marked(queue, keys.span, output_keys)?;
            }
            cub.launch(queue)?;
            read(queue, count)
        })
    }

    pub(super) unsafe fn unique(&mut self, keys: Keys<'_>, values: Option<Span>) -> Result<usize> {
        // SAFETY: the caller's promise.
        unsafe {
            if are_plain(keys) && values.is_none_or(is_word) {
                self.unique_words(keys.span, values)
            } else {
                self.unique_marked(&Runs::load(self.queue, keys)?, values)
            }
        }
    }

    unsafe fn unique_marked(&mut self, runs: &Runs<'_>, values: Option<Span>) -> Result<usize> {
        let (queue, keys) = (self.queue, runs.keys.span);
        let arrays = || std::iter::once(keys).chain(values);
        let take = |scratch: &mut Carver| {
            let most_bytes = arrays().map(Span::bytes).max().unwrap_or(0);
            Ok((Marks::new(keys.len, scratch)?, scratch.take_bytes(most_bytes)))
        };
        // SAFETY: the caller's promise, and the staging has room for either array.
        self.with_pieces(take, |(heads, staging)| unsafe {
            runs.mark(queue, &heads)?;
            let count = heads.count(queue)?;
            for array in arrays() {
                heads.move_marked(queue, array, array.at(staging))?;
                queue.copy(array.at(staging).slice(..count), array.pointer)?;
            }
            Ok(count)
        })
    }
}
