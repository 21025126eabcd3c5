//! Drops the requirements that always hold, such as that of `a[i]` under `for i in 0..3`.
//!
//! A function with none left cannot fail, so kernels and folds may apply it to padding, which is
//! faster than masking the padding out.

use super::{Binary, Draft, Requirement, Step, Type};
use crate::base::{Error, Result, ScalarKind};
use std::collections::BTreeSet;

/// What is known of a value, whatever the parameters hold.
#[derive(Clone, Copy, PartialEq)]
enum Known {
    /// A constant, or a captured value, of which this is the low 64 bits.
    Literal(u64),
    Capture(u64),
    /// An unsigned integer with this upper bound.
    AtMost(u64),
    /// The length of this table, or an index that is below it.
    TableLen(usize),
    InTable(usize),
    Nothing,
}

/// `draft` must have passed the checker, which gave `types`. The steps that are kept never depend
/// on captured values, so new captures need no new kernel.
///
/// # Errors
/// If a captured index that every item uses is out of range.
pub(super) fn without_proven_requirements(draft: &Draft, types: &[Type]) -> Result<Vec<Step>> {
    let assigned = assigned_variables(&draft.steps);
    let mut facts = Facts { types, known: Vec::with_capacity(types.len()) };
    let (mut literals, mut captures) = (&draft.literals[..], &draft.captures[..]);
    let (mut open_blocks, mut may_have_returned) = (0, false);
    let mut kept = Vec::with_capacity(draft.steps.len());
    for &step in &draft.steps {
        let always_runs = open_blocks == 0 && !may_have_returned;
        match step {
            Step::Require(requirement) if facts.prove(requirement, always_runs)? => continue,
            Step::If(_) | Step::Loop | Step::For { .. } => open_blocks += 1,
            Step::End => open_blocks -= 1,
            Step::Return(_) => may_have_returned = true,
            _ => {}
        }
        if step.defines_value() {
            facts.known.push(match step {
                Step::Literal(of) => Known::Literal(take_first_word(&mut literals, of)),
                Step::Capture(of) => Known::Capture(take_first_word(&mut captures, of)),
                _ if assigned.contains(&facts.known.len()) => Known::Nothing,
                _ => facts.about_result(step),
            });
        }
        kept.push(step);
    }
    Ok(kept)
}

/// The variables that a step assigns to, or that a helper may.
fn assigned_variables(steps: &[Step]) -> BTreeSet<usize> {
    let (mut assigned, mut arguments) = (BTreeSet::new(), Vec::new());
    for &step in steps {
        match step {
            Step::Assign { variable, .. } => _ = assigned.insert(variable),
            Step::Argument(value) => arguments.push(value),
            Step::Atomic { .. } => arguments.clear(),
            Step::Call(helper) => {
                let is_lent =
                    |&(number, _): &_| helper.tree().is_ok_and(|it| it.borrowed(number).is_some());
                assigned.extend(
                    arguments.drain(..).enumerate().filter(is_lent).map(|(_, value)| value),
                );
            }
            _ => {}
        }
    }
    assigned
}

pub(super) fn take_first_word(words: &mut &[u64], of: Type) -> u64 {
    let taken = words.split_off(..of.words()).expect("checking counted them");
    taken.first().copied().unwrap_or(0)
}

struct Facts<'a> {
    types: &'a [Type],
    known: Vec<Known>,
}

impl Facts<'_> {
    /// Whether `requirement` holds for every item. `always_runs` says that every item reaches it.
    fn prove(&self, requirement: Requirement, always_runs: bool) -> Result<bool> {
        Ok(match requirement {
            Requirement::InArray { index, len, is_captured } => match self.known[index] {
                Known::Capture(index) if is_captured && always_runs => {
                    if index >= len as u64 {
                        let problem = format!(
                            "it indexes an array with {index}; capture an index in 0..{len}"
                        );
                        return Err(Error::invalid("device_fn!", problem));
                    }
                    true
                }
                _ => self.greatest(index).is_some_and(|greatest| greatest < len as u64),
            },
            Requirement::InTable { table, index } => self.known[index] == Known::InTable(table),
            Requirement::Divisor(divisor) => {
                !self.types[divisor].is_integer()
                    || matches!(self.known[divisor], Known::Literal(1..))
            }
            _ => false,
        })
    }

    /// An upper bound on `value`, if it is an unsigned integer of up to 64 bits.
    fn greatest(&self, value: usize) -> Option<u64> {
        let Type::Number(scalar) = self.types[value] else { return None };
        (scalar.kind == ScalarKind::Unsigned && scalar.bits() <= u64::BITS).then(|| {
            match self.known[value] {
                Known::Literal(greatest) | Known::AtMost(greatest) => greatest,
                _ => scalar.largest() as u64,
            }
        })
    }

    fn about_result(&self, step: Step) -> Known {
        match step {
            Step::TableLen(table) => Known::TableLen(table),
            Step::Variable(source) if let Known::InTable(table) = self.known[source] => {
                Known::InTable(table)
            }
            Step::For { end, is_inclusive: false, .. }
                if let Known::TableLen(table) = self.known[end] =>
            {
                Known::InTable(table)
            }
            _ => self.result_bound(step).map_or(Known::Nothing, Known::AtMost),
        }
    }

    fn result_bound(&self, step: Step) -> Option<u64> {
        match step {
            Step::Variable(source) | Step::Cast(source, _) => self.greatest(source),
            Step::For { end, is_inclusive: true, .. } => self.greatest(end),
            Step::For { end: above, .. } | Step::Binary(Binary::Rem, _, above) => {
                self.greatest(above)?.checked_sub(1)
            }
            Step::Binary(Binary::And | Binary::Min, left, right) => {
                self.greatest(left).min(self.greatest(right))
            }
            _ => None,
        }
    }
}
