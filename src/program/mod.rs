//! What a `device_fn!` becomes for the GPU: a checked [`Tree`] of steps, which is compiled, and the
//! captured values, which are passed at each launch.

#[doc(hidden)]
mod atomic;
mod check;
#[doc(hidden)]
mod operation;
mod proofs;
#[doc(hidden)]
mod step;

pub use atomic::Atomic;
pub(crate) use atomic::word_bytes;
pub use operation::{Binary, Ternary, Unary};
pub(crate) use step::Type;
pub use step::{Requirement, Root, Step};

use crate::base::{Error, Result, Site, Span};
use std::alloc::Layout;
use std::hash::{Hash, Hasher};

/// Captures are passed as kernel parameters, and may take half of the 4 KiB that those are allowed.
const MAX_CAPTURE_WORDS: usize = 256;

/// Bounds the recursion into helpers when they are printed as C++, and in rustc and NVRTC.
pub(crate) const MAX_HELPER_DEPTH: usize = 32;

/// The steps of a function, with what it captured and the slices that it borrowed.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    tree: Tree,
    captures: Vec<u64>,
    tables: Vec<Span>,
    pub(crate) site: &'static Site,
}

/// The part of a function that is compiled, so no captured value or address. Every step is well
/// typed, every block is closed, and every load and store lies inside its [`Root`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Tree {
    pub(crate) signature: Signature,
    pub(crate) tables: Vec<Table>,
    pub(crate) steps: Vec<Step>,
    pub(crate) literals: Vec<u64>,
    /// The type of each value.
    pub(crate) types: Vec<Type>,
    /// The length of the longest chain of helper calls.
    depth: usize,
    pub(crate) cost: Cost,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Table {
    pub(crate) item: Layout,
    pub(crate) is_mut: bool,
}

/// A summary of a function and its helpers, which planners use to choose a kernel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cost {
    pub(crate) steps: usize,
    /// Whether it has a loop other than a `for` up to a small literal, so that `steps` says little of its
    /// running time. This only tunes kernels.
    pub(crate) has_open_loop: bool,
    /// Whether it has a `Require` step, or writes a table. Such a function must not be applied to padding or to gaps.
    pub(crate) can_fail: bool,
    /// Whether it has [`Requirement::NoEarlierFailure`].
    pub(crate) stops_after_failure: bool,
}

/// What a closure takes and returns.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub(crate) parameters: &'static [Layout],
    pub(crate) result: Type,
    pub(crate) result_layout: Layout,
    /// The bytes of the result that must be 0 or 1.
    pub(crate) result_bools: Vec<usize>,
}

/// Unchecked steps. Each `Literal` or `Capture` step consumes the next words of the matching list.
pub struct Draft {
    pub(crate) site: &'static Site,
    pub(crate) steps: Vec<Step>,
    pub(crate) literals: Vec<u64>,
    pub(crate) captures: Vec<u64>,
    pub(crate) tables: Vec<Table>,
}

/// A helper function, which captures nothing. Each is built once and kept, so it is compared and
/// hashed by identity, and a call costs the caller one step.
#[derive(Debug)]
pub struct Routine {
    tree: Result<Tree>,
    pub(crate) site: &'static Site,
}

impl Program {
    /// `tables` has the memory of each of the draft's tables.
    pub(crate) fn new(signature: Signature, draft: Draft, tables: Vec<Span>) -> Result<Self> {
        let mut captures = Vec::with_capacity(2 * tables.len() + draft.captures.len());
        captures.extend(tables.iter().flat_map(|table| [table.address() as u64, table.len as u64]));
        captures.extend(&draft.captures);
        let site = draft.site;
        let tree = Tree::new(signature, draft)?;
        check::require((0..tree.signature.parameters.len()).all(|it| tree.borrowed(it).is_none()))?;
        Error::check_limit(
            "the number of 64-bit words that `device_fn!` captures",
            captures.len(),
            MAX_CAPTURE_WORDS,
            "each mention of a constant or a variable takes its size, so write some as literals, \
             and list a large array as a table",
        )?;
        Ok(Self { tree, captures, tables, site })
    }

    /// The kernel's arguments, at most 256 words: each table's address and length, then the
    /// captured values.
    pub(crate) fn captures(&self) -> &[u64] {
        &self.captures
    }

    pub(crate) fn tables(&self) -> &[Span] {
        &self.tables
    }

    /// Whether it has a `mut` table, and so must run exactly once for each item.
    pub(crate) fn writes(&self) -> bool {
        self.tree.tables.iter().any(|table| table.is_mut)
    }

    pub(crate) fn can_fail(&self) -> bool {
        self.tree.cost.can_fail
    }

    pub(crate) fn parameters(&self) -> &[Layout] {
        self.tree.signature.parameters
    }

    pub(crate) fn result(&self) -> Layout {
        self.tree.signature.result_layout
    }

    /// The key under which a compiled kernel is cached.
    pub(crate) fn shape(&self) -> &Tree {
        &self.tree
    }
}

impl Tree {
    fn new(signature: Signature, draft: Draft) -> Result<Self> {
        let (types, depth) = check::check(&signature, &draft)?;
        let steps = proofs::without_proven_requirements(&draft, &types)?;
        let Draft { literals, tables, .. } = draft;
        Ok(Self {
            signature,
            tables,
            cost: Cost::of(&steps, &literals),
            steps,
            literals,
            types,
            depth,
        })
    }

    /// The type of the caller's variable, if this parameter is a `&mut`.
    pub(crate) fn borrowed(&self, number: usize) -> Option<Type> {
        self.steps.iter().find_map(|step| match *step {
            Step::Borrowed { of, parameter } if parameter == number => Some(of),
            _ => None,
        })
    }
}

impl Cost {
    fn of(steps: &[Step], mut literals: &[u64]) -> Self {
        const GREATEST_SHORT_BOUND: u64 = 64;
        let (mut cost, mut last_literal) = (Self::default(), 0);
        for (position, step) in steps.iter().enumerate() {
            cost.steps = cost.steps.saturating_add((!matches!(step, Step::Require(_))).into());
            match step {
                Step::Require(requirement) => {
                    cost.can_fail = true;
                    cost.stops_after_failure |= *requirement == Requirement::NoEarlierFailure;
                }
                // So that a helper learns of its caller's failure, after which it must not write.
                Step::Store { to: Root::TableItem { .. }, .. } | Step::Atomic { .. } => {
                    cost.can_fail = true
                }
                Step::Literal(of) => last_literal = proofs::take_first_word(&mut literals, *of),
                Step::Loop => cost.has_open_loop = true,
                Step::For { .. } => {
                    let ends_at_literal = matches!(steps[..position], [.., Step::Literal(_)]);
                    cost.has_open_loop |= !ends_at_literal || last_literal > GREATEST_SHORT_BOUND;
                }
                Step::Call(helper) => {
                    let called = helper.tree().map(|tree| tree.cost).unwrap_or_default();
                    cost.steps = cost.steps.saturating_add(called.steps);
                    cost.has_open_loop |= called.has_open_loop;
                    cost.can_fail |= called.can_fail;
                    cost.stops_after_failure |= called.stops_after_failure;
                }
                _ => {}
            }
        }
        cost
    }
}

impl Hash for Tree {
    /// Skips the fields that are derived from these.
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.signature, &self.tables, &self.steps, &self.literals).hash(state);
    }
}

impl Routine {
    pub(crate) fn new(signature: Signature, draft: Draft) -> Self {
        // A helper must not capture. With the list empty, the checker refuses any `Capture` step.
        let draft = Draft { captures: Vec::new(), ..draft };
        Self { site: draft.site, tree: Tree::new(signature, draft) }
    }

    pub(crate) fn tree(&self) -> Result<&Tree> {
        self.tree.as_ref().map_err(Clone::clone)
    }
}

impl PartialEq for Routine {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Routine {}

impl Hash for Routine {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}
