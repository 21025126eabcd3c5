//! [`fill`], [`copy`], [`reverse`] and [`transform`].

use super::function::Typed;
use crate::DeviceFn;
use crate::base::algorithms::Applied;
use crate::base::{
    Arguments, Backend, Element, Error, Executor, Home, Result, Slice, SliceMut, Span, room,
};

/// Sets every item of `output` to `value`.
///
/// ```
/// use thrustle::{Host, fill};
///
/// let mut points = [[0.0f32; 2]; 3];
/// fill(&mut Host::new(), &mut points, [1.0, 2.0])?;
/// assert_eq!(points, [[1.0, 2.0]; 3]);
/// # thrustle::Result::Ok(())
/// ```
pub fn fill<E: Executor, T: Element>(
    executor: &mut E,
    output: &mut (impl SliceMut<Executor = E, Item = T> + ?Sized),
    value: T,
) -> Result<()> {
    let output = output.erased_mut().current;
    Arguments::default().writes("output", output).check(executor)?;
    if output.bytes() == 0 {
        return Ok(());
    }
    // SAFETY: `output` is borrowed exclusively, and checked to be the executor's.
    unsafe { executor.algorithms().fill(output, Span::new(&value, 1, Home::Host)) }
}

/// Copies `input` to the start of `output`, within the executor's memory.
///
/// ```
/// use thrustle::{Host, copy};
///
/// let mut letters = *b"....";
/// copy(&mut Host::new(), b"abc", &mut letters)?;
/// assert_eq!(&letters, b"abc.");
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If `output` is shorter than `input`.
pub fn copy<E: Executor, T: Element>(
    executor: &mut E,
    input: &(impl Slice<Executor = E, Item = T> + ?Sized),
    output: &mut (impl SliceMut<Executor = E, Item = T> + ?Sized),
) -> Result<()> {
    let input = input.erased();
    let output = room("output", output.erased_mut().current, input.len)?;
    Arguments::default().reads("input", input).writes("output", output).check(executor)?;
    if output.bytes() == 0 {
        return Ok(());
    }
    // SAFETY: both are borrowed, and checked to be the executor's and apart.
    unsafe { executor.algorithms().copy(input, output) }
}

/// Reverses `items` in place.
///
/// ```
/// use thrustle::{Host, reverse};
///
/// let mut letters = *b"abc";
/// reverse(&mut Host::new(), &mut letters)?;
/// assert_eq!(&letters, b"cba");
/// # thrustle::Result::Ok(())
/// ```
pub fn reverse<E: Executor, T: Element>(
    executor: &mut E,
    items: &mut (impl SliceMut<Executor = E, Item = T> + ?Sized),
) -> Result<()> {
    let items = items.erased_mut().current;
    Arguments::default().writes("items", items).check(executor)?;
    if items.bytes() == 0 {
        return Ok(());
    }
    // SAFETY: `items` is borrowed exclusively, and checked to be the executor's.
    unsafe { executor.algorithms().reverse(items) }
}

/// `output[i] = function(&input[i])`. On a GPU, the first use compiles a kernel with NVRTC.
///
/// ```
/// use thrustle::{Host, device_fn, transform};
///
/// let (points, mut lengths) = ([[3.0, 4.0], [0.0, 2.0]], [0.0; 2]);
/// let length = device_fn!(|p: &[f32; 2]| (p[0] * p[0] + p[1] * p[1]).sqrt());
/// transform(&mut Host::new(), &points, &mut lengths, &length)?;
/// assert_eq!(lengths, [5.0, 2.0]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If `output` is shorter than `input`.
pub fn transform<E: Executor, T: Element, R: Element>(
    executor: &mut E,
    input: &(impl Slice<Executor = E, Item = T> + ?Sized),
    output: &mut (impl SliceMut<Executor = E, Item = R> + ?Sized),
    function: &DeviceFn<impl Fn(&T) -> R + Sync>,
) -> Result<()> {
    let function = Typed::unary(function, input.erased());
    // SAFETY: both arrays are borrowed, and of the function's types.
    unsafe { apply(executor, &function.erase()?, &["input"], output.erased_mut().current) }
}

/// `output[i] = function(&first[i], &second[i])`: [`transform`] with two inputs.
///
/// ```
/// use thrustle::{Host, device_fn, transform_binary};
///
/// let (scale, mut sums) = (10.0f32, [0.0; 2]);
/// let saxpy = device_fn!(|x: &f32, y: &f32| scale * x + y);
/// transform_binary(&mut Host::new(), &[1.0, 2.0], &[3.0, 4.0], &mut sums, &saxpy)?;
/// assert_eq!(sums, [13.0, 24.0]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If the inputs differ in length, or `output` is shorter.
pub fn transform_binary<E: Executor, T: Element, U: Element, R: Element>(
    executor: &mut E,
    first: &(impl Slice<Executor = E, Item = T> + ?Sized),
    second: &(impl Slice<Executor = E, Item = U> + ?Sized),
    output: &mut (impl SliceMut<Executor = E, Item = R> + ?Sized),
    function: &DeviceFn<impl Fn(&T, &U) -> R + Sync>,
) -> Result<()> {
    Error::check_len("second", second.len(), first.len())?;
    let (function, output) = (Typed::binary(function, first, second), output.erased_mut().current);
    // SAFETY: all three arrays are borrowed, and of the function's types.
    unsafe { apply(executor, &function.erase()?, &["first", "second"], output) }
}

/// # Safety
/// The arrays must be borrowed, and `output`, exclusively, must be of the function's result type.
unsafe fn apply(
    executor: &mut dyn Backend,
    function: &Applied<'_>,
    names: &[&'static str],
    output: Span,
) -> Result<()> {
    let output = room("output", output, function.inputs[0].len)?;
    let mut arguments = Arguments::default();
    for (name, &input) in names.iter().zip(function.inputs) {
        arguments.reads(name, input);
    }
    arguments.writes("output", output).check(executor)?;
    if output.len == 0 {
        return Ok(());
    }
    // SAFETY: the caller's promise, and the arrays are checked to be the executor's and apart.
    unsafe { executor.algorithms().transform(function, output) }
}
