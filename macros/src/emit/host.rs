//! Writes steps as the statements of a closure.

use super::{Facts, constant, witness};
use crate::runtime::{self, generated, variable};
use crate::step::{
    Aggregate, Conversion, Definition, Function, Local, Place, Projection, Range, Root, Step,
};
use proc_macro2::{Delimiter, Group, Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::{Lifetime, ReturnType, Type};

pub(super) fn closure(function: &Function, facts: &Facts, output: &ReturnType) -> TokenStream {
    let is_operator = may_be_operator(function);
    let mut writer =
        Writer { facts, is_operator, variables: Vec::new(), blocks: vec![TokenStream::new()] };
    function.steps.iter().for_each(|step| writer.step(step));
    let (Writer { variables, blocks, .. }, types) = (writer, &function.parameters);
    let here = Span::call_site();
    let names = (0..types.len()).map(|number| variable("parameter", number, here));
    quote_spanned!(generated(here)=> move |#(#names: #types),*| #output {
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
                let store = quote_spanned!(generated(source.span)=> #place = #source;);
                self.write(match in_range(place) {
                    Some(in_range) => quote_spanned!(at=> if #in_range { #store }),
                    None => store,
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
            Step::Return(value) => {
                self.write(quote_spanned!(generated(value.span)=> return #value;))
            }
            Step::Check(statement) => self.write(quote_spanned!(at=> if false { #statement })),
        }
    }

    fn define(&mut self, value: Local, definition: &Definition) {
        let at = generated(value.span);
        let mut expression = expression(value, definition);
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
    let or_zero = |place, read| match in_range(place) {
        Some(in_range) => quote_spanned!(at=> if #in_range { #read } else { __thrustle::zeroed() }),
        None => read,
    };
    match definition {
        Definition::Literal(literal) => runtime::operand(literal, span),
        Definition::Capture(_) => constant(value).into_token_stream(),
        Definition::Load(place) => or_zero(place, place.to_token_stream()),
        Definition::Len(place) if place.is_whole_table() => quote_spanned!(at=> #place.len()),
        Definition::Len(place) => {
            // Never evaluated: the length is in the type, whichever array the indices choose.
            let array =
                quote_spanned!(at=> if false { &raw const #place } else { ::core::ptr::null() });
            quote_spanned!(at=> __thrustle::array_len(#array))
        }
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
            quote_spanned!(at=> __thrustle::call(#helper, (#(#arguments,)*)))
        }
        Definition::Variable(source) => source.to_token_stream(),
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

/// The condition that each index of `place` is in range, if it has any. Raw pointers reach into
/// packed records, where references cannot.
fn in_range(place: &Place) -> Option<TokenStream> {
    let conditions = place.indices().map(|(length, index, _)| {
        let (array, at) = (place.prefix(length, ToTokens::to_token_stream), generated(place.span));
        match place.root {
            Root::Table(_) if length == 0 => {
                quote_spanned!(at=> __thrustle::has_item(&#array, #index))
            }
            _ => quote_spanned!(at=> __thrustle::has_index(&raw const #array, #index)),
        }
    });
    conditions.reduce(|earlier, next| quote_spanned!(generated(place.span)=> #earlier && #next))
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
