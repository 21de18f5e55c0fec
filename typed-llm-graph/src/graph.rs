//! The builder.

use std::fmt;
use std::marker::PhantomData;

use crate::check;
use crate::compiled::CompiledGraph;
use crate::node::{Body, Node, Task};
use crate::plan::{Draft, DraftEdge, Limits};
use crate::problem::CompileError;
use crate::state::State;

/// A graph being put together. Nothing is checked until [`compile`](Self::compile).
///
/// Only the fields of `Input` come in, and only those of `Output` go out. `Overall` names the
/// channels that the nodes share, with their defaults and reducers. Any other channel is private to
/// the nodes that name it.
#[must_use]
pub struct Graph<Overall, Input = Overall, Output = Overall> {
    draft: Draft,
    types: PhantomData<fn(Overall, Input) -> Output>,
}

impl<Overall: State, Input: State, Output: State> Graph<Overall, Input, Output> {
    /// An empty graph.
    pub fn new() -> Self {
        let draft = Draft {
            overall: Overall::fields(),
            input: Input::fields(),
            output: Output::fields(),
            nodes: Vec::new(),
            edges: Vec::new(),
            limits: Limits { steps: 100, fan_out: 64 },
        };
        Self { draft, types: PhantomData }
    }

    /// Adds a function, a closure or a compiled graph. Its argument is what it may read, and what
    /// it returns is what it writes.
    pub fn node<Kind>(mut self, name: impl Into<String>, node: impl Node<Kind>) -> Self {
        self.draft.nodes.push((name.into(), node.into_body()));
        self
    }

    /// Adds a node that runs `worker` on each item that `split` returns, in parallel.
    ///
    /// Every channel that the worker writes needs a reducer. The writes are merged in the order of
    /// the items.
    pub fn fan_out<Reads, Items, Kind: 'static>(
        mut self,
        name: impl Into<String>,
        split: impl Fn(Reads) -> Items + Send + Sync + 'static,
        worker: impl Task<Items::Item, Kind>,
    ) -> Self
    where
        Reads: State,
        Items: IntoIterator<Item: Send + 'static>,
    {
        self.draft.nodes.push((name.into(), Body::fan_out(split, worker)));
        self
    }

    /// Runs `to` after `from`.
    ///
    /// Several edges out of a node start parallel branches. A node with several edges into it waits
    /// for every running branch that can still reach it, and then runs once.
    pub fn edge(mut self, from: impl Into<String>, to: impl Into<String>) -> Self {
        self.draft.edges.push(DraftEdge { from: from.into(), to: vec![to.into()], router: None });
        self
    }

    /// After `from`, runs the one of `targets` that `router` names.
    pub fn conditional_edge<Reads: State, Target: Into<String>>(
        mut self,
        from: impl Into<String>,
        router: impl Fn(Reads) -> Target + Send + Sync + 'static,
        targets: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        self.draft.edges.push(DraftEdge {
            from: from.into(),
            to: targets.into_iter().map(Into::into).collect(),
            router: Some((
                Reads::fields(),
                Box::new(move |reader| Some(router(Reads::read(reader)?).into())),
            )),
        });
        self
    }

    /// How many steps a run may take: 100 by default. Nodes that run in parallel share a step.
    pub fn max_steps(mut self, steps: usize) -> Self {
        self.draft.limits.steps = steps;
        self
    }

    /// How many items of a [`fan_out`](Self::fan_out) run at once: 64 by default, and at least 1.
    pub fn max_fan_out(mut self, items: usize) -> Self {
        self.draft.limits.fan_out = items.max(1);
        self
    }

    /// Checks the graph's shape and data flow.
    ///
    /// # Errors
    ///
    /// Every [`Problem`](crate::Problem) that was found.
    pub fn compile(self) -> Result<CompiledGraph<Input, Output>, CompileError> {
        check::compile(self.draft).map(CompiledGraph::new)
    }
}

impl<Overall: State, Input: State, Output: State> Default for Graph<Overall, Input, Output> {
    fn default() -> Self {
        Self::new()
    }
}

impl<Overall, Input, Output> fmt::Debug for Graph<Overall, Input, Output> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nodes: Vec<_> = self.draft.nodes.iter().map(|(name, _)| name).collect();
        f.debug_struct("Graph").field("nodes", &nodes).finish_non_exhaustive()
    }
}
