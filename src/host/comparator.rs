//! Sorts by a `device_fn!`. This file and `merge` are all that is compiled for each comparator.

use super::driver::{self, LaneSorter};
use super::lanes::{LaneArrays, Side, with_payload};
use super::merge::MergeSort;
use super::route::{HostRoute, is_bulky};
use crate::base::{Carver, Flips, Result, Span};
use crate::device_fn::DeviceFn;
use crate::program::Program;
use crate::request::{Comparator, Order, SortRequest};
use std::alloc::Layout;
use std::marker::PhantomData;
use std::ops::Range;

pub(crate) struct TypedComparator<K, F>(DeviceFn<F>, PhantomData<fn(&K)>);

impl<K, F> TypedComparator<K, F> {
    pub(crate) fn new(less: DeviceFn<F>) -> Self {
        Self(less, PhantomData)
    }
}

impl<K: Copy, F: Fn(&K, &K) -> bool + Send + Sync> Comparator for TypedComparator<K, F> {
    fn program(&self) -> Result<&Program> {
        let program = self.0.program.as_ref().map_err(Clone::clone)?;
        // A kernel's loads stay inside a key only if the program has the closure's signature.
        assert_eq!(program.parameters(), [Layout::new::<K>(); 2]);
        assert_eq!(program.result(), Layout::new::<bool>());
        Ok(program)
    }

    unsafe fn less_on_host(&self, first: *const u8, second: *const u8) -> bool {
        // SAFETY: the caller passes two keys of type `K`.
        unsafe { (self.0.closure)(&*first.cast(), &*second.cast()) }
    }

    unsafe fn sort_on_host(&self, request: &SortRequest<'_>, mut scratch: Carver) -> Flips {
        let Order::Comparator { keys, .. } = request.order else {
            unreachable!("the request's order is this comparator")
        };
        let route = HostRoute::new(request);
        let workspace = route.carve(&mut scratch);
        let (less, lanes) = (&self.0.closure, workspace.lanes);
        // SAFETY: the caller vouches for the request and the scratch.
        let drive = |sorter: &dyn LaneSorter| unsafe { driver::run(route, &workspace, sorter) };
        with_payload!(lanes, |PAYLOAD| {
            drive(&MergeSorter::<K, F, PAYLOAD> { less, keys, lanes, key: PhantomData })
        })
    }
}

struct MergeSorter<'a, K, F, const PAYLOAD: usize> {
    less: &'a F,
    keys: Span,
    lanes: LaneArrays,
    key: PhantomData<fn(&K)>,
}

impl<K, F: Fn(&K, &K) -> bool + Sync, const PAYLOAD: usize> LaneSorter
    for MergeSorter<'_, K, F, PAYLOAD>
{
    unsafe fn extract(&self, range: Range<usize>) {
        let keys = self.keys.slice(range.clone()).pointer.cast::<K>().cast_const();
        let lane = self.lanes.keys[0].slice(range.clone()).pointer;
        // SAFETY: the caller owns the range, and the route gave the lane items of this type.
        unsafe {
            if const { is_bulky(Layout::new::<K>()) } {
                for index in 0..range.len() {
                    lane.cast::<*const K>().add(index).write(keys.add(index));
                }
            } else {
                lane.cast::<K>().copy_from_nonoverlapping(keys, range.len());
            }
        }
    }

    unsafe fn sort(&self, range: Range<usize>, finish: Side) {
        // SAFETY: the caller owns the range, and the route gave the lanes items of this type. Bulky
        // keys do not move until their range is sorted.
        unsafe {
            if const { is_bulky(Layout::new::<K>()) } {
                let less = |a: &*const K, b: &*const K| (self.less)(&**a, &**b);
                MergeSort::<_, _, PAYLOAD>::new(&less).sort(&mut self.lanes.piece(range), finish);
            } else {
                MergeSort::<_, _, PAYLOAD>::new(self.less)
                    .sort(&mut self.lanes.piece(range), finish);
            }
        }
    }
}
