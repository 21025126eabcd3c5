//! Arrays between guards, which show a stray write.

use super::{Item, POISON, assert_same};
use std::ops::Range;
use thrustle::{Executor, Slice, SliceMut};

/// Items on either side. A multiple of every alignment, so that only `shift` misaligns an array.
const GUARD: usize = 256;

/// Evaluates `$call` with `$slice` as the items of a [`Guarded`]: a double buffer or a plain slice.
macro_rules! lend {
    ($array:expr, |$slice:ident| $call:expr) => {{
        let (result, flipped) = match &mut $array.halves() {
            ($slice, None) => ($call, false),
            (current, Some(alternate)) => {
                let $slice = &mut thrustle::DoubleBuffer::new(current, alternate).unwrap();
                ($call, $slice.selector() == 1)
            }
        };
        $array.flip_if(flipped);
        result
    }};
}

pub(crate) struct Guarded<E: Executor, T: Item> {
    current: E::Vec<T>,
    alternate: Option<E::Vec<T>>,
    items: Range<usize>,
}

impl<E: Executor, T: Item> Guarded<E, T> {
    pub(crate) fn new(executor: &mut E, items: &[T], shift: usize, double: bool) -> Self {
        let range = GUARD + shift..GUARD + shift + items.len();
        let mut whole = vec![Self::poison(); range.end + GUARD];
        let alternate = double.then(|| executor.upload(&whole).unwrap());
        whole[range.clone()].copy_from_slice(items);
        Self { current: executor.upload(&whole).unwrap(), alternate, items: range }
    }

    /// An array for a call to fill.
    pub(crate) fn output(executor: &mut E, len: usize, shift: usize) -> Self {
        Self::new(executor, &vec![Self::poison(); len], shift, false)
    }

    pub(crate) fn poison() -> T {
        bytemuck::pod_read_unaligned(&vec![POISON; size_of::<T>()])
    }

    pub(crate) fn view(&self) -> E::Slice<'_, T> {
        self.current.slice(self.items.clone())
    }

    pub(crate) fn view_mut(&mut self) -> E::SliceMut<'_, T> {
        self.halves().0
    }

    pub(crate) fn halves(&mut self) -> (E::SliceMut<'_, T>, Option<E::SliceMut<'_, T>>) {
        let alternate = self.alternate.as_mut().map(|half| half.slice_mut(self.items.clone()));
        (self.current.slice_mut(self.items.clone()), alternate)
    }

    pub(crate) fn flip_if(&mut self, flipped: bool) {
        if let Some(alternate) = self.alternate.as_mut().filter(|_| flipped) {
            std::mem::swap(&mut self.current, alternate);
        }
    }

    /// Downloads the items, and asserts that every guard is intact.
    #[track_caller]
    pub(crate) fn read(&self, executor: &mut E, what: &str) -> Vec<T> {
        let poison = vec![Self::poison(); self.items.start];
        for half in std::iter::once(&self.current).chain(&self.alternate) {
            let before = executor.download(&half.slice(..self.items.start)).expect(what);
            assert_same(&before, &poison, &format!("{what}, the guard before"));
            let after = executor.download(&half.slice(self.items.end..)).expect(what);
            assert_same(&after, &poison[..GUARD], &format!("{what}, the guard after"));
        }
        executor.download(&self.view()).expect(what)
    }

    #[track_caller]
    pub(crate) fn assert_holds(&self, executor: &mut E, expected: &[T], what: &str) {
        assert_same(&self.read(executor, what), expected, what);
    }

    /// For an [`output`](Self::output) of which only the start was written.
    #[cfg(feature = "algorithms")]
    #[track_caller]
    pub(crate) fn assert_starts(
        &self,
        executor: &mut E,
        start: impl IntoIterator<Item = T>,
        what: &str,
    ) {
        let mut expected = Vec::from_iter(start);
        expected.resize(expected.len().max(self.items.len()), Self::poison());
        self.assert_holds(executor, &expected, what);
    }
}
