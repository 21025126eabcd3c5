//! The bridge to the list of jobs that nvcc has compiled.

pub(crate) use bridge::*;

#[allow(unreachable_pub, reason = "cxx makes every item public")]
#[cxx::bridge(namespace = "thrustle")]
mod bridge {
    struct PrecompiledJob {
        /// Its C++ type.
        name: String,
        /// The address on the host of its kernel, and of one that stands for its module.
        symbol: usize,
        module: usize,
        bytes: usize,
    }

    unsafe extern "C++" {
        include!("precompiled/listing.h");

        fn precompiled_jobs() -> Vec<PrecompiledJob>;
    }
}
