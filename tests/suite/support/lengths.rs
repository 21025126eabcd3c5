//! The lengths of the arrays that tests sort.

use std::collections::BTreeSet;
use std::sync::LazyLock;
use thrustle::{Gpu, Segments, Shape, Sort, device_fn};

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

/// The tiles of the sorts on this GPU, as their plans print them. There are none without a GPU.
static OWN_TILES: LazyLock<BTreeSet<usize>> = LazyLock::new(|| {
    let gpu = match Gpu::new(0) {
        Err(error @ thrustle::Error::OutOfMemory { .. }) => panic!("{error}"),
        Err(_) => return BTreeSet::new(),
        Ok(gpu) => gpu,
    };
    let (mut plans, by_less) = (Vec::new(), Sort::by(device_fn!(|a: &u32, b: &u32| a < b)));
    for shape in [100, MILLION].map(Shape::keys) {
        for shape in [shape.clone(), shape.values::<u32>()] {
            let in_segments = Segments::uniform(MILLION / 9);
            plans.push(by_less.plan(&gpu, shape.clone()));
            plans.push(Sort::<u32>::ascending().plan(&gpu, shape.clone()));
            plans.push(Sort::<u32>::ascending().segments(in_segments).plan(&gpu, shape.clone()));
            plans.push(Sort::<u64>::ascending().plan(&gpu, shape));
        }
    }
    let text = String::from_iter(plans.into_iter().map(|plan| plan.unwrap().to_string() + " "));
    let words = Vec::from_iter(text.split([' ', ',', ';']));
    let is_size =
        |before: &[&str]| matches!(before, ["tiles", "of"] | ["up", "to"] | [_, "holds" | "until"]);
    let sizes = words
        .windows(3)
        .filter(|three| is_size(&three[..2]))
        .filter_map(|three| three[2].parse().ok());
    let sizes = BTreeSet::from_iter(sizes);
    assert!(sizes.len() >= 3, "the plans no longer name their tiles: {text}");
    sizes
});

/// Every length within one of a likely tile size, up to `limit`, in ascending order.
pub(crate) fn tile_boundaries(limit: usize) -> Vec<usize> {
    const UNEVEN_TILES: [usize; 5] = [2304, 4864, 6144, 6400, 12_288];
    // Two tiles can end a partition's last one exactly, and four a pass of merges.
    let own = OWN_TILES.iter().flat_map(|&tile| [tile, 2 * tile, 4 * tile]);
    let tiles = (0..=22).map(|power| 1 << power).chain(UNEVEN_TILES).chain(own);
    let tiles = tiles.filter(|&tile| tile <= limit);
    let mut lengths: Vec<usize> = tiles.flat_map(|tile| tile - 1..=tile + 1).collect();
    lengths.sort();
    lengths.dedup();
    lengths
}
