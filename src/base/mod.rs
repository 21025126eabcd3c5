//! The bottom layer: elements, errors, erased memory, and the requests that back ends take.

#[cfg(feature = "algorithms")]
pub(crate) mod algorithms;
pub(crate) mod allocation;
mod arguments;
mod carver;
mod comparator;
mod double_buffer;
mod element;
mod error;
mod executor;
pub(crate) mod parallel;
mod plan;
pub(crate) mod program;
mod request;
mod scratch;
mod slice;
mod span;
pub(crate) mod value;

pub use double_buffer::DoubleBuffer;
pub use element::{Element, Index, RadixKey, Unsigned};
pub use error::{Error, Result};
pub use executor::Executor;
pub use plan::{Algorithm, Engine, Plan};
pub use scratch::{Scratch, scratch_bytes};
pub use slice::{Slice, SliceMut, Values};
pub use value::Value;

pub(crate) use arguments::{Arguments, room};
pub(crate) use carver::Carver;
pub(crate) use comparator::Comparator;
pub(crate) use element::{HasScalar, Scalar, ScalarKind};
pub(crate) use error::oldest_driver;
pub(crate) use executor::Backend;
pub(crate) use request::{
    Column, Count, Direction, Move, Offsets, Order, RawSegments, SegmentSummary, SortRequest,
    Target, check_segment,
};
pub(crate) use scratch::{Outcome, with_scratch};
pub(crate) use slice::{Buffers, Erase, EraseMut, View, flip_if};
pub(crate) use span::{Buffer, Flips, Home, Span};
