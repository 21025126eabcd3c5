//! The atomic methods of a `mut` table's numbers, on the host. cpp/terms/atomics.cuh is its twin.

use super::mut_table::Part;
use crate::program::Atomic;
use bytemuck::Pod;
use std::sync::atomic::Ordering::{self, Relaxed};
use std::sync::atomic::{AtomicI32, AtomicI64, AtomicIsize, AtomicU32, AtomicU64, AtomicUsize};

/// A number that has `fetch_add`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no atomic methods",
    note = "integers and floats of 4 or 8 bytes have them"
)]
pub trait Addend: Sized {
    fn fetch_add<T>(part: Part<'_, T, Self>, value: Self, ordering: Ordering) -> Self;
}

/// The ordering of a failed exchange, which only reads.
const fn of_read(ordering: Ordering) -> Ordering {
    match ordering {
        Ordering::Release => Relaxed,
        Ordering::AcqRel => Ordering::Acquire,
        other => other,
    }
}

macro_rules! floats {
    ($($float:ty: $atomic:ty),*) => {$(
        impl Addend for $float {
            #[inline(always)]
            fn fetch_add<T>(part: Part<'_, T, Self>, value: Self, ordering: Ordering) -> Self {
                // SAFETY: it is one of std's atomics.
                let word = unsafe { part.atomic::<$atomic>() };
                let add = |bits| (Self::from_bits(bits) + value).to_bits();
                Self::from_bits(word.update(ordering, of_read(ordering), add))
            }
        }
    )*};
}
floats!(f32: AtomicU32, f64: AtomicU64);

/// An integer that has all the atomic methods.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not have this atomic method",
    note = "integers of 4 or 8 bytes have them all, and floats have only `fetch_add`"
)]
pub trait AtomicInteger: Sized {
    /// Returns the old value. Only `compare_and_swap` reads `current`.
    fn apply<T>(
        part: Part<'_, T, Self>,
        call: (Atomic, Ordering),
        current: Self,
        new: Self,
    ) -> Self;
}

macro_rules! integers {
    ($($integer:ty: $atomic:ty),*) => {$(
        impl Addend for $integer {
            #[inline(always)]
            fn fetch_add<T>(part: Part<'_, T, Self>, value: Self, ordering: Ordering) -> Self {
                Self::apply(part, (Atomic::fetch_add, ordering), 0, value)
            }
        }

        impl AtomicInteger for $integer {
            #[inline(always)]
            fn apply<T>(
                part: Part<'_, T, Self>,
                (method, ordering): (Atomic, Ordering),
                current: Self,
                new: Self,
            ) -> Self {
                // SAFETY: it is one of std's atomics.
                let word = unsafe { part.atomic::<$atomic>() };
                match method {
                    Atomic::load => word.load(ordering),
                    Atomic::store => {
                        word.store(new, ordering);
                        0
                    }
                    Atomic::swap => word.swap(new, ordering),
                    Atomic::fetch_add => word.fetch_add(new, ordering),
                    Atomic::fetch_sub => word.fetch_sub(new, ordering),
                    Atomic::fetch_and => word.fetch_and(new, ordering),
                    Atomic::fetch_nand => word.fetch_nand(new, ordering),
                    Atomic::fetch_or => word.fetch_or(new, ordering),
                    Atomic::fetch_xor => word.fetch_xor(new, ordering),
                    Atomic::fetch_min => word.fetch_min(new, ordering),
                    Atomic::fetch_max => word.fetch_max(new, ordering),
                    Atomic::compare_and_swap => {
                        let (Ok(old) | Err(old)) =
                            word.compare_exchange(current, new, ordering, of_read(ordering));
                        old
                    }
                }
            }
        }
    )*};
}
integers!(u32: AtomicU32, i32: AtomicI32, u64: AtomicU64, i64: AtomicI64, usize: AtomicUsize, isize: AtomicIsize);

macro_rules! exchanges {
    ($($method:ident),*) => {$(
        #[inline(always)]
        pub fn $method(self, value: U, ordering: Ordering) -> U where U: AtomicInteger {
            U::apply(self, (Atomic::$method, ordering), value, value)
        }
    )*};
}

/// The bounds stand on each method, so that rustc gives their advice.
impl<T, U: Pod> Part<'_, T, U> {
    exchanges!(swap, fetch_sub, fetch_and, fetch_nand, fetch_or, fetch_xor, fetch_min, fetch_max);

    #[inline(always)]
    pub fn fetch_add(self, value: U, ordering: Ordering) -> U
    where
        U: Addend,
    {
        U::fetch_add(self, value, ordering)
    }

    #[inline(always)]
    pub fn load(self, ordering: Ordering) -> U
    where
        U: AtomicInteger,
    {
        U::apply(self, (Atomic::load, ordering), U::zeroed(), U::zeroed())
    }

    #[inline(always)]
    pub fn store(self, value: U, ordering: Ordering)
    where
        U: AtomicInteger,
    {
        U::apply(self, (Atomic::store, ordering), value, value);
    }

    #[inline(always)]
    pub fn compare_and_swap(self, current: U, new: U, ordering: Ordering) -> U
    where
        U: AtomicInteger,
    {
        U::apply(self, (Atomic::compare_and_swap, ordering), current, new)
    }
}
