//! The loop.

mod ask;
mod calls;
mod judge;
mod prompted;
mod repair;
mod verdict;

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use tokio::runtime::Handle;
use tokio::time::Instant;
use tracing::Instrument;

use self::verdict::{Candidate, Verdict};
use super::answer::Answer;
use super::error::{Failure, excerpt};
use super::feed::{Feed, Restart, Signal};
use super::form::Form;
use super::patch::Patch;
use super::record::Record;
use super::route::Router;
use super::settings::Settings;
use super::{
    AttemptOutcome, ExtractError, ExtractErrorKind, Extraction, Input, input, phrases, prompt,
    trace,
};
use crate::Path;
use crate::model::{Finish, Message, Reply, Request, Role, Tries, no_runtime};
use crate::parse::Parser;

type Outcome = Result<Extraction<Box<dyn Any + Send>>, ExtractError>;
pub(super) type Running<'a> = BoxFuture<'a, Outcome>;

pub(super) fn start<'a>(
    settings: Arc<Settings<'a>>,
    input: Input,
    feed: Option<Arc<Feed>>,
    wants_record: bool,
) -> Running<'a> {
    Box::pin(async move {
        let span = trace::run(&settings);
        let mut run = Run::new(&settings, input.messages, feed.as_deref(), wants_record)?;
        let driven = tokio::time::timeout(settings.timeout, run.drive().instrument(span.clone()));
        let result = driven.await.unwrap_or_else(|_| Err(run.timed_out()));
        trace::run_ended(&span, run.record.usage, result.as_ref().err().map(|error| error.kind));
        run.finish(result)
    })
}

/// The state of one extraction. It outlives the future that drives it, so a timeout loses nothing.
struct Run<'r> {
    settings: &'r Settings<'r>,
    feed: Option<&'r Feed>,
    answer_parser: Parser,
    tool_parser: Parser,
    router: Router<'r>,
    form: Form<'r>,

    /// Its messages are the preamble and then the history, which is never copied.
    request: Request,
    preamble_len: usize,
    /// The system messages at the head of the input, which the preamble has taken in.
    own_system: Vec<Message>,
    /// How many messages of the history are known to hold no native call or result.
    flattened: usize,
    /// How many messages of the history end with the input or with the last tool results.
    settled: usize,
    record: Record,
    /// Whether the caller will see the record of a success, for which the last reply is copied.
    wants_record: bool,
    /// When the request under way was sent.
    sent_at: Option<Instant>,
    /// What the stream has been shown of the current answer.
    streamed: Option<String>,
    /// The reply whose calls still wait for their answers.
    open: Option<calls::OpenTurn>,

    /// What the next reply may be, besides a whole answer.
    amendment: Option<Amendment<'r>>,
    restarts: Tries,
    repairs: u32,
    tool_steps: u32,
    has_patched: bool,
    has_doubted: bool,
    was_cut_off: bool,
    /// By tool and path, the step at which the model was told of an unknown key.
    doubted_keys: HashMap<(usize, Path), u32>,
    /// An answer that came beside calls, before their results.
    premature: Option<String>,
}

enum Amendment<'r> {
    /// A statement that the input does not hold what is missing.
    Decline,
    /// New values for some fields.
    Patch(Patch<'r>),
}

impl<'r> Run<'r> {
    fn new(
        settings: &'r Settings<'r>,
        mut messages: Vec<Message>,
        feed: Option<&'r Feed>,
        wants_record: bool,
    ) -> Result<Self, ExtractError> {
        let options = settings.options.clone().or(settings.client.options());
        let mut request = Request { options, ..Request::default() };
        let router = Router::new(settings, &request.options, feed.is_some());
        let mut prepare = || {
            Handle::try_current().map_err(|_| Failure::setup(no_runtime()))?;
            let parser = settings.check()?;
            request.source = source(settings, &messages)?;
            Ok::<_, Failure>((parser, Form::new(settings, router.route(), router.profile.dialect)?))
        };
        let (mut answer_parser, form) = match prepare() {
            Ok(prepared) => prepared,
            Err(failure) => return Err(failure.with(Record { messages, ..Record::default() })),
        };
        let mut tool_parser = settings.tool_parser();
        if let Some(source) = &request.source {
            answer_parser = answer_parser.source(source);
            if !settings.tools.is_empty() {
                tool_parser = tool_parser.source(source);
            }
        }
        let leading = messages.iter().take_while(|message| message.role == Role::System).count();
        let own_system = messages.drain(..leading).collect();
        let settled = messages.len();
        messages.reserve(2); // the preamble and the reply
        request.messages = messages;
        let mut run = Self {
            settings,
            feed,
            answer_parser,
            tool_parser,
            router,
            form,
            request,
            preamble_len: 0,
            own_system,
            flattened: 0,
            settled,
            record: Record::default(),
            wants_record,
            sent_at: None,
            streamed: None,
            open: None,
            amendment: None,
            restarts: Tries::default(),
            repairs: 0,
            tool_steps: 0,
            has_patched: false,
            has_doubted: false,
            was_cut_off: false,
            doubted_keys: HashMap::new(),
            premature: None,
        };
        run.lay_out_request();
        Ok(run)
    }

    fn lay_out_request(&mut self) {
        let preamble = prompt::preamble(self.settings, &self.form, &self.own_system);
        let old = std::mem::replace(&mut self.preamble_len, preamble.len());
        self.request.messages.splice(..old, preamble);
        self.form.apply(&mut self.request);
    }

    /// Follows the router, if it has changed its mind.
    fn reroute(&mut self) -> Result<(), Failure> {
        let route = self.router.route();
        if route != self.form.route {
            self.form = Form::new(self.settings, route, self.router.profile.dialect)?;
            self.lay_out_request();
        }
        Ok(())
    }

    async fn drive(&mut self) -> Result<Answer, Failure> {
        loop {
            self.check_token_budget()?;
            self.flatten_history();
            let verdict = self.ask().await?;
            if self.amendment.take().is_some() {
                self.form.apply(&mut self.request);
            }
            let candidate = match verdict {
                Verdict::Answer(candidate) => Some(candidate),
                Verdict::Calls(turn) => self.call_tools(turn).await?,
                Verdict::Invalid(flaw) => self.repair(flaw).map(|()| None)?,
                Verdict::Declined => return Err(self.declined()),
            };
            if let Some(answer) = candidate.and_then(|candidate| self.accept(candidate)) {
                return Ok(answer);
            }
        }
    }

    /// Gives the answer, unless the model must first be asked about it.
    fn accept(&mut self, candidate: Candidate<'r>) -> Option<Answer> {
        if self.question(&candidate.answer) {
            return None;
        }
        self.show_whole(&candidate);
        self.conclude(AttemptOutcome::Answered);
        let message = self.settings.tool_message.as_deref().unwrap_or(phrases::ACCEPTED);
        self.close_turn(Ok(message));
        Some(candidate.answer)
    }

    fn check_token_budget(&self) -> Result<(), Failure> {
        let used = self.record.usage.total();
        match self.settings.max_total_tokens {
            Some(limit) if used >= limit => Err(Failure::new(
                ExtractErrorKind::TokenBudget,
                format_args!(
                    "the run has used {used} tokens; the limit is `max_total_tokens` ({limit})"
                ),
            )),
            _ => Ok(()),
        }
    }

    /// Sets the outcome of the last attempt.
    fn conclude(&mut self, outcome: AttemptOutcome) {
        if let Some(attempt) = self.record.attempts.last_mut() {
            attempt.outcome = outcome;
        }
    }

    fn restart_stream(&mut self, why: impl FnOnce() -> Restart) {
        self.streamed = None;
        if let Some(feed) = self.feed {
            feed.push(Signal::Restart(why()));
        }
    }

    fn declined(&mut self) -> Failure {
        self.conclude(AttemptOutcome::Declined);
        self.close_turn(Ok(phrases::ACCEPTED));
        let invalid =
            self.record.attempts.iter().rev().find_map(|attempt| match &attempt.outcome {
                AttemptOutcome::Invalid(invalid) => Some(invalid.to_string()),
                _ => attempt.reply.as_ref()?.refusal().map(excerpt),
            });
        Failure::new(
            ExtractErrorKind::Declined,
            format_args!(
                "the model says that the input does not hold a whole `{}`: {}\nIf that is to be \
                 expected, extract an `Option` or make the fields optional",
                self.settings.schema.name(),
                invalid.unwrap_or_default()
            ),
        )
    }

    fn timed_out(&mut self) -> Failure {
        if let Some((attempt, sent_at)) = self.record.attempts.last_mut().zip(self.sent_at) {
            attempt.time = sent_at.elapsed();
        }
        let limit = self.settings.timeout;
        Failure::new(
            ExtractErrorKind::Timeout,
            format_args!("the run passed its `timeout` ({limit:?})"),
        )
    }

    fn finish(mut self, result: Result<Answer, Failure>) -> Outcome {
        self.close_turn(Err(phrases::RUN_ENDED));
        let mut messages = self.request.messages;
        messages.splice(..self.preamble_len, self.own_system);
        let Record { attempts, usage, tool_runs, .. } = self.record;
        match result {
            Ok(Answer { value, repairs, quotes }) => {
                Ok(Extraction { value, messages, attempts, usage, repairs, quotes, tool_runs })
            }
            Err(mut failure) => {
                self.settings.client.hide_secrets(&self.request.options, &mut failure.message);
                Err(failure.with(Record { messages, attempts, usage, tool_runs }))
            }
        }
    }
}

/// Checks the input, and gives its text if something quotes it.
fn source(settings: &Settings<'_>, input: &[Message]) -> Result<Option<Arc<str>>, Failure> {
    if input.iter().all(|message| message.role == Role::System) {
        return Err(Failure::setup("the input has no message for the model to answer"));
    }
    if !settings.needs_source() {
        return Ok(None);
    }
    let no_text = "a `verbatim` field must quote the input, which has no text: give the text too, \
                   or drop `verbatim`";
    input::source(input).map(Some).ok_or_else(|| Failure::setup(no_text))
}

/// The error that a reply is in itself, whatever it holds.
fn stopped(reply: &Reply, is_plain: bool) -> Option<Failure> {
    let (kind, message) = match reply.finish() {
        Finish::Refusal => {
            let words = excerpt(reply.refusal().unwrap_or(reply.text()));
            (ExtractErrorKind::Refusal, format!("the model refused: {words:?}"))
        }
        Finish::ContentFilter => {
            let reason = excerpt(reply.finish_raw().unwrap_or("no reason given"));
            (
                ExtractErrorKind::ContentFilter,
                format!("blocked by the provider's content filter ({reason})"),
            )
        }
        Finish::Other if reply.is_truncated() || (is_plain && reply.whole_only_as_json) => {
            let reason = excerpt(reply.finish_raw().unwrap_or("no reason given"));
            (ExtractErrorKind::Unfinished, format!("the reply may have been cut short ({reason})"))
        }
        _ if reply.is_truncated() => (
            ExtractErrorKind::TokenLimit,
            format!(
                "the reply was cut off at the token limit, after {} output tokens: raise \
                 `max_tokens` in the `ModelOptions`, or ask for less",
                reply.usage().output
            ),
        ),
        _ => return None,
    };
    Some(Failure::new(kind, message))
}
