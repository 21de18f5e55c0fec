//! Only what can succeed is retried, and no sooner than the provider asks.

use std::time::{Duration, SystemTime};

use serde_json::json;
use tokio::time::Instant;
use typed_llm::testing::ScriptedModel;
use typed_llm::{Client, ModelError, ModelErrorKind};

use crate::server::{Response, Server};
use crate::stream;

#[tokio::test]
async fn passing_faults_are_retried() {
    let statuses = [408, 409, 429, 500, 502, 503, 529].map(|status| Response::error(status, "no"));
    let broken =
        [Response::reset(), Response::chat("x").cut(20), Response::chat("x").cut(20).then_reset()];
    for fault in statuses.into_iter().chain(broken) {
        let server = Server::script([fault.clone(), Response::chat("yes")]);
        let reply = server.client("openai:m").complete("hi").await;
        let reply = reply.unwrap_or_else(|error| panic!("{fault:?}: {error}"));
        assert_eq!((reply.text(), reply.retries()), ("yes", 1));
    }
}

#[tokio::test]
async fn there_are_three_retries_and_the_error_names_the_limit() {
    let server = Server::with(|_| Response::error(503, "busy"));
    let error = server.client("openai:m").complete("hi").await.unwrap_err();
    assert_eq!((server.requests().len(), error.retries()), (4, 3));
    assert!(error.to_string().contains("max_retries"), "{error}");
}

#[tokio::test]
async fn what_cannot_succeed_is_not_retried() {
    let error = |error| Response::json(429, json!({"error": error}));
    let daily =
        json!([{"violations": [{"quotaId": "RequestsPerDayPerProject"}]}, {"retryDelay": "1s"}]);
    let cases = [
        (
            error(json!({"message": "You exceeded your quota", "code": "insufficient_quota"})),
            ModelErrorKind::Quota,
        ),
        (
            error(json!({"message": "You have reached your API usage limits"})),
            ModelErrorKind::Quota,
        ),
        (
            error(json!({"message": "You exceeded your quota", "details": daily})),
            ModelErrorKind::Quota,
        ),
        (Response::error(401, "no"), ModelErrorKind::Auth),
        (Response::error(400, "no"), ModelErrorKind::BadRequest),
        (Response::error(500, "no").header("x-should-retry", "false"), ModelErrorKind::Server),
    ];
    for (response, kind) in cases {
        let server = Server::script([response]);
        let error = server.client("openai:m").complete("hi").await.unwrap_err();
        assert_eq!((error.kind(), server.requests().len()), (kind, 1));
    }
}

#[tokio::test]
async fn the_wait_is_read_in_each_of_its_forms() {
    let limited = || Response::error(429, "slow down");
    let in_body = json!({"error": {"message": "quota", "details": [{"retryDelay": "75.5s"}]}});
    let date = SystemTime::UNIX_EPOCH + Duration::from_secs(4_102_444_800);
    let to_date = date.duration_since(SystemTime::now()).unwrap().as_secs_f64();
    let cases = [
        (limited().header("retry-after", "61"), 61.0),
        (limited().header("retry-after", "1").header("retry-after-ms", "90500"), 90.5),
        (limited().header("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT"), to_date),
        (limited().header("retry-after", "1e99"), Duration::MAX.as_secs_f64()),
        (Response::json(429, in_body), 75.5),
    ];
    for (response, seconds) in cases {
        let server = Server::script([response]);
        let error = server.client("openai:m").complete("hi").await.unwrap_err();
        assert!((error.retry_after().unwrap().as_secs_f64() / seconds - 1.0).abs() < 1e-3);
        assert!(error.to_string().contains("max_retry_after"), "{error}");
        assert_eq!(server.requests().len(), 1, "a wait past the limit is not sat out");
    }
}

/// The clock here is tokio's simulated one.
#[tokio::test(start_paused = true)]
async fn a_rate_limit_pauses_every_request_of_the_client() {
    let wait = Duration::from_secs(30);
    let limited = ModelError::new(ModelErrorKind::RateLimit, "slow down").with_retry_after(wait);
    let start = Instant::now();
    let model = ScriptedModel::new()
        .fail(limited)
        .otherwise(move |_| Ok((start.elapsed() >= wait).to_string().into()));
    let client = Client::from_backend(model);
    let first = tokio::spawn(client.complete("first"));
    tokio::time::sleep(Duration::from_secs(1)).await;
    assert_eq!(client.clone().complete("second").await.unwrap().text(), "true");
    assert_eq!(first.await.unwrap().unwrap().text(), "true");
}

#[tokio::test]
async fn a_stream_is_retried_until_its_first_delta() {
    let good = Response::chat_stream("one two", 4);
    let overloaded = Response::events([json!({"error": {"message": "overloaded", "code": 503}})]);
    let server =
        Server::script([Response::error(500, "no"), overloaded, good.clone().cut(10), good]);
    let got = stream(&server.client("openai:m"), &"hi".into()).await;
    assert_eq!((&*got.text, got.end.unwrap().retries()), ("one two", 3));
}

#[tokio::test]
async fn a_stream_that_breaks_later_is_an_error_and_repeats_nothing() {
    let good = Response::chat_stream("one two", 4);
    let server = Server::script([good.clone().cut(80).then_reset(), good]);
    let got = stream(&server.client("openai:m"), &"hi".into()).await;
    assert_eq!((&*got.text, got.end.unwrap_err().kind()), ("one ", ModelErrorKind::Transport));
    assert_eq!(server.requests().len(), 1);
}
