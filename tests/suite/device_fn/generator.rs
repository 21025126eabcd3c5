//! The expressions under test, and the source of `generated.rs`, which holds them as closures.

use super::expression::{BIT_COUNTS, COMPARISONS, Expression, takes_amount, unsigned};
use super::expression::{binary_operations, ternary_operations, unary_operations};
use super::operands::{BOOL, Kind, NUMBERS, Type};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

const RANDOM_EXPRESSIONS: usize = 300;
const RANDOM_DEPTH: u32 = 3;

/// Each expression of a group is one `else if` deeper, and nesting is limited.
const OPERATIONS_PER_GROUP: usize = 105;

/// NVRTC takes seconds for this many, and groups compile in parallel.
const RANDOM_PER_GROUP: usize = 50;

/// Every operation on every type, every cast, and then random expressions.
pub(super) fn groups() -> Vec<Vec<Expression>> {
    let mut generator = Generator::new(1, NUMBERS.to_vec());
    let random = (0..RANDOM_EXPRESSIONS).map(|_| {
        let of = generator.number();
        generator.expression(of, RANDOM_DEPTH)
    });
    let operations = NUMBERS.iter().flat_map(|&of| operations_on(of)).chain(bools());
    grouped(operations, OPERATIONS_PER_GROUP).chain(grouped(random, RANDOM_PER_GROUP)).collect()
}

fn grouped<T>(mut items: impl Iterator<Item = T>, size: usize) -> impl Iterator<Item = Vec<T>> {
    let group = move || items.by_ref().take(size).collect::<Vec<_>>();
    std::iter::repeat_with(group).take_while(|group| !group.is_empty())
}

pub(super) fn source() -> String {
    let mut source = String::from("// Written by generator.rs. Do not edit.\ngroups! {\n");
    for (number, group) in groups().iter().enumerate() {
        source += &format!("    group_{number} {number} |x| {{\n");
        for (case, expression) in group.iter().enumerate() {
            source += &format!("        {case} => {},\n", expression.source_of_bits());
        }
        source += "    }\n";
    }
    source + "}\n"
}

fn operations_on(of: Type) -> Vec<Expression> {
    let (left, right) = (|| Expression::operand(of, 0), || Expression::operand(of, 1));
    let mut all: Vec<_> = unary_operations(of).iter().map(|name| left().unary(name)).collect();
    all.extend(binary_operations(of).into_iter().map(|name| match name {
        _ if takes_amount(name) => left().binary(name, right().cast(unsigned(32))),
        _ => left().binary(name, right()),
    }));
    all.extend(COMPARISONS.map(|name| Expression::compare(vec![[left(), right()]], name)));
    all.extend(NUMBERS.iter().map(|&to| left().cast(to)));
    let third = || left().binary("-", right());
    all.extend(ternary_operations(of).iter().map(|name| third().ternary(name, left(), right())));
    all.push(left().binary("div_euclid", right()));
    if of.is_integer() {
        all.extend(BIT_COUNTS.map(|name| left().unary(name)));
        all.extend(["ilog2", "reverse_bits", "swap_bytes"].map(|name| left().unary(name)));
        all.push(left().binary("abs_diff", right()));
        all.push(left().binary("pow", Expression::operand(unsigned(32), 1)));
        all.push(left().binary("pow", Expression::constant(unsigned(32), 5)));
    }
    if of.kind == Kind::Signed {
        all.push(left().unary("unsigned_abs"));
    }
    if of.width <= 32 && !of.name.ends_with("size") {
        all.push(left().widened(Type::named("f64")));
    }
    if of.kind == Kind::Float {
        all.extend(["fract", "recip"].map(|name| left().unary(name)));
        let exponent = Type::named("i32");
        all.push(left().binary("powi", Expression::operand(exponent, 1)));
        let literals =
            [0, 1, 2, 7, -3i32].map(|n| Expression::constant(exponent, (n as u32).into()));
        all.extend(literals.map(|literal| left().binary("powi", literal)));
        all.extend(["is_nan", "is_finite", "to_bits"].map(|name| left().unary(name)));
        all.push(Expression::operand(unsigned(of.width), 0).reinterpreted(of));
        all.push(left().binary("copysign", left().binary("/", right())));
        all.push(left().ternary("mul_add", right(), left().binary("*", right()).unary("-")));
        // A fused multiply-add would give the product's rounding error instead of 0.
        let product = || left().binary("*", right());
        all.push(product().binary("-", product().unary("abs")));
        let pairs = || vec![[left(), right()], [right(), Expression::constant(of, 0)]];
        all.extend(COMPARISONS.map(|name| Expression::compare(pairs(), name)));
    }
    all
}

fn bools() -> Vec<Expression> {
    let is_nan = |index| Expression::operand(NUMBERS[NUMBERS.len() - 1], index).unary("is_nan");
    let mut all = vec![is_nan(0).unary("!")];
    all.extend(binary_operations(BOOL).into_iter().map(|name| is_nan(0).binary(name, is_nan(1))));
    all.extend(COMPARISONS.map(|name| Expression::compare(vec![[is_nan(0), is_nan(1)]], name)));
    all.extend(NUMBERS.iter().filter(|to| to.is_integer()).map(|&to| is_nan(0).cast(to)));
    all.extend(["u8", "f32"].map(|to| is_nan(0).widened(Type::named(to))));
    all
}

pub(super) struct Generator {
    pub(super) random: StdRng,
    /// The types to draw on, with the two floats last.
    numbers: Vec<Type>,
    /// Makes some of the leaves, which are otherwise operands.
    pub(super) leaf: Option<fn(&mut Self, Type) -> Expression>,
}

impl Generator {
    pub(super) fn new(seed: u64, numbers: Vec<Type>) -> Self {
        Self { random: StdRng::seed_from_u64(seed), numbers, leaf: None }
    }

    pub(super) fn number(&mut self) -> Type {
        self.pick(&self.numbers.clone())
    }

    pub(super) fn integer(&mut self) -> Type {
        self.pick(&self.numbers.clone()[..self.numbers.len() - 2])
    }

    pub(super) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.random).expect("there are choices")
    }

    /// One that reads an operand, so that rustc does not evaluate it whole.
    pub(super) fn expression(&mut self, of: Type, depth: u32) -> Expression {
        let Some(depth) = depth.checked_sub(1) else {
            return match of.kind {
                Kind::Bool => self.comparison(0),
                _ if let Some(leaf) = self.leaf
                    && self.random.random_bool(0.3) =>
                {
                    leaf(self, of)
                }
                _ => Expression::operand(of, self.random.random_range(0..2)),
            };
        };
        match self.random.random_range(0..10) {
            0 => self.expression(of, depth).unary(self.pick(unary_operations(of))),
            1 => {
                let condition = self.expression(BOOL, depth);
                condition.choose(self.expression(of, depth), self.maybe_constant(of, depth))
            }
            2..7 if of == BOOL => self.comparison(depth),
            2..5 => self.converted(of, depth),
            5 if of != BOOL && self.random.random_bool(0.4) => {
                let (first, operation) =
                    (self.expression(of, depth), self.pick(ternary_operations(of)));
                first.ternary(operation, self.maybe_constant(of, 0), self.maybe_constant(of, 0))
            }
            _ => {
                let operation = self.pick(&binary_operations(of));
                let right = match operation {
                    "<<" | ">>" => self.integer(),
                    _ if takes_amount(operation) => unsigned(32),
                    _ => of,
                };
                self.expression(of, depth).binary(operation, self.maybe_constant(right, depth))
            }
        }
    }

    pub(super) fn maybe_constant(&mut self, of: Type, depth: u32) -> Expression {
        if of != BOOL && self.random.random_bool(0.4) {
            return Expression::constant(of, of.sample(&mut self.random));
        }
        self.expression(of, depth)
    }

    /// Often from a float, since those are 2 of the 14 types and have the most corners.
    fn converted(&mut self, to: Type, depth: u32) -> Expression {
        if self.random.random_bool(0.5) {
            let from = self.number();
            return self.expression(from, depth).cast(to);
        }
        let from = self.pick(&NUMBERS[NUMBERS.len() - 2..]);
        let float = self.expression(from, depth);
        if self.random.random_bool(0.5) { float.unary("to_bits").cast(to) } else { float.cast(to) }
    }

    fn comparison(&mut self, depth: u32) -> Expression {
        let pairs = (0..self.random.random_range(1..=2)).map(|_| {
            let of = self.number();
            [self.expression(of, depth), self.maybe_constant(of, depth)]
        });
        Expression::compare(pairs.collect(), self.pick(&COMPARISONS))
    }
}
