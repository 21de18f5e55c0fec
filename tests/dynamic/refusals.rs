use std::net::TcpListener;

use serde_json::{Value, json};
use typed_llm::Dialect;
use typed_llm::dynamic::JsonSchema;

use crate::strict::STRICT;

#[test]
fn an_invalid_schema_is_refused_with_its_path() {
    for (schema, path) in [
        (json!({"properties": {"a": {"type": "text"}}}), "/properties/a/type"),
        (json!({"items": {"minLength": -1}}), "/items/minLength"),
        (json!({"properties": {"a": {"pattern": "("}}}), "/properties/a/pattern"),
        (json!({"anyOf": [{}, {"$ref": "#/$defs/Gone"}]}), "/anyOf/1/$ref"),
        (json!("a string"), ""),
    ] {
        let error = JsonSchema::new(&schema).unwrap_err();
        assert_eq!(error.path(), path, "{error}");
    }
}

#[test]
fn a_reference_opens_no_url_and_no_file() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "{}").unwrap();
    let served = format!("http://{}/a.json", listener.local_addr().unwrap());
    for target in [served.clone(), url::Url::from_file_path(file.path()).unwrap().into()] {
        let error = JsonSchema::new(&json!({"properties": {"a": {"$ref": target}}})).unwrap_err();
        assert_eq!(error.path(), "/properties/a/$ref", "{error}");
    }
    assert!(JsonSchema::new(&json!({"$schema": served})).is_err());
    assert!(listener.accept().is_err());
}

#[test]
fn deep_nesting_is_refused() {
    let deep = (0..200).fold(json!({}), |inner, _| json!({"items": inner}));
    assert!(JsonSchema::new(&deep).unwrap_err().to_string().contains("128"));
}

fn use_every_form(schema: &Value) -> JsonSchema {
    let schema = JsonSchema::new(schema).unwrap();
    assert!(!schema.schema().typescript().is_empty() && !schema.schema().tools().is_empty());
    for dialect in STRICT {
        let size = schema.schema().for_dialect(dialect).map_or(0, |wire| wire.raw().get().len());
        assert!(size < 10_000_000, "{dialect:?}");
    }
    schema
}

#[test]
fn references_that_loop_or_double_stay_bounded() {
    for looping in [
        json!({"$ref": "#"}),
        json!({"anyOf": [{"$ref": "#"}, {"type": "object"}]}),
        json!({"allOf": [{"$ref": "#"}, {"type": "object"}]}),
    ] {
        let _ = use_every_form(&looping).parse("{}");
    }
    let next =
        |level: usize| json!({"$ref": format!("#/$defs/d{}", level + 1), "description": "Next."});
    let mut defs: Value = (0..60)
        .map(|level| {
            (
                format!("d{level}"),
                json!({"properties": {"a": next(level), "b": next(level)}, "required": ["a", "b"]}),
            )
        })
        .collect();
    defs["d60"] = json!({"type": "null"});
    let doubling = use_every_form(&json!({"$ref": "#/$defs/d0", "$defs": defs}));
    assert!(
        doubling
            .schema()
            .for_dialect(Dialect::Anthropic)
            .unwrap_err()
            .to_string()
            .contains("too large")
    );
}
