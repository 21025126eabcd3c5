//! What can be stored, sorted and used as an index.

use super::{Error, Result};
use std::alloc::Layout;

/// Plain data that can live on either executor: any size, padding allowed.
///
/// Derive [`bytemuck::AnyBitPattern`] to make a struct of yours an `Element`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not plain data, so it cannot be an element",
    note = "for a struct of yours, derive `bytemuck::AnyBitPattern`",
    note = "store a `bool` as a `u8`, and pass a tuple as a tuple of slices"
)]
pub trait Element: bytemuck::AnyBitPattern + Send + Sync {}
impl<T: bytemuck::AnyBitPattern + Send + Sync> Element for T {}

/// An arithmetic type, which is sorted by radix: every integer and float type, and `f16` and
/// `bf16` with the `half` feature.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an integer or a float, so it is not a radix key",
    note = "sort records with `Sort::by_fields` or `Sort::by`"
)]
#[expect(private_bounds, reason = "it seals the trait, and hides its own methods")]
pub trait RadixKey: Element + HasScalar {}

/// An unsigned key, which can be sorted by a range of its bits.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an unsigned integer",
    note = "a bit range has a meaning for unsigned keys only"
)]
pub trait Unsigned: RadixKey {}

/// A type for positions and offsets: `u32`, `u64`, `usize`, `i32` or `i64`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot hold positions",
    note = "use `u32`, `u64`, `usize`, `i32` or `i64`"
)]
pub trait Index: RadixKey {}

/// Seals [`RadixKey`], and gives the tag that stands for the type once it is erased.
pub(crate) trait HasScalar {
    const SCALAR: Scalar;
}

/// An arithmetic type, as run-time data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scalar {
    pub(crate) kind: ScalarKind,
    pub(crate) bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ScalarKind {
    Unsigned,
    Signed,
    /// IEEE 754 of 16, 32 or 64 bits.
    Float,
    #[cfg_attr(not(feature = "half"), allow(dead_code))]
    BrainFloat,
}

impl Scalar {
    pub(crate) const fn unsigned(bytes: usize) -> Self {
        Self { kind: ScalarKind::Unsigned, bytes }
    }

    pub(crate) const fn bits(self) -> u32 {
        self.bytes as u32 * 8
    }

    /// The bits of positive infinity, for a float. Larger magnitudes are NaNs.
    pub(crate) const fn infinity(self) -> Option<u64> {
        match (self.kind, self.bytes) {
            (ScalarKind::Float, 2) => Some(0x7c00),
            (ScalarKind::Float, 4) => Some(f32::INFINITY.to_bits() as u64),
            (ScalarKind::Float, _) => Some(f64::INFINITY.to_bits()),
            (ScalarKind::BrainFloat, _) => Some(0x7f80),
            (ScalarKind::Unsigned | ScalarKind::Signed, _) => None,
        }
    }

    pub(crate) fn layout(self) -> Layout {
        Layout::from_size_align(self.bytes, self.bytes).expect("a scalar's size is a power of two")
    }

    /// The value of an integer whose bits are the low ones of `bits`.
    pub(crate) fn value_of(self, bits: u64) -> i128 {
        let unused = if self.kind == ScalarKind::Signed { i128::BITS - self.bits() } else { 0 };
        i128::from(bits) << unused >> unused
    }

    /// Recovers the value of an index of this type from its cast to `usize`.
    pub(crate) fn value_of_position(self, position: usize) -> i128 {
        if self.kind == ScalarKind::Signed { position as isize as i128 } else { position as i128 }
    }

    /// The greatest value of an integer type of up to 64 bits.
    pub(crate) fn largest(self) -> usize {
        let magnitude_bits = self.bits() - u32::from(self.kind == ScalarKind::Signed);
        usize::MAX >> usize::BITS.saturating_sub(magnitude_bits)
    }

    /// Checks a `count` argument, which is a slice of `counts` integers of this type. It must not
    /// be empty, and the type must be able to hold `len`.
    pub(crate) fn check_counts(self, counts: usize, len: usize) -> Result<()> {
        if counts == 0 {
            return Err(Error::invalid("count", "it is empty; pass a slice that starts with it"));
        }
        let remedy = "its `count` needs a wider type, such as u64";
        Error::check_limit("len", len, self.largest(), remedy)
    }

    /// Refuses an index type that cannot hold every position in `0..len`.
    pub(crate) fn check_holds_positions(self, len: usize) -> Result<()> {
        let limit = self.largest().saturating_add(1);
        Error::check_limit("len", len, limit, "its positions need a wider index type, such as u64")
    }
}

/// The low 64 bits of a number.
pub(crate) fn bits_of<T: RadixKey>(number: T) -> u64 {
    let (mut bits, bytes) = (0u64, size_of::<T>().min(size_of::<u64>()));
    // SAFETY: both have that many bytes, and a number has no padding.
    unsafe { (&raw mut bits).cast::<u8>().copy_from((&raw const number).cast(), bytes) };
    bits
}

/// The value of an index, whatever its type.
pub(crate) fn index_value<I: Index>(index: I) -> i128 {
    I::SCALAR.value_of(bits_of(index))
}

/// `value`, which must fit, as an index.
#[cfg(feature = "algorithms")]
pub(crate) fn index_from<I: Index>(value: usize) -> I {
    bytemuck::pod_read_unaligned(&(value as u64).to_le_bytes()[..size_of::<I>()])
}

impl std::fmt::Display for Scalar {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let prefix = match self.kind {
            ScalarKind::Unsigned => "u",
            ScalarKind::Signed => "i",
            ScalarKind::Float => "f",
            ScalarKind::BrainFloat => "bf",
        };
        write!(formatter, "{prefix}{}", self.bits())
    }
}

macro_rules! radix_keys {
    ($kind:ident: $($key:ty),*) => {$(
        impl RadixKey for $key {}
        impl HasScalar for $key {
            const SCALAR: Scalar = Scalar { kind: ScalarKind::$kind, bytes: size_of::<$key>() };
        }
    )*};
}
radix_keys!(Unsigned: u8, u16, u32, u64, u128, usize);
radix_keys!(Signed: i8, i16, i32, i64, i128, isize);
radix_keys!(Float: f32, f64);
#[cfg(feature = "half")]
radix_keys!(Float: half::f16);
#[cfg(feature = "half")]
radix_keys!(BrainFloat: half::bf16);

macro_rules! mark {
    ($marker:ident: $($key:ty),*) => { $(impl $marker for $key {})* };
}
mark!(Unsigned: u8, u16, u32, u64, u128, usize);
mark!(Index: u32, u64, usize, i32, i64);
