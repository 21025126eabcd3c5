//! How a function reaches the helpers that it calls.

use crate::program::{MAX_HELPER_DEPTH, Routine};
use std::marker::PhantomData;

/// The type that `#[device]` declares beside a function, under the same name.
#[diagnostic::on_unimplemented(
    message = "`device_fn!` cannot call this function, as it is not marked `#[thrustle::device]`",
    label = "not a helper",
    note = "mark it, or write a marked one that does the same"
)]
pub trait Helper {
    /// A tuple of values, also where the function takes references.
    type Arguments;
    type Output;
    /// The length of its longest chain of calls, counting itself.
    const DEPTH: usize;

    /// Returns `None` after recording a failure.
    fn call(arguments: Self::Arguments) -> Option<Self::Output>;
    fn routine() -> &'static Routine;
}

/// What a callee's name resolves to if it lacks `#[device]`, so that rustc gives [`Helper`]'s
/// error.
pub enum PlainFunction {}

/// A [`Helper`] as a value, which a closure can capture.
pub struct Callee<H>(PhantomData<fn() -> H>);

impl<H> Clone for Callee<H> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<H> Copy for Callee<H> {}

pub const fn callee<H>() -> Callee<H> {
    Callee(PhantomData)
}

#[inline(always)]
pub fn call<H: Helper>(_callee: Callee<H>, arguments: H::Arguments) -> Option<H::Output> {
    H::call(arguments)
}

pub fn routine_of<H: Helper>(_callee: Callee<H>) -> &'static Routine {
    H::routine()
}

pub const fn depth_of<H: Helper>(_callee: Callee<H>) -> usize {
    H::DEPTH
}

/// The depth of a helper whose callees have these depths.
pub const fn depth_above(mut callees: &[usize]) -> usize {
    let mut deepest = 0;
    while let [first, rest @ ..] = callees {
        (deepest, callees) = (if *first > deepest { *first } else { deepest }, rest);
    }
    assert!(deepest < MAX_HELPER_DEPTH, "`#[device]` functions call each other at most 32 deep");
    deepest + 1
}
