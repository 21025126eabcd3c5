//! A bit for each item, and the compaction that follows those bits.

use super::array::{BLOCK, Few, ScratchArray, block_count, chunks, for_each_block};
use super::pair_count;
use super::survey::Tester;
use super::writing::copy;
use crate::base::Carver;
use crate::request::{CHUNK, Checked, Compact, Input, Output};
use std::ops::Range;

const WORD: usize = u64::BITS as usize;

/// The methods that read marks must follow `mark`.
#[derive(Clone, Copy)]
pub(super) struct Marks {
    len: usize,
    words: ScratchArray<u64>,
    /// For each block, the marks in those before it.
    before: ScratchArray<usize>,
}

impl Marks {
    pub(super) fn new(len: usize, scratch: &mut Carver) -> Self {
        let words = ScratchArray::take(len.div_ceil(WORD), scratch);
        Self { len, words, before: ScratchArray::take(block_count(len), scratch) }
    }

    /// Marks what `tester` picks among `len` items, no more than there is room for, and returns
    /// how many that is.
    pub(super) unsafe fn mark(&mut self, tester: &Tester<'_>, len: usize) -> usize {
        self.len = len;
        // SAFETY: a block is a whole number of words, and has a count of its own.
        for_each_block(len, &|block, positions| unsafe {
            let mut count = 0;
            for chunk in chunks(positions) {
                let flags = tester.flags(chunk.clone());
                for (first, flags) in chunk.step_by(WORD).zip(flags.as_chunks().0) {
                    let word = pack(flags);
                    count += word.count_ones() as usize;
                    self.words.set(first / WORD, word);
                }
            }
            self.before.set(block, count);
        });
        // SAFETY: every count is set, and the threads are done.
        (0..block_count(len)).fold(0, |before, block| unsafe {
            let count = self.before.get(block);
            self.before.set(block, before);
            before + count
        })
    }

    pub(super) unsafe fn before(self, block: usize) -> usize {
        // SAFETY: the block exists.
        unsafe { self.before.get(block) }
    }

    /// Those of some positions, from the start of a block, that have the mark `wanted`.
    unsafe fn positions(self, all: Range<usize>, wanted: bool) -> impl Iterator<Item = usize> {
        all.clone().step_by(WORD).flat_map(move |first| {
            // SAFETY: the positions exist.
            let word = unsafe { self.words.get(first / WORD) };
            let existing = u64::MAX >> WORD.saturating_sub(all.end - first);
            let mut bits = if wanted { word } else { !word & existing };
            std::iter::from_fn(move || {
                let lowest = (bits != 0).then(|| first + bits.trailing_zeros() as usize);
                bits &= bits.wrapping_sub(1);
                lowest
            })
        })
    }

    /// The runs that start at a mark in `block`. The last may end in any later block.
    pub(super) unsafe fn runs(self, block: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        // SAFETY: the positions exist.
        let mut heads = unsafe { self.positions(block.clone(), true) }.peekable();
        std::iter::from_fn(move || {
            let start = heads.next()?;
            // SAFETY: as above.
            let later = || unsafe { self.positions(block.end..self.len, true) }.next();
            Some(start..heads.peek().copied().or_else(later).unwrap_or(self.len))
        })
    }

    /// Copies the items that have the mark `wanted` to the outputs, up to `room` of them.
    pub(super) unsafe fn copy(
        self,
        wanted: bool,
        moves: &[(&Input<'_>, &Output<'_>)],
        room: usize,
    ) {
        // SAFETY: each block writes the positions from its own count on, which are below `room`.
        for_each_block(self.len, &|block, positions| unsafe {
            let marks = self.before(block);
            let mut first = if wanted { marks } else { block * BLOCK - marks };
            let mut listed = Few::new();
            let mut flush = |listed: &mut Few<usize>| {
                listed.truncate(room.saturating_sub(first));
                moves
                    .iter()
                    .for_each(|(input, output)| copy(input, listed, output, first.min(room)));
                first += listed.len();
                listed.clear();
            };
            self.positions(positions, wanted).for_each(|position| {
                listed.push(position);
                if listed.len() == CHUNK {
                    flush(&mut listed);
                }
            });
            flush(&mut listed);
        });
    }

    /// There must be room for a mark for each input.
    pub(super) fn compact(mut self, request: &Checked<'_, Compact<'_>>) -> usize {
        let Compact { inputs, test, outputs, rest, .. } = &**request;
        let moves = [(&inputs.keys, &outputs.keys), (&inputs.values, &outputs.values)];
        // SAFETY: the request is checked, and is not in place on the host.
        unsafe {
            let count = self.mark(&Tester::new(*test, &inputs.keys), pair_count(inputs));
            self.copy(true, &moves, outputs.room());
            if let Some(rest) = rest {
                self.copy(false, &[(&inputs.keys, rest)], rest.room().unwrap_or(0));
            }
            count
        }
    }
}

/// The first flag is the lowest bit.
fn pack(flags: &[bool; WORD]) -> u64 {
    // The product gathers the lowest bit of each byte in the top byte.
    let byte = |flags: &[bool; 8]| {
        u64::from_le_bytes(flags.map(u8::from)).wrapping_mul(0x0102_0408_1020_4080) >> 56
    };
    flags.as_chunks().0.iter().rfold(0, |word, flags| word << 8 | byte(flags))
}
