//! Where a function can fail: assertions, divisions, logarithms, and loops after a failure.

use super::{Lowered, Lowering, refuse};
use crate::operators::ILOG2;
use crate::step::{Definition, Local, Requirement, Step};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Expr, ExprLit, Lit, LitInt, Macro, Token, parse_quote};

impl Lowering<'_> {
    pub(super) fn require(&mut self, requirement: Requirement) {
        self.steps.push(Step::Require(requirement));
    }

    /// Adds what `definition` requires of its operands.
    pub(super) fn require_operands(&mut self, definition: &Definition) {
        match definition {
            Definition::Apply(operator, operands) if operator.divides() => {
                self.require(Requirement::Divisor(operands[1]));
            }
            Definition::Apply(ILOG2, operands) => self.require(Requirement::Logarithm(operands[0])),
            _ => {}
        }
    }

    /// `assert!`, `assert_eq!` or `assert_ne!`, as a statement.
    pub(super) fn assertion(&mut self, call: &Macro) -> Lowered<()> {
        let comparison = match &*call.path.to_token_stream().to_string() {
            "assert" => None,
            "assert_eq" => Some(quote!(==)),
            "assert_ne" => Some(quote!(!=)),
            _ => {
                let message = "the only macros in `device_fn!` are `assert!`, `assert_eq!` and \
                               `assert_ne!`: write out what this one does";
                return refuse(&call.path, message);
            }
        };
        let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)?;
        let arguments: Vec<_> = arguments.iter().collect();
        let (condition, written, rest): (Expr, _, _) = match (comparison, &arguments[..]) {
            (None, [condition, rest @ ..]) => ((*condition).clone(), quote!(#condition), rest),
            (Some(operator), [left, right, rest @ ..]) => {
                (parse_quote!((#left) #operator (#right)), quote!(#left #operator #right), rest)
            }
            _ => return refuse(&call.path, "this assertion needs more arguments"),
        };
        let message = match rest {
            [] => quote!(::core::stringify!(#written)),
            [message] if is_plain_text(message) => message.to_token_stream(),
            [message, ..] => {
                return refuse(
                    message,
                    "a GPU formats no text: pass a string literal with no `{}`",
                );
            }
        };
        let condition = self.operand(&condition)?;
        self.require(Requirement::Assertion(condition, self.assertions.len()));
        self.assertions.push(message);
        Ok(())
    }
}

fn is_plain_text(message: &Expr) -> bool {
    matches!(
        super::unwrapped(message),
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) if !text.value().contains(['{', '}'])
    )
}

/// Whether the parameters can decide how long some loop runs.
pub(super) fn has_data_dependent_loop(steps: &[Step]) -> bool {
    let definition = |bound: Local| {
        steps.iter().find_map(|step| match step {
            Step::Define(value, definition) if value.number == bound.number => Some(definition),
            _ => None,
        })
    };
    steps.iter().enumerate().any(|(position, step)| match step {
        Step::Loop(_) => true,
        Step::For(own, _, range) => {
            [range.start, range.end].into_iter().any(|bound| match definition(bound) {
                Some(Definition::Len(_)) => false,
                Some(Definition::Literal(tokens)) if is_small_number(tokens) => false,
                // It may be `u64::MAX`, in a loop that is meant to end by a `break`.
                Some(Definition::Literal(_) | Definition::Capture(_)) => {
                    is_left_early(&steps[position..], *own)
                }
                _ => true,
            })
        }
        _ => false,
    })
}

fn is_small_number(literal: &TokenStream) -> bool {
    syn::parse2::<LitInt>(literal.clone()).is_ok_and(|number| number.base10_parse::<u16>().is_ok())
}

/// Whether the loop that starts `steps`, at `own` depth, has a jump that may leave it.
fn is_left_early(steps: &[Step], own: usize) -> bool {
    let mut depth = 0;
    let mut body = steps.iter().take_while(|step| {
        match step {
            Step::If(_) | Step::Loop(_) | Step::For(..) => depth += 1,
            Step::End => depth -= 1,
            _ => {}
        }
        depth > 0
    });
    body.any(|step| match *step {
        Step::Continue(target) => target < own,
        _ => matches!(step, Step::Break(_) | Step::Return(_)),
    })
}
