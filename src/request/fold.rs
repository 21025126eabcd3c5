//! How values combine, and in what order.
//!
//! The total of a range is that of its two parts, cut at the position with the most trailing zeros.
//! No tile size has a say in that, so both executors keep to it, and give the same bits.

use super::{Arguments, Function, Literal};
use crate::base::{Result, Scalar, ScalarKind};
use std::alloc::Layout;
use std::ops::Range;

/// A block of a GPU passes dozens of values through its shared memory.
pub(crate) const LARGEST_OPERAND: usize = 512;

/// Seals `Operator`.
pub(crate) trait Combine<T>: Sync {
    /// Whether the order of combining has no effect on any bit.
    const IS_EXACT: bool;
    /// Whether each output of a scan is the total of its prefix, which keeps a running sum of
    /// floats from falling. Otherwise only every [`scan_group`]-th starts from such a total.
    const NEVER_FALLS: bool;

    fn operation(operator: &Self) -> Result<Operation<'_>>;

    /// # Safety
    /// `operation` must have succeeded, and any tables must be on the host.
    unsafe fn combine(operator: &Self, left: &T, right: &T) -> T;

    /// Applied to each result, where the executors could differ in a NaN's bits.
    fn canonical(value: T) -> T {
        value
    }
}

pub(crate) enum Operation<'a> {
    Sum(Scalar),
    Extreme {
        scalar: Scalar,
        is_max: bool,
    },
    Custom(Function<'a>),
    /// For each field of a tuple, with its offset and its layout.
    Fieldwise(Vec<(usize, Layout, Operation<'a>)>),
}

impl Operation<'_> {
    /// An operator that can fail must be applied only to the totals of neighbouring ranges in one run.
    pub(crate) fn can_fail(&self) -> bool {
        match self {
            Self::Sum(_) | Self::Extreme { .. } => false,
            Self::Custom(function) => function.program.can_fail(),
            Self::Fieldwise(fields) => fields.iter().any(|field| field.2.can_fail()),
        }
    }

    pub(crate) fn list(&self, arguments: &mut Arguments) {
        match self {
            Self::Sum(_) | Self::Extreme { .. } => {}
            Self::Custom(function) => function.list(arguments),
            Self::Fieldwise(fields) => fields.iter().for_each(|field| field.2.list(arguments)),
        }
    }
}

/// The bits that are flipped in every value, and those in a negative one, for the wanted extreme to
/// become the least unsigned integer.
pub(crate) fn flips(scalar: Scalar, is_max: bool) -> [u128; 2] {
    let sign = 1 << (scalar.bits() - 1);
    let of_sign = if scalar.kind == ScalarKind::Unsigned { 0 } else { sign };
    [if is_max { !of_sign } else { of_sign }, scalar.infinity().map_or(0, |_| sign - 1)]
}

pub(crate) struct Fold<'a> {
    pub(crate) item: Layout,
    pub(crate) operation: Operation<'a>,
    pub(crate) on_host: &'a dyn HostFold,
    /// It goes before each total, and makes a scan exclusive.
    pub(crate) initial: Option<Literal<'a>>,
}

/// The consecutive items that a GPU's thread scans: as many as fill 32 registers.
pub(crate) const fn scan_group(item: Layout) -> usize {
    let registers = item.size().div_ceil(4);
    32 / if registers > 32 { 32 } else { registers.next_power_of_two() }
}

/// The total of an earlier part of a run, and those of the parts before it.
pub(crate) struct Carry<'a> {
    pub(crate) total: *const u8,
    pub(crate) earlier: Option<&'a Carry<'a>>,
}

// SAFETY: the total is only read, and is plain data.
unsafe impl Sync for Carry<'_> {}

/// The loops that are compiled for an operator and its type, so that the operator inlines.
///
/// The methods share one condition: the fold is checked, and each pointer is to values of its type.
/// Single values need not be aligned. `items` holds up to a [`CHUNK`](super::CHUNK) of positions, from
/// `first`. Those of a scan are in one aligned chunk.
pub(crate) trait HostFold: Sync {
    unsafe fn join(&self, left: *const u8, right: *const u8, total: *mut u8);

    /// Writes `initial`, if there is one, joined with the total of each range. The ranges ascend,
    /// and without `initial` none is empty.
    unsafe fn totals(
        &self,
        items_and_first: (*const u8, usize),
        ranges: &[Range<usize>],
        initial: Option<*const u8>,
        totals: *mut u8,
    );

    /// Scans `positions`, which continue the run of `carries`, from `items` to `outputs`. Those two
    /// may be the same. It also writes their total.
    unsafe fn scan(
        &self,
        items_and_outputs: (*const u8, *mut u8),
        positions: Range<usize>,
        carries: Option<&Carry<'_>>,
        initial: Option<*const u8>,
        total: *mut u8,
    );
}
