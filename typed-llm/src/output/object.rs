//! Objects and arrays for the strict reader.

use std::borrow::Cow;

use super::Reader;

/// A field's or variant's name, laid out to be matched with one comparison.
#[derive(Debug)]
pub struct Key {
    pub(super) name: &'static str,
    /// The field or variant that it names.
    pub(super) index: usize,
    /// The first 16 bytes of the name in its quotes.
    head: u128,
    mask: u128,
}

impl Key {
    /// A name, or an alias, of the field or variant at `index`.
    pub const fn new(name: &'static str, index: usize) -> Self {
        let bytes = name.as_bytes();
        let (mut head, mut mask, mut at) = (b'"' as u128, 0xFF, 0);
        while at <= bytes.len() {
            let byte = if at < bytes.len() { bytes[at] } else { b'"' };
            if at < bytes.len() && (byte < 0x20 || byte == b'"' || byte == b'\\') {
                // JSON escapes this name, so its bytes must never match.
                return Self { name, index, head: 1, mask: 0 };
            }
            at += 1;
            if at < 16 {
                head |= (byte as u128) << (8 * at);
                mask |= 0xFF << (8 * at);
            }
        }
        Self { name, index, head, mask }
    }

    /// Whether the text at `at`, which begins with `window`, is this name in quotes.
    #[inline(always)]
    fn is_at(&self, window: u128, bytes: &[u8], at: usize) -> bool {
        window & self.mask == self.head
            && (self.name.len() <= 14
                || matches!(bytes.get(at + 1..at + 2 + self.name.len()), Some([name @ .., b'"']) if name == self.name.as_bytes()))
    }
}

/// Progress through one object.
#[derive(Debug)]
pub struct Cursor {
    /// Whether a comma must come before the next member.
    pub(super) started: bool,
    /// The position among the keys of the one that is likely to come next.
    expected: usize,
    seen: u64,
    /// The fields past the 64th that have been seen.
    seen_beyond: Vec<usize>,
}

impl Cursor {
    /// Fails if the field was seen before.
    #[inline(always)]
    pub(super) fn mark(&mut self, index: usize) -> Option<usize> {
        if index >= 64 {
            return self.mark_beyond(index);
        }
        let before = self.seen;
        self.seen |= 1 << index;
        (self.seen != before).then_some(index)
    }

    #[cold]
    fn mark_beyond(&mut self, index: usize) -> Option<usize> {
        let place = self.seen_beyond.binary_search(&index).err()?;
        self.seen_beyond.insert(place, index);
        Some(index)
    }
}

impl<'a> Reader<'a> {
    /// What [`field`](Self::field) gives when the object has closed.
    pub const END: usize = usize::MAX;

    /// Opens an object.
    #[inline(always)]
    pub fn object(&mut self) -> Option<Cursor> {
        let started = std::mem::take(&mut self.inside);
        if !started {
            self.open(b'{')?;
        }
        Some(Cursor { started, expected: 0, seen: 0, seen_beyond: Vec::new() })
    }

    /// Moves to the next field's value and gives the field's index, or closes the object and gives
    /// [`END`](Self::END). An unknown or repeated key fails.
    ///
    /// `keys` has the fields' names in declared order, then any aliases.
    #[inline]
    pub fn field(&mut self, keys: &[Key], cursor: &mut Cursor) -> Option<usize> {
        if !self.next_member(cursor)? {
            return Some(Self::END);
        }
        let position = self.name_among(keys, cursor.expected)?;
        cursor.expected = position + 1;
        self.colon()?;
        cursor.mark(keys.get(position)?.index)
    }

    /// Reads an object with no fields: a unit variant beside its tag, for one.
    #[inline]
    pub fn empty_object(&mut self) -> Option<()> {
        let mut cursor = self.object()?;
        (!self.next_member(&mut cursor)?).then_some(())
    }

    /// Moves to the next key, or closes the object and gives `false`.
    #[inline(always)]
    pub(super) fn next_member(&mut self, cursor: &mut Cursor) -> Option<bool> {
        loop {
            if !self.next_part(b'}', cursor.started)? {
                return Some(false);
            }
            cursor.started = true;
            self.peek()?;
            if self.hidden.is_empty() || !self.skip_hidden() {
                return Some(true);
            }
        }
    }

    fn skip_hidden(&mut self) -> bool {
        let member = self.hidden.iter().rev().find(|member| member.start == self.at);
        member.map(|member| member.end).map(|end| self.at = end).is_some()
    }

    /// Reads a key of any name, and its colon.
    #[inline]
    pub(super) fn any_key(&mut self) -> Option<Cow<'a, str>> {
        let key = self.string()?;
        self.colon()?;
        Some(key)
    }

    #[inline(always)]
    pub(super) fn colon(&mut self) -> Option<()> {
        self.eat(b':')?;
        self.at += usize::from(self.bytes().get(self.at) == Some(&b' '));
        Some(())
    }

    /// Reads the string that starts here, and gives its position among `keys`.
    #[inline(always)]
    pub(super) fn name_among(&mut self, keys: &[Key], expected: usize) -> Option<usize> {
        let (bytes, at) = (self.bytes(), self.at);
        let window = match bytes.get(at..)?.first_chunk() {
            Some(window) => u128::from_le_bytes(*window),
            None => last_window(bytes, at),
        };
        let position = match keys.get(expected) {
            Some(key) if key.is_at(window, bytes, at) => Some(expected),
            _ => keys.iter().position(|key| key.is_at(window, bytes, at)),
        };
        let Some(position) = position else { return self.escaped_name_among(keys) };
        self.at += keys.get(position)?.name.len() + 2;
        Some(position)
    }

    #[cold]
    fn escaped_name_among(&mut self, keys: &[Key]) -> Option<usize> {
        let name = self.string()?;
        keys.iter().position(|key| key.name == name)
    }

    #[inline(always)]
    pub(super) fn open(&mut self, bracket: u8) -> Option<()> {
        self.eat(bracket)?;
        self.depth_left = self.depth_left.checked_sub(1)?;
        Some(())
    }

    #[inline(always)]
    pub(super) fn close(&mut self, bracket: u8) -> Option<()> {
        self.eat(bracket)?;
        self.depth_left += 1;
        Some(())
    }

    /// Steps over the comma before an item or member, or over `closer`, giving `false`.
    #[inline(always)]
    pub(super) fn next_part(&mut self, closer: u8, started: bool) -> Option<bool> {
        match self.peek()? {
            b',' if started => {
                self.at += 1;
                self.at += usize::from(self.bytes().get(self.at) == Some(&b' '));
            }
            byte if byte == closer => {
                self.at += 1;
                self.depth_left += 1;
                return Some(false);
            }
            _ if started => return None,
            _ => {}
        }
        Some(true)
    }

    /// Opens a tuple. [`comma`](Self::comma) goes between its fields.
    #[inline]
    pub fn tuple(&mut self) -> Option<()> {
        self.open(b'[')
    }

    /// Reads a comma.
    #[inline]
    pub fn comma(&mut self) -> Option<()> {
        self.eat(b',')
    }

    /// Closes a tuple.
    #[inline]
    pub fn end_tuple(&mut self) -> Option<()> {
        self.close(b']')
    }
}

/// The under 16 bytes from `at` to the end, padded with zeros.
#[inline]
fn last_window(bytes: &[u8], at: usize) -> u128 {
    match bytes.last_chunk() {
        Some(last) => {
            u128::from_le_bytes(*last).checked_shr(8 * (at + 16 - bytes.len()) as u32).unwrap_or(0)
        }
        None => bytes.iter().skip(at).rev().fold(0, |window, &byte| window << 8 | u128::from(byte)),
    }
}
