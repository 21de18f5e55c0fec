//! Ollama cuts what does not fit and answers 200. The server here behaves as Ollama 0.24 does.

use serde_json::json;
use typed_llm::{ModelError, ModelErrorKind, Reply, Request};

use crate::server::{Response, Server};
use crate::stream;

const CONTEXT: usize = 2048;

/// A word is a token. `native` is whether `/api/chat` can be reached.
fn ollama(native: bool) -> Server {
    Server::with(move |request| {
        let body = request.json();
        let messages = body["messages"].as_array().unwrap().iter();
        let tokens: usize =
            messages.map(|m| m["content"].as_str().unwrap().split(' ').count()).sum();
        match &*request.path {
            "/api/chat" if !native => Response::error(404, "not found"),
            "/api/chat" if body["truncate"] == false && tokens > CONTEXT => {
                Response::json(400, json!({"error": "the input length exceeds the context length"}))
            }
            "/api/chat" => Response::json(200, json!({"done": true})),
            _ => {
                let choice = json!({"message": {"content": "a b c"}, "finish_reason": "stop"});
                let usage = json!({"prompt_tokens": tokens.min(CONTEXT), "completion_tokens": 3});
                Response::json(
                    200,
                    json!({"choices": [choice], "usage": usage, "system_fingerprint": "fp_ollama"}),
                )
            }
        }
    })
}

async fn ask(server: &Server, words: usize) -> [Result<Reply, ModelError>; 2] {
    let (client, request) =
        (server.client("ollama:m"), Request::from(vec!["word"; words].join(" ")));
    [client.send(&request).await, stream(&client, &request).await.end]
}

#[tokio::test]
async fn a_reply_to_a_cut_input_is_an_error() {
    // At `CONTEXT - 1` the input fits, but the reply pushes its start out.
    for (native, words) in [(true, 3000), (true, CONTEXT - 1), (false, 3000), (false, CONTEXT)] {
        for result in ask(&ollama(native), words).await {
            let error = result.unwrap_err();
            assert_eq!(error.kind(), ModelErrorKind::ContextLength);
            assert!(error.to_string().contains("OLLAMA_CONTEXT_LENGTH"), "{error}");
        }
    }
}

#[tokio::test]
async fn a_long_input_that_fits_is_answered() {
    for native in [true, false] {
        for result in ask(&ollama(native), 2000).await {
            assert_eq!(result.unwrap().text(), "a b c");
        }
    }
}

#[tokio::test]
async fn a_short_input_needs_no_second_request() {
    let server = ollama(true);
    assert!(ask(&server, 100).await.iter().all(Result::is_ok));
    assert_eq!(server.requests().len(), 2);
}

#[tokio::test]
async fn ollama_is_known_under_another_providers_name() {
    let server = ollama(true);
    for model in ["openai:m", "vllm:m"] {
        let error = server.client(model).complete("word ".repeat(3000)).await.unwrap_err();
        assert_eq!(error.kind(), ModelErrorKind::ContextLength);
    }
    let other = Server::with(|_| Response::chat("a b c"));
    other.client("openai:m").complete("word ".repeat(3000)).await.unwrap();
    assert_eq!(other.requests().len(), 1);
}

#[tokio::test]
async fn a_check_that_fails_for_now_is_made_again() {
    let too_long = json!({"error": "the input length exceeds the context length"});
    let answers = [Response::chat("a"), Response::error(503, "busy"), Response::chat("a")];
    let server = Server::script(answers.into_iter().chain([Response::json(400, too_long)]));
    let error = server.client("ollama:m").complete("文".repeat(16_000)).await.unwrap_err();
    assert_eq!(error.kind(), ModelErrorKind::ContextLength);
}
