//! Turns a caller's offsets into segments that are safe to sort.

use crate::buffer::{Buffer, Viewer};
use crate::fault::{Fault, Outcome, would_wait_in_capture};
use crate::runner::Runner;
use thrustle::{
    Index, Max, Min, Operator, Segments, Slice, inclusive_scan_in_place, reduce_segments,
};

/// Calls `work` with the segments that `offsets`, which are not empty, cut `len` items into.
///
/// # Safety
/// The offsets must be the runner's, and live and unchanged until the work is done.
pub(crate) unsafe fn with_segments<E: Viewer, R: Runner<E>, T>(
    runner: &mut R,
    offsets: Option<Buffer>,
    len: usize,
    work: impl FnOnce(&mut R, Option<Segments<'_>>) -> Outcome<T>,
) -> Outcome<T> {
    let Some(offsets) = offsets else { return work(runner, None) };
    // SAFETY: this function's conditions. `clamped` gives offsets that ascend within `0..=len`.
    with_index!(offsets.dtype, |I| unsafe {
        let (given, last) = (E::view::<I>(offsets)?, offsets.len() - 1);
        match Segments::from_offsets(runner.executor(), &given) {
            Err(error) if would_wait_in_capture(&error) => {
                let safe =
                    E::view::<I>(clamped(runner, offsets, I::try_from(len).unwrap_or(I::MAX))?)?;
                let (begins, ends) = (safe.slice(..last), safe.slice(1..));
                work(runner, Some(Segments::from_ranges_unchecked(&begins, &ends)?))
            }
            checked => {
                let (segments, end) = (checked?, runner.executor().download_item(&given, last)?);
                if end as usize > len {
                    return Err(Fault::Invalid(format!(
                        "the offsets end at {end}, outside the {len} items"
                    )));
                }
                work(runner, Some(segments))
            }
        }
    })
}

/// A graph cannot wait for a check, so it takes a copy in which each offset is within `0..=len`, and
/// is at least the one before.
unsafe fn clamped<E: Viewer, I: Index>(
    runner: &mut impl Runner<E>,
    offsets: Buffer,
    len: I,
) -> Outcome<Buffer>
where
    Min: Operator<I>,
    Max: Operator<I>,
{
    let [capped, safe] = runner.temporaries([(offsets.len(), offsets.dtype); 2])?;
    // SAFETY: the conditions of `with_segments`, and only the temporaries are written.
    unsafe {
        runner.queue(None::<()>, |e| {
            let (capped, safe) = (&mut E::view_mut::<I>(capped)?, &mut E::view_mut::<I>(safe)?);
            // `transform` would need NVRTC. Reducing segments of one item, from a bound, clamps too.
            let each = Segments::uniform(1);
            reduce_segments(e, &E::view::<I>(offsets)?, capped, each, len, Min)?;
            reduce_segments(e, capped, safe, each, I::zeroed(), Max)?;
            inclusive_scan_in_place(e, safe, Max)
        })
    }?;
    Ok(safe)
}
