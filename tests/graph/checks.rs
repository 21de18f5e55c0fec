//! What `compile` refuses.

use typed_llm_graph::{END, Graph, Problem, START, State};

use crate::{Paths, noting};

#[derive(State)]
struct X {
    x: i64,
}

#[derive(State)]
struct Y {
    y: i64,
}

fn problems<S: State, I: State, O: State>(graph: Graph<S, I, O>) -> Vec<Problem> {
    graph.compile().err().map(|error| error.problems().to_vec()).unwrap_or_default()
}

fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(ToString::to_string).collect()
}

#[test]
fn every_problem_is_reported_at_once() {
    #[derive(State)]
    struct Wrong {
        x: bool,
    }
    #[derive(State)]
    struct Z {
        z: u8,
    }
    let error = Graph::<X, (), Z>::new()
        .node("left", |_: Y| X { x: 1 })
        .node("right", |()| Wrong { x: true })
        .node("left", |()| ())
        .node("island", |()| ())
        .node("stuck", |()| ())
        .path(&[START, "left", END])
        .path(&[START, "right", "stuck", "typo"])
        .edge(END, "left")
        .conditional_edge("right", |()| "", [""; 0])
        .compile()
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "the graph has 11 problems:
- `x` has two types: `i64` in `X` and `bool` in `Wrong` (at `right`)
- the name `left` is taken by more than one node
- the edge from `stuck` to `typo` names an unknown node, `typo`
- the edge from END to `left` runs backwards: none leaves END or enters START
- the conditional edge from `right` has no targets
- there is no way to END from `right`
- `island` is unreachable from START
- there is no way to END from `stuck`
- the output has `z`, which some path to END leaves unwritten (nothing writes it); write it on every path, or give it `#[state(default)]`
- `left` reads `y`, which some path to it leaves unwritten (nothing writes it); write it on every path, or give it `#[state(default)]`
- `x` is written in parallel by `left`, `right` and has no reducer; add `#[state(append)]` or `#[state(reduce = path)]`"
    );
}

#[test]
fn an_empty_graph_has_no_way_to_end() {
    assert_eq!(problems(noting(&[])), [Problem::NoWayToEnd { node: START.into() }]);
}

#[test]
fn a_cycle_without_an_exit_has_no_way_to_end() {
    let graph = noting(&["a"]).conditional_edge(START, |()| END, ["a", END]).edge("a", "a");
    assert_eq!(problems(graph), [Problem::NoWayToEnd { node: "a".into() }]);
}

#[test]
fn a_write_on_one_side_of_a_choice_is_not_enough() {
    let graph = Graph::<(), (), X>::new()
        .node("write", |()| X { x: 1 })
        .node("read", |_: X| ())
        .conditional_edge(START, |()| "write", ["write", "read"])
        .edge("write", "read")
        .conditional_edge("read", |_: X| END, [END]);
    let (field, writers) = ("x", names(&["write"]));
    assert_eq!(
        problems(graph),
        [
            Problem::UnwrittenOutput { field, writers: writers.clone() },
            Problem::UnwrittenRead { node: "read".into(), field, writers: writers.clone() },
            Problem::UnwrittenRoute { node: "read".into(), field, writers },
        ]
    );
}

#[test]
fn a_write_that_may_be_skipped_or_comes_later_in_a_loop_is_not_enough() {
    let skipped =
        Graph::<(), (), X>::new().node("a", |()| Some(X { x: 1 })).path(&[START, "a", END]);
    assert!(matches!(problems(skipped)[..], [Problem::UnwrittenOutput { field: "x", .. }]));

    let later = Graph::<()>::new()
        .node("read", |_: X| ())
        .node("write", |()| X { x: 1 })
        .path(&[START, "read", "write"])
        .conditional_edge("write", |_: X| END, ["read", END]);
    assert!(matches!(problems(later)[..], [Problem::UnwrittenRead { field: "x", .. }]));
}

#[test]
fn a_sibling_branch_cannot_be_read_before_the_join() {
    let graph = Graph::<()>::new()
        .node("write", |()| X { x: 1 })
        .node("wait", |()| ())
        .node("read", |_: X| ())
        .path(&[START, "write", END])
        .path(&[START, "wait", "read", END]);
    assert!(matches!(problems(graph)[..], [Problem::UnwrittenRead { field: "x", .. }]));
}

#[test]
fn parallel_writes_are_found_across_steps_and_in_a_fan_out() {
    let uneven = Graph::<(), (), X>::new()
        .node("early", |()| X { x: 1 })
        .node("wait", |()| ())
        .node("late", |()| X { x: 2 })
        .node("join", |_: X| X { x: 3 })
        .path(&[START, "early", "join", END])
        .path(&[START, "wait", "late", "join"]);
    let nodes = names(&["early", "late"]);
    assert_eq!(problems(uneven), [Problem::ParallelWrites { field: "x", nodes }]);

    let each =
        Graph::<X>::new().fan_out("each", |()| 0..3, |x: i64| X { x }).path(&[START, "each", END]);
    assert_eq!(problems(each), [Problem::ParallelWrites { field: "x", nodes: names(&["each"]) }]);
}

#[test]
fn reducers_and_defaults_must_agree_however_they_are_spelled() {
    use std::cmp::max;
    #[derive(State)]
    struct Max {
        #[state(reduce = max, default = 1)]
        x: i64,
    }
    #[derive(State)]
    struct AlsoMax {
        #[state(reduce = std::cmp::max, default)]
        x: i64,
    }
    #[derive(State)]
    struct Min {
        #[state(reduce = std::cmp::min, default = 2)]
        x: i64,
    }
    assert_eq!(problems(Graph::<Max, AlsoMax>::new().edge(START, END)), []);
    assert!(matches!(
        problems(Graph::<Max, Min>::new().edge(START, END))[..],
        [Problem::TwoReducers { field: "x", .. }, Problem::TwoDefaults { field: "x", .. }]
    ));
}
