//! A compiled graph as a node.

use typed_llm_graph::{END, Graph, START, State};

use crate::{Log, Paths, events, note};

#[derive(Debug, PartialEq, State)]
struct Shared {
    n: i64,
    #[state(append)]
    log: Vec<String>,
}

#[derive(State)]
struct Scratch {
    scratch: i64,
}

#[tokio::test]
async fn nested_graphs_share_a_log_without_repeating_it_even_in_parallel() {
    let inner = |name| Graph::<Shared>::new().node(name, note(name)).path(&[START, name, END]);
    let graph = Graph::<Shared>::new()
        .node("left", inner("left").compile().unwrap())
        .node("right", inner("right").compile().unwrap())
        .path(&[START, "left", END])
        .path(&[START, "right", END])
        .compile()
        .unwrap();
    let output = graph.invoke(Shared { n: 1, log: vec!["given".into()] }).await.unwrap();
    assert_eq!(output.log, ["given", "left", "right"]);
}

#[tokio::test]
async fn a_nested_graphs_private_channels_stay_inside() {
    #[derive(Debug, State)]
    struct N {
        n: i64,
    }
    let double = Graph::<N>::new()
        .node("keep", |state: N| Scratch { scratch: state.n })
        .node("double", |state: Scratch| N { n: state.scratch * 2 })
        .path(&[START, "keep", "double", END])
        .compile()
        .unwrap();
    let outer = || Graph::<N>::new().node("inner", double.clone()).edge(START, "inner");

    let graph = outer().edge("inner", END).compile().unwrap();
    assert_eq!(graph.invoke(N { n: 4 }).await.unwrap().n, 8);
    assert!(!format!("{:?}", events(&graph.reveal_all(), N { n: 4 }).await).contains("scratch"));

    let peeking = outer().node("peek", |_: Scratch| ()).path(&["inner", "peek", END]);
    assert!(peeking.compile().unwrap_err().to_string().contains("`peek` reads `scratch`"));
}

#[tokio::test]
async fn a_nested_error_names_both_nodes_and_carries_no_inner_state() {
    let inner =
        Graph::<Log>::new().node("deep", |()| Err::<(), _>("no")).path(&[START, "deep", END]);
    let graph =
        Graph::<()>::new().node("inner", inner.compile().unwrap()).path(&[START, "inner", END]);
    let error = graph.compile().unwrap().invoke(()).await.unwrap_err();
    assert_eq!(error.to_string(), "node `inner` failed: node `deep` failed: no");
    assert_eq!(error.cause::<typed_llm_graph::Error>().unwrap().state().names().count(), 0);
}

#[tokio::test]
async fn a_nested_graphs_default_counts_once() {
    #[derive(Debug, PartialEq, State)]
    struct Total {
        #[state(reduce = std::ops::Add::add, default = 100)]
        total: u32,
    }
    let graph = || Graph::<Total, ()>::new().path(&[START, "add", END]);
    let inner = graph().node("add", |()| Total { total: 1 }).compile().unwrap();
    let outer = graph().node("add", inner).compile().unwrap();
    assert_eq!(outer.invoke(()).await.unwrap(), Total { total: 101 });
}
