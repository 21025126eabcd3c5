//! The types that a closure takes and returns, as run-time data.

use super::primitive::Primitive;
use crate::base::program::Type;
use std::alloc::Layout;

/// A closure of references to the types in the tuple `Parameters`. It cannot be named outside the
/// crate, so only the closure's own type says what a program may read.
pub trait Signature<Parameters> {
    const PARAMETERS: &[Layout];
    const RESULT: Type;
}

macro_rules! signatures {
    ($(($($parameter:ident)*))*) => {$(
        impl<Closure, Output: Primitive, $($parameter),*> Signature<($($parameter,)*)> for Closure
        where
            Closure: Fn($(&$parameter),*) -> Output,
        {
            const PARAMETERS: &[Layout] = &[$(Layout::new::<$parameter>()),*];
            const RESULT: Type = Output::TYPE;
        }
    )*};
}
signatures! {
    () (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F) (A B C D E F G) (A B C D E F G H)
}
