//! A value with the record of how it was read.

use std::fmt;
use std::ops::Range;

use super::{Issue, IssueKind};
use crate::rules::Path;

/// A valid value, and what it took to read it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parsed<T> {
    /// The answer.
    pub value: T,
    /// Each departure from clean JSON of the type, in the reply's order.
    pub repairs: Vec<Repair>,
    /// Where the source has each `verbatim` value.
    pub quotes: Vec<Quote>,
    /// The `verbatim` values that were not checked, for want of a source.
    pub unchecked: Vec<Path>,
}

/// The place of a `verbatim` value in the source.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Quote {
    pub(super) path: Path,
    pub(super) span: Range<usize>,
}

impl Quote {
    /// The value's place in the answer.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The bytes of the source that are the value.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }
}

/// One thing that the parser read leniently.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repair {
    pub(super) kind: RepairKind,
    pub(super) path: Path,
    pub(super) span: Range<usize>,
}

impl Repair {
    pub(super) fn of_reply(kind: RepairKind, span: Range<usize>) -> Self {
        Self { kind, path: Path::default(), span }
    }

    /// The issue that this is when repairs are off.
    pub(super) fn into_issue(self) -> Issue {
        let (kind, expected) = match self.kind {
            RepairKind::UnknownKey | RepairKind::UnknownKeyBesideAbsentField => {
                (IssueKind::UnknownKey, "no such key")
            }
            RepairKind::Converted => (IssueKind::NeedsRepair, "the JSON type of its schema"),
            _ => (IssueKind::NeedsRepair, "clean JSON"),
        };
        Issue {
            path: self.path,
            ..Issue::of_reply(kind, expected, self.kind.to_string(), self.span)
        }
    }

    /// What was done.
    pub fn kind(&self) -> RepairKind {
        self.kind
    }

    /// The value that it concerns.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The bytes of the reply that it concerns.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }
}

impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.path.is_root() {
            self.kind.fmt(f)
        } else {
            write!(f, "{}: {}", self.path, self.kind)
        }
    }
}

macro_rules! repair_kinds {
    ($($name:ident: $text:literal,)*) => {
        /// What the reply had in place of clean JSON.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum RepairKind {
            $(#[doc = concat!("The reply had ", $text, ".")] $name,)*
        }

        impl fmt::Display for RepairKind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self { $(Self::$name => $text,)* })
            }
        }
    };
}

repair_kinds! {
    Prose: "text around the answer",
    Fence: "a code fence",
    Reasoning: "a reasoning block",
    PlainAnswer: "an answer in plain text",
    Wrapper: "a wrapper around the answer",
    Space: "white space that JSON lacks",
    Comment: "a comment",
    TrailingComma: "a trailing comma",
    MissingComma: "a missing comma",
    Punctuation: "full-width punctuation",
    Quotes: "quotes that JSON lacks",
    Unquoted: "a word with no quotes",
    Unescaped: "a quote, line break or backslash that is not escaped",
    Literal: "a literal that JSON lacks",
    Respelled: "a name in another case or spacing",
    Converted: "a value of another type or notation, converted without loss",
    SingleItem: "one item for a list",
    Encoded: "JSON inside a string",
    NullForDefault: "null for a field with a default",
    Duplicate: "a repeated key or item",
    UnknownKey: "an unknown key",
    UnknownKeyBesideAbsentField: "an unknown key beside an absent optional field",
    SourceSpelling: "a verbatim value in another case or spacing than the input's",
}
