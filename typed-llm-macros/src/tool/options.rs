//! The keys of `#[tool(...)]`, `#[tools(...)]` and a tool's own `#[llm(...)]`.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::meta::ParseNestedMeta;
use syn::parse::Parser;
use syn::{Attribute, LitStr, Meta, Path, parse_quote};

use crate::output::errors::Errors;
use crate::spelling::suggest;

#[derive(Default)]
pub struct Options {
    pub rename: Option<LitStr>,
    pub description: Option<LitStr>,
    pub skip: bool,
    krate: Option<Path>,
}

impl Options {
    pub fn krate(&self) -> Path {
        self.krate.clone().unwrap_or_else(|| parse_quote!(::typed_llm))
    }

    pub fn read(&mut self, tokens: TokenStream, allowed: &[&str], errors: &mut Errors) {
        errors.keep(syn::meta::parser(|meta| self.read_key(&meta, allowed)).parse2(tokens));
    }

    /// Reads and removes the attributes that only these macros know.
    pub fn take_from(&mut self, attrs: &mut Vec<Attribute>, allowed: &[&str], errors: &mut Errors) {
        for attr in attrs.extract_if(.., |attr| attr.path().is_ident("llm") || is_tool_mark(attr)) {
            if !matches!(attr.meta, Meta::Path(_)) {
                errors.keep(attr.parse_nested_meta(|meta| self.read_key(&meta, allowed)));
            }
        }
    }

    fn read_key(&mut self, meta: &ParseNestedMeta<'_>, allowed: &[&str]) -> syn::Result<()> {
        let written = meta.path.to_token_stream().to_string();
        let key = if written == "name" { "rename" } else { &written };
        let was_set = match key {
            _ if !allowed.contains(&key) => {
                return Err(
                    meta.error(format!("unknown key `{written}`; {}", suggest(key, allowed)))
                );
            }
            "rename" => self.rename.replace(meta.value()?.parse()?).is_some(),
            "description" => self.description.replace(meta.value()?.parse()?).is_some(),
            "skip" => std::mem::replace(&mut self.skip, true),
            _ => {
                let value = meta.value()?;
                let path = if value.peek(LitStr) {
                    value.parse::<LitStr>()?.parse()?
                } else {
                    value.parse()?
                };
                self.krate.replace(path).is_some()
            }
        };
        if was_set { Err(meta.error(format!("`{written}` is set twice"))) } else { Ok(()) }
    }
}

pub fn is_tool_mark(attr: &Attribute) -> bool {
    attr.path().segments.last().is_some_and(|segment| segment.ident == "tool")
}
