//! More than 2^32 items.

use crate::harness::Suite;
use thrustle::*;

pub(super) fn register(suite: &mut Suite) {
    on!(suite.gpu_taking(13): positions_past_32_bits);
    on!(suite.gpu_taking(9): runs_past_31_bits, top_of_more_than_32_bits);
    on!(suite.host_on_request: runs_past_31_bits, top_of_more_than_32_bits);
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

fn runs_past_31_bits(e: &mut impl Executor) {
    let (order, mut keys) = (&Sort::ascending(), e.zeros::<u8>(LEN).unwrap());
    fill(e, &mut keys.slice_mut((1 << 31) - 5..), 7).unwrap();
    let (firsts, lengths) = (&mut e.zeros(2).unwrap(), &mut e.zeros::<i32>(2).unwrap());
    assert_eq!(run_length_encode(e, &keys.slice(..1 << 31), firsts, lengths, order).unwrap(), 2);
    assert_eq!(e.download(firsts).unwrap(), [0, 7]);
    assert_eq!(e.download(lengths).unwrap(), [2_147_483_643, 5]);
    assert_refused!(run_length_encode(e, &keys, firsts, lengths, order), TooLarge, "wider type");

    let (positions, lasts) = (&lazy::counting(0..LEN), &mut e.zeros(2).unwrap());
    assert_eq!(reduce_by_key(e, &keys, positions, firsts, lasts, order, Max).unwrap(), 2);
    assert_eq!(e.download(lasts).unwrap(), [(1 << 31) - 6, LEN - 1]);
    reduce_segments(e, positions, lasts, Segments::uniform(1 << 32), usize::MAX, Min).unwrap();
    assert_eq!(e.download(lasts).unwrap(), [0, 1 << 32]);
    let (ones, mut places) = (&lazy::constant(1u8, LEN), e.zeros(LEN).unwrap());
    inclusive_scan_by_key(e, &keys, ones, &mut places, order, Sum).unwrap();
    assert_eq!(e.download(&places.slice(LEN - 1..)).unwrap(), [((12_345 + 5) % 256) as u8]);
    drop(places);
    assert_eq!(unique(e, &mut keys, order).unwrap(), 2);
}

fn top_of_more_than_32_bits(e: &mut impl Executor) {
    let mut keys = e.zeros::<u8>(LEN).unwrap();
    fill(e, &mut keys.slice_mut(LEN - 2..), 9).unwrap();
    let (top, positions) = (&mut e.zeros(3).unwrap(), &mut e.zeros::<usize>(3).unwrap());
    // More than 2^32 keys tie for the last place.
    top_k(e, &keys, top, positions, &Sort::descending(), 3).unwrap();
    assert_eq!(e.download(top).unwrap(), [9, 9, 0]);
    assert_eq!(e.download(positions).unwrap(), [LEN - 2, LEN - 1, 0]);
}
