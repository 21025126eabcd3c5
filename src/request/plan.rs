//! What a sort will do.

use std::fmt;

/// Whose kernels run a sort on a GPU. Every engine gives the same result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// The fastest route for the request.
    #[default]
    Auto,
    /// The plain `cub::DeviceRadixSort` or `cub::DeviceSegmentedRadixSort` call. For wide
    /// values, and for most wide keys in segments, it sorts positions and then gathers. Fields,
    /// comparators, `nans_first` and `nans_last` have none, and are refused. [`Host`](crate::Host) refuses the
    /// same requests, and sorts the rest as it always does.
    Cub,
}

/// The family of a sorting algorithm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Algorithm {
    /// Orders keys by their bits: arithmetic keys, fields and columns.
    Radix,
    /// Orders keys by calling a comparator.
    Merge,
}

/// What a sort will run, and the scratch that it needs. Print it to see the route and the reason.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) algorithm: Algorithm,
    pub(crate) scratch_bytes: usize,
    /// What will run, and why.
    pub(crate) route: String,
}

impl Plan {
    /// The family of the algorithm.
    pub fn algorithm(&self) -> Algorithm {
        self.algorithm
    }

    /// Enough scratch for the planned length and every shorter one, whatever the data and
    /// wherever the scratch starts.
    pub fn scratch_bytes(&self) -> usize {
        self.scratch_bytes
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let algorithm = match self.algorithm {
            Algorithm::Radix => "radix sort",
            Algorithm::Merge => "merge sort",
        };
        write!(formatter, "{algorithm}: {}; {} bytes of scratch", self.route, self.scratch_bytes)
    }
}
