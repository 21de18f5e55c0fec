//! Conditional edges, cycles, joins and fan-out.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use tokio::sync::Barrier;
use tokio::time::{sleep, timeout};
use typed_llm_graph::{END, ErrorKind, Graph, START, State};

use crate::{Log, Paths, noting};

async fn log_of(graph: Graph<Log, ()>) -> String {
    graph.compile().unwrap().invoke(()).await.unwrap().log.join(" ")
}

/// Chooses `again` until `name` is in the log `times` times, then `then`.
fn until(
    name: &'static str,
    times: usize,
    [again, then]: [&'static str; 2],
) -> impl Fn(Log) -> &'static str {
    move |state| if state.log.iter().filter(|n| *n == name).count() < times { again } else { then }
}

#[tokio::test]
async fn a_join_waits_for_branches_of_unequal_length_and_runs_once() {
    let graph = noting(&["short", "l1", "l2", "l3", "join"])
        .path(&[START, "short", "join", END])
        .path(&[START, "l1", "l2", "l3", "join"]);
    assert_eq!(log_of(graph).await, "short l1 l2 l3 join");
}

#[tokio::test]
async fn a_join_does_not_wait_for_a_branch_that_went_elsewhere() {
    let graph = noting(&["a", "b", "away", "further", "join"])
        .path(&[START, "a", "join", END])
        .edge(START, "b")
        .conditional_edge("b", |()| "away", ["away", "join"])
        .path(&["away", "further", END]);
    assert_eq!(log_of(graph).await, "a b away join further");
}

#[tokio::test]
async fn a_join_inside_a_loop_waits_for_a_loop_inside_a_branch() {
    let graph = noting(&["fork", "short", "test", "body", "join"])
        .path(&[START, "fork", "short", "join"])
        .edge("fork", "test")
        .edge("body", "test")
        .conditional_edge("test", until("body", 1, ["body", "join"]), ["body", "join"])
        .conditional_edge("join", until("join", 2, ["fork", END]), ["fork", END]);
    assert_eq!(log_of(graph).await, "fork short test body test join fork short test join");
}

#[tokio::test]
async fn a_loop_entered_at_two_places_does_not_deadlock() {
    let graph = noting(&["a", "b"])
        .edge(START, "a")
        .edge(START, "b")
        .conditional_edge("a", until("b", 2, ["b", END]), ["b", END])
        .conditional_edge("b", until("a", 2, ["a", END]), ["a", END]);
    assert_eq!(log_of(graph).await, "a b a b");
}

#[tokio::test]
async fn a_cycle_may_take_exactly_the_step_limit() {
    let looping = |times| {
        let again = until("a", times, ["a", END]);
        noting(&["a"]).edge(START, "a").conditional_edge("a", again, ["a", END])
    };
    assert_eq!(looping(100).compile().unwrap().invoke(()).await.unwrap().log.len(), 100);
    assert!(looping(101).max_steps(101).compile().unwrap().invoke(()).await.is_ok());

    let error = looping(101).compile().unwrap().invoke(()).await.unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::StepLimit { limit: 100, .. }));
    assert_eq!(
        error.to_string(),
        "the graph reached its step limit of 100 (`max_steps`) before `a`"
    );
    assert_eq!(error.state().view::<Log>().unwrap().log.len(), 100);
}

#[tokio::test(start_paused = true)]
async fn parallel_nodes_overlap_and_their_writes_keep_the_order_of_adding() {
    for delays in [[1, 9], [9, 1]] {
        let both = Arc::new(Barrier::new(2));
        let slow = |name: &'static str, delay| {
            let both = both.clone();
            async move |()| {
                both.wait().await;
                sleep(Duration::from_secs(delay)).await;
                Log { log: vec![name.into()] }
            }
        };
        let graph = Graph::new().node("a", slow("a", delays[0])).node("b", slow("b", delays[1]));
        let graph = graph.path(&[START, "b", END]).path(&[START, "a", END]);
        assert_eq!(timeout(Duration::from_secs(60), log_of(graph)).await.unwrap(), "a b");
    }
}

#[tokio::test(start_paused = true)]
async fn fan_out_is_bounded_keeps_the_order_of_items_and_takes_an_empty_list() {
    #[derive(State)]
    struct Items {
        items: Vec<u64>,
    }
    static RUNNING: AtomicUsize = AtomicUsize::new(0);
    static MOST: AtomicUsize = AtomicUsize::new(0);
    async fn work(item: u64) -> Log {
        MOST.fetch_max(RUNNING.fetch_add(1, SeqCst) + 1, SeqCst);
        sleep(Duration::from_secs(item)).await;
        RUNNING.fetch_sub(1, SeqCst);
        Log { log: vec![item.to_string()] }
    }
    let graph = Graph::<Log, Items>::new()
        .fan_out("each", |state: Items| state.items, work)
        .node("after", crate::note("after"))
        .path(&[START, "each", "after", END])
        .max_fan_out(3)
        .compile()
        .unwrap();

    let log = graph.invoke(Items { items: vec![9, 1, 5, 2, 3] }).await.unwrap().log;
    assert_eq!(log, ["9", "1", "5", "2", "3", "after"]);
    assert_eq!(MOST.load(SeqCst), 3);
    assert_eq!(graph.invoke(Items { items: vec![] }).await.unwrap().log, ["after"]);
}
