//! The names that `format` takes, and which of them a literal is in.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::LitStr;

use crate::format_grammar as grammar;
use crate::spelling::suggest;

struct Format {
    name: &'static str,
    variant: &'static str,
    matches: fn(&str) -> bool,
}

const FORMATS: [Format; 8] = [
    Format { name: "email", variant: "Email", matches: grammar::is_email },
    Format { name: "uri", variant: "Uri", matches: grammar::is_uri },
    Format { name: "uuid", variant: "Uuid", matches: grammar::is_uuid },
    Format { name: "date", variant: "Date", matches: grammar::is_date },
    Format { name: "time", variant: "Time", matches: grammar::is_time },
    Format { name: "date-time", variant: "DateTime", matches: grammar::is_date_time },
    Format { name: "ipv4", variant: "Ipv4", matches: grammar::is_ipv4 },
    Format { name: "ipv6", variant: "Ipv6", matches: grammar::is_ipv6 },
];

impl Format {
    fn constant(&self) -> TokenStream {
        let variant = format_ident!("{}", self.variant);
        quote!(__llm::Format::#variant)
    }
}

/// Constant expressions for the formats that `text` is in.
pub fn matching(text: &str) -> impl Iterator<Item = TokenStream> {
    FORMATS.iter().filter(move |format| (format.matches)(text)).map(Format::constant)
}

/// A constant expression for the format of this name.
pub fn named(name: &LitStr) -> syn::Result<TokenStream> {
    let text = name.value();
    FORMATS.iter().find(|format| format.name == text).map(Format::constant).ok_or_else(|| {
        let advice = suggest(&text, &FORMATS.each_ref().map(|format| format.name));
        syn::Error::new_spanned(name, format!("unknown format `{text}`; {advice}"))
    })
}
