//! What says where the runs of a scan or a reduction by key start.

use crate::base::{Result, Value, value};
use crate::primitive::Bitwise;
use crate::request::Ordering;
use crate::{DeviceFn, Sort, device_fn};
use std::ops::Deref;

/// Divides keys into runs, for the scans and reductions by key. It is a [`Sort`], whose equal
/// neighbours form runs, or a [`Runs`], or a pointer to either.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not divide keys of `{K}` into runs",
    note = "pass a `Sort` or a `Runs` of that type; for a predicate, write `&Runs::by(predicate)`"
)]
#[expect(private_bounds, reason = "it seals the trait, and hides its own methods")]
pub trait RunRule<K>: EraseRule<K> {}

pub(crate) trait EraseRule<K> {
    fn erase(&self) -> Result<Ordering<'_>>;
}

/// Runs that no order gives: by head flags, or by any predicate on neighbours.
///
/// ```
/// use thrustle::{Host, Runs, Sum, device_fn, inclusive_scan_by_key, run_length_encode};
///
/// let (mut host, mut totals) = (Host::new(), [0; 6]);
/// let (heads, values) = ([1u8, 0, 0, 1, 1, 0], [1, 2, 3, 4, 5, 6]);
/// inclusive_scan_by_key(&mut host, &heads, &values, &mut totals, &Runs::from_heads(), Sum)?;
/// assert_eq!(totals, [1, 3, 6, 4, 5, 11]);
///
/// let visits = Runs::by(device_fn!(|before: &u32, time: &u32| time - before <= 30));
/// let (mut starts, mut clicks) = ([0; 2], [0u32; 2]);
/// run_length_encode(&mut host, &[0, 20, 45, 90, 95], &mut starts, &mut clicks, &visits)?;
/// assert_eq!((starts, clicks), ([0, 90], [3, 2]));
/// # thrustle::Result::Ok(())
/// ```
#[derive(Clone)]
pub struct Runs<'a, K> {
    /// Holds the predicate as its comparator.
    continues: Sort<'a, K>,
}

impl<'a, K: Copy + 'a> Runs<'a, K> {
    /// A run goes on while `continues(previous, key)` holds. It is asked only of neighbours, so it
    /// need be neither symmetric nor transitive.
    pub fn by(continues: DeviceFn<impl Fn(&K, &K) -> bool + Send + Sync + 'a>) -> Self {
        Self { continues: Sort::by(continues) }
    }

    /// The keys are flags: a run starts at the first, and at each that is not 0 or `false`.
    pub fn from_heads<Marker>() -> Self
    where
        K: Bitwise + Value<Marker>,
    {
        let unset: K = value::zeroed();
        Self::by(device_fn!(|_: &K, flag: &K| *flag == unset))
    }
}

impl<K> std::fmt::Debug for Runs<'_, K> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Runs").finish_non_exhaustive()
    }
}

impl<K: Copy> RunRule<K> for Sort<'_, K> {}
impl<K: Copy> EraseRule<K> for Sort<'_, K> {
    fn erase(&self) -> Result<Ordering<'_>> {
        self.unsegmented()
    }
}

impl<K: Copy> RunRule<K> for Runs<'_, K> {}
impl<K: Copy> EraseRule<K> for Runs<'_, K> {
    fn erase(&self) -> Result<Ordering<'_>> {
        // Keys of no size are all equal, so no function is asked about them.
        Ok(Ordering { continues_runs: size_of::<K>() > 0, ..self.continues.ordering()? })
    }
}

#[diagnostic::do_not_recommend]
impl<K, Pointer: Deref<Target: RunRule<K>>> RunRule<K> for Pointer {}
impl<K, Pointer: Deref<Target: RunRule<K>>> EraseRule<K> for Pointer {
    fn erase(&self) -> Result<Ordering<'_>> {
        (**self).erase()
    }
}
