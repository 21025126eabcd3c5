//! Runs each test on real ranks, by starting this program again under `mpirun`.
//!
//! Without a GPU the `gpu::` tests are reported as ignored; `THRUSTLE_TEST_GPU=require` makes them
//! fail instead.

#[path = "../../src/exchange.rs"]
mod exchange;
mod failures;
mod large;
mod results;

use libtest_mimic::{Arguments, Failed, Trial};
use mpi::Threading;
use mpi::topology::SimpleCommunicator as World;
use mpi::traits::Communicator;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{Command, ExitCode};
use thrustle::{Gpu, Host};

/// Set, to the name of a test, in each rank that runs it.
const RANK_SWITCH: &str = "THRUSTLE_MPI_TEST";

/// Built in, so that this program can be copied to a GPU machine by itself.
const MPIRUN: &str = include_str!("../../mpirun-local.sh");

type Test = (&'static str, &'static [usize], fn(&World));

/// Lists tests of the form `fn(&World, &mut impl Executor)` for both executors.
macro_rules! on_both {
    ($($test:path => $ranks:expr,)*) => {[$(
        (concat!("host::", stringify!($test)), &$ranks, |world| $test(world, &mut Host::new())),
        (concat!("gpu::", stringify!($test)), &$ranks, |world| {
            $test(world, &mut Gpu::new(0).unwrap())
        }),
    )*]};
}

const ON_BOTH: &[Test] = &on_both! {
    results::any_keys_and_any_spread_end_sorted_and_even => [1, 2, 5],
    results::every_kind_of_order_is_kept => [1, 2, 5],
    results::the_callers_communicator_and_messages_are_respected => [1, 2, 5],
    failures::bad_input_on_one_rank_is_an_error_on_all => [1, 2, 5],
    failures::ranks_that_disagree_all_fail => [2, 5],
};

const OTHERS: &[Test] = &[
    ("gpu::results::ranks_may_mix_executors", &[2, 5], results::ranks_may_mix_executors),
    ("host::large::a_message_may_pass_4_gib", &[2], large::a_message_may_pass_4_gib),
    ("on_request::large::ranks_swap_4_gib", &[2], large::ranks_swap_4_gib),
];

fn main() -> ExitCode {
    let mut tests = ON_BOTH.iter().chain(OTHERS);
    if let Ok(wanted) = std::env::var(RANK_SWITCH) {
        run_as_rank(tests.find(|(name, ..)| *name == wanted).expect("a test's name").2);
        return ExitCode::SUCCESS;
    }
    let requires_gpu =
        std::env::var_os("THRUSTLE_TEST_GPU").is_some_and(|value| value == "require");
    let skips_gpu = !requires_gpu && Gpu::new(0).is_err();
    let trials = tests.flat_map(|&(name, counts, _)| {
        let is_ignored = name.starts_with("on_request::") || skips_gpu && name.starts_with("gpu::");
        counts.iter().map(move |&ranks| {
            Trial::test(format!("{name}::{ranks}_ranks"), move || launch(name, ranks))
                .with_ignored_flag(is_ignored)
        })
    });
    // Each test is several processes already.
    let arguments = Arguments::from_args();
    let arguments = Arguments { test_threads: arguments.test_threads.or(Some(1)), ..arguments };
    libtest_mimic::run(&arguments, trials.collect()).exit_code()
}

fn launch(name: &str, ranks: usize) -> Result<(), Failed> {
    let mut mpirun = Command::new("bash");
    mpirun.args(["-c", MPIRUN, "mpirun", "-n", &ranks.to_string()]).arg(std::env::current_exe()?);
    let output = mpirun.env(RANK_SWITCH, name).output()?;
    let passed = String::from_utf8_lossy(&output.stdout).matches(&passed_line(ranks)).count();
    if output.status.success() && passed == ranks {
        return Ok(());
    }
    Err(format!("{passed} ranks passed:\n{}", String::from_utf8_lossy(&output.stderr)).into())
}

/// It has the size, since another MPI's `mpirun` would start each rank in a world of its own.
fn passed_line(ranks: usize) -> String {
    format!("passed, as one of {ranks} ranks")
}

fn run_as_rank(test: fn(&World)) {
    let (universe, _) = mpi::initialize_with_threading(Threading::Funneled).unwrap();
    let world = universe.world();
    if catch_unwind(AssertUnwindSafe(|| test(&world))).is_err() {
        world.abort(1);
    }
    println!("{}", passed_line(world.size() as usize));
}
