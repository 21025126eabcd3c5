//! `scaling/`: the time for an item, across lengths.

use super::baseline::{RADIX_U32_U32, RADIX_U64_U32};
use super::contest::{Contest, Entry};
use super::input::Input::Uniform;
use thrustle::Sort;

/// The longest rows need 32 and 48 GiB of device memory.
pub(crate) fn rows() -> Vec<Entry> {
    let powers = (13..=26).chain([28, 30, 31]).map(|power| 1 << power);
    let mut lengths: Vec<usize> = powers.chain([10 << 22, 10 << 24, 10 << 25]).collect();
    lengths.sort();
    let narrow = lengths.iter().map(|&len| {
        Contest::new(len, Uniform, Sort::ascending(), RADIX_U32_U32).named("scaling/u32+u32")
    });
    let wide = lengths.iter().map(|&len| {
        Contest::new(len, Uniform, Sort::ascending(), RADIX_U64_U32).named("scaling/u64+u32")
    });
    narrow.chain(wide).collect()
}
