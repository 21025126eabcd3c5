//! Moves each item of an array to its rank. Those that stay never leave the executor.

use crate::Result;
use crate::team::Team;
use std::ops::Range;
use thrustle::{Element, Executor, Slice, SliceMut, copy};

pub(crate) struct Shuffle<'a> {
    team: &'a Team,
    /// The items that go to each rank. They cover the array, in order.
    parts: Vec<Range<usize>>,
    /// How many come from each other rank.
    coming: Vec<usize>,
}

impl<'a> Shuffle<'a> {
    pub(crate) fn new(team: &'a Team, parts: Vec<Range<usize>>) -> Self {
        let mut coming = team.counts_coming(&parts);
        coming[team.rank()] = 0;
        Self { team, parts, coming }
    }

    fn staying(&self) -> Range<usize> {
        self.parts[self.team.rank()].clone()
    }

    /// The items for lower ranks, and those for higher ones.
    pub(crate) fn leaving(&self) -> [Range<usize>; 2] {
        [0..self.staying().start, self.staying().end..self.parts[self.team.size() - 1].end]
    }

    /// This rank's new array: the runs from all ranks, in their order. `leaving` is a copy of those
    /// ranges of `items`.
    pub(crate) fn run<E: Executor, T: Element>(
        &self,
        executor: &mut E,
        items: &(impl Slice<Executor = E, Item = T> + ?Sized),
        [for_lower, for_higher]: [&[T]; 2],
    ) -> Result<E::Vec<T>> {
        let (rank, staying) = (self.team.rank(), self.staying());
        let lower = self.parts[..rank].iter().map(|part| &for_lower[part.clone()]);
        let higher = self.parts[rank + 1..]
            .iter()
            .map(|part| &for_higher[part.start - staying.end..part.end - staying.end]);
        let outgoing = lower.chain([&[][..]]).chain(higher).collect();
        let received = self.team.trade(outgoing, &self.coming)?;

        let (from_lower, from_higher) = received.split_at(self.coming[..rank].iter().sum());
        self.team.together(|| {
            let mut all = executor.zeros(received.len() + staying.len())?;
            let own = from_lower.len()..from_lower.len() + staying.len();
            executor.upload_into(from_lower, &mut all)?;
            copy(executor, &items.slice(staying), &mut all.slice_mut(own.clone()))?;
            executor.upload_into(from_higher, &mut all.slice_mut(own.end..))?;
            Ok(all)
        })
    }
}
