//! Calls of CUB's reductions, scans and functions on runs.

use super::Call;
use super::launch::take;
use crate::base::algorithms::{Fold, Operation};
use crate::base::{Carver, Result, Span};
use crate::ffi::folds::{self, FoldCall, FoldFunction, FoldOperator};
use crate::ffi::{checked, linked};
use crate::gpu::Queue;
use crate::gpu::checks::read;

#[derive(Clone, Copy)]
pub(super) struct Cub {
    call: FoldCall,
    key_bytes: Option<usize>,
}

impl Cub {
    pub(super) fn prepare(queue: &Queue) -> Result<()> {
        queue.load(linked!(folds::fold_values_module())?)
    }

    pub(super) fn prepare_for_keys(queue: &Queue) -> Result<()> {
        queue.load(linked!(folds::fold_runs_module())?)
    }

    pub(super) fn new(function: FoldFunction, len: usize, fold: Fold) -> Self {
        let (combine, flip, flip_negative) = match fold.operation {
            Operation::IntegerSum => (FoldOperator::IntegerSum, 0, 0),
            Operation::FloatSum => (FoldOperator::FloatSum, 0, 0),
            Operation::Extreme { flip, flip_negative } => {
                (FoldOperator::Extreme, flip, flip_negative)
            }
        };
        let call = FoldCall {
            function,
            combine,
            flip,
            flip_negative,
            has_initial: fold.initial.is_some(),
            initial: fold.initial.unwrap_or(0),
            len,
            keys: 0,
            values: 0,
            value_bytes: 0,
            output_keys: 0,
            output_values: 0,
            run_count: 0,
            temp: 0,
            temp_bytes: 0,
        };
        Self { call, key_bytes: None }
    }

    pub(super) fn values(mut self, input: Span, output: Span) -> Self {
        (self.call.values, self.call.output_values) = (input.address(), output.address());
        self.call.value_bytes = input.item.size();
        self
    }

    pub(super) fn keys(mut self, keys: Span) -> Self {
        self.call.keys = keys.address();
        Self { key_bytes: Some(keys.item.size()), ..self }
    }

    /// Where the key of each run goes, and their number.
    pub(super) fn runs(mut self, keys: Span, count: Span) -> Self {
        (self.call.output_keys, self.call.run_count) = (keys.address(), count.address());
        self
    }

    /// Takes CUB's temporary storage, which completes the call.
    pub(super) fn with_temp(mut self, scratch: &mut Carver) -> Result<Self> {
        // SAFETY: with no storage, CUB only says how much it needs.
        self.call.temp_bytes = unsafe { self.run(0) }?;
        // A null address would make the real call do the same.
        self.call.temp = scratch.take_bytes(self.call.temp_bytes.max(1)).addr();
        Ok(self)
    }

    pub(super) unsafe fn launch(self, queue: &Queue) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.run(queue.stream()) }.map(drop)
    }

    unsafe fn run(mut self, stream: usize) -> Result<usize> {
        // SAFETY: the caller's promise.
        unsafe {
            match self.key_bytes {
                None => checked!(folds::fold_values(&mut self.call, stream)),
                Some(bytes) => checked!(folds::fold_runs(&mut self.call, bytes, stream)),
            }
        }?;
        Ok(self.call.temp_bytes)
    }
}

impl Call<'_> {
    pub(super) unsafe fn reduce(&mut self, values: Span, fold: Fold) -> Result<u64> {
        let queue = self.queue;
        Cub::prepare(queue)?;
        let take = |scratch: &mut Carver| {
            let result = take::<u8>(scratch, values.item.size());
            let cub = Cub::new(FoldFunction::Reduce, values.len, fold).values(values, result);
            Ok((result, cub.with_temp(scratch)?))
        };
        // SAFETY: the caller's promise.
        self.with_pieces(take, |(result, cub)| unsafe {
            cub.launch(queue).and_then(|()| read(queue, result))
        })
    }

    pub(super) unsafe fn scan_all(&mut self, values: Span, output: Span, fold: Fold) -> Result<()> {
        let queue = self.queue;
        Cub::prepare(queue)?;
        let cub = Cub::new(FoldFunction::Scan, values.len, fold).values(values, output);
        // SAFETY: the caller's promise.
        self.with_pieces(|scratch| cub.with_temp(scratch), |cub| unsafe { cub.launch(queue) })
    }
}
