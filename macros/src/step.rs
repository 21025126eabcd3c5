//! A function as a flat list of steps.

use crate::operators::Operator;
use crate::runtime::{generated, variable};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::{Expr, LitInt, Member, Path, Type};

/// A value of any type: its number, in order of definition, and where the user wrote it.
#[derive(Clone, Copy)]
pub(crate) struct Local {
    pub(crate) number: usize,
    pub(crate) span: Span,
}

/// A parameter, a table or a local, or a part of one.
#[derive(Clone)]
pub(crate) struct Place {
    pub(crate) root: Root,
    pub(crate) path: Vec<Projection>,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Root {
    Parameter(usize),
    Table {
        number: usize,
        is_mut: bool,
    },
    Local(usize),
    /// A local that was declared `mut`.
    Mutable(usize),
    /// A local that refers to a variable of the caller's.
    Borrowed(usize),
}

#[derive(Clone)]
pub(crate) enum Projection {
    Field(Member),
    LiteralIndex(LitInt),
    Index { index: Local, is_captured: bool },
}

pub(crate) enum Definition {
    /// An expression that is the same at every evaluation.
    Literal(TokenStream),
    /// A variable of the prologue, or a part of one.
    Capture(TokenStream),
    Load(Place),
    /// Of an array or a table.
    Len(Place),
    Apply(Operator, Vec<Local>),
    Cast(Local, Box<Type>),
    /// To the type that is written, or else inferred.
    Convert(Conversion, Local, Option<Box<Type>>),
    Build(Aggregate, Vec<(Projection, Local)>),
    Repeat(Local, Box<Expr>),
    /// Of the helper with this number.
    Call(usize, Vec<Argument>),
    /// A method of std's atomics, on a part of a `mut` table.
    Atomic {
        method: Ident,
        part: Place,
        operands: Vec<Local>,
        ordering: Ident,
    },
    /// What the `&mut` parameter with this number refers to.
    Borrowed(usize),
    /// The only kind of value that is stored to: a `let mut`, or the result of a branch.
    Variable(Local),
}

pub(crate) enum Argument {
    Value(Local),
    /// A whole variable, which the helper may assign to.
    Variable(Place),
    Table(usize, Span),
}

#[derive(Clone)]
pub(crate) struct Table {
    pub(crate) name: Ident,
    pub(crate) is_mut: bool,
    /// Only a helper writes it out.
    pub(crate) item: Option<Box<Type>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Conversion {
    From,
    FromBits,
    ToBits,
    FromF32,
    ToF32,
}

pub(crate) enum Aggregate {
    Tuple,
    Array,
    Struct { name: TokenStream, base: Option<Local> },
}

#[derive(Clone, Copy)]
pub(crate) struct Range {
    pub(crate) start: Local,
    pub(crate) end: Local,
    pub(crate) is_inclusive: bool,
    pub(crate) is_reversed: bool,
}

/// What must hold for the function to go on. Otherwise it records a failure, and returns.
pub(crate) enum Requirement {
    /// The index is within the array or the table.
    InRange { array: Place, index: Local, is_captured: bool },
    /// The divisor is a float, or is not zero.
    Divisor(Local),
    /// The integer is at least 1.
    Logarithm(Local),
    /// The flag is false. The prologue sets it if it divided by zero to make a capture.
    CapturedQuotient(Local),
    /// The condition of the assertion with this number.
    Assertion(Local, usize),
    /// No item has failed yet. A loop might never end on the zero bits that one yields.
    NoEarlierFailure,
}

pub(crate) enum Step {
    Define(Local, Definition),
    Store(Place, Local),
    If(Local),
    Else,
    /// Each loop has its depth among loops, by which `Break` and `Continue` name it.
    Loop(usize),
    For(usize, Local, Range),
    End,
    Break(usize),
    Continue(usize),
    Return(Local),
    Require(Requirement),
    /// A statement that rustc checks and nothing runs.
    Check(TokenStream),
}

pub(crate) struct Function {
    /// The name of a helper. A closure has none.
    pub(crate) name: Option<Ident>,
    /// Each is a reference.
    pub(crate) parameters: Vec<Type>,
    pub(crate) tables: Vec<Table>,
    pub(crate) helpers: Vec<Path>,
    /// Statements that evaluate, once, whatever uses no parameter.
    pub(crate) prologue: TokenStream,
    pub(crate) steps: Vec<Step>,
    pub(crate) locals: usize,
    /// What each assertion says if it fails.
    pub(crate) assertions: Vec<TokenStream>,
}

impl Function {
    /// The steps that compute something, without the requirements.
    pub(crate) fn operations(&self) -> usize {
        self.steps.iter().filter(|step| !matches!(step, Step::Require(_))).count()
    }
}

impl Argument {
    /// The number of the variable that it lends.
    pub(crate) fn variable(&self) -> Option<usize> {
        if let Self::Variable(variable) = self { variable.whole_local() } else { None }
    }
}

impl Root {
    pub(crate) fn local(self) -> Option<usize> {
        match self {
            Self::Local(number) | Self::Mutable(number) | Self::Borrowed(number) => Some(number),
            Self::Parameter(_) | Self::Table { .. } => None,
        }
    }

    pub(crate) fn is_writable(self) -> bool {
        matches!(self, Self::Mutable(_) | Self::Borrowed(_) | Self::Table { is_mut: true, .. })
    }
}

impl Place {
    pub(crate) fn new(root: Root, span: Span) -> Self {
        Self { root, path: Vec::new(), span }
    }

    pub(crate) fn is_whole_table(&self) -> bool {
        matches!(self.root, Root::Table { .. }) && self.path.is_empty()
    }

    /// An expression for the host's `Part`, if this is in an item of a `mut` table. No reference into
    /// such a table is formed: the path is applied to a sample, to learn its offset.
    pub(crate) fn shared_part(&self) -> Option<TokenStream> {
        let Root::Table { number, is_mut: true } = self.root else { return None };
        let (_, index, _) = self.indices().next()?;
        let mut in_sample = Self { root: Root::Table { number, is_mut: false }, ..self.clone() };
        in_sample.path[0] = Projection::array_item(0, self.span);
        let items = variable("items", number, self.span);
        Some(
            quote_spanned!(generated(self.span)=> #items.part(#index, |#items| &raw const #in_sample)),
        )
    }

    /// The number of the local that this is the whole of.
    pub(crate) fn whole_local(&self) -> Option<usize> {
        self.root.local().filter(|_| self.path.is_empty())
    }

    /// The place after the first `length` projections, with each index written by `write_index`.
    pub(crate) fn prefix(
        &self,
        length: usize,
        write_index: fn(&Local) -> TokenStream,
    ) -> TokenStream {
        let at = generated(self.span);
        let referent = |prefix, number| {
            let reference = variable(prefix, number, self.span);
            quote_spanned!(at=> (*#reference))
        };
        let root = match self.root {
            Root::Parameter(number) => referent("parameter", number),
            Root::Table { number, .. } => referent("items", number),
            Root::Borrowed(number) => referent("value", number),
            Root::Local(number) | Root::Mutable(number) => {
                Local { number, span: self.span }.into_token_stream()
            }
        };
        let path = self.path[..length].iter().map(|projection| match projection {
            Projection::Field(member) => quote_spanned!(at=> .#member),
            Projection::LiteralIndex(literal) => quote_spanned!(at=> [#literal]),
            Projection::Index { index, .. } => {
                let index = write_index(index);
                quote_spanned!(at=> [#index])
            }
        });
        quote_spanned!(at=> #root #(#path)*)
    }

    /// Each index that is no literal, after the number of projections before it.
    pub(crate) fn indices(&self) -> impl Iterator<Item = (usize, Local, bool)> {
        self.path.iter().enumerate().filter_map(|(length, projection)| match *projection {
            Projection::Index { index, is_captured } => Some((length, index, is_captured)),
            _ => None,
        })
    }
}

impl Projection {
    pub(crate) fn tuple_field(position: usize, span: Span) -> Self {
        Self::Field(Member::Unnamed(syn::Index { index: position as u32, span }))
    }

    pub(crate) fn array_item(position: usize, span: Span) -> Self {
        Self::LiteralIndex(LitInt::new(&position.to_string(), span))
    }
}

impl From<Local> for Place {
    fn from(local: Local) -> Self {
        Self::new(Root::Local(local.number), local.span)
    }
}

impl ToTokens for Local {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        variable("value", self.number, self.span).to_tokens(tokens);
    }
}

impl ToTokens for Place {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self.shared_part() {
            Some(part) => quote_spanned!(generated(self.span)=> #part.read()),
            None => self.prefix(self.path.len(), ToTokens::to_token_stream),
        });
    }
}
