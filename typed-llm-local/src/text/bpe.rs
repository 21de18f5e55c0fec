//! Byte-pair merging.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use super::Token;

/// For each pair that can be joined, its rank and the token that it becomes.
pub type Merges = HashMap<(Token, Token), (u32, Token)>;

struct Symbol {
    /// `None` once it has been joined to the symbol before it.
    token: Option<Token>,
    previous: Option<usize>,
    next: usize,
}

/// Joins the best-ranked pair until none is left. A heap keeps a very long word cheap.
pub fn merge(word: impl Iterator<Item = Token>, merges: &Merges, out: &mut Vec<Token>) {
    let symbol = |(index, token): (usize, _)| Symbol {
        token: Some(token),
        previous: index.checked_sub(1),
        next: index + 1,
    };
    let mut symbols: Vec<_> = word.enumerate().map(symbol).collect();
    let pair_at = |symbols: &[Symbol], left: usize| {
        let pair = (symbols[left].token?, symbols.get(symbols[left].next)?.token?);
        merges.get(&pair).map(|&(rank, joined)| Reverse((rank, left, joined)))
    };
    let mut queue: BinaryHeap<_> =
        (0..symbols.len()).filter_map(|left| pair_at(&symbols, left)).collect();
    while let Some(entry @ Reverse((_, left, joined))) = queue.pop() {
        if pair_at(&symbols, left) != Some(entry) {
            continue;
        }
        let right = symbols[left].next;
        let after = symbols[right].next;
        symbols[right].token = None;
        symbols[left] = Symbol { token: Some(joined), next: after, ..symbols[left] };
        if let Some(symbol) = symbols.get_mut(after) {
            symbol.previous = Some(left);
        }
        queue.extend(
            symbols[left].previous.into_iter().chain([left]).filter_map(|at| pair_at(&symbols, at)),
        );
    }
    out.extend(symbols.iter().filter_map(|symbol| symbol.token));
}
