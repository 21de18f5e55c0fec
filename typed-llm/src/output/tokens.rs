//! White space, literals, strings and numbers for the strict reader.

use std::borrow::Cow;

use super::Reader;
use super::scan::{BLOCK, block_at, digits_end, first_special, plain_run, space_end, window};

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
        if byte > b' ' { Some(byte) } else { self.skip_space() }
    }

    #[inline(never)]
    fn skip_space(&mut self) -> Option<u8> {
        if let Some(gap) = window::<BLOCK>(self.bytes(), self.at) {
            // A line break and its indent, or the one space after a comma.
            let unlike = u128::from_le_bytes(*gap) ^ u128::from_le_bytes(*b"\n               ");
            let length = if gap[0] == b' ' { 1 } else { unlike.trailing_zeros() as usize / 8 };
            if let Some(&next @ b'!'..) = gap.get(length) {
                self.at += length;
                return Some(next);
            }
        }
        self.skip_any_space()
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn string(&mut self) -> Option<Cow<'a, str>> {
        self.eat(b'"')?;
        let start = self.at;
        let end = plain_run(self.bytes(), start);
        if *self.bytes().get(end)? != b'"' {
            return self.escaped_string(start).map(Cow::Owned);
        }
        self.at = end + 1;
        self.text.get(start..end).map(Cow::Borrowed)
    }

    #[inline(never)]
    #[expect(unsafe_code, reason = "docs/performance.md has the measured gain")]
    pub(super) fn owned_string(&mut self) -> Option<String> {
        /// The least that glibc allocates.
        const SHORT: usize = 24;
        if let Some([b'"', content @ ..]) = window::<{ 1 + 2 * BLOCK }>(self.bytes(), self.at) {
            let mut length = first_special(content.first_chunk()?);
            if length >= BLOCK {
                length = BLOCK + first_special(content.last_chunk()?);
            }
            if (1..=SHORT).contains(&length) && content[length] == b'"' {
                self.at += length + 2;
                let mut bytes = Vec::from(Box::new(*content.first_chunk::<SHORT>()?) as Box<[u8]>);
                bytes.truncate(length);
                // SAFETY: the bytes are those of a `str` between two ASCII quotes.
                return Some(unsafe { String::from_utf8_unchecked(bytes) });
            }
        }
        self.other_string()
    }

    #[inline(never)]
    fn other_string(&mut self) -> Option<String> {
        Some(match self.string()? {
            // By way of a box, since that allocates in a third of the instructions.
            Cow::Borrowed(text) => Box::<str>::from(text).into(),
            Cow::Owned(text) => text,
        })
    }

    /// Decodes through a buffer on the stack, so that a short result is allocated once.
    #[inline(never)]
    #[expect(unsafe_code, reason = "docs/performance.md has the measured gain")]
    fn escaped_string(&mut self, mut at: usize) -> Option<String> {
        const ROOM: usize = 224;
        let bytes = self.bytes();
        let (mut decoded, mut buffer, mut filled) = (Vec::new(), [0; ROOM + 2 * BLOCK], 0);
        loop {
            if filled > ROOM {
                decoded.extend_from_slice(buffer.get(..std::mem::take(&mut filled))?);
            }
            let block = block_at(bytes, at);
            buffer[filled..filled + BLOCK].copy_from_slice(&block);
            let plain = first_special(&block).min(BLOCK);
            (at, filled) = (at + plain, filled + plain);
            if plain == BLOCK {
                continue;
            }
            if *bytes.get(at)? == b'"' {
                break;
            }
            let (character, length) = escape(bytes, at)?;
            filled += character.encode_utf8(&mut buffer[filled..]).len();
            at += length;
        }
        self.at = at + 1;
        let decoded = if decoded.is_empty() {
            Box::<[u8]>::from(&buffer[..filled]).into()
        } else {
            decoded.extend_from_slice(&buffer[..filled]);
            decoded
        };
        // SAFETY: the bytes are whole characters, and runs of a `str` that each start after an ASCII
        // byte and end before one.
        Some(unsafe { String::from_utf8_unchecked(decoded) })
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
        at = plain_run(bytes, at);
        match *bytes.get(at)? {
            b'"' => return Some(at),
            b'\\' => at += 2,
            _ => return None,
        }
    }
}

/// The character that the JSON escape at `at` stands for, and the escape's length.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn escape(bytes: &[u8], at: usize) -> Option<(char, usize)> {
    let [b'\\', letter] = *bytes.get(at..)?.first_chunk()? else { return None };
    static SHORT: [u8; 256] = {
        let (mut table, mut index) = ([0; 256], 0);
        while index < 8 {
            table[b"\"\\/bfnrt"[index] as usize] = b"\"\\/\x08\x0C\n\r\t"[index];
            index += 1;
        }
        table
    };
    let character = char::from(SHORT[usize::from(letter)] & 0x7F);
    if character == '\0' {
        let unit = hex_escape(bytes, at)?;
        return match char::from_u32(unit.into()) {
            Some(character) => Some((character, 6)),
            None => {
                Some((char::decode_utf16([unit, hex_escape(bytes, at + 6)?]).next()?.ok()?, 12))
            }
        };
    }
    Some((character, 2))
}
