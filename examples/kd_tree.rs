//! Builds a balanced kd-tree over photons, in place, with one segmented sort for each level.
//!
//! A subtree is a range of the array, and its root is the range's middle item. The roots of
//! earlier levels lie in the gaps between segments, so later sorts leave them alone.

mod common;

use rand::prelude::*;
use std::ops::Range;
use thrustle::{Executor, Result, Segments, Sort, field};

const PHOTONS: u32 = 500_009;

#[derive(Clone, Copy, bytemuck::AnyBitPattern)]
#[repr(C)]
struct Photon {
    position: [f32; 3],
    power: [f32; 3],
    id: u32,
}

fn main() -> Result<()> {
    common::on_any_executor!(run)
}

fn run(executor: &mut impl Executor, place: &str) -> Result<()> {
    let mut rng = SmallRng::seed_from_u64(1);
    let photon = |id| Photon { position: rng.random(), power: rng.random(), id };
    let input: Vec<Photon> = (0..PHOTONS).map(photon).collect();
    let mut photons = executor.upload(&input)?;

    let mut subtrees = Vec::from_iter(std::iter::once(0..PHOTONS));
    let mut levels = 0;
    while !subtrees.is_empty() {
        let (begins, ends): (Vec<_>, Vec<_>) = subtrees.iter().map(|s| (s.start, s.end)).unzip();
        let (begins, ends) = (executor.upload(&begins)?, executor.upload(&ends)?);
        let axis = levels % 3;
        Sort::by_fields([field!(Photon, position[axis])])
            .segments(Segments::from_ranges(executor, &begins, &ends)?)
            .keys(executor, &mut photons)?;
        subtrees = subtrees.into_iter().flat_map(children).filter(|s| s.len() > 1).collect();
        levels += 1;
    }

    let mut tree = executor.download(&photons)?;
    assert!(is_kd_tree(&tree, 0));
    tree.sort_by_key(|photon| photon.id);
    let parts = |photon: &Photon| (photon.position, photon.power, photon.id);
    assert!(tree.iter().map(parts).eq(input.iter().map(parts)));
    println!(
        "Built a kd-tree of {PHOTONS} photons in {levels} sorts on {place}; every split holds."
    );
    Ok(())
}

fn children(subtree: Range<u32>) -> [Range<u32>; 2] {
    let root = subtree.start.midpoint(subtree.end);
    [subtree.start..root, root + 1..subtree.end]
}

fn is_kd_tree(photons: &[Photon], axis: usize) -> bool {
    let (below, rest) = photons.split_at(photons.len() / 2);
    let Some((root, above)) = rest.split_first() else { return true };
    below.iter().all(|photon| photon.position[axis] <= root.position[axis])
        && above.iter().all(|photon| photon.position[axis] >= root.position[axis])
        && [below, above].iter().all(|half| is_kd_tree(half, (axis + 1) % 3))
}
