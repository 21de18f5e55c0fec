//! Proves that every read follows a write, whichever way the conditional edges go.
//!
//! What is written before a node is what was written when its dominator finished, plus what the
//! branches between the two must add. A branch adds its writes if it is the one that leads to the
//! node, or if the node waits for it.
//!
//! Working that out takes a pass over the branches. So it is done only for a join where something is
//! wanted that is neither written on every way in, nor missing on a way with nothing beside it.

use std::collections::{HashMap, VecDeque};

use fixedbitset::FixedBitSet;

use super::topology::Topology;
use crate::plan::{Access, ENTRY, EXIT, Plan, PlanNode};
use crate::problem::Problem;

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
        let mut known_writers = HashMap::new();
        let mut members = |set: Set| -> Vec<_> {
            let present = group.iter().enumerate().filter(|(bit, _)| set >> bit & 1 == 1);
            let describe = |(_, &channel): (usize, &usize)| {
                let writers =
                    known_writers.entry(channel).or_insert_with(|| writers(plan, channel));
                (plan.channels[channel].name, writers.clone())
            };
            present.map(describe).collect()
        };
        let writes: Vec<_> = plan.nodes.iter().map(|node| set(&node.writes)).collect();
        let routed = |node: &PlanNode| {
            let routers = node.edges.iter().filter_map(|edge| edge.router.as_ref());
            routers.fold(0, |all, router| all | set(&router.reads)) & !set(&node.writes)
        };
        let wanted = plan.nodes.iter().map(|node| set(&node.reads) | routed(node)).collect();
        let before = Flow::new(&plan.nodes, topology, &writes).written_before_each(wanted);

        for (position, node) in plan.nodes.iter().enumerate() {
            for (field, writers) in members(set(&node.reads) & !before[position]) {
                problems.push(match position {
                    EXIT => Problem::UnwrittenOutput { field, writers },
                    _ => Problem::UnwrittenRead { node: node.name.clone(), field, writers },
                });
            }
            for (field, writers) in members(routed(node) & !before[position]) {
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
    /// The nodes whose promises are being settled, and those of them that are to be looked at again.
    between: FixedBitSet,
    stale: FixedBitSet,
}

impl<'a> Flow<'a> {
    fn new(nodes: &'a [PlanNode], topology: &'a Topology, writes: &'a [Set]) -> Self {
        let promises = vec![Promise::ELSEWHERE; nodes.len()];
        let [between, stale] = [(); 2].map(|()| FixedBitSet::with_capacity(nodes.len()));
        Self { nodes, topology, writes, promises, between, stale }
    }

    /// It is exact for the channels that each node has in `wanted`. An unreachable node gets every
    /// channel, since its one problem is reported elsewhere.
    fn written_before_each(mut self, mut wanted: Vec<Set>) -> Vec<Set> {
        let Self { nodes, topology, writes, .. } = self;
        let dominated = || {
            let nodes = topology.order.iter().filter(|&&node| node != EXIT);
            nodes.filter_map(|&node| Some((node, topology.dominator[node]?)))
        };
        for (node, dominator) in dominated().rev() {
            wanted[dominator] |= wanted[node] & !writes[dominator];
        }
        let writable = writes.iter().fold(0, |all, writes| all | writes);
        let mut before = vec![Set::MAX; nodes.len()];
        // What no path without a fork leaves unwritten.
        let mut at_most = vec![writable; nodes.len()];
        (before[ENTRY], at_most[ENTRY]) = (0, 0);
        for (node, dominator) in dominated() {
            let (mut on_every_way, mut is_join) = (Set::MAX, false);
            for from in topology.entries(node) {
                let is_known = topology.rank[from] < topology.rank[node];
                on_every_way &= if is_known { before[from] | writes[from] } else { 0 };
                is_join |= from != dominator;
                if !nodes[from].forks() {
                    at_most[node] &= at_most[from] | writes[from];
                }
            }
            before[node] = before[dominator] | writes[dominator] | on_every_way;
            if is_join && wanted[node] & at_most[node] & !before[node] != 0 {
                let is_awaited =
                    |other: usize| nodes[node].waits_for.contains(topology.rank[other]);
                let added = self.settle(node, dominator, self.topology.entries(node), is_awaited);
                before[node] |= added.on_the_way & writable;
            }
        }
        if topology.dominator[EXIT].is_some() {
            // The output is read when nothing at all is left to run.
            let all = topology.order.iter().copied();
            before[EXIT] = self.settle(EXIT, ENTRY, all, |_| true).anyway & writable;
        }
        before
    }

    /// The promise of `source` to `target`: the greatest fixed point over the nodes from `source` to
    /// the `last` ones, because a loop that is waited for has to end first.
    fn settle(
        &mut self,
        target: usize,
        source: usize,
        last: impl Iterator<Item = usize>,
        is_awaited: impl Fn(usize) -> bool,
    ) -> Promise {
        let predecessors = &self.topology.predecessors;
        let (mut between, mut unexplored) = (Vec::new(), Vec::from_iter(last));
        while let Some(node) = unexplored.pop() {
            if node != source && node != target && !self.between.put(node) {
                between.push(node);
                unexplored.extend(&predecessors[node]);
                self.promises[node] = Promise::UNKNOWN;
                self.stale.insert(node);
            }
        }
        self.promises[target] = Promise::ARRIVED;
        between.sort_unstable_by_key(|&node| self.topology.rank[node]);
        let mut queue: VecDeque<_> = between.iter().rev().copied().collect();
        while let Some(node) = queue.pop_front() {
            self.stale.remove(node);
            let mut promise = self.promise_of(node);
            if !is_awaited(node) {
                promise.anyway = 0;
            }
            if std::mem::replace(&mut self.promises[node], promise) != promise {
                let affected = predecessors[node].iter().copied();
                queue.extend(
                    affected.filter(|&from| self.between.contains(from) && !self.stale.put(from)),
                );
            }
        }
        let promise = self.promise_of(source);
        for node in between.into_iter().chain([target]) {
            self.promises[node] = Promise::ELSEWHERE;
            self.between.remove(node);
        }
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
