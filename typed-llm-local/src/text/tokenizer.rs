//! Plain text to tokens and back. Special tokens are the template's business.

use std::collections::{HashMap, HashSet};

use fancy_regex::Regex;

use super::bpe::{self, Merges};
use super::{Alphabet, TextSpec, Token};
use crate::error::Fault;

pub struct Tokenizer {
    alphabet: Alphabet,
    /// Each token's text, which is empty for a special token.
    bytes: Vec<Box<[u8]>>,
    by_bytes: HashMap<Box<[u8]>, Token>,
    /// The tokens that have text, in the order of their texts.
    sorted: Vec<Token>,
    merges: Merges,
    whole_words: bool,
    splits: Vec<Regex>,
    pub longest: usize,
    pub stops: Vec<Token>,
}

impl Tokenizer {
    /// Tokens from `vocabulary` on have no embedding, and are left out.
    pub fn new(spec: &TextSpec, vocabulary: usize) -> Result<Self, Fault> {
        let special: HashSet<_> = spec.special.iter().chain(&spec.stops).collect();
        let text = |token: Token| {
            let spelling = if special.contains(&token) { "" } else { spec.spelling(Some(token)) };
            unspell(spelling, spec.alphabet).into_boxed_slice()
        };
        let bytes: Vec<_> = (0..vocabulary as Token).map(text).collect();
        let mut sorted: Vec<_> =
            (0..vocabulary as Token).filter(|&token| !bytes[token as usize].is_empty()).collect();
        // Of two tokens with one text the later wins, since SentencePiece lists its lone bytes first.
        let by_bytes: HashMap<_, _> =
            sorted.iter().map(|&token| (bytes[token as usize].clone(), token)).collect();
        sorted.sort_unstable_by_key(|&token| &bytes[token as usize]);

        let merge = |(&(left, right), rank): (&(Token, Token), u32)| {
            let joined = [&**bytes.get(left as usize)?, bytes.get(right as usize)?].concat();
            Some(((left, right), (rank, *by_bytes.get(&*joined)?)))
        };
        let merges = spec.merges.iter().zip(0..).filter_map(merge).collect();
        let compile = |split: &String| {
            Regex::new(split).map_err(|error| {
                Fault::Unsupported(format!("an unusual tokenizer pattern ({error})"))
            })
        };
        Ok(Self {
            alphabet: spec.alphabet,
            longest: bytes.iter().map(|text| text.len()).fold(1, usize::max),
            splits: spec.splits.iter().map(compile).collect::<Result<_, _>>()?,
            whole_words: spec.whole_words,
            stops: spec.stops.clone(),
            bytes,
            by_bytes,
            sorted,
            merges,
        })
    }

    pub fn bytes(&self, token: Token) -> &[u8] {
        &self.bytes[token as usize]
    }

    pub fn exactly(&self, text: &[u8]) -> Option<Token> {
        self.by_bytes.get(text).copied()
    }

    /// The longest token that `text` begins with.
    pub fn first(&self, text: &[u8]) -> Option<Token> {
        (1..=text.len().min(self.longest)).rev().find_map(|length| self.exactly(&text[..length]))
    }

    /// The tokens that begin with `text` and go on.
    pub fn extensions(&self, text: &[u8]) -> impl Iterator<Item = &[u8]> {
        let after = self.sorted.partition_point(|&token| self.bytes(token) <= text);
        self.sorted[after..]
            .iter()
            .map(|&token| self.bytes(token))
            .take_while(move |bytes| bytes.starts_with(text))
    }

    /// Encodes text that stands at the start, or after a special token.
    pub fn encode_passage(&self, text: &str, out: &mut Vec<Token>) {
        if self.alphabet == (Alphabet::Characters { leading_space: true })
            && !text.is_empty()
            && !text.starts_with(' ')
        {
            self.encode(&format!(" {text}"), out);
        } else {
            self.encode(text, out);
        }
    }

    pub fn encode(&self, text: &str, out: &mut Vec<Token>) {
        self.split(text, &self.splits, out);
    }

    fn split(&self, text: &str, splits: &[Regex], out: &mut Vec<Token>) {
        let Some((split, later)) = splits.split_first() else { return self.encode_word(text, out) };
        let mut done = 0;
        // Should the pattern give up on some text, the rest is merged as one word: none is lost.
        let edges =
            split.find_iter(text).map_while(Result::ok).flat_map(|word| [word.start(), word.end()]);
        for edge in edges.chain([text.len()]) {
            if edge > done {
                self.split(&text[done..edge], later, out);
                done = edge;
            }
        }
    }

    fn encode_word(&self, word: &str, out: &mut Vec<Token>) {
        if let Some(token) = self.exactly(word.as_bytes()).filter(|_| self.whole_words) {
            return out.push(token);
        }
        let symbols = word.split_inclusive(|_| true).map(str::as_bytes).flat_map(|character| {
            let whole = self.alphabet != Alphabet::Bytes && self.exactly(character).is_some();
            character.chunks(if whole { character.len() } else { 1 })
        });
        bpe::merge(symbols.filter_map(|symbol| self.exactly(symbol)), &self.merges, out);
    }
}

fn unspell(spelling: &str, alphabet: Alphabet) -> Vec<u8> {
    if alphabet == Alphabet::Bytes {
        // Printable bytes stand for themselves, and the rest are numbered from U+0100.
        let byte = |stand_in: char| match u32::from(stand_in) {
            code @ 0..0x100 => Some(code as u8),
            code @ 0x100..=0x120 => Some((code - 0x100) as u8),
            code @ 0x121..=0x142 => Some((code - 0x121 + 0x7f) as u8),
            0x143 => Some(0xad),
            _ => None,
        };
        return spelling.chars().map(byte).collect::<Option<_>>().unwrap_or_default();
    }
    let hex = spelling.strip_prefix("<0x").and_then(|rest| rest.strip_suffix('>'));
    match hex.and_then(|hex| u8::from_str_radix(hex, 16).ok()) {
        Some(byte) => vec![byte],
        None => spelling.replace('▁', " ").into_bytes(),
    }
}
