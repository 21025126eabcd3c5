//! What a stream needs besides its kernels.

mod failure_record;
mod failure_watch;

pub(super) use failure_record::FailureRecord;
pub(super) use failure_watch::FailureWatch;
