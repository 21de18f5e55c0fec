//! Whether a literal default or example is a valid value of its type.

use super::constraints::{admits, is_value_of, is_within};
use super::place::{Place, fields, first_part};
use super::text::{among, count_chars, fail, same};
use crate::output::LlmOutput;
use crate::rules::{Format, Number, Rules};
use crate::shape::{Body, Kind, Syntax, Tagging, Variant};

/// JSON, as the derive writes it for const evaluation.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Literal {
    Null,
    Bool,
    Number(Number),
    /// With the formats that it is in.
    Text(&'static str, &'static [Format]),
    List(&'static [Literal]),
    Object(&'static [(&'static str, Literal)]),
}

/// What is wrong: words, a name, and more words.
type Fault = Option<[&'static str; 3]>;

const fn fault(words: &'static str) -> Fault {
    Some([words, "", ""])
}

/// Checks a literal for a value of type `T`. `what` is the attribute.
#[track_caller]
pub const fn literal_fits<T: LlmOutput>(what: &str, literal: &Literal, rules: &Rules) {
    report(what, in_value(Place::<T>::ROOT, literal, rules));
}

/// Checks the `Default` of a number of type `T`.
#[track_caller]
pub const fn zero_fits<T: LlmOutput>(rules: &Rules) {
    let is_number =
        matches!(T::SHAPE.kind, Kind::Integer(_) | Kind::F32 | Kind::F64 | Kind::Decimal);
    if is_number && in_value(Place::<T>::ROOT, &Literal::Number(Number::Int(0)), rules).is_some() {
        fail(&[
            "this default is 0, which breaks `range`; write `default = ...`, or use an `Option`",
        ]);
    }
}

/// Checks an example of the fields of a variant of `T`.
#[track_caller]
pub const fn variant_example_fits<T: LlmOutput>(index: usize, literal: &Literal) {
    let Kind::Enum { variants, tagging } = T::SHAPE.kind else { return };
    let tag = if let Tagging::Internal { tag } = tagging { Some(tag) } else { None };
    // A unit variant has no fields, so its examples can only be of what it stands for.
    if !matches!(variants[index].body, Body::Unit) {
        report(
            "example",
            in_body(
                Place::<T>::ROOT,
                variants[index].body,
                first_part(variants, index),
                literal,
                tag,
            ),
        );
    }
}

#[track_caller]
const fn report(what: &str, fault: Fault) {
    if let Some([before, name, after]) = fault {
        fail(&["this ", what, " is not a valid value: ", before, name, after]);
    }
}

const fn in_value<T: LlmOutput>(place: Place<T>, literal: &Literal, rules: &Rules) -> Fault {
    const LENGTH: Fault = fault("it breaks `length`");
    match (place.shape.kind, *literal) {
        (Kind::Any, _)
        | (Kind::Null | Kind::Optional(_), Literal::Null)
        | (Kind::Bool, Literal::Bool) => None,
        (Kind::Optional(_), _) => in_part(place.part(0), literal, rules),
        (
            kind @ (Kind::Integer(_) | Kind::F32 | Kind::F64 | Kind::Decimal),
            Literal::Number(number),
        ) => match () {
            () if !is_value_of(kind, number) => fault("the type cannot hold this number"),
            () if !is_within(number, &rules.range) => fault("it is outside `range`"),
            () => None,
        },
        (Kind::Char, Literal::Text(text, _)) if count_chars(text) != 1 => {
            fault("a `char` is one character")
        }
        (Kind::Text | Kind::Formatted(_), Literal::Text(text, _))
            if !admits(rules.length, count_chars(text)) =>
        {
            LENGTH
        }
        (
            Kind::Text | Kind::Formatted(_) | Kind::Char | Kind::Decimal,
            Literal::Text(_, formats),
        ) => {
            match (rules.format, place.shape.kind) {
                (Some(format), _) => in_format(format, formats),
                // A `Url` takes more than the format does.
                (_, Kind::Formatted(Syntax::Format(Format::Uri))) => None,
                (_, Kind::Formatted(Syntax::Format(format))) => in_format(format, formats),
                _ => None,
            }
        }
        (Kind::List { exactly: Some(count), .. }, Literal::List(items)) if items.len() != count => {
            fault("it has the wrong number of items")
        }
        (Kind::List { .. }, Literal::List(mut items)) => {
            let mut found = if admits(rules.length, items.len()) { None } else { LENGTH };
            while let (None, [item, rest @ ..]) = (found, items) {
                (found, items) = (in_part(place.items(), item, rules.items()), rest);
            }
            found
        }
        (Kind::Map { .. }, Literal::Object(mut members)) => {
            let mut found = if admits(rules.length, members.len()) { None } else { LENGTH };
            while let (None, [(_, value), rest @ ..]) = (found, members) {
                (found, members) = (in_part(place.items(), value, rules.items()), rest);
            }
            found
        }
        (Kind::Struct { body, tag: None }, _) => in_body(place, body, 0, literal, None),
        (Kind::Struct { body, tag: Some((tag, name)) }, _) => match member(literal, tag, &[]) {
            Some(Literal::Text(given, _)) if same(given, name) => {
                in_body(place, body, 0, literal, Some(tag))
            }
            _ => Some(["it lacks the tag `", tag, "` with the struct's name"]),
        },
        (Kind::Enum { tagging, variants }, _) => in_enum(place, tagging, variants, literal),
        (Kind::Null, _) => fault("write `null`"),
        (Kind::Bool, _) => fault("write `true` or `false`"),
        (Kind::Text | Kind::Formatted(_) | Kind::Char, _) => fault("write a string"),
        (Kind::List { .. }, _) => fault("write a list, as `[...]`"),
        (Kind::Map { .. }, _) => fault(r#"write an object, as `{"key": ...}`"#),
        (Kind::Integer(_) | Kind::F32 | Kind::F64 | Kind::Decimal, _) => {
            fault("write a number, with no quotes")
        }
    }
}

const fn in_format(wanted: Format, mut formats: &[Format]) -> Fault {
    while let [format, rest @ ..] = formats {
        if *format as u8 == wanted as u8 {
            return None;
        }
        formats = rest;
    }
    Some(["it is not in the format `", wanted.name(), "`"])
}

const fn in_part<T: LlmOutput>(part: Option<Place<T>>, literal: &Literal, rules: &Rules) -> Fault {
    match part {
        Some(part) => in_value(part, literal, rules),
        None => None,
    }
}

const fn member(literal: &Literal, name: &str, aliases: &[&str]) -> Option<&'static Literal> {
    let Literal::Object(mut members) = *literal else { return None };
    while let [(key, value), rest @ ..] = members {
        if same(key, name) || among(key, aliases) {
            return Some(value);
        }
        members = rest;
    }
    None
}

const fn in_enum<T: LlmOutput>(
    place: Place<T>,
    tagging: Tagging,
    variants: &[Variant],
    literal: &Literal,
) -> Fault {
    let (name, body, tag) = match (tagging, *literal) {
        (Tagging::Untagged, _) => ("", literal, None),
        (Tagging::External, Literal::Text(name, _)) => (name, &Literal::Null, None),
        (Tagging::External, Literal::Object([(name, body)])) => (*name, body, None),
        (Tagging::External, _) => {
            return fault("write a variant's name as a string, as it is in JSON");
        }
        (Tagging::Internal { tag } | Tagging::Adjacent { tag, .. }, _) => {
            let Some(Literal::Text(name, _)) = member(literal, tag, &[]) else {
                return Some(["it lacks the tag `", tag, "`"]);
            };
            match tagging {
                Tagging::Adjacent { content, .. } => match member(literal, content, &[]) {
                    Some(body) => (*name, body, None),
                    None => (*name, &Literal::Null, None),
                },
                _ => (*name, literal, Some(tag)),
            }
        }
    };
    let (untagged, mut index) = (matches!(tagging, Tagging::Untagged), 0);
    while index < variants.len() {
        let variant = &variants[index];
        if untagged || same(name, variant.name) || among(name, variant.aliases) {
            let found = in_body(place, variant.body, first_part(variants, index), body, tag);
            if !untagged || found.is_none() {
                return found;
            }
        }
        index += 1;
    }
    if untagged {
        fault("it fits no variant")
    } else {
        Some(["no variant is named `", name, "` in JSON"])
    }
}

const fn in_body<T: LlmOutput>(
    place: Place<T>,
    body: Body,
    first: usize,
    literal: &Literal,
    tag: Option<&str>,
) -> Fault {
    let (fields, mut index, mut found) = (fields(body), 0, None);
    match (body, *literal) {
        // The type inside would take the tag for an unknown key.
        (Body::Newtype(_), _) if tag.is_some() => None,
        (Body::Newtype(field), _) => in_part(place.part(first), literal, field.rules),
        (Body::Unit, Literal::Null) => None,
        (Body::Unit, _) if tag.is_none() => fault("it has fields where there are none"),
        (Body::Tuple(_), Literal::List(items)) if items.len() == fields.len() => {
            while found.is_none() && index < fields.len() {
                found = in_part(place.part(first + index), &items[index], fields[index].rules);
                index += 1;
            }
            found
        }
        (Body::Tuple(_), _) => fault("write a list with one item for each field"),
        (_, Literal::Object(members)) => {
            let mut known =
                matches!(tag, Some(tag) if member(literal, tag, &[]).is_some()) as usize;
            while found.is_none() && index < fields.len() {
                let (field, part) = (&fields[index], place.part(first + index));
                let required =
                    matches!(part, Some(part) if !matches!(part.shape.kind, Kind::Optional(_)));
                match member(literal, field.name, field.aliases) {
                    _ if field.flatten => known = members.len(),
                    Some(value) => (found, known) = (in_part(part, value, field.rules), known + 1),
                    None if required && !field.has_default => {
                        found = Some(["it lacks the field `", field.name, "`"])
                    }
                    None => {}
                }
                if let Some([words, name, _]) = found
                    && name.is_empty()
                {
                    found = Some([field.name, ": ", words]);
                }
                index += 1;
            }
            if found.is_none() && known < members.len() {
                fault("it has a key that is no field's name in JSON")
            } else {
                found
            }
        }
        _ => fault(r#"write an object, as `{"field": ...}`"#),
    }
}
