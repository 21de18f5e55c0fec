//! The file that a [`Recorder`](super::Recorder) writes and a [`Replay`](super::Replay) reads.

use std::fmt::Display;
use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::model::{
    Delta, ErrorDetails, ModelError, ModelErrorKind, ModelOptions, Profile, Reply, Request,
    suggests_a_secret,
};

const FORMAT: &str = "typed-llm-recording";
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Recording<E> {
    pub provider: String,
    pub model: String,
    pub profile: Profile,
    pub options: ModelOptions,
    pub exchanges: Vec<E>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Exchange {
    pub request: Value,
    #[serde(flatten)]
    pub outcome: Outcome,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Outcome {
    Reply(Reply),
    Error(ErrorDetails),
    /// The part of a stream that was read before the caller dropped it.
    Abandoned(Vec<Delta>),
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: String,
    version: u64,
    #[serde(flatten)]
    content: T,
}

/// What identifies a request. Headers are no part of it.
pub(super) fn describe(request: &Request) -> Value {
    let Request { messages, output, tools, tool_choice, options, source: _ } = request;
    let options = without_secrets(options);
    json!({
        "messages": messages,
        "output": output,
        "tools": tools,
        "tool_choice": tool_choice,
        "options": options,
    })
}

/// Some gateways take a key in the body.
pub(super) fn without_secrets(options: &ModelOptions) -> ModelOptions {
    fn hide(fields: &mut serde_json::Map<String, Value>) {
        for (name, value) in fields {
            match value {
                Value::String(text) if suggests_a_secret(name) => *text = "[redacted]".into(),
                Value::Object(inner) => hide(inner),
                _ => {}
            }
        }
    }
    let mut options = options.clone();
    options.headers.clear();
    hide(&mut options.extra_body);
    options
}

impl<E: Serialize> Recording<E> {
    /// Replaces the file in one step, so that a failure leaves the old one.
    pub fn write(&self, path: &Path) -> Result<(), ModelError> {
        let file = Versioned { format: FORMAT.into(), version: VERSION, content: self };
        let write = || -> std::io::Result<()> {
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
            let folder = folder.unwrap_or(Path::new("."));
            std::fs::create_dir_all(folder)?;
            let mut new = tempfile::NamedTempFile::new_in(folder)?;
            new.write_all((serde_json::to_string_pretty(&file)? + "\n").as_bytes())?;
            new.as_file().sync_all()?;
            new.persist(path)?;
            Ok(())
        };
        write().map_err(|error| failed("write", path, error))
    }
}

impl Recording<Exchange> {
    pub fn read(path: &Path) -> Result<Self, ModelError> {
        let fail = |why: &dyn Display| failed("read", path, why);
        let text = std::fs::read_to_string(path).map_err(|error| fail(&error))?;
        let file: Value =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|e| fail(&e))?;
        match (file["format"].as_str(), file["version"].as_u64()) {
            (Some(FORMAT), Some(VERSION)) => Self::deserialize(file).map_err(|error| fail(&error)),
            (Some(FORMAT), Some(later)) if later > VERSION => Err(fail(&format!(
                "its format is version {later}, and this release reads {VERSION}"
            ))
            .with_advice("Update typed-llm")),
            _ => Err(fail(&"it is not a file that `Recorder::save` wrote")),
        }
    }
}

fn failed(action: &str, path: &Path, why: impl Display) -> ModelError {
    ModelError::new(
        ModelErrorKind::Config,
        format!("cannot {action} the recording {path:?}: {why}"),
    )
}
