//! How a function reaches the helpers that it calls.

use super::mut_table::MutTable;
use crate::program::{MAX_HELPER_DEPTH, Routine};
use std::marker::PhantomData;

/// The type that `#[device]` declares beside a function, under the same name.
#[diagnostic::on_unimplemented(
    message = "`device_fn!` cannot call this, as it is no function marked `#[thrustle::device]`",
    label = "not a helper",
    note = "mark it, or write a marked one that does the same",
    note = "one `device_fn!` cannot call another: move the body that they share to a marked function"
)]
pub trait Helper {
    /// A tuple. It has a value where the function takes a shared reference to one.
    type Arguments<'a>;
    type Output;
    /// The length of its longest chain of calls, counting itself.
    const DEPTH: usize;

    /// Returns `None` after recording a failure.
    fn call(arguments: Self::Arguments<'_>) -> Option<Self::Output>;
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
pub fn call<H: Helper>(_callee: Callee<H>, arguments: H::Arguments<'_>) -> Option<H::Output> {
    H::call(arguments)
}

/// A parameter that can take a `&mut T`. As in Rust, one that is only read can too.
#[diagnostic::on_unimplemented(
    message = "this parameter is `{Self}`, and cannot take a `&mut {T}`"
)]
pub trait TakesVariable<'a, T> {
    fn take(variable: &'a mut T) -> Self;
}

impl<'a, T> TakesVariable<'a, T> for &'a mut T {
    #[inline(always)]
    fn take(variable: &'a mut T) -> Self {
        variable
    }
}

impl<T: Copy> TakesVariable<'_, T> for T {
    #[inline(always)]
    fn take(variable: &mut T) -> Self {
        *variable
    }
}

#[inline(always)]
pub fn lend<'a, T, P: TakesVariable<'a, T>>(variable: &'a mut T) -> P {
    P::take(variable)
}

/// A parameter that can take this table. It exists for its advice.
#[diagnostic::on_unimplemented(
    message = "this parameter is `{Self}`, and cannot take the table `{Table}`",
    note = "a `mut` table goes only to a `&mut [T]`, since other threads may write it meanwhile",
    note = "any other table goes only to a `&[T]`"
)]
pub trait TakesTable<Table> {
    fn take(table: Table) -> Self;
}

#[diagnostic::do_not_recommend]
impl<'a, 'b: 'a, T> TakesTable<&'b [T]> for &'a [T] {
    #[inline(always)]
    fn take(table: &'b [T]) -> Self {
        table
    }
}

#[diagnostic::do_not_recommend]
impl<'a, 'b: 'a, T> TakesTable<MutTable<'b, T>> for MutTable<'a, T> {
    #[inline(always)]
    fn take(table: MutTable<'b, T>) -> Self {
        table
    }
}

#[inline(always)]
pub fn pass_table<Table, P: TakesTable<Table>>(table: Table) -> P {
    P::take(table)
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
