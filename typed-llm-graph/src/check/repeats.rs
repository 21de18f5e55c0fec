//! Finds nodes that could hand a reducer what it has merged already.

use crate::plan::Plan;
use crate::problem::Problem;

pub(super) fn check(plan: &Plan, problems: &mut Vec<Problem>) {
    for node in &plan.nodes {
        for write in node.writes.iter().filter(|write| !write.only_adds) {
            let channel = &plan.channels[write.channel];
            if channel.reducer.as_ref().is_some_and(|reducer| reducer.keeps_repeats)
                && node.reads.iter().any(|read| read.channel == write.channel)
            {
                problems
                    .push(Problem::MergedTwice { node: node.name.clone(), field: channel.name });
            }
        }
    }
}
