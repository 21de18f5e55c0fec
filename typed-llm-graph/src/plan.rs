//! A graph as the user wrote it, and as it runs, with names turned into positions.

use crate::node::{Action, Body, Route};
use crate::ranks::Ranks;
use crate::state::Field;

pub(crate) struct Draft {
    pub overall: Vec<Field>,
    pub input: Vec<Field>,
    pub output: Vec<Field>,
    pub nodes: Vec<(String, Body)>,
    pub edges: Vec<DraftEdge>,
    pub limits: Limits,
}

pub(crate) struct DraftEdge {
    pub from: String,
    pub to: Vec<String>,
    pub router: Option<(Vec<Field>, Route)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub steps: usize,
    pub fan_out: usize,
}

/// The position of `START`, which writes the input.
pub(crate) const ENTRY: usize = 0;
/// The position of `END`, which reads the output.
pub(crate) const EXIT: usize = 1;

pub(crate) struct Plan {
    /// Each holds all that the views declare about it.
    pub channels: Vec<Field>,
    pub nodes: Vec<PlanNode>,
    pub limits: Limits,
}

#[derive(Default)]
pub(crate) struct PlanNode {
    pub name: String,
    pub reads: Vec<Access>,
    pub writes: Vec<Access>,
    pub fans_out: bool,
    /// `None` for `START` and `END`.
    pub action: Option<Box<dyn Action>>,
    pub edges: Vec<Edge>,
    /// Its place in an order that follows the edges, except where a cycle closes.
    pub rank: usize,
    /// The node does not run while one of these is due to run.
    pub waits_for: Ranks,
}

impl PlanNode {
    /// Whether it starts parallel branches.
    pub fn forks(&self) -> bool {
        self.edges.len() > 1
    }

    pub fn successors(&self) -> impl Iterator<Item = usize> {
        self.edges.iter().flat_map(|edge| edge.to.iter().copied())
    }
}

/// A field of a view, tied to its channel.
#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub channel: usize,
    pub optional: bool,
}

/// Exactly one of the targets follows; a plain edge has only one.
pub(crate) struct Edge {
    pub to: Vec<usize>,
    pub router: Option<Router>,
}

pub(crate) struct Router {
    pub reads: Vec<Access>,
    pub route: Route,
    /// The edge's targets, sorted by name.
    pub by_name: Vec<usize>,
}
