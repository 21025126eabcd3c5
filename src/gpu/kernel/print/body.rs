//! Prints the statements of one function.
//!
//! After a failure the printed code goes on with zeros, since a branch would keep a thread's loads
//! from overlapping. It only skips or leaves the "open" loops, which might never end on such values.
//! It leaves them one `break` at a time: after a `return`, the warp would not reconverge.

use super::places::{Address, Subscript};
use super::tables::{self, TablePart};
use super::{list, loops, operations, record_name, requirements, type_name, unit_bytes};
use crate::program::{Root, Routine, Step, Tree, Type};

const LEAVE_IF_FAILED: &str = "if (failure.has_failed) break;\n";

/// `site` is an expression for the address of the function's `Site`.
pub(super) fn print(tree: &Tree, site: &str, helper_name: &dyn Fn(&Routine) -> String) -> String {
    let mut body =
        Body {
            tree,
            site,
            helper_name,
            declarations: tables::declarations(tree.tables.len()),
            statements: String::new(),
            literals: Vec::new(),
            is_fixed: Vec::from_iter(tree.steps.iter().filter(|step| step.defines_value()).map(
                |step| matches!(step, Step::Literal(_) | Step::Capture(_) | Step::TableLen(_)),
            )),
            literal_words: &tree.literals,
            next_capture: 2 * tree.tables.len(),
            subscripts: Vec::new(),
            arguments: Vec::new(),
            table_arguments: Vec::new(),
            blocks: Vec::new(),
        };
    tree.steps.iter().enumerate().for_each(|(position, &step)| body.step(position, step));
    if !matches!(tree.steps.last(), Some(Step::Return(_))) {
        body.statements += "return {};\n";
    }
    body.declarations + &body.statements
}

struct Body<'a> {
    tree: &'a Tree,
    site: &'a str,
    helper_name: &'a dyn Fn(&Routine) -> String,
    /// Every value is declared and zeroed up front, so that no order of steps can read what is
    /// unset, and no jump passes a declaration.
    declarations: String,
    statements: String,
    /// For each value so far, its first word if it is a literal.
    literals: Vec<Option<u64>>,
    /// For each value, whether it is the same for all items.
    is_fixed: Vec<bool>,
    literal_words: &'a [u64],
    next_capture: usize,
    /// The computed indices of the next load or store.
    subscripts: Vec<Subscript>,
    /// The arguments of the next call.
    arguments: Vec<usize>,
    table_arguments: Vec<usize>,
    blocks: Vec<Block>,
}

enum Block {
    Branch,
    /// Its labels, numbered by its step's position, are printed only if a jump needs them.
    Loop {
        label: usize,
        has_labels: bool,
        /// Whether an item that has failed cannot make it much longer.
        is_bounded: bool,
        writes: bool,
    },
}

impl Body<'_> {
    fn step(&mut self, position: usize, step: Step) {
        let types = &self.tree.types;
        let statement = match step {
            Step::Literal(of) => return self.literal(of),
            Step::Capture(of) => {
                let first = self.next_capture;
                self.next_capture += of.words();
                self.define(match of {
                    Type::Bool => format!("captures[{first}] != 0"),
                    _ => format!("scalar::from_words<{}>(captures + {first})", type_name(of)),
                })
            }
            Step::Load { of, from, offset } => {
                let address = self.address(offset);
                self.define(match from {
                    Root::Parameter(number) => address.load(of, &format!("p{number}")),
                    Root::Value(number) => address.load(of, &format!("v{number}")),
                    Root::TableItem { .. } => {
                        self.table_part(from, address).load(of, self.is_in_reading_loop())
                    }
                })
            }
            Step::TableLen(table) => self.define(format!("len{table}")),
            Step::Unary(operation, operand) => self.define(operations::unary(operation, operand)),
            Step::Binary(operation, left, right) => {
                self.define(operations::binary(operation, left, right))
            }
            Step::Ternary(operation, first, second, third) => {
                self.define(operations::ternary(operation, [first, second, third]))
            }
            Step::Cast(source, target) => {
                self.define(operations::cast(source, types[source], target))
            }
            Step::Reinterpret(source, target) => {
                self.define(operations::reinterpret(source, types[source], target))
            }
            Step::Repeat(item, of) => self.define(format!(
                "scalar::repeated<{}>({})",
                type_name(of),
                self.as_record(item)
            )),
            Step::Call(routine) => self.call(routine),
            Step::Atomic { method, ordering, of, on, offset } => {
                let (address, operands) =
                    (self.address(offset), std::mem::take(&mut self.arguments));
                let result = self.table_part(on, address).atomic(method, of, &operands);
                tables::ordered(self.define(result), method, ordering)
            }
            Step::Borrowed { of, parameter } => {
                let value = self.literals.len();
                self.literals.push(None);
                return self.declarations +=
                    &format!("{}& v{value} = p{parameter};\n", type_name(of));
            }
            Step::Variable(source) => self.define(format!("v{source}")),
            Step::Zeroed(_) => self.define("{}".into()),
            Step::For { start, end, .. } => {
                let bounds = self.literals[start].zip(self.literals[end]);
                let (head, is_short) =
                    loops::counted(&self.tree.steps[position..], types[start], bounds);
                let is_fixed = self.is_fixed[start] && self.is_fixed[end];
                let ignores_items = is_fixed
                    && loops::runs_to_its_end(&self.tree.steps[position..], self.loop_depth());
                let before = self.open_loop(position, is_short || ignores_items);
                format!("{before}{head} {{\n{}", self.define("counter".into()))
            }

            Step::Require(requirement) => {
                let fails = requirements::fails(requirement, self.site);
                match self.is_in_open_loop() {
                    true => format!("if ({fails}) break;"),
                    false => format!("{fails};"),
                }
            }

            Step::Subscript { index, stride, len, .. } => {
                return self.subscripts.push(Subscript { index, stride, len });
            }
            Step::Argument(value) => return self.arguments.push(value),
            Step::TableArgument(table) => return self.table_arguments.push(table),
            Step::Assign { variable, source } => format!("v{variable} = v{source};"),
            Step::Store { to, offset, source } => {
                let (address, record) = (self.address(offset), self.as_record(source));
                match to {
                    Root::Value(variable) => address.store(variable, &record),
                    _ => self.table_part(to, address).store(types[source], &record),
                }
            }
            Step::Canonicalize(value) => match operations::canonical(value, types[value]) {
                Some(canonical) => format!("v{value} = {canonical};"),
                None => return,
            },
            Step::If(condition) => {
                self.blocks.push(Block::Branch);
                format!("if (v{condition}) {{")
            }
            Step::Else => "} else {".into(),
            // C++ may assume that a loop without side effects ends.
            Step::Loop => {
                format!("{}for (;;) {{\nasm volatile(\"\");", self.open_loop(position, false))
            }
            Step::End => self.close_block(),
            Step::Break(depth) => self.jump("break", depth),
            Step::Continue(depth) => self.jump("continue", depth),
            Step::Return(value) => self.leave(value),
        };
        self.statements += &statement;
        self.statements.push('\n');
    }

    /// A helper finds the address and length of each table where a closure does: in `captures`.
    fn call(&mut self, routine: &Routine) -> String {
        let callee = routine.tree().expect("checking found it valid");
        let words = self.table_arguments.drain(..).map(|table| format!("start{table}, len{table}"));
        let (tables, captures) = match list(words) {
            words if words.is_empty() => (words, "nullptr"),
            words => (format!("const scalar::u64 tables[] = {{{words}}}; "), "tables"),
        };
        let arguments = std::mem::take(&mut self.arguments).into_iter().enumerate();
        let arguments = arguments.map(|(number, value)| match callee.borrowed(number) {
            Some(_) => format!("v{value}"),
            None => self.as_record(value),
        });
        let failure = callee.cost.can_fail.then_some("failure");
        let arguments =
            list(arguments.chain([captures].into_iter().chain(failure).map(String::from)));
        let call = self.define(format!("{}({arguments})", (self.helper_name)(routine)));
        let leave = if failure.is_some() && self.is_in_open_loop() { LEAVE_IF_FAILED } else { "" };
        format!("{{ {tables}{call} }}{leave}")
    }

    /// Returns what goes before the loop.
    fn open_loop(&mut self, label: usize, is_bounded: bool) -> &'static str {
        let may_have_failed = self.tree.cost.can_fail && !self.is_in_open_loop();
        let writes = loops::writes(&self.tree.steps[label..]);
        self.blocks.push(Block::Loop { label, has_labels: false, is_bounded, writes });
        if may_have_failed && !is_bounded { "if (!failure.has_failed)\n" } else { "" }
    }

    fn close_block(&mut self) -> String {
        let Some(Block::Loop { label, has_labels, .. }) = self.blocks.pop() else {
            return "}".into();
        };
        let end = match has_labels {
            true => {
                format!("[[maybe_unused]] continue{label}:;\n}}\n[[maybe_unused]] break{label}:;\n")
            }
            false => "}\n".into(),
        };
        end + if self.tree.cost.can_fail && self.is_in_open_loop() { LEAVE_IF_FAILED } else { "" }
    }

    fn loop_depth(&self) -> usize {
        self.blocks.iter().filter(|block| matches!(block, Block::Loop { .. })).count()
    }

    /// Whether the innermost loop writes to no table. Only then can the compiler merge its plain loads,
    /// or lift them out of it.
    fn is_in_reading_loop(&self) -> bool {
        let innermost = self.blocks.iter().rfind(|block| matches!(block, Block::Loop { .. }));
        matches!(innermost, Some(Block::Loop { writes: false, .. }))
    }

    fn is_in_open_loop(&self) -> bool {
        self.blocks.iter().any(|block| matches!(block, Block::Loop { is_bounded: false, .. }))
    }

    fn define(&mut self, expression: String) -> String {
        let value = self.literals.len();
        self.literals.push(None);
        self.declarations += &format!("{} v{value}{{}};\n", type_name(self.tree.types[value]));
        format!("v{value} = {expression};")
    }

    fn literal(&mut self, of: Type) {
        let words = self.literal_words.split_off(..of.words()).expect("checking counted them");
        let (value, name) = (self.literals.len(), type_name(of));
        self.literals.push(words.first().copied());
        self.declarations += &match (of, words) {
            (Type::Bool, &[word]) => format!("bool v{value} = {};\n", word != 0),
            (_, &[word]) if of.is_integer() => format!("{name} v{value} = {name}({word:#x}ull);\n"),
            (_, &[word]) if of.is_float() => {
                format!("{name} v{value} = scalar::from_bits<{name}>({word:#x});\n")
            }
            (Type::Number(_), &[low, high]) => {
                format!(
                    "{name} v{value} = {name}(scalar::u128({high:#x}ull) << 64 | {low:#x}ull);\n"
                )
            }
            _ => {
                let bits = 8 * unit_bytes(of.bytes());
                let units = (0..8 * of.bytes()).step_by(bits).map(|at| words[at / 64] >> (at % 64));
                let units = list(units.map(|unit| format!("{:#x}", unit & ((1 << bits) - 1))));
                // Static, so that indexing a large one does not first copy it for each thread.
                format!("static const {name} v{value}{{{{{units}}}}};\n")
            }
        };
    }

    fn address(&mut self, offset: usize) -> Address {
        Address { offset, subscripts: std::mem::take(&mut self.subscripts) }
    }

    fn table_part(&self, root: Root, part: Address) -> TablePart {
        let Root::TableItem { table: number, index } = root else {
            unreachable!("checking found a table");
        };
        TablePart { table: self.tree.tables[number], number, index, part }
    }

    fn as_record(&self, value: usize) -> String {
        match self.tree.types[value] {
            of if of == Type::Bool || of.is_arithmetic() => {
                format!(
                    "scalar::as_record<{}>(v{value})",
                    record_name(of.bytes(), unit_bytes(of.bytes()))
                )
            }
            _ => format!("v{value}"),
        }
    }

    fn jump(&mut self, keyword: &str, depth: usize) -> String {
        let loops = self.blocks.iter_mut().filter_map(|block| match block {
            Block::Loop { label, has_labels, .. } => Some((label, has_labels)),
            Block::Branch => None,
        });
        let mut loops = loops.skip(depth);
        let (label, has_labels) = loops.next().expect("checking found the loop");
        if loops.next().is_none() {
            return format!("{keyword};");
        }
        *has_labels = true;
        format!("goto {keyword}{label};")
    }

    /// Steps may store any byte where a tuple has a `bool`, and Rust may read the result.
    fn leave(&self, value: usize) -> String {
        let bools = match self.tree.signature.result {
            Type::Record(_) => &self.tree.signature.result_bools[..],
            _ => &[],
        };
        let wrap = |result, offset| format!("scalar::with_bool({result}, {offset})");
        format!("return {};", bools.iter().fold(format!("v{value}"), wrap))
    }
}
