//! `scratch_bytes` of whole pipelines.

use crate::comparators::by_remainder;
use crate::harness::Suite;
use crate::support::driver::waits_for_stream;
use crate::support::{Distribution, POISON, Tested, assert_same, capped, numbered, permuted};
use std::panic::{AssertUnwindSafe, catch_unwind};
use thrustle::{
    DoubleBuffer, Executor, Gpu, Scratch, Shape, Sort, gather, scatter, scratch_bytes, sequence,
    sort, sort_by_key, staged,
};

pub(crate) fn register(suite: &mut Suite) {
    on_both!(suite:
        nothing_is_written_or_flipped,
        the_answer_serves_every_call,
        a_panic_ends_the_measuring,
    );
    #[cfg(feature = "algorithms")]
    on_both!(suite: results_for_the_host_have_stand_ins, a_loop_that_never_ends_is_an_error);
    on!(suite.gpu: a_staged_sort_is_not_run);
    on!(suite.gpu_alone: it_does_not_wait_for_the_stream);
}

fn nothing_is_written_or_flipped(e: &mut impl Tested) {
    let input = [3u32, 0, 1, 2];
    let [source, output, alternate] = &mut [(); 3].map(|()| e.upload(&input).unwrap());
    let mut on_host = [7; 4];
    let mut keys = DoubleBuffer::new(output, alternate).unwrap();
    scratch_bytes(e, |e| {
        sequence(e, &mut keys)?;
        gather(e, source, source, &mut keys)?;
        scatter(e, source, source, &mut keys)?;
        Sort::ascending().bits(0..8).keys(e, &mut keys)?;
        by_remainder(2).sort.keys(e, &mut keys)?;
        Sort::ascending().indices(e, source, &mut keys)?;
        Sort::ascending().bits(0..0).indices(e, source, &mut keys)?;
        e.upload_into(&[9; 4], &mut keys)?;
        e.download_into(&keys, &mut on_host)
    })
    .unwrap();
    assert_eq!((keys.selector(), on_host), (0, [7; 4]));
    for half in [output, alternate] {
        assert_eq!(e.download(half).unwrap(), input);
    }
}

fn the_answer_serves_every_call<E: Tested>(e: &mut E) {
    let input = Distribution::Tied.keys::<u64>(capped(100_003));
    let mut expected = numbered::<u32>(input.len());
    expected.sort_by_key(|&at| input[at as usize]);
    let (mut keys, mut places) = (e.upload(&input).unwrap(), e.zeros::<u32>(input.len()).unwrap());
    let mut few = e.upload(&[2u8, 1]).unwrap();
    let mut pipeline = |e: &mut E| {
        sequence(e, &mut places)?;
        sort_by_key(e, &mut keys, &mut places)?;
        sort(e, &mut few)
    };

    let needed = scratch_bytes(e, &mut pipeline).unwrap();
    let plan = Sort::<u64>::ascending().plan(e, Shape::keys(input.len()).values::<u32>()).unwrap();
    assert_eq!(needed, plan.scratch_bytes());
    let bytes = e.upload(&vec![POISON; needed]).unwrap();
    e.replace_scratch(Scratch::fixed(bytes));
    pipeline(e).unwrap();
    assert_same(&e.download(&places).unwrap(), &expected, "places");
    assert_same(&e.download(&keys).unwrap(), &permuted(&input, &expected), "keys");
}

fn a_panic_ends_the_measuring(e: &mut impl Executor) {
    let panics = || scratch_bytes::<_, ()>(e, |_| std::panic::resume_unwind(Box::new(())));
    assert!(catch_unwind(AssertUnwindSafe(panics)).is_err());
    let mut keys = e.upload(&[2u32, 1]).unwrap();
    sort(e, &mut keys).unwrap();
    assert_eq!(e.download(&keys).unwrap(), [1, 2]);
}

#[cfg(feature = "algorithms")]
fn results_for_the_host_have_stand_ins<E: Executor>(e: &mut E) {
    use thrustle::*;
    const LEN: usize = 100_003;
    let (items, is_odd) = (&mut e.zeros::<u32>(LEN).unwrap(), &device_fn!(|n: &u32| n % 2 == 1));
    let (order, few) = (&Sort::ascending(), &mut e.zeros::<u32>(9).unwrap());
    let of_sort = scratch_bytes(e, |e| sort(e, items)).unwrap();
    let of_both = scratch_bytes(e, |e| reduce(e, items, 0, Sum).and_then(|_| sort(e, items)));
    assert!(of_sort > 0 && of_both.unwrap() >= of_sort);

    let (rows, mut has_ended) = (&mut e.zeros::<u32>(LEN).unwrap(), false);
    let of_all = scratch_bytes(e, |e| {
        assert_eq!(reduce(e, items, 7, Max)?, 7);
        assert_eq!(count_if(e, items, is_odd)?, LEN);
        assert_eq!(find_if(e, items, is_odd)?, Some(LEN - 1));
        assert_eq!(min_element(e, items, order)?, Some(LEN - 1));
        assert!(any_of(e, items, is_odd)? && !is_sorted(e, items, order)?);
        assert_eq!(
            [partition_point(e, items, is_odd)?, is_sorted_until(e, items, order)?],
            [LEN; 2]
        );
        assert_eq!(
            [copy_if(e, items, few, is_odd)?, set_union(e, items, items, few, order)?],
            [9; 2]
        );
        assert_eq!(run_length_encode(e, items, &mut lazy::discard(), few, order)?, 9);
        assert_eq!([stable_partition(e, items, is_odd)?, unique(e, items, order)?], [LEN; 2]);
        assert_eq!(lexsort_groups(e, &[Column::new(items)], rows, few)?, 8);
        let kept = remove_if(e, items, is_odd)?;
        has_ended = true;
        sort(e, &mut items.slice_mut(..kept))
    });
    assert!(of_all.unwrap() >= of_sort && has_ended);
    assert!(e.download(items).unwrap().iter().all(|&item| item == 0));
}

#[cfg(feature = "algorithms")]
fn a_loop_that_never_ends_is_an_error(e: &mut impl Executor) {
    let (items, order) = (&mut e.zeros::<u32>(9).unwrap(), &Sort::ascending());
    let outcome = scratch_bytes(e, |e| {
        while thrustle::unique_count(e, items, order)? > 1 {}
        Ok(())
    });
    assert_refused!(outcome, TooLarge, "`scratch_bytes`", "stand-ins");
    assert_eq!(thrustle::unique_count(e, items, order).unwrap(), 1);
}

fn a_staged_sort_is_not_run(gpu: &mut Gpu) {
    let (mut keys, options) = ([2u32, 1], staged::Options::new());
    let stage = |gpu: &mut Gpu| staged::sort_keys(gpu, &Sort::ascending(), &mut keys, options);
    assert_eq!(scratch_bytes(gpu, stage).unwrap(), 0);
    assert_eq!(keys, [2, 1]);
}

fn it_does_not_wait_for_the_stream(gpu: &mut Gpu) {
    let [input, mut keys, mut places] = [(); 3].map(|()| gpu.zeros::<u32>(100_000).unwrap());
    let order = Sort::ascending();
    let mut pipeline = |gpu: &mut Gpu| {
        sequence(gpu, &mut places)?;
        order.keys_into(gpu, &input, &mut keys)?;
        #[cfg(feature = "algorithms")]
        thrustle::top_k(gpu, &input, &mut keys, &mut places, &order, 9)?;
        #[cfg(feature = "algorithms")]
        thrustle::inclusive_scan(gpu, &input, &mut keys, thrustle::Sum)?;
        gather(gpu, &places, &input, &mut keys)
    };
    // Loading kernels may wait.
    let needed = scratch_bytes(gpu, &mut pipeline).unwrap();
    assert!(!waits_for_stream(gpu, |gpu| assert_eq!(
        scratch_bytes(gpu, &mut pipeline).unwrap(),
        needed
    )));
}
