//! Narrows a string to choices that are known only at run time.

use std::collections::HashSet;

use serde_json::Value;

use super::SchemaError;
use super::document::Document;
use super::keywords::{referent, takes_null, types};

pub(super) fn narrow(
    document: &mut Document,
    path: &str,
    values: &[&str],
) -> Result<(), SchemaError> {
    if values.is_empty() {
        return Err(SchemaError::new(path, "there must be at least one choice"));
    }
    let mut seen = HashSet::new();
    let values: Vec<Value> =
        values.iter().filter(|value| seen.insert(**value)).map(|&value| value.into()).collect();
    let keys = path
        .split('.')
        .map(|segment| segment.split('[').next().unwrap_or(segment))
        .filter(|key| !key.is_empty());
    let narrowed = Narrowing { document, values: &values }.schema(
        &document.root,
        &keys.collect::<Vec<_>>(),
        &mut Vec::new(),
    );
    let root = narrowed.ok_or_else(|| {
        SchemaError::new(path, "choices need a string field, by its name in JSON; there is none")
    })?;
    *document = document.rooted_at(root);
    Ok(())
}

struct Narrowing<'a> {
    document: &'a Document,
    values: &'a [Value],
}

impl Narrowing<'_> {
    /// Gives `None` if `keys` lead to no string. `entered` has the definitions met since the last key.
    fn schema(&self, schema: &Value, keys: &[&str], entered: &mut Vec<String>) -> Option<Value> {
        if let Some(name) = referent(schema) {
            if entered.iter().any(|other| other == name) {
                return None;
            }
            // Other uses of the definition keep it as it is.
            entered.push(name.to_owned());
            let narrowed = self.schema(&self.document.inlined(schema), keys, entered);
            entered.pop();
            return narrowed;
        }
        let mut narrowed = schema.clone();
        if keys.is_empty()
            && types(schema).contains(&"string")
            && schema.get("enum").or(schema.get("const")).is_none()
        {
            narrowed["enum"] = self
                .values
                .iter()
                .cloned()
                .chain(takes_null(schema).then_some(Value::Null))
                .collect();
            return Some(narrowed);
        }
        let mut found = false;
        let mut enter = |part: &mut Value, keys, entered: &mut Vec<String>| {
            if let Some(narrowed) = self.schema(part, keys, entered) {
                (*part, found) = (narrowed, true);
            }
        };
        for (keyword, value) in narrowed.as_object_mut()? {
            match (keyword.as_str(), value, keys) {
                ("anyOf" | "oneOf" | "prefixItems", Value::Array(parts), _) => {
                    parts.iter_mut().for_each(|part| enter(part, keys, entered));
                }
                ("items", items, _) => enter(items, keys, entered),
                ("properties", Value::Object(properties), [key, rest @ ..]) => {
                    properties
                        .get_mut(*key)
                        .into_iter()
                        .for_each(|part| enter(part, rest, &mut Vec::new()));
                }
                _ => {}
            }
        }
        found.then_some(narrowed)
    }
}
