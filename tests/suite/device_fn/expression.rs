//! Expressions as source text, each with its value according to the oracle.

use super::operands::{BOOL, Kind, NUMBERS, Operands, Slot, Type};
use super::oracle::{binary, cast, order, ternary, unary};
use std::cmp::Ordering;

pub(super) struct Expression {
    pub(super) of: Type,
    pub(super) source: String,
    /// The operands that it reads.
    pub(super) slots: Vec<Slot>,
    oracle: Box<dyn Fn(&Operands) -> u128>,
}

pub(super) const BIT_COUNTS: [&str; 3] = ["leading_zeros", "trailing_zeros", "count_ones"];

pub(super) const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

/// The operations from a type to itself, on one value.
pub(super) fn unary_operations(of: Type) -> &'static [&'static str] {
    match of.kind {
        Kind::Unsigned => &["!", "wrapping_neg"],
        Kind::Signed => &[
            "!",
            "-",
            "abs",
            "wrapping_neg",
            "wrapping_abs",
            "signum",
            "saturating_neg",
            "saturating_abs",
        ],
        Kind::Float => &["-", "abs", "sqrt", "signum", "floor", "ceil", "round", "trunc"],
        Kind::Bool => &["!"],
    }
}

/// The operations from a type to itself, on two values.
pub(super) fn binary_operations(of: Type) -> Vec<&'static str> {
    let operations = match of.kind {
        Kind::Float => "+ - * / % min max rem_euclid copysign",
        Kind::Bool => "& | ^ && ||",
        Kind::Unsigned | Kind::Signed => {
            "+ - * / % min max & | ^ << >> wrapping_add wrapping_sub wrapping_mul wrapping_div \
             wrapping_rem wrapping_shl wrapping_shr rotate_left rotate_right rem_euclid div_ceil \
             saturating_add saturating_sub saturating_mul saturating_div"
        }
    };
    operations.split(' ').collect()
}

/// The operations from a type to itself, on three values.
pub(super) fn ternary_operations(of: Type) -> &'static [&'static str] {
    if of.kind == Kind::Float { &["clamp", "mul_add"] } else { &["clamp"] }
}

/// Whether the operation's second operand is a `u32`.
pub(super) fn takes_amount(operation: &str) -> bool {
    ["wrapping_shl", "wrapping_shr", "rotate_left", "rotate_right"].contains(&operation)
}

pub(super) fn unsigned(width: u32) -> Type {
    *NUMBERS.iter().find(|of| of.width == width).expect("unsigned types come first")
}

fn without_sign(of: Type) -> Type {
    Type::named(&format!("u{}", &of.name[1..]))
}

impl Expression {
    pub(super) fn new(
        of: Type,
        source: String,
        slots: Vec<Slot>,
        oracle: impl Fn(&Operands) -> u128 + 'static,
    ) -> Self {
        Self { of, source, slots, oracle: Box::new(move |operands| of.truncate(oracle(operands))) }
    }

    pub(super) fn evaluate(&self, operands: &Operands) -> u128 {
        (self.oracle)(operands)
    }

    pub(super) fn operand(of: Type, index: usize) -> Self {
        let slot = Slot { of, index };
        Self::new(of, format!("x.{}[{index}]", of.name), vec![slot], move |all| slot.get(all))
    }

    /// A literal; or a named constant, which is captured, for what has no literal.
    pub(super) fn constant(of: Type, bits: u128) -> Self {
        let name = of.name;
        let (source, bits) = match of.kind {
            Kind::Float if !of.float(bits).is_finite() => {
                (format!("{name}::INFINITY"), of.round(f64::INFINITY))
            }
            Kind::Float if of.width == 32 => (format!("({:e}f32)", of.float(bits) as f32), bits),
            Kind::Float => (format!("({:e}{name})", of.float(bits)), bits),
            Kind::Signed if bits == of.sign_bit() => (format!("{name}::MIN"), bits),
            Kind::Signed => (format!("({}{name})", of.signed(bits)), bits),
            Kind::Unsigned if bits == of.truncate(!0) => (format!("{name}::MAX"), bits),
            Kind::Unsigned => (format!("{bits}{name}"), bits),
            Kind::Bool => ((bits != 0).to_string(), bits),
        };
        Self::new(of, source, Vec::new(), move |_| bits)
    }

    pub(super) fn unary(self, operation: &'static str) -> Self {
        let (of, operand) = (self.of, &self.source);
        let source = match operation {
            "-" | "!" => format!("({operation}{operand})"),
            _ => format!("{operand}.{operation}()"),
        };
        let result = match operation {
            "is_nan" | "is_finite" => BOOL,
            "ilog2" => unsigned(32),
            _ if BIT_COUNTS.contains(&operation) => unsigned(32),
            "to_bits" => unsigned(of.width),
            "unsigned_abs" => without_sign(of),
            _ => of,
        };
        Self::new(result, source, self.slots.clone(), move |all| {
            unary(of, operation, self.evaluate(all))
        })
    }

    pub(super) fn binary(self, operation: &'static str, right: Self) -> Self {
        let source = match operation.starts_with(char::is_alphabetic) {
            true => format!("{}.{operation}({})", self.source, right.source),
            false => format!("({} {operation} {})", self.source, right.source),
        };
        let result = if operation == "abs_diff" { without_sign(self.of) } else { self.of };
        Self::new(result, source, slots([&self, &right]), move |all| {
            match (operation, self.evaluate(all)) {
                ("&&", left @ 0) | ("||", left @ 1) => left,
                (_, left) => binary(self.of, operation, left, right.evaluate(all)),
            }
        })
    }

    pub(super) fn ternary(self, operation: &'static str, second: Self, third: Self) -> Self {
        let source = format!("{}.{operation}({}, {})", self.source, second.source, third.source);
        Self::new(self.of, source, slots([&self, &second, &third]), move |all| {
            ternary(self.of, operation, [&self, &second, &third].map(|part| part.evaluate(all)))
        })
    }

    /// The float with these bits.
    pub(super) fn reinterpreted(self, to: Type) -> Self {
        let source = format!("{}::from_bits({})", to.name, self.source);
        Self::new(to, source, self.slots.clone(), move |all| self.evaluate(all))
    }

    /// `From`, which must exist, and so loses nothing.
    pub(super) fn widened(self, to: Type) -> Self {
        let source = format!("{}::from({})", to.name, self.source);
        Self { source, ..self.cast(to) }
    }

    /// Compares the tuple of the pairs' left sides with that of their right sides.
    pub(super) fn compare(pairs: Vec<[Self; 2]>, operation: &'static str) -> Self {
        let [left, right] = [0, 1].map(|side| {
            let items: Vec<_> = pairs.iter().map(|pair| &*pair[side].source).collect();
            if let [only] = items[..] { only.into() } else { format!("({})", items.join(", ")) }
        });
        let source = format!("({left} {operation} {right})");
        Self::new(BOOL, source, slots(pairs.iter().flatten()), move |all| {
            // Both tuples are made whole, even if their first items decide.
            let orders = pairs.iter().map(|[l, r]| order(l.of, l.evaluate(all), r.evaluate(all)));
            let holds = match Vec::from_iter(orders)
                .into_iter()
                .find(|&order| order != Some(Ordering::Equal))
            {
                None => ["==", "<=", ">="].as_slice(),
                Some(Some(Ordering::Less)) => &["!=", "<", "<="],
                Some(Some(_)) => &["!=", ">", ">="],
                Some(None) => &["!="],
            };
            holds.contains(&operation).into()
        })
    }

    pub(super) fn cast(self, to: Type) -> Self {
        let source = format!("({} as {})", self.source, to.name);
        Self::new(to, source, self.slots.clone(), move |all| cast(self.of, to, self.evaluate(all)))
    }

    pub(super) fn choose(self, first: Self, second: Self) -> Self {
        let [condition, then, otherwise] = [&self.source, &first.source, &second.source];
        let source = format!("(if {condition} {{ {then} }} else {{ {otherwise} }})");
        Self::new(first.of, source, slots([&self, &first, &second]), move |all| {
            if self.evaluate(all) != 0 { first.evaluate(all) } else { second.evaluate(all) }
        })
    }

    /// The source of an expression for this one's bits, as a `u128`.
    pub(super) fn source_of_bits(&self) -> String {
        match self.of.kind {
            Kind::Float => format!("{}.to_bits() as u128", self.source),
            Kind::Signed => format!("{} as u{} as u128", self.source, self.of.width),
            Kind::Unsigned | Kind::Bool => format!("{} as u128", self.source),
        }
    }
}

fn slots<'a>(parts: impl IntoIterator<Item = &'a Expression>) -> Vec<Slot> {
    parts.into_iter().flat_map(|part| part.slots.clone()).collect()
}
