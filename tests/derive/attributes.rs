use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use typed_llm::{Invalid, LlmOutput, Parser};

use crate::{clean, faults};

#[test]
fn constraints_reach_items_through_wrappers_and_aliases() {
    type Score = Option<Box<f32>>;
    const MOST: f32 = 0.1;
    #[derive(Debug, LlmOutput)]
    #[allow(dead_code)]
    struct Form {
        #[llm(range = -MOST..=MOST)]
        score: Score,
        #[llm(range = (Excluded(0.0), Unbounded))]
        price: f64,
        #[llm(length = 2)]
        code: String,
        #[llm(length = ..3, each(each(pattern = "^[a-z]+$")))]
        words: Vec<Vec<String>>,
        #[llm(each(format = "ipv4"))]
        hosts: BTreeMap<String, Option<String>>,
    }
    clean::<Form>(
        r#"{"score": 0.1, "price": 1e-9, "code": "中文", "words": [["a"]], "hosts": {"a": null, "b": "10.0.0.1"}}"#,
    );
    assert_eq!(
        faults::<Form>(
            r#"{"score": 0.10000001, "price": 0, "code": "abc", "words": [[], ["a", "B"], []], "hosts": {"b": "10.0.1"}}"#
        ),
        ["code", "hosts.b", "price", "score", "words", "words[1][1]"]
    );
}

#[test]
fn defaults_of_each_kind() {
    #[derive(Debug, PartialEq, LlmOutput)]
    #[llm(rename_all = "lowercase")]
    enum Level {
        Low,
        High,
    }
    fn port() -> u16 {
        8080
    }
    #[derive(Debug, PartialEq, LlmOutput)]
    struct Settings {
        #[llm(default)]
        retries: u8,
        #[llm(default = 1, range = 0.0..=1.0)]
        ratio: f64,
        #[llm(default = "en", verbatim)]
        language: Option<String>,
        #[llm(default = ["a"])]
        tags: Vec<String>,
        #[llm(default = "high")]
        named: Level,
        #[llm(default = Level::Low)]
        value: Level,
        #[llm(default = port)]
        called: u16,
        #[serde(default = "port")]
        quoted: u16,
    }
    let (language, tags) = (Some("en".into()), vec!["a".into()]);
    let expected = Settings {
        retries: 0,
        ratio: 1.0,
        language,
        tags,
        named: Level::High,
        value: Level::Low,
        called: 8080,
        quoted: 8080,
    };
    assert_eq!(Parser::new().source("nothing").parse::<Settings>("{}").unwrap(), expected);
    let nulls: Settings = typed_llm::parse(r#"{"ratio": null, "language": null}"#).unwrap();
    assert_eq!((nulls.ratio, nulls.language), (1.0, None));
}

#[test]
fn a_struct_default_fills_each_missing_field() {
    #[derive(Debug, PartialEq, LlmOutput)]
    #[serde(default)]
    struct Window {
        width: u16,
        title: Option<String>,
        #[serde(skip)]
        scale: u8,
    }
    impl Default for Window {
        fn default() -> Self {
            Self { width: 640, title: Some("new".into()), scale: 2 }
        }
    }
    assert_eq!(clean::<Window>(r#"{"width": 1}"#), Window { width: 1, ..Window::default() });
}

#[test]
fn names_are_those_that_serde_reads() {
    #[derive(Debug, PartialEq, Deserialize, LlmOutput)]
    #[serde(
        rename_all = "SCREAMING-KEBAB-CASE",
        rename_all_fields = "camelCase",
        deny_unknown_fields
    )]
    enum Event {
        HTTPError {
            status_code_2: u16,
            #[serde(rename(serialize = "out", deserialize = "in"), alias = "input")]
            r#ref: u8,
        },
        #[serde(alias = "bye", rename_all(deserialize = "PascalCase"))]
        SignOff { _last_word: u8 },
    }
    for json in [
        r#"{"H-T-T-P-ERROR": {"statusCode2": 1, "in": 2}}"#,
        r#"{"H-T-T-P-ERROR": {"input": 2, "statusCode2": 1}}"#,
        r#"{"bye": {"LastWord": 2}}"#,
    ] {
        assert_eq!(clean::<Event>(json), serde_json::from_str(json).unwrap());
    }
    assert_eq!(faults::<Event>(r#"{"SIGN-OFF": {"LastWord": 2, "more": 1}}"#), ["SIGN-OFF.more"]);
}

#[test]
fn validators_join_the_other_issues() {
    fn lower(text: &str) -> Result<(), &'static str> {
        if text == text.to_lowercase() { Ok(()) } else { Err("must be lower case") }
    }
    fn one_word(text: &str) -> Result<(), String> {
        if text.contains(' ') { Err("must be one word".into()) } else { Ok(()) }
    }
    #[derive(Debug, LlmOutput)]
    #[llm(validate = Self::in_order)]
    struct Stay {
        first: u8,
        last: u8,
    }
    impl Stay {
        fn in_order(&self) -> Result<(), Invalid> {
            if self.last < self.first {
                Err(Invalid::at("last", "is before first"))
            } else {
                Ok(())
            }
        }
    }
    #[derive(Debug, LlmOutput)]
    #[allow(dead_code)]
    struct Booking {
        #[llm(validate = lower, validate = "one_word")]
        name: String,
        #[llm(validate = lower)]
        note: Option<String>,
        stays: Vec<Stay>,
        guests: u8,
    }
    clean::<Booking>(r#"{"name": "a", "stays": [], "guests": 1}"#);
    assert_eq!(
        faults::<Booking>(r#"{"name": "A b", "note": "B", "stays": [{"first": 2, "last": 1}]}"#),
        ["guests", "name", "name", "note", "stays[0].last"]
    );
}

#[test]
fn validators_of_a_variant_of_an_option_and_with_a_context() {
    struct Stock(Vec<&'static str>);
    fn in_stock(sku: &str, stock: &Stock) -> Result<(), &'static str> {
        if stock.0.contains(&sku) { Ok(()) } else { Err("is not in stock") }
    }
    fn not_zero(count: &Option<u8>) -> Result<(), &'static str> {
        if *count == Some(0) { Err("is zero") } else { Ok(()) }
    }
    fn never(_: &Order) -> Result<(), &'static str> {
        Err("is closed")
    }
    #[derive(Debug, LlmOutput)]
    #[allow(dead_code)]
    enum Order {
        Buy(
            #[llm(validate = in_stock, context = Stock)] String,
            #[llm(validate = not_zero)] Option<u8>,
        ),
        #[llm(validate = never)]
        Refund,
    }
    let parser = Parser::new().context(Stock(vec!["tea"]));
    assert!(parser.parse::<Order>(r#"{"Buy": ["tea", null]}"#).is_ok());
    assert_eq!(parser.parse::<Order>(r#"{"Buy": ["ale", 0]}"#).unwrap_err().issues().len(), 2);
    assert!(parser.parse::<Order>(r#""Refund""#).unwrap_err().to_string().contains("is closed"));
    assert!(
        typed_llm::parse::<Order>(r#"{"Buy": ["tea", 1]}"#)
            .unwrap_err()
            .to_string()
            .contains("Stock")
    );
}

#[test]
fn via_serde_admits_other_types() {
    #[derive(LlmOutput)]
    #[allow(dead_code)]
    struct Span {
        #[llm(range = ..=60)]
        secs: u64,
        nanos: u32,
    }
    #[derive(Debug, LlmOutput)]
    struct Job {
        #[llm(via_serde(as = Span))]
        timeout: Duration,
        #[llm(via_serde(as = String), length = 1..)]
        address: Option<std::net::SocketAddr>,
        #[llm(via_serde(as = i64))]
        #[serde(with = "chrono::serde::ts_seconds")]
        due: chrono::DateTime<chrono::Utc>,
    }
    let job: Job = clean(r#"{"timeout": {"secs": 2, "nanos": 0}, "due": 60}"#);
    assert_eq!((job.timeout, job.address, job.due.timestamp()), (Duration::from_secs(2), None, 60));
    assert_eq!(
        faults::<Job>(r#"{"timeout": {"secs": 61, "nanos": 0}, "address": "here", "due": 1}"#),
        ["address", "timeout.secs"]
    );
}

#[test]
fn conversions() {
    #[derive(Debug, PartialEq, LlmOutput)]
    #[serde(try_from = "u8")]
    struct Even(u8);
    impl TryFrom<u8> for Even {
        type Error = &'static str;

        fn try_from(number: u8) -> Result<Self, Self::Error> {
            if number.is_multiple_of(2) { Ok(Self(number)) } else { Err("is odd") }
        }
    }
    #[derive(Debug, PartialEq, LlmOutput)]
    #[llm(from = bool)]
    enum Switch {
        On,
        Off,
    }
    impl From<bool> for Switch {
        fn from(on: bool) -> Self {
            if on { Self::On } else { Self::Off }
        }
    }
    assert_eq!(clean::<(Even, Switch)>("[2, false]"), (Even(2), Switch::Off));
    assert_eq!(faults::<Vec<Even>>("[2, 3]"), ["[1]"]);
}

#[test]
fn a_flattened_map_takes_what_the_other_fields_leave() {
    type Extra = BTreeMap<String, u8>;
    #[derive(Debug, PartialEq, LlmOutput)]
    struct Size {
        width: u8,
    }
    #[derive(Debug, PartialEq, LlmOutput)]
    struct Tile {
        #[llm(flatten)]
        extra: Extra,
        name: String,
        #[llm(flatten)]
        size: Size,
    }
    let tile: Tile = clean(r#"{"depth": 1, "width": 2, "name": "a"}"#);
    assert_eq!(
        tile,
        Tile {
            extra: Extra::from([("depth".into(), 1)]),
            name: "a".into(),
            size: Size { width: 2 }
        }
    );
}
