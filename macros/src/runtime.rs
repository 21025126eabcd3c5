//! How generated code names its own variables, and the hidden items of `thrustle`.

use crate::operators::Operator;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Path;
use syn::spanned::Spanned;

/// Points at the user's code, but shares no names with it and raises no lints in it.
pub(crate) fn generated(span: Span) -> Span {
    Span::mixed_site().located_at(span)
}

pub(crate) fn variable(prefix: &str, number: usize, span: Span) -> Ident {
    Ident::new(&format!("{prefix}{number}"), generated(span))
}

/// Items are reached through an alias, because rustc reports an error in a path that starts with
/// `$crate` at the whole macro call.
pub(crate) fn import(root: &impl ToTokens) -> TokenStream {
    quote!(use #root::__device_fn as __thrustle;)
}

/// The path of an item, placed so that rustc reports errors at `span`.
pub(crate) fn item(name: &str, span: Span) -> TokenStream {
    let name = Ident::new(name, generated(span));
    quote_spanned!(generated(span)=> __thrustle::#name)
}

pub(crate) fn call(operator: Operator, operands: &[impl ToTokens], span: Span) -> TokenStream {
    let (class, method) =
        (item(operator.class, span), Ident::new(operator.method, generated(span)));
    quote_spanned!(generated(span)=> #class::#method(#(#operands),*))
}

pub(crate) fn canonical(value: &impl ToTokens, span: Span) -> TokenStream {
    let primitive = item("Primitive", span);
    quote_spanned!(generated(span)=> #primitive::canonical(#value))
}

/// The value that `value` is, or refers to.
pub(crate) fn operand(value: &TokenStream, span: Span) -> TokenStream {
    let operand = item("Operand", span);
    quote_spanned!(generated(span)=> #operand::get(#value))
}

/// The helper at `path`. A function that is no helper has no type of the same name to shadow the
/// outer one, about which rustc then gives our advice. A variable, such as a `DeviceFn`, gets that
/// advice too: without a stand-in function of its name, rustc would stop at the failed import.
pub(crate) fn callee(path: &Path) -> TokenStream {
    let span = path.segments.last().span();
    let stand_in =
        path.get_ident().map(|name| quote!(#[allow(unused, non_snake_case)] fn #name() {}));
    quote_spanned!(generated(span)=> ({
        use __thrustle::PlainFunction as __Callee;
        #stand_in
        {
            use #path as __Callee;
            __thrustle::callee::<__Callee>()
        }
    }))
}
