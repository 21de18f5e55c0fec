//! From a shape to its JSON Schema.

use std::any::TypeId;
use std::collections::HashMap;
use std::ops::Bound;

use serde_json::{Value, json};

use super::document::{
    DEFAULT_IS_NOT_NULL, Document, Object, VERBATIM, alternatives, closed_object, nullable,
    overlay, properties, reference, takes_null,
};
use super::names::{Names, without_modules};
use super::{Source, Union, integer_keys};
use crate::rules::{Length, Number, Range, Rules};
use crate::shape::{Body, Field, Integer, Kind, Name, Shape, Syntax, Tagging, Variant};

/// A JSON number, as a pattern.
const NUMERAL: &str = r"^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?$";

pub(super) fn source(shape: &'static Shape, shots: &[(&str, &str)]) -> Source {
    // A first pass refers to every type, to learn which are used more than once.
    let mut first = Builder::default();
    first.value(shape, &Rules::NONE);
    let mut builder = Builder { shared: Some(first.uses), ..Builder::default() };
    let root = builder.value(shape, &Rules::NONE);
    Source {
        title: root_title(shape),
        document: Document { root, defs: builder.defs },
        union: union(shape),
        shots: shots
            .iter()
            .filter_map(|(input, output)| Some((input.to_string(), output.parse().ok()?)))
            .collect(),
    }
}

fn title(name: Name) -> String {
    let rust = without_modules((name.rust)());
    format!("{}{}", name.text, rust.find('<').map_or("", |arguments| &rust[arguments..]))
}

fn root_title(shape: &Shape) -> String {
    match (shape.name, shape.kind) {
        (Some(name), _) => title(name),
        (_, Kind::Optional(inner)) => root_title(inner()),
        (_, Kind::List { item, .. }) => {
            item().name.map_or_else(String::new, |name| format!("{} list", title(name)))
        }
        _ => String::new(),
    }
}

fn union(mut shape: &'static Shape) -> Option<Union> {
    let mut optional = false;
    // A newtype can hold itself, in an `Option`.
    for _ in 0..16 {
        shape = match shape.kind {
            Kind::Optional(inner) => {
                optional = true;
                inner()
            }
            Kind::Struct { body: Body::Newtype(field), .. } => (field.shape)(),
            Kind::Enum { tagging, variants } => {
                let titles = variants.iter().map(|variant| variant.name.to_owned()).collect();
                let has_body: Vec<_> =
                    variants.iter().map(|variant| !matches!(variant.body, Body::Unit)).collect();
                // There the `Option` and a unit variant would share one `null`.
                let is_distinct =
                    !(optional && tagging == Tagging::Untagged && has_body.contains(&false));
                let splits = has_body.contains(&true) && variants.len() > 1 && is_distinct;
                return splits.then_some(Union { tagging, titles, has_body, optional });
            }
            _ => return None,
        };
    }
    None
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
        let Some(name) = shape.name else { return self.spelt_out(shape, rules) };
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
                let mut list =
                    json!({ "type": "array", "items": self.value(item(), rules.items()) });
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
                let mut map = json!({ "type": "object", "additionalProperties": self.value(value(), rules.items()) });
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
        let shape = (field.shape)();
        let mut schema =
            annotated(self.value(shape, field.rules), field.description, field.examples);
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
                let items: Vec<_> = fields.iter().map(|field| self.field(field)).collect();
                json!({ "type": "array", "prefixItems": items, "minItems": fields.len(), "maxItems": fields.len() })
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
                object = merged(
                    object,
                    &closed_object([(field.name, self.field(field), !field.is_optional())]),
                );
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
        <[Value; 1]>::try_from(all).map_or_else(|all| json!({ "anyOf": all }), |[only]| only)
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

/// The objects that have the keys of both. A union on either side gives a union.
fn merged(mut object: Value, more: &Value) -> Value {
    if let Some(Value::Array(forms)) = object.get_mut("anyOf") {
        forms.iter_mut().for_each(|form| *form = merged(form.take(), more));
        return object;
    }
    if let Some(forms) = alternatives(more) {
        let objects =
            forms.iter().filter(|form| form["type"] == "object" || alternatives(form).is_some());
        object = json!({ "anyOf": objects.map(|form| merged(object.clone(), form)).collect::<Vec<_>>() });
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
        if let Some(names) = more
            .get("propertyNames")
            .or(object.get("propertyNames").map(|names| &names["anyOf"][1]))
        {
            let own: Vec<_> = properties(&object).map(|(key, _)| key).collect();
            object["propertyNames"] = json!({ "anyOf": [{ "enum": own }, names] });
        }
    }
    if let (Some(keywords), Some(description)) =
        (object.as_object_mut(), more["description"].as_str())
    {
        super::notes::append(keywords, description);
    }
    object
}

fn text(mut schema: Value, rules: &Rules) -> Value {
    let given = [
        ("pattern", rules.pattern.map(|it| it.source)),
        ("format", rules.format.map(|it| it.name())),
    ];
    for (keyword, value) in given.into_iter().filter_map(|(keyword, value)| Some((keyword, value?)))
    {
        match schema.get(keyword) {
            Some(own) if own != value => schema["allOf"] = json!([{ keyword: value }]),
            _ => schema[keyword] = value.into(),
        }
    }
    if rules.verbatim {
        schema[VERBATIM] = true.into();
    }
    counted(schema, "Length", rules.length)
}

fn counted(mut schema: Value, what: &str, length: Length) -> Value {
    if length.min > 0 {
        schema[format!("min{what}")] = length.min.into();
    }
    if length.max < usize::MAX {
        schema[format!("max{what}")] = length.max.into();
    }
    schema
}

/// JSON as `serde_json` holds it has no exact form of a number past 64 bits.
fn number(number: Number) -> Value {
    match number {
        Number::Int(value) => {
            serde_json::Number::from_i128(value).map_or_else(|| json!(value as f64), Value::Number)
        }
        Number::Huge(value) => json!(value as f64),
        Number::Float(value) => json!(value),
    }
}

fn bounded(mut schema: Value, range: &Range) -> Value {
    for (bound, closed, open) in
        [(range.min, "minimum", "exclusiveMinimum"), (range.max, "maximum", "exclusiveMaximum")]
    {
        match bound {
            Bound::Included(bound) => schema[closed] = number(bound),
            Bound::Excluded(bound) => schema[open] = number(bound),
            Bound::Unbounded => {}
        }
    }
    schema
}

/// A bound as the nearest integer that it admits, `step` being the way inward.
fn inclusive(bound: Bound<Number>, step: i8) -> Option<Number> {
    let (bound, step) = match bound {
        Bound::Included(bound) => (bound, 0),
        Bound::Excluded(bound) => (bound, i128::from(step)),
        Bound::Unbounded => return None,
    };
    Some(match bound {
        Number::Int(value) => Number::Int(value.saturating_add(step)),
        Number::Float(value) => Number::Int((value as i128).saturating_add(step)),
        Number::Huge(value) => Number::unsigned(value.saturating_add_signed(step)),
    })
}

/// The values within `range`, or somewhat more if it is all negative or all above `i128::MAX`.
fn narrowed(values: Integer, range: &Range) -> Integer {
    let min = if let Some(Number::Int(min)) = inclusive(range.min, 1) { min } else { values.min };
    let max = match inclusive(range.max, -1) {
        Some(Number::Int(max)) => max.try_into().unwrap_or(0),
        Some(Number::Huge(max)) => max,
        _ => values.max,
    };
    Integer { min, max, ..values }
}

fn integer(values: Integer, range: &Range) -> Value {
    let min = inclusive(range.min, 1).unwrap_or(Number::Int(values.min));
    let max = inclusive(range.max, -1).unwrap_or(Number::unsigned(values.max));
    let mut schema = json!({ "type": "integer", "minimum": number(min), "maximum": number(max) });
    if values.nonzero && values.min < 0 && range.admits(Number::Int(0)) {
        schema["not"] = json!({ "const": 0 });
    }
    schema
}
