//! The folds that CUB serves: those of arrays of words whose result does not depend on the order of
//! combining, by keys that are equal just when their bits are.

use super::plan::{Action, Plan};
use crate::base::{Result, Span};
use crate::ffi::folds::{self, FoldCall, FoldFunction};
use crate::ffi::{SegmentTable, checked, linked};
use crate::gpu::runtime::Queue;
use crate::request::{
    Count, Fold, Input, Operation, Order, Ordering, Output, RawSegments, Reads, ReduceRuns, Runs,
    Scan, flips,
};

/// CUB counts the items of its calls on runs and segments in an `int`.
const MOST_KEYS: usize = i32::MAX as usize;

/// CUB gives each segment a block. That is fastest if they have this many items on average, and each
/// multiprocessor gets several of the longest.
const LEAST_ITEMS_FOR_A_BLOCK: usize = 2048;
const LEAST_BLOCKS_PER_MULTIPROCESSOR: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Cub(FoldCall);

fn is_word(span: &Span) -> bool {
    matches!(span.item.size(), 4 | 8) && span.item.align() == span.item.size()
}

/// The bits of one word on the host.
fn bits_of(word: Span) -> u64 {
    let mut bits = 0u64;
    // SAFETY: it is a live number of at most 8 bytes, and CUDA's hosts are little-endian.
    unsafe { (&raw mut bits).cast::<u8>().copy_from_nonoverlapping(word.pointer, word.bytes()) };
    bits
}

impl Cub {
    pub(super) fn reduce(values: &Input<'_>, fold: &Fold<'_>, output: &Output<'_>) -> Option<Self> {
        Self::new(FoldFunction::Reduce, values.plain()?, fold, output)
    }

    /// Adds CUB's call if it is the faster, and says so. If only these segments or this length speak
    /// against it, it is still loaded and given its storage, as the next call may take it.
    pub(super) fn try_segments(
        plan: &mut Plan<'_>,
        (values, segments): (&Input<'_>, RawSegments),
        fold: &Fold<'_>,
        output: &Output<'_>,
    ) -> Result<bool> {
        let by_offsets = |values| Self::new(FoldFunction::ReduceByOffsets, values, fold, output);
        let Some(Self(mut call)) = values.plain().and_then(by_offsets) else { return Ok(false) };
        let len = call.len.min(MOST_KEYS);
        call.segments = SegmentTable::new(Some(segments), len);
        let mut is_faster = len / call.segments.count.max(1) >= LEAST_ITEMS_FOR_A_BLOCK
            && segments.longest(len)
                <= len / (plan.multiprocessors * LEAST_BLOCKS_PER_MULTIPROCESSOR);
        let mut storage = 0;
        if let RawSegments::Uniform(length @ ..=MOST_KEYS) = segments
            && len > 0
            && linked!(folds::reduces_by_length())?
        {
            let by_length = FoldCall { function: FoldFunction::ReduceByLength, ..call };
            storage = Self(by_length).storage()?;
            if !is_faster && len.is_multiple_of(length) {
                (call, is_faster) = (by_length, true);
            }
        }
        is_faster &= len == call.len && call.segments.count > 0;
        plan.add_cub(FoldCall { len: if is_faster { len } else { 0 }, ..call }, storage);
        Ok(is_faster)
    }

    pub(super) fn scan(Scan { runs, values, fold, output }: &Scan<'_>) -> Option<Self> {
        let cub = |function| Self::new(function, values.plain()?, fold, output);
        match runs {
            Runs::One => cub(FoldFunction::Scan),
            Runs::OfKeys(keys, order) => cub(FoldFunction::ScanByKey)?.with_keys(keys, order),
            Runs::OfSegments(_) => None,
        }
    }

    /// CUB writes every run, so it serves only where they are known to fit.
    pub(super) fn reduce_runs(request: &ReduceRuns<'_>, mailbox: usize) -> Option<Self> {
        let ReduceRuns { inputs, order, fold, outputs, count: Count::Returned } = request else {
            return None;
        };
        let lengths = Span::unplaced(inputs.values.len, inputs.values.item);
        let (function, values) = match (&inputs.values.reads, &fold.operation) {
            (Reads::Constant(one), Operation::Sum(_))
                if is_word(&lengths) && bits_of(one.0) == 1 =>
            {
                (FoldFunction::RunLengthEncode, lengths)
            }
            _ => (FoldFunction::ReduceByKey, inputs.values.plain()?),
        };
        let Self(call) =
            Self::new(function, values, fold, &outputs.values)?.with_keys(&inputs.keys, order)?;
        Some(Self(FoldCall {
            output_keys: outputs.keys.plain()?.address(),
            run_count: mailbox,
            ..call
        }))
    }

    fn new(
        function: FoldFunction,
        values: Span,
        fold: &Fold<'_>,
        output: &Output<'_>,
    ) -> Option<Self> {
        let (is_sum, [flip, flip_negative]) = match fold.operation {
            Operation::Sum(scalar) if scalar.infinity().is_none() => (true, [0; 2]),
            Operation::Extreme { scalar, is_max } => {
                (false, flips(scalar, is_max).map(|it| it as u64))
            }
            _ => return None,
        };
        let output = output.plain().filter(is_word)?;
        Some(Self(FoldCall {
            function,
            is_sum,
            flip,
            flip_negative,
            has_initial: fold.initial.is_some(),
            initial: fold.initial.map_or(0, |initial| bits_of(initial.0)),
            len: values.len,
            segments: SegmentTable::new(None, 1),
            keys: 0,
            key_bytes: 0,
            values: values.address(),
            value_bytes: values.item.size(),
            output_keys: 0,
            output_values: output.address(),
            run_count: 0,
            temp: 0,
            temp_bytes: 0,
        }))
    }

    fn with_keys(self, keys: &Input<'_>, order: &Ordering<'_>) -> Option<Self> {
        let (keys, Order::Columns([column])) = (keys.plain().filter(is_word)?, order.order())
        else {
            return None;
        };
        let is_whole = order.key.is_none() && column.bits.len() == 8 * keys.item.size();
        (is_whole && column.scalar.infinity().is_none() && keys.len <= MOST_KEYS)
            .then(|| Self(FoldCall { keys: keys.address(), key_bytes: keys.item.size(), ..self.0 }))
    }

    pub(super) fn add_to(self, plan: &mut Plan<'_>) -> Result<()> {
        self.storage().map(|bytes| plan.add_cub(self.0, bytes))
    }

    fn storage(self) -> Result<usize> {
        // SAFETY: with no storage, CUB only says how much it needs.
        unsafe { self.run(0) }
    }

    pub(super) fn load(&self, queue: &Queue) -> Result<()> {
        let has_keys = self.0.key_bytes > 0;
        queue.load(linked!(if has_keys {
            folds::fold_runs_module()
        } else {
            folds::fold_values_module()
        })?)
    }

    /// # Safety
    /// It must be made from a checked request, and added to a plan on real scratch.
    pub(super) unsafe fn launch(self, queue: &Queue) -> Result<()> {
        if self.0.len == 0 && self.0.function != FoldFunction::Reduce {
            return Ok(());
        }
        // SAFETY: the arrays are the request's, and CUB has the storage that it asked for.
        unsafe { self.run(queue.stream()) }.map(drop)
    }

    /// Returns the bytes of storage that CUB needs.
    unsafe fn run(mut self, stream: usize) -> Result<usize> {
        // SAFETY: either there is no storage, or the conditions of `launch` hold.
        unsafe {
            match self.0.key_bytes {
                0 => checked!(folds::fold_values(&mut self.0, stream)),
                _ => checked!(folds::fold_runs(&mut self.0, stream)),
            }
        }?;
        Ok(self.0.temp_bytes)
    }
}

impl Plan<'_> {
    fn add_cub(&mut self, call: FoldCall, storage: usize) {
        // A null address would make the call a query.
        let temp_bytes = storage.max(1);
        let temp = self.scratch.take_bytes(temp_bytes).addr();
        self.actions.push(Action::Cub(Cub(FoldCall { temp, temp_bytes, ..call })));
    }
}
