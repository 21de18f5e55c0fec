//! Questions about tokens and types.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{DeriveInput, Expr, GenericArgument, PathArguments, PathSegment, Type};

/// A span that errors show at `span`, and that lints treat as generated code.
pub fn generated(span: Span) -> Span {
    Span::call_site().located_at(span)
}

pub fn mentions(tokens: TokenStream, wanted: &dyn Fn(&Ident) -> bool) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => wanted(&ident),
        TokenTree::Group(group) => mentions(group.stream(), wanted),
        _ => false,
    })
}

pub fn replace_self(tokens: TokenStream, input: &DeriveInput) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(ident) if ident == "Self" => {
            let mut name = input.ident.clone();
            name.set_span(name.span().located_at(ident.span()));
            let (_, arguments, _) = input.generics.split_for_impl();
            let arguments = arguments.as_turbofish();
            quote!(#name #arguments)
        }
        TokenTree::Group(group) => {
            let mut replaced = Group::new(group.delimiter(), replace_self(group.stream(), input));
            replaced.set_span(group.span());
            replaced.into_token_stream()
        }
        other => other.into(),
    };
    tokens.into_iter().map(replace).collect()
}

/// What `macro_rules!` passes on arrives in invisible groups.
pub fn bare_type(mut ty: &Type) -> &Type {
    loop {
        ty = match ty {
            Type::Group(group) => &group.elem,
            Type::Paren(paren) => &paren.elem,
            _ => return ty,
        };
    }
}

pub fn bare_expr(mut expr: &Expr) -> &Expr {
    loop {
        expr = match expr {
            Expr::Group(group) => &group.expr,
            Expr::Paren(paren) => &paren.expr,
            _ => return expr,
        };
    }
}

pub fn last_segment(ty: &Type) -> Option<&PathSegment> {
    let Type::Path(path) = bare_type(ty) else { return None };
    path.path.segments.last()
}

pub fn is_named(ty: &Type, name: &str) -> bool {
    last_segment(ty).is_some_and(|segment| segment.ident == name)
}

/// The `T` of a type that is written `Option<T>`.
pub fn option_of(ty: &Type) -> Option<&Type> {
    argument_of(ty, "Option")
}

fn argument_of<'a>(ty: &'a Type, name: &str) -> Option<&'a Type> {
    let segment = last_segment(ty).filter(|segment| segment.ident == name)?;
    let PathArguments::AngleBracketed(arguments) = &segment.arguments else { return None };
    match arguments.args.first()? {
        GenericArgument::Type(inner) => Some(inner),
        _ => None,
    }
}

/// Whether it is plainly a primitive, a `String`, or a `Vec` of one.
pub fn is_standard(ty: &Type) -> bool {
    const PLAIN: &str = "String bool char f32 f64 i8 i16 i32 i64 u8 u16 u32 u64 usize";
    let name = last_segment(argument_of(ty, "Vec").unwrap_or(ty)).map(|it| it.ident.to_string());
    name.is_some_and(|name| PLAIN.split(' ').any(|plain| plain == name))
}

/// A type as a person would write it.
pub fn spell(ty: &Type) -> String {
    let spaced = ty.to_token_stream().to_string();
    [(" <", "<"), ("< ", "<"), (" >", ">"), (" ,", ","), (" ::", "::"), (":: ", "::"), ("& ", "&")]
        .iter()
        .fold(spaced, |text, (from, to)| text.replace(from, to))
}
