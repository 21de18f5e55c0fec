//! Does to a value what the rewrites did to its schema, for examples that a model is shown.

use serde_json::{Value, json};

use super::{Dialect, WRAPPER};
use crate::schema::document::Document;
use crate::schema::keywords::{
    alternatives, drop_needless_null, is_map, is_tuple, members, required, takes_null, types,
};

/// A union can hold itself with nothing around it.
const MAX_UNIONS: usize = 16;

pub(in crate::schema) fn reframe(
    dialect: Dialect,
    document: &Document,
    schema: &Value,
    value: Value,
    wrapped: bool,
) -> Value {
    let value =
        if dialect.limits().closed { rewritten(dialect, document, schema, value) } else { value };
    if wrapped { json!({ WRAPPER: value }) } else { value }
}

fn rewritten(dialect: Dialect, document: &Document, schema: &Value, value: Value) -> Value {
    let Some(schema) = form_of(document, schema, &value, 0) else { return value };
    let part = |schema, value| rewritten(dialect, document, schema, value);
    match value {
        Value::Object(entries) if is_map(schema) => {
            let entry = |(key, value)| json!({ "key": key, "value": part(&schema["additionalProperties"], value) });
            entries.into_iter().map(entry).collect()
        }
        Value::Object(mut given) => {
            let member = |(key, property, is_required): (&String, _, bool)| {
                let value = given.get_mut(key).map(Value::take).unwrap_or_default();
                let is_left_out =
                    dialect == Dialect::Anthropic && value.is_null() && !is_required && {
                        let mut sent = Value::clone(property);
                        drop_needless_null(&mut sent);
                        !takes_null(&sent)
                    };
                (!is_left_out).then(|| (key.clone(), part(property, value)))
            };
            members(schema).filter_map(member).collect()
        }
        Value::Array(items) if is_tuple(schema) => items
            .into_iter()
            .enumerate()
            .map(|(index, item)| (index.to_string(), part(&schema["prefixItems"][index], item)))
            .collect(),
        Value::Array(items) => items.into_iter().map(|item| part(&schema["items"], item)).collect(),
        scalar => scalar,
    }
}

/// Whether a valid value is of this alternative, rather than of another.
pub(in crate::schema) fn resembles(document: &Document, schema: &Value, value: &Value) -> bool {
    form_of(document, schema, value, 0).is_some()
}

/// The first form of `schema` that has the structure of `value`.
fn form_of<'a>(
    document: &'a Document,
    schema: &'a Value,
    value: &Value,
    unions: usize,
) -> Option<&'a Value> {
    let schema = document.resolve(schema);
    if let Some(forms) = alternatives(schema) {
        return forms
            .iter()
            .filter(|_| unions < MAX_UNIONS)
            .find_map(|form| form_of(document, form, value, unions + 1));
    }
    let fits = |schema, value| resembles(document, schema, value);
    let inside_fits = match value {
        Value::Object(members) => {
            required(schema).all(|key| members.contains_key(key))
                && members.iter().all(|(key, value)| {
                    fits(
                        schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]),
                        value,
                    )
                })
        }
        Value::Array(items) => items.iter().enumerate().all(|(index, item)| {
            fits(schema["prefixItems"].get(index).unwrap_or(&schema["items"]), item)
        }),
        _ => true,
    };
    let names = types(schema);
    let fits = schema != false
        && (names.is_empty() || names.iter().any(|name| has_type(value, name)))
        && schema.get("const").is_none_or(|constant| constant == value)
        && schema["enum"].as_array().is_none_or(|values| values.contains(value));
    (fits && inside_fits).then_some(schema)
}

pub(super) fn has_type(value: &Value, name: &str) -> bool {
    match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => {
            name == "number"
                || (name == "integer" && number.as_f64().is_some_and(|it| it.fract() == 0.0))
        }
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}
