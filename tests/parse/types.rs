//! The types that ../shared/replies/README.md names, and some that it lacks.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::Value;
use typed_llm::{LlmOutput, ParseError, Parsed, StreamParser};

#[derive(Debug, PartialEq, LlmOutput, Serialize)]
pub struct Movie {
    pub title: String,
    #[llm(range = 1888..=2100)]
    pub year: u16,
    pub director: String,
    #[llm(range = 0.0..=10.0)]
    pub rating: Option<f64>,
    #[llm(default)]
    pub cast: Vec<String>,
}

#[derive(Debug, LlmOutput, Serialize)]
pub struct Contact {
    #[llm(length = 1..)]
    pub name: String,
    #[llm(format = "email")]
    pub email: String,
    pub phone: Option<String>,
    #[llm(default)]
    pub subscribed: bool,
}

#[derive(Debug, LlmOutput, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Priority {
    Low,
    Medium,
    High,
    Urgent,
}

#[derive(Debug, LlmOutput, Serialize)]
pub struct Ticket {
    pub summary: String,
    pub priority: Priority,
    pub tags: Vec<String>,
    pub assignee: Option<String>,
}

#[derive(Debug, PartialEq, LlmOutput, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Currency {
    Usd,
    Eur,
    Cny,
}

#[derive(Debug, PartialEq, LlmOutput, Serialize)]
pub struct Line {
    pub description: String,
    #[llm(range = 1..)]
    pub quantity: u32,
    pub unit_price: f64,
}

#[derive(Debug, PartialEq, LlmOutput, Serialize)]
pub struct Invoice {
    pub number: String,
    #[llm(range = 0.0..)]
    pub total: f64,
    pub currency: Currency,
    #[llm(length = 1..)]
    pub lines: Vec<Line>,
}

#[derive(Debug, LlmOutput, Serialize)]
pub struct Patch {
    pub path: String,
    pub code: String,
    pub explanation: Option<String>,
}

#[derive(Debug, PartialEq, LlmOutput, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Action {
    Search { query: String, limit: Option<u32> },
    Reply { text: String },
    Escalate { reason: String, urgent: bool },
}

#[derive(Debug, LlmOutput, Serialize)]
pub struct Outline {
    pub title: String,
    #[llm(default)]
    pub children: Vec<Outline>,
}

#[derive(Debug, LlmOutput, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Sentiment {
    Positive,
    Negative,
    Neutral,
}

#[derive(Debug, LlmOutput, Serialize)]
pub struct Filter {
    pub city: Option<String>,
    pub nights: Option<u8>,
}

#[derive(Debug, PartialEq, LlmOutput, Serialize)]
#[serde(untagged)]
pub enum Expr {
    Sum { left: Box<Expr>, plus: i64 },
    Product { left: Box<Expr>, times: i64 },
    Many(Vec<Expr>),
    Number(i64),
    Name(String),
}

#[derive(Debug, LlmOutput, Serialize)]
pub enum Figure {
    Dot,
    Circle(f32),
    Segment(i8, i8),
    Box { width: u8, label: Option<String> },
}

#[derive(Debug, LlmOutput, Serialize)]
#[serde(tag = "kind", content = "data")]
pub enum Event {
    Ping,
    Note(String),
    Move { to: (u8, u8) },
}

#[derive(Debug, LlmOutput, Serialize)]
pub struct Label(pub String);

/// One of each remaining form.
#[derive(Debug, LlmOutput, Serialize)]
pub struct Mixed {
    pub label: Option<Label>,
    pub figure: Option<Figure>,
    pub event: Option<Event>,
    pub counts: Option<BTreeMap<u8, char>>,
    pub set: Option<BTreeSet<u128>>,
    pub extra: Option<Value>,
    #[serde(flatten)]
    pub action: Option<Action>,
}

pub type Outcome = Result<Value, ParseError>;

/// The ways to parse a type, with the value as JSON.
pub struct Subject {
    pub name: &'static str,
    pub parse: fn(&str) -> Outcome,
    pub repairs: fn(&str) -> Result<usize, ParseError>,
    /// Gives the last partial too.
    pub stream: fn(&[&str]) -> (Outcome, Value),
}

fn json(value: impl Serialize) -> Value {
    // Through text, since `Value` has no 128-bit numbers.
    serde_json::from_str(&serde_json::to_string(&value).unwrap()).unwrap()
}

const fn subject<T: LlmOutput + Serialize>(name: &'static str) -> Subject {
    Subject {
        name,
        parse: |reply| typed_llm::parse::<T>(reply).map(json),
        repairs: |reply| {
            typed_llm::parse_detailed(reply).map(|parsed: Parsed<T>| parsed.repairs.len())
        },
        stream: |chunks| {
            let mut stream = StreamParser::<T>::new();
            let pushed = chunks.iter().try_for_each(|chunk| stream.push(chunk));
            let partial = if pushed.is_ok() { json(stream.partial()) } else { Value::Null };
            (pushed.and_then(|()| stream.finish()).map(json), partial)
        },
    }
}

pub static SUBJECTS: [Subject; 17] = [
    subject::<Movie>("Movie"),
    subject::<Contact>("Contact"),
    subject::<Ticket>("Ticket"),
    subject::<Invoice>("Invoice"),
    subject::<Patch>("Patch"),
    subject::<Action>("Action"),
    subject::<Outline>("Outline"),
    subject::<BTreeMap<String, i64>>("Scores"),
    subject::<Vec<String>>("Keywords"),
    subject::<Sentiment>("Sentiment"),
    subject::<Filter>("Filter"),
    subject::<Expr>("Expr"),
    subject::<Mixed>("Mixed"),
    subject::<Vec<Line>>("Lines"),
    subject::<Vec<u32>>("Numbers"),
    subject::<Option<u32>>("Count"),
    subject::<Value>("Value"),
];

pub fn named(name: &str) -> &'static Subject {
    SUBJECTS.iter().find(|subject| subject.name == name).unwrap()
}
