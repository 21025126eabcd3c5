//! Requests that combine values into the items that their indices name.

use super::{assert_fits, check_items, check_memory};
use crate::base::{Carver, Home, Result, Span};
use crate::request::{Backend, Checked, Function, Indices, Input, Operation, Output, Primitives};
use std::alloc::Layout;

/// Combines `values[i]` into `destination[indices[i]]`, unless that index is out of range.
pub(crate) struct ScatterReduce<'a> {
    pub(crate) values: Input<'a>,
    pub(crate) indices: Indices<'a>,
    /// Must be exactly associative and commutative, on numbers of 4 or 8 bytes.
    pub(crate) operation: Operation<'a>,
    /// An array.
    pub(crate) destination: Output<'a>,
    /// Whether an index out of range skips its value, as a histogram needs. Otherwise the item
    /// fails.
    pub(crate) skips_on_purpose: bool,
}

impl ScatterReduce<'_> {
    pub(crate) fn items(&self) -> Span {
        self.destination.plain().expect("a destination is an array")
    }

    pub(crate) fn run(self, executor: &mut impl Primitives) -> Result<()> {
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
        executor.scatter_reduce(Checked(&self))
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

/// A [`ScatterReduce`] that adds floats reproducibly. It sums them in fixed point, where addition
/// is associative. Each destination item has an accumulator, its *slot*, made of 64-bit *limbs*:
///
/// 1. One pass finds each slot's *peak*: the greatest exponent among its values.
/// 2. One pass for each limb adds up that limb's bits of the values, aligned to the peak.
/// 3. Each slot that received a value is added to its item. No other item is written.
pub(crate) struct ScatterSum<'a> {
    pub(crate) values: Input<'a>,
    pub(crate) indices: Indices<'a>,
    /// An array.
    pub(crate) destination: Output<'a>,
    pub(crate) arithmetic: FixedPoint<'a>,
}

pub(crate) const MOST_LIMBS: usize = 6;

/// A slot's peak, and then the sum of each limb. Unused limbs are 0.
pub(crate) type SlotSum = [i64; 1 + MOST_LIMBS];

/// The arithmetic of a [`ScatterSum`].
pub(crate) struct FixedPoint<'a> {
    /// Maps a value to its candidate for the peak. That is never 0, which marks an empty slot.
    pub(crate) magnitude: Function<'a>,
    pub(crate) limbs: usize,
    /// Maps a value and `[peak, limb number]` to that limb of the value, as an `i64`.
    pub(crate) limb: Function<'a>,
    /// Maps a destination item and its [`SlotSum`] to the new item.
    pub(crate) finish: Function<'a>,
}

/// The scratch of a [`ScatterSum`]. Each array has an entry for each slot.
#[derive(Clone, Copy)]
pub(crate) struct Slots {
    /// All the arrays, which must start as zeros.
    pub(crate) bytes: Span,
    /// The `u64` keys of a hash table of slots: a destination index plus 1, or 0 for a free slot.
    /// Empty if there is a slot for every destination item.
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

    /// With far fewer values than destination items, the slots form a hash table that is at most
    /// half full.
    pub(crate) fn take_slots(&self, scratch: &mut Carver, home: Home) -> Slots {
        let (items, limbs) = (self.items().len, self.arithmetic.limbs);
        // Once the values number an eighth of the items, hashing costs more than a slot for each
        // item.
        let room = items.min(8 * self.values.len);
        // A hash table is laid out within `room` direct slots, so the scratch never shrinks as a
        // length grows.
        let (slots, keys) = if room < items { (room / 4, room / 4) } else { (items, 0) };
        let start = scratch.take_bytes(room * (limbs * size_of::<u64>() + size_of::<u32>()));
        let after = |span: Span| span.pointer.wrapping_add(span.bytes());
        let limbs = Span::new(start.cast::<u64>(), limbs * slots, home);
        let keys = Span::new(after(limbs).cast::<u64>(), keys, home);
        let peaks = Span::new(after(keys).cast::<u32>(), slots, home);
        let bytes = Span::new(start, limbs.bytes() + keys.bytes() + peaks.bytes(), home);
        Slots { bytes, keys, peaks, limbs }
    }

    pub(crate) fn run(self, executor: &mut impl Primitives) -> Result<()> {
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
        executor.scatter_sum(Checked(&self))
    }
}
