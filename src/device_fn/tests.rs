//! Tests of programs, and of the constructors behind the macro.

use super::DeviceFn;
use super::expansion::{Primitive, assemble};
use crate::base::program::{Binary, Program, Step, Type, Unary};
use crate::device_fn;
use std::alloc::Layout;

#[derive(Clone, Copy, bytemuck::AnyBitPattern)]
struct Photon {
    position: [f32; 3],
    id: u32,
}

fn program<F>(function: DeviceFn<F>) -> Program {
    function.program.expect("the closure is valid")
}

fn error<F>(function: DeviceFn<F>) -> String {
    function.program.expect_err("the closure is invalid").to_string()
}

#[test]
fn captured_values_are_no_part_of_the_shape() {
    let along = |axis: usize, plane: f32| {
        program(device_fn!(|a: &Photon, b: &Photon| a.position[axis] - plane < b.position[0]))
    };
    let (first, second) = (along(0, 1.0), along(2, -0.0));
    assert_eq!(first.shape(), second.shape());
    assert_eq!(first.captures(), [0, 0x3f80_0000]);
    assert_eq!(second.captures(), [2, 0x8000_0000]);
}

#[test]
fn literals_are_part_of_the_shape() {
    let tens = program(device_fn!(|a: &i32| a % 10 < -(1 << 2)));
    assert_eq!(tens.captures(), []);
    assert_eq!(tens.shape(), program(device_fn!(|x: &i32| *x % 10 < -4)).shape());
    assert_eq!(program(device_fn!(|a: &u8| if *a > 0 { 1 } else { 2 })).captures(), []);
    assert_ne!(tens.shape(), program(device_fn!(|a: &i32| a % 11 < -4)).shape());
}

#[test]
fn wide_captures_take_two_words() {
    let wide = 7u128 << 64 | 9;
    let sum = program(device_fn!(|a: &u128| (a + wide) as u8 + u8::MAX));
    assert_eq!(sum.captures(), [9, 7, 255]);
}

#[test]
fn the_signature_is_the_closures() {
    let mixed = program(device_fn!(|a: &Photon, b: &u8, _: &[u64; 5]| a.id as f64 + *b as f64));
    let layouts = [Layout::new::<Photon>(), Layout::new::<u8>(), Layout::new::<[u64; 5]>()];
    assert_eq!(mixed.parameters(), layouts);
    assert_eq!(mixed.result(), f64::TYPE);
    assert_eq!(program(device_fn!(|a: &f32| a.is_nan())).result(), Type::Bool);
    assert_eq!(program(device_fn!(|| 3u8)).parameters(), []);
}

#[test]
fn the_closure_keeps_its_captures_by_value() {
    let function = {
        let steps = [String::from("abc")];
        device_fn!(|a: &usize| a + steps[0].len())
    };
    assert_eq!((function.clone().closure)(&1), 4);
    assert_eq!((function.closure)(&2), 5);
}

#[test]
fn a_nan_result_is_canonical_unless_it_was_only_moved() {
    let odd = f32::from_bits(0xffa0_0001);
    assert_eq!((device_fn!(|a: &f32| a + 1.0).closure)(&odd).to_bits(), 0x7fc0_0000);
    assert_eq!((device_fn!(|a: &f32| a.sqrt()).closure)(&-1.0).to_bits(), 0x7fc0_0000);
    assert_eq!((device_fn!(|a: &f32| -a).closure)(&odd).to_bits(), 0x7fa0_0001);
}

#[test]
fn a_comparison_of_floats_pays_for_no_canonical_nans() {
    let less = program(device_fn!(|a: &f32, b: &f32| (a - 1.0).abs() < (b * b).sqrt()));
    assert!(!less.shape().steps().iter().any(|step| matches!(step, Step::Canonicalize(_))));
}

#[test]
fn captures_are_limited_to_256_words() {
    macro_rules! sum {
        ($a:ident, [] $($sum:tt)*) => { device_fn!(|$a: &u128| $($sum)*) };
        ($a:ident, [$_:tt $($doublings:tt)*] $($sum:tt)*) => {
            sum!($a, [$($doublings)*] ($($sum)*) + ($($sum)*))
        };
    }
    assert_eq!(program(sum!(a, [x x x x x x x] a + u128::MAX)).captures().len(), 256);
    let message = error(sum!(a, [x x x x x x x x] a + u128::MAX));
    assert!(message.contains("is 512, past the limit of 256"), "{message}");
}

/// Steps for `|a: &[u32; 2]| -> u32`, whose result is value 0.
fn forged(steps: &[Step]) -> DeviceFn<impl Fn(&[u32; 2]) -> u32 + use<>> {
    assemble::<(_,), _>(|a: &[u32; 2]| a[0], steps, 0)
}

fn load(parameter: usize, offset: usize) -> Step {
    Step::Load { of: u32::TYPE, parameter, offset }
}

#[test]
fn loads_outside_the_closures_parameter_are_refused() {
    let subscript = |stride, len| Step::Subscript { index: 1, stride, len };
    let indexed = |last: &[Step]| forged(&[&[load(0, 0), Step::capture(0usize)], last].concat());
    program(forged(&[load(0, 4)]));
    program(indexed(&[subscript(4, 2), load(0, 0)]));

    let (larger, elsewhere) = ([0u32; 3], 0u32);
    for function in [
        forged(&[load(0, 5)]),
        forged(&[load(0, usize::MAX)]),
        forged(&[Step::load(0, &larger, &raw const larger[2])]),
        forged(&[Step::load(0, &[0u32; 2], &raw const elsewhere)]),
        indexed(&[subscript(4, 3), load(0, 0)]),
        indexed(&[subscript(4, 2), load(0, 4)]),
        indexed(&[subscript(4, 2), subscript(4, 2), load(0, 0)]),
        indexed(&[subscript(1 << 63, 3), load(0, 0)]),
    ] {
        assert!(error(function).contains("outside the 8 bytes of parameter 0"));
    }
}

#[test]
fn malformed_steps_are_refused() {
    let (float, truth, index) = (Step::literal(1f32), Step::literal(true), Step::capture(0usize));
    let subscript = Step::Subscript { index: 1, stride: 4, len: 2 };
    let endings: &[&[Step]] = &[
        &[load(1, 0)],
        &[Step::Variable(1)],
        &[Step::Canonicalize(1)],
        &[Step::Unary(Unary::Sqrt, 0)],
        &[float, Step::Unary(Unary::Not, 1)],
        &[float, Step::Binary(Binary::Add, 0, 1)],
        &[float, Step::Binary(Binary::Shl, 0, 1)],
        &[truth, Step::Binary(Binary::Add, 1, 1)],
        &[Step::cast::<bool>(0)],
        &[truth, Step::cast::<f32>(1)],
        &[Step::Assign { variable: 0, source: 0 }],
        &[float, Step::Variable(0), Step::Assign { variable: 2, source: 1 }],
        &[Step::If(0), Step::End],
        &[truth, Step::If(1)],
        &[truth, Step::If(1), Step::Else, Step::Else, Step::End],
        &[Step::Else],
        &[Step::End],
        &[index, subscript],
        &[index, subscript, float, load(0, 0)],
        &[Step::cast::<usize>(0), subscript, load(0, 0)],
        &[index, Step::Subscript { index: 1, stride: 4, len: 0 }, load(0, 0)],
    ];
    for ending in endings {
        let message = error(forged(&[&[load(0, 0)], *ending].concat()));
        assert!(message.contains("use the macro"), "{ending:?}: {message}");
    }
    assert!(error(forged(&[])).contains("use the macro"));
    assert!(error(forged(&[float])).contains("use the macro"), "the result has the wrong type");
}
