//! Finds where a string ends, when quotes inside it may not be escaped.
//!
//! A quote ends the string if the enclosing container can go on from there. Any other quote must be
//! an apostrophe, an inch mark, or one of a pair; what is left has two readings, and is refused.

use super::input::{Input, Punct, Stop, is_quote, is_space, pairs_with};
use super::tape::Kind;
use crate::output::{escape, plain_run};

const AMBIGUOUS: Stop = Stop::Broken("a string whose inner quotes are escaped");

/// What the string is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Key,
    MemberValue,
    ListItem,
    Alone,
}

pub struct OpenString {
    /// The offset of the content.
    pub from: usize,
    /// The content up to here is certain, and does not end inside an escape.
    pub at: usize,
    opener: char,
    triple: bool,
    escaped: bool,
    /// It has something that JSON would have escaped.
    pub(super) raw: bool,
    /// The offset of an inner quote that awaits its partner.
    inner: Option<usize>,
}

impl OpenString {
    pub(super) fn new(input: Input<'_>, start: usize, opener: char) -> Result<Self, Stop> {
        let triple = opener.is_ascii() && input.char_at(start + 1)? == opener && {
            let third = input.char_at(start + 2);
            third != Err(Stop::Truncated) && third? == opener
        };
        let from = start + if triple { 3 } else { opener.len_utf8() };
        Ok(Self { from, at: from, opener, triple, escaped: false, raw: false, inner: None })
    }

    pub(super) fn has_json_quotes(&self) -> bool {
        self.opener == '"' && !self.triple
    }

    fn is_single(&self) -> bool {
        matches!(self.opener, '\'' | '‘' | '’')
    }

    pub(super) fn kind(&self) -> Kind {
        match (self.has_json_quotes() && !self.raw, self.escaped) {
            _ if self.triple => Kind::Triple,
            (true, false) => Kind::Plain,
            (true, true) => Kind::Escaped,
            (false, _) => Kind::Loose,
        }
    }

    /// The offset after the closing quote. `spent` grows by the bytes looked ahead.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn scan(
        &mut self,
        input: Input<'_>,
        role: Role,
        spent: &mut usize,
    ) -> Result<usize, Stop> {
        loop {
            match self.opener {
                '"' => self.at = plain_run(input.text.as_bytes(), self.at),
                '\'' => self.at = single_quoted_run(input.text.as_bytes(), self.at),
                _ => {}
            }
            let character = input.char_at(self.at)?;
            let mut next = self.at + character.len_utf8();
            if character == '\\' {
                next = self.escape_end(input)?;
            } else if !pairs_with(self.opener, character) {
                self.raw |= character < ' ';
            } else if self.triple {
                if input.char_at(next)? == character && input.char_at(next + 1)? == character {
                    return Ok(next + 2);
                }
            } else {
                let mut reach = next;
                let ends = self.is_end(input, role, next, &mut reach)?;
                *spent += reach - next;
                if ends {
                    return Ok(next);
                }
                if *spent > budget(input) {
                    return Err(Stop::Tangled);
                }
                self.raw = true;
            }
            self.at = next;
        }
    }

    fn escape_end(&mut self, input: Input<'_>) -> Result<usize, Stop> {
        self.escaped = true;
        if let Some((_, length)) = escape(input.text.as_bytes(), self.at) {
            return Ok(self.at + length);
        }
        let letter = input.char_at(self.at + 1)?;
        let rest = &input.text.as_bytes()[self.at..];
        let may_grow = rest.len() < 12
            && rest.iter().all(|byte| byte.is_ascii_hexdigit() || b"\\u".contains(byte));
        if letter == 'u' && !input.complete && may_grow {
            return Err(Stop::Wait);
        }
        self.raw |= letter != self.opener;
        Ok(self.at + if letter == '\'' { 2 } else { 1 })
    }

    /// Judges the quote that lies between `self.at` and `next`.
    fn is_end(
        &mut self,
        input: Input<'_>,
        role: Role,
        next: usize,
        reach: &mut usize,
    ) -> Result<bool, Stop> {
        let is_single = self.is_single();
        if !is_single && matches!(role, Role::Key | Role::Alone) {
            return Ok(true);
        }
        let after = match input.char_at(next) {
            Err(Stop::Truncated) => return Ok(true),
            after => after?,
        };
        let (from, at) = (self.from, self.at);
        let before = || input.text[from..at].chars().next_back().unwrap_or(' ');
        if is_single && after.is_alphabetic() && before().is_alphanumeric() {
            return Ok(false);
        }
        let sequel = match role {
            Role::Key | Role::Alone => return Ok(true),
            _ => match sequel(input, role, next, self.opener, reach) {
                Err(Stop::Truncated) => {
                    *reach = input.text.len();
                    Sequel::Closer
                }
                sequel => sequel?,
            },
        };
        if self.inner.is_none() && sequel != Sequel::Text {
            return Ok(true);
        }
        self.pair_up(input, next, (before(), after), sequel).map(|()| false)
    }

    /// Accounts for a quote inside the string, which lies between the two characters.
    #[cold]
    fn pair_up(
        &mut self,
        input: Input<'_>,
        next: usize,
        (before, after): (char, char),
        sequel: Sequel,
    ) -> Result<(), Stop> {
        let is_single = self.is_single();
        if let Some(opened) = self.inner {
            let lead = input.text[self.from..opened].trim_end_matches([' ', '\t']);
            let is_key = lead.ends_with([',', '，', '{', '\n'])
                && input.text[next..].trim_start().starts_with([':', '：']);
            if is_key
                || sequel == Sequel::Sibling
                || (before.is_whitespace() && after.is_alphanumeric())
            {
                return Err(AMBIGUOUS);
            }
            self.inner = None;
        } else if !(before.is_ascii_digit() || (is_single && before == 's')) || is_quote(after) {
            let leads_in = before.is_whitespace() || "([{=:,<>：，（".contains(before);
            let joins = input.text[next..].trim_start_matches(' ').starts_with('+');
            if joins || !(leads_in || after.is_alphanumeric()) {
                return Err(AMBIGUOUS);
            }
            self.inner = Some(self.at);
        }
        Ok(())
    }
}

/// The offset of the first apostrophe, backslash or control character from `at`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn single_quoted_run(bytes: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    while let Some(word) =
        bytes.get(at..).and_then(<[u8]>::first_chunk).copied().map(u64::from_le_bytes)
    {
        let is = |byte: u64| (word ^ (ONES * byte)).wrapping_sub(ONES);
        let found = (is(0x27) | is(0x5C) | word.wrapping_sub(ONES * 0x20)) & !word & (ONES * 0x80);
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + bytes[at..].iter().take_while(|byte| !matches!(byte, b'\'' | b'\\' | ..0x20)).count()
}

/// What follows a quote, were it to end the string.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sequel {
    /// The container's end.
    Closer,
    /// Its next member or item.
    Sibling,
    /// Neither, so more of the string.
    Text,
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn sequel(
    input: Input<'_>,
    role: Role,
    from: usize,
    opener: char,
    reach: &mut usize,
) -> Result<Sequel, Stop> {
    let closer = if role == Role::ListItem { Punct::CloseArray } else { Punct::CloseObject };
    let at = input.gap_end(from)?;
    *reach = at;
    let (gap, character) = (&input.text[from..at], input.char_at(at)?);
    if !gap.is_empty() && !gap.chars().all(is_space) {
        // `href="#top"` and `"//host"` hold no comment: one would not leave a quote unpaired.
        let quotes = gap.chars().filter(|&character| pairs_with(opener, character)).count();
        if quotes > 0 && (!gap.starts_with(is_space) || (quotes % 2 == 1 && opener != '\'')) {
            return Ok(Sequel::Text);
        }
    }
    let is_sibling = match Punct::of(character) {
        Some(punct) if punct == closer => return Ok(Sequel::Closer),
        Some(Punct::Comma) if role == Role::ListItem => true,
        Some(Punct::Comma) => {
            let next = input.gap_end(at + character.len_utf8())?;
            *reach = next;
            Punct::of(input.char_at(next)?) == Some(closer) || input.is_key_at(next, reach)?
        }
        None if character == '`' && gap.contains('\n') => return Ok(Sequel::Closer),
        punct if role == Role::ListItem => {
            !gap.is_empty() && (is_quote(character) || punct.is_some_and(Punct::opens))
        }
        _ => (is_quote(character) || gap.contains('\n')) && input.is_key_at(at, reach)?,
    };
    Ok(if is_sibling { Sequel::Sibling } else { Sequel::Text })
}

/// How many bytes may be read more than once, which keeps the time linear on any text.
pub(super) fn budget(input: Input<'_>) -> usize {
    8 * input.text.len() + 65_536
}
