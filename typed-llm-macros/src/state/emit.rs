//! Writes a view's `State` and `FromJson` implementations.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Generics, parse_quote};

use super::view::{Channel, Initial, Merge, View};

pub fn implementations(view: &View<'_>) -> TokenStream {
    let krate = &view.krate;
    let implementations = match &view.channels {
        Some(channels) => [state(view, channels), from_json(view, channels)].into_iter().collect(),
        None => TokenStream::new(),
    };
    quote! {
        #[allow(unused_imports, non_snake_case)]
        const _: () = {
            use #krate::{self as __graph, __private::Fallback as _};
            #implementations
        };
    }
}

fn state(view: &View<'_>, channels: &[Channel<'_>]) -> TokenStream {
    let name = &view.input.ident;
    let generics = bounded(view);
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let fields = channels.iter().map(|channel| field(name, channel));
    let idents: Vec<_> = channels.iter().map(|channel| channel.ident).collect();
    let methods: Vec<_> = channels.iter().map(method).collect();
    let positions = 0..channels.len();
    quote! {
        #[automatically_derived]
        impl #parameters __graph::State for #name #arguments #bounds {
            fn fields() -> ::std::vec::Vec<__graph::__private::Field> {
                ::std::vec![#(#fields),*]
            }

            fn read(__reader: &mut __graph::__private::Reader<'_>) -> ::core::option::Option<Self> {
                ::core::option::Option::Some(Self { #(#idents: __reader.#methods()?),* })
            }

            fn write(self, __writes: &mut __graph::__private::Writes) {
                #(__writes.#methods(#positions, self.#idents);)*
            }
        }
    }
}

/// Spanned at the field's type, where a missing `Clone`, `Send` or `Sync` should be reported.
fn method(channel: &Channel<'_>) -> Ident {
    Ident::new(if channel.keep_if_none { "optional" } else { "required" }, channel.ty.span())
}

fn field(view: &Ident, channel: &Channel<'_>) -> TokenStream {
    let (view, name, ty) = (view.to_string(), channel.ident.unraw().to_string(), channel.ty);
    let initial = channel.initial.as_ref().map(|initial| match initial {
        Initial::Default => quote_spanned! {ty.span()=>
            .initial::<#ty>(::core::option::Option::None, <#ty as ::core::default::Default>::default)
        },
        Initial::Expression(value) => {
            let source = value.to_token_stream().to_string();
            quote!(.initial::<#ty>(::core::option::Option::Some(#source), || #value))
        }
    });
    let merge = channel.merge.as_ref().map(|merge| match merge {
        Merge::Append => quote!(.append::<#ty>()),
        Merge::Reduce(path) => {
            let source = path.to_token_stream().to_string().replace(' ', "");
            quote!(.reduce::<#ty, _>(#source, #path))
        }
    });
    let optional = channel.keep_if_none.then(|| quote!(.optional()));
    quote! {
        __graph::__private::Field::new::<#ty>(#view, #name, __graph::__private::Probe::<#ty>::SHOW)
            #initial #merge #optional
    }
}

/// The bounds are higher-ranked so that they are checked only where JSON is read: a state with a
/// field that has no JSON form is still a state.
fn from_json(view: &View<'_>, channels: &[Channel<'_>]) -> TokenStream {
    let name = &view.input.ident;
    let mut generics = bounded(view);
    let is_generic = !generics.params.is_empty();
    let has_llm_attribute = view.has_attribute("llm");
    let mut reader_of = |ty: TokenStream| {
        // A constant argument cannot depend on a type parameter.
        let is_llm_output = match is_generic {
            true => quote!(#has_llm_attribute),
            false => quote!({ __graph::__private::Probe::<#ty>::IS_LLM_OUTPUT }),
        };
        let reader = quote!(__graph::__private::Json<#is_llm_output>);
        let bound = parse_quote!(for<'__json> #reader: __graph::__private::ReadJson<#ty>);
        generics.make_where_clause().predicates.push(bound);
        reader
    };

    let body = if has_llm_attribute || view.has_attribute("serde") {
        let arguments = view.input.generics.split_for_impl().1;
        let reader = reader_of(quote!(#name #arguments));
        quote!(__object.whole::<Self, #reader>())
    } else {
        let idents = channels.iter().map(|channel| channel.ident);
        let locals: Vec<_> = (0..channels.len()).map(|at| format_ident!("__field{at}")).collect();
        let reads = channels.iter().map(|channel| {
            let (method, name, ty) =
                (method(channel), channel.ident.unraw().to_string(), channel.ty);
            let reader = reader_of(channel.field.ty.to_token_stream());
            quote!(__object.#method::<#ty, #reader>(#name))
        });
        quote! {
            #(let #locals = #reads;)*
            ::core::option::Option::Some(Self { #(#idents: #locals?),* })
        }
    };
    let (parameters, arguments, bounds) = generics.split_for_impl();
    quote! {
        #[automatically_derived]
        impl #parameters __graph::FromJson for #name #arguments #bounds {
            fn from_json(
                __object: &mut __graph::__private::Object<'_>,
            ) -> ::core::option::Option<Self> {
                #body
            }
        }
    }
}

/// The struct's generics, with what a channel asks of each field's type.
fn bounded(view: &View<'_>) -> Generics {
    let mut generics = view.input.generics.clone();
    if generics.params.is_empty() {
        return generics;
    }
    let predicates = &mut generics.make_where_clause().predicates;
    predicates.push(parse_quote!(Self: ::core::marker::Send + 'static));
    for channel in view.channels.iter().flatten() {
        let ty = channel.ty;
        predicates.push(parse_quote! {
            #ty: ::core::clone::Clone + ::core::marker::Send + ::core::marker::Sync + 'static
        });
        if matches!(channel.initial, Some(Initial::Default)) {
            predicates.push(parse_quote!(#ty: ::core::default::Default));
        }
    }
    generics
}
