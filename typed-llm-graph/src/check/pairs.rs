//! Follows two branches, to see whether both can be free to write one channel.

use std::collections::{BTreeSet, HashMap};

use fixedbitset::FixedBitSet;

use super::topology::Topology;
use crate::plan::PlanNode;

/// Once the channel is known to be at fault, this many more pairs for each node are examined, to
/// name the other writers involved.
const PATIENCE: usize = 16;

/// A graph of a usual size is always searched to the end.
const LEAST_PATIENCE: usize = 20_000;

pub(super) struct Pairs<'a> {
    nodes: &'a [PlanNode],
    topology: &'a Topology,
    in_rings: &'a FixedBitSet,
    writers: &'a FixedBitSet,
    /// The nodes that lead to a writer.
    relevant: &'a FixedBitSet,
    /// A sparse matrix of bits: the row, and the word in it.
    met: HashMap<(usize, usize), u64>,
    unexplored: Vec<(usize, usize)>,
    patience: usize,
    pub clashing: BTreeSet<usize>,
}

impl<'a> Pairs<'a> {
    pub fn new(
        nodes: &'a [PlanNode],
        topology: &'a Topology,
        in_rings: &'a FixedBitSet,
        writers: &'a FixedBitSet,
        relevant: &'a FixedBitSet,
    ) -> Self {
        Self {
            nodes,
            topology,
            in_rings,
            writers,
            relevant,
            met: HashMap::new(),
            unexplored: Vec::new(),
            patience: LEAST_PATIENCE + PATIENCE * nodes.len(),
            clashing: BTreeSet::new(),
        }
    }

    /// Explores what follows from two nodes being due together, and says whether to go on.
    pub fn explore(&mut self, one: usize, other: usize) -> bool {
        self.add(one, other);
        while self.patience > 0
            && let Some((one, other)) = self.unexplored.pop()
        {
            self.patience -= usize::from(!self.clashing.is_empty());
            if self.can_go_first(one, other) {
                self.advance(one, other);
            } else if self.can_go_first(other, one) {
                self.advance(other, one);
            } else {
                let both_write = self.writers.contains(one) && self.writers.contains(other);
                if both_write && !self.waits(one, other) && !self.waits(other, one) {
                    self.clashing.extend([one, other]);
                }
                self.advance(one, other);
                self.advance(other, one);
            }
        }
        self.patience > 0
    }

    /// A node that is no writer has to run before its branch can clash. If running it cannot hold up
    /// the other branch, no other order needs to be tried.
    fn can_go_first(&self, node: usize, other: usize) -> bool {
        !self.writers.contains(node)
            && !self.waits(node, other)
            && !self.in_rings.contains(node)
            && !self.topology.dominates(node, other)
    }

    fn waits(&self, node: usize, other: usize) -> bool {
        self.nodes[node].waits_for.contains(self.topology.rank[other])
    }

    fn add(&mut self, one: usize, other: usize) {
        if one == other || !self.relevant.contains(one) || !self.relevant.contains(other) {
            return;
        }
        let (rank, order) = (&self.topology.rank, &self.topology.order);
        let (row, column) = (rank[one].min(rank[other]), rank[one].max(rank[other]));
        let (word, bit) = (self.met.entry((row, column / 64)).or_default(), 1 << (column % 64));
        if *word & bit == 0 {
            *word |= bit;
            self.unexplored.push((order[row], order[column]));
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
