//! The C++ types of cpp/jobs that stand for inputs, outputs, operators, orders and tests.

use super::plan::{Plan, Typing};
use crate::base::{Scalar, ScalarKind, Span};
use crate::ffi::SegmentTable;
use crate::ffi::kernels::KeyPart;
use crate::gpu::kernel::{Code, record, unsigned};
use crate::gpu::sort::key_words::key_words;
use crate::program::Program;
use crate::request::{
    Count, Function, Indices, Input, Literal, MOST_KEY_PARTS, Operation, Order, Ordering,
    OutOfRange, Output, Reads, Test, Writes, flips,
};
use smallvec::SmallVec;
use std::alloc::Layout;
use std::mem::MaybeUninit;

/// A larger item that is only compared or moved is not held in registers or shared memory.
const LARGEST_HELD: usize = 32;

/// How a kernel holds the items of an input that it only compares or moves.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holding {
    Itself {
        bytes: usize,
    },
    Deferred,
    /// `held_bytes` is 0 for addresses.
    Handles {
        held_bytes: usize,
    },
}

impl Holding {
    pub(super) fn exact(item: Layout) -> Self {
        if item.size() <= LARGEST_HELD {
            Self::Itself { bytes: item.size() }
        } else {
            Self::Deferred
        }
    }

    fn handles(item: Layout, can_hold: bool) -> Self {
        let is_word = matches!(item.size(), 4 | 8) && item.align() == item.size();
        Self::Handles { held_bytes: if is_word && can_hold { item.size() } else { 0 } }
    }

    pub(super) fn bytes(self) -> usize {
        match self {
            Self::Itself { bytes } => bytes,
            Self::Deferred => 2 * size_of::<usize>(),
            Self::Handles { .. } => size_of::<usize>(),
        }
    }
}

impl Plan<'_> {
    pub(super) fn holding_keys(&self, keys: &Input<'_>, order: Option<&Ordering<'_>>) -> Holding {
        let is_precompiled = |order: &&Ordering<'_>| {
            self.typing == Typing::AllAsHandles && matches!(order.order(), Order::Columns(_))
        };
        let Some(order) = order.filter(is_precompiled) else { return Holding::exact(keys.item) };
        let is_whole =
            matches!(parts(order)[..], [only] if usize::from(only.bytes) == keys.item.size());
        Holding::handles(keys.item, is_whole)
    }

    pub(super) fn holding_values(&self, values: &Input<'_>) -> Holding {
        if values.can_fail() {
            // Only those that are written may fail, so the others are not computed.
            Holding::Deferred
        } else if self.typing == Typing::Exact || values.plain().is_none() {
            Holding::exact(values.item)
        } else {
            Holding::handles(values.item, true)
        }
    }

    /// For positions or flags that are written.
    pub(super) fn holding_answers(&self, answers: &Output<'_>) -> Holding {
        if self.typing == Typing::Exact || answers.item.size() == 1 {
            Holding::exact(answers.item)
        } else {
            Holding::handles(answers.item, true)
        }
    }
}

/// Of an order by columns, the most significant first.
fn parts(order: &Ordering<'_>) -> SmallVec<[KeyPart; 4]> {
    let Order::Columns(columns) = order.order() else { return SmallVec::new() };
    key_words(columns).iter().flat_map(|word| &word.parts).map(|column| column.part).collect()
}

impl<'a> Test<'a> {
    pub(super) fn order(self) -> Option<&'a Ordering<'a>> {
        match self {
            Test::Passes(_) | Test::Fails(_) => None,
            Test::StartsRun(order) | Test::Descends(order, _) => Some(order),
        }
    }
}

/// Whether a function takes so much longer than a load that a thread should have only one item.
pub(super) fn is_heavy(program: &Program) -> bool {
    const MOST_LIGHT_STEPS: usize = 200;
    let cost = program.shape().cost;
    cost.has_open_loop || cost.steps > MOST_LIGHT_STEPS
}

impl Input<'_> {
    pub(super) fn is_heavy(&self) -> bool {
        self.has_part(&|reads| reads.program().is_some_and(is_heavy))
    }

    pub(super) fn reads_at_random(&self) -> bool {
        let has_tables = |program: &Program| !program.tables().is_empty();
        self.has_part(&|reads| {
            matches!(reads, Reads::Gather(_)) || reads.program().is_some_and(has_tables)
        })
    }

    /// Among those that are read for each item.
    fn has_part(&self, is_wanted: &dyn Fn(&Reads<'_>) -> bool) -> bool {
        let has = |input: &Self| input.has_part(is_wanted);
        is_wanted(&self.reads)
            || match &self.reads {
                Reads::Items { .. }
                | Reads::Counting(_)
                | Reads::Constant(_)
                | Reads::Length(_) => false,
                Reads::Map(inputs, _) => inputs.iter().any(has),
                Reads::Zip(fields, _) => fields.iter().any(|(_, field)| has(field)),
                Reads::Gather(parts) => has(&parts.0.input) || has(&parts.1),
                Reads::Adjacent(source, _)
                | Reads::Reversed(source)
                | Reads::InSegments(source, _) => has(source),
                Reads::Take(parts) => has(&parts.0),
            }
    }
}

impl Reads<'_> {
    fn program(&self) -> Option<&Program> {
        match self {
            Self::Map(_, function) | Self::Adjacent(_, function) => Some(function.program),
            _ => None,
        }
    }
}

impl Output<'_> {
    pub(super) fn is_heavy(&self) -> bool {
        match &self.writes {
            Writes::Items { .. } | Writes::Discard | Writes::Reversed(_) => false,
            Writes::Map(inner, function) => is_heavy(function.program) || inner.is_heavy(),
            Writes::Unzip(fields, ..) => fields.iter().any(|(_, field)| field.is_heavy()),
            Writes::Only(parts) => parts.0.is_heavy(),
        }
    }
}

impl Ordering<'_> {
    pub(super) fn is_heavy(&self) -> bool {
        let comparator = match self.order() {
            Order::Comparator { less, .. } => less.program().ok(),
            Order::Columns(_) => None,
        };
        comparator.or(self.key.map(|key| key.program)).is_some_and(is_heavy)
    }
}

impl Literal<'_> {
    pub(super) fn bytes(&self) -> &[MaybeUninit<u8>] {
        // SAFETY: the value is borrowed, and any value can be seen as bytes that may not be set.
        unsafe { std::slice::from_raw_parts(self.0.pointer.cast(), self.0.bytes()) }
    }
}

pub(super) fn is_signed(indices: &Indices<'_>) -> bool {
    indices.scalar.kind == ScalarKind::Signed
}

impl<'a> Code<'a> {
    pub(super) fn items(&mut self, span: Span) -> &mut Self {
        self.of("Items", |code| code.argument(record(span.item)).span(span))
    }

    fn apply(&mut self, function: &Function<'a>) -> &mut Self {
        self.function(function.program)
    }

    pub(super) fn source(&mut self, input: &Input<'a>) -> &mut Self {
        let value = record(input.item);
        match &input.reads {
            &Reads::Items { span, .. } => self.items(span),
            &Reads::Counting(first) => {
                self.of("Counting", |code| code.argument(value).word(input.len).bits(first))
            }
            Reads::Constant(constant) => self.of("Constant", |code| {
                code.argument(value).word(input.len).padded(constant.bytes(), input.item.size())
            }),
            Reads::Map(inputs, function) => self
                .of(if inputs.len() == 1 { "Map" } else { "MapBoth" }, |code| {
                    inputs.iter().fold(code, Self::source).apply(function)
                }),
            Reads::Adjacent(source, function) => {
                self.of("Adjacent", |code| code.source(source).apply(function))
            }
            Reads::Zip(fields, _) => self.zip(fields, input.item),
            Reads::Gather(parts) => {
                let (indices, source, out_of_range) = &**parts;
                let is_checked = *out_of_range == OutOfRange::Fails;
                self.of(if is_checked { "CheckedGather" } else { "Gather" }, |code| {
                    code.source(&indices.input).source(source).argument(is_signed(indices));
                    if is_checked { code.failure_record() } else { code }
                })
            }
            Reads::InSegments(source, segments) => self.of("InSegments", |code| {
                code.source(source).shared(&SegmentTable::new(Some(*segments), input.len))
            }),
            Reads::Reversed(source) => self.of("Reversed", |code| code.source(source)),
            Reads::Take(parts) => self.of("Take", |code| {
                code.source(&parts.0).source(&parts.1.input).argument(is_signed(&parts.1))
            }),
            Reads::Length(source) => self.of("Length", |code| code.source(source)),
        }
    }

    fn zip(&mut self, fields: &[(usize, Input<'a>)], tuple: Layout) -> &mut Self {
        match fields {
            [] => self.of("NoFields", |code| code.argument(record(tuple))),
            [(offset, field), rest @ ..] => {
                self.of("Zip", |code| code.argument(offset).source(field).zip(rest, tuple))
            }
        }
    }

    pub(super) fn sink(&mut self, output: &Output<'a>) -> &mut Self {
        match &output.writes {
            &Writes::Items { span, .. } => self.items(span),
            Writes::Discard => self.unzip(&[], output.item),
            Writes::Map(inner, function) => self.of("MapInto", |code| {
                code.argument(record(output.item)).sink(inner).apply(function)
            }),
            Writes::Unzip(fields, ..) => self.unzip(fields, output.item),
            Writes::Reversed(inner) => self.of("Reversed", |code| code.sink(inner)),
            Writes::Only(parts) => self.of("Only", |code| code.sink(&parts.0).source(&parts.1)),
        }
    }

    pub(super) fn unzip(&mut self, fields: &[(usize, Output<'a>)], tuple: Layout) -> &mut Self {
        match fields {
            [] => self.of("Discard", |code| code.argument(record(tuple))),
            [(offset, field), rest @ ..] => {
                self.of("Unzip", |code| code.argument(offset).sink(field).unzip(rest, tuple))
            }
        }
    }

    /// The members of `Handles`.
    fn handles(&mut self, span: Span, held_bytes: usize) -> &mut Self {
        self.span(span).word(span.item.size()).word(held_bytes)
    }

    /// With handles, only an array gives a job that can be precompiled.
    pub(super) fn held(&mut self, input: &Input<'a>, holding: Holding) -> &mut Self {
        match (holding, input.plain()) {
            (Holding::Deferred, _) => self.of("Deferred", |code| code.source(input)),
            (Holding::Handles { held_bytes }, Some(span)) => {
                self.of("Handles", |code| code.handles(span, held_bytes))
            }
            _ => self.source(input),
        }
    }

    pub(super) fn sink_of_held(&mut self, output: &Output<'a>, holding: Holding) -> &mut Self {
        match (holding, output.plain()) {
            (Holding::Handles { held_bytes }, Some(span)) => {
                self.of("Handles", |code| code.handles(span, held_bytes))
            }
            _ => self.sink(output),
        }
    }

    /// A member of the type `Integer`.
    pub(super) fn count(&mut self, count: &Count<'_>, mailbox: usize) -> &mut Self {
        let integer = match count {
            Count::Returned => Span::new(mailbox as *const usize, 1, crate::base::Home::AnyDevice),
            Count::Into(output) => output.plain().expect("a count is in an array"),
        };
        self.word(integer.address()).word(integer.item.size())
    }

    /// A member of the type `Constant`, with one item or none.
    pub(super) fn initial(&mut self, initial: Option<Literal<'_>>, item: Layout) -> &mut Self {
        let bytes = initial.as_ref().map_or(&[][..], Literal::bytes);
        self.word(initial.is_some().into()).padded(bytes, item.size())
    }

    pub(super) fn operator(&mut self, operation: &Operation<'a>) -> &mut Self {
        match *operation {
            Operation::Sum(Scalar { kind: ScalarKind::BrainFloat, .. }) => {
                self.of("FloatSum", |code| code.argument("Brain"))
            }
            Operation::Sum(Scalar { kind: ScalarKind::Float, bytes }) => {
                let format = ["Half", "Single", "Double"][bytes / 4];
                self.of("FloatSum", |code| code.argument(format))
            }
            Operation::Sum(integer) => {
                self.of("IntegerSum", |code| code.argument(unsigned(integer.bytes)))
            }
            Operation::Extreme { scalar, is_max } => self.of("Extreme", |code| {
                let words = flips(scalar, is_max).map(|bits| [bits as u64, (bits >> 64) as u64]);
                words
                    .as_flattened()
                    .iter()
                    .fold(code.argument(unsigned(scalar.bytes)), |code, &word| code.bits(word))
            }),
            Operation::Custom(function) => self.of("Custom", |code| code.apply(&function)),
            Operation::Fieldwise(ref fields) => self.fieldwise(fields),
        }
    }

    fn fieldwise(&mut self, fields: &[(usize, Layout, Operation<'a>)]) -> &mut Self {
        match fields {
            [] => self.of("KeepLeft", |code| code),
            [(offset, field, operation), rest @ ..] => self.of("Fieldwise", |code| {
                code.argument(offset).argument(record(*field)).operator(operation).fieldwise(rest)
            }),
        }
    }

    pub(super) fn order(&mut self, order: &'a Ordering<'a>, keys: Holding) -> &mut Self {
        match &order.key {
            Some(key) => self.of("ByKey", |code| code.by_parts(&parts(order)).apply(key)),
            None => match (order.order(), keys) {
                (Order::Comparator { less, .. }, _) => {
                    let program = less.program().expect("binding an order checks it");
                    self.of("ByComparator", |code| code.function(program))
                }
                (_, Holding::Handles { held_bytes }) => self.of("ByAnyParts", |code| {
                    let parts = parts(order);
                    let all = parts.iter().copied().chain(std::iter::repeat(KeyPart::default()));
                    code.word(held_bytes).word(parts.len());
                    all.take(MOST_KEY_PARTS).fold(code, |code, part| code.shared(&part))
                }),
                _ => self.by_parts(&parts(order)),
            },
        }
    }

    fn by_parts(&mut self, parts: &[KeyPart]) -> &mut Self {
        match parts {
            [] => self.of("AllEqual", |code| code),
            [part] => self.of("ByPart", |code| {
                code.argument(unsigned(part.bytes.into()))
                    .argument(part.offset)
                    .argument(part.sign != 0);
                code.bits(part.sign).bits(part.greatest_number).bits(part.placed_nan);
                code.bits(part.flip).bits(part.mask)
            }),
            _ => {
                let (major, minor) = parts.split_at(parts.len() / 2);
                self.of("Then", |code| code.by_parts(major).by_parts(minor))
            }
        }
    }

    /// For `len` items, at least one.
    pub(super) fn test(&mut self, test: Test<'a>, items: Holding, len: usize) -> &mut Self {
        match test {
            Test::Passes(predicate) | Test::Fails(predicate) => self.of("Gives", |code| {
                code.apply(&predicate).argument(matches!(test, Test::Passes(_)))
            }),
            Test::StartsRun(order) => self.of("StartsRun", |code| code.order(order, items)),
            Test::Descends(order, segments) => self.of("Descends", |code| {
                code.order(order, items).shared(&SegmentTable::new(segments, len))
            }),
        }
    }
}
