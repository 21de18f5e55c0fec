//! Untyped JSON.

use serde_json::value::RawValue;
use serde_json::{Map, Number, Value};

use super::{Builder, LlmOutput, One, Parts, Reader, Seed, Slot, View};
use crate::rules::{Rules, shorten};
use crate::shape::{Kind, Shape};

impl<'a> Reader<'a> {
    /// A number as serde_json holds it, and as it was written.
    pub(super) fn any_number(&mut self) -> Option<(Number, &'a str)> {
        let number = self.number()?;
        let text = self.text.get(number.start..number.end)?;
        let is_small = number.is_integer && !number.negative && number.digit_count <= 19;
        Some((if is_small { number.digits.into() } else { text.parse().ok()? }, text))
    }
}

impl LlmOutput for Value {
    type Partial = Self;

    const SHAPE: &'static Shape = &Shape::of(Kind::Any);

    fn read(reader: &mut Reader<'_>, _: &Rules) -> Option<Self> {
        let rules = &Rules::NONE;
        match if reader.inside { b'{' } else { reader.peek()? } {
            b'{' => Map::read(reader, rules).map(Self::Object),
            b'[' => Vec::read(reader, rules).map(Self::Array),
            b'"' => String::read(reader, rules).map(Self::String),
            b't' | b'f' => bool::read(reader, rules).map(Self::Bool),
            b'n' => reader.null().map(|()| Self::Null),
            _ => {
                let (number, text) = reader.any_number()?;
                let is_rounded = number.is_f64()
                    && !text.contains(['.', 'e', 'E'])
                    && number.as_f64().is_some_and(|float| float.to_string() != text);
                if is_rounded && !reader.only_checks {
                    let text = shorten(text, 48);
                    return reader
                        .accept(Err(format!("{text} is too long for an integer: quote it")));
                }
                Some(Self::Number(number))
            }
        }
    }
}

/// Clean JSON with its numbers as they were written.
impl LlmOutput for Box<RawValue> {
    type Partial = Value;

    const SHAPE: &'static Shape = Value::SHAPE;

    fn read(reader: &mut Reader<'_>, rules: &Rules) -> Option<Self> {
        reader.via_serde::<Value, Self>(rules)
    }
}

impl LlmOutput for Map<String, Value> {
    type Partial = Value;

    const SHAPE: &'static Shape = &Shape::of(Kind::Map { key: String::shape, value: Value::shape });

    fn parts() -> impl Parts {
        (One::<String>::value(), One::<Value>::value())
    }

    fn read(reader: &mut Reader<'_>, rules: &Rules) -> Option<Self> {
        let mut map = Self::new();
        reader.entries(rules, |key, value| map.insert(key, value).is_none())?;
        Some(map)
    }
}

impl Builder for Value {
    fn begin(seed: Seed<'_>) -> Option<Self> {
        match seed {
            Seed::Scalar(json) => json.parse().ok(),
            Seed::Text(text) => Some(text.into()),
            Seed::List => Some(Self::Array(Vec::new())),
            Seed::Map | Seed::Variant(_) => Some(Self::Object(Map::new())),
        }
    }

    fn view(&self) -> View<'_> {
        View::Json(self)
    }

    fn slot(&mut self, _: usize) -> Option<&mut dyn Slot> {
        Some(self)
    }

    fn text_mut(&mut self) -> Option<&mut String> {
        if let Self::String(text) = self { Some(text) } else { None }
    }
}

impl Slot for Value {
    fn fill(&mut self, key: &str, seed: Seed<'_>) -> Option<&mut dyn Builder> {
        let value = Self::begin(seed)?;
        match self {
            Self::Array(items) => items.push(value),
            Self::Object(map) if !map.contains_key(key) => drop(map.insert(key.to_owned(), value)),
            _ => return None,
        }
        self.latest()
    }

    fn latest(&mut self) -> Option<&mut dyn Builder> {
        match self {
            Self::Array(items) => Some(items.last_mut()?),
            Self::Object(map) => Some(map.values_mut().next_back()?),
            _ => None,
        }
    }

    fn retract(&mut self) {
        match self {
            Self::Array(items) => drop(items.pop()),
            Self::Object(map) => {
                drop(map.keys().next_back().cloned().and_then(|key| map.remove(&key)))
            }
            _ => {}
        }
    }
}
