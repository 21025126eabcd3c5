//! A scatter of some of the items.

use crate::DeviceFn;
use crate::base::{Element, Index, Result};
use crate::executor::{Executor, SliceMut};
use crate::generic::{self, Source, input, output};
use crate::movement::check_and_scatter;
use crate::request::Scatter;

/// [`scatter`](crate::scatter) of the items whose `stencil` satisfies `predicate`. The indices of the
/// others may be anything.
///
/// ```
/// use thrustle::{Host, device_fn, scatter_if};
///
/// let (places, mut placed) = ([3, -1, 0], *b"....");
/// let is_placed = device_fn!(|place: &i32| *place >= 0);
/// scatter_if(&mut Host::new(), b"abc", &places, &places, &mut placed, &is_placed)?;
/// assert_eq!(&placed, b"c..a");
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If the three inputs differ in length, or an index that is used is out of range; nothing is written
/// then. Inside [`Gpu::enqueue`](crate::Gpu::enqueue) such an index cannot be checked first, so the work
/// [fails](crate::Error::Failed) instead.
pub fn scatter_if<E: Executor, T: Element, S>(
    executor: &mut E,
    source: &(impl Source<E, Value = T> + ?Sized),
    indices: &(impl Source<E, Value: Index> + ?Sized),
    stencil: &(impl Source<E, Value = S> + ?Sized),
    destination: &mut (impl SliceMut<Executor = E, Item = T> + ?Sized),
    predicate: &DeviceFn<impl Fn(&S) -> bool + Sync>,
) -> Result<()> {
    let flags = input("stencil", stencil)?.map(predicate.unary()?);
    let (input, indices) = (input("source", source)?, generic::indices("indices", indices)?);
    input.check_len(indices.input.len).and(flags.check_len(indices.input.len))?;
    let destination = output("destination", destination)?;
    let request = Scatter { input, indices, flags: Some(flags), destination, are_distinct: false };
    check_and_scatter(executor, request)
}
