//! The hidden items are safe to call, so steps that the macro would never make must do no harm.

use super::{error, program};
use crate::base::{Home, Site, Span};
use crate::device_fn::DeviceFn;
use crate::device_fn::expansion::{
    assemble, assemble_borrowing1, callee, routine, routine_of, table,
};
use crate::executor::View;
use crate::program::{Binary, Draft, Requirement, Root, Routine, Step, Ternary, Type, Unary};
use crate::{DeviceSlice, random};
use std::panic::Location;

const WORD: Type = Type::U32;
const PARAMETER: Root = Root::Parameter(0);

/// Values 0 to 4 are a `u32`, a `usize`, an `f32`, a `bool`, and a variable of 8 bytes.
fn draft(steps: &[Step]) -> Draft {
    let site = const { &Site { location: Location::caller(), assertions: &[] } };
    let mut draft = Draft::new(site, 0);
    draft.literal(0u32);
    draft.literal(0usize);
    draft.literal(1f32);
    draft.literal(true);
    draft.push(&Step::Zeroed(Type::Record(8)));
    steps.iter().for_each(|step| draft.push(step));
    draft
}

/// Its parameter, and each item of its one table, have 8 bytes.
fn forged(steps: &[Step]) -> DeviceFn<impl Fn(&[u32; 2]) -> u32 + use<>> {
    let items: &'static [u64] = &[0];
    assemble_borrowing1(|a: &[u32; 2]| a[0], draft(steps), &[table(items).borrowed()])
}

fn load(from: Root, offset: usize) -> Step {
    Step::Load { of: WORD, from, offset }
}

fn subscript(stride: usize, len: usize) -> Step {
    Step::Subscript { index: 1, stride, len, is_captured: false }
}

fn leaked(steps: &[Step]) -> &'static Routine {
    Box::leak(Box::new(routine::<(), _, _>(|| 0u32, draft(steps))))
}

#[test]
fn accesses_outside_their_root_are_refused() {
    let accesses: [fn(usize) -> Step; 4] = [
        |offset| load(PARAMETER, offset),
        |offset| load(Root::Value(4), offset),
        |offset| load(Root::TableItem { table: 0, index: 1 }, offset),
        |offset| Step::Store { to: Root::Value(4), offset, source: 0 },
    ];
    for access in accesses {
        program(forged(&[access(4)]));
        program(forged(&[subscript(4, 2), access(0)]));
        let outside: [&[Step]; 6] = [
            &[access(5)],
            &[access(usize::MAX)],
            &[subscript(4, 3), access(0)],
            &[subscript(4, 2), access(4)],
            &[subscript(4, 2), subscript(4, 2), access(0)],
            &[subscript(1 << 63, 3), access(0)],
        ];
        for steps in outside {
            assert!(error(forged(steps)).contains("outside the 8 bytes"), "{steps:?}");
        }
    }
    let (larger, elsewhere) = ([0u32; 3], 0u32);
    for part in [&raw const larger[2], &raw const elsewhere] {
        let step = Step::load(PARAMETER, &raw const larger, part);
        assert!(error(forged(&[step])).contains("outside the 8 bytes of parameter 0"));
    }
}

#[test]
fn malformed_steps_are_refused() {
    let count = |start, end| Step::For { start, end, is_inclusive: false, is_reversed: false };
    let random = Step::Call(routine_of(callee::<random>()));
    let malformed: &[&[Step]] = &[
        &[Step::Literal(WORD)],
        &[Step::Capture(WORD)],
        &[load(Root::Parameter(1), 0)],
        &[load(Root::Value(0), 0)],
        &[load(Root::TableItem { table: 1, index: 1 }, 0)],
        &[load(Root::TableItem { table: 0, index: 2 }, 0)],
        &[Step::TableLen(1)],
        &[Step::Variable(5)],
        &[Step::Canonicalize(5)],
        &[Step::Unary(Unary::Sqrt, 0)],
        &[Step::Unary(Unary::Not, 2)],
        &[Step::Binary(Binary::Add, 0, 2)],
        &[Step::Binary(Binary::Shl, 0, 2)],
        &[Step::Binary(Binary::Add, 3, 3)],
        &[Step::Binary(Binary::Eq, 4, 4)],
        &[Step::Ternary(Ternary::MulAdd, 0, 0, 0)],
        &[Step::Ternary(Ternary::Clamp, 0, 0, 2)],
        &[Step::cast::<bool>(0)],
        &[Step::cast::<u64>(4)],
        &[Step::Reinterpret(0, Type::USIZE)],
        &[Step::cast::<u8>(0), Step::Reinterpret(5, Type::Bool)],
        &[Step::Repeat(0, Type::Record(6))],
        &[Step::Repeat(0, WORD)],
        &[Step::Assign { variable: 0, source: 0 }],
        &[Step::Assign { variable: 4, source: 1 }],
        &[
            Step::Repeat(0, Type::Record(8)),
            Step::Store { to: Root::Value(5), offset: 0, source: 0 },
        ],
        &[Step::If(0), Step::End],
        &[Step::If(3)],
        &[Step::If(3), Step::Else, Step::Else, Step::End],
        &[Step::Loop, Step::Else, Step::End],
        &[Step::End],
        &[[Step::Loop; 513], [Step::End; 513]].concat(),
        &[Step::If(3), Step::Break(0), Step::End],
        &[Step::Loop, Step::Continue(1), Step::End],
        &[count(0, 1), Step::End],
        &[count(2, 2), Step::End],
        &[count(0, 0), Step::Assign { variable: 5, source: 0 }, Step::End],
        &[Step::Return(2)],
        &[subscript(4, 2)],
        &[subscript(4, 2), Step::Loop, load(PARAMETER, 0), Step::End],
        &[subscript(4, 0), load(PARAMETER, 0)],
        &[Step::Subscript { index: 0, stride: 4, len: 2, is_captured: false }, load(PARAMETER, 0)],
        &[Step::Require(Requirement::InArray { index: 0, len: 2, is_captured: false })],
        &[Step::Require(Requirement::InTable { table: 1, index: 1 })],
        &[Step::Require(Requirement::Divisor(4))],
        &[Step::Require(Requirement::Logarithm(2))],
        &[Step::Require(Requirement::Assertion { condition: 0, number: 0 })],
        &[Step::Argument(1)],
        &[Step::Argument(1), random],
        &[Step::Argument(1), Step::Argument(0), random],
        &[Step::Call(leaked(&[Step::TableLen(0)]))],
    ];
    program(forged(&[Step::Argument(1), Step::Argument(1), random]));
    for steps in malformed {
        let message = error(forged(steps));
        assert!(message.contains("use the macro"), "{steps:?}: {message}");
    }
}

#[test]
fn a_helper_cannot_capture() {
    let mut capturing = draft(&[]);
    capturing.capture(1u32);
    assert!(routine::<(), _, _>(|| 0u32, capturing).tree().is_err());
}

#[test]
fn chains_of_helpers_are_limited() {
    let chain = |len| (1..len).fold(leaked(&[]), |callee, _| leaked(&[Step::Call(callee)]));
    program(forged(&[Step::Call(chain(32))]));
    assert!(error(forged(&[Step::Call(chain(33))])).contains("is 33, past the limit of 32"));
}

#[test]
fn the_bools_of_a_result_are_located_by_its_type() {
    type Nested = (u32, bool, (u16, bool));
    let program = program(assemble::<(), _, _>(Nested::default, draft(&[])));
    let offsets = [std::mem::offset_of!(Nested, 1), std::mem::offset_of!(Nested, 2.1)];
    assert_eq!(program.shape().signature.result_bools, offsets);
}

#[test]
fn the_host_sees_no_item_of_a_table_on_a_gpu() {
    let span = Span::new(std::ptr::dangling::<u32>(), 100, Home::Device(0));
    // SAFETY: nothing reads the items, which is what this test shows.
    let on_gpu: DeviceSlice<u32> = unsafe { View::from_span(span) };
    assert_eq!(table(&on_gpu).on_host(), []);
}
