//! A bit for each item that a test picks, and the compaction that follows those bits.

use super::bits::{SetBits, pack_flags};
use super::blocks::{BlockOffsets, ChunkVec, as_slice, chunks, for_each_block};
use super::reading::pair_count;
use super::survey::Tester;
use super::writing::copy;
use crate::base::{Carver, Span};
use crate::request::{CHUNK, Checked, Compact, Input, Output};
use std::alloc::Layout;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const WORD: usize = u64::BITS as usize;

pub(super) struct MarkScratch {
    words: Span,
    offsets: Span,
}

impl MarkScratch {
    pub(super) fn new(len: usize, scratch: &mut Carver) -> Self {
        let words = Span::unplaced(len.div_ceil(WORD), Layout::new::<AtomicU64>());
        Self { words: scratch.take_like(words), offsets: BlockOffsets::take(len, scratch) }
    }

    /// Marks the items that `tester` picks among the first `len`.
    ///
    /// # Safety
    /// The scratch must be live, and the tester's input must have `len` items.
    pub(super) unsafe fn mark(&mut self, tester: &Tester<'_>, len: usize) -> Marks<'_> {
        // SAFETY: `new` laid both spans out for these types, and every chunk is below `len`.
        unsafe {
            let words: &[AtomicU64] = as_slice(self.words);
            let offsets = BlockOffsets::new(self.offsets, len, &|block| {
                let mut count = 0;
                for chunk in chunks(block) {
                    let flags = tester.flags(chunk.clone());
                    for (first, flags) in chunk.step_by(WORD).zip(flags.as_chunks().0) {
                        let word = pack_flags(flags);
                        count += word.count_ones() as usize;
                        words[first / WORD].store(word, Relaxed);
                    }
                }
                count
            });
            Marks { len, words, offsets }
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Marks<'a> {
    len: usize,
    words: &'a [AtomicU64],
    /// Each block's marks, numbered through the whole input.
    pub(super) offsets: BlockOffsets<'a>,
}

impl Marks<'_> {
    /// The positions in `range` whose mark is `wanted`. The range starts where a block does.
    fn positions(self, range: Range<usize>, wanted: bool) -> impl Iterator<Item = usize> {
        range.clone().step_by(WORD).flat_map(move |start| {
            let word = self.words[start / WORD].load(Relaxed);
            let existing = u64::MAX >> WORD.saturating_sub(range.end - start);
            SetBits { start, bits: if wanted { word } else { !word & existing } }
        })
    }

    /// The runs that start at a mark in `block`. The last may end in any later block.
    pub(super) fn runs(self, block: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let mut heads = self.positions(block.clone(), true).peekable();
        std::iter::from_fn(move || {
            let start = heads.next()?;
            let later = || self.positions(block.end..self.len, true).next();
            Some(start..heads.peek().copied().or_else(later).unwrap_or(self.len))
        })
    }

    /// Copies the items whose mark is `wanted` from each input to its output, up to `room` of them.
    ///
    /// # Safety
    /// Each input must have an item for each mark, and each output must have that much room.
    pub(super) unsafe fn copy(
        self,
        wanted: bool,
        moves: &[(&Input<'_>, &Output<'_>)],
        room: usize,
    ) {
        for_each_block(self.len, &|block, positions| {
            let marks_before = self.offsets.of(block).start;
            let mut first = if wanted { marks_before } else { positions.start - marks_before };
            let mut listed = ChunkVec::new();
            let mut flush = |listed: &mut ChunkVec<usize>| {
                listed.truncate(room.saturating_sub(first));
                for (input, output) in moves {
                    // SAFETY: each block writes outputs of its own, and none from `room` on.
                    unsafe { copy(input, listed, output, first.min(room)) }
                }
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
}

pub(super) fn compact(request: &Checked<'_, Compact<'_>>, mut scratch: MarkScratch) -> usize {
    let Compact { inputs, test, outputs, rest, .. } = &**request;
    let moves = [(&inputs.keys, &outputs.keys), (&inputs.values, &outputs.values)];
    // SAFETY: the request is checked, and `Host` never compacts in place.
    unsafe {
        let marks = scratch.mark(&Tester::new(*test, &inputs.keys), pair_count(inputs));
        marks.copy(true, &moves, outputs.room());
        if let Some(rest) = rest {
            marks.copy(false, &[(&inputs.keys, rest)], rest.room().unwrap_or(0));
        }
        marks.offsets.total()
    }
}
