//! The tokens of one value, in order.

use std::ops::Range;

use crate::parse::RepairKind;

const FIELD_BITS: u32 = 28;
/// The longest text whose offsets a token can hold.
pub const MAX_TEXT: usize = (1 << FIELD_BITS) - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Object,
    Array,
    Close,
    /// A JSON string with no escape.
    Plain,
    /// A JSON string with escapes.
    Escaped,
    /// A string that is not JSON's, between two quotes of any kind.
    Loose,
    /// A string between triple quotes.
    Triple,
    /// A line of a plain-text answer, which is taken as it stands.
    Line,
    /// Unquoted text that is no JSON number or literal.
    Word,
    Number,
    True,
    False,
    Null,
}

impl Kind {
    const ALL: [Self; 13] = {
        use Kind::*;
        [Object, Array, Close, Plain, Escaped, Loose, Triple, Line, Word, Number, True, False, Null]
    };

    pub fn is_container(self) -> bool {
        matches!(self, Self::Object | Self::Array)
    }

    pub fn is_string(self) -> bool {
        matches!(self, Self::Plain | Self::Escaped | Self::Loose | Self::Triple | Self::Line)
    }
}

/// A kind, a start offset and an end, packed so that the tape stays smaller than twice the text.
/// A container's end is the index of its `Close`, or 0 while it is open.
#[derive(Clone, Copy)]
struct Token(u64);

/// A departure from JSON's syntax.
pub struct Mark {
    pub kind: RepairKind,
    pub span: Range<usize>,
    /// The token of the value that it belongs to.
    pub owner: usize,
}

#[derive(Default)]
pub struct Tape {
    tokens: Vec<Token>,
    /// Sorted by owner once the value has ended.
    pub marks: Vec<Mark>,
    pub keep_marks: bool,
}

impl Tape {
    pub fn new(keep_marks: bool) -> Self {
        Self { keep_marks, ..Self::default() }
    }

    pub fn clear(&mut self) {
        self.tokens.clear();
        self.marks.clear();
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push(&mut self, kind: Kind, span: Range<usize>) {
        if self.tokens.len() == self.tokens.capacity() {
            // Doubling would break the bound on memory.
            self.tokens.reserve_exact((self.tokens.len() / 4).max(64));
        }
        let end = if kind.is_container() { 0 } else { span.end };
        self.tokens.push(Token(
            (kind as u64) << (2 * FIELD_BITS) | (span.start as u64) << FIELD_BITS | end as u64,
        ));
    }

    pub fn close(&mut self, container: usize, span: Range<usize>) {
        self.tokens[container].0 |= self.tokens.len() as u64;
        self.push(Kind::Close, span);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn mark(&mut self, kind: RepairKind, span: Range<usize>, owner: usize) {
        if self.keep_marks {
            self.marks.push(Mark { kind, span, owner });
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn kind(&self, index: usize) -> Option<Kind> {
        Kind::ALL.get((self.tokens.get(index)?.0 >> (2 * FIELD_BITS)) as usize).copied()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fields(&self, index: usize) -> Range<usize> {
        let token = self.tokens.get(index).map_or(0, |token| token.0);
        (token >> FIELD_BITS) as usize & MAX_TEXT..token as usize & MAX_TEXT
    }

    /// The index after the value at `index`, if that value has ended.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn after(&self, index: usize) -> Option<usize> {
        if !self.kind(index)?.is_container() {
            return Some(index + 1);
        }
        Some(self.fields(index).end).filter(|&close| close > 0).map(|close| close + 1)
    }

    /// The value's text; of an open container, nothing.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn span(&self, index: usize) -> Range<usize> {
        if !self.kind(index).is_some_and(Kind::is_container) {
            return self.fields(index);
        }
        let start = self.fields(index).start;
        start..self.after(index).map_or(start, |after| self.fields(after - 1).end)
    }
}
