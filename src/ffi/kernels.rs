//! The parameters of cpp/jobs/utilities.cu, and how any kernel reads a key. Device addresses are integers.

pub(crate) use bridge::*;

#[allow(unreachable_pub, reason = "cxx makes every item public")]
#[cxx::bridge(namespace = "thrustle")]
mod bridge {
    /// An array of positions: integers of 4 or 8 bytes.
    #[derive(Clone, Copy, Default)]
    struct IndexArray {
        /// With 0, item `i` is `i`.
        address: usize,
        bytes: usize,
        is_signed: bool,
    }

    /// A gather or a scatter. A row whose index is not below `bound` is skipped.
    struct RowMove {
        is_scatter: bool,
        indices: IndexArray,
        /// The number of steps: rows, times the steps of a row.
        count: usize,
        bound: usize,
        source: usize,
        destination: usize,
        row_bytes: usize,
        /// A row takes `1 << row_shift` steps, each of which copies one word of up to 16 bytes.
        /// Rounding up to a power of two saves the kernel a division.
        row_shift: u32,
        /// Where an index that is not below `bound` is reported, unless it is 0.
        failure_record: usize,
    }

    /// How up to 64 bits of a key become part of a word that ascends as an unsigned integer.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    struct KeyPart {
        /// A float's sign bit, or 0 for an integer.
        sign: u64,
        /// A float whose magnitude is above `greatest_number` is read as `placed_nan`.
        greatest_number: u64,
        placed_nan: u64,
        /// The bits to invert, for a signed integer or a descending order.
        flip: u64,
        /// The bits that count.
        mask: u64,
        /// Where the part is in an item, in bytes.
        offset: usize,
        bytes: u8,
        is_aligned: bool,
        /// The lowest bit of `mask`, and where that bit goes in the word.
        low_bit: u8,
        position: u8,
    }

    /// A key part, and the array that it is in.
    #[derive(Clone, Copy, Debug, Default)]
    struct ColumnPart {
        part: KeyPart,
        items: usize,
        stride: usize,
    }

    /// Writes one word of each key, in the order of `order`.
    struct WordEncoding {
        parts: [ColumnPart; 8],
        part_count: usize,
        order: IndexArray,
        count: usize,
        words: usize,
        word_bytes: usize,
    }

    /// The parts that make one word of a key.
    #[derive(Clone, Copy, Debug, Default)]
    struct PartRange {
        first: u8,
        count: u8,
    }

    /// A key in global memory, as words of up to 64 bits.
    #[derive(Clone, Copy)]
    struct KeyWords {
        /// Whether it is one aligned number of up to 8 bytes, and whether its array holds nothing else.
        is_scalar: bool,
        is_plain: bool,
        word_count: u32,
        /// Most significant first.
        words: [PartRange; 16],
        parts: [ColumnPart; 16],
    }

    /// Where the positions of sorted keys go.
    #[derive(Clone, Copy, Default)]
    struct Positions {
        address: usize,
        /// 4 or 8, or 0 if they are not wanted.
        bytes: u32,
        /// Whether they count from the start of their segment, which is then uniform.
        are_in_rows: bool,
    }

    #[repr(u32)]
    enum UtilitySize {
        ItemsPerThread = 4,
    }

    /// Copies `count` positions to integers of another width, modulo `row` unless that is 0.
    struct IndexCopy {
        from: IndexArray,
        to: IndexArray,
        count: usize,
        row: usize,
    }

    /// Raises `report[0]` to the complement of each position whose index is not below `bound`, so
    /// that the first one wins.
    struct IndexCheck {
        indices: IndexArray,
        count: usize,
        bound: usize,
        report: usize,
    }

    /// Raises `report[0]` to the complement of each bad segment's number, `report[1]` to each
    /// segment's length, and `report[2]` to 1 if a segment has a gap before it.
    struct OffsetCheck {
        begins: IndexArray,
        ends: IndexArray,
        count: usize,
        report: usize,
    }
}
