//! Conversions on the host, other than `as`.

use super::primitive::{HasBits, Primitive};
use crate::base::Value;

/// A value or a reference to one. With `T` as a parameter, rustc can still infer the type of a
/// captured `let n = 10` from its use.
#[diagnostic::on_unimplemented(
    message = "`device_fn!` cannot capture `{Self}`",
    label = "not a value of the type that is needed here",
    note = "it copies plain data, `bool`s and tuples of those",
    note = "to index a slice or a `Vec`, list it as a table: `device_fn!([name] |i: &u32| name[*i as usize])`"
)]
pub trait Operand<T, Marker> {
    fn get(self) -> T;
}

#[diagnostic::do_not_recommend]
impl<T: Value<M>, M> Operand<T, M> for T {
    #[inline(always)]
    fn get(self) -> T {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<T: Value<M>, M> Operand<T, M> for &T {
    #[inline(always)]
    fn get(self) -> T {
        *self
    }
}

/// A primitive, or a float of 16 bits.
#[diagnostic::on_unimplemented(
    message = "`device_fn!` converts only between numbers, and `{Self}` is none",
    note = "write the conversion as a free function, and mark that `#[thrustle::device]`"
)]
pub trait Convertible: Copy {
    /// The value, with any NaN as the canonical one.
    fn settled(self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Primitive> Convertible for T {
    #[inline(always)]
    fn settled(self) -> Self {
        T::canonical(self)
    }
}

#[diagnostic::on_unimplemented(
    message = "this needs `f16` or `bf16`, not `{Self}`",
    note = "convert other numbers with `as`, and turn on thrustle's `half` feature for those two"
)]
pub trait Half {
    fn to_f32(self) -> f32;
    fn from_f32(value: f32) -> Self;
}

#[inline(always)]
pub fn convert<To: Convertible + From<Source>, Source: Convertible>(value: Source) -> To {
    To::from(value)
}

#[inline(always)]
pub fn to_bits<T: HasBits>(value: T) -> T::Bits {
    bytemuck::must_cast(value)
}

#[inline(always)]
pub fn from_bits<T: HasBits>(bits: T::Bits) -> T {
    bytemuck::must_cast(bits)
}

#[inline(always)]
pub fn to_f32<T: Half>(value: T) -> f32 {
    value.to_f32()
}

#[inline(always)]
pub fn from_f32<T: Half>(value: f32) -> T {
    T::from_f32(value)
}

macro_rules! has_bits {
    ($($float:ty: $bits:ty),*) => {$(
        impl HasBits for $float {
            type Bits = $bits;
        }
    )*};
}
has_bits!(f32: u32, f64: u64);

#[cfg(feature = "half")]
macro_rules! halves {
    ($($half:ty = $canonical_nan:literal),*) => {$(
        has_bits!($half: u16);

        impl Convertible for $half {
            #[inline(always)]
            fn settled(self) -> Self {
                if self.is_nan() { Self::from_bits($canonical_nan) } else { self }
            }
        }

        impl Half for $half {
            #[inline(always)]
            fn to_f32(self) -> f32 {
                self.into()
            }

            #[inline(always)]
            fn from_f32(value: f32) -> Self {
                Self::from_f32(value).settled()
            }
        }
    )*};
}
#[cfg(feature = "half")]
halves!(half::f16 = 0x7e00, half::bf16 = 0x7fc0);
