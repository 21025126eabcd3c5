//! For `lexsort_top_k`: finds a small superset of the first k rows, so that only it needs sorting.
//!
//! Each round computes the next word of every candidate, and uses `top_k` to find the word of the
//! last row that is still needed. Rows with a lesser word are accepted, those with a greater one
//! are dropped, and the rest remain candidates. Equal rows stay together, in their original order.

use super::keys::Key;
use super::pivots::{self, Pivots};
use super::strings::{Strings, WORD_BYTES, continues};
use crate::base::Result;
use crate::executor::{Executor, Temporaries};
use crate::generic::Temporary;
use crate::request::unless_measuring;
use crate::{Sort, copy, copy_if, device_fn, lazy, sequence, top_k};

/// A round is cheaper than a sort where there are this many candidates for each row that is needed.
const MIN_CANDIDATES_PER_ROW: usize = 4;
const MIN_CANDIDATES: usize = 1024;

pub(super) struct Shortlist<E> {
    wanted: usize,
    /// The output. Its first `accepted` rows are settled, and `accepted` is always below `wanted`.
    list: Temporary<E, u32>,
    accepted: usize,
    candidates: Temporary<E, u32>,
    next_candidates: Temporary<E, u32>,
    words: Temporary<E, u64>,
    least_words: Temporary<E, u64>,
    spare: Temporary<E, u32>,
}

impl<E: Executor> Shortlist<E> {
    pub(super) fn is_worthwhile(candidates: usize, needed: usize) -> bool {
        candidates >= MIN_CANDIDATES && candidates / MIN_CANDIDATES_PER_ROW >= needed
    }

    /// Each array has an item for each row. All but `list` are working memory.
    pub(super) fn new(
        temporaries: &mut Temporaries,
        wanted: usize,
        list: Temporary<E, u32>,
        [candidates, next_candidates, spare]: [Temporary<E, u32>; 3],
        words: Temporary<E, u64>,
    ) -> Self {
        let least_words = Temporary::new(temporaries, wanted);
        Self { wanted, list, accepted: 0, candidates, next_candidates, words, least_words, spare }
    }

    /// Writes the list, and returns its length.
    pub(super) fn write(mut self, executor: &mut E, keys: &[&Key<'_, E>]) -> Result<usize> {
        sequence(executor, &mut self.candidates)?;
        for key in keys {
            match key {
                _ if !self.has_surplus() => break,
                Key::Strings(strings) => self.narrow_by_strings(executor, strings)?,
                Key::Packed(word) => {
                    word.write(executor, &self.candidates, self.words)?;
                    self.narrow(executor)?;
                }
            }
        }
        // If every key has left a surplus, the candidates are equal, and stability picks the first.
        let are_equal = self.has_surplus() && !executor.is_measuring();
        let count = if are_equal { self.needed() } else { self.candidates.len() };
        copy(executor, &self.candidates.part(..count), &mut self.list.part(self.accepted..))?;
        Ok(self.accepted + count)
    }

    fn needed(&self) -> usize {
        self.wanted - self.accepted
    }

    fn has_surplus(&self) -> bool {
        Self::is_worthwhile(self.candidates.len(), self.needed())
    }

    fn narrow_by_strings(&mut self, executor: &mut E, strings: &Strings<'_, E>) -> Result<()> {
        let (mut depth, mut pivots, mut has_pivot) = (0, Pivots::new(strings), false);
        while self.has_surplus() {
            let (rows, len) = (self.candidates, self.candidates.len());
            let none_skipped = lazy::constant(0, len);
            let layout = if has_pivot {
                let pivot =
                    pivots::choose((lazy::constant(0, len), lazy::constant(len as u32, len)), rows);
                let (spare, from) = (self.spare.part(..len), (depth, &none_skipped));
                Some(pivots.write_words(executor, (rows, &pivot), from, spare, self.words)?)
            } else {
                copy(executor, &strings.words(rows, depth, none_skipped), &mut self.words)?;
                None
            };
            let last = self.narrow(executor)?;
            // While measuring, run one plain round and one pivot round.
            let is_done =
                if executor.is_measuring() { has_pivot } else { !continues(last ^ strings.flip()) };
            if is_done {
                break;
            }
            depth += layout.map_or(WORD_BYTES, |layout| layout.advance(last));
            // A round that removed under a quarter of the candidates has probably met a long prefix.
            has_pivot = 4 * self.candidates.len() > 3 * len || pivots.are_worthwhile();
        }
        Ok(())
    }

    /// Accepts and drops candidates by their `words`, and returns the word that the remaining ones
    /// share.
    fn narrow(&mut self, executor: &mut E) -> Result<u64> {
        let (needed, len) = (self.needed(), self.candidates.len());
        // Always pass `wanted` as `k`: measured scratch suffices for fewer keys, but not for
        // another `k`.
        let (mut least, mut positions) = (self.least_words, self.spare.part(..self.wanted));
        top_k(executor, &self.words, &mut least, &mut positions, &Sort::ascending(), self.wanted)?;
        let (least, positions) = (least.part(..needed), positions.part(..needed));
        let last = least.read(executor, needed - 1)?;

        let is_lesser = device_fn!(|&(word, _): &(u64, u32)| word < last);
        let top = (least, lazy::gather(positions, self.candidates));
        let mut accepted = (lazy::discard(), self.list.part(self.accepted..));
        let lesser = copy_if(executor, &top, &mut accepted, &is_lesser)?;
        self.accepted += unless_measuring(executor, lesser, 0);

        let is_equal = device_fn!(|&(word, _): &(u64, u32)| word == last);
        let mut remaining = (lazy::discard(), self.next_candidates);
        let equal = copy_if(executor, &(self.words, self.candidates), &mut remaining, &is_equal)?;
        let len = unless_measuring(executor, equal, len);
        (self.candidates, self.next_candidates) =
            (self.next_candidates.part(..len), self.candidates);
        self.words = self.words.part(..len);
        Ok(last)
    }
}
