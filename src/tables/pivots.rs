//! Orders strings by where they first differ from a pivot, which is a random string of their group.
//!
//! Among strings below the pivot, the one that differs from it sooner is the lesser; above the
//! pivot, it is the greater. So one round skips a long common prefix, and separates strings that
//! differ at different depths. Those that still tie are all on one side of the pivot, so as in
//! quicksort the expected number of rounds is logarithmic.
//!
//! ```text
//! a round's word:  | rank of the first difference | the 4 to 7 bytes from there | length code |
//! ```

use super::strings::{CODE_BITS, CODE_MASK, CONTINUES, Strings, WORD_BYTES};
use crate::base::{HasScalar, Home, Result};
use crate::executor::Executor;
use crate::generic::{self, Temporary};
use crate::request::{Operation, ScatterReduce, unless_measuring};
use crate::{Lazy, Source, Sum, copy, device_fn, fill, lazy, reduce};
use std::hash::{BuildHasher, RandomState};
use thrustle_macros::device;

/// A round compares a window of each string, cut into pieces of this size. Each piece is a task, so
/// even two long strings keep every thread busy. A GPU needs many tasks; on the host each has a
/// cost.
const GPU_PIECE_BYTES: usize = 64;
const HOST_PIECE_BYTES: usize = 1024;
/// The window is up to this many times the mean prefix that the last round found, which bounds the bytes
/// that are compared in vain.
const WINDOW_GROWTH: usize = 8;
/// A round may always compare this many bytes in total, which takes about as long as its overhead.
const MIN_COMPARED_BYTES: usize = 1 << 22;
/// With a larger window, the rank would leave fewer than four bytes of the string in a word.
const MAX_WINDOW: usize = 1 << 26;

/// Picks a random one of `rows` from each range. The result of the sort does not depend on the
/// choice, and the seed is fresh each time, so no input can force bad pivots.
pub(super) fn choose<'a, E: Executor>(
    ranges: impl Source<E, Value = (u32, u32)> + 'a,
    rows: Temporary<E, u32>,
) -> Lazy<'a, E, u32> {
    let fraction = RandomState::new().hash_one(0) >> 32;
    let within = device_fn!(|&(start, end): &(u32, u32)| {
        start + ((u64::from(end - start) * fraction) >> 32) as u32
    });
    lazy::gather(lazy::map(ranges, within), rows)
}

/// The state that one column's pivot rounds share.
pub(super) struct Pivots<'s, 'a, E: Executor> {
    strings: &'s Strings<'a, E>,
    /// The bytes that a string shared with its pivot in the last round, on average.
    mean_prefix: usize,
}

impl<'s, 'a, E: Executor> Pivots<'s, 'a, E> {
    pub(super) fn new(strings: &'s Strings<'a, E>) -> Self {
        Self { strings, mean_prefix: 0 }
    }

    /// Whether the last pivot round advanced further than two plain rounds would have.
    pub(super) fn are_worthwhile(&self) -> bool {
        self.mean_prefix as u64 > WORD_BYTES
    }

    /// Writes each row's word, comparing from byte `depth + skipped[i]` of its string.
    /// `differences` is working memory, as long as `rows`. `pivots` may read `words`, which is
    /// overwritten last.
    pub(super) fn write_words(
        &mut self,
        executor: &mut E,
        (rows, pivots): (Temporary<E, u32>, &Lazy<'_, E, u32>),
        (depth, skipped): (u64, &Lazy<'_, E, u64>),
        mut differences: Temporary<E, u32>,
        mut words: Temporary<E, u64>,
    ) -> Result<WordLayout> {
        let (strings, len) = (self.strings, rows.len());
        let piece_bytes =
            if executor.home() == Home::Host { HOST_PIECE_BYTES } else { GPU_PIECE_BYTES };
        let window =
            (WINDOW_GROWTH * self.mean_prefix).max(MIN_COMPARED_BYTES / len).max(piece_bytes);
        let window_bits = window.min(MAX_WINDOW).min(2 * strings.longest.max(2)).ilog2();
        let piece_bits = piece_bytes.ilog2().min(window_bits);
        let count_bits = window_bits - piece_bits;

        let tasks = lazy::counting(0..(len as u64) << count_bits);
        let owners = lazy::map(&tasks, device_fn!(|task: &u64| task >> count_bits));
        let last_piece = (1u64 << count_bits) - 1;
        let starts = lazy::map(&tasks, device_fn!(|task: &u64| (task & last_piece) << piece_bits));
        let pieces = (lazy::gather(&owners, ((rows, pivots), skipped)), starts);
        // A string with no difference in the window counts as differing just past it.
        fill(executor, &mut differences, 2 << window_bits)?;
        ScatterReduce {
            values: generic::input("values", &strings.differences(pieces, depth, 1 << piece_bits))?,
            indices: generic::indices("indices", &owners)?,
            operation: Operation::Extreme { scalar: u32::SCALAR, is_max: false },
            destination: generic::output("differences", &mut differences)?,
            skips_on_purpose: false,
        }
        .run(executor)?;

        let prefixes =
            lazy::map(differences, device_fn!(|difference: &u32| u64::from(difference / 2)));
        // A rank is one bit for the side of the pivot, and a distance in `0..=1 << window_bits`.
        let layout = WordLayout { rank_bits: window_bits + 2, flip: strings.flip() };
        let past_prefix = lazy::map((skipped, &prefixes), device_fn!(|(a, b): &(u64, u64)| a + b));
        let plain_words = strings.words(rows, depth, past_prefix);
        copy(executor, &layout.words(differences, plain_words), &mut words)?;
        let total_prefix = reduce(executor, &prefixes, 0, Sum)?;
        self.mean_prefix = unless_measuring(executor, total_prefix, 0) as usize / len;
        Ok(layout)
    }
}

/// The layout of one round's words.
#[derive(Clone, Copy)]
pub(super) struct WordLayout {
    rank_bits: u32,
    flip: u64,
}

#[device(crate = crate)]
fn bytes_beside_rank(rank_bits: u32) -> u64 {
    u64::from((64 - CODE_BITS - rank_bits) / 8)
}

#[device(crate = crate)]
fn advance(word: u64, rank_bits: u32) -> u64 {
    let distance = if word >> 63 == 1 { !word } else { word } >> (64 - rank_bits);
    distance + bytes_beside_rank(rank_bits)
}

impl WordLayout {
    /// Packs each string's rank above the leading bytes of the plain word at its first difference.
    fn words<'a, E: Executor>(
        self,
        differences: Temporary<E, u32>,
        plain_words: Lazy<'a, E, u64>,
    ) -> Lazy<'a, E, u64> {
        let Self { rank_bits, flip } = self;
        let kept = bytes_beside_rank(rank_bits);
        let kept_mask = !(u64::MAX >> (8 * kept));
        let join = device_fn!(|&(difference, plain): &(u32, u64)| {
            let (distance, plain) = (u64::from(difference / 2), plain ^ flip);
            let rank = if difference % 2 == 1 { !distance } else { distance };
            let code = if plain & CODE_MASK > kept + 1 { CONTINUES } else { plain & CODE_MASK };
            (rank << (64 - rank_bits) | (plain & kept_mask) >> rank_bits | code) ^ flip
        });
        lazy::map((differences, plain_words), join)
    }

    /// How many more bytes the strings with this word are known to share, if they continue past it.
    pub(super) fn advance(self, word: u64) -> u64 {
        advance(word ^ self.flip, self.rank_bits)
    }

    /// The [`advance`](Self::advance) of each of `words`.
    pub(super) fn advances<E: Executor>(self, words: Temporary<E, u64>) -> Lazy<'static, E, u64> {
        let Self { rank_bits, flip } = self;
        lazy::map(words, device_fn!(|word: &u64| advance(word ^ flip, rank_bits)))
    }
}
