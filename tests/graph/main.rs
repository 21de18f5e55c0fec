//! The state graph, through its public interface.

mod branches;
mod checks;
mod drawing;
mod extraction;
mod failures;
mod json;
mod nesting;
mod properties;
mod schemas;
mod size;

use futures_util::TryStreamExt;
use typed_llm_graph::{CompiledGraph, Event, Graph, State};

/// Adds many plain edges, given as paths.
trait Paths: Sized {
    fn path(self, nodes: &[&str]) -> Self;
}

impl<S: State, I: State, O: State> Paths for Graph<S, I, O> {
    fn path(self, nodes: &[&str]) -> Self {
        nodes.windows(2).fold(self, |graph, pair| graph.edge(pair[0], pair[1]))
    }
}

#[derive(Debug, Default, Clone, PartialEq, State)]
struct Log {
    #[state(append)]
    log: Vec<String>,
}

/// A node that adds its name to the log.
fn note(name: &'static str) -> impl Fn(()) -> Log + Send + Sync + 'static {
    move |()| Log { log: vec![name.into()] }
}

fn noting(names: &[&'static str]) -> Graph<Log, ()> {
    names.iter().fold(Graph::new(), |graph, name| graph.node(*name, note(name)))
}

async fn events<I: State, O: State>(graph: &CompiledGraph<I, O>, input: I) -> Vec<Event<O>> {
    graph.stream(input).try_collect().await.unwrap()
}
