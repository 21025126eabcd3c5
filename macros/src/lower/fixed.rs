//! Expressions that use no parameter. They may be any Rust, and run once, in the prologue.

use super::{Kind, Lowering, Value, is_capitalized, unwrapped};
use crate::operators::{self, NEGATE};
use crate::runtime::{self, generated, variable};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, ExprUnary, Lit, Path, UnOp};

/// The number of the prologue's `bool` that says whether a value came of a division by zero, if it
/// can have. The function fails where it uses such a value.
pub(super) type DivisionFlag = Option<usize>;

pub(super) fn division_flag(number: usize) -> Ident {
    variable("divided_by_zero", number, Span::call_site())
}

impl Lowering<'_> {
    /// Whether there is a prologue to evaluate things in, which a helper lacks.
    pub(super) fn captures(&self) -> bool {
        matches!(self.kind, Kind::Closure)
    }

    pub(super) fn is_fixed(&self, expression: &Expr) -> bool {
        let is_constant = matches!(unwrapped(expression), Expr::Path(_) | Expr::Const(_));
        (self.captures() || is_constant || self.is_literal(expression))
            && !self.is_dependent(expression)
    }

    pub(super) fn fixed(&mut self, expression: &Expr) -> Value {
        let (span, mut flag) = (expression.span(), None);
        let tokens = self.with_wrapping_arithmetic(expression, &mut flag);
        if self.is_literal(expression) {
            return Value::Literal(tokens, span);
        }
        if !self.captures() {
            return Value::Literal(quote_spanned!(generated(span)=> const { #tokens }), span);
        }
        Value::Fixed(self.evaluate_once(tokens, span), span, flag)
    }

    /// Returns the variable that holds the result.
    pub(super) fn evaluate_once(&mut self, tokens: TokenStream, span: Span) -> TokenStream {
        let name = self.fixed_variable(span);
        self.prologue.extend(quote!(#name = #tokens;));
        name.into_token_stream()
    }

    pub(super) fn split_fixed(
        &mut self,
        tuple: &TokenStream,
        len: usize,
        span: Span,
        flag: DivisionFlag,
    ) -> Vec<Value> {
        let names: Vec<_> = (0..len).map(|_| self.fixed_variable(span)).collect();
        self.prologue.extend(quote_spanned!(generated(span)=> (#(#names,)*) = #tuple;));
        names.iter().map(|name| Value::Fixed(name.to_token_stream(), span, flag)).collect()
    }

    fn fixed_variable(&mut self, span: Span) -> Ident {
        self.fixed_values += 1;
        variable("fixed", self.fixed_values - 1, span)
    }

    /// Gives the outermost operators the subset's meaning. The prologue evaluates both sides of
    /// every branch, so `100 / n` must not panic where the closure guards it with `n != 0`. It sets
    /// `flag` instead, which is made when it is first needed.
    pub(super) fn with_wrapping_arithmetic(
        &mut self,
        expression: &Expr,
        flag: &mut DivisionFlag,
    ) -> TokenStream {
        self.note_lending_in_branch(expression);
        let at = generated(Span::call_site());
        let mut inner = |operand: &Expr| self.with_wrapping_arithmetic(operand, flag);
        match unwrapped(expression) {
            Expr::Binary(binary) => {
                let (token, left, right) = (&binary.op, inner(&binary.left), inner(&binary.right));
                let Some(operator) = operators::arithmetic(token) else {
                    return quote_spanned!(at=> (#left) #token (#right));
                };
                let left = runtime::operand(&left, binary.left.span());
                let mut right = runtime::operand(&right, binary.right.span());
                if operator.divides() && !is_nonzero_number(&binary.right) {
                    let flag = self.flag_variable(flag);
                    right = quote_spanned!(at=> __thrustle::flag_if_zero(#right, &mut #flag));
                }
                let value = runtime::call(operator, &[left, right], token.span());
                runtime::canonical(&value, token.span())
            }
            Expr::Unary(ExprUnary { op: UnOp::Neg(minus), expr: operand, .. })
                if !matches!(unwrapped(operand), Expr::Lit(_)) =>
            {
                let operand = runtime::operand(&inner(operand), operand.span());
                runtime::call(NEGATE, &[operand], minus.span)
            }
            Expr::Unary(ExprUnary { op: UnOp::Not(not), expr: operand, .. }) => {
                let operand = inner(operand);
                quote_spanned!(at=> #not (#operand))
            }
            Expr::Cast(cast) => {
                let (source, target) = (inner(&cast.expr), &cast.ty);
                quote_spanned!(at=> (#source) as #target)
            }
            Expr::Tuple(tuple) => {
                let items = tuple.elems.iter().map(inner);
                quote_spanned!(at=> (#(#items,)*))
            }
            other => self.flags_in(other).into_iter().fold(quote!(#other), |tokens, inherited| {
                let (flag, inherited) = (self.flag_variable(flag), division_flag(inherited));
                quote_spanned!(at=> { #flag |= #inherited; #tokens })
            }),
        }
    }

    fn flag_variable(&mut self, flag: &mut DivisionFlag) -> Ident {
        division_flag(*flag.get_or_insert_with(|| {
            self.division_flags += 1;
            self.division_flags - 1
        }))
    }

    /// Whether the value is the same at every evaluation, so that it can be compiled into the kernel.
    /// One that may divide by zero is left out, since it needs a flag.
    fn is_literal(&self, expression: &Expr) -> bool {
        match unwrapped(expression) {
            Expr::Lit(_) => true,
            // A helper's constants are in `const` blocks, where any path will do.
            Expr::Path(path) => {
                self.captures() && is_in_capitals(&path.path) && !self.is_bound(expression)
            }
            Expr::Unary(unary) => self.is_literal(&unary.expr),
            Expr::Cast(cast) => self.is_literal(&cast.expr),
            Expr::Binary(binary)
                if operators::arithmetic(&binary.op).is_some_and(|it| it.divides()) =>
            {
                self.is_literal(&binary.left) && is_nonzero_number(&binary.right)
            }
            Expr::Binary(binary) => self.is_literal(&binary.left) && self.is_literal(&binary.right),
            _ => false,
        }
    }
}

/// This is how a `const` looks to a macro. If it is a variable, each new value compiles a kernel.
fn is_in_capitals(path: &Path) -> bool {
    let name = &path.segments.last().expect("a path is never empty").ident;
    is_capitalized(name) && !name.to_string().contains(char::is_lowercase)
}

/// Whether it is one literal, by which it is safe to divide. Any float is.
fn is_nonzero_number(divisor: &Expr) -> bool {
    match unwrapped(divisor) {
        Expr::Lit(ExprLit { lit: Lit::Int(integer), .. }) => integer.base10_digits() != "0",
        Expr::Lit(ExprLit { lit: Lit::Float(_), .. }) => true,
        Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. }) => is_nonzero_number(expr),
        _ => false,
    }
}
