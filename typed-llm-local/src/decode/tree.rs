//! Every reply that has been considered, as a tree of tokens.

use crate::grammar::State;
use crate::text::{Token, Tokenizer};

pub type NodeId = usize;

/// The empty reply.
pub const ROOT: NodeId = 0;

/// A token that the model may write next.
#[derive(Clone, Copy)]
pub struct Choice {
    pub token: Token,
    /// In nats.
    pub cost: f32,
    /// How unlikely the model itself found it, in nats. Kept only at and around quotations.
    pub surprise: f32,
}

pub struct Node<'g> {
    pub token: Token,
    pub parent: NodeId,
    pub depth: usize,
    /// `None` for free text.
    pub state: Option<State<'g>>,
    /// The tokens of the text that the grammar forces next, the first last.
    pub ahead: Vec<Token>,
    /// How many of those are certain. The rest might merge with what the model writes after them.
    pub forced: usize,
    pub ended: bool,
    /// That of the [`Choice`] which led here.
    pub surprise: f32,
    /// Both are set once the network has read this token.
    pub slot: Option<usize>,
    pub choices: Option<Vec<Choice>>,
    children: Vec<NodeId>,
}

impl Node<'_> {
    pub fn forced_token(&self) -> Option<Token> {
        self.ahead.last().copied().filter(|_| self.forced > 0)
    }
}

pub struct Tree<'g> {
    pub nodes: Vec<Node<'g>>,
    pub tokenizer: &'g Tokenizer,
}

impl<'g> Tree<'g> {
    /// The root holds the last token of the prompt.
    pub fn new(tokenizer: &'g Tokenizer, token: Token, state: Option<State<'g>>) -> Self {
        let mut tree = Self { nodes: Vec::new(), tokenizer };
        let ahead = tree.look_ahead(state.as_ref());
        tree.add(token, ROOT, state, ahead);
        tree
    }

    /// `None` if the grammar does not allow `token` there.
    pub fn child(&mut self, parent: NodeId, token: Token) -> Option<NodeId> {
        let node = &self.nodes[parent];
        if let Some(&known) = node.children.iter().find(|&&child| self.nodes[child].token == token)
        {
            return Some(known);
        }
        if node.ended || !self.allows(parent, token) {
            return None;
        }
        let state =
            node.state.as_ref().and_then(|state| state.advance(self.tokenizer.bytes(token)));
        let ahead = match node.forced_token() {
            Some(_) => (node.ahead[..node.ahead.len() - 1].to_vec(), node.forced - 1),
            None => self.look_ahead(state.as_ref()),
        };
        let child = self.add(token, parent, state, ahead);
        self.nodes[child].ended |= self.tokenizer.stops.contains(&token);
        self.nodes[parent].children.push(child);
        Some(child)
    }

    pub fn allows(&self, node: NodeId, token: Token) -> bool {
        let (node, bytes) = (&self.nodes[node], self.tokenizer.bytes(token));
        match (node.forced_token(), &node.state) {
            (Some(forced), _) => token == forced,
            (None, state) if bytes.is_empty() => {
                self.tokenizer.stops.contains(&token) && state.as_ref().is_none_or(State::is_whole)
            }
            (None, state) => state.as_ref().is_none_or(|state| state.advance(bytes).is_some()),
        }
    }

    fn add(
        &mut self,
        token: Token,
        parent: NodeId,
        state: Option<State<'g>>,
        (ahead, forced): (Vec<Token>, usize),
    ) -> NodeId {
        let depth = self.nodes.get(parent).map_or(0, |parent| parent.depth + 1);
        let ended = state.as_ref().is_some_and(|state| state.is_whole() && state.is_over());
        let (slot, choices, children) = (None, None, Vec::new());
        self.nodes.push(Node {
            token,
            parent,
            depth,
            state,
            ahead,
            forced,
            ended,
            surprise: 0.0,
            slot,
            choices,
            children,
        });
        self.nodes.len() - 1
    }

    /// Spells the forced text as the model is used to seeing it.
    fn look_ahead(&self, state: Option<&State>) -> (Vec<Token>, usize) {
        let Some((bytes, after)) = state.map(State::forced) else { return (Vec::new(), 0) };
        let mut tokens = Vec::new();
        self.tokenizer
            .encode(bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()), &mut tokens);

        let (mut rest, mut forced) = (&bytes[..], 0);
        for &token in &tokens {
            let outgrown = |longer: &[u8]| after.advance(&longer[rest.len()..]).is_some();
            match rest.strip_prefix(self.tokenizer.bytes(token)) {
                Some(shorter) if !self.tokenizer.extensions(rest).any(outgrown) => rest = shorter,
                _ => break,
            }
            forced += 1;
        }
        tokens.reverse();
        (tokens, forced)
    }

    /// From `node` up to, but without, the root.
    pub fn lineage(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| Some(self.nodes[node].parent))
            .take_while(|&node| node != ROOT)
    }

    pub fn ancestor(&self, node: NodeId, depth: usize) -> NodeId {
        self.lineage(node).find(|&node| self.nodes[node].depth <= depth).unwrap_or(ROOT)
    }
}
