//! Blocks, `let` and `return`.

use super::{Lowered, Lowering, Purpose, Stop, Value, refuse, refuse_at};
use crate::step::Step;
use proc_macro2::Span;
use quote::quote;
use syn::{Block, Expr, LocalInit, Stmt};

impl Lowering<'_> {
    pub(super) fn block(&mut self, block: &Block, purpose: Purpose) -> Lowered<Value> {
        self.scoped(|this| this.statements(block, purpose))
    }

    fn statements(&mut self, block: &Block, purpose: Purpose) -> Lowered<Value> {
        for (index, statement) in block.stmts.iter().enumerate() {
            match statement {
                Stmt::Local(binding) => self.let_statement(binding)?,
                Stmt::Expr(last, None) if index + 1 == block.stmts.len() => {
                    return self.expression(last, purpose);
                }
                Stmt::Expr(Expr::Verbatim(empty), _) if empty.is_empty() => {}
                Stmt::Expr(effect, _) => drop(self.expression(effect, Purpose::Effect)?),
                Stmt::Macro(call) => self.assertion(&call.mac)?,
                Stmt::Item(item) => {
                    return refuse(
                        item,
                        "`device_fn!` holds no items: move this out of the function",
                    );
                }
            }
        }
        let end = block.brace_token.span.close();
        match purpose {
            Purpose::Effect => Ok(Value::Nothing(end)),
            Purpose::Value => refuse_at(end, "this block needs a value at its end"),
        }
    }

    fn let_statement(&mut self, binding: &syn::Local) -> Lowered<()> {
        if let Some(attribute) = binding.attrs.first() {
            return refuse(attribute, "`device_fn!` takes no attributes");
        }
        let Some(LocalInit { expr: initial, diverge: None, .. }) = &binding.init else {
            return refuse(binding, "in `device_fn!`, a `let` has the form `let name = value;`");
        };
        let pattern = &binding.pat;
        if self.captures() && self.is_fixed(initial) && !self.declares_variable(pattern) {
            let mut flag = None;
            let initial = self.with_wrapping_arithmetic(initial, &mut flag);
            self.prologue.extend(quote!(let #pattern = #initial;));
            self.bind_fixed(pattern, flag);
            return Ok(());
        }
        let value = self.value(initial)?;
        self.bind(pattern, value)
    }

    /// Returns `result` from the function. One that returns nothing runs it as a statement.
    pub(super) fn leave_with(&mut self, result: Option<&Expr>) -> Lowered<Value> {
        let result = match result {
            Some(result) if !self.returns_nothing => self.operand(result)?,
            _ => {
                result.map(|last| self.expression(last, Purpose::Effect)).transpose()?;
                self.local(Value::Literal(quote!(()), Span::call_site()))?
            }
        };
        self.steps.push(Step::Return(result));
        Err(Stop::Diverged)
    }
}
