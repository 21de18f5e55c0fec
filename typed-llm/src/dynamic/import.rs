//! Copies a schema of any draft into a [`Document`], keyword by keyword.

use std::collections::HashMap;

use jsonschema::{Draft, Registry, Uri};
use serde_json::{Value, json};

use crate::parse::names::fold;
use crate::schema::document::Document;
use crate::schema::keywords::{Object, map_children, properties, reference, referent};
use crate::schema::names::Names;

/// The keywords that bear on what a model should write. The others are left out.
const KEPT: &[&str] = &[
    "additionalProperties",
    "allOf",
    "anyOf",
    "const",
    "contains",
    "default",
    "dependentRequired",
    "dependentSchemas",
    "description",
    "else",
    "enum",
    "examples",
    "exclusiveMaximum",
    "exclusiveMinimum",
    "format",
    "if",
    "items",
    "maxContains",
    "maxItems",
    "maxLength",
    "maxProperties",
    "maximum",
    "minContains",
    "minItems",
    "minLength",
    "minProperties",
    "minimum",
    "multipleOf",
    "not",
    "oneOf",
    "pattern",
    "patternProperties",
    "prefixItems",
    "properties",
    "propertyNames",
    "required",
    "then",
    "title",
    "type",
    "unevaluatedItems",
    "unevaluatedProperties",
    "uniqueItems",
];

const BASE: &str = "json-schema:///";

/// Gives the document and its title. What cannot be followed becomes "anything": validation is
/// against the original.
pub(super) fn document(schema: &Value, draft: Draft) -> (Document, String) {
    let registry = Registry::new()
        .draft(draft)
        .add(BASE, draft.create_resource_ref(schema))
        .and_then(|it| it.prepare());
    let (Ok(registry), Ok(base)) = (registry, jsonschema::uri::from_str(BASE)) else {
        return (Document { root: json!({}), defs: Object::new() }, String::new());
    };
    let mut importer = Importer {
        registry: &registry,
        draft,
        names: Names::default(),
        named: HashMap::new(),
        pending: Vec::new(),
    };
    let root = importer.schema(schema, &base);
    let mut defs = Object::new();
    while let Some((name, schema, base)) = importer.pending.pop() {
        defs.insert(name, importer.inside(schema, &base));
    }
    // A root that refers to itself has been copied as a definition too.
    let root = importer.named.get(&std::ptr::from_ref(schema)).map_or(root, |name| reference(name));
    let document = Document { root, defs };
    let title = schema["title"].as_str().or(document.resolve(&document.root)["title"].as_str());
    let title =
        title.or(schema.get("$ref").and(referent(&document.root))).unwrap_or_default().to_owned();
    (document, title)
}

struct Importer<'r> {
    registry: &'r Registry<'r>,
    draft: Draft,
    names: Names,
    /// The name of each schema that has been referred to, by its address.
    named: HashMap<*const Value, String>,
    pending: Vec<(String, &'r Value, Uri<String>)>,
}

impl Importer<'_> {
    fn schema(&mut self, schema: &Value, base: &Uri<String>) -> Value {
        let own = self
            .draft
            .id_of(schema)
            .and_then(|id| jsonschema::uri::resolve_against(&base.borrow(), id).ok());
        self.inside(schema, own.as_ref().unwrap_or(base))
    }

    /// `base` already reflects the schema's own `$id`.
    fn inside(&mut self, schema: &Value, base: &Uri<String>) -> Value {
        let Value::Object(given) = schema else {
            return if schema == false { false.into() } else { json!({}) };
        };
        let target = ["$ref", "$dynamicRef", "$recursiveRef"]
            .iter()
            .find_map(|keyword| given.get(*keyword)?.as_str());
        let is_old = matches!(self.draft, Draft::Draft4 | Draft::Draft6 | Draft::Draft7);
        let applies = |keyword: &str| {
            !(is_old && target.is_some()) || matches!(keyword, "description" | "default")
        };
        let mut copy = Object::with_capacity(given.len());
        for (keyword, value) in given {
            if let Some(keyword) = modern(keyword, value, schema).filter(|it| applies(it)) {
                copy.insert(
                    keyword.into(),
                    map_children(keyword, value, |child| self.schema(child, base)),
                );
            }
        }
        let mut copy = Value::Object(copy);
        if let Some(name) = target.and_then(|target| self.define(target, base)) {
            copy["$ref"] = reference(&name)["$ref"].take();
        }
        tidy(&mut copy);
        copy
    }

    fn define(&mut self, target: &str, base: &Uri<String>) -> Option<String> {
        let (schema, resolver, _) =
            self.registry.resolver(base.clone()).lookup(target).ok()?.into_inner();
        let name = self.named.entry(std::ptr::from_ref(schema)).or_insert_with(|| {
            let key = target
                .rsplit(['/', '#'])
                .next()
                .filter(|key| !key.is_empty() && !key.contains('%'));
            let name = self.names.claim(key.or(schema["title"].as_str()).unwrap_or("Answer"));
            self.pending.push((name.clone(), schema, Uri::clone(&resolver.base_uri())));
            name
        });
        Some(name.clone())
    }
}

/// The name that a keyword has in draft 2020-12, if it is kept.
fn modern<'a>(keyword: &'a str, value: &Value, schema: &Value) -> Option<&'a str> {
    match keyword {
        "items" if value.is_array() => Some("prefixItems"),
        "additionalItems" if schema["items"].is_array() => Some("items"),
        "dependencies" if value.as_object()?.values().all(Value::is_array) => {
            Some("dependentRequired")
        }
        "dependencies" if !value.as_object()?.values().any(Value::is_array) => {
            Some("dependentSchemas")
        }
        "minimum" if schema["exclusiveMinimum"] == true => Some("exclusiveMinimum"),
        "maximum" if schema["exclusiveMaximum"] == true => Some("exclusiveMaximum"),
        "exclusiveMinimum" | "exclusiveMaximum" if value.is_boolean() => None,
        "unevaluatedProperties"
            if value == false && schema.get("additionalProperties").is_none() =>
        {
            Some("additionalProperties")
        }
        _ => KEPT.contains(&keyword).then_some(keyword),
    }
}

/// Says in one way what schemas say in several.
fn tidy(schema: &mut Value) {
    let remove = |schema: &mut Value, keyword| {
        schema.as_object_mut().and_then(|keywords| keywords.shift_remove(keyword))
    };
    if let Some([only]) = schema["enum"].as_array().map(Vec::as_slice) {
        schema["const"] = only.clone();
        remove(schema, "enum");
    }
    if let Some([only]) = schema["type"].as_array().map(Vec::as_slice) {
        schema["type"] = only.clone();
    }
    if let (None, Some(name)) = (schema.get("type"), implied_type(schema)) {
        schema["type"] = name;
    }
    if schema.get("anyOf").is_none()
        && let Some(forms) = remove(schema, "oneOf")
    {
        schema["anyOf"] = forms;
    }
    if let (Some(items), true) =
        (schema["prefixItems"].as_array().map(Vec::len), schema["items"] == false)
    {
        remove(schema, "items");
        schema["maxItems"] =
            items.min(schema["maxItems"].as_u64().map_or(items, |most| most as usize)).into();
    }
    if schema.get("propertyNames").is_some_and(|names| *names == json!({ "type": "string" })) {
        remove(schema, "propertyNames");
    }
    let has_one_pattern =
        schema["patternProperties"].as_object().is_some_and(|patterns| patterns.len() == 1);
    if has_one_pattern
        && schema["additionalProperties"] == false
        && properties(schema).next().is_none()
        && let Some(Value::Object(patterns)) = remove(schema, "patternProperties")
    {
        for (pattern, values) in patterns {
            (schema["propertyNames"], schema["additionalProperties"]) =
                (json!({ "pattern": pattern }), values);
        }
    }
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.retain(|_, property| property != false);
        for (key, property) in properties {
            // Pydantic gives each field its own name as a title. Any other title is a description.
            if let Some(Value::String(title)) = remove(property, "title")
                .filter(|title| title.as_str().map(fold) != Some(fold(key)))
            {
                let description = property["description"]
                    .as_str()
                    .map_or(title.clone(), |text| format!("{title}\n{text}"));
                property["description"] = description.into();
            }
        }
    }
}

fn implied_type(schema: &Value) -> Option<Value> {
    let has = |keywords: &[&str]| keywords.iter().any(|keyword| schema.get(keyword).is_some());
    let values = schema["enum"]
        .as_array()
        .map_or_else(|| Vec::from_iter(schema.get("const")), |values| values.iter().collect());
    let mut names = Vec::new();
    for value in values {
        let name = match value {
            Value::Null => "null",
            Value::Bool(_) => "boolean",
            Value::Number(number) if number.is_f64() => "number",
            Value::Number(_) => "integer",
            Value::String(_) => "string",
            Value::Array(_) => "array",
            Value::Object(_) => "object",
        };
        names.extend((!names.contains(&name)).then_some(name));
    }
    match names[..] {
        [] if has(&["properties", "additionalProperties", "patternProperties"]) => {
            Some("object".into())
        }
        [] => has(&["items", "prefixItems"]).then(|| "array".into()),
        [only] => Some(only.into()),
        _ => Some(names.into()),
    }
}
