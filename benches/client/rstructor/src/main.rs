use std::hint::black_box;

use futures_util::StreamExt;
use harness::{Job, KEY, MODEL};
use rstructor::{Instructor, LLMClient, OpenAIClient, StreamedObject};
use serde::{Deserialize, Serialize};

/// An invoice.
#[derive(Instructor, Serialize, Deserialize)]
struct Invoice {
    #[llm(description = "The number as printed.")]
    number: String,
    #[llm(description = "Who must pay.")]
    customer: String,
    paid: bool,
    lines: Vec<Line>,
}

/// One line of an invoice.
#[derive(Instructor, Serialize, Deserialize)]
struct Line {
    sku: String,
    description: String,
    quantity: u32,
    unit_price: f64,
}

fn main() {
    let job = Job::from_arguments();
    let client = OpenAIClient::new(KEY).unwrap().base_url(&job.base_url).model(MODEL);
    let input = job.input();
    match &*job.name {
        "extract" => {
            job.time(async || client.extract::<Invoice>(&input).await.unwrap().lines.len())
        }
        "stream" => job.time(async || {
            let mut events = client.materialize_stream::<Invoice>(&input);
            loop {
                match events.next().await.unwrap().unwrap() {
                    StreamedObject::Complete(invoice) => return invoice.lines.len(),
                    partial => _ = black_box(partial),
                }
            }
        }),
        // The least that any client on reqwest can spend: the same bytes, with no JSON work at all.
        "bare-reqwest" => {
            let (http, url) = (reqwest::Client::new(), reqwest::Url::parse(&job.base_url).unwrap());
            job.time(async || {
                let post = http.post(url.clone()).bearer_auth(KEY).body(input.clone());
                black_box(post.send().await.unwrap().bytes().await.unwrap());
                job.lines
            });
        }
        other => panic!("no job {other}"),
    }
}
