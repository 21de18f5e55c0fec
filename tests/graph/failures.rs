//! Errors at run time.

use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use tokio::time::{sleep, timeout};
use typed_llm_graph::{END, Event, Graph, START, State};

use crate::{Log, Paths, noting};

#[derive(Debug, PartialEq, State)]
struct Secret {
    secret: String,
}

async fn fail(_: ()) -> std::io::Result<()> {
    sleep(Duration::from_secs(1)).await;
    Err(std::io::Error::other("disk full"))
}

#[tokio::test(start_paused = true)]
async fn an_error_names_the_node_cancels_its_siblings_and_keeps_the_state() {
    let alive = Arc::new(());
    let watched = Arc::downgrade(&alive);
    let hang = move |()| {
        let held = watched.upgrade();
        async move {
            let _held = held;
            std::future::pending::<()>().await
        }
    };
    let mut graph =
        noting(&["first", "quick"]).node("hide", |()| Secret { secret: "hunter2".into() });
    for name in (0..50).map(|n| format!("hang{n}")) {
        graph = graph.node(&name, hang.clone()).path(&["hide", &name, END]);
    }
    let graph = graph.node("save", fail).path(&[START, "first", "hide", "save", END]);
    let graph = graph.path(&["hide", "quick", END]).compile().unwrap();

    let error = timeout(Duration::from_secs(60), graph.invoke(())).await.unwrap().unwrap_err();
    assert_eq!(error.to_string(), "node `save` failed: disk full");
    assert_eq!(error.node(), Some("save"));
    assert_eq!(error.cause::<std::io::Error>().unwrap().kind(), std::io::ErrorKind::Other);
    assert_eq!(Arc::strong_count(&alive), 1, "the siblings were dropped");
    assert_eq!(error.state().view(), Some(Log { log: vec!["first".into()] }));
    assert_eq!(error.state().names().collect::<Vec<_>>(), ["log"]);

    let error = graph.reveal::<Secret>().invoke(()).await.unwrap_err();
    assert_eq!(error.state().view(), Some(Secret { secret: "hunter2".into() }));
    assert!(!format!("{error:?}").contains("hunter2"));
    assert!(!format!("{:?}", anyhow::Error::from(error)).contains("hunter2"));
}

#[tokio::test]
async fn a_failing_item_is_named() {
    let graph = Graph::<()>::new()
        .fan_out("each", |()| ["1", "x"], |item: &str| item.parse::<u8>().map(drop))
        .path(&[START, "each", END]);
    let error = graph.compile().unwrap().invoke(()).await.unwrap_err();
    assert_eq!(error.to_string(), "node `each` failed: item 1: invalid digit found in string");
    assert!(error.cause::<std::num::ParseIntError>().is_some());
}

#[tokio::test]
async fn a_stream_reports_finished_nodes_then_the_error_then_ends() {
    let graph = noting(&["a"]).edge(START, "a").conditional_edge("a", |()| "else\nwhere", [END]);
    let items: Vec<_> = graph.compile().unwrap().stream(()).collect().await;
    let [Ok(Event::Node { name, .. }), Err(error)] = &items[..] else { panic!("{items:?}") };
    assert_eq!(name, "a");
    assert_eq!(
        error.to_string(),
        r"the conditional edge from `a` chose `else\nwhere`, which is not one of its targets: END"
    );
}

#[tokio::test]
async fn an_error_keeps_its_type_through_anyhow() {
    use anyhow::Context;
    let plain = |()| -> anyhow::Result<()> { Ok("x".parse::<u8>().map(drop)?) };
    let explained = |()| "x".parse::<u8>().map(drop).context("no count");
    for graph in [Graph::<()>::new().node("a", plain), Graph::<()>::new().node("a", explained)] {
        let error = graph.path(&[START, "a", END]).compile().unwrap().invoke(()).await.unwrap_err();
        assert!(error.cause::<std::num::ParseIntError>().is_some(), "{error:?}");
    }
}
