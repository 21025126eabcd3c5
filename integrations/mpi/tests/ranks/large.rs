//! Messages that no 32-bit count can describe.

use crate::World;
use crate::exchange::exchange;
use mpi::traits::Communicator;
use thrustle::{Host, Sort};

/// Needs 4 GiB of memory, since the sender writes to only a few of its pages.
pub(crate) fn a_message_may_pass_4_gib(world: &World) {
    const LEN: usize = (1 << 32) + 5;
    let marks = || (0..LEN).step_by(999_983).chain([LEN - 1]).zip((1..=251).cycle());
    let mut bytes = vec![0u8; LEN];
    if world.rank() == 0 {
        marks().for_each(|(position, mark)| bytes[position] = mark);
        exchange(world, vec![&[], &bytes], vec![&mut [], &mut []]);
    } else {
        exchange(world, vec![&[], &[]], vec![&mut bytes, &mut []]);
        assert!(marks().all(|(position, mark)| bytes[position] == mark));
    }
}

/// Each rank holds just the keys that the other ends with. Needs 40 GiB of memory.
pub(crate) fn ranks_swap_4_gib(world: &World) {
    const LEN: u64 = (1 << 29) + (1 << 26);
    let start = if world.rank() == 0 { LEN } else { 0 };
    let mut keys = Vec::from_iter(start..start + LEN);
    let part =
        thrustle_mpi::sort_keys(world, &mut Host::new(), &Sort::ascending(), &mut keys).unwrap();
    let start = if world.rank() == 0 { 0 } else { 2 * LEN - part.len() as u64 };
    assert!(size_of_val(&part[..]) > 1 << 32);
    assert!(part.iter().zip(start..).all(|(&key, expected)| key == expected));
}
