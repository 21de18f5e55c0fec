//! Replies that end oddly: none that may be cut is a value, and none that is whole is lost.

use serde_json::{Value, json};
use typed_llm::{
    ExtractError, ExtractErrorKind as Kind, LlmOutput, ModelErrorKind, Request, Strategy,
    StreamEvent,
};

use crate::server::{KEY, Response, Server};

#[derive(Debug, PartialEq, LlmOutput)]
struct Notes {
    #[llm(default)]
    allergies: Vec<String>,
}

const NUTS: &str = r#"{"allergies": ["nuts"]}"#;

fn nuts() -> Notes {
    Notes { allergies: vec!["nuts".into()] }
}

fn chunk(delta: Value, finish: Option<&str>) -> String {
    json!({"choices": [{"delta": delta, "finish_reason": finish}]}).to_string()
}

fn said(text: &str) -> String {
    chunk(json!({"content": text}), None)
}

fn ended(reason: &str) -> String {
    chunk(json!({}), Some(reason))
}

fn chat(events: &[String]) -> Response {
    Response::events(events.iter().map(String::as_str).chain(["[DONE]"]))
}

async fn streamed<T: LlmOutput + Send>(
    model: &str,
    strategy: Strategy,
    response: Response,
) -> Result<T, ExtractError> {
    let server = Server::with(move |_| response.clone());
    let mut events = server.client(model).extract::<T>("text").strategy(strategy).stream();
    loop {
        if let StreamEvent::Done(extraction) = events.next().await.unwrap()? {
            return Ok(extraction.value);
        }
    }
}

async fn whole<T: LlmOutput + Send>(model: &str, body: Value) -> Result<T, ExtractError> {
    let server = Server::with(move |_| Response::json(200, body.clone()));
    server.client(model).extract::<T>("text").await
}

#[tokio::test]
async fn a_stream_that_did_not_finish_is_no_value() {
    let died = json!({"object": "error", "message": "died", "code": 500}).to_string();
    let call = json!({"tool_calls": [{"index": 0, "id": "a", "function": {"name": "Notes"}}]});
    for (ending, kind) in [
        (vec![ended("length"), ended("stop")], Kind::TokenLimit),
        (vec![ended("content_filter"), ended("stop")], Kind::ContentFilter),
        (vec![ended("sensitive")], Kind::ContentFilter),
        (vec![ended("repetition")], Kind::Unfinished),
        (vec![died], Kind::Model(ModelErrorKind::Server)),
        (vec![], Kind::Unfinished),
    ] {
        let after = |first: String| chat(&[vec![first], ending.clone()].concat());
        let text = streamed::<String>("vllm:m", Strategy::Auto, after(said("The dose is 1"))).await;
        let number = streamed::<u32>("vllm:m", Strategy::Prompted, after(said("12"))).await;
        let notes =
            streamed::<Notes>("vllm:m", Strategy::Tool, after(chunk(call.clone(), None))).await;
        assert_eq!(
            [text.unwrap_err(), number.unwrap_err(), notes.unwrap_err()].map(|e| e.kind()),
            [kind; 3]
        );
    }
}

#[tokio::test]
async fn closed_json_needs_no_known_reason() {
    let loose = vec![said("Sure: {allergies: ['nuts']}")];
    for events in
        [vec![said(NUTS)], loose, vec![said(&format!("```json\n{NUTS}\n```")), ended("done")]]
    {
        assert_eq!(
            streamed::<Notes>("vllm:m", Strategy::Json, chat(&events)).await.unwrap(),
            nuts()
        );
    }
    let text = streamed::<String>("vllm:m", Strategy::Auto, chat(&[said("Oslo"), ended("eos")]));
    assert_eq!(text.await.unwrap(), "Oslo");
}

#[tokio::test]
async fn a_brace_does_not_close_plain_text() {
    for text in ["fn a() {}", "Dear {name}", NUTS, "[1]"] {
        for events in [vec![said(text)], vec![said(text), ended("repetition")]] {
            let cut = streamed::<String>("vllm:m", Strategy::Auto, chat(&events)).await;
            assert_eq!(cut.unwrap_err().kind(), Kind::Unfinished, "{text}");
        }
    }
    let body = |reason: Value| json!({"choices": [{"message": {"content": "Dear {name}"}, "finish_reason": reason}]});
    let cut = whole::<String>("vllm:m", body("repetition".into())).await;
    assert_eq!(cut.unwrap_err().kind(), Kind::Unfinished);
    for reason in [Value::Null, "stop".into()] {
        assert_eq!(whole::<String>("vllm:m", body(reason)).await.unwrap(), "Dear {name}");
    }
}

#[tokio::test]
async fn a_providers_own_word_for_declining_is_not_none() {
    let body = json!({"choices": [{"message": {"content": "{"}, "finish_reason": "declined"}]});
    let error = whole::<Option<Notes>>("vllm:m", body).await.unwrap_err();
    assert_eq!(error.kind(), Kind::Unfinished);
}

#[tokio::test]
async fn an_unknown_reason_is_named() {
    let body =
        json!({"candidates": [{"content": {"parts": [{"text": "a"}]}, "finishReason": "OTHER"}]});
    let error = whole::<String>("gemini:m", body).await.unwrap_err();
    assert!(error.kind() == Kind::Unfinished && error.to_string().contains("OTHER"), "{error}");
}

#[tokio::test]
async fn a_last_event_needs_no_blank_line() {
    for end in ["", "\n", "\r\n"] {
        let body = format!(
            "event: beat\ndata: alive\n\ndata: {}\n\ndata: {}{end}",
            said("Oslo"),
            ended("stop")
        );
        let response = Response::new(200, "text/event-stream", body);
        assert_eq!(streamed::<String>("vllm:m", Strategy::Auto, response).await.unwrap(), "Oslo");
    }
}

#[tokio::test]
async fn a_huge_event_id_is_refused() {
    let body = format!("id: {}\n{}", "a".repeat(200_000), "data:\n\n".repeat(4000));
    let response = Response::new(200, "text/event-stream", body);
    let error = streamed::<String>("vllm:m", Strategy::Auto, response).await.unwrap_err();
    assert_eq!(error.kind(), Kind::Model(ModelErrorKind::TooLarge));
}

#[tokio::test]
async fn only_the_answer_is_the_text() {
    let repeated = json!({"choices": [{"message": {"content": "12"}, "finish_reason": "stop"}]});
    let events = chat(&[said("12"), repeated.to_string()]);
    assert_eq!(streamed::<u32>("vllm:m", Strategy::Prompted, events).await.unwrap(), 12);

    let parts = json!([{"type": "reasoning", "text": "Lyon? "}, {"type": "text", "text": "Paris"}]);
    let body = json!({"choices": [{"message": {"content": parts}, "finish_reason": "stop"}]});
    assert_eq!(whole::<String>("vllm:m", body).await.unwrap(), "Paris");
}

#[tokio::test]
async fn commentary_is_no_answer_but_goes_back() {
    let message = |phase, text| json!({"type": "message", "id": "m", "phase": phase, "content": [{"text": text}]});
    let output = [message("commentary", "Looking."), message("final_answer", "Paris")];
    let server = Server::with(move |_| {
        Response::json(200, json!({"status": "completed", "output": output}))
    });
    let client = server.client("openai-responses:m");
    let got = client.extract::<String>("text").detailed().await.unwrap();
    assert_eq!(got.value, "Paris");
    client.complete(Request::from(got.messages)).await.unwrap();
    let sent = &server.requests()[1].json()["input"];
    assert_eq!(sent[1], json!({"role": "assistant", "phase": "commentary", "content": "Looking."}));
    assert_eq!(sent[2]["content"], "Paris");
}

#[tokio::test]
async fn arguments_that_come_in_one_piece_are_kept() {
    let block =
        json!({"type": "tool_use", "id": "a", "name": "Notes", "input": {"allergies": ["nuts"]}});
    let anthropic = [
        json!({"type": "notice", "message": "of a later version"}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}}),
    ];
    let item = json!({"type": "function_call", "call_id": "a", "name": "Notes"});
    let responses = [
        json!({"type": "response.shell_call_output_content.delta", "delta": {"stdout": ""}}),
        json!({"type": "response.output_item.added", "output_index": 0, "item": item}),
        json!({"type": "response.function_call_arguments.done", "output_index": 0, "arguments": NUTS}),
        json!({"type": "response.completed", "response": {"status": "completed", "output": []}}),
    ];
    for (model, events) in [("anthropic:m", &anthropic[..]), ("openai-responses:m", &responses)] {
        let notes = streamed::<Notes>(model, Strategy::Tool, Response::events(events)).await;
        assert_eq!(notes.unwrap(), nuts());
    }
}

#[tokio::test]
async fn a_careless_envelope_loses_no_reply() {
    let choices = json!([{"message": {"content": "Oslo"}, "finish_reason": "stop"}]);
    for (usage, error, total) in [
        (json!({"prompt_tokens": 10.0, "completion_tokens": "5"}), json!(""), 15),
        (json!({"prompt_tokens": -1}), json!({}), 0),
        (json!([]), json!(false), 0),
    ] {
        let body = json!({"choices": choices, "usage": usage, "error": error});
        let server = Server::script([Response::json(200, body)]);
        let reply = server.client("vllm:m").complete("text").await.unwrap();
        assert_eq!((reply.text(), reply.usage().total()), ("Oslo", total));
    }
}

#[tokio::test]
async fn an_error_in_a_200_has_its_kind() {
    for (body, kind) in [
        (json!({"error": {"code": "401", "message": "no"}}), ModelErrorKind::Auth),
        (json!({"error": {"message": "Incorrect API key"}}), ModelErrorKind::Auth),
        (json!({"error": {"message": "Insufficient Balance"}}), ModelErrorKind::Quota),
        (
            json!({"object": "error", "message": "maximum context length"}),
            ModelErrorKind::ContextLength,
        ),
    ] {
        assert_eq!(whole::<String>("vllm:m", body).await.unwrap_err().kind(), Kind::Model(kind));
    }
}

#[tokio::test]
async fn an_echo_of_the_request_does_not_decide_the_kind() {
    for input in ["English grammar", "The context length is long", "A flagged transaction"] {
        let server =
            Server::with(move |_| Response::error(400, &format!("bad role, input: {input:?}")));
        let error = server.client("vllm:m").extract::<Notes>(input).await.unwrap_err();
        assert_eq!(
            (error.kind(), server.requests().len()),
            (Kind::Model(ModelErrorKind::BadRequest), 1)
        );
    }
    let server = Server::with(|_| Response::error(404, "no model `grammarly/coedit-large`"));
    let error = server.client("vllm:grammarly/coedit-large").extract::<Notes>("text").await;
    assert_eq!(error.unwrap_err().kind(), Kind::Model(ModelErrorKind::NotFound));
}

#[tokio::test]
async fn a_key_in_a_reply_stays_out_of_the_error() {
    for padding in 0..70 {
        let text = format!("{} {KEY}", "a".repeat(padding));
        let server = Server::with(move |_| Response::chat(&text));
        let error =
            server.client("vllm:m").extract::<Notes>("text").max_repairs(0).await.unwrap_err();
        assert!(!format!("{error} {error:?}").contains(&KEY[..8]), "{error}");
    }
    let server = Server::with(|request| {
        Response::new(
            401,
            "application/json",
            format!(r#"{{"msg": "ab\/cd+ef\/gh at {}"}}"#, request.path),
        )
    });
    let url = format!("{}/v1?api-key=in-the-query", server.origin());
    let client = server.builder("vllm:m").base_url(url).api_key("ab/cd+ef/gh").build().unwrap();
    let error = client.complete("text").await.unwrap_err().to_string();
    assert!(error.contains("[redacted] at /v1") && !error.contains("in-the-query"), "{error}");
}
