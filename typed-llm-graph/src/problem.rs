//! What `compile` can find wrong.

use std::collections::HashSet;
use std::fmt;

use crate::{END, START};

/// One fault in a graph. Nodes and fields are given by name.
#[derive(Debug, Clone, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields of the variants are described by their messages")]
pub enum Problem {
    /// Some path reaches a reader before any write.
    #[error(
        "{} reads `{field}`, which some path to it leaves unwritten{}",
        Named(node),
        Hint(writers)
    )]
    UnwrittenRead { node: String, field: &'static str, writers: Vec<String> },

    /// Some path reaches a conditional edge before any write of what its router reads.
    #[error(
        "the conditional edge from {} reads `{field}`, which some path to it leaves unwritten{}",
        Named(node),
        Hint(writers)
    )]
    UnwrittenRoute { node: String, field: &'static str, writers: Vec<String> },

    /// Some run can end with an output field unwritten.
    #[error("the output has `{field}`, which some path to END leaves unwritten{}", Hint(writers))]
    UnwrittenOutput { field: &'static str, writers: Vec<String> },

    /// Two views give one channel different types.
    #[error("`{field}` has two types: {first} and {second}")]
    TwoTypes { field: &'static str, first: String, second: String },

    /// Two views give one channel different reducers.
    #[error("`{field}` has two reducers: {first} and {second}")]
    TwoReducers { field: &'static str, first: String, second: String },

    /// Two views give one channel different defaults.
    #[error("`{field}` has two defaults: {first} and {second}")]
    TwoDefaults { field: &'static str, first: String, second: String },

    /// Parallel branches, or the items of a fan-out, write a channel that has no reducer.
    #[error(
        "`{field}` is written in parallel by {} and has no reducer; \
         add `#[state(append)]` or `#[state(reduce = path)]`",
        List(nodes)
    )]
    ParallelWrites { field: &'static str, nodes: Vec<String> },

    /// An edge names a node that was never added.
    #[error("the edge from {} to {} names an unknown node, {}", Named(from), List(to), Named(node))]
    UnknownNode { node: String, from: String, to: Vec<String> },

    /// Two nodes have one name, or a node has the name of `START` or `END`.
    #[error("the name {} is taken by more than one node", Named(node))]
    DuplicateNode { node: String },

    /// An edge leaves `END` or enters `START`.
    #[error(
        "the edge from {} to {} runs backwards: none leaves END or enters START",
        Named(from),
        List(to)
    )]
    BackwardEdge { from: String, to: Vec<String> },

    /// A conditional edge has an empty list of targets.
    #[error("the conditional edge from {} has no targets", Named(node))]
    NoTargets { node: String },

    /// No path leads from `START` to the node.
    #[error("{} is unreachable from START", Named(node))]
    Unreachable { node: String },

    /// No path leads from the node to `END`.
    #[error("there is no way to END from {}", Named(node))]
    NoWayToEnd { node: String },
}

/// Every problem that [`Graph::compile`](crate::Graph::compile) found.
#[derive(Clone, PartialEq, Eq)]
pub struct CompileError {
    problems: Vec<Problem>,
}

impl CompileError {
    pub(crate) fn new(mut problems: Vec<Problem>) -> Self {
        let mut seen = HashSet::new();
        problems.retain(|problem| seen.insert(problem.clone()));
        Self { problems }
    }

    /// The problems; there is at least one.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.problems.len();
        write!(f, "the graph has {count} problem{}:", if count == 1 { "" } else { "s" })?;
        self.problems.iter().try_for_each(|problem| write!(f, "\n- {problem}"))
    }
}

/// The same as `Display`, since `unwrap` and `main` print this one.
impl fmt::Debug for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for CompileError {}

/// A node's name in a message, safe to print in a terminal.
pub(crate) struct Named<'a>(pub &'a str);

impl fmt::Display for Named<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            START => f.write_str("START"),
            END => f.write_str("END"),
            name => write!(f, "`{}`", name.escape_debug()),
        }
    }
}

/// The first few of some nodes' names.
pub(crate) struct List<'a>(pub &'a [String]);

impl fmt::Display for List<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shown, rest) = self.0.split_at(self.0.len().min(8));
        let names: Vec<_> = shown.iter().map(|name| Named(name).to_string()).collect();
        f.write_str(&names.join(", "))?;
        if rest.is_empty() { Ok(()) } else { write!(f, " and {} more", rest.len()) }
    }
}

struct Hint<'a>(&'a [String]);

impl fmt::Display for Hint<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            [] => f.write_str(" (nothing writes it)")?,
            writers => write!(f, " (written by {})", List(writers))?,
        }
        f.write_str("; write it on every path, or give it `#[state(default)]`")
    }
}
