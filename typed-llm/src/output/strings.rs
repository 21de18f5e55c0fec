//! JSON strings, for the strict reader and for whatever writes JSON.

use std::borrow::Cow;

use super::Reader;
use super::scan::{BLOCK, first_special, plain_run, specials, window};

impl<'a> Reader<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn string(&mut self) -> Option<Cow<'a, str>> {
        self.string_past(0)
    }

    /// Reads a string whose first `plain` bytes are known to need no decoding.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn string_past(&mut self, plain: usize) -> Option<Cow<'a, str>> {
        self.eat(b'"')?;
        let start = self.at;
        let end = plain_run(self.bytes(), start + plain);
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
            return match content.get(length) {
                Some(b'\\') => self.escaped_string(self.at + 1),
                Some(_) => self.other_string(length),
                None => self.other_string(2 * BLOCK),
            };
        }
        self.other_string(0)
    }

    #[inline(never)]
    fn other_string(&mut self, plain: usize) -> Option<String> {
        Some(match self.string_past(plain)? {
            // By way of a box, since that allocates in a third of the instructions.
            Cow::Borrowed(text) => Box::<str>::from(text).into(),
            Cow::Owned(text) => text,
        })
    }

    /// Decodes through a buffer on the stack, so that a short result is allocated once.
    #[inline(never)]
    #[expect(unsafe_code, reason = "docs/performance.md has the measured gain")]
    fn escaped_string(&mut self, mut at: usize) -> Option<String> {
        /// The bytes whose escapes are found at once. Each plain run is copied as this many.
        const SPAN: usize = 2 * BLOCK;
        const ROOM: usize = 192;
        let bytes = self.bytes();
        let (mut decoded, mut buffer, mut filled) = (Vec::new(), [0; ROOM + 3 * SPAN], 0);
        let mut last = [0; 2 * SPAN];
        'string: loop {
            if filled > ROOM {
                decoded.extend_from_slice(buffer.get(..std::mem::take(&mut filled))?);
            }
            let text = match window(bytes, at) {
                Some(text) => text,
                None => {
                    let rest = bytes.get(at..)?;
                    last[..rest.len()].copy_from_slice(rest);
                    last[rest.len()] = 0;
                    &last
                }
            };
            let (low, high) = (specials(window(text, 0)?), specials(window(text, BLOCK)?));
            let mut stops = u64::from(low) | u64::from(high) << BLOCK | 1 << SPAN;
            let mut from = 0;
            while from < SPAN {
                // Neither `min` changes anything, and together they spare every bounds check.
                let stop = (stops.trailing_zeros() as usize).min(SPAN);
                let out = &mut buffer[filled.min(ROOM + SPAN)..];
                out[..SPAN].copy_from_slice(&text[from..from + SPAN]);
                let plain = stop.saturating_sub(from);
                let letter = UNESCAPED[usize::from(text[stop + 1])];
                let (written, read) = match text[stop] {
                    _ if stop == SPAN => (0, 0),
                    b'\\' if letter != 0 => {
                        out[plain] = letter;
                        (1, 2)
                    }
                    b'"' => {
                        (self.at, filled) = (at + stop + 1, filled + plain);
                        break 'string;
                    }
                    _ => {
                        let (character, length) = escape(text, stop)?;
                        (character.encode_utf8(&mut out[plain..]).len(), length)
                    }
                };
                (filled, from) = (filled + plain + written, stop + read);
                stops &= u64::MAX << from;
            }
            at += from;
        }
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
}

/// Gives `put` the pieces of `text` as a JSON string, quotes and all.
#[inline]
pub(crate) fn write_string(text: &str, mut put: impl FnMut(&str)) {
    put("\"");
    let mut from = 0;
    loop {
        let stop = plain_run(text.as_bytes(), from);
        put(&text[from..stop]);
        match text.as_bytes().get(stop) {
            None => return put("\""),
            Some(b'"') => put(r#"\""#),
            Some(b'\\') => put(r"\\"),
            Some(b'\n') => put(r"\n"),
            Some(b'\r') => put(r"\r"),
            Some(b'\t') => put(r"\t"),
            Some(byte) => put(&format!("\\u{byte:04x}")),
        }
        from = stop + 1;
    }
}

/// The offset of the quote that closes the string in which `at` lies.
#[inline]
pub(super) fn string_end(bytes: &[u8], mut at: usize) -> Option<usize> {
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
    let character = char::from(UNESCAPED[usize::from(letter)] & 0x7F);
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

/// The character that a backslash and this letter stand for, or zero.
static UNESCAPED: [u8; 256] = {
    let (mut table, mut index) = ([0; 256], 0);
    while index < 8 {
        table[b"\"\\/bfnrt"[index] as usize] = b"\"\\/\x08\x0C\n\r\t"[index];
        index += 1;
    }
    table
};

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
