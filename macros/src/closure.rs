//! Expands `device_fn!`.

use crate::emit::{self, Emitted};
use crate::lower::{self, Kind, Source, unwrapped, unwrapped_type};
use crate::runtime::{self, generated, variable};
use crate::step::Table;
use crate::{limits, nans};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::{Error, Expr, ExprClosure, Pat, PatType, Result, ReturnType, Token, Type};

/// The compiler decides for a longer one, which a sort or a fold calls in many places.
const MOST_INLINED_STEPS: usize = 40;

pub(crate) fn expand(root: &TokenTree, tokens: TokenStream) -> Result<TokenStream> {
    limits::check_tokens(&tokens)?;
    let (tables, expression) = parse.parse2(tokens)?;
    let Expr::Closure(closure) = unwrapped(&expression) else {
        let message = "`device_fn!` takes a closure, such as `|a: &u32, b: &u32| a < b`";
        return Err(Error::new_spanned(expression, message));
    };
    let ExprClosure { lifetimes, constness, movability, asyncness, body, output, .. } = closure;
    let qualifiers = quote!(#lifetimes #constness #movability #asyncness);
    if !qualifiers.is_empty() {
        return Err(Error::new_spanned(qualifiers, "`device_fn!` takes a plain closure"));
    }
    let parameters = closure.inputs.iter().map(parameter).collect::<Result<Vec<_>>>()?;
    let written = tables.iter().find(|table| table.is_mut);
    if let Some(table) =
        written.filter(|_| parameters.len() != 1 || matches!(output, ReturnType::Type(..)))
    {
        let message = "a function with a `mut` table goes only to `for_each`, so it takes one item \
                       and returns nothing. For a sort or any other call, drop this `mut`";
        return Err(Error::new(table.name.span(), message));
    }
    let (tables, parameters, returns_nothing) = (&tables[..], &parameters[..], written.is_some());
    let source = Source { kind: Kind::Closure, tables, parameters, returns_nothing, body };
    let function = lower::function(&source)?;
    let Emitted { setup, host, device } =
        emit::function(&function, nans::revealed(&function), output.to_token_stream());

    let here = Span::call_site();
    let assembly = if tables.is_empty() {
        let inferred = parameters.iter().map(|_| quote!(_));
        quote_spanned!(generated(here)=> assemble::<(#(#inferred,)*), _, _>(closure, draft))
    } else {
        let assemble = match returns_nothing {
            true => Ident::new("assemble_writing", generated(here)),
            false => variable("assemble_borrowing", parameters.len(), here),
        };
        let tables = (0..tables.len()).map(|number| variable("table", number, here));
        quote_spanned!(generated(here)=> #assemble(closure, draft, &[#(#tables.borrowed()),*]))
    };
    // As a call, it would pass its records through memory, and miss a loop's wider instructions.
    let inline = (function.operations() <= MOST_INLINED_STEPS).then(|| quote!(#[inline(always)]));
    let import = runtime::import(root);
    Ok(quote_spanned!(generated(here)=> {
        #import
        #setup
        let (closure,) = (#inline #host,);
        let draft = #device;
        __thrustle::#assembly
    }))
}

fn parse(input: ParseStream) -> Result<(Vec<Table>, Expr)> {
    let mut tables = Vec::<Table>::new();
    if input.peek(syn::token::Bracket) {
        let list;
        syn::bracketed!(list in input);
        for table in list.parse_terminated(table, Token![,])? {
            if tables.iter().any(|other| other.name == table.name && (other.is_mut || table.is_mut))
            {
                let message = "list this table once, as `mut`: such a table can be read too";
                return Err(Error::new(table.name.span(), message));
            }
            tables.push(table);
        }
    }
    let closure = input.parse()?;
    input.parse::<Option<Token![,]>>()?;
    Ok((tables, closure))
}

fn table(input: ParseStream) -> Result<Table> {
    let (is_mut, table) = (input.parse::<Option<Token![mut]>>()?.is_some(), input.parse()?);
    let name = match unwrapped(&table) {
        Expr::Path(path) => path.path.get_ident(),
        _ => None,
    };
    let message = "a table is listed as `name` or `mut name`, and is borrowed: bind anything else \
                   first, as in `let xs = &self.xs;`";
    let name = name.ok_or_else(|| Error::new_spanned(&table, message))?.clone();
    Ok(Table { name, is_mut, item: None })
}

fn parameter(input: &Pat) -> Result<PatType> {
    let Pat::Type(typed) = input else {
        let message = "`device_fn!` needs each parameter's type, as in `a: &Row`";
        return Err(Error::new_spanned(input, message));
    };
    if !matches!(unwrapped_type(&typed.ty), Type::Reference(to) if to.mutability.is_none()) {
        let message = "`device_fn!` takes shared references, as in `a: &Row`";
        return Err(Error::new_spanned(&typed.ty, message));
    }
    Ok(typed.clone())
}
