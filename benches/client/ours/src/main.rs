#![allow(dead_code)]

use std::hint::black_box;

use harness::{Job, KEY, MODEL};
use typed_llm::{Client, LlmOutput, StreamEvent};

/// An invoice.
#[derive(LlmOutput)]
struct Invoice {
    /// The number as printed.
    number: String,
    /// Who must pay.
    customer: String,
    paid: bool,
    lines: Vec<Line>,
}

/// One line of an invoice.
#[derive(LlmOutput)]
struct Line {
    sku: String,
    description: String,
    quantity: u32,
    unit_price: f64,
}

/// Adds two numbers.
#[typed_llm::tool]
async fn add(a: i64, b: i64) -> i64 {
    a + b
}

fn main() {
    let job = Job::from_arguments();
    let builder = Client::builder(format!("openai:{MODEL}")).base_url(&job.base_url).api_key(KEY);
    let (client, input) = (builder.build().unwrap(), job.input());
    match &*job.name {
        "extract" => {
            job.time(async || client.extract::<Invoice>(&input).await.unwrap().lines.len())
        }
        "blocking" => {
            let client = typed_llm::blocking::Client::from(client);
            job.time_blocking(|| client.extract::<Invoice>(&input).wait().unwrap().lines.len());
        }
        "stream" => job.time(async || {
            let mut events = client.extract::<Invoice>(&input).stream();
            loop {
                match events.next().await.unwrap().unwrap() {
                    StreamEvent::Done(extraction) => return extraction.value.lines.len(),
                    partial => _ = black_box(partial),
                }
            }
        }),
        "tools" => {
            let extractor =
                client.extractor::<Invoice>().tool(add).max_tool_steps(job.steps as u32);
            job.time(async || extractor.run(&input).await.unwrap().lines.len());
        }
        other => panic!("no job {other}"),
    }
}
