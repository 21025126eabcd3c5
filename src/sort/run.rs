//! Runs or plans a [`Sort`] in place. Computed keys are stored once in a temporary array, which is
//! then sorted with the user's arrays as its values.

use super::erased::{ErasedSort, list_buffers};
use super::{Segments, Shape, Sort};
use crate::base::{Buffer, Element, Error, Flips, Result, Span};
use crate::executor::{
    Buffers, Executor, SliceMut, Temporaries, Values, flip_if, with_temporaries,
};
use crate::request::{Arguments, Backend, ForEach, Input, Listed, Plan, arguments};
use std::alloc::Layout;

impl<K: Element> Sort<'_, K> {
    /// Sorts `keys`.
    pub fn keys<E: Executor>(
        &self,
        executor: &mut E,
        keys: &mut (impl SliceMut<Executor = E, Item = K> + ?Sized),
    ) -> Result<()> {
        // SAFETY: `keys` is borrowed exclusively.
        let flips = unsafe { self.reorder(executor, &[keys.erased_mut()], self.segments) }?;
        flip_if(keys, flips.has(0));
        Ok(())
    }

    /// Sorts `keys`, and moves `values` with them: one slice or a tuple of slices, each as long
    /// as `keys`.
    pub fn pairs<E: Executor>(
        &self,
        executor: &mut E,
        keys: &mut (impl SliceMut<Executor = E, Item = K> + ?Sized),
        values: &mut (impl Values<E> + ?Sized),
    ) -> Result<()> {
        let mut buffers = Buffers::new();
        buffers.push(keys.erased_mut());
        values.push_buffers(&mut buffers);
        // SAFETY: `keys` and `values` are borrowed exclusively.
        let flips = unsafe { self.reorder(executor, &buffers, self.segments) }?;
        flip_if(keys, flips.has(0));
        values.flip_buffers(flips);
        Ok(())
    }

    /// Says what would run for `shape`, and how much scratch it needs. It also compiles and loads
    /// the kernels, which calls inside [`Gpu::enqueue`](crate::Gpu::enqueue) rely on.
    ///
    /// It covers `keys`, `pairs`, `indices`, `keys_into` and `pairs_into` on slices. For any other call, use
    /// [`scratch_bytes`](crate::scratch_bytes).
    pub fn plan(&self, executor: &impl Executor, shape: Shape) -> Result<Plan> {
        let mut buffers = shape.buffers(Layout::new::<K>())?;
        let keys = Span::unplaced(shape.len, Layout::new::<K>());
        let Some(key) = self.key()? else {
            return self.erase(keys, self.segments)?.plan(executor, &buffers, shape.indices);
        };
        let mut temporaries = Temporaries::unplaced(executor.home(), &Arguments::default());
        let output = temporaries.array(shape.len, key.result);
        let computed = output.plain().expect("a temporary is an array");
        buffers.insert(0, Buffer::single(computed));
        let plan = self.erase(computed, self.segments)?.plan(executor, &buffers, shape.indices)?;
        // SAFETY: a plan looks at no address.
        let keys = unsafe { Input::items("keys", keys) };
        let input = in_segments(executor, keys.map(key), self.segments)?;
        executor.plan_for_each(&ForEach { input, output })?;
        let scratch_bytes = plan.scratch_bytes.saturating_add(temporaries.bytes());
        let route = format!("keys computed once, then {}", plan.route);
        Ok(Plan { scratch_bytes, route, ..plan })
    }

    /// [`pairs`](Self::pairs) on erased arrays: the keys, and then each array of values.
    ///
    /// # Safety
    /// The arrays must be live, and borrowed exclusively. The first holds keys of type `K`.
    pub(crate) unsafe fn arrays(
        &self,
        executor: &mut impl Executor,
        arrays: &[Span],
    ) -> Result<()> {
        let buffers: Buffers = arrays.iter().copied().map(Buffer::single).collect();
        // SAFETY: the conditions are the same.
        unsafe { self.reorder(executor, &buffers, self.segments) }.map(drop)
    }
}

impl<K: Copy> Sort<'_, K> {
    /// # Safety
    /// The buffers must be live, and borrowed exclusively. The first holds keys of type `K`.
    unsafe fn reorder<E: Executor>(
        &self,
        executor: &mut E,
        buffers: &[Buffer],
        segments: Option<Segments<'_>>,
    ) -> Result<Flips> {
        let Some(key) = self.key()? else {
            // SAFETY: the conditions are the same.
            return unsafe { self.erase(buffers[0].current, segments)?.reorder(executor, buffers) };
        };
        // SAFETY: the keys are borrowed, and are read before they are moved.
        let keys = unsafe { Input::items("keys", buffers[0].current) };
        let keys = in_segments(executor, keys.map(key), segments)?;
        let mut arguments = self.arguments(&[])?;
        list_buffers(buffers, &mut arguments)?;
        with_temporaries(executor, &mut arguments, &mut |executor, temporaries| {
            let computed = span_of(&temporaries.materialize(executor, keys.clone())?);
            let all: Buffers = [Buffer::single(computed)].iter().chain(buffers).copied().collect();
            // SAFETY: the first is a temporary, which holds what the order applies to.
            unsafe { self.erase(computed, segments)?.reorder(executor, &all) }
                .map(Flips::without_first)
        })
    }

    /// `compared` holds the keys or, with a key function, its results.
    pub(super) fn erase<'a>(
        &'a self,
        compared: Span,
        segments: Option<Segments<'a>>,
    ) -> Result<ErasedSort<'a>> {
        let Self { row, engine, .. } = *self;
        Ok(ErasedSort { len: compared.len, order: self.bind(compared)?, segments, row, engine })
    }

    /// The memory that `parts`, the segments and the order's tables use.
    pub(crate) fn arguments(&self, parts: &[&dyn Listed]) -> Result<Arguments> {
        let mut arguments = arguments(&[&self.segments, &self.ordering()?]);
        parts.iter().for_each(|part| part.list(&mut arguments));
        Ok(arguments)
    }

    /// The segments to sort in: the order's own or, if `keys` is a `lazy::take`, the prefix it
    /// counts.
    pub(crate) fn segments_for<'a>(
        &'a self,
        executor: &mut impl Executor,
        temporaries: &mut Temporaries,
        keys: &Input<'a>,
    ) -> Result<Option<Segments<'a>>> {
        if !keys.is_counted() {
            return Ok(self.segments);
        }
        if self.segments.is_some() {
            let problem = "the keys have a count of their own; drop the segments, or the `take`";
            return Err(Error::invalid("segments", problem));
        }
        let count = temporaries.materialize(executor, keys.clone().length())?;
        Ok(Some(Segments::prefix_of(&count.into_indices::<usize>())))
    }
}

/// Restricts lazy `keys` to the segments. Keys past a prefix are not computed, and a failure in any
/// other gap is ignored.
pub(super) fn in_segments<'a>(
    executor: &dyn Backend,
    keys: Input<'a>,
    segments: Option<Segments<'a>>,
) -> Result<Input<'a>> {
    if let Some(count) = segments.and_then(Segments::count) {
        return keys.take(count);
    }
    let segments = segments.map(|segments| segments.checked(executor, keys.len)).transpose()?;
    Ok(keys.failing_only_in(segments))
}

pub(super) fn span_of(array: &Input<'_>) -> Span {
    array.plain().expect("it has been written out")
}
