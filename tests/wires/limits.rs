//! Time and size are bounded, and the error names the bound.

use std::time::Duration;

use futures_util::StreamExt;
use typed_llm::{ClientBuilder, ModelError, ModelErrorKind, Request};

use crate::server::{Response, Server};
use crate::stream;

const SOON: Duration = Duration::from_millis(150);

async fn error_for(
    response: Response,
    streamed: bool,
    limit: impl Fn(ClientBuilder) -> ClientBuilder,
) -> ModelError {
    let server = Server::script([response]);
    let client = limit(server.builder("openai:m").max_retries(0)).build().unwrap();
    let request = Request::from("hi");
    if streamed { stream(&client, &request).await.end } else { client.send(&request).await }
        .unwrap_err()
}

#[track_caller]
fn assert_names(error: ModelError, kind: ModelErrorKind, limit: &str) {
    assert!(error.kind() == kind && error.to_string().contains(limit), "{error}");
}

#[tokio::test]
async fn a_request_ends_at_its_time_limit() {
    let long = "x".repeat(5000);
    let drip = |response: Response| response.chunked(10, Duration::from_millis(10));
    let cases = [
        (Response::stall(), false),
        (Response::chat("x").cut(9).then_stall(), false),
        (drip(Response::chat(&long)), false),
        (drip(Response::chat_stream(&long, 1)), true),
    ];
    for (response, streamed) in cases {
        let error = error_for(response, streamed, |client| client.request_timeout(SOON)).await;
        assert_names(error, ModelErrorKind::Timeout, "request_timeout");
    }
}

#[tokio::test]
async fn a_silent_stream_ends_at_its_time_limit() {
    for response in [Response::stall(), Response::chat_stream("one two", 4).cut(80).then_stall()] {
        let error = error_for(response, true, |client| client.idle_timeout(SOON)).await;
        assert_names(error, ModelErrorKind::Timeout, "idle_timeout");
    }
}

#[tokio::test]
async fn a_slow_reader_is_not_a_silent_stream() {
    let drip = Response::chat_stream("one two", 1).chunked(60, Duration::from_millis(1));
    let server = Server::script([drip]);
    let client = server.builder("openai:m").idle_timeout(SOON * 4).build().unwrap();
    let request = Request::from("hi");
    let mut deltas = client.send_streamed(&request);
    deltas.next().await.unwrap().unwrap();
    tokio::time::sleep(SOON * 5).await;
    assert!(deltas.all(async |delta| delta.is_ok()).await);
}

#[tokio::test]
async fn a_finished_stream_does_not_wait_for_the_server_to_close() {
    let server = Server::script([Response::chat_stream("done", 2).then_stall()]);
    assert_eq!(stream(&server.client("openai:m"), &"hi".into()).await.end.unwrap().text(), "done");
}

#[tokio::test]
async fn limits_may_be_as_large_as_their_types() {
    let server = Server::script([Response::chat_stream("done", 2)]);
    let builder = server.builder("openai:m").max_reply_bytes(usize::MAX).max_retries(u32::MAX);
    let builder = builder.request_timeout(Duration::MAX).idle_timeout(Duration::MAX);
    let client = builder.connect_timeout(Duration::MAX).retry_delay(Duration::MAX).build().unwrap();
    assert_eq!(stream(&client, &"hi".into()).await.text, "done");
}

#[tokio::test]
async fn a_reply_past_the_size_limit_is_refused_before_its_end() {
    let long = "x".repeat(200_000);
    let endless_line = Response::new(200, "text/event-stream", format!("data: {long}"));
    let cases = [
        (Response::chat(&long), false),
        (Response::chat_stream(&long, 100), true),
        (endless_line, true),
    ];
    for (response, streamed) in cases {
        let limit = |client: ClientBuilder| client.max_reply_bytes(10_000);
        let error = error_for(response.then_stall(), streamed, limit).await;
        assert_names(error, ModelErrorKind::TooLarge, "max_reply_bytes");
    }
}

#[tokio::test]
async fn the_size_limit_is_16_mib() {
    let error =
        error_for(Response::new(200, "application/json", vec![b' '; 17 << 20]), false, |c| c);
    assert_names(error.await, ModelErrorKind::TooLarge, "16777216");
}

#[tokio::test]
async fn a_streams_envelopes_do_not_count_towards_its_size() {
    let server = Server::script([Response::chat_stream(&"x".repeat(3000), 1)]);
    let client = server.builder("openai:m").max_reply_bytes(4000).build().unwrap();
    assert_eq!(stream(&client, &"hi".into()).await.end.unwrap().text().len(), 3000);
}

#[tokio::test]
async fn dropping_the_future_or_the_stream_ends_the_request() {
    let server = Server::script([
        Response::chat_stream("one two", 4).cut(80).then_stall(),
        Response::stall(),
    ]);
    let (client, request) = (server.client("openai:m"), Request::from("hi"));
    let until = async |done: &dyn Fn() -> bool| {
        let polling = async {
            while !done() {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(20), polling).await.unwrap();
    };
    assert!(client.send_streamed(&request).next().await.unwrap().is_ok());
    let arrived = || server.requests().len() == 2;
    tokio::select! {
        reply = client.send(&request) => panic!("{reply:?}"),
        () = until(&arrived) => {}
    }
    until(&|| server.hang_ups() == 2).await;
}
