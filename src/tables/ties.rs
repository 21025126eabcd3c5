//! Orders rows a word at a time, from the most significant. Each round sorts only the groups of rows that
//! are still tied, so the work follows the bytes that tell rows apart.

use super::keys::{Key, Strings, WORD_BYTES};
use crate::base::primitives::{Operation, Scatter, ScatterReduce};
use crate::base::{Element, Error, Executor, HasScalar, Offsets, Result, Temporaries};
use crate::generic::{self, Temporary};
use crate::{
    Lazy, Max, Segments, Sort, Source, Sum, copy, copy_if, device_fn, fill, find_if,
    inclusive_scan, lazy, reduce, sequence, top_k,
};

/// Stands for no position, so it limits the rows.
pub(super) const NOWHERE: u32 = u32::MAX;
/// A group is cut down to the rows that are wanted, and not sorted, if it has so many times as many.
const LEAST_SURPLUS: usize = 4;
const LEAST_PRUNED: usize = 1024;
/// The words of each string that a search for common prefixes compares at first.
const LEAST_WINDOW: usize = 4;
/// A longer window must keep to this many words in all. They take as long as the rest of a short round.
const MOST_COMPARED: usize = 1 << 22;

pub(super) struct Ties<E> {
    /// The row at each position.
    pub(super) order: Temporary<E, u32>,
    /// 1 at the first position of each group, and at the end.
    heads: Temporary<E, u8>,
    /// Only so many positions must be right, and their groups end at `end`.
    wanted: usize,
    end: usize,
    /// The first `len` of the next three are the positions that a round sorts, their rows and their words.
    len: usize,
    tied: Temporary<E, u32>,
    rows: Temporary<E, u32>,
    words: Temporary<E, u64>,
    /// Where in those each group begins, and the last ends.
    offsets: Temporary<E, u32>,
    spare: Temporary<E, u32>,
    spare_words: Temporary<E, u64>,
    /// For each position, the bytes that its group has skipped of a column of strings.
    skipped: Temporary<E, u64>,
}

/// A call that is only measured returns nothing, so the calls after it are measured for `most`.
pub(super) fn or_most<R>(result: Result<R>, executor: &impl Executor, most: R) -> Result<R> {
    match result {
        Err(Error::ScratchTooSmall { .. }) if executor.is_measuring() => Ok(most),
        result => result,
    }
}

impl<E: Executor> Ties<E> {
    /// Orders the first `wanted` of `len` rows, at least one.
    pub(super) fn sorted(
        executor: &mut E,
        temporaries: &mut Temporaries,
        keys: &[Key<'_, E>],
        len: usize,
        wanted: usize,
    ) -> Result<Self> {
        let has_strings = keys.iter().any(|key| matches!(key, Key::Strings(_)));
        let [order, tied, rows, offsets, spare] =
            [len, len, len, len + 1, len].map(|len| Temporary::new(temporaries, len));
        let [words, spare_words, skipped] = [true, wanted <= len / LEAST_SURPLUS, has_strings]
            .map(|is_used| Temporary::new(temporaries, if is_used { len } else { 0 }));
        let heads = Temporary::new(temporaries, len + 1);
        let mut ties = Self {
            order,
            heads,
            wanted,
            end: len,
            len,
            tied,
            rows,
            words,
            offsets,
            spare,
            spare_words,
            skipped,
        };
        sequence(executor, &mut ties.order)?;
        fill(executor, &mut ties.heads, 0)?;
        [0, len].into_iter().try_for_each(|end| fill(executor, &mut heads.part(end..=end), 1))?;
        for key in keys {
            ties.sort_by(executor, key)?;
        }
        Ok(ties)
    }

    /// The position of each head, and `NOWHERE` for the others.
    pub(super) fn group_offsets(&self) -> Lazy<'static, E, u32> {
        numbered_heads(self.heads, self.heads.len())
    }

    fn sort_by(&mut self, executor: &mut E, key: &Key<'_, E>) -> Result<()> {
        let (positions, heads) = (lazy::counting(0..self.end as u32), self.heads);
        let if_tied = device_fn!(|&(at, head, next): &(u32, u8, u8)| if head & next == 0 {
            at
        } else {
            NOWHERE
        });
        self.keep(
            executor,
            &lazy::map((positions, heads.part(..self.end), heads.part(1..=self.end)), if_tied),
        )?;
        match key {
            _ if self.len == 0 => Ok(()),
            Key::Strings(strings) => self.sort_by_strings(executor, strings),
            Key::Fixed(word) => {
                let groups = self.find_groups(executor)?;
                word.write(executor, &self.rows.part(..self.len), self.words.part(..self.len))?;
                self.sort_groups(executor, groups, word.bits())
            }
        }
    }

    fn sort_by_strings(&mut self, executor: &mut E, strings: &Strings<'_, E>) -> Result<()> {
        fill(executor, &mut self.skipped.part(..self.end), 0)?;
        let (mut depth, mut window, mut before) = (0, LEAST_WINDOW, (0, 0));
        while self.len > 0 {
            let (groups, tied) = (self.find_groups(executor)?, self.tied.part(..self.len));
            let has_stalled = groups < 2 * before.0 && 4 * self.len > 3 * before.1;
            if has_stalled || executor.is_measuring() {
                window = self.skip_common_words(executor, strings, (depth, window), groups)?;
            }
            before = (groups, self.len);
            let words =
                strings.words(self.rows.part(..self.len), depth, lazy::gather(tied, self.skipped));
            copy(executor, &words, &mut self.words)?;
            self.sort_groups(executor, groups, u64::BITS)?;

            let (tied, end, continuing) =
                (tied.part(..self.len), self.end as u32, strings.continuing());
            let heads = [self.heads, self.heads.part(1..)].map(|heads| lazy::gather(tied, heads));
            let if_tied = device_fn!(|&(at, word, head, next): &(u32, u64, u8, u8)| {
                if (head & next == 0) & (word as u8 == continuing) & (at < end) {
                    at
                } else {
                    NOWHERE
                }
            });
            self.keep(
                executor,
                &lazy::map((tied, self.words.part(..self.len), &heads[0], &heads[1]), if_tied),
            )?;
            depth += WORD_BYTES;
            if executor.is_measuring() {
                break;
            }
        }
        Ok(())
    }

    /// Makes `positions`, but for those that are `NOWHERE`, the ones that are tied.
    fn keep(&mut self, executor: &mut E, positions: &Lazy<'_, E, u32>) -> Result<()> {
        self.len =
            or_most(copy_positions(executor, positions, &mut self.spare), executor, self.end)?;
        std::mem::swap(&mut self.tied, &mut self.spare);
        Ok(())
    }

    /// Writes `rows` and `offsets`, and returns the number of groups.
    fn find_groups(&mut self, executor: &mut E) -> Result<usize> {
        let tied = self.tied.part(..self.len);
        copy(executor, &lazy::gather(tied, self.order), &mut self.rows)?;
        let heads = numbered_heads(lazy::gather(tied, self.heads), self.len);
        let groups = or_most(
            copy_positions(executor, &heads, &mut self.offsets),
            executor,
            self.len.div_ceil(2),
        )?;
        fill(executor, &mut self.offsets.part(groups..=groups), self.len as u32).map(|()| groups)
    }

    /// Sorts each group by the low `bits` of its words, and splits it where they differ.
    fn sort_groups(&mut self, executor: &mut E, groups: usize, bits: u32) -> Result<()> {
        self.prune_last_group(executor, groups)?;
        let (tied, rows, words) =
            (self.tied.part(..self.len), self.rows.part(..self.len), self.words.part(..self.len));
        // SAFETY: the offsets ascend to at most `len`, and the three arrays are temporaries of their own.
        unsafe {
            let segments = Segments::trusted(Offsets::consecutive(
                self.offsets.part(..=groups).span(),
                u32::SCALAR,
            ));
            Sort::<u64>::ascending()
                .bits(0..bits)
                .segments(segments)
                .erased(executor, &[words.span(), rows.span()])?;
        }
        place(executor, &rows, tied, None, self.order)?;
        let differ = lazy::map(
            (words.part(1..), words.part(..self.len - 1)),
            device_fn!(|(a, b): &(u64, u64)| a != b),
        );
        place(
            executor,
            &lazy::constant(1, self.len - 1),
            tied.part(1..),
            Some(&differ),
            self.heads,
        )?;
        let later = find_if(
            executor,
            &self.heads.part(self.wanted..=self.end),
            &device_fn!(|head: &u8| *head == 1),
        );
        self.end = or_most(later, executor, None)?.map_or(self.end, |later| self.wanted + later);
        Ok(())
    }

    /// Only the last group can reach far past the wanted positions. It keeps the rows before the last one
    /// that is wanted, which are sorted, and then those that tie with it, which need not be.
    fn prune_last_group(&mut self, executor: &mut E, groups: usize) -> Result<()> {
        if self.spare_words.len() == 0 {
            return Ok(());
        }
        let start = self.offsets.read(executor, groups - 1)? as usize;
        let position = self.tied.read(executor, start)? as usize;
        let (len, needed) = (self.len - start, self.wanted - position);
        if len < LEAST_PRUNED.max(LEAST_SURPLUS * needed) {
            return Ok(());
        }
        let mut group = (self.words.part(start..self.len), self.rows.part(start..self.len));
        top_k(
            executor,
            &group.0,
            &mut self.spare_words,
            &mut self.spare,
            &Sort::ascending(),
            needed,
        )?;
        let (last, mut ends) = (self.spare_words.read(executor, needed - 1)?, [0; 3]);
        for (number, wants_ties) in [false, true].into_iter().enumerate() {
            let is_kept = device_fn!(|&(word, _): &(u64, u32)| if wants_ties {
                word == last
            } else {
                word < last
            });
            let mut rest = (self.spare_words.part(ends[number]..), self.spare.part(ends[number]..));
            let count = copy_if(executor, &group, &mut rest, &is_kept);
            ends[number + 1] = ends[number] + or_most(count, executor, len - ends[number])?;
        }
        let [_, sorted, kept] = ends;
        copy(executor, &(self.spare_words.part(..kept), self.spare.part(..kept)), &mut group)?;
        fill(executor, &mut self.offsets.part(groups..=groups), (start + sorted) as u32)?;
        self.len = start + kept;
        fill(executor, &mut self.heads.part(position + kept..=position + kept), 1)
    }

    /// Moves each group past the words that all its strings share, of the next `window`. Each word is a
    /// task of its own, so even two long strings keep a GPU busy. Returns the next window.
    fn skip_common_words(
        &mut self,
        executor: &mut E,
        strings: &Strings<'_, E>,
        (depth, window): (u64, usize),
        groups: usize,
    ) -> Result<usize> {
        let (tied, rows, continuing) =
            (self.tied.part(..self.len), self.rows, strings.continuing());
        // Groups are numbered from 1.
        let (mut numbers, mut shared) =
            (self.spare.part(..self.len), self.words.part(..groups.min(self.len - 1) + 1));
        let heads = lazy::gather(tied, self.heads);
        inclusive_scan(
            executor,
            &lazy::map(&heads, device_fn!(|head: &u8| u32::from(*head))),
            &mut numbers,
            Sum,
        )?;
        fill(executor, &mut shared, window as u64)?;

        let (tasks, shift) = (lazy::counting(0..(self.len * window) as u64), window.ilog2());
        let item = |back: u64| {
            lazy::map(&tasks, device_fn!(|task: &u64| (task >> shift).saturating_sub(back)))
        };
        let step = lazy::map(&tasks, device_fn!(|task: &u64| task & (window - 1) as u64));
        let skipped = lazy::gather(lazy::gather(item(0), tied), self.skipped);
        let skipped = lazy::map(
            (skipped, &step),
            device_fn!(|(skipped, step): &(u64, u64)| skipped + step * WORD_BYTES),
        );
        let [own, before] =
            [0, 1].map(|back| strings.words(lazy::gather(item(back), rows), depth, &skipped));
        let if_unshared = device_fn!(|&(own, before, step, head): &(u64, u64, u64, u8)| {
            if (head == 1) | ((own == before) & (own as u8 == continuing)) {
                u64::MAX
            } else {
                step
            }
        });
        let unshared = lazy::map((own, before, &step, lazy::gather(item(0), &heads)), if_unshared);
        let least = Operation::Extreme { scalar: u64::SCALAR, is_max: false };
        combine(executor, &unshared, &lazy::gather(item(0), numbers), least, shared)?;

        let bytes =
            lazy::map(lazy::gather(numbers, shared), device_fn!(|words: &u64| words * WORD_BYTES));
        combine(executor, &bytes, &tied, Operation::Sum(u64::SCALAR), self.skipped)?;
        let most = or_most(reduce(executor, &shared.part(1..), 0, Max), executor, 0)? as usize;
        let room = (MOST_COMPARED / self.len).max(LEAST_WINDOW);
        Ok(1 << (4 * most).clamp(LEAST_WINDOW, room).ilog2())
    }
}

fn numbered_heads<'a, E: Executor>(
    heads: impl Source<E, Value = u8> + 'a,
    len: usize,
) -> Lazy<'a, E, u32> {
    let if_head = device_fn!(|&(at, head): &(u32, u8)| if head == 1 { at } else { NOWHERE });
    lazy::map((lazy::counting(0..len as u32), heads), if_head)
}

/// Leaves out those that are `NOWHERE`.
pub(super) fn copy_positions<E: Executor>(
    executor: &mut E,
    positions: &Lazy<'_, E, u32>,
    output: &mut impl crate::Sink<E, Value = u32>,
) -> Result<usize> {
    copy_if(executor, positions, output, &device_fn!(|at: &u32| *at != NOWHERE))
}

/// Writes each value whose flag is set to its position. No position may repeat.
fn place<E: Executor, T: Element>(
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

fn combine<E: Executor>(
    executor: &mut E,
    values: &impl Source<E, Value = u64>,
    indices: &impl Source<E, Value = u32>,
    operation: Operation<'_>,
    mut array: Temporary<E, u64>,
) -> Result<()> {
    let (values, indices) =
        (generic::input("values", values)?, generic::indices("indices", indices)?);
    let destination = generic::output("array", &mut array)?;
    ScatterReduce { values, indices, operation, destination, skips_on_purpose: true }.run(executor)
}
