//! [`Field`]: a scalar inside a record.

use crate::base::{Element, Error, RadixKey, Result, Scalar};
use std::marker::PhantomData;

/// An integer or a float inside a `Record`, with a direction. [`field!`](crate::field) makes one,
/// and [`Sort::by_fields`](crate::Sort::by_fields) sorts by a list of them.
pub struct Field<Record> {
    pub(super) place: Place,
    record: PhantomData<fn(&Record)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    /// `None` if the path leads out of the record.
    offset: Option<usize>,
    pub(super) scalar: Scalar,
    pub(super) descending: bool,
}

impl Place {
    pub(super) fn offset(self) -> Result<usize> {
        let problem = "a `field!` path leads outside its record; keep array indices in bounds";
        self.offset.ok_or_else(|| Error::invalid("fields", problem))
    }
}

impl<Record: Element> Field<Record> {
    /// Largest first. A field ascends otherwise.
    #[must_use]
    pub fn descending(self) -> Self {
        Self { place: Place { descending: true, ..self.place }, ..self }
    }

    /// `offset_of!` cannot index arrays, so this applies the path to a zeroed record.
    ///
    /// # Safety
    /// If the pointer is into the record, it must point at a `K` there, and so at no padding.
    #[doc(hidden)]
    pub unsafe fn locate<K: RadixKey, Seal>(place: impl Fn(&Record) -> (Seal, *const K)) -> Self {
        let record = Box::new(Record::zeroed());
        let offset = place(&record).1.addr().wrapping_sub((&raw const *record).addr());
        let is_inside = offset.saturating_add(size_of::<K>()) <= size_of::<Record>();
        let place =
            Place { offset: is_inside.then_some(offset), scalar: K::SCALAR, descending: false };
        Self { place, record: PhantomData }
    }
}

impl<Record> Clone for Field<Record> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Record> Copy for Field<Record> {}

impl<Record> std::fmt::Debug for Field<Record> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Field").field(&self.place).finish()
    }
}

/// Names a [`Field`] of a record by its path: `field!(Row, id)`, `field!(Photon, position.x)`,
/// `field!(Row, cells[2])` or `field!([u32; 2], [0])`.
///
/// The record needs no derive beyond being an [`Element`], and may be packed. An index may be a
/// run-time value. A path may not go through a union.
///
/// # Panics
/// If an index is out of bounds, as any array index does.
#[macro_export]
macro_rules! field {
    (@locate $record:ty, $($path:tt)+) => {{
        // The user's path stays outside the `unsafe` block. The parentheses stop it ending in a
        // cast. It cannot `return` some other pointer, since it cannot name or make a `seal`.
        let seal = || ();
        let place = |record: &$record| {
            // Rejects a union's field, which may be uninitialised: taking its address is safe, but
            // reading it is not.
            if false {
                let _read = (*record)$($path)+;
            }
            (seal, &raw const ((*record)$($path)+))
        };
        // SAFETY: safe code can read the place, so it is a field.
        unsafe { $crate::Field::<$record>::locate(place) }
    }};
    ($record:ty, [$index:expr] $($path:tt)*) => {
        $crate::field!(@locate $record, [$index] $($path)*)
    };
    ($record:ty, $($path:tt)+) => {
        $crate::field!(@locate $record, .$($path)+)
    };
}
