//! Properties that hold for every type, on generated values.

use std::any::type_name;
use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use typed_llm::{Dialect, LlmOutput, Parser, schema};

use crate::generate::{Generator, validator};
use crate::strict::{STRICT, assert_obeys};
use crate::zoo::each_type;

trait Subject: LlmOutput + Serialize + DeserializeOwned + PartialEq + Debug {}
impl<T: LlmOutput + Serialize + DeserializeOwned + PartialEq + Debug> Subject for T {}

/// Values that serde has read from JSON that fits the schema.
fn values<T: Subject>(count: usize) -> Vec<T> {
    let json = schema::<T>().json();
    let (validator, mut generator) = (validator(json), Generator::new(json, usize::MAX));
    let valid =
        (0..count * 20).map(|_| generator.value()).filter(|value| validator.is_valid(value));
    let values: Vec<T> =
        valid.take(count).map(|value| serde_json::from_str(&value.to_string()).unwrap()).collect();
    assert_eq!(values.len(), count, "{}", type_name::<T>());
    values
}

#[test]
fn the_jsonschema_crate_and_the_parser_agree_on_what_is_valid() {
    fn check<T: Subject>() {
        let json = schema::<T>().json();
        assert!(jsonschema::draft202012::meta::is_valid(json), "{json}");
        let (validator, mut generator) = (validator(json), Generator::new(json, 16));
        let mut counts = [0, 0];
        for _ in 0..300 {
            let value = generator.value();
            let parsed = Parser::new().allow_repairs(false).parse::<T>(&value.to_string());
            assert_eq!(
                validator.is_valid(&value),
                parsed.is_ok(),
                "{}: {value}: {parsed:?}",
                type_name::<T>()
            );
            counts[usize::from(parsed.is_ok())] += 1;
        }
        assert!(counts.iter().all(|count| *count >= 5), "{}: {counts:?}", type_name::<T>());
    }
    each_type!(check);
}

#[test]
fn what_serde_writes_is_read_back_equal() {
    fn check<T: Subject>() {
        for value in values::<T>(60) {
            for json in [
                serde_json::to_string(&value).unwrap(),
                serde_json::to_string_pretty(&value).unwrap(),
            ] {
                let parsed = typed_llm::parse_detailed::<T>(&json)
                    .unwrap_or_else(|error| panic!("{json}: {error}"));
                assert_eq!((&parsed.value, parsed.repairs.len()), (&value, 0), "{json}");
            }
        }
    }
    each_type!(check);
}

#[test]
fn the_parser_undoes_every_dialect_and_tool() {
    fn check<T: Subject>() {
        let (schema, values) = (schema::<T>(), values::<T>(20));
        for dialect in STRICT.into_iter().chain([Dialect::Local, Dialect::Standard]) {
            let whole = schema.for_dialect(dialect).map(std::slice::from_ref);
            for wires in [whole, schema.tools_for(dialect)].into_iter().flatten() {
                if STRICT.contains(&dialect) {
                    wires.iter().for_each(|wire| assert_obeys(dialect, wire));
                }
                let validators: Vec<_> = wires.iter().map(|wire| validator(wire)).collect();
                for value in &values {
                    let json: Value = serde_json::to_string(value).unwrap().parse().unwrap();
                    let index = wires
                        .iter()
                        .position(|wire| wire.covers(&json))
                        .expect("a tool for each value");
                    let (wire, reply) = (&wires[index], wires[index].frame(&json));
                    assert!(
                        validators[index].is_valid(&reply),
                        "{dialect:?}: {reply} is not a {wire}"
                    );
                    if !wire.is_none() {
                        let parser = Parser::new().framing(wire.framing()).allow_repairs(false);
                        let parsed = parser.parse::<T>(&reply.to_string());
                        assert_eq!(
                            &parsed.unwrap_or_else(|error| panic!("{dialect:?}: {reply}: {error}")),
                            value
                        );
                    }
                }
            }
        }
    }
    each_type!(check);
}
