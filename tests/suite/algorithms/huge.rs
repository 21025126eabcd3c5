//! More than 2^32 items.

use crate::harness::Suite;
use thrustle::*;

pub(super) fn register(suite: &mut Suite) {
    on!(suite.gpu_taking(13): positions_past_32_bits);
}

const LEN: usize = (1 << 32) + 12_345;
const TAIL: usize = 100;

fn positions_past_32_bits(gpu: &mut Gpu) {
    let (order, is_one) = (&Sort::ascending(), &device_fn!(|key: &u8| *key == 1));
    let [keys, output] = &mut [LEN, LEN + 1].map(|len| gpu.zeros::<u8>(len).unwrap());
    fill(gpu, keys, 1).unwrap();
    fill(gpu, &mut keys.slice_mut(..TAIL), 3).unwrap();
    reverse(gpu, keys).unwrap();
    assert!(is_sorted(gpu, keys, order).unwrap());
    assert_eq!(max_element(gpu, keys, order).unwrap(), Some(LEN - TAIL));
    assert_eq!(count_if(gpu, keys, is_one).unwrap(), LEN - TAIL);
    assert_eq!(copy_if(gpu, keys, output, is_one).unwrap(), LEN - TAIL);
    assert_eq!(min_element(gpu, output, order).unwrap(), Some(LEN - TAIL));

    let (two, position) = (&gpu.upload(&[2]).unwrap(), &mut gpu.zeros::<usize>(1).unwrap());
    lower_bound(gpu, keys, two, position, order).unwrap();
    assert_eq!(gpu.download(position).unwrap(), [LEN - TAIL]);
    merge(gpu, keys, two, output, order).unwrap();
    assert_eq!(gpu.download(&output.slice(LEN - TAIL - 1..LEN - TAIL + 2)).unwrap(), [1, 2, 3]);

    transform(gpu, keys, output, &device_fn!(|key: &u8| 4 - key)).unwrap();
    assert_eq!(stable_partition(gpu, output, is_one).unwrap(), TAIL);
    assert!(is_sorted(gpu, output, order).unwrap());
}
