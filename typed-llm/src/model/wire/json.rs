//! Writes a request body straight to bytes, and reads a reply's strings without copying them.

use std::borrow::Cow;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

use crate::output::write_string;

/// Writes the members of an object or the items of an array.
pub(in crate::model) struct JsonWriter(Vec<u8>);

impl JsonWriter {
    pub fn document(capacity: usize, members: impl FnOnce(&mut Self)) -> Vec<u8> {
        let mut writer = Self(Vec::with_capacity(capacity));
        writer.enclose(*b"{}", members);
        writer.0
    }

    /// `key` is one of our own literals, and so needs no escaping.
    #[inline]
    fn key(&mut self, key: &'static str) {
        self.separate();
        self.0.push(b'"');
        self.0.extend_from_slice(key.as_bytes());
        self.0.extend_from_slice(b"\":");
    }

    #[inline]
    fn separate(&mut self) {
        if !matches!(self.0.last(), Some(b'{' | b'[')) {
            self.0.push(b',');
        }
    }

    fn enclose(&mut self, [open, close]: [u8; 2], content: impl FnOnce(&mut Self)) -> &mut Self {
        self.0.push(open);
        content(self);
        self.0.push(close);
        self
    }

    fn value(&mut self, value: impl Serialize) -> &mut Self {
        serde_json::to_writer(&mut self.0, &value).expect("strings, numbers and JSON serialise");
        self
    }

    pub fn field(&mut self, key: &'static str, value: impl Serialize) -> &mut Self {
        self.key(key);
        self.value(value)
    }

    /// As [`field`](Self::field), and faster, for a string that may be long.
    pub fn text(&mut self, key: &'static str, text: &str) -> &mut Self {
        self.key(key);
        write_string(text, |piece| self.0.extend_from_slice(piece.as_bytes()));
        self
    }

    /// A field whose value is one of our own literals.
    #[inline]
    pub fn word(&mut self, key: &'static str, word: &'static str) -> &mut Self {
        self.key(key);
        self.0.push(b'"');
        self.0.extend_from_slice(word.as_bytes());
        self.0.push(b'"');
        self
    }

    pub fn optional(&mut self, key: &'static str, value: Option<impl Serialize>) -> &mut Self {
        match value {
            Some(value) => self.field(key, value),
            None => self,
        }
    }

    pub fn object(&mut self, key: &'static str, members: impl FnOnce(&mut Self)) -> &mut Self {
        self.key(key);
        self.enclose(*b"{}", members)
    }

    /// As [`object`](Self::object), but left out if it has no members.
    pub fn object_if_any(&mut self, key: &'static str, members: impl FnOnce(&mut Self)) {
        let before = self.0.len();
        let mut empty = false;
        self.object(key, |object| {
            let start = object.0.len();
            members(object);
            empty = object.0.len() == start;
        });
        if empty {
            self.0.truncate(before);
        }
    }

    pub fn array(&mut self, key: &'static str, items: impl FnOnce(&mut Self)) -> &mut Self {
        self.key(key);
        self.enclose(*b"[]", items)
    }

    /// An array of one object for each of `items`, left out if there are none.
    pub fn objects<T>(
        &mut self,
        key: &'static str,
        items: impl IntoIterator<Item = T>,
        mut members: impl FnMut(&mut Self, T),
    ) -> &mut Self {
        let mut items = items.into_iter().peekable();
        if items.peek().is_none() {
            return self;
        }
        self.array(key, |array| items.for_each(|item| array.item(|object| members(object, item))))
    }

    /// An object in an array.
    pub fn item(&mut self, members: impl FnOnce(&mut Self)) {
        self.separate();
        self.enclose(*b"{}", members);
    }

    /// Any value in an array.
    pub fn element(&mut self, value: impl Serialize) {
        self.separate();
        self.value(value);
    }
}

/// A string that borrows from the reply unless it has escapes. A bare `Cow` in an `Option` never does.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub(super) struct Str<'a>(#[serde(borrow)] pub Cow<'a, str>);

impl Deref for Str<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// The text of a field that may be absent or `null`.
pub(super) fn text<'a>(field: &'a Option<Str<'_>>) -> &'a str {
    field.as_deref().unwrap_or_default()
}

/// The text of a field that may be absent or `null`, to keep.
pub(super) fn into_text(field: Option<Str<'_>>) -> Cow<'_, str> {
    field.unwrap_or_default().0
}

/// JSON that is not read yet: an object as it stands, or what a string holds.
#[derive(Deserialize)]
pub(super) struct Json<'a>(#[serde(borrow)] pub Cow<'a, str>);

/// The JSON of a field, or an empty object if it is absent or `null`.
pub(super) fn object<'a>(field: &'a Option<Json<'_>>) -> &'a str {
    field.as_ref().map_or("{}", |json| &json.0)
}

/// A call's arguments, to keep.
pub(super) fn arguments(field: Option<Json<'_>>) -> Cow<'_, str> {
    field.map(|json| json.0).unwrap_or_default()
}

/// Whether an `error` field reports one. Some gateways send an empty one with every reply.
pub(super) fn is_error(field: &Option<Json<'_>>) -> bool {
    field.as_ref().is_some_and(|json| !matches!(&*json.0, "" | "{}" | "[]" | "false"))
}
