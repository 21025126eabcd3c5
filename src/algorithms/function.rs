//! Erases the types of a `device_fn!` that is applied to each item.

use crate::base::algorithms::{Applied, HostFunction};
use crate::base::{Result, Span, View};
use crate::device_fn::DeviceFn;
use crate::{Element, Slice};
use std::alloc::Layout;
use std::marker::PhantomData;
use std::ops::Range;

/// `Parameters` is a tuple of the types that the closure takes references to.
pub(super) struct Typed<'a, F, Parameters, R, const ARITY: usize> {
    function: &'a DeviceFn<F>,
    pub(super) inputs: [Span; ARITY],
    types: PhantomData<fn(Parameters) -> R>,
}

impl<'a, T: Element, F: Fn(&T) -> R, R> Typed<'a, F, (T,), R, 1> {
    /// `input` must hold items of `T`.
    pub(super) fn unary(function: &'a DeviceFn<F>, input: Span) -> Self {
        Self { function, inputs: [input], types: PhantomData }
    }
}

impl<'a, T: Element, U: Element, F: Fn(&T, &U) -> R, R> Typed<'a, F, (T, U), R, 2> {
    pub(super) fn binary(
        function: &'a DeviceFn<F>,
        first: &(impl Slice<Item = T> + ?Sized),
        second: &(impl Slice<Item = U> + ?Sized),
    ) -> Self {
        Self { function, inputs: [first.erased(), second.erased()], types: PhantomData }
    }
}

impl<F, Parameters, R, const ARITY: usize> Typed<'_, F, Parameters, R, ARITY>
where
    Self: HostFunction,
{
    pub(super) fn erase(&self) -> Result<Applied<'_>> {
        let program = self.function.program.as_ref().map_err(Clone::clone)?;
        // Both sides are derived from `F`. A kernel stays in bounds only because they agree.
        assert_eq!(program.parameters(), self.inputs.map(|input| input.item));
        assert_eq!(program.result(), Layout::new::<R>());
        Ok(Applied { program, inputs: &self.inputs, on_host: self })
    }
}

/// # Safety
/// `input` must hold items of `T` on the host, and outlive the result.
unsafe fn items<'a, T: Element>(input: Span, range: &Range<usize>) -> &'a [T] {
    // SAFETY: the caller's promise.
    unsafe { View::from_span(input.slice(range.clone())) }
}

impl<T: Element, F: Fn(&T) -> R + Sync, R> HostFunction for Typed<'_, F, (T,), R, 1> {
    unsafe fn apply(&self, range: Range<usize>, results: *mut u8) {
        // SAFETY: the caller's promise.
        unsafe {
            for (index, item) in items(self.inputs[0], &range).iter().enumerate() {
                results.cast::<R>().add(index).write((self.function.closure)(item));
            }
        }
    }
}

impl<T: Element, U: Element, F: Fn(&T, &U) -> R + Sync, R> HostFunction
    for Typed<'_, F, (T, U), R, 2>
{
    unsafe fn apply(&self, range: Range<usize>, results: *mut u8) {
        // SAFETY: the caller's promise.
        unsafe {
            let pairs = items(self.inputs[0], &range).iter().zip(items(self.inputs[1], &range));
            for (index, (first, second)) in pairs.enumerate() {
                results.cast::<R>().add(index).write((self.function.closure)(first, second));
            }
        }
    }
}
