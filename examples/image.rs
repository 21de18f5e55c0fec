//! A receipt from a picture or a PDF. It needs a model that can see, which `local` cannot.
//!
//!     TYPED_LLM_MODEL=openai:gpt-5.5 cargo run --example image -- receipt.jpg

mod common;

use anyhow::Context;
use typed_llm::{Input, LlmOutput, Part};

/// A shop's receipt.
#[derive(Debug, LlmOutput)]
struct Receipt {
    shop: String,
    #[llm(range = 0.0..)]
    total: f64,
    /// The ISO 4217 code.
    #[llm(pattern = "^[A-Z]{3}$")]
    currency: String,
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let path = std::env::args_os().nth(1).context("give the path of a picture or a PDF")?;
    let input = Input::from("Read this receipt.").with(Part::file(path)?);
    match common::client()?.extract::<Option<Receipt>>(input).await? {
        Some(Receipt { shop, total, currency }) => println!("{shop}: {total:.2} {currency}"),
        None => println!("that is not a receipt"),
    }
    Ok(())
}
