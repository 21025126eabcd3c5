//! Compares keys by position, and finds those that come before a bound.

use crate::base::Span;
use crate::base::processor::vectorised;
use crate::host::key::{Encoder, RadixWord};
use crate::host::less::Less;
use crate::host::primitives::bits::{SetBits, pack_flags};
use crate::host::primitives::blocks::item;
use crate::host::radix::ranked::for_each_rank;
use crate::request::{Column, Order};
use std::ops::Range;

/// Keys are tested this many at a time, without a branch.
pub(super) const STRIP: usize = u64::BITS as usize;

/// Up to this length, comparing every pair of keys costs less than a heap's mispredicted branches.
const LONGEST_RANKED: usize = 16;

/// Stands for a key. Its encoded leading column settles most comparisons.
#[derive(Clone, Copy)]
pub(super) struct Entry<W> {
    word: W,
    pub(super) position: usize,
}

/// The stable order of an array's keys: equal keys are ordered by position.
pub(super) struct StableOrder<'a, E> {
    keys: Span,
    /// The first column, and its encoder. With a comparator there is none, and all words are zero.
    leading: Option<(&'a Column, E)>,
    /// The whole order, if keys with equal words may differ.
    tie_breaker: Option<Order<'a>>,
}

impl<'a, E: Encoder> StableOrder<'a, E> {
    /// # Safety
    /// `order` must be bound to `keys`, which stay live and unchanged. `leading` is its first
    /// column, with that column's encoder.
    pub(super) unsafe fn new(
        keys: Span,
        order: Order<'a>,
        leading: Option<(&'a Column, E)>,
    ) -> Self {
        let tie_breaker = (!matches!(order, Order::Columns([] | [_]))).then_some(order);
        Self { keys, leading, tie_breaker }
    }

    #[inline]
    pub(super) fn entry(&self, position: usize) -> Entry<E::Word> {
        assert!(position < self.keys.len);
        // SAFETY: the keys are live, and have this position.
        let word =
            self.leading.map(|(column, encoder)| unsafe { encoder.key_at(column, position) });
        Entry { word: word.unwrap_or(E::Word::ZERO), position }
    }

    /// Compares the keys alone.
    #[inline]
    pub(super) fn less(&self, first: Entry<E::Word>, second: Entry<E::Word>) -> bool {
        match &self.tie_breaker {
            // SAFETY: `entry` has checked both positions.
            Some(order) if first.word == second.word => unsafe {
                order.less(item(self.keys, first.position), item(self.keys, second.position))
            },
            _ => first.word < second.word,
        }
    }

    #[inline]
    pub(super) fn precedes(&self, first: Entry<E::Word>, second: Entry<E::Word>) -> bool {
        let is_earlier = first.position < second.position;
        if self.tie_breaker.is_none() {
            // Without a branch, which a heap would mispredict.
            return (first.word < second.word) | ((first.word == second.word) & is_earlier);
        }
        if is_earlier { !self.less(second, first) } else { self.less(first, second) }
    }

    /// The positions of `keys` in order, if they are so few that ranking each is fastest.
    #[inline]
    pub(super) fn sort_few(&self, keys: Range<usize>) -> Option<impl Iterator<Item = usize>> {
        if keys.len() > LONGEST_RANKED || self.tie_breaker.is_some() {
            return None;
        }
        let mut words = [!E::Word::ZERO; LONGEST_RANKED];
        words.iter_mut().zip(keys.clone()).for_each(|(word, at)| *word = self.entry(at).word);
        let mut sorted = [0u8; LONGEST_RANKED];
        vectorised(
            #[inline(always)]
            || for_each_rank(&words, keys.len(), |index, rank| sorted[rank] = index as u8),
        );
        Some(sorted.into_iter().take(keys.len()).map(move |index| keys.start + usize::from(index)))
    }

    /// Finds the first strip of `rest` with keys that precede `bound`, and leaves `rest` after it.
    pub(super) fn next_before(
        &self,
        bound: Entry<E::Word>,
        rest: &mut Range<usize>,
    ) -> Option<SetBits> {
        while rest.start < rest.end {
            let is_earlier = rest.start < bound.position;
            let end = if is_earlier { rest.end.min(bound.position) } else { rest.end };
            // A key that equals the bound precedes it only from an earlier position.
            let limit = if is_earlier || self.tie_breaker.is_some() {
                bound.word
            } else if bound.word > E::Word::ZERO {
                bound.word.wrapping_sub(E::Word::truncate(1))
            } else {
                rest.start = rest.end;
                break;
            };
            let mut marks = self.first_strip_within(limit, rest.start..end);
            rest.start = end.min(marks.start + STRIP);
            if self.tie_breaker.is_some() {
                for position in marks.clone() {
                    let follows = !self.precedes(self.entry(position), bound);
                    marks.bits ^= u64::from(follows) << (position - marks.start);
                }
            }
            if marks.bits != 0 {
                return Some(marks);
            }
        }
        None
    }

    /// Marks the words of at most `limit` in the first strip that has any, or else in the last one.
    /// `range` is not empty.
    fn first_strip_within(&self, limit: E::Word, range: Range<usize>) -> SetBits {
        assert!(range.end <= self.keys.len);
        let Some((column, encoder)) = self.leading else {
            return SetBits { start: range.start, bits: !0 >> (STRIP - range.len().min(STRIP)) };
        };
        if column.stride() > size_of::<E::Word>() {
            // SAFETY: the keys are live, and have every position of the range.
            return first_strip(range, move |at| unsafe { encoder.key_at(column, at) } <= limit);
        }
        let words = column.array.pointer.cast::<E::Word>();
        // SAFETY: the keys have every position of the range, and each is nothing but a word.
        let passes = move |at| encoder.encode(unsafe { words.add(at).read_unaligned() }) <= limit;
        vectorised(
            #[inline(always)]
            move || first_strip(range, passes),
        )
    }
}

#[inline(always)]
fn first_strip(range: Range<usize>, passes: impl Fn(usize) -> bool) -> SetBits {
    let Range { mut start, end } = range;
    while end - start > STRIP {
        let mut any = false;
        for index in 0..STRIP {
            any |= passes(start + index);
        }
        if any {
            break;
        }
        start += STRIP;
    }
    let mut flags = [false; STRIP];
    for (index, flag) in flags[..STRIP.min(end - start)].iter_mut().enumerate() {
        *flag = passes(start + index);
    }
    SetBits { start, bits: pack_flags(&flags) }
}
