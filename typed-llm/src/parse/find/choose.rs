//! Weighs the values in a reply, and gives the one answer or the reason that there is none.

use std::ops::Range;

use super::plain;
use super::prose::{goes_on, is_aside, is_offered, is_set_apart, surroundings};
use super::scanner::{Event, Scanner};
use crate::parse::bind::{Binder, Likeness, Log, same_json};
use crate::parse::issue::excerpt;
use crate::parse::plan::Plan;
use crate::parse::syntax::{Doc, Input, Lexer, Stop, Tape, is_quote, is_space};
use crate::parse::{Issue, IssueKind, ParseError, Parser};

/// A value of the reply, read as the type.
struct Reading {
    log: Log,
    span: Range<usize>,
    likeness: Likeness,
    is_apart: bool,
    is_broken: bool,
}

struct Search<'a> {
    text: &'a str,
    plan: &'a Plan,
    parser: &'a Parser,
    detailed: bool,
    answer: Option<Reading>,
    /// A valid aside, which counts only if nothing else does.
    aside: Option<Reading>,
    asides_differ: bool,
    /// The invalid value that looks most like the answer.
    failure: Option<Reading>,
    /// What settles that the reply fails, unless all of this turns out to be reasoning.
    refusal: Option<Log>,
    /// The last value, and how far the text after it has been searched for quotes.
    last: Option<(Range<usize>, usize)>,
}

/// The log of the reply's one valid answer.
pub fn find(text: &str, plan: &Plan, parser: &Parser, detailed: bool) -> Result<Log, ParseError> {
    let fresh = || Search {
        text,
        plan,
        parser,
        detailed: detailed || !parser.allow_repairs,
        answer: None,
        aside: None,
        asides_differ: false,
        failure: None,
        refusal: None,
        last: None,
    };
    let mut search = fresh();
    // Brackets inside a lone string are its content.
    if let Some(tape) = plain::lone_string(text, 0..text.len()) {
        let reading = search.read(&tape, tape.span(0));
        return search.conclude(reading);
    }
    let mut scanner = Scanner::new(Lexer::new(parser.max_depth, search.detailed));
    let mut visible = 0;
    loop {
        match scanner.next(Input { text, complete: true }) {
            Ok(Event::Began) => {}
            Ok(Event::Value(span)) => search.value(&scanner.lexer.tape, span),
            Ok(Event::Broken(span, expected)) => search.broken(&scanner.lexer.tape, span, expected),
            Ok(Event::StrayCloser(at)) => search.stray_closer(at),
            Ok(Event::ReasoningEnded { at, was_opened }) => {
                visible = at;
                if !was_opened {
                    search = fresh();
                }
            }
            Ok(Event::End) => break,
            Err(stop) => return Err(stopped(text, &scanner, stop, parser).into()),
        }
    }
    drop(scanner);
    search.finish(visible)
}

fn stopped(text: &str, scanner: &Scanner, stop: Stop, parser: &Parser) -> Issue {
    let span = scanner.start..text.len();
    match stop {
        Stop::TooDeep => parser.too_deep(scanner.start..scanner.lexer.at),
        Stop::Tangled => Issue::of_reply(
            IssueKind::Limit,
            "one JSON value",
            "too many unmatched brackets or quotes",
            span,
        ),
        _ if scanner.is_in_reasoning() => {
            Issue::of_reply(IssueKind::Truncated, "an answer", "reasoning that never ends", span)
        }
        _ => {
            Issue::of_reply(IssueKind::Truncated, "a complete answer", "one that is cut off", span)
        }
    }
}

fn refusal(issue: Issue) -> Log {
    let mut log = Log::default();
    log.add(|| issue);
    log
}

impl Search<'_> {
    fn binder(&self) -> Binder<'_> {
        Binder::new(self.plan, self.parser, Log::new(self.detailed, false))
    }

    fn read(&self, tape: &Tape, span: Range<usize>) -> Reading {
        let doc = Doc::new(self.text, tape);
        let mut binder = self.binder();
        binder.log.json.reserve(span.len() + span.len() / 8 + 32);
        binder.answer(doc.item(0));
        binder.log.adopt_marks(tape);
        let likeness = match binder.log.issues.first() {
            Some(issue) if issue.kind() != IssueKind::NoAnswer => {
                self.binder().likeness(doc.item(0))
            }
            _ => Likeness::None,
        };
        Reading {
            log: binder.log,
            is_apart: is_set_apart(self.text, &span),
            span,
            likeness,
            is_broken: false,
        }
    }

    fn value(&mut self, tape: &Tape, span: Range<usize>) {
        if self.refusal.is_some() {
            return;
        }
        if goes_on(self.text, span.end) {
            return self.broken(tape, span, "nothing more of an object after its end");
        }
        let reading = self.read(tape, span.clone());
        let is_valid = reading.log.cost.faults == 0;
        if is_aside(self.text, &span) {
            match &self.aside {
                _ if !is_offered(self.text, &span) => {}
                _ if !is_valid => self.failed(Reading { likeness: Likeness::None, ..reading }),
                Some(aside) => {
                    self.asides_differ |= !same_json(&aside.log.json, &reading.log.json, true)
                }
                None => self.aside = Some(reading),
            }
            return;
        }
        self.last = Some((span.clone(), span.end));
        match &self.answer {
            _ if !is_valid => self.failed(reading),
            Some(answer) if same_json(&answer.log.json, &reading.log.json, true) => {}
            Some(_) => self.refusal = Some(refusal(different_answers(span))),
            None => {
                match self.failure.take_if(|failure| !is_superseded(self.text, failure, &reading)) {
                    Some(failure) => self.refusal = Some(failure.log),
                    None => self.answer = Some(reading),
                }
            }
        }
    }

    fn broken(&mut self, tape: &Tape, span: Range<usize>, expected: &str) {
        let likeness = self.binder().likeness(Doc::new(self.text, tape).item(0));
        // How many keys it has is unknown, so any is as good as all.
        let likeness = if likeness == Likeness::None { likeness } else { Likeness::Strong };
        let rest = &self.text[span.end..];
        let found = if rest.trim_start().starts_with("```") {
            "the end of the block".to_owned()
        } else {
            excerpt_ahead(rest)
        };
        let log = refusal(Issue::of_reply(IssueKind::Syntax, expected, found, span.end..span.end));
        self.last = None;
        self.failed(Reading { log, span, likeness, is_apart: false, is_broken: true });
    }

    fn failed(&mut self, reading: Reading) {
        if self.answer.is_some() {
            // A later try at the answer may be a correction of it.
            if reading.likeness == Likeness::Strong {
                self.refusal.get_or_insert(reading.log);
            }
        } else if self.failure.as_ref().is_none_or(|best| {
            (best.likeness, best.is_apart) <= (reading.likeness, reading.is_apart)
        }) {
            self.failure = Some(reading);
        }
    }

    /// A closer after more quoted or keyed text shows that the answer ended too early.
    fn stray_closer(&mut self, at: usize) {
        let Some((span, searched)) = &mut self.last else { return };
        let between = &self.text[std::mem::replace(searched, at)..at];
        let has_data = between.trim_end().ends_with(is_quote)
            || between.contains("\":")
            || (between.starts_with(',') && between.contains(':'));
        let follows_broken = self.failure.as_ref().is_some_and(|failure| failure.is_broken);
        if (has_data || follows_broken)
            && self.answer.as_ref().is_some_and(|answer| answer.span == *span)
        {
            let found = excerpt_ahead(&self.text[span.end..]);
            let issue = Issue::of_reply(
                IssueKind::Syntax,
                "balanced brackets, and quotes escaped inside strings",
                found,
                span.end..at,
            );
            self.refusal.get_or_insert(refusal(issue));
        }
    }

    fn finish(mut self, visible: usize) -> Result<Log, ParseError> {
        if let Some(log) = self.refusal.take() {
            return Err(log.into_error());
        }
        let likely = self.failure.take_if(|failure| failure.likeness > Likeness::None);
        if let Some(reading) = self.answer.take().or(likely) {
            return self.conclude(reading);
        }
        if let Some(aside) = self.aside.take() {
            return if self.asides_differ {
                Err(different_answers(aside.span).into())
            } else {
                self.conclude(aside)
            };
        }
        let plain = plain::answer(self.text, visible, self.plan, &self.binder());
        if let Some(reading) =
            plain.map(|tape| self.read(&tape, tape.span(0))).or(self.failure.take())
        {
            return self.conclude(reading);
        }
        let rest = self.text[visible..].trim_matches(is_space);
        let found = if rest.is_empty() {
            "no answer".to_owned()
        } else {
            format!("the text `{}`", excerpt(rest))
        };
        Err(Issue::of_reply(
            IssueKind::NoAnswer,
            self.plan.describe(self.plan.root),
            found,
            visible..self.text.len(),
        )
        .into())
    }

    fn conclude(&self, Reading { mut log, span, .. }: Reading) -> Result<Log, ParseError> {
        if self.detailed {
            log.repairs.extend(surroundings(self.text, &span));
            log.repairs.sort_by_key(|repair| repair.span.start);
        }
        if !self.parser.allow_repairs {
            for repair in std::mem::take(&mut log.repairs) {
                log.add(|| repair.into_issue());
            }
        }
        if log.cost.faults == 0 { Ok(log) } else { Err(log.into_error()) }
    }
}

/// Whether an invalid value was a template or draft of the valid one after it, and not a rival.
fn is_superseded(text: &str, failure: &Reading, later: &Reading) -> bool {
    if failure.is_broken {
        return later.is_apart && !text[..later.span.start].ends_with([' ', '\t'])
            || failure.likeness == Likeness::None;
    }
    let between = text[failure.span.end..later.span.start]
        .trim_start_matches(|character| is_space(character) || character == ',');
    let is_series = between.is_empty() && failure.is_apart == later.is_apart;
    failure.likeness < Likeness::Strong || (!is_series && (later.is_apart || !failure.is_apart))
}

fn different_answers(span: Range<usize>) -> Issue {
    Issue::of_reply(IssueKind::Ambiguous, "one answer", "two that differ", span)
}

/// `excerpt` trims both ends, which is not constant time on a long tail of space.
fn excerpt_ahead(rest: &str) -> String {
    excerpt(&rest[..rest.char_indices().nth(80).map_or(rest.len(), |(at, _)| at)])
}
