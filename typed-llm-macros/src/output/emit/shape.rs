//! Emits `SHAPE`.

use proc_macro2::TokenStream;
use quote::quote;

use super::Emitter;
use crate::output::attrs::{Attrs, Value};
use crate::output::item::{Body, Field, Form, Name, Style, Tagging, Variant};
use crate::output::literal::Literal;
use crate::output::syntax::{is_named, last_segment};

impl Emitter<'_> {
    pub fn shape(&self) -> TokenStream {
        let item = self.item;
        let name = &item.name.text;
        let kind = match (&item.form, item.tagging()) {
            (Form::Enum(variants), tagging) => {
                let variants = variants.iter().map(|variant| self.variant_shape(variant));
                let tagging = match tagging {
                    Tagging::External => quote!(External),
                    Tagging::Untagged => quote!(Untagged),
                    Tagging::Internal(Name { text, .. }) => quote!(Internal { tag: #text }),
                    Tagging::Adjacent(Name { text: tag, .. }, Name { text: content, .. }) => {
                        quote!(Adjacent { tag: #tag, content: #content })
                    }
                };
                quote!(Enum { tagging: __llm::Tagging::#tagging, variants: &[#(#variants),*] })
            }
            (Form::Struct(body), Tagging::Internal(Name { text, .. })) => {
                let body = self.body_shape(body);
                quote!(Struct { body: #body, tag: __llm::Some((#text, #name)) })
            }
            (Form::Struct(body) | Form::Converted(body), _) => {
                let body = self.body_shape(body);
                quote!(Struct { body: #body, tag: __llm::None })
            }
        };
        let variants_validate = item
            .bodies()
            .iter()
            .any(|(variant, _)| variant.is_some_and(|it| it.attrs.has("validate")));
        let check =
            match item.attrs.has("validate") || item.attrs.has("try_from") || variants_validate {
                true => quote!(__llm::Some(__llm::check::<Self>)),
                false => quote!(__llm::None),
            };
        let notes = notes(&item.attrs);
        quote!(&__llm::Shape { name: __llm::name::<Self>(#name), #notes kind: __llm::Kind::#kind, check: #check })
    }

    pub fn shots(&self) -> Option<TokenStream> {
        let (inputs, outputs): (Vec<_>, Vec<_>) =
            self.item.attrs.shots().map(|(input, output)| (input, output.json.to_string())).unzip();
        let text = quote!(&'static ::core::primitive::str);
        (!inputs.is_empty())
            .then(|| quote!(const SHOTS: &'static [(#text, #text)] = &[#((#inputs, #outputs)),*];))
    }

    fn variant_shape(&self, variant: &Variant) -> TokenStream {
        let (name, aliases) = (&variant.name.text, aliases(&variant.name, &variant.attrs));
        let (notes, body) = (notes(&variant.attrs), self.body_shape(&variant.body));
        quote!(__llm::Variant { name: #name, aliases: &[#(#aliases),*], #notes body: #body })
    }

    fn body_shape(&self, body: &Body) -> TokenStream {
        let fields = body.fields.iter().map(|field| self.field_shape(field));
        let deny_unknown = self.item.attrs.has("deny_unknown_fields");
        match body.style {
            Style::Newtype if body.only().is_some() => quote!(__llm::Body::Newtype(&#(#fields)*)),
            Style::Unit | Style::Newtype => quote!(__llm::Body::Unit),
            Style::Tuple => quote!(__llm::Body::Tuple(&[#(#fields),*])),
            Style::Named => {
                quote!(__llm::Body::Named { fields: &[#(#fields),*], deny_unknown: #deny_unknown })
            }
        }
    }

    fn field_shape(&self, field: &Field) -> TokenStream {
        let Field { attrs, name, .. } = field;
        let mut given = Vec::new();
        given.extend(attrs.description().map(|text| quote!(description: #text)));
        if attrs.has("alias") {
            let aliases = aliases(name, attrs);
            given.push(quote!(aliases: &[#(#aliases),*]));
        }
        if attrs.has("example") {
            given.push(examples(&field.literals("example")));
        }
        if !field.constraints.is_empty() {
            let rules = self.rules(field);
            given.push(quote!(rules: #rules));
        }
        if self.item.has_default(field) {
            given.push(quote!(has_default: true));
            given.extend(default_json(field).map(|json| quote!(default_json: __llm::Some(#json))));
        }
        if field.is_flattened() {
            given.push(quote!(flatten: true));
        }
        if attrs.has("validate") || attrs.has("via_serde") {
            let read = self.read_field(field);
            given.push(quote!(check: __llm::Some(|__json, __context| __llm::check_with(__json, __context, |__r| #read))));
        }
        let (name, output) = (&name.text, self.output(field));
        let plain = quote!(__llm::Field::new(#name, #output::shape));
        if given.is_empty() { plain } else { quote!(__llm::Field { #(#given,)* ..#plain }) }
    }
}

fn aliases(name: &Name, attrs: &Attrs) -> Vec<String> {
    name.aliases(attrs).into_iter().map(|alias| alias.text).collect()
}

fn examples(examples: &[Literal]) -> TokenStream {
    let examples = examples.iter().map(|example| example.json.to_string());
    quote!(examples: &[#(#examples),*])
}

/// The description and examples of a type or variant.
fn notes(attrs: &Attrs) -> TokenStream {
    let description = attrs.description().unwrap_or_else(|| quote!(""));
    let examples = examples(&attrs.literals("example", true));
    quote!(description: #description, #examples,)
}

/// The default, if it is a literal or the `Default` of a type that the language defines.
fn default_json(field: &Field) -> Option<String> {
    match &field.attrs.get("default")?.value {
        Value::Literal(literal) => Some(literal.json.to_string()),
        Value::Nothing if is_named(&field.ty, "Option") => Some("null".into()),
        // A zero that the field's own rules refuse would be a wrong hint.
        Value::Nothing if field.constraints.is_empty() && !field.attrs.has("via_serde") => {
            match last_segment(&field.ty)?.ident.to_string().as_str() {
                "bool" => Some("false".into()),
                "Vec" => Some("[]".into()),
                _ => None,
            }
        }
        _ => None,
    }
}
