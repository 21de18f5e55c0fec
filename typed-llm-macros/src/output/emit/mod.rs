//! Emits the shape, the strict reader, the partial value and the compile-time assertions.

mod assertions;
mod partial;
mod read;
mod shape;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Generics, Ident, Type};

use super::bounds::{self, is_generic};
use super::item::{Field, Form, Item, Style, Tagging};
use super::syntax::{is_standard, option_of};

struct Emitter<'a> {
    item: &'a Item<'a>,
    generics: Generics,
    /// The type with its arguments.
    this: TokenStream,
    /// Constants that stand outside the `impl`.
    constants: Vec<TokenStream>,
    /// An expression for the `Rules` of each field that has some.
    rules: Vec<(&'a Field, TokenStream)>,
    /// The alias of each type that may turn out not to be an `LlmOutput`.
    aliases: Vec<(&'a Type, Ident)>,
}

pub fn item(item: &Item<'_>) -> TokenStream {
    let name = &item.input.ident;
    let (_, arguments, _) = item.input.generics.split_for_impl();
    let this = quote!(#name #arguments);
    let mut emitter = Emitter {
        item,
        generics: bounds::of(item),
        this,
        constants: Vec::new(),
        rules: Vec::new(),
        aliases: Vec::new(),
    };
    item.fields().for_each(|field| emitter.vet(field));
    for field in item.fields().filter(|field| !field.constraints.is_empty()) {
        let rules = emitter.constant(&quote!(&__llm::Rules), &field.constraints.constant());
        emitter.rules.push((field, rules));
    }
    let (shape, shots, parts, read) =
        (emitter.shape(), emitter.shots(), emitter.parts(), emitter.read());
    let (partial, map_key, late_assertions) =
        (emitter.partial(), emitter.map_key(), emitter.assertions());
    let Emitter { generics, this, constants, .. } = &emitter;
    let (parameters, _, conditions) = generics.split_for_impl();
    let root = item.attrs.path("crate").map_or_else(|| quote!(::typed_llm), |root| quote!(#root));
    // An enum with no variants has been reported.
    let quiet = item.bodies().is_empty().then(|| quote!(#[allow(unreachable_code)]));
    quote! {
        #quiet
        const _: () = {
            use #root::__private as __llm;

            #[automatically_derived]
            #[allow(deprecated)]
            impl #parameters __llm::LlmOutput for #this #conditions {
                type Partial = __Partial #arguments;

                const SHAPE: &'static __llm::Shape = #shape;
                #shots

                #[inline]
                fn read(__r: &mut __llm::Reader<'_>, _: &__llm::Rules) -> __llm::Option<Self> {
                    #late_assertions
                    #read
                }

                #parts
            }

            #partial
            #map_key
            #(#constants)*
        };
    }
}

impl<'a> Emitter<'a> {
    /// Names the field's type through a constant that needs it to be an `LlmOutput`. If it is not,
    /// the compiler says so there, and takes the alias for a type that it has already reported.
    fn vet(&mut self, field: &'a Field) {
        let ty = field.present();
        if !is_standard(ty) && !is_generic(&self.generics, ty) {
            let alias = format_ident!("__T{}", self.aliases.len());
            let vetted = quote!(__llm::Vetted<#ty, { <#ty as __llm::LlmOutput>::VETTED }>);
            self.constants.push(quote!(type #alias = #vetted;));
            self.aliases.push((ty, alias));
        }
    }

    /// The type whose shape the field has, less an outer `Option`.
    fn present(&self, field: &Field) -> TokenStream {
        let ty = field.present();
        let alias = self.aliases.iter().find(|(aliased, _)| std::ptr::eq(*aliased, ty));
        alias.map_or_else(|| quote!(#ty), |(_, alias)| quote!(#alias))
    }

    /// The type whose shape the field has.
    fn wire(&self, field: &Field) -> TokenStream {
        let present = self.present(field);
        if option_of(&field.wire).is_some() { quote!(__llm::Option<#present>) } else { present }
    }

    fn output(&self, field: &Field) -> TokenStream {
        let wire = self.wire(field);
        quote!(<#wire as __llm::LlmOutput>)
    }

    /// Gives an expression for a constant: an item, unless it needs the type's parameters.
    fn constant(&mut self, ty: &TokenStream, value: &TokenStream) -> TokenStream {
        if is_generic(&self.generics, value) {
            return quote!(const { #value });
        }
        let name = format_ident!("__C{}", self.constants.len());
        self.constants.push(quote!(const #name: #ty = #value;));
        quote!(#name)
    }

    fn rules(&self, field: &Field) -> TokenStream {
        let own = self.rules.iter().find(|(owner, _)| std::ptr::eq(*owner, field));
        own.map_or_else(|| quote!(__llm::NO_RULES), |(_, rules)| rules.clone())
    }

    /// The types of all fields, as a balanced tree.
    fn parts(&self) -> Option<TokenStream> {
        fn tree(fields: &[TokenStream]) -> TokenStream {
            if let [wire] = fields {
                return quote!(__llm::One<#wire>);
            }
            let (left, right) = fields.split_at(fields.len() / 2);
            let (left, right) = (tree(left), tree(right));
            quote!((#left, #right))
        }
        let fields: Vec<_> = self.item.fields().map(|field| self.wire(field)).collect();
        let tree = (!fields.is_empty()).then(|| tree(&fields))?;
        Some(quote! {
            #[inline]
            fn parts() -> impl __llm::Parts {
                <#tree as __llm::Parts>::value()
            }
        })
    }

    fn map_key(&self) -> Option<TokenStream> {
        let mut generics = self.generics.clone();
        match &self.item.form {
            Form::Enum(variants) => {
                let named_by_string = matches!(self.item.tagging(), Tagging::External);
                (named_by_string
                    && variants.iter().all(|variant| variant.body.style == Style::Unit))
                .then_some(())?;
            }
            Form::Struct(body) | Form::Converted(body) => {
                // Without the binder, a condition that is false would be an error.
                let inner = &body.only()?.wire;
                generics
                    .make_where_clause()
                    .predicates
                    .push(syn::parse_quote!(for<'__any> #inner: __llm::MapKey));
            }
        }
        let (this, (parameters, _, conditions)) = (&self.this, generics.split_for_impl());
        Some(quote!(impl #parameters __llm::MapKey for #this #conditions {}))
    }
}
