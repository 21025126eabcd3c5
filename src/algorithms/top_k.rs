//! The first `k` keys of a sort, without sorting the rest.

use crate::base::{Error, Index, Result};
use crate::executor::{Executor, with_temporaries};
use crate::generic::{Sink, Source, input, output};
use crate::request::{ForEach, Input, Pairs, TopK};
use crate::{Segments, Sort, device_fn};
use std::alloc::Layout;

/// Writes the first `k` keys of the stable sort by `order`, and their positions in `keys`. For the
/// largest, pass [`Sort::descending`]. If there are fewer than `k` keys, it writes them all.
///
/// With segments, the outputs have a row of `k` items for each. A segment that is shorter leaves
/// the end of its row as it was. With [`Sort::rows`], positions count from the start of their row.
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
/// A GPU reads the keys once, and then a few groups of them again. With a comparator, more than 64 bits
/// of fields, or a `k` that is a large part of a segment, it sorts the positions of all the keys instead.
///
/// # Errors
/// If an output is too short, or the type of `positions` cannot number the keys. On a GPU, also if it
/// would have to sort 2^32 keys or more in segments.
pub fn top_k<E: Executor, K: Copy, I: Index>(
    executor: &mut E,
    keys: &(impl Source<E, Value = K> + ?Sized),
    output_keys: &mut (impl Sink<E, Value = K> + ?Sized),
    positions: &mut (impl Sink<E, Value = I> + ?Sized),
    order: &Sort<'_, K>,
    k: usize,
) -> Result<()> {
    let (keys, ordering) = (input("keys", keys)?, order.comparable()?);
    I::SCALAR.check_holds_positions(keys.len)?;
    let checked = |executor: &E, segments: Option<Segments<'_>>| {
        segments.map(|segments| segments.checked(executor, keys.len)).transpose()
    };
    let segments = checked(executor, order.segments)?;
    let (rows, k) = segments.map_or((1, k.min(keys.len)), |segments| (segments.count(keys.len), k));
    let kept = rows.saturating_mul(k);
    let limit = isize::MAX as usize;
    Error::check_limit("k times the number of segments", kept, limit, "pass a smaller k")?;
    let outputs = Pairs {
        keys: output("output_keys", output_keys)?.fit(kept)?,
        values: output("positions", positions)?.fit(kept)?,
    };
    let are_arrays = keys.plain().and(outputs.keys.plain()).and(outputs.values.plain()).is_some();
    if are_arrays && ordering.key.is_none() {
        return TopK::run(executor, (&keys, &ordering), (segments, order.row, k), &outputs);
    }

    let row = order.row.unwrap_or(1);
    let (narrow, wide) =
        (device_fn!(move |at: &usize| (at % row) as u32), device_fn!(move |at: &usize| at % row));
    // `TopK` takes only arrays. So store the compared keys in one, find the top positions there,
    // and gather both outputs by those positions.
    let mut arguments = order.arguments(&[&keys, &outputs])?;
    with_temporaries(executor, &mut arguments, &mut |executor, temporaries| {
        let segments = order.segments_for(executor, temporaries, &keys)?;
        let segments = checked(executor, segments)?;
        let compared = ordering.compared(&keys).failing_only_in(order.segments.and(segments));
        let compared = temporaries.materialize(executor, compared)?;
        let values = temporaries.array(kept, Layout::new::<usize>());
        // A short segment leaves the end of its row at this value, which masks those outputs.
        let unset = Input::constant("positions", &usize::MAX, kept);
        ForEach { input: unset, output: values.clone() }.run(executor)?;
        let found = values.contents()?.into_indices::<usize>();
        let top = Pairs { keys: temporaries.array(kept, compared.item), values };
        TopK::run(executor, (&compared, &ordering), (segments, None, k), &top)?;
        let numbers = Input::counting::<I>("positions", 0, keys.len);
        let written = match order.row {
            None => numbers.clone(),
            Some(_) => Input::counting::<usize>("positions", 0, keys.len)
                .map(if size_of::<I>() == 4 { narrow.unary()? } else { wide.unary()? }),
        };
        for (all, output) in [(&keys, &outputs.keys), (&written, &outputs.values)] {
            let output = output.clone().only(numbers.has_each(found.clone())?);
            ForEach { input: all.clone().gathered_by(found.clone()), output }.run(executor)?;
        }
        Ok(())
    })
}
