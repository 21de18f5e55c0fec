//! The way from a whole reply to a value.

use std::any::Any;
use std::ops::Range;
use std::slice;

use super::bind::{WRAPPER_KEY, same_json};
use super::find::{find, first_opening, is_aside, is_quiet_after, surroundings};
use super::plan::Plan;
use super::{Issue, IssueKind, ParseError, Parsed, Parser};
use crate::output::{Cursor, Key, LlmOutput, Reader};
use crate::rules::{Invalid, Rules};

impl Parser {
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

    /// The value of a reply whose answer is clean JSON, its span, and whether it has `verbatim`s.
    #[inline]
    fn clean<T: LlmOutput>(&self, reply: &str) -> Option<(T, Range<usize>, bool)> {
        let start = self.clean_start(reply)?;
        let mut reader = Reader::new(reply, start, self.max_depth, &self.context);
        reader.null_means_default = self.framing.rewritten;
        let mut wrapper =
            if self.framing.wrapped { Some(open_wrapper(&mut reader)?) } else { None };
        let value = match &self.plan {
            None => read(&mut reader)?,
            Some(plan) => read_by(plan, &mut reader)?,
        };
        if let Some(cursor) = &mut wrapper {
            reader.field(&[], cursor)?;
        }
        let span = start..reader.position();
        let is_bare = reader.peek().is_none() && start == 0;
        (is_bare || self.stands_alone(reply, &span)).then_some((value, span, reader.saw_verbatim))
    }

    #[inline]
    fn clean_start(&self, reply: &str) -> Option<usize> {
        if reply.len() > self.max_size || self.framing.variant.is_some() || !self.choices.is_empty()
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

/// Reads by a run-time schema, whose `T` is `serde_json::Value`.
fn read_by<T: LlmOutput>(plan: &Plan, reader: &mut Reader<'_>) -> Option<T> {
    let value: &mut dyn Any = &mut plan.shortcut.as_ref()?(plan, reader);
    value.downcast_mut::<Option<T>>()?.take()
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
