//! Typed reads from a model's metadata, and what GGUF files and folders spell alike.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::error::Fault;
use crate::text::Token;

#[derive(Default, Deserialize)]
pub struct Fields(pub Map<String, Value>);

impl Fields {
    pub fn optional<'a, T: Deserialize<'a>>(&'a self, key: &str) -> Result<Option<T>, Fault> {
        Option::deserialize(self.0.get(key).unwrap_or(&Value::Null))
            .map_err(|_| Fault::damaged(format!("its `{key}` has the wrong type")))
    }

    pub fn required<'a, T: Deserialize<'a>>(&'a self, key: &str) -> Result<T, Fault> {
        self.optional(key)?.ok_or_else(|| Fault::damaged(format!("it has no `{key}`")))
    }
}

pub fn check_architecture(name: &str) -> Result<(), Fault> {
    match name {
        "llama" | "mistral" | "qwen2" | "qwen3" => Ok(()),
        _ => Err(Fault::Unsupported(format!("the architecture {name:?}"))),
    }
}

pub fn no_template() -> Fault {
    Fault::Unsupported("no chat template".into())
}

/// Tokens by their spelling.
pub struct Spellings<'a>(HashMap<&'a str, Token>);

impl<'a> Spellings<'a> {
    pub fn new(tokens: &'a [String]) -> Self {
        Self(tokens.iter().map(String::as_str).zip(0..).collect())
    }

    pub fn token(&self, spelling: &str) -> Option<Token> {
        self.0.get(spelling).copied()
    }

    pub fn pair(&self, (left, right): (&str, &str)) -> Option<(Token, Token)> {
        self.token(left).zip(self.token(right))
    }

    /// Adds the usual ends of a turn, which not every file declares.
    pub fn stops(&self, declared: impl IntoIterator<Item = Token>) -> Vec<Token> {
        let usual = ["<|im_end|>", "<|eot_id|>", "<|end_of_text|>", "<|endoftext|>"];
        declared
            .into_iter()
            .chain(usual.into_iter().filter_map(|spelling| self.token(spelling)))
            .collect()
    }
}
