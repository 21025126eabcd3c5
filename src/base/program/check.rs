//! Checks steps before they can reach a GPU, trusting nothing about who made them.

use super::{Binary, Step, Type, Unary};
use crate::base::{Error, HasScalar, Result, Scalar, ScalarKind};
use std::alloc::Layout;

pub(super) struct Checker {
    parameters: &'static [Layout],
    values: Vec<Value>,
    branches: Vec<Branch>,
    /// How many bytes the subscripts since the last load can move the next one.
    reach: Option<usize>,
}

#[derive(Clone, Copy)]
struct Value {
    of: Type,
    /// The bits of a literal, a capture, or a condition that those have settled.
    known: Option<u128>,
    assignable: bool,
}

struct Branch {
    /// Whether the current arm runs, if that is the same for all parameters.
    taken: Option<bool>,
    in_else: bool,
}

impl Checker {
    pub(super) fn new(parameters: &'static [Layout]) -> Self {
        Self { parameters, values: Vec::new(), branches: Vec::new(), reach: None }
    }

    /// Returns the type of each value.
    pub(super) fn check(mut self, steps: &[Step], result: usize, of: Type) -> Result<Vec<Type>> {
        for &step in steps {
            let moves_load = matches!(step, Step::Subscript { .. } | Step::Load { .. });
            require(moves_load || self.reach.is_none())?;
            if let Some(of) = self.step(step)? {
                let known = match step {
                    Step::Literal { bits, .. } | Step::Capture { bits, .. } => Some(bits),
                    Step::Variable(source) if of == Type::Bool => self.value(source)?.known,
                    _ => None,
                };
                self.values.push(Value {
                    of,
                    known,
                    assignable: matches!(step, Step::Variable(_)),
                });
            }
        }
        require(self.branches.is_empty() && self.reach.is_none() && self.value(result)?.of == of)?;
        Ok(self.values.iter().map(|value| value.of).collect())
    }

    /// Returns the type of the value that the step defines, if it defines one.
    fn step(&mut self, step: Step) -> Result<Option<Type>> {
        match step {
            Step::Literal { of, .. } | Step::Capture { of, .. } => return Ok(Some(of)),
            Step::Load { of, parameter, offset } => {
                return self.load(of, parameter, offset).map(|()| Some(of));
            }
            Step::Unary(operation, operand) => {
                return unary(operation, self.value(operand)?.of).map(Some);
            }
            Step::Binary(operation, left, right) => {
                return binary(operation, self.value(left)?.of, self.value(right)?.of).map(Some);
            }
            Step::Cast(source, target) => return cast(self.value(source)?.of, target).map(Some),
            Step::Variable(source) => return Ok(Some(self.value(source)?.of)),

            Step::Subscript { index, stride, len } => self.subscript(index, stride, len)?,
            Step::Assign { variable, source } => {
                let Value { of, assignable, .. } = self.value(variable)?;
                require(assignable && of == self.value(source)?.of)?;
                if self.is_reachable() {
                    self.values[variable].known = None;
                }
            }
            Step::Canonicalize(value) => drop(self.value(value)?),
            Step::If(condition) => {
                let Value { of, known, .. } = self.value(condition)?;
                require(of == Type::Bool)?;
                self.branches.push(Branch { taken: known.map(|bits| bits != 0), in_else: false });
            }
            Step::Else => {
                let Branch { taken, in_else } = self.branches.pop().ok_or_else(malformed)?;
                require(!in_else)?;
                self.branches.push(Branch { taken: taken.map(|taken| !taken), in_else: true });
            }
            Step::End => require(self.branches.pop().is_some())?,
        }
        Ok(None)
    }

    fn value(&self, number: usize) -> Result<Value> {
        self.values.get(number).copied().ok_or_else(malformed)
    }

    fn is_reachable(&self) -> bool {
        self.branches.iter().all(|branch| branch.taken != Some(false))
    }

    fn subscript(&mut self, index: usize, stride: usize, len: usize) -> Result<()> {
        let Value { of: Type::Number(usize::SCALAR), known: Some(index), .. } =
            self.value(index)?
        else {
            return Err(malformed());
        };
        require(stride > 0 && len > 0)?;
        // `if axis < 3 { a.position[axis] .. }` is fine for any `axis`.
        if self.is_reachable() && index >= len as u128 {
            let problem = format!("it indexes an array with {index}; capture an index in 0..{len}");
            return Err(Error::invalid("device_fn!", problem));
        }
        self.reach = Some(stride.saturating_mul(len - 1).saturating_add(self.reach.unwrap_or(0)));
        Ok(())
    }

    fn load(&mut self, of: Type, parameter: usize, offset: usize) -> Result<()> {
        let size = self.parameters.get(parameter).ok_or_else(malformed)?.size();
        let last_offset = offset.saturating_add(self.reach.take().unwrap_or(0));
        if last_offset.saturating_add(of.bytes()) > size {
            let problem = format!(
                "it reads outside the {size} bytes of parameter {parameter}, as through a `Deref` \
                 or an `Index` that leads elsewhere; read the record's own fields"
            );
            return Err(Error::invalid("device_fn!", problem));
        }
        Ok(())
    }
}

fn unary(operation: Unary, operand: Type) -> Result<Type> {
    let (defined, result) = match operation {
        Unary::Neg | Unary::Abs => (operand != Type::Bool, operand),
        Unary::Not => (!operand.is_float(), operand),
        Unary::Sqrt => (operand.is_float(), operand),
        Unary::IsNan => (operand.is_float(), Type::Bool),
        Unary::ToBits => {
            let bits = Scalar { kind: ScalarKind::Unsigned, bytes: operand.bytes() };
            (operand.is_float(), Type::Number(bits))
        }
    };
    require(defined).map(|()| result)
}

fn binary(operation: Binary, left: Type, right: Type) -> Result<Type> {
    use Binary::*;
    let (defined, result) = match operation {
        Add | Sub | Mul | Div | Rem | Min | Max => (left == right && left != Type::Bool, left),
        And | Or | Xor => (left == right && !left.is_float(), left),
        Shl | Shr => (left.is_integer() && right.is_integer(), left),
        Eq | Ne | Lt | Le | Gt | Ge => (left == right, Type::Bool),
    };
    require(defined).map(|()| result)
}

fn cast(source: Type, target: Type) -> Result<Type> {
    let defined = if source == Type::Bool { !target.is_float() } else { target != Type::Bool };
    require(defined).map(|()| target)
}

fn require(condition: bool) -> Result<()> {
    if condition { Ok(()) } else { Err(malformed()) }
}

fn malformed() -> Error {
    Error::invalid("device_fn!", "its steps are not ones that the macro makes; use the macro")
}
