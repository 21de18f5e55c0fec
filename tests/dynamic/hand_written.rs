use serde_json::{Value, json};
use typed_llm::dynamic::JsonSchema;
use typed_llm::{Dialect, Parser};

use crate::strict::{STRICT, assert_obeys};

fn compile(schema: Value) -> JsonSchema {
    JsonSchema::new(&schema).unwrap()
}

#[track_caller]
fn faults(schema: &JsonSchema, reply: &str) -> Vec<String> {
    let mut paths: Vec<_> = schema
        .parse(reply)
        .expect_err(reply)
        .issues()
        .iter()
        .map(|issue| issue.path().to_string())
        .collect();
    paths.sort();
    paths
}

#[test]
fn untidy_replies_are_read_as_for_a_derived_type() {
    let schema = compile(json!({
        "properties": {
            "due_date": {"type": "string"},
            "level": {"enum": ["low", "high"]},
            "count": {"type": "integer"},
            "tags": {"items": {"type": "string"}},
        },
        "required": ["level"],
        "additionalProperties": false,
    }));
    let reply = "```json\n{DueDate: 2026, level: 'HIGH', count: null, tags: \"a\", extra: 1,}\n```";
    assert_eq!(
        schema.parse(reply).unwrap(),
        json!({"due_date": "2026", "level": "high", "tags": ["a"]})
    );
    assert_eq!(faults(&schema, r#"{"count": 1.5, "tags": [{}]}"#), ["count", "level", "tags[0]"]);
}

#[test]
fn keywords_that_no_dialect_has_are_enforced_with_paths() {
    let schema = compile(json!({
        "type": "object",
        "properties": {
            "country": {"type": "string"},
            "0": {"type": "array", "items": {"type": "integer", "multipleOf": 5}, "contains": {"const": 10}},
            "a/b": {"anyOf": [{"type": "string", "format": "email"}, {"type": "null"}]},
            "zip": {"type": "string", "pattern": "^(?!00)\\d+$"},
        },
        "if": {"properties": {"country": {"const": "US"}}, "required": ["country"]},
        "then": {"required": ["zip"]},
    }));
    assert_eq!(faults(&schema, r#"{"country": "US", "0": [5, 7], "a/b": "x"}"#).len(), 4);
    assert_eq!(faults(&schema, r#"{"country": "US"}"#), ["zip"]);
    assert_eq!(faults(&schema, r#"{"zip": "001"}"#), ["zip"]);
    let error = schema.parse(r#"{"a/b": "x"}"#).unwrap_err().to_string();
    assert!(error.contains("email"), "{error}");
    for dialect in STRICT {
        assert_obeys(dialect, schema.schema().for_dialect(dialect).unwrap());
    }
}

#[test]
fn inheritance_and_shared_keys_fold_into_plain_objects() {
    let schema = compile(json!({
        "$id": "https://example.com/shape",
        "$defs": {
            "named": {"$anchor": "named", "properties": {"name": {"type": "string"}}, "required": ["name"]},
            "带颜色": {"allOf": [{"$ref": "#named"}, {"properties": {"colour": {"$ref": "colour"}}}]},
            "colour": {"$id": "colour", "oneOf": [{"const": "red", "description": "Warm."}, {"const": "blue"}]},
        },
        "$ref": "#/$defs/%E5%B8%A6%E9%A2%9C%E8%89%B2",
        "oneOf": [
            {"title": "Circle", "properties": {"radius": {"type": "number"}}, "required": ["radius"]},
            {"title": "Square", "properties": {"side": {"type": "number"}}, "required": ["side"]},
        ],
    }));
    let tools = schema.schema().tools_for(Dialect::OpenAi).unwrap();
    assert_eq!(
        (tools[1].name(), &tools[1]["required"]),
        ("Square", &json!(["name", "colour", "side"]))
    );
    tools.iter().for_each(|tool| assert_obeys(Dialect::OpenAi, tool));
    assert_eq!(
        schema.parse("{name: 'a', colour: 'RED', side: '2'}").unwrap(),
        json!({"name": "a", "colour": "red", "side": 2})
    );
    assert_eq!(faults(&schema, r#"{"name": "a", "side": 2, "radius": 1}"#), [""]);
}

#[test]
fn one_of_these_keys_is_a_note_and_not_a_union() {
    let schema = compile(json!({
        "type": "object",
        "properties": {"email": {"type": "string"}, "phone": {"type": "string"}},
        "anyOf": [{"required": ["email"]}, {"required": ["phone"]}],
    }));
    let [tool] = schema.schema().tools_for(Dialect::OpenAi).unwrap() else { panic!() };
    assert_obeys(Dialect::OpenAi, tool);
    let parser = schema.parser(Parser::new().framing(tool.framing()));
    assert_eq!(
        parser.parse::<Value>(r#"{"email": null, "phone": "1"}"#).unwrap(),
        json!({"phone": "1"})
    );
    assert!(parser.parse::<Value>(r#"{"email": null, "phone": null}"#).is_err());
}

#[test]
fn draft_7_without_its_name_and_the_trivial_schemas() {
    let pair = compile(
        json!({"items": [{"type": "string"}, {"type": "integer"}], "additionalItems": false}),
    );
    assert_eq!(pair.parse("['a', '1']").unwrap(), json!(["a", 1]));
    assert_eq!(pair.parse(r#"["a"]"#).unwrap(), json!(["a"]));
    assert!(pair.parse(r#"["a", 1, 2]"#).is_err());
    assert_eq!(compile(json!(true)).parse("[1]").unwrap(), json!([1]));
    assert!(compile(json!(false)).parse("[1]").is_err());
}

#[test]
fn keys_that_are_named_like_keywords_are_only_keys() {
    let schema = compile(json!({
        "properties": {"$ref": {"type": "string"}, "properties": {"const": {"$ref": "x"}}, "title": {"type": "string"}},
        "required": ["$ref", "properties", "title"],
    }));
    let value = json!({"$ref": "a", "properties": {"$ref": "x"}, "title": "b"});
    assert_eq!(schema.parse(&value.to_string()).unwrap(), value);
}

#[test]
fn a_stream_shows_only_what_the_value_will_hold() {
    let schema = compile(json!({
        "oneOf": [
            {"properties": {"kind": {"const": "a"}, "level": {"enum": ["low", "high"]}, "at": {"prefixItems": [{"type": "integer"}], "maxItems": 1, "minItems": 1}, "note": {"type": "string"}}, "required": ["kind"]},
            {"properties": {"kind": {"const": "b"}}, "required": ["kind"]},
        ],
    }));
    let mut stream = schema.parser(Parser::new()).stream::<Value>();
    stream.push(r#"{"kind": "a", "level": "low", "at": [1], "note": "he"#).unwrap();
    assert_eq!(
        json!(stream.partial()),
        json!({"kind": "a", "level": "low", "at": [1], "note": "he"})
    );
    stream.push(r#"llo"}"#).unwrap();
    assert_eq!(stream.finish().unwrap()["note"], "hello");
}
