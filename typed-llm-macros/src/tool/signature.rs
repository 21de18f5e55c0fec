//! A function's signature, read as a tool.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{
    Attribute, FnArg, GenericParam, Ident, LitStr, Pat, PatType, ReceiverKind, ReturnType, Safety,
    Signature, Type,
};

use super::options::Options;
use crate::output::attrs::Attrs;
use crate::output::errors::Errors;
use crate::output::keys::Place;
use crate::output::syntax::{bare_type, is_named, mentions, option_of};

pub struct Tool {
    pub name: String,
    pub description: TokenStream,
    pub ident: Ident,
    pub is_async: bool,
    pub receiver: Receiver,
    pub parameters: Vec<Parameter>,
    pub output: ReturnType,
    pub cfgs: Vec<Attribute>,
    /// Whether the signature is free of errors, so that a call to it can be emitted.
    pub is_sound: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Receiver {
    None,
    Shared,
    Exclusive,
}

pub struct Parameter {
    /// Doc comments and constraints, which move to the field.
    pub attrs: Vec<Attribute>,
    pub ident: Ident,
    /// The field's type, which owns what the parameter borrows.
    pub owned: TokenStream,
    pub passing: Passing,
}

#[derive(Clone, Copy)]
pub enum Passing {
    Move,
    Borrow,
    /// `Option<&T>`
    BorrowInside,
    /// `Option<&str>` or `Option<&[T]>`
    DerefInside,
}

impl Tool {
    /// Takes off the parameters the attributes that Rust does not allow there.
    pub fn take(
        sig: &mut Signature,
        attrs: &[Attribute],
        options: &Options,
        errors: &mut Errors,
    ) -> Self {
        let errors_before = errors.count();
        if let Safety::Unsafe(token) = &sig.safety {
            errors.at(token, "a tool cannot be `unsafe`: a model chooses its arguments");
        }
        for generic in
            sig.generics.params.iter().filter(|p| !matches!(p, GenericParam::Lifetime(_)))
        {
            errors.at(
                generic,
                "a tool cannot be generic: its schema needs one type for each parameter",
            );
        }
        let parameters = sig.inputs.iter_mut().filter_map(|input| match input {
            FnArg::Typed(typed) => Parameter::take(typed, errors),
            FnArg::Receiver(_) => None,
        });
        let parameters = parameters.collect();
        Self {
            is_sound: errors.count() == errors_before,
            name: name(&sig.ident, options.rename.as_ref(), errors),
            description: match &options.description {
                Some(text) => text.to_token_stream(),
                None => {
                    Attrs::parse(attrs, Place::Struct, errors).description().unwrap_or(quote!(""))
                }
            },
            ident: sig.ident.clone(),
            is_async: sig.asyncness.is_some(),
            receiver: match sig.receiver().map(|receiver| &receiver.kind) {
                Some(ReceiverKind::Reference(_, _, None)) => Receiver::Shared,
                Some(ReceiverKind::Reference(_, _, Some(_))) => Receiver::Exclusive,
                _ => Receiver::None,
            },
            parameters,
            output: sig.output.clone(),
            cfgs: attrs.iter().filter(|attr| attr.path().is_ident("cfg")).cloned().collect(),
        }
    }
}

fn name(ident: &Ident, rename: Option<&LitStr>, errors: &mut Errors) -> String {
    let name = rename.map_or_else(|| ident.unraw().to_string(), LitStr::value);
    let starts_well = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    if !starts_well
        || name.len() > 64
        || !name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
    {
        errors.at(
            rename.map_or(ident.to_token_stream(), ToTokens::to_token_stream),
            "providers take a tool name of 1 to 64 of A-Z, a-z, 0-9, `_` and `-`, with a letter or \
             `_` first: set one with `rename = \"...\"`",
        );
    }
    name
}

impl Parameter {
    fn take(input: &mut PatType, errors: &mut Errors) -> Option<Self> {
        let moves = |attr: &mut Attribute| {
            ["doc", "llm", "serde"].iter().any(|name| attr.path().is_ident(name))
        };
        let attrs = input.attrs.extract_if(.., moves).collect();
        let Pat::Ident(pattern) = &*input.pat else {
            errors.at(&input.pat, "a tool's parameter needs a name, which the model will see");
            return None;
        };
        let borrowed = |ty| {
            if let Type::Reference(reference) = bare_type(ty) { Some(reference) } else { None }
        };
        let inner = option_of(&input.ty).and_then(borrowed);
        let reference = inner.or(borrowed(&input.ty));
        let problem = if reference.is_some_and(|reference| reference.mutability.is_some()) {
            Some(
                "a model's argument cannot be `&mut`: keep state in `self`, under `#[typed_llm::tools]`",
            )
        } else if mentions(input.ty.to_token_stream(), &|ident| ident == "impl" || ident == "Self")
        {
            Some("a tool's parameter needs a type that is named in full, without `impl` or `Self`")
        } else {
            None
        };
        if let Some(problem) = problem {
            errors.at(&input.ty, problem);
            return None;
        }
        let target = bare_type(reference.map_or(&input.ty, |reference| &reference.elem));
        let unsized_owner = match target {
            Type::Slice(slice) => {
                let item = &slice.elem;
                Some(quote!(::std::vec::Vec<#item>))
            }
            _ => is_named(target, "str").then(|| quote!(::std::string::String)),
        };
        let passing = match (reference, inner, &unsized_owner) {
            (None, ..) => Passing::Move,
            (_, None, _) => Passing::Borrow,
            (_, _, None) => Passing::BorrowInside,
            _ => Passing::DerefInside,
        };
        let owned = unsized_owner.unwrap_or_else(|| target.to_token_stream());
        let owned = if inner.is_some() { quote!(::std::option::Option<#owned>) } else { owned };
        Some(Self { attrs, ident: pattern.ident.clone(), owned, passing })
    }
}
