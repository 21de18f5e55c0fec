//! Replies are read as their providers meant them.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use typed_llm::{Client, Finish, ModelErrorKind, Reply, Request, ToolCall};

use crate::recordings::{ALL, Recording, named};
use crate::server::{Response, Server};
use crate::{Streamed, stream};

/// A server whose next response the test sets.
struct Stage(Server, Arc<Mutex<Response>>);

impl Stage {
    fn new() -> Self {
        let next = Arc::new(Mutex::new(Response::reset()));
        let shared = next.clone();
        Self(Server::with(move |_| shared.lock().unwrap().clone()).forgetful(), next)
    }

    fn client(&self, recording: &Recording) -> Client {
        self.0.builder(&recording.model()).max_retries(0).build().unwrap()
    }

    async fn play(&self, client: &Client, response: Response, streamed: bool) -> Streamed {
        *self.1.lock().unwrap() = response;
        let request = Request::from("hello");
        if streamed {
            return stream(client, &request).await;
        }
        let end = client.send(&request).await;
        let text = end.as_ref().map_or("", Reply::text).to_owned();
        let calls = end.iter().flat_map(Reply::tool_calls).cloned().collect();
        Streamed { text, calls, end }
    }
}

fn describe(call: &ToolCall) -> Value {
    let id = Some(&call.id).filter(|id| !id.is_empty());
    match serde_json::from_str::<Value>(&call.arguments) {
        Ok(arguments) => json!({"id": id, "name": call.name, "arguments": arguments}),
        Err(_) => {
            json!({"id": id, "name": call.name, "arguments": null, "arguments_raw": call.arguments})
        }
    }
}

fn assert_expected(recording: &Recording, got: &Streamed) {
    let (name, expect) = (&recording.name, &recording.json["expect"]);
    assert_eq!(got.text, expect["text"], "{name}");
    let usage = got.end.as_ref().map_or_else(|error| error.usage(), Reply::usage);
    let counts = ["input", "output", "cached", "reasoning"];
    let counts = counts.map(|count| expect["usage"][count].as_u64().unwrap_or(0));
    assert_eq!([usage.input, usage.output, usage.cached, usage.reasoning], counts, "{name}");
    let reply = match &got.end {
        Ok(reply) => reply,
        Err(error) => {
            assert_eq!(expect["finish"], "error", "{name}: {error}");
            let expect = &expect["error"];
            assert!(error.message().starts_with(expect["message"].as_str().unwrap()), "{name}");
            let code = [&expect["code"], &expect["type"]].into_iter().find(|code| !code.is_null());
            let code = code.map(|code| code.to_string().replace('"', ""));
            assert_eq!(error.code(), code.as_deref(), "{name}");
            assert_eq!(json!(error.status()), recording.json["response"]["status"], "{name}");
            return;
        }
    };
    let finish = match reply.finish() {
        Finish::ContentFilter => json!("refusal"),
        other => json!(other),
    };
    let calls: Vec<_> = reply.tool_calls().into_iter().map(describe).collect();
    let ours = json!([reply.text(), calls, finish, reply.finish_raw(), reply.refusal()]);
    let theirs = ["text", "tool_calls", "finish", "finish_raw", "refusal"].map(|key| &expect[key]);
    assert_eq!(ours, json!(theirs), "{name}");
    let said = |call: &ToolCall| (call.name.clone(), call.arguments.clone());
    assert!(got.calls.iter().map(said).eq(reply.tool_calls().into_iter().map(said)), "{name}");
}

#[tokio::test]
async fn every_recording_decodes_to_its_expectation() {
    let stage = Stage::new();
    for recording in ALL.iter() {
        let client = stage.client(recording);
        let got = stage.play(&client, recording.response(), recording.is_stream());
        assert_expected(recording, &got.await);
    }
}

#[tokio::test]
async fn a_whole_reply_to_a_streamed_request_is_read_too() {
    let stage = Stage::new();
    for recording in ALL.iter().filter(|recording| !recording.is_stream()) {
        let got = stage.play(&stage.client(recording), recording.response(), true).await;
        assert_expected(recording, &got);
    }
}

/// An HTTP chunk reaches the decoder on its own, so chunks of one byte split at every byte.
#[tokio::test]
async fn streams_may_be_split_at_any_byte() {
    let stage = Stage::new();
    for recording in ALL.iter().filter(|recording| recording.is_stream()) {
        let client = stage.client(recording);
        for size in [1, 7, 331] {
            let response = recording.response().chunked(size, Duration::ZERO);
            assert_expected(recording, &stage.play(&client, response, true).await);
        }
    }
}

#[tokio::test]
async fn a_stream_that_ends_early_is_an_error_or_the_whole_reply() {
    let stage = Stage::new();
    for recording in ALL.iter().filter(|recording| recording.is_stream()) {
        let (client, expect) = (stage.client(recording), &recording.json["expect"]);
        // An unfinished event is discarded, so the ends of lines are where the outcome can change.
        let body = recording.json["response"]["body"].as_str().unwrap();
        let line_ends = body.match_indices('\n').map(|(at, _)| at + 1);
        for end in line_ends.chain((0..body.len()).step_by(997)) {
            match stage.play(&client, recording.response().cut(end), true).await.end {
                Ok(reply) => {
                    let calls = Value::from_iter(reply.tool_calls().into_iter().map(describe));
                    assert_eq!(reply.text(), expect["text"], "{} to {end}", recording.name);
                    assert_eq!(calls, expect["tool_calls"], "{} to {end}", recording.name);
                }
                Err(error) if expect["finish"] == "error" => drop(error),
                Err(error) => assert_eq!(error.kind(), ModelErrorKind::Transport, "{error}"),
            }
        }
    }
}

#[tokio::test]
async fn only_cut_replies_count_as_truncated() {
    let stage = Stage::new();
    let mislabelled = named("openai-chat/openrouter-truncated-labelled-tool-calls-stream");
    for recording in ALL.iter() {
        let client = stage.client(recording);
        let got = stage.play(&client, recording.response(), recording.is_stream());
        let cut = recording.json["expect"]["finish"] == "length"
            || mislabelled.is_some_and(|other| other.name == recording.name);
        assert_eq!(
            got.await.end.is_ok_and(|reply| reply.is_truncated()),
            cut,
            "{}",
            recording.name
        );
    }
}

// The bodies below are written for these tests, after the providers' documentation.

async fn streamed_calls(pieces: &[Value]) -> Vec<(String, String)> {
    let chunk = |call| json!({"choices": [{"delta": {"tool_calls": [call]}}]}).to_string();
    let server =
        Server::script([Response::events(pieces.iter().map(chunk).chain(["[DONE]".into()]))]);
    let reply = stream(&server.client("vllm:m"), &"hi".into()).await.end.unwrap();
    reply.tool_calls().iter().map(|call| (call.name.clone(), call.arguments.clone())).collect()
}

#[tokio::test]
async fn streamed_calls_are_told_apart_however_they_are_numbered() {
    let piece = |index: Option<u8>, id: &str, name: &str, arguments: Value| json!({"index": index, "id": id, "function": {"name": name, "arguments": arguments}});
    let (start, one, two) = (json!("{\"n\":"), json!("{\"n\":1}"), json!("{\"n\":2}"));
    let cases = [
        // Interleaved.
        vec![
            piece(Some(0), "a", "f", start.clone()),
            piece(Some(1), "b", "f", start.clone()),
            piece(Some(0), "", "", json!("1}")),
            piece(Some(1), "", "", json!("2}")),
        ],
        // All numbered 0; not numbered; with no ids either; with objects for arguments.
        vec![piece(Some(0), "a", "f", one.clone()), piece(Some(0), "b", "f", two.clone())],
        vec![piece(None, "a", "f", one.clone()), piece(None, "b", "f", two.clone())],
        vec![piece(None, "", "f", one.clone()), piece(None, "", "f", two.clone())],
        vec![piece(Some(0), "a", "f", json!({"n": 1})), piece(Some(1), "b", "f", json!({"n": 2}))],
        // The id and name repeated in every piece.
        vec![
            piece(Some(0), "a", "f", start),
            piece(Some(0), "a", "f", json!("1}")),
            piece(Some(1), "b", "f", two),
        ],
    ];
    for case in cases {
        let both = ["{\"n\":1}", "{\"n\":2}"].map(|arguments| ("f".into(), arguments.into()));
        assert_eq!(streamed_calls(&case).await, both, "{case:?}");
    }
}

#[tokio::test]
async fn errors_inside_a_stream_end_it_on_every_wire() {
    use ModelErrorKind::{RateLimit, Server as Failed};
    let failed = json!({"status": "failed", "error": {"code": "server_error", "message": "Oops"}});
    let cases = [
        ("openai:m", json!({"error": {"message": "Oops", "type": "server_error"}}), Failed),
        ("openai-responses:m", json!({"type": "response.failed", "response": failed}), Failed),
        (
            "openai-responses:m",
            json!({"type": "error", "code": "rate_limit_exceeded", "message": "Oops"}),
            RateLimit,
        ),
        (
            "anthropic:m",
            json!({"type": "error", "error": {"type": "overloaded_error", "message": "Oops"}}),
            Failed,
        ),
        ("gemini:m", json!({"error": {"code": 429, "message": "Oops"}}), RateLimit),
    ];
    for (model, event, kind) in cases {
        let server = Server::script([Response::events([event])]);
        let client = server.builder(model).max_retries(0).build().unwrap();
        let error = stream(&client, &"hi".into()).await.end.unwrap_err();
        assert_eq!((error.kind(), error.message()), (kind, "Oops"), "{model}");
    }
}

#[tokio::test]
async fn a_reply_that_failed_anthropics_schema_check_is_discarded_and_asked_for_once_more() {
    let reply = |text, reason| {
        let (content, usage) =
            (json!([{"type": "text", "text": text}]), json!({"output_tokens": 7}));
        Response::json(200, json!({"content": content, "stop_reason": reason, "usage": usage}))
    };
    let failed = reply("{\"a\":", "schema_enforcement_failed");
    let server = Server::script([failed.clone(), reply("{}", "end_turn"), failed.clone(), failed]);
    let client = server.client("anthropic:claude-sonnet-5-6");
    let good = client.complete("hi").await.unwrap();
    assert_eq!((good.text(), good.usage().output), ("{}", 14));
    assert_eq!(server.requests()[0].body, server.requests()[1].body);
    let error = client.complete("hi").await.unwrap_err();
    assert_eq!((error.kind(), server.requests().len()), (ModelErrorKind::InvalidGeneration, 4));
}

#[tokio::test]
async fn geminis_malformed_call_is_an_invalid_generation() {
    let candidate = json!({"finishReason": "MALFORMED_FUNCTION_CALL", "finishMessage": "f(a="});
    let server = Server::script([Response::json(200, json!({"candidates": [candidate]}))]);
    let error = server.client("gemini:m").complete("hi").await.unwrap_err();
    assert_eq!(
        (error.kind(), error.generation()),
        (ModelErrorKind::InvalidGeneration, Some("f(a="))
    );
}

#[tokio::test]
async fn an_answer_that_is_no_reply_is_never_an_empty_one() {
    let page = "<html><head><title>Sign in</title></head></html>";
    for (model, _) in crate::WIRES {
        let bodies = [("text/html", page), ("application/json", "{}"), ("application/json", "[1]")];
        for (kind, body) in bodies {
            let server = Server::script([Response::new(200, kind, body)]);
            let error = server.client(model).complete("hi").await.unwrap_err();
            assert_eq!(error.kind(), ModelErrorKind::Protocol, "{model} {body}");
            assert!(error.to_string().contains("base URL"), "{error}");
        }
    }
}
