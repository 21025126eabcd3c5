//! Writes steps as the statements of a closure.
//!
//! Where a requirement is not met, it records the failure in its thread and returns: zero bits from
//! a `device_fn!`, and `None` from a helper, whose result is otherwise wrapped in `Some`.

use super::{Facts, constant, site, table_type, witness};
use crate::runtime::{self, generated, variable};
use crate::step::{
    Aggregate, Argument, Conversion, Definition, Function, Local, Place, Projection, Range,
    Requirement, Root, Step,
};
use proc_macro2::{Delimiter, Group, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Lifetime, Type};

pub(super) fn closure(function: &Function, facts: &Facts, output: TokenStream) -> TokenStream {
    let is_operator = may_be_operator(function);
    let (variables, blocks) = (Vec::new(), vec![TokenStream::new()]);
    let mut writer = Writer { function, facts, is_operator, variables, blocks };
    function.steps.iter().for_each(|step| writer.step(step));
    let (Writer { variables, blocks, .. }, types) = (writer, &function.parameters);
    let here = Span::call_site();
    let names = (0..types.len()).map(|number| variable("parameter", number, here));
    let tables = function.tables.iter().enumerate().filter(|(_, table)| table.item.is_some());
    let tables = tables.map(|(number, table)| {
        let (name, written) = (variable("items", number, here), table_type(table, &quote!('_)));
        quote!(#name: #written)
    });
    quote_spanned!(generated(here)=> move |#(#names: #types,)* #(#tables),*| #output {
        #(let mut #variables;)*
        #(#blocks)*
    })
}

/// An operator's result is its next operand, so a predicted branch is the cheapest way to fix a NaN
/// in it. Elsewhere a select is, as it lets the caller's loop be vectorised.
fn may_be_operator(function: &Function) -> bool {
    let spelling = |written: &Type| written.to_token_stream().to_string();
    matches!(&function.parameters[..], [first, second] if spelling(first) == spelling(second))
}

struct Writer<'a> {
    function: &'a Function,
    facts: &'a Facts,
    is_operator: bool,
    /// Declared up front, since a branch's result is defined inside it.
    variables: Vec<Local>,
    /// The statements in each open block, outermost first.
    blocks: Vec<TokenStream>,
}

impl Writer<'_> {
    fn step(&mut self, step: &Step) {
        let at = generated(Span::call_site());
        match step {
            Step::Define(value, definition) => self.define(*value, definition),
            Step::Store(place, source) => {
                let at = generated(source.span);
                self.write(match place.shared_part() {
                    Some(part) => quote_spanned!(at=> #part.write(#source);),
                    None => quote_spanned!(at=> #place = #source;),
                });
            }
            Step::If(condition) => {
                self.open(quote_spanned!(generated(condition.span)=> if #condition))
            }
            Step::Else => {
                self.close();
                self.open(quote_spanned!(at=> else));
            }
            Step::Loop(depth) => {
                let label = label(*depth);
                self.open(quote_spanned!(at=> #label: loop));
            }
            Step::For(depth, counter, range) => {
                let (label, range) = (label(*depth), iterator(*range));
                self.open(quote_spanned!(at=> #label: for #counter in #range));
            }
            Step::End => self.close(),
            Step::Break(depth) => {
                let label = label(*depth);
                self.write(quote_spanned!(at=> break #label;));
            }
            Step::Continue(depth) => {
                let label = label(*depth);
                self.write(quote_spanned!(at=> continue #label;));
            }
            Step::Return(value) if self.function.name.is_some() => {
                let some = quote_spanned!(generated(value.span)=> ::core::option::Option::Some);
                self.write(quote_spanned!(generated(value.span)=> return #some(#value);))
            }
            Step::Return(value) => {
                self.write(quote_spanned!(generated(value.span)=> return #value;))
            }
            Step::Require(requirement) => {
                let (fails, leave) = (fails(requirement, &site(self.function)), self.leave());
                self.write(quote_spanned!(at=> if #fails { #leave }));
            }
            Step::Check(statement) => self.write(quote_spanned!(at=> if false { #statement })),
        }
    }

    /// The statement that ends a function which has failed.
    fn leave(&self) -> TokenStream {
        let at = generated(Span::call_site());
        match self.function.name {
            Some(_) => quote_spanned!(at=> return ::core::option::Option::None;),
            None => quote_spanned!(at=> return __thrustle::zeroed();),
        }
    }

    fn define(&mut self, value: Local, definition: &Definition) {
        let at = generated(value.span);
        let mut expression = expression(value, definition);
        if let Definition::Call(..) = definition {
            let leave = self.leave();
            expression = quote_spanned!(at=> match #expression {
                ::core::option::Option::Some(result) => result,
                ::core::option::Option::None => { #leave }
            });
        }
        if self.facts.needs_witness(value, definition) {
            let witness = witness(value);
            expression = quote_spanned!(at=> #witness.pass(#expression));
        }
        if let Definition::Variable(_) = definition {
            self.variables.push(value);
            return self.write(quote_spanned!(at=> #value = #expression;));
        }
        self.write(quote_spanned!(at=> let #value = #expression;));
        if self.facts.is_revealed_nan[value.number] {
            let canonical = match definition {
                Definition::Convert(..) => {
                    quote_spanned!(at=> __thrustle::Convertible::settled(#value))
                }
                // A branch would keep the minima of a box from being one vector's.
                Definition::Apply(operator, _) if matches!(operator.method, "min" | "max") => {
                    runtime::canonical(&value, value.span)
                }
                _ if self.is_operator => {
                    quote_spanned!(at=> __thrustle::Primitive::canonical_by_branch(#value))
                }
                _ => runtime::canonical(&value, value.span),
            };
            self.write(quote_spanned!(at=> let #value = #canonical;));
        }
    }

    fn write(&mut self, tokens: TokenStream) {
        self.blocks.last_mut().expect("the closure's own block stays open").extend(tokens);
    }

    fn open(&mut self, head: TokenStream) {
        self.write(head);
        self.blocks.push(TokenStream::new());
    }

    fn close(&mut self) {
        let mut block = Group::new(Delimiter::Brace, self.blocks.pop().expect("a block is open"));
        block.set_span(generated(Span::call_site()));
        self.write(block.into_token_stream());
    }
}

fn expression(value: Local, definition: &Definition) -> TokenStream {
    let (span, at) = (value.span, generated(value.span));
    match definition {
        Definition::Literal(literal) => runtime::operand(literal, span),
        Definition::Capture(_) => constant(value).into_token_stream(),
        Definition::Load(place) => place.to_token_stream(),
        Definition::Len(place) => len(place, at),
        Definition::Apply(operator, operands) => runtime::call(*operator, operands, span),
        Definition::Cast(source, target) => quote_spanned!(at=> #source as #target),
        Definition::Convert(conversion, source, target) => {
            let target = target.as_ref().map_or(quote_spanned!(at=> _), ToTokens::to_token_stream);
            match conversion {
                Conversion::From => quote_spanned!(at=> __thrustle::convert::<#target, _>(#source)),
                Conversion::FromBits => {
                    quote_spanned!(at=> __thrustle::from_bits::<#target>(#source))
                }
                Conversion::ToBits => quote_spanned!(at=> __thrustle::to_bits(#source)),
                Conversion::FromF32 => {
                    quote_spanned!(at=> __thrustle::from_f32::<#target>(#source))
                }
                Conversion::ToF32 => quote_spanned!(at=> __thrustle::to_f32(#source)),
            }
        }
        Definition::Build(aggregate, parts) => build(aggregate, parts, at),
        Definition::Repeat(item, len) => quote_spanned!(at=> [#item; #len]),
        Definition::Call(helper, arguments) => {
            let helper = variable("helper", *helper, span);
            let arguments = arguments.iter().map(argument);
            quote_spanned!(at=> __thrustle::call(#helper, (#(#arguments,)*)))
        }
        Definition::Atomic { method, part, operands, ordering } => {
            let part = part.shared_part();
            quote_spanned!(at=> #part.#method(#(#operands,)* __thrustle::Ordering::#ordering))
        }
        Definition::Borrowed(number) => variable("parameter", *number, span).into_token_stream(),
        Definition::Variable(source) => source.to_token_stream(),
    }
}

fn argument(argument: &Argument) -> TokenStream {
    match argument {
        Argument::Value(value) => value.to_token_stream(),
        Argument::Variable(lent) => {
            quote_spanned!(generated(lent.span)=> __thrustle::lend(&mut #lent))
        }
        &Argument::Table(number, span) => {
            let items = variable("items", number, span);
            quote_spanned!(generated(span)=> __thrustle::pass_table(#items))
        }
    }
}

fn build(aggregate: &Aggregate, parts: &[(Projection, Local)], at: Span) -> TokenStream {
    let parts = parts.iter().map(|(projection, part)| match (aggregate, projection) {
        (Aggregate::Struct { .. }, Projection::Field(member)) => {
            quote_spanned!(at=> #member: #part)
        }
        _ => part.to_token_stream(),
    });
    match aggregate {
        Aggregate::Tuple => quote_spanned!(at=> (#(#parts,)*)),
        Aggregate::Array => quote_spanned!(at=> [#(#parts),*]),
        Aggregate::Struct { name, base } => {
            let base = base.iter();
            quote_spanned!(at=> #name { #(#parts,)* #(..#base)* })
        }
    }
}

/// Of an array or a table. Raw pointers reach into packed records, where references cannot.
fn len(place: &Place, at: Span) -> TokenStream {
    match (place.root, place.shared_part()) {
        (_, Some(part)) => quote_spanned!(at=> #part.array_len()),
        (Root::Table { number, .. }, _) if place.is_whole_table() => {
            let items = variable("items", number, place.span);
            quote_spanned!(at=> #items.len())
        }
        _ => quote_spanned!(at=> __thrustle::array_len(&raw const #place)),
    }
}

/// The condition that `requirement` is not met. Evaluating it records the failure.
fn fails(requirement: &Requirement, site: &TokenStream) -> TokenStream {
    let call = |name, span, arguments| {
        let function = runtime::item(name, span);
        quote_spanned!(generated(span)=> #function(#arguments, #site))
    };
    match *requirement {
        Requirement::InRange { ref array, index, .. } => {
            let len = len(array, generated(array.span));
            call("index_fails", array.span, quote!(#index, #len))
        }
        Requirement::Divisor(divisor) => call("divisor_fails", divisor.span, quote!(#divisor)),
        Requirement::Logarithm(number) => call("logarithm_fails", number.span, quote!(#number)),
        Requirement::CapturedQuotient(flag) => call("quotient_fails", flag.span, quote!(#flag)),
        Requirement::Assertion(condition, number) => {
            call("assertion_fails", condition.span, quote!(#condition, #number))
        }
        Requirement::NoEarlierFailure => {
            quote_spanned!(generated(Span::call_site())=> __thrustle::has_failed())
        }
    }
}

fn iterator(Range { start, end, is_inclusive, is_reversed }: Range) -> TokenStream {
    let at = generated(start.span);
    let dots = if is_inclusive { quote_spanned!(at=> ..=) } else { quote_spanned!(at=> ..) };
    let range = quote_spanned!(at=> __thrustle::bound(#start) #dots #end);
    if is_reversed { quote_spanned!(at=> ::core::iter::Iterator::rev(#range)) } else { range }
}

fn label(depth: usize) -> Lifetime {
    Lifetime::new(&format!("'loop{depth}"), generated(Span::call_site()))
}
