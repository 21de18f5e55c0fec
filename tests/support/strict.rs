//! The providers' published rules for a strict schema, written apart from the code that obeys them.

use serde_json::{Value, json};
use typed_llm::Dialect;

pub const STRICT: [Dialect; 4] =
    [Dialect::OpenAi, Dialect::Azure, Dialect::Anthropic, Dialect::Gemini];

#[track_caller]
pub fn assert_obeys(dialect: Dialect, schema: &Value) {
    assert!(
        schema["type"] == "object" && schema.get("anyOf").is_none(),
        "{dialect:?} needs an object: {schema}"
    );
    jsonschema::validator_for(schema).unwrap();
    visit(dialect, schema);
}

fn visit(dialect: Dialect, schema: &Value) {
    let own = match dialect {
        Dialect::OpenAi => {
            "const pattern format minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems"
        }
        Dialect::Azure => "const",
        Dialect::Anthropic => "const pattern format minItems",
        _ => "format minimum maximum minItems maxItems prefixItems propertyOrdering",
    };
    let allowed = format!(
        "type description properties required additionalProperties items anyOf enum $ref $defs {own}"
    );
    let keywords = schema.as_object().unwrap();
    for keyword in keywords.keys() {
        assert!(
            allowed.split(' ').any(|it| it == keyword),
            "{dialect:?} refuses {keyword}: {schema}"
        );
    }
    assert!(
        !keywords.contains_key("$ref") || keywords.len() == 1,
        "a $ref must stand alone: {schema}"
    );
    assert!(
        !keywords.contains_key("anyOf") || !keywords.contains_key("type"),
        "a union has a type: {schema}"
    );
    if dialect != Dialect::Gemini && schema["type"] == "object" {
        assert_eq!(schema["additionalProperties"], false, "{schema}");
    }
    if matches!(dialect, Dialect::OpenAi | Dialect::Azure) && schema["type"] == "object" {
        assert_eq!(
            schema["required"],
            json!(schema["properties"].as_object().unwrap().keys().collect::<Vec<_>>())
        );
    }
    if dialect == Dialect::Anthropic {
        assert!(schema["minItems"].as_u64().unwrap_or(0) <= 1, "{schema}");
    }
    let named = ["properties", "$defs"]
        .into_iter()
        .filter_map(|key| schema[key].as_object())
        .flat_map(|all| all.values());
    let listed =
        ["anyOf", "prefixItems"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    let single = ["items", "additionalProperties"]
        .into_iter()
        .map(|key| &schema[key])
        .filter(|it| it.is_object());
    named.chain(listed).chain(single).for_each(|part| visit(dialect, part));
}
