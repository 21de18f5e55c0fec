//! Turns a draft into a plan, or into every problem that it has.

mod channels;
mod parallel;
mod problem;
mod resolve;
mod topology;
mod unwritten;

pub use problem::{CompileError, Problem};
pub(crate) use problem::{List, Named};

use crate::plan::{Draft, Plan};
use topology::Topology;

pub(crate) fn compile(draft: Draft) -> Result<Plan, CompileError> {
    let mut problems = Vec::new();
    let mut plan = resolve::resolve(draft, &mut problems);
    let topology = Topology::new(&plan.nodes);
    topology.check_paths(&plan.nodes, &mut problems);
    topology.assign_joins(&mut plan.nodes);
    unwritten::check(&plan, &topology, &mut problems);
    parallel::check(&plan, &topology, &mut problems);
    if problems.is_empty() { Ok(plan) } else { Err(CompileError::new(problems)) }
}
