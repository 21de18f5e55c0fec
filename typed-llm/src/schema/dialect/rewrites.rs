//! Small rewrites of one schema. Each leaves alone what it is not for.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::schema::document::Document;
use crate::schema::keywords::{
    Object, alternatives, append, closed_object, drop_needless_null, is_map, is_tuple, nullable,
    overlay, properties, referent, required, take_annotations, takes_null, types,
};
use crate::schema::notes;

fn take(schema: &mut Value, keyword: &str) -> Option<Value> {
    schema.as_object_mut()?.shift_remove(keyword)
}

/// Gives `schema` a new structure, and keeps what else it says.
fn restructure(schema: &mut Value, structure: Value) {
    take(schema, "type");
    if let Value::Object(keywords) = schema.take() {
        *schema = overlay(structure, keywords).into();
    }
}

pub(super) fn one_of_as_any_of(schema: &mut Value) {
    if schema.get("anyOf").is_none()
        && let Some(forms) = take(schema, "oneOf")
    {
        schema["anyOf"] = forms;
    }
}

/// A union of described names is one `enum`, which costs a provider much less.
pub(super) fn constants_as_enum(schema: &mut Value) {
    let Some(forms) = alternatives(schema) else { return };
    let is_name = |form: &Value| form["const"].is_string();
    if forms.iter().filter(|form| is_name(form)).count() < 2 {
        return;
    }
    let (names, others): (Vec<_>, Vec<_>) = forms.iter().cloned().partition(is_name);
    let mut merged = json!({ "type": "string", "enum": names.iter().map(|form| &form["const"]).collect::<Vec<_>>() });
    for mut form in names {
        let name = form["const"].to_string();
        notes::demote(&mut form, |keyword, _| matches!(keyword, "type" | "const" | "description"));
        if let (Some(keywords), Some(description)) =
            (merged.as_object_mut(), form["description"].as_str())
        {
            append(keywords, &format!("{name}: {description}"));
        }
    }
    if others.is_empty() {
        take(schema, "anyOf");
        restructure(schema, merged);
    } else {
        schema["anyOf"] = [merged].into_iter().chain(others).collect();
    }
}

pub(super) fn constant_as_enum(schema: &mut Value) {
    if let Some(value) = take(schema, "const") {
        schema["enum"] = json!([value]);
    }
}

/// Leaves a list of types only where it is one plain scalar or null.
pub(super) fn split_types(schema: &mut Value) {
    if !schema["type"].is_array() {
        return;
    }
    let names: Vec<String> = types(schema).into_iter().map(str::to_owned).collect();
    let is_plain = schema.get("enum").is_none()
        && !names.iter().any(|name| name == "object" || name == "array");
    if names.len() < 2 || (is_plain && names.len() == 2 && takes_null(schema)) {
        return;
    }
    let mut outer = take_annotations(schema);
    let form = |name: &String| {
        let belongs = |keyword: &str| match keyword {
            "properties"
            | "required"
            | "additionalProperties"
            | "propertyNames"
            | "minProperties"
            | "maxProperties" => name == "object",
            "items" | "prefixItems" | "minItems" | "maxItems" | "uniqueItems" => name == "array",
            "pattern" | "format" | "minLength" | "maxLength" => name == "string",
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
                name == "number" || name == "integer"
            }
            _ => name != "null",
        };
        let keywords =
            schema.as_object().into_iter().flatten().filter(|(keyword, _)| belongs(keyword));
        let mut form: Value = keywords.map(|(keyword, value)| (keyword, value.clone())).collect();
        form["type"] = name.as_str().into();
        if let Some(Value::Array(values)) = form.get_mut("enum") {
            values.retain(|value| super::reframe::has_type(value, name));
        }
        (form["enum"] != json!([])).then_some(form)
    };
    let forms = names.iter().filter(|name| *name != "null" || takes_null(schema)).filter_map(form);
    outer.insert("anyOf".into(), forms.collect());
    *schema = outer.into();
}

pub(super) fn map_as_entries(schema: &mut Value) {
    if !is_map(schema) {
        return;
    }
    let mut key =
        take(schema, "propertyNames").filter(Value::is_object).unwrap_or_else(|| json!({}));
    if alternatives(&key).is_none() && referent(&key).is_none() {
        key["type"] = "string".into();
    }
    // Such a pattern is long, and the description says the same.
    if key["$comment"] == crate::schema::keywords::INTEGER_KEY {
        key["pattern"] = "^-?[0-9]+$".into();
    }
    let value = take(schema, "additionalProperties").unwrap_or_else(|| json!({}));
    take(schema, "properties");
    let entry = closed_object([("key", key, true), ("value", value, true)]);
    let mut list =
        json!({ "type": "array", "description": "One entry for each key.", "items": entry });
    for (from, to) in [("minProperties", "minItems"), ("maxProperties", "maxItems")] {
        if let Some(count) = take(schema, from) {
            list[to] = count;
        }
    }
    // These are in the form that the model must not use.
    take(schema, "default");
    take(schema, "required");
    restructure(schema, list);
}

pub(super) fn tuple_as_object(schema: &mut Value) {
    if !is_tuple(schema) {
        if schema.get("prefixItems").is_some() {
            // Alone, it would speak for the first items too. The survey refuses what is left.
            take(schema, "items");
        }
        return;
    }
    let Some(Value::Array(items)) = take(schema, "prefixItems") else { return };
    for keyword in ["items", "minItems", "maxItems", "default"] {
        take(schema, keyword);
    }
    let keys: Vec<_> = (0..items.len()).map(|index| index.to_string()).collect();
    restructure(
        schema,
        closed_object(keys.iter().zip(items).map(|(key, item)| (key.as_str(), item, true))),
    );
}

/// Each property, with whether it is required.
fn take_members(schema: &mut Value) -> Option<Vec<(String, Value, bool)>> {
    let Some(Value::Object(properties)) = schema.get_mut("properties").map(Value::take) else {
        return None;
    };
    let required: HashSet<_> = required(schema).collect();
    let member = |(key, property): (String, Value)| {
        let is_required = required.contains(key.as_str());
        (key, property, is_required)
    };
    Some(properties.into_iter().map(member).collect())
}

fn put_members(schema: &mut Value, members: Vec<(String, Value, bool)>) {
    schema["required"] =
        members.iter().filter(|(.., required)| *required).map(|(key, ..)| key.as_str()).collect();
    schema["properties"] = members.into_iter().map(|(key, property, _)| (key, property)).collect();
}

/// `null` stands for a property that is left out.
pub(super) fn require_all(schema: &mut Value) {
    let Some(members) = take_members(schema) else { return };
    let member = |(key, property, required)| {
        (key, if required { property } else { nullable(property) }, true)
    };
    put_members(schema, members.into_iter().map(member).collect());
}

/// Claude may skip an optional property that comes before a required one, and has few unions to spare.
pub(super) fn optionals_last(schema: &mut Value) {
    let Some(mut members) = take_members(schema) else { return };
    members.sort_by_key(|(.., required)| !required);
    members
        .iter_mut()
        .filter(|(.., required)| !required)
        .for_each(|(_, property, _)| drop_needless_null(property));
    put_members(schema, members);
}

/// An object that asks for other keys stays open, for the survey to refuse.
pub(super) fn close(schema: &mut Value) {
    if schema["type"] == "object" && !schema["additionalProperties"].is_object() {
        schema["additionalProperties"] = false.into();
        if schema.get("properties").is_none() {
            (schema["properties"], schema["required"]) = (json!({}), json!([]));
        }
    }
}

/// Left free to add keys, a small model goes on inventing them.
pub(super) fn close_unless_map(schema: &mut Value) {
    if properties(schema).next().is_some()
        && schema.get("additionalProperties").or(schema.get("patternProperties")).is_none()
    {
        schema["additionalProperties"] = false.into();
    }
}

pub(super) fn order_properties(schema: &mut Value) {
    let keys: Vec<Value> = properties(schema).map(|(key, _)| key.as_str().into()).collect();
    if keys.len() > 1 {
        schema["propertyOrdering"] = keys.into();
    }
}

fn is_described_reference(schema: &Value) -> bool {
    referent(schema).is_some() && schema.as_object().is_some_and(|keywords| keywords.len() > 1)
}

/// A `$ref` may have nothing beside it.
pub(super) fn isolate_reference(schema: &mut Value) {
    if is_described_reference(schema) {
        let reference =
            Object::from_iter(take(schema, "$ref").map(|target| ("$ref".into(), target)));
        schema["anyOf"] = json!([reference]);
    }
}

pub(super) fn inline_described_reference(schema: &mut Value, document: &Document) {
    if is_described_reference(schema) {
        *schema = document.inlined(schema);
    }
}

/// Whether a pattern keeps to what grammar compilers share: no look-around, flags, back-references,
/// boundaries, Unicode or POSIX classes, or long repeats.
pub(super) fn is_portable(pattern: &str) -> bool {
    let escapes_are_plain = pattern.replace(r"\\", "").split('\\').skip(1).all(|rest| {
        rest.starts_with(|letter: char| {
            letter.is_ascii_punctuation() || "dDwWsSnrt".contains(letter)
        })
    });
    let groups_are_plain = pattern.split("(?").skip(1).all(|rest| rest.starts_with(':'));
    let repeats_are_short = pattern
        .split(['{', ','])
        .skip(1)
        .all(|rest| rest.bytes().take_while(u8::is_ascii_digit).count() < 3);
    escapes_are_plain
        && groups_are_plain
        && repeats_are_short
        && !pattern.contains("[:")
        && !pattern.contains("&&")
}

/// Whether a portable pattern also spans the whole string, and spells out its classes.
pub(super) fn is_literal_and_anchored(pattern: &str) -> bool {
    let inside = pattern.strip_prefix('^').and_then(|rest| rest.strip_suffix('$'));
    let is_plain = |rest: &str| rest.starts_with(['.', '+', '*', '?', '(', ')', '[', ']', '|']);
    inside.is_some_and(|inside| {
        !inside.replace("[^", "[").contains(['^', '$']) && inside.split('\\').skip(1).all(is_plain)
    }) && is_portable(pattern)
}
