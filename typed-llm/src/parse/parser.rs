//! The parser's options, and the way from a reply to a value.

use std::any::Any;
use std::ops::Range;
use std::slice;
use std::sync::Arc;

use super::bind::{WRAPPER_KEY, same_json};
use super::choices::Choices;
use super::find::{find, first_opening, is_aside, is_quiet_after, surroundings};
use super::names::Names;
use super::plan::Plan;
use super::syntax::MAX_TEXT;
use super::{Issue, IssueKind, ParseError, Parsed, StreamParser};
use crate::output::{Cursor, Key, LlmOutput, Reader};
use crate::rules::{Context, Invalid, Path, Rules, Source};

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

    /// The one valid `T` in `reply`.
    ///
    /// # Errors
    ///
    /// With every issue, if the reply has no such value, or has more than one reading.
    #[inline]
    pub fn parse<T: LlmOutput>(&self, reply: &str) -> Result<T, ParseError> {
        match self.clean(reply) {
            Some((value, ..)) => Ok(value),
            None => self.lenient(reply, false).map(|parsed| parsed.value),
        }
    }

    /// As [`parse`](Self::parse), with the repairs that it made.
    ///
    /// # Errors
    ///
    /// As `parse`.
    pub fn parse_detailed<T: LlmOutput>(&self, reply: &str) -> Result<Parsed<T>, ParseError> {
        match self.clean(reply) {
            Some((value, span, false)) => Ok(Parsed {
                value,
                repairs: surroundings(reply, &span).collect(),
                quotes: Vec::new(),
                unchecked: Vec::new(),
            }),
            _ => self.lenient(reply, true),
        }
    }

    /// Whether both replies hold a valid `T`, and the same one.
    pub fn same_answer<T: LlmOutput>(&self, a: &str, b: &str) -> bool {
        self.tidy::<T>(a).zip(self.tidy::<T>(b)).is_some_and(|(a, b)| same_json(&a, &b, true))
    }

    /// The clean JSON that a valid reply is read as.
    pub(crate) fn tidy<T: LlmOutput>(&self, reply: &str) -> Option<String> {
        self.clean_up(reply, &self.plan_of::<T>(), false).ok().map(|parsed| parsed.value)
    }

    /// A parser with these options for a reply that comes in chunks.
    pub fn stream<T: LlmOutput>(&self) -> StreamParser<T> {
        StreamParser::with(self.clone())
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

    /// The value of a reply whose answer is clean JSON, its span, and whether it has `verbatim`s.
    #[inline]
    fn clean<T: LlmOutput>(&self, reply: &str) -> Option<(T, Range<usize>, bool)> {
        let start = self.clean_start(reply)?;
        let mut reader = Reader::new(reply, start, self.max_depth, &self.context);
        reader.null_means_default = self.framing.rewritten;
        let mut wrapper =
            if self.framing.wrapped { Some(open_wrapper(&mut reader)?) } else { None };
        let value = read(&mut reader)?;
        if let Some(cursor) = &mut wrapper {
            reader.field(&[], cursor)?;
        }
        let span = start..reader.position();
        let is_bare = reader.peek().is_none() && start == 0;
        (is_bare || self.stands_alone(reply, &span)).then_some((value, span, reader.saw_verbatim))
    }

    #[inline]
    fn clean_start(&self, reply: &str) -> Option<usize> {
        if reply.len() > self.max_size
            || self.framing.variant.is_some()
            || !self.choices.is_empty()
            || self.plan.is_some()
        {
            return None;
        }
        match reply.as_bytes().first()? {
            b'{' | b'"' => Some(0),
            _ if !self.allow_repairs || reply.trim_ascii_start().starts_with('"') => Some(0),
            _ => Some(first_opening(reply).unwrap_or(0)),
        }
    }

    fn stands_alone(&self, reply: &str, span: &Range<usize>) -> bool {
        self.allow_repairs
            && reply[span.clone()].starts_with(['{', '['])
            && !reply[..span.start].ends_with(['"', '\''])
            && !reply.starts_with(['\'', '“', '‘'])
            && is_quiet_after(reply, span.end)
            && !is_aside(reply, span)
    }

    #[inline(never)]
    fn lenient<T: LlmOutput>(&self, reply: &str, detailed: bool) -> Result<Parsed<T>, ParseError> {
        let Parsed { value: json, repairs, quotes, unchecked } =
            self.clean_up(reply, &self.plan_of::<T>(), detailed)?;
        let value = Reader::canonical(&json, &self.context, read)
            .map_err(|invalid| rejected(invalid, reply))?;
        Ok(Parsed { value, repairs, quotes, unchecked })
    }

    /// The reply's answer as clean JSON.
    fn clean_up(
        &self,
        reply: &str,
        plan: &Plan,
        detailed: bool,
    ) -> Result<Parsed<String>, ParseError> {
        self.check_size(reply.len())?;
        self.choices.iter().try_for_each(|choices| choices.check(plan, self.framing.variant))?;
        let log = find(reply, plan, self, detailed)?;
        Ok(Parsed {
            value: log.json,
            repairs: log.repairs,
            quotes: log.quotes,
            unchecked: log.unchecked,
        })
    }
}

/// One copy of a type's reader serves both the clean and the lenient way.
#[inline(never)]
pub(super) fn read<T: LlmOutput>(reader: &mut Reader<'_>) -> Option<T> {
    T::read(reader, &Rules::NONE)
}

fn open_wrapper(reader: &mut Reader<'_>) -> Option<Cursor> {
    const KEY: Key = Key::new(WRAPPER_KEY, 0);
    let mut cursor = reader.object()?;
    (reader.field(slice::from_ref(&KEY), &mut cursor)? == 0).then_some(cursor)
}

/// What the type refused of JSON that fits its shape: two spellings of one item in a set, say.
fn rejected(invalid: Invalid, reply: &str) -> ParseError {
    let issue = |(path, message)| Issue {
        path,
        ..Issue::of_reply(IssueKind::Rejected, message, "", 0..reply.len())
    };
    ParseError::new(invalid.complaints.into_iter().map(issue).collect(), 0)
}
