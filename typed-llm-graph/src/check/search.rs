//! A depth-first search from `START`, and the dominators that follow from it.

use super::forest::Forest;
use crate::plan::ENTRY;

pub(super) struct Search {
    /// The reachable nodes, each with the one from which it was found.
    pre_order: Vec<(usize, usize)>,
    pub post_order: Vec<usize>,
}

impl Search {
    pub fn new(successors: &[Vec<usize>]) -> Self {
        let mut search = Self { pre_order: vec![(ENTRY, ENTRY)], post_order: Vec::new() };
        let mut found = vec![false; successors.len()];
        let mut way = vec![(ENTRY, successors[ENTRY].iter())];
        while let Some((node, unexplored)) = way.last_mut() {
            if let Some(&next) = unexplored.find(|&&next| !found[next]) {
                found[next] = true;
                search.pre_order.push((next, *node));
                way.push((next, successors[next].iter()));
            } else {
                search.post_order.push(*node);
                way.pop();
            }
        }
        search
    }

    /// By Lengauer and Tarjan's method; the usual iterative one is quadratic when each node of a
    /// chain can also leave it.
    pub fn dominators(&self, predecessors: &[Vec<usize>]) -> Vec<Option<usize>> {
        let count = predecessors.len();
        let mut number = vec![0; count];
        self.pre_order.iter().enumerate().for_each(|(index, &(node, _))| number[node] = index);
        // A label is the number of a semidominator, and the node that has it.
        let mut forest = Forest::<(usize, usize)>::new(count, |a, b| *a.min(b));
        let mut semidominated = vec![Vec::new(); count];
        let (mut dominator, mut same_as) = (vec![None; count], vec![None; count]);
        for &(node, parent) in self.pre_order[1..].iter().rev() {
            let semi = predecessors[node].iter().fold(number[parent], |least, &from| {
                least.min(forest.climb(from).map_or(number[from], |(_, label)| label.0))
            });
            semidominated[semi].push(node);
            forest.link(node, parent, (semi, node));
            for below in std::mem::take(&mut semidominated[number[parent]]) {
                match forest.climb(below) {
                    Some((_, &(semi, on_the_way))) if semi < number[parent] => {
                        same_as[below] = Some(on_the_way)
                    }
                    _ => dominator[below] = Some(parent),
                }
            }
        }
        for &(node, _) in &self.pre_order {
            if let Some(other) = same_as[node] {
                dominator[node] = dominator[other];
            }
        }
        dominator
    }
}
