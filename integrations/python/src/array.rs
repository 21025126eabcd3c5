//! Contiguous arrays that Python lends through DLPack capsules.

use dlpark::ffi::DLDeviceType;
use dlpark::python::{ImportedDlpack, from_dlpack};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use thrustle::{DeviceSlice, DeviceSliceMut, Element, Executor, Gpu, Host, Result};

/// It keeps its memory alive.
pub(crate) struct Imported {
    pub(crate) array: Array,
    _owner: ImportedDlpack,
}

/// Memory that is live while the `Imported` that it came from is.
#[derive(Clone, Copy)]
pub(crate) struct Array {
    address: usize,
    pub(crate) len: usize,
    pub(crate) item_bytes: usize,
    pub(crate) is_on_gpu: bool,
}

/// Of its size alone, which is what a call's scratch depends on.
impl std::hash::Hash for Array {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.len, self.item_bytes).hash(state);
    }
}

impl<'py> FromPyObject<'_, 'py> for Imported {
    type Error = PyErr;

    fn extract(capsule: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let invalid = |error: dlpark::tensor::Error| PyValueError::new_err(error.to_string());
        let owner = from_dlpack(capsule, None, None)?;
        let tensor = owner.validate().map_err(invalid)?;
        let (len, item_bytes) = (tensor.num_elements(), usize::from(tensor.dtype().bits / 8));
        let address = tensor.data_ptr().expose_provenance() + tensor.byte_offset() as usize;
        if len > 0
            && !(is_contiguous(tensor.shape(), tensor.strides())
                && address.is_multiple_of(item_bytes))
        {
            return Err(PyValueError::new_err("an array is not contiguous and aligned"));
        }
        let is_on_gpu =
            matches!(tensor.device().device_type, DLDeviceType::CUDA | DLDeviceType::CUDAMANAGED);
        Ok(Self { array: Array { address, len, item_bytes, is_on_gpu }, _owner: owner })
    }
}

/// Unlike dlpark's own test, it lets a dimension of one item have any stride, as the libraries do.
fn is_contiguous(shape: &[i64], strides: Option<&[i64]>) -> bool {
    let mut dimensions = shape.iter().zip(strides.unwrap_or_default()).rev();
    let next =
        |step: i64, (&len, &stride): (&i64, &i64)| (len == 1 || stride == step).then(|| step * len);
    dimensions.try_fold(1, next).is_some()
}

impl Array {
    pub(crate) fn pointer<T>(self) -> *mut T {
        assert_eq!(self.item_bytes, size_of::<T>());
        if self.len == 0 {
            std::ptr::dangling_mut()
        } else {
            std::ptr::with_exposed_provenance_mut(self.address)
        }
    }
}

/// An executor that can view lent memory.
///
/// Both methods need the array to be live for `'a`. Nothing else may write to it meanwhile, nor read
/// one that is written.
pub(crate) trait Viewer: Executor {
    unsafe fn view<'a, T: Element>(array: Array) -> Result<Self::Slice<'a, T>>;
    unsafe fn view_mut<'a, T: Element>(array: Array) -> Result<Self::SliceMut<'a, T>>;
}

impl Viewer for Host {
    unsafe fn view<'a, T: Element>(array: Array) -> Result<&'a [T]> {
        assert!(!array.is_on_gpu);
        // SAFETY: see the trait. An import has checked the alignment, and any bits are a `T`.
        Ok(unsafe { std::slice::from_raw_parts(array.pointer(), array.len) })
    }

    unsafe fn view_mut<'a, T: Element>(array: Array) -> Result<&'a mut [T]> {
        assert!(!array.is_on_gpu);
        // SAFETY: as in `view`.
        Ok(unsafe { std::slice::from_raw_parts_mut(array.pointer(), array.len) })
    }
}

impl Viewer for Gpu {
    unsafe fn view<'a, T: Element>(array: Array) -> Result<DeviceSlice<'a, T>> {
        // SAFETY: see the trait.
        unsafe { DeviceSlice::from_raw_parts(array.pointer(), array.len) }
    }

    unsafe fn view_mut<'a, T: Element>(array: Array) -> Result<DeviceSliceMut<'a, T>> {
        // SAFETY: see the trait.
        unsafe { DeviceSliceMut::from_raw_parts(array.pointer(), array.len) }
    }
}
