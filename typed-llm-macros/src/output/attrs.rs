//! Reads `#[llm(...)]`, `#[serde(...)]` and doc comments into keys and values.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Expr, ExprLit, ExprPath, Lit, LitStr, Meta, Token, Type, parenthesized, token,
};

use super::errors::Errors;
use super::keys::{Form, Key, Place};
use super::literal::Literal;
use super::syntax::bare_expr;

mod word {
    syn::custom_keyword!(input);
    syn::custom_keyword!(output);
}

pub enum Value {
    Nothing,
    Text(LitStr),
    Expr(Box<Expr>),
    Path(ExprPath),
    Type(Box<Type>),
    Literal(Literal),
    /// An input, and the answer to it.
    Shot(Box<Expr>, Literal),
    Nested(Attrs),
    Names(Vec<Ident>),
}

pub struct Entry {
    pub name: &'static str,
    pub key: Ident,
    pub value: Value,
    pub from_serde: bool,
}

/// The attributes of one thing. Where both give a key, `llm` has the say over `serde`.
#[derive(Default)]
pub struct Attrs {
    pub entries: Vec<Entry>,
    docs: Vec<Expr>,
    /// Whether an attribute was not understood, and may have been meant to excuse the type.
    pub garbled: bool,
}

impl Attrs {
    pub fn parse(attributes: &[Attribute], place: Place, errors: &mut Errors) -> Self {
        let mut attrs = Self::default();
        for attribute in attributes {
            let Some(name) = attribute.path().get_ident().map(Ident::to_string) else { continue };
            match (name.as_str(), &attribute.meta) {
                ("doc", Meta::NameValue(doc)) => attrs.docs.push(doc.value.clone()),
                ("llm" | "serde", _) => {
                    let read = |input: ParseStream<'_>| {
                        attrs.read_list(input, name == "serde", place, errors)
                    };
                    let result = attribute.parse_args_with(read);
                    errors.keep(result);
                }
                _ => {}
            }
        }
        attrs
    }

    fn read_list(
        &mut self,
        input: ParseStream<'_>,
        serde: bool,
        place: Place,
        errors: &mut Errors,
    ) -> syn::Result<()> {
        while !input.is_empty() {
            let read = self.read_entry(input, serde, place, errors);
            errors.keep(read);
            while !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
                input.parse::<TokenTree>()?;
            }
        }
        Ok(())
    }

    fn read_entry(
        &mut self,
        input: ParseStream<'_>,
        serde: bool,
        place: Place,
        errors: &mut Errors,
    ) -> syn::Result<()> {
        let ident = Ident::parse_any(input)?;
        let refuse = |message| syn::Error::new_spanned(&ident, message);
        let name = ident.to_string();
        let key =
            if serde { Key::of_serde(&name, place) } else { Key::of_llm(&name, place).map(Some) };
        self.garbled |= key.is_err();
        let Some(key) = key.map_err(refuse)? else { return Ok(()) };
        let misuse = |error: syn::Error| {
            let span = if input.is_empty() { ident.span() } else { error.span() };
            syn::Error::new(span, format!("expected `{}{}`", key.name, key.usage))
        };
        let value = read_value(input, key, serde, errors).and_then(|value| {
            match input.is_empty() || input.peek(Token![,]) {
                true => Ok(value),
                false => Err(input.error("")),
            }
        });
        self.garbled |= value.is_err() && matches!(key.name, "skip" | "via_serde");
        let Some(value) = value.map_err(misuse)? else { return Ok(()) };
        if matches!(value, Value::Shot(..)) && !matches!(place, Place::Struct | Place::Enum) {
            return Err(refuse(
                "an example with an input is a whole answer; put it on the struct or enum".into(),
            ));
        }
        if !key.repeats()
            && self.entries.iter().any(|entry| entry.key == ident && entry.from_serde == serde)
        {
            return Err(refuse(format!("`{name}` is given twice; remove one")));
        }
        self.entries.push(Entry { name: key.name, key: ident, value, from_serde: serde });
        Ok(())
    }

    pub fn all(&self, name: &'static str) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.name == name)
    }

    pub fn get(&self, name: &'static str) -> Option<&Entry> {
        self.all(name).min_by_key(|entry| entry.from_serde)
    }

    /// Refuses each of `keys` that is present.
    pub fn forbid(&self, keys: &[&'static str], reason: &str, errors: &mut Errors) {
        for entry in keys.iter().filter_map(|key| self.get(key)) {
            errors.at(&entry.key, format!("`{}` {reason}", entry.key));
        }
    }

    pub fn has(&self, name: &'static str) -> bool {
        self.get(name).is_some()
    }

    pub fn text(&self, name: &'static str) -> Option<&LitStr> {
        self.get(name)?.text()
    }

    pub fn path(&self, name: &'static str) -> Option<&ExprPath> {
        self.get(name)?.path()
    }

    pub fn ty(&self, name: &'static str) -> Option<&Type> {
        let Value::Type(ty) = &self.get(name)?.value else { return None };
        Some(ty)
    }

    /// The examples that have an input.
    pub fn shots(&self) -> impl Iterator<Item = (&Expr, &Literal)> {
        self.all("example").filter_map(|entry| match &entry.value {
            Value::Shot(input, output) => Some((&**input, output)),
            _ => None,
        })
    }

    /// The examples of a whole type or variant, with or without an input.
    pub fn whole_examples(&self) -> impl Iterator<Item = Literal> {
        self.literals("example", true)
            .into_iter()
            .chain(self.shots().map(|(_, output)| output.clone()))
    }

    /// The literals of `key`. With `unquote`, JSON may be written in a string.
    pub fn literals(&self, key: &'static str, unquote: bool) -> Vec<Literal> {
        let literal = |entry: &Entry| match &entry.value {
            Value::Literal(literal) => {
                Some(if unquote { literal.unquoted() } else { literal.clone() })
            }
            _ => None,
        };
        self.all(key).filter_map(literal).collect()
    }

    /// An expression for the `description`, or else for the doc comment.
    pub fn description(&self) -> Option<TokenStream> {
        if let Some(Entry { value: Value::Expr(description), .. }) = self.get("description") {
            return Some(description.to_token_stream());
        }
        let written = |doc| match bare_expr(doc) {
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
            _ => None,
        };
        let docs = &self.docs;
        match docs.iter().map(written).collect::<Option<Vec<_>>>() {
            Some(comments) => {
                Some(tidy(&comments)).filter(|text| !text.is_empty()).map(|text| quote!(#text))
            }
            None => Some(quote!(::core::concat!(#(#docs, "\n"),*).trim_ascii())),
        }
    }
}

impl Entry {
    pub fn text(&self) -> Option<&LitStr> {
        let Value::Text(text) = &self.value else { return None };
        Some(text)
    }

    pub fn path(&self) -> Option<&ExprPath> {
        let Value::Path(path) = &self.value else { return None };
        Some(path)
    }
}

/// Joins doc comments, without their common indent or a block comment's stars.
fn tidy(comments: &[String]) -> String {
    let mut lines = Vec::new();
    for comment in comments {
        let starred = comment
            .lines()
            .skip(1)
            .map(str::trim)
            .all(|line| line.is_empty() || line.starts_with('*'));
        lines.extend(comment.split('\n').enumerate().map(|(number, line)| {
            match number > 0 && starred {
                true => line.trim().strip_prefix('*').unwrap_or(""),
                false => line.trim_end(),
            }
        }));
    }
    let indent = |line: &&str| line.len() - line.trim_start_matches(' ').len();
    let common = lines.iter().filter(|line| !line.is_empty()).map(indent).min().unwrap_or(0);
    lines
        .iter()
        .map(|line| line.get(common..).unwrap_or(""))
        .collect::<Vec<_>>()
        .join("\n")
        .trim()
        .to_owned()
}

/// Gives `None` for a value that concerns serialising alone.
fn read_value(
    input: ParseStream<'_>,
    key: &Key,
    serde: bool,
    errors: &mut Errors,
) -> syn::Result<Option<Value>> {
    if input.peek(token::Paren) && key.name.starts_with("rename") {
        return read_deserialize_half(input);
    }
    if input.peek(token::Paren)
        && matches!(key.form, Form::Each | Form::ViaSerde | Form::Names | Form::Literal)
    {
        // The group is parsed apart, so that an error in it leaves no stray tokens behind.
        let list;
        parenthesized!(list in input);
        let tokens: TokenStream = list.parse()?;
        let read = |list: ParseStream<'_>| read_group(list, key.form, errors);
        return syn::parse::Parser::parse2(read, tokens).map(Some);
    }
    if key.form == Form::Nothing || (key.form == Form::Default && !input.peek(Token![=])) {
        return Ok(Some(Value::Nothing));
    }
    input.parse::<Token![=]>()?;
    Ok(Some(match key.form {
        Form::Text => Value::Text(input.parse()?),
        Form::Path => Value::Path(quoted_or_not(input)?),
        Form::Type => Value::Type(quoted_or_not(input)?),
        Form::Literal => Value::Literal(input.parse()?),
        Form::Default if serde => Value::Path(quoted_or_not(input)?),
        Form::Default => read_default(input)?,
        Form::Expr => Value::Expr(input.parse()?),
        Form::Nothing | Form::Each | Form::ViaSerde | Form::Names => return Err(input.error("")),
    }))
}

fn read_group(list: ParseStream<'_>, form: Form, errors: &mut Errors) -> syn::Result<Value> {
    match form {
        Form::Each => {
            let mut attrs = Attrs::default();
            attrs.read_list(list, false, Place::Each, errors)?;
            Ok(Value::Nested(attrs))
        }
        Form::ViaSerde => {
            list.parse::<Token![as]>()?;
            list.parse::<Token![=]>()?;
            quoted_or_not(list).map(Value::Type)
        }
        Form::Literal => {
            let (_, _, input) =
                (list.parse::<word::input>()?, list.parse::<Token![=]>()?, list.parse()?);
            list.parse::<Token![,]>()?;
            let (_, _, output) = (
                list.parse::<word::output>()?,
                list.parse::<Token![=]>()?,
                list.parse::<Literal>()?,
            );
            list.parse::<Option<Token![,]>>()?;
            Ok(Value::Shot(input, output.unquoted()))
        }
        _ => Ok(Value::Names(
            Punctuated::<Ident, Token![,]>::parse_separated_nonempty(list)?.into_iter().collect(),
        )),
    }
}

/// `(serialize = "a", deserialize = "b")`
fn read_deserialize_half(input: ParseStream<'_>) -> syn::Result<Option<Value>> {
    let halves;
    parenthesized!(halves in input);
    let half = |input: ParseStream<'_>| {
        Ok((input.parse::<Ident>()?, input.parse::<Token![=]>()?, input.parse()?))
    };
    let mut text = None;
    for (direction, _, name) in Punctuated::<_, Token![,]>::parse_terminated_with(&halves, half)? {
        if direction == "deserialize" {
            text = Some(Value::Text(name));
        } else if direction != "serialize" {
            return Err(syn::Error::new_spanned(direction, ""));
        }
    }
    Ok(text)
}

/// A literal, a function (by its lower-case name) or any other expression.
fn read_default(input: ParseStream<'_>) -> syn::Result<Value> {
    let ahead = input.fork();
    if ahead.parse::<Literal>().is_ok() && (ahead.is_empty() || ahead.peek(Token![,])) {
        return input.parse().map(Value::Literal);
    }
    let expr: Expr = input.parse()?;
    let names_function = |path: &ExprPath| {
        path.path
            .segments
            .last()
            .is_some_and(|last| !last.ident.to_string().starts_with(char::is_uppercase))
    };
    Ok(match bare_expr(&expr) {
        Expr::Path(path) if names_function(path) => Value::Path(path.clone()),
        _ => Value::Expr(Box::new(expr)),
    })
}

fn quoted_or_not<T: Parse>(input: ParseStream<'_>) -> syn::Result<T> {
    if input.peek(LitStr) { input.parse::<LitStr>()?.parse() } else { input.parse() }
}
