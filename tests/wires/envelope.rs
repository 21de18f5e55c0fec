//! The JSON around an answer: any text survives the way there and back, and a bad body is an error.

use std::time::Duration;

use serde_json::json;
use typed_llm::{ModelErrorKind, Request};

use crate::server::{Response, Server};
use crate::stream;

#[tokio::test]
async fn every_character_survives_a_request_and_its_reply() {
    let server = Server::with(|request| {
        let body = request.json();
        let text = body["messages"][0]["content"].as_str().unwrap();
        match request.is_stream() {
            true => Response::chat_stream(text, 50).chunked(7, Duration::ZERO),
            false => Response::chat(text),
        }
    });
    let text: String = ('\0'..='\u{ff}').chain("\u{2028}\u{feff}\u{fffd}中😀".chars()).collect();
    let (client, request) = (server.client("vllm:m"), Request::from(text.repeat(3)));
    assert_eq!(client.send(&request).await.unwrap().text(), text.repeat(3));
    assert_eq!(stream(&client, &request).await.text, text.repeat(3));
}

#[tokio::test]
async fn any_layout_of_the_body_reads_the_same() {
    let body = json!({
        "created": -1.5e300,
        "extra": [{"a": "]}\"", "b": [null, true]}, []],
        "choices": [{"logprobs": {}, "message": {"content": "a\"b", "refusal": null}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 3, "completion_tokens": 4},
    });
    let escaped_key = body.to_string().replace("content", r"c\u006fntent");
    for body in [format!("{body:#}\r\n").replace('\n', "\r\n\t"), escaped_key] {
        let server = Server::script([Response::new(200, "application/json", body)]);
        let reply = server.client("vllm:m").complete("hi").await.unwrap();
        assert_eq!((reply.text(), reply.usage().total()), ("a\"b", 7));
    }
}

#[tokio::test]
async fn a_body_that_is_not_the_wires_is_never_a_reply() {
    let choice = |content: &[u8]| {
        let opening: &[u8] = br#"{"choices":[{"finish_reason":"stop","message":{"content":"#;
        [opening, content, b"}}]}"].concat()
    };
    let deep = ["[{\"thinking\":".repeat(5000), "\"a\"".into(), "}]".repeat(5000)].concat();
    let contents: [&[u8]; 6] =
        [b"\"a\xFFb\"", br#""\ud83d""#, br#""\x""#, b"7", br#""a"}}]} {"#, deep.as_bytes()];
    for body in contents.map(choice) {
        let event = [b"data: ", &*body, b"\n\ndata: [DONE]\n\n"].concat();
        let server = Server::script([
            Response::new(200, "application/json", body),
            Response::new(200, "text/event-stream", event),
        ]);
        let (client, request) = (server.client("vllm:m"), Request::from("hi"));
        for result in [client.send(&request).await, stream(&client, &request).await.end] {
            assert_eq!(result.unwrap_err().kind(), ModelErrorKind::Protocol);
        }
    }
}
