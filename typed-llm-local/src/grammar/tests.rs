use serde_json::{Value, json};

use super::{Grammar, State};

#[track_caller]
fn check(schema: Value, source: &str, accepted: &[&str], refused: &[&str]) {
    let grammar = Grammar::new(&schema, Some(source)).unwrap();
    let accepts = |text: &str| {
        State::new(&grammar).advance(text.as_bytes()).is_some_and(|state| state.is_whole())
    };
    accepted.iter().for_each(|text| assert!(accepts(text), "refused {text}"));
    refused.iter().for_each(|text| assert!(!accepts(text), "accepted {text}"));
}

#[test]
fn optional_keys_come_once_and_in_any_order_after_the_required() {
    let schema = json!({"type": "object", "required": ["a"], "properties": {"a": {"const": 1}, "b": {}, "c": {}}});
    let accepted = [r#"{"a": 1}"#, r#"{"a": 1, "c": [{"x": null}], "b": "y"}"#];
    check(
        schema,
        "",
        &accepted,
        &["{}", r#"{"b": 1, "a": 1}"#, r#"{"a": 1, "b": 1, "b": 1}"#, r#"{"a": 1, "d": 1}"#],
    );
}

#[test]
fn references_recurse_and_unions_share_their_siblings() {
    let list = json!({"type": "array", "items": {"$ref": "#"}, "maxItems": 2});
    check(
        json!({"anyOf": [list, {"type": "null"}, {"$ref": "#"}]}),
        "",
        &["[[], [null]]"],
        &["[1]", "[[], [], []]"],
    );
    let branch = json!({"properties": {"b": {"type": "boolean"}}, "required": ["b"]});
    let schema = json!({"properties": {"a": {"$ref": "#/$defs/A%20B"}}, "required": ["a"], "oneOf": [branch],
        "$defs": {"A B": {"enum": ["x", 2]}}});
    check(schema, "", &[r#"{"a": 2, "b": true}"#], &[r#"{"a": 2}"#, r#"{"a": "y", "b": true}"#]);
    assert!(Grammar::new(&json!({"$ref": "#/$defs/Missing"}), None).is_err());
}

#[test]
fn tuples_and_maps() {
    let pair = json!({"type": "array", "prefixItems": [{"type": "integer"}, {"type": "string"}], "items": false, "minItems": 2});
    check(pair, "", &[r#"[1, "a"]"#], &["[1]", r#"["a", 1]"#, r#"[1, "a", 2]"#]);
    let map = json!({"type": "object", "additionalProperties": {"type": "integer"}, "propertyNames": {"pattern": "^[a-z]+$"}});
    check(map, "", &["{}", r#"{"a": 1, "bc": 2}"#], &[r#"{"A": 1}"#, r#"{"a": "1"}"#]);
}

#[test]
fn strings_are_valid_json_and_follow_their_pattern() {
    let accepted = [r#""""#, r#""é\n\"\ud83d\ude00""#];
    check(json!({"type": "string"}), "", &accepted, &["\"a\nb\"", r#""\ud83d""#, r#""\x""#]);
    check(json!({"type": "string", "pattern": "b+$"}), "", &[r#""a\"b""#], &[r#""ba""#]);
    check(json!({"type": "string", "pattern": r"\bx"}), "", &[r#""a x""#], &[]);
    check(
        json!({"type": "string", "format": "date"}),
        "",
        &[r#""2024-03-05""#],
        &[r#""2024-13-05""#, r#""May 5""#],
    );
}

#[test]
fn numbers_are_steered_into_range_but_never_cut() {
    let year = json!({"type": "integer", "minimum": 1888, "maximum": 2100});
    check(
        year.clone(),
        "",
        &["1888", "2100", "20100"],
        &["1887", "2101", "199", "2000.5", "-2000", "02000"],
    );
    check(year, "by 12,500 or 7.5", &["12500", "7.5"], &["1250", "7"]);
    let share = json!({"type": "number", "exclusiveMinimum": -1, "maximum": 0.5});
    check(share, "", &["-0.99", "0", "0.50", "0.75"], &["-1", "1", "0.", ".5"]);
    check(json!({"type": "number"}), "", &["-1.5e-7", "0"], &["1e", "1.e3", "+1", "01"]);
}

#[test]
fn a_quotation_is_whole_words_of_the_source() {
    let schema = json!({"type": ["string", "null"], "x-verbatim": true});
    let source = "Meet \"Zoë Ray\"\r\n  at 15pm, 我住在北京市";
    let accepted = [
        r#""Zoë Ray""#,
        r#""Ray\" at 15""#,
        r#""Ray\"\r\n  at""#,
        r#""北京""#,
        r#""北京市""#,
        "null",
    ];
    let refused = [
        r#""""#,
        r#""Zo""#,
        r#""eet""#,
        r#""5pm""#,
        r#""Meet ""#,
        r#""Ray at""#,
        r#""上海""#,
        r#""市 Meet""#,
    ];
    check(schema.clone(), source, &accepted, &refused);
    check(schema, " ", &["null"], &[r#""""#, r#"" ""#]);
}

#[test]
fn any_walk_ends_in_a_value_that_fits() {
    let schema = json!({"type": "object", "required": ["n", "q", "x"], "properties": {
        "n": {"type": "integer", "minimum": -35, "exclusiveMaximum": -7},
        "x": {"type": "number", "minimum": 0.3, "maximum": 12.25},
        "q": {"type": "string", "x-verbatim": true},
        "p": {"type": "string", "pattern": "^[A-Z]{2}-[0-9]$"}}});
    let source = "a \\ \"b\" \u{1} 北京";
    let grammar = Grammar::new(&schema, Some(source)).unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let (mut state, mut text) = (State::new(&grammar), Vec::new());
        while !state.is_whole() {
            let options: Vec<_> =
                (0..=255).filter_map(|byte| Some((byte, state.advance(&[byte])?))).collect();
            let (byte, next) =
                rng.choice(options).unwrap_or_else(|| panic!("stuck at {}", text.escape_ascii()));
            text.push(byte);
            state = next;
        }
        let value: Value = serde_json::from_slice(&text).unwrap();
        assert!(
            value["n"].as_f64().unwrap() < -7.0 && value["x"].as_f64().unwrap() > 0.0,
            "{value}"
        );
        assert!(source.contains(value["q"].as_str().unwrap()), "{value}");
    }
}
