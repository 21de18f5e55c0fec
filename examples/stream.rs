//! A streamed list: each item is printed as soon as it is complete and valid.
//!
//!     cargo run --release --example stream

mod common;

use futures_util::StreamExt;
use typed_llm::{ItemEvent, LlmOutput};

/// One ingredient of a recipe.
#[derive(Debug, LlmOutput)]
struct Ingredient {
    name: String,
    #[llm(range = 1..)]
    grams: u32,
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let recipe = "Rub 125 g of butter into 250 g of flour, then add 60 g of sugar and 5 g of salt.";
    let text = std::env::args().nth(1).unwrap_or(recipe.into());
    let mut items = common::client()?.extract::<Vec<Ingredient>>(text).stream().items();
    while let Some(event) = items.next().await {
        match event? {
            ItemEvent::Item(Ingredient { name, grams }) => println!("{grams:>5} g  {name}"),
            ItemEvent::Restart(_) => println!("(discard those: the list starts again)"),
            ItemEvent::Done(extraction) => println!("{} ingredients", extraction.value.len()),
            _ => {}
        }
    }
    Ok(())
}
