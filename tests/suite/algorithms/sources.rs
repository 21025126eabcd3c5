//! Each kind of source and sink, through `copy`.

use super::{guarded, lengths, measured, output, padded};
use crate::harness::Suite;
use crate::records::Padded;
use crate::support::{Distribution, numbered};
use thrustle::*;

pub(super) fn register(suite: &mut Suite) {
    on_both!(suite:
        computed_sources, tuples_in_and_out, gathers_of_wild_indices, counts_of_any_value,
        large_items_are_read_where_they_lie, transforms_in_place, gather_and_scatter_take_sources,
        bad_sources_and_sinks_are_refused, a_chain_has_a_limit, seventy_functions_in_one_call,
    );
    on!(suite.gpu: a_table_is_checked_like_an_argument);
}

/// The first `len` items of an output that `source` is copied to.
fn copied<E: Executor, T: crate::support::Item>(
    executor: &mut E,
    source: &impl Source<E, Value = T>,
    len: usize,
) -> Vec<T> {
    let mut array = output(executor, len);
    measured(executor, &mut |e| copy(e, source, &mut array.view_mut()));
    array.read(executor, "copy")
}

fn computed_sources(e: &mut impl Executor) {
    for len in lengths() {
        let range = -7..len as i32 - 7;
        assert_eq!(copied(e, &lazy::counting(range.clone()), len), Vec::from_iter(range.clone()));
        let backwards = lazy::reversed(lazy::counting(range.clone()));
        let squares = lazy::map(backwards, device_fn!(|i: &i32| *i as i64 * *i as i64));
        let expected = range.rev().map(|i| i64::from(i).pow(2));
        assert_eq!(copied(e, &squares, len), Vec::from_iter(expected));
        assert_eq!(copied(e, &lazy::constant([1u8, 2, 3], len), len), vec![[1, 2, 3]; len]);
    }
    assert_eq!(copied(e, &lazy::counting(u64::MAX - 2..u64::MAX), 2), [u64::MAX - 2, u64::MAX - 1]);
    #[expect(clippy::reversed_empty_ranges)]
    let nothing = lazy::counting(5..3u32);
    assert_eq!(copied(e, &nothing, 0), []);
}

fn tuples_in_and_out<E: Executor>(e: &mut E) {
    for len in lengths() {
        let (bytes, wide, odd) =
            (numbered::<u8>(len), numbered::<u128>(len), numbered::<[u16; 3]>(len));
        let (a, b, c) = (guarded(e, &bytes), guarded(e, &wide), guarded(e, &odd));
        let (mut x, mut y, mut z) = (output(e, len), output(e, len + 1), output(e, len + 2));
        let source = (a.view(), (b.view(), lazy::constant((true, 0.5), len)), c.view());
        let plus = device_fn!(|&(wide, (is_set, half)): &(u128, (bool, f64))| {
            (wide + is_set as u128 + (half * 4.0) as u128, !is_set)
        });
        measured(e, &mut |e| {
            let middle = lazy::map_into((y.view_mut(), lazy::discard()), &plus);
            copy(e, &source, &mut (x.view_mut(), middle, z.view_mut()))
        });
        x.assert_holds(e, &bytes, "the first");
        let sums = Vec::from_iter(wide.iter().map(|wide| wide.wrapping_add(3)));
        y.assert_holds(e, &padded::<E, _>(&sums, len + 1), "the second");
        z.assert_holds(e, &padded::<E, _>(&odd, len + 2), "the third");
    }
    let (mut ids, mut halves) = (e.zeros::<u32>(3).unwrap(), e.zeros(4).unwrap());
    fill(e, &mut (&mut ids, &mut halves), (7, 0.5f32)).unwrap();
    assert_eq!(
        (e.download(&ids).unwrap(), e.download(&halves).unwrap()),
        (vec![7; 3], vec![0.5, 0.5, 0.5, 0.0])
    );
    sequence(e, &mut lazy::map_into(&mut halves, device_fn!(|i: &u32| *i as f32 / 2.0))).unwrap();
    assert_eq!(e.download(&halves).unwrap(), [0.0, 0.5, 1.0, 1.5]);
}

fn gathers_of_wild_indices(e: &mut impl Executor) {
    for len in lengths() {
        let items = numbered::<[u32; 3]>(len / 2);
        let mut indices = Vec::from_iter((0..len as i32).map(|at| at * 7 % (len as i32) - 3));
        indices.iter_mut().zip([i32::MIN, i32::MAX]).for_each(|(index, wild)| *index = wild);
        let (source, listed) = (guarded(e, &items), guarded(e, &indices));
        let firsts = lazy::map(source.view(), device_fn!(|item: &[u32; 3]| item[0] + 1));
        let mut picked = output(e, len);
        let outcome = copy(e, &lazy::gather(listed.view(), &firsts), &mut picked.view_mut());
        assert_eq!(matches!(outcome, Err(thrustle::Error::Failed { .. })), len > 0);
        picked.read(e, "a gather that fails");

        indices.retain(|&index| (index as usize) < items.len());
        let expected = Vec::from_iter(indices.iter().map(|&index| items[index as usize][0] + 1));
        let listed = guarded(e, &indices);
        assert_eq!(copied(e, &lazy::gather(listed.view(), &firsts), indices.len()), expected);
    }
}

fn counts_of_any_value<E: Executor>(e: &mut E) {
    const LEN: usize = 70_000;
    let items = Distribution::Uniform.keys::<u32>(LEN);
    let (source, most) = (guarded(e, &items), e.upload(&[66_000u64]).unwrap());
    for count in [i32::MIN, -1, 0, 1, 4097, 65_999, 66_001, i32::MAX] {
        let (len, count) = (count.clamp(0, 66_000) as usize, e.upload(&[count, 5]).unwrap());
        let pairs = (lazy::take(source.view(), &count), lazy::take(lazy::counting(0..LEN), &most));
        let firsts = lazy::map(&pairs, device_fn!(|(item, _): &(u32, usize)| *item));
        assert_eq!(copied(e, &firsts, LEN), padded::<E, _>(&items[..len], LEN));
        let backwards = Vec::from_iter(items[..len].iter().rev().copied());
        assert_eq!(copied(e, &lazy::reversed(&firsts), LEN), padded::<E, _>(&backwards, LEN));
        assert_eq!(copied(e, &lazy::gather(lazy::counting(0..len), &firsts), len), items[..len]);
        let past_the_count = lazy::gather(lazy::counting(0..len + 1), &firsts);
        assert_refused!(
            copy(e, &past_the_count, &mut lazy::discard()),
            Failed,
            &format!("index {len} ")
        );
    }
}

/// A kernel numbers its functions, and the numbers reach the names of types, such as `f32`.
fn seventy_functions_in_one_call<E: Executor>(e: &mut E) {
    let halve = device_fn!(|number: &f32| (f64::from(*number) / 2.0) as f32);
    let chain = (0..70)
        .fold(lazy::constant::<E, _, _>(2f32.powi(70), 3), |chain, _| lazy::map(chain, &halve));
    assert_eq!(copied(e, &chain, 3), [1.0; 3]);
}

fn large_items_are_read_where_they_lie(e: &mut impl Executor) {
    let (huge, records) = (numbered::<[u32; 5000]>(300), numbered::<Padded>(300));
    let (source, large) = (e.upload(&huge).unwrap(), numbered::<[u64; 40]>(300));
    let diagonal = lazy::map(&source, device_fn!(|row: &[u32; 5000]| row[row[0] as usize]));
    assert_eq!(copied(e, &diagonal, 300), Vec::from_iter((0..300).map(|at| huge[at][at])));

    let (a, b) = (e.upload(&large).unwrap(), e.upload(&records).unwrap());
    let (mut x, mut y) = (output(e, 300), output(e, 300));
    copy(e, &lazy::reversed((&a, &b)), &mut (x.view_mut(), y.view_mut())).unwrap();
    x.assert_holds(e, &Vec::from_iter(large.into_iter().rev()), "large");
    y.assert_holds(e, &Vec::from_iter(records.into_iter().rev()), "padded");
}

fn transforms_in_place(e: &mut impl Executor) {
    for len in lengths() {
        let (words, bytes) = (numbered::<u32>(len), Distribution::Uniform.keys::<u8>(len));
        let (mut a, mut b) = (guarded(e, &words), guarded(e, &bytes));
        let mix = device_fn!(|&(word, byte): &(u32, u8)| (word * 3 + byte as u32, word as u8));
        measured(e, &mut |e| transform_in_place(e, &mut (a.view_mut(), b.view_mut()), &mix));
        let subtract = device_fn!(|word: &u32, at: &u64| word - *at as u32);
        let positions = lazy::counting(0..len as u64);
        measured(e, &mut |e| {
            transform_binary_in_place(e, &mut a.view_mut(), &positions, &subtract)
        });
        let expected = words.iter().zip(&bytes).map(|(word, &byte)| word * 2 + u32::from(byte));
        a.assert_holds(e, &Vec::from_iter(expected), "words");
        b.assert_holds(e, &Vec::from_iter(words.iter().map(|&word| word as u8)), "bytes");
    }
}

fn gather_and_scatter_take_sources(e: &mut impl Executor) {
    const LEN: usize = 70_001;
    let (items, mut moved) = (numbered::<u64>(LEN), output(e, LEN));
    let (source, place) = (guarded(e, &items), |at: usize| at * 2 % LEN);
    let places = |shift: i64| {
        lazy::map(lazy::counting(0..LEN as i64), device_fn!(|at: &i64| at * 2 % LEN as i64 - shift))
    };
    measured(e, &mut |e| gather(e, &places(0), &source.view(), &mut moved.view_mut()));
    let gathered = Vec::from_iter((0..LEN).map(|at| items[place(at)]));
    moved.assert_holds(e, &gathered, "gather");
    let mut back = output(e, LEN);
    measured(e, &mut |e| scatter(e, &moved.view(), &places(0), &mut back.view_mut()));
    back.assert_holds(e, &items, "scatter");

    let refused = gather(e, &places(1), &source.view(), &mut moved.view_mut());
    assert_refused!(refused, IndexOutOfRange, "`indices[0]` is -1", "0..70001");
    let refused = scatter(e, &moved.view(), &places(-1), &mut back.view_mut());
    assert_refused!(refused, IndexOutOfRange, "`indices[35000]` is 70001");
    moved.assert_holds(e, &gathered, "a refused gather");
    back.assert_holds(e, &items, "a refused scatter");
}

fn bad_sources_and_sinks_are_refused(e: &mut impl Executor) {
    let [two, three, x, y] = &mut [2, 3, 2, 3].map(|len| e.upload(&vec![9u32; len]).unwrap());
    assert_refused!(
        copy(e, &(&*two, &*three), &mut (&mut *x, &mut *y)),
        LengthMismatch,
        "`input` has 3"
    );
    assert_refused!(
        copy(e, &(&*three, &*three), &mut (&mut *y, &mut *x)),
        LengthMismatch,
        "`output` has 2"
    );
    let swap = &device_fn!(|&(a, b): &(u32, u32)| (b, a));
    assert_refused!(transform_in_place(e, &mut (&mut *x, &mut *y), swap), LengthMismatch, "items");
    assert_refused!(fill(e, &mut lazy::discard(), 1), InvalidArgument, "no length");
    assert_refused!(sequence::<_, u32>(e, &mut lazy::discard()), InvalidArgument, "no length");
    assert_refused!(expand(e, two, &mut lazy::discard()), InvalidArgument, "no length");

    let (none, one) = (&e.zeros::<u32>(0).unwrap(), &e.upload(&[1i32]).unwrap());
    assert_refused!(copy(e, &lazy::take(&*two, none), x), InvalidArgument, "count", "empty");
    // The output must hold all the items, however few are taken.
    assert_refused!(copy(e, &lazy::take(&*three, one), x), LengthMismatch, "pass 3");
    let many = lazy::take(lazy::counting(0..1u32 << 31), one);
    assert_refused!(reduce(e, &many, 0, Sum), TooLarge, "wider type");
    assert_refused!(reduce(e, &lazy::counting(0..u64::MAX), 0, Sum), TooLarge, "number of items");
    let rows = &e.zeros::<[u8; 4097]>(1).unwrap();
    assert_refused!(copy(e, &lazy::reversed(rows), &mut lazy::discard()), TooLarge, "4096");
    assert_eq!([e.download(x).unwrap(), e.download(y).unwrap()].concat(), [9; 5]);
}

fn a_chain_has_a_limit(e: &mut impl Executor) {
    let chain = |steps| (1..steps).fold(lazy::counting(0..3u32), |chain, _| lazy::reversed(chain));
    assert_eq!(copied(e, &chain(128), 3), [2, 1, 0]);
    assert_refused!(copy(e, &chain(129), &mut lazy::discard()), TooLarge, "lazy steps", "128");
}

/// Only raw pointers can make a table that a call also writes.
fn a_table_is_checked_like_an_argument(gpu: &mut Gpu) {
    let (mut items, order) = (gpu.upload(&[2u32, 0, 1]).unwrap(), Sort::ascending());
    // SAFETY: each call that gets both is refused.
    let table = unsafe { DeviceSlice::from_raw_parts(items.as_ptr(), 3) }.unwrap();
    let (look_up, all) = (device_fn!([table] |at: &u32| table[*at as usize]), lazy::counting(0..3));
    assert_refused!(transform(gpu, &all, &mut items, &look_up), Overlap, "table");
    assert_refused!(copy(gpu, &all, &mut lazy::map_into(&mut items, &look_up)), Overlap, "table");
    let add = device_fn!([table] |a: &u32, b: &u32| a + b + table[0]);
    assert_refused!(inclusive_scan_in_place(gpu, &mut items, &add), Overlap, "table");
    assert_refused!(Sort::by_key(look_up.clone()).keys(gpu, &mut items), Overlap, "table");
    let less = Sort::by(device_fn!([table] |a: &u32, b: &u32| table[*a as usize] < *b));
    assert_refused!(less.keys(gpu, &mut items), Overlap, "table");
    assert_refused!(unique(gpu, &mut items, &less), Overlap, "table");
    assert_refused!(
        lower_bound(gpu, &lazy::take(&all, &table), &all, &mut items, &order),
        Overlap,
        "count"
    );
    assert_eq!(gpu.download(&items).unwrap(), [2, 0, 1]);

    assert_refused!(
        transform(&mut Host::new(), &[0], &mut [0], &look_up),
        InvalidArgument,
        "table",
        "GPU"
    );
    let on_host = [1u32];
    let look_up = device_fn!([on_host] |at: &u32| on_host[*at as usize]);
    assert_refused!(
        transform_in_place(gpu, &mut items, &look_up),
        InvalidArgument,
        "table",
        "host"
    );
    let staged = staged::sort_keys(gpu, &Sort::by_key(look_up), &mut [1, 0], Default::default());
    assert_refused!(staged, InvalidArgument, "table");
}
