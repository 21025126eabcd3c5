//! Orders rows a word at a time, from the most significant. Each round sorts only the groups of rows that
//! are still tied, so the work follows the bytes that tell rows apart.

use super::keys::{Key, keys_to_run};
use super::pivots::{self, Pivots};
use super::shortlist::Shortlist;
use super::strings::{Strings, WORD_BYTES, continues};
use crate::base::{Element, HasScalar, Result};
use crate::executor::{Executor, Temporaries};
use crate::generic::{self, Temporary};
use crate::request::{Offsets, Operation, Scatter, ScatterReduce, unless_measuring};
use crate::{
    Lazy, Segments, Sort, Source, Sum, copy, copy_if, device_fn, exclusive_scan, fill, find_if,
    lazy, sequence,
};

/// Marks a position to filter out. A table must have fewer rows than this.
pub(super) const NO_POSITION: u32 = u32::MAX;

/// A partly sorted table. A *group* is a range of positions whose rows are equal so far.
pub(super) struct Ties<E> {
    /// The row at each position.
    pub(super) order: Temporary<E, u32>,
    /// Head flags: 1 at the first position of each group, and one past the last position.
    heads: Temporary<E, u8>,
    /// Only the first `wanted` positions must be sorted. The groups that they touch end at `end`.
    wanted: usize,
    end: usize,
    /// How many positions this round sorts. `tied` lists them; `rows` and `words` match it.
    len: usize,
    tied: Temporary<E, u32>,
    rows: Temporary<E, u32>,
    words: Temporary<E, u64>,
    /// The groups' segment offsets within `tied`.
    offsets: Temporary<E, u32>,
    spare: Temporary<E, u32>,
    /// For each position, how many bytes of its string pivot rounds have skipped.
    skipped: Temporary<E, u64>,
}

impl<E: Executor> Ties<E> {
    /// Sorts `len` rows far enough to settle the first `wanted`, which must be at least 1.
    pub(super) fn sorted(
        executor: &mut E,
        temporaries: &mut Temporaries,
        keys: &[Key<'_, E>],
        len: usize,
        wanted: usize,
    ) -> Result<Self> {
        let keys = keys_to_run(executor, keys);
        let has_strings = keys.iter().any(|key| matches!(key, Key::Strings(_)));
        let [order, tied, rows, offsets, spare] =
            [len, len, len, len + 1, len].map(|len| Temporary::new(temporaries, len));
        let [words, skipped] =
            [len, if has_strings { len } else { 0 }].map(|len| Temporary::new(temporaries, len));
        let heads = Temporary::new(temporaries, len + 1);
        let len = if Shortlist::<E>::is_worthwhile(len, wanted) {
            Shortlist::new(temporaries, wanted, order, [rows, tied, spare], words)
                .write(executor, &keys)?
        } else {
            sequence(executor, &mut order.part(..)).map(|()| len)?
        };
        let (heads, end) = (heads.part(..=len), len);
        let mut ties =
            Self { order, heads, wanted, end, len, tied, rows, words, offsets, spare, skipped };
        fill(executor, &mut ties.heads, 0)?;
        [0, len].into_iter().try_for_each(|end| fill(executor, &mut heads.part(end..=end), 1))?;
        for key in keys {
            ties.sort_by(executor, key)?;
        }
        Ok(ties)
    }

    /// The position of each head, and `NO_POSITION` for the others.
    pub(super) fn group_offsets(&self) -> Lazy<'static, E, u32> {
        numbered_heads(self.heads, self.heads.len())
    }

    fn sort_by(&mut self, executor: &mut E, key: &Key<'_, E>) -> Result<()> {
        let (positions, heads) = (lazy::counting(0..self.end as u32), self.heads);
        // A position is alone in its group if it is a head, and so is the next one.
        let if_tied = device_fn!(|&(at, head, next): &(u32, u8, u8)| {
            if head & next == 0 { at } else { NO_POSITION }
        });
        let flags = (positions, heads.part(..self.end), heads.part(1..=self.end));
        self.set_tied(executor, &lazy::map(flags, if_tied))?;
        match key {
            _ if self.len == 0 => Ok(()),
            Key::Strings(strings) => self.sort_by_strings(executor, strings),
            Key::Packed(word) => {
                let groups = self.find_groups(executor)?;
                word.write(executor, &self.rows.part(..self.len), self.words.part(..self.len))?;
                self.sort_groups(executor, groups, word.bits())
            }
        }
    }

    fn sort_by_strings(&mut self, executor: &mut E, strings: &Strings<'_, E>) -> Result<()> {
        fill(executor, &mut self.skipped.part(..self.end), 0)?;
        let (mut depth, mut pivots) = (0, Pivots::new(strings));
        let (mut last_groups, mut last_len) = (0, 0);
        while self.len > 0 {
            let groups = self.find_groups(executor)?;
            // A round that neither doubled the groups nor resolved a quarter of the rows has
            // probably met long common prefixes, which pivots skip.
            let has_stalled = groups < 2 * last_groups && 4 * self.len > 3 * last_len;
            (last_groups, last_len) = (groups, self.len);
            let has_pivots = has_stalled || pivots.are_worthwhile();
            if has_pivots || executor.is_measuring() {
                self.sort_by_pivots(executor, &mut pivots, depth, groups)?;
            }
            let (tied, mut words) = (self.tied.part(..self.len), self.words.part(..self.len));
            if !has_pivots {
                let (rows, skipped) =
                    (self.rows.part(..self.len), lazy::gather(tied, self.skipped));
                copy(executor, &strings.words(rows, depth, skipped), &mut words)?;
                self.sort_groups(executor, groups, u64::BITS)?;
                depth += WORD_BYTES;
            }

            let (end, flip) = (self.end as u32, strings.flip());
            let heads = [self.heads, self.heads.part(1..)].map(|heads| lazy::gather(tied, heads));
            let if_tied = device_fn!(|&(at, word, head, next): &(u32, u64, u8, u8)| {
                if (head & next == 0) & continues(word ^ flip) & (at < end) {
                    at
                } else {
                    NO_POSITION
                }
            });
            self.set_tied(executor, &lazy::map((tied, words, &heads[0], &heads[1]), if_tied))?;
            if executor.is_measuring() {
                break;
            }
        }
        Ok(())
    }

    /// Sorts each group by where its strings first differ from a random one of them.
    fn sort_by_pivots(
        &mut self,
        executor: &mut E,
        pivots: &mut Pivots<'_, '_, E>,
        depth: u64,
        groups: usize,
    ) -> Result<()> {
        let [tied, rows, spare] = [self.tied, self.rows, self.spare].map(|it| it.part(..self.len));
        // Until the words are written, their array holds the number of each row's group.
        let (words, mut numbers) = (self.words.part(..self.len), self.words.part(..self.len));
        let is_last = lazy::gather(tied, self.heads.part(1..));
        let is_last = lazy::map(is_last, device_fn!(|head: &u8| u64::from(*head)));
        exclusive_scan(executor, &is_last, &mut numbers, 0, Sum)?;
        let bounds = (self.offsets.part(..groups), self.offsets.part(1..=groups));
        let chosen = lazy::gather(numbers, pivots::choose(bounds, rows));
        let skipped = lazy::gather(tied, self.skipped);
        let layout =
            pivots.write_words(executor, (rows, &chosen), (depth, &skipped), spare, words)?;
        self.sort_groups(executor, groups, u64::BITS)?;

        let (values, mut skipped) = (layout.advances(words), self.skipped);
        ScatterReduce {
            values: generic::input("values", &values)?,
            indices: generic::indices("tied", &tied)?,
            operation: Operation::Sum(u64::SCALAR),
            destination: generic::output("skipped", &mut skipped)?,
            skips_on_purpose: false,
        }
        .run(executor)
    }

    /// Sets `tied` to `positions`, without those that are `NO_POSITION`.
    fn set_tied(&mut self, executor: &mut E, positions: &Lazy<'_, E, u32>) -> Result<()> {
        let count = copy_positions(executor, positions, &mut self.spare)?;
        self.len = unless_measuring(executor, count, self.end);
        std::mem::swap(&mut self.tied, &mut self.spare);
        Ok(())
    }

    /// Writes `rows` and `offsets`, and returns the number of groups.
    fn find_groups(&mut self, executor: &mut E) -> Result<usize> {
        let tied = self.tied.part(..self.len);
        copy(executor, &lazy::gather(tied, self.order), &mut self.rows)?;
        let heads = numbered_heads(lazy::gather(tied, self.heads), self.len);
        let groups = copy_positions(executor, &heads, &mut self.offsets)?;
        let groups = unless_measuring(executor, groups, self.len.div_ceil(2));
        fill(executor, &mut self.offsets.part(groups..=groups), self.len as u32).map(|()| groups)
    }

    /// Sorts each group by the low `bits` of its words, and splits it where they differ.
    fn sort_groups(&mut self, executor: &mut E, groups: usize, bits: u32) -> Result<()> {
        let (tied, rows, words) =
            (self.tied.part(..self.len), self.rows.part(..self.len), self.words.part(..self.len));
        let offsets = Offsets::consecutive(self.offsets.part(..=groups).span(), u32::SCALAR);
        // SAFETY: the offsets ascend to at most `len`, and the three arrays are separate temporaries.
        unsafe {
            let order = Sort::<u64>::ascending().bits(0..bits).segments(Segments::trusted(offsets));
            order.arrays(executor, &[words.span(), rows.span()])?;
        }
        scatter_distinct(executor, &rows, tied, None, self.order)?;
        let neighbours = (words.part(1..), words.part(..self.len - 1));
        let differ = lazy::map(neighbours, device_fn!(|(a, b): &(u64, u64)| a != b));
        let ones = lazy::constant(1, self.len - 1);
        scatter_distinct(executor, &ones, tied.part(1..), Some(&differ), self.heads)?;
        if self.wanted == self.end {
            return Ok(());
        }
        // Groups that start at or after `wanted` need no more sorting.
        let is_head = device_fn!(|head: &u8| *head == 1);
        let next_head = find_if(executor, &self.heads.part(self.wanted..=self.end), &is_head)?;
        if let Some(distance) = unless_measuring(executor, next_head, None) {
            self.end = self.wanted + distance;
        }
        Ok(())
    }
}

fn numbered_heads<'a, E: Executor>(
    heads: impl Source<E, Value = u8> + 'a,
    len: usize,
) -> Lazy<'a, E, u32> {
    let if_head = device_fn!(|&(at, head): &(u32, u8)| if head == 1 { at } else { NO_POSITION });
    lazy::map((lazy::counting(0..len as u32), heads), if_head)
}

/// Copies the positions other than `NO_POSITION`, and returns their number.
pub(super) fn copy_positions<E: Executor>(
    executor: &mut E,
    positions: &Lazy<'_, E, u32>,
    output: &mut impl crate::Sink<E, Value = u32>,
) -> Result<usize> {
    copy_if(executor, positions, output, &device_fn!(|at: &u32| *at != NO_POSITION))
}

/// Writes each value whose flag is set to its position. No position may repeat.
fn scatter_distinct<E: Executor, T: Element>(
    executor: &mut E,
    values: &impl Source<E, Value = T>,
    positions: Temporary<E, u32>,
    flags: Option<&Lazy<'_, E, bool>>,
    mut array: Temporary<E, T>,
) -> Result<()> {
    let (input, indices) =
        (generic::input("values", values)?, generic::indices("tied", &positions)?);
    let flags = flags.map(|flags| generic::input("flags", flags)).transpose()?;
    let destination = generic::output("array", &mut array)?;
    Scatter { input, indices, flags, destination, are_distinct: true }.run(executor)
}
