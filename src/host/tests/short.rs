//! Inputs that are short enough for Miri, which scripts/check-miri.sh runs. Under Miri, blocks and
//! the cache are small too, so these lengths reach the partition and span several blocks.

use super::columns::{SCALARS, check_records};
use super::comparators::check_by_first_byte;
use super::seeded;
use crate::base::HasScalar;
use crate::{Host, Sort, field};
use bytemuck::{Pod, Zeroable};

#[test]
fn radix_sorts() {
    for (seed, scalar) in SCALARS.into_iter().enumerate() {
        check_records(&mut seeded(seed), &[scalar], 0, [3, 20, 70][seed % 3]);
    }
    check_records(&mut seeded(0), &[u8::SCALAR, u64::SCALAR, f32::SCALAR], 1, 60);
}

#[test]
fn a_partition_of_unaligned_keys() {
    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(C, packed)]
    struct Key(u32);
    let mut bytes = [0u8; 1 + 4 * 520];
    let skipped = usize::from(bytes.as_ptr().addr().is_multiple_of(2));
    let keys: &mut [Key] = bytemuck::cast_slice_mut(&mut bytes[skipped..][..4 * 520]);
    let mut values: Vec<u32> = (0..520).map(|at| at * 7919 % 520 * 3).collect();
    keys.iter_mut().zip(&values).for_each(|(key, &value)| *key = Key(value));
    Sort::by_fields([field!(Key, 0)]).pairs(&mut Host::new(), keys, &mut values).unwrap();
    assert!(values.into_iter().eq((0..520).map(|at| at * 3)));
}

#[test]
fn reversed_keys_with_ties() {
    let mut keys: Vec<u16> = (0..60).rev().map(|at| at / 2).collect();
    let mut values: Vec<u64> = (0..60).collect();
    crate::sort_by_key(&mut Host::new(), &mut keys, &mut values).unwrap();
    assert!(values.into_iter().eq((0..60).rev().map(|at| at ^ 1)));
}

#[test]
fn merge_sorts() {
    check_by_first_byte::<13>(0..3, 70);
    check_by_first_byte::<200>(0..2, 9);
}

#[cfg(feature = "algorithms")]
mod primitives {
    use crate::*;

    const LEN: usize = 530;

    /// Ascending runs of three equal keys.
    fn keys() -> Vec<u32> {
        (0..LEN as u32).map(|at| at / 3).collect()
    }

    #[test]
    fn folds() {
        let (host, order, ones) = (&mut Host::new(), Sort::ascending(), [1f32; LEN]);
        let (mut groups, mut sums) = ([0; LEN], [0.0; LEN]);
        assert_eq!(reduce(host, &ones, 0.0, Sum).unwrap(), LEN as f32);
        inclusive_scan(host, &ones, &mut sums, Sum).unwrap();
        assert_eq!(sums[LEN - 1], LEN as f32);
        let runs = reduce_by_key(host, &keys(), &ones, &mut groups, &mut sums, &order, Sum);
        assert_eq!((runs.unwrap(), groups[9], sums[9]), (LEN.div_ceil(3), 9, 3.0));
        exclusive_scan_by_key(host, &keys()[..9], &[1; 9], &mut groups[..9], &order, 0, Sum)
            .unwrap();
        assert_eq!(groups[..5], [0, 1, 2, 0, 1]);
    }

    #[test]
    fn selections() {
        let (host, mut keys) = (&mut Host::new(), keys());
        for k in [2, 40] {
            let (mut best, mut positions) = (vec![0; k], vec![0u32; k]);
            top_k(host, &keys, &mut best, &mut positions, &Sort::ascending(), k).unwrap();
            assert!(positions.into_iter().eq(0..k as u32));
        }
        assert_eq!(unique(host, &mut keys, &Sort::ascending()).unwrap(), LEN.div_ceil(3));
        // It has no literal, since `device_fn!` reads those through inline assembly.
        let exceeds_two = device_fn!(|key: &u32| *key * *key > *key + *key);
        assert_eq!(stable_partition(host, &mut keys[..5], &exceeds_two).unwrap(), 2);
        assert_eq!(keys[..5], [3, 4, 0, 1, 2]);
        let extremes = minmax_element(host, &keys[..5], &Sort::ascending());
        assert_eq!(extremes.unwrap(), Some((2, 1)));
    }

    #[test]
    fn sorted_inputs() {
        let (host, order, keys) = (&mut Host::new(), Sort::ascending(), keys());
        let mut output = [0; LEN];
        assert_eq!(set_union(host, &keys[..500], &keys[..20], &mut output, &order).unwrap(), 500);
        merge(host, &keys[..4], &keys[..4], &mut output[..8], &order).unwrap();
        assert_eq!(output[..8], [0, 0, 0, 0, 0, 0, 1, 1]);
        lower_bound(host, &keys, &[2, 999], &mut output[..2], &order).unwrap();
        assert_eq!(output[..2], [6, LEN as u32]);
    }

    #[test]
    fn scatters() {
        let (host, mut counts) = (&mut Host::new(), [0u32; 3]);
        scatter_reduce(host, &[1, 2, 4], &[2u32, 0, 2], &mut counts, Sum).unwrap();
        reverse(host, &mut counts).unwrap();
        assert_eq!(counts, [5, 0, 2]);
        expand(host, &[0u32, 2, 2, 3], &mut (&mut counts, &mut lazy::discard())).unwrap();
        assert_eq!(counts, [0, 0, 2]);
    }
}
