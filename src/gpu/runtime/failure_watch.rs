//! Keeps track of the work on a stream that may have failed, until a call waits for it.

use super::{FailureRecord, Queue};
use crate::base::Result;
use std::sync::Arc;

#[derive(Debug, Default)]
pub(crate) struct FailureWatch {
    /// The record to which new kernels report. A stream that only copies has none.
    own: Option<Arc<FailureRecord>>,
    /// The records of the work since the last wait, the latest last.
    unchecked: Vec<Arc<FailureRecord>>,
    /// Whether some of that work is from calls that have returned.
    pub(crate) has_queued_work: bool,
    /// Whether the caller has captured `own` in a graph, which may then run at any time.
    is_in_callers_graph: bool,
    /// Whether it belongs to a `Gpu::capture`, whose `Graph` takes the record.
    is_for_graph: bool,
}

impl FailureWatch {
    pub(crate) fn new(own: Arc<FailureRecord>) -> Self {
        Self { own: Some(own), ..Self::default() }
    }

    pub(crate) fn for_graph(own: Arc<FailureRecord>) -> Self {
        Self { is_for_graph: true, ..Self::new(own) }
    }

    /// Its own record, if any kernel has been given that record's address.
    pub(crate) fn into_used_record(mut self) -> Option<Arc<FailureRecord>> {
        self.unchecked.pop()
    }

    /// The record for a kernel that is about to be launched.
    pub(crate) fn watch_kernel(&mut self, queue: &Queue) -> Result<Arc<FailureRecord>> {
        let own = self.own.clone().expect("a stream that runs kernels has a record");
        if queue.enqueuing && !self.is_for_graph && queue.is_capturing()? {
            self.is_in_callers_graph = true;
            own.share_with_graph(queue)?;
        } else {
            self.watch(&own, queue)?;
        }
        Ok(own)
    }

    /// Adds `record` to those that the next wait checks. Call it before launching work that uses it.
    pub(crate) fn watch(&mut self, record: &Arc<FailureRecord>, queue: &Queue) -> Result<()> {
        self.has_queued_work |= queue.enqueuing;
        match self.unchecked.last() {
            Some(latest) if Arc::ptr_eq(latest, record) => return Ok(()),
            Some(latest) => latest.pass_claim_to(record, queue)?,
            None => {}
        }
        self.unchecked.retain(|other| !Arc::ptr_eq(other, record));
        self.unchecked.push(record.clone());
        Ok(())
    }

    /// Whether a call that has returned may have left a failure.
    pub(crate) fn awaits_earlier_work(&self) -> bool {
        self.has_queued_work || self.is_in_callers_graph
    }

    /// Returns any failure as an error, once. The stream must have been waited for.
    pub(crate) fn check(&mut self, queue: &Queue, is_earlier: bool) -> Result<()> {
        self.unchecked.extend(self.own.clone().filter(|_| self.is_in_callers_graph));
        let failure = self.unchecked.iter().find_map(|record| record.failure());
        if failure.is_some() {
            self.unchecked.iter().try_for_each(|record| record.reset(queue))?;
            queue.wait()?;
        }
        self.unchecked.clear();
        self.has_queued_work = false;
        failure.map_or(Ok(()), |failure| Err(failure.into_error(is_earlier)))
    }
}
