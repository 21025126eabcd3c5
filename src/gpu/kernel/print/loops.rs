//! Prints the head of a `for` loop, and decides what is unrolled or kept in registers around it.

use super::type_name;
use crate::program::{Root, Step, Tree, Type};

/// Unrolling turns computed indices into constants, which keeps an array in registers. Past this
/// many steps it costs more compile time than it is worth.
const MOST_UNROLLED_STEPS: u64 = 1024;

/// An item that has failed may as well finish a loop of so few rounds.
const MOST_SHORT_TRIPS: u64 = 64;

/// A larger parameter would not fit a thread's registers.
const MOST_COPIED_BYTES: usize = 512;

/// `steps` starts with the loop's own. `bounds` has the bits of both ends, if they are literals.
/// Also returns whether the loop is short: see [`MOST_SHORT_TRIPS`].
pub(super) fn counted(steps: &[Step], of: Type, bounds: Option<(u64, u64)>) -> (String, bool) {
    let Step::For { start, end, is_inclusive, is_reversed } = steps[0] else {
        unreachable!("only a `for` is counted");
    };
    let name = type_name(of);
    let (first, last, step) =
        if is_reversed { (end, start, "subtract") } else { (start, end, "add") };
    let rest = match (is_inclusive, is_reversed) {
        (false, false) => "; counter < last; ++counter".into(),
        (false, true) => "; counter > last && (--counter, true);".into(),
        (true, _) => format!(
            ", more = v{start} <= v{end}; more; more = counter != last, counter = scalar::{step}(counter, {name}(1))"
        ),
    };
    let width_mask = u64::MAX >> 64usize.saturating_sub(8 * of.bytes());
    let trips = bounds.map(|(start, end)| {
        (end.wrapping_sub(start) & width_mask).saturating_add(is_inclusive.into())
    });
    let body = body(steps);
    let operations = body.iter().filter(|step| !matches!(step, Step::Require(_))).count();
    let is_small =
        trips.is_some_and(|trips| trips.saturating_mul(operations as u64) <= MOST_UNROLLED_STEPS);
    let pragma = if is_small && indexes_registers(body) { "#pragma unroll\n" } else { "" };
    let head = format!("{pragma}for ({name} counter = v{first}, last = v{last}{rest})");
    (head, trips.is_some_and(|trips| trips <= MOST_SHORT_TRIPS))
}

/// Whether no jump can leave the loop that starts `steps`, which is inside `depth` others.
pub(super) fn runs_to_its_end(steps: &[Step], depth: usize) -> bool {
    body(steps).iter().all(|step| match *step {
        Step::Continue(target) => target >= depth,
        _ => !matches!(step, Step::Break(_) | Step::Return(_)),
    })
}

/// Whether the loop that starts `steps` writes to a table.
pub(super) fn writes(steps: &[Step]) -> bool {
    let writes = |step: &Step| {
        matches!(step, Step::Atomic { .. } | Step::Store { to: Root::TableItem { .. }, .. })
    };
    body(steps).iter().any(writes)
}

/// Whether a loop within a loop reads the parameter. A wide parameter lies in global memory, and the
/// compiler would load it in every round, so such a one is passed by value.
pub(super) fn rereads_parameter(tree: &Tree, number: usize) -> bool {
    let is_loop = |step: &Step| matches!(step, Step::Loop | Step::For { .. });
    let loops_in = |steps| {
        let steps: &[Step] = steps;
        (1..steps.len()).filter(move |&at| is_loop(&steps[at])).map(move |at| body(&steps[at..]))
    };
    let reads =
        |step: &Step| matches!(*step, Step::Load { from: Root::Parameter(it), .. } if it == number);
    let mut inner_loops = loops_in(&tree.steps).flat_map(loops_in);
    tree.signature.parameters[number].size() <= MOST_COPIED_BYTES
        && inner_loops.any(|inner| inner.iter().any(reads))
}

fn body(steps: &[Step]) -> &[Step] {
    let mut depth = 0;
    let end = steps.iter().position(|step| {
        match step {
            Step::If(_) | Step::Loop | Step::For { .. } => depth += 1,
            Step::End => depth -= 1,
            _ => {}
        }
        depth == 0
    });
    &steps[..end.expect("checking found every block closed")]
}

/// Whether `body` indexes an array that is not in a table, and has no loop in it. An outer loop is
/// left to the compiler, since unrolling both would multiply the code.
fn indexes_registers(body: &[Step]) -> bool {
    let indexes = body.windows(2).any(|pair| match pair {
        [_, Step::Load { from: Root::TableItem { .. }, .. }] => false,
        [first, _] => matches!(first, Step::Subscript { is_captured: false, .. }),
        _ => false,
    });
    indexes && !body[1..].iter().any(|step| matches!(step, Step::Loop | Step::For { .. }))
}
