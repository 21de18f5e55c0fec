//! Finds channels without a reducer that parallel branches write.
//!
//! Two nodes are parallel if both can be free to run at once, with the branches advancing at any
//! relative speed. So the verdict does not change when a branch gains a node.
//!
//! The search is over pairs of nodes that are due together. All else here keeps it from the pairs
//! that cannot matter, of which there can be the square of the graph's size.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;

use super::pairs::Pairs;
use super::topology::Topology;
use crate::plan::{Edge, Plan, PlanNode};
use crate::problem::Problem;

pub(super) fn check(
    plan: &Plan,
    topology: &Topology,
    in_rings: &FixedBitSet,
    problems: &mut Vec<Problem>,
) {
    let mut writers = BTreeMap::<usize, Vec<usize>>::new();
    for (position, node) in plan.nodes.iter().enumerate().filter(|(_, n)| n.action.is_some()) {
        for write in node.writes.iter().filter(|w| plan.channels[w.channel].reducer.is_none()) {
            writers.entry(write.channel).or_default().push(position);
        }
    }
    let forks = Forks::new(&plan.nodes, topology, in_rings);
    for (channel, writers) in writers {
        let mut clashing = forks.clashing(&writers);
        clashing.extend(writers.iter().filter(|&&node| plan.nodes[node].fans_out));
        if !clashing.is_empty() {
            let nodes = clashing.iter().map(|&node| plan.nodes[node].name.clone()).collect();
            problems.push(Problem::ParallelWrites { field: plan.channels[channel].name, nodes });
        }
    }
}

struct Forks<'a> {
    nodes: &'a [PlanNode],
    topology: &'a Topology,
    in_rings: &'a FixedBitSet,
    /// The nodes that have several edges, by rank.
    forks: BTreeMap<usize, usize>,
    /// Where one branch can come round behind another: rings, and the starts of loops with a fork.
    turns: FixedBitSet,
}

impl<'a> Forks<'a> {
    fn new(nodes: &'a [PlanNode], topology: &'a Topology, in_rings: &'a FixedBitSet) -> Self {
        let ranked = topology.order.iter().copied().enumerate();
        let forks: BTreeMap<_, _> = ranked.filter(|&(_, node)| nodes[node].forks()).collect();
        let mut turns = in_rings.clone();
        turns.extend(topology.order.iter().copied().filter(|&node| {
            topology.entries(node).count() < topology.predecessors[node].len()
                && (nodes[node].forks() || nodes[node].waits_for.last_in(&forks).is_some())
        }));
        Self { nodes, topology, in_rings, forks, turns }
    }

    /// The writers of one channel that are parallel to another.
    fn clashing(&self, writers: &[usize]) -> BTreeSet<usize> {
        if writers.len() < 2 || self.forks.is_empty() {
            return BTreeSet::new();
        }
        let relevant = self.topology.leading_to(writers);
        let writers: FixedBitSet = writers.iter().copied().collect();
        if self.turns.is_disjoint(&relevant) && self.are_in_line(&writers) {
            return BTreeSet::new();
        }
        let outlets = self.outlets(&writers, &relevant);
        let mut pairs = Pairs::new(self.nodes, self.topology, self.in_rings, &writers, &relevant);
        for &fork in self.forks.values() {
            let groups = self.groups(&self.nodes[fork].edges, &outlets);
            // Neighbours come first, so that each branch is met before a hopeless search is given up.
            for gap in 1..groups.len() {
                for (ones, others) in groups.iter().zip(&groups[gap..]) {
                    for &one in ones {
                        if !others.iter().all(|&other| pairs.explore(one, other)) {
                            return pairs.clashing;
                        }
                    }
                }
            }
        }
        pairs.clashing
    }

    /// Whether each writer leads to the next. Short of a turn, a branch never overtakes one that
    /// leads to it.
    fn are_in_line(&self, writers: &FixedBitSet) -> bool {
        // For each node, the place in the line of the last writer that leads to it.
        let (mut behind, mut count) = (vec![0; self.nodes.len()], 0);
        self.topology.order.iter().all(|&node| {
            let last = self.topology.entries(node).map(|from| behind[from]).max().unwrap_or(0);
            count += usize::from(writers.contains(node));
            behind[node] = last + usize::from(writers.contains(node));
            !writers.contains(node) || behind[node] == count
        })
    }

    /// For each node that leads to a writer, a far node that it must pass before any writer or turn.
    fn outlets(&self, writers: &FixedBitSet, relevant: &FixedBitSet) -> Vec<Option<usize>> {
        let mut outlets = vec![None; self.nodes.len()];
        for stop in writers.ones().chain(self.turns.intersection(relevant)) {
            outlets[stop] = Some(stop);
        }
        for &node in self.topology.order.iter().rev() {
            if outlets[node].is_none() && relevant.contains(node) {
                let ahead = self.nodes[node].successors().filter_map(|next| outlets[next]);
                outlets[node] = Some(common(ahead).unwrap_or(node));
            }
        }
        outlets
    }

    /// The targets of a fork that lead to a writer. Those in one group cannot clash: one edge chooses
    /// between them, or they have one outlet and so are joined on the way to it.
    fn groups(&self, edges: &[Edge], outlets: &[Option<usize>]) -> Vec<Vec<usize>> {
        let (mut alone, mut by_outlet) = (Vec::new(), BTreeMap::<usize, Vec<usize>>::new());
        for edge in edges {
            let targets = edge.to.iter().copied().filter(|&to| outlets[to].is_some());
            match common(edge.to.iter().filter_map(|&to| outlets[to])) {
                Some(outlet) if !self.in_rings.contains(outlet) => {
                    by_outlet.entry(outlet).or_default().extend(targets);
                }
                _ => alone.push(targets.collect()),
            }
        }
        by_outlet.into_values().chain(alone).filter(|group| !group.is_empty()).collect()
    }
}

fn common(mut nodes: impl Iterator<Item = usize>) -> Option<usize> {
    nodes.next().filter(|&first| nodes.all(|node| node == first))
}
