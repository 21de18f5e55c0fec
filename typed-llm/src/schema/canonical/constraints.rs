//! A field's rules as keywords.

use std::ops::Bound;

use serde_json::{Value, json};

use crate::rules::{Length, Number, Range, Rules};
use crate::schema::keywords::{VERBATIM, keywords};
use crate::shape::Integer;

pub(super) fn text(mut schema: Value, rules: &Rules) -> Value {
    let given = [
        ("pattern", rules.pattern.map(|it| it.source)),
        ("format", rules.format.map(|it| it.name())),
    ];
    for (keyword, value) in given.into_iter().filter_map(|(keyword, value)| Some((keyword, value?)))
    {
        match schema.get(keyword) {
            Some(own) if own != value => schema["allOf"] = json!([{ keyword: value }]),
            _ => schema[keyword] = value.into(),
        }
    }
    if rules.verbatim {
        schema[VERBATIM] = true.into();
    }
    counted(schema, "Length", rules.length)
}

pub(super) fn counted(mut schema: Value, what: &str, length: Length) -> Value {
    if length.min > 0 {
        schema[format!("min{what}")] = length.min.into();
    }
    if length.max < usize::MAX {
        schema[format!("max{what}")] = length.max.into();
    }
    schema
}

/// JSON as `serde_json` holds it has no exact form of a number past 64 bits.
fn number(number: Number) -> Value {
    match number {
        Number::Int(value) => {
            serde_json::Number::from_i128(value).map_or_else(|| json!(value as f64), Value::Number)
        }
        Number::Huge(value) => json!(value as f64),
        Number::Float(value) => json!(value),
    }
}

pub(super) fn bounded(mut schema: Value, range: &Range) -> Value {
    for (bound, closed, open) in
        [(range.min, "minimum", "exclusiveMinimum"), (range.max, "maximum", "exclusiveMaximum")]
    {
        match bound {
            Bound::Included(bound) => schema[closed] = number(bound),
            Bound::Excluded(bound) => schema[open] = number(bound),
            Bound::Unbounded => {}
        }
    }
    schema
}

/// A bound as the nearest integer that it admits, `step` being the way inward.
fn inclusive(bound: Bound<Number>, step: i8) -> Option<Number> {
    let (bound, step) = match bound {
        Bound::Included(bound) => (bound, 0),
        Bound::Excluded(bound) => (bound, i128::from(step)),
        Bound::Unbounded => return None,
    };
    Some(match bound {
        Number::Int(value) => Number::Int(value.saturating_add(step)),
        Number::Float(value) => Number::Int((value as i128).saturating_add(step)),
        Number::Huge(value) => Number::unsigned(value.saturating_add_signed(step)),
    })
}

/// The values within `range`, or somewhat more if it is all negative or all above `i128::MAX`.
pub(super) fn narrowed(values: Integer, range: &Range) -> Integer {
    let min = if let Some(Number::Int(min)) = inclusive(range.min, 1) { min } else { values.min };
    let max = match inclusive(range.max, -1) {
        Some(Number::Int(max)) => max.try_into().unwrap_or(0),
        Some(Number::Huge(max)) => max,
        _ => values.max,
    };
    Integer { min, max, ..values }
}

pub(super) fn integer(values: Integer, range: &Range) -> Value {
    let min = inclusive(range.min, 1).unwrap_or(Number::Int(values.min));
    let max = inclusive(range.max, -1).unwrap_or(Number::unsigned(values.max));
    let mut schema =
        keywords([("type", "integer".into()), ("minimum", number(min)), ("maximum", number(max))]);
    if values.nonzero && values.min < 0 && range.admits(Number::Int(0)) {
        schema["not"] = json!({ "const": 0 });
    }
    schema
}
