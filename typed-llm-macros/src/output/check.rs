//! The mistakes that show in the type's own tokens. Those that need types are in `emit::assertions`.

use proc_macro2::Span;
use quote::ToTokens;
use syn::{Data, Type};

use super::attrs::{Attrs, Value};
use super::errors::Errors;
use super::item::{Body, Field, Form, Item, Name, Style, Tagging, Variant};
use super::literal::Json;
use super::syntax::option_of;

pub fn all(item: &Item<'_>, errors: &mut Errors) {
    container(item, errors);
    validator(&item.attrs, errors);
    for (variant, body) in item.bodies() {
        let attrs = variant.map_or(&item.attrs, |variant| &variant.attrs);
        field_names(item, body, errors);
        whole_examples(attrs, body, errors);
        body.fields.iter().for_each(|field| self::field(field, body.style, errors));
    }
    match &item.form {
        Form::Struct(body) => structure(item, body, errors),
        Form::Enum(variants) => enumeration(item, variants, errors),
        Form::Converted(_) => converted(item, errors),
    }
}

fn refuse(errors: &mut Errors, span: Span, message: String) {
    errors.keep::<()>(Err(syn::Error::new(span, message)));
}

fn container(item: &Item<'_>, errors: &mut Errors) {
    let attrs = &item.attrs;
    if attrs.has("tag") {
        attrs.forbid(&["untagged", "transparent"], "contradicts `tag`; remove one", errors);
    } else {
        attrs.forbid(&["content"], r#"needs a tag beside it; add `tag = "type"`"#, errors);
    }
    if attrs.has("try_from") {
        attrs.forbid(&["from"], "contradicts `try_from`; remove one", errors);
    }
    if let Tagging::Adjacent(tag, content) = item.tagging()
        && tag.text == content.text
    {
        refuse(
            errors,
            content.span,
            format!("`{}` is both the tag and the content; rename one", tag.text),
        );
    }
    if let Some(entry) =
        attrs.get("default").filter(|entry| matches!(entry.value, Value::Literal(_)))
    {
        errors.at(
            &entry.key,
            "a struct's default is not a literal; write `default` or `default = my_function`",
        );
    }
    if let Some(bound) = attrs.text("bound") {
        errors.keep(super::bounds::parse(bound));
    }
}

/// The fields of a converted type are not read, so a rule on one would never be enforced.
fn converted(item: &Item<'_>, errors: &mut Errors) {
    let attributes: Vec<_> = match &item.input.data {
        Data::Struct(data) => data.fields.iter().flat_map(|field| &field.attrs).collect(),
        Data::Enum(data) => (data.variants.iter())
            .flat_map(|variant| {
                variant.attrs.iter().chain(variant.fields.iter().flat_map(|field| &field.attrs))
            })
            .collect(),
        Data::Union(_) => Vec::new(),
    };
    for attribute in attributes.into_iter().filter(|attribute| attribute.path().is_ident("llm")) {
        errors.at(
            &attribute.meta,
            "this type is converted from another, and only that is read; put the attribute there",
        );
    }
}

fn validator(attrs: &Attrs, errors: &mut Errors) {
    if !attrs.has("validate") && !attrs.garbled {
        attrs.forbid(
            &["context"],
            "is an argument for a validator; add `validate = my_function`",
            errors,
        );
    }
}

fn structure(item: &Item<'_>, body: &Body, errors: &mut Errors) {
    if body.is_broken() {
        return;
    }
    if body.only().is_none() {
        item.attrs.forbid(
            &["transparent"],
            "needs exactly one field that is read; `skip` the others",
            errors,
        );
    }
    if matches!(body.style, Style::Newtype | Style::Tuple) && !item.attrs.has("transparent") {
        item.attrs.forbid(&["tag", "default"], "needs a struct with named fields", errors);
    }
    if let (Style::Newtype, [], [only]) = (body.style, &body.fields[..], &body.unread[..]) {
        only.attrs.forbid(&["skip"], "leaves this newtype nothing to read; remove it", errors);
    }
}

fn field(field: &Field, style: Style, errors: &mut Errors) {
    validator(&field.attrs, errors);
    if !field.is_named() {
        field.attrs.forbid(
            &["rename", "alias", "flatten", "default"],
            "needs a named field",
            errors,
        );
    } else if style == Style::Newtype {
        field.attrs.forbid(
            &["alias", "flatten", "default"],
            "does not apply in a `transparent` struct",
            errors,
        );
    } else if field.is_flattened() {
        let reason = "does not apply to a flattened field, which has no key of its own";
        field.attrs.forbid(&["alias", "default"], reason, errors);
    }
    for key in ["default", "example"] {
        for literal in field.literals(key) {
            literal_fits(key, field, &literal.json, literal.span, errors);
        }
    }
}

fn literal_fits(key: &str, field: &Field, json: &Json, span: Span, errors: &mut Errors) {
    if let Some(objection) = field.constraints.objection(json) {
        refuse(errors, span, format!("this {key} breaks the field's constraints: {objection}"));
    }
}

fn whole_examples(attrs: &Attrs, body: &Body, errors: &mut Errors) {
    for example in attrs.whole_examples() {
        if let Some(field) = body.only() {
            literal_fits("example", field, &example.json, example.span, errors);
        } else if let Json::Object(members) = &example.json {
            for (key, value) in members {
                if let Some(field) = body.fields.iter().find(|field| field.name.text == *key) {
                    literal_fits("example", field, value, example.span, errors);
                }
            }
        }
    }
}

fn field_names(item: &Item<'_>, body: &Body, errors: &mut Errors) {
    if body.style != Style::Named {
        return;
    }
    let keyed = body.fields.iter().filter(|field| !field.is_flattened());
    let names = distinct(keyed.map(|field| (&field.name, &field.attrs)), "fields", errors);
    if let Tagging::Internal(tag) = item.tagging()
        && let Some(name) = names.iter().find(|name| name.text == tag.text)
    {
        refuse(
            errors,
            name.span,
            format!("`{}` is also the tag; rename this field or the tag", tag.text),
        );
    }
}

/// Refuses a name or alias that is taken, and gives them all.
fn distinct<'a>(
    members: impl Iterator<Item = (&'a Name, &'a Attrs)>,
    what: &str,
    errors: &mut Errors,
) -> Vec<Name> {
    let mut names: Vec<Name> = Vec::new();
    for name in
        members.flat_map(|(name, attrs)| [name.clone()].into_iter().chain(name.aliases(attrs)))
    {
        if names.iter().any(|taken| taken.text == name.text) {
            refuse(
                errors,
                name.span,
                format!("two {what} are named `{}` in JSON; rename one", name.text),
            );
        }
        names.push(name);
    }
    names
}

fn enumeration(item: &Item<'_>, variants: &[Variant], errors: &mut Errors) {
    if let Data::Union(data) = &item.input.data {
        errors.at(
            data.union_token,
            "a model cannot say which field of a union it means; write an enum",
        );
    } else if variants.is_empty() {
        errors.at(
            &item.input.ident,
            "no reply can be an enum with no variants; add one that is not skipped",
        );
    }
    let tagging = item.tagging();
    if !matches!(tagging, Tagging::Untagged) {
        distinct(
            variants.iter().map(|variant| (&variant.name, &variant.attrs)),
            "variants",
            errors,
        );
    }
    for (index, variant) in variants.iter().enumerate() {
        validator(&variant.attrs, errors);
        let reason = "would turn any wrong answer into this variant; remove it, or add `#[llm(skip)]` to keep it for serde alone";
        variant.attrs.forbid(&["other"], reason, errors);
        let reason = "is opaque to the schema; move it to the variant's field, with `#[llm(via_serde(as = Type))]`";
        variant.attrs.forbid(&["with", "deserialize_with"], reason, errors);
        match tagging {
            Tagging::Internal(_) if variant.body.style == Style::Tuple => {
                errors.at(&variant.ident, "a tuple has no room for the tag; name these fields, or add `content = \"...\"`");
            }
            Tagging::Untagged => {
                if let Some(earlier) =
                    variants[..index].iter().find(|earlier| shadows(earlier, variant))
                {
                    let (earlier, later) = (&earlier.ident, &variant.ident);
                    let advice = "add `tag = \"type\"` in place of `untagged`, or make them differ";
                    errors.at(
                        later,
                        format!("whatever fits `{later}` is read as `{earlier}` first; {advice}"),
                    );
                }
            }
            _ => {}
        }
    }
}

/// Whether an untagged variant plainly takes all that a later one would.
fn shadows(earlier: &Variant, later: &Variant) -> bool {
    let (first, second) = (&earlier.body, &later.body);
    if earlier.attrs.has("validate") || first.is_broken() || second.is_broken() {
        return false;
    }
    let is_optional =
        |field: &Field| field.attrs.has("default") || option_of(&field.wire).is_some();
    let same =
        |a: &Type, b: &Type| a.to_token_stream().to_string() == b.to_token_stream().to_string();
    let covers = |a: &Field, b: &Field| {
        let unchecked =
            a.constraints.is_empty() && !a.attrs.has("validate") && !a.attrs.has("via_serde");
        let same_type =
            same(&a.wire, &b.wire) || option_of(&a.wire).is_some_and(|inner| same(inner, &b.wire));
        let same_key = a.name.text == b.name.text && a.is_flattened() == b.is_flattened();
        unchecked && same_key && same_type && (is_optional(a) || !is_optional(b))
    };
    match (first.style, second.style) {
        (Style::Named, Style::Named) => {
            second.fields.iter().all(|b| first.fields.iter().any(|a| covers(a, b)))
                && first
                    .fields
                    .iter()
                    .all(|a| is_optional(a) || second.fields.iter().any(|b| covers(a, b)))
        }
        (a, b) => {
            a == b
                && first.fields.len() == second.fields.len()
                && first.fields.iter().zip(&second.fields).all(|(a, b)| covers(a, b))
        }
    }
}
