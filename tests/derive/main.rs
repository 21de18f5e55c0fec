//! `#[derive(LlmOutput)]` on every kind of type, and with every attribute.

mod attributes;
mod generics;
mod hygiene;
mod types;

use std::fmt::Debug;

use typed_llm::LlmOutput;

/// Parses JSON that needs no repair.
#[track_caller]
fn clean<T: LlmOutput>(json: &str) -> T {
    typed_llm::Parser::new()
        .allow_repairs(false)
        .parse(json)
        .unwrap_or_else(|error| panic!("{json}: {error}"))
}

/// The paths of the issues in `json`, sorted.
#[track_caller]
fn faults<T: LlmOutput + Debug>(json: &str) -> Vec<String> {
    let error = typed_llm::parse::<T>(json).expect_err(json);
    let mut paths: Vec<_> = error.issues().iter().map(|issue| issue.path().to_string()).collect();
    paths.sort();
    paths
}
