//! A JSON Schema that is known only at run time, such as one from Pydantic or Zod.
//!
//!     cargo run --release --example json_schema -- schema.json "the text to read"

mod common;

use anyhow::Context;
use serde_json::{Value, json};

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let (schema, text) = match arguments.next() {
        Some(path) => (read(&path)?, arguments.next().context("give a text after the schema")?),
        None => (book(), "Middlemarch, by George Eliot, was published in 1871.".into()),
    };
    println!("{}", common::client()?.extract_json(&schema, text).await?);
    Ok(())
}

fn read(path: &str) -> anyhow::Result<Value> {
    let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {path}"))?;
    let text = text.trim_start_matches('\u{feff}');
    serde_json::from_str(text).with_context(|| format!("{path} is not JSON"))
}

fn book() -> Value {
    json!({
        "title": "Book",
        "type": "object",
        "properties": {
            "title": {"type": "string"},
            "author": {"type": "string"},
            "year": {"type": "integer", "minimum": 1450},
        },
        "required": ["title", "author", "year"],
    })
}
