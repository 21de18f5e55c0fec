//! A union: the model decides whether a text is a contact or an event.
//!
//!     cargo run --release --example union

mod common;

use typed_llm::LlmOutput;

#[derive(Debug, LlmOutput)]
#[llm(tag = "kind", rename_all = "snake_case")]
enum Entry {
    /// A person and how to reach them.
    Contact {
        name: String,
        #[llm(format = "email")]
        email: String,
    },
    /// A meeting or other occasion, with its date.
    Event { title: String, date: String },
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let extractor = common::client()?.extractor::<Entry>();
    for text in ["Reach Ada Park at ada@example.com.", "The spring concert is on 14 March."] {
        match extractor.run(text).await? {
            Entry::Contact { name, email } => println!("contact: {name} <{email}>"),
            Entry::Event { title, date } => println!("event: {title}, {date}"),
        }
    }
    Ok(())
}
