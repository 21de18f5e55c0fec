//! Reads requests to a voice assistant into a seven-variant enum.
//!
//!     cargo run --release --example snips -- requests.jsonl
//!
//! Each line of the file is a JSON object with an `input`. Each answer is printed as one line, or
//! as `null` if there is none. Lines that have an `expected` value are scored, on stderr.
//!
//! The intents and slots are those of the SNIPS benchmark (Coucke et al., 2018, arXiv:1805.10190).

#[path = "../common/mod.rs"]
mod common;
mod request;
mod score;

use std::io::Write;
use std::time::Instant;

use anyhow::Context;
use serde::Deserialize;
use serde_json::Value;
use typed_llm::{ExtractErrorKind, ModelErrorKind};

use self::request::Request;
use self::score::Score;

#[derive(Deserialize)]
struct Case {
    input: String,
    expected: Option<Value>,
}

fn read_cases(path: &str) -> anyhow::Result<Vec<(usize, Case)>> {
    let text = std::fs::read_to_string(path)
        .with_context(|| format!("cannot read {path} as UTF-8 text"))?;
    let lines = (1..)
        .zip(text.trim_start_matches('\u{feff}').lines())
        .filter(|(_, line)| !line.trim().is_empty());
    lines
        .map(|(number, line)| {
            Ok((number, serde_json::from_str(line).with_context(|| format!("{path}:{number}"))?))
        })
        .collect()
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let path = std::env::args().nth(1).context("usage: snips FILE.jsonl")?;
    let cases = read_cases(&path)?;
    let extractor = common::client()?.extractor::<Request>();
    let (mut score, started) = (Score::default(), Instant::now());
    for (number, case) in &cases {
        let mut answer = match extractor.run(&case.input).await {
            Ok(request) => serde_json::to_value(request)?,
            // With no model to ask, every other line would fail in the same way.
            Err(error) if is_fatal(error.kind()) => return Err(error.into()),
            Err(error) => {
                eprintln!("{path}:{number}: {error}");
                Value::Null
            }
        };
        if let Some(fields) = answer.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        writeln!(std::io::stdout(), "{answer}")?;
        if let Some(expected) = &case.expected {
            score.add(&case.input, &answer, expected);
        }
    }
    if score.cases > 0 {
        eprintln!("{score}, {:.1} s a case", started.elapsed().as_secs_f64() / cases.len() as f64);
    }
    Ok(())
}

fn is_fatal(kind: ExtractErrorKind) -> bool {
    use ModelErrorKind::{Auth, Config, NotFound};
    matches!(kind, ExtractErrorKind::Model(Auth | Config | NotFound))
}
