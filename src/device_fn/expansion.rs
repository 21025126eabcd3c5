//! What `device_fn!` and `#[device]` expand to. None of it is part of the API.
//!
//! All of it is safe to call with any arguments: a program is made of numbers and type tags, never
//! text or an address, and is checked against the closure's own signature.

use super::elementary::Elementary;

pub use super::assemble::{
    assemble, assemble_borrowing0, assemble_borrowing1, assemble_borrowing2, assemble_borrowing3,
    assemble_borrowing4, assemble_borrowing5, assemble_borrowing6, assemble_borrowing7,
    assemble_borrowing8, assemble_writing, routine,
};
pub use super::convert::{Convertible, Operand, convert, from_bits, from_f32, to_bits, to_f32};
pub use super::draft::{Witness, array_len, sample, type_of};
pub use super::helper::{
    Helper, PlainFunction, call, callee, depth_above, depth_of, lend, pass_table, routine_of,
};
pub use super::mut_table::MutTable;
pub use super::primitive::{Bitwise, Float, Integer, Number, Primitive, Signed};
pub use super::requirements::*;
pub use super::table::{Reborrow, mut_table, table};
pub use crate::base::failure::{Site, has_failed};
pub use crate::base::value::zeroed;
pub use crate::program::{Atomic, Binary, Draft, Requirement, Root, Routine, Step, Ternary, Unary};
pub use once_cell::race::OnceBox;
pub use std::sync::atomic::Ordering;
pub use thrustle_macros::expand_device_fn;

pub fn elementary<T: Float>(_witness: Witness<T>) -> Elementary {
    T::ELEMENTARY
}

/// Returns `start`. It exists to make rustc require that a range is of integers.
#[inline(always)]
pub fn bound<T: Integer>(start: T) -> T {
    start
}

/// A distinct type for each name that a closure binds. The macro resolves names by spelling, and
/// matches on this type at each use, so the build fails if hygiene makes rustc resolve one
/// differently.
#[derive(Clone, Copy)]
pub struct Name<const INDEX: usize>;
