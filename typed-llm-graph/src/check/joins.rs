//! What each node waits for.
//!
//! A node waits for its incoming branches: the nodes on the ways to it from its dominator. So it does
//! not wait for a way round an outer loop, which passes that dominator.
//!
//! Only nodes with one dominator can be each other's branches, in a ring. Those do not wait for each
//! other, so some due node can always run.

use fixedbitset::FixedBitSet;

use super::forest::Forest;
use super::topology::Topology;
use crate::plan::{EXIT, PlanNode};
use crate::ranks::Ranks;

/// Gives the nodes that are in a ring.
pub(super) fn assign(nodes: &mut [PlanNode], topology: &Topology) -> FixedBitSet {
    let mut children = vec![Vec::new(); nodes.len()];
    for &node in &topology.order {
        nodes[node].rank = topology.rank[node];
        if let Some(dominator) = topology.dominator[node].filter(|_| node != EXIT) {
            children[dominator].push(node);
        }
    }
    let mut joins = Joins {
        topology,
        below: Forest::new(nodes.len(), Ranks::union),
        branches: vec![None; nodes.len()],
    };
    let mut in_rings = FixedBitSet::with_capacity(nodes.len());
    for &dominator in topology.order.iter().rev() {
        for &first in &children[dominator] {
            if joins.branches[first].is_some() {
                continue;
            }
            let (ring, incoming) = joins.ring(first, dominator);
            let own = ring[1..].iter().fold(Ranks::one(topology.rank[first]), |all, &node| {
                all.union(&Ranks::one(topology.rank[node]))
            });
            for &node in &ring {
                nodes[node].waits_for = incoming.without(&own);
                joins.branches[node] = Some(incoming.union(&own));
                in_rings.set(node, ring.len() > 1);
            }
        }
        for &child in &children[dominator] {
            joins.below.link(child, dominator, joins.branches[child].take().unwrap_or_default());
        }
    }
    in_rings
}

/// Works up the tree of dominators, so that a node's branches are a few unions of known sets.
struct Joins<'a> {
    topology: &'a Topology,
    /// The finished parts of the tree. A node's label is itself and its branches.
    below: Forest<Ranks>,
    /// The same for the children of the dominator in hand; empty while a child's ring is explored.
    branches: Vec<Option<Ranks>>,
}

impl Joins<'_> {
    /// The ring of `first`, and the branches into it. Rings come in order of rank, so any sibling
    /// that leads here and has not been met is in this one.
    fn ring(&mut self, first: usize, dominator: usize) -> (Vec<usize>, Ranks) {
        let (mut ring, mut incoming, mut explored) = (vec![first], Ranks::default(), 0);
        self.branches[first] = Some(Ranks::default());
        while let Some(&node) = ring.get(explored) {
            explored += 1;
            for &from in self.topology.predecessors[node].iter().filter(|&&from| from != dominator)
            {
                let mut sibling = from;
                if let Some((root, on_the_way)) = self.below.climb(from) {
                    (sibling, incoming) = (root, incoming.union(on_the_way));
                }
                match &mut self.branches[sibling] {
                    Some(branches) => incoming = incoming.union(branches),
                    unmet => {
                        *unmet = Some(Ranks::default());
                        ring.push(sibling);
                    }
                }
            }
        }
        (ring, incoming)
    }
}
