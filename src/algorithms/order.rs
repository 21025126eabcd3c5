//! Turns a [`Sort`] into the order that a merge, a search or another algorithm compares keys by.

use crate::Sort;
use crate::base::{Error, Result};
use crate::request::{MOST_KEY_PARTS, Order, Ordering};

impl<K: Copy> Sort<'_, K> {
    /// The order, checked to fit a kernel's parameters. The caller must handle the segments.
    pub(super) fn comparable(&self) -> Result<Ordering<'_>> {
        let ordering = self.ordering()?;
        if let Order::Columns(columns) = ordering.order() {
            let parts = columns.iter().map(|column| column.scalar.bytes.div_ceil(8)).sum();
            let remedy = "one of 128 bits counts twice; for more, use a comparator";
            Error::check_limit("the number of fields", parts, MOST_KEY_PARTS, remedy)?;
        }
        Ok(ordering)
    }

    /// [`comparable`](Self::comparable), for an algorithm that must refuse segments.
    pub(super) fn unsegmented(&self) -> Result<Ordering<'_>> {
        if self.segments.is_some() {
            let problem = "it has segments, which this call does not take; pass an order without \
                           them, and a slice for each, or see the calls that end in `_segments`";
            return Err(Error::invalid("order", problem));
        }
        self.comparable()
    }
}
