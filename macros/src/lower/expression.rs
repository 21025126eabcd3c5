//! One case for each kind of expression.

use super::atomics::is_atomic;
use super::branches::Logic;
use super::{Lowered, Lowering, Purpose, Value, refuse, unwrapped};
use crate::operators::{self, NEGATE, NOT, Operator};
use crate::step::{Aggregate, Definition, Local, Projection};
use proc_macro2::Span;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, ExprStruct, ExprUnary, Type, UnOp};

impl Lowering<'_> {
    pub(super) fn expression(&mut self, expression: &Expr, purpose: Purpose) -> Lowered<Value> {
        let expression = unwrapped(expression);
        if purpose == Purpose::Value && !is_taken_apart(expression) && self.is_fixed(expression) {
            return Ok(self.fixed(expression));
        }
        if purpose == Purpose::Value && self.is_borrowed_name(expression) {
            return refuse(expression, "a `&mut` parameter is no value: read it with `*`");
        }
        if purpose == Purpose::Value && is_place(expression) {
            return self.read(expression, false);
        }
        self.nested(own_token(expression), |this| this.control(expression, purpose))
    }

    pub(super) fn value(&mut self, expression: &Expr) -> Lowered<Value> {
        self.expression(expression, Purpose::Value)
    }

    pub(super) fn operand(&mut self, expression: &Expr) -> Lowered<Local> {
        let value = self.value(expression)?;
        self.local(value)
    }

    pub(super) fn operands<'e>(
        &mut self,
        expressions: impl IntoIterator<Item = &'e Expr>,
    ) -> Lowered<Vec<Local>> {
        expressions.into_iter().map(|expression| self.operand(expression)).collect()
    }

    /// The expressions that can be statements.
    fn control(&mut self, expression: &Expr, purpose: Purpose) -> Lowered<Value> {
        let nothing = |()| Value::Nothing(own_token(expression));
        match expression {
            Expr::Block(block) => match &block.label {
                Some(label) => refuse(
                    label,
                    "`device_fn!` labels only loops: use a `loop` that ends in `break`",
                ),
                None => self.block(&block.block, purpose),
            },
            Expr::If(choice) => self.if_else(choice, purpose),
            Expr::Match(choice) => self.matching(choice, purpose),
            Expr::ForLoop(repeat) => self.for_loop(repeat).map(nothing),
            Expr::While(repeat) => self.while_loop(repeat).map(nothing),
            Expr::Loop(repeat) => self.endless_loop(repeat),
            Expr::Break(exit) => self.break_loop(exit),
            Expr::Continue(next) => self.continue_loop(next),
            Expr::Return(exit) if exit.expr.is_none() && !self.returns_nothing => {
                refuse(exit, "this `return` needs a value")
            }
            Expr::Return(exit) => self.leave_with(exit.expr.as_deref()),
            Expr::Assign(assignment) => {
                self.assign(&assignment.left, &assignment.right).map(nothing)
            }
            Expr::Binary(binary) if let Some(operator) = operators::compound(&binary.op) => {
                self.update(binary, operator).map(nothing)
            }
            Expr::Tuple(unit) if unit.elems.is_empty() => Ok(nothing(())),
            Expr::Macro(call) if purpose == Purpose::Effect => {
                self.assertion(&call.mac).map(nothing)
            }
            _ if purpose == Purpose::Value => self.computation(expression),
            Expr::MethodCall(call) if is_atomic(&call.method) => {
                self.computation(expression).map(drop).map(nothing)
            }
            Expr::Call(call) if call.args.iter().any(|argument| self.may_write(argument)) => {
                self.computation(expression).map(drop).map(nothing)
            }
            _ if self.returns_nothing && self.captures() => refuse(expression, NO_RESULT),
            _ => refuse(expression, NO_EFFECT),
        }
    }

    fn computation(&mut self, expression: &Expr) -> Lowered<Value> {
        let span = own_token(expression);
        let definition = match expression {
            Expr::Reference(reference) => {
                return match reference.mutability {
                    Some(keyword) => {
                        refuse(keyword, "`device_fn!` has `&mut` only as the argument of a helper")
                    }
                    None => self.read(&reference.expr, true),
                };
            }
            Expr::Unary(unary) => {
                let operator = if matches!(unary.op, UnOp::Neg(_)) { NEGATE } else { NOT };
                Definition::Apply(operator, vec![self.operand(&unary.expr)?])
            }
            Expr::Binary(binary) => return self.binary(binary, span).map(Value::from),
            Expr::MethodCall(call) => self.method_call(call)?,
            Expr::Call(call) => return self.call(call, span).map(Value::from),
            Expr::Cast(cast) if matches!(*cast.ty, Type::Infer(_)) => {
                return refuse(&cast.ty, "`device_fn!` needs the type of a cast written out");
            }
            Expr::Cast(cast) => Definition::Cast(self.operand(&cast.expr)?, cast.ty.clone()),
            Expr::Tuple(tuple) => {
                let items = tuple.elems.iter().map(|item| self.value(item));
                return Value::tuple(items.collect::<Lowered<_>>()?, span);
            }
            Expr::Array(array) => {
                let positions = (0..).map(|position| Projection::array_item(position, span));
                Definition::Build(
                    Aggregate::Array,
                    positions.zip(self.operands(&array.elems)?).collect(),
                )
            }
            Expr::Repeat(array) => {
                Definition::Repeat(self.operand(&array.expr)?, array.len.clone())
            }
            Expr::Struct(literal) => self.struct_literal(literal)?,
            _ => return outside_subset(expression),
        };
        self.define(definition, span).map(Value::from)
    }

    pub(super) fn apply(
        &mut self,
        operator: Operator,
        operands: &[Local],
        span: Span,
    ) -> Lowered<Local> {
        self.define(Definition::Apply(operator, operands.to_vec()), span)
    }

    fn binary(&mut self, binary: &ExprBinary, span: Span) -> Lowered<Local> {
        let (left, token, right) = (&*binary.left, &binary.op, &*binary.right);
        if let Some(operator) = operators::arithmetic_or_bitwise(token) {
            let operands = self.operands([left, right])?;
            return self.apply(operator, &operands, span);
        }
        if let Some(operators) = operators::comparison(token) {
            let (left, right) = (self.value(left)?, self.value(right)?);
            let pairs = self.zip(left, right)?;
            return self.compare(operators, &pairs, span);
        }
        let logic = if matches!(token, BinOp::And(_)) { Logic::And } else { Logic::Or };
        let left = self.operand(left)?;
        self.short_circuit(left, logic, |this| this.operand(right))
    }

    fn struct_literal(&mut self, literal: &ExprStruct) -> Lowered<Definition> {
        let fields = literal.fields.iter().map(|field| Projection::Field(field.member.clone()));
        let parts = fields.zip(self.operands(literal.fields.iter().map(|field| &field.expr))?);
        let base = literal.rest.as_ref().map(|base| self.operand(base)).transpose()?;
        let name = literal.path.to_token_stream();
        Ok(Definition::Build(Aggregate::Struct { name, base }, parts.collect()))
    }
}

const NO_EFFECT: &str = "this has no effect: in `device_fn!`, a statement is a `let`, a write, a \
    branch, a loop or an assertion. Use this value, or move this out of the function";
const NO_RESULT: &str = "this value is unused: a function with a `mut` table returns nothing, and \
    goes only to `for_each`. For a sort or any other call, list its tables without `mut`";

/// Whether `expression` is lowered even if it uses no parameter: a list, so that its literals stay
/// literals, or a reference to a temporary, which would not outlive its statement in the prologue.
fn is_taken_apart(expression: &Expr) -> bool {
    match expression {
        Expr::Tuple(_) | Expr::Array(_) | Expr::Repeat(_) => true,
        Expr::Reference(to) => to.mutability.is_none() && !is_place(unwrapped(&to.expr)),
        _ => false,
    }
}

fn is_place(expression: &Expr) -> bool {
    let is_dereference = matches!(expression, Expr::Unary(ExprUnary { op: UnOp::Deref(_), .. }));
    is_dereference || matches!(expression, Expr::Path(_) | Expr::Field(_) | Expr::Index(_))
}

/// The token that makes an expression what it is. On stable Rust a span cannot cover several.
fn own_token(expression: &Expr) -> Span {
    match expression {
        Expr::Assign(assignment) => assignment.eq_token.span,
        Expr::Binary(binary) => binary.op.span(),
        Expr::Block(block) => block.block.brace_token.span.open(),
        Expr::Cast(cast) => cast.as_token.span,
        Expr::If(choice) => choice.if_token.span,
        Expr::MethodCall(call) => call.method.span(),
        other => other.span(),
    }
}

fn outside_subset(expression: &Expr) -> Lowered<Value> {
    match expression {
        Expr::Macro(call) => {
            refuse(&call.mac.path, "`device_fn!` cannot see into a macro: write out what it does")
        }
        Expr::Let(pattern) => {
            refuse(pattern.let_token, "`device_fn!` has no `if let` or `while let`: use `match`")
        }
        Expr::Closure(closure) => refuse(
            closure.or1_token,
            "`device_fn!` has no closures: write a function, and mark it `#[thrustle::device]`",
        ),
        Expr::Range(range) => refuse(
            range.limits,
            "`device_fn!` has ranges only after `for .. in` and in patterns: compare with both ends",
        ),
        _ => refuse(expression, "this kind of expression is outside the subset of `device_fn!`"),
    }
}
