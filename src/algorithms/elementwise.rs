//! Fills, copies and transforms: each output item is computed independently.

use crate::DeviceFn;
use crate::base::{Element, Index, Result};
use crate::executor::{Executor, SliceMut};
use crate::generic::{self, Sink, Source};
use crate::request::{ForEach, Input, Reverse};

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
///
/// # Errors
/// If `output` has no length.
pub fn fill<E: Executor, T>(
    executor: &mut E,
    output: &mut (impl Sink<E, Value = T> + ?Sized),
    value: T,
) -> Result<()> {
    let output = generic::output("output", output)?;
    ForEach { input: Input::constant("value", &value, output.len()?), output }.run(executor)
}

/// `output[i] = function(&i)`.
///
/// ```
/// use thrustle::{Host, device_fn, tabulate};
///
/// let mut squares = [0; 4];
/// tabulate(&mut Host::new(), &mut squares, &device_fn!(|i: &u32| i * i))?;
/// assert_eq!(squares, [0, 1, 4, 9]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If `output` has no length, or its last position does not fit the function's parameter.
pub fn tabulate<E: Executor, I: Index, T>(
    executor: &mut E,
    output: &mut (impl Sink<E, Value = T> + ?Sized),
    function: &DeviceFn<impl Fn(&I) -> T + Sync>,
) -> Result<()> {
    let output = generic::output("output", output)?;
    let positions = Input::counting::<I>("output", 0, output.len()?);
    I::SCALAR.check_holds_positions(positions.len)?;
    ForEach { input: positions.map(function.unary()?), output }.run(executor)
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
pub fn copy<E: Executor, T>(
    executor: &mut E,
    input: &(impl Source<E, Value = T> + ?Sized),
    output: &mut (impl Sink<E, Value = T> + ?Sized),
) -> Result<()> {
    let input = generic::input("input", input)?;
    ForEach { input, output: generic::output("output", output)? }.run(executor)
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
    Reverse(generic::output("items", items)?).run(executor)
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
pub fn transform<E: Executor, T, R>(
    executor: &mut E,
    input: &(impl Source<E, Value = T> + ?Sized),
    output: &mut (impl Sink<E, Value = R> + ?Sized),
    function: &DeviceFn<impl Fn(&T) -> R + Sync>,
) -> Result<()> {
    let input = generic::input("input", input)?.map(function.unary()?);
    ForEach { input, output: generic::output("output", output)? }.run(executor)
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
pub fn transform_binary<E: Executor, T, U, R>(
    executor: &mut E,
    first: &(impl Source<E, Value = T> + ?Sized),
    second: &(impl Source<E, Value = U> + ?Sized),
    output: &mut (impl Sink<E, Value = R> + ?Sized),
    function: &DeviceFn<impl Fn(&T, &U) -> R + Sync>,
) -> Result<()> {
    let (first, second) = (generic::input("first", first)?, generic::input("second", second)?);
    let input = first.map_with(second, function.binary()?)?;
    ForEach { input, output: generic::output("output", output)? }.run(executor)
}

/// `items[i] = function(&items[i])`, for a mutable slice or a tuple of those.
///
/// ```
/// use thrustle::{Host, device_fn, transform_in_place};
///
/// let (mut heights, mut speeds) = ([10.0, 5.0], [0.0, -1.0]);
/// let fall = device_fn!(|(height, speed): &(f32, f32)| (height + speed, speed - 1.0));
/// transform_in_place(&mut Host::new(), &mut (&mut heights, &mut speeds), &fall)?;
/// assert_eq!((heights, speeds), ([10.0, 4.0], [-1.0, -2.0]));
/// # thrustle::Result::Ok(())
/// ```
pub fn transform_in_place<E: Executor, T>(
    executor: &mut E,
    items: &mut (impl Source<E, Value = T> + Sink<E, Value = T> + ?Sized),
    function: &DeviceFn<impl Fn(&T) -> T + Sync>,
) -> Result<()> {
    let output = generic::output("items", items)?;
    ForEach { input: output.contents()?.map(function.unary()?), output }.run(executor)
}

/// `items[i] = function(&items[i], &second[i])`: [`transform_in_place`] that also reads a source.
///
/// ```
/// use thrustle::{Host, device_fn, transform_binary_in_place};
///
/// let (a, x, mut y) = (10.0f32, [1.0, 2.0], [3.0, 4.0]);
/// transform_binary_in_place(&mut Host::new(), &mut y, &x, &device_fn!(|y: &f32, x: &f32| a * x + y))?;
/// assert_eq!(y, [13.0, 24.0]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If the two differ in length.
pub fn transform_binary_in_place<E: Executor, T, U>(
    executor: &mut E,
    items: &mut (impl Source<E, Value = T> + Sink<E, Value = T> + ?Sized),
    second: &(impl Source<E, Value = U> + ?Sized),
    function: &DeviceFn<impl Fn(&T, &U) -> T + Sync>,
) -> Result<()> {
    let (output, second) = (generic::output("items", items)?, generic::input("second", second)?);
    ForEach { input: output.contents()?.map_with(second, function.binary()?)?, output }
        .run(executor)
}

/// `output[0] = input[0]`, and after that `output[i] = function(&input[i], &input[i - 1])`.
///
/// ```
/// use thrustle::{Host, adjacent_difference, device_fn};
///
/// let (minus, mut steps) = (device_fn!(|item: &i32, before: &i32| item - before), [0; 4]);
/// adjacent_difference(&mut Host::new(), &[3, 4, 8, 7], &mut steps, &minus)?;
/// assert_eq!(steps, [3, 1, 4, -1]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If `output` is shorter than `input`.
pub fn adjacent_difference<E: Executor, T>(
    executor: &mut E,
    input: &(impl Source<E, Value = T> + ?Sized),
    output: &mut (impl Sink<E, Value = T> + ?Sized),
    function: &DeviceFn<impl Fn(&T, &T) -> T + Sync>,
) -> Result<()> {
    let input = generic::input("input", input)?.adjacent(function.binary()?);
    ForEach { input, output: generic::output("output", output)? }.run(executor)
}
