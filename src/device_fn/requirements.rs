//! Tests a function's requirements on the host. Each `_fails` function records the failure, if
//! there is one, and says whether there was.

use super::draft::Position;
use super::primitive::{Integer, Number};
use crate::base::{Cause, Failure, Site, failure};

#[inline(always)]
pub fn index_fails(index: impl Position, len: usize, site: &'static Site) -> bool {
    /// Out of line, so that the caller's loop holds no code to build the cause.
    #[cold]
    #[inline(never)]
    fn record(index: usize, len: usize, site: &'static Site) {
        Failure { site: Some(site), ..Failure::of_index(index as i128, len) }.record();
    }
    let index = index.get();
    if index >= len {
        record(index, len, site);
    }
    index >= len
}

#[inline(always)]
pub fn divisor_fails<T: Number>(divisor: T, site: &'static Site) -> bool {
    quotient_fails(T::is_integer_zero(divisor), site)
}

#[inline(always)]
pub fn quotient_fails(divided_by_zero: bool, site: &'static Site) -> bool {
    fails_if(divided_by_zero, site, |_| Cause::DivisionByZero)
}

#[inline(always)]
pub fn logarithm_fails<T: Integer>(number: T, site: &'static Site) -> bool {
    fails_if(number <= T::zeroed(), site, |_| Cause::LogarithmOfNonPositive)
}

#[inline(always)]
pub fn assertion_fails(condition: bool, number: usize, site: &'static Site) -> bool {
    fails_if(!condition, site, move |site| site.assertion(number))
}

#[inline(always)]
fn fails_if(fails: bool, site: &'static Site, cause: impl FnOnce(&Site) -> Cause) -> bool {
    #[cold]
    #[inline(never)]
    fn record(site: &'static Site, cause: impl FnOnce(&Site) -> Cause) {
        Failure { cause: cause(site), site: Some(site) }.record();
    }
    if fails {
        record(site, cause);
    }
    fails
}

/// Returns a divisor in a captured expression, and sets the flag if it is an integer zero.
#[inline(always)]
pub fn flag_if_zero<T: Number>(divisor: T, divided_by_zero: &mut bool) -> T {
    *divided_by_zero |= T::is_integer_zero(divisor);
    divisor
}

/// Unwraps the result of a helper that is called from plain Rust, where a failure must panic.
#[inline(always)]
#[track_caller]
pub fn or_panic<T>(result: Option<T>) -> T {
    #[cold]
    #[track_caller]
    fn panic() -> ! {
        panic!("{}", failure::take().expect("the helper has recorded it").into_error(false))
    }
    let Some(result) = result else { panic() };
    result
}
