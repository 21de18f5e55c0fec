//! Serde over the strict reader, for what providers wrap an answer in. An answer is one long string
//! full of escaped quotes, which serde_json takes several times as long to decode.

use std::borrow::Cow;

use serde::de::value::{BorrowedStrDeserializer, MapDeserializer, StringDeserializer};
use serde::de::{self, DeserializeSeed, Error as _, IgnoredAny, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};
use serde_json::{Error, Result};

use super::{LlmOutput, Reader};
use crate::rules::{Context, Rules};

const MAX_DEPTH: usize = 128;

static NO_CONTEXT: Context = Context::EMPTY;

/// As `serde_json::from_str`, for types without enums. A newtype struct gets a string's content,
/// or the JSON text of any other value. Gateways are careless, so a `u64` may be a float or a string,
/// and is otherwise 0; and `[]` is an empty struct.
pub(crate) fn from_json<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T> {
    let mut source = Source(Reader::new(json, 0, MAX_DEPTH, &NO_CONTEXT));
    let value = T::deserialize(&mut source);
    let value = value.and_then(|value| source.0.peek().map_or(Ok(value), |_| Err(malformed())));
    // The reader only gives up; serde_json can say where, and whether the text is cut short.
    value.map_err(|error| serde_json::from_str::<IgnoredAny>(json).err().unwrap_or(error))
}

#[cold]
fn malformed() -> Error {
    Error::custom("a lone surrogate, a number out of range, or nesting that is too deep")
}

struct Source<'a>(Reader<'a>);

impl<'a> Source<'a> {
    fn skip(&mut self) -> Option<&'a str> {
        self.0.peek()?;
        let start = self.0.at;
        // Skipping does not recurse, and what is kept meets the parser's own limit later.
        let depth_left = std::mem::replace(&mut self.0.depth_left, usize::MAX);
        self.0.skip_value()?;
        self.0.depth_left = depth_left;
        self.0.text.get(start..self.0.at).map(str::trim_ascii_end).filter(|json| !json.is_empty())
    }

    fn string(&mut self) -> Result<Cow<'a, str>> {
        self.0.string().ok_or_else(|| Error::custom("expected a valid string"))
    }

    fn open(&mut self, bracket: u8) -> Result<Parts<'_, 'a>> {
        self.0.open(bracket).ok_or_else(malformed)?;
        Ok(Parts { source: self, started: false })
    }
}

impl<'a> de::Deserializer<'a> for &mut Source<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.0.peek().ok_or_else(malformed)? {
            b'"' => self.deserialize_str(visitor),
            b'{' => visitor.visit_map(self.open(b'{')?),
            b'[' => visitor.visit_seq(self.open(b'[')?),
            b'n' => self.0.null().ok_or_else(malformed).and_then(|()| visitor.visit_unit()),
            b't' | b'f' => {
                visitor.visit_bool(bool::read(&mut self.0, &Rules::NONE).ok_or_else(malformed)?)
            }
            _ => self.0.any_number().ok_or_else(malformed)?.0.deserialize_any(visitor),
        }
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.string()? {
            Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
            Cow::Owned(text) => visitor.visit_string(text),
        }
    }

    fn deserialize_u64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        let count = self.skip().ok_or_else(malformed)?.trim_matches('"');
        visitor.visit_u64(count.parse().unwrap_or_else(|_| count.parse().unwrap_or(0.0) as u64))
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        name: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        if self.0.literal(b"[]").is_some() {
            return visitor.visit_map(MapDeserializer::new(std::iter::empty::<((), ())>()));
        }
        let parts = self.open(b'{');
        visitor.visit_map(parts.map_err(|_| Error::custom(format!("`{name}` is not an object")))?)
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value> {
        let text = match self.0.peek() {
            Some(b'"') => self.string()?,
            _ => self.skip().ok_or_else(malformed)?.into(),
        };
        match text {
            Cow::Borrowed(text) => visitor.visit_newtype_struct(BorrowedStrDeserializer::new(text)),
            Cow::Owned(text) => visitor.visit_newtype_struct(StringDeserializer::new(text)),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.0.null() {
            Some(()) => visitor.visit_none(),
            None => visitor.visit_some(self),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.skip().ok_or_else(malformed)?;
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 f32 f64 char string bytes byte_buf unit unit_struct
        seq tuple tuple_struct map enum identifier
    }
}

/// The members of an object, or the items of a list.
struct Parts<'s, 'a> {
    source: &'s mut Source<'a>,
    started: bool,
}

impl Parts<'_, '_> {
    fn has_next(&mut self, closer: u8) -> Result<bool> {
        let started = std::mem::replace(&mut self.started, true);
        self.source.0.next_part(closer, started).ok_or_else(malformed)
    }
}

impl<'a> de::MapAccess<'a> for Parts<'_, 'a> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        if !self.has_next(b'}')? {
            return Ok(None);
        }
        match self.source.0.any_key().ok_or_else(malformed)? {
            Cow::Borrowed(key) => seed.deserialize(BorrowedStrDeserializer::new(key)).map(Some),
            Cow::Owned(key) => seed.deserialize(StringDeserializer::new(key)).map(Some),
        }
    }

    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Result<V::Value> {
        seed.deserialize(&mut *self.source)
    }
}

impl<'a> de::SeqAccess<'a> for Parts<'_, 'a> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        self.has_next(b']')?.then(|| seed.deserialize(&mut *self.source)).transpose()
    }
}
