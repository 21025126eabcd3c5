//! Sorts pairs that are spread unevenly over the ranks, on GPU 0 where there is one.
//!
//! ```sh
//! cargo build --release --package thrustle-mpi --example distributed_sort
//! mpirun -n 3 target/release/examples/distributed_sort [PAIRS]
//! ```

use mpi::Threading;
use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives};
use std::time::Instant;
use thrustle::{Executor, Gpu, Host, Sort};

const DEFAULT_PAIRS: u64 = 6_000_000;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let pairs = std::env::args().nth(1).map_or(Ok(DEFAULT_PAIRS), |text| text.parse());
    let pairs = pairs.ok().filter(|&pairs| pairs > 0).ok_or("PAIRS must be a positive number")?;
    let (universe, _) =
        mpi::initialize_with_threading(Threading::Funneled).ok_or("MPI is running already")?;
    let world = universe.world();
    let outcome = match Gpu::new(0) {
        Ok(mut gpu) => run(&world, &mut gpu, "GPU 0", pairs),
        Err(reason) => {
            eprintln!("Rank {} has no GPU: {reason}", world.rank());
            run(&world, &mut Host::new(), "the host", pairs)
        }
    };
    // The other ranks may be waiting for this one.
    outcome.inspect_err(|error| {
        eprintln!("{error}");
        world.abort(1)
    })
}

/// The key of the pair whose value is `id`. Many ids share each.
fn key_of(id: u64) -> u32 {
    (id.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 44) as u32
}

fn run(
    world: &SimpleCommunicator,
    executor: &mut impl Executor,
    place: &str,
    pairs: u64,
) -> Result<()> {
    let (rank, ranks) = (world.rank() as u64, world.size() as u64);
    let first_id = |rank: u64| pairs * rank.pow(2) / ranks.pow(2);
    let ids = first_id(rank)..first_id(rank + 1);
    let mut keys = executor.upload(&Vec::from_iter(ids.clone().map(key_of)))?;
    let mut values = executor.upload(&Vec::from_iter(ids.clone()))?;

    world.barrier();
    let start = Instant::now();
    let (keys, values) =
        thrustle_mpi::sort_pairs(world, executor, &Sort::ascending(), &mut keys, &mut values)?;
    let elapsed = start.elapsed();

    let (keys, values) = (executor.download(&keys)?, executor.download(&values)?);
    if !is_sorted_everywhere(world, &keys, &values, pairs) {
        return Err("the result is wrong".into());
    }
    let (before, after) = (ids.count(), keys.len());
    println!("Rank {rank}, on {place}: {before} pairs in, {after} out, in {elapsed:.1?}; checked.");
    Ok(())
}

/// Only the stable sort is `pairs` of the input's pairs, in strictly ascending order.
fn is_sorted_everywhere(world: &SimpleCommunicator, keys: &[u32], ids: &[u64], pairs: u64) -> bool {
    let own = || keys.iter().zip(ids).map(|(&key, &id)| [key.into(), id]);
    let (mut total, mut previous) = (0, 0);
    world.all_reduce_into(&(keys.len() as u64), &mut total, SystemOperation::sum());
    // A pair as one number that ascends with it, and is never 0.
    let number = |[key, id]: [u64; 2]| key * pairs + id + 1;
    let last = own().next_back().map_or(0, number);
    world.exclusive_scan_into(&last, &mut previous, SystemOperation::max());
    let previous = if world.rank() == 0 { 0 } else { previous };

    total == pairs
        && own().all(|[key, id]| id < pairs && key == u64::from(key_of(id)))
        && [previous].into_iter().chain(own().map(number)).is_sorted_by(|a, b| a < b)
}
