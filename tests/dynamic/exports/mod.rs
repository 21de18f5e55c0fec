//! Schemas exported by Pydantic 2.14 and Zod 4.7 (and its version 3 API), with the scripts beside this file.

use serde::Deserialize;
use serde_json::Value;
use typed_llm::dynamic::JsonSchema;
use typed_llm::{Dialect, Parser};

use crate::generate::{Generator, validator};
use crate::strict::{STRICT, assert_obeys};

#[derive(Deserialize)]
struct Export {
    name: String,
    #[cfg_attr(not(feature = "local"), expect(dead_code))]
    input: String,
    schema: Value,
}

fn exports() -> impl Iterator<Item = Export> {
    let lines = include_str!("pydantic.jsonl").lines().chain(include_str!("zod.jsonl").lines());
    lines.map(|line| serde_json::from_str(line).unwrap())
}

#[test]
fn valid_values_pass_unchanged_and_nothing_invalid_comes_out() {
    for Export { name, schema: original, .. } in exports() {
        let (schema, validator) = (JsonSchema::new(&original).unwrap(), validator(&original));
        let mut generator = Generator::new(schema.schema().json(), 24);
        let mut valid = 0;
        for value in (0..200).map(|_| generator.value()) {
            crate::clean::assert_agree(&schema, &value.to_string());
            match schema.parse(&value.to_string()) {
                Ok(parsed) if validator.is_valid(&value) => {
                    assert_eq!(parsed, value, "{name}");
                    valid += 1;
                }
                Ok(repaired) => {
                    assert!(validator.is_valid(&repaired), "{name}: {value} gave {repaired}")
                }
                Err(error) => assert!(!validator.is_valid(&value), "{name}: {value}: {error}"),
            }
        }
        assert!((20..200).contains(&valid), "{name}: {valid}");
    }
}

#[test]
fn every_dialect_takes_them_and_is_undone() {
    for Export { name, schema: original, .. } in exports() {
        let (schema, validator) = (JsonSchema::new(&original).unwrap(), validator(&original));
        let mut generator = Generator::new(schema.schema().json(), usize::MAX);
        let values: Vec<_> =
            (0..20).map(|_| generator.value()).filter(|value| validator.is_valid(value)).collect();
        for dialect in STRICT {
            let Ok(whole) = schema.schema().for_dialect(dialect) else {
                assert!(
                    dialect == Dialect::Anthropic && ["employee", "category"].contains(&&*name),
                    "{name}"
                );
                continue;
            };
            for wire in schema.schema().tools_for(dialect).unwrap().iter().chain([whole]) {
                assert_obeys(dialect, wire);
                let parser =
                    schema.parser(Parser::new().framing(wire.framing()).allow_repairs(false));
                for value in values.iter().filter(|value| wire.covers(value)) {
                    let reply = wire.frame(value);
                    assert!(jsonschema::is_valid(wire, &reply), "{name}: {reply} is not a {wire}");
                    let parsed: Value = parser
                        .parse(&reply.to_string())
                        .unwrap_or_else(|error| panic!("{name}: {reply}: {error}"));
                    assert_eq!(without_nulls(&parsed), without_nulls(value), "{name}");
                }
            }
        }
    }
}

fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Object(members) => members
            .iter()
            .filter(|(_, it)| !it.is_null())
            .map(|(key, it)| (key, without_nulls(it)))
            .collect(),
        Value::Array(items) => items.iter().map(without_nulls).collect(),
        scalar => scalar.clone(),
    }
}

#[test]
fn a_root_union_is_a_tool_for_each_model() {
    let names = |wanted: &str| {
        let schema =
            JsonSchema::new(&exports().find(|export| export.name == wanted).unwrap().schema)
                .unwrap();
        schema
            .schema()
            .tools()
            .iter()
            .map(|tool| format!("{} {}", tool.name(), tool.description()))
            .collect::<Vec<_>>()
    };
    assert_eq!(names("pet"), ["Cat A cat.", "Dog A dog."]);
    assert_eq!(names("command"), ["move ", "say "]);
    assert_eq!(names("employee"), ["Employee "]);
    assert!(names("person")[0].ends_with(" 人物"));
}

/// `TYPED_LLM_MODEL` chooses another model than the default `local` one.
#[cfg(feature = "local")]
#[tokio::test]
#[ignore = "downloads and runs a model"]
async fn a_real_model_gives_valid_values() {
    let client =
        typed_llm::Client::new(std::env::var("TYPED_LLM_MODEL").unwrap_or("local".into())).unwrap();
    for Export { name, input, schema } in exports() {
        let value = client
            .extract_json(&schema, input)
            .await
            .unwrap_or_else(|error| panic!("{name}: {error}"));
        println!("{name}: {value}");
        assert!(validator(&schema).is_valid(&value), "{name}");
    }
}
