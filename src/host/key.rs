//! Turns a column's scalars into unsigned keys that compare as the column's order says.
//!
//! Keys are computed whenever they are needed and never decoded, so the scalars keep their bits.

use crate::base::ScalarKind;
use crate::request::{Column, Nans};
use std::ops::{BitAnd, BitOr, BitXor, Not, RangeInclusive, Shl, Shr};

/// An unsigned integer of any width.
pub(super) trait RadixWord:
    Copy
    + Ord
    + Send
    + Sync
    + Into<u128>
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    const BITS: u32;
    const ZERO: Self;

    fn truncate(wide: u128) -> Self;
    fn wrapping_sub(self, other: Self) -> Self;

    /// The low bits.
    #[inline(always)]
    fn index(self) -> usize {
        Into::<u128>::into(self) as usize
    }
}

macro_rules! words {
    ($($word:ty),*) => {$(
        impl RadixWord for $word {
            const BITS: u32 = <$word>::BITS;
            const ZERO: Self = 0;

            #[inline]
            fn truncate(wide: u128) -> Self {
                wide as Self
            }

            #[inline]
            fn wrapping_sub(self, other: Self) -> Self {
                <$word>::wrapping_sub(self, other)
            }
        }
    )*};
}
words!(u8, u16, u32, u64, u128);

/// A word at any address, since the keys may be the only field of a packed struct.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub(super) struct Unaligned<W>(pub(super) W);

/// Maps a scalar's bits to its key. Scalars that the order holds equal get the same key, and bits
/// outside the column's range are zero.
pub(super) trait Encoder: Copy + Sync {
    type Word: RadixWord;

    fn encode(self, bits: Self::Word) -> Self::Word;

    /// A cheaper encoder for the scalars whose keys are in `keys`, if there is one. Its keys differ
    /// from these by a constant.
    #[inline]
    fn cheaper_within(
        self,
        _keys: RangeInclusive<Self::Word>,
    ) -> Option<IntegerEncoder<Self::Word>> {
        None
    }

    /// The key of item `position` of `column`, for which this encoder was made.
    ///
    /// # Safety
    /// The column's array must be live and have that item.
    #[inline]
    unsafe fn key_at(self, column: &Column, position: usize) -> Self::Word {
        let offset = position * column.stride() + column.offset;
        // SAFETY: the scalar is inside the item, and is no padding.
        self.encode(unsafe {
            column.array.pointer.add(offset).cast::<Self::Word>().read_unaligned()
        })
    }
}

fn sign_bit<W: RadixWord>() -> W {
    !(!W::ZERO >> 1)
}

fn ones_if<W: RadixWord>(condition: bool) -> W {
    if condition { !W::ZERO } else { W::ZERO }
}

#[derive(Clone, Copy)]
pub(super) struct IntegerEncoder<W> {
    flip: W,
    mask: W,
}

impl<W: RadixWord> IntegerEncoder<W> {
    pub(super) fn new(column: &Column) -> Self {
        let sign = sign_bit::<W>() & ones_if(column.scalar.kind == ScalarKind::Signed);
        let mask = !W::ZERO >> (W::BITS - column.bits.len() as u32) << column.bits.start;
        Self { flip: sign ^ ones_if(column.descending), mask }
    }

    /// For words that are keys already.
    pub(super) fn identity() -> Self {
        Self { flip: W::ZERO, mask: !W::ZERO }
    }
}

impl<W: RadixWord> Encoder for IntegerEncoder<W> {
    type Word = W;

    #[inline]
    fn encode(self, bits: W) -> W {
        (bits ^ self.flip) & self.mask
    }
}

#[derive(Clone, Copy)]
pub(super) struct FloatEncoder<W> {
    flip: W,
    /// Larger magnitudes become `placed_nan`, the least word or the greatest.
    largest_ordered: W,
    placed_nan: W,
}

impl<W: RadixWord> FloatEncoder<W> {
    pub(super) fn new(column: &Column) -> Self {
        let infinity = column.greatest_number();
        Self {
            flip: sign_bit::<W>() ^ ones_if(column.descending),
            largest_ordered: infinity.map_or(!sign_bit::<W>(), |bits| W::truncate(bits.into())),
            placed_nan: ones_if(column.nans != Nans::First),
        }
    }
}

impl<W: RadixWord> Encoder for FloatEncoder<W> {
    type Word = W;

    #[inline]
    fn encode(self, bits: W) -> W {
        let spread_sign = |word: W| W::ZERO.wrapping_sub(word >> (W::BITS - 1));
        let (negative, magnitude) = (spread_sign(bits), bits & !sign_bit::<W>());
        // Two's complement has one zero, so -0.0 and +0.0 meet.
        let signed = (magnitude ^ negative).wrapping_sub(negative);
        let is_placed = spread_sign(self.largest_ordered.wrapping_sub(magnitude));
        ((signed ^ self.flip ^ !self.placed_nan) | is_placed) ^ !self.placed_nan
    }

    /// Floats of one sign order as integers do. Only zeros and NaNs share keys.
    #[inline]
    fn cheaper_within(self, keys: RangeInclusive<W>) -> Option<IntegerEncoder<W>> {
        let (zero, nan) = (self.encode(W::ZERO), self.placed_nan);
        let is_negative = (*keys.start() ^ self.flip) & sign_bit() != W::ZERO;
        let flip = self.flip ^ (!sign_bit::<W>() & ones_if(is_negative));
        (!keys.contains(&zero) && !keys.contains(&nan))
            .then_some(IntegerEncoder { flip, mask: !W::ZERO })
    }
}

/// Evaluates `$body`, which is compiled once for each kind of [`Encoder`], with that of `$column`.
macro_rules! with_encoder {
    ($column:expr, |$encoder:ident| $body:expr) => {{
        use $crate::host::key::{FloatEncoder, IntegerEncoder};
        let column: &$crate::request::Column = $column;
        macro_rules! using {
            ($kind:ty) => {{
                let $encoder = <$kind>::new(column);
                $body
            }};
        }
        match (column.scalar.infinity().is_some(), column.scalar.bytes) {
            (true, 2) => using!(FloatEncoder<u16>),
            (true, 4) => using!(FloatEncoder<u32>),
            (true, _) => using!(FloatEncoder<u64>),
            (false, 1) => using!(IntegerEncoder<u8>),
            (false, 2) => using!(IntegerEncoder<u16>),
            (false, 4) => using!(IntegerEncoder<u32>),
            (false, 8) => using!(IntegerEncoder<u64>),
            (false, _) => using!(IntegerEncoder<u128>),
        }
    }};
}
pub(super) use with_encoder;
