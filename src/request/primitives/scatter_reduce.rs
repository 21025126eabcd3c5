//! Requests that combine values into the items that their indices name.

use super::{assert_fits, check_items, check_memory};
use crate::base::{Carver, Home, Result, Span};
use crate::request::{Backend, Checked, Function, Indices, Input, Operation, Output};
use std::alloc::Layout;

/// Combines `values[i]` into `destination[indices[i]]`, unless that index is out of range.
pub(crate) struct ScatterReduce<'a> {
    pub(crate) values: Input<'a>,
    pub(crate) indices: Indices<'a>,
    /// One that is exactly associative and commutative, on numbers of 4 or 8 bytes.
    pub(crate) operation: Operation<'a>,
    /// An array.
    pub(crate) destination: Output<'a>,
    /// Whether an index out of range is our own way to leave a value out, as in a histogram.
    /// Otherwise it fails its item.
    pub(crate) skips_on_purpose: bool,
}

impl ScatterReduce<'_> {
    pub(crate) fn items(&self) -> Span {
        self.destination.plain().expect("a destination is an array")
    }

    pub(crate) fn run(self, executor: &mut dyn Backend) -> Result<()> {
        let Self { values, indices, operation, destination, skips_on_purpose } = &self;
        let scalar = match *operation {
            Operation::Sum(scalar) if scalar.infinity().is_none() => scalar,
            Operation::Extreme { scalar, .. } => scalar,
            _ => unreachable!("the operator is not associative"),
        };
        assert_eq!(values.item, scalar.layout());
        check(executor, values, indices, destination)?;
        if values.len == 0 || (self.items().len == 0 && *skips_on_purpose) {
            return Ok(());
        }
        executor.primitives().scatter_reduce(Checked(&self))
    }
}

fn check(
    executor: &dyn Backend,
    values: &Input<'_>,
    indices: &Indices<'_>,
    destination: &Output<'_>,
) -> Result<()> {
    assert_fits(values, destination);
    assert!(matches!(values.item.size(), 4 | 8));
    values.check_len(indices.input.len)?;
    check_memory(executor, &[&indices.input, values, destination])?;
    check_items(values)
}

/// A [`ScatterReduce`] of a user's indices that adds floats. It sums them as integers, which are
/// associative, in a slot for each item:
///
/// 1. One pass finds each slot's peak, which is the greatest magnitude of its values.
/// 2. A pass for each limb sums those bits of the values, aligned to the peak.
/// 3. Each slot that has a value is added to its item. No other item is written.
pub(crate) struct ScatterSum<'a> {
    pub(crate) values: Input<'a>,
    pub(crate) indices: Indices<'a>,
    /// An array.
    pub(crate) destination: Output<'a>,
    pub(crate) arithmetic: FixedPoint<'a>,
}

pub(crate) const MOST_LIMBS: usize = 6;

/// A slot's peak, and then the sum of each limb. Those that are not in use are 0.
pub(crate) type SlotSum = [i64; 1 + MOST_LIMBS];

/// The arithmetic of a [`ScatterSum`].
pub(crate) struct FixedPoint<'a> {
    /// From a value to a `u32` that is not 0.
    pub(crate) magnitude: Function<'a>,
    pub(crate) limbs: usize,
    /// From a value, and a `[u32; 2]` of its peak and a limb's number, to an `i64`.
    pub(crate) limb: Function<'a>,
    /// From an item and its [`SlotSum`] to the new item.
    pub(crate) finish: Function<'a>,
}

/// The scratch of a [`ScatterSum`]. Each array has an entry for each slot.
#[derive(Clone, Copy)]
pub(crate) struct Slots {
    /// All the arrays, which must start as zeros.
    pub(crate) bytes: Span,
    /// A hash table of `u64`s, each of which is 0 or one more than its slot's index. It is empty if
    /// each index is its own slot.
    pub(crate) keys: Span,
    pub(crate) peaks: Span,
    limbs: Span,
}

impl Slots {
    /// The sums of one limb.
    pub(crate) fn limb(&self, number: usize) -> Span {
        self.limbs.slice(number * self.peaks.len..(number + 1) * self.peaks.len)
    }
}

impl ScatterSum<'_> {
    pub(crate) fn items(&self) -> Span {
        self.destination.plain().expect("a destination is an array")
    }

    /// With far fewer values than items, the slots are those of a hash table that stays half empty.
    pub(crate) fn take_slots(&self, scratch: &mut Carver, home: Home) -> Slots {
        let (items, limbs) = (self.items().len, self.arithmetic.limbs);
        // With more values than this, hashing costs more than a slot for each item.
        let room = items.min(8 * self.values.len);
        // The table's keys fit the room of the unused slots, so no shorter array needs more.
        let (slots, keys) = if room < items { (room / 4, room / 4) } else { (items, 0) };
        let start = scratch.take_bytes(room * (limbs * size_of::<u64>() + size_of::<u32>()));
        let after = |span: Span| span.pointer.wrapping_add(span.bytes());
        let limbs = Span::new(start.cast::<u64>(), limbs * slots, home);
        let keys = Span::new(after(limbs).cast::<u64>(), keys, home);
        let peaks = Span::new(after(keys).cast::<u32>(), slots, home);
        let bytes = Span::new(start, limbs.bytes() + keys.bytes() + peaks.bytes(), home);
        Slots { bytes, keys, peaks, limbs }
    }

    pub(crate) fn run(self, executor: &mut dyn Backend) -> Result<()> {
        let Self { values, indices, destination, arithmetic } = &self;
        check(executor, values, indices, destination)?;
        let has_type = |function: Function<'_>, parameters: &[Layout], result| {
            function.program.parameters() == parameters && function.result == result
        };
        let (FixedPoint { magnitude, limbs, limb, finish }, float) = (arithmetic, values.item);
        assert!((1..=MOST_LIMBS).contains(limbs));
        assert!(has_type(*magnitude, &[float], Layout::new::<u32>()));
        assert!(has_type(*limb, &[float, Layout::new::<[u32; 2]>()], Layout::new::<i64>()));
        assert!(has_type(*finish, &[float, Layout::new::<SlotSum>()], float));
        if values.len == 0 {
            return Ok(());
        }
        executor.primitives().scatter_sum(Checked(&self))
    }
}
