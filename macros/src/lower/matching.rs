//! `match`, as a chain of `if`s. rustc checks that the arms cover every value, so the last one
//! needs no test.

use super::branches::{Join, Logic};
use super::fixed::DivisionFlag;
use super::search::bound_names;
use super::{Lowered, Lowering, Purpose, Value, is_capitalized, reached, refuse};
use crate::operators::{AND, AT_LEAST, AT_MOST, EQUAL, LESS, OR, Operator};
use crate::runtime::generated;
use crate::step::{Local, Step};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Arm, Expr, ExprMatch, Pat, PatIdent, RangeLimits};

enum Subject {
    Computed(Value),
    /// The prologue's variable with the number of the arm that is taken.
    Decided(TokenStream, DivisionFlag),
}

impl Lowering<'_> {
    pub(super) fn matching(&mut self, choice: &ExprMatch, purpose: Purpose) -> Lowered<Value> {
        self.is_imperative = true;
        if choice.arms.is_empty() {
            return refuse(choice.match_token, "this `match` needs an arm");
        }
        let subject = match self.decide_once(choice) {
            Some(decided) => decided,
            None => Subject::Computed(self.subject(choice)?),
        };
        let mut join = Join::default();
        self.arms(&subject, &choice.arms, 0, purpose, &mut join)?;
        join.value(choice.match_token.span)
    }

    /// Leaves the choice to the prologue where it can, so that it may be on any type.
    fn decide_once(&mut self, choice: &ExprMatch) -> Option<Subject> {
        let is_fixed = |arm: &Arm| {
            bound_names(&arm.pat).iter().all(|bound| is_capitalized(&bound.ident))
                && arm.guard.iter().all(|(_, guard)| self.is_fixed(guard))
        };
        if !(self.captures() && self.is_fixed(&choice.expr) && choice.arms.iter().all(is_fixed)) {
            return None;
        }
        let (mut flag, span) = (None, choice.expr.span());
        let mut wrapping = |expression| self.with_wrapping_arithmetic(expression, &mut flag);
        let subject = wrapping(&choice.expr);
        let arms = choice.arms.iter().enumerate().map(|(number, Arm { pat, guard, .. })| {
            let guard = guard.iter().map(|(_, guard)| wrapping(guard));
            quote!(#pat #(if #guard)* => #number,)
        });
        let taken = quote_spanned!(generated(span)=> match (#subject) { #(#arms)* });
        Some(Subject::Decided(self.evaluate_once(taken, span), flag))
    }

    fn subject(&mut self, choice: &ExprMatch) -> Lowered<Value> {
        let subject = self.value(&choice.expr)?;
        let subject = self.map_leaves(subject, &|this, leaf| this.local(leaf).map(Value::from))?;
        let at = generated(choice.expr.span());
        let arms = choice.arms.iter().map(|arm| {
            let pattern = without_names(&arm.pat)?;
            let guard = arm.guard.as_ref().map(|_| quote_spanned!(at=> if false));
            Ok(quote_spanned!(at=> #pattern #guard => {}))
        });
        let (arms, whole) = (arms.collect::<Lowered<Vec<_>>>()?, as_expression(&subject, at));
        self.check(quote_spanned!(at=> match #whole { #(#arms)* }));
        Ok(subject)
    }

    fn arms(
        &mut self,
        subject: &Subject,
        arms: &[Arm],
        number: usize,
        purpose: Purpose,
        join: &mut Join,
    ) -> Lowered<()> {
        let (arm, mut is_tested) = (&arms[number], false);
        let outcome = self.scoped(|this| {
            let condition = this.condition(subject, arm, number)?;
            if let Some(condition) = condition.filter(|_| number + 1 < arms.len()) {
                this.steps.push(Step::If(condition));
                is_tested = true;
            }
            let body = this.expression(&arm.body, purpose);
            this.arrive(join, body)
        });
        reached(outcome)?;
        if is_tested {
            self.steps.push(Step::Else);
            self.nested(arm.pat.span(), |this| {
                this.arms(subject, arms, number + 1, purpose, join)
            })?;
            self.steps.push(Step::End);
        }
        Ok(())
    }

    /// Binds the arm's names. `None` stands for a condition that always holds.
    fn condition(&mut self, subject: &Subject, arm: &Arm, number: usize) -> Lowered<Option<Local>> {
        let matches = match subject {
            Subject::Computed(value) => self.test(&arm.pat, value.clone())?,
            &Subject::Decided(ref taken, flag) => {
                let is_taken = Value::Fixed(quote!(#taken == #number), arm.pat.span(), flag);
                return self.local(is_taken).map(Some);
            }
        };
        let Some((_, guard)) = &arm.guard else { return Ok(matches) };
        match matches {
            Some(matches) => self.short_circuit(matches, Logic::And, |this| this.operand(guard)),
            None => self.operand(guard),
        }
        .map(Some)
    }

    fn test(&mut self, pattern: &Pat, value: Value) -> Lowered<Option<Local>> {
        let span = pattern.span();
        match pattern {
            Pat::Paren(inner) => self.test(&inner.pat, value),
            Pat::Reference(inner) => self.test(&inner.pat, value),
            Pat::Wild(_) => Ok(None),
            Pat::Ident(name) if !is_capitalized(&name.ident) => {
                self.bind(&Pat::Ident(PatIdent { subpat: None, ..name.clone() }), value.clone())?;
                name.subpat.as_ref().map_or(Ok(None), |(_, inner)| self.test(inner, value))
            }
            Pat::Tuple(tuple) => {
                let items = tuple.elems.iter().zip(self.items(value, tuple.elems.len())?);
                let tests = items.map(|(pattern, item)| self.test(pattern, item));
                let tests = tests.collect::<Lowered<Vec<_>>>()?;
                self.combine(AND, tests.into_iter().flatten(), span)
            }
            Pat::Or(choices) => {
                if let Some(name) =
                    bound_names(pattern).iter().find(|name| !is_capitalized(&name.ident))
                {
                    return refuse(
                        name,
                        "`device_fn!` binds no name inside `|`: write an arm for each",
                    );
                }
                let tests = choices.cases.iter().map(|case| self.test(case, value.clone()));
                let tests = tests.collect::<Lowered<Option<Vec<_>>>>()?;
                self.combine(OR, tests.into_iter().flatten(), span)
            }
            Pat::Range(range) => {
                let below =
                    if matches!(range.limits, RangeLimits::Closed(_)) { AT_MOST } else { LESS };
                let mut tests = Vec::new();
                for (operator, end) in [(AT_LEAST, &range.start), (below, &range.end)] {
                    if let Some(end) = end {
                        tests.push(self.compare_with(operator, value.clone(), end)?);
                    }
                }
                self.combine(AND, tests, span)
            }
            constant => {
                let constant = syn::parse2(constant.to_token_stream())?;
                self.compare_with(EQUAL, value, &constant).map(Some)
            }
        }
    }

    fn compare_with(
        &mut self,
        operator: Operator,
        value: Value,
        constant: &Expr,
    ) -> Lowered<Local> {
        let operands = [self.local(value)?, self.operand(constant)?];
        self.apply(operator, &operands, constant.span())
    }

    fn combine(
        &mut self,
        operator: Operator,
        tests: impl IntoIterator<Item = Local>,
        span: Span,
    ) -> Lowered<Option<Local>> {
        tests.into_iter().try_fold(None, |all, next| match all {
            Some(all) => self.apply(operator, &[all, next], span).map(Some),
            None => Ok(Some(next)),
        })
    }
}

/// `pattern` for a value with no references in it, and binding nothing.
fn without_names(pattern: &Pat) -> Lowered<TokenStream> {
    let at = generated(pattern.span());
    let each =
        |patterns: Vec<&Pat>| patterns.into_iter().map(without_names).collect::<Lowered<Vec<_>>>();
    Ok(match pattern {
        Pat::Paren(inner) => without_names(&inner.pat)?,
        Pat::Reference(inner) => without_names(&inner.pat)?,
        Pat::Ident(PatIdent { subpat: Some((_, inner)), .. }) => without_names(inner)?,
        Pat::Ident(name) if !is_capitalized(&name.ident) => quote_spanned!(at=> _),
        Pat::Ident(_) | Pat::Wild(_) | Pat::Lit(_) | Pat::Path(_) | Pat::Range(_) => {
            pattern.to_token_stream()
        }
        Pat::Tuple(tuple) => {
            let items = each(tuple.elems.iter().collect())?;
            quote_spanned!(at=> (#(#items,)*))
        }
        Pat::Or(choices) => {
            let cases = each(choices.cases.iter().collect())?;
            quote_spanned!(at=> #(#cases)|*)
        }
        _ => {
            let message = "`device_fn!` matches numbers, bools and tuples of them, with every item \
                           written out: match on the fields, as in `match (p.x, p.y)`";
            return refuse(pattern, message);
        }
    })
}

fn as_expression(value: &Value, at: Span) -> TokenStream {
    match value {
        Value::Place(place) => place.to_token_stream(),
        Value::Tuple(items, _) => {
            let items = items.iter().map(|item| as_expression(item, at));
            quote_spanned!(at=> (#(#items,)*))
        }
        _ => quote_spanned!(at=> ()),
    }
}
