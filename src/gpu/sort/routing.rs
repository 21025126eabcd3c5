//! Chooses a request's route.

use super::direct::{direct_sorter, stays_on_chip};
use super::sorter::{Route, Sorter};
use super::{on_chip, outputs, ranked};
use crate::gpu::runtime::Limits;
use crate::request::{SortRequest, Target};
use smallvec::SmallVec;

pub(super) fn sorter_for(limits: &Limits, request: &SortRequest<'_>) -> &'static dyn Sorter {
    match request.target {
        Target::Arrays(_) => direct_sorter(limits, request, 0).unwrap_or(&ranked::Ranked),
        Target::Outputs { .. } if stays_on_chip(limits, request) => &on_chip::OnChip,
        Target::Outputs { .. } if outputs::takes(limits, request) => &outputs::Outputs,
        Target::Outputs { .. } => &ranked::Ranked,
    }
}

/// The request's route, followed by the routes to which that one delegates.
pub(super) fn path(limits: &Limits, request: &SortRequest<'_>) -> SmallVec<[Route; 4]> {
    let sorter = sorter_for(limits, request);
    let mut path = SmallVec::from_elem(sorter.route(), 1);
    _ = sorter.for_each_inner(limits, request, &mut |inner, _| {
        path.push(inner.route());
        Ok(())
    });
    path
}
