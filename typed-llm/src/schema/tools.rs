//! The schemas that are offered to a model: the whole value, or a tool for each variant.

use serde_json::Value;

use super::keywords::{Object, alternatives, closed_object, overlay, take_annotations};
use super::names::Names;
use super::wire::{Covers, Draft};
use super::{Dialect, Schema, SchemaError, Tally, WireSchema};
use crate::shape::Tagging;

/// How to take the root's alternatives apart. It has one for each variant, in order, and perhaps
/// then a `null`.
#[derive(Clone)]
pub(crate) struct Union {
    pub(crate) tagging: Tagging,
    pub(crate) titles: Vec<String>,
    pub(crate) has_body: Vec<bool>,
    /// Whether the root is an `Option` of the union.
    pub(crate) optional: bool,
}

pub(super) fn whole(
    schema: &Schema,
    dialect: Dialect,
    as_object: bool,
) -> Result<WireSchema, SchemaError> {
    let source = &schema.0.source;
    Draft {
        name: schema.name().into(),
        title: &source.title,
        description: schema.description().into(),
        root: None,
        covers: Covers::All,
    }
    .finish(source, dialect, as_object)
}

pub(super) fn all(schema: &Schema, dialect: Dialect) -> Result<Vec<WireSchema>, SchemaError> {
    let source = &schema.0.source;
    let document = &source.document;
    let Some(union) = &source.union else { return Ok(vec![whole(schema, dialect, true)?]) };
    let mut forms = alternatives(document.resolve(&document.root));
    if union.optional && forms.is_some_and(|forms| forms.len() == 2) {
        forms = alternatives(document.present(&document.root));
    }
    let Some(forms) = forms else { return Ok(vec![whole(schema, dialect, true)?]) };

    let (mut names, mut tools) = (Names::default(), Vec::new());
    for (index, (form, title)) in forms.iter().zip(&union.titles).enumerate() {
        let mut root = document.inlined(&body(form.clone(), union, index));
        let description =
            root.as_object_mut().and_then(|keywords| keywords.shift_remove("description"));
        let description =
            description.as_ref().and_then(Value::as_str).unwrap_or_default().to_owned();
        let covers = Covers::Variant(index, form.clone());
        tools.push(
            Draft { name: names.claim(title), title, description, root: Some(root), covers }
                .finish(source, dialect, true)?,
        );
    }
    if union.optional {
        let (name, description) =
            (names.claim("nothing_found"), "Call this when the input fits no other tool.".into());
        let draft = Draft {
            name,
            title: "",
            description,
            root: Some(closed_object([])),
            covers: Covers::Null,
        };
        tools.push(draft.finish(source, dialect, true)?);
    }
    dialect
        .limits()
        .check(&Tally::of_request(tools.iter().map(WireSchema::tally)), &source.title)?;
    Ok(tools)
}

/// A variant's schema without its tag.
fn body(mut form: Value, union: &Union, index: usize) -> Value {
    let member = |mut form: Value, key: &str| {
        let notes = take_annotations(&mut form);
        overlay(form["properties"][key].take(), notes).into()
    };
    match union.tagging {
        _ if !union.has_body[index] => overlay(closed_object([]), description_of(&mut form)).into(),
        Tagging::External => member(form, &union.titles[index]),
        Tagging::Adjacent { content, .. } => member(form, content),
        Tagging::Internal { tag } => {
            untag(&mut form, tag);
            form
        }
        Tagging::Untagged => form,
    }
}

fn description_of(form: &mut Value) -> Object {
    take_annotations(form).into_iter().filter(|(keyword, _)| keyword == "description").collect()
}

fn untag(form: &mut Value, tag: &str) {
    for (keyword, value) in form.as_object_mut().into_iter().flatten() {
        match (keyword.as_str(), value) {
            ("anyOf", Value::Array(forms)) => forms.iter_mut().for_each(|form| untag(form, tag)),
            ("properties", Value::Object(properties)) => drop(properties.shift_remove(tag)),
            ("required", Value::Array(keys)) => keys.retain(|key| key != tag),
            ("examples", Value::Array(examples)) => {
                examples
                    .iter_mut()
                    .filter_map(Value::as_object_mut)
                    .for_each(|example| drop(example.shift_remove(tag)));
            }
            _ => {}
        }
    }
}
