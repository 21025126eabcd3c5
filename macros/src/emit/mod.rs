//! Writes a lowered function out twice: as Rust for the host, and as data for the device.
//!
//! A macro knows no types. Where the device needs one, the host closure passes the value through a
//! witness, a variable of no size whose type rustc infers, and the data is made from that witness.

mod device;
mod host;

use crate::runtime::{self, generated, variable};
use crate::step::{Definition, Function, Local, Requirement, Step, Table};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;

pub(crate) struct Emitted {
    /// Statements that both sides draw on.
    pub(crate) setup: TokenStream,
    /// The closure.
    pub(crate) host: TokenStream,
    /// An expression for the `Draft`. It must come after the closure, where types are inferred.
    pub(crate) device: TokenStream,
}

/// What both sides need to know about each local.
struct Facts {
    is_revealed_nan: Vec<bool>,
    /// Whether the device needs the offset of a part of it.
    has_parts: Vec<bool>,
}

/// `is_revealed_nan` says which locals to make canonical, and `output` is the closure's `-> T`, if any.
pub(crate) fn function(
    function: &Function,
    is_revealed_nan: Vec<bool>,
    output: TokenStream,
) -> Emitted {
    let facts = Facts { is_revealed_nan, has_parts: has_parts(function) };
    Emitted {
        setup: setup(function, &facts),
        host: host::closure(function, &facts, output),
        device: device::draft(function, &facts),
    }
}

fn has_parts(function: &Function) -> Vec<bool> {
    let mut has_parts = vec![false; function.locals];
    for step in &function.steps {
        let whole = match step {
            Step::Define(value, Definition::Build(..)) => Some(value.number),
            Step::Define(_, Definition::Len(place))
            | Step::Require(Requirement::InRange { array: place, .. }) => place.root.local(),
            Step::Define(_, Definition::Load(place)) | Step::Store(place, _) => {
                place.root.local().filter(|_| !place.path.is_empty())
            }
            _ => None,
        };
        whole.into_iter().for_each(|number| has_parts[number] = true);
    }
    has_parts
}

impl Facts {
    fn needs_witness(&self, value: Local, definition: &Definition) -> bool {
        match definition {
            Definition::Borrowed(_) => false,
            Definition::Apply(operator, _) if operator.variant.is_none() => true,
            Definition::Literal(_) | Definition::Convert(..) | Definition::Repeat(..) => true,
            _ => self.has_parts[value.number],
        }
    }
}

/// The type by which a helper's host code takes a table.
pub(crate) fn table_type(table: &Table, lifetime: &TokenStream) -> TokenStream {
    let (at, item) = (generated(table.name.span()), &table.item);
    match table.is_mut {
        true => quote_spanned!(at=> __thrustle::MutTable<#lifetime, #item>),
        false => quote_spanned!(at=> &#lifetime [#item]),
    }
}

fn witness(value: Local) -> Ident {
    variable("witness", value.number, value.span)
}

fn constant(value: Local) -> Ident {
    variable("constant", value.number, value.span)
}

/// An expression for the function's `&'static Site`.
fn site(function: &Function) -> TokenStream {
    let at = function.name.as_ref().map_or(Span::call_site(), Ident::span);
    let (location, assertions) =
        (quote_spanned!(at=> ::core::panic::Location::caller()), &function.assertions);
    quote_spanned!(generated(Span::call_site())=> const {
        &__thrustle::Site { location: #location, assertions: &[#(#assertions),*] }
    })
}

fn setup(function: &Function, facts: &Facts) -> TokenStream {
    let mut setup = TokenStream::new();
    let listed = function.tables.iter().enumerate().filter(|(_, table)| table.item.is_none());
    for (number, Table { name, is_mut, .. }) in listed {
        let [table, items] = ["table", "items"].map(|prefix| variable(prefix, number, name.span()));
        // A method call, so that a reference is reborrowed and the function can outlive its name.
        let borrow = match is_mut {
            true => quote_spanned!(generated(name.span())=> mut_table(#name.__reborrow_mut())),
            false => quote_spanned!(generated(name.span())=> table(#name.__reborrow())),
        };
        setup.extend(quote_spanned!(generated(name.span())=>
            let #table = {
                use __thrustle::Reborrow as _;
                __thrustle::#borrow
            };
            let #items = #table.on_host();
        ));
    }
    for (number, path) in function.helpers.iter().enumerate() {
        let (helper, callee) =
            (variable("helper", number, Span::call_site()), runtime::callee(path));
        setup.extend(quote_spanned!(generated(Span::call_site())=> let #helper = #callee;));
    }
    setup.extend(function.prologue.clone());
    for step in &function.steps {
        let &Step::Define(value, ref definition) = step else { continue };
        let at = generated(value.span);
        if let Definition::Capture(source) = definition {
            let (constant, source) = (constant(value), runtime::operand(source, value.span));
            setup.extend(quote_spanned!(at=> let #constant = #source;));
        }
        if facts.needs_witness(value, definition) {
            let witness = witness(value);
            setup.extend(quote_spanned!(at=> let #witness = __thrustle::Witness::NEW;));
        }
    }
    setup
}
