//! `for`, `while`, `loop`, `break` and `continue`.

use super::branches::Join;
use super::{Lowered, Lowering, Purpose, Stop, Value, reached, refuse, unwrapped};
use crate::step::{Definition, Range, Step};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Expr, ExprBreak, ExprContinue, ExprForLoop, ExprLoop, ExprRange, ExprWhile};
use syn::{Label, Lifetime, RangeLimits};

pub(super) struct OpenLoop {
    label: Option<Lifetime>,
    /// Where its `break`s meet. Only a `loop` has one, as only it can yield a value or never end.
    exit: Option<Join>,
}

impl Lowering<'_> {
    pub(super) fn for_loop(&mut self, repeat: &ExprForLoop) -> Lowered<()> {
        let range = self.range(&repeat.expr, false)?;
        let counter = self.new_local(repeat.pat.span())?;
        let head = Step::For(self.loops.len(), counter, range);
        let body = |this: &mut Self| {
            // A defined value, unlike the counter, can have its type witnessed.
            let copy = this.define(Definition::Variable(counter), counter.span)?;
            this.bind(&repeat.pat, copy.into())?;
            this.block(&repeat.body, Purpose::Effect)
        };
        self.looped(head, &repeat.label, None, body).map(drop)
    }

    pub(super) fn while_loop(&mut self, repeat: &ExprWhile) -> Lowered<()> {
        let depth = self.loops.len();
        let body = |this: &mut Self| {
            let condition = this.operand(&repeat.cond)?;
            this.steps.extend([Step::If(condition), Step::Else, Step::Break(depth), Step::End]);
            this.block(&repeat.body, Purpose::Effect)
        };
        self.looped(Step::Loop(depth), &repeat.label, None, body).map(drop)
    }

    pub(super) fn endless_loop(&mut self, repeat: &ExprLoop) -> Lowered<Value> {
        let (head, exit) = (Step::Loop(self.loops.len()), Some(Join::default()));
        let body = |this: &mut Self| this.block(&repeat.body, Purpose::Effect);
        let exit = self.looped(head, &repeat.label, exit, body)?;
        exit.unwrap_or_default().value(repeat.loop_token.span)
    }

    fn looped(
        &mut self,
        head: Step,
        label: &Option<Label>,
        exit: Option<Join>,
        body: impl FnOnce(&mut Self) -> Lowered<Value>,
    ) -> Lowered<Option<Join>> {
        self.is_imperative = true;
        self.steps.push(head);
        self.loops.push(OpenLoop { label: label.as_ref().map(|label| label.name.clone()), exit });
        reached(self.scoped(body))?;
        self.steps.push(Step::End);
        Ok(self.loops.pop().and_then(|ended| ended.exit))
    }

    fn range(&mut self, range: &Expr, is_reversed: bool) -> Lowered<Range> {
        match unwrapped(range) {
            Expr::Range(ExprRange { start: Some(start), end: Some(end), limits, .. }) => {
                Ok(Range {
                    start: self.operand(start)?,
                    end: self.operand(end)?,
                    is_inclusive: matches!(limits, RangeLimits::Closed(_)),
                    is_reversed,
                })
            }
            Expr::MethodCall(call)
                if call.method == "rev" && call.args.is_empty() && !is_reversed =>
            {
                self.range(&call.receiver, true)
            }
            other => refuse(
                other,
                "in `device_fn!`, `for` takes `a..b`, `a..=b` or the `rev()` of one: loop over \
                 indices, or use `while`",
            ),
        }
    }

    pub(super) fn break_loop(&mut self, exit: &ExprBreak) -> Lowered<Value> {
        let depth = self.loop_named(&exit.label, exit)?;
        let value = match &exit.expr {
            Some(value) if self.loops[depth].exit.is_none() => {
                return refuse(value, "only a `loop` can be left with a value");
            }
            Some(value) => self.value(value)?,
            None => Value::Nothing(exit.break_token.span),
        };
        if let Some(mut join) = self.loops[depth].exit.take() {
            self.arrive(&mut join, Ok(value))?;
            self.loops[depth].exit = Some(join);
        }
        self.steps.push(Step::Break(depth));
        Err(Stop::Diverged)
    }

    pub(super) fn continue_loop(&mut self, next: &ExprContinue) -> Lowered<Value> {
        let depth = self.loop_named(&next.label, next)?;
        self.steps.push(Step::Continue(depth));
        Err(Stop::Diverged)
    }

    fn loop_named(&self, label: &Option<Lifetime>, jump: impl ToTokens) -> Lowered<usize> {
        match self.loops.iter().rposition(|open| label.is_none() || open.label == *label) {
            Some(depth) => Ok(depth),
            None => refuse(jump, "there is no such loop inside this function"),
        }
    }
}
