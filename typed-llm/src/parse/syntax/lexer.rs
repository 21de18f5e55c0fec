//! Lexes one loose JSON value, and can pause wherever the text ends.

use super::input::{Input, Punct, Stop, is_plain_start, is_quote, is_space};
use super::string::{OpenString, Role, budget};
use super::tape::{Kind, Tape};
use crate::output::{is_json_number, space_end};
use crate::parse::RepairKind;

/// Text that is undecided for longer than this is not read again until it has grown by a quarter.
const PATIENCE: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Expect {
    Value,
    /// A key or item, or the closer. The offset is that of the comma before it.
    Part(Option<usize>),
    Colon,
    Separator,
}

pub struct Lexer {
    pub tape: Tape,
    /// The start of the token that is being read.
    pub at: usize,
    /// Bytes read more than once, over all the values of the reply.
    spent: usize,
    max_depth: usize,
    open: Vec<usize>,
    in_object: bool,
    expect: Expect,
    string: Option<OpenString>,
    retry_at: usize,
}

impl Lexer {
    pub fn new(max_depth: usize, keep_marks: bool) -> Self {
        let tape = Tape::new(keep_marks);
        Self {
            tape,
            at: 0,
            spent: 0,
            max_depth,
            open: Vec::new(),
            in_object: false,
            expect: Expect::Value,
            string: None,
            retry_at: 0,
        }
    }

    /// The tape of `text`, if that is one object, array or string and nothing else.
    pub fn whole(text: &str, max_depth: usize, keep_marks: bool) -> Result<Tape, Stop> {
        let mut lexer = Self::new(max_depth, keep_marks);
        lexer.run(Input { text, complete: true })?;
        if text[lexer.at..].chars().all(is_space) {
            Ok(lexer.tape)
        } else {
            Err(Stop::Broken("one value"))
        }
    }

    /// Turns to a new value at `at`.
    pub fn restart(&mut self, at: usize) {
        self.tape.clear();
        self.open.clear();
        self.in_object = false;
        (self.at, self.expect, self.string, self.retry_at) = (at, Expect::Value, None, 0);
    }

    /// Counts the text read since `start` as wasted.
    pub fn write_off(&mut self, input: Input<'_>, start: usize, stop: Stop) -> Result<(), Stop> {
        let reach = self.string.as_ref().map_or(self.at, |string| string.at);
        self.spent += if stop == Stop::Truncated { input.text.len() } else { reach } - start;
        if self.spent > budget(input) { Err(Stop::Tangled) } else { Ok(()) }
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// The string that has begun as a member's value or as the whole value.
    pub fn open_value(&self) -> Option<&OpenString> {
        self.string.as_ref().filter(|_| self.expect == Expect::Value)
    }

    /// Reads on until the value ends, at `self.at`.
    pub fn run(&mut self, input: Input<'_>) -> Result<(), Stop> {
        if !input.complete && input.text.len() < self.retry_at {
            return Err(Stop::Wait);
        }
        while !(self.open.is_empty() && self.expect == Expect::Separator) {
            self.step(input).inspect_err(|_| {
                let undecided =
                    input.text.len() - self.string.as_ref().map_or(self.at, |string| string.at);
                self.retry_at =
                    if undecided > PATIENCE { input.text.len() + undecided / 4 } else { 0 };
            })?;
        }
        self.tape.marks.sort_by_key(|mark| mark.owner);
        Ok(())
    }

    fn container(&self) -> usize {
        self.open.last().copied().unwrap_or(0)
    }

    #[inline]
    fn step(&mut self, input: Input<'_>) -> Result<(), Stop> {
        let in_object = self.in_object;
        if self.string.is_none() {
            self.token(input, in_object)?;
        }
        if self.string.is_some() { self.string(input, in_object) } else { Ok(()) }
    }

    /// Reads a token, or only the opening of a string.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn token(&mut self, input: Input<'_>, in_object: bool) -> Result<(), Stop> {
        let character = self.skip_gap(input)?;
        // Most tokens are words and numbers, which need none of the questions below.
        if character.is_ascii_alphanumeric()
            && matches!(self.expect, Expect::Part(_) | Expect::Value)
        {
            return self.word(input, in_object);
        }
        let closer = if in_object { Punct::CloseObject } else { Punct::CloseArray };
        let span = self.at..self.at + character.len_utf8();
        let owner = self.container();
        match (self.expect, Punct::of(character)) {
            (Expect::Colon, Some(Punct::Colon)) => self.expect = Expect::Value,
            (Expect::Colon, _) => return Err(Stop::Broken("`:` after a key")),
            (Expect::Separator, Some(Punct::Comma)) => self.expect = Expect::Part(Some(self.at)),
            (Expect::Separator | Expect::Part(_), Some(punct)) if punct == closer => {
                if let Expect::Part(Some(comma)) = self.expect {
                    self.tape.mark(
                        RepairKind::TrailingComma,
                        comma..comma + input.char_at(comma)?.len_utf8(),
                        owner,
                    );
                }
                self.tape.close(owner, span.clone());
                self.open.pop();
                self.in_object = self.tape.kind(self.container()) == Some(Kind::Object);
                self.expect = Expect::Separator;
            }
            (Expect::Separator, _) => return self.missing_comma(input, character),
            (expect, Some(punct)) if punct.opens() && (expect == Expect::Value || !in_object) => {
                if self.open.len() >= self.max_depth {
                    return Err(Stop::TooDeep);
                }
                self.open.push(self.tape.len());
                self.in_object = punct == Punct::OpenObject;
                self.tape.push(
                    if punct == Punct::OpenObject { Kind::Object } else { Kind::Array },
                    span.clone(),
                );
                self.expect = Expect::Part(None);
            }
            (Expect::Part(_), Some(_)) if in_object => return Err(Stop::Broken("a key")),
            (_, Some(_)) => return Err(Stop::Broken("a value")),
            (_, None) if is_quote(character) => {
                self.string = Some(OpenString::new(input, self.at, character)?);
                return Ok(());
            }
            (_, None) => return self.word(input, in_object),
        }
        if !character.is_ascii() {
            self.tape.mark(RepairKind::Punctuation, span.clone(), owner);
        }
        self.at = span.end;
        Ok(())
    }

    /// Moves over space and comments, and gives the character after them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn skip_gap(&mut self, input: Input<'_>) -> Result<char, Stop> {
        loop {
            self.at = space_end(input.text.as_bytes(), self.at);
            let (kind, end) = match input.char_at(self.at)? {
                character if is_plain_start(character) => return Ok(character),
                character if is_space(character) => {
                    (RepairKind::Space, self.at + character.len_utf8())
                }
                character => match input.comment_end(self.at)? {
                    Some(end) => (RepairKind::Comment, end),
                    None => return Ok(character),
                },
            };
            self.tape.mark(kind, self.at..end, self.container());
            self.at = end;
        }
    }

    /// Goes on without a comma only where the last value has plainly ended and another begins.
    #[cold]
    fn missing_comma(&mut self, input: Input<'_>, character: char) -> Result<(), Stop> {
        let last = self.tape.len() - 1;
        let end = self.tape.span(last).end;
        let on_new_line = input.text[end..self.at].contains('\n');
        let is_delimited = is_quote(character) || Punct::of(character).is_some_and(Punct::opens);
        let allowed = match self.tape.kind(last) {
            Some(Kind::Word) => {
                on_new_line && self.tape.kind(self.container()) == Some(Kind::Object)
            }
            Some(Kind::Close) => is_delimited || on_new_line,
            _ => {
                on_new_line
                    || (is_delimited
                        && (end < self.at || self.tape.kind(last).is_some_and(Kind::is_string)))
            }
        };
        if !allowed
            || !(is_delimited || character.is_alphanumeric() || matches!(character, '-' | '_'))
        {
            return Err(Stop::Broken("`,` or a closing bracket"));
        }
        self.tape.mark(RepairKind::MissingComma, end..end, self.container());
        self.expect = Expect::Part(None);
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn string(&mut self, input: Input<'_>, in_object: bool) -> Result<(), Stop> {
        let role = match (self.expect, in_object) {
            _ if self.open.is_empty() => Role::Alone,
            (Expect::Value, true) => Role::MemberValue,
            (_, true) => Role::Key,
            (_, false) => Role::ListItem,
        };
        let Some(string) = &mut self.string else { return Ok(()) };
        let end = string.scan(input, role, &mut self.spent)?;
        let (kind, json_quotes, raw) = (string.kind(), string.has_json_quotes(), string.raw);
        self.string = None;
        self.scalar(
            input,
            kind,
            end,
            role == Role::Key,
            [(!json_quotes).then_some(RepairKind::Quotes), raw.then_some(RepairKind::Unescaped)],
        );
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn word(&mut self, input: Input<'_>, in_object: bool) -> Result<(), Stop> {
        let end = input.word_end(self.at)?;
        let word = &input.text[self.at..end];
        let is_key = in_object && self.expect != Expect::Value;
        let (kind, repair) = match word {
            "" => return Err(Stop::Broken("a value")),
            _ if is_key => (Kind::Word, Some(RepairKind::Unquoted)),
            _ if is_json_number(word) => (Kind::Number, None),
            "true" => (Kind::True, None),
            "false" => (Kind::False, None),
            "null" => (Kind::Null, None),
            "True" | "TRUE" => (Kind::True, Some(RepairKind::Literal)),
            "False" | "FALSE" => (Kind::False, Some(RepairKind::Literal)),
            "None" | "Null" | "NULL" => (Kind::Null, Some(RepairKind::Literal)),
            _ => (Kind::Word, Some(RepairKind::Unquoted)),
        };
        self.scalar(input, kind, end, is_key, [repair, None]);
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scalar(
        &mut self,
        input: Input<'_>,
        kind: Kind,
        end: usize,
        is_key: bool,
        repairs: [Option<RepairKind>; 2],
    ) {
        if self.tape.keep_marks {
            for repair in repairs.into_iter().flatten() {
                self.tape.mark(repair, self.at..end, self.tape.len() + usize::from(is_key));
            }
        }
        self.tape.push(kind, self.at..end);
        // The usual next character is taken at once, which halves the steps.
        (self.at, self.expect) = match (is_key, input.text.as_bytes().get(end)) {
            (true, Some(b':')) => (end + 1, Expect::Value),
            (true, _) => (end, Expect::Colon),
            (false, Some(b',')) if !self.open.is_empty() => (end + 1, Expect::Part(Some(end))),
            (false, _) => (end, Expect::Separator),
        };
    }
}
