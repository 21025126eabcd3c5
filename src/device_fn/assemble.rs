//! Pairs a closure with its steps, which are checked against the closure's own signature.

use super::table::ErasedTable;
use super::{DeviceFn, ForEachFn};
use crate::base::Value;
use crate::program::{Draft, Program, Routine, Signature, Table, Type};
use std::alloc::Layout;

/// A closure from references to the values in the tuple `Parameters`, to a value. It cannot be
/// named outside the crate, so only the closure's own type says what a program may read.
pub trait HasSignature<Parameters, Markers> {
    fn signature() -> Signature;
}

pub fn assemble<Parameters, Markers, F: HasSignature<Parameters, Markers>>(
    closure: F,
    draft: Draft,
) -> DeviceFn<F> {
    DeviceFn { closure, program: program(F::signature(), draft, &[], false) }
}

pub fn routine<Parameters, Markers, F: HasSignature<Parameters, Markers>>(
    _closure: F,
    draft: Draft,
) -> Routine {
    Routine::new(F::signature(), draft)
}

fn signature<R: Value<M>, M>(parameters: &'static [Layout]) -> Signature {
    let mut result_bools = Vec::new();
    R::push_bool_offsets(0, &mut result_bools);
    Signature {
        parameters,
        result: Type::of::<R>(),
        result_layout: Layout::new::<R>(),
        result_bools,
    }
}

/// Unless it `may_write`, the checker refuses any step that writes a table.
fn program(
    signature: Signature,
    draft: Draft,
    tables: &[ErasedTable],
    may_write: bool,
) -> crate::Result<Program> {
    let shape = |it: &ErasedTable| Table { item: it.span.item, is_mut: it.is_mut && may_write };
    let draft = Draft { tables: tables.iter().map(shape).collect(), ..draft };
    Program::new(signature, draft, tables.iter().map(|table| table.span).collect())
}

/// As `assemble_borrowing1`, for a closure with `mut` tables.
pub fn assemble_writing<'a, F: Fn(&T) + Copy + Send + Sync, T: Value<M>, M>(
    closure: F,
    draft: Draft,
    tables: &[ErasedTable<'a>],
) -> ForEachFn<impl Fn(&T) + Copy + Send + Sync + use<'a, F, T, M>> {
    let signature = signature::<(), _>(const { &[Layout::new::<T>()] });
    ForEachFn(DeviceFn { closure, program: program(signature, draft, tables, true) })
}

macro_rules! arities {
    ($($borrowing:ident($($parameter:ident $marker:ident),*))*) => {$(
        impl<F, R: Value<M>, M, $($parameter: Value<$marker>, $marker),*>
            HasSignature<($($parameter,)*), (M, $($marker),*)> for F
        where
            F: Fn($(&$parameter),*) -> R,
        {
            fn signature() -> Signature {
                signature::<R, M>(const { &[$(Layout::new::<$parameter>()),*] })
            }
        }

        /// Returns an opaque type that captures `'a`, so the result borrows the tables even if the
        /// closure itself does not.
        pub fn $borrowing<'a, F, R: Value<M>, M, $($parameter: Value<$marker>, $marker),*>(
            closure: F,
            draft: Draft,
            tables: &[ErasedTable<'a>],
        ) -> DeviceFn<impl Fn($(&$parameter),*) -> R + Copy + Send + Sync + use<'a, F, R, M, $($parameter, $marker),*>>
        where
            F: Fn($(&$parameter),*) -> R + Copy + Send + Sync,
        {
            let signature = <F as HasSignature<($($parameter,)*), (M, $($marker),*)>>::signature();
            DeviceFn { closure, program: program(signature, draft, tables, false) }
        }
    )*};
}
arities! {
    assemble_borrowing0()
    assemble_borrowing1(P0 M0)
    assemble_borrowing2(P0 M0, P1 M1)
    assemble_borrowing3(P0 M0, P1 M1, P2 M2)
    assemble_borrowing4(P0 M0, P1 M1, P2 M2, P3 M3)
    assemble_borrowing5(P0 M0, P1 M1, P2 M2, P3 M3, P4 M4)
    assemble_borrowing6(P0 M0, P1 M1, P2 M2, P3 M3, P4 M4, P5 M5)
    assemble_borrowing7(P0 M0, P1 M1, P2 M2, P3 M3, P4 M4, P5 M5, P6 M6)
    assemble_borrowing8(P0 M0, P1 M1, P2 M2, P3 M3, P4 M4, P5 M5, P6 M6, P7 M7)
}
