//! The check that every call makes of the memory it is given.

use super::Backend;
use crate::base::{Buffer, Error, Result, Span};
use crate::program::Program;
use smallvec::SmallVec;

struct Access {
    name: &'static str,
    span: Span,
    written: bool,
}

/// The memory that one call reads and writes. Borrows rule out overlap, but raw pointers do not.
#[derive(Default)]
pub(crate) struct Arguments {
    memory: SmallVec<[Access; 8]>,
    /// Whether a function or a gather among the arguments can make an item fail.
    pub(crate) can_fail: bool,
}

impl Arguments {
    pub(crate) fn reads(&mut self, name: &'static str, span: Span) -> &mut Self {
        self.memory.push(Access { name, span, written: false });
        self
    }

    pub(crate) fn writes(&mut self, name: &'static str, span: Span) -> &mut Self {
        self.memory.push(Access { name, span, written: true });
        self
    }

    pub(crate) fn calls(&mut self, program: &Program) {
        self.can_fail |= program.can_fail();
        for (&span, table) in program.tables().iter().zip(&program.shape().tables) {
            let name = if table.is_mut { "`mut` table" } else { "table" };
            self.memory.push(Access { name, span, written: table.is_mut });
        }
    }

    pub(crate) fn reorders(&mut self, name: &'static str, buffer: Buffer) -> &mut Self {
        if let Some(alternate) = buffer.alternate {
            self.writes("alternate", alternate);
        }
        self.writes(name, buffer.current)
    }

    /// The highest end address of any argument.
    pub(crate) fn end(&self) -> usize {
        let end = |Access { span, .. }: &Access| span.address().saturating_add(span.bytes());
        self.memory.iter().map(end).max().unwrap_or(0)
    }

    /// Refuses memory of another executor, and written memory that overlaps any other, the
    /// executor's scratch included.
    pub(crate) fn check(&self, executor: &dyn Backend) -> Result<()> {
        let scratch = executor.callers_scratch();
        let scratch = scratch.map(|span| Access { name: "scratch", span, written: true });
        for (position, first) in self.memory.iter().chain(&scratch).enumerate() {
            executor.home().admit(first.name, first.span.home)?;
            for second in &self.memory[..position] {
                if (first.written || second.written) && first.span.overlaps(second.span) {
                    return Err(Error::Overlap { first: second.name, second: first.name });
                }
            }
        }
        Ok(())
    }
}

/// The first `needed` items of an output, which may be longer.
pub(crate) fn room(argument: &'static str, output: Span, needed: usize) -> Result<Span> {
    Error::check_len(argument, output.len.min(needed), needed).map(|()| output.slice(..needed))
}
