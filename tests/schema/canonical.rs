#![allow(dead_code)]

use std::collections::BTreeMap;
use std::num::NonZero;

use serde_json::json;
use typed_llm::{Dialect, LlmOutput, schema};

/// A film that the text mentions.
///
/// Not a series.
#[derive(LlmOutput)]
#[llm(example = { "title": "Salt Road", "year": 2010, "director": "A" })]
#[llm(example(
    input = "Low Tide, by B, 1999",
    output = r#"{"year": 1999, "title": "Low Tide", "director": "B"}"#
))]
pub struct Movie {
    /// The title as released.
    #[llm(length = 1..)]
    title: String,
    #[llm(range = 1888..=2100, example = 1999)]
    year: u16,
    #[llm(verbatim)]
    director: String,
    #[llm(range = 0.0..=10.0)]
    rating: Option<f64>,
    #[llm(default)]
    cast: Vec<String>,
}

#[test]
fn says_all_in_declared_order() {
    let expected = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Movie",
        "type": "object",
        "description": "A film that the text mentions.\n\nNot a series.",
        "examples": [{"title": "Salt Road", "year": 2010, "director": "A"}],
        "properties": {
            "title": {"type": "string", "minLength": 1, "description": "The title as released."},
            "year": {"type": "integer", "minimum": 1888, "maximum": 2100, "examples": [1999]},
            "director": {"type": "string", "description": "copied word for word from the input"},
            "rating": {"type": ["number", "null"], "minimum": 0.0, "maximum": 10.0},
            "cast": {"type": "array", "items": {"type": "string"}, "default": []},
        },
        "required": ["title", "year", "director"],
        "additionalProperties": false,
    });
    let json = schema::<Movie>().json();
    assert_eq!(json, &expected);
    assert!(
        json["properties"]
            .as_object()
            .unwrap()
            .keys()
            .eq(["title", "year", "director", "rating", "cast"])
    );
    assert!(std::ptr::eq(json, schema::<Movie>().json()));
}

#[test]
fn facts_about_the_root_pass_through_option() {
    let movie = schema::<Option<Box<Movie>>>();
    assert_eq!(
        (movie.name(), movie.is_optional(), movie.has_verbatim(), movie.is_text()),
        ("Movie", true, true, false)
    );
    assert_eq!((movie.examples().len(), movie.shots()[0].0.as_str()), (1, "Low Tide, by B, 1999"));
    assert!(movie.shots()[0].1.to_string().starts_with(r#"{"year""#));
    assert!(schema::<String>().is_text());
    assert_eq!(
        schema::<Movie>().for_dialect(Dialect::Local).unwrap()["properties"]["director"]["x-verbatim"],
        true
    );
}

#[test]
fn types_of_one_name_stay_apart() {
    mod a {
        #[derive(typed_llm::LlmOutput)]
        pub struct Item(pub bool);
    }
    mod b {
        #[derive(typed_llm::LlmOutput)]
        pub struct Item(pub char);
    }
    #[derive(LlmOutput)]
    struct Page<T>(Vec<T>);

    let json = schema::<(a::Item, a::Item, b::Item, b::Item)>().json();
    assert_eq!(
        (&json["$defs"]["Item"]["type"], &json["$defs"]["Item_2"]["type"]),
        (&json!("boolean"), &json!("string"))
    );
    assert_eq!(schema::<Page<a::Item>>().json()["items"]["type"], "boolean");
    assert_eq!(schema::<Page<b::Item>>().json()["items"]["type"], "string");
    assert_eq!(
        (schema::<Page<Movie>>().name(), &schema::<Page<Movie>>().json()["title"]),
        ("Page_Movie", &json!("Page<Movie>"))
    );
}

#[test]
fn integer_keys_are_exactly_the_types_values() {
    fn check<K: std::str::FromStr + ToString>(schema: &typed_llm::Schema) {
        let validator = jsonschema::validator_for(schema.json()).unwrap();
        let edges = [i128::from(u64::MAX), i64::MIN.into(), u16::MAX.into(), i16::MIN.into(), 0];
        let near =
            edges.iter().flat_map(|edge| (-300..300).map(move |step| (edge + step).to_string()));
        for key in near.chain(["-0", "01", "+1", ""].map(String::from)) {
            let is_key = key.parse::<K>().is_ok_and(|number| number.to_string() == key);
            assert_eq!(validator.is_valid(&json!({ &key: true })), is_key, "{key}");
        }
    }
    check::<u64>(schema::<BTreeMap<u64, bool>>());
    check::<i64>(schema::<BTreeMap<i64, bool>>());
    check::<u128>(schema::<BTreeMap<u128, bool>>());
    check::<NonZero<i16>>(schema::<BTreeMap<NonZero<i16>, bool>>());
}

#[test]
fn choices_narrow_one_place() {
    #[derive(LlmOutput)]
    struct Line {
        category: Option<String>,
        count: u8,
    }
    #[derive(LlmOutput)]
    struct Order {
        lines: Vec<Line>,
        gift: Line,
    }
    let narrowed = schema::<Order>().with_choices("lines[].category", &["food", "toys"]).unwrap();
    let validator = jsonschema::validator_for(narrowed.json()).unwrap();
    let order = |line, gift| json!({"lines": [{"category": line, "count": 1}], "gift": {"category": gift, "count": 1}});
    assert!(
        validator.is_valid(&order(Some("food"), "wine"))
            && validator.is_valid(&order(None, "wine"))
    );
    assert!(!validator.is_valid(&order(Some("wine"), "food")));
    for path in ["lines[].count", "lines", "line.category"] {
        assert_eq!(schema::<Order>().with_choices(path, &["food"]).unwrap_err().path(), path);
    }
    assert!(schema::<Order>().with_choices("gift.category", &[""; 0]).is_err());
}
