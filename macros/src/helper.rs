//! Expands `#[device]`.
//!
//! The function gets a hidden type of the same name, which `use` imports along with it. Through
//! that type, a caller reaches the function's steps.

use crate::emit::{self, Emitted};
use crate::lower::{self, Kind, Source, unwrapped_type};
use crate::runtime::{self, generated, variable};
use crate::step::Step;
use crate::{limits, nans};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprBlock, FnArg, ItemFn, Pat, PatType, Path, Result, ReturnType};
use syn::{Signature, Token, Type, parse_quote};

syn::custom_keyword!(__built_in);

struct Options {
    root: Path,
    /// Only for `thrustle`'s own helpers, such as `exp`. They end and are in range for any
    /// argument, so they test no requirement. Their callers make a NaN canonical.
    is_built_in: bool,
}

struct Parameter {
    /// What the function's own signature calls it.
    name: Ident,
    written: Type,
    /// The type without its `&`, if it has one.
    value: Type,
    is_reference: bool,
}

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    limits::check_tokens(&item)?;
    let Options { root, is_built_in } = syn::parse2(options)?;
    let ItemFn { attrs, vis, sig, block } = syn::parse2(item)?;
    let result = result_type(&sig)?;
    let (parameters, patterns): (Vec<_>, Vec<_>) =
        sig.inputs.iter().enumerate().map(parameter).collect::<Result<_>>()?;
    let body = &Expr::Block(ExprBlock { attrs: Vec::new(), label: None, block: *block });
    let Signature { fn_token, ident: name, output, .. } = &sig;
    let source = Source { kind: Kind::Helper(name), tables: &[], parameters: &patterns, body };
    let mut function = lower::function(&source)?;
    let mut revealed = nans::revealed(&function);
    if is_built_in {
        function.steps.retain(|step| !matches!(step, Step::Require(_)));
        revealed.fill(false);
    }
    let optional = quote!(-> ::core::option::Option<#result>);
    let Emitted { setup, host, device } = emit::function(&function, revealed, optional.clone());

    let names: Vec<_> = parameters.iter().map(|parameter| &parameter.name).collect();
    let values: Vec<_> = parameters.iter().map(|parameter| &parameter.value).collect();
    let written = parameters.iter().map(|parameter| &parameter.written);
    let borrows = parameters.iter().map(|parameter| (!parameter.is_reference).then(|| quote!(&)));
    let arguments: Vec<_> =
        (0..names.len()).map(|n| variable("argument", n, name.span())).collect();
    let callees = function.helpers.iter().map(runtime::callee);
    let has =
        |name: &'static str| attrs.iter().filter(move |attribute| attribute.path().is_ident(name));
    let (allowed, own_inline) = (has("allow"), has("inline").next());
    let inline = own_inline.is_none().then(|| quote!(#[inline]));
    let import = runtime::import(&root);
    // Not the name's own span, at which rustc would lint the type as the user's.
    let mut hidden = name.clone();
    hidden.set_span(Span::call_site().located_at(name.span()));

    Ok(quote_spanned!(generated(name.span())=>
        #(#attrs)*
        #inline
        #vis #fn_token #name(#(#names: #written),*) #output {
            #root::__device_fn::or_panic(#hidden::attempt(#(#borrows #names),*))
        }

        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        #vis enum #hidden {}

        const _: () = {
            #import

            impl #hidden {
                #(#allowed)*
                #[inline(always)]
                fn parts() -> (impl Fn(#(&#values),*) #optional, impl FnOnce() -> __thrustle::Draft) {
                    #setup
                    (#[inline(always)] #host, move || #device)
                }

                #inline
                #own_inline
                fn attempt(#(#arguments: &#values),*) #optional {
                    (Self::parts().0)(#(#arguments),*)
                }
            }

            impl __thrustle::Helper for #hidden {
                type Arguments = (#(#values,)*);
                type Output = #result;
                const DEPTH: usize = __thrustle::depth_above(&[#(__thrustle::depth_of(#callees)),*]);

                #[inline(always)]
                fn call((#(#arguments,)*): Self::Arguments) #optional {
                    // A function that only a `device_fn!` calls is still in use.
                    let _ = #name;
                    Self::attempt(#(&#arguments),*)
                }

                fn routine() -> &'static __thrustle::Routine {
                    // It takes no lock, which a `fork` could leave held for ever.
                    static ROUTINE: __thrustle::OnceBox<__thrustle::Routine> =
                        __thrustle::OnceBox::new();
                    ROUTINE.get_or_init(|| {
                        let signature = |#(_: &#values),*| #output { ::core::unreachable!() };
                        let draft = (Self::parts().1)();
                        __thrustle::routine::<Self::Arguments, _, _>(signature, draft).into()
                    })
                }
            }

            // Helpers that call each other in a circle make this constant depend on itself.
            let _helpers_must_not_be_recursive = <#hidden as __thrustle::Helper>::DEPTH;
        };
    ))
}

impl Parse for Options {
    fn parse(input: ParseStream) -> Result<Self> {
        if input.is_empty() {
            return Ok(Self { root: parse_quote!(::thrustle), is_built_in: false });
        }
        if !input.peek(Token![crate]) {
            return Err(input.error("the only option is `crate = path`, for where `thrustle` is"));
        }
        input.parse::<Token![crate]>()?;
        input.parse::<Token![=]>()?;
        let root = input.call(Path::parse_mod_style)?;
        input.parse::<Option<Token![,]>>()?;
        Ok(Self { root, is_built_in: input.parse::<Option<__built_in>>()?.is_some() })
    }
}

fn result_type(signature: &Signature) -> Result<&Type> {
    let Signature { constness, asyncness, unsafety, abi, generics, .. } = signature;
    let qualifiers = quote!(#constness #asyncness #unsafety #abi);
    if !qualifiers.is_empty() {
        return Err(Error::new_spanned(qualifiers, "a `#[device]` function is a plain `fn`"));
    }
    if !generics.params.is_empty() {
        let message = "a `#[device]` function cannot be generic: write one for each type, by hand \
                       or with `macro_rules!`";
        return Err(Error::new_spanned(generics, message));
    }
    let message = "a `#[device]` function has no side effects, so it must return a value";
    match &signature.output {
        ReturnType::Type(_, result) if matches!(unwrapped_type(result), Type::Reference(_)) => {
            Err(Error::new_spanned(result, "a `#[device]` function returns a copy: drop the `&`"))
        }
        ReturnType::Type(_, result) => Ok(result),
        ReturnType::Default => Err(Error::new(signature.ident.span(), message)),
    }
}

/// Also returns the parameter as a closure would take it, by reference.
fn parameter((number, input): (usize, &FnArg)) -> Result<(Parameter, PatType)> {
    let FnArg::Typed(typed) = input else {
        let message = "a `#[device]` function cannot be a method: make it a free function";
        return Err(Error::new_spanned(input, message));
    };
    let (value, is_reference) = match unwrapped_type(&typed.ty) {
        Type::Reference(reference) if reference.mutability.is_some() => {
            let message = "a `#[device]` function has no side effects: take a value, and return \
                           the new one";
            return Err(Error::new_spanned(reference, message));
        }
        Type::Reference(reference) => ((*reference.elem).clone(), true),
        other => (other.clone(), false),
    };
    if let Type::Slice(slice) = unwrapped_type(&value) {
        let message = "a `#[device]` function takes no slice or table: pass an array, or an item";
        return Err(Error::new_spanned(slice, message));
    }
    let mut name = variable("argument", number, typed.pat.span());
    if let Pat::Ident(pattern) = &*typed.pat {
        name = pattern.ident.clone();
        name.set_span(generated(pattern.ident.span()));
    }
    let referent = value.to_token_stream();
    let by_reference = PatType { ty: parse_quote!(&#referent), ..typed.clone() };
    Ok((Parameter { name, written: (*typed.ty).clone(), value, is_reference }, by_reference))
}
