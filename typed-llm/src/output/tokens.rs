//! White space, literals, strings and numbers for the strict reader.

use std::borrow::Cow;

use super::Reader;

const ONES: u64 = u64::from_ne_bytes([1; 8]);
const HIGH_BITS: u64 = ONES * 0x80;

#[inline(always)]
fn word_at(bytes: &[u8], at: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

/// The offset of the first quote, backslash or control character from `at`, or the text's length.
#[inline(always)]
pub(crate) fn plain_run(bytes: &[u8], mut at: usize) -> usize {
    while let Some(word) = word_at(bytes, at) {
        // XOR with 2 moves the quote next to the control characters, so one comparison finds both.
        let low = (word ^ (ONES * 0x02)).wrapping_sub(ONES * 0x21);
        let backslash = (word ^ (ONES * 0x5C)).wrapping_sub(ONES);
        let found = (low | backslash) & !word & HIGH_BITS;
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    while bytes.get(at).is_some_and(|&byte| byte >= 0x20 && byte != b'"' && byte != b'\\') {
        at += 1;
    }
    at
}

/// The code unit of a `\uXXXX` at `at`.
#[inline]
pub(crate) fn hex_escape(bytes: &[u8], at: usize) -> Option<u16> {
    let [b'\\', b'u', digits @ ..] = bytes.get(at..)?.first_chunk::<6>()? else { return None };
    let mut wrong = 0;
    let unit = digits.iter().fold(0u16, |unit, &digit| {
        let value = HEX[usize::from(digit)];
        wrong |= value;
        unit << 4 | u16::from(value & 15)
    });
    (wrong < 16).then_some(unit)
}

static HEX: [u8; 256] = {
    let mut table = [u8::MAX; 256];
    let mut byte = 0;
    while byte < 128 {
        if let Some(digit) = (byte as u8 as char).to_digit(16) {
            table[byte] = digit as u8;
        }
        byte += 1;
    }
    table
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

#[inline(always)]
pub(super) fn scan_digits(bytes: &[u8], mut at: usize, value: &mut u64) -> usize {
    while let Some(digit) =
        bytes.get(at).map(|byte| byte.wrapping_sub(b'0')).filter(|&digit| digit < 10)
    {
        *value = value.wrapping_mul(10).wrapping_add(u64::from(digit));
        at += 1;
    }
    at
}

#[inline(always)]
pub(super) fn scan_number(bytes: &[u8], start: usize) -> Option<Scanned> {
    let negative = *bytes.get(start)? == b'-';
    let first = start + usize::from(negative);
    let mut digits = 0;
    let mut end = scan_digits(bytes, first, &mut digits);
    let mut digit_count = end - first;
    if digit_count == 0 || (digit_count > 1 && bytes.get(first) == Some(&b'0')) {
        return None;
    }
    let (whole_end, mut exponent) = (end, 0);
    if bytes.get(end) == Some(&b'.') {
        end = scan_digits(bytes, end + 1, &mut digits);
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
        end = scan_digits(bytes, first, &mut size);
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
    #[inline(always)]
    pub(super) fn bytes(&self) -> &'a [u8] {
        self.text.as_bytes()
    }

    /// Steps over white space, and gives the byte that follows.
    #[inline(always)]
    pub(crate) fn peek(&mut self) -> Option<u8> {
        let byte = *self.bytes().get(self.at)?;
        if byte > b' ' { Some(byte) } else { self.skip_space() }
    }

    #[inline]
    fn skip_space(&mut self) -> Option<u8> {
        let bytes = self.bytes();
        let mut at = self.at;
        let next = loop {
            match bytes.get(at) {
                Some(b'\n') => {
                    at += 1;
                    while let Some(word) = word_at(bytes, at) {
                        let indent = (word ^ (ONES * 0x20)).trailing_zeros() as usize / 8;
                        at += indent;
                        if indent < 8 {
                            break;
                        }
                    }
                }
                Some(b' ' | b'\r' | b'\t') => at += 1,
                other => break other.copied(),
            }
        };
        self.at = at;
        next
    }

    #[inline(always)]
    pub(super) fn eat(&mut self, byte: u8) -> Option<()> {
        (self.peek()? == byte).then(|| self.at += 1)
    }

    #[inline(always)]
    pub(super) fn literal(&mut self, word: &[u8]) -> Option<()> {
        self.peek()?;
        self.bytes().get(self.at..)?.starts_with(word).then(|| self.at += word.len())
    }

    /// Reads `null`; on anything else it stays put.
    #[inline(always)]
    pub fn null(&mut self) -> Option<()> {
        self.literal(b"null")
    }

    #[inline(always)]
    pub(super) fn number(&mut self) -> Option<Scanned> {
        self.peek()?;
        let number = scan_number(self.bytes(), self.at)?;
        self.at = number.end;
        Some(number)
    }

    #[inline(always)]
    pub(super) fn string(&mut self) -> Option<Cow<'a, str>> {
        self.eat(b'"')?;
        let start = self.at;
        let end = plain_run(self.bytes(), start);
        if *self.bytes().get(end)? != b'"' {
            return self.escaped_string(start, end).map(Cow::Owned);
        }
        self.at = end + 1;
        self.text.get(start..end).map(Cow::Borrowed)
    }

    #[inline(never)]
    fn escaped_string(&mut self, mut start: usize, mut at: usize) -> Option<String> {
        let bytes = self.bytes();
        let mut decoded = String::with_capacity(string_end(bytes, at)? - start);
        loop {
            if start < at {
                decoded.push_str(self.text.get(start..at)?);
            }
            if *bytes.get(at)? == b'"' {
                self.at = at + 1;
                return Some(decoded);
            }
            let (character, length) = escape(bytes, at)?;
            decoded.push(character);
            start = at + length;
            at = if bytes.get(start) == Some(&b'\\') { start } else { plain_run(bytes, start) };
        }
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

/// The offset of the quote that closes the string in which `at` lies.
#[inline]
fn string_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr(b'"', bytes.get(at..)?)?;
        if bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0 {
            return Some(at);
        }
        at += 1;
    }
}

/// The character that the JSON escape at `at` stands for, and the escape's length.
#[inline(always)]
pub(crate) fn escape(bytes: &[u8], at: usize) -> Option<(char, usize)> {
    let [b'\\', letter] = *bytes.get(at..)?.first_chunk()? else { return None };
    let character = match letter {
        b'"' | b'\\' | b'/' => char::from(letter),
        b'n' => '\n',
        b't' => '\t',
        b'r' => '\r',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        _ => {
            let unit = hex_escape(bytes, at)?;
            return match char::from_u32(unit.into()) {
                Some(character) => Some((character, 6)),
                None => {
                    Some((char::decode_utf16([unit, hex_escape(bytes, at + 6)?]).next()?.ok()?, 12))
                }
            };
        }
    };
    Some((character, 2))
}
