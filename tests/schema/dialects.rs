#![allow(dead_code)]

use serde_json::json;
use typed_llm::{Dialect, LlmOutput, Parser, schema};

use crate::canonical::Movie;
use crate::strict::STRICT;
use crate::zoo::{self, each_type};

#[test]
fn only_what_no_rewrite_can_express_is_refused() {
    fn check<T: LlmOutput>() {
        let name = schema::<T>().name();
        let expected = match name {
            "Open" | "Untyped" => &[Dialect::OpenAi, Dialect::Azure, Dialect::Anthropic][..],
            "Both" => &[Dialect::Anthropic],
            "Expression" => &[Dialect::Anthropic, Dialect::Gemini],
            _ => &[],
        };
        let refusing: Vec<_> = STRICT
            .into_iter()
            .filter(|dialect| schema::<T>().for_dialect(*dialect).is_err())
            .collect();
        assert_eq!(refusing, expected, "{name}");
    }
    each_type!(check);
    let error = schema::<Vec<zoo::Untyped>>().for_dialect(Dialect::OpenAi).unwrap_err();
    assert_eq!(error.path(), "[].data");
    assert!(error.to_string().contains("untyped JSON"), "{error}");
}

#[test]
fn a_refused_constraint_is_described_and_still_enforced() {
    let wire = schema::<Movie>().for_dialect(Dialect::Anthropic).unwrap();
    assert_eq!(
        wire["properties"]["year"],
        json!({"type": "integer", "description": "1888 to 2100, e.g. 1999"})
    );
    let parsed = Parser::new()
        .framing(wire.framing())
        .parse::<Movie>(r#"{"title": "a", "year": 1, "director": "b"}"#);
    assert_eq!(parsed.err().unwrap().issues()[0].path(), "year");
}

#[test]
fn anthropic_gets_optionals_last_and_keeps_a_null_that_means_something() {
    fn some() -> Option<u8> {
        Some(1)
    }
    #[derive(LlmOutput)]
    struct Form {
        plain: Option<bool>,
        #[llm(default = some)]
        preset: Option<u8>,
        needed: bool,
    }
    let properties = &schema::<Form>().for_dialect(Dialect::Anthropic).unwrap()["properties"];
    assert!(properties.as_object().unwrap().keys().eq(["needed", "plain", "preset"]));
    assert_eq!(
        (&properties["plain"]["type"], &properties["preset"]["type"]),
        (&json!("boolean"), &json!(["integer", "null"]))
    );
}

/// llama-server answers each of the described ones with a 400 or a 500.
#[test]
fn standard_keeps_only_what_a_grammar_can_hold() {
    #[derive(LlmOutput)]
    struct Codes {
        #[llm(pattern = r"^[A-Z]{3}\.[^a]$", length = ..=80)]
        kept: String,
        #[llm(pattern = "[A-Z]+")]
        unanchored: String,
        #[llm(pattern = r"^\d{5}$", length = ..=5000)]
        class: String,
    }
    let properties = &schema::<Codes>().for_dialect(Dialect::Standard).unwrap()["properties"];
    assert!(properties["kept"].get("description").is_none());
    assert_eq!(
        properties["unanchored"],
        json!({"type": "string", "description": "matches /[A-Z]+/"})
    );
    assert_eq!(
        properties["class"],
        json!({"type": "string", "description": r"at most 5000 chars, matches /^\d{5}$/"})
    );
}

#[derive(LlmOutput)]
struct Level<T> {
    inner: T,
}
#[derive(LlmOutput)]
struct Four<T> {
    a: T,
    b: T,
    c: T,
    d: T,
}
type Five<T> = Level<Level<Level<Level<Level<T>>>>>;
type Twelve<T> = (Four<T>, Four<T>, Four<T>);

#[test]
fn limits_are_exact_and_name_themselves() {
    #[track_caller]
    fn check<Within: LlmOutput, Past: LlmOutput>(dialect: Dialect, words: &str) {
        schema::<Within>().for_dialect(dialect).unwrap();
        let error = schema::<Past>().for_dialect(dialect).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    type Optional = Option<bool>;
    type Union = Vec<Option<bool>>;
    check::<Five<Five<u8>>, Level<Five<Five<u8>>>>(Dialect::OpenAi, "takes 10 levels");
    check::<Five<u8>, Vec<Five<u8>>>(Dialect::Azure, "takes 5 levels");
    check::<
        (Twelve<Optional>, Twelve<Optional>),
        (Twelve<Optional>, Twelve<Optional>, Level<Optional>),
    >(Dialect::Anthropic, "has 25");
    check::<Four<Four<Union>>, (Four<Four<Union>>, Union)>(Dialect::Anthropic, "takes 16 unions");
}

/// What `strict_for` lets through at the limit, `for_dialect` does too.
#[test]
fn strict_for_accepts_a_type_at_the_limits() {
    #[derive(LlmOutput)]
    struct Second<T> {
        inner: T,
    }
    #[derive(LlmOutput)]
    #[llm(strict_for(anthropic, openai, azure, gemini))]
    struct Full {
        optionals: (Twelve<Option<bool>>, Twelve<Option<zoo::Colour>>),
        unions: Four<Four<Vec<Option<u8>>>>,
        same_name_twice: Second<Second<u8>>,
    }
    for dialect in STRICT {
        schema::<Full>().for_dialect(dialect).unwrap();
    }
}
