//! Replies with their right results: the shared corpus, and our own model-labelled cases.jsonl.

use std::fs;

use serde::Deserialize;
use serde_json::Value;
use typed_llm::IssueKind;

use crate::shared::shared;
use crate::types::named;

#[derive(Debug, Deserialize)]
pub struct Case {
    #[serde(rename = "type")]
    pub subject: String,
    pub kind: String,
    pub reply: String,
    #[serde(default)]
    value: Value,
    /// The paths of the issues; empty when any will do.
    pub errors: Option<Vec<String>>,
}

fn read(lines: &str) -> Vec<Case> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn own() -> Vec<Case> {
    read(include_str!("cases.jsonl"))
}

pub fn corpus() -> Vec<Case> {
    shared("replies/cases.jsonl")
        .map_or(Vec::new(), |path| read(&fs::read_to_string(path).unwrap()))
}

/// Equal, but for `20` against `20.0`, and for keys that one side has at their default.
pub fn agree(a: &Value, b: &Value) -> bool {
    let is_default = |value: &Value| {
        value.is_null() || *value == false || value.as_array().is_some_and(Vec::is_empty)
    };
    match (a, b) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() != b.is_f64() => {
            a.as_f64() == b.as_f64()
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agree(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.keys().chain(b.keys()).all(|key| match (a.get(key), b.get(key)) {
                (Some(a), Some(b)) => agree(a, b),
                (a, b) => a.or(b).is_some_and(is_default),
            })
        }
        _ => a == b,
    }
}

fn check(cases: &[Case]) {
    let mut failures = Vec::new();
    for case in cases {
        let outcome = (named(&case.subject).parse)(&case.reply);
        let is_right = match (&outcome, &case.errors) {
            (Ok(value), None) => agree(value, &case.value),
            (Err(error), Some(expected)) => {
                let mut paths: Vec<_> =
                    error.issues().iter().map(|issue| issue.path().to_string()).collect();
                let mut expected = expected.clone();
                paths.sort();
                expected.sort();
                expected.is_empty() || paths == expected
            }
            _ => false,
        };
        if !is_right {
            failures.push(format!("{} {:?}\n  gave {outcome:?}", case.subject, case.reply));
        }
    }
    assert!(
        failures.is_empty(),
        "{} of {} are wrong:\n{}",
        failures.len(),
        cases.len(),
        failures.join("\n")
    );
}

#[test]
fn the_shared_corpus() {
    check(&corpus());
}

#[test]
fn our_own_cases() {
    check(&own());
}

#[test]
fn only_clean_replies_have_no_repair() {
    for case in corpus().iter().filter(|case| case.errors.is_none()) {
        let repairs = (named(&case.subject).repairs)(&case.reply).unwrap();
        let is_json = serde_json::from_str::<Value>(&case.reply).is_ok();
        assert!(is_json || repairs > 0, "{case:?}");
        assert!(case.kind != "clean" || repairs == 0, "{case:?}");
    }
}

#[test]
fn no_proper_prefix_of_a_json_answer_is_a_value() {
    let is_whole =
        |case: &&Case| case.errors.is_none() && serde_json::from_str::<Value>(&case.reply).is_ok();
    for case in corpus()
        .iter()
        .chain(&own())
        .filter(is_whole)
        .filter(|case| case.reply.starts_with(['{', '[', '"']))
    {
        for (end, _) in case.reply.char_indices() {
            let outcome = (named(&case.subject).parse)(&case.reply[..end]);
            assert!(outcome.is_err(), "{:?} gave {outcome:?}", &case.reply[..end]);
        }
    }
}

#[test]
fn valid_json_reads_as_in_serde_json() {
    let Some(folder) = shared("json-valid") else { return };
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let documents: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|ending| ending == "json")).collect();
    assert_eq!(documents.len(), 95);
    for path in documents {
        let text = fs::read_to_string(&path).unwrap();
        let parsed = typed_llm::parse_detailed::<Value>(&text);
        if path.ends_with("y_object_duplicated_key.json") {
            assert_eq!(parsed.unwrap_err().issues()[0].kind(), IssueKind::Ambiguous);
            continue;
        }
        let (parsed, expected) = (parsed.unwrap(), serde_json::from_str::<Value>(&text).unwrap());
        assert_eq!(parsed.value, expected, "{path:?}");
        assert_eq!(parsed.repairs, [], "{path:?}");
        // The trailing comma sends the same document through the lenient reader.
        assert_eq!(
            typed_llm::parse::<Vec<Value>>(&format!("[{text},]")).unwrap(),
            [expected],
            "{path:?}"
        );
    }
}
