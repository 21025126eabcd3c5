//! `prefix/`: a sort whose count is on the device, against our own flat sort of as many items.
//!
//! A row is named `prefix/WIDTH-bit/TYPES/INPUT/array xFACTOR/COUNT`. Both sides are queued.

use super::contest::{Contender, Contest, Entry, Memory, types_name};
use super::input::Input::{self, Uniform, Zipf};
use super::shapes::LENGTHS;
use thrustle::{RadixKey, Sort};

/// How many times as long as the count the arrays are. The longest rows need 13 GiB.
const FACTORS: [usize; 3] = [1, 2, 16];

pub(crate) fn rows() -> Vec<Entry> {
    pairs::<u32>(Uniform).chain(pairs::<u32>(Zipf)).chain(pairs::<u64>(Uniform)).collect()
}

fn pairs<K: RadixKey>(input: Input) -> impl Iterator<Item = Entry> {
    let cases =
        FACTORS.into_iter().flat_map(|factor| LENGTHS.iter().map(move |&len| (factor, len)));
    cases.map(move |(factor, len)| {
        let prefix = Contender::<K, u32>::Prefix(Sort::ascending());
        let flat = Contender::Sort("our flat sort", Sort::ascending(), Memory::DoubleQueued);
        let (bits, types) = (size_of::<K>() * 8, types_name::<K, u32>());
        let name = format!("prefix/{bits}-bit/{types}/{input:?}/array x{factor}");
        Contest::new(len, input, prefix, flat)
            .in_arrays_longer_by(factor)
            .need_ratio(0.9)
            .named(name)
    })
}
