//! One row: our sort, its baselines and its input.

use super::baseline::Baseline;
use super::input::Input;
use super::rig::Rig;
use super::timing;
use super::workloads::Lengths;
use crate::Result;
use crate::report::{Measurement, Need};
use std::any::type_name;
use std::fmt::Display;
use std::rc::Rc;
use thrustle::{DeviceSlice, DeviceSliceMut, Element, Engine, Gpu, RadixKey, Sort};

/// A row with its types erased.
pub(crate) struct Entry {
    pub(crate) name: String,
    pub(crate) measure: Box<Measure>,
}

type Measure = dyn Fn(&mut Rig) -> Result<Measurement>;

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
    /// `Sort::indices` into the values, which must be `u32`s, with preallocated scratch.
    Indices(&'static str, Sort<'static, K>),
    /// A queued sort of the row's items at the start of longer double buffers, counted on the device.
    Prefix(Sort<'static, K>),
    /// A waiting call of ours that is no `Sort`, on the first halves.
    Function(fn(&mut Gpu, DeviceSlice<'_, K>, &mut DeviceSliceMut<'_, V>) -> thrustle::Result<()>),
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

/// Where the keys come from. Values are always uniform.
pub(crate) enum Keys<K> {
    /// Drawn anew in each round.
    Drawn(Input),
    /// The same for a first field of this many bytes. The rest of each record is uniform.
    FirstField(usize, Input),
    /// The same keys in each round.
    Given(Rc<[K]>),
}

impl<K> From<Input> for Keys<K> {
    fn from(input: Input) -> Self {
        Self::Drawn(input)
    }
}

/// Keys alone have values of type `()`.
pub(crate) struct Contest<K: Element, V: Element> {
    pub(super) len: usize,
    /// The length of the arrays, which only `Contender::Prefix` sees all of.
    pub(super) capacity: usize,
    pub(super) keys: Keys<K>,
    pub(super) segments: Option<Lengths>,
    pub(super) ours: Contender<K, V>,
    pub(super) baselines: Vec<Contender<K, V>>,
    pub(super) need: Option<Need>,
}

impl<K: Element, V: Element> Contest<K, V> {
    pub(crate) fn new(
        len: usize,
        keys: impl Into<Keys<K>>,
        ours: impl Into<Contender<K, V>>,
        baseline: impl Into<Contender<K, V>>,
    ) -> Self {
        let (keys, ours, baselines) = (keys.into(), ours.into(), vec![baseline.into()]);
        Self { len, capacity: len, keys, segments: None, ours, baselines, need: None }
    }

    /// `sort` with `Engine::Auto`, against itself with `Engine::Cub`.
    pub(crate) fn between_engines(
        len: usize,
        keys: impl Into<Keys<K>>,
        sort: &Sort<'static, K>,
        memory: Memory,
    ) -> Self {
        let auto = Contender::Sort("thrustle", sort.clone(), memory);
        let cub = Contender::Sort("Engine::Cub", sort.clone().engine(Engine::Cub), memory);
        Self::new(len, keys, auto, cub)
    }

    /// Adds a baseline. The fastest counts.
    pub(crate) fn or(mut self, baseline: impl Into<Contender<K, V>>) -> Self {
        self.baselines.push(baseline.into());
        self
    }

    pub(crate) fn segments(self, lengths: Lengths) -> Self {
        Self { segments: Some(lengths), ..self }
    }

    pub(crate) fn in_arrays_longer_by(self, factor: usize) -> Self {
        Self { capacity: self.len * factor, ..self }
    }

    pub(crate) fn need(self, need: Need) -> Self {
        Self { need: Some(need), ..self }
    }

    pub(crate) fn need_ratio(self, ratio: f64) -> Self {
        self.need(Need::Ratio(ratio))
    }

    /// The name gets the length as its last part.
    pub(crate) fn named(self, name: impl Display) -> Entry {
        let name = format!("{name}/{}", length_name(self.len));
        Entry { name, measure: Box::new(move |rig| timing::measure(&self, rig)) }
    }
}

impl<K: RadixKey> Contest<K, u32> {
    /// An argsort with `Engine::Auto`, against one with `Engine::Cub`.
    pub(crate) fn argsort(len: usize, keys: impl Into<Keys<K>>) -> Self {
        let auto = Contender::Indices("thrustle", Sort::ascending());
        let cub = Contender::Indices("Engine::Cub", Sort::ascending().engine(Engine::Cub));
        Self::new(len, keys, auto, cub)
    }
}

pub(crate) fn length_name(len: usize) -> String {
    if len.is_power_of_two() { format!("2^{}", len.ilog2()) } else { len.to_string() }
}

/// Such as `u64` for keys alone, and `u64+u32` for pairs.
pub(crate) fn types_name<K, V>() -> String {
    match size_of::<V>() {
        0 => type_name::<K>().to_owned(),
        _ => format!("{}+{}", type_name::<K>(), type_name::<V>().replace(' ', "")),
    }
}
