//! Chooses a request's route.

use super::direct::{direct_sorter, stays_on_chip};
use super::sorter::Sorter;
use super::{on_chip, outputs, ranked};
use crate::gpu::runtime::Limits;
use crate::request::{SortRequest, Target};

pub(super) fn sorter_for(limits: &Limits, request: &SortRequest<'_>) -> &'static dyn Sorter {
    match request.target {
        Target::Arrays(_) => direct_sorter(limits, request, 0).unwrap_or(&ranked::Ranked),
        Target::Outputs { .. } if stays_on_chip(limits, request) => &on_chip::OnChip,
        Target::Outputs { .. } if outputs::takes(limits, request) => &outputs::Outputs,
        Target::Outputs { .. } => &ranked::Ranked,
    }
}
