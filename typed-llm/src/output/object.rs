//! Objects and arrays for the strict reader.

use std::borrow::Cow;

use super::Reader;
use super::scan::{BLOCK, block_at, window};

const UNROLLED: usize = 6;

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

    /// The position and length of the key that [`opens`](Self::opens) `text`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn opening(keys: &[Self], text: &[u8; BLOCK + 1]) -> Option<(usize, usize)> {
        let mut position = 0;
        while let Some(key) = keys.get(position) {
            if key.opens(text) {
                return Some((position, key.name.len()));
            }
            position += 1;
        }
        None
    }

    /// Whether `text` starts with this name, if it is short, in quotes and with a colon.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn opens(&self, text: &[u8; BLOCK + 1]) -> bool {
        let [head @ .., _] = text;
        u128::from_le_bytes(*head) & self.mask == self.head
            && text.get(self.name.len() + 2) == Some(&b':')
    }

    /// Whether the text at `at`, whose first 16 bytes match, is this name in quotes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn ends_at(&self, bytes: &[u8], at: usize) -> bool {
        self.name.len() <= 14 || {
            // The last block overlaps the first, and only a longer name has bytes between them.
            let (name, end) = (self.name.as_bytes(), at + 1 + self.name.len());
            bytes.get(end) == Some(&b'"')
                && match name.last_chunk::<15>() {
                    Some(last) if name.len() <= 30 => bytes[..end].last_chunk() == Some(last),
                    _ => bytes.get(at + 1..end) == Some(name),
                }
        }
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
    /// The last field past the 64th that has been seen.
    beyond: usize,
}

impl<'a> Reader<'a> {
    /// What [`field`](Self::field) gives when the object has closed.
    pub const END: usize = usize::MAX;

    /// Opens an object.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn object(&mut self) -> Option<Cursor> {
        let started = std::mem::take(&mut self.inside);
        if !started {
            self.open(b'{')?;
        }
        Some(Cursor { started, expected: 0, seen: 0, beyond: 0 })
    }

    /// Moves to the next field's value and gives the field's index, or closes the object and gives
    /// [`END`](Self::END). An unknown or repeated key fails.
    ///
    /// `keys` has the fields' names in declared order, then any aliases.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn field(&mut self, keys: &[Key], cursor: &mut Cursor) -> Option<usize> {
        loop {
            if !self.next_part(b'}', std::mem::replace(&mut cursor.started, true))? {
                return Some(Self::END);
            }
            let found = match window(self.bytes(), self.at) {
                // The keys are constants, so a few unroll into comparisons that lead straight to their fields.
                Some(text) if keys.len() <= UNROLLED => Key::opening(keys, text),
                Some(text) => match keys.get(cursor.expected) {
                    Some(key) if key.opens(text) => Some((cursor.expected, key.name.len())),
                    _ => None,
                },
                None => None,
            };
            let position = match found {
                Some((position, length)) => {
                    self.at += length + 3;
                    position
                }
                None => match self.other_key(keys)? {
                    Self::END => continue,
                    position => position,
                },
            };
            let key = keys.get(position)?;
            self.skip_one_space();
            cursor.expected = position + 1;
            return self.mark(cursor, key.index);
        }
    }

    /// Reads a key that is out of order, long, escaped or near the end, and its colon. Gives its
    /// position, or [`END`](Self::END) after stepping over a hidden tag.
    #[inline(never)]
    fn other_key(&mut self, keys: &[Key]) -> Option<usize> {
        if !self.hidden.is_empty() && self.skip_hidden() {
            return Some(Self::END);
        }
        let position = self.name_among(keys)?;
        self.eat(b':').map(|()| position)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn skip_one_space(&mut self) {
        if self.bytes().get(self.at) == Some(&b' ') {
            self.at += 1;
            // A branch lets the processor run ahead, where a computed offset would make it wait.
            std::hint::black_box(());
        }
    }

    /// Fails if the field may have been seen before.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn mark(&self, cursor: &mut Cursor, index: usize) -> Option<usize> {
        let is_new = if index < 64 {
            let before = cursor.seen;
            cursor.seen |= 1 << index;
            cursor.seen != before
        } else {
            // Out of order, these are left to the lenient reader, which writes each once.
            std::mem::replace(&mut cursor.beyond, index) < index || self.is_canonical
        };
        is_new.then_some(index)
    }

    /// Reads an object with no fields: a unit variant beside its tag, for one.
    #[inline]
    pub fn empty_object(&mut self) -> Option<()> {
        let mut cursor = self.object()?;
        (!self.next_member(&mut cursor)?).then_some(())
    }

    /// Moves to the next key, or closes the object and gives `false`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn next_member(&mut self, cursor: &mut Cursor) -> Option<bool> {
        loop {
            if !self.next_part(b'}', cursor.started)? {
                return Some(false);
            }
            cursor.started = true;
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
    pub(crate) fn any_key(&mut self) -> Option<Cow<'a, str>> {
        let key = self.string()?;
        self.colon()?;
        Some(key)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn colon(&mut self) -> Option<()> {
        self.eat(b':')?;
        self.skip_one_space();
        Some(())
    }

    /// Reads the string that starts here, and gives its position among `keys`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn name_among(&mut self, keys: &[Key]) -> Option<usize> {
        let (bytes, at) = (self.bytes(), self.at);
        let window = u128::from_le_bytes(block_at(bytes, at));
        let position =
            keys.iter().position(|key| window & key.mask == key.head && key.ends_at(bytes, at));
        let Some(position) = position else {
            let name = self.string()?;
            return keys.iter().position(|key| key.name == name);
        };
        self.at += keys.get(position)?.name.len() + 2;
        Some(position)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn open(&mut self, bracket: u8) -> Option<()> {
        self.eat(bracket)?;
        self.depth_left = self.depth_left.checked_sub(1)?;
        Some(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn close(&mut self, bracket: u8) -> Option<()> {
        self.eat(bracket)?;
        self.depth_left += 1;
        Some(())
    }

    /// Steps over the comma before an item or member, or over `closer`, giving `false`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn next_part(&mut self, closer: u8, started: bool) -> Option<bool> {
        match self.peek_indented(|reader| reader.depth().wrapping_sub(usize::from(started)))? {
            b',' if started => {
                self.at += 1;
                self.peek_indented(Self::depth)?;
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
