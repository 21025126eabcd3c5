//! `algorithms/`: histograms and `scatter_reduce` on awkward indices, beside our own calls on easy
//! ones. Each output is held to `Host`'s.

use super::contest::Entry;
use super::device;
use crate::Result;
use crate::report::{Measurement, Need};
use rand::prelude::*;
use thrustle::{
    Executor, Gpu, Host, Slice, SliceMut, Sum, device_fn, histogram, lazy, scatter_reduce,
    scratch_bytes,
};

const LEN: usize = 1 << 25;

#[derive(Clone, Copy)]
enum Call {
    Histogram,
    Integers,
    Floats,
}

/// Indices that are random, unless it says otherwise. They also serve as values, so no frequent one
/// is 0, which a sum skips.
#[derive(Clone, Copy)]
enum Indices {
    Random,
    /// The second half names only this many neighbours.
    EndsInFew(u32),
    /// The second half of each row of 512 is one value.
    PaddedRows,
    Sorted,
}

impl Indices {
    fn draw(self, len: usize, items: usize) -> Vec<u32> {
        let mut rng = SmallRng::seed_from_u64(1);
        Vec::from_iter((0..len).map(|at| match self {
            Self::EndsInFew(few) if at >= len / 2 => rng.random_range(1..=few),
            Self::PaddedRows if at % 512 >= 256 => 1,
            Self::Sorted => (at * items / len) as u32,
            _ => rng.random_range(0..items as u32),
        }))
    }
}

impl Call {
    /// `totals` holds floats as their bits.
    fn run<E: Executor>(
        self,
        executor: &mut E,
        indices: &E::Vec<u32>,
        totals: &mut E::Vec<u32>,
    ) -> thrustle::Result<()> {
        match self {
            Self::Histogram => histogram(executor, indices, totals, 0..totals.len() as u32),
            Self::Integers => scatter_reduce(executor, indices, indices, totals, Sum),
            Self::Floats => {
                let values = lazy::map(indices, device_fn!(|index: &u32| *index as f32 - 9.7));
                scatter_reduce(executor, &values, indices, &mut totals.view_as_mut()?, Sum)
            }
        }
    }

    /// The median milliseconds, and the bytes of scratch.
    fn measure(self, gpu: &mut Gpu, indices: Vec<u32>, items: usize) -> Result<(f64, usize)> {
        let (on_gpu, mut totals) = (gpu.upload(&indices)?, gpu.zeros(items)?);
        let mut expected = vec![0; items];
        self.run(&mut Host::new(), &indices, &mut expected)?;
        self.run(gpu, &on_gpu, &mut totals)?;
        if gpu.download(&totals)? != expected {
            return Err("the output differs from Host's".into());
        }
        let mut call = |gpu: &mut Gpu| self.run(gpu, &on_gpu, &mut totals);
        Ok((device::median_time(gpu, |gpu| Ok(call(gpu)?))?, scratch_bytes(gpu, call)?))
    }
}

pub(crate) fn rows() -> Vec<Entry> {
    let calls = [
        ("histogram", Call::Histogram),
        ("scatter_reduce", Call::Integers),
        ("scatter_reduce of floats", Call::Floats),
    ];
    let shapes = [
        ("65536, half padding", 65_536, Indices::EndsInFew(1)),
        ("65536, half in 8", 65_536, Indices::EndsInFew(8)),
        ("65536, half in 1024", 65_536, Indices::EndsInFew(1024)),
        ("65536, padded rows", 65_536, Indices::PaddedRows),
        ("65536, sorted", 65_536, Indices::Sorted),
        ("10000, half padding", 10_000, Indices::EndsInFew(1)),
        ("2^20, half padding", 1 << 20, Indices::EndsInFew(1)),
    ];
    let skewed = calls.into_iter().flat_map(|(name, call)| {
        shapes.map(|(shape, items, indices)| Entry {
            name: format!("algorithms/{name} into {shape}/2^25"),
            measure: Box::new(move |rig| beside_random(&mut rig.gpu, call, items, indices)),
        })
    });
    let sparse = Entry {
        name: "algorithms/scatter_reduce of floats into 2^25/1000".into(),
        measure: Box::new(|rig| beside_integers(&mut rig.gpu)),
    };
    skewed.chain([sparse]).collect()
}

fn beside_random(gpu: &mut Gpu, call: Call, items: usize, indices: Indices) -> Result<Measurement> {
    let (ours, _) = call.measure(gpu, indices.draw(LEN, items), items)?;
    let (random, _) = call.measure(gpu, Indices::Random.draw(LEN, items), items)?;
    Ok(Measurement {
        len: LEN,
        ours,
        baselines: vec![("ours, on random indices", random)],
        copy: time_copy(gpu, LEN)?,
        need: Some(Need::Ratio(0.34)),
        plan: String::new(),
    })
}

fn beside_integers(gpu: &mut Gpu) -> Result<Measurement> {
    let (len, items) = (1000, LEN);
    let (ours, scratch) = Call::Floats.measure(gpu, Indices::Random.draw(len, items), items)?;
    let (integers, _) = Call::Integers.measure(gpu, Indices::Random.draw(len, items), items)?;
    Ok(Measurement {
        len,
        ours,
        baselines: vec![("ours, on integers", integers)],
        copy: time_copy(gpu, len)?,
        need: Some(Need::Ratio(0.2)),
        plan: format!("{scratch} bytes of scratch"),
    })
}

fn time_copy(gpu: &mut Gpu, len: usize) -> Result<f64> {
    let mut arrays = [gpu.zeros::<u32>(len)?, gpu.zeros(len)?];
    device::median_time(gpu, |gpu| device::copy(gpu, &mut arrays))
}
