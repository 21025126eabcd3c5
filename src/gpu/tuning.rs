//! Which route is the fastest for what, by architecture.

/// One way to sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    OnChip,
    Cub,
    Partition,
    TwoPass,
    /// One of the three above, as a sample of the keys suggests.
    Probed,
    Merge,
    /// Into outputs, by another route.
    Outputs,
    Ranked,
}

/// How keys are spread, from the cheapest for a partition sort to the costliest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Spread {
    Sorted,
    /// Equal ranges have equal shares.
    Even,
    /// Each narrow range is even.
    Smooth,
    /// Clusters or repeats, which take further levels.
    Clumped,
    /// Uneven within any range, so that each tile takes a pass for each byte.
    Rough,
}

/// The lengths at which a flat sort of one kind changes its route. CUB has those in between.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crossovers {
    /// Up to here two passes are faster than CUB, on any keys.
    pub(crate) two_pass: usize,
    /// Past here our sorts are, on keys that are spread no worse than this.
    pub(crate) partition: Option<(usize, Spread)>,
}

/// `cargo bench -- --crossovers` measures these.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuning {
    /// For each of [`KEY_BITS`], for keys alone and with values.
    pub(crate) flat: [[Crossovers; 2]; KEY_BITS.len()],
    /// Up to these totals, two passes are faster than the partition sort: on fields, odd values and
    /// prefixes, which CUB has no quick call for, and on uniform segments.
    pub(crate) two_pass_against_partition: usize,
    pub(crate) two_pass_in_segments: usize,
    /// Rather than have less room, a block takes a whole multiprocessor.
    pub(crate) smallest_shared_tile: usize,
    /// Runs wherever it can take the request.
    pub(crate) forced: Option<Route>,
}

/// The most bits in each kind of key. CUB takes a pass for each eight.
const KEY_BITS: [u32; 5] = [8, 16, 24, 48, u32::MAX];

const fn two_pass(longest: usize) -> Crossovers {
    Crossovers { two_pass: longest, partition: None }
}

impl Crossovers {
    const fn partition_past(self, len: usize, roughest: Spread) -> Self {
        Self { partition: Some((len, roughest)), ..self }
    }
}

impl Tuning {
    /// Measured on an H100.
    pub(crate) const HOPPER: Self = Self {
        flat: [
            [two_pass(1 << 13); 2],
            [two_pass(1 << 20); 2],
            [two_pass(3 << 21); 2],
            [
                two_pass(1 << 23).partition_past(3 << 25, Spread::Even),
                // Moving the values hides the cost of looking digits up. At this length a sample
                // costs under 5%.
                two_pass(1 << 25).partition_past(40_000_000, Spread::Smooth),
            ],
            [two_pass(1 << 25).partition_past(1 << 25, Spread::Clumped); 2],
        ],
        two_pass_against_partition: 3 << 24,
        two_pass_in_segments: 1 << 24,
        // Two levels cut 2^28 items into pieces of this size.
        smallest_shared_tile: 4096,
        forced: None,
    };

    /// Only what clearly won on an H100 with the shared memory of sm_75 and of sm_86.
    pub(crate) const UNMEASURED: Self = Self {
        flat: [
            [two_pass(0); 2],
            [two_pass(1 << 18); 2],
            [two_pass(1 << 19); 2],
            [two_pass(1 << 20), two_pass(1 << 19)],
            [two_pass(1 << 21).partition_past(1 << 25, Spread::Smooth); 2],
        ],
        two_pass_against_partition: 1 << 22,
        two_pass_in_segments: 1 << 20,
        // Two blocks share a multiprocessor of sm_86, on items of up to 12 bytes.
        smallest_shared_tile: 1920,
        forced: None,
    };

    pub(crate) fn of_architecture(architecture: u32) -> Self {
        if architecture == 90 { Self::HOPPER } else { Self::UNMEASURED }
    }

    /// Around CUB, positions of 8 bytes take passes of their own. So two passes reach as far on keys of 16
    /// and 24 bits as on those of 32.
    pub(crate) fn with_wide_positions(mut self) -> Self {
        let longest = self.flat[3][1].two_pass;
        self.flat[1..3].iter_mut().for_each(|[_, pairs]| pairs.two_pass = longest);
        self
    }

    pub(crate) fn crossovers(&self, key_bits: u32, has_values: bool) -> Crossovers {
        self.flat[KEY_BITS.partition_point(|&most| most < key_bits)][usize::from(has_values)]
    }
}
