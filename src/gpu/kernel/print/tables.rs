//! Prints the accesses to a table's items, in terms of `places.cuh` and `atomics.cuh` in `cpp/terms`.

use super::places::{Address, Subscript};
use super::{record_name, type_name};
use crate::program::{Atomic, Table, Type, word_bytes};
use std::sync::atomic::Ordering::{self, AcqRel, Acquire, Release, SeqCst};

/// The widest load that a GPU has.
const WIDEST_FETCH: usize = 16;

/// A part of item `index` of the table with this `number`.
pub(super) struct TablePart {
    pub(super) table: Table,
    pub(super) number: usize,
    pub(super) index: usize,
    pub(super) part: Address,
}

/// Names each table's address and length. Read from `captures` at each use, a length would not be
/// known to stay the same, and a loop up to it would keep its bounds checks.
pub(super) fn declarations(tables: usize) -> String {
    String::from_iter((0..tables).map(|table| {
        let (start, len) = (2 * table, 2 * table + 1);
        format!(
            "const scalar::u64 start{table} = captures[{start}], len{table} = captures[{len}];\n"
        )
    }))
}

impl TablePart {
    pub(super) fn load(&self, of: Type, is_in_reading_loop: bool) -> String {
        let function = match (self.table.is_mut, is_in_reading_loop) {
            (true, _) => "atomic::read",
            (false, true) => "fetch_in_loop",
            (false, false) => "fetch",
        };
        let (name, pieces, address) = (type_name(of), self.pieces(of), self.address());
        let read = format!("scalar::read<{name}>(scalar::{function}<{pieces}>({address}), 0)");
        format!("{} ? {read} : {name}{{}}", self.in_range())
    }

    /// `record` is an expression for the bytes of a value of this type.
    pub(super) fn store(&self, of: Type, record: &str) -> String {
        let (may_write, pieces, address) = (self.may_write(), self.pieces(of), self.address());
        format!(
            "if ({may_write}) scalar::atomic::write({address}, scalar::part<{pieces}>({record}, 0));"
        )
    }

    /// An expression for the result of `method` on a number of the type `of`.
    pub(super) fn atomic(&self, method: Atomic, of: Type, operands: &[usize]) -> String {
        let operands = String::from_iter(operands.iter().map(|value| format!(", v{value}")));
        let call =
            format!("scalar::atomic::{method:?}<{}>({}{operands})", type_name(of), self.address());
        format!("{} ? {call} : decltype({call}){{}}", self.may_write())
    }

    /// The widest pieces that are aligned for every index.
    fn pieces(&self, of: Type) -> String {
        let Table { item, is_mut } = self.table;
        let widest = if is_mut { word_bytes(item.align()) } else { WIDEST_FETCH | item.align() };
        let strides = self.part.subscripts.iter().fold(0, |all, subscript| all | subscript.stride);
        record_name(
            of.bytes(),
            1 << (widest | self.part.offset | strides | of.bytes()).trailing_zeros(),
        )
    }

    fn address(&self) -> String {
        let Self { table, number, index, part, .. } = self;
        let (size, offset) = (table.item.size(), part.offset);
        let step = |Subscript { index, stride, .. }: &_| format!(" + v{index} * {stride}ull");
        let subscripts = String::from_iter(part.subscripts.iter().map(step));
        format!("start{number} + v{index} * {size}ull + {offset}ull{subscripts}")
    }

    fn in_range(&self) -> String {
        let in_item = self.part.in_range().map(|test| format!(" && {test}")).unwrap_or_default();
        format!("v{} < len{}{in_item}", self.index, self.number)
    }

    /// An item that has failed goes on with zeros, and must not write those.
    fn may_write(&self) -> String {
        self.in_range() + " && !failure.has_failed"
    }
}

/// Puts the fences around `statement`, a relaxed atomic, that give it this ordering.
pub(super) fn ordered(statement: String, method: Atomic, ordering: Ordering) -> String {
    const FENCE: &str = "scalar::atomic::fence();";
    let before = match ordering {
        SeqCst => "scalar::atomic::sequential_fence();",
        Release | AcqRel => FENCE,
        _ => "",
    };
    let acquires = matches!(ordering, Acquire | AcqRel | SeqCst) && method != Atomic::store;
    format!("{before}{statement}{}", if acquires { FENCE } else { "" })
}
