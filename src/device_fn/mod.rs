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
#[doc = include_str!("reference.md")]
#[macro_export]
macro_rules! device_fn {
    ($($closure:tt)*) => { $crate::__device_fn::expand_device_fn!($crate $($closure)*) };
}
