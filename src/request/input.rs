//! What an algorithm reads.

use super::{Arguments, Function, RawSegments, can_fail};
use crate::base::parallel::with_stack_for_walk;
use crate::base::{Error, HasScalar, Result, Scalar, Span};
use std::alloc::Layout;
use std::marker::PhantomData;

/// Writes `len` tuples, from as many consecutive items for each field.
pub(crate) type Join = unsafe fn(fields: &[*const u8], len: usize, tuples: *mut u8);

/// A source, as a tree whose leaves are arrays or computed.
pub(crate) struct Input<'a> {
    /// The argument's, for errors.
    pub(crate) name: &'static str,
    /// The most items that it can have. A `Take` may leave fewer when the work runs.
    pub(crate) len: usize,
    pub(crate) item: Layout,
    pub(crate) reads: Reads<'a>,
}

#[derive(Clone)]
pub(crate) enum Reads<'a> {
    /// It is not listed for checking if it is scratch, or an output that is.
    Items {
        span: Span,
        is_listed: bool,
    },
    /// Integers from the bits of this one.
    Counting(u64),
    Constant(Literal<'a>),
    /// One input for each parameter.
    Map(Vec<Input<'a>>, Function<'a>),
    /// The first item, and then the function of each and the one before it.
    Adjacent(Box<Input<'a>>, Function<'a>),
    /// Each field with its offset.
    Zip(Vec<(usize, Input<'a>)>, Join),
    Gather(Box<(Indices<'a>, Input<'a>, OutOfRange)>),
    Reversed(Box<Input<'a>>),
    /// As many items as the first of the integers says.
    Take(Box<(Input<'a>, Indices<'a>)>),
    /// One `usize`, which is how many items the input has when the work runs.
    Length(Box<Input<'a>>),
    /// An item in a gap between the segments does not fail, and may have any value.
    InSegments(Box<Input<'a>>, RawSegments),
}

/// What a gather makes of an index that its source lacks.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OutOfRange {
    Fails,
    YieldsZero,
}

/// Integers of 4 or 8 bytes or, for `ScatterReduce` alone, `u8`s.
#[derive(Clone)]
pub(crate) struct Indices<'a> {
    pub(crate) input: Input<'a>,
    pub(crate) scalar: Scalar,
}

/// One value on the host.
#[derive(Clone, Copy)]
pub(crate) struct Literal<'a>(pub(crate) Span, PhantomData<&'a ()>);

impl<'a> Literal<'a> {
    pub(crate) fn new<T>(value: &'a T) -> Self {
        Self(Span::new(value, 1, crate::base::Home::Host), PhantomData)
    }
}

impl<'a> Input<'a> {
    /// # Safety
    /// `span` must stay live for `'a`, and be written by nothing but the calls that take it.
    pub(crate) unsafe fn items(name: &'static str, span: Span) -> Self {
        Self { name, len: span.len, item: span.item, reads: Reads::Items { span, is_listed: true } }
    }

    pub(crate) fn counting<I>(name: &'static str, first: u64, len: usize) -> Self {
        Self { name, len, item: Layout::new::<I>(), reads: Reads::Counting(first) }
    }

    pub(crate) fn constant<T>(name: &'static str, value: &'a T, len: usize) -> Self {
        Self { name, len, item: Layout::new::<T>(), reads: Reads::Constant(Literal::new(value)) }
    }

    /// Stands for the values of a call that has only keys.
    pub(crate) fn nothing(len: usize) -> Self {
        Self::constant("values", &(), len)
    }

    pub(crate) fn map(self, function: Function<'a>) -> Self {
        Self::map_all(vec![self], function)
    }

    pub(crate) fn map_with(self, second: Self, function: Function<'a>) -> Result<Self> {
        second.check_len(self.len).map(|()| Self::map_all(vec![self, second], function))
    }

    fn map_all(inputs: Vec<Self>, function: Function<'a>) -> Self {
        assert!(inputs.iter().map(|input| &input.item).eq(function.program.parameters()));
        let Self { name, len, .. } = inputs[0];
        Self { name, len, item: function.result, reads: Reads::Map(inputs, function) }
    }

    pub(crate) fn adjacent(self, function: Function<'a>) -> Self {
        let Self { name, len, item, .. } = self;
        assert!(function.program.parameters() == [item; 2] && function.result == item);
        Self { name, len, item, reads: Reads::Adjacent(Box::new(self), function) }
    }

    /// # Safety
    /// `join` must make tuples of `item`'s layout from these fields, each at its offset.
    pub(crate) unsafe fn zip(fields: Vec<(usize, Self)>, item: Layout, join: Join) -> Result<Self> {
        let Self { name, len, .. } = fields[0].1;
        fields.iter().try_for_each(|(_, field)| field.check_len(len))?;
        Ok(Self { name, len, item, reads: Reads::Zip(fields, join) })
    }

    /// An index that is out of range fails its item.
    pub(crate) fn indexed_by(self, indices: Indices<'a>) -> Self {
        self.gather(indices, OutOfRange::Fails)
    }

    /// An index that is out of range yields zero bits.
    pub(crate) fn gathered_by(self, indices: Indices<'a>) -> Self {
        self.gather(indices, OutOfRange::YieldsZero)
    }

    fn gather(self, indices: Indices<'a>, out_of_range: OutOfRange) -> Self {
        let (name, len, item) = (self.name, indices.input.len, self.item);
        Self { name, len, item, reads: Reads::Gather(Box::new((indices, self, out_of_range))) }
    }

    pub(crate) fn can_fail(&self) -> bool {
        self.plain().is_none() && can_fail(&[self])
    }

    /// For a call that does not use the items between its checked `segments`. It must be the last
    /// step, as the values there may be anything.
    pub(crate) fn failing_only_in(self, segments: Option<RawSegments>) -> Self {
        let Some(segments) = segments.filter(|it| it.has_gaps() && self.can_fail()) else {
            return self;
        };
        let Self { name, len, item, .. } = self;
        Self { name, len, item, reads: Reads::InSegments(Box::new(self), segments) }
    }

    pub(crate) fn reversed(self) -> Self {
        let Self { name, len, item, .. } = self;
        Self { name, len, item, reads: Reads::Reversed(Box::new(self)) }
    }

    pub(crate) fn take(self, count: Indices<'a>) -> Result<Self> {
        count.scalar.check_counts(count.input.len, self.len)?;
        let Self { name, len, item, .. } = self;
        Ok(Self { name, len, item, reads: Reads::Take(Box::new((self, count))) })
    }

    pub(crate) fn length(self) -> Self {
        let (name, item) = (self.name, Layout::new::<usize>());
        Self { name, len: 1, item, reads: Reads::Length(Box::new(self)) }
    }

    /// No more items than `other` has when the work runs.
    pub(crate) fn cut_to(self, other: &Self) -> Result<Self> {
        if !other.is_counted() {
            return Ok(self);
        }
        self.take(other.clone().length().into_indices::<usize>())
    }

    /// For each of `indices`, a `bool` that says whether it is in range.
    pub(crate) fn has_each(&self, indices: Indices<'a>) -> Result<Self> {
        Ok(Self::constant(self.name, &true, self.len).cut_to(self)?.gathered_by(indices))
    }

    pub(crate) fn into_indices<I: HasScalar>(self) -> Indices<'a> {
        assert_eq!(self.item, I::SCALAR.layout());
        Indices { input: self, scalar: I::SCALAR }
    }

    /// Its memory, if it is nothing but an array.
    pub(crate) fn plain(&self) -> Option<Span> {
        if let Reads::Items { span, .. } = self.reads { Some(span) } else { None }
    }

    /// Whether it may have fewer than `len` items when the work runs.
    pub(crate) fn is_counted(&self) -> bool {
        match &self.reads {
            Reads::Items { .. } | Reads::Counting(_) | Reads::Constant(_) | Reads::Length(_) => {
                false
            }
            Reads::Map(inputs, _) => inputs.iter().any(Self::is_counted),
            Reads::Zip(fields, _) => fields.iter().any(|(_, field)| field.is_counted()),
            Reads::Gather(parts) => parts.0.input.is_counted(),
            Reads::Adjacent(input, _) | Reads::Reversed(input) | Reads::InSegments(input, _) => {
                input.is_counted()
            }
            Reads::Take(_) => true,
        }
    }

    /// Whether its last step is a function that writes to tables.
    pub(crate) fn writes(&self) -> bool {
        matches!(&self.reads, Reads::Map(_, function) if function.program.writes())
    }

    /// Whether it maps the contents of an output.
    pub(crate) fn is_in_place(&self) -> bool {
        let Reads::Map(inputs, _) = &self.reads else { return false };
        matches!(inputs[0].reads, Reads::Items { is_listed: false, .. })
    }

    pub(crate) fn check_len(&self, expected: usize) -> Result<()> {
        Error::check_len(self.name, self.len, expected)
    }

    pub(crate) fn list(&self, arguments: &mut Arguments) {
        with_stack_for_walk(|| self.list_parts(arguments));
    }

    fn list_parts(&self, arguments: &mut Arguments) {
        match &self.reads {
            &Reads::Items { span, is_listed: true } => _ = arguments.reads(self.name, span),
            Reads::Items { .. } | Reads::Counting(_) | Reads::Constant(_) => {}
            Reads::Map(inputs, function) => {
                inputs.iter().for_each(|input| input.list(arguments));
                function.list(arguments);
            }
            Reads::Adjacent(input, function) => {
                input.list(arguments);
                function.list(arguments);
            }
            Reads::Zip(fields, _) => fields.iter().for_each(|(_, field)| field.list(arguments)),
            Reads::Gather(parts) => {
                arguments.can_fail |= parts.2 == OutOfRange::Fails;
                [&parts.0.input, &parts.1].iter().for_each(|it| it.list(arguments))
            }
            Reads::Take(parts) => {
                [&parts.0, &parts.1.input].iter().for_each(|it| it.list(arguments))
            }
            Reads::Reversed(input) | Reads::Length(input) | Reads::InSegments(input, _) => {
                input.list(arguments)
            }
        }
    }
}

impl Clone for Input<'_> {
    fn clone(&self) -> Self {
        Self { reads: with_stack_for_walk(|| self.reads.clone()), ..*self }
    }
}
