//! `thrustle._native`. It trusts the package, its only caller, to pass new outputs and a live stream.

mod array;
mod call;
mod place;

#[pyo3::pymodule]
mod _native {
    use crate::array::Imported;
    use crate::call::{Call, Dtype, Order};
    use crate::place::OnGpu;
    use pyo3::prelude::*;

    #[pymodule_export]
    const DTYPES: &[&str] = crate::call::DTYPE_NAMES;

    fn run(py: Python<'_>, place: Option<OnGpu<'_>>, call: Call) -> PyResult<usize> {
        // SAFETY: each function below keeps its imports until this returns, and the package does the rest.
        unsafe { crate::place::run(py, place, &call) }
    }

    #[pyfunction]
    fn sort(
        py: Python<'_>,
        place: Option<OnGpu<'_>>,
        keys: Imported,
        output: Imported,
        order: Order,
    ) -> PyResult<usize> {
        run(py, place, Call::Sort { keys: keys.array, output: output.array, order })
    }

    #[pyfunction]
    fn argsort(
        py: Python<'_>,
        place: Option<OnGpu<'_>>,
        keys: Imported,
        positions: Imported,
        order: Order,
    ) -> PyResult<usize> {
        run(py, place, Call::Argsort { keys: keys.array, positions: positions.array, order })
    }

    #[pyfunction]
    fn top_k(
        py: Python<'_>,
        place: Option<OnGpu<'_>>,
        keys: Imported,
        output: Imported,
        positions: Imported,
        order: Order,
        k: usize,
    ) -> PyResult<usize> {
        run(
            py,
            place,
            Call::TopK {
                keys: keys.array,
                output: output.array,
                positions: positions.array,
                order,
                k,
            },
        )
    }

    #[pyfunction]
    fn unique(
        py: Python<'_>,
        place: Option<OnGpu<'_>>,
        keys: Imported,
        output: Imported,
        order: Order,
    ) -> PyResult<usize> {
        run(py, place, Call::Unique { keys: keys.array, output: output.array, order })
    }

    #[pyfunction]
    fn search(
        py: Python<'_>,
        place: Option<OnGpu<'_>>,
        keys: Imported,
        needles: Imported,
        positions: Imported,
        order: Order,
        is_right: bool,
    ) -> PyResult<usize> {
        run(
            py,
            place,
            Call::Search {
                keys: keys.array,
                needles: needles.array,
                positions: positions.array,
                order,
                is_right,
            },
        )
    }

    #[pyfunction]
    fn lexsort(
        py: Python<'_>,
        place: Option<OnGpu<'_>>,
        columns: Vec<(Imported, Dtype, bool)>,
        positions: Imported,
    ) -> PyResult<usize> {
        let arrays =
            columns.iter().map(|(keys, dtype, descends)| (keys.array, *dtype, *descends)).collect();
        run(py, place, Call::Lexsort { columns: arrays, positions: positions.array })
    }

    #[pyfunction]
    fn take(
        py: Python<'_>,
        place: Option<OnGpu<'_>>,
        items: Imported,
        positions: Imported,
        output: Imported,
    ) -> PyResult<usize> {
        run(
            py,
            place,
            Call::Take { items: items.array, positions: positions.array, output: output.array },
        )
    }
}
