//! One call of each kind on `Host`, checked against std. Each is in a function of its own, so that the
//! test itself takes little stack.

use rand::prelude::*;
use thrustle::*;

pub(super) fn every_call(len: usize) {
    let calls: &[fn(&mut Host, &[u32])] = &[
        floats,
        wide_pairs,
        by_comparator,
        by_key_in_segments,
        moves,
        #[cfg(feature = "algorithms")]
        algorithms::transforms,
        #[cfg(feature = "algorithms")]
        algorithms::deep_chain,
        #[cfg(feature = "algorithms")]
        algorithms::folds,
        #[cfg(feature = "algorithms")]
        algorithms::large_items,
        #[cfg(feature = "algorithms")]
        algorithms::grouping,
        #[cfg(feature = "algorithms")]
        algorithms::selection,
        #[cfg(feature = "algorithms")]
        algorithms::ordered,
        #[cfg(feature = "algorithms")]
        algorithms::strings,
    ];
    let keys = drawn(len);
    calls.iter().for_each(|call| call(&mut Host::new(), &keys));
}

/// Long enough for the write buffers, which are the largest thing on the stack.
pub(super) fn largest_sorts() {
    wide_pairs(&mut Host::new(), &drawn(450_000));
}

fn drawn(len: usize) -> Vec<u32> {
    SmallRng::seed_from_u64(1).random_iter().take(len).collect()
}

fn order_by<K: Ord>(keys: &[u32], key: impl Fn(usize) -> K) -> Vec<u32> {
    let mut order = Vec::from_iter(0..keys.len() as u32);
    order.sort_by_key(|&at| key(at as usize));
    order
}

fn sorted(keys: &[u32]) -> Vec<u32> {
    let mut sorted = keys.to_vec();
    sorted.sort_unstable();
    sorted
}

fn floats(host: &mut Host, keys: &[u32]) {
    let mut floats = Vec::from_iter(keys.iter().map(|&key| key as f32));
    sort(host, &mut floats).unwrap();
    assert!(floats.into_iter().eq(sorted(keys).into_iter().map(|key| key as f32)));
}

/// The keys are skewed, so that they are partitioned by a table, and more than once.
fn wide_pairs(host: &mut Host, keys: &[u32]) {
    let widen = |at: usize| u128::from(keys[at]) << (keys[at].trailing_zeros() % 12 * 8);
    let mut wide = Vec::from_iter((0..keys.len()).map(widen));
    let mut values = Vec::from_iter(0..keys.len() as u32);
    sort_by_key(host, &mut wide, &mut values).unwrap();
    assert!(values == order_by(keys, widen));
}

fn by_comparator(host: &mut Host, keys: &[u32]) {
    let mut found = keys.to_vec();
    Sort::by(device_fn!(|a: &u32, b: &u32| a < b)).keys(host, &mut found).unwrap();
    assert!(found == sorted(keys));
}

fn by_key_in_segments(host: &mut Host, keys: &[u32]) {
    let order = Sort::by_key(device_fn!(|key: &u32| (key % 7, key / 99)));
    let mut found = vec![0u32; keys.len()];
    order.segments(Segments::uniform(3000)).indices(host, keys, &mut found).unwrap();
    assert!(found == order_by(keys, |at| (at / 3000, keys[at] % 7, keys[at] / 99)));
}

fn moves(host: &mut Host, keys: &[u32]) {
    let [mut order, mut there, mut back] = [(); 3].map(|()| vec![0u32; keys.len()]);
    lexsort(host, &[Column::new(keys)], &mut order).unwrap();
    gather(host, &order, keys, &mut there).unwrap();
    scatter(host, &there, &order, &mut back).unwrap();
    assert!(there == sorted(keys) && back == keys);
}

#[cfg(feature = "algorithms")]
mod algorithms {
    use super::{order_by, sorted};
    use thrustle::*;

    pub(super) fn transforms(host: &mut Host, keys: &[u32]) {
        let mut found = vec![0; keys.len()];
        let root = device_fn!(|key: &u32| f64::from(*key).powf(0.5).sin());
        let mut waves = vec![0.0; keys.len()];
        transform(host, keys, &mut waves, &root).unwrap();
        let expected = keys.iter().map(|&key| f64::from(key).sqrt().sin());
        assert!(waves.iter().zip(expected).all(|(found, it)| (found - it).abs() < 1e-6));
        shuffle_copy(host, keys, &mut found, 7).unwrap();
        reverse(host, &mut found).unwrap();
        assert!(sorted(&found) == sorted(keys));
    }

    /// Nearly as many steps as an argument may have.
    pub(super) fn deep_chain(host: &mut Host, keys: &[u32]) {
        let keys = &keys[..keys.len().min(5000)];
        let step = |chain| lazy::map(chain, device_fn!(|key: &u32| key.wrapping_add(1)));
        let chain = (0..120).fold(lazy::reversed(keys), |chain, _| step(chain));
        let mut found = vec![0; keys.len()];
        copy(host, &chain, &mut found).unwrap();
        assert!(found.into_iter().eq(keys.iter().rev().map(|key| key.wrapping_add(120))));

        let (mut order, mut differences) = (vec![0u32; keys.len()], vec![0; keys.len()]);
        Sort::ascending().indices(host, &chain, &mut order).unwrap();
        assert!(order == order_by(keys, |at| keys[keys.len() - 1 - at].wrapping_add(120)));
        let add = || device_fn!(|key: &u32| key.wrapping_add(1));
        let sink = (1..120)
            .fold(lazy::map_into(&mut differences, add()), |sink, _| lazy::map_into(sink, add()));
        adjacent_difference(host, &chain, &mut { sink }, &device_fn!(|a: &u32, b: &u32| a ^ b))
            .unwrap();
        let [last, before] = [1, 2].map(|back| keys[keys.len() - back].wrapping_add(120));
        assert_eq!(differences[1], (last ^ before).wrapping_add(120));
    }

    pub(super) fn folds(host: &mut Host, keys: &[u32]) {
        let (wide, mut sums) =
            (lazy::map(keys, device_fn!(|key: &u32| u64::from(*key))), vec![0; keys.len()]);
        inclusive_scan(host, &wide, &mut sums, Sum).unwrap();
        let total = keys.iter().map(|&key| u64::from(key)).sum();
        assert_eq!([reduce(host, &wide, 0, Sum).unwrap(), sums[keys.len() - 1]], [total; 2]);
        let mut totals = vec![0; keys.len().div_ceil(70)];
        reduce_segments(host, &wide, &mut totals, Segments::uniform(70), 0, Sum).unwrap();
        assert_eq!(totals.iter().sum::<u64>(), total);
    }

    /// As large as an operator's values may be.
    pub(super) fn large_items(host: &mut Host, keys: &[u32]) {
        let items = Vec::from_iter(keys.iter().map(|&key| [key; 128]));
        let later = device_fn!(|a: &[u32; 128], b: &[u32; 128]| if a[0] < b[0] { *b } else { *a });
        let greatest = [*keys.iter().max().unwrap(); 128];
        assert_eq!(reduce(host, &items, [0; 128], &later).unwrap(), greatest);
        let mut maxima = items.clone();
        inclusive_scan(host, &items, &mut maxima, &later).unwrap();
        assert_eq!(maxima.last(), Some(&greatest));
    }

    pub(super) fn grouping(host: &mut Host, keys: &[u32]) {
        let digits = Vec::from_iter(keys.iter().map(|key| key % 10));
        let mut expected = [0u32; 10];
        digits.iter().for_each(|&digit| expected[digit as usize] += 1);
        let (mut counts, mut sums) = ([0u32; 10], [0f32; 10]);
        histogram(host, &digits, &mut counts, 0..10).unwrap();
        scatter_reduce(host, &lazy::constant(1.0, keys.len()), &digits, &mut sums, Sum).unwrap();
        assert_eq!([counts, sums.map(|sum| sum as u32)], [expected; 2]);
        let (ones, order) = (lazy::constant(1, keys.len()), Sort::ascending());
        let mut lengths = [0; 10];
        reduce_by_key(host, &sorted(&digits), &ones, &mut counts, &mut lengths, &order, Sum)
            .unwrap();
        assert_eq!(lengths, expected);
    }

    pub(super) fn selection(host: &mut Host, keys: &[u32]) {
        let (mut found, is_odd) = (keys.to_vec(), device_fn!(|key: &u32| key % 2 == 1));
        let count = stable_partition(host, &mut found, &is_odd).unwrap();
        assert!(found[..count].iter().eq(keys.iter().filter(|&key| key % 2 == 1)));
        assert_eq!(count_if(host, keys, &is_odd).unwrap(), count);
        let (order, expected) = (Sort::ascending(), order_by(keys, |at| keys[at]));
        assert_eq!(min_element(host, keys, &order).unwrap(), Some(expected[0] as usize));
        for k in [10, keys.len() / 2] {
            let mut positions = vec![0u32; k];
            top_k(host, keys, &mut found, &mut positions, &order, k).unwrap();
            assert!(positions == expected[..k]);
        }
    }

    pub(super) fn ordered(host: &mut Host, keys: &[u32]) {
        let (keys, order) = (sorted(keys), Sort::ascending());
        let mut both = vec![0; 2 * keys.len()];
        merge(host, &keys, &keys, &mut both, &order).unwrap();
        assert!(both.iter().eq(keys.iter().flat_map(|key| [key; 2])));
        let count = set_union(host, &keys, &keys, &mut both, &order).unwrap();
        assert!(both[..count] == keys);
        lower_bound(host, &keys, &keys, &mut both[..count], &order).unwrap();
        assert!(both.iter().zip(&keys).all(|(&at, key)| keys[at as usize] == *key));
    }

    pub(super) fn strings(host: &mut Host, keys: &[u32]) {
        let strings = Vec::from_iter(keys.iter().map(|key| format!("{:012}", key % 1000)));
        let (bytes, offsets) =
            (strings.concat(), Vec::from_iter((0..=keys.len() as i32).map(|at| 12 * at)));
        let columns = [Column::strings(&offsets, bytes.as_bytes()), Column::new(keys)];
        let expected = order_by(keys, |at| (keys[at] % 1000, keys[at]));
        let (mut found, mut groups) = (vec![0u32; keys.len()], vec![0; keys.len() + 1]);
        lexsort_top_k(host, &columns, &mut found, 20).unwrap();
        assert_eq!(found[..20], expected[..20]);
        lexsort_groups(host, &columns, &mut found, &mut groups).unwrap();
        assert!(found == expected);
    }
}
