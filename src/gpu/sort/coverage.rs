//! A plan's scratch and kernels must serve any shorter array and any offsets, which may take other routes.

use super::direct::longest_for_cub_blocks;
use super::routing::path;
use super::sorter::Route;
use super::{cub, on_chip, ranked};
use crate::base::Result;
use crate::executor::Scratch;
use crate::gpu::Gpu;
use crate::gpu::runtime::{Limits, Queue};
use crate::request::{Offsets, RawSegments, SegmentSummary, SortRequest};
use smallvec::{SmallVec, smallvec};

/// Which requests the scratch and the loaded kernels must serve.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::gpu) enum Coverage {
    Own,
    /// Also those with fewer items, or other offsets.
    Shorter,
}

/// The last length before each limit within a route, after which its scratch may shrink.
const LAST_LENGTHS: [usize; 3] =
    [cub::LONGEST_WITH_NARROW_COUNT, on_chip::LONGEST, ranked::LONGEST_WITH_NARROW_POSITIONS];

impl Coverage {
    /// The scratch that a call asks for. Covering shorter requests takes microseconds, so it is
    /// skipped if the scratch's size shows that a plan or an earlier call has covered them.
    pub(in crate::gpu) fn needed(
        queue: &Queue,
        scratch: &Scratch<Gpu>,
        prepare: impl Fn(Self) -> Result<usize>,
    ) -> Result<usize> {
        let own = prepare(Self::Own)?;
        let is_provided_for = !queue.may_load() || (1..=scratch.capacity()).contains(&own);
        if is_provided_for { Ok(own) } else { prepare(Self::Shorter) }
    }

    /// A few requests that together need all the kernels and the scratch of the covered ones.
    /// Scratch grows with the length as long as the routes stay the same, so these are the longest
    /// on each path.
    pub(super) fn requests<'a>(
        self,
        limits: &Limits,
        request: &SortRequest<'a>,
    ) -> SmallVec<[SortRequest<'a>; 8]> {
        if self == Self::Own {
            // A list of short segments needs no scratch, so `needed` could never tell that an earlier call
            // had provided for it. Unknown offsets always need some, so those are measured too.
            let unknown = request.segments.filter(|it| matches!(it, RawSegments::Listed { .. }));
            let unknown =
                unknown.map(|_| SortRequest { segments: extreme_segments(request)[0], ..*request });
            return std::iter::once(*request).chain(unknown).collect();
        }
        let mut found = SmallVec::new();
        for segments in extreme_segments(request) {
            let at = |len| SortRequest { len, segments, ..*request };
            let first = std::iter::successors(Some(request.len), |&len| {
                last_on_other_path(limits, &at(len))
            });
            found.extend(
                first.chain(LAST_LENGTHS.into_iter().filter(|&len| len < request.len)).map(at),
            );
        }
        found
    }
}

/// The request's own segments or, for a list, the cases that favour each route: offsets that are not known,
/// a few long segments, and short ones.
fn extreme_segments(request: &SortRequest<'_>) -> SmallVec<[Option<RawSegments>; 3]> {
    let Some(RawSegments::Listed { offsets, .. }) = request.segments else {
        return smallvec![request.segments];
    };
    let few = Offsets { begins: offsets.begins.slice(..0), ..offsets };
    let known = |longest| Some(SegmentSummary { end: request.len, longest, has_gaps: true });
    let few_long = known(longest_for_cub_blocks(request));
    [(offsets, None), (few, few_long), (offsets, known(2))]
        .map(|(offsets, summary)| Some(RawSegments::Listed { offsets, summary }))
        .into()
}

/// The greatest length below the request's that takes another path. It halves the length until the path
/// changes, and then bisects.
fn last_on_other_path(limits: &Limits, request: &SortRequest<'_>) -> Option<usize> {
    let path_at = |len| path(limits, &SortRequest { len, ..*request });
    let (own, mut same) = (path_at(request.len), request.len);
    let mut other = loop {
        // Once an array is sorted on chip, so is any shorter one.
        if same <= 2 || own[..] == [Route::OnChip] {
            return None;
        }
        let half = same.div_ceil(2);
        if path_at(half) != own {
            break half;
        }
        same = half;
    };
    while other + 1 < same {
        let middle = other.midpoint(same);
        *(if path_at(middle) == own { &mut same } else { &mut other }) = middle;
    }
    Some(other)
}
