//! Decides which bucket of a partition each key goes to.
//!
//! For evenly spread keys, the bucket is the leading digit. If a sample shows that a few buckets
//! would get most keys, as with the exponents of floats, a [`BucketTable`] splits them finer.

use super::digit::Digit;
use super::encoded::EncodedKeys;
use super::survey::VaryingBits;
use crate::base::processor::{CACHE_LINE, prefetch, vectorised};
use crate::host::key::{Encoder, RadixWord};
use std::ops::Range;

/// With more buckets, the lines and pages being written no longer stay in cache.
pub(super) const DIGIT_BITS: u32 = 10;
pub(super) const MAX_BUCKETS: usize = 1 << DIGIT_BITS;
pub(super) type Bucket = u16;

/// Keys are classified this many at a time: enough to vectorise, and few enough to prefetch.
const STRIP: usize = 128;

/// The bits that pick a cell: as many as an `f64`'s sign and exponent, below which keys are even.
const CELL_BITS: u32 = 12;
/// The bits of a cell and of a place within it. One cell can so be split into all the buckets.
const PLACE_BITS: u32 = CELL_BITS + DIGIT_BITS;
/// No bucket has more cells, so each level narrows the range of keys even if the sample misleads.
const MOST_MERGED_CELLS: usize = 64;
/// A few keys for each bucket.
const MOST_SAMPLED: usize = 4 * MAX_BUCKETS;
/// Keeps the sample's time to a small part of the partition's.
const ITEMS_PER_SAMPLE: usize = 128;
/// Enough keys to find one that makes up a tenth of all.
const SAMPLED_FOR_PIVOT: usize = 64;

/// A greater key never goes to an earlier bucket.
#[expect(clippy::large_enum_variant, reason = "a sort allocates nothing")]
pub(super) enum Buckets<W> {
    Digit(Digit<W>),
    Table(BucketTable<W>),
}

/// Cuts the range of the keys into equal cells, and merges or splits those into buckets.
pub(super) struct BucketTable<W> {
    locator: Locator<W>,
    cells: [Cell; 1 << CELL_BITS],
}

/// The arithmetic of a look-up. It is apart from reading the cells, which does not vectorise.
#[derive(Clone, Copy)]
struct Locator<W> {
    digit: Digit<W>,
    /// Widens a digit of fewer than [`PLACE_BITS`].
    scale: u32,
    /// The commonest key. It gets a bucket to itself, which needs no more sorting.
    pivot: W,
}

/// The low 16 bits hold the cell's first bucket. The high 16 hold the number of buckets that it is
/// split into, or 0 if it shares the first with other cells.
#[derive(Clone, Copy, Default)]
struct Cell(u32);

impl Cell {
    fn new(first: usize, buckets: usize) -> Self {
        Self((buckets << Bucket::BITS | first) as u32)
    }

    #[inline(always)]
    fn bucket_at(self, location: u32) -> Bucket {
        let within = (location % (1 << DIGIT_BITS) * (self.0 >> Bucket::BITS)) >> DIGIT_BITS;
        (self.0 + within + (location >> PLACE_BITS)) as Bucket
    }
}

impl<W: RadixWord> Locator<W> {
    /// The low [`PLACE_BITS`] hold the key's place. Above them is 0, 1 or 2, for a key that is less
    /// than the pivot, equal to it or greater.
    #[inline(always)]
    fn locate(self, key: W) -> u32 {
        let past_pivot = u32::from(key >= self.pivot) + u32::from(key > self.pivot);
        (self.digit.of(key) as u32) << self.scale | past_pivot << PLACE_BITS
    }
}

fn cell_at(location: u32) -> usize {
    (location >> DIGIT_BITS) as usize % (1 << CELL_BITS)
}

impl<W: RadixWord> BucketTable<W> {
    fn new(sample: &[W], varying: &VaryingBits<W>) -> Self {
        let (end, bits) = (varying.range.end, PLACE_BITS.min(varying.range.len() as u32));
        let digit = Digit::new(varying.base, end - bits..end);
        let locator = Locator { digit, scale: PLACE_BITS - bits, pivot: commonest(sample) };
        let mut counts = [0u16; 1 << CELL_BITS];
        for &key in sample.iter().filter(|&&key| key != locator.pivot) {
            counts[cell_at(locator.locate(key))] += 1;
        }
        let mut table = Self { locator, cells: [Cell::default(); _] };
        let mut quota = sample.len() / MAX_BUCKETS + 1;
        // The pivot cuts one bucket into three.
        while table.assign(&counts, quota) > MAX_BUCKETS - 2 {
            quota += quota.div_ceil(4);
        }
        table
    }

    /// Gives each bucket about `quota` of the sampled keys. Returns how many buckets that takes.
    fn assign(&mut self, counts: &[u16], quota: usize) -> usize {
        let (mut assigned, mut room) = (0, 0);
        for (index, (cell, &count)) in self.cells.iter_mut().zip(counts).enumerate() {
            let count = usize::from(count);
            if count > room || room == 0 || index.is_multiple_of(MOST_MERGED_CELLS) {
                let buckets = count.div_ceil(quota).max(1);
                *cell = Cell::new(assigned, buckets);
                (assigned, room) = (assigned + buckets, quota);
            } else {
                *cell = Cell::new(assigned - 1, 0);
            }
            room = room.saturating_sub(count);
        }
        assigned
    }

    fn of(&self, key: W) -> usize {
        let location = self.locator.locate(key);
        self.cells[cell_at(location)].bucket_at(location).into()
    }
}

fn commonest<W: RadixWord>(sample: &[W]) -> W {
    let step = sample.len() / SAMPLED_FOR_PIVOT;
    let mut keys: [W; SAMPLED_FOR_PIVOT] = std::array::from_fn(|index| sample[index * step]);
    keys.sort_unstable();
    keys.chunk_by(W::eq).max_by_key(|run| run.len()).map_or(W::ZERO, |run| run[0])
}

/// How many of the sampled keys share their bucket with more than `limit`.
fn crowded(buckets: impl Iterator<Item = usize>, limit: usize) -> usize {
    let mut counts = [0u16; MAX_BUCKETS];
    buckets.for_each(|bucket| counts[bucket] += 1);
    counts.into_iter().map(usize::from).filter(|&count| count > limit).sum()
}

impl<E: Encoder> EncodedKeys<'_, E> {
    /// `digit` is the leading one of the `varying` bits. A bucket of more than `longest_cached`
    /// keys needs another partition.
    #[inline(never)]
    pub(super) fn choose_buckets(
        self,
        longest_cached: usize,
        varying: &VaryingBits<E::Word>,
        digit: Digit<E::Word>,
    ) -> Buckets<E::Word> {
        if varying.range.len() <= DIGIT_BITS as usize {
            return Buckets::Digit(digit);
        }
        let mut sample = [E::Word::ZERO; MOST_SAMPLED];
        let sample = &mut sample[..MOST_SAMPLED.min(self.len() / ITEMS_PER_SAMPLE)];
        let stride = self.len() / sample.len();
        for (index, key) in sample.iter_mut().enumerate() {
            // A fixed place in each stride would see one phase of periodic keys.
            let jitter = (index.wrapping_mul(0x9e37_79b9) >> 8) % stride;
            *key = self.at(index * stride + jitter);
        }
        // A bucket is crowded if it needs another partition, and is far larger than the mean.
        let limit = (longest_cached / stride).max(4 * sample.len() / MAX_BUCKETS);
        // The look-ups cost about as much as partitioning a fifth of the keys again.
        let price = sample.len() / 5;
        let by_digit = crowded(sample.iter().map(|&key| digit.of(key)), limit);
        if by_digit > price {
            let table = BucketTable::new(sample, varying);
            let others = sample.iter().filter(|&&key| key != table.locator.pivot);
            if by_digit > price + crowded(others.map(|&key| table.of(key)), limit) {
                return Buckets::Table(table);
            }
        }
        Buckets::Digit(digit)
    }

    /// Visits `range` a strip at a time, with the strip's first index and the bucket of each key.
    #[inline]
    pub(super) fn for_each_strip(
        self,
        range: Range<usize>,
        buckets: &Buckets<E::Word>,
        mut visit: impl FnMut(usize, &[Bucket]),
    ) {
        let mut strip = [0; STRIP];
        for start in range.clone().step_by(STRIP) {
            let keys = self.slice(start..range.end.min(start + STRIP));
            // Strips are read in bursts, which the hardware prefetcher falls behind.
            let ahead = keys.scalars.as_ptr().wrapping_add(2 * STRIP).cast::<u8>();
            for offset in (0..STRIP * size_of::<E::Word>()).step_by(CACHE_LINE) {
                prefetch(ahead.wrapping_add(offset));
            }
            let strip = &mut strip[..keys.len()];
            keys.classify(buckets, strip);
            visit(start, strip);
        }
    }

    /// Writes the bucket of each key. There are at most a [`STRIP`] of them.
    // A loop of its own, since unlike counting and moving it vectorises.
    #[inline(never)]
    fn classify(self, buckets: &Buckets<E::Word>, output: &mut [Bucket]) {
        match buckets {
            &Buckets::Digit(digit) => self.map_into(output, move |key| digit.of(key) as Bucket),
            Buckets::Table(table) => {
                let (locator, locations) = (table.locator, &mut [0; STRIP][..output.len()]);
                self.map_into(locations, move |key| locator.locate(key));
                let cells = &mut [Cell::default(); STRIP][..output.len()];
                for (cell, &location) in cells.iter_mut().zip(&*locations) {
                    *cell = table.cells[cell_at(location)];
                }
                let found = output.iter_mut().zip(cells.iter().zip(&*locations));
                vectorised(move || {
                    found.for_each(|(slot, (cell, &at))| *slot = cell.bucket_at(at))
                });
            }
        }
    }

    #[inline(always)]
    fn map_into<T>(self, slots: &mut [T], map: impl Fn(E::Word) -> T) {
        let pairs = slots.iter_mut().zip(self.iter());
        vectorised(move || pairs.for_each(|(slot, key)| *slot = map(key)));
    }
}
