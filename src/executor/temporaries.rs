//! Composes an algorithm from several calls, with temporary arrays taken from the scratch.

use super::scratch::measure;
use super::{Executor, Scratch, with_scratch};
use crate::base::{Carver, Home, Result, Span};
use crate::request::{Arguments, ForEach, Input, Output, Primitives, Reads, Writes};
use std::alloc::Layout;

/// Allocates the temporary arrays. They live until the calls end, and start with arbitrary
/// contents.
pub(crate) struct Temporaries {
    carver: Carver,
    home: Home,
}

impl Temporaries {
    /// Hands out fake addresses, for calls that are only measured. They lie above all real memory
    /// and above `arguments`, which may be fake too, so that the overlap checks pass.
    pub(crate) fn unplaced(home: Home, arguments: &Arguments) -> Self {
        let start = arguments.end().clamp(1 << 62, 1 << 63).next_multiple_of(1 << 32);
        Self { carver: Carver::new(std::ptr::without_provenance_mut(start)), home }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.carver.needed()
    }

    pub(crate) fn span(&mut self, len: usize, item: Layout) -> Span {
        let bytes = Span::unplaced(len, item).bytes().saturating_add(item.align() - 1);
        let start = self.carver.take_bytes(bytes);
        let pointer = start.wrapping_add(start.addr().wrapping_neg() % item.align());
        Span { pointer, len, item, home: self.home }
    }

    /// Its contents may be read only where they have been written.
    pub(crate) fn array<'a>(&mut self, len: usize, item: Layout) -> Output<'a> {
        let writes = Writes::Items { span: self.span(len, item), is_listed: false };
        Output { name: "scratch", item, writes }
    }

    /// `output` if it is an array, or else a temporary of `len` items that the caller copies to it.
    pub(crate) fn array_for<'a>(&mut self, output: &Output<'a>, len: usize) -> Output<'a> {
        if output.plain().is_some() { output.clone() } else { self.array(len, output.item) }
    }

    /// `input` if it is an array, or else a temporary into which it has been evaluated.
    pub(crate) fn materialize<'a>(
        &mut self,
        executor: &mut impl Primitives,
        input: Input<'a>,
    ) -> Result<Input<'a>> {
        if matches!(input.reads, Reads::Items { .. }) {
            return Ok(input);
        }
        let output = self.array(input.len, input.item);
        let array = output.contents();
        ForEach { input, output }.run(executor).and(array)
    }
}

/// Runs `calls` twice. The first run only measures, which sizes the scratch and finds any invalid
/// call before anything is written. The second does the work.
///
/// `calls` must not keep a temporary, and `arguments` must list all the other memory that they use.
pub(crate) fn with_temporaries<E: Executor, R>(
    executor: &mut E,
    arguments: &mut Arguments,
    calls: &mut dyn FnMut(&mut E, &mut Temporaries) -> Result<R>,
) -> Result<R> {
    arguments.check(executor)?;
    // The calls nest, and in an unoptimised build each has large frames.
    let calls = &mut |executor: &mut E, temporaries: &mut Temporaries| {
        crate::base::parallel::with_ample_stack(|| calls(executor, temporaries))
    };
    let home = executor.home();
    let mut measured = Temporaries::unplaced(home, arguments);
    let (stand_in, of_calls) = measure(executor, |executor| calls(executor, &mut measured))?;
    let needed = measured.bytes().saturating_add(of_calls);
    let Some(bytes) = executor.reserve(needed)? else {
        return Ok(stand_in);
    };
    let mut temporaries = Temporaries { carver: Carver::new(bytes.pointer), home };
    // SAFETY: the executor's own scratch is set aside, but kept, until the calls end. The
    // temporaries lie in the bytes before these.
    let rest = unsafe { Scratch::raw(bytes.slice(measured.bytes()..)) };
    with_scratch(executor, rest, |executor| {
        with_one_wait(executor, |executor| calls(executor, &mut temporaries))
    })
    .0
}

/// Waits for the stream once, after all the calls, since a wait takes as long as a short kernel.
fn with_one_wait<E: Executor, R>(
    executor: &mut E,
    calls: impl FnOnce(&mut E) -> Result<R>,
) -> Result<R> {
    executor.defer_waits(true)?;
    // Waits after a panic too, so that no kernel outlives the borrows of its memory.
    let mut executor = scopeguard::guard(executor, |executor| _ = executor.defer_waits(false));
    let (outcome, waited) = (calls(&mut executor), executor.defer_waits(false));
    outcome.and_then(|result| waited.map(|()| result))
}
