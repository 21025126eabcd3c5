//! The ways to run a [`Sort`]. Where its keys are computed, it writes them out once, and sorts those.

use super::job::{Job, list_buffers};
use super::{Segments, Shape, Sort};
use crate::base::primitives::{ForEach, Input, Listed, Output, Pairs};
use crate::base::{
    Arguments, Backend, Buffer, Buffers, Element, Error, Executor, Flips, Index, Plan, Result,
    SliceMut, Span, Temporaries, Values, flip_if, with_temporaries,
};
use crate::generic::{Sink, Source, input, inputs, output, outputs};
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
    /// It covers calls on slices. For any other, use [`scratch_bytes`](crate::scratch_bytes).
    pub fn plan(&self, executor: &impl Executor, shape: Shape) -> Result<Plan> {
        let (mut buffers, keys) =
            (shape.buffers(Layout::new::<K>())?, Span::unplaced(shape.len, Layout::new::<K>()));
        let Some(key) = self.key()? else {
            return self.job(keys, self.segments)?.plan(executor, &buffers, shape.indices);
        };
        let mut temporaries = Temporaries::unplaced(executor.home(), &Arguments::default());
        let output = temporaries.array(shape.len, key.result);
        let computed = output.plain().expect("a temporary is an array");
        buffers.insert(0, single(computed));
        let plan = self.job(computed, self.segments)?.plan(executor, &buffers, shape.indices)?;
        // SAFETY: a plan looks at no address.
        let keys = unsafe { Input::items("keys", keys) };
        let input = in_segments(executor, keys.map(key), self.segments)?;
        executor.plan_for_each(&ForEach { input, output })?;
        let scratch_bytes = plan.scratch_bytes.saturating_add(temporaries.bytes());
        Ok(Plan {
            scratch_bytes,
            route: format!("keys computed once, then {}", plan.route),
            ..plan
        })
    }

    /// Like [`pairs`](Self::pairs), for the keys and then each array of values.
    ///
    /// # Safety
    /// The arrays must be live, and borrowed exclusively. The first holds keys of type `K`.
    pub(crate) unsafe fn erased(
        &self,
        executor: &mut impl Executor,
        arrays: &[Span],
    ) -> Result<()> {
        let buffers: Buffers = arrays.iter().copied().map(single).collect();
        // SAFETY: the conditions are the same.
        unsafe { self.reorder(executor, &buffers, self.segments) }.map(drop)
    }
}

impl<K: Copy> Sort<'_, K> {
    /// Writes the positions of the keys, in sorted order, to `permutation`. The keys stay as they
    /// are.
    ///
    /// With segments, the positions are in the whole array, and those in a gap map to themselves.
    /// So do those past the count of a [`take`](crate::lazy::take).
    ///
    /// ```
    /// use thrustle::{Host, Sort};
    ///
    /// let mut permutation = [0u32; 3];
    /// Sort::ascending().indices(&mut Host::new(), &[30, 10, 20], &mut permutation)?;
    /// assert_eq!(permutation, [1, 2, 0]);
    /// # thrustle::Result::Ok(())
    /// ```
    pub fn indices<E: Executor>(
        &self,
        executor: &mut E,
        keys: &(impl Source<E, Value = K> + ?Sized),
        permutation: &mut (impl Sink<E, Value: Index> + ?Sized),
    ) -> Result<()> {
        let (keys, index) = (input("keys", keys)?, index_of::<E, _>(permutation));
        let (permutation, order) = (output("permutation", permutation)?, self.ordering()?);
        let rank = |executor: &mut E, keys: Span, segments, permutation| {
            let mut arguments = Arguments::default();
            // SAFETY: both are borrowed or temporary, and the permutation exclusively.
            unsafe {
                self.job(keys, segments)?.rank(
                    executor,
                    arguments.reads("keys", keys),
                    permutation,
                    index,
                )
            }
        };
        if let (Some(keys), None, Some(permutation)) =
            (keys.plain(), order.key, permutation.plain())
        {
            return rank(executor, keys, self.segments, permutation);
        }
        let mut arguments = self.arguments(&[&keys, &permutation])?;
        with_temporaries(executor, &mut arguments, &mut |executor, temporaries| {
            let segments = self.segments_for(executor, temporaries, &keys)?;
            let compared = in_segments(executor, order.compared(&keys), self.segments)?;
            let compared = temporaries.written_out(executor, compared)?;
            let ranks = temporaries.array_for(&permutation, keys.len);
            rank(executor, span_of(&compared), segments, span_of(&ranks.contents()?))?;
            pass_on(executor, ranks.contents()?, &permutation)
        })
    }

    /// Writes the items of `keys` to `output`, sorted.
    ///
    /// ```
    /// use thrustle::{Host, Sort, device_fn, lazy};
    ///
    /// let (sizes, mut sorted) = (lazy::map(&[3, -9, 4], device_fn!(|x: &i32| x.abs())), [0; 3]);
    /// Sort::descending().keys_into(&mut Host::new(), &sizes, &mut sorted)?;
    /// assert_eq!(sorted, [9, 4, 3]);
    /// # thrustle::Result::Ok(())
    /// ```
    ///
    /// # Errors
    /// If `output` is shorter than `keys`, or there are both segments and a
    /// [`take`](crate::lazy::take).
    pub fn keys_into<E: Executor>(
        &self,
        executor: &mut E,
        keys: &(impl Source<E, Value = K> + ?Sized),
        output: &mut (impl Sink<E, Value = K> + ?Sized),
    ) -> Result<()> {
        let (keys, output) = (input("keys", keys)?, crate::generic::output("output", output)?);
        let inputs = Pairs::of_keys(keys);
        self.sort_into(executor, inputs, Pairs { keys: output, values: Output::nothing() })
    }

    /// [`keys_into`](Self::keys_into), which also writes the value of each key.
    ///
    /// ```
    /// use thrustle::{Host, Sort, lazy};
    ///
    /// let (depths, ids, mut order) = ([0.5, 0.1, 0.3], lazy::counting(10..13), [0u32; 3]);
    /// Sort::ascending().pairs_into(&mut Host::new(), &depths, &ids, &mut lazy::discard(), &mut order)?;
    /// assert_eq!(order, [11, 12, 10]);
    /// # thrustle::Result::Ok(())
    /// ```
    pub fn pairs_into<E: Executor, V>(
        &self,
        executor: &mut E,
        keys: &(impl Source<E, Value = K> + ?Sized),
        values: &(impl Source<E, Value = V> + ?Sized),
        output_keys: &mut (impl Sink<E, Value = K> + ?Sized),
        output_values: &mut (impl Sink<E, Value = V> + ?Sized),
    ) -> Result<()> {
        self.sort_into(executor, inputs(keys, values)?, outputs(output_keys, output_values)?)
    }

    fn sort_into<E: Executor>(
        &self,
        executor: &mut E,
        inputs: Pairs<Input<'_>>,
        outputs: Pairs<Output<'_>>,
    ) -> Result<()> {
        let len = inputs.keys.len;
        inputs.values.check_len(len)?;
        let outputs = Pairs { keys: outputs.keys.fit(len)?, values: outputs.values.fit(len)? };
        let keys = inputs.keys.clone().cut_to(&inputs.values)?;
        let moves = [
            (&keys, &outputs.keys),
            (&inputs.values.clone().cut_to(&inputs.keys)?, &outputs.values),
        ];
        with_temporaries(
            executor,
            &mut self.arguments(&[&inputs, &outputs])?,
            &mut |executor, temporaries| {
                let segments = self.segments_for(executor, temporaries, &keys)?;
                let arrays = moves.map(|(_, output)| temporaries.array_for(output, len));
                let mut buffers = Buffers::new();
                for (array, (input, _)) in arrays.iter().zip(moves) {
                    ForEach { input: input.clone(), output: array.clone() }.run(executor)?;
                    buffers.push(single(span_of(&array.contents()?)));
                }
                // SAFETY: each is an output or a temporary, and the first holds the keys.
                unsafe { self.reorder(executor, &buffers, segments) }?;
                arrays.iter().zip(moves).try_for_each(|(array, (_, output))| {
                    pass_on(executor, array.contents()?.cut_to(&keys)?, output)
                })
            },
        )
    }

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
            return unsafe { self.job(buffers[0].current, segments)?.reorder(executor, buffers) };
        };
        // SAFETY: the keys are borrowed, and are read before they are moved.
        let keys = unsafe { Input::items("keys", buffers[0].current) };
        let keys = in_segments(executor, keys.map(key), segments)?;
        let mut arguments = self.arguments(&[])?;
        list_buffers(buffers, &mut arguments)?;
        with_temporaries(executor, &mut arguments, &mut |executor, temporaries| {
            let computed = span_of(&temporaries.written_out(executor, keys.clone())?);
            let all: Buffers = [single(computed)].iter().chain(buffers).copied().collect();
            // SAFETY: the first is a temporary, which holds what the order applies to.
            unsafe { self.job(computed, segments)?.reorder(executor, &all) }.map(Flips::after_first)
        })
    }

    /// `compared` holds the keys or, with a key function, its results.
    fn job<'a>(&'a self, compared: Span, segments: Option<Segments<'a>>) -> Result<Job<'a>> {
        let Self { row, engine, .. } = *self;
        Ok(Job { len: compared.len, order: self.bind(compared)?, segments, row, engine })
    }

    /// The memory of `parts`, and that of the order.
    pub(crate) fn arguments(&self, parts: &[&dyn Listed]) -> Result<Arguments> {
        let mut arguments = Arguments::default();
        self.segments.inspect(|segments| segments.add_to(&mut arguments));
        self.ordering()?.list(&mut arguments);
        parts.iter().for_each(|part| part.list(&mut arguments));
        Ok(arguments)
    }

    /// Its own segments or, if `keys` has a count, the prefix of that length.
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
        let count = temporaries.written_out(executor, keys.clone().length())?;
        Ok(Some(Segments::prefix_of(&count.into_indices::<usize>())))
    }
}

fn single(current: Span) -> Buffer {
    Buffer { current, alternate: None }
}

fn span_of(array: &Input<'_>) -> Span {
    array.plain().expect("it has been written out")
}

fn index_of<E, S: Sink<E, Value: Index> + ?Sized>(_: &S) -> crate::base::Scalar {
    <S::Value as crate::base::HasScalar>::SCALAR
}

/// The keys past a prefix need not be computed, and those in other gaps must not fail.
fn in_segments<'a>(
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

/// Writes a temporary that stood in for `output` to it.
fn pass_on(executor: &mut impl Executor, array: Input<'_>, output: &Output<'_>) -> Result<()> {
    if output.plain().is_some() {
        return Ok(());
    }
    ForEach { input: array, output: output.clone() }.run(executor)
}
