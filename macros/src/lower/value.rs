//! What an expression stands for. References exist only in the source, and a tuple is built only
//! where it is needed whole.

use super::fixed::{DivisionFlag, division_flag};
use super::{Lowered, Lowering, refuse, refuse_at};
use crate::limits;
use crate::runtime::generated;
use crate::step::{Aggregate, Definition, Local, Place, Projection, Requirement, Root, Step};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Index, Member};

#[derive(Clone)]
pub(super) enum Value {
    /// Not read until it is needed whole, as only a part of it may be.
    Place(Place),
    Literal(TokenStream, Span),
    /// What the prologue evaluated, or a part of that.
    Fixed(TokenStream, Span, DivisionFlag),
    Tuple(Vec<Value>, Span),
    /// What a statement yields.
    Nothing(Span),
}

impl From<Local> for Value {
    fn from(local: Local) -> Self {
        Self::Place(local.into())
    }
}

impl Value {
    pub(super) fn tuple(items: Vec<Value>, span: Span) -> Lowered<Self> {
        let tuple = Self::Tuple(items, span);
        limits::TUPLE_SCALARS.check(tuple.leaves(), span)?;
        Ok(tuple)
    }

    fn leaves(&self) -> usize {
        match self {
            Self::Tuple(items, _) => items.iter().map(Self::leaves).sum(),
            _ => 1,
        }
    }

    pub(super) fn places(&self) -> Vec<&Place> {
        match self {
            Self::Place(place) => vec![place],
            Self::Tuple(items, _) => items.iter().flat_map(Self::places).collect(),
            _ => Vec::new(),
        }
    }

    /// The same value, with errors about it reported at `span`.
    pub(super) fn at(mut self, span: Span) -> Self {
        match &mut self {
            Self::Place(Place { span: own, .. })
            | Self::Literal(_, own)
            | Self::Fixed(_, own, _)
            | Self::Tuple(_, own)
            | Self::Nothing(own) => *own = span,
        }
        self
    }
}

impl Lowering<'_> {
    /// Reads or builds the whole of `value`.
    pub(super) fn local(&mut self, value: Value) -> Lowered<Local> {
        let (definition, span) = match value {
            Value::Place(Place { root: Root::Local(number), ref path, span })
                if path.is_empty() =>
            {
                return Ok(Local { number, span });
            }
            Value::Place(place) if place.is_whole_table() => {
                return refuse_at(place.span, "a table is no value: index it, or take its `len()`");
            }
            Value::Place(place @ Place { span, .. }) => (Definition::Load(place), span),
            Value::Literal(tokens, span) => (Definition::Literal(tokens), span),
            Value::Fixed(tokens, span, flag) => {
                if let Some(flag) = flag {
                    let flag = Definition::Capture(division_flag(flag).into_token_stream());
                    let flag = self.define(flag, span)?;
                    self.require(Requirement::CapturedQuotient(flag));
                }
                (Definition::Capture(tokens), span)
            }
            Value::Tuple(items, span) => {
                let parts = items.into_iter().enumerate().map(|(position, item)| {
                    Ok((Projection::tuple_field(position, span), self.local(item)?))
                });
                (Definition::Build(Aggregate::Tuple, parts.collect::<Lowered<_>>()?), span)
            }
            Value::Nothing(span) => {
                return refuse_at(span, "a value is needed here, and this has none");
            }
        };
        self.define(definition, span)
    }

    pub(super) fn place(&mut self, value: Value) -> Lowered<Place> {
        match value {
            Value::Place(place) => Ok(place),
            other => self.local(other).map(Place::from),
        }
    }

    pub(super) fn project(&mut self, whole: Value, projection: Projection) -> Lowered<Value> {
        let mut place = self.place(whole)?;
        if place.is_whole_table() && !matches!(projection, Projection::Index { .. }) {
            return refuse_at(place.span, "a table is no value: index it, or take its `len()`");
        }
        place.path.push(projection);
        Ok(Value::Place(place))
    }

    pub(super) fn field(&mut self, whole: Value, member: &Member) -> Lowered<Value> {
        let part = match (whole, member) {
            (Value::Fixed(whole, span, flag), _) => {
                Value::Fixed(quote!(#whole.#member), span, flag)
            }
            (Value::Tuple(mut items, _), Member::Unnamed(Index { index, .. }))
                if (*index as usize) < items.len() =>
            {
                items.swap_remove(*index as usize)
            }
            (Value::Tuple(..), _) => return refuse(member, "this tuple has no such field"),
            (whole, _) => self.project(whole, Projection::Field(member.clone()))?,
        };
        Ok(part.at(syn::spanned::Spanned::span(member)))
    }

    /// Takes apart a value that must be a tuple of `len` items.
    pub(super) fn items(&mut self, tuple: Value, len: usize) -> Lowered<Vec<Value>> {
        match tuple {
            Value::Tuple(items, _) if items.len() == len => Ok(items),
            Value::Tuple(_, span) => refuse_at(span, &format!("expected a tuple of {len} items")),
            Value::Fixed(whole, span, flag) => Ok(self.split_fixed(&whole, len, span, flag)),
            other => {
                let whole @ Place { span, .. } = self.place(other)?;
                let blanks = (0..len).map(|_| quote!(_));
                self.check(quote_spanned!(generated(span)=> let (#(#blanks,)*) = #whole;));
                let fields = (0..len).map(|position| Projection::tuple_field(position, span));
                fields.map(|field| self.project(Value::Place(whole.clone()), field)).collect()
            }
        }
    }

    /// Pairs up the leaves of two values of one shape, in order.
    pub(super) fn zip(&mut self, left: Value, right: Value) -> Lowered<Vec<(Value, Value)>> {
        let len = match (&left, &right) {
            (Value::Tuple(items, _), _) | (_, Value::Tuple(items, _)) => items.len(),
            _ => return Ok(vec![(left, right)]),
        };
        let mut pairs = Vec::new();
        for (left, right) in self.items(left, len)?.into_iter().zip(self.items(right, len)?) {
            pairs.extend(self.zip(left, right)?);
        }
        Ok(pairs)
    }

    /// Replaces each value in a tuple that is no tuple itself, or else the one value.
    pub(super) fn map_leaves(
        &mut self,
        value: Value,
        replace: &impl Fn(&mut Self, Value) -> Lowered<Value>,
    ) -> Lowered<Value> {
        match value {
            Value::Tuple(items, span) => {
                let items = items.into_iter().map(|item| self.map_leaves(item, replace));
                Ok(Value::Tuple(items.collect::<Lowered<_>>()?, span))
            }
            Value::Nothing(_) => Ok(value),
            leaf => replace(self, leaf),
        }
    }

    /// Copies each leaf of `value` into a variable of its own.
    pub(super) fn variables(&mut self, value: Value, root: fn(usize) -> Root) -> Lowered<Value> {
        self.map_leaves(value, &|this, leaf| {
            let source = this.local(leaf)?;
            let variable = this.define(Definition::Variable(source), source.span)?;
            Ok(Value::Place(Place::new(root(variable.number), variable.span)))
        })
    }

    /// `target` is made of variables or their parts, and of `Nothing` for what is dropped.
    pub(super) fn store(&mut self, target: Value, source: Value) -> Lowered<()> {
        match target {
            Value::Tuple(targets, _) => {
                let sources = self.items(source, targets.len())?;
                targets.into_iter().zip(sources).try_for_each(|(to, from)| self.store(to, from))
            }
            Value::Place(place) => {
                let source = self.local(source)?;
                self.steps.push(Step::Store(place, source));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    pub(super) fn check(&mut self, statement: TokenStream) {
        self.steps.push(Step::Check(statement));
    }
}
