//! Emits the strict reader. Each expression here is an `Option`, and may return early.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::Emitter;
use crate::output::attrs::{Attrs, Entry, Value};
use crate::output::item::{Body, Field, Form, Name, Style, Tagging, Variant};
use crate::output::syntax::{generated, option_of};

impl Emitter<'_> {
    pub fn read(&mut self) -> TokenStream {
        let item = self.item;
        let value = match (&item.form, item.tagging()) {
            (Form::Enum(variants), tagging) => self.read_enum(variants, &tagging),
            (Form::Converted(body), _) => {
                let source = self.read_only(body);
                let span = generated(body.only().map(|field| &field.ty).span());
                match item.attrs.has("try_from") {
                    true => {
                        quote_spanned!(span=> { let __v = #source?; __r.accept(::core::convert::TryFrom::try_from(__v)) })
                    }
                    false => {
                        quote_spanned!(span=> __llm::Some(::core::convert::From::from(#source?)))
                    }
                }
            }
            (Form::Struct(body), Tagging::Internal(tag)) => {
                let (tag, names) =
                    (self.key(&tag), self.keys(&[(0, &item.name, &Attrs::default())]));
                let value = self.read_body(&quote!(Self), body, &quote!(empty_object));
                quote!(__r.internal(#tag, #names, |__r, _| #value))
            }
            (Form::Struct(body), _) => self.read_body(&quote!(Self), body, &quote!(null)),
        };
        validated(value, &self.this, &item.attrs, false)
    }

    fn key(&mut self, name: &Name) -> TokenStream {
        let name = &name.text;
        self.constant(&quote!(&__llm::Key), &quote!(&__llm::Key::new(#name, 0)))
    }

    /// The names in order, then the aliases.
    fn keys(&mut self, members: &[(usize, &Name, &Attrs)]) -> TokenStream {
        let names = members.iter().map(|(index, name, _)| (*index, (*name).clone()));
        let aliases = members.iter().flat_map(|(index, name, attrs)| {
            name.aliases(attrs).into_iter().map(|it| (*index, it))
        });
        let keys = names
            .chain(aliases)
            .map(|(index, Name { text, .. })| quote!(__llm::Key::new(#text, #index)));
        self.constant(&quote!(&[__llm::Key]), &quote!(&[#(#keys),*]))
    }

    fn read_enum(&mut self, variants: &[Variant], tagging: &Tagging) -> TokenStream {
        let only_names = matches!(tagging, Tagging::External)
            && variants.iter().all(|it| it.body.style == Style::Unit);
        let flagged = !only_names && matches!(tagging, Tagging::External | Tagging::Adjacent(..));
        let unit = match tagging {
            Tagging::Internal(_) => quote!(empty_object),
            Tagging::Untagged => quote!(null),
            Tagging::External | Tagging::Adjacent(..) => TokenStream::new(),
        };
        let mut arms = Vec::new();
        for (index, Variant { ident, attrs, body, .. }) in variants.iter().enumerate() {
            let value = validated(
                self.read_body(&quote!(Self::#ident), body, &unit),
                &self.this,
                attrs,
                false,
            );
            let (index, has_body) = (Literal::usize_unsuffixed(index), body.style != Style::Unit);
            arms.push(if flagged {
                quote!(#index if __has_body == #has_body => #value,)
            } else {
                quote!(#index => #value,)
            });
        }
        let choice = quote!(match __index { #(#arms)* _ => __llm::None });
        if matches!(tagging, Tagging::Untagged) {
            let count = variants.len();
            return quote!(__r.untagged(#count, |__r, __index| #choice));
        }
        let members: Vec<_> =
            variants.iter().enumerate().map(|(index, it)| (index, &it.name, &it.attrs)).collect();
        let names = self.keys(&members);
        match tagging {
            Tagging::Internal(tag) => {
                let tag = self.key(tag);
                quote!(__r.internal(#tag, #names, |__r, __index| #choice))
            }
            Tagging::Adjacent(tag, content) => {
                let (tag, content) = (self.key(tag), self.key(content));
                quote!(__r.adjacent(#tag, #content, #names, |__r, __index, __has_body| #choice))
            }
            _ if only_names => quote!({ let __index = __r.variant(#names)?; #choice }),
            _ => quote!(__r.external(#names, |__r, __index, __has_body| #choice)),
        }
    }

    /// `unit` is the reader's method for a body with no fields, if anything stands for it.
    fn read_body(&mut self, path: &TokenStream, body: &Body, unit: &TokenStream) -> TokenStream {
        let locals: Vec<_> =
            (0..body.fields.len()).map(|index| format_ident!("__f{index}")).collect();
        let members = body.fields.iter().map(|field| &field.member);
        let unread = body.unread.iter().map(|field| {
            let (member, value) = (&field.member, self.default(field));
            quote!(#member: #value?)
        });
        let value = quote!(__llm::Some(#path { #(#members: #locals,)* #(#unread,)* }));
        let defaults = self.item.attrs.get("default").map(|entry| {
            let (this, value) = (&self.this, default_value(entry));
            quote!(let __defaults: #this = #value;)
        });
        match body.style {
            Style::Unit if unit.is_empty() => value,
            Style::Unit => quote!({ __r.#unit()?; #value }),
            Style::Newtype => {
                let read = self.read_only(body);
                quote!({ #defaults #(let #locals = #read?;)* #value })
            }
            Style::Tuple => {
                let reads =
                    body.fields.iter().zip(&locals).enumerate().map(|(index, (field, local))| {
                        let (comma, read) =
                            ((index > 0).then(|| quote!(__r.comma()?;)), self.read_field(field));
                        quote!(#comma let #local = #read?;)
                    });
                quote!({ #defaults __r.tuple()?; #(#reads)* __r.end_tuple()?; #value })
            }
            Style::Named => {
                let members = self.read_members(body, &locals);
                let ends = body.fields.iter().zip(&locals).map(|(field, local)| {
                    match self.when_absent(field) {
                        Some(absent) => quote!(match #local { __llm::None => #absent, __v => __v }),
                        None => quote!(#local),
                    }
                });
                quote!({
                    #members
                    #defaults
                    match (#(#ends,)*) { (#(__llm::Some(#locals),)*) => #value, _ => __llm::None }
                })
            }
        }
    }

    fn read_only(&self, body: &Body) -> Option<TokenStream> {
        let read = self.read_field(body.only()?);
        Some(quote!(__r.newtype(|__r| #read)))
    }

    /// Statements that read an object, and leave an `Option` of each field in its local.
    fn read_members(&mut self, body: &Body, locals: &[Ident]) -> TokenStream {
        let all = || body.fields.iter().zip(locals);
        let (flattened, keyed): (Vec<_>, Vec<_>) =
            all().partition(|(field, _)| field.is_flattened());
        let members: Vec<_> =
            keyed.iter().enumerate().map(|(index, (it, _))| (index, &it.name, &it.attrs)).collect();
        let keys = self.keys(&members);
        let starts = all().map(|(field, local)| match self.when_absent(field) {
            Some(_) => quote!(let mut #local = __llm::None;),
            None if field.is_flattened() => quote!(let mut #local = __llm::None;),
            None => {
                let output = self.output(field);
                quote!(let mut #local = #output::absent();)
            }
        });
        let arms = keyed.iter().enumerate().map(|(index, (field, local))| {
            let (index, wire, read) =
                (Literal::usize_unsuffixed(index), self.wire(field), self.read_field(field));
            let defaulted = self
                .item
                .has_default(field)
                .then(|| quote!(#index if __r.null_for_default::<#wire>() => true,));
            quote!(#defaulted #index => __llm::store(&mut #local, #read),)
        });
        let (rest, next) = match flattened.is_empty() {
            true => (None, quote!(field(#keys, &mut __cursor))),
            false => {
                let rest = quote!(let mut __rest = <__llm::Rest<'_> as ::core::default::Default>::default(););
                (Some(rest), quote!(field_or_rest(#keys, &mut __cursor, &mut __rest)))
            }
        };
        let flattened = flattened.iter().map(|(field, local)| {
            let (wire, read) = (self.wire(field), self.read_field(field));
            quote! {
                if const { __llm::takes_any_key::<#wire>() } == __last {
                    #local = __llm::Some(__r.flattened::<#wire, _>(&mut __rest, |__r| #read)?);
                }
            }
        });
        let flattened = rest
            .is_some()
            .then(|| quote!(for __last in [false, true] { #(#flattened)* } __rest.end()?;));
        quote! {
            let mut __cursor = __r.object()?;
            #rest
            #(#starts)*
            loop {
                let __read: ::core::primitive::bool = match __r.#next? { #(#arms)* __llm::Reader::END => break, _ => false };
                if !__read { return __llm::None; }
            }
            #flattened
        }
    }

    /// Reads and validates a field.
    pub fn read_field(&self, field: &Field) -> TokenStream {
        validated_field(self.read_unvalidated(field, &self.rules(field)), field)
    }

    fn read_unvalidated(&self, field: &Field, rules: &TokenStream) -> TokenStream {
        let (wire, ty) = (self.wire(field), &field.ty);
        if let Some(function) = deserializer(field) {
            quote!(__r.via_function::<#wire, #ty>(#rules, |__json| #function(__json)))
        } else if field.attrs.has("via_serde") {
            quote_spanned!(generated(ty.span())=> __r.via_serde::<#wire, #ty>(#rules))
        } else {
            let output = self.output(field);
            quote!(#output::read(__r, #rules))
        }
    }

    /// The value of an absent field, unless its type's `absent` says all.
    fn when_absent(&self, field: &Field) -> Option<TokenStream> {
        let (output, ty) = (self.output(field), &field.ty);
        let absent = if field.is_flattened() {
            return None;
        } else if self.item.has_default(field) {
            return Some(self.default(field));
        } else if field.attrs.has("via_serde") {
            let read = self.read_unvalidated(field, &quote!(__llm::NO_RULES));
            quote!(#output::absent().and_then(|_| __r.literal_default("null", |__r| #read)))
        } else if field.attrs.has("validate") {
            quote!(#output::absent())
        } else {
            return None;
        };
        // An absent `Option` meets its validator just as `null` does.
        Some(if option_of(ty).is_some() { validated_field(absent, field) } else { absent })
    }

    fn default(&self, field: &Field) -> TokenStream {
        let (member, ty) = (&field.member, &field.ty);
        match field.attrs.get("default") {
            _ if field.broken => quote!(__llm::None),
            Some(Entry { value: Value::Literal(literal), .. }) => {
                let (json, read) = (
                    literal.json.to_string(),
                    self.read_unvalidated(field, &quote!(__llm::NO_RULES)),
                );
                quote!(__r.literal_default(#json, |__r| #read))
            }
            Some(entry) => {
                let value = default_value(entry);
                quote!(__llm::Some::<#ty>(#value))
            }
            None if self.item.attrs.has("default") => quote!(__llm::Some(__defaults.#member)),
            None => {
                quote_spanned!(generated(ty.span())=> __llm::Some(<#ty as ::core::default::Default>::default()))
            }
        }
    }
}

fn default_value(entry: &Entry) -> TokenStream {
    match &entry.value {
        Value::Path(function) => quote_spanned!(generated(function.span())=> #function()),
        Value::Expr(value) => quote!(#value),
        Value::Literal(_) => quote!(__llm::None?),
        _ => quote_spanned!(generated(entry.key.span())=> ::core::default::Default::default()),
    }
}

/// The function that `#[serde(with)]` or `#[serde(deserialize_with)]` names.
fn deserializer(field: &Field) -> Option<TokenStream> {
    let in_module = || field.attrs.path("with").map(|module| quote!(#module::deserialize));
    field.attrs.path("deserialize_with").map(|function| quote!(#function)).or_else(in_module)
}

fn validated_field(value: TokenStream, field: &Field) -> TokenStream {
    let ty = &field.ty;
    validated(value, &quote!(#ty), &field.attrs, option_of(ty).is_some())
}

/// With `optional`, a validator may take either the `Option` or the value in it.
fn validated(value: TokenStream, ty: &TokenStream, attrs: &Attrs, optional: bool) -> TokenStream {
    if !attrs.has("validate") {
        return value;
    }
    let context =
        attrs.ty("context").map(|context| quote!(let __context = __r.context::<#context>()?;));
    let verdicts = attrs.all("validate").filter_map(Entry::path).map(|function| {
        let span = generated(function.span());
        let with = context.is_some().then(|| quote_spanned!(span=> , __context));
        match optional {
            true => {
                quote_spanned!(span=> __r.judge_option(__passed, &__v, |__v| #function(__v #with)))
            }
            false => quote_spanned!(span=> __r.judge(__passed, #function(&__v #with))),
        }
    });
    quote!({
        let __v: #ty = (#value)?;
        #context
        let __passed = true;
        #(let __passed = #verdicts;)*
        __passed.then_some(__v)
    })
}
