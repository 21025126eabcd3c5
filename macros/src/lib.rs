//! The procedural macros behind `thrustle::device_fn!` and `#[thrustle::device]`. Use them from
//! there.
//!
//! A function is lowered to a flat list of steps on numbered values. Each step is emitted twice: as
//! a statement of the host closure, where rustc infers and checks its types, and as data, from
//! which `thrustle` prints CUDA.

mod closure;
mod emit;
mod helper;
mod limits;
mod lower;
mod nans;
mod operators;
mod runtime;
mod step;

use proc_macro2::TokenStream;
use syn::Error;

/// Takes the path of `thrustle` as one token, then the tables and the closure.
#[doc(hidden)]
#[proc_macro]
pub fn expand_device_fn(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let mut tokens = TokenStream::from(input).into_iter();
    let root = tokens.next().expect("`device_fn!` passes `$crate` first");
    closure::expand(&root, tokens.collect()).unwrap_or_else(Error::into_compile_error).into()
}

/// Where `thrustle` has another name, write `#[device(crate = other_name)]`.
#[proc_macro_attribute]
pub fn device(
    options: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    let item = TokenStream::from(item);
    // A refused function is kept, so that its callers on the CPU raise no further errors.
    let keep = |error: Error| TokenStream::from_iter([error.into_compile_error(), item.clone()]);
    helper::expand(options.into(), item.clone()).unwrap_or_else(keep).into()
}
