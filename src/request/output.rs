//! What an algorithm writes.

use super::input::Join;
use super::{Arguments, Function, Input, Reads};
use crate::base::parallel::with_stack_for_walk;
use crate::base::{Error, Result, Span};
use std::alloc::Layout;
use std::ops::Range;

/// Writes each field of `len` tuples to as many consecutive places.
pub(crate) type Split = unsafe fn(tuples: *const u8, len: usize, fields: &[*mut u8]);

/// A sink, as a tree whose leaves are arrays.
pub(crate) struct Output<'a> {
    /// The argument's, for errors.
    pub(crate) name: &'static str,
    pub(crate) item: Layout,
    pub(crate) writes: Writes<'a>,
}

#[derive(Clone)]
pub(crate) enum Writes<'a> {
    /// It is not listed for checking if it is scratch.
    Items {
        span: Span,
        is_listed: bool,
    },
    Discard,
    Map(Box<Output<'a>>, Function<'a>),
    /// Each field with its offset.
    Unzip(Vec<(usize, Output<'a>)>, Split, Join),
    /// From the end of an array to its start.
    Reversed(Box<Output<'a>>),
    /// Leaves the items whose `bool` is false as they are.
    Only(Box<(Output<'a>, Input<'a>)>),
}

impl<'a> Output<'a> {
    /// # Safety
    /// `span` must stay live for `'a`, and be used by nothing but the calls that take it.
    pub(crate) unsafe fn items(name: &'static str, span: Span) -> Self {
        Self { name, item: span.item, writes: Writes::Items { span, is_listed: true } }
    }

    pub(crate) fn discard(name: &'static str, item: Layout) -> Self {
        Self { name, item, writes: Writes::Discard }
    }

    /// Stands for the values of a call that has only keys.
    pub(crate) fn nothing() -> Self {
        Self::discard("values", Layout::new::<()>())
    }

    pub(crate) fn map(self, function: Function<'a>) -> Self {
        assert_eq!(function.result, self.item);
        let (name, item) = (self.name, function.program.parameters()[0]);
        Self { name, item, writes: Writes::Map(Box::new(self), function) }
    }

    /// # Safety
    /// `split` and `join` must be for tuples of `item`'s layout, with these fields at their offsets.
    pub(crate) unsafe fn unzip(
        fields: Vec<(usize, Self)>,
        item: Layout,
        split: Split,
        join: Join,
    ) -> Self {
        Self { name: fields[0].1.name, item, writes: Writes::Unzip(fields, split, join) }
    }

    pub(crate) fn reversed(self) -> Self {
        assert!(self.plain().is_some());
        Self { name: self.name, item: self.item, writes: Writes::Reversed(Box::new(self)) }
    }

    /// There must be a flag for each item that is written.
    pub(crate) fn only(self, flags: Input<'a>) -> Self {
        assert_eq!(flags.item, Layout::new::<bool>());
        Self { name: self.name, item: self.item, writes: Writes::Only(Box::new((self, flags))) }
    }

    /// What it holds, for a call that works in place. It must be an array or a tuple of those.
    pub(crate) fn contents(&self) -> Result<Input<'a>> {
        let Self { name, item, .. } = *self;
        match self.writes {
            Writes::Items { span, .. } => {
                let reads = Reads::Items { span, is_listed: false };
                Ok(Input { name, len: span.len, item, reads })
            }
            Writes::Unzip(ref fields, _, join) => {
                let fields = fields.iter().map(|(offset, field)| Ok((*offset, field.contents()?)));
                // SAFETY: `join` is for these fields, as `unzip` requires.
                unsafe { Input::zip(fields.collect::<Result<_>>()?, item, join) }
            }
            _ => unreachable!("only slices and tuples of them are both sources and sinks"),
        }
    }

    /// Its memory, if it is nothing but an array.
    pub(crate) fn plain(&self) -> Option<Span> {
        if let Writes::Items { span, .. } = self.writes { Some(span) } else { None }
    }

    /// How many items fit, unless it discards them all.
    pub(crate) fn room(&self) -> Option<usize> {
        match &self.writes {
            Writes::Items { span, .. } => Some(span.len),
            Writes::Discard => None,
            Writes::Map(output, _) | Writes::Reversed(output) => output.room(),
            Writes::Unzip(fields, ..) => fields.iter().filter_map(|(_, field)| field.room()).min(),
            Writes::Only(parts) => parts.0.room(),
        }
    }

    /// Whether writing to it changes no byte.
    pub(crate) fn is_idle(&self) -> bool {
        self.plain().map_or(self.room().is_none(), |span| span.bytes() == 0)
    }

    /// For a call that has no other length.
    pub(crate) fn len(&self) -> Result<usize> {
        let problem = "it discards everything, so it has no length; pass a slice";
        self.room().ok_or_else(|| Error::invalid(self.name, problem))
    }

    pub(crate) fn check_room(&self, needed: usize) -> Result<()> {
        Error::check_len(self.name, self.room().map_or(needed, |room| room.min(needed)), needed)
    }

    /// Some items of an array.
    pub(crate) fn part(&self, range: Range<usize>) -> Self {
        let Writes::Items { span, is_listed } = self.writes else { unreachable!("it is an array") };
        Self { writes: Writes::Items { span: span.slice(range), is_listed }, ..*self }
    }

    /// Its first `needed` items. The rest are no part of the call, and may overlap anything.
    pub(crate) fn fit(mut self, needed: usize) -> Result<Self> {
        self.check_room(needed)?;
        self.cut(needed);
        Ok(self)
    }

    fn cut(&mut self, len: usize) {
        match &mut self.writes {
            Writes::Items { span, .. } => span.len = len,
            Writes::Discard | Writes::Reversed(_) => {}
            Writes::Map(output, _) => output.cut(len),
            Writes::Unzip(fields, ..) => fields.iter_mut().for_each(|(_, field)| field.cut(len)),
            Writes::Only(parts) => parts.0.cut(len),
        }
    }

    pub(crate) fn list(&self, arguments: &mut Arguments) {
        with_stack_for_walk(|| self.list_parts(arguments));
    }

    fn list_parts(&self, arguments: &mut Arguments) {
        match &self.writes {
            &Writes::Items { span, is_listed: true } => _ = arguments.writes(self.name, span),
            Writes::Items { .. } | Writes::Discard => {}
            Writes::Map(output, function) => {
                output.list(arguments);
                function.list(arguments);
            }
            Writes::Unzip(fields, ..) => fields.iter().for_each(|(_, field)| field.list(arguments)),
            Writes::Reversed(output) => output.list(arguments),
            Writes::Only(parts) => {
                parts.0.list(arguments);
                parts.1.list(arguments);
            }
        }
    }
}

impl Clone for Output<'_> {
    fn clone(&self) -> Self {
        Self { writes: with_stack_for_walk(|| self.writes.clone()), ..*self }
    }
}
