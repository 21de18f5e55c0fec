//! Guesses at the next token. They decide what a pass computes in advance, never what is written.

use memchr::memmem;

use super::tree::{NodeId, Tree};
use crate::text::Token;

/// Longer matches than this predict no better.
const LOOK_BACK: usize = 8;

pub struct Drafter<'a> {
    /// The prompt, and then as much of the reply as is certain.
    pub history: Vec<Token>,
    pub source: &'a [u8],
}

impl Drafter<'_> {
    /// Tokens that may follow `node`, each with a rough chance.
    pub fn guesses(&self, tree: &Tree, node: NodeId) -> Vec<(Token, f32)> {
        if let Some(forced) = tree.nodes[node].forced_token() {
            return vec![(forced, 1.0)];
        }
        let recent: Vec<_> =
            tree.lineage(node).take(LOOK_BACK).map(|node| tree.nodes[node].token).collect();
        let between_values =
            tree.nodes[node].state.as_ref().is_some_and(|state| state.is_between_values());
        // A lone space nearly always merges with what follows it.
        let hint =
            tree.nodes[node].ahead.last().filter(|&&token| tree.tokenizer.bytes(token) != b" ");
        let mut guesses = Vec::from_iter(hint.map(|&token| (token, 0.9)));
        if !between_values {
            guesses.extend(self.copy(tree, &recent));
        }
        guesses.extend(
            self.repeat(&recent).into_iter().filter(|&(token, _)| tree.allows(node, token)).take(2),
        );
        guesses.extend(Self::close(tree, node).map(|token| (token, 0.35)));
        guesses.sort_by(|a, b| b.1.total_cmp(&a.1));
        guesses
    }

    /// Goes on copying the source, if the reply ends in words of it.
    fn copy(&self, tree: &Tree, recent: &[Token]) -> Option<(Token, f32)> {
        let tail: Vec<u8> =
            recent.iter().rev().flat_map(|&token| tree.tokenizer.bytes(token)).copied().collect();
        let word_starts = (0..tail.len()).filter(|&at| at == 0 || b"\" ".contains(&tail[at - 1]));
        let end = word_starts
            .into_iter()
            .find_map(|at| Some(memmem::find(self.source, &tail[at..])? + tail.len() - at))?;
        let token = tree.tokenizer.first(&self.source[end..])?;
        // A value often ends with its word, and seldom inside it.
        Some((token, if self.source[end].is_ascii_alphanumeric() { 0.85 } else { 0.5 }))
    }

    /// What followed the same tokens before, in the examples or in the reply.
    fn repeat(&self, recent: &[Token]) -> Vec<(Token, f32)> {
        let mut votes: Vec<(Token, f32)> = Vec::new();
        let mut total = 8.0;
        for (at, &next) in self.history.iter().enumerate() {
            let matched =
                self.history[..at].iter().rev().zip(recent).take_while(|(a, b)| a == b).count();
            if matched > 0 {
                let weight = 3f32.powi(matched as i32);
                total += weight;
                match votes.iter_mut().find(|vote| vote.0 == next) {
                    Some(vote) => vote.1 += weight,
                    None => votes.push((next, weight)),
                }
            }
        }
        votes.sort_by(|a, b| b.1.total_cmp(&a.1));
        votes.into_iter().map(|(token, weight)| (token, 0.85 * weight / total)).collect()
    }

    /// Ends the value here.
    fn close(tree: &Tree, node: NodeId) -> Option<Token> {
        let state =
            tree.nodes[node].state.as_ref().filter(|_| tree.nodes[node].ahead.is_empty())?;
        let closes = |text: &&str| {
            state
                .advance(text.as_bytes())
                .is_some_and(|after| after.is_between_values() && !after.is_over())
        };
        ["\",", ",", "\"},", "},"]
            .into_iter()
            .filter(closes)
            .find_map(|text| tree.tokenizer.exactly(text.as_bytes()))
    }
}
