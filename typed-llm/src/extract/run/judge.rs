//! Decides what a reply is.

use serde::de::IgnoredAny;

use super::verdict::{Candidate, Flaw, Turn, Verdict, arguments};
use super::{Amendment, Run};
use crate::extract::form::Channel;
use crate::extract::patch::{Correction, Draft};
use crate::extract::{InvalidReply, Strategy, found, phrases};
use crate::model::{Reply, ToolCall};
use crate::parse::{Framing, Parser};

impl<'r> Run<'r> {
    pub(super) fn judge(&self, reply: &Reply) -> Verdict<'r> {
        let calls = reply.message().tool_calls();
        let (answers, others): (Vec<_>, Vec<_>) = calls.partition(|call| self.carries_answer(call));
        let strategy = self.form.route.strategy;
        if answers.is_empty() && others.is_empty() {
            let text = reply.text();
            let mut verdict = self.judge_text(text);
            let honoured = strategy != Strategy::Tool && is_bare_json(text);
            match &mut verdict {
                _ if honoured => self.router.honoured(),
                Verdict::Invalid(flaw) => flaw.ignored = !text.trim().is_empty(),
                _ => {}
            }
            return verdict;
        }
        if strategy == Strategy::Tool {
            self.router.honoured();
        }
        match others.first() {
            None => self.judge_calls(&answers),
            Some(call) if self.settings.tools.is_empty() => {
                Flaw::new(InvalidReply::UnknownTool(call.name.clone())).into()
            }
            Some(_) => {
                let beside = (!answers.is_empty()).then(|| self.judge_calls(&answers));
                Verdict::Calls(Turn::native(others, beside))
            }
        }
    }

    /// Whether a call goes to one of the loop's own tools, not the caller's.
    pub(super) fn carries_answer(&self, call: &ToolCall) -> bool {
        [phrases::CORRECT_TOOL, phrases::DECLINE_TOOL].contains(&call.name.as_str())
            || (!self.settings.schema.is_text() && self.form.output_tool(&call.name).is_some())
    }

    fn judge_calls(&self, calls: &[&ToolCall]) -> Verdict<'r> {
        let first = calls[0];
        let tool = self.form.output_tool(&first.name);
        let framing = tool.map(|tool| tool.framing()).unwrap_or_default();
        let repeats = |call: &&ToolCall| {
            let parser = || self.answer_parser.clone().framing(framing);
            call.name == first.name
                && (call.arguments == first.arguments
                    || (self.settings.reading.same)(&parser(), &call.arguments, &first.arguments))
        };
        if !calls[1..].iter().all(repeats) {
            return Flaw::new(InvalidReply::SeveralAnswers(calls.len())).into();
        }
        match (tool, &self.amendment) {
            (Some(tool), _) if tool.is_none() => self.nothing(),
            (Some(tool), _) => {
                let is_null =
                    self.settings.schema.is_optional() && first.arguments.trim() == "null";
                let text = if is_null { "null" } else { arguments(first) };
                self.judge_answer(Draft { text, framing, wire: Some(tool) })
            }
            (None, Some(_)) if first.name == phrases::DECLINE_TOOL => self.nothing(),
            (None, Some(Amendment::Patch(patch))) => {
                self.judge_answer(patch.draft().with_text(&first.arguments))
            }
            (None, _) => Flaw::new(InvalidReply::UnknownTool(first.name.clone())).into(),
        }
    }

    fn judge_text(&self, text: &str) -> Verdict<'r> {
        let wire = match self.form.channel {
            Channel::Text => return self.judge_prose(text),
            Channel::Json { wire, .. } => Some(wire),
            Channel::Calls { .. } => None,
        };
        if self.form.route.prompted_tools
            && let Some(verdict) = self.judge_prompted(text)
        {
            return verdict;
        }
        let unframed = self.form.asks_if_found.then(|| found::unframe(text)).flatten();
        let text = unframed.as_deref().unwrap_or(text);
        self.judge_answer(Draft { text, framing: self.text_framing(), wire })
    }

    /// How an answer in the reply's text is framed. The schema that allows declining wraps it.
    pub(super) fn text_framing(&self) -> Framing {
        let is_wrapped = matches!(self.amendment, Some(Amendment::Decline))
            && self.form.route.strategy == Strategy::Provider;
        let framing = self.form.framing();
        Framing { wrapped: framing.wrapped || is_wrapped, ..framing }
    }

    /// Takes the text itself for the value.
    pub(super) fn judge_prose(&self, text: &str) -> Verdict<'r> {
        let answer = match text.trim_start().strip_prefix("<think>") {
            Some(rest) => rest.split_once("</think>").map_or("", |(_, answer)| answer),
            None => text,
        };
        match answer.trim() {
            "" => Flaw::new(InvalidReply::Empty).into(),
            answer => self.parse_json(&serde_json::Value::from(answer).to_string()),
        }
    }

    /// Reads a whole answer, or whatever else the last repair allowed.
    pub(super) fn judge_answer(&self, draft: Draft<'r, &str>) -> Verdict<'r> {
        match &self.amendment {
            Some(Amendment::Decline) if is_null(draft.text) => self.nothing(),
            None | Some(Amendment::Decline) => self.parse(draft),
            Some(Amendment::Patch(patch)) => match patch.read(draft.text) {
                Correction::Merged(merged) => self.parse(merged.with_text(&merged.text)),
                Correction::Whole => self.parse(draft),
                Correction::Declined => self.nothing(),
                Correction::Unusable(error) => Flaw::new(InvalidReply::Parse(error)).into(),
            },
        }
    }

    /// The model says that the input holds no value, which only an `Option` can express.
    pub(super) fn nothing(&self) -> Verdict<'r> {
        if self.settings.schema.is_optional() { self.parse_json("null") } else { Verdict::Declined }
    }

    fn parse_json(&self, text: &str) -> Verdict<'r> {
        self.parse(Draft { text, framing: Framing::default(), wire: None })
    }

    fn parse(&self, draft: Draft<'r, &str>) -> Verdict<'r> {
        let parser = self.answer_parser.clone().framing(draft.framing);
        let kept = || draft.with_text(draft.text.to_owned());
        let may_be_needed = self.feed.is_some() || !self.settings.tools.is_empty();
        match (self.settings.reading.parse)(&parser, draft.text) {
            Ok(answer) => Verdict::Answer(Candidate { answer, draft: may_be_needed.then(kept) }),
            Err(error) => {
                Flaw { draft: Some(kept()), ..Flaw::new(InvalidReply::Parse(error)) }.into()
            }
        }
    }
}

fn is_bare_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '[']) || serde_json::from_str::<IgnoredAny>(text).is_ok()
}

fn is_null(text: &str) -> bool {
    let parser = Parser::new().framing(Framing { wrapped: true, ..Framing::default() });
    matches!(parser.parse::<Option<serde_json::Value>>(text), Ok(None))
}
