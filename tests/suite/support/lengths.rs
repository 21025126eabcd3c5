//! The lengths of the arrays that tests sort.

use std::sync::LazyLock;

/// Set it to a number of items to shorten the arrays, for a checker as slow as racecheck.
const CAP_SWITCH: &str = "THRUSTLE_TEST_CAP";

/// More than two of the largest tile of a radix sort. Shorter arrays would test only one block.
pub(crate) const FEW_TILES: usize = 17_011;

/// About a million items, and no multiple of any tile.
pub(crate) const MILLION: usize = 1_000_003;

static CAP: LazyLock<usize> = LazyLock::new(|| {
    std::env::var(CAP_SWITCH).map_or(usize::MAX, |text| match text.parse() {
        Ok(cap) if cap >= FEW_TILES => cap,
        _ => panic!("{CAP_SWITCH} is {text:?}, not a number of at least {FEW_TILES}"),
    })
});

/// `len`, unless the cap is lower. A test whose subject is its length must not call this.
pub(crate) fn capped(len: usize) -> usize {
    len.min(*CAP)
}

/// Each of the ascending `lengths`, capped, without the repeats that this makes.
pub(crate) fn each_capped(lengths: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut lengths = Vec::from_iter(lengths.into_iter().map(capped));
    lengths.dedup();
    lengths
}

/// One length for each size of route: a warp, a block, a few tiles and many.
pub(crate) fn spread() -> [usize; 4] {
    [29, 1500, 10_007, capped(70_001)]
}

/// Every length within one of a likely tile size, up to `limit`, in ascending order.
pub(crate) fn tile_boundaries(limit: usize) -> Vec<usize> {
    const UNEVEN_TILES: [usize; 5] = [2304, 4864, 6144, 6400, 12_288];
    // Of the merge, partition and two-pass sorts on an H100, as `Sort::plan` prints them. Two tiles can end a
    // partition's last one exactly, and four a pass of merges.
    const OWN_TILES: [usize; 7] = [2295, 4335, 5865, 4832, 6016, 8032, 8064];
    let own = OWN_TILES.into_iter().flat_map(|tile| [tile, 2 * tile, 4 * tile]);
    let tiles = (0..=22).map(|power| 1 << power).chain(UNEVEN_TILES).chain(own);
    let tiles = tiles.filter(|&tile| tile <= limit);
    let mut lengths: Vec<usize> = tiles.flat_map(|tile| tile - 1..=tile + 1).collect();
    lengths.sort();
    lengths.dedup();
    lengths
}
