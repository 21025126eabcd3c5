//! Where algorithms run, and the memory that they run on.

mod double_buffer;
mod scratch;
mod slice;
mod temporaries;

pub use double_buffer::DoubleBuffer;
pub use scratch::{Scratch, scratch_bytes};
pub use slice::{Slice, SliceMut, Values};

pub(crate) use scratch::with_scratch;
pub(crate) use slice::{Buffers, Erase, EraseMut, View, flip_if, scalar_of};
pub(crate) use temporaries::{Temporaries, with_temporaries};

use crate::base::{Element, Error, Home, Result, Span};
use crate::request::{Arguments, Primitives, room};

/// A place to run algorithms, with memory of its own: [`Gpu`](crate::Gpu) or
/// [`Host`](crate::Host). Code that is generic over it runs on both, with the same results.
#[expect(private_bounds, reason = "it seals the trait, and hides its own methods")]
pub trait Executor: Primitives + 'static {
    /// An owned array.
    type Vec<T: Element>: SliceMut<Executor = Self, Item = T> + Send + Sync + 'static;
    /// A shared view.
    type Slice<'a, T: Element>: Slice<Executor = Self, Item = T> + Copy + View;
    /// A mutable view.
    type SliceMut<'a, T: Element>: SliceMut<Executor = Self, Item = T> + View;

    /// Allocates `len` items with every bit zero.
    fn zeros<T: Element>(&mut self, len: usize) -> Result<Self::Vec<T>>;

    /// Copies host data into a new array.
    fn upload<T: Element>(&mut self, data: &[T]) -> Result<Self::Vec<T>>;

    /// Copies items to the host.
    fn download<T: Element>(
        &mut self,
        data: &(impl Slice<Executor = Self, Item = T> + ?Sized),
    ) -> Result<Vec<T>>;

    /// Copies host data to the start of `output`, and allocates no array.
    ///
    /// ```
    /// use thrustle::{Executor, Host, sort};
    ///
    /// let (mut executor, mut sorted) = (Host::new(), [0; 3]);
    /// let mut keys = executor.zeros(3)?;
    /// for frame in [[3, 1, 2], [6, 5, 4]] {
    ///     executor.upload_into(&frame, &mut keys)?;
    ///     sort(&mut executor, &mut keys)?;
    ///     executor.download_into(&keys, &mut sorted)?;
    /// }
    /// assert_eq!(sorted, [4, 5, 6]);
    /// # thrustle::Result::Ok(())
    /// ```
    ///
    /// # Errors
    /// If `output` is shorter than `data`, or inside [`Gpu::enqueue`](crate::Gpu::enqueue).
    fn upload_into<T: Element>(
        &mut self,
        data: &[T],
        output: &mut (impl SliceMut<Executor = Self, Item = T> + ?Sized),
    ) -> Result<()> {
        let data = Span::new(data.as_ptr(), data.len(), Home::Host);
        let output = room("output", output.erased_mut().current, data.len)?;
        Arguments::default().writes("output", output).check(self)?;
        // SAFETY: both are borrowed, `output` exclusively, and it is the executor's.
        unsafe { self.run_transfer(data, output) }
    }

    /// Copies items to the start of `output`, on the host, and allocates no array.
    ///
    /// # Errors
    /// As for [`upload_into`](Self::upload_into).
    fn download_into<T: Element>(
        &mut self,
        data: &(impl Slice<Executor = Self, Item = T> + ?Sized),
        output: &mut [T],
    ) -> Result<()> {
        let (data, output) =
            (data.erased(), Span::new(output.as_mut_ptr(), output.len(), Home::Host));
        let output = room("output", output, data.len)?;
        self.home().admit("data", data.home)?;
        // SAFETY: both are borrowed, `output` exclusively, and `data` is the executor's.
        unsafe { self.run_transfer(data, output) }
    }

    /// Copies one item to the host.
    ///
    /// # Errors
    /// If `index` is out of range, or inside [`Gpu::enqueue`](crate::Gpu::enqueue).
    fn download_item<T: Element>(
        &mut self,
        data: &(impl Slice<Executor = Self, Item = T> + ?Sized),
        index: usize,
    ) -> Result<T> {
        let (len, mut item) = (data.len(), [T::zeroed()]);
        if index >= len {
            return Err(Error::invalid("index", format!("it is {index}; pass one in 0..{len}")));
        }
        self.download_into(&data.slice(index..=index), &mut item).map(|()| item[0])
    }

    /// Copies items of this executor's into a new array.
    ///
    /// # Errors
    /// If there is no room for it, or inside [`Gpu::enqueue`](crate::Gpu::enqueue).
    fn duplicate<T: Element>(
        &mut self,
        data: &(impl Slice<Executor = Self, Item = T> + ?Sized),
    ) -> Result<Self::Vec<T>>;

    /// Keeps the first `len` items of `array`, or all if it has fewer. As with a `Vec`, nothing is
    /// copied, and the memory is freed only when the array is dropped.
    ///
    /// ```
    /// use thrustle::{Executor, Result, sort};
    ///
    /// fn two_least<E: Executor>(executor: &mut E, keys: &E::Vec<u32>) -> Result<E::Vec<u32>> {
    ///     let mut least = executor.duplicate(keys)?;
    ///     sort(executor, &mut least)?;
    ///     executor.truncate(&mut least, 2);
    ///     Ok(least)
    /// }
    ///
    /// assert_eq!(two_least(&mut thrustle::Host::new(), &vec![7, 3, 5])?, [3, 5]);
    /// # Result::Ok(())
    /// ```
    fn truncate<T: Element>(&self, array: &mut Self::Vec<T>, len: usize);

    /// Installs `scratch` for later calls, and returns the previous one.
    fn replace_scratch(&mut self, scratch: Scratch<Self>) -> Scratch<Self>;
}
