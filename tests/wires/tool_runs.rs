//! Tool runs of several turns, with recorded replies: each wire gets back what it needs.

use serde_json::{Value, json};
use typed_llm::{LlmOutput, Message, Strategy, StreamEvent, Tool, ToolStatus};

use crate::recordings::{assert_valid, named};
use crate::server::Server;

#[derive(Debug, LlmOutput)]
struct Place {
    city: String,
    country: String,
    #[allow(dead_code)]
    population: Option<u64>,
}

#[derive(LlmOutput)]
struct Query {
    city: Option<String>,
}

fn tools() -> Vec<Tool<'static>> {
    let names =
        ["get_weather", "get_elevation", "get_country", "generate_topic", "get_current_time"];
    let names = names.into_iter().chain(["lookup_harbor_label", "lookup_orchard_label"]);
    let tool = |name: &'static str| {
        Tool::new(name, "Looks it up.", move |query: Query| async move {
            Ok(format!("{name} of {}", query.city.unwrap_or_default()))
        })
    };
    names.map(tool).collect()
}

/// Plays the recordings to one extraction, and returns the last request, which holds every turn.
async fn run(model: &str, wire: &str, turns: &[&str], calls: usize) -> Option<Value> {
    let recordings = turns.iter().map(|turn| named(&format!("{wire}/{turn}")));
    let recordings: Vec<_> = recordings.collect::<Option<_>>()?;
    let server = Server::script(recordings.iter().map(|recording| recording.response()));
    let extract = server.client(model).extract::<Place>("Where?").tools(tools());
    let extract = extract.strategy(Strategy::Provider);
    let extraction = if recordings.iter().any(|recording| recording.is_stream()) {
        let mut events = extract.stream();
        loop {
            if let StreamEvent::Done(extraction) = events.next().await.unwrap().unwrap() {
                break *extraction;
            }
        }
    } else {
        extract.detailed().await.unwrap()
    };
    let answer: Value =
        serde_json::from_str(recordings.last()?.json["expect"]["text"].as_str()?).ok()?;
    assert_eq!(
        json!([extraction.value.city, extraction.value.country]),
        json!([answer["city"], answer["country"]])
    );
    assert_eq!(extraction.tool_runs.len(), calls);
    assert!(extraction.tool_runs.iter().all(|run| run.status == ToolStatus::Succeeded));

    let requests = server.requests();
    assert_eq!(requests.len(), turns.len());
    requests.iter().for_each(|request| assert_valid(wire, &request.json()));
    assert_any_wire_continues(extraction.messages, wire).await;
    Some(requests.last()?.json())
}

/// A stored conversation goes on with any provider, which gets nobody else's reasoning.
async fn assert_any_wire_continues(messages: Vec<Message>, from: &str) {
    let mut stored: Vec<Message> = serde_json::from_str(&json!(messages).to_string()).unwrap();
    assert_eq!(stored, messages);
    stored.push(Message::user("And then?"));
    for (model, wire) in crate::WIRES {
        let server = Server::script([]);
        server.client(model).complete(stored.clone()).await.unwrap_err();
        let sent = &server.requests()[0];
        assert_valid(wire, &sent.json());
        let foreign = ["signature_REDACTED", "encrypted_content_REDACTED", "EpwICpkI"];
        assert!(
            wire == from || !foreign.iter().any(|mark| sent.body.contains(mark)),
            "{}",
            sent.body
        );
    }
}

/// The value of `key` in each item that has it.
fn column(items: &Value, key: &str) -> Value {
    items.as_array().unwrap().iter().filter_map(|item| item.pointer(key).cloned()).collect()
}

fn recorded(name: &str, pointer: &str) -> Value {
    named(name).unwrap().json["request"].pointer(pointer).unwrap().clone()
}

fn from_the_model<'a>(turns: &'a Value, role: &str) -> Vec<&'a Value> {
    turns.as_array().unwrap().iter().filter(|turn| turn["role"] == role).collect()
}

#[tokio::test]
async fn chat_completions() {
    let turns =
        ["openai-two-calls-stream", "openai-forced-tool", "openai-schema-after-tool-result"];
    let Some(body) = run("openai:gpt-4o", "openai-chat", &turns, 3).await else { return };
    let calls = from_the_model(&body["messages"], "assistant");
    let calls = calls.iter().flat_map(|turn| turn["tool_calls"].as_array().unwrap().clone());
    assert_eq!(column(&calls.collect(), "/id"), column(&body["messages"], "/tool_call_id"));
    assert_eq!(from_the_model(&body["messages"], "tool")[2]["content"], "get_weather of Paris");
}

#[tokio::test]
async fn responses() {
    let turns =
        ["openai-reasoning-call", "openai-two-calls-stream", "openai-schema-after-tool-result"];
    let Some(body) = run("openai-responses:gpt-5.2", "openai-responses", &turns, 3).await else {
        return;
    };
    let (call, output) = ("function_call", "function_call_output");
    assert_eq!(
        column(&body["input"], "/type"),
        json!(["reasoning", call, output, call, call, output, output])
    );
    let theirs = recorded("openai-responses/openai-reasoning-echoed", "/input");
    for key in ["/id", "/encrypted_content"] {
        assert_eq!(column(&body["input"], key), column(&theirs, key));
    }
    assert_eq!(body["include"], json!(["reasoning.encrypted_content"]));
}

#[tokio::test]
async fn anthropic() {
    let turns =
        ["thinking-call-stream", "two-calls-retry-after-on-200", "schema-after-tool-result"];
    let Some(body) = run("anthropic:claude-sonnet-4-6", "anthropic", &turns, 3).await else {
        return;
    };
    let messages = &body["messages"];
    assert_eq!(messages[1], recorded("anthropic/thinking-echoed-stream", "/messages/1"));
    assert_eq!(
        column(&messages[3]["content"], "/id"),
        column(&messages[4]["content"], "/tool_use_id")
    );
    let results = json!(["get_weather of Denver", "get_elevation of Denver"]);
    assert_eq!(column(&messages[4]["content"], "/content"), results);
}

#[tokio::test]
async fn gemini() {
    let turns = ["signed-call-stream", "three-calls", "schema-after-tool-result"];
    let Some(body) = run("gemini:gemini-3-pro-preview", "gemini", &turns, 4).await else { return };
    let contents = &body["contents"];
    // The recorded client rewrote the signature in URL-safe Base64.
    let signature = contents[1]["parts"][0]["thoughtSignature"].as_str().unwrap();
    let theirs = recorded("gemini/signature-echoed-stream", "/contents/1/parts/0/thoughtSignature");
    assert_eq!(signature.replace('+', "-").replace('/', "_"), theirs);
    assert_eq!(column(&contents[3]["parts"], "/thoughtSignature").as_array().unwrap().len(), 1);
    assert_eq!(
        column(&contents[4]["parts"], "/functionResponse/name"),
        json!(["generate_topic"; 3].to_vec())
    );
}

#[tokio::test]
async fn whole_replies_on_every_wire() {
    let runs = [
        (
            "openai:gpt-4o",
            "openai-chat",
            [
                "openai-forced-tool",
                "gemini-compat-call-without-id",
                "openai-schema-after-tool-result",
            ],
            2,
        ),
        (
            "openai-responses:gpt-5.2",
            "openai-responses",
            ["openai-forced-tool", "openai-reasoning-call", "openai-schema-after-tool-result"],
            2,
        ),
        (
            "anthropic:claude-sonnet-4-5",
            "anthropic",
            ["forced-tool", "two-calls-retry-after-on-200", "schema-after-tool-result"],
            3,
        ),
        (
            "gemini:gemini-3-flash-preview",
            "gemini",
            ["three-calls", "three-calls", "schema-after-tool-result"],
            6,
        ),
    ];
    for (model, wire, turns, calls) in runs {
        run(model, wire, &turns, calls).await;
    }
}

/// What follows a recorded reply when its calls are answered.
async fn follow_up(name: &str) -> Option<Value> {
    let recording = named(name)?;
    let server = Server::script([recording.response()]);
    let client = server.client(&recording.model());
    let reply = crate::stream(&client, &"hi".into()).await.end.unwrap();
    let mut messages = vec![Message::user("hi"), reply.message().clone()];
    messages.extend(reply.tool_calls().iter().map(|call| Message::tool_result(call, "done")));
    client.complete(messages).await.unwrap_err();
    Some(server.requests()[1].json())
}

#[tokio::test]
async fn deepseek_and_openrouter_get_their_reasoning_back() {
    let Some(body) = follow_up("openai-chat/deepseek-reasoning-call-stream").await else { return };
    assert!(body["messages"][1]["reasoning_content"].as_str().unwrap().contains("Tokyo"));

    let body = follow_up("openai-chat/openrouter-signed-reasoning-call-stream").await.unwrap();
    let theirs = recorded("openai-chat/openrouter-signed-reasoning-echoed-stream", "/messages/2");
    for key in ["/type", "/text", "/signature"] {
        let details = |message: &Value| column(&message["reasoning_details"], key);
        assert_eq!(details(&body["messages"][1]), details(&theirs));
    }
}

#[tokio::test]
async fn reasoning_that_led_nowhere_is_not_sent_back() {
    let cases = [
        ("openai-responses/openai-reasoning-used-whole-budget", "input"),
        ("gemini/thinking-used-whole-budget", "contents"),
    ];
    for (name, turns) in cases {
        let Some(body) = follow_up(name).await else { return };
        assert_eq!(body[turns].as_array().unwrap().len(), 1, "{name}");
    }
}
