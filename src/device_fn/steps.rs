//! Makes steps from typed values.

use super::primitive::Primitive;
use crate::base::program::Step;

/// An array, whose items a captured index can choose between.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array, so `device_fn!` can index it only with a literal"
)]
pub trait Array {
    const STRIDE: usize;
    const LEN: usize;
}

impl<T, const LEN: usize> Array for [T; LEN] {
    const STRIDE: usize = size_of::<T>();
    const LEN: usize = LEN;
}

impl Step {
    pub fn literal<T: Primitive>(value: T) -> Self {
        Self::Literal { of: T::TYPE, bits: value.bits() }
    }

    pub fn capture<T: Primitive>(value: T) -> Self {
        Self::Capture { of: T::TYPE, bits: value.bits() }
    }

    /// A `field` outside `record` gives an offset that `Program::new` refuses.
    pub fn load<Record, T: Primitive>(parameter: usize, record: &Record, field: *const T) -> Self {
        let offset = field.addr().wrapping_sub(std::ptr::from_ref(record).addr());
        Self::Load { of: T::TYPE, parameter, offset }
    }

    pub fn subscript<A: Array>(_array: *const A, index: usize) -> Self {
        Self::Subscript { index, stride: A::STRIDE, len: A::LEN }
    }

    pub fn cast<T: Primitive>(source: usize) -> Self {
        Self::Cast(source, T::TYPE)
    }
}
