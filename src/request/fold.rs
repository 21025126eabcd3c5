//! The operators of reductions and scans, and the order in which they are applied.
//!
//! Values are combined pairwise, in a fixed binary tree over their positions: a range is split at
//! the position with the most trailing zero bits. For positions `1..7`:
//!
//! ```text
//! (x1 + (x2 + x3)) + ((x4 + x5) + x6)
//! ```
//!
//! The tree does not depend on tile sizes or thread counts, so both executors round floats alike.

use super::{Arguments, Function, Literal};
use crate::base::{Result, Scalar, ScalarKind};
use std::alloc::Layout;
use std::ops::Range;

/// In bytes. A thread block keeps dozens of operands in shared memory.
pub(crate) const LARGEST_OPERAND: usize = 512;

/// Seals `Operator`.
pub(crate) trait Combine<T>: Sync {
    /// Whether the operator is exactly associative and commutative, so that any order gives the
    /// same bits.
    const IS_EXACT: bool;
    /// Whether every output of a scan is the pairwise total of its prefix, so that a running sum of
    /// non-negative floats never decreases. Otherwise each [`scan_group`] starts from such a total,
    /// and is scanned sequentially.
    const SCANS_PAIRWISE: bool;

    fn operation(operator: &Self) -> Result<Operation<'_>>;

    /// # Safety
    /// `operation` must have succeeded, and any tables must be on the host.
    unsafe fn combine(operator: &Self, left: &T, right: &T) -> T;

    /// Replaces a NaN result with the canonical NaN, since the executors differ in a NaN's bits.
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
    /// The offset, the layout and the operation of each field of a tuple.
    Fieldwise(Vec<(usize, Layout, Operation<'a>)>),
}

impl Operation<'_> {
    /// An operator that can fail must never see padding, or values from two different runs.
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

/// Two XOR masks that turn the wanted extreme into the least unsigned integer. The first applies to
/// every value, and the second also to those whose sign bit is set.
pub(crate) fn flips(scalar: Scalar, is_max: bool) -> [u128; 2] {
    let sign = 1 << (scalar.bits() - 1);
    let of_sign = if scalar.kind == ScalarKind::Unsigned { 0 } else { sign };
    [if is_max { !of_sign } else { of_sign }, scalar.infinity().map_or(0, |_| sign - 1)]
}

pub(crate) struct Fold<'a> {
    pub(crate) item: Layout,
    pub(crate) operation: Operation<'a>,
    pub(crate) on_host: &'a dyn HostFold,
    /// The leftmost operand of each total. A scan that has one is exclusive.
    pub(crate) initial: Option<Literal<'a>>,
}

/// How many consecutive items one GPU thread scans: as many as fit 32 registers.
pub(crate) const fn scan_group(item: Layout) -> usize {
    let registers = item.size().div_ceil(4);
    32 / if registers > 32 { 32 } else { registers.next_power_of_two() }
}

/// A linked list of the subtree totals that precede the current position of a scan, nearest first.
pub(crate) struct Carry<'a> {
    pub(crate) total: *const u8,
    pub(crate) earlier: Option<&'a Carry<'a>>,
}

// SAFETY: the total is only read, and is plain data.
unsafe impl Sync for Carry<'_> {}

/// The host's inner loops, compiled for each operator and type so that the operator inlines.
///
/// For every method, the request must have been checked, and each pointer must point to values of
/// the fold's type. Pointers to single values need not be aligned. `items` holds up to a
/// [`CHUNK`](super::CHUNK) of items, the first at position `first`. A scan's positions must lie in
/// one aligned chunk.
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

    /// Scans `positions` from `items` to `outputs`, which may be the same memory, continuing from
    /// `carries`. Also writes the total of those positions.
    unsafe fn scan(
        &self,
        items_and_outputs: (*const u8, *mut u8),
        positions: Range<usize>,
        carries: Option<&Carry<'_>>,
        initial: Option<*const u8>,
        total: *mut u8,
    );
}
