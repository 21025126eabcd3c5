//! `if`, and the operators that short-circuit.

use super::{Lowered, Lowering, Purpose, Stop, Value, reached, refuse};
use crate::operators::{EQUAL, NOT_EQUAL, Operator};
use crate::step::{Definition, Local, Root, Step};
use proc_macro2::Span;
use syn::ExprIf;

/// `&&` or `||`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Logic {
    And,
    Or,
}

/// Where branches meet. It holds the variables that they leave their values in, once one has.
#[derive(Default)]
pub(super) struct Join(Option<Value>);

impl Join {
    pub(super) fn value(self, span: Span) -> Lowered<Value> {
        self.0.map(|value| value.at(span)).ok_or(Stop::Diverged)
    }
}

impl Lowering<'_> {
    /// Ends a branch whose outcome is `branch`.
    pub(super) fn arrive(&mut self, join: &mut Join, branch: Lowered<Value>) -> Lowered<()> {
        let Some(value) = reached(branch)? else { return Ok(()) };
        match &join.0 {
            Some(variables) => self.store(variables.clone(), value)?,
            None => join.0 = Some(self.variables(value, Root::Local)?),
        }
        Ok(())
    }

    pub(super) fn if_else(&mut self, choice: &ExprIf, purpose: Purpose) -> Lowered<Value> {
        let span = choice.if_token.span;
        if purpose == Purpose::Value && choice.else_branch.is_none() {
            return refuse(choice.if_token, "this `if` needs an `else`, to have a value");
        }
        let (condition, mut join) = (self.operand(&choice.cond)?, Join::default());
        self.steps.push(Step::If(condition));
        let first = self.block(&choice.then_branch, purpose);
        self.arrive(&mut join, first)?;
        let second = match &choice.else_branch {
            Some((_, otherwise)) => {
                self.steps.push(Step::Else);
                self.expression(otherwise, purpose)
            }
            None => Ok(Value::Nothing(span)),
        };
        self.arrive(&mut join, second)?;
        self.steps.push(Step::End);
        join.value(span)
    }

    pub(super) fn short_circuit(
        &mut self,
        left: Local,
        logic: Logic,
        right: impl FnOnce(&mut Self) -> Lowered<Local>,
    ) -> Lowered<Local> {
        let variable = self.define(Definition::Variable(left), left.span)?;
        self.steps.push(Step::If(left));
        if logic == Logic::Or {
            self.steps.push(Step::Else);
        }
        let source = reached(right(self))?;
        self.steps.extend(source.map(|source| Step::Store(variable.into(), source)));
        self.steps.push(Step::End);
        Ok(variable)
    }

    /// Compares lexicographically, as Rust's tuples do. Later pairs are read only after a tie.
    pub(super) fn compare(
        &mut self,
        operators @ [early, last]: [Operator; 2],
        pairs: &[(Value, Value)],
        span: Span,
    ) -> Lowered<Local> {
        let ((left, right), rest) = pairs.split_first().expect("a tuple is never empty");
        let operands = [self.local(left.clone())?, self.local(right.clone())?];
        if rest.is_empty() {
            return self.apply(last, &operands, span);
        }
        let compare_rest = |this: &mut Self| this.compare(operators, rest, span);
        let decided = self.apply(early, &operands, span)?;
        match early {
            EQUAL => self.short_circuit(decided, Logic::And, compare_rest),
            NOT_EQUAL => self.short_circuit(decided, Logic::Or, compare_rest),
            _ => self.short_circuit(decided, Logic::Or, |this| {
                let tied = this.apply(EQUAL, &operands, span)?;
                this.short_circuit(tied, Logic::And, compare_rest)
            }),
        }
    }
}
