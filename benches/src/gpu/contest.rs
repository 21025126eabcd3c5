//! One row: our sort and its baselines, timed on the same buffers and the same inputs.

use super::baseline::{Baseline, Call};
use super::device::{self, Input};
use super::workloads::Lengths;
use crate::Result;
use crate::report::{Measurement, Need, median};
use std::ptr::{null, null_mut};
use thrustle::{DeviceVec, DoubleBuffer, Element, Executor, Gpu, Scratch, Segments, Shape, Sort};

/// Up to here, waiting for a call costs a share of its time, so ours is only queued, as CUB's is.
const LONGEST_QUEUED: usize = 1 << 20;

/// Timed rounds, after one that warms up. Short sorts are noisier, and get more.
const ROUNDS: u64 = 7;
const ROUNDS_WHEN_SHORT: u64 = 31;

/// A sort that has taken this many milliseconds gets no further round.
const ENOUGH_MILLISECONDS: f64 = 250.0;

/// A row with its types erased.
pub(crate) struct Entry {
    pub(crate) name: String,
    pub(crate) measure: Box<Measure>,
}

type Measure = dyn FnOnce(&mut Gpu) -> Result<Measurement>;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Memory {
    /// Double buffers and preallocated scratch.
    Double,
    /// The same inside `Gpu::enqueue`, at any length.
    DoubleQueued,
    /// Plain slices, so with the copy back, and scratch that is kept between calls.
    Plain,
    /// Plain slices, and scratch that is allocated and freed in each call.
    FreshScratch,
}

pub(crate) enum Contender<K: Element, V: Element> {
    Sort(&'static str, Sort<'static, K>, Memory),
    /// A waiting call of ours that is no `Sort`, on the first halves.
    Function(fn(&mut Gpu, &DeviceVec<K>, &mut DeviceVec<V>) -> thrustle::Result<()>),
    Direct(Baseline<K, V>),
}

impl<K: Element, V: Element> From<Baseline<K, V>> for Contender<K, V> {
    fn from(baseline: Baseline<K, V>) -> Self {
        Self::Direct(baseline)
    }
}

impl<K: Element, V: Element> From<Sort<'static, K>> for Contender<K, V> {
    fn from(sort: Sort<'static, K>) -> Self {
        Self::Sort("thrustle", sort, Memory::Double)
    }
}

/// Keys alone have values of type `()`.
pub(crate) struct Contest<K: Element, V: Element> {
    len: usize,
    input: Input,
    segments: Option<Lengths>,
    ours: Contender<K, V>,
    baselines: Vec<Contender<K, V>>,
    need: Option<Need>,
}

impl<K: Element, V: Element> Contest<K, V> {
    pub(crate) fn new(
        len: usize,
        input: Input,
        ours: impl Into<Contender<K, V>>,
        baseline: impl Into<Contender<K, V>>,
    ) -> Self {
        let (ours, baselines) = (ours.into(), vec![baseline.into()]);
        Self { len, input, segments: None, ours, baselines, need: None }
    }

    /// Adds a baseline. The fastest counts.
    pub(crate) fn or(mut self, baseline: impl Into<Contender<K, V>>) -> Self {
        self.baselines.push(baseline.into());
        self
    }

    pub(crate) fn segments(self, lengths: Lengths) -> Self {
        Self { segments: Some(lengths), ..self }
    }

    pub(crate) fn need(self, need: Need) -> Self {
        Self { need: Some(need), ..self }
    }

    pub(crate) fn need_ratio(self, ratio: f64) -> Self {
        self.need(Need::Ratio(ratio))
    }

    /// The name gets the length as its last part.
    pub(crate) fn named(self, name: impl std::fmt::Display) -> Entry {
        let name = match self.len {
            len if len.is_power_of_two() => format!("{name}/2^{}", len.ilog2()),
            len => format!("{name}/{len}"),
        };
        Entry { name, measure: Box::new(move |gpu| self.measure(gpu)) }
    }

    fn measure(&self, gpu: &mut Gpu) -> Result<Measurement> {
        let offsets =
            self.segments.map(|lengths| gpu.upload(&lengths.offsets(self.len))).transpose()?;
        let mut arrays = Arrays {
            keys: [gpu.zeros(self.len)?, gpu.zeros(self.len)?],
            values: [gpu.zeros(self.len)?, gpu.zeros(self.len)?],
        };
        let mut time = |contender| {
            let timing = self.time(gpu, contender, &mut arrays, offsets.as_ref());
            gpu.replace_scratch(Scratch::growing());
            timing
        };
        let ours = time(&self.ours)?;
        let mut baselines = Vec::new();
        for baseline in &self.baselines {
            let theirs = time(baseline)?;
            if ours.checksums.iter().zip(&theirs.checksums).any(|(ours, theirs)| ours != theirs) {
                return Err(
                    format!("the output differs from {}'s [{}]", theirs.name, ours.plan).into()
                );
            }
            baselines.push((theirs.name, theirs.milliseconds));
        }
        let copy = self.rounds(gpu, &mut arrays, &mut |gpu, arrays| {
            device::copy(gpu, &mut arrays.keys)?;
            device::copy(gpu, &mut arrays.values).map(|()| [1, 1])
        })?;
        let (len, need, plan) = (self.len, self.need, ours.plan);
        Ok(Measurement {
            len,
            ours: ours.milliseconds,
            baselines,
            copy: copy.milliseconds,
            need,
            plan,
        })
    }

    fn time(
        &self,
        gpu: &mut Gpu,
        contender: &Contender<K, V>,
        arrays: &mut Arrays<K, V>,
        offsets: Option<&DeviceVec<i32>>,
    ) -> Result<Timing> {
        match contender {
            Contender::Sort(name, sort, memory) => {
                let segments = match (self.segments, offsets) {
                    (Some(Lengths::Uniform(length)), _) => Some(Segments::uniform(length)),
                    (_, Some(offsets)) => Some(Segments::from_offsets(gpu, offsets)?),
                    (_, None) => None,
                };
                let sort = segments.into_iter().fold(sort.clone(), Sort::segments);
                Ok(Timing { name, ..self.time_sort(gpu, &sort, *memory, arrays)? })
            }
            Contender::Function(function) => self.rounds(gpu, arrays, &mut |gpu, arrays| {
                function(gpu, &arrays.keys[0], &mut arrays.values[0])?;
                Ok([0, 0])
            }),
            Contender::Direct(baseline) => self.time_direct(gpu, baseline, arrays, offsets),
        }
    }

    fn time_sort(
        &self,
        gpu: &mut Gpu,
        sort: &Sort<'_, K>,
        memory: Memory,
        arrays: &mut Arrays<K, V>,
    ) -> Result<Timing> {
        let shape = Shape::keys(self.len).values::<V>();
        let is_double = matches!(memory, Memory::Double | Memory::DoubleQueued);
        let plan = sort.plan(gpu, if is_double { shape.double_buffered() } else { shape })?;
        if is_double {
            let bytes = gpu.zeros(plan.scratch_bytes())?;
            gpu.replace_scratch(Scratch::fixed(bytes));
        }
        let timing = self.rounds(gpu, arrays, &mut |gpu, arrays| {
            let ([keys, spare_keys], [values, spare_values]) =
                (&mut arrays.keys, &mut arrays.values);
            if !is_double {
                sort.pairs(gpu, keys, values)?;
                if memory == Memory::FreshScratch {
                    gpu.replace_scratch(Scratch::growing());
                }
                return Ok([0, 0]);
            }
            let mut keys = DoubleBuffer::new(keys, spare_keys)?;
            let mut values = DoubleBuffer::new(values, spare_values)?;
            if memory == Memory::DoubleQueued || self.len <= LONGEST_QUEUED {
                // SAFETY: the timer waits for the stream before anything else uses the arrays.
                unsafe { gpu.enqueue(|gpu| sort.pairs(gpu, &mut keys, &mut values)) }?;
            } else {
                sort.pairs(gpu, &mut keys, &mut values)?;
            }
            Ok([keys.selector(), values.selector()])
        })?;
        Ok(Timing { plan: plan.to_string(), ..timing })
    }

    fn time_direct(
        &self,
        gpu: &mut Gpu,
        baseline: &Baseline<K, V>,
        arrays: &mut Arrays<K, V>,
        offsets: Option<&DeviceVec<i32>>,
    ) -> Result<Timing> {
        let mut call = Call {
            keys: arrays.keys.each_mut().map(|half| half.as_mut_ptr().cast()),
            values: arrays.values.each_mut().map(|half| half.as_mut_ptr().cast()),
            temp: null_mut(),
            temp_bytes: 0,
            offsets: offsets.map_or(null(), DeviceVec::as_ptr),
            stream: gpu.as_raw_stream(),
            len: self.len.try_into()?,
            segments: offsets.map_or(0, |offsets| offsets.len() - 1).try_into()?,
            selectors: [0, 0],
        };
        // SAFETY: with null temporary storage, the function only sets `temp_bytes`.
        device::check(unsafe { (baseline.function)(&mut call) })?;
        let mut temp = gpu.zeros::<u8>(call.temp_bytes.max(1))?;
        call.temp = temp.as_mut_ptr().cast();
        let timing = self.rounds(gpu, arrays, &mut |_, _| {
            // SAFETY: the arrays have the baseline's types and the call's length, and the timer
            // waits for the stream before anything else uses them.
            device::check(unsafe { (baseline.function)(&mut call) })?;
            Ok(call.selectors.map(|selector| selector as usize))
        })?;
        Ok(Timing { name: baseline.name, ..timing })
    }

    /// Times `run` on a new input in each round. It returns the halves that hold its result.
    fn rounds(
        &self,
        gpu: &mut Gpu,
        arrays: &mut Arrays<K, V>,
        run: Run<'_, K, V>,
    ) -> Result<Timing> {
        let rounds = if self.len <= LONGEST_QUEUED { ROUNDS_WHEN_SHORT } else { ROUNDS };
        let (mut times, mut checksums, mut total) = (Vec::new(), Vec::new(), gpu.zeros(1)?);
        for round in 0..=rounds {
            device::generate(gpu, &mut arrays.values[0], Input::Uniform, !round)?;
            device::generate(gpu, &mut arrays.keys[0], self.input, round)?;
            let (milliseconds, [keys, values]) = device::time(gpu, |gpu| run(gpu, arrays))?;
            device::add_checksum(gpu, &arrays.keys[keys], &mut total)?;
            device::add_checksum(gpu, &arrays.values[values], &mut total)?;
            checksums.extend(gpu.download(&total)?);
            times.extend((round > 0).then_some(milliseconds));
            if times.iter().sum::<f64>() > ENOUGH_MILLISECONDS {
                break;
            }
        }
        Ok(Timing { name: "thrustle", plan: String::new(), milliseconds: median(times), checksums })
    }
}

type Run<'a, K, V> = &'a mut dyn FnMut(&mut Gpu, &mut Arrays<K, V>) -> Result<[usize; 2]>;

/// Each input is generated in the first half.
struct Arrays<K: Element, V: Element> {
    keys: [DeviceVec<K>; 2],
    values: [DeviceVec<V>; 2],
}

struct Timing {
    name: &'static str,
    plan: String,
    milliseconds: f64,
    /// One for each round.
    checksums: Vec<u64>,
}
