//! Emits the checks that need types, as constants that fail to evaluate.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::Emitter;
use crate::output::attrs::{Entry, Value};
use crate::output::bounds::is_generic;
use crate::output::item::{Field, Tagging};
use crate::output::syntax::{generated, spell};

impl Emitter<'_> {
    /// Gives the assertions that must wait for the type's arguments; the others become constants.
    pub fn assertions(&mut self) -> TokenStream {
        let mut assertions = Vec::new();
        for field in self.item.fields() {
            self.assert_field(field, &mut assertions);
        }
        // With a field left out, whatever looks at the whole type would complain of that.
        if self.item.bodies().iter().all(|(_, body)| !body.is_broken()) {
            self.assert_bodies(&mut assertions);
            self.assert_strict(&mut assertions);
        }
        let (late, now): (Vec<_>, Vec<_>) =
            assertions.into_iter().partition(|it| is_generic(&self.generics, it));
        self.constants.extend(now.iter().map(|assertion| quote!(const _: () = #assertion;)));
        quote!(#(const { #late };)*)
    }

    fn assert_field(&self, field: &Field, assertions: &mut Vec<TokenStream>) {
        if field.attrs.entries.is_empty() {
            return;
        }
        let (wire, rules, spelt) =
            (self.wire(field), self.rules(field), spell(&field.wire).replace("__llm::", ""));
        let levels = std::iter::successors(Some(&field.constraints), |constraints| {
            constraints.each.as_deref()
        });
        for (level, constraints) in levels.enumerate() {
            for (name, span, _) in &constraints.rules {
                let rule = format_ident!("{}{}", name[..1].to_uppercase(), name[1..]);

                assertions.push(call(
                    *span,
                    "constraint_fits",
                    &wire,
                    &quote!(__llm::Constraint::#rule, #rules, #level, #spelt),
                ));
            }
        }
        if let Some(Entry { key, value: Value::Nothing, .. }) = field.attrs.get("default")
            && field.attrs.has("range")
            && !field.attrs.has("via_serde")
        {
            assertions.push(call(key.span(), "zero_fits", &wire, &rules));
        }
        for key in ["default", "example"] {
            for literal in field.literals(key) {
                let value = literal.json.constant();
                assertions.push(call(
                    literal.span,
                    "literal_fits",
                    &wire,
                    &quote!(#key, &#value, #rules),
                ));
            }
        }
    }

    fn assert_bodies(&self, assertions: &mut Vec<TokenStream>) {
        let this = &self.this;
        for example in self.item.attrs.whole_examples() {
            let value = example.json.constant();
            assertions.push(call(
                example.span,
                "literal_fits",
                this,
                &quote!("example", &#value, __llm::NO_RULES),
            ));
        }
        let beside_tag = matches!(self.item.tagging(), Tagging::Internal(_));
        for (index, (variant, body)) in self.item.bodies().into_iter().enumerate() {
            for example in variant.iter().flat_map(|variant| variant.attrs.whole_examples()) {
                let value = example.json.constant();
                assertions.push(call(
                    example.span,
                    "variant_example_fits",
                    this,
                    &quote!(#index, &#value),
                ));
            }
            for (position, field) in body.fields.iter().enumerate() {
                let span = match field.attrs.get("flatten") {
                    Some(entry) if field.is_flattened() => entry.key.span(),
                    _ if beside_tag && variant.is_some() && body.only().is_some() => {
                        field.ty.span()
                    }
                    _ => continue,
                };
                assertions.push(call(span, "merges", this, &quote!(#index, #position)));
            }
        }
    }

    fn assert_strict(&self, assertions: &mut Vec<TokenStream>) {
        // Which arguments will be used is unknown here, so `for_dialect` checks a generic type.
        for dialect in self.item.strict_for.iter().filter(|_| self.generics.params.is_empty()) {
            let arguments = quote!(__llm::Dialect::#dialect);
            assertions.push(call(dialect.span(), "strict_for", &self.this, &arguments));
        }
    }
}

/// A call whose failure is shown at `span`.
fn call(span: Span, function: &str, ty: &TokenStream, arguments: &TokenStream) -> TokenStream {
    let function = Ident::new(function, generated(span));
    quote_spanned!(function.span()=> __llm::#function::<#ty>(#arguments))
}
