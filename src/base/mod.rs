//! The bottom layer: elements, errors, erased memory, and the requests that back ends take.

pub(crate) mod allocation;
mod arguments;
mod carver;
mod comparator;
mod double_buffer;
mod element;
mod error;
mod executor;
pub(crate) mod failure;
pub(crate) mod parallel;
mod plan;
pub(crate) mod primitives;
pub(crate) mod processor;
pub(crate) mod program;
mod request;
mod scratch;
mod slice;
mod span;
mod temporaries;
pub(crate) mod value;

pub use double_buffer::DoubleBuffer;
pub use element::{Element, Index, RadixKey, Unsigned};
pub use error::{Error, Result};
pub use executor::Executor;
pub use failure::Cause;
pub use plan::{Algorithm, Engine, Plan};
pub use scratch::{Scratch, scratch_bytes};
pub use slice::{Slice, SliceMut, Values};
pub use value::Value;

pub(crate) use arguments::{Arguments, room};
pub(crate) use carver::Carver;
pub(crate) use comparator::Comparator;
pub(crate) use element::{HasScalar, Scalar, ScalarKind, index_value};
#[cfg(feature = "algorithms")]
pub(crate) use element::{bits_of, index_from};
pub(crate) use error::oldest_driver;
pub(crate) use executor::Backend;
pub(crate) use failure::{Failure, Site};
pub(crate) use request::{
    BoundOrder, Column, Count, Direction, Move, Nans, Offsets, Order, Permutation, RawSegments,
    SegmentSummary, SortRequest, Target, check_segment,
};
pub(crate) use scratch::with_scratch;
pub(crate) use slice::{Buffers, Erase, EraseMut, View, flip_if, scalar_of};
pub(crate) use span::{Buffer, Flips, Home, Span};
pub(crate) use temporaries::{Temporaries, with_temporaries};

/// Calls a macro for each size of tuple, with two type names and the position of each field.
macro_rules! for_each_tuple {
    ($each:ident) => {
        $each!(S0 T0 0);
        $each!(S0 T0 0, S1 T1 1);
        $each!(S0 T0 0, S1 T1 1, S2 T2 2);
        $each!(S0 T0 0, S1 T1 1, S2 T2 2, S3 T3 3);
        $each!(S0 T0 0, S1 T1 1, S2 T2 2, S3 T3 3, S4 T4 4);
        $each!(S0 T0 0, S1 T1 1, S2 T2 2, S3 T3 3, S4 T4 4, S5 T5 5);
        $each!(S0 T0 0, S1 T1 1, S2 T2 2, S3 T3 3, S4 T4 4, S5 T5 5, S6 T6 6);
        $each!(S0 T0 0, S1 T1 1, S2 T2 2, S3 T3 3, S4 T4 4, S5 T5 5, S6 T6 6, S7 T7 7);
    };
}
pub(crate) use for_each_tuple;
