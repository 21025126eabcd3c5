//! Contiguous memory that Python or XLA lends.

use thrustle::{DeviceSlice, DeviceSliceMut, Element, Executor, Gpu, Host, RadixKey, Result};

/// Defines `Dtype`, and `with_dtype!`, which names its Rust type.
macro_rules! dtypes {
    ($($name:literal: $variant:ident $type:ty,)*) => {
        #[derive(Clone, Copy, Hash, PartialEq)]
        pub(crate) enum Dtype { $($variant),* }

        /// Python names a dtype by its position here.
        pub(crate) const DTYPE_NAMES: &[&str] = &[$($name),*];
        const DTYPES: &[Dtype] = &[$(Dtype::$variant),*];

        macro_rules! with_dtype {
            ($dtype:expr, |$alias:ident| $body:expr) => {
                match $dtype {
                    $(Dtype::$variant => {
                        type $alias = $type;
                        $body
                    })*
                }
            };
        }
    };
}
dtypes! {
    "uint8": U8 u8, "uint16": U16 u16, "uint32": U32 u32, "uint64": U64 u64,
    "int8": I8 i8, "int16": I16 i16, "int32": I32 i32, "int64": I64 i64,
    "float16": F16 half::f16, "bfloat16": Bf16 half::bf16, "float32": F32 f32, "float64": F64 f64,
    "bool": Bool u8,
}

pub(crate) trait Key: RadixKey + PartialOrd {
    /// The least and the greatest key, NaNs apart.
    fn extremes(dtype: Dtype) -> [Self; 2];
}

macro_rules! keys {
    ($least:ident, $greatest:ident: $($type:ty),*) => {$(
        impl Key for $type {
            fn extremes(_: Dtype) -> [Self; 2] {
                [Self::$least, Self::$greatest]
            }
        }
    )*};
}
keys!(MIN, MAX: u16, u32, u64, i8, i16, i32, i64);
keys!(NEG_INFINITY, INFINITY: half::f16, half::bf16, f32, f64);

impl Key for u8 {
    fn extremes(dtype: Dtype) -> [Self; 2] {
        [0, if dtype == Dtype::Bool { 1 } else { Self::MAX }]
    }
}

/// Names the Rust type of positions or offsets, which are `int32` or `int64`.
macro_rules! with_index {
    ($dtype:expr, |$alias:ident| $body:expr) => {
        if $dtype == $crate::buffer::Dtype::I32 {
            type $alias = i32;
            $body
        } else {
            type $alias = i64;
            $body
        }
    };
}

/// An address, a size in bytes and the number of a dtype, as they cross from Python.
pub(crate) type RawBuffer = (usize, usize, usize);

#[derive(Clone, Copy)]
pub(crate) struct Buffer {
    pub(crate) address: usize,
    pub(crate) bytes: usize,
    pub(crate) dtype: Dtype,
}

/// Leaves out the address, on which a call's scratch does not depend.
impl std::hash::Hash for Buffer {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.bytes, self.dtype).hash(state);
    }
}

impl From<RawBuffer> for Buffer {
    fn from((address, bytes, dtype): RawBuffer) -> Self {
        Self { address, bytes, dtype: DTYPES[dtype] }
    }
}

impl Dtype {
    pub(crate) fn bytes(self) -> usize {
        with_dtype!(self, |T| size_of::<T>())
    }
}

impl Buffer {
    pub(crate) fn len(self) -> usize {
        self.bytes / self.dtype.bytes()
    }

    /// Whether it can be viewed as items of its dtype. A tensor whose storage was freed cannot.
    pub(crate) fn is_viewable(self) -> bool {
        self.bytes == 0 || (self.address != 0 && self.address.is_multiple_of(self.dtype.bytes()))
    }

    fn parts<T>(self) -> (*mut T, usize) {
        if self.bytes == 0 {
            return (std::ptr::dangling_mut(), 0);
        }
        let pointer = std::ptr::with_exposed_provenance_mut::<T>(self.address);
        assert!(pointer.is_aligned() && !pointer.is_null());
        (pointer, self.bytes / size_of::<T>())
    }
}

/// An executor that can view lent memory.
///
/// Both methods need the buffer to be the executor's, and live for `'a`. Nothing else may write to
/// it meanwhile, nor read one that is written.
pub(crate) trait Viewer: Executor {
    unsafe fn view<'a, T: Element>(buffer: Buffer) -> Result<Self::Slice<'a, T>>;
    unsafe fn view_mut<'a, T: Element>(buffer: Buffer) -> Result<Self::SliceMut<'a, T>>;
}

impl Viewer for Host {
    unsafe fn view<'a, T: Element>(buffer: Buffer) -> Result<&'a [T]> {
        let (pointer, len) = buffer.parts();
        // SAFETY: see the trait. `parts` has checked the alignment, and any bits are a `T`.
        Ok(unsafe { std::slice::from_raw_parts(pointer, len) })
    }

    unsafe fn view_mut<'a, T: Element>(buffer: Buffer) -> Result<&'a mut [T]> {
        let (pointer, len) = buffer.parts();
        // SAFETY: as in `view`.
        Ok(unsafe { std::slice::from_raw_parts_mut(pointer, len) })
    }
}

impl Viewer for Gpu {
    unsafe fn view<'a, T: Element>(buffer: Buffer) -> Result<DeviceSlice<'a, T>> {
        let (pointer, len) = buffer.parts();
        // SAFETY: see the trait.
        unsafe { DeviceSlice::from_raw_parts(pointer, len) }
    }

    unsafe fn view_mut<'a, T: Element>(buffer: Buffer) -> Result<DeviceSliceMut<'a, T>> {
        let (pointer, len) = buffer.parts();
        // SAFETY: see the trait.
        unsafe { DeviceSliceMut::from_raw_parts(pointer, len) }
    }
}
