//! The results file, which is also the record of what is finished.
//!
//! A result is one line, appended with one write. A kill can therefore leave at most one torn line,
//! at the end, and the next run removes it.

use std::collections::HashSet;
use std::fmt::Display;
use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const FORMAT: u32 = 1;
const OPENING: &[u8] = br#"{"format":"#;

#[derive(Serialize)]
struct Record<'a, T> {
    format: u32,
    id: &'a Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<&'a T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Deserialize)]
struct Recorded {
    format: u32,
    id: Value,
}

pub struct Ledger(File);

impl Ledger {
    /// Opens or creates the file, and gives the ids that it holds. Any other file is left untouched.
    pub fn open(path: &Path) -> Result<(Self, HashSet<Value>)> {
        let mut file =
            File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        file.try_lock().context("another run is writing to this file")?;

        let (mut finished, mut length, mut is_ended) = (HashSet::new(), 0, true);
        let (mut reader, mut line) = (BufReader::new(&file), Vec::new());
        for number in 1.. {
            line.clear();
            if reader.read_until(b'\n', &mut line)? == 0 {
                break;
            }
            let json = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
            match serde_json::from_slice::<Recorded>(json) {
                Ok(Recorded { format, id }) => {
                    ensure!(
                        format == FORMAT,
                        "line {number} has format {format}; this program reads {FORMAT}"
                    );
                    finished.insert(id);
                }
                Err(_) if json.is_empty() => {}
                Err(error) => {
                    let is_ours = json.starts_with(OPENING) || OPENING.starts_with(json);
                    let is_torn = is_ours && !line.ends_with(b"\n");
                    ensure!(is_torn, "line {number} is not a result of this program: {error}");
                    file.set_len(length)?;
                    break;
                }
            }
            length += line.len() as u64;
            is_ended = line.ends_with(b"\n");
        }
        file.seek(SeekFrom::End(0))?;
        if !is_ended {
            file.write_all(b"\n")?;
        }
        Ok((Self(file), finished))
    }

    pub fn record(
        &mut self,
        id: &Value,
        result: &Result<impl Serialize, impl Display>,
    ) -> Result<()> {
        let (value, error) = (result.as_ref().ok(), result.as_ref().err().map(ToString::to_string));
        let mut line = serde_json::to_vec(&Record { format: FORMAT, id, value, error })?;
        line.push(b'\n');
        Ok(self.0.write_all(&line)?)
    }
}
