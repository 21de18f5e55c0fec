//! The content of a string.

use crate::output::{escape, hex_escape};

/// Why a string has no one reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BadEscape {
    LoneSurrogate,
    /// In `C:\Users\new`, `\U` shows that backslashes are not escaped, so `\n` may be no line break.
    TwoReadings,
}

/// Appends `content` with its escapes decoded. An unknown escape keeps its backslash, but for `\'`.
pub fn decode_into(mut content: &str, out: &mut String) -> Result<(), BadEscape> {
    let (mut has_unknown, mut has_control) = (false, false);
    while let Some(at) = memchr::memchr(b'\\', content.as_bytes()) {
        out.push_str(&content[..at]);
        let (character, length) = match escape(content.as_bytes(), at) {
            Some(decoded) => decoded,
            None if hex_escape(content.as_bytes(), at).is_some() => {
                return Err(BadEscape::LoneSurrogate);
            }
            None if content[at + 1..].starts_with('\'') => ('\'', 2),
            None => ('\\', 1),
        };
        has_unknown |= length == 1;
        has_control |= length == 2 && character < ' ';
        out.push(character);
        content = &content[at + length..];
    }
    out.push_str(content);
    if has_unknown && has_control { Err(BadEscape::TwoReadings) } else { Ok(()) }
}
