//! Applying a permutation: [`gather`], [`scatter`] and [`sequence`].

use crate::base::{
    Arguments, Backend, Direction, Element, Error, Executor, Index, Move, Result, Slice, SliceMut,
    Span, room,
};
use std::alloc::Layout;

/// `destination[i] = source[indices[i]]`
///
/// ```
/// use thrustle::{Host, gather};
///
/// let mut picked = [0u8; 3];
/// gather(&mut Host::new(), &[2u32, 0, 2], b"abc", &mut picked)?;
/// assert_eq!(&picked, b"cac");
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If `destination` is shorter than `indices`, or an index is out of range; nothing is written
/// then. Inside [`Gpu::enqueue`](crate::Gpu::enqueue) such an index is skipped instead.
pub fn gather<E: Executor, T: Element>(
    executor: &mut E,
    indices: &(impl Slice<Executor = E, Item: Index> + ?Sized),
    source: &(impl Slice<Executor = E, Item = T> + ?Sized),
    destination: &mut (impl SliceMut<Executor = E, Item = T> + ?Sized),
) -> Result<()> {
    gather_rows(executor, indices, source, destination, 1)
}

/// [`gather`] for rows of `width` items. The indices count rows.
///
/// ```
/// use thrustle::{Host, gather_rows};
///
/// let mut picked = [0u8; 4];
/// gather_rows(&mut Host::new(), &[2u32, 0], b"aAbBcC", &mut picked, 2)?;
/// assert_eq!(&picked, b"cCaA");
/// # thrustle::Result::Ok(())
/// ```
pub fn gather_rows<E: Executor, T: Element>(
    executor: &mut E,
    indices: &(impl Slice<Executor = E, Item: Index> + ?Sized),
    source: &(impl Slice<Executor = E, Item = T> + ?Sized),
    destination: &mut (impl SliceMut<Executor = E, Item = T> + ?Sized),
    width: usize,
) -> Result<()> {
    move_rows(executor, Direction::Gather, indices, source, destination, width)
}

/// `destination[indices[i]] = source[i]`. Where an index repeats, that item is unspecified.
///
/// ```
/// use thrustle::{Host, scatter};
///
/// let mut placed = *b"....";
/// scatter(&mut Host::new(), b"abc", &[3u32, 0, 1], &mut placed)?;
/// assert_eq!(&placed, b"bc.a");
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If `source` and `indices` differ in length, or an index is out of range; nothing is written
/// then. Inside [`Gpu::enqueue`](crate::Gpu::enqueue) such an index is skipped instead.
pub fn scatter<E: Executor, T: Element>(
    executor: &mut E,
    source: &(impl Slice<Executor = E, Item = T> + ?Sized),
    indices: &(impl Slice<Executor = E, Item: Index> + ?Sized),
    destination: &mut (impl SliceMut<Executor = E, Item = T> + ?Sized),
) -> Result<()> {
    scatter_rows(executor, source, indices, destination, 1)
}

/// [`scatter`] for rows of `width` items. The indices count rows.
///
/// ```
/// use thrustle::{Host, scatter_rows};
///
/// let mut placed = [0u8; 4];
/// scatter_rows(&mut Host::new(), b"aAbB", &[1u32, 0], &mut placed, 2)?;
/// assert_eq!(&placed, b"bBaA");
/// # thrustle::Result::Ok(())
/// ```
pub fn scatter_rows<E: Executor, T: Element>(
    executor: &mut E,
    source: &(impl Slice<Executor = E, Item = T> + ?Sized),
    indices: &(impl Slice<Executor = E, Item: Index> + ?Sized),
    destination: &mut (impl SliceMut<Executor = E, Item = T> + ?Sized),
    width: usize,
) -> Result<()> {
    move_rows(executor, Direction::Scatter, indices, source, destination, width)
}

/// Writes 0, 1, 2 and so on to `output`.
///
/// ```
/// use thrustle::{Host, sequence};
///
/// let mut positions = [9u32; 3];
/// sequence(&mut Host::new(), &mut positions)?;
/// assert_eq!(positions, [0, 1, 2]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If the last position does not fit the type.
pub fn sequence<E: Executor, I: Index>(
    executor: &mut E,
    output: &mut (impl SliceMut<Executor = E, Item = I> + ?Sized),
) -> Result<()> {
    let output = output.erased_mut().current;
    I::SCALAR.check_holds_positions(output.len)?;
    Arguments::default().writes("output", output).check(executor)?;
    // SAFETY: `output` is borrowed exclusively, and checked to be the executor's.
    unsafe { executor.run_sequence(output) }
}

fn move_rows<I: Index, T: Element>(
    executor: &mut dyn Backend,
    direction: Direction,
    indices: &(impl Slice<Item = I> + ?Sized),
    source: &(impl Slice<Item = T> + ?Sized),
    destination: &mut (impl SliceMut<Item = T> + ?Sized),
    width: usize,
) -> Result<()> {
    let (indices, source) = (indices.erased(), source.erased());
    let (mut destination, moved) =
        (destination.erased_mut().current, indices.len.saturating_mul(width));
    let source_rows = rows("source", source, width)?;
    match direction {
        Direction::Gather => destination = room("destination", destination, moved)?,
        Direction::Scatter => Error::check_len("source", source.len, moved)?,
    }
    let destination = rows("destination", destination, width)?;
    let request = Move { direction, indices, index: I::SCALAR, source: source_rows, destination };
    Arguments::default()
        .reads("indices", request.indices)
        .reads("source", request.source)
        .writes("destination", request.destination)
        .check(executor)?;
    // SAFETY: all three are borrowed, and checked to be the executor's and apart.
    unsafe { executor.run_move(&request) }
}

/// The same memory, with a row as its item.
fn rows(argument: &'static str, items: Span, width: usize) -> Result<Span> {
    let row = Layout::from_size_align(items.item.size().saturating_mul(width), items.item.align());
    let Some(item) = row.ok().filter(|_| width > 0) else {
        return Err(Error::invalid("width", format!("it is {width}; pass the items in a row")));
    };
    if !items.len.is_multiple_of(width) {
        let problem = format!("it has {} items; pass whole rows of {width}", items.len);
        return Err(Error::invalid(argument, problem));
    }
    Ok(Span { len: items.len / width, item, ..items })
}
