//! Bad arguments, which are refused before any write.

use crate::harness::Suite;
use thrustle::*;

pub(super) fn register(suite: &mut Suite) {
    on_both!(suite: short_outputs, mismatched_inputs, orders_with_no_meaning, scratch_is_measured, scratch_holds_for_shorter_arrays, scratch_holds_for_any_offsets, too_many_keys);
    on_both!(suite: endless_keys_of_no_size);
}

fn short_outputs(e: &mut impl Executor) {
    let (input, order) = (&e.upload(&[1u32, 1, 2, 3]).unwrap(), &Sort::ascending());
    let [short, long] = &mut [2, 8].map(|len| e.upload(&vec![9u32; len]).unwrap());
    let add = &device_fn!(|a: &u32, b: &u32| a + b);
    assert_refused!(copy(e, input, short), LengthMismatch, "`output` has 2", "pass 4");
    assert_refused!(transform(e, input, short, &device_fn!(|a: &u32| a + 1)), LengthMismatch);
    assert_refused!(transform_binary(e, input, input, short, add), LengthMismatch);
    assert_refused!(inclusive_scan(e, input, short, Sum), LengthMismatch);
    assert_refused!(exclusive_scan_by_key(e, input, input, short, order, 0, Sum), LengthMismatch);
    assert_refused!(lower_bound(e, input, input, short, order), LengthMismatch, "positions");
    assert_refused!(merge(e, input, input, short, order), LengthMismatch, "pass 8");
    assert_refused!(
        merge_by_key(e, input, input, input, input, long, short, order),
        LengthMismatch
    );
    assert_refused!(top_k(e, input, long, short, order, 3), LengthMismatch, "positions", "pass 3");
    let in_pairs = &Sort::ascending().segments(Segments::uniform(2));
    assert_refused!(top_k(e, input, short, long, in_pairs, 2), LengthMismatch, "pass 4");
    assert_refused!(top_k(e, input, short, long, in_pairs, usize::MAX), TooLarge);
    // Only the data shows how much these need.
    let is_small = &device_fn!(|a: &u32| *a < 3);
    assert_refused!(copy_if(e, input, short, is_small), LengthMismatch, "pass 3");
    for order in [order, &Sort::ascending().bits(0..8)] {
        let reduced = reduce_by_key(e, input, input, long, short, order, Sum);
        assert_refused!(reduced, LengthMismatch, "output_values", "pass 3");
        assert_refused!(run_length_encode(e, input, short, long, order), LengthMismatch, "keys");
    }
    assert_eq!([e.download(short).unwrap(), e.download(long).unwrap()].concat(), [9; 10]);
}

fn mismatched_inputs(e: &mut impl Executor) {
    let [two, three, x, y] = &mut [2, 3, 9, 9].map(|len| e.upload(&vec![9u32; len]).unwrap());
    let (order, add) = (&Sort::ascending(), &device_fn!(|a: &u32, b: &u32| a + b));
    assert_refused!(transform_binary(e, two, three, x, add), LengthMismatch, "second");
    assert_refused!(inclusive_scan_by_key(e, two, three, x, order, Sum), LengthMismatch, "values");
    assert_refused!(reduce_by_key(e, two, three, x, y, order, Sum), LengthMismatch, "values");
    assert_refused!(unique_by_key(e, two, three, order), LengthMismatch, "values");
    let merged = merge_by_key(e, two, two, two, three, x, y, order);
    assert_refused!(merged, LengthMismatch, "second_values");
}

fn orders_with_no_meaning(e: &mut impl Executor) {
    let [keys, output] = &mut [4, 8].map(|len| e.zeros::<u32>(len).unwrap());
    let segmented = &Sort::ascending().segments(Segments::uniform(2));
    assert_refused!(min_element(e, keys, segmented), InvalidArgument, "segments");
    assert_refused!(unique(e, keys, segmented), InvalidArgument, "segments");
    assert_refused!(upper_bound(e, keys, keys, output, segmented), InvalidArgument, "segments");
    assert_refused!(merge(e, keys, keys, output, segmented), InvalidArgument, "segments");
    assert_refused!(is_sorted(e, keys, &Sort::ascending().bits(0..33)), InvalidArgument, "bits");

    let pairs = &e.zeros::<[u8; 2]>(3).unwrap();
    let by_fields = |count| Sort::by_fields(vec![field!([u8; 2], [1]); count]);
    assert!(is_sorted(e, pairs, &by_fields(32)).unwrap());
    assert_refused!(is_sorted(e, pairs, &by_fields(33)), TooLarge, "fields", "32");
}

fn scratch_is_measured(e: &mut impl Executor) {
    let (keys, order) = (&mut e.upload(&[1u32, 1, 2]).unwrap(), &Sort::ascending());
    assert_eq!(scratch_bytes(e, |e| reverse(e, keys)).unwrap(), 0);
    let needed = scratch_bytes(e, |e| unique(e, keys, order)).unwrap();
    let bytes = e.zeros(needed - 1).unwrap();
    e.replace_scratch(Scratch::fixed(bytes));
    assert_eq!(scratch_bytes(e, |e| unique(e, keys, order)).unwrap(), needed);
    assert_refused!(unique(e, keys, order), ScratchTooSmall, &needed.to_string());
    assert_eq!(e.download(keys).unwrap(), [1, 1, 2]);
}

fn scratch_holds_for_shorter_arrays(e: &mut impl Executor) {
    let [input, x, y] = &mut [(); 3].map(|()| e.zeros::<f32>(3_000_000).unwrap());
    let positions = &mut e.zeros::<u32>(3_000_000).unwrap();
    let order = &Sort::descending();
    let in_rows = |length| Sort::descending().segments(Segments::uniform(length));
    let mut longer = [usize::MAX; 7];
    for len in [3_000_000, 1_000_000, 70_000, 9000, 2000, 300, 1] {
        let input = &input.slice(..len);
        let needed = [
            scratch_bytes(e, |e| reduce(e, input, 0.0, Sum)),
            scratch_bytes(e, |e| reduce_by_key(e, input, input, x, y, order, Max)),
            scratch_bytes(e, |e| merge(e, input, &input.slice(..0), x, order)),
            scratch_bytes(e, |e| top_k(e, input, x, positions, order, 20_000)),
            scratch_bytes(e, |e| top_k(e, input, x, positions, order, 100)),
            scratch_bytes(e, |e| top_k(e, input, x, positions, &in_rows(40_000), 9000)),
            scratch_bytes(e, |e| top_k(e, input, x, positions, &in_rows(100), 5)),
        ]
        .map(Result::unwrap);
        assert!(needed.iter().zip(&longer).all(|(own, longer)| own <= longer), "{len}: {needed:?}");
        longer = needed;
    }
}

fn scratch_holds_for_any_offsets(e: &mut impl Executor) {
    let keys = &e.upload(&Vec::from_iter(0..6000u32)).unwrap();
    let [top, positions] = &mut [(); 2].map(|()| e.zeros::<u32>(3).unwrap());
    let needed = [[0u32, 2000, 4000, 6000], [0, 1, 2, 6000]].map(|offsets| {
        let listed = e.upload(&offsets).unwrap();
        let order = &Sort::ascending().segments(Segments::from_offsets(e, &listed).unwrap());
        top_k(e, keys, top, positions, order, 1).unwrap();
        assert_eq!(e.download(top).unwrap(), offsets[..3]);
        scratch_bytes(e, |e| top_k(e, keys, top, positions, order, 1)).unwrap()
    });
    assert_eq!(needed[0], needed[1]);
}

/// Items of no size reach each limit without any memory.
fn too_many_keys(e: &mut impl Executor) {
    let [keys, top] = &mut [(1 << 32) + 1, 1].map(|len| e.zeros::<()>(len).unwrap());
    let (positions, order) = (&mut e.zeros::<u32>(1).unwrap(), &Sort::by_fields([]));
    assert_refused!(top_k(e, keys, top, positions, order, 1), TooLarge, "wider index");
    assert_refused!(lower_bound(e, keys, top, positions, order), TooLarge, "wider index");
}

/// Each call must answer or refuse at once.
fn endless_keys_of_no_size(e: &mut impl Executor) {
    let [keys, output] = &mut [(); 2].map(|()| e.zeros::<()>(usize::MAX).unwrap());
    let (none, position) = (&e.zeros::<()>(0).unwrap(), &mut e.zeros::<u64>(1).unwrap());
    for order in &[Sort::by_fields([]), Sort::by(device_fn!(|_a: &(), _b: &()| false))] {
        assert!(is_sorted(e, keys, order).unwrap());
        assert_eq!(min_element(e, keys, order).unwrap(), Some(0));
        assert_eq!(max_element(e, keys, order).unwrap(), Some(0));
        merge(e, keys, none, output, order).unwrap();
        upper_bound(e, keys, &keys.slice(..1), position, order).unwrap();
        assert_eq!(e.download(position).unwrap(), [u64::MAX]);
        order.pairs(e, keys, output).unwrap();
    }
    let always = &device_fn!(|_item: &()| true);
    assert_refused!(count_if(e, keys, always), TooLarge);
    assert_refused!(copy_if(e, keys, output, always), TooLarge);
    assert_refused!(stable_partition(e, keys, always), TooLarge);
}
