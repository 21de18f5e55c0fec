//! Seeded replies of each kind, size and layout.

use fastrand::Rng;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use typed_llm::LlmOutput;

pub const SIZES: [(&str, usize); 4] =
    [("100 B", 100), ("500 B", 500), ("50 KB", 50_000), ("5 MB", 5_000_000)];

const WORDS: [&str; 12] = [
    "cable", "steel", "monthly", "support", "for", "the", "north", "office", "paper", "of",
    "licence", "delivery",
];

pub trait Reply: LlmOutput + DeserializeOwned + Clone + PartialEq {
    const KIND: &str;

    /// The object around the list, and that list's key.
    fn frame(rng: &mut Rng) -> (Value, &'static str);

    fn item(rng: &mut Rng) -> Value;
}

fn words(rng: &mut Rng, count: std::ops::Range<usize>) -> String {
    (0..rng.usize(count)).map(|_| WORDS[rng.usize(..WORDS.len())]).collect::<Vec<_>>().join(" ")
}

fn chinese(rng: &mut Rng, count: std::ops::Range<usize>) -> String {
    (0..rng.usize(count)).map(|_| rng.char('一'..'龥')).collect()
}

fn price(rng: &mut Rng) -> f64 {
    f64::from(rng.u32(..200_000)) / 100.0
}

#[derive(Clone, PartialEq, LlmOutput, Deserialize)]
pub struct Invoice {
    #[llm(length = 1..=20)]
    number: String,
    #[llm(range = 0.0..)]
    total: f64,
    currency: Currency,
    #[llm(length = 1..)]
    lines: Vec<Line>,
}

#[derive(Clone, PartialEq, LlmOutput, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Currency {
    Usd,
    Eur,
    Cny,
}

#[derive(Clone, PartialEq, LlmOutput, Deserialize)]
struct Line {
    description: String,
    #[llm(range = 1..)]
    quantity: u32,
    unit_price: f64,
}

impl Reply for Invoice {
    const KIND: &str = "records";

    fn frame(rng: &mut Rng) -> (Value, &'static str) {
        let currency = ["USD", "EUR", "CNY"][rng.usize(..3)];
        (
            json!({"number": format!("A-{}", rng.u16(..)), "total": price(rng), "currency": currency}),
            "lines",
        )
    }

    fn item(rng: &mut Rng) -> Value {
        json!({"description": words(rng, 1..5), "quantity": rng.u32(1..50), "unit_price": price(rng)})
    }
}

#[derive(Clone, PartialEq, LlmOutput, Deserialize)]
pub struct Changes {
    branch: String,
    patches: Vec<Patch>,
}

#[derive(Clone, PartialEq, LlmOutput, Deserialize)]
struct Patch {
    path: String,
    code: String,
    explanation: Option<String>,
}

impl Reply for Changes {
    const KIND: &str = "escapes";

    fn frame(rng: &mut Rng) -> (Value, &'static str) {
        (json!({"branch": words(rng, 1..2)}), "patches")
    }

    fn item(rng: &mut Rng) -> Value {
        let code: String =
            (0..rng.usize(1..4)).map(|_| format!("\tlog(\"{}\");\n", words(rng, 1..4))).collect();
        json!({"path": format!("src\\{}.rs", words(rng, 1..2)), "code": code, "explanation": rng.bool().then(|| words(rng, 2..6))})
    }
}

#[derive(Clone, PartialEq, LlmOutput, Deserialize)]
pub struct Digest {
    topic: String,
    notes: Vec<Note>,
}

#[derive(Clone, PartialEq, LlmOutput, Deserialize)]
struct Note {
    #[llm(length = 1..=40)]
    title: String,
    summary: String,
    urgent: bool,
}

impl Reply for Digest {
    const KIND: &str = "Chinese";

    fn frame(rng: &mut Rng) -> (Value, &'static str) {
        (json!({"topic": chinese(rng, 2..5)}), "notes")
    }

    fn item(rng: &mut Rng) -> Value {
        json!({"title": chinese(rng, 2..8), "summary": chinese(rng, 5..40), "urgent": rng.bool()})
    }
}

#[derive(Clone, PartialEq, LlmOutput, Deserialize)]
pub struct Survey {
    station: u64,
    samples: Vec<Sample>,
}

#[derive(Clone, PartialEq, LlmOutput, Deserialize)]
struct Sample {
    time: u64,
    #[llm(range = -90.0..=90.0)]
    latitude: f64,
    #[llm(range = 0..=100)]
    humidity: u8,
    levels: Vec<i32>,
}

impl Reply for Survey {
    const KIND: &str = "numbers";

    fn frame(rng: &mut Rng) -> (Value, &'static str) {
        (json!({"station": rng.u32(..)}), "samples")
    }

    fn item(rng: &mut Rng) -> Value {
        let levels: Vec<i32> = (0..rng.usize(1..8)).map(|_| rng.i32(-999..9999)).collect();
        let latitude = f64::from(rng.i32(-9_000_000..9_000_000)) / 1e5;
        json!({"time": rng.u32(..), "latitude": latitude, "humidity": rng.u8(..=100), "levels": levels})
    }
}

#[derive(Clone, PartialEq, LlmOutput, Deserialize)]
pub struct Agenda {
    done: bool,
    actions: Vec<Action>,
}

#[derive(Clone, PartialEq, LlmOutput, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Action {
    Search { query: String, limit: Option<u32> },
    Reply { text: String },
    Escalate { reason: String, urgent: bool },
}

impl Reply for Agenda {
    const KIND: &str = "unions";

    fn frame(rng: &mut Rng) -> (Value, &'static str) {
        (json!({"done": rng.bool()}), "actions")
    }

    fn item(rng: &mut Rng) -> Value {
        match rng.u8(..3) {
            0 => json!({"type": "search", "query": words(rng, 1..5), "limit": rng.u8(..)}),
            1 => json!({"type": "reply", "text": words(rng, 3..12)}),
            _ => json!({"type": "escalate", "reason": words(rng, 2..6), "urgent": rng.bool()}),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Layout {
    pub pretty: bool,
    pub shuffled: bool,
}

pub const PLAIN: Layout = Layout { pretty: false, shuffled: false };

/// A reply whose compact form is about `size` bytes.
pub fn reply<R: Reply>(size: usize, layout: Layout, seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let (mut root, key) = R::frame(&mut rng);
    let (mut items, mut length) = (Vec::new(), root.to_string().len() + key.len() + 6);
    while items.is_empty() || length + 40 < size {
        let item = R::item(&mut rng);
        length += item.to_string().len() + 1;
        items.push(item);
    }
    root[key] = items.into();
    if layout.shuffled {
        shuffle(&mut root, &mut rng);
    }
    if layout.pretty { format!("{root:#}") } else { root.to_string() }
}

fn shuffle(value: &mut Value, rng: &mut Rng) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| shuffle(item, rng)),
        Value::Object(map) => {
            let mut members: Vec<_> = std::mem::take(map).into_iter().collect();
            rng.shuffle(&mut members);
            members.iter_mut().for_each(|(_, member)| shuffle(member, rng));
            map.extend(members);
        }
        _ => {}
    }
}

/// Pretty JSON with another line break and indent. With no line break, a space follows each comma.
pub fn respace(pretty: &str, line_break: &str, indent: &str) -> String {
    let line = |line: &str| {
        let text = line.trim_start();
        let end = if line_break.is_empty() && text.ends_with(',') { " " } else { line_break };
        [&indent.repeat((line.len() - text.len()) / 2), text, end].concat()
    };
    pretty.lines().map(line).collect()
}

/// The same value with unquoted keys, single quotes and trailing commas.
pub fn loosen(json: &str) -> String {
    fn loose(value: &Value) -> String {
        match value {
            Value::String(text) if !text.contains(['"', '\\', '\n']) => format!("'{text}'"),
            Value::Array(items) => {
                format!("[{}]", items.iter().map(|item| loose(item) + ", ").collect::<String>())
            }
            Value::Object(map) => format!(
                "{{{}}}",
                map.iter()
                    .map(|(key, member)| format!("{key}: {}, ", loose(member)))
                    .collect::<String>()
            ),
            _ => value.to_string(),
        }
    }
    loose(&serde_json::from_str(json).expect("it was written as JSON"))
}
