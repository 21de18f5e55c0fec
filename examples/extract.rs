//! Extracts a contact from the argument, and prints it as JSON.
//!
//!     cargo run --release --example extract -- "Write to Ada Okafor at ada@example.org."

mod common;

use serde::Serialize;
use typed_llm::LlmOutput;

/// How to reach a person.
#[derive(Debug, LlmOutput, Serialize)]
struct Contact {
    /// The person's name.
    #[llm(verbatim)]
    name: String,
    #[llm(verbatim, format = "email")]
    email: String,
    #[llm(verbatim, pattern = "^[+(]*[0-9][0-9 ()./-]{3,}")]
    phone: Option<String>,
}

const SENTENCE: &str =
    "Please send the quote to John Doe, john@example.com, or call him on (555) 123-4567.";

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let text = if words.is_empty() { SENTENCE.into() } else { words.join(" ") };
    let contact: Contact = common::client()?.extract(text).await?;
    println!("{}", serde_json::to_string(&contact)?);
    Ok(())
}
