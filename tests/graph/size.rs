//! Graphs of thousands of nodes get the verdicts and the order that small ones do.

use typed_llm_graph::{END, Graph, Problem, START, State};

const SIZE: usize = 3_000;

#[derive(State)]
struct Count {
    count: usize,
}

fn increment(state: Count) -> Count {
    Count { count: state.count + 1 }
}

fn name(rail: &str, n: usize) -> String {
    if n < SIZE { format!("{rail}{n}") } else { END.into() }
}

/// Each node has edges to the next two, so each waits for all before it.
fn ladder(graph: Graph<Count>, rail: &str) -> Graph<Count> {
    (0..SIZE).fold(graph.max_steps(SIZE).edge(START, name(rail, 0)), |graph, n| {
        graph.edge(name(rail, n), name(rail, n + 1)).edge(name(rail, n), name(rail, n + 2))
    })
}

#[tokio::test]
async fn each_node_of_a_ladder_of_joins_runs_once() {
    let graph = (0..SIZE).fold(ladder(Graph::new(), "a"), |g, n| g.node(name("a", n), increment));
    assert_eq!(graph.compile().unwrap().invoke(Count { count: 0 }).await.unwrap().count, SIZE);
}

#[test]
fn one_clash_between_two_ladders_is_found() {
    let mut graph = ladder(ladder(Graph::new(), "a"), "b");
    for (rail, writer) in [("a", 1_000), ("b", 2_900)] {
        graph = (0..SIZE).fold(graph, |graph, n| match n == writer {
            true => graph.node(name(rail, n), increment),
            false => graph.node(name(rail, n), |()| ()),
        });
    }
    let clash =
        Problem::ParallelWrites { field: "count", nodes: vec!["a1000".into(), "b2900".into()] };
    assert_eq!(graph.compile().unwrap_err().problems(), [clash]);
}

#[test]
fn every_writer_of_a_wide_fork_is_named() {
    let nodes: Vec<_> = (0..SIZE).map(|n| name("a", n)).collect();
    let graph = nodes.iter().fold(Graph::<Count>::new(), |graph, node| {
        graph.node(node, increment).edge(START, node).edge(node, END)
    });
    let clash = Problem::ParallelWrites { field: "count", nodes };
    assert_eq!(graph.compile().unwrap_err().problems(), [clash]);
}
