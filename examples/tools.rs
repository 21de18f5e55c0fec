//! Tools: the model calls a method, and confirms from its result. A model with no tool calling,
//! such as `local`, gets the same tools by prompt.
//!
//!     cargo run --release --example tools -- "Add a little sugar to Tom's coffee"

mod common;

use std::collections::BTreeMap;

struct Shop {
    /// Spoons of sugar in each customer's coffee.
    sugar: BTreeMap<String, u32>,
}

#[typed_llm::tools]
impl Shop {
    /// Adds one spoon of sugar to a customer's coffee.
    fn add_sugar(
        &mut self,
        /// The customer's name.
        customer: &str,
    ) -> Result<String, String> {
        let spoons = self.sugar.get_mut(customer).ok_or(format!("{customer} has no coffee"))?;
        *spoons += 1;
        Ok(format!("Sugar added. Spoons in {customer}'s coffee: {spoons}."))
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let request = std::env::args().nth(1).unwrap_or("Add a little sugar to Tom's coffee".into());
    let mut shop = Shop { sugar: [("Tom".into(), 0), ("Ada".into(), 0)].into() };
    let extraction =
        common::client()?.extract::<String>(request).tools(&mut shop).detailed().await?;
    for run in &extraction.tool_runs {
        println!("{}({}) -> {}", run.call.name, run.call.arguments, run.result);
    }
    println!("{}\n{:?}", extraction.value, shop.sugar);
    Ok(())
}
