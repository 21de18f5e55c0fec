//! Proves that every read follows a write, whichever way the conditional edges go.
//!
//! What is written before a node is what was written when its dominator finished, plus what the
//! branches between the two must add. A branch adds its writes if it is the one that leads to the
//! node, or if the node waits for it.

use super::{Problem, Topology};
use crate::plan::{Access, ENTRY, EXIT, Plan, PlanNode};

/// A set of up to 64 of the channels that have no default.
type Set = u64;

pub(super) fn check(plan: &Plan, topology: &Topology, problems: &mut Vec<Problem>) {
    let channels = 0..plan.channels.len();
    let needing_writes: Vec<_> = channels.filter(|&c| plan.channels[c].initial.is_none()).collect();
    for group in needing_writes.chunks(Set::BITS as usize) {
        let set = |accesses: &[Access]| -> Set {
            let certain = accesses.iter().filter(|access| !access.optional);
            let bits = certain.filter_map(|access| group.binary_search(&access.channel).ok());
            bits.fold(0, |set, bit| set | 1 << bit)
        };
        let members = |set: Set| {
            let present = group.iter().enumerate().filter(move |(bit, _)| set >> bit & 1 == 1);
            present.map(|(_, &channel)| (plan.channels[channel].name, writers(plan, channel)))
        };
        let writes: Vec<_> = plan.nodes.iter().map(|node| set(&node.writes)).collect();
        let before = Flow::new(&plan.nodes, topology, &writes).written_before_each();

        for (position, node) in plan.nodes.iter().enumerate() {
            for (field, writers) in members(set(&node.reads) & !before[position]) {
                problems.push(match position {
                    EXIT => Problem::UnwrittenOutput { field, writers },
                    _ => Problem::UnwrittenRead { node: node.name.clone(), field, writers },
                });
            }
            let routers = node.edges.iter().filter_map(|edge| edge.router.as_ref());
            let routed = routers.fold(0, |all, router| all | set(&router.reads));
            for (field, writers) in members(routed & !(before[position] | writes[position])) {
                problems.push(Problem::UnwrittenRoute { node: node.name.clone(), field, writers });
            }
        }
    }
}

fn writers(plan: &Plan, channel: usize) -> Vec<String> {
    let writes = |node: &&PlanNode| node.writes.iter().any(|access| access.channel == channel);
    plan.nodes.iter().filter(writes).map(|node| node.name.clone()).collect()
}

/// What is sure to be written before the target runs, once some node is due.
#[derive(Clone, Copy, PartialEq)]
struct Promise {
    /// Wherever that node's branch goes.
    anyway: Set,
    /// If its branch is the one that leads to the target.
    on_the_way: Set,
}

impl Promise {
    /// Of a node that the target does not wait for, and that does not lead to it.
    const ELSEWHERE: Self = Self { anyway: 0, on_the_way: Set::MAX };
    const ARRIVED: Self = Self { anyway: 0, on_the_way: 0 };
    const UNKNOWN: Self = Self { anyway: Set::MAX, on_the_way: Set::MAX };
}

struct Flow<'a> {
    nodes: &'a [PlanNode],
    topology: &'a Topology,
    writes: &'a [Set],
    promises: Vec<Promise>,
}

impl<'a> Flow<'a> {
    fn new(nodes: &'a [PlanNode], topology: &'a Topology, writes: &'a [Set]) -> Self {
        Self { nodes, topology, writes, promises: vec![Promise::ELSEWHERE; nodes.len()] }
    }

    /// An unreachable node gets every channel, since its one problem is reported elsewhere.
    fn written_before_each(mut self) -> Vec<Set> {
        let order = &self.topology.post_order;
        let writable = self.writes.iter().fold(0, |all, writes| all | writes);
        let mut before = vec![Set::MAX; self.nodes.len()];
        before[ENTRY] = 0;
        for &node in order.iter().rev() {
            let Some(dominator) = self.topology.dominator[node] else { continue };
            before[node] = before[dominator] | self.writes[dominator];
            if node == EXIT {
                // The output is read when nothing at all is left to run.
                before[node] = self.settle(EXIT, ENTRY, order, |_| true).anyway & writable;
            } else if before[node] != writable {
                let branches = self.topology.branches_into(node);
                let between: Vec<_> = match branches.is_clear() {
                    true => continue,
                    false => order.iter().copied().filter(|&n| branches.contains(n)).collect(),
                };
                let waits_for = &self.nodes[node].waits_for;
                let added = self.settle(node, dominator, &between, |n| waits_for.contains(n));
                before[node] |= added.on_the_way & writable;
            }
        }
        before
    }

    /// The promise of `source` to `target`: the greatest fixed point over the nodes `between`,
    /// because a loop that is waited for has to end first.
    fn settle(
        &mut self,
        target: usize,
        source: usize,
        between: &[usize],
        is_awaited: impl Fn(usize) -> bool,
    ) -> Promise {
        between.iter().for_each(|&node| self.promises[node] = Promise::UNKNOWN);
        self.promises[target] = Promise::ARRIVED;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &node in between.iter().filter(|&&node| node != target) {
                let mut promise = self.promise_of(node);
                if !is_awaited(node) {
                    promise.anyway = 0;
                }
                changed |= std::mem::replace(&mut self.promises[node], promise) != promise;
            }
        }
        let promise = self.promise_of(source);
        between.iter().chain([&target]).for_each(|&node| self.promises[node] = Promise::ELSEWHERE);
        promise
    }

    fn promise_of(&self, node: usize) -> Promise {
        let (mut anyway, mut on_the_way) = (self.writes[node], Set::MAX);
        for edge in &self.nodes[node].edges {
            let mut whichever = Set::MAX;
            for &to in &edge.to {
                whichever &= self.promises[to].anyway;
                on_the_way &= self.promises[to].on_the_way;
            }
            anyway |= whichever;
        }
        Promise { anyway, on_the_way: anyway | on_the_way }
    }
}
