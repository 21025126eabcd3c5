//! Multi-sequence selection: cuts several sorted runs so that a given number of their smallest
//! items lie before the cuts.

use crate::base::parallel::partition_point;
use std::cmp::Ordering;
use std::ops::Range;

/// The multiples of this, modulo 1, spread evenly and do not cycle, so they serve as random pivots.
const GOLDEN_FRACTION: f64 = 0.618_033_988_749_895;

/// Removes from the fronts of `runs` the first `count` items of their stable merge, and returns
/// those fronts. The runs must hold that many.
///
/// This is quickselect, which partitions by a binary search of each run. It terminates and takes
/// exactly `count` items even if `precedes` is inconsistent.
pub(super) fn take_smallest(
    runs: &mut [Range<usize>],
    count: usize,
    precedes: &dyn Fn(usize, usize) -> bool,
) -> Vec<Range<usize>> {
    // Each run's cut is in its window, or at the window's end.
    let mut windows: Vec<_> =
        runs.iter().map(|run| run.start..run.end.min(run.start + count)).collect();
    let mut fraction = 0.5;
    while let Some(chosen) = window_at(&windows, fraction) {
        let pivot = windows[chosen].start.midpoint(windows[chosen].end);
        let place = |(run, window): (usize, &Range<usize>)| match run.cmp(&chosen) {
            Ordering::Less => partition_point(window.clone(), |item| !precedes(pivot, item)),
            Ordering::Equal => pivot,
            Ordering::Greater => partition_point(window.clone(), |item| precedes(item, pivot)),
        };
        let mut cuts: Vec<usize> = windows.iter().enumerate().map(place).collect();
        if cuts.iter().zip(&*runs).map(|(cut, run)| cut - run.start).sum::<usize>() < count {
            cuts[chosen] += 1;
            windows.iter_mut().zip(cuts).for_each(|(window, cut)| window.start = cut);
        } else {
            windows.iter_mut().zip(cuts).for_each(|(window, cut)| window.end = cut);
        }
        fraction = (fraction + GOLDEN_FRACTION).fract();
    }
    let take = |(run, cut): (&mut Range<usize>, Range<usize>)| {
        std::mem::replace(&mut run.start, cut.start)..cut.start
    };
    runs.iter_mut().zip(windows).map(take).collect()
}

/// The window at `fraction` of the way through all the windows' items. `None` if all are empty.
fn window_at(windows: &[Range<usize>], fraction: f64) -> Option<usize> {
    let last = windows.iter().map(Range::len).sum::<usize>().checked_sub(1)?;
    let (item, mut seen) = (last.min((last as f64 * fraction) as usize), 0);
    windows.iter().position(|window| {
        seen += window.len();
        item < seen
    })
}
