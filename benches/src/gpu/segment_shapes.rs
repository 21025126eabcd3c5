//! `shapes/segments/`: narrow and skewed keys in segments, from small totals to large.
//!
//! A row is named `shapes/segments/WIDTH-bit/TYPES/INPUT/SEGMENTS/LENGTH`.

use super::contest::{Contest, Entry, Memory, types_name};
use super::input::Input::{self, *};
use super::shapes::WORST_CASE;
use super::speed::against_segmented_sorts;
use super::workloads::Lengths;
use thrustle::{Element, Sort};

/// Small totals too, where the cost of a launch decides.
const TOTALS: [usize; 6] = [1 << 13, 1 << 16, 1 << 18, 1 << 20, 1 << 22, 1 << 24];

/// CUB needs few passes over narrow keys, so it is hardest to beat once a segment outgrows a block.
const FOR_NARROW_KEYS: [usize; 6] = [2048, 8193, 10_000, 16_385, 50_000, 1 << 20];
const FOR_SKEWED_KEYS: [usize; 5] = [256, 2048, 8193, 50_000, 1 << 20];

pub(crate) fn rows() -> Vec<Entry> {
    let mut rows = Vec::new();
    let narrow = FOR_NARROW_KEYS.map(|length| [Lengths::Uniform(length), Lengths::Listed(length)]);
    let narrow = narrow.as_flattened();
    rows.extend(between_engines::<u8, ()>(8, Sort::ascending(), Uniform, narrow));
    rows.extend(between_engines::<u16, ()>(16, Sort::ascending(), Uniform, narrow));
    rows.extend(between_engines::<u32, u32>(6, Sort::ascending().bits(0..6), Uniform, narrow));

    let skewed = FOR_SKEWED_KEYS.map(Lengths::Uniform);
    rows.extend(between_engines::<u16, u32>(16, Sort::ascending(), Zipf, &skewed));
    rows.extend(between_engines::<f32, u32>(32, Sort::ascending(), HalfZero, &skewed));
    rows.extend(between_engines::<u64, u32>(64, Sort::ascending(), Words, &skewed));
    let skewed = [&skewed[..], &[Lengths::Listed(32), Lengths::PowerLaw]].concat();
    for input in [Zipf, Morton, AndOfThree] {
        rows.extend(with_totals(&skewed).map(|(lengths, len)| pairs(input, lengths, len)));
    }
    for len in [1 << 16, 1 << 22] {
        rows.extend(
            [Lengths::Listed(32), Lengths::WithEmpties(32)]
                .map(|lengths| pairs(Uniform, lengths, len)),
        );
    }
    rows
}

/// Each kind of segments, at every total that holds more than one.
fn with_totals(kinds: &[Lengths]) -> impl Iterator<Item = (Lengths, usize)> {
    let all = kinds.iter().flat_map(|&lengths| TOTALS.map(|len| (lengths, len)));
    all.filter(|&(lengths, len)| match lengths {
        Lengths::Uniform(length) | Lengths::Listed(length) => length < len,
        Lengths::WithEmpties(_) | Lengths::PowerLaw => true,
    })
}

fn between_engines<K: Element, V: Element>(
    key_bits: usize,
    sort: Sort<'static, K>,
    input: Input,
    kinds: &[Lengths],
) -> impl Iterator<Item = Entry> {
    let part = if key_bits < size_of::<K>() * 8 { " bits" } else { "" };
    let name = format!("shapes/segments/{key_bits}-bit/{}{part}/{input:?}", types_name::<K, V>());
    with_totals(kinds).map(move |(lengths, len)| {
        let contest = Contest::<K, V>::between_engines(len, input, &sort, Memory::Double);
        contest.segments(lengths).need_ratio(WORST_CASE).named(format!("{name}/{lengths}"))
    })
}

/// For these types the baselines have `DeviceSegmentedSort` too, which is faster on short segments.
fn pairs(input: Input, lengths: Lengths, len: usize) -> Entry {
    let name = format!("shapes/segments/32-bit/u32+u32/{input:?}/{lengths}");
    against_segmented_sorts(len, input, lengths).need_ratio(WORST_CASE).named(name)
}
