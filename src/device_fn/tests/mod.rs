//! Tests of the programs that the macro makes.

mod forgery;

use super::DeviceFn;
use crate::program::{Program, Step};
use crate::{device, device_fn};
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
    assert_eq!(sum.captures(), [9, 7]);
}

#[test]
fn the_signature_is_the_closures() {
    let mixed = program(device_fn!(|a: &Photon, b: &u8, _: &[u64; 5]| a.id as f64 + *b as f64));
    let layouts = [Layout::new::<Photon>(), Layout::new::<u8>(), Layout::new::<[u64; 5]>()];
    assert_eq!(mixed.parameters(), layouts);
    assert_eq!(mixed.result(), Layout::new::<f64>());
    assert_eq!(program(device_fn!(|a: &f32| a.is_nan())).result(), Layout::new::<bool>());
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
    assert!(!less.shape().steps.iter().any(|step| matches!(step, Step::Canonicalize(_))));
}

#[test]
fn a_sum_is_made_canonical_once_after_its_loop() {
    let sum = device_fn!(|a: &[f32; 3]| {
        let mut sum = 0.0;
        for axis in 0..3 {
            sum += a[axis];
        }
        sum
    });
    assert_eq!((sum.closure)(&[1.0, f32::from_bits(0xffa0_0001), 2.0]).to_bits(), 0x7fc0_0000);
    let program = program(sum);
    let mut steps = program.shape().steps.iter();
    let first = steps.by_ref().find(|step| matches!(step, Step::End | Step::Canonicalize(_)));
    assert_eq!(first, Some(&Step::End));
    assert_eq!(steps.filter(|step| matches!(step, Step::Canonicalize(_))).count(), 1);
}

#[test]
fn captures_are_limited_to_256_words() {
    macro_rules! sum {
        ($a:ident, [] $($sum:tt)*) => { device_fn!(|$a: &u128| $($sum)*) };
        ($a:ident, [$_:tt $($doublings:tt)*] $($sum:tt)*) => {
            sum!($a, [$($doublings)*] ($($sum)*) + ($($sum)*))
        };
    }
    let wide = u128::MAX;
    assert_eq!(program(sum!(a, [x x x x x x x] a + wide)).captures().len(), 256);
    let message = error(sum!(a, [x x x x x x x x] a + wide));
    assert!(message.contains("is 512, past the limit of 256"), "{message}");
}

#[test]
fn tables_come_first_among_the_captures_and_are_no_part_of_the_shape() {
    let over = |xs: &[u32], scale: u32| program(device_fn!([xs] |i: &usize| xs[*i] * scale));
    let (short, long) = ([1, 2], [3, 4, 5]);
    let (first, second) = (over(&short, 7), over(&long, 9));
    assert_eq!(first.shape(), second.shape());
    assert_eq!(second.captures(), [long.as_ptr().addr() as u64, 3, 9]);
    let [table] = second.tables() else { panic!("one table is listed") };
    assert_eq!((table.address(), table.len), (long.as_ptr().addr(), 3));
}

#[test]
fn a_helper_is_one_step_and_part_of_the_shape() {
    #[device(crate = crate)]
    fn twice(x: u32) -> u32 {
        x * 2
    }
    #[device(crate = crate)]
    fn thrice(x: u32) -> u32 {
        x * 3
    }
    let doubled = program(device_fn!(|a: &u32| twice(*a)));
    assert_eq!(doubled.shape().steps.len(), 4, "a load, an argument, the call and a return");
    assert_eq!(doubled.shape(), program(device_fn!(|b: &u32| twice(*b))).shape());
    assert_ne!(doubled.shape(), program(device_fn!(|a: &u32| thrice(*a))).shape());
}

#[test]
fn a_value_is_limited_to_4096_bytes() {
    program(device_fn!(|a: &u32| [*a; 1024]));
    program(device_fn!(|a: &[u32; 4096]| a[4095]));
    let message = error(device_fn!(|a: &u32| [*a; 1025]));
    assert!(message.contains("is 4100, past the limit of 4096"), "{message}");
}
