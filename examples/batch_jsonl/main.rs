//! Extracts a contact from each line of a JSON Lines file, and resumes where it was stopped.
//!
//! ```text
//! cargo run --release --example batch_jsonl -- examples/batch_jsonl/sample.jsonl results.jsonl
//! ```
//!
//! An input line is `{"id": "a1", "text": "…"}`. A result line is `{"format": 1, "id": "a1",
//! "value": {…}}`, or has an `error` in place of the value. Results are in the order of finishing.

#[path = "../common/mod.rs"]
mod common;
mod inputs;
mod ledger;

use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use futures_util::stream;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use typed_llm::{LlmOutput, ModelErrorKind};

use ledger::Ledger;

/// The person who wrote the message.
#[derive(LlmOutput, Serialize)]
struct Contact {
    #[llm(verbatim)]
    name: String,
    #[llm(verbatim)]
    city: Option<String>,
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [input, output] = &paths[..] else { bail!("usage: batch_jsonl INPUT.jsonl RESULTS.jsonl") };

    // A bad line is found now, and not after hours of requests.
    let ids = inputs::ids(input).with_context(|| input.display().to_string())?;
    let (mut ledger, finished) =
        Ledger::open(output).with_context(|| output.display().to_string())?;
    let mut remaining = ids.difference(&finished).count();

    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {per_sec}, {eta} left")?;
    let progress = ProgressBar::new(remaining as u64).with_style(style);
    let lines =
        inputs::read(input)?.map_while(Result::ok).filter(|line| !finished.contains(&line.id));
    let extractor = common::client()?.extractor::<Contact>();
    let mut batch = extractor.batch_keyed(stream::iter(lines.map(|line| (line.id, line.text))));

    let (mut values, mut errors) = (0, 0);
    while let Some((id, result)) = batch.next().await {
        progress.inc(1);
        // What is no fault of the input is not recorded, so that the next run tries it again.
        if let Some(error) = result.as_ref().err().and_then(|error| error.model_error()) {
            use ModelErrorKind::{Auth, Config, NotFound, Quota};
            ensure!(!matches!(error.kind(), Auth | Config | NotFound | Quota), "{error}");
            if error.is_retryable() {
                progress.suspend(|| eprintln!("{id}: {error}"));
                continue;
            }
        }
        ledger.record(&id, &result)?;
        *(if result.is_ok() { &mut values } else { &mut errors }) += 1;
        remaining = remaining.saturating_sub(1);
    }
    progress.finish_and_clear();
    eprintln!("{values} values and {errors} errors written; {} were done before", finished.len());
    ensure!(remaining == 0, "{remaining} inputs have no result yet; run the same command again");
    Ok(())
}
