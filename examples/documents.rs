//! Reads the invoices in a folder and its subfolders, and writes one JSON file for each.
//!
//! ```text
//! cargo run --release --example documents -- invoices/ results/
//! ```
//!
//! It takes text, Markdown, PDFs and images. A second run does only what is new, changed or failed.

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use futures_util::stream;
use indicatif::ProgressBar;
use serde::Serialize;
use serde_json::json;
use typed_llm::{Input, LlmOutput, Part};

/// An invoice.
#[derive(LlmOutput, Serialize)]
struct Invoice {
    /// The invoice's number.
    number: String,
    /// The company that sent it.
    seller: String,
    /// The amount due.
    #[llm(range = 0.0..)]
    total: f64,
}

const TEXT: [&str; 2] = ["txt", "md"];
const MEDIA: [&str; 5] = ["pdf", "png", "jpg", "jpeg", "webp"];

struct Job {
    document: PathBuf,
    result: PathBuf,
}

impl Job {
    fn is_done(&self) -> bool {
        let modified = |path| fs::metadata(path).and_then(|file| file.modified()).ok();
        modified(&self.result).is_some_and(|result| Some(result) >= modified(&self.document))
    }

    fn input(&self) -> anyhow::Result<Input> {
        if !has_extension(&self.document, &TEXT) {
            return Ok(Input::from("Read this invoice.").with(Part::file(&self.document)?));
        }
        let text = fs::read_to_string(&self.document)?;
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        ensure!(!text.trim().is_empty(), "the file is empty");
        Ok(text.into())
    }

    /// By renaming a finished file, so that a kill never leaves half a result.
    fn save(&self, invoice: Option<Invoice>) -> anyhow::Result<()> {
        let folder = self.result.parent().context("a result has a folder")?;
        fs::create_dir_all(folder)?;
        let file = tempfile::NamedTempFile::new_in(folder)?;
        fs::write(&file, format!("{:#}\n", json!({ "format": 1, "invoice": invoice })))?;
        file.persist(&self.result)?;
        Ok(())
    }
}

fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension()
        .is_some_and(|found| known.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

fn find_jobs(documents: &Path, results: &Path, jobs: &mut Vec<Job>) -> anyhow::Result<()> {
    for entry in fs::read_dir(documents).with_context(|| format!("cannot list {documents:?}"))? {
        let entry = entry?;
        let (document, mut result) = (entry.path(), results.join(entry.file_name()));
        if entry.file_type()?.is_dir() {
            find_jobs(&document, &result, jobs)?;
        } else if has_extension(&document, &TEXT) || has_extension(&document, &MEDIA) {
            result.as_mut_os_string().push(".json");
            jobs.push(Job { document, result });
        } else if !has_extension(&document, &["json"]) {
            eprintln!("{document:?} is skipped: not text, a PDF or an image");
        }
    }
    Ok(())
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [documents, results] = &paths[..] else { bail!("usage: documents FOLDER RESULTS") };
    let mut jobs = Vec::new();
    find_jobs(documents, results, &mut jobs)?;
    jobs.retain(|job| !job.is_done());

    let progress = ProgressBar::new(jobs.len() as u64);
    let fail = |job: &Job, error: anyhow::Error| {
        progress.suspend(|| eprintln!("{:?}: {error:#}", job.document));
        progress.inc(1);
    };
    // A file is read only when a slot is free, so the folder may be larger than memory.
    let inputs =
        jobs.iter().filter_map(|job| Some((job, job.input().map_err(|e| fail(job, e)).ok()?)));
    // `Option` lets the model say that a document is no invoice.
    let extractor = common::client()?.extractor::<Option<Invoice>>();
    let mut batch = extractor.batch_keyed(stream::iter(inputs)).detailed();

    let (mut saved, mut tokens) = (0, 0);
    while let Some((job, result)) = batch.next().await {
        match result {
            Ok(extraction) => {
                tokens += extraction.usage.total();
                job.save(extraction.value)
                    .with_context(|| format!("cannot write {:?}", job.result))?;
                saved += 1;
                progress.inc(1);
            }
            Err(error) => {
                tokens += error.usage().total();
                fail(job, error.into());
            }
        }
    }
    progress.finish_and_clear();
    println!("{saved} of {} documents read, with {tokens} tokens", jobs.len());
    ensure!(saved == jobs.len(), "{} failed; the next run tries them again", jobs.len() - saved);
    Ok(())
}
