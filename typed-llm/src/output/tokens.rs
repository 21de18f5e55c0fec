//! White space, literals and numbers for the strict reader.

use super::Reader;
use super::scan::{BLOCK, digits_end, space_end, window};
use super::strings::string_end;

const NEW_LINE: u128 = u128::from_le_bytes(*b"\n               ");

/// For each count, a mask of that many bytes of a block.
static FIRST_BYTES: [u128; BLOCK] = {
    let (mut masks, mut count) = ([0; BLOCK], 0);
    while count < BLOCK {
        masks[count] = (1 << (8 * count)) - 1;
        count += 1;
    }
    masks
};

/// A JSON number, split as it is scanned.
pub(super) struct Scanned {
    pub negative: bool,
    /// All the digits as one integer; it has wrapped if there are over 19.
    pub digits: u64,
    pub digit_count: usize,
    /// The power of ten that scales `digits`.
    pub exponent: i64,
    pub is_integer: bool,
    pub start: usize,
    pub end: usize,
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn scan_number(bytes: &[u8], start: usize) -> Option<Scanned> {
    let negative = *bytes.get(start)? == b'-';
    let first = start + usize::from(negative);
    let mut digits = 0;
    let mut end = digits_end(bytes, first, &mut digits);
    let mut digit_count = end - first;
    if digit_count == 0 || (digit_count > 1 && bytes.get(first) == Some(&b'0')) {
        return None;
    }
    let (whole_end, mut exponent) = (end, 0);
    if bytes.get(end) == Some(&b'.') {
        end = digits_end(bytes, end + 1, &mut digits);
        let decimals = end - whole_end - 1;
        if decimals == 0 {
            return None;
        }
        digit_count += decimals;
        exponent = -(decimals as i64);
    }
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        let sign = *bytes.get(end + 1)?;
        let first = end + 1 + usize::from(matches!(sign, b'+' | b'-'));
        let mut size = 0;
        end = digits_end(bytes, first, &mut size);
        let size = match end - first {
            0 => return None,
            1..=9 => size as i64,
            _ => i64::from(u32::MAX),
        };
        exponent += if sign == b'-' { -size } else { size };
    }
    Some(Scanned {
        negative,
        digits,
        digit_count,
        exponent,
        is_integer: end == whole_end,
        start,
        end,
    })
}

pub(crate) fn is_json_number(text: &str) -> bool {
    scan_number(text.as_bytes(), 0).is_some_and(|number| number.end == text.len())
}

impl<'a> Reader<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn bytes(&self) -> &'a [u8] {
        self.text.as_bytes()
    }

    /// Steps over white space, and gives the byte that follows.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn peek(&mut self) -> Option<u8> {
        let byte = *self.bytes().get(self.at)?;
        if byte > b' ' { Some(byte) } else { self.skip_space(0) }
    }

    /// As [`peek`](Self::peek), where a line that is `levels` deep may begin.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn peek_indented(&mut self, levels: impl Fn(&Self) -> usize) -> Option<u8> {
        let byte = *self.bytes().get(self.at)?;
        if byte > b' ' {
            return Some(byte);
        }
        if let Some(&[b' ', next @ b'!'..=0xFF]) = window(self.bytes(), self.at) {
            self.at += 1;
            return Some(next);
        }
        self.skip_line_break(levels(self).wrapping_mul(2)).or_else(|| self.skip_space(levels(self)))
    }

    /// Steps over a line break and just this indent. A guess that is checked lets the processor run
    /// ahead, where a count would make it wait.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn skip_line_break(&mut self, indent: usize) -> Option<u8> {
        let length = indent.wrapping_add(1) % BLOCK;
        let gap = window::<BLOCK>(self.bytes(), self.at)?;
        let fits = (u128::from_le_bytes(*gap) ^ NEW_LINE) & FIRST_BYTES[length] == 0;
        (fits && gap[length] > b' ').then(|| {
            self.at += length;
            gap[length]
        })
    }

    #[inline(never)]
    fn skip_space(&mut self, levels: usize) -> Option<u8> {
        self.skip_line_break(levels.wrapping_mul(4)).or_else(|| self.skip_any_space())
    }

    #[inline(never)]
    fn skip_any_space(&mut self) -> Option<u8> {
        self.at = space_end(self.bytes(), self.at);
        self.bytes().get(self.at).copied()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn eat(&mut self, byte: u8) -> Option<()> {
        (self.peek()? == byte).then(|| self.at += 1)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn literal(&mut self, word: &[u8]) -> Option<()> {
        self.peek()?;
        self.bytes().get(self.at..)?.starts_with(word).then(|| self.at += word.len())
    }

    /// Reads `null`; on anything else it stays put.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn null(&mut self) -> Option<()> {
        self.literal(b"null")
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn number(&mut self) -> Option<Scanned> {
        self.peek()?;
        let number = scan_number(self.bytes(), self.at)?;
        self.at = number.end;
        Some(number)
    }

    /// Steps over one value. It checks little, since whatever it skips is read in earnest later.
    pub(super) fn skip_value(&mut self) -> Option<()> {
        let bytes = self.bytes();
        let (mut at, mut depth) = (self.at, 0usize);
        loop {
            match *bytes.get(at)? {
                b'"' => at = string_end(bytes, at + 1)?,
                b',' | b'}' | b']' if depth == 0 => break,
                b'{' | b'[' if depth >= self.depth_left => return None,
                b'{' | b'[' => depth += 1,
                b'}' | b']' => depth -= 1,
                _ => {}
            }
            at += 1;
        }
        self.at = at;
        Some(())
    }
}
