//! Sorts by a `device_fn!`. This file and `merge` are all that is compiled for each comparator.

use super::driver;
use super::lanes::{Piece, with_payload};
use super::merge;
use super::route::{HostRoute, is_bulky};
use crate::base::{Carver, Flips, Result};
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
        let (workspace, less) = (&route.carve(&mut scratch), &self.0.closure);
        // SAFETY: the request's keys are `K`s, and those of a piece stay put until it is sorted.
        let originals = |range: Range<usize>| unsafe {
            let own = keys.slice(range);
            std::slice::from_raw_parts(own.pointer.cast::<K>(), own.len)
        };
        // SAFETY: the caller vouches for the request and the scratch. The route has put the keys in
        // the lanes, or the addresses of bulky ones, which `extract` writes for `less`.
        unsafe {
            with_payload!(workspace.lanes, |PAYLOAD| if const { is_bulky(Layout::new::<K>()) } {
                let extract = |piece: &mut Piece<'_, *const K, PAYLOAD>| {
                    let keys = originals(piece.range());
                    piece.keys_mut().iter_mut().zip(keys).for_each(|(address, key)| *address = key);
                };
                let less = |a: &*const K, b: &*const K| less(&**a, &**b);
                driver::run(route, workspace, extract, |it, side| merge::sort(it, side, &less))
            } else {
                let extract = |piece: &mut Piece<'_, K, PAYLOAD>| {
                    let keys = originals(piece.range());
                    piece.keys_mut().copy_from_slice(keys);
                };
                driver::run(route, workspace, extract, |it, side| merge::sort(it, side, less))
            })
        }
    }
}
