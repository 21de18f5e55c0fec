//! The four wires and the transport under them, against recordings and loopback servers.

#[path = "../support/server.rs"]
mod server;
#[path = "../support/shared.rs"]
mod shared;

mod decoding;
mod endings;
mod envelope;
mod environment;
mod errors;
mod limits;
mod llamacpp;
mod ollama;
mod recordings;
mod requests;
mod retries;
mod safety;
// Only there do the roots come from `SSL_CERT_FILE`.
#[cfg(target_os = "linux")]
mod tls;
mod tool_runs;

use futures_util::StreamExt;
use serde_json::value::to_raw_value;
use serde_json::{Value, json};
use typed_llm::{
    Client, Delta, ModelError, OutputFormat, Reply, Request, ToolCall, ToolDefinition,
};

/// One model on each wire, and the name of that wire's request schema.
const WIRES: [(&str, &str); 4] = [
    ("openai:gpt-5.2", "openai-chat"),
    ("openai-responses:gpt-5.2", "openai-responses"),
    ("anthropic:claude-sonnet-4-6", "anthropic"),
    ("gemini:gemini-3-flash-preview", "gemini"),
];

/// What the deltas of a stream add up to, and how it ended.
struct Streamed {
    text: String,
    calls: Vec<ToolCall>,
    end: Result<Reply, ModelError>,
}

async fn stream(client: &Client, request: &Request) -> Streamed {
    let (mut text, mut calls) = (String::new(), Vec::<ToolCall>::new());
    let mut deltas = client.send_streamed(request);
    let end = loop {
        match deltas.next().await.expect("a stream ends in a reply or an error") {
            Ok(Delta::Text(more)) => text += &more,
            Ok(Delta::ToolCall { index, name }) => calls.insert(index, ToolCall::new("", name, "")),
            Ok(Delta::Arguments { index, text }) => calls[index].arguments += &text,
            Ok(Delta::Done(reply)) => break Ok(*reply),
            Ok(_) => {}
            Err(error) => break Err(error),
        }
    };
    assert!(deltas.next().await.is_none());
    Streamed { text, calls, end }
}

fn object_schema() -> Value {
    json!({"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]})
}

fn tool(name: &str) -> ToolDefinition {
    ToolDefinition::new(name, "Looks it up.", to_raw_value(&object_schema()).unwrap())
}

fn schema_format(name: &str, schema: &Value, strict: bool) -> OutputFormat {
    OutputFormat::Schema { name: name.into(), schema: to_raw_value(schema).unwrap().into(), strict }
}
