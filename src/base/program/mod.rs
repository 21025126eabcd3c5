//! A checked closure, split into what is compiled and what is passed at each launch.

mod check;
#[doc(hidden)]
mod step;

pub(crate) use step::Type;
pub use step::{Binary, Step, Unary};

use super::{Error, Result, Span};
use check::Checker;
use std::alloc::Layout;

/// Captures travel as kernel parameters, of which they may take half of the usual 4 KiB.
const MAX_CAPTURE_WORDS: usize = 256;

/// The expression tree of a closure, with the scalars that it captured.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    tree: Tree,
    captures: Vec<u64>,
}

/// All that a kernel depends on, and no captured value. Every step is well typed, every branch is
/// closed, and every load lies inside its parameter.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tree {
    parameters: &'static [Layout],
    steps: Vec<Step>,
    types: Vec<Type>,
    result: usize,
}

impl Program {
    pub(crate) fn new(
        parameters: &'static [Layout],
        result_type: Type,
        steps: &[Step],
        result: usize,
    ) -> Result<Self> {
        let types = Checker::new(parameters).check(steps, result, result_type)?;
        let mut steps = steps.to_vec();
        let mut captures = Vec::new();
        for step in &mut steps {
            if let Step::Capture { of, bits } = step {
                captures.extend(&[*bits as u64, (*bits >> 64) as u64][..of.words()]);
                *bits = 0;
            }
        }
        Error::check_limit(
            "the number of 64-bit words that `device_fn!` captures",
            captures.len(),
            MAX_CAPTURE_WORDS,
            "each mention of a constant or a variable takes one, so write some as literals",
        )?;
        Ok(Self { tree: Tree { parameters, steps, types, result }, captures })
    }

    /// The kernel's arguments: at most 256 words.
    pub(crate) fn captures(&self) -> &[u64] {
        &self.captures
    }

    /// The slices that it reads.
    pub(crate) fn tables(&self) -> &[Span] {
        &[]
    }

    pub(crate) fn parameters(&self) -> &[Layout] {
        self.tree.parameters
    }

    pub(crate) fn result(&self) -> Type {
        self.tree.types[self.tree.result]
    }

    /// The key under which a compiled kernel is cached.
    pub(crate) fn shape(&self) -> &Tree {
        &self.tree
    }
}

impl Tree {
    pub(crate) fn arity(&self) -> usize {
        self.parameters.len()
    }

    pub(crate) fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The type of each value.
    pub(crate) fn types(&self) -> &[Type] {
        &self.types
    }

    /// The number of the value that is returned.
    pub(crate) fn result(&self) -> usize {
        self.result
    }
}
