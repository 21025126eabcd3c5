//! Arrays, views and transfers.

use crate::harness::Suite;
use crate::support::{Guarded, seeded};
use rand::prelude::*;
use std::panic::{AssertUnwindSafe, catch_unwind};
use thrustle::{DoubleBuffer, Error, Executor, Gpu, Slice, SliceMut, sequence, sort, sort_by_key};

pub(crate) fn register(suite: &mut Suite) {
    on_both!(suite:
        uploads_come_back_unchanged,
        zeros_are_zero_in_reused_memory,
        views_select_their_range,
        a_duplicate_is_shortened_and_read_apart_from_its_original,
        a_range_out_of_bounds_panics,
        a_double_buffer_reads_as_its_current_half,
        an_impossible_allocation_is_an_error,
        split_halves_sort_as_keys_and_values,
        transfers_fill_the_start_of_their_output,
        large_transfers_keep_every_byte,
        a_view_as_another_type_shares_the_bytes,
        a_view_of_a_wrong_size_or_alignment_is_refused,
    );
    on!(suite.gpu: buffers_outlive_their_gpu, a_large_download_follows_queued_work);
}

fn uploads_come_back_unchanged(executor: &mut impl Executor) {
    for len in [0, 1, 1000, 1 << 20] {
        let items: Vec<[u16; 3]> = (0..len).map(|i| [i as u16, (i >> 16) as u16, 7]).collect();
        let uploaded = executor.upload(&items).unwrap();
        assert_eq!((uploaded.len(), uploaded.is_empty()), (len, len == 0));
        assert!(executor.download(&uploaded).unwrap() == items, "{len} items changed");
    }
    let units = executor.upload(&[(); 5]).unwrap();
    assert_eq!(executor.download(&units).unwrap().len(), 5);
}

fn zeros_are_zero_in_reused_memory(executor: &mut impl Executor) {
    for len in [0, 3, 100_000] {
        drop(executor.upload(&vec![u64::MAX; len]).unwrap());
        let zeros = executor.zeros::<u64>(len).unwrap();
        assert!(executor.download(&zeros).unwrap() == vec![0; len], "{len} zeros");
    }
}

fn a_duplicate_is_shortened_and_read_apart_from_its_original(e: &mut impl Executor) {
    let original = e.upload(&[9u16, 3, 1, 2]).unwrap();
    let mut copy = e.duplicate(&original.slice(1..)).unwrap();
    sort(e, &mut copy).unwrap();
    for (len, kept) in [(9, &[1, 2, 3][..]), (2, &[1, 2]), (3, &[1, 2]), (0, &[])] {
        e.truncate(&mut copy, len);
        assert_eq!(e.download(&copy).unwrap(), kept);
        assert_refused!(e.download_item(&copy, kept.len()), InvalidArgument, "index");
    }
    assert!(e.duplicate(&copy).unwrap().is_empty());
    assert_eq!([0, 1, 3].map(|index| e.download_item(&original, index).unwrap()), [9, 3, 2]);
}

fn views_select_their_range(executor: &mut impl Executor) {
    let mut keys = executor.upload(&[9u32, 8, 7, 6, 5, 4]).unwrap();
    sort(executor, &mut keys.slice_mut(1..).slice_mut(..=2)).unwrap();
    assert_eq!(executor.download(&keys).unwrap(), [9, 6, 7, 8, 5, 4]);
    assert_eq!(executor.download(&keys.slice(2..5).slice(1..)).unwrap(), [8, 5]);
    assert_eq!(executor.download(&keys.slice(6..)).unwrap(), []);
}

fn a_range_out_of_bounds_panics(executor: &mut impl Executor) {
    let keys = executor.zeros::<u32>(4).unwrap();
    assert!(catch_unwind(AssertUnwindSafe(|| keys.slice(2..5).len())).is_err());
}

fn a_double_buffer_reads_as_its_current_half(executor: &mut impl Executor) {
    let mut halves = [[3u8, 1, 2], [0; 3]].map(|half| executor.upload(&half).unwrap());
    let [ping, pong] = &mut halves;
    let mut keys = DoubleBuffer::new(ping, pong).unwrap();
    assert_eq!((keys.selector(), keys.len()), (0, 3));

    sort(executor, &mut keys).unwrap();
    assert_eq!(executor.download(&keys).unwrap(), [1, 2, 3]);
    assert_eq!(executor.download(&keys.current()).unwrap(), [1, 2, 3]);
    let selector = keys.selector();
    assert_eq!(executor.download(&halves[selector]).unwrap(), [1, 2, 3]);
}

fn an_impossible_allocation_is_an_error(executor: &mut impl Executor) {
    for len in [1 << 55, usize::MAX] {
        let error = executor.zeros::<u64>(len).err();
        assert!(matches!(error, Some(Error::OutOfMemory { .. })), "{len} items: {error:?}");
    }
    let mut keys = executor.upload(&[2u32, 1]).unwrap();
    sort(executor, &mut keys).unwrap();
    assert_eq!(executor.download(&keys).unwrap(), [1, 2]);
}

fn split_halves_sort_as_keys_and_values(executor: &mut impl Executor) {
    let mut both = executor.upload(&[3u32, 1, 2, 30, 10, 20]).unwrap();
    let (mut keys, mut values) = both.split_at_mut(3);
    sort_by_key(executor, &mut keys, &mut values).unwrap();
    drop((keys, values));
    assert_eq!(executor.download(&both).unwrap(), [1, 2, 3, 10, 20, 30]);
    assert_eq!(both.split_at_mut(6).1.len(), 0);
    assert!(catch_unwind(AssertUnwindSafe(|| both.split_at_mut(7).1.len())).is_err());
}

fn transfers_fill_the_start_of_their_output(executor: &mut impl Executor) {
    let (mut array, mut back) = (executor.upload(&[9u16; 4]).unwrap(), [7; 5]);
    executor.upload_into(&[1, 2], &mut array.slice_mut(1..)).unwrap();
    executor.upload_into(&[], &mut array).unwrap();
    assert_refused!(executor.upload_into(&[5; 5], &mut array), LengthMismatch, "`output`", "5");
    assert_refused!(executor.download_into(&array, &mut back[..3]), LengthMismatch, "`output`");
    executor.download_into(&array, &mut back).unwrap();
    assert_eq!(back, [9, 1, 2, 9, 7]);
}

/// Enough for a GPU to spread a copy over threads, in pieces that end inside items.
const LARGE_BYTES: usize = (40 << 20) + 1;

fn large_transfers_keep_every_byte(executor: &mut impl Executor) {
    let mut bytes = vec![0u8; 3 * LARGE_BYTES];
    seeded("transfers").fill_bytes(&mut bytes);
    let items: &[[u8; 3]] = bytemuck::cast_slice(&bytes);
    for len in [LARGE_BYTES / 3, LARGE_BYTES - 1] {
        let (first, second) = (&items[..len], &items[1..=len]);
        let mut array = Guarded::new(executor, first, 1, false);
        assert!(array.read(executor, "upload") == first);
        executor.upload_into(second, &mut array.view_mut()).unwrap();
        assert!(array.read(executor, "upload_into") == second);

        let mut back = vec![[7; 3]; len + 2];
        executor.download_into(&array.view(), &mut back[1..]).unwrap();
        assert!(back[1..=len] == *second && back[0] == [7; 3] && back[len + 1] == [7; 3]);
    }
}

fn a_large_download_follows_queued_work(gpu: &mut Gpu) {
    let mut array = gpu.zeros::<u32>(LARGE_BYTES).unwrap();
    let (last, mut back) = (LARGE_BYTES - LARGE_BYTES / 8, vec![0; LARGE_BYTES / 8]);
    gpu.download_into(&array.slice(last..), &mut back).unwrap();
    // SAFETY: the download is ordered after the calls, and waits.
    unsafe {
        gpu.enqueue(|gpu| {
            (0..100).for_each(|_| sequence(gpu, &mut array.slice_mut(..last)).unwrap());
            sequence(gpu, &mut array).unwrap();
            assert_refused!(gpu.download_into(&array.slice(last..), &mut back), CannotEnqueue);
            assert_refused!(gpu.upload_into(&[1], &mut array), CannotEnqueue, "upload");
        });
    }
    gpu.download_into(&array.slice(last..), &mut back).unwrap();
    assert!(back.into_iter().eq(last as u32..LARGE_BYTES as u32));
}

fn a_view_as_another_type_shares_the_bytes(executor: &mut impl Executor) {
    let mut points = executor.upload(&[[4.0f32, 3.0], [2.0, 1.0]]).unwrap();
    sort(executor, &mut points.view_as_mut::<f32>().unwrap()).unwrap();
    assert_eq!(executor.download(&points).unwrap(), [[1.0, 2.0], [3.0, 4.0]]);
    let bits = executor.download(&points.slice(1..).view_as::<u32>().unwrap()).unwrap();
    assert_eq!(bits, [3f32, 4.0].map(f32::to_bits));
}

fn a_view_of_a_wrong_size_or_alignment_is_refused(executor: &mut impl Executor) {
    let mut words = executor.zeros::<u32>(4).unwrap();
    let mut bytes = words.view_as_mut::<u8>().unwrap();
    assert_refused!(bytes.slice(..6).view_as::<u32>(), InvalidArgument, "6 bytes", "u32");
    assert_refused!(bytes.view_as::<()>(), InvalidArgument, "16 bytes");
    assert_refused!(bytes.slice_mut(1..5).view_as_mut::<u32>(), InvalidArgument, "multiple of 4");
    let nothing = executor.download(&bytes.slice(1..1).view_as::<u128>().unwrap()).unwrap();
    assert_eq!(nothing, []);
}

fn buffers_outlive_their_gpu(gpu: &mut Gpu) {
    let mut other = Gpu::new(0).unwrap();
    let thread = std::thread::spawn(move || other.upload(&[2u32, 3, 1]).unwrap());
    let mut keys = thread.join().unwrap();
    sort(gpu, &mut keys).unwrap();
    assert_eq!(gpu.download(&keys).unwrap(), [1, 2, 3]);
}
