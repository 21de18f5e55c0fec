//! Which nodes lead to which.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::search::Search;
use crate::plan::{ENTRY, EXIT, PlanNode};
use crate::problem::Problem;

pub(super) struct Topology {
    /// The reachable nodes, each before its successors except where a cycle closes.
    pub order: Vec<usize>,
    /// Each reachable node's position in `order`.
    pub rank: Vec<usize>,
    /// For each reachable node but `START`, the last node that every path to it passes.
    pub dominator: Vec<Option<usize>>,
    /// Only the reachable ones.
    pub predecessors: Vec<Vec<usize>>,
    /// A node's span holds those of the nodes that it dominates.
    spans: Vec<Range<usize>>,
}

impl Topology {
    pub fn new(nodes: &[PlanNode]) -> Self {
        let search = search(nodes);
        let order: Vec<_> = search.post_order.iter().rev().copied().collect();
        let mut rank = vec![usize::MAX; nodes.len()];
        let mut predecessors = vec![Vec::new(); nodes.len()];
        for (index, &from) in order.iter().enumerate() {
            rank[from] = index;
            nodes[from].successors().for_each(|to| predecessors[to].push(from));
        }
        let dominator = search.dominators(&predecessors);
        Self { spans: spans(&order, &dominator), order, rank, dominator, predecessors }
    }

    pub fn check_paths(&self, nodes: &[PlanNode], problems: &mut Vec<Problem>) {
        let finishing = self.leading_to(&[EXIT]);
        for (position, node) in nodes.iter().enumerate().filter(|&(position, _)| position != EXIT) {
            if position != ENTRY && self.dominator[position].is_none() {
                problems.push(Problem::Unreachable { node: node.name.clone() });
            } else if !finishing.contains(position) {
                problems.push(Problem::NoWayToEnd { node: node.name.clone() });
            }
        }
    }

    /// `targets`, and the nodes with a path to one of them.
    pub fn leading_to(&self, targets: &[usize]) -> FixedBitSet {
        let mut found = FixedBitSet::with_capacity(self.predecessors.len());
        let mut unexplored = targets.to_vec();
        while let Some(node) = unexplored.pop() {
            if !found.put(node) {
                unexplored.extend(&self.predecessors[node]);
            }
        }
        found
    }

    /// Whether every path to `other` passes `node`.
    pub fn dominates(&self, node: usize, other: usize) -> bool {
        self.spans[node].contains(&self.spans[other].start)
    }

    /// The node's predecessors, less those that close a loop which starts at it.
    pub fn entries(&self, node: usize) -> impl Iterator<Item = usize> {
        self.predecessors[node].iter().copied().filter(move |&from| !self.dominates(node, from))
    }
}

/// Takes short ways first, so that the side exits of a long branch are not ranked among its nodes.
fn search(nodes: &[PlanNode]) -> Search {
    let mut successors: Vec<Vec<_>> =
        nodes.iter().map(|node| node.successors().collect()).collect();
    let mut height = vec![0; nodes.len()];
    for node in Search::new(&successors).post_order {
        successors[node].sort_by_key(|&next| height[next]);
        height[node] = successors[node].last().map_or(0, |&next| height[next] + 1);
    }
    Search::new(&successors)
}

fn spans(order: &[usize], dominator: &[Option<usize>]) -> Vec<Range<usize>> {
    let mut sizes = vec![1; dominator.len()];
    for &node in order.iter().rev() {
        if let Some(above) = dominator[node] {
            sizes[above] += sizes[node];
        }
    }
    // Each span starts as its own node's place, and grows to take in its children's.
    let mut spans = vec![0..1; dominator.len()];
    for &node in order {
        if let Some(above) = dominator[node] {
            let start = spans[above].end;
            spans[above].end += sizes[node];
            spans[node] = start..start + 1;
        }
    }
    spans
}
