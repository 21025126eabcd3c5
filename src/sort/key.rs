//! Keys that a function computes.

use crate::base::{HasScalar, RadixKey, Result, Scalar, for_each_tuple};
use crate::device_fn::DeviceFn;
use crate::request::Function;
use std::marker::PhantomData;
use std::mem::offset_of;

/// What [`Sort::by_key`](crate::Sort::by_key) sorts by: a number, a `bool`, or a tuple of up to
/// eight such keys, the most significant first.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a number or a tuple of numbers, so it cannot be sorted by radix",
    note = "return the fields to sort by, as in `(row.city, row.price)`"
)]
#[expect(private_bounds, reason = "it seals the trait, and hides its own methods")]
pub trait SortKey: HasScalars {}

/// Seals [`SortKey`].
pub(crate) trait HasScalars {
    /// Adds each scalar with its offset, for a key that starts at `start`.
    fn push_scalars(start: usize, scalars: &mut Vec<(usize, Scalar)>);
}

impl<K: RadixKey> SortKey for K {}
impl<K: RadixKey> HasScalars for K {
    fn push_scalars(start: usize, scalars: &mut Vec<(usize, Scalar)>) {
        scalars.push((start, K::SCALAR));
    }
}

impl SortKey for bool {}
impl HasScalars for bool {
    fn push_scalars(start: usize, scalars: &mut Vec<(usize, Scalar)>) {
        scalars.push((start, u8::SCALAR));
    }
}

macro_rules! tuple_key {
    ($($key:ident $_value:ident $position:tt),+) => {
        impl<$($key: SortKey),+> SortKey for ($($key,)+) {}
        impl<$($key: HasScalars),+> HasScalars for ($($key,)+) {
            fn push_scalars(start: usize, scalars: &mut Vec<(usize, Scalar)>) {
                $($key::push_scalars(start + offset_of!(Self, $position), scalars);)+
            }
        }
    };
}
for_each_tuple!(tuple_key);

/// A key function with its types erased.
pub(super) trait ComputedKey: Send + Sync {
    fn function(&self) -> Result<Function<'_>>;

    /// The scalars of the function's result, with their offsets, the most significant first.
    fn scalars(&self) -> &[(usize, Scalar)];
}

pub(super) struct TypedKey<K, R, F> {
    function: DeviceFn<F>,
    scalars: Vec<(usize, Scalar)>,
    types: PhantomData<fn(&K) -> R>,
}

impl<K, R: SortKey, F> TypedKey<K, R, F> {
    pub(super) fn new(function: DeviceFn<F>) -> Self {
        let mut scalars = Vec::new();
        R::push_scalars(0, &mut scalars);
        Self { function, scalars, types: PhantomData }
    }
}

impl<K, R, F: Fn(&K) -> R + Send + Sync> ComputedKey for TypedKey<K, R, F> {
    fn function(&self) -> Result<Function<'_>> {
        self.function.unary()
    }

    fn scalars(&self) -> &[(usize, Scalar)] {
        &self.scalars
    }
}
