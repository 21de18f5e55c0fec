//! Repairs, issues, options and patches.

use std::collections::BTreeMap;

use typed_llm::{
    Framing, Invalid, IssueKind, LlmOutput, Parser, RepairKind, parse, parse_detailed,
};

use crate::types::{Action, Filter, Invoice, Mixed, Movie};

#[test]
fn each_repair_has_its_kind_path_and_span() {
    let reply = "```json\n{Title: 'Tin Sky', \"year\": \"1999\", \"director\": \"Ida\", \"cast\": [\"Al\",], \"x\": 1}\n```";
    let parsed = parse_detailed::<Movie>(reply).unwrap();
    let repairs: Vec<_> =
        parsed.repairs.iter().map(|r| (r.kind(), r.path().to_string(), &reply[r.span()])).collect();
    let expected = [
        (RepairKind::Fence, "", "```json\n"),
        (RepairKind::Respelled, "title", "Title"),
        (RepairKind::Unquoted, "title", "Title"),
        (RepairKind::Quotes, "title", "'Tin Sky'"),
        (RepairKind::Converted, "year", "\"1999\""),
        (RepairKind::TrailingComma, "cast", ","),
        (RepairKind::UnknownKeyBesideAbsentField, "x", "\"x\""),
        (RepairKind::Fence, "", "\n```"),
    ];
    assert_eq!(repairs, expected.map(|(kind, path, text)| (kind, path.to_owned(), text)));
}

#[test]
fn without_repairs_each_is_an_issue_beside_the_others() {
    let strict = Parser::new().allow_repairs(false);
    let error =
        strict.parse::<Filter>(r#"{"city": "Oslo", "nights": 999, "pets": true}"#).unwrap_err();
    let issues: Vec<_> =
        error.issues().iter().map(|issue| (issue.kind(), issue.path().to_string())).collect();
    assert_eq!(
        issues,
        [(IssueKind::Range, "nights".into()), (IssueKind::UnknownKey, "pets".into())]
    );
    assert!(strict.parse::<Filter>("Here: {\"nights\": 1}").is_err());
    assert_eq!(strict.parse::<Filter>(" {\"nights\": 1}\n").unwrap().nights, Some(1));
    assert_eq!(strict.parse::<String>(" \"a\"\n").unwrap(), "a");
    assert_eq!(strict.parse::<u8>(" 1\n").unwrap(), 1);
}

#[test]
fn an_error_reads_well() {
    let reply = r#"{"year": 1500, "director": ["a"], "rating": "\u001b[2J"}"#;
    let error = parse::<Movie>(reply).unwrap_err();
    let expected = r#"4 problems:
- year: expected an integer from 1888 to 2100, found 1500
- director: expected a string, found ["a"]
- rating: expected a number from 0 to 10, found "\u001b[2J"
- title: missing, expected a string"#;
    assert_eq!(error.to_string(), expected);
    assert_eq!(&reply[error.issues()[0].span()], "1500");
}

#[test]
fn an_error_stays_short_and_inert() {
    let long = "\u{1b}x".repeat(5000);
    let members: Vec<_> = (0..500).map(|index| format!("\"{long}{index}\": \"{long}\"")).collect();
    let error = parse::<BTreeMap<String, u8>>(&format!("{{{}}}", members.join(","))).unwrap_err();
    assert_eq!(error.issues().len(), 500);
    for text in [error.to_string(), format!("{error:?}")] {
        assert!(text.len() < 6000 && !text.contains('\u{1b}'), "{}", text.len());
    }
}

#[derive(Debug, LlmOutput)]
#[llm(validate = in_order)]
struct Stay {
    #[llm(validate = not_thirteen)]
    first: u8,
    last: u8,
}

fn not_thirteen(day: &u8) -> Result<(), &'static str> {
    if *day == 13 { Err("must not be 13") } else { Ok(()) }
}

fn in_order(stay: &Stay) -> Result<(), Invalid> {
    if stay.first <= stay.last {
        Ok(())
    } else {
        Err(Invalid::at("last", "must not be before first"))
    }
}

#[test]
fn validators_join_the_other_issues() {
    let error = parse::<Vec<Stay>>(r#"[{"first": 13}, {"first": 5, "last": 2}]"#).unwrap_err();
    let issues: Vec<_> = error.issues().iter().map(ToString::to_string).collect();
    let expected = [
        "[0].first: must not be 13 (found 13)",
        "[0].last: missing, expected an integer from 0 to 255",
        "[1].last: must not be before first (found 2)",
    ];
    assert_eq!(issues, expected);
}

#[test]
fn a_patch_replaces_and_inserts_only_the_bad_fields() {
    let reply = "Sure:\n{number: 'B2', total: -1, currency: 'EUR', lines: [{description: 'Ink', quantity: 0}, {}]}";
    let error = parse::<Invoice>(reply).unwrap_err();
    assert_eq!(error.patchable_paths().unwrap().len(), 6);
    let patched = error.patch(reply, |path| {
        Some(if path.to_string().ends_with("description") { "\"Pad\"" } else { "3" })
    });
    let invoice = parse::<Invoice>(&patched.unwrap()).unwrap();
    let lines: Vec<_> = invoice
        .lines
        .iter()
        .map(|line| (&*line.description, line.quantity, line.unit_price))
        .collect();
    assert_eq!((invoice.total, lines), (3.0, vec![("Ink", 3, 3.0), ("Pad", 3, 3.0)]));

    assert_eq!(error.patch(reply, |_| Some("3, \"number\": \"other\"")), None);
    assert_eq!(parse::<Invoice>("{\"number\": ").unwrap_err().patchable_paths(), None);
    assert_eq!(parse::<Action>(r#"{"type": "other"}"#).unwrap_err().patchable_paths(), None);
}

#[test]
fn a_dialects_forms_are_undone_without_repairs() {
    let parser = Parser::new().framing(Framing { wrapped: true, rewritten: true, variant: None });
    let reply = r#"{"value": [{"key": 1, "value": {"0": "a", "1": true}}]}"#;
    let parsed = parser.parse_detailed::<BTreeMap<u8, (char, bool)>>(reply).unwrap();
    assert_eq!((parsed.value, parsed.repairs), ([(1, ('a', true))].into(), vec![]));

    let reply =
        r#"{"value": {"title": "T", "year": 1999, "director": "D", "rating": null, "cast": null}}"#;
    assert_eq!(parser.parse_detailed::<Option<Movie>>(reply).unwrap().repairs, []);
    assert_eq!(parser.parse::<Option<Movie>>(r#"{"value": null}"#).unwrap(), None);
    assert_eq!(parser.parse::<Vec<u8>>("[1]").unwrap(), [1]);
    // The reply may have meant the wrapper, with a stray key beside it.
    assert_eq!(
        parser.parse::<BTreeMap<String, u8>>(r#"{"value": {"value": 1}}"#).unwrap()["value"],
        1
    );
}

#[test]
fn a_tools_name_picks_the_variant() {
    let parser = Parser::new().framing(Framing { variant: Some(1), ..Framing::default() });
    let parsed = parser.parse_detailed::<Option<Action>>(r#"{"text": "Hi"}"#).unwrap();
    assert_eq!((parsed.value, parsed.repairs), (Some(Action::Reply { text: "Hi".into() }), vec![]));
    assert!(parser.parse::<Action>(r#"{"type": "search", "text": "Hi", "query": "q"}"#).is_err());
    assert!(parser.parse::<Option<Action>>("null").is_err());
}

#[test]
fn choices_narrow_a_string() {
    let parser = Parser::new().choices("cast[]", ["Al Roy", "Bo"]);
    let reply =
        |name| format!(r#"{{"title": "T", "year": 1999, "director": "D", "cast": ["{name}"]}}"#);
    assert_eq!(parser.parse::<Movie>(&reply("al roy")).unwrap().cast, ["Al Roy"]);
    assert_eq!(parser.parse::<Movie>(&reply("Cy")).unwrap_err().issues()[0].path(), "cast[0]");
    assert!(parser.parse::<Mixed>("{}").unwrap_err().to_string().contains("no string field"));
}

#[derive(Debug, LlmOutput)]
struct Mention {
    #[llm(verbatim)]
    words: String,
}

fn mention(source: &str, words: &str) -> Option<String> {
    let parsed = Parser::new()
        .source(source)
        .parse_detailed::<Mention>(&format!("{{\"words\": {words:?}}}"))
        .ok()?;
    assert_eq!(source[parsed.quotes[0].span()], parsed.value.words);
    Some(parsed.value.words)
}

#[test]
fn verbatim_gives_the_inputs_own_spelling() {
    let source = format!(
        "{}A party in NEW\n York for 12 or 3.5, İzmir Straße. 请预订北京烤鸭 2位",
        "é ".repeat(300)
    );
    for (words, expected) in [
        ("new york", "NEW\n York"),
        ("12", "12"),
        ("STRASSE", "Straße"),
        ("北京 烤鸭", "北京烤鸭"),
        ("2", "2"),
    ] {
        assert_eq!(mention(&source, words).as_deref(), Some(expected), "{words}");
    }
    for words in ["art", "1", "1 2", "5", "York City", "", " ", "上海"] {
        assert_eq!(mention(&source, words), None, "{words}");
    }
    assert_eq!(parse_detailed::<Mention>(r#"{"words": "any"}"#).unwrap().unchecked, ["words"]);
}
