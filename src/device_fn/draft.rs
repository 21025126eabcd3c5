//! The functions that the macro's output calls to build a [`Draft`], with types that rustc infers.

use super::opaque::push_words;
use super::primitive::Primitive;
use crate::base::value::zeroed;
use crate::base::{Element, Site, Value};
use crate::program::{Atomic, Draft, Requirement, Root, Step, Table, Type};
use std::alloc::Layout;
use std::marker::PhantomData;
use std::sync::atomic::Ordering;

impl Draft {
    pub fn new(site: &'static Site, steps: usize) -> Self {
        Self {
            site,
            steps: Vec::with_capacity(steps),
            literals: Vec::new(),
            captures: Vec::new(),
            tables: Vec::new(),
        }
    }

    /// Steps are pushed one by one, and not inlined: LLVM takes quadratic time on an array of them.
    #[inline(never)]
    pub fn push(&mut self, step: &Step) {
        self.steps.push(*step);
    }

    #[inline(never)]
    pub fn literal<T: Value<M>, M>(&mut self, value: T) {
        push_words(&mut self.literals, value);
        self.steps.push(Step::Literal(Type::of::<T>()));
    }

    #[inline(never)]
    pub fn capture<T: Value<M>, M>(&mut self, value: T) {
        push_words(&mut self.captures, value);
        self.steps.push(Step::Capture(Type::of::<T>()));
    }

    /// A record is captured instead: its padding could differ from call to call, and each difference
    /// in a literal compiles a kernel.
    pub fn constant<T: Value<M>, M>(&mut self, value: T) {
        match Type::of::<T>() {
            Type::Record(1..) => self.capture(value),
            _ => self.literal(value),
        }
    }

    /// Declares a helper's next table, and returns a sample of it.
    pub fn table<T: Element>(&mut self, is_mut: bool) -> [T; 1] {
        self.tables.push(Table { item: Layout::new::<T>(), is_mut });
        [T::zeroed()]
    }
}

/// A field's offset is the address of `part` minus that of `whole`. If `part` lies elsewhere, as
/// behind a `Deref`, the checker refuses the offset.
impl Step {
    pub fn load<Whole, T: Value<M>, M>(from: Root, whole: *const Whole, part: *const T) -> Self {
        Self::Load { of: Type::of::<T>(), from, offset: part.addr().wrapping_sub(whole.addr()) }
    }

    pub fn store<Whole, T>(to: Root, whole: *const Whole, part: *const T, source: usize) -> Self {
        Self::Store { to, offset: part.addr().wrapping_sub(whole.addr()), source }
    }

    pub fn atomic<Whole, T: 'static>(
        method: Atomic,
        ordering: Ordering,
        on: Root,
        whole: *const Whole,
        part: *const T,
    ) -> Self {
        let offset = part.addr().wrapping_sub(whole.addr());
        Self::Atomic { method, ordering, of: Type::of::<T>(), on, offset }
    }

    pub fn borrowed<T: Value<M>, M>(parameter: usize, _sample: &T) -> Self {
        Self::Borrowed { of: Type::of::<T>(), parameter }
    }

    pub fn subscript<A: Array>(_array: *const A, index: usize, is_captured: bool) -> Self {
        Self::Subscript { index, stride: A::STRIDE, len: A::LEN, is_captured }
    }

    pub fn cast<T: Primitive>(source: usize) -> Self {
        Self::Cast(source, Type::of::<T>())
    }
}

impl Requirement {
    pub fn in_array<A: Array>(_array: *const A, index: usize, is_captured: bool) -> Self {
        Self::InArray { index, len: A::LEN, is_captured }
    }
}

/// An array, whose items an index can choose between.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array, so `device_fn!` can index it only with a literal"
)]
pub trait Array {
    const STRIDE: usize;
    const LEN: usize;
}

impl<T, const LEN: usize> Array for [T; LEN] {
    const STRIDE: usize = size_of::<T>();
    const LEN: usize = LEN;
}

#[inline(always)]
pub fn array_len<A: Array>(_array: *const A) -> usize {
    A::LEN
}

/// Implemented only for `usize`, to give a better error: for a plain type mismatch, rustc suggests
/// `try_into`, which `device_fn!` does not accept.
#[diagnostic::on_unimplemented(
    message = "an index is a `usize`, not `{Self}`",
    label = "add `as usize`"
)]
pub trait Position {
    fn get(self) -> usize;
}

#[diagnostic::do_not_recommend]
impl Position for usize {
    #[inline(always)]
    fn get(self) -> usize {
        self
    }
}

/// Carries a type that rustc infers inside the host closure to the code that makes the steps.
pub struct Witness<T>(PhantomData<fn(T) -> T>);

impl<T> Clone for Witness<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Witness<T> {}

impl<T> Witness<T> {
    pub const NEW: Self = Self(PhantomData);

    #[inline(always)]
    pub fn pass(self, value: T) -> T {
        value
    }
}

/// A zeroed value, from which the addresses of fields can be taken.
pub fn sample<T: Value<M>, M>(_witness: Witness<T>) -> T {
    zeroed()
}

pub fn type_of<T: 'static>(_witness: Witness<T>) -> Type {
    Type::of::<T>()
}
