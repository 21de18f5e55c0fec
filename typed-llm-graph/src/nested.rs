//! A compiled graph as a node of another.

use std::collections::VecDeque;
use std::sync::Arc;

use fixedbitset::FixedBitSet;

use crate::error::Error;
use crate::node::{Action, Body, Work};
use crate::plan::{Access, ENTRY, EXIT, Plan};
use crate::run::Run;
use crate::snapshot::Snapshot;
use crate::state::{Field, Reader, Writes};

struct Nested {
    plan: Arc<Plan>,
    /// The output channels that the inner graph can change.
    outputs: Vec<usize>,
    /// Those with a reducer that start from the input or a given default. The outer graph gets each
    /// write to them, since merging the final value would count that start twice.
    replayed: Arc<FixedBitSet>,
}

pub(crate) fn body(plan: Arc<Plan>) -> Body {
    let field = |access: &Access| Field {
        optional: access.optional,
        ..plan.channels[access.channel].clone()
    };
    let inputs = &plan.nodes[ENTRY].writes;
    let comes_in: FixedBitSet = inputs.iter().map(|access| access.channel).collect();
    let inner_writes = plan.nodes.iter().skip(1).flat_map(|node| &node.writes);
    let written: FixedBitSet = inner_writes.map(|access| access.channel).collect();

    let mut outputs = plan.nodes[EXIT].reads.clone();
    outputs.retain(|output| written.contains(output.channel) || !comes_in.contains(output.channel));
    let mut replayed = FixedBitSet::new();
    for output in &mut outputs {
        let channel = &plan.channels[output.channel];
        let has_default = channel.initial.as_ref().is_some_and(|initial| initial.source.is_some());
        if channel.reducer.is_some() && (has_default || comes_in.contains(output.channel)) {
            replayed.grow_and_insert(output.channel);
            output.optional = true;
        }
    }
    let (reads, writes) = (inputs.iter().map(field).collect(), outputs.iter().map(field).collect());
    let outputs = outputs.iter().map(|output| output.channel).collect();
    Body::new(reads, writes, Nested { plan, outputs, replayed: Arc::new(replayed) })
}

impl Action for Nested {
    fn start(&self, reader: &mut Reader<'_>, _: usize) -> Option<Work<'_>> {
        let input = reader.0.enumerate().filter_map(|(field, value)| Some((field, value?)));
        let mut run = Run::new(self.plan.clone(), self.replayed.clone(), Writes(input.collect()));
        run.reports = Some(VecDeque::new());
        Some(Box::pin(async move {
            // The inner state stays behind: the outer graph may hold it private.
            run.finish().await.map_err(|kind| Error::new(kind, Snapshot::default()))?;
            let reports = run.reports.take().into_iter().flatten();
            let journal: Vec<_> = reports.flat_map(|report| report.writes).collect();
            let mut writes = Vec::new();
            for (field, &channel) in self.outputs.iter().enumerate() {
                if self.replayed.contains(channel) {
                    let own = journal.iter().filter(|(written, _)| *written == channel);
                    writes.extend(own.map(|(_, value)| (field, value.clone())));
                } else {
                    writes.extend(run.take(channel).map(|value| (field, value)));
                }
            }
            Ok(Writes(writes))
        }))
    }
}
