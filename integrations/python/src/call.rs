//! What Python can ask for, once for both executors. All of it is precompiled.
//! python/thrustle/_calls.py says what each operation takes and gives.

use crate::buffer::{Buffer, Dtype, Key, RawBuffer, Viewer};
use crate::fault::{Fault, Outcome};
use crate::runner::Runner;
use crate::{offsets, unique};
use thrustle::{
    Column, Index, RadixKey, Result, Segments, Slice, Sort, fill, gather_rows, lexsort,
    lexsort_rows, lexsort_segments, lower_bound, lower_bound_segments, top_k, upper_bound,
    upper_bound_segments,
};

const SORT: usize = 0;
const SORT_BY_KEY: usize = 1;
const TOP_K: usize = 2;
const LEXSORT: usize = 3;
const SEARCH: usize = 4;
const UNIQUE: usize = 5;

const DESCENDING: usize = 1;
const NANS_FIRST: usize = 1 << 1;
const KEYS: usize = 1 << 2;
pub(crate) const POSITIONS: usize = 1 << 3;
pub(crate) const INVERSE: usize = 1 << 4;
pub(crate) const COUNTS: usize = 1 << 5;
pub(crate) const DISTINCT_NANS: usize = 1 << 6;
const RIGHT: usize = 1 << 7;

/// The operation, its flags, the length of a row, `k`, and the number of input arrays.
pub(crate) type Settings = (usize, usize, usize, usize, usize);

#[derive(Hash)]
pub(crate) struct Call {
    operation: usize,
    flags: usize,
    width: usize,
    k: usize,
    inputs: usize,
    /// The input arrays, and then the outputs.
    buffers: Vec<Buffer>,
    offsets: Option<Buffer>,
}

impl Call {
    pub(crate) fn new(
        (operation, flags, width, k, inputs): Settings,
        buffers: Vec<RawBuffer>,
        offsets: Option<RawBuffer>,
    ) -> Self {
        let buffers = buffers.into_iter().map(Buffer::from).collect();
        Self { operation, flags, width, k, inputs, buffers, offsets: offsets.map(Buffer::from) }
    }

    pub(crate) fn has(&self, flag: usize) -> bool {
        self.flags & flag != 0
    }

    pub(crate) fn keys(&self) -> Buffer {
        self.buffers[0]
    }

    fn inputs(&self) -> &[Buffer] {
        &self.buffers[..self.inputs]
    }

    pub(crate) fn outputs(&self) -> &[Buffer] {
        &self.buffers[self.inputs..]
    }

    /// The last output. A call that has positions has them there.
    fn last(&self) -> Buffer {
        self.buffers[self.buffers.len() - 1]
    }

    /// With offsets, the scratch also depends on what they hold.
    fn shape(&self) -> Option<&Self> {
        self.offsets.is_none().then_some(self)
    }

    fn has_rows(&self) -> bool {
        self.width < self.keys().len()
    }

    /// Its positions count from the start of their row, unless there are `segments`.
    pub(crate) fn order<'a, K: RadixKey>(&self, segments: Option<Segments<'a>>) -> Sort<'a, K> {
        let order = if self.has(DESCENDING) { Sort::descending() } else { Sort::ascending() };
        let order = if self.has(NANS_FIRST) { order.nans_first() } else { order.nans_last() };
        match segments {
            Some(segments) => order.segments(segments),
            None if self.has_rows() => order.rows(self.width),
            None => order,
        }
    }

    /// Returns the number of unique keys, or else 0.
    ///
    /// # Safety
    /// The buffers must be the runner's, and live until the work is done. Nothing else may write to
    /// them meanwhile, nor read the outputs. The methods below need the same.
    pub(crate) unsafe fn run<E: Viewer>(&self, runner: &mut impl Runner<E>) -> Outcome<usize> {
        if !self.buffers.iter().chain(&self.offsets).all(|buffer| buffer.is_viewable()) {
            return Err(Fault::Invalid("an array has no memory, or is misaligned".into()));
        }
        let (key, index) = (self.keys().dtype, self.last().dtype);
        // SAFETY: this function's conditions.
        unsafe {
            offsets::with_segments(runner, self.offsets, self.width, |runner, segments| {
                match self.operation {
                    _ if self.outputs().iter().all(|output| output.bytes == 0) => Ok(()),
                    SORT_BY_KEY => with_dtype!(key, |K| self.sort_by_key::<E, K>(runner, segments)),
                    UNIQUE => {
                        return with_index!(index, |I| with_dtype!(key, |K| {
                            unique::run::<E, K, I>(self, runner)
                        }));
                    }
                    _ => runner.queue(self.shape(), |e| {
                        with_index!(index, |I| with_dtype!(key, |K| self
                            .step::<E, K, I>(e, segments)))
                    }),
                }
                .map(|()| 0)
            })
        }
    }

    /// Runs an operation that needs no temporary array.
    unsafe fn step<E: Viewer, K: Key, I: Index + From<i8>>(
        &self,
        e: &mut E,
        segments: Option<Segments<'_>>,
    ) -> Result<()> {
        // SAFETY: the conditions of `run`. Only outputs are viewed mutably, and each of them once.
        unsafe {
            let (keys, order) = (&E::view::<K>(self.keys())?, &self.order::<K>(segments));
            let sorted = || E::view_mut::<K>(self.outputs()[0]);
            if !self.has(POSITIONS) {
                return order.keys_into(e, keys, &mut sorted()?);
            }
            let positions = &mut E::view_mut::<I>(self.last())?;
            match self.operation {
                SORT if self.has(KEYS) => {
                    order.keys_and_indices(e, keys, &mut sorted()?, positions)
                }
                SORT => order.indices(e, keys, positions),
                TOP_K => {
                    let best = &mut sorted()?;
                    if segments.is_some() {
                        // A segment of fewer than `k` items leaves the rest of its row as this.
                        let [least, greatest] = K::extremes(self.keys().dtype);
                        fill(e, best, if self.has(DESCENDING) { least } else { greatest })?;
                        fill(e, positions, I::from(-1))?;
                    }
                    top_k(e, keys, best, positions, order, self.k)
                }
                LEXSORT => {
                    let views = self.inputs().iter().map(|&keys| any_keys::<E>(keys));
                    let views = views.collect::<Result<Vec<_>>>()?;
                    let columns =
                        &Vec::from_iter(views.iter().map(|it| it.column(self.has(DESCENDING))));
                    match segments {
                        Some(segments) => lexsort_segments(e, columns, positions, segments),
                        None if self.has_rows() => lexsort_rows(e, columns, positions, self.width),
                        None => lexsort(e, columns, positions),
                    }
                }
                SEARCH => {
                    let needles = &E::view::<K>(self.inputs()[1])?;
                    if !self.has_rows() {
                        let search = if self.has(RIGHT) { upper_bound } else { lower_bound };
                        return search(e, keys, needles, positions, order);
                    }
                    let search =
                        if self.has(RIGHT) { upper_bound_segments } else { lower_bound_segments };
                    let of_needles = Segments::uniform(needles.len() / (keys.len() / self.width));
                    search(e, keys, needles, positions, of_needles, order)
                }
                other => unreachable!("there is no operation {other}"),
            }
        }
    }

    /// One array of 4- or 8-byte values moves with the keys. Any other values are gathered afterwards.
    unsafe fn sort_by_key<E: Viewer, K: RadixKey>(
        &self,
        runner: &mut impl Runner<E>,
        segments: Option<Segments<'_>>,
    ) -> Outcome<()> {
        let rows = || self.has_rows().then(|| Segments::uniform(self.width));
        let (order, len) = (self.order::<K>(segments.or_else(rows)), self.keys().len());
        let (values, outputs) = (&self.inputs()[1..], self.outputs());
        let moves_as = |word: usize| matches!(values, [one] if one.bytes == len * word && one.address.is_multiple_of(word));
        let word = [Dtype::I32, Dtype::I64].into_iter().find(|word| moves_as(word.bytes()));
        let index = if i32::try_from(len).is_ok() { Dtype::I32 } else { Dtype::I64 };
        let [positions] = runner.temporaries([(if word.is_some() { 0 } else { len }, index)])?;
        // SAFETY: the conditions of `run`. Only outputs and the temporary are viewed mutably.
        unsafe {
            runner.queue(self.shape().map(|shape| (shape, word)), |e| {
                let (keys, sorted) =
                    (&E::view::<K>(self.keys())?, &mut E::view_mut::<K>(outputs[0])?);
                if let Some(word) = word {
                    return with_index!(word, |V| {
                        let moved = &mut E::view_mut::<V>(outputs[1])?;
                        order.pairs_into(e, keys, &E::view(values[0])?, sorted, moved)
                    });
                }
                with_index!(index, |I| {
                    let positions = &mut E::view_mut::<I>(positions)?;
                    order.keys_and_indices(e, keys, sorted, positions)?;
                    let mut moves =
                        values.iter().zip(&outputs[1..]).filter(|(from, _)| from.bytes > 0);
                    moves.try_for_each(|(&from, &to)| {
                        let (width, to) = (from.bytes / len, &mut E::view_mut::<u8>(to)?);
                        gather_rows(e, positions, &E::view(from)?, to, width)
                    })
                })
            })
        }
    }
}

/// A view of keys of any dtype.
trait AnyKeys<E> {
    fn column(&self, descends: bool) -> Column<'_, E>;
}

impl<S: Slice<Item: RadixKey>> AnyKeys<S::Executor> for S {
    fn column(&self, descends: bool) -> Column<'_, S::Executor> {
        if descends { Column::new(self).descending() } else { Column::new(self) }.nans_last()
    }
}

/// # Safety
/// As for [`Viewer::view`].
unsafe fn any_keys<E: Viewer>(keys: Buffer) -> Result<Box<dyn AnyKeys<E>>> {
    // SAFETY: the caller's promise.
    with_dtype!(keys.dtype, |K| Ok(Box::new(unsafe { E::view::<K>(keys) }?)))
}
