//! Errors, in the few kinds that Python and XLA tell apart.

use pyo3::PyErr;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use std::panic::{AssertUnwindSafe, catch_unwind};
use thrustle::Error;

const CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED: i32 = 900;

pub(crate) type Outcome<T> = Result<T, Fault>;

pub(crate) enum Fault {
    Invalid(String),
    OutOfMemory(String),
    Other(String),
    /// What the caller's allocator raised.
    Python(PyErr),
}

/// Whether a call was refused because it would wait for a stream that is capturing a graph.
pub(crate) fn would_wait_in_capture(error: &Error) -> bool {
    matches!(error, Error::InvalidArgument { argument: "stream", .. })
}

/// Keeps a panic from unwinding into the caller.
pub(crate) fn guarded<T>(work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(Fault::Other("thrustle has a bug: it panicked".into())))
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        match error {
            Error::OutOfMemory { .. } => Self::OutOfMemory(error.to_string()),
            Error::InvalidArgument { .. }
            | Error::LengthMismatch { .. }
            | Error::TooLarge { .. } => Self::Invalid(error.to_string()),
            Error::Cuda { code: CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, .. } => {
                Self::Other(format!("make the call once before you capture it in a graph: {error}"))
            }
            Error::NoToolkit => Self::Other(
                "this package was built with THRUSTLE_CUDA=off: reinstall it without that".into(),
            ),
            _ => Self::Other(error.to_string()),
        }
    }
}

impl From<Fault> for PyErr {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Invalid(message) => PyValueError::new_err(message),
            Fault::OutOfMemory(message) => PyMemoryError::new_err(message),
            Fault::Other(message) => PyRuntimeError::new_err(message),
            Fault::Python(error) => error,
        }
    }
}
