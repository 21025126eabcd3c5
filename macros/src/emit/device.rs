//! Writes steps as the calls that record them in a `Draft`.
//!
//! The offset of a part is learned by applying its path to a zeroed sample of the whole, with each
//! index at 0. The samples have the names that the closure gives to the real values.

use super::{Facts, constant, site, witness};
use crate::runtime::{self, generated, variable};
use crate::step::{
    Aggregate, Argument, Conversion, Definition, Function, Local, Place, Range, Requirement, Root,
    Step, Table,
};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

pub(super) fn draft(function: &Function, facts: &Facts) -> TokenStream {
    let mut writer =
        Writer { facts, may_capture: function.name.is_none(), statements: TokenStream::new() };
    for (number, written) in function.parameters.iter().enumerate() {
        let name = variable("parameter", number, written.span());
        writer.write(
            written.span(),
            |at| quote_spanned!(at=> let #name: #written = &mut __thrustle::zeroed()),
        );
    }
    for (number, Table { name, is_mut, item }) in function.tables.iter().enumerate() {
        let [table, items] = ["table", "items"].map(|prefix| variable(prefix, number, name.span()));
        writer.write(name.span(), |at| match item {
            Some(item) => quote_spanned!(at=> let #items = &draft.table::<#item>(#is_mut)),
            None => quote_spanned!(at=> let #items = &#table.sample()),
        });
    }
    function.steps.iter().for_each(|step| writer.step(step));
    let (statements, site, steps) = (writer.statements, site(function), function.steps.len());
    quote_spanned!(generated(Span::call_site())=> {
        let mut draft = __thrustle::Draft::new(#site, #steps);
        #statements
        draft
    })
}

struct Writer<'a> {
    facts: &'a Facts,
    may_capture: bool,
    statements: TokenStream,
}

impl Writer<'_> {
    fn step(&mut self, step: &Step) {
        let constructor = match *step {
            Step::Define(value, ref definition) => return self.define(value, definition),
            Step::Store(ref place, source) => return self.store(place, source),
            Step::If(Local { number, .. }) => quote!(If(#number)),
            Step::Else => quote!(Else),
            Step::Loop(_) => quote!(Loop),
            Step::For(_, _, Range { start, end, is_inclusive, is_reversed }) => {
                let (start, end) = (start.number, end.number);
                quote!(For {
                    start: #start, end: #end, is_inclusive: #is_inclusive, is_reversed: #is_reversed
                })
            }
            Step::End => quote!(End),
            Step::Break(depth) => quote!(Break(#depth)),
            Step::Continue(depth) => quote!(Continue(#depth)),
            Step::Return(Local { number, .. }) => quote!(Return(#number)),
            Step::Require(ref requirement) => return self.require(requirement),
            Step::Check(_) => return,
        };
        self.push(constructor, Span::call_site());
    }

    fn require(&mut self, requirement: &Requirement) {
        let constructor = match *requirement {
            Requirement::InRange { ref array, index: Local { number, .. }, is_captured } => {
                match array.root {
                    Root::Table { number: table, .. } if array.is_whole_table() => {
                        quote!(InTable { table: #table, index: #number })
                    }
                    _ => {
                        let (at, array) = (generated(array.span), address(array, array.path.len()));
                        quote_spanned!(at=> in_array(#array, #number, #is_captured))
                    }
                }
            }
            Requirement::Divisor(Local { number, .. }) => quote!(Divisor(#number)),
            Requirement::Logarithm(Local { number, .. }) => quote!(Logarithm(#number)),
            Requirement::CapturedQuotient(Local { number, .. }) => {
                quote!(CapturedQuotient(#number))
            }
            Requirement::Assertion(Local { number: condition, .. }, number) => {
                quote!(Assertion { condition: #condition, number: #number })
            }
            Requirement::NoEarlierFailure => quote!(NoEarlierFailure),
        };
        self.push(quote!(Require(__thrustle::Requirement::#constructor)), Span::call_site());
    }

    fn define(&mut self, value: Local, definition: &Definition) {
        let (span, witness) = (value.span, witness(value));
        let of = quote_spanned!(generated(span)=> __thrustle::type_of(#witness));
        if self.facts.has_parts[value.number] && self.facts.needs_witness(value, definition) {
            self.write(span, |at| quote_spanned!(at=> let #value = __thrustle::sample(#witness)));
        }
        match definition {
            Definition::Literal(literal) => {
                let literal = runtime::operand(literal, span);
                let method = if self.may_capture { quote!(constant) } else { quote!(literal) };
                self.write(span, |at| quote_spanned!(at=> draft.#method(#witness.pass(#literal))));
            }
            Definition::Capture(_) => {
                let constant = constant(value);
                self.write(span, |at| quote_spanned!(at=> draft.capture(#constant)));
            }
            Definition::Load(place) => self.load(place),
            Definition::Len(place @ Place { root: Root::Table { number: table, .. }, .. })
                if place.path.is_empty() =>
            {
                self.push(quote!(TableLen(#table)), span);
            }
            Definition::Len(place) => {
                let array = address(place, place.path.len());
                self.write(
                    span,
                    |at| quote_spanned!(at=> draft.literal(__thrustle::array_len(#array))),
                );
            }
            Definition::Apply(operator, operands) => match operator.variant {
                Some(variant) => {
                    let arity = ["Unary", "Binary", "Ternary"][operands.len() - 1];
                    let [arity, variant] =
                        [arity, variant].map(|name| Ident::new(name, generated(span)));
                    let numbers = operands.iter().map(|operand| operand.number);
                    self.push(quote!(#arity(__thrustle::#arity::#variant, #(#numbers),*)), span);
                }
                None => {
                    let name = Ident::new(operator.method, generated(span));
                    let routine = quote_spanned!(generated(span)=> (__thrustle::elementary(#witness).#name)());
                    self.pass(operands, span);
                    self.push(quote!(Call(#routine)), span);
                }
            },
            Definition::Cast(Local { number, .. }, target) => {
                self.push(quote_spanned!(generated(span)=> cast::<#target>(#number)), span);
            }
            Definition::Convert(conversion, Local { number, .. }, _) => match conversion {
                Conversion::FromBits | Conversion::ToBits => {
                    self.push(quote!(Reinterpret(#number, #of)), span)
                }
                _ => self.push(quote!(Cast(#number, #of)), span),
            },
            Definition::Build(aggregate, parts) => {
                match aggregate {
                    Aggregate::Struct { base: Some(Local { number, .. }), .. } => {
                        self.push(quote!(Variable(#number)), span)
                    }
                    _ => self.push(quote!(Zeroed(#of)), span),
                }
                for (projection, part) in parts {
                    self.store(&Place { path: vec![projection.clone()], ..value.into() }, *part);
                }
            }
            Definition::Repeat(Local { number, .. }, _) => {
                self.push(quote!(Repeat(#number, #of)), span)
            }
            Definition::Call(helper, arguments) => {
                arguments.iter().for_each(|argument| self.argument(argument, span));
                let helper = variable("helper", *helper, span);
                self.push(
                    quote_spanned!(generated(span)=> Call(__thrustle::routine_of(#helper))),
                    span,
                );
            }
            Definition::Atomic { method, part, operands, ordering } => {
                self.pass(operands, span);
                let (root, (whole, part)) = (root(part), self.locate(part));
                let operation =
                    quote!(__thrustle::Atomic::#method, __thrustle::Ordering::#ordering);
                self.push(quote!(atomic(#operation, #root, #whole, #part)), span);
            }
            Definition::Borrowed(number) => {
                let parameter = variable("parameter", *number, span);
                self.write(span, |at| quote_spanned!(at=> let #value = #parameter));
                self.push(quote!(borrowed(#number, #value)), span);
            }
            Definition::Variable(Local { number, .. }) => {
                self.push(quote!(Variable(#number)), span)
            }
        }
        if self.facts.is_revealed_nan[value.number] {
            let number = value.number;
            self.push(quote!(Canonicalize(#number)), span);
        }
    }

    fn pass(&mut self, values: &[Local], span: Span) {
        values.iter().for_each(|&value| self.argument(&Argument::Value(value), span));
    }

    fn argument(&mut self, argument: &Argument, span: Span) {
        let constructor = match argument {
            Argument::Value(Local { number, .. }) => quote!(Argument(#number)),
            Argument::Variable(_) => {
                let number = argument.variable();
                quote!(Argument(#number))
            }
            Argument::Table(number, _) => quote!(TableArgument(#number)),
        };
        self.push(constructor, span);
    }

    fn load(&mut self, place: &Place) {
        if let Some(number) = place.whole_local() {
            return self.push(quote!(Variable(#number)), place.span);
        }
        let (root, (whole, part)) = (root(place), self.locate(place));
        self.push(quote_spanned!(generated(place.span)=> load(#root, #whole, #part)), place.span);
    }

    fn store(&mut self, place: &Place, Local { number: source, .. }: Local) {
        if let Some(variable) = place.whole_local() {
            return self.push(quote!(Assign { variable: #variable, source: #source }), place.span);
        }
        let (root, (whole, part)) = (root(place), self.locate(place));
        self.push(quote!(store(#root, #whole, #part, #source)), place.span);
    }

    /// Records the subscripts of `place`, and returns pointers to its root and to itself.
    fn locate(&mut self, place: &Place) -> (TokenStream, TokenStream) {
        let root_length = usize::from(matches!(place.root, Root::Table { .. }));
        for (length, Local { number, .. }, is_captured) in place.indices().skip(root_length) {
            let (array, at) = (address(place, length), generated(place.span));
            self.push(quote_spanned!(at=> subscript(#array, #number, #is_captured)), place.span);
        }
        (address(place, root_length), address(place, place.path.len()))
    }

    fn push(&mut self, constructor: TokenStream, span: Span) {
        self.write(span, |at| quote_spanned!(at=> draft.push(&__thrustle::Step::#constructor)));
    }

    fn write(&mut self, span: Span, statement: impl FnOnce(Span) -> TokenStream) {
        let statement = statement(generated(span));
        self.statements.extend(quote!(#statement;));
    }
}

fn root(place: &Place) -> TokenStream {
    let root = match place.root {
        Root::Parameter(number) => quote!(Parameter(#number)),
        Root::Local(number) | Root::Mutable(number) | Root::Borrowed(number) => {
            quote!(Value(#number))
        }
        Root::Table { number: table, .. } => {
            let (_, Local { number, .. }, _) = place.indices().next().expect("a table is indexed");
            quote!(TableItem { table: #table, index: #number })
        }
    };
    quote_spanned!(generated(place.span)=> __thrustle::Root::#root)
}

/// A pointer into the sample, after the first `length` projections.
fn address(place: &Place, length: usize) -> TokenStream {
    let part = place.prefix(length, |index| quote_spanned!(generated(index.span)=> 0));
    quote_spanned!(generated(place.span)=> &raw const #part)
}
