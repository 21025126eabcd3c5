//! Temporary memory, and `scratch_bytes`, which measures how much of it calls need.

use super::Executor;
use super::slice::{Erase, EraseMut};
use crate::base::{Carver, Error, Home, Result, Span};
use std::ptr::null_mut;

/// The temporary memory that an executor's calls share. Install one with
/// [`Executor::replace_scratch`].
///
/// ```
/// use thrustle::{Executor, Host, Scratch, Shape, Sort};
///
/// let mut host = Host::new();
/// let order = Sort::<u32>::ascending();
/// let bytes = host.zeros(order.plan(&host, Shape::keys(1000))?.scratch_bytes())?;
/// host.replace_scratch(Scratch::fixed(bytes));
/// order.keys(&mut host, &mut [7; 1000])?; // allocates no buffer
/// # thrustle::Result::Ok(())
/// ```
pub struct Scratch<E: Executor>(Storage<E>);

enum Storage<E: Executor> {
    Growing(Option<E::Vec<u8>>),
    Fixed(E::Vec<u8>),
    Raw(Span),
    /// Inside `scratch_bytes`. Calls do not run: this counts them, and keeps the largest need.
    Measuring {
        calls: usize,
        most: usize,
    },
}

/// Scratch grows by at least an eighth, so that a slowly rising length does not allocate in each
/// call.
const GROWTH_DIVISOR: usize = 8;

/// Measured calls return fixed stand-ins, so a loop that runs until a count falls would never end.
/// This many calls take about a second.
const MAX_MEASURED_CALLS: usize = 100_000;

fn check_measured_calls(calls: usize) -> Result<()> {
    let remedy = "measured calls return stand-ins, so a loop on their results may never end; \
                  measure one round of it";
    Error::check_limit("the number of calls in `scratch_bytes`", calls, MAX_MEASURED_CALLS, remedy)
}

impl<E: Executor> Scratch<E> {
    /// Scratch that starts empty, grows when a call needs more, and is kept. Every executor
    /// starts with one; installing a new one frees the old one's memory.
    pub fn growing() -> Self {
        Self(Storage::Growing(None))
    }

    /// Scratch that never grows. A call that needs more fails, and names the bytes it needs.
    pub fn fixed(bytes: E::Vec<u8>) -> Self {
        Self(Storage::Fixed(bytes))
    }

    /// # Safety
    /// `bytes` must be writable by the executor, and by nothing else while a call uses it.
    pub(crate) unsafe fn raw(bytes: Span) -> Self {
        Self(Storage::Raw(bytes))
    }

    pub(crate) fn measuring() -> Self {
        Self(Storage::Measuring { calls: 0, most: 0 })
    }

    /// The most bytes that a call has asked for, if this is [`measuring`](Self::measuring).
    pub(crate) fn measured(&self) -> Option<usize> {
        if let Storage::Measuring { most, .. } = self.0 { Some(most) } else { None }
    }

    /// The memory, if the caller supplied it.
    pub(crate) fn callers(&self) -> Option<Span> {
        match &self.0 {
            Storage::Growing(_) | Storage::Measuring { .. } => None,
            Storage::Fixed(bytes) => Some(bytes.erased()),
            Storage::Raw(bytes) => Some(*bytes),
        }
    }

    /// Prepares the scratch for an executor at `home`. Growing scratch drops memory that is on
    /// another device. Scratch that the caller supplied is kept, and each call then refuses it.
    pub(crate) fn moved_to(self, home: Home) -> Self {
        match &self.0 {
            Storage::Growing(Some(bytes)) if bytes.erased().home != home => Self::growing(),
            _ => self,
        }
    }

    pub(crate) fn capacity(&self) -> usize {
        match &self.0 {
            Storage::Growing(Some(bytes)) => bytes.erased().len,
            _ => self.callers().map_or(0, |bytes| bytes.len),
        }
    }

    /// Runs `work` on `needed` bytes of scratch, as counted by a [`Carver`]. While measuring, it
    /// only records `needed`, and returns the default. Every call does all its writing inside
    /// `work`.
    pub(crate) fn lend<R: Default>(
        &mut self,
        needed: usize,
        allocate: impl Fn(usize) -> Result<E::Vec<u8>>,
        work: impl FnOnce(Carver) -> Result<R>,
    ) -> Result<R> {
        let available = self.capacity();
        let start = match &mut self.0 {
            Storage::Measuring { calls, most } => {
                (*calls, *most) = (*calls + 1, needed.max(*most));
                return check_measured_calls(*calls).map(|()| R::default());
            }
            Storage::Growing(bytes) => {
                if available < needed {
                    grow(bytes, available, needed, allocate)?;
                }
                bytes.as_mut().map_or(null_mut(), |bytes| bytes.erased_mut().current.pointer)
            }
            _ if available < needed => return Err(Error::ScratchTooSmall { needed, available }),
            Storage::Fixed(bytes) => bytes.erased_mut().current.pointer,
            Storage::Raw(bytes) => bytes.pointer,
        };
        work(Carver::new(start))
    }
}

/// Replaces `bytes` with at least `needed`. If that allocation fails, it tries to restore the size
/// that it `had`.
fn grow<B>(
    bytes: &mut Option<B>,
    had: usize,
    needed: usize,
    allocate: impl Fn(usize) -> Result<B>,
) -> Result<()> {
    // Free first, so that the old and the new need not fit together.
    *bytes = None;
    let target = had.saturating_add(had / GROWTH_DIVISOR);
    let with_headroom = (target > needed).then(|| allocate(target).ok()).flatten();
    let grown = with_headroom.map_or_else(|| allocate(needed), Ok);
    *bytes = Some(grown.inspect_err(|_| *bytes = allocate(had).ok())?);
    Ok(())
}

/// The scratch that the calls in `calls` need, whatever their arrays hold. It is enough for shorter
/// arrays too.
///
/// Each call is checked, and has its kernels compiled and loaded, which prepares it for
/// [`Gpu::enqueue`](crate::Gpu::enqueue). But it **does not run**: it writes nothing, and flips no
/// [`DoubleBuffer`](crate::DoubleBuffer). One that returns data to the host returns a stand-in, so
/// that `calls` goes on:
///
/// | A call that returns | Gives |
/// |---|---|
/// | A count or a length | The largest that it could be |
/// | A position that it looks for | The last one |
/// | A `bool` | The answer for that position: `any_of` holds, and `all_of` and `is_sorted` do not |
/// | A total | Its initial value |
///
/// So only the calls that those values lead to are measured, at the lengths that they lead to.
///
/// ```
/// use thrustle::{Executor, Host, Scratch, scratch_bytes, sequence, sort_by_key};
///
/// let (mut host, mut keys, mut places) = (Host::new(), [7, 9, 8], [0u32; 3]);
/// let mut rank = |host: &mut Host| {
///     sequence(host, &mut places)?;
///     sort_by_key(host, &mut keys, &mut places)
/// };
/// let needed = scratch_bytes(&mut host, &mut rank)?;
/// let bytes = host.zeros(needed)?;
/// host.replace_scratch(Scratch::fixed(bytes));
/// rank(&mut host)?;
/// assert_eq!(places, [0, 2, 1]);
/// # thrustle::Result::Ok(())
/// ```
///
/// Calls that only read or make arrays do run: `zeros`, `upload`, `download`, and those that check
/// offsets for [`Segments`](crate::Segments). Measuring a call that can be queued does not wait for the stream.
///
/// # Errors
/// Whatever a call would be refused for, short of what only its data can show. Also more than
/// 100,000 calls, which stops a loop that the stand-ins never end.
pub fn scratch_bytes<E: Executor, R>(
    executor: &mut E,
    calls: impl FnOnce(&mut E) -> Result<R>,
) -> Result<usize> {
    measure(executor, calls).map(|(_, bytes)| bytes)
}

/// [`scratch_bytes`], which also gives what `calls` returned.
pub(crate) fn measure<E: Executor, R>(
    executor: &mut E,
    calls: impl FnOnce(&mut E) -> Result<R>,
) -> Result<(R, usize)> {
    let (stand_in, scratch) = with_scratch(executor, Scratch::measuring(), calls);
    if let Storage::Measuring { calls, .. } = scratch.0 {
        // The closure may have ignored this error.
        check_measured_calls(calls)?;
    }
    Ok((stand_in?, scratch.measured().unwrap_or(0)))
}

/// Runs `calls` with `scratch` installed, then restores the executor's own and returns `scratch`.
pub(crate) fn with_scratch<E: Executor, R>(
    executor: &mut E,
    scratch: Scratch<E>,
    calls: impl FnOnce(&mut E) -> R,
) -> (R, Scratch<E>) {
    let own = executor.replace_scratch(scratch);
    let restore_after_panic = |(executor, own): (&mut E, _)| _ = executor.replace_scratch(own);
    let mut swapped = scopeguard::guard((executor, own), restore_after_panic);
    let result = calls(swapped.0);
    let (executor, own) = scopeguard::ScopeGuard::into_inner(swapped);
    (result, executor.replace_scratch(own))
}

impl<E: Executor> std::fmt::Debug for Scratch<E> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut output = formatter.debug_struct("Scratch");
        output.field("bytes", &self.capacity()).field("fixed", &self.callers().is_some()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Host;

    #[test]
    fn grown_memory_stays_on_its_device() {
        let grown = || Scratch::<Host>(Storage::Growing(Some(vec![0; 9])));
        assert_eq!(grown().moved_to(Home::Host).capacity(), 9);
        assert_eq!(grown().moved_to(Home::Device(1)).capacity(), 0);
    }

    /// Asks for `needed` bytes where no allocation may pass `room`, and counts the allocations.
    fn ask(scratch: &mut Scratch<Host>, needed: usize, room: usize) -> Result<usize> {
        let count = std::cell::Cell::new(0);
        let allocate = |bytes| {
            count.set(count.get() + 1);
            (bytes <= room).then(|| vec![0; bytes]).ok_or(Error::OutOfMemory { bytes })
        };
        scratch.lend(needed, allocate, |_| Ok(count.get()))
    }

    #[test]
    fn a_creeping_need_seldom_allocates() {
        let mut scratch = Scratch::growing();
        let needs = std::iter::successors(Some(100_000), |needed| Some(needed + needed / 1000));
        let counts = needs.take(1000).map(|needed| ask(&mut scratch, needed, usize::MAX).unwrap());
        assert_eq!(counts.sum::<usize>(), 10);
    }

    #[test]
    fn growth_takes_no_spare_room_that_is_not_there() {
        let mut scratch = Scratch::growing();
        for needed in [1000, 1001] {
            ask(&mut scratch, needed, 1001).unwrap();
            assert_eq!(scratch.capacity(), needed);
        }
    }

    #[test]
    fn refused_growth_keeps_the_scratch() {
        let mut scratch = Scratch::growing();
        ask(&mut scratch, 1000, 2000).unwrap();
        assert!(matches!(ask(&mut scratch, 2001, 2000), Err(Error::OutOfMemory { bytes: 2001 })));
        assert_eq!(ask(&mut scratch, 1000, 2000).unwrap(), 0);
    }
}
