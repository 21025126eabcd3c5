//! Generated programs, of statements, loops, tables and helpers, give the oracle's bits, and fail
//! on the same items.
//!
//! Each takes `Operands`, changes a copy, and returns it. `generated.rs` holds their source.

mod leaves;
mod statements;

use super::assert_current;
use super::generator::Generator;
use super::operands::{NUMBERS, Operands, Slot, Type};
use super::oracle::unless_it_fails;
use crate::harness::Suite;
use crate::support::seeded;
use bytemuck::{Zeroable, bytes_of};
use rand::Rng;
use statements::{Scope, Statement};
use std::sync::LazyLock;
use thrustle::{Executor, Host, Result, device, device_fn, transform_in_place};

const PROGRAMS: usize = 6;
const STATEMENTS: usize = 7;
const SAMPLES: usize = 2000;

/// The operands of these types are variables of their own. The others stay fields of `x`.
const IN_VARIABLES: [&str; 2] = ["i32", "f32"];
const IN_FIELDS: [&str; 5] = ["u8", "i16", "u32", "u64", "f64"];

static TABLE: LazyLock<Vec<Operands>> = LazyLock::new(|| samples("table", 5));

// SAFETY: it holds only numbers.
const ZEROS: Operands = unsafe { std::mem::zeroed() };

macro_rules! programs {
    ($($name:ident $seed:literal [$table:ident] |$input:ident| $body:block)*) => {
        $(fn $name<E: Executor>(executor: &mut E) {
            let $table: E::Vec<Operands> = executor.upload(&TABLE).unwrap();
            let function = device_fn!([$table] |$input: &Operands| $body);
            check($seed, &mut |items| {
                let mut array = executor.upload(items).unwrap();
                let outcome = transform_in_place(executor, &mut array, &function);
                (executor.download(&array).unwrap(), outcome)
            });
        })*

        pub(super) fn register(suite: &mut Suite) {
            on_both!(suite: $($name),*);
            on!(suite.host: generated_code_is_current);
        }
    };
}
include!("generated.rs");

fn generator(seed: u64) -> Generator {
    let numbers = ["u8", "i16", "u32", "i32", "u64", "f32", "f64"];
    Generator::new(seed, numbers.map(Type::named).into())
}

fn program(seed: u64) -> Statement {
    let mut generator = generator(seed);
    generator.leaf = Some(leaves::any);
    statements::block(&mut generator, Scope::OUTERMOST, STATEMENTS)
}

/// The body of a function that runs `statements` on a copy of `input`, where `FINISH` returns
/// `result` of the operands, which it calls `x`.
fn body(statements: &str, input: &str, result: &str) -> String {
    let mut text = format!("{statements}FINISH");
    let (mut declarations, mut fields) = (format!("let mut x = {input};\n"), String::new());
    for name in IN_VARIABLES {
        declarations += &format!("let [mut {name}_0, mut {name}_1] = x.{name};\n");
        fields += &format!("{name}: [{name}_0, {name}_1], ");
        for index in 0..2 {
            text = text.replace(&format!("x.{name}[{index}]"), &format!("{name}_{index}"));
        }
    }
    let text =
        declarations + &text.replace("FINISH", &format!("(Operands {{ {fields}..x }}){result}"));
    let mut depth = 1;
    let indented = text.lines().map(|line| {
        depth -= usize::from(line.starts_with('}'));
        let indented = format!("{}{line}\n", "    ".repeat(depth));
        depth += usize::from(line.ends_with('{'));
        indented
    });
    format!("{{\n{}}}\n", indented.collect::<String>())
}

fn generated_code_is_current(_: &mut Host) {
    let mut source =
        format!("// Written by mod.rs. Do not edit.\n{}programs! {{\n", leaves::helpers_source());
    for seed in (0..).filter(|&seed| is_telling(seed)).take(PROGRAMS) {
        let body = body(&format!("let _ = table.len();\n{}", program(seed).source), "*input", "");
        source += &format!("program_{seed} {seed} [table] |input| {body}");
    }
    assert_current("programs/generated.rs", include_str!("generated.rs"), &(source + "}\n"));
}

/// Whether a program changes many of its samples, and fails on some.
fn is_telling(seed: u64) -> bool {
    let (program, mut changed, mut failed) = (program(seed), 0, 0);
    for input in samples(seed, SAMPLES) {
        let mut output = input;
        match unless_it_fails(|| program.run(&mut output)) {
            Some(_) => changed += usize::from(bytes_of(&input) != bytes_of(&output)),
            None => failed += 1,
        }
    }
    changed > SAMPLES / 3 && failed > 0
}

fn slots() -> impl Iterator<Item = Slot> {
    NUMBERS.iter().flat_map(|&of| [0, 1].map(|index| Slot { of, index }))
}

/// Many are small, so that they match patterns and index within range.
fn samples(seed: impl std::hash::Hash, count: usize) -> Vec<Operands> {
    let mut random = seeded(seed);
    let mut samples = vec![Operands::zeroed(); count];
    for (sample, slot) in (0..count).flat_map(|sample| slots().map(move |slot| (sample, slot))) {
        let is_small = slot.of.is_integer() && random.random_bool(0.4);
        let bits = if is_small { random.random_range(0..5) } else { slot.of.sample(&mut random) };
        slot.set(&mut samples[sample], bits);
    }
    samples
}

/// Applies a program to each item in place, and returns the items.
type Run<'a> = &'a mut dyn FnMut(&[Operands]) -> (Vec<Operands>, Result<()>);

fn check(seed: u64, run: Run<'_>) {
    let (program, inputs) = (program(seed), samples(seed, SAMPLES));
    let (outputs, outcome) = run(&inputs);
    let mut passing = Vec::new();
    for (sample, (input, output)) in inputs.iter().zip(&outputs).enumerate() {
        let mut expected = *input;
        match unless_it_fails(|| program.run(&mut expected)) {
            Some(_) => passing.push(*input),
            None => expected = *input,
        }
        for slot in slots() {
            let (name, index) = (slot.of.name, slot.index);
            assert_eq!(slot.get(output), slot.get(&expected), "{name}[{index}] of sample {sample}");
        }
    }
    assert_refused!(outcome, Failed);
    run(&passing).1.unwrap();
}
