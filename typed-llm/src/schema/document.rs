//! A JSON Schema in the one form that dialects and TypeScript are made from.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::notes;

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

/// A draft 2020-12 schema in which every `$ref` is `#/$defs/NAME`.
#[derive(Clone, Debug)]
pub(crate) struct Document {
    pub(crate) root: Value,
    pub(crate) defs: Object,
}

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
        notes::append(&mut outer, own);
    }
    merged.extend(outer);
    merged
}

impl Document {
    /// Follows references to a schema that is none.
    pub(crate) fn resolve<'a>(&'a self, mut schema: &'a Value) -> &'a Value {
        for _ in 0..self.defs.len() {
            match referent(schema).and_then(|name| self.defs.get(name)) {
                Some(definition) => schema = definition,
                None => break,
            }
        }
        schema
    }

    /// As [`resolve`](Self::resolve), but also from "this or null" to this.
    pub(super) fn present<'a>(&'a self, schema: &'a Value) -> &'a Value {
        let schema = self.resolve(schema);
        match alternatives(schema).map(Vec::as_slice) {
            Some([value, null] | [null, value]) if null["type"] == "null" => self.resolve(value),
            _ => schema,
        }
    }

    /// A copy of `schema` with its own reference, if it is one, spelt out.
    pub(crate) fn inlined(&self, schema: &Value) -> Value {
        let mut schema = schema.clone();
        for _ in 0..self.defs.len() {
            let Some(definition) = referent(&schema).and_then(|name| self.defs.get(name)) else {
                break;
            };
            let Value::Object(mut outer) = schema else { return definition.clone() };
            outer.shift_remove("$ref");
            schema = overlay(definition.clone(), outer).into();
        }
        schema
    }

    pub(crate) fn any(&self, wanted: impl Fn(&Value) -> bool) -> bool {
        let mut pending: Vec<_> = self.defs.values().chain([&self.root]).collect();
        while let Some(schema) = pending.pop() {
            if wanted(schema) {
                return true;
            }
            pending.extend(children(schema));
        }
        false
    }

    /// The definitions that `root` reaches, in the order in which they are met.
    pub(super) fn reached<'a>(&'a self, root: &'a Value) -> Vec<(&'a str, &'a Value)> {
        let (mut reached, mut met, mut pending) = (Vec::new(), HashSet::new(), vec![root]);
        while reached.len() < self.defs.len()
            && let Some(schema) = pending.pop()
        {
            pending.extend(children(schema).into_iter().rev());
            if let Some((name, definition)) =
                referent(schema).and_then(|name| self.defs.get_key_value(name))
                && met.insert(name)
            {
                reached.push((name.as_str(), definition));
                pending.push(definition);
            }
        }
        reached
    }

    /// `root`, with the definitions that it reaches.
    pub(crate) fn rooted_at(&self, root: Value) -> Self {
        let copy = |(name, definition): (&str, &Value)| (name.to_owned(), definition.clone());
        Self { defs: self.reached(&root).into_iter().map(copy).collect(), root }
    }

    pub(crate) fn walk(&mut self, mut visit: impl FnMut(&mut Value)) {
        self.defs.values_mut().chain([&mut self.root]).for_each(|schema| walk(schema, &mut visit));
    }

    /// The name of the definition that the root merely refers to.
    pub(super) fn root_name(&self) -> Option<&str> {
        referent(&self.root)
            .filter(|_| self.root.as_object().is_some_and(|keywords| keywords.len() == 1))
    }

    pub(super) fn into_json(self, head: Object) -> Value {
        let mut json = head;
        match self.root {
            Value::Object(keywords) => json.extend(keywords),
            Value::Bool(false) => drop(json.insert("not".into(), json!({}))),
            _ => {}
        }
        if !self.defs.is_empty() {
            json.insert("$defs".into(), self.defs.into());
        }
        json.into()
    }

    pub(super) fn canonical(&self, title: &str) -> Value {
        let (mut document, root_name) = (self.rooted_at(self.root.clone()), self.root_name());
        if let Some(name) = root_name {
            document.root = document.defs.shift_remove(name).unwrap_or_default();
        }
        document.walk(|schema| {
            if root_name.is_some() && referent(schema) == root_name {
                schema["$ref"] = "#".into();
            }
            notes::demote(schema, |keyword, _| keyword != VERBATIM);
        });
        let mut head = Object::from_iter([(
            "$schema".into(),
            "https://json-schema.org/draft/2020-12/schema".into(),
        )]);
        head.extend((!title.is_empty()).then(|| ("title".into(), title.into())));
        document.into_json(head)
    }
}
