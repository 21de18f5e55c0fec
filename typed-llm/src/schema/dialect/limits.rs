//! What each strict mode refuses, whatever the rewrites. `strict_for` reads this at compile time.

use super::Dialect;
use crate::schema::SchemaError;

/// The sizes of a schema that providers limit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tally {
    pub(crate) depth: usize,
    pub(crate) properties: usize,
    pub(crate) enum_values: usize,
    /// Of property names, definition names and constants.
    pub(crate) characters: usize,
    /// Of the longest `enum` that has over 250 values.
    pub(crate) long_enum_characters: usize,
    pub(crate) optionals: usize,
    pub(crate) unions: usize,
    pub(crate) tools: usize,
}

impl Tally {
    pub(crate) const NONE: Self = Self::all(0);
    const UNLIMITED: Self = Self::all(usize::MAX);

    const fn all(count: usize) -> Self {
        Self {
            depth: count,
            properties: count,
            enum_values: count,
            characters: count,
            long_enum_characters: count,
            optionals: count,
            unions: count,
            tools: count,
        }
    }

    /// What is summed over all the tools of a request.
    pub(crate) fn of_request(tools: impl Iterator<Item = Self>) -> Self {
        tools.fold(Self::NONE, |sum, tool| Self {
            optionals: sum.optionals.saturating_add(tool.optionals),
            unions: sum.unions.saturating_add(tool.unions),
            tools: sum.tools + 1,
            ..sum
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Recursion {
    Allowed,
    ThroughOptionals,
    Refused,
}

impl Recursion {
    pub(crate) const fn reason(self) -> &'static str {
        match self {
            Self::ThroughOptionals => {
                "is recursive through required fields; make one an `Option` or give it a default"
            }
            Self::Allowed | Self::Refused => {
                "is recursive; use a flat list with parent ids, or do without strict mode"
            }
        }
    }
}

pub(crate) struct Limits {
    pub(crate) provider: &'static str,
    /// Whether every value needs a type, and every object a fixed set of keys.
    pub(crate) closed: bool,
    pub(crate) recursion: Recursion,
    most: Tally,
}

/// A limit that a schema is past.
pub(crate) struct Excess {
    pub(crate) what: &'static str,
    pub(crate) advice: &'static str,
    pub(crate) count: usize,
    pub(crate) limit: usize,
}

const OPEN: Limits =
    Limits { provider: "", closed: false, recursion: Recursion::Allowed, most: Tally::UNLIMITED };
const OPENAI: Limits = Limits {
    provider: "OpenAI",
    closed: true,
    most: Tally {
        depth: 10,
        properties: 5000,
        enum_values: 1000,
        characters: 120_000,
        long_enum_characters: 15_000,
        ..Tally::UNLIMITED
    },
    ..OPEN
};

impl Dialect {
    pub(crate) const fn limits(self) -> &'static Limits {
        match self {
            Self::OpenAi => &OPENAI,
            Self::Azure => &Limits {
                provider: "Azure",
                most: Tally { depth: 5, properties: 100, ..OPENAI.most },
                ..OPENAI
            },
            Self::Anthropic => &Limits {
                provider: "Anthropic",
                closed: true,
                recursion: Recursion::Refused,
                most: Tally { optionals: 24, unions: 16, tools: 20, ..Tally::UNLIMITED },
            },
            Self::Gemini => {
                &Limits { provider: "Gemini", recursion: Recursion::ThroughOptionals, ..OPEN }
            }
            Self::Local | Self::Standard => &OPEN,
        }
    }
}

impl Limits {
    pub(crate) const HOLDS_ANY: &str =
        "holds untyped JSON; give that a type, or do without strict mode";
    pub(crate) const MIXES_KEYS: &str =
        "has free keys beside its fixed ones; give the map a field of its own";

    pub(crate) const fn excess(&self, tally: &Tally) -> Option<Excess> {
        const SPLIT: &str = "split it into smaller extractions";
        let most = &self.most;
        let counts = [
            (tally.depth, most.depth, "levels of nested objects", "flatten some of them"),
            (tally.properties, most.properties, "properties", SPLIT),
            (tally.enum_values, most.enum_values, "enum values", "use a string with `validate`"),
            (tally.characters, most.characters, "characters of names and values", SPLIT),
            (
                tally.long_enum_characters,
                most.long_enum_characters,
                "characters in an enum of over 250 values",
                "shorten them",
            ),
            (tally.optionals, most.optionals, "optional fields", "make some of them required"),
            (
                tally.unions,
                most.unions,
                "unions",
                "use fewer enums with fields, and fewer `Option`s in lists",
            ),
            (tally.tools, most.tools, "tools", "use a strategy other than `Tool`"),
        ];
        let mut counts = counts.as_slice();
        while let [(count, limit, what, advice), rest @ ..] = counts {
            if *count > *limit {
                return Some(Excess { what, advice, count: *count, limit: *limit });
            }
            counts = rest;
        }
        None
    }

    pub(crate) fn check(&self, tally: &Tally, title: &str) -> Result<(), SchemaError> {
        let Some(Excess { what, advice, count, limit }) = self.excess(tally) else { return Ok(()) };
        let (provider, subject) = (self.provider, subject(title));
        Err(SchemaError::new(
            "",
            format!(
                "{provider}'s strict mode takes {limit} {what}, and {subject} has {count}; {advice}"
            ),
        ))
    }
}

pub(super) fn subject(title: &str) -> String {
    if title.is_empty() { "the schema".into() } else { format!("`{title}`") }
}
