//! Nothing that a channel holds is merged into it a second time.

use std::collections::BTreeSet;

use typed_llm_graph::{END, Graph, Problem, START, State};

use crate::{Log, Paths};

#[derive(Debug, PartialEq, State)]
struct Chat {
    turns: u8,
    #[state(append)]
    log: Vec<String>,
}

#[derive(Debug, PartialEq, State)]
struct Total {
    #[state(reduce = std::ops::Add::add, default = 100)]
    total: u32,
}

fn is_refused<S: State>(graph: Graph<S>, name: &'static str) -> bool {
    let error = graph.path(&[START, "node", END]).compile().unwrap_err();
    error.problems() == [Problem::MergedTwice { node: "node".into(), field: name }]
}

#[test]
fn a_node_that_could_return_what_it_read_is_refused_with_the_fix() {
    let graph = Graph::<Chat>::new().node("count", |chat: Chat| Chat { turns: 1, ..chat });
    assert_eq!(
        graph.path(&[START, "count", END]).compile().unwrap_err().problems()[0].to_string(),
        "`count` reads and writes `log`, so whatever it returns of the old value is merged in twice; \
         leave `log` out of its return type, or return only what is new and add \
         `.only_adds(\"count\")` to the graph"
    );
    let other_view = |chat: Chat| Some(Log { log: chat.log });
    assert!(is_refused(Graph::<Chat>::new().node("node", other_view).only_adds("other"), "log"));
    assert!(is_refused(Graph::<Total>::new().node("node", |total: Total| total), "total"));
    assert!(is_refused(
        Graph::<Log>::new().fan_out("node", |log: Log| [log], |log: Log| log),
        "log"
    ));
}

#[tokio::test]
async fn a_node_that_only_adds_may_add_what_is_there_already() {
    let graph = Graph::<Chat>::new()
        .node("tick", |chat: Chat| Chat { turns: chat.turns + 1, log: vec!["tick".into()] })
        .only_adds("tick")
        .edge(START, "tick")
        .conditional_edge(
            "tick",
            |chat: Chat| if chat.turns < 3 { "tick" } else { END },
            ["tick", END],
        );
    let chat = graph.compile().unwrap().invoke(Chat { turns: 0, log: vec![] }).await.unwrap();
    assert_eq!(chat.log, ["tick"; 3]);
}

#[tokio::test]
async fn a_set_may_be_returned_whole() {
    #[derive(State)]
    struct Seen {
        #[state(append)]
        seen: BTreeSet<u8>,
    }
    let see = |mut state: Seen| {
        state.seen.insert(2);
        state
    };
    let graph = Graph::<Seen>::new().node("see", see).path(&[START, "see", END]).compile().unwrap();
    assert_eq!(graph.invoke(Seen { seen: [1].into() }).await.unwrap().seen, [1, 2].into());
}

#[test]
fn a_nested_graph_that_knows_no_reducer_is_refused() {
    #[derive(State)]
    struct Plain {
        log: Vec<String>,
    }
    let inner = Graph::<Plain>::new().node("a", |plain: Plain| plain).path(&[START, "a", END]);
    assert!(is_refused(Graph::<Log>::new().node("node", inner.compile().unwrap()), "log"));
}

#[tokio::test]
async fn a_nested_graphs_default_counts_once() {
    let graph = || Graph::<Total, ()>::new().path(&[START, "add", END]);
    let inner = graph().node("add", |()| Total { total: 1 }).compile().unwrap();
    let outer = graph().node("add", inner).compile().unwrap();
    assert_eq!(outer.invoke(()).await.unwrap(), Total { total: 101 });
}
