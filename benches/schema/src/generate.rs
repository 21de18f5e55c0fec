//! Run-time schemas of any size, each with a valid reply.

use serde_json::{Map, Value, json};

pub struct Case {
    pub name: String,
    pub schema: Value,
    pub reply: Value,
}

/// Each family at a large size and at ten times that.
pub fn cases() -> Vec<Case> {
    let families: [(&str, fn(usize) -> (Value, Value), usize); 5] = [
        ("properties", wide, 300),
        ("definitions", definitions, 50),
        ("tagged variants", variants, 30),
        ("enum values", choices, 300),
        ("rows", rows, 300),
    ];
    let case = |name, (schema, reply)| Case { name, schema, reply };
    let sized = families.into_iter().flat_map(|(unit, build, size)| {
        [size, 10 * size].map(|size| case(format!("{size} {unit}"), build(size)))
    });
    [case("6 properties".into(), wide(6))].into_iter().chain(sized).collect()
}

/// The schema and a value of one of the usual kinds of property.
fn property(n: usize) -> (Value, Value) {
    match n % 7 {
        0 => (
            json!({"type": "string", "description": "As written."}),
            json!(format!("Harbour Road {n}")),
        ),
        1 => (json!({"type": "integer", "minimum": 0}), json!(n * 37)),
        2 => (
            json!({"anyOf": [{"type": "number"}, {"type": "null"}], "default": null}),
            json!(n as f64 / 8.0 + 0.1),
        ),
        3 => (json!({"type": "boolean"}), json!(n % 2 == 0)),
        4 => (json!({"enum": ["low", "middle", "high"]}), json!("middle")),
        5 => (
            json!({"type": "array", "items": {"type": "string", "maxLength": 40}}),
            json!(["north", "the \"old\" pier"]),
        ),
        _ => (json!({"type": "string", "format": "date"}), json!("2021-03-14")),
    }
}

fn object(members: impl IntoIterator<Item = (String, (Value, Value))>) -> (Value, Value) {
    let (mut properties, mut required, mut reply) = (Map::new(), Vec::new(), Map::new());
    for (key, (schema, value)) in members {
        required.extend(schema.get("default").is_none().then(|| key.clone()));
        properties.insert(key.clone(), schema);
        reply.insert(key, value);
    }
    (json!({"type": "object", "properties": properties, "required": required}), reply.into())
}

fn fields(numbers: std::ops::Range<usize>) -> impl Iterator<Item = (String, (Value, Value))> {
    numbers.map(|n| (format!("field_{n}"), property(n)))
}

fn wide(count: usize) -> (Value, Value) {
    object(fields(0..count))
}

fn reference(n: usize) -> Value {
    json!({"$ref": format!("#/$defs/Part{n}")})
}

fn with_definitions(
    (mut schema, reply): (Value, Value),
    parts: Vec<(Value, Value)>,
) -> (Value, Value) {
    schema["$defs"] =
        parts.into_iter().enumerate().map(|(n, part)| (format!("Part{n}"), part.0)).collect();
    (schema, reply)
}

fn definitions(count: usize) -> (Value, Value) {
    let parts: Vec<_> = (0..count).map(|n| object(fields(n..n + 5))).collect();
    let member = |n: usize| (format!("part_{n}"), (reference(n), parts[n].1.clone()));
    with_definitions(object((0..count).map(member)), parts)
}

/// A list of twenty events, each of one of `count` kinds.
fn variants(count: usize) -> (Value, Value) {
    let variant = |n| {
        let kind = format!("kind_{n}");
        let tag = ("kind".into(), (json!({"const": kind}), json!(kind)));
        object([tag].into_iter().chain(fields(n..n + 3)))
    };
    let parts: Vec<_> = (0..count).map(variant).collect();
    let forms: Value = (0..count).map(reference).collect();
    let events = (0..20).map(|n| parts[n * 131 % count].1.clone()).collect();
    let list = json!({"type": "array", "items": {"oneOf": forms}});
    with_definitions(object([("events".into(), (list, events))]), parts)
}

fn choices(count: usize) -> (Value, Value) {
    let values: Vec<_> = (0..count).map(|n| format!("category {n}")).collect();
    let chosen = (0..20).map(|n| values[n * 131 % count].clone()).collect();
    object([("labels".into(), (json!({"type": "array", "items": {"enum": values}}), chosen))])
}

/// A small schema with a long reply, in which every other row leaves out its optional property.
fn rows(count: usize) -> (Value, Value) {
    let (row, value) = wide(8);
    let rows = (0..count).map(|n| {
        let members = value.as_object().unwrap().clone().into_iter();
        members.filter(|(key, _)| n % 2 == 0 || key != "field_2").collect::<Value>()
    });
    object([("rows".into(), (json!({"type": "array", "items": row}), rows.collect()))])
}
