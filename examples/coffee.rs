//! A coffee-shop order under the Prompted strategy, which needs nothing of a model but text.
//!
//!     cargo run --release --example coffee -- "I want a mocha"

mod common;

use serde::Serialize;
use typed_llm::{LlmOutput, Strategy};

/// What a customer orders.
#[derive(LlmOutput, Serialize)]
#[llm(example(
    input = "Two large lattes and a muffin, please",
    output = r#"{"items": [
        {"product": {"type": "drink", "name": "latte", "size": "large"}, "quantity": 2},
        {"product": {"type": "pastry", "name": "muffin"}}
    ]}"#
))]
#[llm(example(
    input = "I'll have an espresso",
    output = r#"{"items": [{"product": {"type": "drink", "name": "espresso"}}]}"#
))]
struct Cart {
    #[llm(length = 1..)]
    items: Vec<LineItem>,
}

#[derive(LlmOutput, Serialize)]
struct LineItem {
    product: Product,
    #[llm(default = 1, range = 1..=20)]
    quantity: u32,
}

#[derive(LlmOutput, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Product {
    Drink { name: Drink, size: Option<Size> },
    Pastry { name: Pastry },
}

#[derive(LlmOutput, Serialize)]
#[serde(rename_all = "snake_case")]
enum Drink {
    Americano,
    Cappuccino,
    Espresso,
    Latte,
    Mocha,
}

#[derive(LlmOutput, Serialize)]
#[serde(rename_all = "snake_case")]
enum Size {
    Small,
    Medium,
    Large,
}

#[derive(LlmOutput, Serialize)]
#[serde(rename_all = "snake_case")]
enum Pastry {
    Bagel,
    Croissant,
    Muffin,
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let order = std::env::args().nth(1).unwrap_or("I want a mocha".into());
    let cart: Cart = common::client()?.extract(order).strategy(Strategy::Prompted).await?;
    println!("{}", serde_json::to_string(&cart)?);
    Ok(())
}
