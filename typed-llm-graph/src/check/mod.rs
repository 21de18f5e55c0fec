//! Turns a draft into a plan, or into every problem that it has.

mod channels;
mod forest;
mod joins;
mod pairs;
mod parallel;
mod resolve;
mod search;
mod topology;
mod unwritten;

use crate::plan::{Draft, Plan};
use crate::problem::CompileError;
use topology::Topology;

pub(crate) fn compile(draft: Draft) -> Result<Plan, CompileError> {
    let mut problems = Vec::new();
    let mut plan = resolve::resolve(draft, &mut problems);
    let topology = Topology::new(&plan.nodes);
    topology.check_paths(&plan.nodes, &mut problems);
    let in_rings = joins::assign(&mut plan.nodes, &topology);
    unwritten::check(&plan, &topology, &mut problems);
    parallel::check(&plan, &topology, &in_rings, &mut problems);
    if problems.is_empty() { Ok(plan) } else { Err(CompileError::new(problems)) }
}
