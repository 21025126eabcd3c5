//! DLPack capsules, to and from the descriptions that python/thrustle/_device_array.py keeps.

use dlpark::ffi::{DLDataType, DLDataTypeCode, DLDevice, DLDeviceType, DLManagedTensor};
use dlpark::metadata::Dynamic;
use dlpark::python::{ImportedDlpack, from_dlpack};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::sync::Mutex;

/// An address, a shape, strides in items, and DLPack's code and bits for the dtype.
type Description = (usize, Vec<i64>, Vec<i64>, (u8, u8));

fn invalid(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// Keeps the memory of a capsule alive.
#[pyclass(frozen)]
pub(crate) struct Imported {
    _owner: Mutex<ImportedDlpack>,
}

#[pyfunction]
pub(crate) fn open_capsule(capsule: &Bound<'_, PyAny>) -> PyResult<(Imported, Description)> {
    let owner = from_dlpack(capsule.as_borrowed(), None, None)?;
    let tensor = owner.validate().map_err(invalid)?;
    let DLDataType { code, bits, lanes: 1 } = tensor.dtype() else {
        return Err(invalid("thrustle takes no array of vectors"));
    };
    let address = tensor.data_ptr().addr() + tensor.byte_offset() as usize;
    let (shape, strides) =
        (tensor.shape().to_vec(), tensor.strides_or_compact().map_err(invalid)?.to_vec());
    Ok((Imported { _owner: Mutex::new(owner) }, (address, shape, strides, (code.0, bits))))
}

/// A capsule for memory on a GPU, which `owner` keeps alive.
#[pyfunction]
pub(crate) fn make_capsule(
    owner: Py<PyAny>,
    device_id: i32,
    description: Description,
) -> PyResult<dlpark::legacy::Dlpack> {
    let (address, shape, strides, (code, bits)) = description;
    let mut tensor = Dynamic::new(shape, strides)
        .initialize_as::<DLManagedTensor>(Box::new(owner))
        .map_err(invalid)?;
    tensor.set_data(std::ptr::with_exposed_provenance_mut(address));
    tensor.set_dtype(DLDataType { code: DLDataTypeCode(code), bits, lanes: 1 });
    tensor.set_device(DLDevice { device_type: DLDeviceType::CUDA, device_id });
    // SAFETY: the package describes the memory that `owner` holds.
    Ok(unsafe { tensor.finish() })
}
