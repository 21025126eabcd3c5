//! The start of a sort, without the rest.

use super::keys::{segments_of, with_segmented_keys};
use crate::Sort;
use crate::base::algorithms::TopK;
use crate::base::{Arguments, Element, Error, Executor, Index, Result, Slice, SliceMut, room};

/// Both executors count in 32 bits.
const MOST_ITEMS: usize = u32::MAX as usize;

/// Writes the first `k` keys of the stable sort by `order`, and their positions in `keys`. For the
/// largest, pass [`Sort::descending`]. If there are fewer than `k` keys, it writes them all.
///
/// With segments, the outputs have a row of `k` items for each. A segment that is shorter leaves
/// the end of its row as it was.
///
/// ```
/// use thrustle::{Host, Segments, Sort, top_k};
///
/// let (mut host, scores) = (Host::new(), [0.1, 0.7, 0.2, 0.9, 0.4, 0.9]);
/// let (mut best, mut positions) = ([0.0; 2], [0u32; 2]);
/// top_k(&mut host, &scores, &mut best, &mut positions, &Sort::descending(), 2)?;
/// assert_eq!((best, positions), ([0.9, 0.9], [3, 5]));
///
/// let in_rows = Sort::descending().segments(Segments::uniform(3));
/// top_k(&mut host, &scores, &mut best, &mut positions, &in_rows, 1)?;
/// assert_eq!((best, positions), ([0.7, 0.9], [1, 3]));
/// # thrustle::Result::Ok(())
/// ```
///
/// A GPU selects by radix and sorts only what it keeps. With a comparator, more than 64 bits of
/// fields, or only short segments, it sorts the positions of all the keys instead.
///
/// # Errors
/// If an output is too short, or the keys or the outputs number 2^32 or more.
pub fn top_k<E: Executor, K: Element, I: Index>(
    executor: &mut E,
    keys: &(impl Slice<Executor = E, Item = K> + ?Sized),
    output_keys: &mut (impl SliceMut<Executor = E, Item = K> + ?Sized),
    positions: &mut (impl SliceMut<Executor = E, Item = I> + ?Sized),
    order: &Sort<'_, K>,
    k: usize,
) -> Result<()> {
    let (len, mut arguments) = (keys.len(), Arguments::default());
    let remedy = "take the top of each part, and then the top of those";
    Error::check_limit("the number of keys", len, MOST_ITEMS, remedy)?;
    I::SCALAR.check_holds_positions(len)?;
    let segments = segments_of(order, executor, len, &mut arguments)?;
    let (rows, k) = segments.map_or((1, k.min(len)), |segments| (segments.count(len), k));
    let kept = rows.saturating_mul(k);
    Error::check_limit("k times the number of segments", kept, MOST_ITEMS, "pass fewer at a time")?;
    let output_keys = room("output_keys", output_keys.erased_mut().current, kept)?;
    let positions = room("positions", positions.erased_mut().current, kept)?;
    with_segmented_keys(order, keys.erased(), |keys| {
        arguments.reads("keys", keys.span).writes("output_keys", output_keys);
        arguments.writes("positions", positions).check(executor)?;
        if len == 0 || kept == 0 {
            return Ok(());
        }
        // SAFETY: the arrays and offsets are borrowed, and checked to be the executor's and apart.
        unsafe { executor.algorithms().top_k(&TopK { keys, segments, k, output_keys, positions }) }
    })
}
