//! Which attributes exist, where each goes, and what it takes.

use std::fmt;

use crate::spelling::suggest;

/// What an attribute is written on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Struct,
    Enum,
    Variant,
    Field,
    Each,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Struct => "a struct",
            Self::Enum => "an enum",
            Self::Variant => "a variant",
            Self::Field => "a field",
            Self::Each => "the items in `each(...)`",
        })
    }
}

/// What follows a key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Nothing,
    Text,
    Expr,
    /// A path, in quotes or not.
    Path,
    /// A type, in quotes or not.
    Type,
    Literal,
    Default,
    Each,
    ViaSerde,
    Names,
}

pub struct Key {
    pub name: &'static str,
    pub form: Form,
    pub places: &'static [Place],
    /// Whether `#[serde(...)]` has it too.
    pub in_serde: bool,
    /// What an example of it has after its name.
    pub usage: &'static str,
}

use Place::{Each, Enum, Field, Struct, Variant};

const ANYWHERE: &[Place] = &[Struct, Enum, Variant, Field];
const TYPES: &[Place] = &[Struct, Enum];
const MEMBERS: &[Place] = &[Variant, Field];
const VALUES: &[Place] = &[Field, Each];

const fn ours(
    name: &'static str,
    form: Form,
    places: &'static [Place],
    usage: &'static str,
) -> Key {
    Key { name, form, places, in_serde: false, usage }
}

const fn shared(
    name: &'static str,
    form: Form,
    places: &'static [Place],
    usage: &'static str,
) -> Key {
    Key { name, form, places, in_serde: true, usage }
}

pub const KEYS: &[Key] = &[
    ours("range", Form::Expr, VALUES, " = 1..=10"),
    ours("length", Form::Expr, VALUES, " = 1..=80"),
    ours("pattern", Form::Text, VALUES, r#" = "^[A-Z]+$""#),
    ours("format", Form::Text, VALUES, r#" = "email""#),
    ours("verbatim", Form::Nothing, VALUES, ""),
    ours("each", Form::Each, VALUES, "(length = 1..)"),
    ours("description", Form::Expr, ANYWHERE, r#" = "what it is""#),
    ours(
        "example",
        Form::Literal,
        ANYWHERE,
        r#" = "a value"` or `example(input = "text", output = {"key": 1})"#,
    ),
    ours("validate", Form::Path, ANYWHERE, " = my_function"),
    ours("context", Form::Type, ANYWHERE, " = MyContext"),
    ours("via_serde", Form::ViaSerde, &[Field], "(as = String)"),
    ours("strict_for", Form::Names, TYPES, "(openai, anthropic, gemini)"),
    ours("crate", Form::Path, TYPES, r#" = "path::to::typed_llm""#),
    ours("bound", Form::Text, TYPES, r#" = "T: LlmOutput""#),
    shared("rename", Form::Text, ANYWHERE, r#" = "name""#),
    shared("rename_all", Form::Text, &[Struct, Enum, Variant], r#" = "snake_case""#),
    shared("rename_all_fields", Form::Text, &[Enum], r#" = "camelCase""#),
    shared("alias", Form::Text, MEMBERS, r#" = "name""#),
    shared("skip", Form::Nothing, MEMBERS, ""),
    shared("default", Form::Default, &[Struct, Field], " = 10"),
    shared("flatten", Form::Nothing, &[Field], ""),
    shared("tag", Form::Text, TYPES, r#" = "type""#),
    shared("content", Form::Text, &[Enum], r#" = "content""#),
    shared("untagged", Form::Nothing, &[Enum], ""),
    shared("transparent", Form::Nothing, &[Struct], ""),
    shared("deny_unknown_fields", Form::Nothing, TYPES, ""),
    shared("from", Form::Type, TYPES, " = String"),
    shared("try_from", Form::Type, TYPES, " = String"),
];

/// serde's keys that have no `llm` twin but that the item must look at.
const SERDE_ONLY: &[Key] = &[
    shared("with", Form::Path, MEMBERS, r#" = "module""#),
    shared("deserialize_with", Form::Path, MEMBERS, r#" = "function""#),
    shared("other", Form::Nothing, &[Variant], ""),
];

/// serde's keys that do not change what is read.
const HARMLESS: &[&str] = &[
    "bound",
    "crate",
    "expecting",
    "getter",
    "into",
    "serialize_with",
    "skip_serializing",
    "skip_serializing_if",
];

/// Other libraries' words for our keys.
const FOREIGN: &[(&[&str], &str)] = &[
    (&["min", "max", "minimum", "maximum", "ge", "le", "gt", "lt"], "range"),
    (
        &["len", "min_length", "max_length", "min_len", "max_len", "min_items", "max_items"],
        "length",
    ),
    (&["regex", "matches"], "pattern"),
    (&["email", "url", "uri", "uuid"], "format"),
    (&["desc", "doc"], "description"),
    (&["custom", "check"], "validate"),
    (&["inner", "items"], "each"),
    (&["name", "title"], "rename"),
    (&["with", "deserialize_with", "as"], "via_serde"),
];

impl Key {
    /// The key that `#[llm(name)]` is, or what to say about it.
    pub fn of_llm(name: &str, place: Place) -> Result<&'static Self, String> {
        if let Some(key) = KEYS.iter().find(|key| key.name == name) {
            return key.at(place);
        }
        let here = || KEYS.iter().filter(|key| key.places.contains(&place));
        let twin = FOREIGN.iter().find(|(words, _)| words.contains(&name));
        let advice = match twin.and_then(|(_, ours)| here().find(|key| key.name == *ours)) {
            Some(key) => format!("write `{}{}`", key.name, key.usage),
            None => suggest(name, &here().map(|key| key.name).collect::<Vec<_>>()),
        };
        Err(format!("unknown attribute `{name}`; {advice}"))
    }

    /// The key that `#[serde(name)]` is, if it bears on reading, or what to say about it.
    pub fn of_serde(name: &str, place: Place) -> Result<Option<&'static Self>, String> {
        let known = || KEYS.iter().chain(SERDE_ONLY).filter(|key| key.in_serde);
        let advice = match name {
            _ if HARMLESS.contains(&name) => return Ok(None),
            "skip_deserializing" => return Self::of_serde("skip", place),
            "untagged" if place == Variant => {
                "move the tagged variants to an enum of their own, and make that a variant of an untagged enum"
            }
            "borrow" => "a reply does not outlive its parse, so remove it and own the data",
            "remote" => {
                "write `#[llm(via_serde(as = ThisType))]` on the fields that hold the remote type"
            }
            "field_identifier" | "variant_identifier" => {
                "remove it: an enum of unit variants is read from a string"
            }
            _ => {
                return match known().find(|key| key.name == name) {
                    Some(key) => key.at(place).map(Some),
                    None if KEYS.iter().any(|key| key.name == name) => {
                        Err(format!("`{name}` is not serde's; write it in `#[llm(...)]`"))
                    }
                    None => {
                        let names: Vec<_> =
                            known().map(|key| key.name).chain(HARMLESS.iter().copied()).collect();
                        Err(format!("unknown serde attribute `{name}`; {}", suggest(name, &names)))
                    }
                };
            }
        };
        Err(format!("`LlmOutput` cannot honour `#[serde({name})]` here; {advice}"))
    }

    fn at(&'static self, place: Place) -> Result<&'static Self, String> {
        if self.places.contains(&place) {
            return Ok(self);
        }
        let homes: Vec<_> =
            self.places.iter().filter(|home| **home != Each).map(Place::to_string).collect();
        Err(format!("`{}` does not apply to {place}; put it on {}", self.name, homes.join(" or ")))
    }

    pub fn repeats(&self) -> bool {
        matches!(self.name, "alias" | "example" | "validate")
    }
}
