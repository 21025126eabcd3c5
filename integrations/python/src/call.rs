//! What Python can ask for, once for both executors. All of it is precompiled.

use crate::array::{Array, Viewer};
use half::{bf16, f16};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use thrustle::{Column, Index, RadixKey, Result, Segments, Slice, Sort};

/// Defines `Dtype`, and `with_dtype!`, which names its Rust type.
macro_rules! dtypes {
    ($($name:literal: $variant:ident $type:ty,)*) => {
        #[derive(Clone, Copy, Hash)]
        pub(crate) enum Dtype { $($variant),* }

        pub(crate) const DTYPE_NAMES: &[&str] = &[$($name),*];

        impl FromPyObject<'_, '_> for Dtype {
            type Error = PyErr;

            fn extract(name: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
                match name.extract::<&str>()? {
                    $($name => Ok(Self::$variant),)*
                    other => Err(PyTypeError::new_err(format!("{other} has no order"))),
                }
            }
        }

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
    "bool": Bool u8, "uint8": U8 u8, "uint16": U16 u16, "uint32": U32 u32, "uint64": U64 u64,
    "int8": I8 i8, "int16": I16 i16, "int32": I32 i32, "int64": I64 i64,
    "float16": F16 f16, "bfloat16": Bf16 bf16, "float32": F32 f32, "float64": F64 f64,
}

/// An order within rows of `width` items.
#[derive(Clone, Copy, FromPyObject, Hash)]
pub(crate) struct Order {
    dtype: Dtype,
    width: usize,
    descending: bool,
    /// Whether positions count from the start of their row, and not of the array.
    in_rows: bool,
}

impl Order {
    fn of<K: RadixKey>(self, keys: Array) -> Sort<'static, K> {
        let order =
            if self.descending { Sort::descending() } else { Sort::ascending() }.nans_last();
        match (self.width < keys.len, self.in_rows) {
            (false, _) => order,
            (true, true) => order.rows(self.width),
            (true, false) => order.segments(Segments::uniform(self.width)),
        }
    }
}

/// Positions have 4 or 8 bytes.
#[derive(Hash)]
pub(crate) enum Call {
    Sort {
        keys: Array,
        output: Array,
        order: Order,
    },
    Argsort {
        keys: Array,
        positions: Array,
        order: Order,
    },
    TopK {
        keys: Array,
        output: Array,
        positions: Array,
        order: Order,
        k: usize,
    },
    Unique {
        keys: Array,
        output: Array,
        order: Order,
    },
    Search {
        keys: Array,
        needles: Array,
        positions: Array,
        order: Order,
        is_right: bool,
    },
    /// Each column says whether it descends.
    Lexsort {
        columns: Vec<(Array, Dtype, bool)>,
        positions: Array,
    },
    Take {
        items: Array,
        positions: Array,
        output: Array,
    },
}

impl Call {
    /// Returns the number of unique keys, or else 0.
    ///
    /// # Safety
    /// The arrays must be live until the work is done, and nothing else may use the outputs.
    pub(crate) unsafe fn run<E: Viewer>(&self, executor: &mut E) -> Result<usize> {
        use Call::*;
        let is_narrow = match self {
            Sort { .. } | Unique { .. } => false,
            Argsort { positions, .. }
            | TopK { positions, .. }
            | Search { positions, .. }
            | Lexsort { positions, .. }
            | Take { positions, .. } => positions.item_bytes == size_of::<i32>(),
        };
        // SAFETY: the conditions are the same.
        unsafe {
            if is_narrow {
                self.run_with::<E, i32>(executor)
            } else {
                self.run_with::<E, i64>(executor)
            }
        }
    }

    unsafe fn run_with<E: Viewer, I: Index>(&self, e: &mut E) -> Result<usize> {
        // SAFETY: the conditions of `run`. Only outputs are viewed mutably.
        unsafe {
            match *self {
                Self::Sort { keys, output, order } => with_dtype!(order.dtype, |K| {
                    order.of::<K>(keys).keys_into(
                        e,
                        &E::view::<K>(keys)?,
                        &mut E::view_mut::<K>(output)?,
                    )
                }),
                Self::Argsort { keys, positions, order } => with_dtype!(order.dtype, |K| {
                    order.of::<K>(keys).indices(
                        e,
                        &E::view::<K>(keys)?,
                        &mut E::view_mut::<I>(positions)?,
                    )
                }),
                Self::TopK { keys, output, positions, order, k } => with_dtype!(order.dtype, |K| {
                    let (output, positions) =
                        (&mut E::view_mut::<K>(output)?, &mut E::view_mut::<I>(positions)?);
                    thrustle::top_k(e, &E::view::<K>(keys)?, output, positions, &order.of(keys), k)
                }),
                Self::Unique { keys, output, order } => with_dtype!(order.dtype, |K| {
                    let (order, output) = (order.of::<K>(keys), &mut E::view_mut::<K>(output)?);
                    order.keys_into(e, &E::view::<K>(keys)?, output)?;
                    return thrustle::unique(e, output, &order);
                }),
                Self::Search { keys, needles, positions, order, is_right } => {
                    with_dtype!(order.dtype, |K| {
                        let search =
                            if is_right { thrustle::upper_bound } else { thrustle::lower_bound };
                        let (sorted, needles) = (&E::view::<K>(keys)?, &E::view::<K>(needles)?);
                        search(
                            e,
                            sorted,
                            needles,
                            &mut E::view_mut::<I>(positions)?,
                            &order.of(keys),
                        )
                    })
                }
                Self::Lexsort { ref columns, positions } => {
                    let view = |&(keys, dtype, _): &(Array, Dtype, bool)| {
                        with_dtype!(
                            dtype,
                            |K| Ok(Box::new(E::view::<K>(keys)?) as Box<dyn Keys<E>>)
                        )
                    };
                    let views = columns.iter().map(view).collect::<Result<Vec<_>>>()?;
                    let columns =
                        Vec::from_iter(views.iter().zip(columns).map(|(keys, &(.., descends))| {
                            if descends { keys.column().descending() } else { keys.column() }
                                .nans_last()
                        }));
                    thrustle::lexsort(e, &columns, &mut E::view_mut::<I>(positions)?)
                }
                Self::Take { items, positions, output } => {
                    let by_size = [Dtype::U8, Dtype::U16, Dtype::U32, Dtype::U64]
                        [items.item_bytes.ilog2() as usize];
                    with_dtype!(by_size, |T| {
                        thrustle::gather(
                            e,
                            &E::view::<I>(positions)?,
                            &E::view::<T>(items)?,
                            &mut E::view_mut::<T>(output)?,
                        )
                    })
                }
            }
        }
        .map(|()| 0)
    }
}

trait Keys<E> {
    fn column(&self) -> Column<'_, E>;
}

impl<S: Slice<Item: RadixKey>> Keys<S::Executor> for S {
    fn column(&self) -> Column<'_, S::Executor> {
        Column::new(self)
    }
}
