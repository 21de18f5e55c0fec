use std::time::Duration;

use typed_llm::{ExtractErrorKind, IssueKind, Message, Reply, Usage};

use super::server::{Response, Server};
use super::*;

#[tokio::test(start_paused = true)]
async fn the_whole_run_has_a_time_limit_and_keeps_its_record() {
    let model = ScriptedModel::new()
        .otherwise(|_| Ok(BAD_YEAR.into()))
        .with_delay(Duration::from_secs(11 * 60));
    let error = model.client().extract::<Movie>("text").await.unwrap_err();
    assert_eq!(
        (error.kind(), error.attempts().len(), error.replies().len()),
        (ExtractErrorKind::Timeout, 3, 2)
    );
    assert!(error.to_string().contains("`timeout` (1800s)"), "{error}");

    let error = model.client().extract::<Movie>("text").timeout(Duration::MAX).await.unwrap_err();
    assert_eq!(error.kind(), ExtractErrorKind::Invalid);
}

#[tokio::test]
async fn no_request_follows_once_the_tokens_are_used() {
    let model = ScriptedModel::new()
        .otherwise(|_| Ok(Reply::from(BAD_YEAR).with_usage(Usage::new(40, 20))));
    let error = model
        .client()
        .extract::<Movie>("text")
        .max_repairs(9)
        .max_total_tokens(100)
        .await
        .unwrap_err();
    assert_eq!((error.kind(), error.usage().total()), (ExtractErrorKind::TokenBudget, 120));
    assert!(error.to_string().contains("max_total_tokens"));
}

#[tokio::test]
async fn the_parsers_options_apply() {
    let model = ScriptedModel::new().reply(r#"{"value": [[[1]]]}"#).reply("{value: [[[1]]]}");
    let extractor = model.client().extractor::<Vec<Vec<Vec<u8>>>>().max_repairs(0);
    assert_eq!(
        extractor.run("text").max_depth(2).await.unwrap_err().issues()[0].kind(),
        IssueKind::Limit
    );
    assert_eq!(
        extractor.run("text").allow_repairs(false).await.unwrap_err().issues()[0].kind(),
        IssueKind::NeedsRepair
    );
}

#[tokio::test]
async fn an_input_with_nothing_to_answer_is_refused() {
    for messages in [vec![], vec![Message::system("Be exact.")]] {
        let error = ScriptedModel::new().client().extract::<Movie>(messages).await.unwrap_err();
        assert_eq!(error.kind(), ExtractErrorKind::Setup);
    }
}

#[tokio::test]
async fn dropping_the_future_ends_the_request() {
    let server = Server::script([Response::stall()]);
    let until = async |done: &dyn Fn() -> bool| {
        while !done() {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
    };
    let test = async {
        let arrived = || !server.requests().is_empty();
        tokio::select! {
            _ = server.client("vllm:model").extract::<Movie>("text") => panic!("the server never answers"),
            () = until(&arrived) => {}
        }
        until(&|| server.hang_ups() == 1).await;
    };
    tokio::time::timeout(Duration::from_secs(20), test).await.expect("the client hangs up");
}
