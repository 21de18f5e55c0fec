//! What makes a well-typed value valid: constraints, formats and validators.

mod context;
mod format;
mod invalid;
mod numeral;
mod path;
mod printable;
mod range;
mod source;

use std::sync::OnceLock;

use regex_automata::meta::Regex;

pub use context::Context;
pub use format::Format;
pub use invalid::Invalid;
pub(crate) use numeral::Numeral;
pub use path::{Path, Segment};
pub use printable::shorten;
pub use range::{Number, Range};
pub(crate) use source::Source;

/// The constraints that `#[llm(...)]` puts on one value.
///
/// They pass through `Option`, `Box`, `Rc`, `Arc` and `Cow` to the value inside.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    /// The bounds of a number.
    pub range: Range,
    /// The bounds on a string's characters, or on a collection's items.
    pub length: Length,
    /// A regular expression that a string must contain a match of.
    pub pattern: Option<Pattern>,
    /// The format of a string.
    pub format: Option<Format>,
    /// Whether a string must be words of the input.
    pub verbatim: bool,
    /// The rules for each item of a list or set, or each value of a map.
    pub each: Option<&'static Rules>,
}

impl Rules {
    /// No constraint.
    pub const NONE: Self = Self {
        range: Range::ANY,
        length: Length::ANY,
        pattern: None,
        format: None,
        verbatim: false,
        each: None,
    };

    /// The rules for the items of a collection.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub const fn items(&self) -> &'static Rules {
        match self.each {
            Some(each) => each,
            None => &Self::NONE,
        }
    }

    /// Whether `text` has the length, pattern and format.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn admit_text(&self, text: &str) -> bool {
        self.length.admits_text(text)
            && match &self.pattern {
                Some(pattern) => pattern.matches(text),
                None => true,
            }
            && match self.format {
                Some(format) => format.matches(text),
                None => true,
            }
    }
}

/// Inclusive bounds on a count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Length {
    /// The least count; 0 when unbounded.
    pub min: usize,
    /// The greatest count; `usize::MAX` when unbounded.
    pub max: usize,
}

impl Length {
    /// Any count.
    pub const ANY: Self = Self { min: 0, max: usize::MAX };

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn admits(self, count: usize) -> bool {
        self.min <= count && count <= self.max
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn admits_text(self, text: &str) -> bool {
        // A character takes one to four bytes, which mostly settles it without counting.
        (text.len() <= self.max && text.len().div_ceil(4) >= self.min)
            || self.admits(text.chars().count())
    }
}

/// Where a [`Pattern`] keeps its compiled form.
pub type PatternCell = OnceLock<Option<Regex>>;

/// A regular expression, compiled on first use.
#[derive(Clone, Copy, Debug)]
pub struct Pattern {
    /// The expression as written.
    pub source: &'static str,
    /// Returns a `static` of this pattern's own, since a constant cannot hold one.
    pub cell: fn() -> &'static PatternCell,
}

impl Pattern {
    pub(crate) fn matches(&self, text: &str) -> bool {
        let compiled = (self.cell)().get_or_init(|| Regex::new(self.source).ok());
        compiled.as_ref().is_some_and(|regex| regex.is_match(text))
    }
}
