//! Hostile replies end, on a small stack and in bounded memory. Anything worse than linear would
//! not end at these sizes.

use std::thread;

use serde_json::Value;
use typed_llm::{IssueKind, LlmOutput, ParseError, Parser, StreamParser, parse};

use crate::types::{Expr, Movie, Outline, named};

const MOVIE: &str = r#"{"title": "Tin Sky", "year": 1999, "director": "Ida Moor"}"#;

fn kind<T>(outcome: Result<T, ParseError>) -> Option<IssueKind> {
    outcome.err().map(|error| error.issues()[0].kind())
}

#[test]
fn runs_of_one_piece_are_refused() {
    let pieces = [
        "{",
        "[",
        "\"",
        "'",
        "`",
        "}",
        "<think>",
        "</think>",
        "{“",
        "{/*",
        "[\"",
        "{\"a\":",
        "{\"a\": \"x\" #",
        "[a ",
        "{a ",
        "[1]",
        "- \n",
        "\\",
        "\"{\\",
        "\"a\": ",
        "{\"a\" ",
        "<|",
        "*",
    ];
    for piece in pieces {
        let size = if matches!(piece, "{" | "[" | "\"" | "`") { 1 << 20 } else { 1 << 17 };
        let reply = piece.repeat(size / piece.len());
        for subject in ["Movie", "Sentiment"].map(named) {
            assert!((subject.parse)(&reply).is_err(), "{piece}");
        }
        let mut stream = StreamParser::<Movie>::new();
        let pushed =
            reply.split_inclusive(|_| true).take(1 << 17).try_for_each(|chunk| stream.push(chunk));
        assert!(pushed.and_then(|()| stream.finish()).is_err(), "{piece}");
    }
}

#[test]
fn thousands_of_candidates() {
    assert_eq!(parse::<Movie>(&format!("{MOVIE}\n").repeat(5000)).unwrap().year, 1999);
    assert_eq!(parse::<Movie>(&("{\"a\": 1} ".repeat(20_000) + MOVIE)).unwrap().year, 1999);
}

#[test]
fn nested_untagged_unions() {
    let nest =
        |leaf: &str, tail: &str| format!("{}{leaf}{}", "{\"left\": ".repeat(120), tail.repeat(120));
    assert!(matches!(parse(&nest("1", ", \"times\": 2}")), Ok(Expr::Product { .. })));
    assert!(matches!(parse(&nest("1", ", times: '2'}")), Ok(Expr::Product { .. })));
    let error = parse::<Expr>(&nest("true", ", \"times\": 2}")).unwrap_err();
    assert_eq!(error.issues().len(), 1);
    assert_eq!(error.issues()[0].path().segments().len(), 120);
}

#[test]
fn the_depth_limit_is_exact_and_fits_a_small_stack() {
    let run = thread::Builder::new().stack_size(1 << 20).spawn(|| {
        let nest = |depth| format!("{}1,{}", "[".repeat(depth), "]".repeat(depth));
        assert_eq!(kind(parse::<Value>(&nest(128))), None);
        assert_eq!(kind(parse::<Value>(&nest(129))), Some(IssueKind::Limit));
        assert_eq!(kind(parse::<Value>(&nest(129).replace(',', ""))), Some(IssueKind::Limit));
        assert_eq!(kind(Parser::new().max_depth(200).parse::<Value>(&nest(129))), None);
        let outline =
            format!("{}{{title: 'a'}}{}", "{title: 'a', children: ".repeat(127), "}".repeat(127));
        assert_eq!(kind(parse::<Outline>(&outline)), None);
    });
    run.unwrap().join().unwrap();
}

#[derive(Debug, LlmOutput)]
struct Endless(#[expect(dead_code)] Option<Box<Endless>>);

#[derive(Debug, LlmOutput)]
struct Forest(#[expect(dead_code)] Vec<Forest>);

#[test]
fn a_type_that_is_only_itself_ends() {
    assert!(parse::<Endless>("1").is_err());
    assert!(parse::<Forest>("[1]").is_err());
}

#[test]
fn the_size_limit_holds_whole_and_streamed() {
    let error = parse::<Value>(&" ".repeat((16 << 20) + 1)).unwrap_err();
    assert!(error.to_string().contains("max_size"));

    let small = Parser::new().max_size(8);
    let mut stream = small.stream::<Vec<u8>>();
    stream.push("[1]").unwrap();
    assert_eq!(kind(stream.push(" and more")), Some(IssueKind::Limit));
    assert_eq!(stream.finish(), small.parse("[1] and more"));
}

#[test]
fn brackets_inside_an_encoded_string_are_no_depth_to_a_stream() {
    let reply = format!("Not \"[\\d{}\" but\n{MOVIE}", "[".repeat(200));
    let (streamed, _) = (named("Movie").stream)(&[&reply]);
    assert_eq!(streamed.unwrap()["year"], 1999);
}

#[test]
fn issues_past_their_budget_are_counted() {
    let error = parse::<Vec<u8>>(&format!("[{}]", "null,".repeat(100_000))).unwrap_err();
    assert!(error.omitted() > 0);
    assert_eq!(error.issues().len() + error.omitted(), 100_000);
}
