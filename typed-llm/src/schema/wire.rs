//! A schema as it is sent to a provider.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::dialect::{Rewritten, reframe, resembles};
use super::{Dialect, SchemaError, Source, Tally};
use crate::parse::Framing;
use crate::shape::Tagging;

/// A schema in one [`Dialect`]: of a whole value, or of one tool's arguments.
///
/// It dereferences to, displays as, and serialises as its JSON Schema.
#[derive(Clone)]
pub struct WireSchema {
    name: String,
    description: String,
    json: Value,
    raw: Arc<RawValue>,
    framing: Framing,
    tally: Tally,
    dialect: Dialect,
    covers: Covers,
    /// The schema before it was rewritten, unless that is the source's root.
    original: Option<Value>,
    source: Arc<Source>,
}

/// Which values of the type a schema is for.
#[derive(Clone)]
pub(super) enum Covers {
    All,
    /// The variant at an index, which has this schema.
    Variant(usize, Value),
    Null,
}

pub(super) struct Draft<'a> {
    pub(super) name: String,
    pub(super) title: &'a str,
    pub(super) description: String,
    /// `None` for the source's root.
    pub(super) root: Option<Value>,
    pub(super) covers: Covers,
}

impl Draft<'_> {
    pub(super) fn finish(
        self,
        source: &Arc<Source>,
        dialect: Dialect,
        as_object: bool,
    ) -> Result<WireSchema, SchemaError> {
        let Self { name, title, mut description, root, covers } = self;
        let document = &source.document;
        let Rewritten { json, wrapped, tally } =
            dialect.rewrite(document, root.as_ref().unwrap_or(&document.root), title, as_object)?;
        if !title.is_ascii() {
            // The tool's name could not hold it.
            description = format!("{title}\n{description}").trim_end().to_owned();
        }
        let variant = if let Covers::Variant(index, _) = covers { Some(index) } else { None };
        Ok(WireSchema {
            raw: to_raw_value(&json)
                .map_err(|error| SchemaError::new("", error.to_string()))?
                .into(),
            framing: Framing { wrapped, rewritten: dialect.limits().closed, variant },
            source: Arc::clone(source),
            original: root,
            name,
            description,
            json,
            tally,
            dialect,
            covers,
        })
    }
}

impl WireSchema {
    /// A name that every provider takes, and that no other tool of this type has.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The doc comment of the type or variant, or empty.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The JSON Schema.
    pub fn json(&self) -> &Value {
        &self.json
    }

    /// The JSON Schema, serialised.
    pub fn raw(&self) -> &Arc<RawValue> {
        &self.raw
    }

    /// What a parser must undo in a reply to this schema.
    pub fn framing(&self) -> Framing {
        self.framing
    }

    /// Whether this is the tool that stands for `None`.
    pub fn is_none(&self) -> bool {
        matches!(self.covers, Covers::Null)
    }

    /// Whether `value`, in the type's own JSON, is one that this schema or tool is for.
    pub fn covers(&self, value: &Value) -> bool {
        match &self.covers {
            Covers::All => true,
            Covers::Variant(_, form) => resembles(&self.source.document, form, value),
            Covers::Null => value.is_null(),
        }
    }

    /// A value that this schema [`covers`](Self::covers), as a model would write it here.
    pub fn frame(&self, value: &Value) -> Value {
        let body = match (&self.covers, &self.source.union) {
            (Covers::Variant(index, _), Some(union)) if union.has_body[*index] => {
                match union.tagging {
                    Tagging::External => value[&union.titles[*index]].clone(),
                    Tagging::Adjacent { content, .. } => value[content].clone(),
                    Tagging::Internal { tag } => value
                        .as_object()
                        .into_iter()
                        .flatten()
                        .filter(|(key, _)| *key != tag)
                        .map(|(key, value)| (key, value.clone()))
                        .collect(),
                    Tagging::Untagged => value.clone(),
                }
            }
            (Covers::All, _) => value.clone(),
            _ => serde_json::json!({}),
        };
        let document = &self.source.document;
        let original = self.original.as_ref().unwrap_or(&document.root);
        reframe(self.dialect, document, original, body, self.framing.wrapped)
    }

    pub(super) fn tally(&self) -> Tally {
        self.tally
    }
}

impl Deref for WireSchema {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.json
    }
}

impl fmt::Debug for WireSchema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("WireSchema");
        fields.field("name", &self.name).field("description", &self.description);
        fields.field("json", &format_args!("{}", self.json)).finish_non_exhaustive()
    }
}

impl fmt::Display for WireSchema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.json.fmt(f)
    }
}

impl Serialize for WireSchema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json.serialize(serializer)
    }
}
