//! Expressions that use no parameter. They may be any Rust, and run once, in the prologue.

use super::{Kind, Lowering, Value, unwrapped};
use crate::operators::{self, NEGATE};
use crate::runtime::{self, generated, variable};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprUnary, UnOp};

impl Lowering<'_> {
    /// Whether there is a prologue to evaluate things in, which a helper lacks.
    pub(super) fn captures(&self) -> bool {
        matches!(self.kind, Kind::Closure)
    }

    pub(super) fn is_fixed(&self, expression: &Expr) -> bool {
        let is_constant = matches!(unwrapped(expression), Expr::Path(_) | Expr::Const(_));
        (self.captures() || is_constant || is_literal(expression)) && !self.is_dependent(expression)
    }

    pub(super) fn fixed(&mut self, expression: &Expr) -> Value {
        let span = expression.span();
        let tokens = with_wrapping_arithmetic(expression);
        if is_literal(expression) {
            return Value::Literal(tokens, span);
        }
        if !self.captures() {
            return Value::Literal(quote_spanned!(generated(span)=> const { #tokens }), span);
        }
        Value::Fixed(self.evaluate_once(tokens, span), span)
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
    ) -> Vec<Value> {
        let names: Vec<_> = (0..len).map(|_| self.fixed_variable(span)).collect();
        self.prologue.extend(quote_spanned!(generated(span)=> (#(#names,)*) = #tuple;));
        names.iter().map(|name| Value::Fixed(name.to_token_stream(), span)).collect()
    }

    fn fixed_variable(&mut self, span: Span) -> Ident {
        self.fixed_values += 1;
        variable("fixed", self.fixed_values - 1, span)
    }
}

/// Gives the outermost operators the subset's meaning. The prologue evaluates both sides of
/// every branch, so `100 / n` must not panic where the closure guards it with `n != 0`.
pub(super) fn with_wrapping_arithmetic(expression: &Expr) -> TokenStream {
    let inner = with_wrapping_arithmetic;
    let primitive = |operand: &Expr| runtime::operand(&inner(operand), operand.span());
    let at = generated(Span::call_site());
    match unwrapped(expression) {
        Expr::Binary(binary) => {
            let (left, token, right) = (&*binary.left, &binary.op, &*binary.right);
            if let Some(operator) = operators::arithmetic(token) {
                let operands = [primitive(left), primitive(right)];
                let value = runtime::call(operator, &operands, token.span());
                return runtime::canonical(&value, token.span());
            }
            let (left, right) = (inner(left), inner(right));
            quote_spanned!(at=> (#left) #token (#right))
        }
        Expr::Unary(ExprUnary { op: UnOp::Neg(minus), expr: operand, .. })
            if !matches!(unwrapped(operand), Expr::Lit(_)) =>
        {
            runtime::call(NEGATE, &[primitive(operand)], minus.span)
        }
        Expr::Unary(ExprUnary { op: UnOp::Not(not), expr: operand, .. }) => {
            let operand = inner(operand);
            quote_spanned!(at=> #not (#operand))
        }
        Expr::Cast(cast) => {
            let (source, target) = (inner(&cast.expr), &cast.ty);
            quote_spanned!(at=> (#source) as #target)
        }
        other => other.to_token_stream(),
    }
}

/// Whether the value is the same at every evaluation, so that it can be compiled into the kernel.
fn is_literal(expression: &Expr) -> bool {
    match unwrapped(expression) {
        Expr::Lit(_) => true,
        Expr::Unary(unary) => is_literal(&unary.expr),
        Expr::Cast(cast) => is_literal(&cast.expr),
        Expr::Binary(binary) => is_literal(&binary.left) && is_literal(&binary.right),
        _ => false,
    }
}
