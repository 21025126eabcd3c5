//! Items that fail: what the error says, what the call leaves, and what is no failure.

mod causes;
mod leftovers;
mod queued;
mod spared;
mod trees;

use crate::harness::Suite;
use thrustle::{DeviceFn, device_fn};

pub(crate) fn register(suite: &mut Suite) {
    trees::register(suite);
    causes::register(suite);
    leftovers::register(suite);
    spared::register(suite);
    queued::register(suite);
}

/// What [`unless_bad`] fails on.
const BAD: u32 = u32::MAX;

/// Passes on its item.
fn unless_bad() -> DeviceFn<impl Fn(&u32) -> u32 + Copy + Send + Sync> {
    device_fn!(|item: &u32| {
        assert!(*item != BAD, "a bad item");
        *item
    })
}

/// It never ends on 0, which is what an item that has failed yields.
fn odd_part() -> DeviceFn<impl Fn(&u32) -> u32 + Copy + Send + Sync> {
    device_fn!(|item: &u32| {
        let mut rest = *item;
        while rest % 2 == 0 {
            rest /= 2;
        }
        rest
    })
}

/// 1, 2, 3 and so on, but for [`BAD`] at some positions.
fn with_bad_items(len: usize, positions: impl IntoIterator<Item = usize>) -> Vec<u32> {
    let mut items = Vec::from_iter(1..=len as u32);
    positions.into_iter().for_each(|position| items[position] = BAD);
    items
}
