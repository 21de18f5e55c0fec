use std::io::{Read, Seek};
use std::sync::Arc;

use tracing::instrument::WithSubscriber;
use tracing_subscriber::fmt::format::FmtSpan;

use super::server::{KEY, Response, Server};
use super::*;

#[typed_llm::tool]
async fn look_up(query: &str) -> String {
    format!("private result for {query}")
}

async fn traced(content: bool) -> String {
    let log = Arc::new(tempfile::tempfile().unwrap());
    let subscriber =
        tracing_subscriber::fmt().with_span_events(FmtSpan::CLOSE).with_writer(log.clone());
    let call = Response::chat_calls(&[("look_up", r#"{"query": "private query"}"#)]);
    let server = Server::script([call, Response::chat(GOOD)]);
    let extract = server.client("openai:gpt-4o").extract::<Movie>("private input").tool(look_up);
    extract.trace_content(content).detailed().with_subscriber(subscriber.finish()).await.unwrap();
    let mut text = String::new();
    (&*log).rewind().unwrap();
    (&*log).read_to_string(&mut text).unwrap();
    text
}

#[tokio::test]
async fn spans_have_the_genai_fields_and_content_only_on_request() {
    // With only one subscriber in the process, another test's thread could mark a span as unwanted.
    let _second = tracing::Dispatch::new(tracing_subscriber::registry());
    let log = traced(false).await;
    for field in [
        r#"gen_ai.operation.name="chat""#,
        r#"gen_ai.provider.name="openai""#,
        r#"gen_ai.request.model="gpt-4o""#,
        r#"gen_ai.response.finish_reasons=["stop"]"#,
        r#"gen_ai.tool.name="look_up""#,
        "gen_ai.usage.input_tokens=10",
        "gen_ai.usage.output_tokens=10",
    ] {
        assert!(log.contains(field), "no {field} in {log}");
    }
    assert!(!["private", "Inception", KEY].iter().any(|secret| log.contains(secret)), "{log}");

    let log = traced(true).await;
    assert!(["private input", "private result", "Inception"].iter().all(|text| log.contains(text)));
    assert!(!log.contains(KEY));
}
