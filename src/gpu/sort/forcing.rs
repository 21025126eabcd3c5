//! Lets a test force a route, a card's limits or a step, and see what then ran.

use super::Route;
use crate::ffi::on_chip::KernelStep;
use crate::gpu::runtime::Limits;
use crate::gpu::runtime::limits::ForcedSort;
use crate::{Executor, Gpu, RadixKey, Segments, Sort};
use rand::{SeedableRng, rngs::StdRng};

#[derive(Clone, Copy)]
pub(super) struct Forced {
    pub(super) route: Route,
    pub(super) card: Option<&'static Limits>,
    /// Is set in the trace beforehand.
    pub(super) step: Option<KernelStep>,
}

impl Forced {
    pub(super) fn to(route: Route) -> Self {
        Self { route, card: None, step: None }
    }

    /// Runs one sort, asserts that it took the route, and returns a bit for each of its steps.
    pub(super) fn traced(self, sort: impl FnOnce(&mut Gpu)) -> u32 {
        let mut gpu = Gpu::new(0).unwrap();
        let trace = gpu.upload(&[self.step.map_or(0, |step| 1u32 << step.repr)]).unwrap();
        let queue = &mut gpu.queue;
        queue.trace = trace.as_ptr().addr();
        queue.limits = self.card.map_or(queue.limits, |card| queue.limits.within(card));
        queue.limits.forced = match self.route {
            Route::SampleSort => Some(ForcedSort::SampleSort),
            Route::Cub => Some(ForcedSort::Cub),
            _ => None,
        };
        sort(&mut gpu);
        assert_eq!(*gpu.queue.launched.lock().unwrap(), [self.route]);
        gpu.download(&trace).unwrap()[0]
    }

    /// Checks the positions that sort the keys, which are in rows if there are segments.
    pub(super) fn argsort<K: RadixKey + Ord>(self, keys: &[K], row: Option<usize>) -> u32 {
        let of_row = |row: &[K]| {
            let mut positions = Vec::from_iter(0..row.len());
            positions.sort_by_key(|&position| row[position]);
            positions
        };
        let expected = Vec::from_iter(keys.chunks(row.unwrap_or(keys.len())).flat_map(of_row));
        let order = row.into_iter().fold(Sort::ascending(), Sort::rows);
        self.traced(|gpu| {
            let (keys, mut positions) =
                (gpu.upload(keys).unwrap(), gpu.zeros::<usize>(keys.len()).unwrap());
            order.indices(gpu, &keys, &mut positions).unwrap();
            assert!(gpu.download(&positions).unwrap() == expected, "the order is wrong");
            // The sample sort runs within that route.
            let launched =
                std::mem::replace(&mut *gpu.queue.launched.lock().unwrap(), vec![self.route]);
            assert_eq!(launched, [Route::Outputs]);
        })
    }

    /// Sorts the keys with their positions, and checks them against std.
    pub(super) fn sort_pairs<K: RadixKey + Ord>(self, keys: &[K], segment: Option<usize>) -> u32 {
        let positions: Vec<u32> = (0..keys.len() as u32).collect();
        let mut expected = positions.clone();
        for chunk in expected.chunks_mut(segment.unwrap_or(keys.len())) {
            chunk.sort_by_key(|&position| keys[position as usize]);
        }
        let order =
            segment.map(Segments::uniform).into_iter().fold(Sort::ascending(), Sort::segments);
        self.traced(|gpu| {
            let (mut moved, mut values) =
                (gpu.upload(keys).unwrap(), gpu.upload(&positions).unwrap());
            order.pairs(gpu, &mut moved, &mut values).unwrap();
            assert!(gpu.download(&values).unwrap() == expected, "the order is wrong");
            let sorted = expected.iter().map(|&position| keys[position as usize]);
            assert!(gpu.download(&moved).unwrap().into_iter().eq(sorted), "keys were lost");
        })
    }
}

pub(super) fn keys<K>(len: usize, mut key: impl FnMut(&mut StdRng, usize) -> K) -> Vec<K> {
    let mut random = StdRng::seed_from_u64(len as u64);
    (0..len).map(|position| key(&mut random, position)).collect()
}

macro_rules! on_gpu {
    ($($name:ident: $body:expr;)*) => {$(
        #[test]
        #[cfg_attr(not(built_beside_gpu), ignore = "needs a GPU")]
        fn $name() {
            $body
        }
    )*};
}
pub(super) use on_gpu;
