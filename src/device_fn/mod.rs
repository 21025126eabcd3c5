//! Closures that run on either executor.

#[doc(hidden)]
mod assemble;
#[doc(hidden)]
mod atomics;
#[doc(hidden)]
mod convert;
#[doc(hidden)]
mod draft;
#[doc(hidden)]
mod elementary;
#[doc(hidden)]
pub mod expansion;
#[doc(hidden)]
mod helper;
#[doc(hidden)]
mod mut_table;
mod opaque;
mod philox;
pub mod primitive;
#[doc(hidden)]
mod requirements;
#[doc(hidden)]
mod table;
#[cfg(test)]
mod tests;

pub use philox::random;

use crate::base::Result;
use crate::program::Program;

/// A closure that can also run on a GPU. [`device_fn!`](crate::device_fn) makes one.
#[derive(Clone)]
pub struct DeviceFn<F> {
    /// To be called only if `program` is `Ok`, and its tables are on the host.
    pub(crate) closure: F,
    pub(crate) program: Result<Program>,
}

impl<F> std::fmt::Debug for DeviceFn<F> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("DeviceFn").finish_non_exhaustive()
    }
}

/// A [`device_fn!`](crate::device_fn) that has a `mut` table. Only `for_each` takes one, so that
/// sorts, operators and lazy sources have no side effects.
pub struct ForEachFn<F>(pub(crate) DeviceFn<F>);

impl<F> std::fmt::Debug for ForEachFn<F> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("ForEachFn").finish_non_exhaustive()
    }
}

/// Makes a [`DeviceFn`] from a closure in a subset of Rust, which gives the same bits on every
/// executor.
///
/// ```
/// use thrustle::{Host, Sort, device_fn};
///
/// #[derive(Clone, Copy, bytemuck::AnyBitPattern)]
/// struct Photon {
///     position: [f32; 3],
///     id: u32,
/// }
///
/// let (axis, plane) = (1, 0.5);
/// let nearest_first = Sort::by(device_fn!(|a: &Photon, b: &Photon| {
///     let from_a = (a.position[axis] - plane).abs();
///     let from_b = (b.position[axis] - plane).abs();
///     (from_a, a.id) < (from_b, b.id)
/// }));
///
/// let mut photons = [(9.0, 0), (1.0, 2), (0.0, 1)].map(|(y, id)| Photon { position: [0.0, y, 0.0], id });
/// nearest_first.keys(&mut Host::new(), &mut photons)?;
/// assert_eq!(photons.map(|photon| photon.id), [1, 2, 0]);
/// # thrustle::Result::Ok(())
/// ```
///
/// Each parameter is written `pattern: &T`. `T` and the result are [`Value`](crate::Value)s.
/// `functions.md`, in the package's `docs` folder, has the whole subset.
///
/// # The subset
///
/// - Fields and array elements, nested to any depth, in packed records too; and new structs, arrays
///   and tuples.
/// - Arithmetic, bit and boolean operators, `as`, and comparisons of scalars or of tuples.
/// - `let`, `let mut`, assignment, `if`, `match`, `for` over a range, `while`, `loop`, `break`,
///   `continue`, `return` and `assert!`.
/// - Common methods of numbers, such as `min`, `clamp`, `sqrt`, `leading_zeros`, `exp` and `sin`.
/// - Calls of functions that are marked [`#[device]`](crate::device), such as
///   [`random`](crate::random()).
/// - Tables: `device_fn!([xs] |i: &u32| xs[*i as usize])` borrows the [`Slice`](crate::Slice) `xs`,
///   to index and for `len()`. With `[mut xs]` it can also assign to the items and call atomic
///   methods on them. It then returns nothing, and is a [`ForEachFn`].
/// - Any Rust that uses no parameter and yields a value. It is evaluated once, when the macro is
///   reached, even inside a branch. Its value is a kernel argument, so a new one compiles nothing.
///   Literals, and numbers with names in capitals, are compiled into the kernel.
///
/// Anything else is a compile error. An endless loop hangs the call.
///
/// # Failures
///
/// Where Rust would panic on an index out of range, an integer division by zero, `ilog2` of a number
/// below 1 or a failed assertion, the call returns [`Error::Failed`](crate::Error::Failed).
///
/// # Differences from plain Rust
///
/// In every build profile, integers wrap and shift amounts are masked. `min` and
/// `max` put -0.0 below +0.0. A NaN that arithmetic or a cast yields is the positive quiet NaN with
/// no payload. `exp` and its kin are this crate's own, within 2 ulps of the exact result.
///
/// # Limits
///
/// Past 8 parameters, 128 levels of nesting, 4,096 operations or 32 scalars in a tuple, the
/// closure does not compile. With captures of more than 256 words of 64 bits, or a copy of more than
/// 4,096 bytes, the call that uses it returns an error.
#[macro_export]
macro_rules! device_fn {
    ($($closure:tt)*) => { $crate::__device_fn::expand_device_fn!($crate $($closure)*) };
}
