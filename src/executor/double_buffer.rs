//! Ping-pong buffers.

use super::slice::{Erase, EraseMut};
use super::{Executor, Slice, SliceMut};
use crate::base::{Buffer, Element, Error, Result, Span};
use std::marker::PhantomData;

/// Two buffers of one length, between which a sort moves the items.
///
/// The result stays in whichever half the last pass wrote, so nothing is copied back and the
/// scratch need not hold a second copy. As a [`Slice`], a double buffer is its current half; the
/// other half's contents are unspecified.
///
/// ```
/// use thrustle::{DoubleBuffer, Host, sort};
///
/// let (mut ping, mut pong) = ([3u32, 1, 2], [0; 3]);
/// let mut keys = DoubleBuffer::new(&mut ping, &mut pong)?;
/// sort(&mut Host::new(), &mut keys)?;
/// assert_eq!(keys.current(), [1, 2, 3]);
/// # thrustle::Result::Ok(())
/// ```
pub struct DoubleBuffer<'a, E: Executor, T: Element> {
    halves: [Span; 2],
    selector: usize,
    borrow: PhantomData<&'a mut (E::Vec<T>, T)>,
}

impl<'a, E: Executor, T: Element> DoubleBuffer<'a, E, T> {
    /// Pairs `current`, which holds the items, with `alternate`.
    ///
    /// # Errors
    /// If their lengths differ, or they overlap.
    pub fn new(
        current: &'a mut (impl SliceMut<Executor = E, Item = T> + ?Sized),
        alternate: &'a mut (impl SliceMut<Executor = E, Item = T> + ?Sized),
    ) -> Result<Self> {
        let (current, alternate) = (current.erased_mut().current, alternate.erased_mut().current);
        Error::check_len("alternate", alternate.len, current.len)?;
        if current.overlaps(alternate) {
            return Err(Error::Overlap { first: "current", second: "alternate" });
        }
        Ok(Self { halves: [current, alternate], selector: 0, borrow: PhantomData })
    }

    /// The half that holds the items.
    pub fn current(&self) -> E::Slice<'_, T> {
        self.slice(..)
    }

    /// Which half holds the items: 0 for the first given to [`new`](Self::new), 1 for the second.
    pub fn selector(&self) -> usize {
        self.selector
    }
}

impl<E: Executor, T: Element> Slice for DoubleBuffer<'_, E, T> {
    type Executor = E;
    type Item = T;
}

impl<E: Executor, T: Element> SliceMut for DoubleBuffer<'_, E, T> {}

impl<E: Executor, T: Element> Erase for DoubleBuffer<'_, E, T> {
    fn erased(&self) -> Span {
        self.halves[self.selector]
    }
}

impl<E: Executor, T: Element> EraseMut for DoubleBuffer<'_, E, T> {
    fn erased_mut(&mut self) -> Buffer {
        Buffer { current: self.erased(), alternate: Some(self.halves[1 - self.selector]) }
    }

    fn flip_halves(&mut self) {
        self.selector = 1 - self.selector;
    }
}

impl<E: Executor, T: Element> std::fmt::Debug for DoubleBuffer<'_, E, T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut output = formatter.debug_struct("DoubleBuffer");
        output.field("len", &self.len()).field("selector", &self.selector).finish()
    }
}
