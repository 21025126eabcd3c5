//! The loops of a fold within one chunk. They are all that is compiled for each operator.
#![cfg_attr(not(feature = "algorithms"), allow(dead_code))]

use super::subtrees::{LARGEST_LANE, Subtrees};
use super::totals::cut;
use crate::base::Result;
use crate::base::processor::vectorised;
use crate::request::{CHUNK, Carry, Combine, Fold, HostFold, Literal, scan_group};
use std::alloc::Layout;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;

/// How many floats are scanned at a time in registers. The results do not depend on it.
const FLOAT_GROUP: usize = 32;

pub(crate) struct TypedFold<T, O> {
    operator: O,
    /// An operator that can fail must not see the padding that keeps other loops free of branches.
    can_fail: bool,
    values: PhantomData<fn(T) -> T>,
}

impl<T: Copy, O: Combine<T>> TypedFold<T, O> {
    pub(crate) fn new(operator: O) -> Self {
        let can_fail = O::operation(&operator).is_ok_and(|operation| operation.can_fail());
        Self { operator, can_fail, values: PhantomData }
    }

    pub(crate) fn erase<'a>(&'a self, initial: Option<&'a T>) -> Result<Fold<'a>> {
        let (item, operation) = (Layout::new::<T>(), O::operation(&self.operator)?);
        Ok(Fold { item, operation, on_host: self, initial: initial.map(Literal::new) })
    }

    #[inline(always)]
    fn combine(&self, left: T, right: T) -> T {
        // SAFETY: only the methods of `HostFold` come here, and their fold is checked.
        unsafe { O::combine(&self.operator, &left, &right) }
    }

    #[inline(always)]
    fn after(&self, left: Option<T>, right: T) -> T {
        left.map_or(right, |left| self.combine(left, right))
    }

    /// The pairwise total of `items`, which start at position `first` and are not empty.
    fn total(&self, items: &[T], first: usize) -> T {
        match *items {
            [only] => only,
            [a, b, c, d] if first.is_multiple_of(4) => {
                self.combine(self.combine(a, b), self.combine(c, d))
            }
            _ => {
                let middle = cut(&(first..first + items.len()));
                let (left, right) = items.split_at(middle - first);
                self.combine(self.total(left, first), self.total(right, middle))
            }
        }
    }

    /// The usual case of `total`, in loops whose operations do not wait for each other.
    #[inline(always)]
    fn total_of_chunk(&self, items: &[T; CHUNK]) -> T {
        let pair = |items: &[T], at: usize| self.combine(items[at], items[at + 1]);
        let four = |items: &[T], at: usize| self.combine(pair(items, at), pair(items, at + 2));
        let mut totals = [MaybeUninit::<T>::uninit(); CHUNK / 8];
        for (total, eight) in totals.iter_mut().zip(items.as_chunks::<8>().0) {
            total.write(self.combine(four(eight, 0), four(eight, 4)));
        }
        // SAFETY: the loop has set each.
        let totals = unsafe { totals.assume_init_mut() };
        let mut len = totals.len();
        while len > 1 {
            len /= 2;
            (0..len).for_each(|at| totals[at] = pair(totals, 2 * at));
        }
        totals[0]
    }

    /// The total of all the carries, combined from the nearest outwards.
    unsafe fn carried(&self, carries: Option<&Carry<'_>>) -> Option<T> {
        // SAFETY: a carry is a value of this type.
        unsafe { carry_totals::<T>(carries) }.reduce(|later, carry| self.combine(carry, later))
    }

    /// Scans `positions`, split as the tree of totals is, and returns their total.
    unsafe fn scan_tree(
        &self,
        (items, outputs): (*const T, *mut T),
        positions: Range<usize>,
        carries: Option<&Carry<'_>>,
        initial: Option<T>,
    ) -> T {
        let group = const {
            match (O::IS_EXACT, O::SCANS_PAIRWISE) {
                (true, _) => CHUNK,
                (_, true) => FLOAT_GROUP,
                _ => scan_group(Layout::new::<T>()),
            }
        };
        let Range { start, end } = positions;
        // SAFETY: both parts are within the positions, and the left one's total outlives its carry.
        unsafe {
            if start / group == (end - 1) / group {
                return if O::SCANS_PAIRWISE {
                    self.scan_pairwise((items, outputs), positions, carries, initial)
                } else {
                    self.scan_in_order((items, outputs), positions, carries, initial)
                };
            }
            let (middle, skipped) = (cut(&positions), cut(&positions) - start);
            let left = self.scan_tree((items, outputs), start..middle, carries, initial);
            let carry = Carry { total: (&raw const left).cast(), earlier: carries };
            let rest = (items.add(skipped), outputs.add(skipped));
            self.combine(left, self.scan_tree(rest, middle..end, Some(&carry), initial))
        }
    }

    #[inline]
    unsafe fn scan_in_order(
        &self,
        (items, outputs): (*const T, *mut T),
        positions: Range<usize>,
        carries: Option<&Carry<'_>>,
        initial: Option<T>,
    ) -> T {
        let len = positions.len();
        // SAFETY: there are `len` items and outputs, and each item is read before its output is
        // written.
        unsafe {
            let own = std::slice::from_raw_parts(items, len);
            let total = self.fastest_total(own, positions.start);
            let before = self.carried(carries);
            if let Some(initial) = initial {
                let mut running = before.map_or(initial, |before| self.combine(initial, before));
                for at in 0..len {
                    let next = self.combine(running, *items.add(at));
                    outputs.add(at).write(std::mem::replace(&mut running, next));
                }
            } else {
                let mut running = self.after(before, *items);
                outputs.write(running);
                for at in 1..len {
                    running = self.combine(running, *items.add(at));
                    outputs.add(at).write(running);
                }
            }
            total
        }
    }

    #[inline(always)]
    fn fastest_total(&self, items: &[T], first: usize) -> T {
        if !O::IS_EXACT {
            return self.total(items, first);
        }
        // An exact operator gives the same total in any grouping.
        items[1..].iter().fold(items[0], |total, &item| self.combine(total, item))
    }

    /// Sklansky's scan, as in cpp/common/tree.cuh.
    #[inline]
    unsafe fn scan_pairwise(
        &self,
        (items, outputs): (*const T, *mut T),
        positions: Range<usize>,
        carries: Option<&Carry<'_>>,
        initial: Option<T>,
    ) -> T {
        let (first, len) = (positions.start % FLOAT_GROUP, positions.len());
        // SAFETY: there are `len` items and outputs, which fit the group from `first`. The items
        // are copied before any output is written.
        unsafe {
            let mut group = [*items; FLOAT_GROUP];
            group.as_mut_ptr().add(first).copy_from_nonoverlapping(items, len);
            // With constant bounds, the loops unroll.
            if len == FLOAT_GROUP {
                self.sklansky(&mut group, 0..FLOAT_GROUP);
            } else {
                self.sklansky(&mut group, first..first + len);
            }
            let total = group[first + len - 1];
            for carry in carry_totals::<T>(carries) {
                if self.can_fail {
                    let own = &mut group[first..first + len];
                    own.iter_mut().for_each(|later| *later = self.combine(carry, *later));
                } else {
                    group = group.map(|later| self.combine(carry, later));
                }
            }
            let inclusive = group[first..first + len].iter().copied();
            let write = |(at, output)| outputs.add(at).write(O::canonical(output));
            if let Some(initial) = initial {
                let before = self.carried(carries);
                write((0, before.map_or(initial, |before| self.combine(initial, before))));
                (1..len).zip(inclusive.map(|total| self.combine(initial, total))).for_each(write);
            } else {
                inclusive.enumerate().for_each(write);
            }
            total
        }
    }

    #[inline(always)]
    fn sklansky(&self, group: &mut [T; FLOAT_GROUP], own: Range<usize>) {
        for half in [1, 2, 4, 8, 16] {
            let mut middle = (own.start + half) / (2 * half) * (2 * half) + half;
            while middle < own.end {
                let carry = group[middle - 1];
                for item in &mut group[middle..own.end.min(middle + half)] {
                    *item = self.combine(carry, *item);
                }
                middle += 2 * half;
            }
        }
    }
}

/// The totals of `carries`, the nearest first.
///
/// # Safety
/// They must be values of `T`.
unsafe fn carry_totals<T>(carries: Option<&Carry<'_>>) -> impl Iterator<Item = T> {
    // SAFETY: each carry points to a `T`.
    let total = |carry: &Carry<'_>| unsafe { carry.total.cast::<T>().read_unaligned() };
    std::iter::successors(carries, |carry| carry.earlier).map(total)
}

impl<T: Copy, O: Combine<T>> HostFold for TypedFold<T, O> {
    unsafe fn join(&self, left: *const u8, right: *const u8, total: *mut u8) {
        // SAFETY: the fold is checked, so all three point to values of `T`.
        unsafe {
            let [left, right] = [left, right].map(|value| value.cast::<T>().read_unaligned());
            total.cast::<T>().write_unaligned(O::canonical(self.combine(left, right)));
        }
    }

    unsafe fn totals(
        &self,
        (items, first): (*const u8, usize),
        ranges: &[Range<usize>],
        initial: Option<*const u8>,
        totals: *mut u8,
    ) {
        let end = ranges.iter().rfind(|range| !range.is_empty()).map_or(first, |range| range.end);
        // SAFETY: the items reach to the last range's end, and there is room for each total.
        vectorised(
            #[inline(always)]
            move || unsafe {
                let items = std::slice::from_raw_parts(items.cast::<T>(), end - first);
                let initial = initial.map(|value| value.cast::<T>().read_unaligned());
                if const { !O::IS_EXACT && size_of::<T>() <= LARGEST_LANE }
                    && let ([only], Ok(whole)) = (ranges, items.try_into())
                    && *only == (first..end)
                    && first.is_multiple_of(CHUNK)
                {
                    let total = self.after(initial, self.total_of_chunk(whole));
                    return totals.cast::<T>().write_unaligned(O::canonical(total));
                }
                let mut room = [MaybeUninit::uninit(); CHUNK];
                let subtrees = (!O::IS_EXACT && !self.can_fail).then(
                    #[inline(always)]
                    || {
                        let longest =
                            ranges.iter().map(|range| range.end - range.start).max().unwrap_or(0);
                        Subtrees::new(
                            (items, first),
                            longest,
                            &mut room,
                            #[inline(always)]
                            |a, b| self.combine(a, b),
                        )
                    },
                );
                for (number, range) in ranges.iter().enumerate() {
                    let total = if range.is_empty() {
                        initial.expect("only a fold with an initial value has empty ranges")
                    } else if let Some(subtrees) = &subtrees {
                        self.after(initial, subtrees.total(range.clone()))
                    } else {
                        let own = &items[range.start - first..range.end - first];
                        self.after(initial, self.fastest_total(own, range.start))
                    };
                    totals.cast::<T>().add(number).write_unaligned(O::canonical(total));
                }
            },
        );
    }

    unsafe fn scan(
        &self,
        (items, outputs): (*const u8, *mut u8),
        positions: Range<usize>,
        carries: Option<&Carry<'_>>,
        initial: Option<*const u8>,
        total: *mut u8,
    ) {
        // SAFETY: the fold is checked, so every pointer is to values of `T`.
        unsafe {
            let initial = initial.map(|value| value.cast::<T>().read_unaligned());
            let own = self.scan_tree((items.cast(), outputs.cast()), positions, carries, initial);
            total.cast::<T>().write_unaligned(own);
        }
    }
}
