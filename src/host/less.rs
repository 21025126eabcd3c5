//! Compares two keys, given their addresses.

use super::key::{Encoder, with_encoder};
use crate::request::Column;

pub(super) trait Less: Sync {
    /// # Safety
    /// Both must point to keys of the type that the order was bound to.
    unsafe fn less(&self, first: *const u8, second: *const u8) -> bool;
}

pub(super) struct ByColumn<E> {
    pub(super) encoder: E,
    pub(super) offset: usize,
}

impl<E: Encoder> ByColumn<E> {
    #[inline]
    unsafe fn word(&self, key: *const u8) -> E::Word {
        // SAFETY: the scalar is inside the key, and is no padding.
        self.encoder.encode(unsafe { key.add(self.offset).cast::<E::Word>().read_unaligned() })
    }
}

impl<E: Encoder> Less for ByColumn<E> {
    #[inline]
    unsafe fn less(&self, first: *const u8, second: *const u8) -> bool {
        // SAFETY: the caller passes two keys that have this column.
        unsafe { self.word(first) < self.word(second) }
    }
}

impl Less for crate::request::Order<'_> {
    unsafe fn less(&self, first: *const u8, second: *const u8) -> bool {
        let compare = |column: &Column| {
            // SAFETY: the caller passes two keys that have every column.
            unsafe {
                with_encoder!(column, |encoder| {
                    let by = ByColumn { encoder, offset: column.offset };
                    by.word(first).cmp(&by.word(second))
                })
            }
        };
        match *self {
            Self::Columns(columns) => {
                columns.iter().map(compare).find(|order| order.is_ne()).is_some_and(|o| o.is_lt())
            }
            // SAFETY: both are keys of the comparator's type, and its program is checked.
            Self::Comparator { less, .. } => unsafe { less.less_on_host(first, second) },
        }
    }
}

/// Evaluates `$body` with a reference to a [`Less`] for `$order`. An order by one scalar gets a
/// copy of the body in which the comparison inlines.
macro_rules! with_less {
    ($order:expr, |$less:ident| $body:expr) => {
        match $order {
            $crate::request::Order::Columns([column]) => {
                $crate::host::key::with_encoder!(column, |encoder| {
                    let offset = column.offset;
                    let $less = &$crate::host::less::ByColumn { encoder, offset };
                    $body
                })
            }
            ref $less => $body,
        }
    };
}
pub(super) use with_less;
