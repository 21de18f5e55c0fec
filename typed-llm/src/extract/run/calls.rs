//! Runs the tools that a reply calls, and gives every call its answer.

use std::any::Any;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join_all;
use tokio::time::Instant;
use tracing::Instrument;

use super::verdict::{Candidate, Turn, Verdict, arguments};
use super::{Run, prompted};
use crate::extract::error::{Failure, excerpt};
use crate::extract::feed::{Feed, Restart, Signal};
use crate::extract::settings::Settings;
use crate::extract::tool::DONE;
use crate::extract::{
    AttemptOutcome, ExtractErrorKind, InvalidReply, Tool, ToolError, ToolRun, ToolStatus, phrases,
    trace,
};
use crate::model::{Message, Reply, ToolCall};

/// The last message of the history is a reply that has had no answer yet.
pub(super) struct OpenTurn {
    /// Where its calls begin in the record's `tool_runs`.
    first_run: usize,
    prompted: bool,
}

/// A call that has passed every check.
struct Job<'r> {
    tool: &'r Tool<'r>,
    arguments: Box<dyn Any + Send>,
}

impl<'r> Run<'r> {
    pub(super) fn open_turn(&mut self) {
        self.open = Some(OpenTurn { first_run: self.record.tool_runs.len(), prompted: false });
    }

    /// Answers each call of the open turn: with its tool's result, or else with `otherwise`.
    /// Gives whether any call got `otherwise`.
    pub(super) fn close_turn(&mut self, otherwise: Result<&str, &str>) -> bool {
        let Some(OpenTurn { first_run, prompted }) = self.open.take() else { return false };
        let has_runs = self.record.tool_runs.len() > first_run;
        let used = self.answer_calls(first_run, prompted, otherwise);
        if has_runs {
            self.settled = self.request.messages.len() - self.preamble_len;
        }
        used
    }

    fn answer_calls(
        &mut self,
        first_run: usize,
        prompted: bool,
        otherwise: Result<&str, &str>,
    ) -> bool {
        let runs = &self.record.tool_runs[first_run..];
        if prompted {
            let results = runs.iter().map(|run| (&*run.call.name, &*run.result, is_error(run)));
            self.request.messages.push(Message::user(prompted::results(results)));
            return false;
        }
        let mut runs = runs.iter().peekable();
        let mut used = false;
        let answer = |call: &ToolCall| {
            let result = match runs.next_if(|run| run.call == *call) {
                Some(run) if is_error(run) => Err(run.result.as_str()),
                Some(run) => Ok(run.result.as_str()),
                None => {
                    used = true;
                    otherwise
                }
            };
            result.map_or_else(
                |text| Message::tool_error(call, text),
                |text| Message::tool_result(call, text),
            )
        };
        let reply = self.request.messages.last().into_iter();
        let answers: Vec<_> = reply.flat_map(Message::tool_calls).map(answer).collect();
        self.request.messages.extend(answers);
        used
    }

    /// Tells the model about its answer: in the result of the call that carried it, if one did.
    pub(super) fn send_back(&mut self, feedback: &str) {
        if !self.close_turn(Err(feedback)) {
            self.request.messages.push(Message::user(feedback));
        }
    }

    /// Calls that were cut off go back to the model, but not twice in a row.
    pub(super) fn cut_off_calls(&mut self, reply: &Reply) -> Option<Verdict<'r>> {
        let calls = reply.message().tool_calls().filter(|call| !self.carries_answer(call));
        let turn = Turn { cut_off: true, ..Turn::native(calls.collect(), None) };
        let has_calls = !turn.calls.is_empty() && !self.settings.tools.is_empty();
        let is_first = !std::mem::replace(&mut self.was_cut_off, true);
        (has_calls && is_first).then_some(Verdict::Calls(turn))
    }

    /// Gives the answer that came beside the calls, if it can stand.
    pub(super) async fn call_tools(
        &mut self,
        turn: Turn<'r>,
    ) -> Result<Option<Candidate<'r>>, Failure> {
        let Turn { calls, prompted, beside, cut_off } = turn;
        self.conclude(AttemptOutcome::CalledTools);
        let first_run = self.record.tool_runs.len();
        self.open = Some(OpenTurn { first_run, prompted });
        let (status, result) = match cut_off {
            true => (ToolStatus::InvalidArguments, phrases::CUT_OFF),
            false => (ToolStatus::Skipped, phrases::RUN_ENDED),
        };
        let waiting = |call| ToolRun { call, status, result: result.into(), time: Duration::ZERO };
        self.record.tool_runs.extend(calls.into_iter().map(waiting));

        let limit = self.settings.max_tool_steps;
        if self.tool_steps >= limit {
            let message = format_args!(
                "the model still calls tools; the limit is `max_tool_steps` ({limit})"
            );
            return Err(Failure::new(ExtractErrorKind::ToolSteps, message));
        }
        self.tool_steps += 1;
        if self.streamed.is_some() {
            self.restart_stream(|| Restart::Superseded);
        }
        if cut_off {
            self.close_turn(Err(phrases::CUT_OFF));
            return Ok(None);
        }
        self.run_calls(first_run).await?;

        match beside.map(|verdict| *verdict) {
            None => drop(self.close_turn(Err(phrases::RUN_ENDED))),
            Some(Verdict::Answer(candidate)) if self.stands(&candidate, first_run) => {
                return Ok(Some(candidate));
            }
            Some(Verdict::Invalid(flaw)) => self.repair(flaw)?,
            Some(_) => self.send_back(phrases::PREMATURE),
        }
        Ok(None)
    }

    /// An answer written before the results is a guess, unless the tools had nothing to tell or
    /// the model has already stood by it once.
    fn stands(&mut self, candidate: &Candidate<'_>, first_run: usize) -> bool {
        let runs = &self.record.tool_runs[first_run..];
        let Some(draft) = &candidate.draft else { return false };
        let before = self.premature.replace(draft.text.clone());
        !runs.iter().any(is_error)
            && (runs.iter().all(|run| run.result == DONE) || before == self.premature)
    }

    async fn run_calls(&mut self, first_run: usize) -> Result<(), Failure> {
        let (settings, feed) = (self.settings, self.feed);
        let mut jobs = Vec::new();
        for index in first_run..self.record.tool_runs.len() {
            if let Some(feed) = feed {
                feed.push(Signal::ToolCall(self.record.tool_runs[index].call.clone()));
                feed.flush().await;
            }
            let job = self.admit(index).await;
            let run = &mut self.record.tool_runs[index];
            match job {
                Ok(job) if settings.concurrent_tools => jobs.push((index, job)),
                Ok(job) => execute(settings, feed, job, run).await?,
                Err((status, error)) => {
                    let ended = end(run, status, Err(error));
                    report(feed, run);
                    ended?;
                }
            }
        }
        if jobs.is_empty() {
            return Ok(());
        }
        // Each call is left to finish even if another ends the run, so that its effect is known.
        let mut jobs = jobs.into_iter().peekable();
        let runs = self.record.tool_runs.iter_mut().enumerate().skip(first_run);
        let running: Vec<_> = runs
            .filter_map(|(index, run)| {
                Some(execute(settings, feed, jobs.next_if(|job| job.0 == index)?.1, run))
            })
            .collect();
        join_all(running).await.into_iter().collect()
    }

    /// Checks a call's name and arguments, and asks the hook.
    async fn admit(&mut self, index: usize) -> Result<Job<'r>, (ToolStatus, ToolError)> {
        let (settings, call) = (self.settings, &self.record.tool_runs[index].call);
        let Some(position) = settings.tools.iter().position(|tool| tool.name() == call.name) else {
            let names: Vec<_> = settings.tools.iter().map(Tool::name).collect();
            let unknown = InvalidReply::UnknownTool(call.name.clone());
            let message = format!("Not run: {unknown}. The tools are: {}", names.join(", "));
            return Err((ToolStatus::Unknown, message.into()));
        };
        let tool = &settings.tools[position];
        let parser =
            tool.parser(self.tool_parser.clone()).framing(self.form.arguments[position].framing());
        let invalid =
            |why: String| (ToolStatus::InvalidArguments, format!("Not run. {why}").into());
        let parsed = (tool.reading.parse)(&parser, arguments(call))
            .map_err(|error| invalid(format!("Correct the arguments: {}", error.feedback())))?;

        // An unknown key may be a lost argument, so the model hears of it once before it is ignored.
        let mut is_news = false;
        for key in parsed.doubts().map(|repair| (position, repair.path().clone())) {
            is_news |= *self.doubted_keys.entry(key).or_insert(self.tool_steps) == self.tool_steps;
        }
        if is_news {
            return Err(invalid(phrases::doubt(&parsed)));
        }
        if let Some(hook) = &settings.before_tool {
            let tidy = (tool.reading.tidy)(&parser, arguments(call));
            let call =
                ToolCall::new(&call.id, &call.name, tidy.as_deref().unwrap_or(arguments(call)));
            hook(&call).await.map_err(|error| (ToolStatus::Refused, error))?;
        }
        Ok(Job { tool, arguments: parsed.value })
    }
}

async fn execute(
    settings: &Settings<'_>,
    feed: Option<&Feed>,
    job: Job<'_>,
    run: &mut ToolRun,
) -> Result<(), Failure> {
    // This is what stays on record if the whole run times out meanwhile.
    run.status = ToolStatus::Interrupted;
    phrases::INTERRUPTED.clone_into(&mut run.result);
    let (name, limit) = (job.tool.name(), settings.tool_timeout);
    let span = trace::tool(&run.call, settings.trace_content);
    let started = Instant::now();
    let running = AssertUnwindSafe(job.tool.handler.call(job.arguments)).catch_unwind();
    let outcome = tokio::time::timeout(limit, running.instrument(span.clone())).await;
    run.time = started.elapsed();
    let too_slow = || {
        let message = format_args!("the tool `{name}` passed its `tool_timeout` ({limit:?})");
        Err(Failure::new(ExtractErrorKind::ToolTimeout, message))
    };
    let ended = match outcome {
        Ok(Ok(outcome)) => {
            let status = if outcome.is_ok() { ToolStatus::Succeeded } else { ToolStatus::Failed };
            // A method that blocks its thread cannot be interrupted, only found late.
            end(run, status, outcome)
                .and_then(|()| if run.time > limit { too_slow() } else { Ok(()) })
        }
        Ok(Err(panic)) => {
            run.status = ToolStatus::Panicked;
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = excerpt(text.or(panic.downcast_ref().copied()).unwrap_or("no message"));
            Err(Failure::new(
                ExtractErrorKind::ToolPanicked,
                format_args!("the tool `{name}` panicked: {text}"),
            ))
        }
        Err(_) => too_slow(),
    };
    trace::tool_ended(&span, run, settings.trace_content);
    report(feed, run);
    ended
}

/// Records how a call ended, and fails if that ends the run.
fn end(
    run: &mut ToolRun,
    status: ToolStatus,
    outcome: Result<String, ToolError>,
) -> Result<(), Failure> {
    let stops = outcome.as_ref().is_err_and(|error| error.stops);
    (run.status, run.result) = (status, outcome.unwrap_or_else(|error| error.message));
    if !stops {
        return Ok(());
    }
    let message =
        format!("the call to `{}` ended the run: {}", run.call.name, excerpt(&run.result));
    Err(Failure::new(ExtractErrorKind::ToolStopped, message))
}

fn report(feed: Option<&Feed>, run: &ToolRun) {
    if let Some(feed) = feed {
        feed.push(Signal::ToolResult(run.clone()));
    }
}

fn is_error(run: &ToolRun) -> bool {
    run.status != ToolStatus::Succeeded
}
