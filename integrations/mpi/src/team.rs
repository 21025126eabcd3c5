//! The ranks of one sort, which fail together or not at all.

use crate::exchange::exchange;
use crate::{Error, Result};
use mpi::Rank;
use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Root};
use std::ops::Range;
use thrustle::{Element, Executor, Host};

/// Every rank must call its methods in the same order.
pub(crate) struct Team(SimpleCommunicator);

impl Team {
    pub(crate) fn new(communicator: &impl Communicator) -> Result<Self> {
        if communicator.test_inter() {
            return Err(Error::InterCommunicator);
        }
        Ok(Self(communicator.duplicate()))
    }

    pub(crate) fn rank(&self) -> usize {
        self.0.rank() as usize
    }

    pub(crate) fn size(&self) -> usize {
        self.0.size() as usize
    }

    /// Runs `work`, which must not communicate. If it fails on any rank it fails on all, so that
    /// none is left waiting.
    pub(crate) fn together<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let outcome = work();
        let first_failure = self.first_failure(outcome.as_ref().err().map(Error::to_string));
        outcome.and_then(|result| first_failure.map_or(Ok(result), Err))
    }

    fn first_failure(&self, own: Option<String>) -> Option<Error> {
        let mut rank = Rank::MAX;
        let candidate = if own.is_some() { self.0.rank() } else { Rank::MAX };
        self.0.all_reduce_into(&candidate, &mut rank, SystemOperation::min());
        (rank != Rank::MAX).then(|| {
            let (sender, mut text) =
                (self.0.process_at_rank(rank), own.unwrap_or_default().into_bytes());
            let mut len = text.len();
            sender.broadcast_into(&mut len);
            text.resize(len, 0);
            sender.broadcast_into(&mut text[..]);
            Error::Remote { rank, message: String::from_utf8_lossy(&text).into_owned() }
        })
    }

    /// Each rank's `value`.
    pub(crate) fn gather(&self, value: u64) -> Vec<u64> {
        let mut values = vec![0; self.size()];
        self.0.all_gather_into(&value, &mut values[..]);
        values
    }

    /// Fails unless `value` is the same on every rank.
    pub(crate) fn agree_on(&self, what: &'static str, value: u64) -> Result<()> {
        let values = self.gather(value);
        match values.iter().position(|&value| value != values[0]) {
            Some(rank) => Err(Error::Mismatch { rank: rank as Rank, what }),
            None => Ok(()),
        }
    }

    /// How many items each rank has for this one, which has `parts[rank]` for each.
    pub(crate) fn counts_coming(&self, parts: &[Range<usize>]) -> Vec<usize> {
        let (going, mut coming) =
            (Vec::from_iter(parts.iter().map(Range::len)), vec![0; self.size()]);
        self.0.all_to_all_into(&going[..], &mut coming[..]);
        coming
    }

    /// Sends `outgoing[rank]` to each rank, and returns the `counts[rank]` items from each, in the
    /// order of the ranks.
    pub(crate) fn trade<T: Element>(
        &self,
        outgoing: Vec<&[T]>,
        counts: &[usize],
    ) -> Result<Vec<T>> {
        let mut received = self.together(|| Ok(Host::new().zeros(counts.iter().sum())?))?;
        let mut room = &mut received[..];
        let incoming = counts.iter().map_while(|&count| room.split_off_mut(..count));
        exchange(&self.0, outgoing, incoming.collect());
        Ok(received)
    }
}
