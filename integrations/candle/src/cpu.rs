//! Runs a job on `Host`.

use crate::job::{Job, with_dtype};
use candle_core::backend::BackendStorage;
use candle_core::{CpuStorage, Error, Layout, Result, WithDType};
use std::cell::Cell;
use thrustle::{Host, RadixKey};

thread_local! {
    /// It keeps its scratch. A call takes it out, since rayon may run another on this thread meanwhile.
    static HOST: Cell<Option<Host>> = const { Cell::new(None) };
}

/// The inputs are contiguous.
pub(crate) fn run(job: Job, inputs: [(&CpuStorage, &Layout); 2]) -> Result<[CpuStorage; 2]> {
    with_dtype!(inputs[0].0.dtype(), |T| run_on::<T>(job, inputs))
}

fn run_on<T: WithDType + RadixKey>(
    job: Job,
    inputs: [(&CpuStorage, &Layout); 2],
) -> Result<[CpuStorage; 2]> {
    let [keys, needles] = inputs.map(|(storage, layout)| {
        T::cpu_storage_as_slice(storage)
            .map(|all| &all[layout.start_offset()..][..layout.shape().elem_count()])
    });
    let ([values, positions], mut host) = (job.lens(), HOST.take().unwrap_or_default());
    let (mut values, mut positions) = (vec![T::zeroed(); values], vec![0; positions]);
    let outcome = job.run(&mut host, [keys?, needles?], &mut values, &mut positions);
    HOST.set(Some(host));
    outcome.map_err(Error::wrap)?;
    Ok([T::to_cpu_storage_owned(values), CpuStorage::U32(positions)])
}
