//! A checked graph, ready to run.

use std::collections::VecDeque;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use futures_util::stream::{self, BoxStream};

use crate::error::{Error, ErrorKind};
use crate::json::{FromJson, JsonText};
use crate::node::{Body, Node};
use crate::plan::{EXIT, Plan};
use crate::run::{Report, Run};
use crate::snapshot::Snapshot;
use crate::state::{State, Writes};
use crate::{json, mermaid, nested};

/// A graph that passed its checks. It is cheap to clone, and can be a node of another graph.
///
/// It runs on any async runtime and spawns nothing, so dropping a run cancels it.
pub struct CompiledGraph<Input, Output = Input> {
    plan: Arc<Plan>,
    visible: Arc<FixedBitSet>,
    types: PhantomData<fn(Input) -> Output>,
}

/// An item of [`CompiledGraph::stream`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Event<Output> {
    /// A node finished.
    #[non_exhaustive]
    Node {
        /// Its name.
        name: String,
        /// The step, from 1. Nodes that ran in parallel share one.
        step: usize,
        /// What it wrote to output channels and revealed ones.
        writes: Snapshot,
    },
    /// The run is over. This is the last event.
    Done(Output),
}

impl<Input: State, Output: State> CompiledGraph<Input, Output> {
    pub(crate) fn new(plan: Plan) -> Self {
        let visible = plan.nodes[EXIT].reads.iter().map(|output| output.channel).collect();
        Self { plan: Arc::new(plan), visible: Arc::new(visible), types: PhantomData }
    }

    /// Runs the graph to its end. The future borrows nothing, so it can be spawned.
    ///
    /// # Errors
    ///
    /// A node failed, a router chose no target of its edge, or the step limit was reached.
    pub fn invoke(
        &self,
        input: Input,
    ) -> impl Future<Output = Result<Output, Error>> + Send + use<Input, Output> {
        let mut run = self.start(input);
        async move { run.finish().await.and_then(|()| run.output()).map_err(|kind| run.error(kind)) }
    }

    /// Runs the graph on input given as JSON text or as a `serde_json::Value`. A field with a
    /// default may be left out.
    ///
    /// # Errors
    ///
    /// As [`invoke`](Self::invoke). Before any node runs, extra, missing and invalid fields are
    /// refused, each with its path: see [`Error::issues`].
    pub async fn invoke_json(&self, json: impl JsonText) -> Result<Output, Error>
    where
        Input: FromJson,
    {
        let input = json::read(&json.text(), &self.plan.channels)
            .map_err(|issues| Error::new(ErrorKind::InvalidInput(issues), Snapshot::default()))?;
        self.invoke(input).await
    }

    /// Runs the graph, with an event for each node that finishes and then one for the output. An
    /// error is the last item.
    pub fn stream(&self, input: Input) -> BoxStream<'static, Result<Event<Output>, Error>> {
        let mut run = self.start(input);
        run.reports = Some(VecDeque::new());
        let unfinished = (run, self.plan.clone(), Ok(true));
        Box::pin(stream::try_unfold(Some(unfinished), |unfinished| async move {
            let Some((mut run, plan, mut more)) = unfinished else { return Ok(None) };
            loop {
                if let Some(report) = run.reports.as_mut().and_then(VecDeque::pop_front) {
                    return Ok(Some((Event::of(report, &plan), Some((run, plan, more)))));
                }
                if !more.map_err(|kind| run.error(kind))? {
                    let output = run.output().map_err(|kind| run.error(kind))?;
                    return Ok(Some((Event::Done(output), None)));
                }
                more = run.step().await;
            }
        }))
    }

    /// The same graph, whose streams and errors also show the channels of `View`.
    #[must_use]
    pub fn reveal<View: State>(&self) -> Self {
        let fields = View::fields();
        self.revealing(|name| fields.iter().any(|field| field.name == name))
    }

    /// The same graph, whose streams and errors show every channel, private ones too.
    #[must_use]
    pub fn reveal_all(&self) -> Self {
        self.revealing(|_| true)
    }

    /// A [Mermaid](https://mermaid.js.org) flowchart, with what each node reads and writes.
    pub fn mermaid(&self) -> String {
        mermaid::draw(&self.plan)
    }

    fn revealing(&self, is_wanted: impl Fn(&str) -> bool) -> Self {
        let channels = &self.plan.channels;
        let visible = (0..channels.len())
            .filter(|&channel| self.visible.contains(channel) || is_wanted(channels[channel].name));
        Self { visible: Arc::new(visible.collect()), ..self.clone() }
    }

    fn start(&self, input: Input) -> Run {
        Run::new(self.plan.clone(), self.visible.clone(), Writes::of(input))
    }
}

impl<Output> Event<Output> {
    fn of(report: Report, plan: &Plan) -> Self {
        let mut writes = Snapshot::default();
        for (channel, value) in &report.writes {
            writes.push(&plan.channels[*channel], value);
        }
        Self::Node { name: plan.nodes[report.node].name.clone(), step: report.step, writes }
    }
}

/// It reads its input's channels and writes its output's; the rest stay inside.
impl<Input, Output> Node<()> for CompiledGraph<Input, Output> {
    fn into_body(self) -> Body {
        nested::body(self.plan)
    }
}

impl<Input, Output> Clone for CompiledGraph<Input, Output> {
    fn clone(&self) -> Self {
        Self { plan: self.plan.clone(), visible: self.visible.clone(), types: PhantomData }
    }
}

impl<Input, Output> fmt::Debug for CompiledGraph<Input, Output> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nodes: Vec<_> = self.plan.nodes.iter().skip(2).map(|node| &node.name).collect();
        f.debug_struct("CompiledGraph").field("nodes", &nodes).finish_non_exhaustive()
    }
}
