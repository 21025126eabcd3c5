//! Thrust-style sorting and generic algorithms for NVIDIA GPUs. Every call also runs on the CPU,
//! and gives the same bits there.
//!
//! ```
//! use thrustle::{Executor, Gpu, Host, Result, sort_by_key};
//!
//! fn run(executor: &mut impl Executor) -> Result<Vec<u8>> {
//!     let mut keys = executor.upload(&[1u32, 4, 2])?;
//!     let mut values = executor.upload(b"abc")?;
//!     sort_by_key(executor, &mut keys, &mut values)?;
//!     executor.download(&values)
//! }
//!
//! let values = match Gpu::new(0) {
//!     Ok(mut gpu) => run(&mut gpu)?,
//!     Err(reason) => {
//!         eprintln!("Running on the CPU: {reason}");
//!         run(&mut Host::new())?
//!     }
//! };
//! assert_eq!(values, b"acb");
//! # Result::Ok(())
//! ```
//!
//! | To | See |
//! |---|---|
#![cfg_attr(
    all(doc, feature = "algorithms"),
    doc = "| Learn it | The [tutorial](manual::tutorial), and the rest of the [manual] |"
)]
//! | Choose where calls run | [`Gpu`], [`Host`], [`Executor`] |
//! | Hold or borrow device memory | [`DeviceVec`], [`DeviceSlice`], [`DeviceSliceMut`] |
//! | Sort numbers | [`sort`], [`sort_by_key`], [`Sort::descending`], [`Sort::indices`] |
//! | Sort records | [`Sort::by_fields`], [`Sort::by_key`] |
//! | Sort a table, with strings and nulls | [`lexsort`], [`Column`] |
//! | Sort by a comparator, which is always a merge sort | [`Sort::by`], [`device_fn!`] |
//! | Sort many ranges at once | [`Segments`], [`Sort::rows`] |
//! | Apply a permutation | [`gather`], [`scatter`] |
#![cfg_attr(
    feature = "algorithms",
    doc = "| Transform, reduce, scan, select, search and merge | [`algorithms`] |"
)]
//! | Fuse steps, with no temporary array | [`lazy`], [`Source`], [`Sink`] |
//! | Sort more than one GPU holds | [`staged`] |
//! | Allocate up front | [`Sort::plan`], [`scratch_bytes`], [`Scratch`], [`DoubleBuffer`] |
//! | Use your own stream, or a CUDA graph | [`Gpu::from_raw_stream`], [`Gpu::enqueue`], [`Gpu::capture`] |
//!
//! Every sort is stable. A call returns when its work is done, and one that is refused leaves the
//! data as it was. A bad index or a division by zero is [an error](Error::Failed), never a zero.
//!
//! # Building
//!
//! [`Gpu`] needs a CUDA toolkit, 12.8 or later, at build time; set `CUDA_HOME` if it is not found.
//! Without one the crate builds with the same API, and [`Gpu::new`] returns an error.
//!
//! | Feature | Adds |
//! |---|---|
//! | `cudarc` | `Gpu::from_cudarc`, and cudarc's slices and views as arguments |
//! | `algorithms`, a default | The rest of Thrust's and CUB's algorithms, and columns of strings, booleans and nulls |
//! | `half` | `half::f16` and `half::bf16` as [`RadixKey`]s |

#[cfg(feature = "algorithms")]
pub mod algorithms;
mod base;
mod device_fn;
mod executor;
mod ffi;
mod generic;
mod gpu;
mod host;
#[cfg(all(any(doc, doctest), feature = "algorithms"))]
pub mod manual;
mod movement;
mod program;
mod request;
mod sort;
pub mod staged;
mod tables;

#[cfg(feature = "algorithms")]
#[doc(no_inline)]
pub use algorithms::{queries::*, reductions::*, scans::*, selection::*, sorted::*, transforms::*};
pub use base::{Cause, Element, Error, Index, RadixKey, Result, Unsigned, Value};
#[doc(hidden)]
pub use device_fn::expansion as __device_fn;
pub use device_fn::{DeviceFn, ForEachFn, primitive, random};
pub use executor::{DoubleBuffer, Executor, Scratch, Slice, SliceMut, Values, scratch_bytes};
pub use generic::{Lazy, LazyMut, Sink, Source, lazy};
pub use gpu::{DeviceSlice, DeviceSliceMut, DeviceVec, Gpu, Graph};
pub use host::Host;
pub use movement::{gather, gather_rows, scatter, scatter_rows, sequence};
pub use request::{Algorithm, Engine, Plan};
pub use sort::{Field, Segments, Shape, Sort, SortKey, sort, sort_by_key};
pub use tables::{Column, lexsort, lexsort_rows, lexsort_segments};
#[cfg(feature = "algorithms")]
pub use tables::{lexsort_groups, lexsort_top_k};
/// Lets a [`device_fn!`] call a function, which is written in the same subset.
///
/// ```
/// #[thrustle::device]
/// fn spread(mut x: u32) -> u32 {
///     x = (x | x << 4) & 0x0f0f;
///     x = (x | x << 2) & 0x3333;
///     (x | x << 1) & 0x5555
/// }
///
/// let morton = thrustle::device_fn!(|&[x, y]: &[u32; 2]| spread(y) << 1 | spread(x));
/// assert_eq!(spread(0b111), 0b10101);
/// ```
///
/// It is a free function with no generics. It can call other helpers, of any crate, but cannot recurse. It has no
/// captures, but can use constants and `const { .. }` blocks.
///
/// | A parameter of type | Takes |
/// |---|---|
/// | `T` or `&T` | A [`Value`] |
/// | `&mut T` | A variable of the caller's, or a part of one: `push(&mut stack, node)` |
/// | `&[T]` | A table, by its name |
/// | `&mut [T]` | A `mut` table. Other threads may write that, so it cannot be passed as `&[T]` |
///
/// It returns a value, or with a `&mut` parameter it may return nothing. Called as plain Rust it gives the same
/// bits, so integers wrap there too, and it panics where a call would [fail](Error::Failed).
///
/// The attribute also declares a hidden type with the function's name, so a module beside it needs another name.
pub use thrustle_macros::device;
