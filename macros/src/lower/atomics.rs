//! The methods of std's atomics, on the parts of a `mut` table.

use super::calls::check_arguments;
use super::{Lowered, Lowering, Value, refuse, unwrapped};
use crate::step::{Definition, Place, Root};
use proc_macro2::Ident;
use quote::quote;
use syn::Expr;

/// Each with the number of its operands, which come before the ordering.
const METHODS: [(&str, usize); 12] = [
    ("load", 0),
    ("store", 1),
    ("swap", 1),
    ("fetch_add", 1),
    ("fetch_sub", 1),
    ("fetch_and", 1),
    ("fetch_nand", 1),
    ("fetch_or", 1),
    ("fetch_xor", 1),
    ("fetch_min", 1),
    ("fetch_max", 1),
    ("compare_and_swap", 2),
];

fn operand_count(method: &Ident) -> Option<usize> {
    METHODS.iter().find(|(name, _)| method == name).map(|&(_, count)| count)
}

/// Also for those of std's that the subset lacks, which get advice here.
pub(super) fn is_atomic(method: &Ident) -> bool {
    let lacking = ["compare_exchange", "compare_exchange_weak", "fetch_update"];
    operand_count(method).is_some() || lacking.iter().any(|name| method == name)
}

impl Lowering<'_> {
    pub(super) fn atomic(
        &mut self,
        method: &Ident,
        receiver: &Expr,
        arguments: &[&Expr],
    ) -> Lowered<Definition> {
        let Some(count) = operand_count(method) else {
            let message = format!(
                "`device_fn!` has no `{method}`: `compare_and_swap(current, new, ordering)` returns \
                 the old value"
            );
            return refuse(method, &message);
        };
        let part = match self.locate(receiver)? {
            Value::Place(part @ Place { root: Root::Table { is_mut: true, .. }, .. })
                if !part.is_whole_table() =>
            {
                part
            }
            _ => {
                let message = format!(
                    "`{method}` is for the items of a `mut` table, as in \
                     `device_fn!([mut counts] |&i: &usize| counts[i].{method}(..))`"
                );
                return refuse(method, &message);
            }
        };
        check_arguments(method, arguments.len(), count + 1)?;
        let operands = self.operands(arguments[..count].iter().copied())?;
        let ordering = self.ordering(method, arguments[count])?;
        Ok(Definition::Atomic { method: method.clone(), part, operands, ordering })
    }

    /// An ordering is compiled into the kernel, so it is known by its name.
    fn ordering(&mut self, method: &Ident, written: &Expr) -> Lowered<Ident> {
        let allowed: &[&str] = match &*method.to_string() {
            "load" => &["Relaxed", "Acquire", "SeqCst"],
            "store" => &["Relaxed", "Release", "SeqCst"],
            _ => &["Relaxed", "Acquire", "Release", "AcqRel", "SeqCst"],
        };
        let name = match unwrapped(written) {
            Expr::Path(path) => path.path.segments.last().map(|last| &last.ident),
            _ => None,
        };
        let Some(name) = name.filter(|name| allowed.iter().any(|allowed| name == allowed)) else {
            let message = format!("write out the ordering of `{method}`: {}", allowed.join(", "));
            return refuse(written, &message);
        };
        self.check(quote!(let _: ::core::sync::atomic::Ordering = #written;));
        Ok(name.clone())
    }
}
