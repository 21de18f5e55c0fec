//! The parser's options and limits.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use super::choices::Choices;
use super::names::Names;
use super::plan::Plan;
use super::syntax::MAX_TEXT;
use super::{Issue, IssueKind, ParseError};
use crate::output::LlmOutput;
use crate::rules::{Context, Path, Source};

/// The deepest nesting that can be allowed without risk to a thread's stack.
const MAX_DEPTH: usize = 512;

/// How a request departed from the type's own schema, for the parser to undo.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Framing {
    /// The answer was asked for as `{"value": …}`.
    pub wrapped: bool,
    /// A provider's dialect was used, so its forms of maps, tuples and defaults are no repairs.
    pub rewritten: bool,
    /// The reply is the arguments of the tool for the root enum's variant at this index.
    pub variant: Option<usize>,
}

/// Parses replies, with options and limits.
///
/// ```
/// use typed_llm::Parser;
///
/// let strict = Parser::new().allow_repairs(false);
/// assert_eq!(strict.parse::<Vec<u8>>("[1, 2]")?, [1, 2]);
/// assert!(strict.parse::<Vec<u8>>("[1, 2,]").is_err());
/// # Ok::<(), typed_llm::ParseError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Parser {
    pub(super) max_size: usize,
    pub(super) max_depth: usize,
    pub(super) allow_repairs: bool,
    pub(super) framing: Framing,
    pub(super) context: Context,
    pub(super) choices: Vec<Arc<Choices>>,
    /// A run-time schema's plan, in place of the type's.
    pub(super) plan: Option<Arc<Plan>>,
}

impl Default for Parser {
    fn default() -> Self {
        Self::new()
    }
}

impl Parser {
    /// A parser that repairs, for replies of up to 16 MiB and 128 levels.
    pub const fn new() -> Self {
        Self {
            max_size: 16 << 20,
            max_depth: 128,
            allow_repairs: true,
            framing: Framing { wrapped: false, rewritten: false, variant: None },
            context: Context::EMPTY,
            choices: Vec::new(),
            plan: None,
        }
    }

    /// The input that `verbatim` fields must be words of.
    pub fn source(mut self, input: impl AsRef<str>) -> Self {
        self.context.source = Some(Arc::new(Source::new(input.as_ref().into())));
        self
    }

    /// With `false`, whatever would be a repair is an issue.
    pub fn allow_repairs(mut self, allow: bool) -> Self {
        self.allow_repairs = allow;
        self
    }

    /// The longest reply in bytes, which can be up to 256 MiB.
    pub fn max_size(mut self, bytes: usize) -> Self {
        self.max_size = bytes.min(MAX_TEXT);
        self
    }

    /// The deepest nesting of objects and lists, which can be up to 512.
    pub fn max_depth(mut self, levels: usize) -> Self {
        self.max_depth = levels.min(MAX_DEPTH);
        self
    }

    /// A value for the validators that take a context of its type.
    pub fn context(mut self, value: impl Any + Send + Sync) -> Self {
        self.context.values.push(Arc::new(value));
        self
    }

    /// Narrows the strings at `path`, such as `lines[].category`, to `values`.
    pub fn choices(
        mut self,
        path: &str,
        values: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.choices.push(Arc::new(Choices::new(path, values)));
        self
    }

    /// Says how the request asked for the answer, when that was not by the type's own schema.
    pub fn framing(mut self, framing: Framing) -> Self {
        self.framing = framing;
        self
    }

    /// A parser of `serde_json::Value`s that follows `plan`.
    #[cfg(feature = "dynamic")]
    pub(crate) fn with_plan(self, plan: impl Into<Arc<Plan>>) -> Self {
        Self { plan: Some(plan.into()), ..self }
    }

    pub(super) fn plan_of<T: LlmOutput>(&self) -> Arc<Plan> {
        self.plan.clone().unwrap_or_else(Plan::of::<T>)
    }

    pub(super) fn choices_at(&self, path: impl FnOnce() -> Path) -> Option<&Names> {
        let path = (!self.choices.is_empty()).then(path)?;
        self.choices.iter().rev().find_map(|choices| choices.at(&path))
    }

    pub(super) fn check_size(&self, size: usize) -> Result<(), ParseError> {
        if size <= self.max_size {
            return Ok(());
        }
        let expected = format!("a reply of at most {} bytes (the limit `max_size`)", self.max_size);
        Err(Issue::of_reply(IssueKind::Limit, expected, "a longer one", 0..0).into())
    }

    pub(super) fn too_deep(&self, span: Range<usize>) -> Issue {
        let expected =
            format!("a nesting depth of at most {} (the limit `max_depth`)", self.max_depth);
        Issue::of_reply(IssueKind::Limit, expected, "a deeper one", span)
    }
}
