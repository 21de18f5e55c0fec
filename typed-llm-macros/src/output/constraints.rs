//! `range`, `length`, `pattern`, `format`, `verbatim` and `each`.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use regex_automata::meta::Regex;
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, ExprUnary, Lit, LitStr, RangeLimits, UnOp};

use super::attrs::{Attrs, Value};
use super::errors::Errors;
use super::formats;
use super::literal::{Json, number};
use super::syntax::{bare_expr, generated};

/// The constraints on one value.
#[derive(Default)]
pub struct Constraints {
    /// Each one's name, where it stands, and its initialiser in the runtime's `Rules`.
    pub rules: Vec<(&'static str, Span, TokenStream)>,
    pub each: Option<Box<Constraints>>,
    pattern: Option<String>,
}

impl Constraints {
    pub fn parse(attrs: &Attrs, errors: &mut Errors) -> Self {
        let mut this = Self::default();
        for entry in &attrs.entries {
            let rule = match (entry.name, &entry.value) {
                ("range", Value::Expr(bounds)) => range(bounds),
                ("length", Value::Expr(bounds)) => length(bounds),
                ("pattern", Value::Text(source)) => {
                    pattern(source).inspect(|_| this.pattern = Some(source.value()))
                }
                ("format", Value::Text(name)) => {
                    formats::named(name).map(|format| quote!(format: __llm::Some(#format)))
                }
                ("verbatim", _) => Ok(quote!(verbatim: true)),
                ("each", Value::Nested(attrs)) => {
                    let items = this.each.insert(Box::new(Self::parse(attrs, errors))).constant();
                    Ok(quote!(each: __llm::Some(#items)))
                }
                _ => continue,
            };
            this.rules.extend(errors.keep(rule).map(|rule| (entry.name, entry.key.span(), rule)));
        }
        this
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// A constant expression for a reference to the runtime's `Rules`.
    pub fn constant(&self) -> TokenStream {
        let rules = self.rules.iter().map(|(.., rule)| rule);
        quote!(&__llm::Rules { #(#rules,)* ..__llm::Rules::NONE })
    }

    /// How `json` breaks a pattern. Const evaluation checks the other constraints.
    pub fn objection(&self, json: &Json) -> Option<String> {
        let Json::Text(text) = json else {
            return json.items().into_iter().find_map(|item| self.each.as_ref()?.objection(item));
        };
        let pattern = self.pattern.as_ref()?;
        (!Regex::new(pattern).ok()?.is_match(text))
            .then(|| format!("{json} does not match the pattern `{pattern}`"))
    }
}

fn range(bounds: &Expr) -> syn::Result<TokenStream> {
    let bound = |end: Option<&Expr>, included: bool| match end.map(bound_number) {
        None => quote!(__llm::Bound::Unbounded),
        Some(number) if included => quote!(__llm::Bound::Included(#number)),
        Some(number) => quote!(__llm::Bound::Excluded(#number)),
    };
    // One half of a pair such as `(Excluded(0.0), Unbounded)`.
    let named = |end: &Expr| {
        let (name, argument) = match bare_expr(end) {
            Expr::Call(call) if call.args.len() == 1 => (&*call.func, call.args.first()),
            name => (name, None),
        };
        let Expr::Path(name) = name else { return None };
        match (name.path.segments.last()?.ident.to_string().as_str(), argument) {
            ("Included", Some(_)) => Some(bound(argument, true)),
            ("Excluded", Some(_)) | ("Unbounded", None) => Some(bound(argument, false)),
            _ => None,
        }
    };
    let ends = match bare_expr(bounds) {
        Expr::Range(range) => {
            let closed = matches!(range.limits, RangeLimits::Closed(_));
            Some((bound(range.start.as_deref(), true), bound(range.end.as_deref(), closed)))
        }
        Expr::Tuple(pair) if pair.elems.len() == 2 => {
            named(&pair.elems[0]).zip(named(&pair.elems[1]))
        }
        _ => None,
    };
    let usage = "expected a range such as `1..=10`, `0.0..` or `(Excluded(0.0), Unbounded)`";
    let (min, max) = ends.ok_or_else(|| syn::Error::new_spanned(bounds, usage))?;
    Ok(quote!(range: __llm::Range { min: #min, max: #max }))
}

fn bound_number(bound: &Expr) -> TokenStream {
    let (sign, size) = match bare_expr(bound) {
        Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. }) => ("-", bare_expr(expr)),
        size => ("", size),
    };
    match size {
        Expr::Lit(ExprLit { lit: Lit::Int(size), .. }) => {
            number(&[sign, size.base10_digits()].concat())
        }
        Expr::Lit(ExprLit { lit: Lit::Float(size), .. }) => {
            number(&[sign, size.base10_digits()].concat())
        }
        // The block keeps a cast from choosing the type of the literals in an expression.
        _ => {
            quote_spanned!(generated(bound.span())=> { let __n = #bound; __llm::bound(__n, __n as _, __n as _, __n as _) })
        }
    }
}

fn length(bounds: &Expr) -> syn::Result<TokenStream> {
    let (start, end, closed) = match bare_expr(bounds) {
        Expr::Range(range) => (
            range.start.as_deref(),
            range.end.as_deref(),
            matches!(range.limits, RangeLimits::Closed(_)),
        ),
        exactly => (Some(exactly), Some(exactly), true),
    };
    let is_no_count = |end: &&Expr| match bare_expr(end) {
        Expr::Lit(literal) => !matches!(literal.lit, Lit::Int(_)),
        other => matches!(other, Expr::Unary(_) | Expr::Tuple(_)),
    };
    if let Some(end) = start.into_iter().chain(end).find(is_no_count) {
        return Err(syn::Error::new_spanned(
            end,
            "a length is a count; write one such as `3`, `1..` or `1..=80`",
        ));
    }
    let start = start.map_or_else(|| quote!(0), |start| quote!(#start));
    Ok(match end {
        None => quote!(length: __llm::Length { min: #start, max: !0 }),
        Some(end) if closed => quote!(length: __llm::Length { min: #start, max: #end }),
        Some(end) => quote!(length: __llm::half_open(#start, #end)),
    })
}

fn pattern(source: &LitStr) -> syn::Result<TokenStream> {
    let text = source.value();
    // Compiling is slow in a macro, and only long counted repeats make it fail where parsing did not.
    let may_be_huge = text
        .split(['{', ','])
        .skip(1)
        .any(|rest| rest.bytes().take_while(u8::is_ascii_digit).count() > 1);
    let fault = match regex_syntax::parse(&text) {
        Err(regex_syntax::Error::Parse(error)) => Some(error.kind().to_string()),
        Err(regex_syntax::Error::Translate(error)) => Some(error.kind().to_string()),
        Err(error) => Some(error.to_string()),
        Ok(_) if may_be_huge && Regex::new(&text).is_err() => {
            Some("it is too large; use `length` for counts".into())
        }
        Ok(_) => None,
    };
    if let Some(fault) = fault {
        return Err(syn::Error::new_spanned(
            source,
            format!("invalid regular expression: {fault}"),
        ));
    }
    Ok(quote!(pattern: __llm::Some(__llm::Pattern {
        source: #source,
        cell: || {
            static __CELL: __llm::PatternCell = __llm::PatternCell::new();
            &__CELL
        },
    })))
}
