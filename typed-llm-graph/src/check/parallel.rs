//! Finds channels without a reducer that parallel branches write.
//!
//! Two nodes are parallel if both can be free to run at once, with the branches advancing at any
//! relative speed. So the verdict does not change when a branch gains a node.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;

use super::{Problem, Topology};
use crate::plan::{Plan, PlanNode};

pub(super) fn check(plan: &Plan, topology: &Topology, problems: &mut Vec<Problem>) {
    let mut writers = BTreeMap::<usize, Vec<usize>>::new();
    for (position, node) in plan.nodes.iter().enumerate().filter(|(_, n)| n.action.is_some()) {
        for write in node.writes.iter().filter(|w| plan.channels[w.channel].reducer.is_none()) {
            writers.entry(write.channel).or_default().push(position);
        }
    }
    let shared = || writers.values().filter(|nodes| nodes.len() > 1).flatten().copied();
    let mut relevant = topology.leading_to(shared(), None);
    relevant.extend(shared());
    let pairs = Pairs::explore(&plan.nodes, &topology.post_order, relevant);

    for (channel, writers) in writers {
        let all: FixedBitSet = writers.iter().copied().collect();
        let mut clashing: BTreeSet<_> =
            writers.iter().copied().filter(|&node| plan.nodes[node].fans_out).collect();
        for &node in &writers {
            let mut beside = pairs.due_together[node].intersection(&all);
            if beside.any(|other| !pairs.waits(node, other) && !pairs.waits(other, node)) {
                clashing.insert(node);
            }
        }
        if !clashing.is_empty() {
            let nodes = clashing.iter().map(|&node| plan.nodes[node].name.clone()).collect();
            problems.push(Problem::ParallelWrites { field: plan.channels[channel].name, nodes });
        }
    }
}

struct Pairs<'a> {
    nodes: &'a [PlanNode],
    /// The nodes that lead to a write that could clash.
    relevant: FixedBitSet,
    due_together: Vec<FixedBitSet>,
    unexplored: Vec<(usize, usize)>,
}

impl<'a> Pairs<'a> {
    fn explore(nodes: &'a [PlanNode], reachable: &[usize], relevant: FixedBitSet) -> Self {
        let due_together = vec![FixedBitSet::new(); nodes.len()];
        let mut pairs = Self { nodes, relevant, due_together, unexplored: Vec::new() };
        for &fork in reachable {
            let mut earlier = Vec::new();
            for edge in &nodes[fork].edges {
                let targets: Vec<_> =
                    edge.to.iter().copied().filter(|&to| pairs.relevant.contains(to)).collect();
                for &one in &targets {
                    earlier.iter().for_each(|&other| pairs.add(one, other));
                }
                earlier.extend(targets);
                while let Some((one, other)) = pairs.unexplored.pop() {
                    pairs.advance(one, other);
                    pairs.advance(other, one);
                }
            }
        }
        pairs
    }

    fn waits(&self, node: usize, other: usize) -> bool {
        self.nodes[node].waits_for.contains(other)
    }

    fn add(&mut self, one: usize, other: usize) {
        let matters = one != other && self.relevant.contains(one) && self.relevant.contains(other);
        if matters && !self.due_together[one].contains(other) {
            for (row, column) in [(one, other), (other, one)] {
                self.due_together[row].grow(self.nodes.len());
                self.due_together[row].insert(column);
            }
            self.unexplored.push((one, other));
        }
    }

    fn advance(&mut self, moving: usize, other: usize) {
        if self.waits(moving, other) {
            return;
        }
        let nodes = self.nodes;
        for next in nodes[moving].successors() {
            self.add(next, other);
            // Both may run in one step, though `other` could not follow in a step of its own.
            if (next == other || self.waits(other, next)) && !self.waits(other, moving) {
                nodes[other].successors().for_each(|beside| self.add(next, beside));
            }
        }
    }
}
