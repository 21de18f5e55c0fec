//! The characters of loose JSON, in text that may not all have arrived.

use memchr::memmem;

use crate::output::{plain_run, space_end};

/// Why lexing stopped short of a whole value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// What comes next depends on text that has not arrived.
    Wait,
    Truncated,
    /// What the syntax called for.
    Broken(&'static str),
    TooDeep,
    /// Looking ahead has cost many times the text's length.
    Tangled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Punct {
    OpenObject,
    CloseObject,
    OpenArray,
    CloseArray,
    Comma,
    Colon,
}

impl Punct {
    #[inline]
    pub fn of(character: char) -> Option<Self> {
        Some(match character {
            '{' | '｛' => Self::OpenObject,
            '}' | '｝' => Self::CloseObject,
            '[' | '［' => Self::OpenArray,
            ']' | '］' => Self::CloseArray,
            ',' | '，' => Self::Comma,
            ':' | '：' => Self::Colon,
            _ => return None,
        })
    }

    pub fn opens(self) -> bool {
        matches!(self, Self::OpenObject | Self::OpenArray)
    }

    pub fn closes(self) -> bool {
        matches!(self, Self::CloseObject | Self::CloseArray)
    }
}

#[inline]
pub fn is_quote(character: char) -> bool {
    matches!(character, '"' | '\'' | '“' | '”' | '‘' | '’' | '＂')
}

/// Whether `character` is a quote that can pair with `opener`.
#[inline]
pub(super) fn pairs_with(opener: char, character: char) -> bool {
    match opener {
        '"' | '\'' => character == opener,
        '‘' | '’' => matches!(character, '‘' | '’' | '\''),
        _ => matches!(character, '“' | '”' | '＂' | '"'),
    }
}

/// White space, and the invisible characters that stray into replies.
#[inline]
pub fn is_space(character: char) -> bool {
    character.is_whitespace()
        || matches!(character, '\u{FEFF}' | '\u{200B}'..='\u{200D}' | '\u{2060}')
}

/// Whether `character` can start neither space nor a comment.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn is_plain_start(character: char) -> bool {
    matches!(character, '0'..='~' | '"' | '\'' | ',' | '-')
}

static IN_NAME_OR_NUMBER: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-');
        byte += 1;
    }
    table
};

#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub text: &'a str,
    /// Whether the text's end is the reply's end.
    pub complete: bool,
}

impl Input<'_> {
    pub(super) fn ended(&self) -> Stop {
        if self.complete { Stop::Truncated } else { Stop::Wait }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn char_at(&self, at: usize) -> Result<char, Stop> {
        match self.text.as_bytes().get(at) {
            Some(&byte) if byte.is_ascii() => Ok(char::from(byte)),
            _ => self.wide_char_at(at),
        }
    }

    fn wide_char_at(&self, at: usize) -> Result<char, Stop> {
        self.text.get(at..).and_then(|rest| rest.chars().next()).ok_or_else(|| self.ended())
    }

    /// The end of the comment at `at`, if there is one. `#tag` is a word, not a comment.
    #[inline(never)]
    pub(super) fn comment_end(&self, at: usize) -> Result<Option<usize>, Stop> {
        let (closer, keep): (&[u8], _) = match self.char_at(at)? {
            '/' => match self.char_at(at + 1)? {
                '/' => (b"\n", 0),
                '*' => (b"*/", 2),
                _ => return Ok(None),
            },
            '#' if matches!(self.char_at(at + 1)?, ' ' | '\t' | '\r' | '\n' | '#' | '"') => {
                (b"\n", 0)
            }
            _ => return Ok(None),
        };
        let from = at + 1 + keep / 2;
        let found =
            memmem::find(&self.text.as_bytes()[from..], closer).ok_or_else(|| self.ended())?;
        Ok(Some(from + found + keep))
    }

    /// The offset of the first character from `at` that is neither space nor comment.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn gap_end(&self, mut at: usize) -> Result<usize, Stop> {
        loop {
            at = space_end(self.text.as_bytes(), at);
            match self.char_at(at)? {
                character if is_plain_start(character) => return Ok(at),
                character if is_space(character) => at += character.len_utf8(),
                _ => match self.comment_end(at)? {
                    Some(end) => at = end,
                    None => return Ok(at),
                },
            }
        }
    }

    /// The end of the unquoted text at `start`, less any trailing space.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn word_end(&self, start: usize) -> Result<usize, Stop> {
        let bytes = self.text.as_bytes();
        let mut at = start;
        while bytes.get(at).is_some_and(|&byte| IN_NAME_OR_NUMBER[usize::from(byte)]) {
            at += 1;
        }
        if matches!(bytes.get(at), Some(b':' | b',' | b'}' | b']')) {
            Ok(at)
        } else {
            self.phrase_end(at)
        }
    }

    #[inline(never)]
    fn phrase_end(&self, from: usize) -> Result<usize, Stop> {
        let (mut at, mut end) = (from, from);
        loop {
            let character = self.char_at(at)?;
            if !character.is_ascii_alphanumeric() {
                let may_be_comment = character == '/' || (character == '#' && end < at);
                let is_apostrophe = end == at && matches!(character, '\'' | '’');
                if Punct::of(character).is_some()
                    || character == '\n'
                    || (character == '<' && self.char_at(at + 1)? == '/')
                    || (is_quote(character) && !is_apostrophe)
                    || (may_be_comment && self.comment_end(at)?.is_some())
                {
                    return Ok(end);
                }
            }
            at += character.len_utf8();
            if !is_space(character) {
                end = at;
            }
        }
    }

    /// Whether a key and its colon start at `start`. `reach` is moved up to the last offset read.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_key_at(&self, start: usize, reach: &mut usize) -> Result<bool, Stop> {
        let opener = self.char_at(start)?;
        if is_quote(opener) {
            *reach = start + opener.len_utf8();
            loop {
                if opener == '"' {
                    *reach = plain_run(self.text.as_bytes(), *reach);
                }
                let character = self.char_at(*reach)?;
                *reach += character.len_utf8();
                match character {
                    '\\' => *reach += self.char_at(*reach)?.len_utf8(),
                    '\n' => return Ok(false),
                    _ if pairs_with(opener, character) => break,
                    _ => {}
                }
            }
        } else {
            *reach = self.word_end(start)?;
            if *reach == start || !(opener.is_alphanumeric() || matches!(opener, '_' | '$')) {
                return Ok(false);
            }
        }
        *reach = self.gap_end(*reach)?;
        Ok(Punct::of(self.char_at(*reach)?) == Some(Punct::Colon))
    }
}
