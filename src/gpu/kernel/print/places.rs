//! Prints loads and stores, in terms of `cpp/terms/places.cuh`.

use super::type_name;
use crate::program::Type;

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

    pub(super) fn in_range(&self) -> Option<String> {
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
