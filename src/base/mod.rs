//! The bottom layer: elements, errors, erased memory, and the threads of the host.

pub(crate) mod allocation;
mod carver;
mod element;
mod error;
pub(crate) mod failure;
pub(crate) mod parallel;
pub(crate) mod processor;
mod span;
pub(crate) mod value;

pub use element::{Element, Index, RadixKey, Unsigned};
pub use error::{Error, Result};
pub use failure::Cause;
pub use value::Value;

pub(crate) use carver::Carver;
pub(crate) use element::{HasScalar, Scalar, ScalarKind, index_value};
#[cfg(feature = "algorithms")]
pub(crate) use element::{bits_of, index_from};
pub(crate) use error::oldest_driver;
pub(crate) use failure::{Failure, Site};
pub(crate) use span::{Buffer, Flips, Home, Span};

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
