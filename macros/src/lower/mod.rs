//! Turns a function's syntax into steps, and refuses what is outside the subset.

mod atomics;
mod branches;
mod calls;
mod expression;
mod fixed;
mod helpers;
mod loops;
mod matching;
mod names;
mod places;
mod requirements;
mod search;
mod statements;
mod value;

use crate::limits;
use crate::runtime::variable;
use crate::step::{Definition, Function, Local, Place, Requirement, Root, Step, Table};
use loops::OpenLoop;
use names::Binding;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprBlock, PatType, Path, Stmt, Type};
use value::Value;

pub(crate) struct Source<'a> {
    pub(crate) kind: Kind<'a>,
    pub(crate) tables: &'a [Table],
    /// Each has the type of a reference, which only in a helper may be `&mut`.
    pub(crate) parameters: &'a [PatType],
    /// Whether its body is a statement. It then returns `()`.
    pub(crate) returns_nothing: bool,
    pub(crate) body: &'a Expr,
}

#[derive(Clone, Copy)]
pub(crate) enum Kind<'a> {
    Closure,
    /// With its name. It captures nothing: all of it runs at each call, but for its constants.
    Helper(&'a Ident),
}

struct Lowering<'a> {
    kind: Kind<'a>,
    returns_nothing: bool,
    /// The names that are assigned to, once the function is known to be imperative.
    assigned: Option<Vec<Ident>>,
    /// Whether it has met an assignment, a loop or a `match`.
    is_imperative: bool,
    steps: Vec<Step>,
    locals: usize,
    helpers: Vec<Path>,
    /// The names in scope, innermost last.
    bindings: Vec<Binding>,
    loops: Vec<OpenLoop>,
    /// The innermost open block of the prologue, whose blocks mirror the closure's.
    prologue: TokenStream,
    /// How many variables the prologue assigns.
    fixed_values: usize,
    /// How many flags the prologue has, each for a capture that may have divided by zero.
    division_flags: usize,
    assertions: Vec<TokenStream>,
    depth: usize,
}

/// Why an expression yields no value.
enum Stop {
    Refused(Error),
    /// It always leaves, by `return`, `break` or `continue`, or never ends. The innermost branch or
    /// loop catches this, so the code in between needs no case for it.
    Diverged,
}

type Lowered<T> = Result<T, Stop>;

/// Whether an expression stands for its value, or as a statement.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Value,
    Effect,
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

/// In a closure that is one expression of `let`s and `if`s, a `let mut` that uses no parameter is
/// plain Rust in the prologue, like any other `let`. In an imperative one it is a variable.
pub(crate) fn function(source: &Source) -> syn::Result<Function> {
    if let Kind::Closure = source.kind {
        let mut lowering = Lowering::new(source, None);
        if lowering.body(source).is_ok() && !lowering.is_imperative {
            return Ok(lowering.finish(source));
        }
    }
    let mut lowering = Lowering::new(source, Some(search::assigned_names(source.body)));
    lowering.body(source)?;
    Ok(lowering.finish(source))
}

impl<'a> Lowering<'a> {
    fn new(source: &Source<'a>, assigned: Option<Vec<Ident>>) -> Self {
        Self {
            kind: source.kind,
            returns_nothing: source.returns_nothing,
            assigned,
            is_imperative: false,
            steps: Vec::new(),
            locals: 0,
            helpers: Vec::new(),
            bindings: Vec::new(),
            loops: Vec::new(),
            prologue: TokenStream::new(),
            fixed_values: 0,
            division_flags: 0,
            assertions: Vec::new(),
            depth: 0,
        }
    }

    fn body(&mut self, source: &Source) -> syn::Result<()> {
        match self.bind_inputs(source).and_then(|()| self.leave_with(Some(source.body))) {
            Err(Stop::Refused(error)) => Err(error),
            Ok(_) | Err(Stop::Diverged) => Ok(()),
        }
    }

    fn bind_inputs(&mut self, source: &Source) -> Lowered<()> {
        for (number, &Table { ref name, is_mut, .. }) in source.tables.iter().enumerate() {
            let whole = Place::new(Root::Table { number, is_mut }, name.span());
            self.bind_name(name, Value::Place(whole));
        }
        for (number, parameter) in source.parameters.iter().enumerate() {
            let span = parameter.pat.span();
            limits::PARAMETERS.check(number + 1, span)?;
            if matches!(&*parameter.ty, Type::Reference(to) if to.mutability.is_some()) {
                self.bind_borrowed(number, parameter)?;
                continue;
            }
            let whole = Value::Place(Place::new(Root::Parameter(number), span));
            let value = self.ascribe(whole, &parameter.ty)?;
            self.bind(&parameter.pat, value)?;
        }
        Ok(())
    }

    fn finish(self, source: &Source) -> Function {
        let Self { mut steps, locals, helpers, prologue, assertions, .. } = self;
        // A failed source yields zeros too, which a function must not go on to write anywhere.
        let writes = self.returns_nothing && matches!(self.kind, Kind::Closure);
        if writes || requirements::has_data_dependent_loop(&steps) {
            steps.insert(0, Step::Require(Requirement::NoEarlierFailure));
        }
        let fixed = (0..self.fixed_values).map(|n| variable("fixed", n, Span::call_site()));
        let flags = (0..self.division_flags).map(fixed::division_flag);
        Function {
            name: if let Kind::Helper(name) = self.kind { Some(name.clone()) } else { None },
            parameters: source.parameters.iter().map(|typed| (*typed.ty).clone()).collect(),
            tables: source.tables.to_vec(),
            helpers,
            prologue: quote!(#(let #fixed;)* #(let mut #flags = false;)* { #prologue }),
            steps,
            locals,
            assertions,
        }
    }

    fn new_local(&mut self, span: Span) -> Lowered<Local> {
        self.locals += 1;
        limits::STEPS.check(self.locals, span)?;
        Ok(Local { number: self.locals - 1, span })
    }

    fn define(&mut self, definition: Definition, span: Span) -> Lowered<Local> {
        self.require_operands(&definition);
        let value = self.new_local(span)?;
        self.steps.push(Step::Define(value, definition));
        Ok(value)
    }

    fn nested<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        self.depth += 1;
        limits::NESTING.check(self.depth, span)?;
        let lowered = lower(self);
        self.depth -= 1;
        lowered
    }
}

/// The outcome of a branch or a loop's body, or `None` if its end is never reached.
fn reached<T>(lowered: Lowered<T>) -> Lowered<Option<T>> {
    match lowered {
        Err(Stop::Diverged) => Ok(None),
        other => other.map(Some),
    }
}

/// Looks through parentheses, the invisible ones of `macro_rules!`, and braces around one value.
pub(crate) fn unwrapped(expression: &Expr) -> &Expr {
    match expression {
        Expr::Paren(inner) => unwrapped(&inner.expr),
        Expr::Group(inner) => unwrapped(&inner.expr),
        Expr::Block(ExprBlock { label: None, block, .. }) => match &block.stmts[..] {
            [Stmt::Expr(only, None)] => unwrapped(only),
            _ => expression,
        },
        other => other,
    }
}

pub(crate) fn unwrapped_type(written: &Type) -> &Type {
    match written {
        Type::Paren(inner) => unwrapped_type(&inner.elem),
        Type::Group(inner) => unwrapped_type(&inner.elem),
        other => other,
    }
}

/// A macro resolves no names, so it goes by Rust's conventions to tell a type or a constant from a
/// function or a variable. Where they mislead it, the expansion does not compile.
fn is_capitalized(name: &Ident) -> bool {
    name.to_string().starts_with(char::is_uppercase)
}

fn refuse<T>(tokens: impl ToTokens, message: &str) -> Lowered<T> {
    Err(Error::new_spanned(tokens, message).into())
}

fn refuse_at<T>(span: Span, message: &str) -> Lowered<T> {
    Err(Error::new(span, message).into())
}
