//! Partial values, and the stream's agreement with `parse`.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};
use typed_llm::{Framing, LlmOutput, Parser, StreamParser};

use crate::cases::{Case, agree, corpus, own};
use crate::numbers::seeded;
use crate::types::{Action, Contact, Invoice, Line, Mixed, Movie, Ticket, named};

static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| own().into_iter().chain(corpus()).collect());

/// Pushes each chunk, and checks the partial after it.
#[track_caller]
fn follow<T: LlmOutput>(mut stream: StreamParser<T>, steps: &[(&str, Value)]) -> StreamParser<T> {
    for (chunk, expected) in steps {
        stream.push(chunk).unwrap();
        assert_eq!(serde_json::to_value(stream.partial()).unwrap(), *expected, "after {chunk:?}");
    }
    stream
}

#[test]
fn strings_grow_and_the_rest_shows_when_complete() {
    let steps = [
        ("Sure:\n", Value::Null),
        ("{\"title\": \"Tin", json!({"title": "Tin"})),
        (" \\ud83c", json!({"title": "Tin "})),
        ("\\udf89\", \"year\": 19", json!({"title": "Tin 🎉"})),
        ("99, \"cast\": [\"Al", json!({"title": "Tin 🎉", "year": 1999, "cast": []})),
        ("\", \"B", json!({"title": "Tin 🎉", "year": 1999, "cast": ["Al"]})),
    ];
    let stream = follow(StreamParser::<Movie>::new(), &steps);
    let movie = stream.partial().as_ref().unwrap();
    assert_eq!((movie.year, movie.director.as_deref()), (Some(1999), None));
    assert_eq!(
        format!("{:?}", stream.partial().clone()),
        r#"{"title":"Tin 🎉","year":1999,"cast":["Al"]}"#
    );
}

#[test]
fn an_enum_or_tag_shows_once_it_is_complete() {
    let steps = [("{\"priority\": \"hi", json!({})), ("gh\",", json!({"priority": "high"}))];
    follow(StreamParser::<Ticket>::new(), &steps);
    let steps = [
        ("{\"type\": \"rep", Value::Null),
        ("ly\", \"text\": \"He", json!({"type": "reply", "text": "He"})),
    ];
    follow(StreamParser::<Action>::new(), &steps);
    let steps = [
        ("{\"query\": \"q\", ", Value::Null),
        ("\"type\": \"search\", \"limit\": 1", json!({"type": "search", "query": "q"})),
    ];
    follow(StreamParser::<Action>::new(), &steps);
}

#[test]
fn strings_grow_inside_every_form() {
    for (start, expected) in [
        (r#"{"label": "ab"#, json!({"label": "ab"})),
        (r#"{"figure": {"Box": {"label": "ab"#, json!({"figure": {"Box": {"label": "ab"}}})),
        (
            r#"{"event": {"kind": "Note", "data": "ab"#,
            json!({"event": {"kind": "Note", "data": "ab"}}),
        ),
        (r#"{"extra": {"a": [1], "b": {"c": "ab"#, json!({"extra": {"a": [1], "b": {"c": "ab"}}})),
    ] {
        follow(StreamParser::<Mixed>::new(), &[(start, expected)]);
    }
    follow(StreamParser::<Movie>::new(), &[("{'title': '长河落日", json!({"title": "长河落日"}))]);
    follow(StreamParser::<String>::new(), &[("\"a [", json!("a [")), ("b\"", json!("a [b"))]);
    follow(
        StreamParser::<Movie>::new(),
        &[("{\"movie\": {\"title\": \"Ti", json!({"title": "Ti"}))],
    );

    let framed =
        |wrapped, variant| Parser::new().framing(Framing { wrapped, rewritten: false, variant });
    follow(
        framed(true, None).stream::<String>(),
        &[("{\"value\": \"a", json!("a")), ("b\"}", json!("ab"))],
    );
    follow(framed(true, None).stream::<Vec<u8>>(), &[("{\"value\": [1, 2", json!([1]))]);
    follow(
        framed(false, Some(1)).stream::<Action>(),
        &[("{\"text\": \"a", json!({"type": "reply", "text": "a"}))],
    );
}

#[test]
fn a_flattened_struct_grows_as_any_other() {
    #[derive(LlmOutput)]
    struct Post {
        id: u8,
        #[llm(flatten)]
        body: Body,
        last: bool,
    }
    #[derive(LlmOutput)]
    struct Body {
        text: String,
        #[llm(flatten)]
        meta: Option<Meta>,
    }
    #[derive(LlmOutput)]
    struct Meta {
        tags: Vec<String>,
    }
    let steps = [
        (r#"{"text": "Ti"#, json!({"text": "Ti"})),
        (r#"de", "id": 1, "tags": ["a", "b"#, json!({"id": 1, "text": "Tide", "tags": ["a"]})),
        (
            r#""], "last": true, "#,
            json!({"id": 1, "text": "Tide", "tags": ["a", "b"], "last": true}),
        ),
        ("}", json!({"id": 1, "text": "Tide", "tags": ["a", "b"], "last": true})),
    ];
    let post = follow(StreamParser::<Post>::new(), &steps).finish().unwrap();
    assert!(post.id == 1 && post.last && post.body.text == "Tide");
    assert_eq!(post.body.meta.unwrap().tags, ["a", "b"]);
}

#[test]
fn the_revision_grows_just_when_the_partial_changes() {
    let reply =
        r#"{"summary": "Slow", "priority": "low", "assignee": null, "other": 1, "tags": ["a"]}"#;
    let mut stream = StreamParser::<Ticket>::new();
    for character in reply.split_inclusive(|_| true) {
        let (revision, partial) = (stream.revision(), json!(stream.partial()));
        stream.push(character).unwrap();
        assert_eq!(
            stream.revision() > revision,
            json!(stream.partial()) != partial,
            "at {partial}"
        );
    }
}

#[test]
fn a_draft_is_taken_back_and_reasoning_never_shows() {
    let steps = [
        ("{\"title\": \"Draft\"} no", json!({"title": "Draft"})),
        ("</thi", json!({"title": "Draft"})),
        ("nk><think>{\"title\": \"Hidden\"}", Value::Null),
        ("</think>{\"title\": \"Re", json!({"title": "Re"})),
    ];
    assert!(follow(StreamParser::<Movie>::new(), &steps).issues().is_empty());
}

#[test]
fn an_answer_only_channel_has_issues_as_soon_as_they_are_certain() {
    let mut stream = StreamParser::<Invoice>::new().answer_only();
    stream.push(r#"{"total": -1"#).unwrap();
    assert_eq!(stream.error(), None);
    stream.push(r#", "lines": [{"quantity": 1, "unit_price": 1}, "#).unwrap();
    assert_eq!(
        stream.issues().iter().map(|issue| issue.path()).collect::<Vec<_>>(),
        ["total", "lines[0].description"]
    );
}

#[test]
fn no_issue_is_called_certain_in_a_reply_that_parses() {
    fn check<T: LlmOutput>(name: &str) {
        let is_one_value = |case: &&Case| serde_json::from_str::<Value>(&case.reply).is_ok();
        for case in CASES
            .iter()
            .filter(|case| case.subject == name && case.errors.is_none())
            .filter(is_one_value)
        {
            let mut stream = StreamParser::<T>::new().answer_only();
            for character in case.reply.split_inclusive(|_| true) {
                stream.push(character).unwrap();
                assert_eq!(stream.error(), None, "{}", case.reply);
            }
        }
    }
    check::<Movie>("Movie");
    check::<Contact>("Contact");
    check::<Action>("Action");
    check::<Invoice>("Invoice");
    check::<Vec<String>>("Keywords");
    check::<std::collections::BTreeMap<String, i64>>("Scores");
}

#[test]
fn finished_items_come_one_by_one_until_a_bad_one() {
    let line =
        |quantity| format!(r#"{{"description": "Ink", "quantity": {quantity}, "unit_price": 1}}"#);
    let mut stream = StreamParser::<Vec<Line>>::new();
    stream.push(&format!("[{}, {}", line(1), &line(2)[..9])).unwrap();
    assert_eq!((stream.next_item().map(|line| line.quantity), stream.next_item()), (Some(1), None));
    stream.push(&format!("{}, {}, {}]", &line(2)[9..], line(0), line(4))).unwrap();
    assert_eq!((stream.next_item().map(|line| line.quantity), stream.next_item()), (Some(2), None));
}

#[test]
fn the_last_partial_is_the_value() {
    let has_brackets =
        |case: &&Case| case.errors.is_none() && case.reply.contains(['{', '[', '｛']);
    let mut failures = Vec::new();
    for case in CASES.iter().filter(has_brackets) {
        let characters: Vec<&str> = case.reply.split_inclusive(|_| true).chain(["\n"]).collect();
        for chunks in [&characters[..], &[&case.reply, "\n"]] {
            let (outcome, partial) = (named(&case.subject).stream)(chunks);
            if !agree(outcome.as_ref().unwrap(), &partial) {
                failures.push(format!("{:?} in {} gave {partial}", case.reply, chunks.len()));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

proptest! {
    #![proptest_config(seeded(6000))]

    #[test]
    fn any_cut_of_any_reply_gives_what_parse_gives(
        case in any::<Index>(),
        edits in prop::collection::vec((any::<Index>(), select(&["", "\"", "{", "}", "[", "]", ",", "\\", "'", "“", "</think>", "//", "\n"][..])), 0..3),
        cuts in prop::collection::vec(any::<Index>(), 0..24),
    ) {
        let case = case.get(&CASES);
        let mut pieces: Vec<&str> = case.reply.split_inclusive(|_| true).chain([""]).collect();
        for (at, piece) in edits {
            *at.get_mut(&mut pieces) = piece;
        }
        let mut cuts: Vec<usize> = cuts.iter().map(|cut| cut.index(pieces.len())).chain([0, pieces.len()]).collect();
        cuts.sort_unstable();
        let chunks: Vec<String> = cuts.windows(2).map(|cut| pieces[cut[0]..cut[1]].concat()).collect();
        let subject = named(&case.subject);
        let (streamed, _) = (subject.stream)(&chunks.iter().map(String::as_str).collect::<Vec<_>>());
        prop_assert_eq!(streamed, (subject.parse)(&pieces.concat()));
    }
}
