//! Inputs, the oracle, and the checker that compares an executor with it.

#[macro_use]
mod guarded;

mod case;
mod distribution;
pub(crate) mod driver;
mod item;
mod lengths;
mod order;
mod partition;
mod setup;

pub(crate) use case::Case;
pub(crate) use distribution::Distribution;
pub(crate) use guarded::Guarded;
pub(crate) use item::{Item, Key, assert_same, numbered, permuted};
pub(crate) use lengths::{FEW_TILES, MILLION, capped, each_capped, spread, tile_boundaries};
pub(crate) use order::{Nans, Order, Rule, stable_order};
pub(crate) use partition::{Count, Form, Mix, Partition};
pub(crate) use setup::{POISON, Setup, Tested};

use rand::prelude::*;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// The same generator on every run, and another for each `seed`.
pub(crate) fn seeded(seed: impl Hash) -> SmallRng {
    SmallRng::seed_from_u64(BuildHasherDefault::<DefaultHasher>::new().hash_one(seed))
}

/// Asserts that `result` is the error `$variant`, and that its message has each of `$words`.
macro_rules! assert_refused {
    ($result:expr, $variant:ident $(, $words:expr)* $(,)?) => {
        match $result.map(drop) {
            Err(_error @ thrustle::Error::$variant { .. }) => {$(
                assert!(_error.to_string().contains($words), "no {:?} in: {_error}", $words);
            )*}
            other => panic!("{} is {other:?}, not {}", stringify!($result), stringify!($variant)),
        }
    };
}
