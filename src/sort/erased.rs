//! Checks the arrays of a sort, and builds the request that the executor runs.

use super::Segments;
use crate::base::{Buffer, Error, Flips, Result, Scalar, Span};
use crate::executor::Buffers;
use crate::request::{
    Algorithm, Arguments, Backend, BoundOrder, Engine, Listed, Permutation, Plan, SortRequest,
    Target,
};

/// A sort with its types erased.
pub(crate) struct ErasedSort<'a> {
    pub(crate) len: usize,
    pub(crate) order: BoundOrder<'a>,
    pub(crate) segments: Option<Segments<'a>>,
    /// As in [`Permutation`].
    pub(crate) row: Option<usize>,
    pub(crate) engine: Engine,
}

impl ErasedSort<'_> {
    /// `None` if the sort [is trivial](Self::is_trivial).
    fn request<'a>(
        &'a self,
        executor: &dyn Backend,
        target: Target<'a>,
    ) -> Result<Option<SortRequest<'a>>> {
        let segments = self.segments.map(|segments| segments.checked(executor, self.len));
        let (len, segments, engine) = (self.len, segments.transpose()?, self.engine);
        let order = self.order.get().filter(|_| len > 1);
        Ok(order.map(|order| SortRequest { len, order, target, segments, engine }))
    }

    fn check_memory(&self, executor: &dyn Backend, arguments: &mut Arguments) -> Result<()> {
        self.segments.list(arguments);
        self.order.add_to(arguments);
        arguments.check(executor)
    }

    /// # Safety
    /// The buffers must be live, and borrowed exclusively. The first holds the keys.
    pub(super) unsafe fn reorder(
        &self,
        executor: &mut dyn Backend,
        buffers: &[Buffer],
    ) -> Result<Flips> {
        let mut arguments = Arguments::default();
        list_buffers(buffers, &mut arguments)?;
        self.check_memory(executor, &mut arguments)?;

        let moved: Buffers = buffers.iter().copied().filter(has_bytes).collect();
        let mut flips = Flips::default();
        if let Some(request) = self.request(executor, Target::Arrays(&moved))? {
            // SAFETY: the caller borrows the buffers and `self` the offsets, and they are checked
            // to be the executor's and not to overlap.
            let moved_flips = unsafe { executor.run_sort(&request) }?;
            // Zero-sized buffers were left out of the request, so renumber its flips.
            let positions = (0..buffers.len()).filter(|&position| has_bytes(&buffers[position]));
            for (_, position) in positions.enumerate().filter(|&(moved, _)| moved_flips.has(moved))
            {
                flips.set(position);
            }
        }
        Ok(flips)
    }

    /// Whether there is nothing to sort: at most one item, or an order in which all keys are equal.
    pub(super) fn is_trivial(&self) -> bool {
        self.len <= 1 || self.order.get().is_none()
    }

    /// Sorts into outputs, as in [`Target::Outputs`]. A [trivial](Self::is_trivial) sort copies
    /// nothing, so its arrays must have no alternates.
    ///
    /// # Safety
    /// The keys and the arrays must be listed in `arguments` and be borrowed, exclusively where
    /// they are written. `permutation` must be borrowed exclusively, and hold integers of its
    /// scalar.
    pub(crate) unsafe fn write(
        &self,
        executor: &mut dyn Backend,
        arguments: &mut Arguments,
        arrays: &[Buffer],
        permutation: Option<(Span, Scalar)>,
    ) -> Result<()> {
        if let Some((span, index)) = permutation {
            Error::check_len("permutation", span.len, self.len)?;
            index.check_holds_positions(self.len)?;
            arguments.writes("permutation", span);
        }
        self.check_memory(executor, arguments)?;
        let arrays: &Buffers = &arrays.iter().copied().filter(has_bytes).collect();
        let permutation = permutation.map(|(span, _)| Permutation { span, row: self.row });
        match (self.request(executor, Target::Outputs { arrays, permutation })?, permutation) {
            // SAFETY: the inputs are borrowed, the outputs exclusively, and all are checked to be
            // the executor's and not to overlap.
            (Some(request), _) => unsafe { executor.run_sort(&request) }.map(drop),
            // SAFETY: as above.
            (None, Some(Permutation { span, row })) => unsafe { executor.run_sequence(span, row) },
            (None, None) => Ok(()),
        }
    }

    pub(super) fn plan(
        &self,
        executor: &dyn Backend,
        buffers: &[Buffer],
        indices: Option<Scalar>,
    ) -> Result<Plan> {
        let buffers: Buffers = buffers.iter().copied().filter(has_bytes).collect();
        let target = match indices {
            Some(index) => {
                index.check_holds_positions(self.len)?;
                let span = Span::unplaced(self.len, index.layout());
                Target::permutation(Permutation { span, row: self.row })
            }
            None => Target::Arrays(&buffers),
        };
        if let Some(request) = self.request(executor, target)? {
            return executor.plan_sort(&request);
        }
        let algorithm = match self.order {
            BoundOrder::Columns(_) => Algorithm::Radix,
            BoundOrder::Comparator(..) => Algorithm::Merge,
        };
        let route = "nothing to do, since no two keys can differ".to_owned();
        Ok(Plan { algorithm, scratch_bytes: 0, route })
    }
}

fn has_bytes(buffer: &Buffer) -> bool {
    buffer.current.item.size() > 0
}

/// Lists the keys and the arrays of values after them, and checks that their lengths match.
pub(super) fn list_buffers(buffers: &[Buffer], arguments: &mut Arguments) -> Result<()> {
    arguments.reorders("keys", buffers[0]);
    for &values in &buffers[1..] {
        Error::check_len("values", values.current.len, buffers[0].current.len)?;
        arguments.reorders("values", values);
    }
    Ok(())
}
