//! The text that values are taken from.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Default)]
pub struct Source {
    /// The text as it would stand in a JSON string, and again with its spacing tidied.
    escaped: Vec<u8>,
    /// Where a quotation may start, in the order of the texts that follow.
    starts: Vec<usize>,
    /// For each offset, whether a quotation may end there.
    ends: Vec<bool>,
    /// Sorted, and in their shortest spelling.
    numbers: Vec<String>,
}

/// A quotation so far: which `starts` it could have, and how long it is.
#[derive(Clone, Copy)]
pub struct Quotation {
    first: usize,
    last: usize,
    length: usize,
}

impl Source {
    pub fn new(text: &str, quoted: bool) -> Self {
        static NUMBER: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r"-?[0-9]+(,[0-9]{3})*(\.[0-9]+)?").ok());
        let mut source = Self::default();
        for number in NUMBER.iter().flat_map(|pattern| pattern.find_iter(text)) {
            let Ok(value) = number.as_str().replace(',', "").parse::<f64>() else { continue };
            // The dash of "3-5" or "A-17" is no sign.
            let unsigned = text[..number.start()].ends_with(char::is_alphanumeric);
            source.numbers.push(if unsigned { value.abs() } else { value }.to_string());
        }
        source.numbers.sort_unstable();

        if quoted {
            source.index(text);
            let tidy = text.split_whitespace().collect::<Vec<_>>().join(" ");
            if tidy != text.trim() {
                source.index(&tidy);
            }
            source.starts.sort_unstable_by_key(|&start| &source.escaped[start..]);
        }
        source
    }

    fn index(&mut self, text: &str) {
        let mut previous = ' ';
        for next in text.chars().chain([' ']) {
            let at_edge = !joins(previous, next);
            self.ends.resize(self.escaped.len(), false);
            self.ends.push(at_edge && !previous.is_whitespace());
            if at_edge && !next.is_whitespace() {
                self.starts.push(self.escaped.len());
            }
            let quoted = serde_json::to_vec(&next).unwrap_or_default();
            self.escaped.extend(quoted.get(1..quoted.len().saturating_sub(1)).unwrap_or_default());
            previous = next;
        }
        // A byte that no text has takes the last space's place, so that nothing is read past the end.
        self.escaped.pop();
        self.escaped.push(END);
    }

    pub fn quotation(&self) -> Option<Quotation> {
        (!self.starts.is_empty()).then_some(Quotation {
            first: 0,
            last: self.starts.len(),
            length: 0,
        })
    }

    pub fn advance(
        &self,
        Quotation { first, last, length }: Quotation,
        byte: u8,
    ) -> Option<Quotation> {
        let starts = &self.starts[first..last];
        let before = starts.partition_point(|start| self.escaped[start + length] < byte);
        let through = starts.partition_point(|start| self.escaped[start + length] <= byte);
        (before < through && byte != END).then_some(Quotation {
            first: first + before,
            last: first + through,
            length: length + 1,
        })
    }

    pub fn can_end(&self, Quotation { first, last, length }: Quotation) -> bool {
        length > 0 && self.starts[first..last].iter().any(|start| self.ends[start + length])
    }

    /// The first of the source's numbers that begins with `prefix`: itself, if it is one.
    pub fn number_from(&self, prefix: &str) -> Option<&str> {
        let from = self.numbers.partition_point(|number| **number < *prefix);
        self.numbers.get(from).map(String::as_str).filter(|number| number.starts_with(prefix))
    }
}

const END: u8 = 0xff;

/// Whether a cut between these two would split a word or a number.
fn joins(left: char, right: char) -> bool {
    // Thai to Myanmar, Khmer, and the scripts of China, Japan and Korea do not set words apart.
    let spaced = |c: char| {
        c.is_alphabetic()
            && !matches!(c, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{2e80}'..='\u{d7ff}' | '\u{f900}'..='\u{faff}' | '\u{ff66}'..)
    };
    let accent = |c: char| matches!(c, '\u{300}'..='\u{36f}');
    accent(right)
        || ((spaced(left) || accent(left)) && spaced(right))
        || (left.is_ascii_digit() && right.is_ascii_digit())
}
