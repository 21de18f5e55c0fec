//! JSON Schema as an automaton over bytes.
//!
//! Its states are cheap to copy, which lets the decoder draft and backtrack. It writes one style,
//! `{"a": 1, "b": [2, 3]}`, so that most punctuation is forced. It never cuts a value short to
//! meet a bound: the length of a string is left to the caller to check.

mod compile;
mod number;
mod source;
mod state;
mod strings;

use self::number::Bounds;
use self::source::Source;
pub use self::state::State;
use self::strings::Pattern;

type NodeId = usize;

enum Node {
    Literal(Box<[u8]>),
    Choice(Vec<NodeId>),
    String(Box<Pattern>),
    /// A string of the source's words.
    Quotation,
    Number(Bounds),
    Array(Array),
    Object(Object),
}

struct Array {
    first: Vec<NodeId>,
    rest: Option<NodeId>,
    min: usize,
    max: usize,
}

struct Object {
    properties: Vec<Property>,
    /// The keys and the values of a map.
    others: Option<(NodeId, NodeId)>,
}

struct Property {
    /// In quotes, with the colon and space that follow.
    key: Box<[u8]>,
    value: NodeId,
    required: bool,
}

pub struct Grammar {
    nodes: Vec<Node>,
    root: NodeId,
    source: Source,
}

impl Grammar {
    pub fn has_quotations(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node, Node::Quotation))
    }
}

#[cfg(test)]
mod tests;
