//! `compile` is sound on any graph, and exact on graphs made of nested blocks.

use std::cell::Cell;
use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use futures_util::{FutureExt, StreamExt};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use typed_llm_graph::{END, ErrorKind, Event, Graph, START, State};

use crate::Log;

#[derive(Default, State)]
struct A {
    a: u8,
}

#[derive(Default, State)]
struct B {
    b: String,
}

#[derive(Default, State)]
struct Sum {
    #[state(reduce = u8::wrapping_add)]
    sum: u8,
}

#[derive(Default, State)]
struct OtherA {
    a: bool,
}

/// Calls a generic function with the view that has this number.
macro_rules! with_view {
    ($view:expr, $function:ident $(::<$first:ty>)? ($($argument:expr),*)) => {
        match $view {
            1 => $function::<$($first,)? A>($($argument),*),
            2 => $function::<$($first,)? B>($($argument),*),
            3 => $function::<$($first,)? Sum>($($argument),*),
            4 => $function::<$($first,)? Log>($($argument),*),
            5 => $function::<$($first,)? OtherA>($($argument),*),
            _ => $function::<$($first,)? ()>($($argument),*),
        }
    };
}

type Untyped = Graph<(), (), Sum>;

#[derive(Clone, Default)]
struct Dice(Arc<AtomicU64>);

impl Dice {
    fn roll(&self, sides: usize) -> usize {
        let n = self.0.fetch_add(1, Ordering::Relaxed).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((n ^ (n >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 40) as usize % sides
    }
}

fn add_node<R: State>(graph: Untyped, name: &str, writes: u8, maybe: Option<Dice>) -> Untyped {
    fn add<R: State, W: State + Default>(
        graph: Untyped,
        name: &str,
        maybe: Option<Dice>,
    ) -> Untyped {
        match maybe {
            Some(dice) => graph.node(name, move |_: R| (dice.roll(2) == 0).then(W::default)),
            None => graph.node(name, |_: R| W::default()),
        }
    }
    with_view!(writes, add::<R>(graph, name, maybe))
}

fn add_choice<R: State>(graph: Untyped, from: &str, targets: Vec<String>, dice: Dice) -> Untyped {
    let listed = targets.clone();
    graph.conditional_edge(from, move |_: R| targets[dice.roll(targets.len())].clone(), listed)
}

fn runner(cases: u32) -> TestRunner {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })
}

#[test]
fn a_graph_that_compiles_never_meets_a_missing_mistyped_or_contested_channel() {
    let read = || prop_oneof![30 => Just(0), 8 => 1..5u8, 1 => Just(5)];
    let write = prop_oneof![30 => 0..5u8, 10 => Just(3), 1 => Just(5)];
    let node = (read(), write, prop::bool::weighted(0.1), 0..64usize, 0..64usize);
    let edge = (0..64usize, vec(0..64usize, 1..3), read());
    let (compiled, finished) = (Cell::new(0), Cell::new(0));

    let result = runner(10_000).run(&(vec(node, 1..8), vec(edge, 0..4)), |(nodes, edges)| {
        let (count, dice) = (nodes.len(), Dice::default());
        let name = |n: usize| match n {
            0 => START.to_owned(),
            n if n > count => END.to_owned(),
            n => n.to_string(),
        };
        // Each node gets a way in from an earlier one and a way on to a later one, unless it has one.
        let mut graph = Untyped::new().max_steps(20);
        let mut has_exit = vec![false; count + 1];
        for (n, &(reads, writes, maybe, from, _)) in (1..).zip(&nodes) {
            graph =
                with_view!(reads, add_node(graph, &name(n), writes, maybe.then(|| dice.clone())));
            let from = from % n;
            has_exit[from] = true;
            graph = match nodes[n - 1].4 % 3 {
                0 => add_choice::<()>(
                    graph,
                    &name(from),
                    vec![name(n), name(1 + nodes[n - 1].4 % (count + 1))],
                    dice.clone(),
                ),
                _ => graph.edge(name(from), name(n)),
            };
        }
        for (n, node) in (1..).zip(&nodes).filter(|(n, _)| !has_exit[*n]) {
            graph = graph.edge(name(n), name(n + 1 + node.4 % (count + 1 - n)));
        }
        for (from, targets, reads) in edges {
            let targets = targets.iter().map(|to| name(1 + to % (count + 1))).collect();
            graph = with_view!(
                reads,
                add_choice(graph, &name(from % (count + 1)), targets, dice.clone())
            );
        }
        let Ok(graph) = graph.compile() else { return Ok(()) };
        compiled.set(compiled.get() + 1);

        for _ in 0..12 {
            let mut written = HashSet::new();
            for item in graph.reveal_all().stream(()).collect::<Vec<_>>().now_or_never().unwrap() {
                match item {
                    Ok(Event::Node { step, writes, .. }) => {
                        for channel in writes.names().filter(|name| ["a", "b"].contains(name)) {
                            prop_assert!(written.insert((step, channel)), "{}", graph.mermaid());
                        }
                    }
                    Ok(_) => finished.set(finished.get() + 1),
                    Err(error) => prop_assert!(
                        matches!(error.kind(), ErrorKind::StepLimit { .. }),
                        "{error}\n{}",
                        graph.mermaid()
                    ),
                }
            }
        }
        Ok(())
    });
    result.unwrap();
    println!("{} graphs compiled; {} runs finished", compiled.get(), finished.get());
    assert!(
        compiled.get() > 1_000 && finished.get() > 5_000,
        "too few graphs were put to the test"
    );
}

#[derive(Debug, Clone)]
enum Block {
    /// What it reads and writes: none, `A`, `B` or `Sum`.
    Node(u8, u8),
    Sequence(Box<[Block; 2]>),
    Parallel(Box<[Block; 2]>),
    Choice(Box<[Block; 2]>),
    Loop(Box<Block>),
}

impl Block {
    /// The channels surely written afterwards and those possibly written, or `None` if it is faulty.
    fn judge(&self, known: u8) -> Option<(u8, u8)> {
        let bit = |view: u8| (1 << view) & !1;
        match self {
            Self::Node(reads, writes) => {
                (bit(*reads) & !known == 0).then_some((known | bit(*writes), bit(*writes)))
            }
            Self::Loop(body) => body.judge(known),
            Self::Sequence(parts) => {
                let first = parts[0].judge(known)?;
                parts[1].judge(first.0).map(|second| (second.0, first.1 | second.1))
            }
            Self::Choice(parts) => {
                let (one, other) = (parts[0].judge(known)?, parts[1].judge(known)?);
                Some((one.0 & other.0, one.1 | other.1))
            }
            Self::Parallel(parts) => {
                let (one, other) = (parts[0].judge(known)?, parts[1].judge(known)?);
                (one.1 & other.1 & !bit(3) == 0).then_some((one.0 | other.0, one.1 | other.1))
            }
        }
    }

    /// Adds the block, from the node `name` to the node `name.`.
    fn build(&self, graph: Untyped, name: &str) -> Untyped {
        let (reads, writes) = if let Self::Node(r, w) = self { (*r, *w) } else { (0, 0) };
        let [end, one, one_end, other, other_end] =
            [".", "0", "0.", "1", "1."].map(|s| format!("{name}{s}"));
        let graph = with_view!(reads, add_node(graph, name, writes, None)).node(&end, |()| ());
        let both = |parts: &[Block; 2], graph| {
            parts[1].build(parts[0].build(graph, &one), &other).edge(&other_end, &end)
        };
        let choose = |graph, from: &str, to: [&String; 2]| {
            add_choice::<()>(graph, from, to.map(String::clone).into(), Dice::default())
        };
        match self {
            Self::Node(..) => graph.edge(name, &end),
            Self::Sequence(parts) => both(parts, graph).edge(name, &one).edge(&one_end, &other),
            Self::Parallel(parts) => {
                both(parts, graph).edge(name, &one).edge(name, &other).edge(&one_end, &end)
            }
            Self::Choice(parts) => {
                choose(both(parts, graph), name, [&one, &other]).edge(&one_end, &end)
            }
            Self::Loop(body) => {
                choose(body.build(graph, &one).edge(name, &one), &one_end, [&one, &end])
            }
        }
    }
}

#[test]
fn a_graph_of_nested_blocks_is_refused_only_when_it_is_faulty() {
    let node =
        (prop_oneof![3 => Just(0), 1 => 1..4u8], 0..4u8).prop_map(|(r, w)| Block::Node(r, w));
    let block = node.prop_recursive(5, 16, 2, |inner| {
        let pair = || [inner.clone(), inner.clone()].prop_map(Box::new);
        prop_oneof![
            3 => pair().prop_map(Block::Sequence),
            2 => pair().prop_map(Block::Parallel),
            1 => pair().prop_map(Block::Choice),
            1 => inner.clone().prop_map(|body| Block::Loop(Box::new(body))),
        ]
    });
    let result = runner(2_000).run(&block, |block| {
        let graph = block.build(Untyped::new(), "n").edge(START, "n").edge("n.", END).compile();
        let is_sound = block.judge(0).is_some_and(|(written, _)| written & (1 << 3) != 0);
        prop_assert_eq!(graph.is_ok(), is_sound, "{:?}", graph);
        Ok(())
    });
    result.unwrap();
}
