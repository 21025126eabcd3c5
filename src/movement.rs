//! Applying a permutation: [`gather`], [`scatter`] and [`sequence`].

use crate::base::{Element, Error, Index, Result, Span};
use crate::device_fn;
use crate::executor::{EraseMut, Executor, Slice, SliceMut};
use crate::generic::{self, Sink, Source, input, output};
use crate::request::{
    Arguments, Backend, Direction, ForEach, Indices, Input, Move, Output, Scatter, Survey, Test,
    check_memory, room,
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
/// then. Inside [`Gpu::enqueue`](crate::Gpu::enqueue) such an index cannot be checked first, so the work
/// [fails](crate::Error::Failed) instead.
pub fn gather<E: Executor, T>(
    executor: &mut E,
    indices: &(impl Source<E, Value: Index> + ?Sized),
    source: &(impl Source<E, Value = T> + ?Sized),
    destination: &mut (impl Sink<E, Value = T> + ?Sized),
) -> Result<()> {
    let (indices, source) = (generic::indices("indices", indices)?, input("source", source)?);
    let destination = output("destination", destination)?.fit(indices.input.len)?;
    if let Some(request) = Move::of_arrays(Direction::Gather, &indices, &source, &destination) {
        return request.run(executor);
    }
    check_memory(executor, &[&indices.input, &source, &destination])?;
    check_indices(executor, &indices, None, &source)?;
    ForEach { input: source.indexed_by(indices), output: destination }.run(executor)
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
/// then. Inside [`Gpu::enqueue`](crate::Gpu::enqueue) such an index cannot be checked first, so the work
/// [fails](crate::Error::Failed) instead.
pub fn scatter<E: Executor, T: Element>(
    executor: &mut E,
    source: &(impl Source<E, Value = T> + ?Sized),
    indices: &(impl Source<E, Value: Index> + ?Sized),
    destination: &mut (impl SliceMut<Executor = E, Item = T> + ?Sized),
) -> Result<()> {
    let (indices, input) = (generic::indices("indices", indices)?, input("source", source)?);
    let destination = output("destination", destination)?;
    input.check_len(indices.input.len)?;
    if let Some(request) = Move::of_arrays(Direction::Scatter, &indices, &input, &destination) {
        return request.run(executor);
    }
    check_and_scatter(
        executor,
        Scatter { input, indices, flags: None, destination, are_distinct: false },
    )
}

pub(crate) fn check_and_scatter<E: Executor>(executor: &mut E, request: Scatter<'_>) -> Result<()> {
    let Scatter { input, indices, flags, destination, .. } = &request;
    check_memory(executor, &[&indices.input, input, flags, destination])?;
    let indices = Indices { input: indices.input.clone().cut_to(input)?, ..*indices };
    check_indices(executor, &indices, flags.clone(), &destination.contents()?)?;
    request.run(executor)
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
    output: &mut (impl Sink<E, Value = I> + ?Sized),
) -> Result<()> {
    let output = generic::output("output", output)?;
    let len = output.len()?;
    I::SCALAR.check_holds_positions(len)?;
    let Some(array) = output.plain() else {
        return ForEach { input: Input::counting::<I>("output", 0, len), output }.run(executor);
    };
    check_memory(executor, &[&output])?;
    // SAFETY: the array is borrowed exclusively, and checked to be the executor's.
    unsafe { executor.run_sequence(array, None) }
}

/// Refuses an index that is not in `source`, unless its flag is false or the call cannot wait to
/// learn of it.
fn check_indices<E: Executor>(
    executor: &mut E,
    indices: &Indices<'_>,
    flags: Option<Input<'_>>,
    source: &Input<'_>,
) -> Result<()> {
    if executor.is_enqueuing() || executor.is_measuring() {
        return Ok(());
    }
    let (is_bad, is_set) = (
        device_fn!(|is_inside: &bool, is_used: &bool| is_used & !is_inside),
        device_fn!(|flag: &bool| *flag),
    );
    let if_used = device_fn!(|at: &usize, is_used: &bool| if *is_used { *at } else { usize::MAX });
    let mut used = indices.clone();
    if let Some(flags) = flags.clone().filter(|_| indices.input.can_fail()) {
        // A gather reads nothing for a position that is out of range.
        let all = Input::counting::<usize>("indices", 0, flags.len).cut_to(&indices.input)?;
        let positions = all.map_with(flags, if_used.binary()?)?.into_indices::<usize>();
        used.input = used.input.gathered_by(positions);
    }
    let flags = flags.unwrap_or(Input::constant("indices", &true, indices.input.len));
    let faults = source.has_each(used)?.map_with(flags, is_bad.binary()?)?;
    let Some(position) = Survey::first(executor, &faults, Test::Passes(is_set.unary()?))? else {
        return Ok(());
    };
    let at = Input::constant("indices", &position, 1).into_indices::<usize>();
    let index =
        integer(executor, Indices { input: indices.input.clone().gathered_by(at), ..*indices })?;
    let len = integer(executor, source.clone().length().into_indices::<usize>())? as usize;
    Err(Error::IndexOutOfRange { position, index, len })
}

/// Reads the only integer of `one`. The scratch may be too small for it, so it has its own array.
fn integer<E: Executor>(executor: &mut E, one: Indices<'_>) -> Result<i128> {
    let mut word = executor.zeros::<u64>(1)?;
    let item = one.input.item;
    // SAFETY: the word is borrowed, and has room for either size of integer.
    let output = unsafe { Output::items("indices", Span { item, ..word.erased_mut().current }) };
    ForEach { input: one.input, output }.run(executor)?;
    Ok(one.scalar.value_of(executor.download(&word)?[0]))
}

impl Move {
    pub(crate) fn of_arrays(
        direction: Direction,
        indices: &Indices<'_>,
        source: &Input<'_>,
        destination: &Output<'_>,
    ) -> Option<Self> {
        let (source, destination) = (source.plain()?, destination.plain()?);
        Some(Self {
            direction,
            indices: indices.input.plain()?,
            index: indices.scalar,
            source,
            destination,
        })
    }

    /// Its arrays are borrowed, and its destination exclusively.
    pub(crate) fn run(&self, executor: &mut dyn Backend) -> Result<()> {
        Arguments::default()
            .reads("indices", self.indices)
            .reads("source", self.source)
            .writes("destination", self.destination)
            .check(executor)?;
        // SAFETY: all three are borrowed, and checked to be the executor's and apart.
        unsafe { executor.run_move(self) }
    }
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
    Move { direction, indices, index: I::SCALAR, source: source_rows, destination }.run(executor)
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
