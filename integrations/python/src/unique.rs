//! The distinct keys, with their counts and positions.

use crate::buffer::{Dtype, Key, Viewer};
use crate::call::{COUNTS, Call, DISTINCT_NANS, INVERSE, POSITIONS};
use crate::fault::{Fault, Outcome, would_wait_in_capture};
use crate::runner::Runner;
use thrustle::{
    Index, Operator, Slice, SliceMut, Sum, copy, exclusive_scan, fill, gather, lower_bound,
    run_length_encode, scatter, sequence,
};

/// Returns how many distinct keys there are. Each output is as long as the keys, which are not empty.
///
/// # Safety
/// As for [`Call::run`].
pub(crate) unsafe fn run<E: Viewer, K: Key, I: Index + From<i8> + Into<i64>>(
    call: &Call,
    runner: &mut impl Runner<E>,
) -> Outcome<usize>
where
    Sum: Operator<I>,
{
    let (keys, len, order) = (call.keys(), call.keys().len(), &call.order::<K>(None));
    let mut outputs = call.outputs().iter().copied();
    let values = outputs.next().expect("the values are always wanted");
    let [firsts, inverse, counts] =
        [POSITIONS, INVERSE, COUNTS].map(|flag| call.has(flag).then(|| outputs.next()).flatten());
    let is_float = matches!(keys.dtype, Dtype::F16 | Dtype::Bf16 | Dtype::F32 | Dtype::F64);
    let splits_nans = is_float && call.has(DISTINCT_NANS);
    let has_positions = firsts.is_some() || (splits_nans && inverse.is_some());

    let index = if size_of::<I>() == size_of::<i32>() { Dtype::I32 } else { Dtype::I64 };
    let indices = |is_needed: bool| (if is_needed { len } else { 0 }, index);
    let [positions, own_counts, sorted] = runner.temporaries([
        indices(has_positions),
        indices(counts.is_none()),
        (len, keys.dtype),
    ])?;
    let counts = counts.unwrap_or(own_counts);
    // SAFETY: this function's conditions. Only outputs and temporaries are viewed mutably.
    unsafe {
        let (keys, as_keys, as_indices) =
            (&E::view::<K>(keys)?, E::view_mut::<K>, E::view_mut::<I>);
        runner.queue(Some(call), |e| match has_positions {
            true => {
                order.keys_and_indices(e, keys, &mut as_keys(sorted)?, &mut as_indices(positions)?)
            }
            false => order.keys_into(e, keys, &mut as_keys(sorted)?),
        })?;
        let sorted = &E::view::<K>(sorted)?;
        let runs = runner.wait(Some((call, "runs")), |e| {
            match run_length_encode(
                e,
                sorted,
                &mut as_keys(values)?,
                &mut as_indices(counts)?,
                order,
            ) {
                Err(error) if would_wait_in_capture(&error) => Ok(None),
                runs => runs.map(Some),
            }
        })?;
        let in_graph =
            "the length of a unique depends on the data, so a CUDA graph cannot capture it";
        let runs = runs.ok_or_else(|| Fault::Other(in_graph.into()))?;

        // Any NaNs are the last run, which is then split into as many as it has items.
        let (e, last) = (runner.executor(), runs - 1);
        let is_nan = |key: K| key.partial_cmp(&key).is_none();
        let parts = match splits_nans && is_nan(e.download_item(sorted, len - 1)?) {
            true => e.download_item(&as_indices(counts)?, last)?.into() as usize,
            false => 1,
        };
        let total = last + parts;
        if parts == 1 && firsts.is_none() && inverse.is_none() {
            return Ok(total);
        }
        let [spare] =
            runner.temporaries([(if firsts.is_some() || parts > 1 { total } else { 0 }, index)])?;
        runner.queue(None::<()>, |e| {
            let (mut values, mut counts) = (as_keys(values)?, as_indices(counts)?);
            let (positions, spare) = (&as_indices(positions)?, &mut as_indices(spare)?);
            if parts > 1 {
                copy(e, &sorted.slice(len - parts..), &mut values.slice_mut(last..))?;
                fill(e, &mut counts.slice_mut(last..total), I::from(1))?;
            }
            if let Some(firsts) = firsts {
                exclusive_scan(e, &counts.slice(..total), spare, I::zeroed(), Sum)?;
                gather(e, spare, positions, &mut as_indices(firsts)?)?;
            }
            let Some(inverse) = inverse else { return Ok(()) };
            let inverse = &mut as_indices(inverse)?;
            lower_bound(e, &values.slice(..runs), keys, inverse, order)?;
            if parts > 1 {
                sequence(e, spare)?;
                scatter(e, &spare.slice(last..), &positions.slice(len - parts..), inverse)?;
            }
            Ok(())
        })?;
        Ok(total)
    }
}
