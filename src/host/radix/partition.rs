//! Splits a large piece into buckets by its leading bits, on several threads, and sorts each.

use super::Radix;
use super::buckets::{Bucket, Buckets, DIGIT_BITS, MAX_BUCKETS, STRIP};
use super::combining::{Combiner, CombiningBuffers};
use super::digit::{BATCH, Digit};
use super::survey::VaryingBits;
use crate::base::Carver;
use crate::base::parallel;
use crate::base::processor::{CACHE_LINE, prefetch};
use crate::host::key::Encoder;
use crate::host::lanes::{Lanes, Piece, Side};
use std::mem::MaybeUninit;
use std::ops::Range;

/// The fewest items that get counters of their own, which keeps the table to a quarter of a byte
/// an item.
pub(super) const MIN_CHUNK: usize = 1 << 15;

/// More chunks than threads, so that a slow thread holds up less.
const CHUNKS_PER_THREAD: usize = 4;

/// A piece of this many bytes will have left the cache before its buckets are read.
const LEAST_COMBINED_BYTES: usize = 8 << 20;

/// Each chunk writes part of a block at both ends of each bucket, so combining wants fewer chunks.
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

/// Turns each chunk's counts into its first place in each bucket. `bounds` starts as zeros.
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

/// Moves an item for each of `strip` to the next of its bucket's `places`, which the caller owns.
#[inline(never)]
unsafe fn scatter<K, const PAYLOAD: usize>(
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
        // The processor's own prefetcher cannot follow this many streams.
        output.prefetch_after(place);
    }
}

impl<E: Encoder, const PAYLOAD: usize> Radix<E, PAYLOAD> {
    // Not inlined, so that short pieces do not pay for the bounds on the stack.
    #[inline(never)]
    pub(super) unsafe fn sort_by_partition(
        &self,
        piece: Piece<E::Word, PAYLOAD>,
        varying: VaryingBits<E::Word>,
        finish: Side,
    ) {
        let mut bounds = [0; MAX_BUCKETS + 1];
        // SAFETY: the caller owns the piece, which the partition leaves on its other side.
        unsafe {
            let rest = self.partition(piece, varying, &mut bounds);
            if rest.range.is_empty() {
                piece.at(Side::There).copy_to(finish.other());
            } else {
                self.sort_buckets(piece.at(Side::There), &bounds, &rest, finish.other());
            }
        }
    }

    /// Moves the items across, and writes where each bucket starts and the last one ends. Returns
    /// the bits that may still vary within a bucket, if any.
    // Not inlined, so that the table of buckets is off the stack before the recursion.
    #[inline(never)]
    unsafe fn partition(
        &self,
        piece: Piece<E::Word, PAYLOAD>,
        varying: VaryingBits<E::Word>,
        bounds: &mut [usize],
    ) -> VaryingBits<E::Word> {
        const { assert!(Self::LONGEST_CACHED >= MIN_CHUNK, "a partitioned piece has a row") };
        let Range { start: lowest, end } = varying.range;
        let digit_start = end.saturating_sub(DIGIT_BITS).max(lowest);
        let digit = Digit::new(varying.base, digit_start..end);
        let keys = self.keys(piece.here);
        // SAFETY: the caller owns the piece.
        let buckets =
            &unsafe { keys.choose_buckets(piece.len, Self::LONGEST_CACHED, &varying, digit) };

        let combines = Self::combines(piece);
        let per_thread = if combines { COMBINED_CHUNKS_PER_THREAD } else { CHUNKS_PER_THREAD };
        let chunks = (piece.len / MIN_CHUNK).min(per_thread * parallel::threads());
        let chunk_at = |chunk| piece.part(parallel::share(&(0..piece.len), chunk, chunks));
        let row = |chunk| self.table.row(piece.start, chunk);
        // SAFETY: each chunk has a row of the piece's to itself, written before it is borrowed.
        // The sums give each chunk places of its own in each bucket, earlier chunks first.
        unsafe {
            parallel::for_each(0..chunks, &|chunk| {
                row(chunk).write_bytes(0, 1);
                self.for_each_strip(chunk_at(chunk), buckets, |_, strip| {
                    count(strip, &mut *row(chunk));
                });
            });
            counts_to_places(std::slice::from_raw_parts_mut(row(0), chunks), bounds);
            parallel::for_each(0..chunks, &|chunk| {
                let (part, places) = (chunk_at(chunk), &mut *row(chunk));
                if combines {
                    return self.scatter_combined(part, buckets, places, piece.there);
                }
                self.for_each_strip(part, buckets, |input, strip| {
                    scatter(input, strip, places, piece.there);
                });
            });
        }
        match buckets {
            Buckets::Digit(_) => VaryingBits { range: lowest..digit_start, ..varying },
            Buckets::Table(_) => varying,
        }
    }

    /// Visits the items of `part` in order, a few at a time, with the bucket of each.
    #[inline]
    unsafe fn for_each_strip(
        &self,
        part: Piece<E::Word, PAYLOAD>,
        buckets: &Buckets<E::Word>,
        mut visit: impl FnMut(Lanes<E::Word, PAYLOAD>, &[Bucket]),
    ) {
        let mut strip = [0; STRIP];
        for start in (0..part.len).step_by(STRIP) {
            let (input, strip) = (part.here.skip(start), &mut strip[..STRIP.min(part.len - start)]);
            // Strips are read in bursts, which the processor's own prefetcher falls behind.
            for offset in (0..STRIP * size_of::<E::Word>()).step_by(CACHE_LINE) {
                prefetch(input.key(2 * STRIP).cast::<u8>().wrapping_add(offset));
            }
            // SAFETY: the strip ends within the part.
            unsafe { self.keys(input).classify(buckets, strip) };
            visit(input, strip);
        }
    }

    fn combines(piece: Piece<E::Word, PAYLOAD>) -> bool {
        piece.len * (size_of::<E::Word>() + PAYLOAD) >= LEAST_COMBINED_BYTES
            && Combiner::<_, PAYLOAD>::suits(piece.there.key(0))
            && (PAYLOAD == 0 || Combiner::<_, PAYLOAD>::suits(piece.there.payload(0)))
    }

    /// The caller must own the part and its `places`, in a piece that [`combines`](Self::combines).
    // Not inlined, so that the blocks are on the stack only of a pool's thread, and only once.
    #[inline(never)]
    unsafe fn scatter_combined(
        &self,
        part: Piece<E::Word, PAYLOAD>,
        buckets: &Buckets<E::Word>,
        places: &Counts,
        output: Lanes<E::Word, PAYLOAD>,
    ) {
        let mut blocks = MaybeUninit::<CombiningBuffers>::uninit();
        let blocks = blocks.as_mut_ptr();
        // SAFETY: each combiner has its own lane of the blocks, which outlive it. The places have
        // room for the part's items, as counted.
        unsafe {
            let mut keys = Combiner::<_, PAYLOAD>::new(blocks, 0, output.key(0), places);
            let mut payload = (PAYLOAD > 0)
                .then(|| Combiner::<_, PAYLOAD>::new(blocks, 1, output.payload(0), places));
            self.for_each_strip(part, buckets, |input, strip| {
                keys.push(input.key(0), strip);
                payload.iter_mut().for_each(|payload| payload.push(input.payload(0), strip));
            });
            keys.finish();
            payload.iter().for_each(|payload| payload.finish());
        }
    }

    unsafe fn sort_buckets(
        &self,
        piece: Piece<E::Word, PAYLOAD>,
        bounds: &[usize],
        bits: &VaryingBits<E::Word>,
        finish: Side,
    ) {
        let (items, middle) = (bounds[0]..bounds[bounds.len() - 1], bounds.len() / 2);
        // SAFETY: buckets are disjoint parts of the piece.
        unsafe {
            if bounds.len() == 2 || items.len() <= 1 {
                return self.sort_within(piece.part(items), bits, finish);
            }
            let sort = |bounds| self.sort_buckets(piece, bounds, bits, finish);
            parallel::join(items.len(), || sort(&bounds[..=middle]), || sort(&bounds[middle..]));
        }
    }
}
