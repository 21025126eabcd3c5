//! The types that a `device_fn!` can take and return.

use super::Element;
use std::mem::offset_of;

/// An [`Element`], a `bool`, or a tuple of up to 12 values. Zero bits are always a value.
///
/// `Marker` only tells the three kinds apart, and is always inferred. Code that is generic over
/// values passes it on, as in `fn repeat<T: Value<M>, M>(value: T)`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not plain data, a `bool` or a tuple of those",
    label = "not a value",
    note = "derive `bytemuck::AnyBitPattern` for a struct, and `bytemuck::Pod` for one in an array",
    note = "in a struct or an array, hold a `bool` or an enum as an integer",
    note = "a type parameter needs the bound `thrustle::Element`"
)]
#[expect(private_bounds, reason = "it seals the trait, and hides its own methods")]
pub trait Value<Marker>: Copy + Send + Sync + 'static + HasBools<Marker> {}

/// Seals [`Value`], and locates its `bool`s, which are the only bytes with invalid bit patterns.
pub(crate) trait HasBools<Marker> {
    /// Adds the offset of each `bool`, for a value that starts at `start`.
    fn push_bool_offsets(start: usize, offsets: &mut Vec<usize>);
}

/// The marker of an [`Element`].
pub enum IsElement {}

/// The marker of `bool`.
pub enum IsBool {}

#[diagnostic::do_not_recommend]
impl<T: Element> Value<IsElement> for T {}
#[diagnostic::do_not_recommend]
impl<T: Element> HasBools<IsElement> for T {
    fn push_bool_offsets(_: usize, _: &mut Vec<usize>) {}
}

#[diagnostic::do_not_recommend]
impl Value<IsBool> for bool {}
impl HasBools<IsBool> for bool {
    fn push_bool_offsets(start: usize, offsets: &mut Vec<usize>) {
        offsets.push(start);
    }
}

/// Implements the traits for each length of tuple, moving one item at a time into the brackets.
macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($done:tt)*] $next:tt $($rest:tt)*) => {
        tuples!($($done)* $next);
        tuples!([$($done)* $next] $($rest)*);
    };
    ($(($item:ident $marker:ident $position:tt))+) => {
        #[diagnostic::do_not_recommend]
        impl<$($item: Value<$marker>, $marker),+> Value<($($marker,)+)> for ($($item,)+) {}
        impl<$($item: Value<$marker>, $marker),+> HasBools<($($marker,)+)> for ($($item,)+) {
            fn push_bool_offsets(start: usize, offsets: &mut Vec<usize>) {
                $($item::push_bool_offsets(start + offset_of!(Self, $position), offsets);)+
            }
        }
    };
}
tuples! {
    [] (T0 M0 0) (T1 M1 1) (T2 M2 2) (T3 M3 3) (T4 M4 4) (T5 M5 5) (T6 M6 6) (T7 M7 7) (T8 M8 8)
    (T9 M9 9) (T10 M10 10) (T11 M11 11)
}

/// The value with every bit zero.
#[inline(always)]
pub fn zeroed<T: Value<Marker>, Marker>() -> T {
    // SAFETY: zero bits are a valid `Element` and a valid `bool`, and so a valid tuple of those.
    unsafe { std::mem::zeroed() }
}
