//! CUDA itself: contexts, streams, device memory, transfers and graphs.

pub(super) mod context;
#[cfg(feature = "cudarc")]
pub(super) mod cudarc;
pub(super) mod device_vec;
pub(super) mod driver;
mod failure_record;
mod failure_watch;
pub(super) mod graph;
pub(super) mod limits;
pub(super) mod link;
pub(super) mod queue;
pub(super) mod raw_pointer;
pub(super) mod transfer;
pub(super) mod views;

pub(super) use context::Context;
pub(super) use failure_record::FailureRecord;
pub(super) use failure_watch::FailureWatch;
pub(super) use limits::Limits;
pub(super) use queue::Queue;
