//! The jobs that nvcc has compiled, which cpp/precompiled lists.

use super::Code;
use std::collections::HashMap;
use std::sync::LazyLock;

#[derive(Clone, Copy)]
pub(super) struct Precompiled {
    /// The address on the host of its kernel, and of one that stands for its module.
    pub(super) symbol: usize,
    pub(super) module: usize,
    bytes: usize,
}

pub(super) fn find(code: &Code<'_>) -> Option<Precompiled> {
    static BY_TYPE: LazyLock<HashMap<String, Precompiled>> = LazyLock::new(list);
    let found = *code.programs.is_empty().then(|| BY_TYPE.get(&code.cpp))??;
    assert_eq!(found.bytes, size_of_val(&code.words[..]), "Rust must agree with {}", code.cpp);
    Some(found)
}

#[cfg(feature = "algorithms")]
fn list() -> HashMap<String, Precompiled> {
    use crate::ffi::{linked, precompiled};
    let jobs = linked!(precompiled::precompiled_jobs()).unwrap_or_default();
    let entry = |precompiled::PrecompiledJob { name, symbol, module, bytes }| {
        (name.replace(' ', ""), Precompiled { symbol, module, bytes })
    };
    jobs.into_iter().map(entry).collect()
}

#[cfg(not(feature = "algorithms"))]
fn list() -> HashMap<String, Precompiled> {
    HashMap::new()
}
