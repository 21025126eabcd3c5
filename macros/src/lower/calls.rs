//! Methods, associated functions and tuple structs.

use super::atomics::is_atomic;
use super::{Lowered, Lowering, is_capitalized, refuse, unwrapped};
use crate::operators;
use crate::step::{Aggregate, Conversion, Definition, Local, Projection};
use proc_macro2::{Ident, Span};
use quote::{ToTokens, quote};
use syn::{Expr, ExprCall, ExprMethodCall, ExprPath, Path, Type, parse_quote};

impl Lowering<'_> {
    pub(super) fn method_call(&mut self, call: &ExprMethodCall) -> Lowered<Definition> {
        let arguments: Vec<_> = call.args.iter().collect();
        let definition = self.method(&call.method, &call.receiver, &arguments, None)?;
        match &call.turbofish {
            Some(types) => refuse(types, "this method takes no type arguments"),
            None => Ok(definition),
        }
    }

    /// `owner` is the type in a call such as `f32::max(x, y)`.
    fn method(
        &mut self,
        name: &Ident,
        receiver: &Expr,
        arguments: &[&Expr],
        owner: Option<&Type>,
    ) -> Lowered<Definition> {
        if name == "len" {
            check_arguments(name, arguments.len(), 0)?;
            let array = self.locate(receiver)?;
            return self.place(array).map(Definition::Len);
        }
        if is_atomic(name) {
            return self.atomic(name, receiver, arguments);
        }
        // First, since in a chain of unknown methods the innermost is the one to explain.
        let mut receiver = match self.is_borrowed_name(receiver) {
            true => self.read(receiver, false)?,
            false => self.value(receiver)?,
        };
        if let Some(owner) = owner {
            receiver = self.ascribe(receiver, owner)?;
        }
        let conversion = match &*name.to_string() {
            "into" => Conversion::From,
            "to_bits" => Conversion::ToBits,
            "to_f32" => Conversion::ToF32,
            _ => {
                let (operator, expected) = operators::method(name)?;
                check_arguments(name, arguments.len(), expected)?;
                let mut operands = vec![self.local(receiver)?];
                operands.extend(self.operands(arguments.iter().copied())?);
                return Ok(Definition::Apply(operator, operands));
            }
        };
        check_arguments(name, arguments.len(), 0)?;
        Ok(Definition::Convert(conversion, self.local(receiver)?, None))
    }

    pub(super) fn call(&mut self, call: &ExprCall, span: Span) -> Lowered<Local> {
        let Expr::Path(function) = unwrapped(&call.func) else {
            return refuse(&call.func, "`device_fn!` calls a function only by its name");
        };
        let name = &function.path.segments.last().expect("a path is never empty").ident;
        let arguments: Vec<_> = call.args.iter().collect();
        if is_capitalized(name) {
            let fields = (0..).map(|position| Projection::tuple_field(position, name.span()));
            let parts = fields.zip(self.operands(arguments)?).collect();
            let name = function.to_token_stream();
            let record = Definition::Build(Aggregate::Struct { name, base: None }, parts);
            return self.define(record, span);
        }
        match owner(function) {
            Some(owner) => {
                let definition = self.associated(name, owner, &arguments)?;
                self.define(definition, span)
            }
            None => self.helper(&function.path, arguments, span),
        }
    }

    fn associated(
        &mut self,
        name: &Ident,
        owner: Type,
        arguments: &[&Expr],
    ) -> Lowered<Definition> {
        let conversion = match (&*name.to_string(), arguments) {
            ("from", _) => Conversion::From,
            ("from_bits", _) => Conversion::FromBits,
            ("from_f32", _) => Conversion::FromF32,
            (_, [receiver, rest @ ..]) => return self.method(name, receiver, rest, Some(&owner)),
            (_, []) => {
                return refuse(
                    name,
                    "a `#[device]` function calls this only in a `const { .. }` block",
                );
            }
        };
        check_arguments(name, arguments.len(), 1)?;
        Ok(Definition::Convert(conversion, self.operand(arguments[0])?, Some(Box::new(owner))))
    }
}

/// The type that a function is associated with, if it is no free function.
fn owner(function: &ExprPath) -> Option<Type> {
    const NUMBERS: &str =
        "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f16 bf16 f32 f64 bool";
    if let Some(qualified) = &function.qself {
        return Some((*qualified.ty).clone());
    }
    let Path { leading_colon, segments } = &function.path;
    let segments: Vec<_> = segments.iter().take(segments.len() - 1).collect();
    let name = &segments.last()?.ident;
    let is_type = is_capitalized(name) || NUMBERS.split(' ').any(|number| name == number);
    let path = quote!(#leading_colon #(#segments)::*);
    is_type.then(|| parse_quote!(#path))
}

pub(super) fn check_arguments(name: &Ident, count: usize, expected: usize) -> Lowered<()> {
    if count == expected {
        return Ok(());
    }
    let arguments = ["no argument", "one argument", "two arguments", "three arguments"][expected];
    refuse(name, &format!("`{name}` takes {arguments}"))
}
