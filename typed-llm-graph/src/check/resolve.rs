//! Replaces the names of nodes and fields by positions, leaving out what names nothing.

use std::collections::HashMap;

use super::channels::{Channels, User};
use crate::plan::{Draft, DraftEdge, ENTRY, EXIT, Edge, Plan, PlanNode, Router};
use crate::problem::Problem;
use crate::{END, START};

pub(super) fn resolve(draft: Draft, problems: &mut Vec<Problem>) -> Plan {
    let mut channels = Channels::default();
    channels.add(draft.overall, User::Graph, problems);
    let writes = channels.add(draft.input, User::Graph, problems);
    let reads = channels.add(draft.output, User::Graph, problems);
    let mut nodes = vec![
        PlanNode { name: START.into(), writes, ..PlanNode::default() },
        PlanNode { name: END.into(), reads, ..PlanNode::default() },
    ];
    let mut positions = HashMap::from([(START.to_owned(), ENTRY), (END.to_owned(), EXIT)]);
    nodes.reserve_exact(draft.nodes.len());
    positions.reserve(draft.nodes.len());

    for (name, body) in draft.nodes {
        let reads = channels.add(body.reads, User::Node(&name), problems);
        let writes = channels.add(body.writes, User::Node(&name), problems);
        if positions.contains_key(&name) {
            problems.push(Problem::DuplicateNode { node: name });
            continue;
        }
        positions.insert(name.clone(), nodes.len());
        let (fans_out, action) = (body.fans_out, Some(body.action));
        nodes.push(PlanNode { name, reads, writes, fans_out, action, ..PlanNode::default() });
    }

    for edge in draft.edges {
        let ends = ends(&edge, &positions, problems);
        let from = User::Node(&edge.from);
        let router = edge.router.map(|(reads, route)| (channels.add(reads, from, problems), route));
        if let Some((from, to)) = ends {
            let router = router.map(|(reads, route)| {
                let mut by_name = to.clone();
                by_name.sort_by_key(|&target| &nodes[target].name);
                Router { reads, route, by_name }
            });
            nodes[from].edges.push(Edge { to, router });
        }
    }
    Plan { channels: channels.merged, nodes, limits: draft.limits }
}

/// The edge's source and those of its targets that are sound, if there are any.
fn ends(
    edge: &DraftEdge,
    positions: &HashMap<String, usize>,
    problems: &mut Vec<Problem>,
) -> Option<(usize, Vec<usize>)> {
    if edge.to.is_empty() {
        problems.push(Problem::NoTargets { node: edge.from.clone() });
    }
    if edge.from == END || edge.to.iter().any(|to| to == START) {
        problems.push(Problem::BackwardEdge { from: edge.from.clone(), to: edge.to.clone() });
    }
    let mut find = |node: &String| {
        let position = positions.get(node).copied();
        if position.is_none() {
            let (node, from, to) = (node.clone(), edge.from.clone(), edge.to.clone());
            problems.push(Problem::UnknownNode { node, from, to });
        }
        position
    };
    let from = find(&edge.from).filter(|&from| from != EXIT);
    let to: Vec<_> = edge.to.iter().filter_map(find).filter(|&to| to != ENTRY).collect();
    (!to.is_empty()).then_some((from?, to))
}
