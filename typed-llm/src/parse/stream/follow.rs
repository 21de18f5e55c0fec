//! Follows a growing reply from one value to the next, and decides which one the partial shows.

use std::ops::Range;

use super::walk::{Scene, Walk};
use crate::output::Slot;
use crate::parse::find::{Event, Scanner, is_aside};
use crate::parse::plan::Plan;
use crate::parse::syntax::{Doc, Input, Lexer, Stop, is_quote, is_space};
use crate::parse::{Issue, ParseError, Parser};

pub(super) struct Follower {
    scanner: Scanner,
    walk: Walk,
    /// The value that is being lexed is the one that the partial shows.
    is_following: bool,
    /// The valid value that the partial shows. Later ones replace it only if it was an aside.
    shown: Option<Range<usize>>,
    /// Whether that has been found to be no aside.
    is_settled: bool,
    /// The text up to here is white space.
    blank_to: Option<usize>,
    opens_with_quote: bool,
    stuck: Option<Stop>,
}

impl Follower {
    pub fn new(parser: &Parser) -> Self {
        let scanner = Scanner::new(Lexer::new(parser.max_depth, false));
        Self {
            scanner,
            walk: Walk::default(),
            is_following: false,
            shown: None,
            is_settled: false,
            blank_to: Some(0),
            opens_with_quote: false,
            stuck: None,
        }
    }

    pub fn revision(&self) -> u64 {
        self.walk.revision
    }

    pub fn issues(&self) -> &[Issue] {
        self.walk.certain_issues()
    }

    pub fn next_item(&mut self) -> Option<&str> {
        self.walk.items.pop()
    }

    pub fn advance(
        &mut self,
        text: &str,
        plan: &Plan,
        parser: &Parser,
        root: &mut dyn Slot,
    ) -> Result<(), ParseError> {
        let mut pending = self.leading_string(text);
        while self.stuck.is_none() {
            let event = pending
                .take()
                .map_or_else(|| self.scanner.next(Input { text, complete: false }), Ok);
            let lexer = &self.scanner.lexer;
            let doc = Doc::new(text, &lexer.tape);
            let mut scene = Scene { doc: &doc, lexer, plan, parser, root: &mut *root };
            match event {
                Ok(Event::Began) => {
                    self.is_settled |= self.shown.take().is_some_and(|span| !is_aside(text, &span));
                    self.is_following = !self.is_settled;
                    if self.is_following {
                        self.walk.reset(scene.root);
                    }
                }
                Ok(Event::Value(span)) if self.is_following => {
                    if self.walk.finish(&mut scene) {
                        self.shown = Some(span);
                    } else if self.opens_with_quote && text[span].starts_with('"') {
                        self.scanner.look_inside();
                    }
                    self.is_following = false;
                }
                Ok(Event::ReasoningEnded { was_opened: false, .. }) => {
                    (self.shown, self.is_settled) = (None, false);
                    self.walk.reset(scene.root);
                }
                Ok(Event::Broken(..)) if self.is_following => self.walk.advance(&mut scene),
                Ok(Event::End) | Err(Stop::Wait) => {
                    if self.is_following && self.scanner.is_lexing() {
                        self.walk.advance(&mut scene);
                    }
                    return Ok(());
                }
                Ok(_) => {}
                Err(stop) => self.stuck = Some(stop),
            }
        }
        match self.stuck {
            // Brackets inside a lone string are its content.
            Some(Stop::TooDeep) if !self.opens_with_quote => {
                Err(parser.too_deep(self.scanner.start..self.scanner.lexer.at).into())
            }
            _ => Ok(()),
        }
    }

    /// A reply that opens with a quote is a string, whatever brackets it holds.
    fn leading_string(&mut self, text: &str) -> Option<Event> {
        let rest = text[self.blank_to?..].trim_start_matches(is_space);
        let at = text.len() - rest.len();
        self.blank_to = rest.is_empty().then_some(at);
        self.opens_with_quote = rest.starts_with(is_quote);
        rest.starts_with('"').then(|| self.scanner.begin(at))
    }
}
