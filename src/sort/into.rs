//! Runs a [`Sort`] into outputs, and leaves its inputs as they are.

use super::Sort;
use super::run::{in_segments, span_of};
use crate::base::{Buffer, Index, Result, Scalar, Span};
use crate::executor::{Buffers, Executor, with_temporaries};
use crate::generic::{Sink, Source, input, inputs, output, outputs};
use crate::request::{Arguments, ForEach, Input, Output};
use smallvec::SmallVec;

/// An output of positions, and their type.
type Positions<'a> = (Output<'a>, Scalar);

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
        self.sort_into(executor, &input("keys", keys)?, &[], Some(positions_of(permutation)?))
    }

    /// [`keys_into`](Self::keys_into) and [`indices`](Self::indices) in one sort, as a tensor library's
    /// `sort` returns them.
    ///
    /// ```
    /// use thrustle::{Host, Sort};
    ///
    /// let (scores, mut sorted, mut columns) = ([0.2, 0.9, 0.5, 0.7, 0.1, 0.4], [0.0; 6], [0i64; 6]);
    /// Sort::descending().rows(3).keys_and_indices(&mut Host::new(), &scores, &mut sorted, &mut columns)?;
    /// assert_eq!((sorted, columns), ([0.9, 0.5, 0.2, 0.7, 0.4, 0.1], [1, 2, 0, 0, 2, 1]));
    /// # thrustle::Result::Ok(())
    /// ```
    ///
    /// # Errors
    /// As for those two.
    pub fn keys_and_indices<E: Executor>(
        &self,
        executor: &mut E,
        keys: &(impl Source<E, Value = K> + ?Sized),
        output_keys: &mut (impl Sink<E, Value = K> + ?Sized),
        permutation: &mut (impl Sink<E, Value: Index> + ?Sized),
    ) -> Result<()> {
        let keys = input("keys", keys)?;
        let moves = [(keys.clone(), output("output_keys", output_keys)?.fit(keys.len)?)];
        self.sort_into(executor, &keys, &moves, Some(positions_of(permutation)?))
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
        let keys = input("keys", keys)?;
        let moves = [(keys.clone(), crate::generic::output("output", output)?.fit(keys.len)?)];
        self.sort_into(executor, &keys, &moves, None)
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
        let (inputs, outputs) = (inputs(keys, values)?, outputs(output_keys, output_values)?);
        let len = inputs.keys.len;
        inputs.values.check_len(len)?;
        let moves = [
            (inputs.keys.clone().cut_to(&inputs.values)?, outputs.keys.fit(len)?),
            (inputs.values.cut_to(&inputs.keys)?, outputs.values.fit(len)?),
        ];
        self.sort_into(executor, &moves[0].0, &moves, None)
    }

    /// Writes each input of `moves` to its output, in the order of `keys`. The first move, if there
    /// is one, is that of the keys. Lazy inputs and outputs pass through temporary arrays.
    fn sort_into<E: Executor>(
        &self,
        executor: &mut E,
        keys: &Input<'_>,
        moves: &[(Input<'_>, Output<'_>)],
        positions: Option<Positions<'_>>,
    ) -> Result<()> {
        let order = self.ordering()?;
        let compared = order.key.map_or(keys.item, |key| key.result);
        // A trivial sort does not run, so its inputs must be copied to the outputs here.
        let is_trivial = self.erase(Span::unplaced(keys.len, compared), None)?.is_trivial();
        let read_directly = |input: &Input<'_>| input.plain().filter(|_| !is_trivial);
        let direct = |(input, output): &(Input<'_>, Output<'_>)| {
            Some(Buffer { current: read_directly(input)?, alternate: Some(output.plain()?) })
        };
        let arrays: Option<Buffers> = moves.iter().map(direct).collect();
        let permutation = positions.as_ref().map(|(output, index)| Some((output.plain()?, *index)));
        // With nothing but slices, and no key function, no temporary is needed.
        if let (Some(keys), None, Some(arrays), None | Some(Some(_))) =
            (keys.plain(), order.key, arrays, permutation)
        {
            let mut arguments = Arguments::default();
            if moves.is_empty() {
                arguments.reads("keys", keys);
            }
            moves.iter().for_each(|(input, _)| input.list(&mut arguments));
            moves.iter().for_each(|(_, output)| output.list(&mut arguments));
            let sort = self.erase(keys, self.segments)?;
            // SAFETY: the inputs are borrowed, and the outputs exclusively.
            return unsafe { sort.write(executor, &mut arguments, &arrays, permutation.flatten()) };
        }

        let mut arguments = self.arguments(&[keys])?;
        moves.iter().skip(1).for_each(|(input, _)| input.list(&mut arguments));
        moves.iter().for_each(|(_, output)| output.list(&mut arguments));
        positions.iter().for_each(|(output, _)| output.list(&mut arguments));
        with_temporaries(executor, &mut arguments, &mut |executor, temporaries| {
            let segments = self.segments_for(executor, temporaries, keys)?;
            let (mut sorted, mut arrays) = (SmallVec::<[Input<'_>; 2]>::new(), Buffers::new());
            for (input, output) in moves {
                let array = temporaries.array_for(output, keys.len);
                let destination = span_of(&array.contents()?);
                sorted.push(array.contents()?);
                arrays.push(match read_directly(input) {
                    Some(current) => Buffer { current, alternate: Some(destination) },
                    None => {
                        ForEach { input: input.clone(), output: array }.run(executor)?;
                        Buffer::single(destination)
                    }
                });
            }
            // Lazy keys that were just stored in an array are read from there, not computed again.
            let (source, limits) = match arrays.first() {
                // SAFETY: the first array is an argument or a temporary, and holds the keys.
                Some(first) => (unsafe { Input::items("keys", first.current) }, segments),
                None => (keys.clone(), self.segments),
            };
            let compared = match (order.key, arrays.first()) {
                (None, Some(first)) => first.current,
                _ => {
                    let compared = in_segments(executor, order.compared(&source), limits)?;
                    span_of(&temporaries.materialize(executor, compared)?)
                }
            };
            if order.key.is_some() && !arrays.is_empty() {
                arrays.insert(0, Buffer::single(compared));
            }
            let (mut permutation, mut pending_copy) = (None, None);
            if let Some((output, index)) = &positions {
                let array = temporaries.array_for(output, keys.len).contents()?;
                permutation = Some((span_of(&array), *index));
                pending_copy = Some((array, output));
            }
            let sort = self.erase(compared, segments)?;
            // SAFETY: each array is a temporary, or one of the arguments that have been checked.
            unsafe { sort.write(executor, &mut Arguments::default(), &arrays, permutation) }?;
            for (array, (_, output)) in sorted.into_iter().zip(moves) {
                copy_from_temporary(executor, array.cut_to(keys)?, output)?;
            }
            pending_copy.map_or(Ok(()), |(array, to)| copy_from_temporary(executor, array, to))
        })
    }
}

fn positions_of<E, I: Index>(
    permutation: &mut (impl Sink<E, Value = I> + ?Sized),
) -> Result<Positions<'_>> {
    Ok((output("permutation", permutation)?, I::SCALAR))
}

/// Completes `Temporaries::array_for`: copies `array` to `output`, unless it is `output` itself.
fn copy_from_temporary(
    executor: &mut impl Executor,
    array: Input<'_>,
    output: &Output<'_>,
) -> Result<()> {
    if output.plain().is_some() {
        return Ok(());
    }
    ForEach { input: array, output: output.clone() }.run(executor)
}
