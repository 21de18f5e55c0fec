//! One run of a plan.
//!
//! A step runs the due nodes that wait for nothing, all on the state as it was before the step. It
//! then applies their writes in the order in which the nodes were added, and follows their edges.

use std::collections::VecDeque;
use std::sync::Arc;

use fixedbitset::FixedBitSet;

use crate::due::Due;
use crate::error::{Error, ErrorKind};
use crate::node::{Work, all_in_order};
use crate::plan::{Access, ENTRY, EXIT, Edge, Plan};
use crate::snapshot::Snapshot;
use crate::state::{Reader, State, Value, Writes};

pub(crate) struct Run {
    plan: Arc<Plan>,
    visible: Arc<FixedBitSet>,
    values: Vec<Option<Value>>,
    due: Due,
    steps: usize,
    /// Kept only when someone reads them.
    pub reports: Option<VecDeque<Report>>,
}

/// What one node wrote in one step.
pub(crate) struct Report {
    pub node: usize,
    pub step: usize,
    pub writes: Vec<(usize, Value)>,
}

impl Run {
    /// Reports, when they are kept, and errors hold only the `visible` channels.
    pub fn new(plan: Arc<Plan>, visible: Arc<FixedBitSet>, input: Writes) -> Self {
        let mut values = vec![None; plan.channels.len()];
        for (field, value) in input.0 {
            values[plan.nodes[ENTRY].writes[field].channel] = Some(value);
        }
        for (value, channel) in values.iter_mut().zip(&plan.channels) {
            if let (None, Some(initial)) = (&value, &channel.initial) {
                *value = Some((initial.make)());
            }
        }
        let mut due = Due::default();
        due.insert(ENTRY, &plan.nodes);
        Self { plan, visible, values, due, steps: 0, reports: None }
    }

    /// Takes a step, and says whether there was one to take.
    pub async fn step(&mut self) -> Result<bool, ErrorKind> {
        let plan = self.plan.clone();
        let ready = self.due.take_free(&plan.nodes);
        match ready[..] {
            [] => return Ok(false),
            [ENTRY] => {}
            _ => self.run_nodes(&plan, &ready).await?,
        }
        for &node in &ready {
            for edge in &plan.nodes[node].edges {
                let next = self.follow(node, edge)?;
                if next != EXIT {
                    self.due.insert(next, &plan.nodes);
                }
            }
        }
        Ok(true)
    }

    pub async fn finish(&mut self) -> Result<(), ErrorKind> {
        while self.step().await? {}
        Ok(())
    }

    async fn run_nodes(&mut self, plan: &Plan, ready: &[usize]) -> Result<(), ErrorKind> {
        if self.steps == plan.limits.steps {
            return Err(ErrorKind::StepLimit { limit: self.steps, next: self.names(ready) });
        }
        self.steps += 1;
        let failed =
            |node: usize, cause| ErrorKind::Node { node: plan.nodes[node].name.clone(), cause };
        if let [node] = *ready {
            let writes = self.start(plan, node)?.await.map_err(|cause| failed(node, cause))?;
            return self.apply(plan, node, writes);
        }
        let works: Vec<_> =
            ready.iter().map(|&node| self.start(plan, node)).collect::<Result<_, _>>()?;
        let all = all_in_order(works.into_iter(), ready.len()).await;
        let all = all.map_err(|(index, cause)| failed(ready[index], cause))?;
        ready.iter().zip(all).try_for_each(|(&node, writes)| self.apply(plan, node, writes))
    }

    fn start<'a>(&self, plan: &'a Plan, node: usize) -> Result<Work<'a>, ErrorKind> {
        let action = plan.nodes[node].action.as_ref();
        self.read(node, &plan.nodes[node].reads, |reader| {
            action?.start(reader, plan.limits.fan_out)
        })
    }

    fn apply(&mut self, plan: &Plan, node: usize, writes: Writes) -> Result<(), ErrorKind> {
        let mut reported = Vec::new();
        for (field, write) in writes.0 {
            let channel = plan.nodes[node].writes[field].channel;
            if self.reports.is_some() && self.visible.contains(channel) {
                reported.push((channel, write.clone()));
            }
            let merged = match (self.values[channel].take(), &plan.channels[channel].reducer) {
                (Some(current), Some(reducer)) => (reducer.merge)(current, write),
                _ => Some(write),
            };
            self.values[channel] = Some(merged.ok_or_else(|| self.channel_fault(node))?);
        }
        if let Some(reports) = &mut self.reports {
            reports.push_back(Report { node, step: self.steps, writes: reported });
        }
        Ok(())
    }

    fn follow(&self, node: usize, edge: &Edge) -> Result<usize, ErrorKind> {
        let Some(router) = &edge.router else { return Ok(edge.to[0]) };
        let chosen = self.read(node, &router.reads, &router.route)?;
        let found = router.by_name.binary_search_by_key(&&chosen, |&to| &self.plan.nodes[to].name);
        found.map(|index| router.by_name[index]).map_err(|_| ErrorKind::UnknownTarget {
            node: self.plan.nodes[node].name.clone(),
            chosen,
            targets: self.names(&edge.to),
        })
    }

    fn read<T>(
        &self,
        node: usize,
        fields: &[Access],
        read: impl FnOnce(&mut Reader<'_>) -> Option<T>,
    ) -> Result<T, ErrorKind> {
        let mut values = fields.iter().map(|field| self.values[field.channel].clone());
        read(&mut Reader(&mut values)).ok_or_else(|| self.channel_fault(node))
    }

    /// Moves a channel's value out of a finished run.
    pub fn take(&mut self, channel: usize) -> Option<Value> {
        self.values[channel].take()
    }

    pub fn output<O: State>(&mut self) -> Result<O, ErrorKind> {
        let plan = self.plan.clone();
        let mut values = plan.nodes[EXIT].reads.iter().map(|field| self.take(field.channel));
        O::read(&mut Reader(&mut values)).ok_or_else(|| self.channel_fault(EXIT))
    }

    pub fn error(&self, kind: ErrorKind) -> Error {
        let mut state = Snapshot::default();
        for channel in self.visible.ones() {
            if let Some(value) = &self.values[channel] {
                state.push(&self.plan.channels[channel], value);
            }
        }
        Error::new(kind, state)
    }

    fn channel_fault(&self, node: usize) -> ErrorKind {
        ErrorKind::Channel { node: self.plan.nodes[node].name.clone() }
    }

    fn names(&self, nodes: &[usize]) -> Vec<String> {
        nodes.iter().map(|&node| self.plan.nodes[node].name.clone()).collect()
    }
}
