//! Type-checks steps before they reach a GPU. Safe code can forge steps, so nothing is trusted.
//!
//! Only types and bounds need checking: every value starts as zero bits, so none is read
//! uninitialised, and every index is tested at run time where it is used.

use super::{
    Draft, MAX_HELPER_DEPTH, Requirement, Root, Routine, Signature, Step, Table, Type, operation,
    word_bytes,
};
use crate::base::{Error, Result};
use std::alloc::Layout;

/// Each of a GPU's threads holds its own copy of a value, and copies it a word at a time.
const MAX_VALUE_BYTES: usize = 4096;

/// NVRTC recurses on nested blocks. No function that the macro accepts comes near this limit.
const MAX_OPEN_BLOCKS: usize = 512;

/// Returns the type of each value, and the length of the longest chain of helper calls.
pub(super) fn check(signature: &Signature, draft: &Draft) -> Result<(Vec<Type>, usize)> {
    let mut checker = Checker {
        signature,
        tables: &draft.tables,
        literals: &draft.literals,
        captures: &draft.captures,
        values: Vec::with_capacity(draft.steps.len()),
        blocks: Vec::new(),
        reach: None,
        arguments: Vec::new(),
        table_arguments: Vec::new(),
        strides: 0,
        depth: 0,
    };
    draft.steps.iter().try_for_each(|&step| checker.step(step))?;
    let Checker { values, blocks, reach, arguments, table_arguments, depth, .. } = checker;
    require(
        blocks.is_empty() && reach.is_none() && arguments.is_empty() && table_arguments.is_empty(),
    )?;
    Ok((values.iter().map(|value| value.of).collect(), depth))
}

struct Checker<'a> {
    signature: &'a Signature,
    tables: &'a [Table],
    /// The words that no step has consumed yet.
    literals: &'a [u64],
    captures: &'a [u64],
    values: Vec<ValueInfo>,
    blocks: Vec<OpenBlock>,
    /// The largest offset that the pending `Subscript` steps can add to the next load or store.
    reach: Option<usize>,
    /// The bitwise OR of their strides.
    strides: usize,
    /// The arguments of the next call or atomic method.
    arguments: Vec<ValueInfo>,
    table_arguments: Vec<Table>,
    depth: usize,
}

#[derive(Clone, Copy)]
struct ValueInfo {
    of: Type,
    is_variable: bool,
}

#[derive(PartialEq)]
enum OpenBlock {
    Then,
    Else,
    Loop,
}

impl Checker<'_> {
    fn step(&mut self, step: Step) -> Result<()> {
        let takes_subscripts = matches!(
            step,
            Step::Subscript { .. } | Step::Load { .. } | Step::Store { .. } | Step::Atomic { .. }
        );
        let is_in_call = matches!(step, Step::Argument(_) | Step::TableArgument(_) | Step::Call(_));
        let takes_arguments =
            is_in_call || matches!(step, Step::Subscript { .. } | Step::Atomic { .. });
        require(self.blocks.len() <= MAX_OPEN_BLOCKS)?;
        require(takes_subscripts || self.reach.is_none())?;
        require(takes_arguments || self.arguments.is_empty())?;
        require(is_in_call || self.table_arguments.is_empty())?;

        let of = match step {
            Step::Literal(of) | Step::Capture(of) => {
                let is_literal = matches!(step, Step::Literal(_));
                let words = if is_literal { &mut self.literals } else { &mut self.captures };
                defined(words.split_off(..of.words())).map(|_| of)?
            }
            Step::Load { of, from, offset } => self.access(from, offset, of).map(|()| of)?,
            Step::TableLen(table) => require(table < self.tables.len()).map(|()| Type::USIZE)?,
            Step::Unary(operation, operand) => defined(operation.result(self.type_of(operand)?))?,
            Step::Binary(operation, left, right) => {
                defined(operation.result(self.type_of(left)?, self.type_of(right)?))?
            }
            Step::Ternary(operation, first, second, third) => defined(operation.result([
                self.type_of(first)?,
                self.type_of(second)?,
                self.type_of(third)?,
            ]))?,
            Step::Cast(source, target) => defined(operation::cast(self.type_of(source)?, target))?,
            Step::Reinterpret(source, target) => {
                defined(operation::reinterpret(self.type_of(source)?, target))?
            }
            Step::Repeat(item, of) => {
                let item_bytes = self.type_of(item)?.bytes();
                require(matches!(of, Type::Record(bytes) if bytes.is_multiple_of(item_bytes)))?;
                of
            }
            Step::Call(routine) => self.call(routine)?,
            Step::Atomic { method, of, on, offset, .. } => {
                let operands = self.arguments.drain(..).map(|operand| operand.of);
                require(operands.eq(std::iter::repeat_n(of, method.operands())))?;
                self.check_is_word(on, offset, of)?;
                self.access(on, offset, of)?;
                defined(method.result(of))?
            }
            Step::Borrowed { of, parameter } => {
                require(defined(self.signature.parameters.get(parameter))?.size() == of.bytes())?;
                of
            }
            Step::Variable(source) => self.type_of(source)?,
            Step::Zeroed(of) => of,
            Step::For { start, end, .. } => {
                let of = self.type_of(start)?;
                self.blocks.push(OpenBlock::Loop);
                require(of.is_integer() && of == self.type_of(end)?).map(|()| of)?
            }
            _ => return self.statement(step),
        };
        Error::check_limit(
            "the size of a value that `device_fn!` builds or copies",
            of.bytes(),
            MAX_VALUE_BYTES,
            "read only its parts, and borrow a table's item with `&`",
        )?;
        let is_variable =
            matches!(step, Step::Variable(_) | Step::Zeroed(_) | Step::Borrowed { .. });
        self.values.push(ValueInfo { of, is_variable });
        Ok(())
    }

    /// A step that defines no value.
    fn statement(&mut self, step: Step) -> Result<()> {
        match step {
            Step::Subscript { index, stride, len, .. } => {
                require(self.type_of(index)? == Type::USIZE && len > 0)?;
                let reach = stride.saturating_mul(len - 1);
                self.reach = Some(reach.saturating_add(self.reach.unwrap_or(0)));
                self.strides |= stride;
            }
            Step::Require(requirement) => require(self.is_well_typed(requirement)?)?,
            Step::Argument(value) => self.arguments.push(self.value(value)?),
            Step::TableArgument(table) => self.table_arguments.push(self.table(table)?),
            Step::Assign { variable, source } => {
                let ValueInfo { of, is_variable } = self.value(variable)?;
                require(is_variable && of == self.type_of(source)?)?;
            }
            Step::Store { to, offset, source } => {
                require(match to {
                    Root::Parameter(_) => false,
                    Root::Value(variable) => self.value(variable)?.is_variable,
                    Root::TableItem { table, .. } => self.table(table)?.is_mut,
                })?;
                self.access(to, offset, self.type_of(source)?)?;
            }
            Step::Canonicalize(value) => drop(self.value(value)?),
            Step::If(condition) => {
                require(self.type_of(condition)? == Type::Bool)?;
                self.blocks.push(OpenBlock::Then);
            }
            Step::Else => {
                require(self.blocks.pop() == Some(OpenBlock::Then))?;
                self.blocks.push(OpenBlock::Else);
            }
            Step::Loop => self.blocks.push(OpenBlock::Loop),
            Step::End => require(self.blocks.pop().is_some())?,
            Step::Break(depth) | Step::Continue(depth) => {
                require(depth < self.blocks.iter().filter(|it| **it == OpenBlock::Loop).count())?;
            }
            Step::Return(value) => require(self.type_of(value)? == self.signature.result)?,
            _ => unreachable!("{step:?} defines a value"),
        }
        Ok(())
    }

    fn value(&self, number: usize) -> Result<ValueInfo> {
        defined(self.values.get(number).copied())
    }

    fn table(&self, number: usize) -> Result<Table> {
        defined(self.tables.get(number).copied())
    }

    fn type_of(&self, number: usize) -> Result<Type> {
        self.value(number).map(|value| value.of)
    }

    fn is_well_typed(&self, requirement: Requirement) -> Result<bool> {
        Ok(match requirement {
            Requirement::InArray { index, .. } => self.type_of(index)? == Type::USIZE,
            Requirement::InTable { table, index } => {
                table < self.tables.len() && self.type_of(index)? == Type::USIZE
            }
            Requirement::Divisor(divisor) => self.type_of(divisor)?.is_arithmetic(),
            Requirement::Logarithm(number) => self.type_of(number)?.is_integer(),
            Requirement::CapturedQuotient(condition) | Requirement::Assertion { condition, .. } => {
                self.type_of(condition)? == Type::Bool
            }
            Requirement::NoEarlierFailure => true,
        })
    }

    /// Checks that an atomic method is on one whole word of a `mut` table.
    fn check_is_word(&self, root: Root, offset: usize, of: Type) -> Result<()> {
        let Root::TableItem { table, .. } = root else { return require(false) };
        let Table { item, is_mut } = self.table(table)?;
        let word = word_bytes(item.align());
        if of.bytes() == word && (offset | self.strides).is_multiple_of(word) {
            return require(is_mut);
        }
        let problem = format!(
            "an atomic method on table {table} needs an aligned number of {word} bytes; give this \
             field a table of its own"
        );
        Err(Error::invalid("device_fn!", problem))
    }

    /// Checks that a load or a store stays inside `root`, for any values of the pending subscripts.
    fn access(&mut self, root: Root, offset: usize, of: Type) -> Result<()> {
        let size = match root {
            Root::Parameter(number) => defined(self.signature.parameters.get(number))?.size(),
            Root::Value(number) => match self.type_of(number)? {
                Type::Record(bytes) => bytes,
                _ => return require(false),
            },
            Root::TableItem { table, index } => {
                require(self.type_of(index)? == Type::USIZE)?;
                self.table(table)?.item.size()
            }
        };
        self.strides = 0;
        let last_offset = offset.saturating_add(self.reach.take().unwrap_or(0));
        if last_offset.saturating_add(of.bytes()) <= size {
            return Ok(());
        }
        let root = match root {
            Root::Parameter(number) => format!("parameter {number}"),
            Root::Value(_) => "a variable".into(),
            Root::TableItem { table, .. } => format!("an item of table {table}"),
        };
        let problem = format!(
            "it reaches outside the {size} bytes of {root}, as through a `Deref` or an `Index` \
             that leads elsewhere; use the record's own fields"
        );
        Err(Error::invalid("device_fn!", problem))
    }

    fn call(&mut self, routine: &Routine) -> Result<Type> {
        let callee = routine.tree()?;
        let sizes = callee.signature.parameters.iter().map(Layout::size);
        require(sizes.eq(self.arguments.iter().map(|argument| argument.of.bytes())))?;
        for (number, ValueInfo { of, is_variable }) in self.arguments.drain(..).enumerate() {
            require(callee.borrowed(number).is_none_or(|wanted| is_variable && wanted == of))?;
        }
        require(self.table_arguments.drain(..).eq(callee.tables.iter().copied()))?;
        self.depth = self.depth.max(callee.depth + 1);
        let chain = "the longest chain of calls in `device_fn!`";
        Error::check_limit(chain, self.depth, MAX_HELPER_DEPTH, "merge some of its helpers")?;
        Ok(callee.signature.result)
    }
}

pub(super) fn require(condition: bool) -> Result<()> {
    defined(condition.then_some(()))
}

fn defined<T>(value: Option<T>) -> Result<T> {
    let problem = "its steps are not ones that the macro makes; use the macro";
    value.ok_or_else(|| Error::invalid("device_fn!", problem))
}
