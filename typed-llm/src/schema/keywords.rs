//! Reads and changes the keywords of one schema.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

pub(crate) type Object = Map<String, Value>;

/// Marks a string that must be words of the input.
pub(crate) const VERBATIM: &str = "x-verbatim";

/// The `$comment` of an `Option` that is not `None` when it is absent.
pub(super) const DEFAULT_IS_NOT_NULL: &str = "has a default other than null";

/// The `$comment` of a map's key whose pattern only spells out its description.
pub(super) const INTEGER_KEY: &str = "an integer key";

/// The keywords that say nothing of validity.
pub(crate) const ANNOTATIONS: [&str; 5] =
    ["title", "description", "default", "examples", "$comment"];

const DEFS: &str = "#/$defs/";

/// The keywords whose value is a schema or a list of them.
const HOLD_SCHEMAS: &[&str] = &[
    "additionalProperties",
    "allOf",
    "anyOf",
    "contains",
    "else",
    "if",
    "items",
    "not",
    "oneOf",
    "prefixItems",
    "propertyNames",
    "then",
    "unevaluatedItems",
    "unevaluatedProperties",
];

/// The keywords whose value is an object of schemas.
const NAME_SCHEMAS: &[&str] = &["properties", "patternProperties", "dependentSchemas"];

/// A schema that takes its parts, where `json!` would copy them.
pub(crate) fn keywords<const N: usize>(parts: [(&str, Value); N]) -> Value {
    parts.into_iter().collect()
}

pub(crate) fn reference(name: &str) -> Value {
    keywords([("$ref", format!("{DEFS}{name}").into())])
}

/// The name of the definition that `schema` refers to.
pub(crate) fn referent(schema: &Value) -> Option<&str> {
    schema.get("$ref")?.as_str()?.strip_prefix(DEFS)
}

macro_rules! subschemas {
    ($name:ident, $as_object:ident, $values:ident, $($mutable:tt)?) => {
        /// The schemas directly inside `schema`.
        pub(crate) fn $name(schema: &$($mutable)? Value) -> Vec<&$($mutable)? Value> {
            let mut found = Vec::new();
            for (keyword, value) in schema.$as_object().into_iter().flatten() {
                if NAME_SCHEMAS.contains(&keyword.as_str()) {
                    found.extend(value.$as_object().into_iter().flat_map(|schemas| schemas.$values()));
                } else if HOLD_SCHEMAS.contains(&keyword.as_str()) {
                    match value {
                        Value::Array(schemas) => found.extend(schemas),
                        _ => found.push(value),
                    }
                }
            }
            found
        }
    };
}

subschemas!(children, as_object, values,);
subschemas!(children_mut, as_object_mut, values_mut, mut);

/// A copy of a keyword's value, with `copy` of each schema in it.
#[cfg(feature = "dynamic")]
pub(crate) fn map_children(
    keyword: &str,
    value: &Value,
    mut copy: impl FnMut(&Value) -> Value,
) -> Value {
    match value {
        Value::Object(schemas) if NAME_SCHEMAS.contains(&keyword) => {
            schemas.iter().map(|(name, schema)| (name, copy(schema))).collect()
        }
        _ if !HOLD_SCHEMAS.contains(&keyword) => value.clone(),
        Value::Array(schemas) => schemas.iter().map(copy).collect(),
        schema => copy(schema),
    }
}

/// Calls `visit` on `schema`, then on what is inside it after that.
pub(crate) fn walk(schema: &mut Value, visit: &mut impl FnMut(&mut Value)) {
    visit(schema);
    children_mut(schema).into_iter().for_each(|child| walk(child, visit));
}

pub(crate) fn alternatives(schema: &Value) -> Option<&Vec<Value>> {
    schema.get("anyOf").or_else(|| schema.get("oneOf"))?.as_array()
}

pub(crate) fn types(schema: &Value) -> Vec<&str> {
    match &schema["type"] {
        Value::Array(names) => names.iter().filter_map(Value::as_str).collect(),
        name => name.as_str().into_iter().collect(),
    }
}

pub(crate) fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

pub(crate) fn required(schema: &Value) -> impl Iterator<Item = &str> {
    schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// Each property, with whether it is required.
pub(crate) fn members(schema: &Value) -> impl Iterator<Item = (&String, &Value, bool)> {
    let required: HashSet<_> = required(schema).collect();
    properties(schema).map(move |(key, property)| (key, property, required.contains(key.as_str())))
}

/// An object with these properties and no others, each with whether it is required.
pub(super) fn closed_object<'a>(
    members: impl IntoIterator<Item = (&'a str, Value, bool)>,
) -> Value {
    let (mut properties, mut required) = (Object::new(), Vec::new());
    for (key, schema, is_required) in members {
        properties.insert(key.to_owned(), schema);
        required.extend(is_required.then_some(key));
    }
    keywords([
        ("type", "object".into()),
        ("properties", properties.into()),
        ("required", required.into()),
        ("additionalProperties", false.into()),
    ])
}

/// Whether it is an object whose keys are data.
pub(crate) fn is_map(schema: &Value) -> bool {
    types(schema).contains(&"object")
        && properties(schema).next().is_none()
        && schema["additionalProperties"] != false
}

/// Whether it is an array with a schema for each position.
pub(crate) fn is_tuple(schema: &Value) -> bool {
    schema["prefixItems"].as_array().is_some_and(|items| schema["maxItems"] == items.len())
}

/// Whether it names `null` as one of its forms.
pub(crate) fn takes_null(schema: &Value) -> bool {
    match (alternatives(schema), schema["enum"].as_array()) {
        (Some(alternatives), _) => alternatives.iter().any(takes_null),
        (_, Some(values)) => values.contains(&Value::Null),
        _ => types(schema).contains(&"null"),
    }
}

pub(super) fn nullable(mut schema: Value) -> Value {
    let is_plain = ["enum", "const", "not", "$ref", "allOf", "anyOf", "oneOf"]
        .iter()
        .all(|key| schema.get(key).is_none());
    let mut names = types(&schema);
    if takes_null(&schema) || (is_plain && names.is_empty()) {
        return schema;
    }
    // Not every provider reads an object or an array in a list of types.
    if is_plain && !names.contains(&"object") && !names.contains(&"array") {
        names.push("null");
        schema["type"] = json!(names);
        return schema;
    }
    let mut outer = take_annotations(&mut schema);
    let mut all = match schema
        .as_object()
        .filter(|keywords| keywords.len() == 1)
        .and(alternatives(&schema))
    {
        Some(alternatives) => alternatives.clone(),
        None => vec![schema],
    };
    all.push(json!({ "type": "null" }));
    outer.insert("anyOf".into(), all.into());
    outer.into()
}

/// Drops `null` from a property that need not be present, where leaving it out says the same.
pub(super) fn drop_needless_null(schema: &mut Value) {
    if !schema["default"].is_null() || schema["$comment"] == DEFAULT_IS_NOT_NULL {
        return;
    }
    let Value::Object(keywords) = schema else { return };
    let nulls =
        [("type", json!("null")), ("enum", Value::Null), ("anyOf", json!({ "type": "null" }))];
    for (keyword, null) in nulls {
        let Some(Value::Array(forms)) = keywords.get_mut(keyword) else { continue };
        if forms.iter().any(|form| *form != null) {
            forms.retain(|form| *form != null);
        }
        match (keyword, &forms[..]) {
            ("type", [only]) => keywords["type"] = only.clone(),
            ("anyOf", [only]) => {
                let only = only.clone();
                keywords.shift_remove("anyOf");
                *keywords = overlay(only, std::mem::take(keywords));
            }
            _ => {}
        }
    }
}

/// Removes and gives the [`ANNOTATIONS`].
pub(crate) fn take_annotations(schema: &mut Value) -> Object {
    ANNOTATIONS
        .into_iter()
        .filter_map(|key| schema.as_object_mut()?.shift_remove_entry(key))
        .collect()
}

/// `inner` with the keywords of the place where it is used. Both descriptions are kept.
pub(crate) fn overlay(inner: Value, mut outer: Object) -> Object {
    let mut merged = if let Value::Object(keywords) = inner { keywords } else { Object::new() };
    if let Some(Value::String(own)) = merged.get("description") {
        append(&mut outer, own);
    }
    merged.extend(outer);
    merged
}

/// Adds a line to the description.
pub(super) fn append(keywords: &mut Object, line: &str) {
    match keywords.get_mut("description") {
        _ if line.is_empty() => {}
        Some(Value::String(description)) if description == line => {}
        Some(Value::String(description)) if !description.is_empty() => {
            description.extend(["\n", line])
        }
        _ => drop(keywords.insert("description".into(), line.into())),
    }
}
