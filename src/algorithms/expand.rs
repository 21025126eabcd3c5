//! [`expand`].

use crate::base::{Index, Result};
use crate::executor::Executor;
use crate::generic::{self, Sink, Source};
use crate::request::Expand;
use std::mem::offset_of;

/// Turns items that each yield several results into one result for each position. Segment `i` is
/// `offsets[i]..offsets[i + 1]`. For each position `j` in a segment, `output[j]` gets the segment's
/// number and `j`'s place in it. It stops at the end of `output`.
///
/// The offsets are read only when the kernels run, so a queued scan can make them. If they do not
/// ascend, the results are unspecified, but each names a segment. A negative one is 0.
///
/// ```
/// use thrustle::{Host, expand};
///
/// let (mut segments, mut places) = ([9; 6], [9; 6]);
/// expand(&mut Host::new(), &[0u32, 2, 2, 5], &mut (&mut segments, &mut places))?;
/// assert_eq!((segments, places), ([0, 0, 2, 2, 2, 9], [0, 1, 0, 1, 2, 9]));
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If `output` has no length, or the offsets' type cannot number the segments.
pub fn expand<E: Executor, I: Index>(
    executor: &mut E,
    offsets: &(impl Source<E, Value = I> + ?Sized),
    output: &mut (impl Sink<E, Value = (I, I)> + ?Sized),
) -> Result<()> {
    let offsets = generic::input("offsets", offsets)?.into_indices::<I>();
    let fields = [offset_of!((I, I), 0), offset_of!((I, I), 1)];
    Expand { offsets, output: generic::output("output", output)?, fields }.run(executor)
}
