//! Sorts an array that is spread over the ranks of an MPI communicator.
//!
//! The whole array is rank 0's items, then rank 1's, and so on. Each rank gets back a part of its
//! stable sort, in the same arrangement. The parts are within 10% of even, or within one item,
//! whatever the keys and however uneven the inputs.
//!
//! ```no_run
//! use mpi::traits::Communicator;
//! use thrustle::{Executor, Gpu, Sort};
//!
//! let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled).unwrap();
//! let world = universe.world();
//! let mut gpu = Gpu::new(0)?;
//! let mut keys = gpu.upload(&[0.5f32, -2.0])?;
//! let mut values = gpu.upload(&[world.rank(); 2])?;
//! let order = Sort::ascending();
//! let (keys, values) =
//!     thrustle_mpi::sort_pairs(&world, &mut gpu, &order, &mut keys, &mut values)?;
//! # Ok::<(), thrustle_mpi::Error>(())
//! ```
//!
//! Every rank must make the call, with the same types and the same order. Each picks its own
//! executor. Device data goes through host memory, so MPI need not know of CUDA. Only the calling
//! thread calls MPI, and on a duplicate of the communicator, so your own messages are undisturbed.
//!
//! A rank needs room in its executor for its input, its part and a sort's scratch, and on the host for up to a copy of
//! the first two. A rank that dies or never makes the call is left to MPI's own handling.
//!
//! # How it works
//!
//! 1. Each of the `p` ranks sorts its items, and downloads its keys.
//! 2. Each sends evenly spaced samples to all the others, about `16 p²` in all. Each sorts these, and picks the same
//!    `p - 1` splitters. Equal keys are ordered by rank and position, so a splitter can fall anywhere among them.
//! 3. The ranks exchange their items once, in messages of up to 1 GiB.
//! 4. Each uploads the runs that it received, and merges them with a stable sort.
//!
//! The samples grow as `p²`, so it suits up to about a thousand ranks. It has only been tested on one machine, with up
//! to five.

mod error;
mod exchange;
mod shuffle;
mod splitters;
mod team;

pub use error::{Error, Result};

use mpi::traits::Communicator;
use shuffle::Shuffle;
use team::Team;
use thrustle::{Element, Executor, SliceMut, Sort};

/// Returns this rank's part of the sorted keys of all ranks.
///
/// `keys` keeps its items, sorted among themselves.
///
/// # Errors
/// As for [`sort_pairs`].
pub fn sort_keys<E: Executor, K: Element>(
    communicator: &impl Communicator,
    executor: &mut E,
    order: &Sort<'_, K>,
    keys: &mut (impl SliceMut<Executor = E, Item = K> + ?Sized),
) -> Result<E::Vec<K>> {
    let len = keys.len();
    let no_values = |executor: &mut E| executor.zeros::<()>(len);
    sample_sort(communicator, executor, order, keys, no_values).map(|(keys, _)| keys)
}

/// Returns this rank's part of the sorted keys of all ranks, and their values.
///
/// `keys` and `values` keep their pairs, sorted among themselves, so a failure loses nothing.
///
/// # Errors
/// If one rank fails, all do. A rank fails where [`Sort::pairs`] would, if it runs out of memory,
/// or if `order` has segments or reads a table. All fail if they disagree on the size of a key or a value, or on the
/// order of a sample of the keys.
pub fn sort_pairs<E: Executor, K: Element, V: Element>(
    communicator: &impl Communicator,
    executor: &mut E,
    order: &Sort<'_, K>,
    keys: &mut (impl SliceMut<Executor = E, Item = K> + ?Sized),
    values: &mut (impl SliceMut<Executor = E, Item = V> + ?Sized),
) -> Result<(E::Vec<K>, E::Vec<V>)> {
    sample_sort(communicator, executor, order, keys, |_| Ok(values))
}

/// `values` may fail, so it is called where every rank learns of that.
fn sample_sort<E: Executor, K: Element, V: Element, Values: SliceMut<Executor = E, Item = V>>(
    communicator: &impl Communicator,
    executor: &mut E,
    order: &Sort<'_, K>,
    keys: &mut (impl SliceMut<Executor = E, Item = K> + ?Sized),
    values: impl FnOnce(&mut E) -> thrustle::Result<Values>,
) -> Result<(E::Vec<K>, E::Vec<V>)> {
    let team = Team::new(communicator)?;
    team.agree_on("the size of a key", size_of::<K>() as u64)?;
    team.agree_on("the size of a value", size_of::<V>() as u64)?;
    team.together(|| match (order.has_segments(), order.has_tables()) {
        (true, _) => Err(Error::Segments),
        (_, true) => Err(Error::Tables),
        _ => Ok(()),
    })?;
    let (host_keys, values) = team.together(|| {
        let mut values = values(executor)?;
        order.pairs(executor, keys, &mut values)?;
        Ok((executor.download(keys)?, values))
    })?;

    let shuffle = Shuffle::new(&team, splitters::divide(&team, executor, order, &host_keys)?);
    let mut keys = shuffle.run(executor, keys, shuffle.leaving().map(|range| &host_keys[range]))?;
    drop(host_keys);
    let [before, after] = shuffle.leaving().map(|range| values.slice(range));
    let (before, after) =
        team.together(|| Ok((executor.download(&before)?, executor.download(&after)?)))?;
    let mut values = shuffle.run(executor, &values, [&before, &after])?;

    // The runs lie in the order of their ranks, so a stable sort is their stable merge.
    team.together(|| Ok(order.pairs(executor, &mut keys, &mut values)?))?;
    Ok((keys, values))
}
