//! Builds one JSON Schema out of parts of others.

use std::sync::Arc;

use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};

use crate::Segment;
use crate::schema::WireSchema;

/// How many references and unions may lie between a value and its part.
const MAX_HOPS: usize = 16;

/// Gathers the definitions of the schemas that it embeds, under names that cannot clash.
#[derive(Default)]
pub(super) struct Composer {
    definitions: Map<String, Value>,
    embedded: usize,
}

impl Composer {
    /// The schema as it may stand inside the one being built.
    pub fn embed(&mut self, wire: &WireSchema) -> Value {
        self.embedded += 1;
        let prefix = format!("s{}", self.embedded);
        let mut schema = wire.json().clone();
        let refers_to_root = redirect(&mut schema, &prefix);
        if let Some(root) = schema.as_object_mut() {
            root.shift_remove("$schema");
            if let Some(Value::Object(own)) = root.shift_remove("$defs") {
                let renamed =
                    own.into_iter().map(|(name, body)| (format!("{prefix}_{name}"), body));
                self.definitions.extend(renamed);
            }
        }
        if refers_to_root {
            self.definitions.insert(prefix, schema.clone());
        }
        schema
    }

    /// As [`embed`](Self::embed), without the `{"value": …}` around a wrapped root.
    pub fn embed_value(&mut self, wire: &WireSchema) -> Value {
        let mut schema = self.embed(wire);
        let inner = schema.pointer_mut("/properties/value").filter(|_| wire.framing().wrapped);
        inner.map(Value::take).unwrap_or(schema)
    }

    /// The schema of what lies at `path` in a value of the embedded `schema`.
    pub fn descend(&self, schema: &Value, path: &[Segment]) -> Option<Value> {
        let mut found = vec![schema];
        for segment in path {
            let mut parts = Vec::new();
            found.iter().for_each(|schema| self.parts(schema, segment, MAX_HOPS, &mut parts));
            found = parts;
        }
        match found.as_slice() {
            [] => None,
            [one] => Some((*one).clone()),
            several => Some(json!({"anyOf": several})),
        }
    }

    fn parts<'s>(&'s self, schema: &'s Value, at: &Segment, hops: usize, out: &mut Vec<&'s Value>) {
        let (named, any) = match at {
            Segment::Key(key) => (&schema["properties"][key], &schema["additionalProperties"]),
            Segment::Index(index) => (&schema["prefixItems"][index], &schema["items"]),
        };
        let part = [named, any].into_iter().find(|part| part.is_object());
        out.extend(part.filter(|part| !out.contains(part)));
        let Some(hops) = hops.checked_sub(1) else { return };
        let name = schema["$ref"].as_str().and_then(|to| to.strip_prefix("#/$defs/"));
        let branches = ["anyOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array());
        for next in branches.flatten().chain(name.and_then(|name| self.definitions.get(name))) {
            self.parts(next, at, hops, out);
        }
    }

    pub fn finish(self, mut root: Value) -> Arc<RawValue> {
        if !self.definitions.is_empty() {
            root["$defs"] = self.definitions.into();
        }
        to_raw_value(&root).expect("a `Value` is JSON").into()
    }
}

/// Points references at the renamed definitions. Gives whether any points elsewhere in the schema.
fn redirect(schema: &mut Value, prefix: &str) -> bool {
    let mut refers_to_root = false;
    match schema {
        Value::Array(items) => items.iter_mut().for_each(|v| refers_to_root |= redirect(v, prefix)),
        Value::Object(members) => {
            for (key, member) in members {
                let pointer =
                    member.as_str().filter(|_| key == "$ref").and_then(|to| to.strip_prefix('#'));
                let Some(pointer) = pointer else {
                    refers_to_root |= redirect(member, prefix);
                    continue;
                };
                let name = pointer.strip_prefix("/$defs/");
                refers_to_root |= name.is_none();
                *member = Value::from(match name {
                    Some(name) => format!("#/$defs/{prefix}_{name}"),
                    None => format!("#/$defs/{prefix}{pointer}"),
                });
            }
        }
        _ => {}
    }
    refers_to_root
}

/// An object of just these properties, all required, which every dialect accepts.
pub(super) fn object<K: Into<String>>(properties: impl IntoIterator<Item = (K, Value)>) -> Value {
    let properties: Map<_, _> = properties.into_iter().map(|(key, v)| (key.into(), v)).collect();
    let required: Vec<_> = properties.keys().collect();
    json!({
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": false,
    })
}

pub(super) fn nullable(schema: Value) -> Value {
    json!({"anyOf": [schema, {"type": "null"}]})
}
