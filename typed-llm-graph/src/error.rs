//! Why a run failed.

use std::fmt;

use crate::json::InputIssue;
use crate::problem::{List, Named};
use crate::snapshot::Snapshot;

/// A node's own error.
pub(crate) type Cause = Box<dyn std::error::Error + Send + Sync>;

/// A failed run, with the state so far.
pub struct Error(Box<Failure>);

struct Failure {
    kind: ErrorKind,
    state: Snapshot,
}

/// What went wrong in a run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A node returned an error. The nodes running beside it were cancelled.
    #[error("node {} failed: {cause}", Named(node))]
    Node {
        /// The node's name.
        node: String,
        /// Its error.
        #[source]
        cause: Cause,
    },

    /// The run needed more steps than [`Graph::max_steps`](crate::Graph::max_steps).
    #[error("the graph reached its step limit of {limit} (`max_steps`) before {}", List(next))]
    StepLimit {
        /// The limit.
        limit: usize,
        /// The nodes that would have run next.
        next: Vec<String>,
    },

    /// A router named a node that is not among its edge's targets.
    #[error(
        "the conditional edge from {} chose {}, which is not one of its targets: {}",
        Named(node), Named(&chosen.chars().take(60).collect::<String>()), List(targets)
    )]
    UnknownTarget {
        /// Where the edge starts.
        node: String,
        /// What the router returned.
        chosen: String,
        /// What it may return.
        targets: Vec<String>,
    },

    /// The JSON input was refused, and no node ran.
    #[error("invalid input:{}", .0.iter().map(|issue| format!("\n- {issue}")).collect::<String>())]
    InvalidInput(Vec<InputIssue>),

    /// A channel was missing or of the wrong type. `compile` rules this out for derived states.
    #[error("a channel that {} uses is missing or of the wrong type", Named(node))]
    Channel {
        /// The node's name.
        node: String,
    },
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, state: Snapshot) -> Self {
        Self(Box::new(Failure { kind, state }))
    }

    /// What went wrong.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// The node at fault, if there is one.
    pub fn node(&self) -> Option<&str> {
        match self.kind() {
            ErrorKind::Node { node, .. }
            | ErrorKind::UnknownTarget { node, .. }
            | ErrorKind::Channel { node } => Some(node),
            ErrorKind::StepLimit { .. } | ErrorKind::InvalidInput(_) => None,
        }
    }

    /// The node's own error, if it has this type; also from within a fan-out or a nested graph.
    pub fn cause<E: std::error::Error + 'static>(&self) -> Option<&E> {
        use std::error::Error;
        std::iter::successors(self.source(), |&error| error.source())
            .find_map(|error| error.downcast_ref())
    }

    /// The state after the last whole step: the output channels, and any that were
    /// [revealed](crate::CompiledGraph::reveal).
    pub fn state(&self) -> &Snapshot {
        &self.0.state
    }

    /// What is wrong with the JSON input; empty for any other failure.
    pub fn issues(&self) -> &[InputIssue] {
        match self.kind() {
            ErrorKind::InvalidInput(issues) => issues,
            _ => &[],
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind().fmt(f)
    }
}

/// Names the state's channels, but keeps their values out of logs.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state: Vec<_> = self.state().names().collect();
        f.debug_struct("Error").field("kind", self.kind()).field("state", &state).finish()
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.kind().source()
    }
}
