//! Statements as source text, each with an interpreter.

use super::leaves::{Choice, index, table_item};
use super::{IN_FIELDS, TABLE};
use crate::device_fn::expression::Expression;
use crate::device_fn::generator::Generator;
use crate::device_fn::operands::{BOOL, Operands, Slot, Type};
use crate::device_fn::oracle;
use rand::Rng;

pub(super) struct Statement {
    pub(super) source: String,
    interpreter: Box<dyn Fn(&mut Operands) -> Flow>,
}

/// How a statement ends. A loop is named by how many are around it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flow {
    Next,
    Break(usize),
    Continue(usize),
    Return,
}

#[derive(Clone, Copy)]
pub(super) struct Scope {
    /// How many more blocks may nest.
    levels: usize,
    loops: usize,
    has_table: bool,
}

impl Scope {
    pub(super) const OUTERMOST: Self = Self { levels: 2, loops: 0, has_table: true };
    pub(super) const HELPER: Self = Self { levels: 1, loops: 0, has_table: false };
}

impl Statement {
    fn new(source: String, interpreter: impl Fn(&mut Operands) -> Flow + 'static) -> Self {
        Self { source, interpreter: Box::new(interpreter) }
    }

    fn plain(source: String, effect: impl Fn(&mut Operands) + 'static) -> Self {
        Self::new(source + ";\n", move |all| {
            effect(all);
            Flow::Next
        })
    }

    pub(super) fn run(&self, operands: &mut Operands) -> Flow {
        (self.interpreter)(operands)
    }
}

pub(super) fn sequence(parts: Vec<Statement>) -> Statement {
    Statement::new(parts.iter().map(|part| &*part.source).collect(), move |all| {
        parts
            .iter()
            .map(|part| part.run(all))
            .find(|&flow| flow != Flow::Next)
            .unwrap_or(Flow::Next)
    })
}

pub(super) fn block(generator: &mut Generator, scope: Scope, len: usize) -> Statement {
    sequence((0..len).map(|_| statement(generator, scope)).collect())
}

fn statement(generator: &mut Generator, scope: Scope) -> Statement {
    let inner = Scope { levels: scope.levels.saturating_sub(1), ..scope };
    match generator.random.random_range(if scope.levels == 0 { 6 } else { 0 }..14) {
        0 => {
            let condition = generator.expression(BOOL, 0);
            let [first, second] = [2, 1].map(|len| block(generator, inner, len));
            let source = format!(
                "if {} {{\n{}}} else {{\n{}}}\n",
                condition.source, first.source, second.source
            );
            Statement::new(source, move |all| {
                if condition.evaluate(all) != 0 { &first } else { &second }.run(all)
            })
        }
        1 => {
            let choice = Choice::new(generator);
            let arms = [(); Choice::ARMS].map(|()| statement(generator, inner));
            let source =
                choice.source(arms.each_ref().map(|arm| format!("{{\n{}}}\n", arm.source)), "\n");
            Statement::new(source + "\n", move |all| arms[choice.arm(all)].run(all))
        }
        2..4 => counted_loop(generator, inner),
        4 => conditional_loop(generator, inner),
        5 => {
            // A `let` is a copy, which later assignments leave alone.
            let (slot, between) = (slot(generator), block(generator, inner, 2));
            let other = Slot { index: 1 - slot.index, ..slot };
            let source = format!(
                "{{\nlet old = {};\n{}{} = old;\n}}\n",
                name(slot),
                between.source,
                name(other)
            );
            Statement::new(source, move |all| {
                let (old, flow) = (slot.get(all), between.run(all));
                if flow == Flow::Next {
                    other.set(all, old);
                }
                flow
            })
        }
        6 | 7 if scope.loops > 0 => {
            let target = generator.random.random_range(0..scope.loops);
            let jumps = [("break", Flow::Break(target)), ("continue", Flow::Continue(target))];
            let (keyword, flow) = generator.pick(&jumps);
            jump_if(generator.expression(BOOL, 0), &format!("{keyword} 'loop{target}"), flow)
        }
        8 if scope.levels == 0 => {
            jump_if(generator.expression(BOOL, 0), "return FINISH", Flow::Return)
        }
        8 => {
            let [first, second] = [(); 2].map(|()| generator.expression(BOOL, 0));
            let condition = first.binary("||", second);
            Statement::plain(format!("assert!({})", condition.source), move |all| {
                oracle::require(condition.evaluate(all) != 0);
            })
        }
        9 | 10 => array_assignment(generator, scope),
        11 => {
            let slots = [slot(generator), slot(generator)];
            let values = slots.map(|slot| generator.expression(slot.of, 1));
            let [first, second] = slots.map(name);
            let source =
                format!("({first}, {second}) = ({}, {})", values[0].source, values[1].source);
            Statement::plain(source, move |all| {
                let values = values.each_ref().map(|value| value.evaluate(all));
                slots.iter().zip(values).for_each(|(slot, bits)| slot.set(all, bits));
            })
        }
        _ => {
            let slot = slot(generator);
            let operator = operator(generator, slot.of);
            update(slot, operator, generator.expression(slot.of, 1))
        }
    }
}

fn slot(generator: &mut Generator) -> Slot {
    Slot { of: generator.number(), index: generator.random.random_range(0..2) }
}

fn name(slot: Slot) -> String {
    Expression::operand(slot.of, slot.index).source
}

/// What comes before the `=` of an assignment.
fn operator(generator: &mut Generator, of: Type) -> &'static str {
    let all = ["", "", "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"];
    generator.pick(if of.is_integer() { &all } else { &all[..7] })
}

fn assign(all: &mut Operands, slot: Slot, operator: &str, bits: u128) {
    let updated = || oracle::binary(slot.of, operator, slot.get(all), bits);
    let bits = if operator.is_empty() { bits } else { updated() };
    slot.set(all, bits);
}

pub(super) fn update(slot: Slot, operator: &'static str, value: Expression) -> Statement {
    Statement::plain(format!("{} {operator}= {}", name(slot), value.source), move |all| {
        assign(all, slot, operator, value.evaluate(all));
    })
}

fn array_assignment(generator: &mut Generator, scope: Scope) -> Statement {
    let of = Type::named(generator.pick(&IN_FIELDS));
    let (field, value) = (of.name, generator.expression(of, 1));
    let both = [0, 1].map(|index| Slot { of, index });
    match generator.random.random_range(0..4) {
        0 => Statement::plain(format!("x.{field} = [{}; 2]", value.source), move |all| {
            let bits = value.evaluate(all);
            both.iter().for_each(|slot| slot.set(all, bits));
        }),
        1 if scope.has_table => {
            let (condition, item) = (generator.expression(BOOL, 0), index(generator, TABLE.len()));
            let source = format!(
                "x.{field} = if {} {{ table[{}].{field} }} else {{ [x.{field}[1], {}] }}",
                condition.source, item.source, value.source
            );
            Statement::plain(source, move |all| {
                let pair = match condition.evaluate(all) {
                    0 => [both[1].get(all), value.evaluate(all)],
                    _ => both.map(|slot| slot.get(&table_item(item.evaluate(all)))),
                };
                both.iter().zip(pair).for_each(|(slot, bits)| slot.set(all, bits));
            })
        }
        _ => {
            let (index, operator) = (index(generator, 2), operator(generator, of));
            Statement::plain(
                format!("x.{field}[{}] {operator}= {}", index.source, value.source),
                move |all| {
                    let index = index.evaluate(all) as usize;
                    oracle::require(index < 2);
                    assign(all, both[index % 2], operator, value.evaluate(all));
                },
            )
        }
    }
}

fn jump_if(condition: Expression, jump: &str, flow: Flow) -> Statement {
    Statement::new(format!("if {} {{\n{jump};\n}}\n", condition.source), move |all| {
        if condition.evaluate(all) != 0 { flow } else { Flow::Next }
    })
}

/// How the loop at `depth` ends after a round that ended in `flow`, or `None` if it goes on.
fn after_round(flow: Flow, depth: usize) -> Option<Flow> {
    match flow {
        Flow::Next => None,
        Flow::Continue(target) if target == depth => None,
        Flow::Break(target) if target == depth => Some(Flow::Next),
        outer => Some(outer),
    }
}

fn counted_loop(generator: &mut Generator, scope: Scope) -> Statement {
    let (depth, of) = (scope.loops, generator.integer());
    let body = block(generator, Scope { loops: depth + 1, ..scope }, 3);
    // Some ranges end at the type's largest value, where a counter could overflow.
    let start = match generator.random.random_bool(0.3) {
        true => Expression::constant(of, generator.random.random_range(0..2)),
        false => Expression::operand(of, 0),
    };
    let few = Expression::operand(of, 1).binary("%", Expression::constant(of, 4));
    let end = match start.slots.is_empty() {
        true => Expression::constant(of, 3),
        false => Expression::operand(of, 0).binary("saturating_add", few),
    };
    let [is_inclusive, is_reversed] = [(); 2].map(|()| generator.random.random_bool(0.4));
    let dots = if is_inclusive { "..=" } else { ".." };
    let range = format!("{}{dots}{}", start.source, end.source);
    let range = if is_reversed { format!("({range}).rev()") } else { range };
    let total = Slot { of, index: 1 };
    let source = format!(
        "'loop{depth}: for i in {range} {{\n{0} = {0} * 3 + i;\n{1}}}\n",
        name(total),
        body.source
    );
    Statement::new(source, move |all| {
        let number = |bits| if of.name.starts_with('i') { of.signed(bits) } else { bits as i128 };
        let past = number(end.evaluate(all)) + i128::from(is_inclusive);
        let mut counters: Vec<_> = (number(start.evaluate(all))..past).collect();
        if is_reversed {
            counters.reverse();
        }
        let round = |counter: i128| {
            total.set(all, (total.get(all) * 3).wrapping_add(counter as u128));
            after_round(body.run(all), depth)
        };
        counters.into_iter().find_map(round).unwrap_or(Flow::Next)
    })
}

fn conditional_loop(generator: &mut Generator, scope: Scope) -> Statement {
    const MOST_ROUNDS: usize = 3;
    let (depth, condition) = (scope.loops, generator.expression(BOOL, 0));
    let body = block(generator, Scope { loops: depth + 1, ..scope }, 3);
    let goes_on = format!("rounds < {MOST_ROUNDS} && {}", condition.source);
    let head = match generator.random.random_bool(0.5) {
        true => format!("while {goes_on} {{\n"),
        false => format!("loop {{\nif !({goes_on}) {{\nbreak;\n}}\n"),
    };
    let source = format!(
        "{{\nlet mut rounds = 0;\n'loop{depth}: {head}rounds += 1;\n{}}}\n}}\n",
        body.source
    );
    Statement::new(source, move |all| {
        let round = |_| match condition.evaluate(all) {
            0 => Some(Flow::Next),
            _ => after_round(body.run(all), depth),
        };
        (0..MOST_ROUNDS).find_map(round).unwrap_or(Flow::Next)
    })
}
