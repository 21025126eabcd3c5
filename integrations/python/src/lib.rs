//! `thrustle._native`. It trusts the package, its only caller, to pass live memory, new outputs and a
//! live stream.

#[macro_use]
mod buffer;
mod call;
mod dlpack;
mod fault;
mod memory;
mod offsets;
mod runner;
mod unique;
mod xla;

#[pyo3::pymodule]
mod _native {
    use crate::buffer::RawBuffer;
    use crate::call::{Call, Settings};
    use crate::fault::{Fault, guarded};
    use crate::runner::{OnHost, on_gpu};
    use crate::xla;
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::dlpack::{make_capsule, open_capsule};
    #[pymodule_export]
    use crate::memory::{DeviceMemory, copy_strided, device_of, download, upload, wait};

    #[pymodule_export]
    const DTYPES: &[&str] = crate::buffer::DTYPE_NAMES;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs a call on the host, or on the device and the stream of `place`. There, `allocate(bytes)`
    /// must give an owner of so much memory, and its address.
    #[pyfunction]
    fn run(
        py: Python<'_>,
        settings: Settings,
        buffers: Vec<RawBuffer>,
        offsets: Option<RawBuffer>,
        place: Option<(usize, usize)>,
        allocate: Py<PyAny>,
    ) -> PyResult<usize> {
        let (call, mut owners) = (Call::new(settings, buffers, offsets), Vec::<Py<PyAny>>::new());
        let lend = &mut |bytes: usize| {
            let lent = Python::attach(|py| allocate.call1(py, (bytes,))?.extract(py));
            let (owner, address) = lent.map_err(Fault::Python)?;
            owners.push(owner);
            Ok(address)
        };
        // SAFETY: the package keeps the buffers until this returns. Then their library's allocator
        // reuses them and the scratch only in the stream's order.
        let work = || unsafe {
            match place {
                Some(place) => on_gpu(place, lend, |runner| call.run(runner)),
                None => call.run(&mut OnHost::new()),
            }
        };
        Ok(py.detach(|| guarded(work))?)
    }

    /// The addresses of XLA's handlers, for the CPU and for CUDA.
    #[pyfunction]
    fn xla_handlers() -> [usize; 2] {
        [xla::on_cpu as xla::Handler, xla::on_cuda].map(|handler| handler as usize)
    }
}
