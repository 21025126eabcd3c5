//! The atomic methods of a `mut` table.

use super::Type;

/// The width of every access to a `mut` table whose items have this alignment.
pub(crate) const fn word_bytes(alignment: usize) -> usize {
    if alignment < 8 { alignment } else { 8 }
}

/// Each has the name of its method, by which the macro and cpp/terms/atomics.cuh know it too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(non_camel_case_types)]
#[non_exhaustive]
pub enum Atomic {
    load,
    store,
    swap,
    fetch_add,
    fetch_sub,
    fetch_and,
    fetch_nand,
    fetch_or,
    fetch_xor,
    fetch_min,
    fetch_max,
    compare_and_swap,
}

impl Atomic {
    pub(super) fn operands(self) -> usize {
        match self {
            Self::load => 0,
            Self::compare_and_swap => 2,
            _ => 1,
        }
    }

    /// `None` if the type lacks this method.
    pub(super) fn result(self, of: Type) -> Option<Type> {
        let has_it = of.is_integer() || of.is_float() && self == Self::fetch_add;
        let result = if self == Self::store { Type::Record(0) } else { of };
        (has_it && matches!(of.bytes(), 4 | 8)).then_some(result)
    }
}
