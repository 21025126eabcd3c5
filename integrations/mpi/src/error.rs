//! The one error type.

/// The result of a distributed sort.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a distributed sort failed. Every rank gets one, and can go on to use the communicator.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// This rank's executor failed, or refused an argument.
    #[error(transparent)]
    Local(#[from] thrustle::Error),

    /// Another rank failed.
    #[error("rank {rank} failed: {message}")]
    #[non_exhaustive]
    Remote {
        /// The lowest rank that failed.
        rank: mpi::Rank,
        /// What its error says.
        message: String,
    },

    /// The ranks did not all make the same call.
    #[error("rank {rank} differs from rank 0 in {what}: make the same call on every rank")]
    #[non_exhaustive]
    Mismatch {
        /// The lowest rank that differs from rank 0.
        rank: mpi::Rank,
        /// What differs.
        what: &'static str,
    },

    /// The order has segments.
    #[error("invalid `segments`: a distributed sort takes none; pass an order without them")]
    Segments,

    /// The order's function reads a table, which differs between ranks and between executors.
    #[error("invalid `order`: it reads a table; sort by a key that holds what it looks up")]
    Tables,

    /// The communicator joins two groups.
    #[error("invalid `communicator`: it is an inter-communicator; `merge` it first")]
    InterCommunicator,
}
