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

use crate::base::{Element, Home, Result, Span};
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

    /// Installs `scratch` for later calls, and returns the previous one.
    fn replace_scratch(&mut self, scratch: Scratch<Self>) -> Scratch<Self>;
}
