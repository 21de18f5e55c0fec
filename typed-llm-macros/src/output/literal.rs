//! The JSON that a `default` or an `example` writes out.

use std::fmt;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use serde_json::Value;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Ident, Lit, LitStr, Token, braced, bracketed, parenthesized, token};

#[derive(Clone)]
pub struct Literal {
    pub span: Span,
    pub json: Json,
}

#[derive(Clone)]
pub enum Json {
    Null,
    Bool(bool),
    /// As JSON writes it.
    Number(String),
    Text(String),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Literal {
    /// Reads a string that holds a JSON object or array as that.
    pub fn unquoted(&self) -> Self {
        let quoted = match &self.json {
            Json::Text(text) => {
                text.parse::<Value>().ok().filter(|json| json.is_object() || json.is_array())
            }
            _ => None,
        };
        Self { span: self.span, json: quoted.map_or_else(|| self.json.clone(), Json::from) }
    }
}

impl Parse for Literal {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        Ok(Self { span: input.span(), json: input.parse()? })
    }
}

impl Parse for Json {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let inner;
        if input.peek(token::Bracket) {
            bracketed!(inner in input);
            return Self::list(&inner);
        }
        if input.peek(token::Paren) {
            parenthesized!(inner in input);
            return Self::list(&inner);
        }
        if input.peek(token::Brace) {
            braced!(inner in input);
            return Ok(Self::Object(
                inner.parse_terminated(Self::member, Token![,])?.into_iter().collect(),
            ));
        }
        if input.peek(Ident) {
            let word: Ident = input.parse()?;
            return match word.to_string().as_str() {
                "null" | "None" => Ok(Self::Null),
                "vec" => input.parse::<Token![!]>().and_then(|_| input.parse()),
                "Some" => {
                    parenthesized!(inner in input);
                    inner.parse()
                }
                _ => Err(syn::Error::new_spanned(word, "expected a literal")),
            };
        }
        match input.parse()? {
            Lit::Str(text) => Ok(Self::Text(text.value())),
            Lit::Char(letter) => Ok(Self::Text(letter.value().into())),
            Lit::Bool(flag) => Ok(Self::Bool(flag.value)),
            Lit::Int(number) => Ok(Self::Number(number.base10_digits().into())),
            Lit::Float(number) => match number.base10_digits() {
                digits if digits.parse::<serde_json::Number>().is_ok() => {
                    Ok(Self::Number(digits.into()))
                }
                _ => Ok(Self::Number(Value::from(number.base10_parse::<f64>()?).to_string())),
            },
            other => Err(syn::Error::new_spanned(other, "expected a literal")),
        }
    }
}

impl Json {
    fn list(input: ParseStream<'_>) -> syn::Result<Self> {
        Ok(Self::List(input.parse_terminated(Self::parse, Token![,])?.into_iter().collect()))
    }

    fn member(input: ParseStream<'_>) -> syn::Result<(String, Self)> {
        let key = match input.parse::<Option<LitStr>>()? {
            Some(key) => key.value(),
            None => Ident::parse_any(input)?.unraw().to_string(),
        };
        input.parse::<Token![:]>()?;
        Ok((key, input.parse()?))
    }

    /// The items of a list, or the values of an object.
    pub fn items(&self) -> Vec<&Self> {
        match self {
            Self::List(items) => items.iter().collect(),
            Self::Object(members) => members.iter().map(|(_, value)| value).collect(),
            _ => Vec::new(),
        }
    }

    /// A constant expression for the runtime's `Literal`.
    pub fn constant(&self) -> TokenStream {
        let items = self.items().into_iter().map(Self::constant);
        match self {
            Self::Null => quote!(__llm::Literal::Null),
            Self::Bool(_) => quote!(__llm::Literal::Bool),
            Self::Number(digits) => {
                let number = number(digits);
                quote!(__llm::Literal::Number(#number))
            }
            Self::Text(text) => {
                let formats = super::formats::matching(text);
                quote!(__llm::Literal::Text(#text, &[#(#formats),*]))
            }
            Self::List(_) => quote!(__llm::Literal::List(&[#(#items),*])),
            Self::Object(members) => {
                let keys = members.iter().map(|(key, _)| key);
                quote!(__llm::Literal::Object(&[#((#keys, #items)),*]))
            }
        }
    }
}

/// A constant expression for the runtime's `Number`.
pub fn number(digits: &str) -> TokenStream {
    match (digits.parse::<i128>(), digits.parse::<u128>(), digits.parse::<f64>()) {
        (Ok(value), ..) => quote!(__llm::Number::Int(#value)),
        (_, Ok(value), _) => quote!(__llm::Number::Huge(#value)),
        (.., Ok(value)) if value.is_finite() => quote!(__llm::Number::Float(#value)),
        _ => quote!(__llm::Number::Float(::core::primitive::f64::INFINITY)),
    }
}

impl From<Value> for Json {
    fn from(value: Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(flag) => Self::Bool(flag),
            Value::Number(number) => Self::Number(number.to_string()),
            Value::String(text) => Self::Text(text),
            Value::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Value::Object(members) => {
                Self::Object(members.into_iter().map(|(key, value)| (key, value.into())).collect())
            }
        }
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(flag) => flag.fmt(f),
            Self::Number(digits) => f.write_str(digits),
            Self::Text(text) => Value::from(text.as_str()).fmt(f),
            Self::List(items) => {
                write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(","))
            }
            Self::Object(members) => {
                let member = |(key, value): &(String, Self)| {
                    format!("{}:{value}", Value::from(key.as_str()))
                };
                write!(f, "{{{}}}", members.iter().map(member).collect::<Vec<_>>().join(","))
            }
        }
    }
}
