//! Writes inputs, outputs, operators, orders and tests as the C++ terms of cpp/terms/terms.cuh.

use super::plan::{JobPlan, Typing};
use crate::base::{Scalar, ScalarKind, Span};
use crate::ffi::SegmentTable;
use crate::ffi::kernels::KeyPart;
use crate::gpu::kernel::{BASE, Code, record, unsigned};
use crate::gpu::sort::key_words::key_words;
use crate::program::Program;
use crate::request::{
    Count, Indices, Input, Literal, MOST_KEY_PARTS, Operation, Order, Ordering, OutOfRange, Output,
    Reads, Test, Writes, flips,
};
use smallvec::SmallVec;
use std::alloc::Layout;
use std::mem::MaybeUninit;

/// A larger item that is only compared or moved is not held in registers or shared memory.
const LARGEST_HELD: usize = 32;

/// How a kernel holds the items of an input that it only compares or moves.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holding {
    /// The item, by value.
    Itself { bytes: usize },
    /// A `Reference`, which is the item's position in its source.
    Deferred,
    /// The item if `held_bytes` is 4 or 8, and its address if that is 0.
    Handles { held_bytes: usize },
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

impl JobPlan<'_> {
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
            // Only a value that is written may fail, so the others must not be computed.
            Holding::Deferred
        } else if self.typing == Typing::Exact || values.plain().is_none() {
            Holding::exact(values.item)
        } else {
            Holding::handles(values.item, true)
        }
    }

    /// How a search writes its positions or flags.
    pub(super) fn holding_answers(&self, answers: &Output<'_>) -> Holding {
        if self.typing == Typing::Exact || answers.item.size() == 1 {
            Holding::exact(answers.item)
        } else {
            Holding::handles(answers.item, true)
        }
    }
}

/// The key parts of an order by columns, the most significant first.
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

    /// Whether this input, or any nested one that is read for each item, satisfies `is_wanted`.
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

/// The C++ name of the member that a method writes.
type Name = &'static str;

impl<'a> Code<'a> {
    pub(super) fn items(&mut self, name: Name, span: Span) -> &mut Self {
        self.of(name, "Items", |code| {
            code.argument(record(span.item)).span(["items", "count"], span)
        })
    }

    pub(super) fn source(&mut self, name: Name, input: &Input<'a>) -> &mut Self {
        let value = record(input.item);
        match &input.reads {
            &Reads::Items { span, .. } => self.items(name, span),
            &Reads::Counting(first) => self.of(name, "Counting", |code| {
                code.argument(value).word("count", input.len).bits("first", first)
            }),
            Reads::Constant(constant) => self.of(name, "Constant", |code| {
                code.argument(value).word("count", input.len);
                code.padded("value", constant.bytes(), input.item.size())
            }),
            Reads::Map(inputs, function) => match &inputs[..] {
                [first, second] => self.of(name, "MapBoth", |code| {
                    code.source("first", first)
                        .source("second", second)
                        .function("function", function.program)
                }),
                _ => self.of(name, "Map", |code| {
                    code.source("source", &inputs[0]).function("function", function.program)
                }),
            },
            Reads::Adjacent(source, function) => self.of(name, "Adjacent", |code| {
                code.source("source", source).function("function", function.program)
            }),
            Reads::Zip(fields, _) => self.zip(name, fields, input.item),
            Reads::Gather(parts) => {
                let (indices, source, out_of_range) = &**parts;
                self.of(name, "Gather", |code| {
                    code.source("indices", &indices.input).source("source", source);
                    code.argument(is_signed(indices)).record_if(*out_of_range == OutOfRange::Fails)
                })
            }
            Reads::InSegments(source, segments) => self.of(name, "InSegments", |code| {
                code.source(BASE, source)
                    .bridged("segments", &SegmentTable::new(Some(*segments), input.len))
            }),
            Reads::Reversed(source) => self.of(name, "Reversed", |code| code.source(BASE, source)),
            Reads::Take(parts) => self.of(name, "Take", |code| {
                code.source(BASE, &parts.0)
                    .source("count", &parts.1.input)
                    .argument(is_signed(&parts.1))
            }),
            Reads::Length(source) => self.of(name, "Length", |code| code.source("source", source)),
        }
    }

    fn zip(&mut self, name: Name, fields: &[(usize, Input<'a>)], tuple: Layout) -> &mut Self {
        match fields {
            [] => self.of(name, "NoFields", |code| code.argument(record(tuple))),
            [(offset, field), rest @ ..] => self.of(name, "Zip", |code| {
                code.argument(offset).source("first", field).zip("second", rest, tuple)
            }),
        }
    }

    pub(super) fn sink(&mut self, name: Name, output: &Output<'a>) -> &mut Self {
        match &output.writes {
            &Writes::Items { span, .. } => self.items(name, span),
            Writes::Discard => self.unzip(name, &[], output.item),
            Writes::Map(inner, function) => self.of(name, "MapInto", |code| {
                code.argument(record(output.item))
                    .sink("sink", inner)
                    .function("function", function.program)
            }),
            Writes::Unzip(fields, ..) => self.unzip(name, fields, output.item),
            Writes::Reversed(inner) => self.of(name, "Reversed", |code| code.sink(BASE, inner)),
            Writes::Only(parts) => {
                self.of(name, "Only", |code| code.sink(BASE, &parts.0).source("flags", &parts.1))
            }
        }
    }

    pub(super) fn unzip(
        &mut self,
        name: Name,
        fields: &[(usize, Output<'a>)],
        tuple: Layout,
    ) -> &mut Self {
        match fields {
            [] => self.of(name, "Discard", |code| code.argument(record(tuple))),
            [(offset, field), rest @ ..] => self.of(name, "Unzip", |code| {
                code.argument(offset).sink("field", field).unzip("rest", rest, tuple)
            }),
        }
    }

    fn handles(&mut self, name: Name, span: Span, held_bytes: usize) -> &mut Self {
        self.of(name, "Handles", |code| {
            code.span(["items", "count"], span)
                .word("bytes", span.item.size())
                .word("held_bytes", held_bytes)
        })
    }

    /// Writes a source that yields what `holding` says. Only a plain array can become `Handles`.
    pub(super) fn held(&mut self, name: Name, input: &Input<'a>, holding: Holding) -> &mut Self {
        match (holding, input.plain()) {
            (Holding::Deferred, _) => {
                self.of(name, "Deferred", |code| code.source("source", input))
            }
            (Holding::Handles { held_bytes }, Some(span)) => self.handles(name, span, held_bytes),
            _ => self.source(name, input),
        }
    }

    pub(super) fn sink_of_held(
        &mut self,
        name: Name,
        output: &Output<'a>,
        holding: Holding,
    ) -> &mut Self {
        match (holding, output.plain()) {
            (Holding::Handles { held_bytes }, Some(span)) => self.handles(name, span, held_bytes),
            _ => self.sink(name, output),
        }
    }

    /// Writes the member `record`, null unless indices are checked, and the argument that says so.
    pub(super) fn record_if(&mut self, is_checked: bool) -> &mut Self {
        self.argument(is_checked);
        if is_checked { self.failure_record("record") } else { self.word("record", 0) }
    }

    /// Writes the member `count`, an `IntegerOutput`.
    pub(super) fn count(&mut self, count: &Count<'_>, mailbox: usize) -> &mut Self {
        let integer = match count {
            Count::Returned => Span::new(mailbox as *const usize, 1, crate::base::Home::AnyDevice),
            Count::Into(output) => output.plain().expect("a count is in an array"),
        };
        self.word("count.address", integer.address()).word("count.bytes", integer.item.size())
    }

    pub(super) fn operator(&mut self, name: Name, operation: &Operation<'a>) -> &mut Self {
        match *operation {
            Operation::Sum(Scalar { kind: ScalarKind::BrainFloat, .. }) => {
                self.of(name, "FloatSum", |code| code.argument("BFloat16"))
            }
            Operation::Sum(Scalar { kind: ScalarKind::Float, bytes }) => {
                let format = ["Half", "Single", "Double"][bytes / 4];
                self.of(name, "FloatSum", |code| code.argument(format))
            }
            Operation::Sum(integer) => {
                self.of(name, "IntegerSum", |code| code.argument(unsigned(integer.bytes)))
            }
            Operation::Extreme { scalar, is_max } => self.of(name, "Extreme", |code| {
                let [flip, flip_negative] =
                    flips(scalar, is_max).map(|bits| bits.to_le_bytes().map(MaybeUninit::new));
                code.argument(unsigned(scalar.bytes)).padded("flip", &flip, flip.len());
                code.padded("flip_negative", &flip_negative, flip.len())
            }),
            Operation::Custom(function) => {
                self.of(name, "Custom", |code| code.function(BASE, function.program))
            }
            Operation::Fieldwise(ref fields) => self.fieldwise(name, fields),
        }
    }

    fn fieldwise(&mut self, name: Name, fields: &[(usize, Layout, Operation<'a>)]) -> &mut Self {
        match fields {
            [] => self.of(name, "KeepLeft", |code| code),
            [(offset, field, operation), rest @ ..] => self.of(name, "Fieldwise", |code| {
                code.argument(offset)
                    .argument(record(*field))
                    .operator("combine", operation)
                    .fieldwise("rest", rest)
            }),
        }
    }

    pub(super) fn order(
        &mut self,
        name: Name,
        order: &'a Ordering<'a>,
        keys: Holding,
    ) -> &mut Self {
        match &order.key {
            Some(key) => self.of(name, "ByKey", |code| {
                code.by_parts(BASE, &parts(order)).function("function", key.program)
            }),
            None => match (order.order(), keys) {
                (Order::Comparator { less, .. }, _) => {
                    let program = less.program().expect("binding an order checks it");
                    let template =
                        if order.continues_runs { "ByNeighbours" } else { "ByComparator" };
                    self.of(name, template, |code| code.function("function", program))
                }
                (_, Holding::Handles { held_bytes }) => self.of(name, "ByAnyParts", |code| {
                    let parts = parts(order);
                    let all = parts.iter().copied().chain(std::iter::repeat(KeyPart::default()));
                    code.word("held_bytes", held_bytes).word("count", parts.len());
                    all.take(MOST_KEY_PARTS).fold(code, |code, part| code.bridged(BASE, &part))
                }),
                _ => self.by_parts(name, &parts(order)),
            },
        }
    }

    fn by_parts(&mut self, name: Name, parts: &[KeyPart]) -> &mut Self {
        match parts {
            [] => self.of(name, "AllEqual", |code| code),
            [part] => self.of(name, "ByPart", |code| {
                code.argument(unsigned(part.bytes.into()))
                    .argument(part.offset)
                    .argument(part.sign != 0);
                code.bits("sign", part.sign).bits("greatest_number", part.greatest_number);
                code.bits("placed_nan", part.placed_nan)
                    .bits("flip", part.flip)
                    .bits("mask", part.mask)
            }),
            _ => {
                let (major, minor) = parts.split_at(parts.len() / 2);
                self.of(name, "Then", |code| code.by_parts("major", major).by_parts("minor", minor))
            }
        }
    }

    /// Writes the member `test`, for `len` items. `len` must not be 0.
    pub(super) fn test(&mut self, test: Test<'a>, items: Holding, len: usize) -> &mut Self {
        match test {
            Test::Passes(predicate) | Test::Fails(predicate) => {
                self.of("test", "PredicateIs", |code| {
                    code.function("function", predicate.program)
                        .argument(matches!(test, Test::Passes(_)))
                })
            }
            Test::StartsRun(order) => {
                self.of("test", "StartsRun", |code| code.order("order", order, items))
            }
            Test::Descends(order, segments) => self.of("test", "Descends", |code| {
                code.order("order", order, items)
                    .bridged("segments", &SegmentTable::new(segments, len))
            }),
        }
    }
}
