use super::{Array, check_sort, run_on_planned_scratch, seeded, span_of};
use crate::base::{Buffer, Element, Error};
use crate::device_fn::DeviceFn;
use crate::host::TypedComparator;
use crate::request::{Comparator, Engine, Order, SortRequest, Target};
use rand::Rng;
use std::ops::Range;

fn comparator<K: Element>(closure: impl Fn(&K, &K) -> bool + Send + Sync) -> impl Comparator {
    TypedComparator::new(DeviceFn { closure, program: Err(Error::NoToolkit) })
}

pub(super) fn check_by_first_byte<const BYTES: usize>(seeds: Range<usize>, longest: usize) {
    let less = comparator(|a: &[u8; BYTES], b: &[u8; BYTES]| a[0] < b[0]);
    for seed in seeds {
        let rng = &mut seeded(seed);
        let len = if seed % 40 == 0 { longest } else { rng.random_range(2..longest.min(300)) };
        let mut keys = Array::random(rng, len, BYTES);
        if seed % 3 == 0 {
            let mut rows: Vec<_> = (0..len).map(|index| keys.row(0, index)).collect();
            rows[..len * 9 / 10].sort();
            keys = Array::new(&rows.concat(), BYTES);
        }
        let first_bytes = Vec::from_iter((0..len).map(|index| keys.row(0, index)[0]));
        let by_first_byte = |a: usize, b: usize| first_bytes[a].cmp(&first_bytes[b]);
        check_sort(rng, keys, by_first_byte, |keys, run| {
            run(Order::Comparator { less: &less, keys });
        });
    }
}

#[test]
fn small_odd_and_bulky_keys() {
    check_by_first_byte::<4>(0..200, 50_001);
    check_by_first_byte::<13>(0..200, 50_001);
    check_by_first_byte::<200>(0..200, 50_001);
}

#[test]
fn inconsistent_comparators_keep_every_pair() {
    let rules: [fn(&u32, &u32) -> bool; 4] = [
        |_, _| true,
        |a, b| a % 10 <= b % 10,
        |a, b| (a ^ b.rotate_left(7)).wrapping_mul(0x9e37_79b9) >> 31 == 1,
        |a, b| a % 7 != 0 && b % 7 != 0 && a % 1000 < b % 1000,
    ];
    for (less, len) in rules.into_iter().flat_map(|rule| [2, 5, 33, 50_001].map(|len| (rule, len)))
    {
        let mut keys: Vec<u32> = (0..len).collect();
        let mut values: Vec<u32> = keys.iter().map(|key| !key).collect();
        let buffers = [&mut keys, &mut values]
            .map(|array| Buffer { current: span_of(array), alternate: None });
        run_on_planned_scratch(&SortRequest {
            len: len as usize,
            order: Order::Comparator { less: &comparator(less), keys: buffers[0].current },
            target: Target::Arrays(&buffers),
            segments: None,
            engine: Engine::Auto,
        });
        assert!(keys.iter().zip(&values).all(|(key, value)| !key == *value));
        keys.sort_unstable();
        assert!(keys.into_iter().eq(0..len));
    }
}
