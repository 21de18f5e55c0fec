//! The generics of the emitted items.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{GenericParam, Generics, LitStr, Token, WherePredicate, parse_quote};

use super::attrs::{Attrs, Value};
use super::item::{Field, Item};
use super::syntax::{is_named, mentions};

pub fn parse(bound: &LitStr) -> syn::Result<Punctuated<WherePredicate, Token![,]>> {
    bound.parse_with(Punctuated::parse_terminated)
}

pub fn ident(parameter: &GenericParam) -> &Ident {
    match parameter {
        GenericParam::Lifetime(parameter) => &parameter.lifetime.ident,
        GenericParam::Type(parameter) => &parameter.ident,
        GenericParam::Const(parameter) => &parameter.ident,
    }
}

/// Whether `tokens` use one of the parameters.
pub fn is_generic(generics: &Generics, tokens: &impl ToTokens) -> bool {
    let is_parameter =
        |word: &Ident| generics.params.iter().any(|parameter| ident(parameter) == word);
    !generics.params.is_empty() && mentions(tokens.to_token_stream(), &is_parameter)
}

/// The type's generics, with what reading it requires of them.
pub fn of(item: &Item<'_>) -> Generics {
    let own = &item.input.generics;
    let mut generics = own.clone();
    if own.params.is_empty() {
        return generics;
    }
    let predicates = &mut generics.make_where_clause().predicates;
    let lasting = own
        .lifetimes()
        .map(|it| it.lifetime.to_token_stream())
        .chain(own.type_params().map(|it| it.ident.to_token_stream()));
    predicates
        .extend(lasting.map(|parameter| -> WherePredicate { parse_quote!(#parameter: 'static) }));
    match item.attrs.text("bound") {
        Some(bound) => predicates.extend(parse(bound).into_iter().flatten()),
        None => predicates.extend(
            inferred(item).into_iter().map(|bound| -> WherePredicate { parse_quote!(#bound) }),
        ),
    }
    generics
}

fn inferred(item: &Item<'_>) -> Vec<TokenStream> {
    let (name, generics) = (&item.input.ident, &item.input.generics);
    let mut bounds = Vec::new();
    for parameter in generics.type_params().map(|parameter| &parameter.ident) {
        let uses =
            |field: &&Field| mentions(field.wire.to_token_stream(), &|word| word == parameter);
        let mut plain = false;
        for field in
            item.fields().filter(uses).filter(|field| !is_named(&field.wire, "PhantomData"))
        {
            let wire = &field.wire;
            let text = wire.to_token_stream().to_string().replace(" ::", "::");
            let recursive = mentions(wire.to_token_stream(), &|word| word == name);
            // A key or a projection needs more of its parameter than the macro can know.
            let needs_more = ["Map", "Set", "Cow", &format!("{parameter}::"), " as "]
                .iter()
                .any(|mark| text.contains(mark));
            if needs_more && !recursive {
                bounds.push(quote!(#wire: __llm::LlmOutput));
            }
            plain |= !needs_more && !recursive;
        }
        if plain {
            bounds.push(quote!(#parameter: __llm::LlmOutput));
        }
    }
    let is_plain =
        |attrs: &Attrs| attrs.get("default").map(|entry| matches!(entry.value, Value::Nothing));
    if is_plain(&item.attrs) == Some(true) {
        let (_, arguments, _) = generics.split_for_impl();
        bounds.push(quote!(#name #arguments: ::core::default::Default));
    }
    for (_, body) in item.bodies() {
        let all = body
            .fields
            .iter()
            .map(|field| (field, false))
            .chain(body.unread.iter().map(|field| (field, true)));
        for (Field { ty, attrs, .. }, skipped) in
            all.filter(|(field, _)| is_generic(generics, &field.ty))
        {
            if is_plain(attrs).unwrap_or(skipped && !item.attrs.has("default")) {
                bounds.push(quote!(#ty: ::core::default::Default));
            }
            if !skipped
                && attrs.has("via_serde")
                && !attrs.has("with")
                && !attrs.has("deserialize_with")
            {
                bounds.push(quote!(#ty: __llm::DeserializeOwned));
            }
        }
    }
    bounds
}
