//! From messages to tokens, and from tokens to bytes.

mod bpe;
mod template;
mod tokenizer;

use serde::{Deserialize, Serialize};

pub use self::template::Template;
pub use self::tokenizer::Tokenizer;

pub type Token = u32;

/// How GPT-2 splits text before merging.
pub const GPT2_SPLIT: &str =
    r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+";

/// What a vocabulary's tokens are spelled in.
#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
pub enum Alphabet {
    /// GPT-2's printable stand-ins for bytes.
    Bytes,
    /// SentencePiece's characters, with `▁` for a space and `<0x0A>` for a lone byte.
    Characters { leading_space: bool },
}

/// A model's tokenizer and chat template, whichever file they came from.
#[derive(Deserialize, Serialize)]
pub struct TextSpec {
    pub alphabet: Alphabet,
    pub tokens: Vec<String>,
    /// Tokens that mark structure. Only the template may write them.
    pub special: Vec<Token>,
    /// Pairs to join, the most urgent first.
    pub merges: Vec<(Token, Token)>,
    /// Whether a word that is in the vocabulary skips merging.
    pub whole_words: bool,
    /// Patterns that cut text into words, applied in turn.
    pub splits: Vec<String>,
    pub template: String,
    pub bos: Option<Token>,
    pub always_bos: bool,
    /// Tokens that end a reply. The first is the template's `eos_token`.
    pub stops: Vec<Token>,
}

impl TextSpec {
    pub fn spelling(&self, token: Option<Token>) -> &str {
        token.and_then(|token| self.tokens.get(token as usize)).map_or("", String::as_str)
    }
}

#[cfg(test)]
mod tests;
