//! Emits the partial value: a mirror of the type in which every field is an `Option`.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::Member;

use super::Emitter;
use crate::output::bounds;
use crate::output::item::{Body, Field, Form, Style};
use crate::output::syntax::mentions;

/// One struct or variant of the mirror.
struct Mirror<'a> {
    variant: Option<Ident>,
    body: &'a Body,
    path: TokenStream,
    members: Vec<Member>,
}

impl Emitter<'_> {
    pub fn partial(&self) -> TokenStream {
        let is_enum = matches!(self.item.form, Form::Enum(_));
        let bodies = self.item.bodies();
        let mirrors: Vec<_> = bodies
            .iter()
            .map(|(variant, body)| Mirror::new(variant.map(|it| &it.ident), body))
            .collect();
        let (vis, this) = (&self.item.input.vis, &self.this);
        let (parameters, arguments, conditions) = self.generics.split_for_impl();
        let marker =
            self.has_unread_parameter().then(|| quote!(::core::marker::PhantomData<fn() -> #this>));
        let own_marker = marker.as_ref().filter(|_| !is_enum);
        let marker_variant = marker.as_ref().filter(|_| is_enum);

        let definition = match &mirrors[..] {
            [mirror] if !is_enum => match mirror.fields(self, own_marker) {
                fields if mirror.is_braced() => {
                    quote!(struct __Partial #parameters #conditions #fields)
                }
                fields => quote!(struct __Partial #parameters #fields #conditions;),
            },
            _ => {
                let (names, fields) = (
                    mirrors.iter().map(|it| &it.variant),
                    mirrors.iter().map(|it| it.fields(self, None)),
                );
                let marker = marker_variant.map(
                    |marker| quote!(#[doc(hidden)] __Marker(::core::convert::Infallible, #marker)),
                );
                quote!(enum __Partial #parameters #conditions { #(#names #fields,)* #marker })
            }
        };

        let (mut begins, mut views, mut clones, mut fields) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (index, mirror @ Mirror { path, members, .. }) in mirrors.iter().enumerate() {
            let index = Literal::usize_unsuffixed(index);
            let marker = own_marker
                .map(|_| mirror.marker_member())
                .map(|it| quote!(#it: ::core::marker::PhantomData));
            let locals: Vec<_> =
                (0..members.len()).map(|index| format_ident!("__f{index}")).collect();
            begins.push(quote!(__llm::Seed::Variant(#index) => #path { #(#members: __llm::None,)* #marker },));
            views.push(quote!(#path { .. } => #index,));
            clones.push(quote!(#path { #(#members: ref #locals,)* .. } => #path { #(#members: __llm::Clone::clone(#locals),)* #marker },));
            let positions = (0..members.len()).map(Literal::usize_unsuffixed);
            fields.push(quote!(#((#path { #members: __f, .. }, #positions) => __f,)*));
        }
        let never = marker_variant.map(|_| quote!(Self::__Marker(__never, _) => match __never {},));
        // Matching on a pair costs the compiler more, and a struct has no need to.
        let choose = |borrow: TokenStream| match &mirrors[..] {
            [Mirror { members, .. }] if !is_enum => {
                let positions = (0..members.len()).map(Literal::usize_unsuffixed);
                quote!(match __index { #(#positions => #borrow self.#members,)* _ => return __llm::None })
            }
            _ => quote!(match (self, __index) { #(#fields)* _ => return __llm::None }),
        };
        let access = self.item.fields().next().map(|_| {
            let (slot, part) = (choose(quote!(&mut)), choose(quote!(&)));
            quote! {
                #[inline]
                fn slot(&mut self, __index: ::core::primitive::usize) -> __llm::Option<&mut dyn __llm::Slot> {
                    __llm::Some(#slot)
                }

                #[inline]
                fn part(&self, __index: ::core::primitive::usize) -> __llm::Option<&dyn __llm::Builder> {
                    __llm::Some(#part)
                }
            }
        });
        quote! {
            #[doc(hidden)]
            #vis #definition

            #[automatically_derived]
            impl #parameters __llm::Builder for __Partial #arguments #conditions {
                #[inline]
                fn begin(__seed: __llm::Seed<'_>) -> __llm::Option<Self> {
                    __llm::Some(match __seed { #(#begins)* _ => return __llm::None })
                }

                #[inline]
                fn view(&self) -> __llm::View<'_> {
                    __llm::View::Variant(match *self { #(#views)* #never })
                }

                #access
            }

            #[automatically_derived]
            impl #parameters __llm::Clone for __Partial #arguments #conditions {
                #[inline]
                fn clone(&self) -> Self {
                    match *self { #(#clones)* #never }
                }
            }

            #[automatically_derived]
            impl #parameters ::core::fmt::Debug for __Partial #arguments #conditions {
                #[inline]
                fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    __llm::debug_partial::<#this>(self, __f)
                }
            }
        }
    }

    /// Whether the mirror would leave a parameter unused, which Rust does not allow.
    fn has_unread_parameter(&self) -> bool {
        let is_read = |name| {
            self.item
                .fields()
                .any(|field| mentions(field.wire.to_token_stream(), &|word| word == name))
        };
        let needs_use =
            |parameter: &&syn::GenericParam| !matches!(parameter, syn::GenericParam::Const(_));
        !self.generics.params.iter().filter(needs_use).map(bounds::ident).all(is_read)
    }
}

impl<'a> Mirror<'a> {
    fn new(variant: Option<&Ident>, body: &'a Body) -> Self {
        // The user has already heard what the lints say of these names.
        let unlinted = |ident: &Ident| {
            let mut ident = ident.clone();
            ident.set_span(Span::call_site());
            ident
        };
        let member = |(index, field): (usize, &Field)| match &field.member {
            Member::Named(ident) => Member::Named(unlinted(ident)),
            Member::Unnamed(_) => index.into(),
        };
        let variant = variant.map(unlinted);
        let path = variant.as_ref().map_or_else(|| quote!(Self), |variant| quote!(Self::#variant));
        Self { variant, body, path, members: body.fields.iter().enumerate().map(member).collect() }
    }

    fn is_braced(&self) -> bool {
        self.body.style == Style::Named || self.body.fields.iter().any(Field::is_named)
    }

    fn marker_member(&self) -> Member {
        if self.is_braced() { format_ident!("__marker").into() } else { self.members.len().into() }
    }

    fn fields(&self, emitter: &Emitter<'_>, marker: Option<&TokenStream>) -> TokenStream {
        let visibilities = self.body.fields.iter().map(|field| &field.vis);
        let types = self.body.fields.iter().map(|field| {
            let ty = emitter.present(field);
            quote!(__llm::Option<<#ty as __llm::LlmOutput>::Partial>)
        });
        let (members, marker) = (&self.members, marker.into_iter());
        match self.body.style {
            _ if self.is_braced() => {
                quote!({ #(#visibilities #members: #types,)* #(__marker: #marker)* })
            }
            Style::Unit if marker.len() == 0 => TokenStream::new(),
            _ => quote!((#(#visibilities #types,)* #(#marker)*)),
        }
    }
}
