//! An all-to-all exchange of any size. `MPI_Alltoallv` takes 32-bit counts and offsets.

use mpi::Rank;
use mpi::datatype::{Equivalence, SystemDatatype};
use mpi::request::WaitGuard;
use mpi::traits::{Communicator, Destination, Source};
use std::mem::MaybeUninit;
use thrustle::Element;

/// Well within a 32-bit count, and within what any transport takes at once.
const LARGEST_MESSAGE: usize = 1 << 30;

/// A byte of an item. It may be padding, which a `u8` may not.
#[repr(transparent)]
struct Byte(MaybeUninit<u8>);

// SAFETY: it has the layout of a `u8`, and every value of one.
unsafe impl Equivalence for Byte {
    type Out = SystemDatatype;

    fn equivalent_datatype() -> SystemDatatype {
        u8::equivalent_datatype()
    }
}

/// Sends `outgoing[rank]` to each rank, and fills `incoming[rank]` with just as much from it.
pub(crate) fn exchange<T: Element>(
    communicator: &impl Communicator,
    outgoing: Vec<&[T]>,
    incoming: Vec<&mut [T]>,
) {
    let process = |rank: usize| communicator.process_at_rank(rank as Rank);
    // Messages between two ranks arrive in the order in which they were sent.
    mpi::request::scope(|scope| {
        let mut requests = Vec::new();
        for (rank, items) in incoming.into_iter().enumerate() {
            let (start, len) = (items.as_mut_ptr().cast::<Byte>(), size_of_val(items));
            // SAFETY: these are the items' own bytes, and any bits are a valid `Element`.
            let bytes = unsafe { std::slice::from_raw_parts_mut(start, len) };
            for message in bytes.chunks_mut(LARGEST_MESSAGE) {
                requests
                    .push(WaitGuard::from(process(rank).immediate_receive_into(scope, message)));
            }
        }
        // Each starts at itself, so that they do not all send to one rank at a time.
        let own = communicator.rank() as usize;
        for rank in (own..outgoing.len()).chain(0..own) {
            let (start, len) =
                (outgoing[rank].as_ptr().cast::<Byte>(), size_of_val(outgoing[rank]));
            // SAFETY: these are the items' own bytes.
            let bytes = unsafe { std::slice::from_raw_parts(start, len) };
            for message in bytes.chunks(LARGEST_MESSAGE) {
                requests.push(WaitGuard::from(process(rank).immediate_send(scope, message)));
            }
        }
    });
}
