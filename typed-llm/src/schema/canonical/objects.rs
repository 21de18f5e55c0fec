//! Adds keys to an object's schema. Flattened enums make it a union of objects, and each gets them.

use serde_json::{Value, json};

use crate::schema::keywords::{alternatives, append, keywords, properties};

pub(super) fn add_property(object: &mut Value, key: &str, schema: Value, is_required: bool) {
    if let Some(Value::Array(forms)) = object.get_mut("anyOf") {
        return forms
            .iter_mut()
            .for_each(|form| add_property(form, key, schema.clone(), is_required));
    }
    if let Some(Value::Object(properties)) = object.get_mut("properties") {
        properties.insert(key.to_owned(), schema);
    }
    if is_required && let Some(Value::Array(required)) = object.get_mut("required") {
        required.push(key.into());
    }
    admit_own_keys(object, None);
}

/// The objects that have the keys of both.
pub(super) fn merged(mut object: Value, more: &Value) -> Value {
    if let Some(Value::Array(forms)) = object.get_mut("anyOf") {
        forms.iter_mut().for_each(|form| *form = merged(form.take(), more));
        return object;
    }
    if let Some(forms) = alternatives(more) {
        let objects =
            forms.iter().filter(|form| form["type"] == "object" || alternatives(form).is_some());
        object = keywords([("anyOf", objects.map(|form| merged(object.clone(), form)).collect())]);
    } else {
        for (key, schema) in properties(more) {
            object["properties"][key] = schema.clone();
        }
        if let (Some(required), Some(also)) =
            (object["required"].as_array_mut(), more["required"].as_array())
        {
            required.extend_from_slice(also);
        }
        if more["additionalProperties"].is_object() {
            object["additionalProperties"] = more["additionalProperties"].clone();
        }
        admit_own_keys(&mut object, more.get("propertyNames"));
    }
    if let (Some(keywords), Some(description)) =
        (object.as_object_mut(), more["description"].as_str())
    {
        append(keywords, description);
    }
    object
}

/// A rule for the keys of a flattened map must not refuse the object's own.
fn admit_own_keys(object: &mut Value, new_rule: Option<&Value>) {
    if let Some(rule) = new_rule.or(object.get("propertyNames").map(|names| &names["anyOf"][1])) {
        let own: Vec<_> = properties(object).map(|(key, _)| key).collect();
        object["propertyNames"] = json!({ "anyOf": [{ "enum": own }, rule] });
    }
}
