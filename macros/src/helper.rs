//! Expands `#[device]`.
//!
//! The function gets a hidden type of the same name, which `use` imports along with it. Through
//! that type, a caller reaches the function's steps.

use crate::emit::{self, Emitted};
use crate::lower::{self, Kind, Source, unwrapped_type};
use crate::runtime::{self, generated, variable};
use crate::step::{Step, Table};
use crate::{limits, nans};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprBlock, FnArg, ItemFn, Pat, PatType, Path, Result, ReturnType};
use syn::{Signature, Token, Type, TypeReference, parse_quote};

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
    passing: Passing,
}

/// Each `PatType` is the parameter as the host's closure takes it, by reference.
enum Passing {
    Value(PatType),
    Reference(PatType),
    Variable(PatType),
    Table(Table),
}

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    limits::check_tokens(&item)?;
    let Options { root, is_built_in } = syn::parse2(options)?;
    let ItemFn { attrs, vis, sig, block } = syn::parse2(item)?;
    let parameters = sig.inputs.iter().enumerate().map(parameter).collect::<Result<Vec<_>>>()?;
    let result = &result_type(&sig, parameters.iter().any(Parameter::is_written))?;
    let (mut patterns, mut tables) = (Vec::new(), Vec::new());
    for parameter in &parameters {
        match &parameter.passing {
            Passing::Value(typed) | Passing::Reference(typed) | Passing::Variable(typed) => {
                patterns.push(typed.clone());
            }
            Passing::Table(table) => tables.push(table.clone()),
        }
    }
    let body = &Expr::Block(ExprBlock { attrs: Vec::new(), label: None, block: *block });
    let Signature { fn_token, ident: name, output, .. } = &sig;
    let (kind, returns_nothing) = (Kind::Helper(name), matches!(output, ReturnType::Default));
    let source = Source { kind, tables: &tables, parameters: &patterns, returns_nothing, body };
    let mut function = lower::function(&source)?;
    let mut revealed = nans::revealed(&function);
    if is_built_in {
        function.steps.retain(|step| !matches!(step, Step::Require(_)));
        revealed.fill(false);
    }
    let optional = quote!(-> ::core::option::Option<#result>);
    let Emitted { setup, host, device } = emit::function(&function, revealed, optional.clone());

    let names: Vec<_> = parameters.iter().map(|parameter| &parameter.name).collect();
    let written = parameters.iter().map(|parameter| &parameter.written);
    let (elided, named) = (&quote!('_), &quote!('a));
    let values = Vec::from_iter(patterns.iter().map(referent));
    let passed = parameters.iter().map(|parameter| parameter.passed_type(named));
    let from_rust = parameters.iter().map(|parameter| parameter.passed_from_rust(&root));
    let taken = Vec::from_iter(parameters.iter().map(|parameter| parameter.taken_type(elided)));
    let arguments: Vec<_> =
        (0..names.len()).map(|n| variable("argument", n, name.span())).collect();
    let borrows = parameters.iter().map(|parameter| parameter.is_copied().then(|| quote!(&)));
    // The closure takes the tables last.
    let mut order = Vec::from_iter(0..parameters.len());
    order.sort_by_key(|&number| matches!(parameters[number].passing, Passing::Table(_)));
    let (closure_types, closure_arguments): (Vec<_>, Vec<_>) =
        order.iter().map(|&number| (&taken[number], &arguments[number])).unzip();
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
            #root::__device_fn::or_panic(#hidden::attempt(#(#from_rust),*))
        }

        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        #vis enum #hidden {}

        const _: () = {
            #import

            impl #hidden {
                #(#allowed)*
                #[inline(always)]
                fn parts() -> (impl Fn(#(#closure_types),*) #optional, impl FnOnce() -> __thrustle::Draft) {
                    #setup
                    (#[inline(always)] #host, move || #device)
                }

                #inline
                #own_inline
                fn attempt(#(#arguments: #taken),*) #optional {
                    (Self::parts().0)(#(#closure_arguments),*)
                }
            }

            impl __thrustle::Helper for #hidden {
                type Arguments<'a> = (#(#passed,)*);
                type Output = #result;
                const DEPTH: usize = __thrustle::depth_above(&[#(__thrustle::depth_of(#callees)),*]);

                #[inline(always)]
                fn call((#(#arguments,)*): Self::Arguments<'_>) #optional {
                    // A function that only a `device_fn!` calls is still in use.
                    let _ = #name;
                    Self::attempt(#(#borrows #arguments),*)
                }

                fn routine() -> &'static __thrustle::Routine {
                    // It takes no lock, which a `fork` could leave held for ever.
                    static ROUTINE: __thrustle::OnceBox<__thrustle::Routine> =
                        __thrustle::OnceBox::new();
                    ROUTINE.get_or_init(|| {
                        let signature = |#(_: &#values),*| -> #result { ::core::unreachable!() };
                        let draft = (Self::parts().1)();
                        __thrustle::routine::<(#(#values,)*), _, _>(signature, draft).into()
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

fn result_type(signature: &Signature, writes: bool) -> Result<Type> {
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
    let message = "a `#[device]` function must return a value, unless it has a `&mut` parameter";
    match &signature.output {
        ReturnType::Type(_, result) if matches!(unwrapped_type(result), Type::Reference(_)) => {
            Err(Error::new_spanned(result, "a `#[device]` function returns a copy: drop the `&`"))
        }
        ReturnType::Type(_, result) => Ok((**result).clone()),
        ReturnType::Default if writes => Ok(parse_quote!(())),
        ReturnType::Default => Err(Error::new(signature.ident.span(), message)),
    }
}

fn parameter((number, input): (usize, &FnArg)) -> Result<Parameter> {
    let FnArg::Typed(typed) = input else {
        let message = "a `#[device]` function cannot be a method: make it a free function";
        return Err(Error::new_spanned(input, message));
    };
    let own_name = if let Pat::Ident(pattern) = &*typed.pat { Some(&pattern.ident) } else { None };
    let taken_as = |ty| PatType { ty, ..typed.clone() };
    let passing = match unwrapped_type(&typed.ty) {
        Type::Reference(TypeReference { mutability, elem: value, .. }) => {
            match (unwrapped_type(value), mutability) {
                (Type::Slice(slice), _) => {
                    let unnamed = || Error::new_spanned(&typed.pat, "a table needs a plain name");
                    let (name, item) = (own_name.ok_or_else(unnamed)?.clone(), slice.elem.clone());
                    Passing::Table(Table { name, is_mut: mutability.is_some(), item: Some(item) })
                }
                (_, Some(_)) => Passing::Variable(taken_as(parse_quote!(&mut #value))),
                (_, None) => Passing::Reference(taken_as(parse_quote!(&#value))),
            }
        }
        value => Passing::Value(taken_as(parse_quote!(&#value))),
    };
    let mut name =
        own_name.cloned().unwrap_or_else(|| variable("argument", number, typed.pat.span()));
    name.set_span(generated(name.span()));
    Ok(Parameter { name, written: (*typed.ty).clone(), passing })
}

fn referent(typed: &PatType) -> &Type {
    let Type::Reference(reference) = &*typed.ty else { unreachable!("a closure takes references") };
    &reference.elem
}

impl Parameter {
    fn is_written(&self) -> bool {
        matches!(self.passing, Passing::Variable(_) | Passing::Table(Table { is_mut: true, .. }))
    }

    /// Whether a `device_fn!` passes a copy, as it does for a shared reference too.
    fn is_copied(&self) -> bool {
        matches!(self.passing, Passing::Value(_) | Passing::Reference(_))
    }

    /// Its type in `Helper::Arguments`.
    fn passed_type(&self, lifetime: &TokenStream) -> TokenStream {
        match &self.passing {
            Passing::Value(typed) | Passing::Reference(typed) => referent(typed).to_token_stream(),
            _ => self.taken_type(lifetime),
        }
    }

    /// Its type in the host's closure.
    fn taken_type(&self, lifetime: &TokenStream) -> TokenStream {
        match &self.passing {
            Passing::Value(typed) | Passing::Reference(typed) => typed.ty.to_token_stream(),
            Passing::Variable(typed) => {
                let value = referent(typed);
                quote!(&#lifetime mut #value)
            }
            Passing::Table(table) => emit::table_type(table, lifetime),
        }
    }

    /// What the function that plain Rust calls gives to the host's closure.
    fn passed_from_rust(&self, root: &Path) -> TokenStream {
        let name = &self.name;
        match self.passing {
            Passing::Value(_) => quote!(&#name),
            Passing::Table(Table { is_mut: true, .. }) => {
                quote!(#root::__device_fn::MutTable::new(#name))
            }
            _ => quote!(#name),
        }
    }
}
