//! The work on contiguous rows, once for both executors. All of it is precompiled.

use candle_core::bail;
use thrustle::*;

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Sort {
        descending: bool,
        wants_values: bool,
    },
    First {
        k: usize,
        descending: bool,
    },
    Search {
        is_right: bool,
    },
    Sum,
    /// Of the whole tensor, and so of each row.
    Reverse,
}

#[derive(Clone, Copy)]
pub(crate) struct Job {
    kind: Kind,
    pub(crate) rows: usize,
    pub(crate) width: usize,
    /// For each row.
    pub(crate) results: usize,
}

/// Evaluates `$body` with `$number` as the Rust type of a dtype.
macro_rules! with_dtype {
    ($dtype:expr, |$number:ident| $body:expr) => {
        with_dtype!($dtype, $number, $body; U8 u8, U32 u32, I16 i16, I32 i32, I64 i64, BF16 half::bf16, F16 half::f16, F32 f32, F64 f64)
    };
    ($dtype:expr, $number:ident, $body:expr; $($variant:ident $type:ty),*) => {
        match $dtype {
            $(candle_core::DType::$variant => {
                type $number = $type;
                $body
            })*
            other => candle_core::bail!("thrustle: {other:?} is only stored; convert it first"),
        }
    };
}
pub(crate) use with_dtype;

impl Job {
    /// For tensors of these dimensions, at least one. Only a search has needles of its own.
    pub(crate) fn new(kind: Kind, keys: &[usize], needles: &[usize]) -> candle_core::Result<Self> {
        let (rows, width) = (keys[..keys.len() - 1].iter().product(), keys[keys.len() - 1]);
        let results = match kind {
            Kind::First { k, .. } if k > width => {
                bail!("thrustle: k is {k}, and the dimension has {width} items")
            }
            Kind::First { k, .. } => k,
            _ => needles[needles.len() - 1],
        };
        Ok(Self { kind, rows, width, results })
    }

    pub(crate) fn has_values(self) -> bool {
        !matches!(self.kind, Kind::Search { .. } | Kind::Sort { wants_values: false, .. })
    }

    /// Of the two outputs: values, and positions in their rows.
    pub(crate) fn lens(self) -> [usize; 2] {
        let has_positions = !matches!(self.kind, Kind::Sum | Kind::Reverse);
        [self.has_values(), has_positions]
            .map(|is_written| usize::from(is_written) * self.rows * self.results)
    }

    /// No dimension may be empty.
    pub(crate) fn run<E: Executor, T: RadixKey>(
        self,
        e: &mut E,
        [keys, needles]: [E::Slice<'_, T>; 2],
        values: &mut impl SliceMut<Executor = E, Item = T>,
        positions: &mut impl SliceMut<Executor = E, Item = u32>,
    ) -> Result<()> {
        let order = |descending| {
            let order = if descending { Sort::descending() } else { Sort::ascending() }.nans_last();
            if self.rows == 1 { order } else { order.rows(self.width) }
        };
        match self.kind {
            Kind::Sort { descending, wants_values: true } => {
                order(descending).keys_and_indices(e, &keys, values, positions)
            }
            Kind::Sort { descending, .. } => order(descending).indices(e, &keys, positions),
            Kind::First { k, descending } => {
                top_k(e, &keys, values, positions, &order(descending), k)
            }
            Kind::Search { is_right } if self.rows == 1 => {
                let search = if is_right { upper_bound } else { lower_bound };
                search(e, &keys, &needles, positions, &order(false))
            }
            Kind::Search { is_right } => {
                let search = if is_right { upper_bound_segments } else { lower_bound_segments };
                search(
                    e,
                    &keys,
                    &needles,
                    positions,
                    Segments::uniform(self.results),
                    &order(false),
                )
            }
            Kind::Sum => {
                inclusive_scan_segments(e, &keys, values, Segments::uniform(self.width), Sum)
            }
            Kind::Reverse => copy(e, &keys, values).and_then(|()| reverse(e, values)),
        }
    }
}
