//! The nodes that are due to run, and which of them have to wait.

use std::collections::BTreeMap;

use crate::plan::PlanNode;

#[derive(Default)]
pub(crate) struct Due {
    by_rank: BTreeMap<usize, usize>,
    /// Those that are not known to wait.
    fresh: Vec<usize>,
    /// The others, under a node that they wait for. They are looked at again once it has run.
    waiting: BTreeMap<usize, Vec<usize>>,
}

impl Due {
    pub fn insert(&mut self, node: usize, nodes: &[PlanNode]) {
        if self.by_rank.insert(nodes[node].rank, node).is_none() {
            self.fresh.push(node);
        }
    }

    /// Removes the nodes that wait for nothing, and gives them in the order in which they were added.
    pub fn take_free(&mut self, nodes: &[PlanNode]) -> Vec<usize> {
        let mut free = std::mem::take(&mut self.fresh);
        free.retain(|&node| match nodes[node].waits_for.last_in(&self.by_rank) {
            Some(awaited) => {
                self.waiting.entry(awaited).or_default().push(node);
                false
            }
            None => true,
        });
        free.sort_unstable();
        for node in &free {
            self.by_rank.remove(&nodes[*node].rank);
            self.fresh.extend(self.waiting.remove(node).unwrap_or_default());
        }
        free
    }
}
