//! Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3"
//! (SC 2011).

use thrustle_macros::device;

/// The 64 random bits at `index` in the stream of `seed`, in a [`device_fn!`](crate::device_fn) or
/// on the CPU. It has no state, so items can draw in any order and on any executor.
///
/// ```
/// // Uniform in [0, 1): an `f32` has 24 digits.
/// let uniform = (thrustle::random(7, 0) >> 40) as f32 / 16_777_216.0;
/// assert!((0.0..1.0).contains(&uniform));
/// ```
///
/// It is the first two words of Philox4x32-10, with `seed` as the key and `index` as the low half
/// of the counter. It is not for secrets.
#[device(crate = crate)]
pub fn random(seed: u64, index: u64) -> u64 {
    let counter = [index as u32, (index >> 32) as u32, 0, 0];
    let [low, high, _, _] = philox(counter, [seed as u32, (seed >> 32) as u32]);
    u64::from(high) << 32 | u64::from(low)
}

#[device(crate = crate)]
fn philox(mut counter: [u32; 4], mut key: [u32; 2]) -> [u32; 4] {
    for _ in 0..10 {
        let first = u64::from(counter[0]) * 0xd251_1f53;
        let second = u64::from(counter[2]) * 0xcd9e_8d57;
        counter = [
            (second >> 32) as u32 ^ counter[1] ^ key[0],
            second as u32,
            (first >> 32) as u32 ^ counter[3] ^ key[1],
            first as u32,
        ];
        key = [key[0] + 0x9e37_79b9, key[1] + 0xbb67_ae85];
    }
    counter
}

#[cfg(test)]
mod tests {
    use super::{philox, random};

    /// From `kat_vectors` in the authors' Random123 library.
    #[test]
    fn philox_gives_the_published_answers() {
        assert_eq!(philox([0; 4], [0; 2]), [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]);
        assert_eq!(philox([!0; 4], [!0; 2]), [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd]);
        assert_eq!(
            philox([0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344], [0xa4093822, 0x299f31d0]),
            [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1]
        );
    }

    #[test]
    fn the_seed_is_the_key_and_the_index_is_the_counter() {
        assert_eq!(random(0, 0), 0xe169c58d_6627e8d5);
        let [low, high, ..] = philox([3, 4, 0, 0], [1, 2]).map(u64::from);
        assert_eq!(random(2 << 32 | 1, 4 << 32 | 3), high << 32 | low);
    }
}
