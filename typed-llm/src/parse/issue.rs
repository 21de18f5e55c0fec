//! Why a reply was refused.

use std::fmt::{self, Write};
use std::ops::Range;

use crate::rules::{Path, shorten};

/// How much of the reply an issue quotes, in characters.
const EXCERPT: usize = 60;
/// How many issues `Display` lists, and how many [`ParseError::feedback`] does.
const SHOWN: (usize, usize) = (8, 40);
/// The most that a message spends on one part of one issue, in characters.
const PART: usize = 320;

/// A reply that is not a valid value, with every problem found in it.
///
/// Its text lists the first few issues, in words that suit a person and a model alike.
#[derive(Clone, PartialEq, Eq)]
pub struct ParseError {
    issues: Vec<Issue>,
    omitted: usize,
}

/// One problem in a reply.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Issue {
    pub(super) path: Path,
    pub(super) kind: IssueKind,
    pub(super) expected: String,
    pub(super) found: String,
    pub(super) span: Range<usize>,
    /// Whether a new value at `span` can mend it, or a new key there if it is `Missing`.
    #[serde(skip)]
    pub(super) patchable: bool,
}

/// What is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum IssueKind {
    /// The reply holds no answer: it is empty, prose, reasoning alone, or the schema.
    NoAnswer,
    /// The reply stops before its answer or its reasoning ends.
    Truncated,
    /// The answer's syntax has no one reading.
    Syntax,
    /// There are two readings: different answers, values for one key, or variants.
    Ambiguous,
    /// A required field is absent.
    Missing,
    /// A key is not the type's, where that is not allowed.
    UnknownKey,
    /// A value is of another type, and no conversion is lossless.
    WrongType,
    /// A name is not one of the enum's, or of the given choices.
    UnknownVariant,
    /// A number is outside its `range` or its type.
    Range,
    /// A string or collection is outside its `length`.
    Length,
    /// A string does not match its `pattern`.
    Pattern,
    /// A string is not in its `format`.
    Format,
    /// A `verbatim` string is not in the input.
    NotInInput,
    /// A validator, a conversion or a run-time schema refused the value.
    Rejected,
    /// It needs a repair, and repairs are off.
    NeedsRepair,
    /// The reply is too large, too deep or too tangled to read.
    Limit,
}

impl Issue {
    pub(super) fn of_reply(
        kind: IssueKind,
        expected: impl Into<String>,
        found: impl Into<String>,
        span: Range<usize>,
    ) -> Self {
        Self {
            path: Path::default(),
            kind,
            expected: expected.into(),
            found: found.into(),
            span,
            patchable: false,
        }
    }

    /// Where the problem is. Wrappers around the answer are not part of it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What is wrong.
    pub fn kind(&self) -> IssueKind {
        self.kind
    }

    /// What would have been valid; for [`IssueKind::Rejected`], the validator's message.
    pub fn expected(&self) -> &str {
        &self.expected
    }

    /// A short excerpt or description of what is there.
    pub fn found(&self) -> &str {
        &self.found
    }

    /// The bytes of the reply that it concerns; for a missing field, its object.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }
}

impl fmt::Display for Issue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_root() {
            write!(f, "{}: ", shorten(&self.path.to_string(), PART))?;
        }
        let (expected, found) = (shorten(&self.expected, PART), &self.found);
        match self.kind {
            IssueKind::Missing => write!(f, "missing, expected {expected}"),
            IssueKind::Rejected if found.is_empty() => f.write_str(&expected),
            IssueKind::Rejected => write!(f, "{expected} (found {found})"),
            _ => write!(f, "expected {expected}, found {found}"),
        }
    }
}

impl ParseError {
    pub(super) fn new(issues: Vec<Issue>, omitted: usize) -> Self {
        Self { issues, omitted }
    }

    /// The problems; never empty.
    pub fn issues(&self) -> &[Issue] {
        &self.issues
    }

    /// How many more there are. Issues are only counted once they fill 8 MiB.
    pub fn omitted(&self) -> usize {
        self.omitted
    }

    /// The text of `Display`, with more of the issues, for sending back to a model.
    pub fn feedback(&self) -> String {
        self.list(SHOWN.1)
    }

    fn list(&self, most: usize) -> String {
        let count = self.issues.len() + self.omitted;
        if let ([issue], 1) = (&self.issues[..], count) {
            return issue.to_string();
        }
        let mut text = format!("{count} problems:");
        for issue in self.issues.iter().take(most) {
            let _ = write!(text, "\n- {issue}");
        }
        if count > most {
            let _ = write!(text, "\n- and {} more", count - most.min(self.issues.len()));
        }
        text
    }
}

impl From<Issue> for ParseError {
    fn from(issue: Issue) -> Self {
        Self::new(vec![issue], 0)
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.list(SHOWN.0))
    }
}

impl fmt::Debug for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ParseError({self})")
    }
}

impl std::error::Error for ParseError {}

/// The start of a piece of the reply, on one line.
pub(super) fn excerpt(text: &str) -> String {
    shorten(text.trim(), EXCERPT)
}
