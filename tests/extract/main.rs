//! The extraction loop, against scripted models and loopback servers.

mod auto;
mod blocking;
mod fields;
mod grounding;
mod limits;
mod nothing;
mod repair;
mod run_time_schemas;
#[path = "../support/server.rs"]
mod server;
mod spans;
mod strategies;
mod streaming;

use serde_json::Value;
use typed_llm::testing::ScriptedModel;
use typed_llm::{Attempt, ExtractError, LlmOutput, OutputFormat, Request, Role, Strategy};

const EXPLICIT: [Strategy; 4] =
    [Strategy::Provider, Strategy::Tool, Strategy::Json, Strategy::Prompted];
const GOOD: &str =
    r#"{"title": "Inception", "year": 2010, "director": "Christopher Nolan", "rating": 8.8}"#;
const BAD_YEAR: &str =
    r#"{"title": "Inception", "year": 210, "director": "Christopher Nolan", "rating": 8.8}"#;
const NO_TITLE: &str = r#"{"year": 2010, "director": "Christopher Nolan"}"#;

/// A film that the text mentions.
#[derive(Clone, Debug, PartialEq, LlmOutput)]
struct Movie {
    /// The title as released.
    title: String,
    #[llm(range = 1888..=2100)]
    year: u16,
    director: String,
    rating: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, LlmOutput)]
#[llm(tag = "kind")]
enum Entry {
    /// A person.
    Contact { name: String },
    /// An occasion.
    Event { name: String },
}

fn inception() -> Movie {
    Movie {
        title: "Inception".into(),
        year: 2010,
        director: "Christopher Nolan".into(),
        rating: Some(8.8),
    }
}

/// A model that gives these answers where the strategy expects them.
fn answering(strategy: Strategy, tool: &str, answers: &[&str]) -> ScriptedModel {
    answers.iter().fold(ScriptedModel::new(), |model, answer| match strategy {
        Strategy::Tool => model.call(tool, answer),
        _ => model.reply(*answer),
    })
}

fn strategies(attempts: &[Attempt]) -> Vec<Strategy> {
    attempts.iter().map(|attempt| attempt.strategy).collect()
}

fn paths(error: &ExtractError) -> Vec<String> {
    error.issues().iter().map(|issue| issue.path().to_string()).collect()
}

fn last_text(request: &Request) -> String {
    request.messages.last().unwrap().text().into_owned()
}

fn system_text(request: &Request) -> String {
    assert_eq!(request.messages[0].role, Role::System);
    request.messages[0].text().into_owned()
}

/// The schema that the answer is held to: the native one, or the last tool's.
fn sent_schema(request: &Request) -> Value {
    let raw = match &request.output {
        OutputFormat::Schema { schema, .. } => schema,
        _ => &request.tools.last().expect("the request has a schema").parameters,
    };
    serde_json::from_str(raw.get()).unwrap()
}

fn accepts(schema: &Value, json: &str) -> bool {
    jsonschema::validator_for(schema).unwrap().is_valid(&serde_json::from_str(json).unwrap())
}
