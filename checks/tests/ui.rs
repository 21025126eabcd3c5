//! Misuse that must not compile, with the messages that a user sees.
//!
//! After a deliberate change, `TRYBUILD=overwrite cargo test --package thrustle-checks` rewrites
//! the `.stderr` files.

#[test]
fn misuse_does_not_compile() {
    // trybuild builds the crate anew, and the API is the same without the minutes that nvcc takes.
    // SAFETY: this is the only test of its process, so no other thread uses the environment.
    unsafe { std::env::set_var("THRUSTLE_CUDA", "off") };
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
