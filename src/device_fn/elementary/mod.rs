//! `exp`, `ln`, `sin` and the like, written as `#[device]` helpers so that both executors give the
//! same bits.
//!
//! Most reduce their argument to a short interval and evaluate a polynomial there. None uses
//! `mul_add`, which on a CPU is a slow call unless the build targets FMA. Each macro here defines
//! its functions for the type `Real` of the module that invokes it. It takes the coefficients of
//! Chebyshev interpolants, highest degree first, rounded to `Real`.

#[macro_use]
mod arcs;
#[macro_use]
mod exponential;
#[macro_use]
mod logarithm;
#[macro_use]
mod power;
#[macro_use]
mod roots;
#[macro_use]
mod trigonometry;

pub(super) mod double;
mod exact;
mod quadrant;
pub(super) mod single;

use crate::program::Routine;

/// The steps of each function, for one type of float.
pub struct Elementary {
    pub exp: fn() -> &'static Routine,
    pub exp2: fn() -> &'static Routine,
    pub exp_m1: fn() -> &'static Routine,
    pub tanh: fn() -> &'static Routine,
    pub ln: fn() -> &'static Routine,
    pub log2: fn() -> &'static Routine,
    pub log10: fn() -> &'static Routine,
    pub ln_1p: fn() -> &'static Routine,
    pub powf: fn() -> &'static Routine,
    pub cbrt: fn() -> &'static Routine,
    pub hypot: fn() -> &'static Routine,
    pub sin: fn() -> &'static Routine,
    pub cos: fn() -> &'static Routine,
    pub tan: fn() -> &'static Routine,
    pub asin: fn() -> &'static Routine,
    pub acos: fn() -> &'static Routine,
    pub atan: fn() -> &'static Routine,
    pub atan2: fn() -> &'static Routine,
}
