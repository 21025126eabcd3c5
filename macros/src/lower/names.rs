//! Patterns, the names that they bind, and scopes.

use super::fixed::DivisionFlag;
use super::search::{self, bound_names};
use super::{Lowered, Lowering, Value, refuse, unwrapped, unwrapped_type};
use crate::runtime::{self, generated};
use crate::step::{Projection, Root, Step};
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprPath, Member, Pat, PatIdent, Type};

pub(super) struct Binding {
    name: Ident,
    /// `None` if it uses no parameter, and so is a plain variable of the prologue.
    value: Option<Value>,
    /// That of a variable of the prologue.
    flag: DivisionFlag,
    /// Whether it names a `&mut` parameter.
    is_reference: bool,
}

impl Lowering<'_> {
    pub(super) fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        let (outer_bindings, outer) = (self.bindings.len(), std::mem::take(&mut self.prologue));
        let lowered = lower(self);
        self.bindings.truncate(outer_bindings);
        let inner = std::mem::replace(&mut self.prologue, outer);
        self.prologue.extend(quote!({ #inner }));
        lowered
    }

    pub(super) fn bind(&mut self, pattern: &Pat, value: Value) -> Lowered<()> {
        let at = generated(pattern.span());
        match pattern {
            Pat::Wild(_) => Ok(()),
            Pat::Paren(inner) => self.bind(&inner.pat, value),
            Pat::Reference(inner) => self.bind(&inner.pat, value),
            Pat::Type(typed) => {
                let value = self.ascribe(value, &typed.ty)?;
                self.bind(&typed.pat, value)
            }
            Pat::Ident(PatIdent { by_ref: Some(_), mutability: Some(keyword), .. }) => {
                refuse(keyword, "`device_fn!` has no `ref mut`: assign to the variable itself")
            }
            Pat::Ident(PatIdent { ident: name, mutability, subpat: None, .. }) => {
                let value = match mutability {
                    Some(_) => self.variables(value, Root::Mutable)?,
                    // Defined once, a literal has one type in all its uses.
                    None if self.assigned.is_some() => {
                        self.map_leaves(value, &|this, leaf| match leaf {
                            Value::Literal(..) => this.local(leaf).map(Value::from),
                            _ => Ok(leaf),
                        })?
                    }
                    None => value,
                };
                self.bind_name(name, value);
                Ok(())
            }
            Pat::Tuple(tuple) => {
                tuple.elems.iter().try_for_each(refuse_rest)?;
                let items = self.items(value, tuple.elems.len())?;
                tuple.elems.iter().zip(items).try_for_each(|(item, value)| self.bind(item, value))
            }
            Pat::Slice(array) => {
                let blanks = array.elems.iter().map(|_| quote!(_));
                let items = (0..).map(|position| Projection::array_item(position, at));
                self.bind_parts(quote_spanned!(at=> [#(#blanks),*]), items.zip(&array.elems), value)
            }
            Pat::TupleStruct(record) => {
                let (name, blanks) = (&record.path, record.elems.iter().map(|_| quote!(_)));
                let fields = (0..).map(|position| Projection::tuple_field(position, at));
                self.bind_parts(
                    quote_spanned!(at=> #name(#(#blanks),*)),
                    fields.zip(&record.elems),
                    value,
                )
            }
            Pat::Struct(record) => {
                let (name, rest) = (&record.path, &record.rest);
                let members: Vec<&Member> =
                    record.fields.iter().map(|field| &field.member).collect();
                let fields = record
                    .fields
                    .iter()
                    .map(|field| (Projection::Field(field.member.clone()), &*field.pat));
                self.bind_parts(
                    quote_spanned!(at=> #name { #(#members: _,)* #rest }),
                    fields,
                    value,
                )
            }
            _ => refuse(
                pattern,
                "here, a pattern is a name, `_`, or a tuple, array or struct of those",
            ),
        }
    }

    /// `shape` is the pattern with `_` for each part.
    fn bind_parts<'p>(
        &mut self,
        shape: TokenStream,
        parts: impl Iterator<Item = (Projection, &'p Pat)>,
        whole: Value,
    ) -> Lowered<()> {
        let whole = self.place(whole)?;
        self.check(quote!(let #shape = #whole;));
        for (projection, pattern) in parts {
            refuse_rest(pattern)?;
            let part = self.project(Value::Place(whole.clone()), projection)?;
            self.bind(pattern, part)?;
        }
        Ok(())
    }

    pub(super) fn bind_name(&mut self, name: &Ident, value: Value) {
        let marker = marker(self.bindings.len(), name);
        self.prologue.extend(quote!(let #name = #marker;));
        self.bindings.push(Binding {
            name: name.clone(),
            value: Some(value),
            flag: None,
            is_reference: false,
        });
    }

    pub(super) fn bind_reference(&mut self, name: &Ident, value: Value) {
        self.bind_name(name, value);
        self.bindings.last_mut().expect("it was just bound").is_reference = true;
    }

    /// Notes the names of a `let` that went to the prologue.
    pub(super) fn bind_fixed(&mut self, pattern: &Pat, flag: DivisionFlag) {
        let names = bound_names(pattern).into_iter().map(|bound| bound.ident.clone());
        self.bindings.extend(names.map(|name| Binding {
            name,
            value: None,
            flag,
            is_reference: false,
        }));
    }

    /// The division flags of the prologue's variables that `expression` names.
    pub(super) fn flags_in(&self, expression: &Expr) -> Vec<usize> {
        let flag_of = |name: &Ident| self.bindings.iter().rfind(|it| it.name == *name)?.flag;
        let is_named =
            |&flag: &usize| search::is_dependent(expression, &|name| flag_of(name) == Some(flag));
        (0..self.division_flags).filter(is_named).collect()
    }

    /// The prologue would run such a call whether or not its branch is taken. So what it changes must
    /// be a variable.
    pub(super) fn note_lending_in_branch(&mut self, fixed: &Expr) {
        let count = |is_wanted: fn(&&Step) -> bool| self.steps.iter().filter(is_wanted).count();
        let is_own = |name: &Ident| self.bindings.iter().any(|binding| binding.name == *name);
        self.is_imperative |= search::lent_names(fixed).iter().any(is_own)
            && count(|step| matches!(step, Step::If(_))) > count(|step| matches!(step, Step::End));
    }

    pub(super) fn declares_variable(&self, pattern: &Pat) -> bool {
        let is_assigned = |name| self.assigned.iter().flatten().any(|assigned| assigned == name);
        bound_names(pattern)
            .iter()
            .any(|bound| bound.mutability.is_some() && is_assigned(&bound.ident))
    }

    /// Has rustc check the type. What is written as a tuple is taken apart, so that it compares.
    pub(super) fn ascribe(&mut self, value: Value, written: &Type) -> Lowered<Value> {
        match unwrapped_type(written) {
            Type::Infer(_) => Ok(value),
            Type::Reference(reference) => self.ascribe(value, &reference.elem),
            Type::Tuple(tuple) if !tuple.elems.is_empty() => {
                let items = self.items(value, tuple.elems.len())?.into_iter().zip(&tuple.elems);
                let items = items.map(|(item, written)| self.ascribe(item, written));
                Value::tuple(items.collect::<Lowered<_>>()?, tuple.paren_token.span.join())
            }
            written => {
                let place = self.place(value)?;
                self.check(quote!(let _: #written = #place;));
                Ok(Value::Place(place))
            }
        }
    }

    /// The value of a name that is no variable of the prologue.
    pub(super) fn named(&mut self, path: &ExprPath) -> Option<Value> {
        let name = path.path.get_ident()?;
        let (index, value) = self.find(name)?;
        let (value, marker) = (value.clone().at(name.span()), marker(index, name));
        self.prologue.extend(quote!(let #marker = #name;));
        Some(value)
    }

    /// The innermost binding of `expression`, if that is a name.
    fn binding(&self, expression: &Expr) -> Option<&Binding> {
        let Expr::Path(path) = unwrapped(expression) else { return None };
        let name = path.path.get_ident()?;
        self.bindings.iter().rfind(|binding| binding.name == *name)
    }

    pub(super) fn is_bound(&self, expression: &Expr) -> bool {
        self.binding(expression).is_some()
    }

    pub(super) fn is_borrowed_name(&self, expression: &Expr) -> bool {
        self.binding(expression).is_some_and(|binding| binding.is_reference)
    }

    /// Unlike [`named`](Self::named), this does not count as a use.
    pub(super) fn value_named(&self, expression: &Expr) -> Option<&Value> {
        self.binding(expression)?.value.as_ref()
    }

    fn find(&self, name: &Ident) -> Option<(usize, &Value)> {
        let index = self.bindings.iter().rposition(|binding| binding.name == *name)?;
        Some((index, self.bindings[index].value.as_ref()?))
    }

    /// Whether `expression` uses a parameter, a table or a variable, or jumps out of itself.
    pub(super) fn is_dependent(&self, expression: &Expr) -> bool {
        search::is_dependent(expression, &|name| self.find(name).is_some())
    }
}

fn refuse_rest(pattern: &Pat) -> Lowered<()> {
    match pattern {
        Pat::Rest(dots) => {
            refuse(dots, "`device_fn!` cannot count what `..` skips: write `_` for each")
        }
        _ => Ok(()),
    }
}

/// A macro compares names by spelling, blind to hygiene. So the prologue binds each name to a
/// type of its own and matches on it at each use: where rustc resolves a name otherwise, the
/// build fails. Unused names get their usual warning, too.
fn marker(index: usize, name: &Ident) -> TokenStream {
    let marker = runtime::item("Name", name.span());
    quote!(#marker::<#index>)
}
