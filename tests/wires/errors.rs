//! Errors have the right kind and say what to do.

use serde_json::{Value, json};
use typed_llm::ModelErrorKind::{self, *};
use typed_llm::{
    Client, Mechanism, Message, ModelError, OutputFormat, Part, Request, Role, ToolChoice,
};

use crate::recordings::ALL;
use crate::server::{Response, Server};
use crate::{object_schema, schema_format, stream, tool};

/// Uses a schema and a forced tool, so that either could be blamed.
fn demanding() -> Request {
    let mut request = Request::from("hi");
    request.output = schema_format("City", &object_schema(), true);
    request.tools = vec![tool("find")];
    request.tool_choice = ToolChoice::Required;
    request
}

async fn error_for(response: Response, request: &Request) -> ModelError {
    let server = Server::script([response]);
    server.builder("openai:m").max_retries(0).build().unwrap().send(request).await.unwrap_err()
}

#[tokio::test]
async fn every_recorded_error_has_its_kind() {
    for recording in ALL.iter().filter(|recording| recording.json["expect"]["finish"] == "error") {
        let has = |words: &[&str]| words.iter().any(|word| recording.name.contains(word));
        let kind = match () {
            () if has(&["401", "bad-key"]) => Auth,
            () if has(&["-model"]) => NotFound,
            () if has(&["429"]) => RateLimit,
            () if has(&["anthropic/400"]) => SchemaRefused,
            () if has(&["groq"]) => InvalidGeneration,
            () if has(&["forced-tool"]) => Unsupported(Mechanism::ForcedTool),
            () if has(&["jinja"]) => Unsupported(Mechanism::Tools),
            () if has(&["overflow"]) => ContextLength,
            () => BadRequest,
        };
        let server = Server::script([recording.response()]);
        let client = server.builder(&recording.model()).max_retries(0).build().unwrap();
        let error = stream(&client, &demanding()).await.end.unwrap_err();
        assert_eq!(error.kind(), kind, "{}", recording.name);
        assert_eq!(error.is_retryable(), kind == RateLimit, "{}", recording.name);
        assert_eq!(error.generation().is_some(), kind == InvalidGeneration, "{}", recording.name);
    }
}

/// These messages are not from recordings: they follow what providers are reported to say.
#[tokio::test]
async fn a_refusal_is_blamed_on_its_cause() {
    let (schema, tools) = (Unsupported(Mechanism::NativeSchema), Unsupported(Mechanism::Tools));
    let forced = Unsupported(Mechanism::ForcedTool);
    let cases: &[(u16, &str, ModelErrorKind)] = &[
        (400, "This response_format type is unavailable now", schema),
        (400, "'response_format' of type 'json_schema' is not supported with this model.", schema),
        (400, "'claude-3-haiku' does not support output format.", schema),
        (400, "Thinking may not be enabled when tool_choice forces tool use.", forced),
        (400, "tool_choice: type \"tool\" and \"any\" are not supported for this model.", forced),
        (400, "library/gemma3:1b does not support tools", tools),
        (404, "No endpoints found that support tool use.", tools),
        (400, "Function tools with reasoning_effort are not supported for gpt-5.4", tools),
        (
            400,
            "Invalid schema for response_format 'City': 'oneOf' is not permitted.",
            SchemaRefused,
        ),
        (400, "The specified schema produces a constraint that has too many states", SchemaRefused),
        (400, "This model's maximum context length is 8192 tokens.", ContextLength),
        (400, "prompt is too long: 210000 tokens > 200000 maximum", ContextLength),
        (400, "Your credit balance is too low to access the Anthropic API.", Quota),
        (402, "Insufficient Balance", Quota),
        (403, "Your key lacks permission.", Auth),
        (400, "Unsupported parameter: 'temperature' is not supported with this model.", BadRequest),
        (
            400,
            "An assistant message with 'tool_calls' must be followed by tool messages.",
            BadRequest,
        ),
        (400, "Invalid image: unsupported format.", BadRequest),
        (422, "messages: field required", BadRequest),
        (503, "The tools service is unavailable.", ModelErrorKind::Server),
        (529, "Overloaded", ModelErrorKind::Server),
    ];
    for (status, message, kind) in cases {
        let error = error_for(Response::error(*status, message), &demanding()).await;
        assert_eq!((error.kind(), error.message()), (*kind, *message));
    }
}

#[tokio::test]
async fn a_mechanism_that_was_not_used_is_not_blamed() {
    let refusal = || Response::error(400, "response_format and tools are not supported");
    let mut request = Request::from("hi");
    assert_eq!(error_for(refusal(), &request).await.kind(), BadRequest);
    request.output = OutputFormat::Json;
    assert_eq!(error_for(refusal(), &request).await.kind(), Unsupported(Mechanism::JsonMode));
}

#[tokio::test]
async fn an_error_keeps_the_request_id_and_shows_a_short_harmless_excerpt() {
    let message = format!("\u{1b}[2Jbad{}", "x".repeat(10_000));
    let response = Response::error(400, &message).header("x-request-id", "req_7");
    let error = error_for(response, &"hi".into()).await;
    assert_eq!((error.request_id(), error.message()), (Some("req_7"), &*message));
    for shown in [error.to_string(), format!("{error:?}")] {
        assert!(
            shown.contains("req_7") && shown.len() < 800 && !shown.contains('\u{1b}'),
            "{shown}"
        );
    }
}

#[tokio::test]
async fn an_html_error_page_is_shown_by_its_title() {
    let page = "<html><head><title>502 Bad Gateway</title></head><body>nginx</body></html>";
    let error = error_for(Response::new(502, "text/html", page), &"hi".into()).await;
    assert_eq!(error.to_string(), "server error (HTTP 502): 502 Bad Gateway");
}

#[tokio::test]
async fn an_error_body_of_any_shape_is_read() {
    let bodies = [json!(null), json!([]), json!({"error": null}), json!({"detail": [{"msg": 1}]})];
    for body in bodies.into_iter().chain([Value::from("text"), json!({"error": {"details": 3}})]) {
        assert_eq!(error_for(Response::json(400, body), &"hi".into()).await.kind(), BadRequest);
    }
}

#[test]
fn a_bad_name_or_url_says_what_to_write() {
    let refusal = |builder: typed_llm::ClientBuilder| builder.build().unwrap_err().to_string();
    for name in ["opnai:gpt-5.5", "gpt-5.5", ""] {
        let message = refusal(Client::builder(name));
        assert!(message.contains("`provider:model`") && message.contains("anthropic"), "{message}");
    }
    assert!(refusal(Client::builder("ollama:")).contains("`ollama:MODEL`"));
    for url in ["localhost:8080", "ftp://localhost", "", "127.0.0.1:8080/v1"] {
        assert!(
            refusal(Client::builder("vllm:m").base_url(url)).contains("http://localhost:8080/v1")
        );
    }
}

#[test]
fn a_name_is_read_as_people_type_it() {
    let client = Client::new("\u{feff} Ollama: Qwen3:0.6b\r\n").unwrap();
    assert_eq!((client.provider(), client.model()), ("ollama", "Qwen3:0.6b"));
}

#[tokio::test]
async fn an_unreachable_server_says_how_to_start_it() {
    // Bound, so that the port stays ours, but not listening.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}/v1", socket.local_addr().unwrap());
    for (model, advice) in [("ollama:m", "ollama serve"), ("openai:m", "server is running")] {
        let client = Client::builder(model).base_url(&url).max_retries(0).build().unwrap();
        let error = client.complete("hi").await.unwrap_err();
        assert_eq!(error.kind(), Transport);
        assert!(error.to_string().contains(&url) && error.to_string().contains(advice), "{error}");
    }
}

#[tokio::test]
async fn what_a_wire_cannot_carry_is_refused_and_never_dropped() {
    let server = Server::script([]);
    let picture = Message::system("look").with(Part::image("image/png", [1]));
    let linked = Message::user("read").with(Part::pdf_url("https://example.com/a.pdf"));
    let stray = Message::new(Role::Tool, ["result".into()]);
    for (model, message) in [("anthropic:m", picture), ("openai:m", linked), ("gemini:m", stray)] {
        assert_eq!(server.client(model).complete(message).await.unwrap_err().kind(), Config);
    }
    assert!(server.requests().is_empty());
}
