//! Rewrites of the canonical schema into the subset that a provider enforces.

mod limits;
mod reframe;
mod rewrites;
mod survey;

use serde_json::Value;

pub(crate) use limits::{Limits, Recursion, Tally};
pub(super) use reframe::{reframe, resembles};

use super::document::Document;
use super::keywords::{Object, VERBATIM, alternatives, closed_object, is_map};
use super::{SchemaError, notes};

/// The subset of JSON Schema that a provider accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// OpenAI's strict mode, on both of its wires.
    OpenAi,
    /// Azure OpenAI's strict mode: OpenAI's, with lower limits and no constraints.
    Azure,
    /// Anthropic's structured outputs and strict tools.
    Anthropic,
    /// Gemini's `responseJsonSchema` and `parametersJsonSchema`.
    Gemini,
    /// The embedded model's grammar compiler.
    Local,
    /// For a request that is not strict: nearly all of JSON Schema, with an object at the root.
    Standard,
}

pub(super) struct Rewritten {
    pub(super) json: Value,
    pub(super) wrapped: bool,
    pub(super) tally: Tally,
}

/// The key under which a root that is no object is wrapped.
const WRAPPER: &str = "value";

/// The greatest integer that a provider is sure to read as it was written.
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// The longest repeat that a grammar compiler is asked to unroll.
const MAX_REPEATS: u64 = 500;

const STRUCTURE: &[&str] = &[
    "type",
    "description",
    "properties",
    "required",
    "additionalProperties",
    "items",
    "anyOf",
    "$ref",
];
const BOUNDS: &[&str] = &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
const OPENAI_FORMATS: &[&str] =
    &["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];

impl Dialect {
    pub(super) const COUNT: usize = Self::Standard as usize + 1;

    /// The rewrites of each schema's structure, in order.
    fn rewrites(self) -> &'static [fn(&mut Value)] {
        use rewrites::*;
        match self {
            Self::OpenAi | Self::Azure => &[
                one_of_as_any_of,
                constants_as_enum,
                split_types,
                map_as_entries,
                tuple_as_object,
                require_all,
                close,
            ],
            Self::Anthropic => &[
                one_of_as_any_of,
                constants_as_enum,
                split_types,
                map_as_entries,
                tuple_as_object,
                optionals_last,
                close,
            ],
            Self::Gemini => &[
                one_of_as_any_of,
                constants_as_enum,
                constant_as_enum,
                split_types,
                order_properties,
            ],
            Self::Local => &[close_unless_map],
            Self::Standard => &[],
        }
    }

    /// Whether the provider takes this keyword. One that it does not moves into the description.
    fn keeps(self, keyword: &str, value: &Value) -> bool {
        let is_scalar = |value: &Value| !value.is_object() && !value.is_array();
        let text = value.as_str().unwrap_or_default();
        match (self, keyword) {
            (Self::Local, _) => true,
            (_, VERBATIM) => false,
            _ if BOUNDS.contains(&keyword)
                && value.as_f64().is_some_and(|bound| bound.abs() > MAX_SAFE_INTEGER) =>
            {
                false
            }
            // llama.cpp answers these with an error, or with a grammar that it then ignores.
            (Self::Standard, "pattern") => rewrites::is_literal_and_anchored(text),
            (Self::Standard, "minLength" | "maxLength" | "minItems" | "maxItems") => {
                value.as_u64().is_some_and(|count| count <= MAX_REPEATS)
            }
            (Self::Standard, _) => true,
            _ if STRUCTURE.contains(&keyword) => true,
            (Self::Gemini, "enum") => value
                .as_array()
                .is_some_and(|all| all.iter().all(|it| it.is_string() || it.is_number())),
            (Self::Gemini, _) => {
                matches!(
                    keyword,
                    "minimum"
                        | "maximum"
                        | "format"
                        | "minItems"
                        | "maxItems"
                        | "prefixItems"
                        | "propertyOrdering"
                )
            }
            (_, "enum") => value.as_array().is_some_and(|all| all.iter().all(is_scalar)),
            (_, "const") => is_scalar(value),
            (Self::OpenAi | Self::Anthropic, "pattern") => rewrites::is_portable(text),
            (Self::OpenAi, "format") => OPENAI_FORMATS.contains(&text),
            (Self::OpenAi, _) => {
                BOUNDS.contains(&keyword)
                    || matches!(keyword, "multipleOf" | "minItems" | "maxItems")
            }
            (Self::Anthropic, "format") => OPENAI_FORMATS.contains(&text) || text == "uri",
            (Self::Anthropic, "minItems") => value == 0 || value == 1,
            (Self::Anthropic | Self::Azure, _) => false,
        }
    }

    /// `root`, a schema in `document`, in this dialect. With `as_object` it is wrapped unless it is one.
    pub(super) fn rewrite(
        self,
        document: &Document,
        root: &Value,
        title: &str,
        as_object: bool,
    ) -> Result<Rewritten, SchemaError> {
        let mut root = document.inlined(root);
        let limits = self.limits();
        let is_object = root["type"] == "object"
            && alternatives(&root).is_none()
            && !(limits.closed && is_map(&root));
        let wrapped = as_object && !is_object;
        if wrapped {
            root = closed_object([(WRAPPER, root, true)]);
        }
        let mut document = document.rooted_at(root);
        document.walk(|schema| {
            self.rewrites().iter().for_each(|rewrite| rewrite(schema));
            notes::demote(schema, |keyword, value| self.keeps(keyword, value));
        });
        let tally = limits.survey(&document, title, wrapped)?;
        match self {
            // A union here would count against the limit; and nothing is recursive, so this ends.
            Self::Anthropic => {
                let shared = document.clone();
                document.walk(|schema| rewrites::inline_described_reference(schema, &shared));
                document = document.rooted_at(document.root.clone());
            }
            Self::OpenAi | Self::Azure | Self::Gemini => document.walk(rewrites::isolate_reference),
            Self::Local | Self::Standard => {}
        }
        Ok(Rewritten { json: document.into_json(Object::new()), wrapped, tally })
    }
}
