//! Large graphs, each of about the given number of nodes.

use typed_llm_graph::{END, Graph, START, State};

use crate::{Count, chain, increment};

type Build = fn(u64) -> Graph<Count>;

pub const ALL: [(&str, Build); 11] = [
    ("chain", chain),
    ("ladder of choices", |nodes| ladder(nodes, true)),
    ("ladder of joins", |nodes| ladder(nodes, false)),
    ("two rails with rungs", rails),
    ("chain with side exits", side_exits),
    ("wide fork", |nodes| wide(nodes, 1, false)),
    ("wide fork in a loop", |nodes| wide(nodes / 4, 4, true)),
    ("two long branches", |nodes| wide(2, nodes / 2, true)),
    ("diamonds in a loop", diamonds),
    ("dispatcher", dispatcher),
    ("wide fork that clashes", clash),
];

/// It has no default, so `compile` has to find a write before each read.
#[derive(State)]
struct Note {
    note: u64,
}

fn write_note(_: ()) -> Note {
    Note { note: 0 }
}

fn pass_note(state: Note) -> Note {
    state
}

fn empty() -> Graph<Count> {
    Graph::new().max_steps(usize::MAX)
}

/// Each node leads to the next two: to one of them, or to both.
fn ladder(length: u64, chooses: bool) -> Graph<Count> {
    let name = |n: u64| if n < length { n.to_string() } else { END.to_owned() };
    let graph = empty().node("first", write_note).edge(START, "first").edge("first", name(0));
    (0..length).fold(graph, |graph, n| {
        let (graph, next) = (graph.node(name(n), pass_note), name(n + 1));
        match chooses {
            true => {
                graph.conditional_edge(name(n), move |()| next.clone(), [name(n + 1), name(n + 2)])
            }
            false => graph.edge(name(n), next).edge(name(n), name(n + 2)),
        }
    })
}

/// A pipeline: each stage of the second rail follows the same stage of the first.
fn rails(nodes: u64) -> Graph<Count> {
    let name = |rail, n: u64| if n < nodes / 2 { format!("{rail}{n}") } else { END.to_owned() };
    (0..nodes / 2).fold(empty().edge(START, "a0"), |graph, n| {
        let graph = graph.node(name('a', n), increment).node(name('b', n), write_note);
        let graph = graph.edge(name('a', n), name('a', n + 1)).edge(name('b', n), name('b', n + 1));
        graph.edge(name('a', n), name('b', n))
    })
}

fn side_exits(nodes: u64) -> Graph<Count> {
    let name = |n: u64| if n < nodes / 2 { n.to_string() } else { END.to_owned() };
    let graph = empty().node("failed", increment).edge(START, "0").edge("failed", END);
    (0..nodes / 2).fold(graph, |graph, n| {
        let (next, exit) = (name(n + 1), format!("exit {n}"));
        let graph = graph.node(name(n), increment).node(&exit, write_note).edge(&exit, "failed");
        graph.conditional_edge(name(n), move |()| next.clone(), [name(n + 1), exit])
    })
}

/// Parallel branches between two nodes that write one channel. The first branch writes another.
fn wide(width: u64, length: u64, loops: bool) -> Graph<Count> {
    let graph = empty().node("fork", increment).edge(START, "fork");
    let mut graph = graph.node("join", |state: Note| Count { count: state.note });
    for branch in 0..width {
        let mut last = "fork".to_owned();
        for name in (0..length).map(|n| format!("{branch}.{n}")) {
            graph = match branch {
                0 => graph.node(&name, write_note),
                _ => graph.node(&name, |_: Count| ()),
            };
            graph = graph.edge(std::mem::replace(&mut last, name.clone()), name);
        }
        graph = graph.edge(last, "join");
    }
    match loops {
        true => graph.conditional_edge("join", |()| END, ["fork", END]),
        false => graph.edge("join", END),
    }
}

fn diamonds(nodes: u64) -> Graph<Count> {
    let graph = empty().node("0", |()| ()).edge(START, "0");
    let graph = (0..nodes / 3).fold(graph, |graph, n| {
        let (fork, join) = (n.to_string(), (n + 1).to_string());
        let (left, right) = (format!("left {n}"), format!("right {n}"));
        let graph = graph.node(&left, increment).node(&right, write_note).node(&join, pass_note);
        graph.edge(&fork, &left).edge(&fork, &right).edge(left, &join).edge(right, join)
    });
    graph.conditional_edge((nodes / 3).to_string(), |()| END, ["0", END])
}

/// One router, which chooses each of the other nodes in turn.
fn dispatcher(nodes: u64) -> Graph<Count> {
    let name = move |n: u64| if n < nodes { n.to_string() } else { END.to_owned() };
    let graph = empty().node("choose", |()| ()).edge(START, "choose");
    let graph = graph.conditional_edge(
        "choose",
        move |state: Count| name(state.count),
        (0..=nodes).map(name),
    );
    (0..nodes).fold(graph, |graph, n| graph.node(name(n), increment).edge(name(n), "choose"))
}

fn clash(nodes: u64) -> Graph<Count> {
    (0..nodes).map(|n| n.to_string()).fold(empty(), |graph, name| {
        graph.node(&name, increment).edge(START, &name).edge(name, END)
    })
}
