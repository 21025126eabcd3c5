//! Calls of helpers, and the tables and variables that are lent to them.

use super::{Kind, Lowered, Lowering, Value, refuse, unwrapped};
use crate::step::{Argument, Definition, Local, Place, Root};
use proc_macro2::Span;
use quote::quote;
use syn::spanned::Spanned;
use syn::{Expr, ExprUnary, Pat, PatIdent, PatType, Path, UnOp};

impl Lowering<'_> {
    /// A helper borrows only whole variables. So a part of one is copied to a variable of its own,
    /// and back after the call.
    pub(super) fn helper(
        &mut self,
        path: &Path,
        written: Vec<&Expr>,
        span: Span,
    ) -> Lowered<Local> {
        if matches!(self.kind, Kind::Helper(own) if path.is_ident(own)) {
            return refuse(path, "a `#[device]` function cannot call itself: use a loop");
        }
        if let Some(generic) = path.segments.iter().find(|segment| !segment.arguments.is_none()) {
            let message = "a generic function cannot be a `#[thrustle::device]` helper: if it uses \
                           no parameter, put the call in `const { .. }`";
            return refuse(&generic.arguments, message);
        }
        let (mut arguments, mut lent) = (Vec::new(), Vec::new());
        for argument in written {
            match (self.table_named(argument), self.lent(argument)) {
                (Some(_), _) => arguments.push(self.table_argument(argument)?),
                (None, Some(it)) => {
                    lent.push((arguments.len() + lent.len(), it.span(), self.lent_place(it)?))
                }
                (None, None) => arguments.push(Argument::Value(self.operand(argument)?)),
            }
        }
        if lent.len() > 1 {
            // rustc refuses two borrows that may overlap, of which one's writes would be lost.
            let places = lent.iter().flat_map(|(.., value)| value.places());
            self.check(quote!(let _borrows = (#(&mut #places),*);));
        }
        // Parts are copied last, since another argument may still change them.
        let mut copies = Vec::new();
        for (position, span, value) in lent {
            let variable = match value {
                Value::Place(whole) if whole.path.is_empty() => whole,
                part => {
                    let source = self.local(part.clone())?;
                    let copy = self.define(Definition::Variable(source), span)?;
                    copies.push((part, copy));
                    copy.into()
                }
            };
            arguments.insert(position, Argument::Variable(variable));
        }
        self.helpers.push(path.clone());
        let result = self.define(Definition::Call(self.helpers.len() - 1, arguments), span)?;
        copies.into_iter().try_for_each(|(part, copy)| self.store(part, copy.into()))?;
        Ok(result)
    }

    /// Whether a helper can write through this argument.
    pub(super) fn may_write(&self, argument: &Expr) -> bool {
        self.table_named(argument).is_some_and(Root::is_writable) || self.lent(argument).is_some()
    }

    /// Binds the name of a `&mut` parameter to the caller's variable.
    pub(super) fn bind_borrowed(&mut self, number: usize, parameter: &PatType) -> Lowered<()> {
        let Pat::Ident(PatIdent {
            ident: name, mutability: None, by_ref: None, subpat: None, ..
        }) = &*parameter.pat
        else {
            return refuse(&parameter.pat, "a `&mut` parameter has a plain name, without `mut`");
        };
        let local = self.define(Definition::Borrowed(number), name.span())?;
        let whole = Value::Place(Place::new(Root::Borrowed(local.number), name.span()));
        let value = self.ascribe(whole, &parameter.ty)?;
        self.bind_reference(name, value);
        Ok(())
    }

    /// What `argument` lends: the `x` of `&mut x`, or a `&mut` parameter that is passed on.
    fn lent<'e>(&self, argument: &'e Expr) -> Option<&'e Expr> {
        match unwrapped(argument) {
            Expr::Reference(to) if to.mutability.is_some() => Some(&to.expr),
            other => self.is_borrowed_name(other).then_some(other),
        }
    }

    fn lent_place(&mut self, lent: &Expr) -> Lowered<Value> {
        self.is_imperative = true;
        if let Expr::Block(copy) = lent {
            return refuse(copy, "only a variable can be lent with `&mut`: drop these braces");
        }
        let place = self.locate(lent)?;
        self.map_leaves(place, &|_, leaf| match leaf {
            Value::Place(Place { root: Root::Mutable(_) | Root::Borrowed(_), .. }) => Ok(leaf),
            Value::Place(Place { root: Root::Table { .. }, .. }) => refuse(
                lent,
                "threads share a table, so there is no `&mut` to its items: pass the table and an index",
            ),
            _ => refuse(lent, "only a variable can be lent with `&mut`: declare one with `let mut`"),
        })
    }

    fn table_named(&self, argument: &Expr) -> Option<Root> {
        match self.value_named(without_references(argument))? {
            Value::Place(place) if place.is_whole_table() => Some(place.root),
            _ => None,
        }
    }

    fn table_argument(&mut self, argument: &Expr) -> Lowered<Argument> {
        match self.locate(without_references(argument))? {
            Value::Place(Place { root: Root::Table { number, .. }, span, .. }) => {
                Ok(Argument::Table(number, span))
            }
            _ => unreachable!("`table_named` has found a table"),
        }
    }
}

/// A table may be passed as `name`, `&name`, `&mut name` or `&mut *name`.
fn without_references(argument: &Expr) -> &Expr {
    match unwrapped(argument) {
        Expr::Reference(to) => without_references(&to.expr),
        Expr::Unary(ExprUnary { op: UnOp::Deref(_), expr, .. }) => without_references(expr),
        other => other,
    }
}
