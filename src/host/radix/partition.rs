//! Splits a large piece into buckets by its leading bits, on several threads, and sorts each.

use super::buckets::{Bucket, Buckets, DIGIT_BITS, MAX_BUCKETS};
use super::combining::{Combiner, CombiningBuffers};
use super::digit::{BATCH, Digit};
use super::survey::VaryingBits;
use super::{Radix, RadixPiece};
use crate::base::{Carver, parallel};
use crate::host::UNDER_MIRI;
use crate::host::key::Encoder;
use crate::host::lanes::{Lanes, Side};
use std::mem::MaybeUninit;
use std::ops::Range;

/// The fewest items that get counters of their own, which keeps the table to a quarter of a byte
/// an item.
pub(super) const MIN_CHUNK: usize = if UNDER_MIRI { 1 << 8 } else { 1 << 15 };

/// More chunks than threads, so that a slow thread holds up less.
const CHUNKS_PER_THREAD: usize = 4;

/// From this size on, writes are combined: the buckets leave the cache before they are read.
const LEAST_COMBINED_BYTES: usize = 8 << 20;

/// Write-combining wants fewer chunks, since each writes two partial blocks in every bucket.
const COMBINED_CHUNKS_PER_THREAD: usize = 2;

type Counts = [usize; MAX_BUCKETS];

/// Counters in scratch: a row for each [`MIN_CHUNK`] items of the array. Whoever owns a piece owns
/// the `len / MIN_CHUNK` rows from `start / MIN_CHUNK` on, which no piece after it reaches.
#[derive(Clone, Copy)]
pub(in crate::host) struct CountTable(*mut Counts);

// SAFETY: the table is only an address, and threads use rows of their own.
unsafe impl Sync for CountTable {}

impl CountTable {
    pub(in crate::host) fn carve(carver: &mut Carver, len: usize) -> Self {
        Self(carver.take(len / MIN_CHUNK))
    }

    /// The row of a chunk of the piece at `start`.
    fn row(self, start: usize, chunk: usize) -> *mut Counts {
        self.0.wrapping_add(start / MIN_CHUNK + chunk)
    }
}

/// Turns each chunk's counts into its first place in each bucket. `bounds` must be zeros, and gets
/// the start of each bucket and the end of the last.
fn counts_to_places(rows: &mut [Counts], bounds: &mut [usize]) {
    // Row by row, since the other threads wait for this and columns would miss the cache.
    for row in rows.iter_mut() {
        for (count, size) in row.iter_mut().zip(&mut bounds[1..]) {
            *size += std::mem::replace(count, *size);
        }
    }
    for bucket in 1..bounds.len() {
        bounds[bucket] += bounds[bucket - 1];
    }
    for row in rows {
        row.iter_mut().zip(&*bounds).for_each(|(place, start)| *place += start);
    }
}

fn count(strip: &[Bucket], counts: &mut Counts) {
    let mut add = |bucket: Bucket, items| counts[usize::from(bucket) % MAX_BUCKETS] += items;
    let (batches, rest) = strip.as_chunks::<{ 2 * BATCH }>();
    for &batch in batches {
        // Nearly sorted keys would add to one counter over and over, each waiting for the last.
        if batch == [batch[0]; _] {
            add(batch[0], batch.len());
        } else {
            batch.into_iter().for_each(|bucket| add(bucket, 1));
        }
    }
    rest.iter().for_each(|&bucket| add(bucket, 1));
}

/// Moves an item for each of `strip` to the next of its bucket's `places`.
///
/// # Safety
/// `input` must have those items, and the caller must own their places in `output`.
#[inline(never)]
unsafe fn scatter<K: Copy, const PAYLOAD: usize>(
    input: Lanes<K, PAYLOAD>,
    strip: &[Bucket],
    places: &mut Counts,
    output: Lanes<K, PAYLOAD>,
) {
    for (index, &bucket) in strip.iter().enumerate() {
        let next = &mut places[usize::from(bucket) % MAX_BUCKETS];
        let place = std::mem::replace(next, *next + 1);
        // SAFETY: the places have room for the items, as counted.
        unsafe { input.copy_item(index, output, place) };
        // The hardware prefetcher cannot follow this many streams.
        output.prefetch_after(place);
    }
}

impl<E: Encoder, const PAYLOAD: usize> Radix<E, PAYLOAD> {
    // Not inlined, so that short pieces do not pay for the bounds on the stack.
    #[inline(never)]
    pub(super) fn sort_by_partition(
        &self,
        piece: &mut RadixPiece<'_, E::Word, PAYLOAD>,
        varying: VaryingBits<E::Word>,
        finish: Side,
    ) {
        let mut bounds = [0; MAX_BUCKETS + 1];
        let rest = self.partition(piece, varying, &mut bounds);
        let (mut piece, finish) = (piece.at(Side::There), finish.other());
        if rest.range.is_empty() {
            piece.copy_to(finish);
        } else {
            self.sort_buckets(&mut piece, &bounds, &rest, finish);
        }
    }

    /// Moves the items across, and writes where each bucket starts and the last one ends. Returns
    /// the bits that may still vary within a bucket, if any.
    // Not inlined, so that the table of buckets is off the stack before the recursion.
    #[inline(never)]
    fn partition(
        &self,
        piece: &mut RadixPiece<'_, E::Word, PAYLOAD>,
        varying: VaryingBits<E::Word>,
        bounds: &mut [usize],
    ) -> VaryingBits<E::Word> {
        const { assert!(Self::LONGEST_CACHED >= MIN_CHUNK, "a partitioned piece has a row") };
        let Range { start: lowest, end } = varying.range;
        let digit_start = end.saturating_sub(DIGIT_BITS).max(lowest);
        let digit = Digit::new(varying.base, digit_start..end);
        let (keys, [input, output]) = (self.keys(piece), piece.lanes());
        let buckets = &keys.choose_buckets(Self::LONGEST_CACHED, &varying, digit);

        let combines = Self::combines(piece);
        let per_thread = if combines { COMBINED_CHUNKS_PER_THREAD } else { CHUNKS_PER_THREAD };
        let chunks = (piece.len() / MIN_CHUNK).min(per_thread * parallel::threads());
        let chunk_at = |chunk| parallel::share(&(0..piece.len()), chunk, chunks);
        let row = |chunk| self.table.row(piece.range().start, chunk);
        // SAFETY: each chunk has a row of the piece's to itself, written before it is borrowed.
        // The sums give each chunk places of its own in each bucket, earlier chunks first.
        unsafe {
            parallel::for_each(0..chunks, &|chunk| {
                row(chunk).write_bytes(0, 1);
                keys.for_each_strip(chunk_at(chunk), buckets, |_, strip| {
                    count(strip, &mut *row(chunk));
                });
            });
            counts_to_places(std::slice::from_raw_parts_mut(row(0), chunks), bounds);
            parallel::for_each(0..chunks, &|chunk| {
                let (items, places) = (chunk_at(chunk), &mut *row(chunk));
                if combines {
                    return self.scatter_combined(piece, items, buckets, places);
                }
                keys.for_each_strip(items, buckets, |start, strip| {
                    scatter(input.skip(start), strip, places, output);
                });
            });
        }
        match buckets {
            Buckets::Digit(_) => VaryingBits { range: lowest..digit_start, ..varying },
            Buckets::Table(_) => varying,
        }
    }

    fn combines(piece: &RadixPiece<'_, E::Word, PAYLOAD>) -> bool {
        let [_, output] = piece.lanes();
        piece.len() * (size_of::<E::Word>() + PAYLOAD) >= LEAST_COMBINED_BYTES
            && Combiner::<_, PAYLOAD>::suits(output.key(0))
            && (PAYLOAD == 0 || Combiner::<_, PAYLOAD>::suits(output.payload(0)))
    }

    /// As [`scatter`], with write-combining.
    ///
    /// # Safety
    /// The piece must be one that [`combines`](Self::combines), and the caller must own the places
    /// of its `items`.
    // Not inlined, so that the buffers are on the stack only of a pool's thread, and only once.
    #[inline(never)]
    unsafe fn scatter_combined(
        &self,
        piece: &RadixPiece<'_, E::Word, PAYLOAD>,
        items: Range<usize>,
        buckets: &Buckets<E::Word>,
        places: &Counts,
    ) {
        let mut blocks = MaybeUninit::<CombiningBuffers>::uninit();
        let (blocks, [input, output]) = (blocks.as_mut_ptr(), piece.lanes());
        // SAFETY: each combiner has its own lane of the blocks, which outlive it. The places have
        // room for the items, as counted.
        unsafe {
            let mut keys = Combiner::<_, PAYLOAD>::new(blocks, 0, output.key(0), places);
            let mut payload = (PAYLOAD > 0)
                .then(|| Combiner::<_, PAYLOAD>::new(blocks, 1, output.payload(0), places));
            self.keys(piece).for_each_strip(items, buckets, |start, strip| {
                keys.push(input.key(start), strip);
                payload.iter_mut().for_each(|payload| payload.push(input.payload(start), strip));
            });
            keys.finish();
            payload.iter().for_each(|payload| payload.finish());
        }
    }

    /// Sorts each bucket of `piece`, whose first item is at `bounds[0]`.
    fn sort_buckets(
        &self,
        piece: &mut RadixPiece<'_, E::Word, PAYLOAD>,
        bounds: &[usize],
        bits: &VaryingBits<E::Word>,
        finish: Side,
    ) {
        if bounds.len() == 2 || piece.len() <= 1 {
            return self.sort_within(piece, bits, finish);
        }
        let middle = bounds.len() / 2;
        piece.join(
            bounds[middle] - bounds[0],
            |first| self.sort_buckets(first, &bounds[..=middle], bits, finish),
            |second| self.sort_buckets(second, &bounds[middle..], bits, finish),
        );
    }
}
