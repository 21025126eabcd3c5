//! [`Shape`]: the arrays of a sort, without their memory.

use crate::base::{Buffer, Element, Error, Index, Result, Scalar, Span};
use crate::executor::Buffers;
use smallvec::SmallVec;
use std::alloc::Layout;

/// The largest tuple that implements `Values`.
const MAX_VALUES: usize = 8;

/// The length and the arrays of a sort, for [`Sort::plan`](crate::Sort::plan).
///
/// ```
/// use thrustle::{Host, Shape, Sort};
///
/// let shape = Shape::keys(1 << 20).values::<[f32; 3]>().double_buffered();
/// println!("{}", Sort::<f32>::ascending().plan(&Host::new(), shape)?);
/// # thrustle::Result::Ok(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Shape {
    pub(super) len: usize,
    values: SmallVec<[Layout; MAX_VALUES]>,
    pub(super) indices: Option<Scalar>,
    double_buffered: bool,
}

impl Shape {
    /// `len` keys, in a plain slice.
    pub fn keys(len: usize) -> Self {
        Self { len, values: SmallVec::new(), indices: None, double_buffered: false }
    }

    /// Adds an array of values. For a tuple, call it once for each slice, in order.
    pub fn values<V: Element>(mut self) -> Self {
        self.values.push(Layout::new::<V>());
        self
    }

    /// Adds an array of values like each of `arrays`.
    pub(crate) fn erased_values(mut self, arrays: &[Span]) -> Self {
        self.values.extend(arrays.iter().map(|array| array.item));
        self
    }

    /// Plans for [`Sort::indices`](crate::Sort::indices), which takes no values.
    pub fn indices<I: Index>(self) -> Self {
        Self { indices: Some(I::SCALAR), ..self }
    }

    /// The keys and all values are in [`DoubleBuffer`](crate::DoubleBuffer)s. Where only some
    /// are, plan without this.
    pub fn double_buffered(self) -> Self {
        Self { double_buffered: true, ..self }
    }

    pub(super) fn buffers(&self, key: Layout) -> Result<Buffers> {
        let remedy = "sort `indices` and `gather` each array";
        Error::check_limit("the number of value arrays", self.values.len(), MAX_VALUES, remedy)?;
        if self.indices.is_some() && !self.values.is_empty() {
            return Err(Error::invalid("shape", "it has both values and indices; plan each apart"));
        }
        let layouts = std::iter::once(&key).chain(&self.values);
        layouts.map(|&item| self.buffer(item)).collect()
    }

    fn buffer(&self, item: Layout) -> Result<Buffer> {
        // No array is larger than a Rust allocation may be.
        let limit = isize::MAX as usize / item.size().max(1);
        Error::check_limit("len", self.len, limit, "plan for an array that can exist")?;
        let current = Span::unplaced(self.len, item);
        Ok(Buffer { current, alternate: self.double_buffered.then_some(current) })
    }
}
