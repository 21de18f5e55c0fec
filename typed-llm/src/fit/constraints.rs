//! Whether a constraint suits its type, and leaves any value.

use std::ops::Bound;

use super::place::Place;
use super::text::fail;
use crate::output::LlmOutput;
use crate::rules::{Length, Number, Range, Rules};
use crate::shape::{Body, Integer, Kind};

/// One attribute of [`Rules`].
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Constraint {
    Range,
    Length,
    Pattern,
    Format,
    Verbatim,
    Each,
}

/// Checks a constraint of a field of type `T`, which lies inside `level` of `each(...)`.
#[track_caller]
pub const fn constraint_fits<T: LlmOutput>(
    constraint: Constraint,
    mut rules: &Rules,
    level: usize,
    spelt: &str,
) {
    let (mut place, mut entered) = (Place::<T>::ROOT.present(), 0);
    while entered < level {
        // The `each` has its own check.
        let Some(items) = place.items() else { return };
        (place, rules, entered) = (items.present(), rules.items(), entered + 1);
    }
    let kind = place.shape.kind;
    let is_number = matches!(kind, Kind::Integer(_) | Kind::F32 | Kind::F64 | Kind::Decimal);
    let is_text = matches!(kind, Kind::Text | Kind::Formatted(_) | Kind::Char);
    let is_collection = matches!(kind, Kind::List { .. } | Kind::Map { .. });
    let (name, fits, needs) = match constraint {
        Constraint::Range => ("range", is_number, "a number"),
        Constraint::Length => ("length", is_text || is_collection, "a string or a collection"),
        Constraint::Pattern => ("pattern", is_text, "a string"),
        Constraint::Format => ("format", is_text, "a string"),
        Constraint::Verbatim => ("verbatim", is_text, "a string"),
        Constraint::Each => ("each", is_collection, "a list, set or map"),
    };
    let subject = if level == 0 { "`" } else { "an item of `" };
    if !fits {
        let advice = match (constraint, kind) {
            (_, Kind::Struct { body: Body::Newtype(_), .. }) => {
                "put it on the field inside the newtype"
            }
            (Constraint::Range, _) if is_text => "use `length` to count characters",
            (Constraint::Range, _) if is_collection => {
                "use `length` to count items, or `each(range = ...)`"
            }
            (Constraint::Length, _) if is_number => "use `range`",
            _ if is_collection => "wrap it in `each(...)` for the items",
            _ => "remove it, or check the value with `validate`",
        };
        fail(&["`", name, "` needs ", needs, ", which ", subject, spelt, "` is not; ", advice]);
    }
    match constraint {
        Constraint::Range if !holds(kind, rules.range.min) || !holds(kind, rules.range.max) => {
            fail(&[
                subject,
                spelt,
                "` cannot hold a bound of this range; change the bound or the type",
            ])
        }
        Constraint::Range if is_empty(&rules.range, kind) => fail(&[
            "this range is empty; write the lower bound first, and `..=` to include the upper one",
        ]),
        Constraint::Length if rules.length.min > rules.length.max => fail(&[
            "this length is an empty range; write the lower bound first, and `..=` to include the upper one",
        ]),
        Constraint::Length => match kind {
            Kind::List { exactly: Some(count), .. } if !admits(rules.length, count) => {
                fail(&[subject, spelt, "` has a fixed length outside this range; remove `length`"])
            }
            Kind::Char if !admits(rules.length, 1) => {
                fail(&["a `char` has a length of 1; remove `length`"])
            }
            _ => {}
        },
        _ => {}
    }
}

pub(super) const fn admits(length: Length, count: usize) -> bool {
    length.min <= count && count <= length.max
}

const fn to_float(number: Number) -> f64 {
    match number {
        Number::Int(value) => value as f64,
        Number::Huge(value) => value as f64,
        Number::Float(value) => value,
    }
}

const fn is_below(a: Number, b: Number) -> bool {
    match (a, b) {
        (Number::Int(a), Number::Int(b)) => a < b,
        (Number::Huge(a), Number::Huge(b)) => a < b,
        (Number::Int(_), Number::Huge(_)) => true,
        _ => to_float(a) < to_float(b),
    }
}

pub(super) const fn is_within(value: Number, range: &Range) -> bool {
    let point = Bound::Included(value);
    !excludes_all(range.min, point) && !excludes_all(point, range.max)
}

const fn excludes_all(min: Bound<Number>, max: Bound<Number>) -> bool {
    match (min, max) {
        (Bound::Unbounded, _) | (_, Bound::Unbounded) => false,
        (Bound::Included(min), Bound::Included(max)) => is_below(max, min),
        (
            Bound::Included(min) | Bound::Excluded(min),
            Bound::Included(max) | Bound::Excluded(max),
        ) => !is_below(min, max),
    }
}

const fn is_empty(range: &Range, kind: Kind) -> bool {
    let Kind::Integer(Integer { min: least, max: greatest, .. }) = kind else {
        return excludes_all(range.min, range.max);
    };
    let min = match range.min {
        Bound::Unbounded => Bound::Included(Number::Int(least)),
        Bound::Excluded(Number::Int(min)) if min < i128::MAX => {
            Bound::Included(Number::Int(min + 1))
        }
        min => min,
    };
    excludes_all(min, range.max) || excludes_all(min, Bound::Included(Number::unsigned(greatest)))
}

const fn holds(kind: Kind, bound: Bound<Number>) -> bool {
    let (Bound::Included(number) | Bound::Excluded(number)) = bound else { return true };
    match (kind, number) {
        (Kind::Integer(_), Number::Float(value)) if value % 1.0 == 0.0 => {
            is_value_of(kind, Number::Int(value as i128))
        }
        // A range may start or end at the zero that a signed `NonZero` leaves out.
        (Kind::Integer(integer), _) => {
            is_value_of(Kind::Integer(Integer { nonzero: false, ..integer }), number)
        }
        _ => is_value_of(kind, number),
    }
}

pub(super) const fn is_value_of(kind: Kind, number: Number) -> bool {
    match (kind, number) {
        (Kind::Integer(_), Number::Float(_))
        | (Kind::Integer(Integer { nonzero: true, .. }), Number::Int(0)) => false,
        (Kind::Integer(Integer { min, max, .. }), _) => {
            !is_below(number, Number::Int(min)) && !is_below(Number::unsigned(max), number)
        }
        (Kind::F32, _) => (to_float(number) as f32).is_finite(),
        (Kind::Decimal, _) => to_float(number).abs() < (1u128 << 96) as f64,
        _ => to_float(number).is_finite(),
    }
}

/// The length `start..end`.
pub const fn half_open(start: usize, end: usize) -> Length {
    match end.checked_sub(1) {
        Some(max) => Length { min: start, max },
        None => Length { min: 1, max: 0 },
    }
}

/// A type that a bound of `range` can have.
#[diagnostic::on_unimplemented(message = "a bound of `range` must be a number, not `{Self}`")]
pub trait Numeric: Copy {
    /// Stands in for a conversion, which a trait cannot yet offer to const evaluation.
    const KIND: Kind;
}

/// The number that a constant expression stands for, given each cast of it.
pub const fn bound<N: Numeric>(_: N, float: f64, signed: i128, unsigned: u128) -> Number {
    match N::KIND {
        Kind::F32 => Number::Float(as_written(float)),
        Kind::F64 => Number::Float(float),
        _ if float < 0.0 => Number::Int(signed),
        _ => Number::unsigned(unsigned),
    }
}

/// The shortest decimal that is this `f32`: 0.1, where widening gives 0.10000000149.
const fn as_written(widened: f64) -> f64 {
    let mut scale = 1.0;
    while scale <= 1e22 {
        let rounded = (widened * scale + 0.5f64.copysign(widened)) as i128 as f64 / scale;
        if rounded as f32 == widened as f32 {
            return rounded;
        }
        scale *= 10.0;
    }
    widened
}

macro_rules! numeric {
    ($($type:ty)*) => {$(
        impl Numeric for $type {
            const KIND: Kind = <$type>::SHAPE.kind;
        }
    )*};
}

numeric!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f32 f64);
