//! All that a comparison found.

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use super::{Score, Summary};
use crate::Usage;

const FORMAT: u32 = 1;

/// The result of a [`Comparison`](super::Comparison). It displays as a table, and reads back from
/// its [`json`](Self::json) with serde.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    #[serde(deserialize_with = "known_format")]
    format: u32,
    /// One for each contender, in the order added.
    pub summaries: Vec<Summary>,
    /// One for each case, in the order given.
    pub cases: Vec<CaseReport>,
}

/// One case, and what each contender made of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CaseReport {
    /// The input's text.
    pub input: String,
    /// The right value, if it was given.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub expected: Option<Value>,
    /// In the order of [`Report::summaries`].
    pub trials: Vec<Trial>,
}

/// One contender's extraction of one case.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trial {
    /// The value, if the extraction succeeded.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub value: Option<Value>,
    /// The error's message, if it failed.
    pub error: Option<String>,
    /// Each reply of the model, as it came.
    pub replies: Vec<String>,
    /// How it compares with the expected value, if there is one.
    pub score: Option<Score>,
    /// How often a reply was sent back to be corrected.
    pub repairs: usize,
    /// Requests to the model, apart from network retries.
    pub calls: usize,
    /// Tokens over all calls.
    pub usage: Usage,
    /// The time for the whole extraction.
    pub latency_ms: f64,
}

impl Report {
    pub(super) fn new(names: impl Iterator<Item = String>, cases: Vec<CaseReport>) -> Self {
        let summarise = |(index, name)| {
            let trials: Vec<_> = cases.iter().map(|case| &case.trials[index]).collect();
            Summary::new(name, &trials)
        };
        Self { format: FORMAT, summaries: names.enumerate().map(summarise).collect(), cases }
    }

    /// Everything as JSON, with every input and reply, under a `format` version.
    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report has only string keys")
    }
}

impl Trial {
    /// It gave a valid value, and the expected one if that is known.
    pub fn passed(&self) -> bool {
        self.value.is_some() && self.score.as_ref().is_none_or(|score| score.exact)
    }
}

fn known_format<'de, D: Deserializer<'de>>(json: D) -> Result<u32, D::Error> {
    match u32::deserialize(json)? {
        FORMAT => Ok(FORMAT),
        other => Err(de::Error::custom(format!("report format {other} needs a newer typed-llm"))),
    }
}

/// `null` is a value here: the JSON of an extracted `None`.
fn present<'de, D: Deserializer<'de>>(json: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(json).map(Some)
}
