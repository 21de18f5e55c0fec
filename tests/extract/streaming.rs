use std::time::Duration;

use futures_util::StreamExt;
use serde_json::json;
use typed_llm::{
    Extract, ExtractErrorKind, Extraction, ItemEvent, ModelErrorKind, Restart, StreamEvent,
};

use super::server::{Response, Server};
use super::*;

/// The partials as JSON, in one list for each start, and the end.
async fn watch<T: LlmOutput + Send>(
    extract: Extract<'_, T>,
) -> (Vec<Vec<Value>>, Vec<Restart>, Result<Extraction<T>, ExtractError>) {
    let (mut stream, mut partials, mut restarts) = (extract.stream(), vec![vec![]], vec![]);
    let end = loop {
        match stream.next().await.unwrap() {
            Ok(StreamEvent::Partial(partial)) => partials.last_mut().unwrap().push(json!(partial)),
            Ok(StreamEvent::Restart(why)) => {
                restarts.push(why);
                partials.push(vec![]);
            }
            Ok(StreamEvent::Done(extraction)) => break Ok(*extraction),
            Ok(_) => panic!("there are no tools"),
            Err(error) => break Err(error),
        }
    };
    assert!(stream.next().await.is_none());
    (partials, restarts, end)
}

#[tokio::test]
async fn partials_grow_and_restart_before_a_repair() {
    for strategy in EXPLICIT {
        let model = answering(strategy, "Movie", &[BAD_YEAR, GOOD]).with_chunk_chars(1);
        let (partials, restarts, end) =
            watch(model.client().extract::<Movie>("text").strategy(strategy)).await;
        assert!(
            matches!(&restarts[..], [Restart::Invalid(invalid)] if invalid.issues()[0].path() == "year")
        );
        assert!(partials.iter().all(|partials| partials.contains(&json!({"title": "Incep"}))));
        assert_eq!(partials[1].last(), Some(&GOOD.parse().unwrap()));
        assert_eq!(end.unwrap().value, inception());
    }
}

#[tokio::test]
async fn a_variants_tool_and_plain_text_stream_too() {
    let model = ScriptedModel::new()
        .call("Event", r#"{"name": "Concert"}"#)
        .reply("Say \"hi\"\n好")
        .with_chunk_chars(1);
    let (partials, ..) = watch(model.client().extract::<Entry>("text")).await;
    assert!(partials[0].contains(&json!({"kind": "Event", "name": "Con"})), "{partials:?}");
    let (partials, restarts, end) = watch(model.client().extract::<String>("text")).await;
    assert!(partials[0].contains(&json!("Say \"h")) && restarts.is_empty());
    assert_eq!(partials[0].last(), Some(&json!(end.unwrap().value)));
}

#[tokio::test]
async fn the_request_can_be_cancelled_at_the_first_certain_issue() {
    let stalled = Response::chat_stream(BAD_YEAR, 40);
    let cut = stalled.body_len() / 3;
    let server = Server::script([stalled.cut(cut).then_stall(), Response::chat_stream(GOOD, 4)]);
    let extract = server.client("vllm:model").extract::<Movie>("text").cancel_on_issue(true);
    let (_, restarts, end) = watch(extract.timeout(Duration::from_secs(20))).await;
    let got = end.unwrap();
    assert!(
        matches!(&restarts[..], [Restart::Invalid(invalid)] if invalid.issues()[0].path() == "year")
    );
    assert_eq!(got.replies(), [&BAD_YEAR[..40], GOOD]);
}

#[tokio::test]
async fn a_draft_in_prose_cancels_nothing() {
    let model = ScriptedModel::new().reply(format!("<think>{BAD_YEAR}</think>{GOOD}"));
    let (.., end) = watch(model.client().extract::<Movie>("text").cancel_on_issue(true)).await;
    assert_eq!(end.unwrap().attempts.len(), 1);
}

#[tokio::test]
async fn a_broken_stream_restarts_within_the_network_retries() {
    let broken = || Response::chat_stream(GOOD, 4).cut(600);
    let server = Server::script([broken(), Response::chat_stream(GOOD, 4)]);
    let (_, restarts, end) =
        watch(server.client("vllm:model").extract::<Movie>("text").max_repairs(0)).await;
    assert!(matches!(restarts[..], [Restart::Interrupted(_)]));
    assert_eq!(end.unwrap().messages.len(), 2);

    let server = Server::with(move |_| broken());
    let (_, restarts, end) = watch(server.client("vllm:model").extract::<Movie>("text")).await;
    assert_eq!(end.unwrap_err().kind(), ExtractErrorKind::Model(ModelErrorKind::Transport));
    assert_eq!((restarts.len(), server.requests().len()), (3, 4));
}

#[tokio::test]
async fn snapshots_copy_a_bounded_multiple_of_the_answer() {
    for count in [1_000, 10_000] {
        let model = ScriptedModel::new().reply(json!({"value": vec![100; count]}).to_string());
        let events: Vec<_> =
            model.client().extract::<Vec<u8>>("text").stream().snapshots().collect().await;
        let sizes = events.iter().filter_map(|event| match event {
            Ok(StreamEvent::Partial(partial)) => partial.as_ref().map(Vec::len),
            _ => None,
        });
        assert!((2 * count..20 * count).contains(&sizes.sum()));
        assert!(
            matches!(events.last(), Some(Ok(StreamEvent::Done(got))) if got.value.len() == count)
        );
    }
}

#[tokio::test]
async fn the_items_since_the_last_restart_are_the_list() {
    let long: Vec<_> = (0..300).map(|n| if n == 7 { 999 } else { 100 }).collect();
    let long = json!(long).to_string();
    for (replies, restarts) in [
        (&[r#"{"value": [1, 2, 3]}"#][..], Some(0)),
        (&["Here you are:\n```json\n[1, 2, 3]\n```"], Some(0)),
        (&["[1, 999, 3]", "[1, 2, 3]"], Some(1)),
        (&["As [7] says:\n```json\n[1, 2, 3]\n```"], None),
        (&["[9, 8]</think>[1, 2, 3]"], Some(1)),
        (&[r#""[1, 2, 3]""#], None),
        (&["Sorry.", r#"{"value": 5}"#], None),
        (&[&long, r#"{"7": 100}"#], Some(1)),
    ] {
        for chunk in [1, 5, 10_000] {
            let client =
                answering(Strategy::Prompted, "", replies).with_chunk_chars(chunk).client();
            let extract = client.extract::<Vec<u8>>("text").strategy(Strategy::Prompted);
            let events: Vec<_> = extract.stream().items().map(Result::unwrap).collect().await;
            let (mut items, mut seen) = (vec![], 0);
            for event in &events {
                match event {
                    ItemEvent::Item(item) => items.push(*item),
                    ItemEvent::Done(got) => assert_eq!(items, got.value, "{replies:?} by {chunk}"),
                    _ => (items, seen) = (vec![], seen + 1),
                }
            }
            assert!(matches!(events.last(), Some(ItemEvent::Done(_))));
            assert!(
                restarts.is_none_or(|restarts| restarts == seen),
                "{replies:?} by {chunk}: {seen}"
            );
        }
    }
}

#[tokio::test]
async fn an_item_comes_before_the_reply_ends() {
    let whole = Response::chat_stream(r#"{"value": ["first", "second", "third"]}"#, 22);
    let cut = whole.body_len() / 2;
    let server = Server::script([whole.cut(cut).then_stall()]);
    let extract =
        server.client("vllm:model").extract::<Vec<String>>("text").timeout(Duration::from_secs(20));
    let mut items = extract.stream().items();
    let first = tokio::spawn(async move { items.next().await }).await.unwrap();
    assert!(matches!(first, Some(Ok(ItemEvent::Item(item))) if item == "first"));
}
