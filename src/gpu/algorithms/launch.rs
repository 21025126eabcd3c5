//! What the launches of these kernels share.

use crate::base::program::Program;
use crate::base::{Carver, Home, Span};
use crate::ffi::algorithms::ItemMove;
use crate::gpu::jit::{Grid, Instance, Template, unit_type};

/// `kThreads` in cpp/algorithms/basics.cuh.
pub(super) const THREADS: usize = 256;

pub(super) fn grid(items: usize, items_per_block: usize) -> Grid {
    Grid { blocks: items.div_ceil(items_per_block), threads: THREADS, shared_bytes: 0 }
}

/// A piece of scratch for `len` items of `T`.
pub(super) fn take<T>(scratch: &mut Carver, len: usize) -> Span {
    Span::new(scratch.take::<T>(len), len, Home::AnyDevice)
}

/// The widest unit in which the items of all `arrays` can move, and how many make an item.
pub(super) fn units(arrays: &[Span]) -> (usize, usize) {
    const WIDEST: usize = 16;
    let bytes = arrays[0].item.size();
    let all = arrays.iter().fold(bytes | WIDEST, |all, array| all | array.address());
    let unit_bytes = 1 << all.trailing_zeros();
    (unit_bytes, bytes / unit_bytes)
}

impl ItemMove {
    pub(super) fn new(source: Span, destination: Span) -> Self {
        let (unit_bytes, units) = units(&[source, destination]);
        Self { source: source.address(), destination: destination.address(), unit_bytes, units }
    }
}

/// `template` around `program`, whose parameters the kernels read where they lie.
pub(super) fn instance<'a>(template: &'static Template, program: &'a Program) -> Instance<'a> {
    let parameters = program.parameters();
    // C++ has no empty arrays, of captures or of units.
    let (arity, captures) = (parameters.len(), program.captures().len() + 1);
    let mut settings = format!("constexpr int kArity = {arity}, kCaptures = {captures};\n");
    for (index, item) in parameters.iter().cycle().take(2).enumerate() {
        let (bytes, unit_bytes) = (item.size(), item.align().min(8));
        let (unit, units) = (unit_type(unit_bytes), (bytes / unit_bytes).max(1));
        settings += &format!(
            "using Input{index} = Record<{unit}, {units}>;\n\
             constexpr unsigned long long kInputBytes{index} = {bytes};\n"
        );
    }
    Instance { template, settings, tree: program.shape(), shared_bytes: 0 }
}
