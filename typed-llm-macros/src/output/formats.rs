//! The names that `format` takes, and which of them a literal is in.

use std::net::{Ipv4Addr, Ipv6Addr};

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::LitStr;

use super::errors::suggest;

struct Format {
    name: &'static str,
    variant: &'static str,
    matches: fn(&str) -> bool,
}

fn is_date_time(parts: &[&str]) -> bool {
    chrono::DateTime::parse_from_rfc3339(&parts.concat()).is_ok()
}

const FORMATS: [Format; 8] = [
    Format { name: "email", variant: "Email", matches: email_address::EmailAddress::is_valid },
    Format { name: "uri", variant: "Uri", matches: |text| fluent_uri::Uri::parse(text).is_ok() },
    Format {
        name: "uuid",
        variant: "Uuid",
        matches: |text| text.parse::<uuid::fmt::Hyphenated>().is_ok(),
    },
    Format { name: "date", variant: "Date", matches: |text| is_date_time(&[text, "T00:00:00Z"]) },
    Format { name: "time", variant: "Time", matches: |text| is_date_time(&["2000-01-01T", text]) },
    Format { name: "date-time", variant: "DateTime", matches: |text| is_date_time(&[text]) },
    Format { name: "ipv4", variant: "Ipv4", matches: |text| text.parse::<Ipv4Addr>().is_ok() },
    Format { name: "ipv6", variant: "Ipv6", matches: |text| text.parse::<Ipv6Addr>().is_ok() },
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
