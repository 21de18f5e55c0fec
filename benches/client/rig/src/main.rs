use std::hint::black_box;

use futures_util::StreamExt;
use harness::{Job, KEY, MODEL};
use rig::AgentBuilder;
use rig::agent::MultiTurnStreamItem;
use rig::extractor::ExtractorBuilder;
use rig::providers::openai::OpenAIConfig;
use rig::streaming::{Item, StreamEvent, parse_partial_arguments};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An invoice.
#[derive(JsonSchema, Serialize, Deserialize)]
struct Invoice {
    /// The number as printed.
    number: String,
    /// Who must pay.
    customer: String,
    paid: bool,
    lines: Vec<Line>,
}

/// One line of an invoice.
#[derive(JsonSchema, Serialize, Deserialize)]
struct Line {
    sku: String,
    description: String,
    quantity: u32,
    unit_price: f64,
}

#[rig::rig_tool(description = "Adds two numbers.")]
async fn add(a: i64, b: i64) -> Result<i64, rig::tool::ToolExecutionError> {
    Ok(a + b)
}

fn main() {
    let job = Job::from_arguments();
    let model = OpenAIConfig::new(KEY).with_base_url(&job.base_url).client().chat(MODEL);
    let input = job.input();
    let input = input.as_str();
    match &*job.name {
        "extract" => {
            let agent = AgentBuilder::new(model).build();
            job.time(async || {
                agent.prompt_typed::<Invoice>(input).await.unwrap().output.lines.len()
            });
        }
        "extractor" => {
            let extractor = ExtractorBuilder::<Invoice>::new(model).build();
            job.time(async || extractor.extract(input).await.unwrap().output.lines.len());
        }
        name @ ("stream" | "stream-text") => {
            let agent = AgentBuilder::new(model).output_schema::<Invoice>().build();
            job.time(async || {
                let (mut events, mut so_far) = (agent.prompt(input).stream(), String::new());
                while let Some(event) = events.next().await {
                    if let MultiTurnStreamItem::StreamAssistantItem(Item::Event(event)) =
                        event.unwrap()
                        && let StreamEvent::Text { text, .. } = event
                    {
                        so_far += &text;
                        black_box((name == "stream").then(|| parse_partial_arguments(&so_far)));
                    }
                }
                serde_json::from_str::<Invoice>(&so_far).unwrap().lines.len()
            });
        }
        "tools" => {
            let agent = AgentBuilder::new(model).default_max_turns(job.steps + 2).tool(Add).build();
            job.time(async || {
                agent.prompt_typed::<Invoice>(input).await.unwrap().output.lines.len()
            });
        }
        other => panic!("no job {other}"),
    }
}
