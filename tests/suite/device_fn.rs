//! `device_fn!` means the same on every executor.
//!
//! A GPU compiles each closure, so each test folds many expressions into one.

mod bits;
#[cfg(feature = "algorithms")]
mod elementary;
mod expression;
mod forms;
#[cfg(feature = "algorithms")]
mod functions;
mod generator;
mod operands;
mod oracle;
#[cfg(feature = "algorithms")]
mod programs;
#[cfg(feature = "algorithms")]
mod writes;

use crate::harness::Suite;

pub(crate) fn register(suite: &mut Suite) {
    forms::register(suite);
    bits::register(suite);
    #[cfg(feature = "algorithms")]
    {
        programs::register(suite);
        functions::register(suite);
        elementary::register(suite);
        writes::register(suite);
    }
}

/// `compiled` is the text of the generated file at `path`, which `source` should be.
fn assert_current(path: &str, compiled: &str, source: &str) {
    if std::env::var_os("THRUSTLE_REGENERATE").is_some() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/device_fn");
        return std::fs::write(format!("{folder}/{path}"), source).unwrap();
    }
    assert!(source == compiled, "run this test with THRUSTLE_REGENERATE=1");
}

#[cfg(feature = "algorithms")]
fn mapped<T: thrustle::Element, R: thrustle::Element>(
    executor: &mut impl thrustle::Executor,
    items: &[T],
    function: &thrustle::DeviceFn<impl Fn(&T) -> R + Send + Sync>,
) -> Vec<R> {
    let input = executor.upload(items).unwrap();
    let mut output = executor.zeros(items.len()).unwrap();
    thrustle::transform(executor, &input, &mut output, function).unwrap();
    executor.download(&output).unwrap()
}
