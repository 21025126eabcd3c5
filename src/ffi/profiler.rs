//! NVTX ranges, by which a call shows up in NVIDIA's profilers.

use super::linked;
use crate::base::Result;
use std::marker::PhantomData;

#[allow(unreachable_pub, reason = "cxx makes every item public")]
#[cxx::bridge(namespace = "thrustle")]
mod bridge {
    unsafe extern "C++" {
        include!("cub/profiler.h");

        fn push_range(name: &str);
        fn pop_range();
    }
}

/// A range on this thread's timeline, which ends when it is dropped.
pub(crate) struct ProfilerRange(PhantomData<*const ()>);

impl ProfilerRange {
    pub(crate) fn open(name: &str) -> Result<Self> {
        linked!(bridge::push_range(name)).map(|()| Self(PhantomData))
    }
}

impl Drop for ProfilerRange {
    fn drop(&mut self) {
        let _ = linked!(bridge::pop_range());
    }
}
