//! The integration tests. Each is written once and runs as `host::…` and as `gpu::…`.
//!
//! Without a GPU the `gpu::` tests are reported as ignored; `THRUSTLE_TEST_GPU=require` makes them
//! fail instead.

#[macro_use]
mod harness;
#[macro_use]
mod support;

#[cfg(feature = "algorithms")]
mod algorithms;
mod columns;
mod comparators;
mod computed_keys;
#[cfg(feature = "cudarc")]
mod cudarc_slices;
mod device_fn;
mod distributions;
mod enqueue;
mod errors;
mod exhaustion;
#[cfg(feature = "algorithms")]
mod failures;
mod few_tiles;
mod fields;
mod graphs;
mod huge;
mod keys;
mod known_faults;
mod measuring;
mod memory;
mod moves;
#[cfg(feature = "algorithms")]
mod nvrtc_table;
mod prefix;
mod raw;
mod records;
mod rows;
mod scratch;
mod segments;
mod staged;
mod survival;
#[cfg(feature = "algorithms")]
mod tables;
mod threads;
mod values;
mod without_nvrtc;

fn main() -> std::process::ExitCode {
    if let Some(name) = std::env::var_os(exhaustion::SCENE_SWITCH) {
        exhaustion::SCENES
            .iter()
            .chain(&threads::SCENES)
            .find(|scene| name == scene.0)
            .expect("no such scene")
            .1();
        return std::process::ExitCode::SUCCESS;
    }
    let mut suite = harness::Suite::new();
    // The slowest come first, so that no thread starts one when the others are nearly done.
    huge::register(&mut suite);
    survival::register(&mut suite);
    device_fn::register(&mut suite);
    comparators::register(&mut suite);
    #[cfg(feature = "algorithms")]
    algorithms::register(&mut suite);
    #[cfg(feature = "algorithms")]
    failures::register(&mut suite);
    computed_keys::register(&mut suite);
    threads::register(&mut suite);
    keys::register(&mut suite);
    distributions::register(&mut suite);
    segments::register(&mut suite);
    rows::register(&mut suite);
    prefix::register(&mut suite);
    fields::register(&mut suite);
    known_faults::register(&mut suite);
    scratch::register(&mut suite);
    staged::register(&mut suite);
    values::register(&mut suite);
    columns::register(&mut suite);
    #[cfg(feature = "algorithms")]
    tables::register(&mut suite);
    moves::register(&mut suite);
    few_tiles::register(&mut suite);
    enqueue::register(&mut suite);
    raw::register(&mut suite);
    #[cfg(feature = "cudarc")]
    cudarc_slices::register(&mut suite);
    errors::register(&mut suite);
    memory::register(&mut suite);
    measuring::register(&mut suite);
    graphs::register(&mut suite);
    without_nvrtc::register(&mut suite);
    exhaustion::register(&mut suite);
    suite.run()
}
