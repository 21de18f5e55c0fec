//! Sends the request until a reply comes, whole or streamed.

use std::borrow::Cow;
use std::time::Duration;

use futures_util::StreamExt;
use tokio::time::Instant;
use tracing::Instrument;

use super::verdict::{Candidate, Flaw, Verdict};
use super::{Amendment, Run, stopped};
use crate::extract::error::Failure;
use crate::extract::feed::{Feed, Restart, Signal};
use crate::extract::form::Channel;
use crate::extract::{
    Attempt, AttemptOutcome, ExtractErrorKind, InvalidReply, Strategy, found, prompt, trace,
};
use crate::model::{Delta, Finish, Message, ModelError, ModelErrorKind, Reply, Usage};
use crate::parse::{Framing, ParseError, Repair, RepairKind};

enum Heard {
    Whole(Reply),
    /// The stream was cancelled at this issue.
    Cancelled(ParseError),
    Failed(ModelError),
    /// The stream broke after it began, which the client does not retry.
    Broken(ModelError),
}

impl<'r> Run<'r> {
    pub(super) async fn ask(&mut self) -> Result<Verdict<'r>, Failure> {
        loop {
            let error = match self.send().await {
                Heard::Whole(reply) => return self.hear(reply),
                Heard::Cancelled(issue) => {
                    // Half a call cannot be sent back, so the history gets what it said as text.
                    let said = self.streamed.take().unwrap_or_default();
                    self.keep(Reply::from(said).with_finish(Finish::Other));
                    return Ok(Flaw::new(InvalidReply::Parse(issue)).into());
                }
                Heard::Broken(error) => {
                    self.note_failure(&error);
                    let client = &self.settings.client;
                    match client.delay_after(error.clone(), &mut self.restarts) {
                        Ok(delay) => {
                            self.restart_stream(|| Restart::Interrupted(error));
                            tokio::time::sleep(delay).await;
                            self.check_token_budget()?;
                            continue;
                        }
                        Err(error) => error,
                    }
                }
                Heard::Failed(error) => {
                    self.note_failure(&error);
                    error
                }
            };
            if error.kind() == ModelErrorKind::InvalidGeneration {
                if let Some(generation) = error.generation() {
                    self.keep(Reply::from(generation).with_finish(Finish::Other));
                }
                return Ok(Flaw::new(InvalidReply::Rejected(error)).into());
            }
            self.step_down(error)?;
        }
    }

    async fn send(&mut self) -> Heard {
        let strategy = self.form.route.strategy;
        let (time, usage, outcome) = (Duration::ZERO, Usage::default(), AttemptOutcome::Stopped);
        // Most runs have one attempt, and a first push would make room for four.
        self.record.attempts.reserve_exact(usize::from(self.record.attempts.is_empty()));
        self.record.attempts.push(Attempt { strategy, time, usage, reply: None, outcome });
        let span = trace::request(self.settings, &self.request, strategy);
        let sent_at = *self.sent_at.insert(Instant::now());
        let heard = match self.feed {
            Some(feed) => Box::pin(self.listen(feed).instrument(span.clone())).await,
            None => {
                let reply = self.settings.client.send(&self.request).instrument(span.clone()).await;
                reply.map_or_else(Heard::Failed, Heard::Whole)
            }
        };
        self.sent_at = None;
        let usage = match &heard {
            Heard::Whole(reply) => {
                trace::replied(&span, reply, self.settings.trace_content);
                reply.usage()
            }
            Heard::Failed(error) | Heard::Broken(error) => {
                trace::failed(&span, error);
                error.usage()
            }
            Heard::Cancelled(_) => usage,
        };
        self.record.usage += usage;
        if let Some(attempt) = self.record.attempts.last_mut() {
            (attempt.time, attempt.usage) = (sent_at.elapsed(), usage);
        }
        heard
    }

    /// Passes the pieces of the answer on to the stream.
    async fn listen(&mut self, feed: &Feed) -> Heard {
        feed.flush().await;
        let mut deltas = self.settings.client.send_streamed(&self.request);
        // A correction is not the answer, and a refusal to answer must not count as an issue.
        let shows = !matches!(self.amendment, Some(Amendment::Patch(_)));
        let may_cancel = self.settings.cancel_on_issue
            && self.settings.tools.is_empty()
            && self.amendment.is_none();
        let mut call: Option<(usize, Framing)> = None;
        let mut began = false;
        let mut opening = String::new();
        while let Some(delta) = deltas.next().await {
            let was_begun = std::mem::replace(&mut began, true);
            let (text, framing) = match (delta, self.form.channel) {
                (Ok(Delta::Done(reply)), _) => return Heard::Whole(*reply),
                (Err(error), _) if was_begun => return Heard::Broken(error),
                (Err(error), _) => return Heard::Failed(error),
                (Ok(Delta::Text(text)), Channel::Text | Channel::Json { .. }) => {
                    (text, self.text_framing())
                }
                (Ok(Delta::ToolCall { index, name }), Channel::Calls { .. }) => {
                    let tool = self.form.output_tool(&name).filter(|tool| !tool.is_none());
                    call = call.or(tool.map(|tool| (index, tool.framing())));
                    continue;
                }
                (Ok(Delta::Arguments { index, text }), _) => match call {
                    Some((answer, framing)) if answer == index => (text, framing),
                    _ => continue,
                },
                _ => continue,
            };
            if !shows || (self.streamed.is_none() && opening.is_empty() && text.trim().is_empty()) {
                continue;
            }
            let text = if self.form.asks_if_found && self.streamed.is_none() {
                opening.push_str(&text);
                let Some(text) = found::unframe(&opening) else { continue };
                text
            } else {
                text
            };
            let is_plain = matches!(self.form.channel, Channel::Text);
            let streamed = self.streamed.get_or_insert_with(|| {
                let watched = may_cancel && !is_plain && text.trim_start().starts_with(['{', '[']);
                let parser = Box::new(self.answer_parser.clone().framing(framing));
                feed.push(Signal::Begin { parser, watched });
                if is_plain {
                    feed.push(Signal::Text("\"".to_owned()));
                }
                String::new()
            });
            streamed.push_str(&text);
            feed.push(Signal::Text(if is_plain { escaped(&text) } else { text }));
            feed.flush().await;
            if let Some(issue) = may_cancel.then(|| feed.take_issue()).flatten() {
                return Heard::Cancelled(issue);
            }
        }
        Heard::Broken(ModelError::new(
            ModelErrorKind::Transport,
            "the stream ended before the reply",
        ))
    }

    /// Makes sure that what the stream was shown last is the accepted answer.
    pub(super) fn show_whole(&mut self, Candidate { answer, draft }: &Candidate<'_>) {
        let (Some(feed), Some(draft)) = (self.feed, draft) else { return };
        if let Some(shown) = &self.streamed {
            let shown = match self.form.channel {
                Channel::Text => format!("\"{}\"", escaped(shown.trim())).into(),
                _ => Cow::from(shown.trim()),
            };
            let misled = |repair| could_mislead(repair, &draft.text);
            if shown == draft.text.trim() && !answer.repairs.iter().any(misled) {
                return;
            }
            self.restart_stream(|| Restart::Superseded);
        }
        let tidy = (self.settings.reading.tidy)(
            &self.answer_parser.clone().framing(draft.framing),
            &draft.text,
        );
        feed.push(Signal::Begin { parser: Box::new(self.answer_parser.clone()), watched: false });
        feed.push(Signal::Text(tidy.unwrap_or_default()));
    }

    fn hear(&mut self, reply: Reply) -> Result<Verdict<'r>, Failure> {
        self.restarts = Default::default();
        let has_declined =
            reply.finish() == Finish::Refusal && reply.finish_raw() == Some(Reply::DECLINED);
        let verdict = match stopped(&reply, matches!(self.form.channel, Channel::Text)) {
            Some(_) if has_declined => Ok(self.nothing()),
            None => {
                self.was_cut_off = false;
                Ok(self.judge(&reply))
            }
            Some(failure) if failure.kind == ExtractErrorKind::TokenLimit => {
                let verdict = self.rambled(&reply).map(Verdict::from);
                verdict.or_else(|| self.cut_off_calls(&reply)).ok_or(failure)
            }
            Some(failure) => Err(failure),
        };
        let is_final =
            matches!(&verdict, Ok(Verdict::Answer(it)) if it.answer.doubts().next().is_none());
        if self.wants_record || !is_final {
            self.keep(reply);
        }
        verdict
    }

    /// Puts a reply in the history and the record.
    fn keep(&mut self, reply: Reply) {
        self.request.messages.push(reply.message().clone());
        self.open_turn();
        if let Some(attempt) = self.record.attempts.last_mut() {
            attempt.reply = Some(reply);
        }
    }

    fn note_failure(&mut self, error: &ModelError) {
        if let Some(attempt) = self.record.attempts.last_mut() {
            attempt.reply =
                self.streamed.clone().map(|text| Reply::from(text).with_finish(Finish::Other));
            attempt.outcome = AttemptOutcome::Failed(error.clone());
        }
    }

    /// Moves to another mechanism if the provider has refused this one, or else fails.
    fn step_down(&mut self, error: ModelError) -> Result<(), Failure> {
        let kind = error.kind();
        if kind == ModelErrorKind::SchemaRefused && self.amendment.take().is_some() {
            // The type's own schema was accepted before, so this says nothing about it.
            self.form.apply(&mut self.request);
            self.request.messages.push(Message::user(prompt::again(&self.form)));
            return Ok(());
        }
        if self.router.refused(kind) {
            if self.streamed.is_some() {
                self.restart_stream(|| Restart::Interrupted(error));
            }
            self.reroute()?;
            self.flatten_history();
            return Ok(());
        }
        let strategy = self.settings.strategy;
        let message = match kind {
            ModelErrorKind::Unsupported(_) | ModelErrorKind::SchemaRefused
                if strategy != Strategy::Auto =>
            {
                let other = self.router.best(Some(strategy));
                format!(
                    "{error}. `Strategy::{strategy:?}` was asked for: try `Strategy::{other:?}` or `Strategy::Auto`"
                )
            }
            _ => error.to_string(),
        };
        self.conclude(AttemptOutcome::Failed(error));
        Err(match kind {
            ModelErrorKind::ContentFilter => Failure::new(ExtractErrorKind::ContentFilter, message),
            _ => Failure::new(ExtractErrorKind::Model(kind), message),
        })
    }
}

/// Whether a reader that could not see ahead may have taken something else for the answer.
fn could_mislead(repair: &Repair, reply: &str) -> bool {
    match repair.kind() {
        RepairKind::Prose => {
            reply.get(repair.span()).is_none_or(|prose| prose.contains(['[', '{', '"']))
        }
        RepairKind::Reasoning => !reply.trim_start().starts_with("<think>"),
        RepairKind::PlainAnswer
        | RepairKind::Encoded
        | RepairKind::SingleItem
        | RepairKind::Wrapper
        | RepairKind::Duplicate => repair.path().is_root(),
        _ => false,
    }
}

/// The text as it stands inside a JSON string.
fn escaped(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}
