//! Questions about syntax that need a walk over all of it.

use super::unwrapped;
use crate::operators;
use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{
    Expr, ExprBlock, ExprForLoop, ExprLoop, ExprReference, ExprWhile, Lifetime, Macro, Pat,
    PatIdent, Token,
};

/// Whether `expression` has a name for which `is_bound` holds, or a jump that leaves it.
pub(super) fn is_dependent(expression: &Expr, is_bound: &dyn Fn(&Ident) -> bool) -> bool {
    let mut search = Dependence { is_bound, labels: Vec::new(), found: false };
    search.visit_expr(expression);
    search.found
}

struct Dependence<'a> {
    is_bound: &'a dyn Fn(&Ident) -> bool,
    /// One for each open loop and labelled block.
    labels: Vec<Option<Lifetime>>,
    found: bool,
}

impl Dependence<'_> {
    fn visit_tokens(&mut self, tokens: TokenStream) {
        for token in tokens {
            match token {
                TokenTree::Ident(name) => self.found |= (self.is_bound)(&name),
                TokenTree::Group(group) => self.visit_tokens(group.stream()),
                TokenTree::Punct(_) | TokenTree::Literal(_) => {}
            }
        }
    }

    fn visit_jump(&mut self, label: &Option<Lifetime>) {
        self.found |= !self.labels.iter().any(|open| label.is_none() || open == label);
    }
}

impl Visit<'_> for Dependence<'_> {
    fn visit_expr(&mut self, expression: &Expr) {
        let outer_labels = self.labels.len();
        match expression {
            Expr::Path(path) => self.found |= path.path.get_ident().is_some_and(self.is_bound),
            Expr::Return(_) => self.found = true,
            Expr::Break(exit) => self.visit_jump(&exit.label),
            Expr::Continue(next) => self.visit_jump(&next.label),
            Expr::ForLoop(ExprForLoop { label, .. })
            | Expr::While(ExprWhile { label, .. })
            | Expr::Loop(ExprLoop { label, .. })
            | Expr::Block(ExprBlock { label: label @ Some(_), .. }) => {
                self.labels.push(label.as_ref().map(|label| label.name.clone()));
            }
            _ => {}
        }
        if !self.found {
            visit::visit_expr(self, expression);
        }
        self.labels.truncate(outer_labels);
    }

    fn visit_macro(&mut self, call: &Macro) {
        self.visit_tokens(call.tokens.clone());
    }
}

pub(super) fn bound_names(pattern: &Pat) -> Vec<&PatIdent> {
    struct Names<'a>(Vec<&'a PatIdent>);
    impl<'a> Visit<'a> for Names<'a> {
        fn visit_pat_ident(&mut self, pattern: &'a PatIdent) {
            self.0.push(pattern);
            visit::visit_pat_ident(self, pattern);
        }
    }
    let mut names = Names(Vec::new());
    names.visit_pat(pattern);
    names.0
}

/// The names that `body` assigns to or lends with `&mut`, in whole or in part.
pub(super) fn assigned_names(body: &Expr) -> Vec<Ident> {
    let mut assigned = Assigned(Vec::new());
    assigned.visit_expr(body);
    assigned.0
}

/// The names that `expression` passes to a function with `&mut`, in whole or in part.
pub(super) fn lent_names(expression: &Expr) -> Vec<Ident> {
    struct Lent(Assigned);
    impl Visit<'_> for Lent {
        fn visit_expr_reference(&mut self, to: &ExprReference) {
            to.mutability.iter().for_each(|_| self.0.visit_target(&to.expr));
            visit::visit_expr_reference(self, to);
        }
    }
    let mut lent = Lent(Assigned(Vec::new()));
    lent.visit_expr(expression);
    lent.0.0
}

struct Assigned(Vec<Ident>);

impl Assigned {
    fn visit_target(&mut self, target: &Expr) {
        match unwrapped(target) {
            Expr::Path(path) => self.0.extend(path.path.get_ident().cloned()),
            Expr::Field(field) => self.visit_target(&field.base),
            Expr::Index(element) => self.visit_target(&element.expr),
            Expr::Tuple(tuple) => tuple.elems.iter().for_each(|item| self.visit_target(item)),
            _ => {}
        }
    }
}

impl Visit<'_> for Assigned {
    fn visit_expr(&mut self, expression: &Expr) {
        match expression {
            Expr::Assign(assignment) => self.visit_target(&assignment.left),
            Expr::Reference(to) if to.mutability.is_some() => self.visit_target(&to.expr),
            Expr::Binary(binary) if operators::compound(&binary.op).is_some() => {
                self.visit_target(&binary.left);
            }
            _ => {}
        }
        visit::visit_expr(self, expression);
    }

    fn visit_macro(&mut self, assertion: &Macro) {
        let arguments = assertion.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        arguments.iter().flatten().for_each(|argument| self.visit_expr(argument));
    }
}
