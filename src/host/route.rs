//! Chooses what a sort moves, and lays out its scratch. Both depend on the request's shape alone:
//! not on the data, the offsets of segments or the number of threads.

use super::lanes::{LaneArrays, PAYLOAD_SIZES, Side};
use super::radix::CountTable;
use crate::base::{Buffer, Carver, Flips, Span};
use crate::request::{
    Algorithm, Column, Order, Permutation, Plan, RawSegments, SortRequest, Target,
};
use std::alloc::Layout;

/// Past two cache lines, copying a key in every round costs more than following its address.
const LARGEST_MOVED_KEY: usize = 128;

/// Whether keys of this layout stay where they are while their addresses are sorted.
pub(super) const fn is_bulky(key: Layout) -> bool {
    key.size() > LARGEST_MOVED_KEY
}

/// The word that `columns` are packed into.
fn word_layout(columns: &[Column]) -> Layout {
    if columns.iter().any(|column| column.bits.len() > 64) {
        Layout::new::<u128>()
    } else if count_fitting(columns.iter(), u32::BITS) == columns.len() {
        Layout::new::<u32>()
    } else {
        Layout::new::<u64>()
    }
}

fn fits_one_word(columns: &[Column]) -> bool {
    count_fitting(columns.iter(), word_layout(columns).size() as u32 * 8) == columns.len()
}

/// How many of the first `columns` fit in `bits` together.
pub(super) fn count_fitting<'a>(columns: impl Iterator<Item = &'a Column>, bits: u32) -> usize {
    let room_left = |room: &mut u32, column: &Column| {
        room.checked_sub(column.bits.len() as u32).map(|left| *room = left)
    };
    columns.scan(bits, room_left).count()
}

/// What the sorting loops take as keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Keys {
    /// The caller's first array.
    InPlace,
    /// Items of this layout, made in scratch: packed columns, or a comparator's keys or their
    /// addresses.
    Extracted(Layout),
}

/// What moves along with each key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Payload {
    None,
    /// The caller's last array.
    Values,
    /// The item's position. These are the result, or else the other arrays are gathered by them.
    Positions,
}

#[derive(Clone, Copy)]
pub(super) struct HostRoute<'a> {
    pub(super) request: &'a SortRequest<'a>,
    pub(super) keys: Keys,
    pub(super) payload: Payload,
}

/// A route's memory.
pub(super) struct SortScratch {
    pub(super) lanes: LaneArrays,
    /// Where gathered arrays that have no alternate half go before they are copied back. Its items
    /// are as large as the largest of theirs.
    pub(super) staging: Span,
    pub(super) counts: CountTable,
}

impl<'a> HostRoute<'a> {
    pub(super) fn new(request: &'a SortRequest<'a>) -> Self {
        let reorders = matches!(request.target, Target::Arrays(_));
        let keys = match request.order {
            Order::Columns([column]) if reorders && column.stride() == column.scalar.bytes => {
                Keys::InPlace
            }
            Order::Columns(columns) => Keys::Extracted(word_layout(columns)),
            Order::Comparator { keys, .. } if is_bulky(keys.item) => {
                Keys::Extracted(Layout::new::<*const u8>())
            }
            Order::Comparator { .. } if reorders => Keys::InPlace,
            Order::Comparator { keys, .. } => Keys::Extracted(keys.item),
        };
        let mut route = Self { request, keys, payload: Payload::Positions };
        if reorders && !route.revisits_items() {
            route.payload = match route.arrays_besides_keys() {
                [] => Payload::None,
                [only] if PAYLOAD_SIZES.contains(&only.current.item.size()) => Payload::Values,
                _ => Payload::Positions,
            };
        }
        route
    }

    /// Whether some columns do not fit in the word. Tied items then look them up by position.
    fn revisits_items(self) -> bool {
        matches!(self.request.order, Order::Columns(columns) if !fits_one_word(columns))
    }

    fn arrays(self) -> &'a [Buffer] {
        self.request.arrays()
    }

    fn arrays_besides_keys(self) -> &'a [Buffer] {
        &self.arrays()[usize::from(self.keys == Keys::InPlace)..]
    }

    /// The caller's arrays that are gathered after the sort.
    pub(super) fn gathered(self) -> &'a [Buffer] {
        if self.payload == Payload::Positions { self.arrays_besides_keys() } else { &[] }
    }

    /// The caller's arrays that the sorting loops move.
    fn carried(self) -> &'a [Buffer] {
        &self.arrays()[..self.arrays().len() - self.gathered().len()]
    }

    /// The side on which the lanes end up. They move together, so it is the alternate side only if
    /// every carried array has one.
    pub(super) fn finish(self) -> Side {
        // A flip would copy all that follows a prefix, however short that is.
        if let Some(RawSegments::Prefix(_)) = self.request.segments {
            return Side::Here;
        }
        let carried = self.carried();
        let flips = !carried.is_empty() && carried.iter().all(|array| array.alternate.is_some());
        if flips { Side::There } else { Side::Here }
    }

    pub(super) fn flips(self) -> Flips {
        let mut flips = Flips::default();
        for (position, array) in self.arrays().iter().enumerate() {
            let gathered = position >= self.carried().len();
            if array.alternate.is_some() && (gathered || self.finish() == Side::There) {
                flips.set(position);
            }
        }
        flips
    }

    pub(super) fn scratch_bytes(self) -> usize {
        let mut measured = Carver::measuring();
        self.carve(&mut measured);
        measured.needed()
    }

    pub(super) fn carve(self, carver: &mut Carver) -> SortScratch {
        let (len, mut counted) = (self.request.len, self.request.len);
        if let Order::Comparator { keys, .. } = self.request.order {
            (*carver, counted) = (carver.clone().aligned(keys.item.align()), 0);
        }
        let counts = CountTable::carve(carver, counted);

        let mut take = |item| carver.take_like(Span::unplaced(len, item));
        let staged = self.gathered().iter().filter(|array| array.alternate.is_none());
        let largest = staged.map(|array| array.current.item).max_by_key(Layout::size);
        let staging = take(largest.unwrap_or(Layout::new::<()>()));

        let mut sides = |current: Option<Span>, alternate: Option<Span>, item| {
            [current, alternate].map(|side| side.unwrap_or_else(|| take(item)))
        };
        let keys = match self.keys {
            Keys::InPlace => {
                let Buffer { current, alternate } = self.arrays()[0];
                sides(Some(current), alternate, current.item)
            }
            Keys::Extracted(item) => sides(None, None, item),
        };
        let payload = match (self.payload, self.request.permutation()) {
            (Payload::None, _) => None,
            (Payload::Values, _) => {
                let Buffer { current, alternate } = self.arrays_besides_keys()[0];
                Some(sides(Some(current), alternate, current.item))
            }
            (_, Some(Permutation { span, .. })) => Some(sides(Some(span), None, span.item)),
            _ if u32::try_from(len - 1).is_ok() => Some(sides(None, None, Layout::new::<u32>())),
            _ => Some(sides(None, None, Layout::new::<u64>())),
        };
        SortScratch { lanes: LaneArrays { keys, payload }, staging, counts }
    }

    pub(super) fn plan(self) -> Plan {
        let (algorithm, method) = match self.request.order {
            Order::Columns(_) => {
                (Algorithm::Radix, "partitions on the leading bits that vary, then sorts in cache")
            }
            Order::Comparator { .. } => {
                (Algorithm::Merge, "merges in parallel, since a comparator has no bits to sort by")
            }
        };
        let scope = if self.request.segments.is_some() { "each segment by itself, " } else { "" };
        let (keys, payload) = (self.describe_keys(), self.describe_payload());
        let route = format!("on the host, {scope}{method}; moves {keys}{payload}");
        Plan { algorithm, scratch_bytes: self.scratch_bytes(), route }
    }

    fn describe_keys(self) -> String {
        match (self.keys, self.request.order) {
            (Keys::InPlace, _) => "the keys".to_owned(),
            (Keys::Extracted(word), Order::Columns(_)) => {
                let ties = if self.revisits_items() { " (more of them for ties)" } else { "" };
                format!("the columns packed into {}-bit words{ties}", word.size() * 8)
            }
            (_, Order::Comparator { keys, .. }) if is_bulky(keys.item) => {
                format!("the addresses of the keys, which have {} bytes,", keys.item.size())
            }
            _ => "a copy of the keys".to_owned(),
        }
    }

    fn describe_payload(self) -> &'static str {
        match (self.payload, self.keys, self.gathered()) {
            (Payload::None, ..) => "",
            (Payload::Values, Keys::InPlace, _) => " with their values",
            (Payload::Values, ..) => " with their records",
            (Payload::Positions, _, []) => " with their positions",
            (Payload::Positions, ..) => {
                " with their positions, then gathers each array once, since only one array of 4- \
                 or 8-byte items can move along"
            }
        }
    }
}
