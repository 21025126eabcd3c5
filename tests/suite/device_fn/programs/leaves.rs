//! The expressions that only programs have: computed indices, tables, `match` and helpers.

use super::statements::{self, Scope, Statement};
use super::{IN_FIELDS, TABLE, body, generator};
use crate::device_fn::expression::Expression;
use crate::device_fn::generator::Generator;
use crate::device_fn::operands::{BOOL, Operands, Slot, Type};
use crate::device_fn::oracle::require;
use bytemuck::Zeroable;
use rand::Rng;

const HELPERS: u64 = 3;

pub(super) fn any(generator: &mut Generator, of: Type) -> Expression {
    let (name, field) = (of.name, Type::named(generator.pick(&IN_FIELDS)));
    match generator.random.random_range(0..9) {
        0..2 => {
            let index = index(generator, 2);
            let source = format!("x.{}[{}]", field.name, index.source);
            leaf(field, source, move |all| element(all, field, index.evaluate(all))).cast(of)
        }
        2..5 => {
            let (item, index) = (index(generator, TABLE.len()), index(generator, 2));
            let source = format!("table[{}].{name}[{}]", item.source, index.source);
            leaf(of, source, move |all| {
                element(&table_item(item.evaluate(all)), of, index.evaluate(all))
            })
        }
        5 => leaf(Type::named("usize"), "table.len()".into(), |_| TABLE.len() as u128).cast(of),
        6 => {
            let choice = Choice::new(generator);
            let arms = [(); Choice::ARMS].map(|()| generator.maybe_constant(of, 0));
            let source = choice.source(arms.each_ref().map(|arm| format!("{}, ", arm.source)), " ");
            leaf(of, format!("({source})"), move |all| arms[choice.arm(all)].evaluate(all))
        }
        _ => {
            let number = generator.random.random_range(0..HELPERS);
            call(generator, number).cast(of)
        }
    }
}

fn leaf(of: Type, source: String, oracle: impl Fn(&Operands) -> u128 + 'static) -> Expression {
    Expression::new(of, source, Vec::new(), oracle)
}

/// An index for `len` items, which may be just past them.
pub(super) fn index(generator: &mut Generator, len: usize) -> Expression {
    let usize = Type::named("usize");
    let any =
        Expression::operand(generator.integer(), generator.random.random_range(0..2)).cast(usize);
    let is_loose = generator.random.random_bool(0.1);
    any.binary("%", Expression::constant(usize, len as u128 + u128::from(is_loose)))
}

fn element(all: &Operands, of: Type, index: u128) -> u128 {
    require(index < 2);
    Slot { of, index: index as usize % 2 }.get(all)
}

pub(super) fn table_item(index: u128) -> Operands {
    require(index < TABLE.len() as u128);
    TABLE[index as usize % TABLE.len()]
}

/// The subject and the patterns of a `match`.
pub(super) struct Choice {
    number: Expression,
    truth: Expression,
    split: u128,
}

impl Choice {
    pub(super) const ARMS: usize = 4;

    pub(super) fn new(generator: &mut Generator) -> Self {
        let number = Expression::operand(generator.integer(), generator.random.random_range(0..2));
        // Plain operands, or one `match` would nest in another without end.
        let leaf = generator.leaf.take();
        let truth = generator.expression(BOOL, 0);
        generator.leaf = leaf;
        Self { number, truth, split: generator.random.random_range(2..4) }
    }

    pub(super) fn source(
        &self,
        [first, second, third, last]: [String; Self::ARMS],
        gap: &str,
    ) -> String {
        let (number, truth, split) = (&self.number.source, &self.truth.source, self.split);
        format!(
            "match ({number}, {truth}) {{{gap}(0 | 7, _) => {first}(1..={split}, true) => {second}\
             (n @ 1.., _) if n % 2 == 0 => {third}_ => {last}}}"
        )
    }

    pub(super) fn arm(&self, all: &Operands) -> usize {
        let (of, bits) = (self.number.of, self.number.evaluate(all));
        let truth = self.truth.evaluate(all) != 0;
        let is_negative = of.name.starts_with('i') && of.signed(bits) < 0;
        let matches = [
            bits == 0 || bits == 7,
            (1..=self.split).contains(&bits) && truth,
            !is_negative && bits >= 1 && bits.is_multiple_of(2),
        ];
        matches.iter().take_while(|&&matches| !matches).count()
    }
}

/// A helper puts its arguments into operands that are otherwise zero, and returns the first again.
struct Helper {
    parameters: [Slot; 2],
    statements: Statement,
}

fn helper(number: u64) -> Helper {
    let mut generator = generator(100 + number);
    let first = Slot { of: Type::named(IN_FIELDS[2 + number as usize]), index: 0 };
    let parameters = [first, Slot { of: generator.number(), index: 1 }];
    let mut parts = vec![statements::block(&mut generator, Scope::HELPER, 2)];
    let mut addend = Expression::operand(parameters[1].of, 1).cast(first.of);
    if let Some(callee) = number.checked_sub(1) {
        addend = addend.binary("-", call(&mut generator, callee).cast(first.of));
    }
    parts.push(statements::update(first, "+", addend));
    Helper { parameters, statements: statements::sequence(parts) }
}

fn call(generator: &mut Generator, number: u64) -> Expression {
    let Helper { parameters, statements } = helper(number);
    let arguments =
        parameters.map(|slot| Expression::operand(slot.of, generator.random.random_range(0..2)));
    let source =
        format!("helper_{number}({}, &{{ {} }})", arguments[0].source, arguments[1].source);
    leaf(parameters[0].of, source, move |all| {
        let mut own = Operands::zeroed();
        parameters
            .iter()
            .zip(&arguments)
            .for_each(|(slot, from)| slot.set(&mut own, from.evaluate(all)));
        statements.run(&mut own);
        parameters[0].get(&own)
    })
}

pub(super) fn helpers_source() -> String {
    let source = |number| {
        let Helper { parameters, statements } = helper(number);
        let [first, second] = parameters.map(|slot| slot.of.name);
        let text =
            format!("x.{first}[0] = first;\nx.{second}[1] = *second;\n{}", statements.source);
        let body = body(&text, "ZEROS", &format!(".{first}[0]"));
        format!(
            "#[device]\nfn helper_{number}(first: {first}, second: &{second}) -> {first} {body}"
        )
    };
    (0..HELPERS).map(source).collect()
}
