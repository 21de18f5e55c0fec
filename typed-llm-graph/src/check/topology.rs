//! Which nodes lead to which, and so what each join waits for.

use fixedbitset::FixedBitSet;
use petgraph::algo::dominators;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, Walker};

use super::Problem;
use crate::plan::{ENTRY, EXIT, PlanNode};

pub(super) struct Topology {
    /// The reachable nodes, each after its successors except where a cycle closes.
    pub post_order: Vec<usize>,
    /// For each reachable node but `START`, the last node that every path to it passes.
    pub dominator: Vec<Option<usize>>,
    /// Only the reachable ones.
    predecessors: Vec<Vec<usize>>,
}

impl Topology {
    pub fn new(nodes: &[PlanNode]) -> Self {
        let mut graph = DiGraph::<(), (), usize>::with_capacity(nodes.len(), nodes.len());
        let indices: Vec<_> = nodes.iter().map(|_| graph.add_node(())).collect();
        for (node, &from) in nodes.iter().zip(&indices) {
            graph.extend_with_edges(node.successors().map(|to| (from, indices[to])));
        }
        let root = indices[ENTRY];
        let post_order: Vec<_> =
            DfsPostOrder::new(&graph, root).iter(&graph).map(NodeIndex::index).collect();
        let tree = dominators::simple_fast(&graph, root);
        let dominator =
            indices.iter().map(|&node| tree.immediate_dominator(node).map(NodeIndex::index));

        let mut predecessors = vec![Vec::new(); nodes.len()];
        for &from in &post_order {
            nodes[from].successors().for_each(|to| predecessors[to].push(from));
        }
        Self { post_order, dominator: dominator.collect(), predecessors }
    }

    pub fn check_paths(&self, nodes: &[PlanNode], problems: &mut Vec<Problem>) {
        let finishing = self.leading_to([EXIT], None);
        for (position, node) in nodes.iter().enumerate().filter(|&(position, _)| position != EXIT) {
            if position != ENTRY && self.dominator[position].is_none() {
                problems.push(Problem::Unreachable { node: node.name.clone() });
            } else if !finishing.contains(position) {
                problems.push(Problem::NoWayToEnd { node: node.name.clone() });
            }
        }
    }

    /// The nodes with a path to one of `targets` that does not pass `barrier`.
    pub fn leading_to(
        &self,
        targets: impl IntoIterator<Item = usize>,
        barrier: Option<usize>,
    ) -> FixedBitSet {
        let mut found = FixedBitSet::new();
        let mut unexplored: Vec<_> = targets.into_iter().collect();
        while let Some(node) = unexplored.pop() {
            for &before in &self.predecessors[node] {
                if Some(before) != barrier && !found.contains(before) {
                    found.grow(self.predecessors.len());
                    found.insert(before);
                    unexplored.push(before);
                }
            }
        }
        found
    }

    /// The nodes on the ways from the node's dominator to the node: its incoming branches.
    pub fn branches_into(&self, node: usize) -> FixedBitSet {
        let mut branches = self.leading_to([node], self.dominator[node]);
        if branches.contains(node) {
            branches.remove(node);
        }
        branches
    }

    /// A node waits for its incoming branches, but not for a way round an outer loop, which passes
    /// its dominator.
    ///
    /// Only nodes with one dominator can wait for each other in a ring, and among those the
    /// relation is transitive. So when mutual waits are dropped, some due node can always run.
    pub fn assign_joins(&self, nodes: &mut [PlanNode]) {
        let branches: Vec<_> = (0..nodes.len()).map(|node| self.branches_into(node)).collect();
        for (position, node) in nodes.iter_mut().enumerate() {
            node.waits_for = branches[position].clone();
            for other in branches[position].ones().filter(|&o| branches[o].contains(position)) {
                node.waits_for.remove(other);
            }
        }
    }
}
