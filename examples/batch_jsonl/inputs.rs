//! Reads the input file, a line at a time.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
pub struct Line {
    pub id: Value,
    pub text: String,
}

pub fn read(path: &Path) -> Result<impl Iterator<Item = Result<Line>> + Send + use<>> {
    let lines = BufReader::new(File::open(path)?).lines().zip(1..);
    Ok(lines.filter_map(|(line, number)| {
        let parsed = line.map_err(Into::into).and_then(|line| parse(&line));
        parsed.with_context(|| format!("line {number}")).transpose()
    }))
}

/// Checks every line, and that no id is used twice.
pub fn ids(path: &Path) -> Result<HashSet<Value>> {
    let mut ids = HashSet::new();
    for line in read(path)? {
        let id = line?.id;
        ensure!(ids.insert(id.clone()), "the id {id} is on more than one line");
    }
    Ok(ids)
}

fn parse(line: &str) -> Result<Option<Line>> {
    let line = line.trim_start_matches('\u{feff}').trim();
    if line.is_empty() {
        return Ok(None);
    }
    let line: Line = serde_json::from_str(line).map_err(|error| {
        let cause = error.to_string().replace("at line 1 column", "at column");
        anyhow!(r#"{cause}; expected one {{"id": …, "text": "…"}} on each line"#)
    })?;
    // A fraction or a huge number might not be written back as it was given.
    let id = &line.id;
    ensure!(id.is_string() || id.is_i64() || id.is_u64(), "an id is a string or a 64-bit integer");
    Ok(Some(line))
}
