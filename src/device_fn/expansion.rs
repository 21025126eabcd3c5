//! What `device_fn!` expands to. None of it is part of the API.
//!
//! All of it is safe to call with any arguments: a program is made of numbers and type tags, never
//! text, and is checked against the closure's own signature.

use super::DeviceFn;
use super::signature::Signature;
use crate::base::Element;
use crate::base::program::Program;

pub use super::primitive::{Bitwise, Float, Integer, Number, Operand, Primitive, Signed};
pub use crate::base::program::{Binary, Step, Unary};
pub use thrustle_macros::expand_device_fn;

/// Pairs a closure with the steps that compute value number `result` in the same way.
pub fn assemble<Parameters, F: Signature<Parameters>>(
    closure: F,
    steps: &[Step],
    result: usize,
) -> DeviceFn<F> {
    DeviceFn { closure, program: Program::new(F::PARAMETERS, F::RESULT, steps, result) }
}

/// One opaque call for each step. LLVM takes quadratic time to optimise an array of them.
#[inline(never)]
pub fn push(steps: &mut Vec<Step>, step: &Step) {
    steps.push(*step);
}

/// A record in which to locate fields.
pub fn zeroed<Record: Element>() -> Record {
    Record::zeroed()
}

/// Gives `value` the type of `model`.
#[inline(always)]
pub fn like<T>(_model: T, value: T) -> T {
    value
}

/// Stands for a name that uses a parameter, in the code that runs before there are any.
#[derive(Clone, Copy)]
pub struct Name<const INDEX: usize>;
