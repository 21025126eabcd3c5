//! Failures of single items, such as an index out of range, and how host threads report them.
//!
//! A `device_fn!` closure does not return a `Result`. On failure it stores a [`Failure`] in a
//! thread-local, and returns zero bits. Parallel tasks inherit that failure at each fork and pass
//! theirs back at each join, and [`catching`] turns it into the call's error.

use super::{Error, Result};
use std::cell::Cell;
use std::panic::Location;

/// Why an item failed: see [`Error::Failed`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// An index pointed outside its array, table or source.
    #[error("index {index} is out of range for a length of {len}")]
    #[non_exhaustive]
    IndexOutOfRange {
        /// The index.
        index: i128,
        /// The length of what it pointed into.
        len: usize,
    },

    /// An integer division or remainder had a divisor of zero.
    #[error("an integer was divided by zero")]
    DivisionByZero,

    /// `ilog2` was given a number below 1.
    #[error("`ilog2` was given a number below 1")]
    LogarithmOfNonPositive,

    /// An assertion did not hold.
    #[error("assertion failed: {message}")]
    #[non_exhaustive]
    Assertion {
        /// Its message, or else its condition as it was written.
        message: &'static str,
    },
}

/// A function's source location and assertion messages, for errors. A kernel gets its address at
/// launch, so identical closures written in different places still share a kernel.
#[derive(Debug)]
pub struct Site {
    /// Where the function is written.
    pub location: &'static Location<'static>,
    /// The message of each of its assertions.
    pub assertions: &'static [&'static str],
}

impl Site {
    pub(crate) fn assertion(&self, number: usize) -> Cause {
        Cause::Assertion { message: self.assertions.get(number).copied().unwrap_or_default() }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Failure {
    pub(crate) cause: Cause,
    /// `None` for an index of a gather or a scatter.
    pub(crate) site: Option<&'static Site>,
}

impl Failure {
    pub(crate) fn of_index(index: i128, len: usize) -> Self {
        Self { cause: Cause::IndexOutOfRange { index, len }, site: None }
    }

    pub(crate) fn into_error(self, is_earlier: bool) -> Error {
        let function = self.site.map(|site| site.location);
        Error::Failed { cause: self.cause, function, is_earlier }
    }

    /// Stores the failure in this thread, unless an earlier one is stored.
    #[cold]
    #[inline(never)]
    pub(crate) fn record(self) {
        FIRST.set(FIRST.get().or(Some(self)));
    }
}

thread_local! {
    /// The first failure of the work that this thread is doing.
    static FIRST: Cell<Option<Failure>> = const { Cell::new(None) };
}

/// Whether this thread's task has failed, or has inherited a failure.
#[inline]
pub fn has_failed() -> bool {
    FIRST.get().is_some()
}

/// Removes this thread's failure.
pub(crate) fn take() -> Option<Failure> {
    FIRST.take()
}

/// Runs `work` with this thread's failure set to `inherited`. Returns the failure that `work` ends
/// with, and restores the thread's own.
pub(crate) fn with_inherited<R>(
    inherited: Option<Failure>,
    work: impl FnOnce() -> R,
) -> (R, Option<Failure>) {
    let _restore = scopeguard::guard(FIRST.replace(inherited), |own| FIRST.set(own));
    (work(), FIRST.get())
}

/// Runs the work of one call, and returns its first failure as the error.
pub(crate) fn catching<R>(work: impl FnOnce() -> R) -> Result<R> {
    let (result, failure) = with_inherited(None, work);
    failure.map_or(Ok(result), |failure| Err(failure.into_error(false)))
}
