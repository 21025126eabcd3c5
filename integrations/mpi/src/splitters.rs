//! Decides which of a rank's sorted keys go to which rank, by regular sampling.
//!
//! Equal keys are ordered by rank and then by position, so no two items tie, and a splitter can
//! fall anywhere among them.

use crate::Result;
use crate::team::Team;
use std::ops::Range;
use thrustle::{Element, Executor, Host, Segments, Sort};

/// With every `s`-th key of `p` ranks sampled, a part is within `(p + 1) * s` items of even. With
/// `s` at most a 16th of `len / p^2`, that is under 10% of a part.
const OVERSAMPLING: usize = 16;

/// The first item of a rank's part.
#[derive(Clone, Copy)]
struct Splitter<K> {
    key: K,
    rank: usize,
    position: usize,
}

/// The range of `keys`, which are sorted, that goes to each rank.
pub(crate) fn divide<K: Element>(
    team: &Team,
    executor: &mut impl Executor,
    order: &Sort<'_, K>,
    keys: &[K],
) -> Result<Vec<Range<usize>>> {
    let (ranks, lens) = (team.size(), team.gather(keys.len() as u64));
    let total = lens.iter().sum::<u64>() as usize;
    if total == 0 {
        return Ok(vec![0..0; ranks]);
    }
    let stride = (total / (OVERSAMPLING * ranks * ranks)).max(1);
    let counts = Vec::from_iter(lens.iter().map(|&len| (len as usize).div_ceil(stride)));
    let own = Vec::from_iter(keys.iter().step_by(stride).copied());
    let samples = team.trade(vec![&own; ranks], &counts)?;

    let sorted = team.together(|| Ok(sorted_positions(executor, order, &samples)?))?;
    team.agree_on("the order of the keys", fingerprint(&sorted))?;

    let splitter = |part: usize| {
        let index = sorted[part * sorted.len() / ranks];
        let (mut rank, mut within) = (0, index);
        while within >= counts[rank] {
            within -= counts[rank];
            rank += 1;
        }
        Splitter { key: samples[index], rank, position: within * stride }
    };
    let splitters = Vec::from_iter((1..ranks).map(splitter));
    let cuts = team.together(|| Ok(count_before(order, keys, team.rank(), &splitters)?))?;

    // The cuts ascend already, unless a comparator is no strict weak order.
    let part =
        |start: &mut usize, cut: usize| Some(std::mem::replace(start, cut.max(*start))..*start);
    Ok(cuts.into_iter().chain([keys.len()]).scan(0, part).collect())
}

fn sorted_positions<K: Element>(
    executor: &mut impl Executor,
    order: &Sort<'_, K>,
    keys: &[K],
) -> thrustle::Result<Vec<usize>> {
    let (keys, mut positions) = (executor.upload(keys)?, executor.zeros(keys.len())?);
    order.indices(executor, &keys, &mut positions)?;
    executor.download(&positions)
}

/// FNV-1a, a word at a time. std's hash may differ between two builds of a program.
fn fingerprint(words: &[usize]) -> u64 {
    let mix = |hash: u64, &word: &usize| (hash ^ word as u64).wrapping_mul(0x100_0000_01b3);
    words.iter().fold(0xcbf2_9ce4_8422_2325, mix)
}

/// How many of the sorted `keys` of `rank` go before each splitter.
///
/// The binary searches advance together. Each step compares by sorting segments of two keys, so it
/// agrees with the sort for any order.
fn count_before<K: Element>(
    order: &Sort<'_, K>,
    keys: &[K],
    rank: usize,
    splitters: &[Splitter<K>],
) -> thrustle::Result<Vec<usize>> {
    let (mut host, in_twos) = (Host::new(), order.clone().segments(Segments::uniform(2)));
    let start = |splitter: &Splitter<K>| {
        if splitter.rank == rank { splitter.position..splitter.position } else { 0..keys.len() }
    };
    let mut windows = Vec::from_iter(splitters.iter().map(start));
    let middle = |window: &Range<usize>| window.start.midpoint(window.end);
    loop {
        let open =
            windows.iter_mut().zip(splitters).filter(|(window, _)| window.start < window.end);
        let searches = Vec::from_iter(open);
        if searches.is_empty() {
            return Ok(windows.iter().map(|window| window.start).collect());
        }
        // The key of the lower rank stands first, and so wins a tie.
        let duels = Vec::from_iter(searches.iter().flat_map(|(window, splitter)| {
            let own = keys[middle(window)];
            if rank < splitter.rank { [own, splitter.key] } else { [splitter.key, own] }
        }));
        let mut outcomes = vec![0usize; duels.len()];
        in_twos.indices(&mut host, &duels, &mut outcomes)?;
        for ((window, splitter), outcome) in searches.into_iter().zip(outcomes.chunks(2)) {
            let first_won = outcome[0] < outcome[1];
            if first_won == (rank < splitter.rank) {
                window.start = middle(window) + 1;
            } else {
                window.end = middle(window);
            }
        }
    }
}
