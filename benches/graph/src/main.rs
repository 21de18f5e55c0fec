//! Times the graph beside LangGraph, whose figures come as JSON in the first argument.
//! Without it, only the growth with a graph's size is timed.

mod shapes;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use futures_executor::{block_on, block_on_stream};
use typed_llm_graph::{CompiledGraph, END, Graph, START, State};

#[derive(State)]
struct Count {
    count: u64,
}

#[derive(State)]
struct Items {
    items: Vec<u64>,
}

#[derive(State)]
struct Results {
    #[state(append)]
    results: Vec<u64>,
}

#[derive(State)]
struct Loaded {
    count: u64,
    load: Vec<u8>,
}

async fn increment(state: Count) -> Count {
    Count { count: state.count + 1 }
}

fn chain<S: State>(length: u64) -> Graph<S> {
    let mut graph = Graph::new().max_steps(usize::MAX).edge(START, "0");
    for n in 0..length {
        let next = if n + 1 == length { END.to_owned() } else { (n + 1).to_string() };
        graph = graph.node(n.to_string(), increment).edge(n.to_string(), next);
    }
    graph
}

fn cycle(turns: u64) -> Graph<Count> {
    let again = move |state: Count| if state.count < turns { "turn" } else { END };
    let graph = Graph::new().max_steps(usize::MAX).node("turn", increment);
    graph.edge(START, "turn").conditional_edge("turn", again, ["turn", END])
}

fn fan_out() -> Graph<Results, Items> {
    let double = async |item: u64| Results { results: vec![item * 2] };
    Graph::new()
        .fan_out("each", |state: Items| state.items, double)
        .edge(START, "each")
        .edge("each", END)
}

/// The median seconds for one call, over a quarter of a second of calls.
fn median(mut timed: impl FnMut() -> Duration) -> f64 {
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.len() < 5 || start.elapsed() < Duration::from_millis(250) {
        times.push(timed());
    }
    times.sort();
    times[times.len() / 2].as_secs_f64()
}

fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn counting(graph: &CompiledGraph<Count>, steps: u64) -> f64 {
    median(|| time(|| assert_eq!(block_on(graph.invoke(Count { count: 0 })).unwrap().count, steps)))
}

fn main() {
    let Some(peer) = std::env::args().nth(1) else { return growth() };
    let peer: HashMap<String, f64> = serde_json::from_str(&peer).unwrap();
    println!("{:<22}{:>12}{:>14}{:>9}  target", "for each step", "ours", "LangGraph", "ratio");
    let row = |name: &str, steps: u64, ours: f64| {
        let name = format!("{name} {steps}");
        let (ours, theirs) = (ours / steps as f64, peer[&name] / steps as f64);
        println!(
            "{name:<22}{:>9.0} ns{:>11.0} ns{:>8.0}x  100x",
            ours * 1e9,
            theirs * 1e9,
            theirs / ours
        );
    };
    for steps in [10, 100] {
        row("chain", steps, counting(&chain(steps).compile().unwrap(), steps));
    }
    for steps in [10, 1000] {
        row("loop", steps, counting(&cycle(steps).compile().unwrap(), steps));
    }
    let graph = fan_out().compile().unwrap();
    for count in [10, 1000] {
        let run = || block_on(graph.invoke(Items { items: (0..count).collect() })).unwrap();
        row("fan-out", count, median(|| time(|| assert_eq!(run().results.len() as u64, count))));
    }
    let graph = chain::<Count>(100).compile().unwrap();
    let events = || block_on_stream(graph.stream(Count { count: 0 })).count();
    row("streamed chain", 100, median(|| time(|| assert_eq!(events(), 101))));

    println!("\nchain 100, beside a field that no node reads");
    let graph = chain::<Loaded>(100).compile().unwrap();
    for size in [0, 10_000_000] {
        let mut load = vec![1; size];
        let seconds = median(|| {
            let input = Loaded { count: 0, load: std::mem::take(&mut load) };
            time(|| load = block_on(graph.invoke(input)).unwrap().load)
        });
        println!(
            "{:<22}{:>9.0} ns for each step",
            format!("{} MB", size / 1_000_000),
            seconds * 1e7
        );
    }

    growth();
}

fn growth() {
    println!("\nms at 1,000 and 10,000 nodes; targets: compile 1,000 in 50 ms, grow at most 13x");
    println!("{:<22}{:>26}{:>26}", "", "compile", "run");
    for (name, build) in shapes::ALL {
        let compiling = [1_000, 10_000].map(|nodes| {
            median(|| {
                let (graph, mut compiled) = (build(nodes), None);
                time(|| compiled = Some(graph.compile()))
            })
        });
        let running = [1_000, 10_000].map(|nodes| {
            let graph = build(nodes).compile().ok()?;
            Some(median(|| time(|| drop(block_on(graph.invoke(Count { count: 0 })).unwrap()))))
        });
        let columns = |[small, large]: [f64; 2]| {
            format!("{:>10.2}{:>8.2}{:>7.1}x", small * 1e3, large * 1e3, large / small)
        };
        let running = running[0].zip(running[1]).map(|both| columns(both.into()));
        println!("{name:<22}{}{:>26}", columns(compiling), running.as_deref().unwrap_or("refused"));
    }
}
