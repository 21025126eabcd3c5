//! Runs a function that writes to tables.

use crate::ForEachFn;
use crate::base::Result;
use crate::executor::Executor;
use crate::generic::{self, Source};
use crate::request::{ForEach, Function, Output};
use std::alloc::Layout;

/// Runs `function` exactly once for each item of `input`, in no stated order and on many threads
/// at once. It writes to its `mut` tables, by assignment or with the methods of std's atomics.
///
/// ```
/// use std::sync::atomic::Ordering::Relaxed;
/// use thrustle::{Host, device_fn, for_each};
///
/// let (mut counts, mut least) = ([0u32; 2], [u32::MAX; 2]);
/// for_each(&mut Host::new(), &[7u32, 4, 3], device_fn!([mut counts, mut least] |&x: &u32| {
///     let parity = (x % 2) as usize;
///     counts[parity].fetch_add(1, Relaxed);
///     least[parity].fetch_min(x, Relaxed);
/// }))?;
/// assert_eq!((counts, least), ([1, 2], [4, 3]));
/// # thrustle::Result::Ok(())
/// ```
///
/// Plain reads and writes are relaxed atomics, so a race gives some mix of the values written. One
/// item must never wait for another.
///
/// # Errors
/// If a `mut` table overlaps another argument, or an item [fails](crate::Error::Failed). That item
/// writes nothing more, and others may or may not have run.
pub fn for_each<E: Executor, T>(
    executor: &mut E,
    input: &(impl Source<E, Value = T> + ?Sized),
    function: impl Effect<T>,
) -> Result<()> {
    let input = generic::input("input", input)?.map(function.erase()?);
    ForEach { input, output: Output::discard("input", Layout::new::<()>()) }.run(executor)
}

/// What [`for_each`] takes: a [`ForEachFn`] on items of `T`, or a reference to one.
#[diagnostic::on_unimplemented(
    message = "`for_each` needs a `device_fn!` that takes `&{T}` and has a `mut` table",
    note = "list what it writes, as in `device_fn!([mut counts] |..| ..)`",
    note = "to compute one value for each item, call `transform`"
)]
#[expect(private_bounds, reason = "it seals the trait, and hides its own methods")]
pub trait Effect<T>: EraseEffect<T> {}

pub(crate) trait EraseEffect<T> {
    fn erase(&self) -> Result<Function<'_>>;
}

#[diagnostic::do_not_recommend]
impl<T, F: Fn(&T) + Sync> Effect<T> for ForEachFn<F> {}
impl<T, F: Fn(&T) + Sync> EraseEffect<T> for ForEachFn<F> {
    fn erase(&self) -> Result<Function<'_>> {
        self.0.unary()
    }
}

#[diagnostic::do_not_recommend]
impl<T, F: Fn(&T) + Sync> Effect<T> for &ForEachFn<F> {}
impl<T, F: Fn(&T) + Sync> EraseEffect<T> for &ForEachFn<F> {
    fn erase(&self) -> Result<Function<'_>> {
        self.0.unary()
    }
}
