//! A run-time schema has a short way for clean JSON, which changes no result.

use serde_json::{Value, json};
use typed_llm::dynamic::JsonSchema;

#[track_caller]
pub fn assert_agree(schema: &JsonSchema, reply: &str) {
    let text = |result: Result<Value, _>| result.map(|value| value.to_string()).ok();
    // A comment closes the short way.
    let opening = reply.len() - reply.trim_start().len() + 1;
    if !reply.trim_start().starts_with(['{', '[']) {
        return;
    }
    let commented = [&reply[..opening], "/**/", &reply[opening..]].concat();
    for before in ["", "Here it is:\n"] {
        let [short, lenient] =
            [reply, &commented].map(|json| schema.parse(&[before, json].concat()));
        assert_eq!(text(short), text(lenient), "{before}{reply} as {}", schema.schema());
    }
}

#[test]
fn each_form_reads_each_value_as_the_lenient_reader_does() {
    let open = json!({"properties": {"due_date": {"type": "integer"}, "b": {}}});
    let tagged = |name| json!({"properties": {"kind": {"const": name}, "b": {"type": "integer"}}, "required": ["kind"]});
    let forms = [
        json!({}),
        json!({"type": "integer"}),
        json!({"type": ["number", "null"]}),
        json!({"type": ["string", "array", "boolean"]}),
        json!({"enum": ["low", 1, null]}),
        json!({"items": {"type": "integer"}, "uniqueItems": true}),
        json!({"prefixItems": [{"type": "integer"}, {}], "maxItems": 2}),
        json!({"prefixItems": [{"type": "integer"}, {}], "minItems": 2, "maxItems": 2}),
        json!({"additionalProperties": {"type": "integer"}}),
        json!({"type": "object", "propertyNames": {"enum": ["b"]}}),
        json!({"oneOf": [tagged("x"), tagged("y")]}),
        json!({"anyOf": [open, {"type": "string"}]}),
        json!({"anyOf": [open, tagged("x")]}),
        open,
    ];
    let values = r#"null true 1 -1 -0 1.0 1e2 0.1 18446744073709551615 18446744073709551616 1e999
        "low" "LOW" "1" "[1]" "{\"b\":1}" "\u0061" "\ud800" [] [1] [1,1] [1.0,2] [1,2,3] [[1]] [{"b":1}]
        {} {"b":1} {"b":1.0} {"b":null} {"B":1} {"b":1,"b":2} {"b":1,"b":1} {"c":1} {"c":1,"b":1}
        {"due_date":1,"b":2} {"b":2,"due_date":1} {"due_date":1,"b":2,"due_date":3} {"DueDate":1}
        {"due_date":1,"DueDate":2} {"due_date":null} {"kind":"x"} {"kind":"x","b":1} {"b":1,"kind":"y"}
        {"kind":"X"} {"kind":"x","kind":"y"} {"kind":"x","Kind":"y"} {"answer":{"b":1}}
        {"name":"f","arguments":{"b":1}} {"type":"object","properties":{"b":{"type":"string"}}}"#;
    for form in forms {
        let [root, field] = [form.clone(), json!({"properties": {"it": form}})]
            .map(|schema| JsonSchema::new(&schema).unwrap());
        for value in values.split_whitespace() {
            assert_agree(&root, value);
            assert_agree(&field, &format!(r#"{{"it": {value}}}"#));
        }
    }
}
