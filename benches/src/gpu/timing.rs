//! Times a row's contenders on the same buffers and the same inputs, and compares their outputs.

use super::baseline::{Baseline, Call};
use super::contest::{Contender, Contest, Keys, Memory};
use super::device;
use super::input::Input;
use super::rig::{Buffer, Buffers, Rig};
use super::workloads::Lengths;
use crate::Result;
use crate::report::{Measurement, median};
use std::ptr::{null, null_mut};
use thrustle::{
    DeviceSliceMut, DeviceVec, DoubleBuffer, Element, Executor, Gpu, Scratch, Segments, Shape,
    Slice, SliceMut, Sort,
};

/// Up to here, waiting for a call costs a share of its time, so ours is only queued, as CUB's is.
const LONGEST_QUEUED: usize = 1 << 20;

/// Timed rounds, after one that warms up. Short sorts are noisier, and get more.
const ROUNDS: usize = 7;
const ROUNDS_WHEN_SHORT: usize = 31;

/// A sort that has taken this many milliseconds gets no further round.
const ENOUGH_MILLISECONDS: f64 = 250.0;

pub(super) fn measure<K: Element, V: Element>(
    contest: &Contest<K, V>,
    Rig { gpu, buffers, copies }: &mut Rig,
) -> Result<Measurement> {
    let &Contest { len, capacity, need, .. } = contest;
    let offsets = contest.segments.map(|lengths| gpu.upload(&lengths.offsets(len))).transpose()?;
    let given = match &contest.keys {
        Keys::Given(keys) => Some(gpu.upload(keys)?),
        Keys::Drawn(_) | Keys::FirstField(..) => None,
    };
    let Buffers { keys: [keys, spare_keys], values: [values, spare_values], scratch, checksums } =
        buffers;
    let arrays = Arrays {
        keys: [keys.view(gpu, capacity)?, spare_keys.view(gpu, capacity)?],
        values: [values.view(gpu, capacity)?, spare_values.view(gpu, capacity)?],
    };
    let checksums = checksums.view(gpu, ROUNDS_WHEN_SHORT + 1)?;
    let offsets = offsets.as_ref();
    let mut timer = Timer { gpu, contest, arrays, offsets, given, scratch, checksums };

    let ours = timer.time(&contest.ours)?;
    let mut baselines = Vec::new();
    for baseline in &contest.baselines {
        let theirs = timer.time(baseline)?;
        if ours.checksums.iter().zip(&theirs.checksums).any(|(ours, theirs)| ours != theirs) {
            return Err(format!("the output differs from {}'s [{}]", theirs.name, ours.plan).into());
        }
        baselines.push((theirs.name, theirs.milliseconds));
    }
    let sizes = [len, size_of::<K>(), size_of::<V>()];
    let copy = copies.get(&sizes).map_or_else(|| timer.time_copy(), |&copy| Ok(copy))?;
    copies.insert(sizes, copy);
    Ok(Measurement { len, ours: ours.milliseconds, baselines, copy, need, plan: ours.plan })
}

struct Timer<'a, K: Element, V: Element> {
    gpu: &'a mut Gpu,
    contest: &'a Contest<K, V>,
    arrays: Arrays<'a, K, V>,
    offsets: Option<&'a DeviceVec<i32>>,
    given: Option<DeviceVec<K>>,
    scratch: &'a mut Buffer,
    /// One for each round, so that they are downloaded together.
    checksums: DeviceSliceMut<'a, u64>,
}

/// Each input is generated in the first half.
struct Arrays<'a, K: Element, V: Element> {
    keys: [DeviceSliceMut<'a, K>; 2],
    values: [DeviceSliceMut<'a, V>; 2],
}

impl<K: Element, V: Element> Arrays<'_, K, V> {
    fn first(&mut self, len: usize) -> Arrays<'_, K, V> {
        Arrays {
            keys: self.keys.each_mut().map(|half| half.slice_mut(..len)),
            values: self.values.each_mut().map(|half| half.slice_mut(..len)),
        }
    }
}

/// Returns the halves that hold the resulting keys and values.
type Run<'a, K, V> = &'a mut dyn FnMut(&mut Gpu, &mut Arrays<'_, K, V>) -> Result<[usize; 2]>;

struct Timing {
    name: &'static str,
    plan: String,
    milliseconds: f64,
    /// One for each round.
    checksums: Vec<u64>,
}

impl<K: Element, V: Element> Timer<'_, K, V> {
    fn time(&mut self, contender: &Contender<K, V>) -> Result<Timing> {
        let timing = self.time_with_its_scratch(contender);
        self.gpu.replace_scratch(Scratch::growing());
        timing
    }

    fn time_with_its_scratch(&mut self, contender: &Contender<K, V>) -> Result<Timing> {
        let &Contest { len, capacity, segments, .. } = self.contest;
        match contender {
            Contender::Sort(name, sort, memory) => {
                let segments = match (segments, self.offsets) {
                    (Some(Lengths::Uniform(length)), _) => Some(Segments::uniform(length)),
                    (_, Some(offsets)) => Some(Segments::from_offsets(self.gpu, offsets)?),
                    (_, None) => None,
                };
                let sort = segments.into_iter().fold(sort.clone(), Sort::segments);
                Ok(Timing { name, ..self.time_sort(&sort, len, *memory)? })
            }
            Contender::Indices(name, sort) => Ok(Timing { name, ..self.time_indices(sort)? }),
            Contender::Prefix(sort) => {
                let count = self.gpu.upload(&[u32::try_from(len)?])?;
                let sort = sort.clone().segments(Segments::prefix(&count));
                self.time_sort(&sort, capacity, Memory::DoubleQueued)
            }
            Contender::Function(function) => self.rounds(len, &mut |gpu, arrays| {
                function(gpu, arrays.keys[0].slice(..), &mut arrays.values[0])?;
                Ok([0, 0])
            }),
            Contender::Direct(baseline) => self.time_direct(baseline),
        }
    }

    /// Installs exactly the scratch that the plan asks for, and returns the plan's text.
    fn preallocate(&mut self, sort: &Sort<'_, K>, shape: Shape) -> Result<String> {
        let plan = sort.plan(self.gpu, shape)?;
        let mut bytes = self.scratch.view::<u8>(self.gpu, plan.scratch_bytes())?;
        // SAFETY: nothing else uses or frees the buffer until `time` has replaced this scratch.
        let scratch = unsafe { Scratch::from_raw_parts(bytes.as_mut_ptr().cast(), bytes.len()) }?;
        self.gpu.replace_scratch(scratch);
        Ok(plan.to_string())
    }

    fn time_sort(&mut self, sort: &Sort<'_, K>, len: usize, memory: Memory) -> Result<Timing> {
        let shape = Shape::keys(len).values::<V>();
        let is_double = matches!(memory, Memory::Double | Memory::DoubleQueued);
        let is_queued = memory == Memory::DoubleQueued || len <= LONGEST_QUEUED;
        let plan = if is_double {
            self.preallocate(sort, shape.double_buffered())?
        } else {
            sort.plan(self.gpu, shape)?.to_string()
        };
        let timing = self.rounds(len, &mut |gpu, arrays| {
            let Arrays { keys: [keys, spare_keys], values: [values, spare_values] } = arrays;
            if !is_double {
                sort.pairs(gpu, keys, values)?;
                if memory == Memory::FreshScratch {
                    gpu.replace_scratch(Scratch::growing());
                }
                return Ok([0, 0]);
            }
            let mut keys = DoubleBuffer::new(keys, spare_keys)?;
            let mut values = DoubleBuffer::new(values, spare_values)?;
            if is_queued {
                // SAFETY: the timer waits for the stream before anything else uses the arrays.
                unsafe { gpu.enqueue(|gpu| sort.pairs(gpu, &mut keys, &mut values)) }?;
            } else {
                sort.pairs(gpu, &mut keys, &mut values)?;
            }
            Ok([keys.selector(), values.selector()])
        })?;
        Ok(Timing { plan, ..timing })
    }

    fn time_indices(&mut self, sort: &Sort<'_, K>) -> Result<Timing> {
        assert_eq!(size_of::<V>(), size_of::<u32>());
        let len = self.contest.len;
        let plan = self.preallocate(sort, Shape::keys(len).indices::<u32>())?;
        let pointer = self.arrays.values[0].as_mut_ptr().cast::<u32>();
        // SAFETY: the values are at least `len` items of this size, and all else that touches them
        // is on the same stream.
        let mut positions = unsafe { DeviceSliceMut::from_raw_parts(pointer, len) }?;
        let timing = self.rounds(len, &mut |gpu, arrays| {
            let mut argsort = |gpu: &mut Gpu| sort.indices(gpu, &arrays.keys[0], &mut positions);
            // SAFETY: the timer waits for the stream before anything else uses the arrays.
            if len <= LONGEST_QUEUED { unsafe { gpu.enqueue(argsort) } } else { argsort(gpu) }?;
            Ok([0, 0])
        })?;
        Ok(Timing { plan, ..timing })
    }

    fn time_direct(&mut self, baseline: &Baseline<K, V>) -> Result<Timing> {
        let len = self.contest.len;
        let mut call = Call {
            keys: self.arrays.keys.each_mut().map(|half| half.as_mut_ptr().cast()),
            values: self.arrays.values.each_mut().map(|half| half.as_mut_ptr().cast()),
            temp: null_mut(),
            temp_bytes: 0,
            offsets: self.offsets.map_or(null(), DeviceVec::as_ptr),
            stream: self.gpu.as_raw_stream(),
            len: len.try_into()?,
            segments: self.offsets.map_or(0, |offsets| offsets.len() - 1).try_into()?,
            selectors: [0, 0],
        };
        // SAFETY: with null temporary storage, the function only sets `temp_bytes`.
        device::check(unsafe { (baseline.function)(&mut call) })?;
        call.temp = self.scratch.view::<u8>(self.gpu, call.temp_bytes)?.as_mut_ptr().cast();
        let timing = self.rounds(len, &mut |_, _| {
            // SAFETY: the arrays have the baseline's types and the call's length, the scratch has
            // `temp_bytes`, and the timer waits for the stream before anything else uses them.
            device::check(unsafe { (baseline.function)(&mut call) })?;
            Ok(call.selectors.map(|selector| selector as usize))
        })?;
        Ok(Timing { name: baseline.name, ..timing })
    }

    fn time_copy(&mut self) -> Result<f64> {
        let timing = self.rounds(self.contest.len, &mut |gpu, arrays| {
            device::copy(gpu, &mut arrays.keys)?;
            device::copy(gpu, &mut arrays.values).map(|()| [1, 1])
        })?;
        Ok(timing.milliseconds)
    }

    fn generate(&mut self, seed: u64) -> Result<()> {
        let Arrays { keys: [mut keys, _], values: [mut values, _] } =
            self.arrays.first(self.contest.len);
        device::generate(self.gpu, &mut values, Input::Uniform, !seed)?;
        match self.contest.keys {
            Keys::Drawn(input) => device::generate(self.gpu, &mut keys, input, seed),
            Keys::FirstField(bytes, input) => {
                device::generate(self.gpu, &mut keys, Input::Uniform, !seed)?;
                device::generate_field(self.gpu, &mut keys, bytes, input, seed)
            }
            Keys::Given(_) => {
                let given = self.given.as_ref().expect("`measure` uploads given keys");
                device::copy_to(self.gpu, given.slice(..), &mut keys)
            }
        }
    }

    /// Times `run` on the first `visible` items of the arrays, with a new input in each round.
    fn rounds(&mut self, visible: usize, run: Run<'_, K, V>) -> Result<Timing> {
        let len = self.contest.len;
        let rounds = if len <= LONGEST_QUEUED { ROUNDS_WHEN_SHORT } else { ROUNDS };
        device::clear(self.gpu, &mut self.checksums)?;
        let mut times = Vec::new();
        for round in 0..=rounds {
            self.generate(round as u64)?;
            let mut arrays = self.arrays.first(visible);
            let (milliseconds, [keys, values]) =
                device::time(self.gpu, |gpu| run(gpu, &mut arrays))?;
            let mut total = self.checksums.slice_mut(round..);
            device::add_checksum(self.gpu, &arrays.keys[keys].slice(..len), &mut total)?;
            device::add_checksum(self.gpu, &arrays.values[values].slice(..len), &mut total)?;
            times.extend((round > 0).then_some(milliseconds));
            if times.iter().sum::<f64>() > ENOUGH_MILLISECONDS {
                break;
            }
        }
        let checksums = self.gpu.download(&self.checksums.slice(..=times.len()))?;
        Ok(Timing { name: "thrustle", plan: String::new(), milliseconds: median(times), checksums })
    }
}
