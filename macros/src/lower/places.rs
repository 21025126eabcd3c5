//! Names, fields and elements, to read and to assign to.

use super::{Lowered, Lowering, Value, refuse, unwrapped};
use crate::operators::Operator;
use crate::step::{Definition, Place, Projection, Requirement, Root};
use syn::spanned::Spanned;
use syn::{Expr, ExprBinary, ExprIndex, ExprLit, ExprUnary, Lit, UnOp};

impl Lowering<'_> {
    /// Follows `expression` to a part of something, without reading it.
    pub(super) fn locate(&mut self, expression: &Expr) -> Lowered<Value> {
        let expression = unwrapped(expression);
        if self.is_fixed(expression) {
            return self.value(expression);
        }
        match expression {
            Expr::Path(path) => Ok(self.named(path).expect("any other path is fixed")),
            Expr::Field(field) => self.nested(field.member.span(), |this| {
                let whole = this.locate(&field.base)?;
                this.field(whole, &field.member)
            }),
            Expr::Index(element) => self.nested(element.span(), |this| this.element(element)),
            Expr::Unary(ExprUnary { op: UnOp::Deref(star), expr, .. }) => {
                self.nested(star.span, |this| this.locate(expr))
            }
            other => self.value(other),
        }
    }

    /// Reads now what may change before it is used. Also an item of a table, so that a loop does
    /// not read it again, unless it is only borrowed.
    pub(super) fn read(&mut self, expression: &Expr, is_borrowed: bool) -> Lowered<Value> {
        let located = self.locate(expression)?;
        self.map_leaves(located, &|this, leaf| match &leaf {
            Value::Place(place) if place.is_whole_table() => Ok(leaf),
            Value::Place(Place { root, .. })
                if root.is_writable() || !is_borrowed && matches!(root, Root::Table { .. }) =>
            {
                this.local(leaf).map(Value::from)
            }
            _ => Ok(leaf),
        })
    }

    fn element(&mut self, element: &ExprIndex) -> Lowered<Value> {
        let array = self.locate(&element.expr)?;
        let is_table = matches!(&array, Value::Place(place) if place.is_whole_table());
        let projection = match unwrapped(&element.index) {
            Expr::Lit(ExprLit { lit: Lit::Int(literal), .. }) if !is_table => {
                Projection::LiteralIndex(literal.clone())
            }
            range @ Expr::Range(_) => {
                return refuse(range, "`device_fn!` has no slices: loop over the range, and index");
            }
            index => {
                let is_captured = !is_table && self.captures() && self.is_fixed(index);
                Projection::Index { index: self.operand(index)?, is_captured }
            }
        };
        let array = self.place(array)?;
        // Here, as in Rust, and not wherever a part of the element is read later on.
        if let Projection::Index { index, is_captured } = projection {
            self.require(Requirement::InRange { array: array.clone(), index, is_captured });
        }
        self.project(Value::Place(array), projection)
    }

    /// As in Rust, the right side is evaluated first.
    pub(super) fn assign(&mut self, left: &Expr, right: &Expr) -> Lowered<()> {
        let source = self.value(right)?;
        self.assign_value(left, source)
    }

    /// As in Rust, each target in a tuple is evaluated after the one before it has been assigned.
    fn assign_value(&mut self, left: &Expr, source: Value) -> Lowered<()> {
        let Expr::Tuple(targets) = unwrapped(left) else {
            let target = self.target(left)?;
            return self.store(target, source);
        };
        let sources = self.items(source, targets.elems.len())?;
        targets.elems.iter().zip(sources).try_for_each(|(to, from)| self.assign_value(to, from))
    }

    pub(super) fn update(&mut self, binary: &ExprBinary, operator: Operator) -> Lowered<()> {
        let right = self.operand(&binary.right)?;
        let target = self.target(&binary.left)?;
        let left = self.local(target.clone())?;
        let result =
            self.define(Definition::Apply(operator, vec![left, right]), binary.op.span())?;
        self.store(target, result.into())
    }

    fn target(&mut self, expression: &Expr) -> Lowered<Value> {
        self.is_imperative = true;
        match unwrapped(expression) {
            Expr::Infer(blank) => Ok(Value::Nothing(blank.span())),
            other => {
                let target = self.locate(other)?;
                self.map_leaves(target, &|_, leaf| match leaf {
                    Value::Place(ref place) if place.is_whole_table() => {
                        refuse(other, "a table is no value: assign to its items")
                    }
                    Value::Place(ref place) if place.root.is_writable() => Ok(leaf),
                    Value::Place(Place { root: Root::Table { .. }, .. }) => refuse(
                        other,
                        "this table is only read: list it as `mut` and pass the function to \
                         `for_each`, or in a helper take it as `&mut [T]`",
                    ),
                    _ => refuse(
                        other,
                        "`device_fn!` assigns only to `mut` tables and to its own variables: \
                         declare one, or copy this into one, with `let mut`",
                    ),
                })
            }
        }
    }
}
