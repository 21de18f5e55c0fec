//! Walks a shape, and writes each type in place or as a definition.

use std::any::TypeId;
use std::collections::HashMap;

use serde_json::{Value, json};

use super::constraints::{bounded, counted, integer, narrowed, text};
use super::objects::{add_property, merged};
use super::root::title;
use crate::rules::{Length, Rules};
use crate::schema::document::Document;
use crate::schema::integer_keys;
use crate::schema::keywords::{
    DEFAULT_IS_NOT_NULL, Object, closed_object, keywords, nullable, overlay, reference, takes_null,
};
use crate::schema::names::Names;
use crate::shape::{Body, Field, Kind, Shape, Syntax, Tagging, Variant};

/// A JSON number, as a pattern.
const NUMERAL: &str = r"^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?$";

pub(super) fn document(shape: &'static Shape) -> Document {
    // A first pass refers to every type, to learn which are used more than once.
    let mut first = Builder::default();
    first.value(shape, &Rules::NONE);
    let mut builder = Builder { shared: Some(first.uses), ..Builder::default() };
    Document { root: builder.value(shape, &Rules::NONE), defs: builder.defs }
}

#[derive(Default)]
struct Builder {
    /// How often the first pass met each type; absent during that pass.
    shared: Option<HashMap<TypeId, usize>>,
    uses: HashMap<TypeId, usize>,
    def_names: HashMap<TypeId, String>,
    names: Names,
    defs: Object,
    /// The types being merged into the object that is being built.
    merging: Vec<TypeId>,
}

impl Builder {
    fn value(&mut self, shape: &'static Shape, rules: &Rules) -> Value {
        let Some(name) = shape.name else {
            return match shape.kind {
                _ if self.shared.is_some() => self.spelt_out(shape, rules),
                // The first pass needs only the named types.
                Kind::Optional(inner) | Kind::List { item: inner, .. } => {
                    self.value(inner(), rules)
                }
                Kind::Map { .. } | Kind::Struct { .. } | Kind::Enum { .. } => {
                    self.spelt_out(shape, rules)
                }
                _ => Value::Null,
            };
        };
        let id = (name.id)();
        *self.uses.entry(id).or_default() += 1;
        if let Some(def) = self.def_names.get(&id) {
            return reference(def);
        }
        let def = self
            .shared
            .as_ref()
            .is_none_or(|uses| uses.get(&id) > Some(&1))
            .then(|| self.names.claim(&title(name)));
        self.def_names.extend(def.clone().map(|def| (id, def)));
        // A definition is built once, so it cannot merge itself without end.
        let merging = def.is_some().then(|| std::mem::take(&mut self.merging));
        let schema = self.spelt_out(shape, rules);
        let (Some(def), Some(merging)) = (def, merging) else { return schema };
        self.merging = merging;
        let reference = reference(&def);
        self.defs.insert(def, schema);
        reference
    }

    fn spelt_out(&mut self, shape: &'static Shape, rules: &Rules) -> Value {
        let schema = match shape.kind {
            Kind::Any => json!({}),
            Kind::Null => json!({ "type": "null" }),
            Kind::Bool => json!({ "type": "boolean" }),
            Kind::Integer(values) => integer(values, &rules.range),
            // A range could not be put to the string form.
            Kind::Decimal if rules.range.is_any() => {
                json!({ "type": ["number", "string"], "pattern": NUMERAL })
            }
            Kind::F32 | Kind::F64 | Kind::Decimal => {
                bounded(json!({ "type": "number" }), &rules.range)
            }
            Kind::Char => text(
                json!({ "type": "string" }),
                &Rules { length: Length { min: 1, max: 1 }, ..*rules },
            ),
            Kind::Text => text(json!({ "type": "string" }), rules),
            Kind::Formatted(Syntax::Format(format)) => {
                text(json!({ "type": "string", "format": format.name() }), rules)
            }
            Kind::Formatted(Syntax::Other { pattern, description }) => text(
                json!({ "type": "string", "description": description, "pattern": pattern }),
                rules,
            ),
            Kind::Optional(inner) => nullable(self.value(inner(), rules)),
            Kind::List { item, exactly, unique } => {
                let mut list = keywords([
                    ("type", "array".into()),
                    ("items", self.value(item(), rules.items())),
                ]);
                if unique {
                    list["uniqueItems"] = true.into();
                }
                counted(
                    list,
                    "Items",
                    exactly.map_or(rules.length, |count| Length { min: count, max: count }),
                )
            }
            Kind::Map { key, value } => {
                let values = self.value(value(), rules.items());
                let mut map =
                    keywords([("type", "object".into()), ("additionalProperties", values)]);
                let keys = self.key(key(), &Rules::NONE);
                if keys != json!({ "type": "string" }) {
                    map["propertyNames"] = keys;
                }
                counted(map, "Properties", rules.length)
            }
            Kind::Struct { body, tag: None } => self.body(body),
            Kind::Struct { body, tag: Some((tag, name)) } => self.tagged(tag, name, body),
            Kind::Enum { tagging, variants } => self.enumeration(tagging, variants),
        };
        annotated(schema, shape.description, shape.examples)
    }

    fn key(&mut self, shape: &'static Shape, rules: &Rules) -> Value {
        match shape.kind {
            Kind::Integer(values) => integer_keys::schema(narrowed(values, &rules.range)),
            Kind::Struct { body: Body::Newtype(field), .. } => {
                annotated(self.key((field.shape)(), field.rules), shape.description, &[])
            }
            _ => self.spelt_out(shape, rules),
        }
    }

    fn field(&mut self, field: &Field) -> Value {
        let schema = self.value((field.shape)(), field.rules);
        if self.shared.is_none() {
            return Value::Null;
        }
        let mut schema = annotated(schema, field.description, field.examples);
        match field.default_json.and_then(|json| json.parse().ok()) {
            Some(default) => schema["default"] = default,
            None if field.has_default && takes_null(&schema) => {
                schema["$comment"] = DEFAULT_IS_NOT_NULL.into()
            }
            None => {}
        }
        schema
    }

    fn body(&mut self, body: Body) -> Value {
        match body {
            Body::Unit => json!({ "type": "null" }),
            Body::Newtype(field) => self.field(field),
            Body::Tuple([]) => json!({ "type": "array", "items": {}, "maxItems": 0 }),
            Body::Tuple(fields) => {
                let items = fields.iter().map(|field| self.field(field)).collect();
                let tuple = keywords([("type", "array".into()), ("prefixItems", items)]);
                counted(tuple, "Items", Length { min: fields.len(), max: fields.len() })
            }
            Body::Named { fields, .. } => self.with_fields(closed_object([]), fields),
        }
    }

    fn with_fields(&mut self, mut object: Value, fields: &[Field]) -> Value {
        for field in fields {
            if field.flatten {
                let more =
                    annotated(self.mergeable((field.shape)(), field.rules), field.description, &[]);
                object = merged(object, &more);
            } else {
                let schema = self.field(field);
                if self.shared.is_some() {
                    add_property(&mut object, field.name, schema, !field.is_optional());
                }
            }
        }
        object
    }

    /// The schema of a type whose keys join another object's.
    fn mergeable(&mut self, shape: &'static Shape, rules: &Rules) -> Value {
        let id = shape.name.map(|name| (name.id)());
        if id.is_some_and(|id| self.merging.contains(&id)) {
            // It holds itself, by way of nothing that has a name in the schema.
            return json!({ "type": "object", "additionalProperties": {} });
        }
        let before = self.merging.len();
        self.merging.extend(id);
        let schema = match shape.kind {
            Kind::Any => json!({ "type": "object", "additionalProperties": {} }),
            Kind::Optional(inner) => {
                json!({ "anyOf": [self.mergeable(inner(), rules), closed_object([])] })
            }
            Kind::Struct { body: Body::Newtype(field), .. } => {
                annotated(self.mergeable((field.shape)(), field.rules), shape.description, &[])
            }
            Kind::Enum { tagging: Tagging::Untagged, variants } => {
                let object = |variant: &Variant| match variant.body {
                    Body::Newtype(field) => self.mergeable((field.shape)(), field.rules),
                    body => self.body(body),
                };
                json!({ "anyOf": variants.iter().map(object).collect::<Vec<_>>() })
            }
            _ => self.spelt_out(shape, rules),
        };
        self.merging.truncate(before);
        schema
    }

    fn tagged(&mut self, tag: &str, name: &str, body: Body) -> Value {
        let object = closed_object([(tag, constant(name), true)]);
        match body {
            Body::Named { fields, .. } => self.with_fields(object, fields),
            Body::Newtype(field) => merged(object, &self.mergeable((field.shape)(), field.rules)),
            Body::Unit | Body::Tuple(_) => object,
        }
    }

    fn enumeration(&mut self, tagging: Tagging, variants: &[Variant]) -> Value {
        let is_bare = |it: &Variant| {
            matches!(it.body, Body::Unit) && it.description.is_empty() && it.examples.is_empty()
        };
        if tagging == Tagging::External && variants.len() > 1 && variants.iter().all(is_bare) {
            return json!({ "type": "string", "enum": variants.iter().map(|variant| variant.name).collect::<Vec<_>>() });
        }
        let all: Vec<_> = variants.iter().map(|variant| self.variant(tagging, variant)).collect();
        <[Value; 1]>::try_from(all)
            .map_or_else(|all| keywords([("anyOf", all.into())]), |[only]| only)
    }

    fn variant(&mut self, tagging: Tagging, variant: &Variant) -> Value {
        let Variant { name, body, description, examples, .. } = *variant;
        let mut content = || annotated(self.body(body), "", examples);
        let (schema, examples) = match (tagging, body) {
            (Tagging::External, Body::Unit) => (constant(name), examples),
            (Tagging::External, _) => (closed_object([(name, content(), true)]), &[][..]),
            (Tagging::Untagged, _) => (content(), &[][..]),
            (Tagging::Internal { tag }, _) | (Tagging::Adjacent { tag, .. }, Body::Unit) => {
                (self.tagged(tag, name, body), examples)
            }
            (Tagging::Adjacent { tag, content: key }, _) => {
                (closed_object([(tag, constant(name), true), (key, content(), true)]), &[][..])
            }
        };
        let mut schema = annotated(schema, description, examples);
        if let (Tagging::Internal { tag }, Some(Value::Array(examples))) =
            (tagging, schema.get_mut("examples"))
        {
            for example in examples.iter_mut().filter_map(Value::as_object_mut) {
                example.shift_insert(0, tag.into(), name.into());
            }
        }
        schema
    }
}

fn constant(name: &str) -> Value {
    json!({ "type": "string", "const": name })
}

fn annotated(schema: Value, description: &str, examples: &[&str]) -> Value {
    if description.is_empty() && examples.is_empty() {
        return schema;
    }
    let mut notes = Object::new();
    if !description.is_empty() {
        notes.insert("description".into(), description.into());
    }
    if !examples.is_empty() {
        notes.insert(
            "examples".into(),
            examples.iter().filter_map(|json| json.parse::<Value>().ok()).collect(),
        );
    }
    overlay(schema, notes).into()
}
