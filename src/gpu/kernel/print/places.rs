//! Prints loads and stores, in terms of `cpp/terms/places.cuh`.

use super::{record_name, type_name};
use crate::program::Type;
use std::alloc::Layout;

/// The widest load that a GPU has.
const WIDEST_FETCH: usize = 16;

pub(super) struct Subscript {
    pub(super) index: usize,
    pub(super) stride: usize,
    pub(super) len: usize,
}

/// Where a field or an element lies in a parameter, a variable or a table's item.
pub(super) struct Address {
    pub(super) offset: usize,
    pub(super) subscripts: Vec<Subscript>,
}

impl Address {
    pub(super) fn load(&self, of: Type, root: &str) -> String {
        let (name, offset) = (type_name(of), self.offset);
        match self.in_range() {
            None => format!("scalar::read<{name}>({root}, {offset})"),
            Some(in_range) => {
                let (grid, position) = self.grid();
                format!(
                    "{in_range} ? scalar::read_indexed<{name}, {grid}>({root}, {position}) : {name}{{}}"
                )
            }
        }
    }

    /// `part` is an expression for a `Record`.
    pub(super) fn store(&self, variable: usize, part: &str) -> String {
        match self.in_range() {
            None => format!("scalar::set_part(v{variable}, {}, {part});", self.offset),
            Some(in_range) => {
                let (grid, position) = self.grid();
                format!(
                    "if ({in_range}) scalar::write_indexed<{grid}>(v{variable}, {position}, {part});"
                )
            }
        }
    }

    /// Loads from a table, in the widest pieces that are aligned for every index.
    pub(super) fn fetch(&self, of: Type, table: usize, item: Layout, index: usize) -> String {
        let strides = self.subscripts.iter().fold(0, |all, subscript| all | subscript.stride);
        let piece = 1
            << (WIDEST_FETCH | item.align() | self.offset | strides | of.bytes()).trailing_zeros();
        let (start, len) = (2 * table, 2 * table + 1);
        let mut address =
            format!("captures[{start}] + v{index} * {}ull + {}ull", item.size(), self.offset);
        for Subscript { index, stride, .. } in &self.subscripts {
            address += &format!(" + v{index} * {stride}ull");
        }
        let in_item = self.in_range().map(|in_range| format!(" && {in_range}")).unwrap_or_default();
        let (name, pieces) = (type_name(of), record_name(of.bytes(), piece));
        format!(
            "v{index} < captures[{len}]{in_item} ? scalar::read<{name}>(scalar::fetch<{pieces}>({address}), 0) : {name}{{}}"
        )
    }

    fn in_range(&self) -> Option<String> {
        let tests = self
            .subscripts
            .iter()
            .map(|Subscript { index, len, .. }| format!("v{index} < {len}ull"));
        tests.reduce(|all, next| format!("{all} && {next}"))
    }

    /// Folds the subscripts into one position on a grid whose pitch divides all their strides.
    /// Returns the grid's offset, pitch and number of positions, then the position.
    fn grid(&self) -> (String, String) {
        let strides = self.subscripts.iter().map(|subscript| subscript.stride);
        let pitch = strides.fold(0, greatest_common_divisor).max(1);
        let (mut positions, mut terms) = (1, Vec::new());
        for Subscript { index, stride, len } in &self.subscripts {
            positions += (len - 1) * (stride / pitch);
            terms.push(format!("v{index} * {}ull", stride / pitch));
        }
        (format!("{}, {pitch}ull, {positions}", self.offset), terms.join(" + "))
    }
}

fn greatest_common_divisor(first: usize, second: usize) -> usize {
    if second == 0 { first } else { greatest_common_divisor(second, first % second) }
}
