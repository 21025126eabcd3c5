//! Bit masks and hashing.

/// The positions whose bits are set, in ascending order. Bit `i` stands for position `start + i`.
#[derive(Clone)]
pub(super) struct SetBits {
    pub(super) start: usize,
    pub(super) bits: u64,
}

impl Iterator for SetBits {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let lowest = self.bits.trailing_zeros() as usize;
        self.bits &= self.bits.checked_sub(1)?;
        Some(self.start + lowest)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let count = self.bits.count_ones() as usize;
        (count, Some(count))
    }
}

impl ExactSizeIterator for SetBits {}

/// The first flag becomes the lowest bit.
#[inline(always)]
pub(super) fn pack_flags(flags: &[bool; 64]) -> u64 {
    // The product gathers the lowest bit of each byte in the top byte.
    let byte = |flags: &[bool; 8]| {
        u64::from_le_bytes(flags.map(u8::from)).wrapping_mul(0x0102_0408_1020_4080) >> 56
    };
    flags.as_chunks().0.iter().rfold(0, |word, flags| word << 8 | byte(flags))
}

/// Hashes `number` to an index below `len`.
#[inline]
pub(super) fn hash_below(number: u64, len: usize) -> usize {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let product = number.wrapping_mul(GOLDEN_RATIO);
    let hash = (product ^ product >> 32).wrapping_mul(GOLDEN_RATIO);
    ((u128::from(hash) * len as u128) >> u64::BITS) as usize
}
