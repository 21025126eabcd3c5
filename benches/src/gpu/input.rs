//! The distributions that keys are drawn from.

/// How each word of an array is drawn. Mirrors `Input` in `cpp/inputs.cuh`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(i32)]
pub(crate) enum Input {
    Uniform,
    Below2To20,
    /// The AND of three uniform draws.
    AndOfThree,
    Distinct256,
    Sorted,
    Reversed,
    /// Sorted, with one key in a hundred replaced at random.
    NearlySorted,
    /// Sixteen sorted runs over the same range.
    SortedRuns,
    /// Far from zero, and each within about a thousand places of its sorted position.
    Timestamps,
    /// Signed integers, normal with a deviation of 10,000.
    AroundZero,
    /// Hashes of 2^24 ids, of which the n-th is 1/n as common as the first.
    Zipf,
    /// Half are one value, and the rest are uniform.
    OneHeavy,
    /// A hundred clusters, in each of which the low half of the bits varies.
    Clustered,
    /// Morton codes of points in 64 blobs of several sizes.
    Morton,
    /// The first bytes of words, from a vocabulary of a million by Zipf's law.
    Words,
    /// Edges of a power-law graph, in 64 bits: each end is the AND of two 26-bit draws.
    GraphEdges,
    /// Hashes that repeat every `(len / 1024 - 1) | 1` items, so that 1,024 keys at that stride are
    /// all equal.
    Periodic,
    /// The high 12 bits ascend, and the rest are the AND of three draws.
    SortedHighBits,
    /// Seven years of days since 1970.
    Dates,
    /// Cell numbers in a 128^3 grid, sorted before one particle in ten moved to a neighbour.
    Cells,
    /// Ids below 2^17, of which the n-th is 1/n as common as the first.
    TokenIds,
    /// The miles of 214 routes, some far more common than others.
    Distances,
    /// Below 2^20, but for one key in 10,000 with every bit set.
    Sentinels,
    // The rest are floats.
    Normal,
    Exponential,
    UnitInterval,
    /// Log-normal, and rounded to cents.
    Prices,
    /// Half are zero, and the rest normal.
    HalfZero,
    /// Whole minutes around zero, with a long tail and some NaNs.
    Delays,
}
