//! Matches keys and enum values: exactly, else ignoring case and separators.

use std::fmt;

/// How many names a message lists.
const LISTED: usize = 24;

/// The names and aliases of fields, variants or choices.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    /// As given: the first for an index is its name, and the rest are aliases.
    given: Vec<(String, usize)>,
    /// Positions in `given`, sorted by name.
    sorted: Vec<usize>,
    folded: Vec<(String, usize)>,
    /// For each index, its name as a JSON key with the colon.
    keys: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Match {
    Exact(usize),
    Respelled(usize),
    Ambiguous,
    None,
}

impl Match {
    pub fn index(self) -> Option<usize> {
        if let Self::Exact(index) | Self::Respelled(index) = self { Some(index) } else { None }
    }
}

impl Names {
    /// From pairs of a name and the index that it stands for, in order of index.
    pub fn new(names: impl IntoIterator<Item = (impl Into<String>, usize)>) -> Self {
        let given: Vec<(String, usize)> =
            names.into_iter().map(|(name, index)| (name.into(), index)).collect();
        let mut sorted: Vec<usize> = (0..given.len()).collect();
        sorted.sort_by_key(|&position| &given[position].0);
        let mut folded: Vec<_> = given.iter().map(|(name, index)| (fold(name), *index)).collect();
        folded.sort();
        folded.dedup();
        let mut keys =
            vec![String::new(); given.iter().map(|(_, index)| index + 1).max().unwrap_or(0)];
        for (name, index) in given.iter().rev() {
            keys[*index] = format!("{}:", serde_json::Value::from(name.as_str()));
        }
        Self { given, sorted, folded, keys }
    }

    pub fn one(name: &str) -> Self {
        Self::new([(name, 0)])
    }

    pub fn is_empty(&self) -> bool {
        self.given.is_empty()
    }

    pub fn name(&self, index: usize) -> &str {
        let first = self.given.partition_point(|(_, given)| *given < index);
        self.given.get(first).map_or("", |(name, _)| name)
    }

    pub fn key(&self, index: usize) -> &str {
        self.keys.get(index).map_or("", String::as_str)
    }

    #[inline]
    pub fn has(&self, text: &str) -> bool {
        self.find(text) != Match::None
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn find(&self, text: &str) -> Match {
        let exact = if self.given.len() <= 16 {
            self.given.iter().find(|(name, _)| name == text)
        } else {
            let found =
                self.sorted.binary_search_by(|&position| self.given[position].0.as_str().cmp(text));
            found.ok().map(|found| &self.given[self.sorted[found]])
        };
        match exact {
            Some(&(_, index)) => Match::Exact(index),
            None => self.find_respelled(text),
        }
    }

    fn find_respelled(&self, text: &str) -> Match {
        // Most keys that are nobody's are told so by their ends, before anything is allocated.
        let ends = |text: &str| text.bytes().next().zip(text.bytes().next_back());
        if let Some((first @ b'!'..=b'~', last @ b'!'..=b'~')) = ends(text)
            && let folded = Some((first.to_ascii_lowercase(), last.to_ascii_lowercase()))
            && self.folded.len() <= 16
            && self.folded.iter().all(|(name, _)| ends(name) != folded)
        {
            return Match::None;
        }
        let text = fold(text);
        let first = self.folded.partition_point(|(name, _)| *name < text);
        let mut same = self.folded[first..].iter().take_while(|(name, _)| *name == text);
        match (same.next(), same.next()) {
            (None, _) => Match::None,
            (Some(&(_, index)), None) => Match::Respelled(index),
            _ => Match::Ambiguous,
        }
    }
}

impl fmt::Display for Names {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut names = self.given.chunk_by(|a, b| a.1 == b.1).map(|same| &same[0].0);
        for (position, name) in names.by_ref().take(LISTED).enumerate() {
            write!(f, "{}{name:?}", if position > 0 { ", " } else { "" })?;
        }
        match names.count() {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}

/// Lower case, trimmed, without `_`, `-` or space between letters or digits: `A-` stays `a-`.
pub(crate) fn fold(text: &str) -> String {
    let text = text.trim();
    let mut folded = String::with_capacity(text.len());
    // Where the separators start, if they follow a letter or digit.
    let mut separators = None;
    let mut in_word = false;
    for character in text.chars() {
        if matches!(character, '_' | '-' | ' ') {
            separators = separators.or(in_word.then_some(folded.len()));
            folded.push(character);
            continue;
        }
        in_word = character.is_alphanumeric();
        if let Some(start) = separators.take().filter(|_| in_word) {
            folded.truncate(start);
        }
        if character.is_ascii() {
            folded.push(character.to_ascii_lowercase())
        } else {
            folded.extend(character.to_lowercase())
        }
    }
    folded
}
