//! Walks a reply from one JSON-like value to the next, and can pause wherever the text ends.

use std::ops::Range;

use super::prose::{LONGEST_TAG, Tag, is_fence, may_become_tag, next_mark, reasoning_end, tag_at};
use crate::parse::syntax::{Doc, Input, Kind, Lexer, Punct, Stop};

pub enum Event {
    /// A value has begun, so the tape is a new one.
    Began,
    /// A whole value, which is on the tape.
    Value(Range<usize>),
    /// Data whose syntax fails at the span's end; the tape has what came before.
    Broken(Range<usize>, &'static str),
    /// A closing bracket that nothing opened.
    StrayCloser(usize),
    /// A reasoning block ends here. If it was never opened, all before it was reasoning.
    ReasoningEnded { at: usize, was_opened: bool },
    /// The text has run out between values.
    End,
}

enum State {
    Prose,
    Reasoning {
        close: &'static str,
    },
    Lexing,
    /// In the rest of broken data, whose parts must not be taken for answers.
    Skipping {
        depth: usize,
        in_string: bool,
    },
}

pub struct Scanner {
    pub lexer: Lexer,
    /// The start of the value or the reasoning block.
    pub start: usize,
    at: usize,
    state: State,
    /// Brackets of the prose that are still open.
    prose_depth: usize,
    /// No value may start before this.
    floor: usize,
}

impl Scanner {
    pub fn new(lexer: Lexer) -> Self {
        Self { lexer, start: 0, at: 0, state: State::Prose, prose_depth: 0, floor: 0 }
    }

    pub fn is_lexing(&self) -> bool {
        matches!(self.state, State::Lexing)
    }

    pub fn is_in_reasoning(&self) -> bool {
        matches!(self.state, State::Reasoning { .. })
    }

    /// Takes the text at `at` for a value, whatever it starts with.
    pub fn begin(&mut self, at: usize) -> Event {
        self.floor = at + 1;
        self.lexer.restart(at);
        (self.start, self.state) = (at, State::Lexing);
        Event::Began
    }

    /// Goes back into a string that was no answer, whose quote may have been prose.
    pub fn look_inside(&mut self) {
        (self.at, self.floor) = (self.start + 1, self.start + 1);
    }

    pub fn next(&mut self, input: Input<'_>) -> Result<Event, Stop> {
        loop {
            let event = match self.state {
                State::Prose => self.prose(input)?,
                State::Lexing => self.value(input)?,
                State::Reasoning { close } => Some(self.reasoning(input, close)?),
                State::Skipping { depth, in_string } => self.skip(input, depth, in_string)?,
            };
            if let Some(event) = event {
                return Ok(event);
            }
        }
    }

    fn prose(&mut self, input: Input<'_>) -> Result<Option<Event>, Stop> {
        let bytes = input.text.as_bytes();
        let Some(at) = next_mark(bytes, self.at) else {
            self.at = bytes.len();
            return Ok(Some(Event::End));
        };
        self.at = at;
        if let Some((tag, length)) = tag_at(&bytes[at..]) {
            self.at += length;
            let Tag::Open(close) = tag else { return Ok(Some(self.after_reasoning(false))) };
            (self.start, self.state) = (at, State::Reasoning { close });
            return Ok(None);
        }
        if !input.complete && may_become_tag(&bytes[at..]) {
            return Err(Stop::Wait);
        }
        let character = input.char_at(at)?;
        self.at += character.len_utf8();
        Ok(match Punct::of(character) {
            Some(punct) if punct.opens() => {
                // In `"{\"a\": 1}"` the value is the string.
                let is_quoted = bytes[..at].ends_with(b"\"") && at > self.floor;
                let first = bytes[at..]
                    .iter()
                    .take(16)
                    .take_while(|_| is_quoted)
                    .find(|byte| !b"{[ ".contains(byte));
                if is_quoted && first.is_none() && !input.complete && bytes.len() < at + 16 {
                    self.at = at;
                    return Err(Stop::Wait);
                }
                Some(self.begin(at - usize::from(first == Some(&b'\\'))))
            }
            Some(_) if self.prose_depth == 0 => Some(Event::StrayCloser(at)),
            Some(_) => {
                self.prose_depth -= 1;
                None
            }
            None => None,
        })
    }

    fn after_reasoning(&mut self, was_opened: bool) -> Event {
        (self.state, self.prose_depth) = (State::Prose, 0);
        Event::ReasoningEnded { at: self.at, was_opened }
    }

    fn reasoning(&mut self, input: Input<'_>, close: &str) -> Result<Event, Stop> {
        let Some(end) = reasoning_end(input.text.as_bytes(), self.at, close) else {
            self.at = self.at.max(input.text.len().saturating_sub(LONGEST_TAG));
            return Err(if input.complete { Stop::Truncated } else { Stop::Wait });
        };
        self.at = end;
        Ok(self.after_reasoning(true))
    }

    fn value(&mut self, input: Input<'_>) -> Result<Option<Event>, Stop> {
        let stop = match self.lexer.run(input) {
            Ok(()) => {
                (self.at, self.floor, self.state) = (self.lexer.at, self.lexer.at, State::Prose);
                return Ok(Some(Event::Value(self.start..self.at)));
            }
            Err(stop @ (Stop::Broken(_) | Stop::Truncated)) => stop,
            Err(stop) => return Err(stop),
        };
        self.lexer.write_off(input, self.start, stop)?;
        if self.is_prose(input.text, stop) {
            (self.at, self.state) =
                (self.start + input.char_at(self.start)?.len_utf8(), State::Prose);
            self.prose_depth += 1;
            return Ok(None);
        }
        let Stop::Broken(expected) = stop else { return Err(stop) };
        (self.at, self.state) =
            (self.lexer.at, State::Skipping { depth: self.lexer.depth(), in_string: false });
        Ok(Some(Event::Broken(self.start..self.at, expected)))
    }

    /// Whether a value that did not lex was only a bracket in prose.
    fn is_prose(&self, text: &str, stop: Stop) -> bool {
        let doc = Doc::new(text, &self.lexer.tape);
        let (root, first) = (doc.item(0), doc.item(1));
        if first.kind() == Kind::Word && (root.kind() == Kind::Array || first.raw().contains(' ')) {
            return true;
        }
        if stop == Stop::Truncated {
            let rest = text[self.lexer.at..].trim();
            return doc.tape.len() == 1
                && rest.starts_with(char::is_alphabetic)
                && rest.contains(' ');
        }
        let is_data = |index| {
            doc.tape.kind(index).is_some_and(|kind| kind.is_string() || kind == Kind::Close)
        };
        !(root.members().next().is_some()
            || (1..doc.tape.len()).any(is_data)
            || text[self.lexer.at..].starts_with('"'))
    }

    /// Counts brackets roughly, up to the data's end, a fence or the end of reasoning.
    fn skip(
        &mut self,
        input: Input<'_>,
        mut depth: usize,
        mut in_string: bool,
    ) -> Result<Option<Event>, Stop> {
        while depth > 0 {
            self.state = State::Skipping { depth, in_string };
            let rest = &input.text[self.at..];
            if !input.complete && rest.len() < LONGEST_TAG {
                return Err(Stop::Wait);
            }
            let mut characters = rest.chars();
            let Some(character) = characters.next() else { break };
            let starts_line =
                matches!(character, '`' | '~') && input.text[..self.at].ends_with('\n');
            if (starts_line && is_fence(rest))
                || matches!(tag_at(rest.as_bytes()), Some((Tag::Close, _)))
            {
                break;
            }
            match (character, Punct::of(character)) {
                ('\\', _) => self.at += characters.next().map_or(0, char::len_utf8),
                ('"', _) => in_string = !in_string,
                ('\n', _) => in_string = false,
                (_, Some(punct)) if !in_string && punct.opens() => depth += 1,
                (_, Some(punct)) if !in_string && punct.closes() => depth -= 1,
                _ => {}
            }
            self.at += character.len_utf8();
        }
        self.state = State::Prose;
        Ok(None)
    }
}
