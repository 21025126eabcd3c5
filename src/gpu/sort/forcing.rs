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
    /// A step that is set in the trace before the sort, for the kernels to read.
    pub(super) step: Option<KernelStep>,
}

impl Forced {
    pub(super) fn to(route: Route) -> Self {
        Self { route, card: None, step: None }
    }

    /// Runs one sort, asserts that it took these routes, and returns a bit for each of its steps.
    fn traced(self, path: &[Route], sort: impl FnOnce(&mut Gpu)) -> u32 {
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
        assert_eq!(*gpu.queue.launched.lock().unwrap(), path);
        gpu.download(&trace).unwrap()[0]
    }

    /// Checks the positions that sort the keys, which are in rows if there are segments.
    pub(super) fn argsort<K: RadixKey + Ord>(self, keys: &[K], row: Option<usize>) -> u32 {
        let row_len = row.unwrap_or(keys.len());
        let expected =
            Vec::from_iter(stable_order(keys, row_len).iter().map(|&at| at as usize % row_len));
        let order = row.into_iter().fold(Sort::ascending(), Sort::rows);
        self.traced(&[Route::Outputs, self.route], |gpu| {
            let (keys, mut positions) =
                (gpu.upload(keys).unwrap(), gpu.zeros::<usize>(keys.len()).unwrap());
            order.indices(gpu, &keys, &mut positions).unwrap();
            assert!(gpu.download(&positions).unwrap() == expected, "the order is wrong");
        })
    }

    /// Sorts the keys with their positions, and checks them against std.
    pub(super) fn sort_pairs<K: RadixKey + Ord>(self, keys: &[K], segment: Option<usize>) -> u32 {
        let positions: Vec<u32> = (0..keys.len() as u32).collect();
        let expected = stable_order(keys, segment.unwrap_or(keys.len()));
        let order =
            segment.map(Segments::uniform).into_iter().fold(Sort::ascending(), Sort::segments);
        self.traced(&[self.route], |gpu| {
            let (mut moved, mut values) =
                (gpu.upload(keys).unwrap(), gpu.upload(&positions).unwrap());
            order.pairs(gpu, &mut moved, &mut values).unwrap();
            assert!(gpu.download(&values).unwrap() == expected, "the order is wrong");
            let sorted = expected.iter().map(|&position| keys[position as usize]);
            assert!(gpu.download(&moved).unwrap().into_iter().eq(sorted), "keys were lost");
        })
    }
}

/// The positions that sort each segment of `segment` keys.
fn stable_order<K: Ord>(keys: &[K], segment: usize) -> Vec<u32> {
    let mut order = Vec::from_iter(0..keys.len() as u32);
    order.chunks_mut(segment).for_each(|chunk| chunk.sort_by_key(|&at| &keys[at as usize]));
    order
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
