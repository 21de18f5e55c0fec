//! What the lenient reader expects: an owned graph, built once from a shape or a run-time schema.

use std::fmt;

use super::names::Names;
use crate::output::Reader;
use crate::rules::{Invalid, Length, Range, Rules};
use crate::shape::{Check, Integer, Syntax};

/// A position in [`Plan::forms`].
pub(crate) type Id = usize;

/// Judges a whole answer, given as clean JSON.
pub(crate) type FinalCheck = Box<dyn Fn(&str) -> Result<(), Invalid> + Send + Sync>;

/// A run-time schema's strict reader.
pub(crate) type Shortcut =
    Box<dyn Fn(&Plan, &mut Reader<'_>) -> Option<serde_json::Value> + Send + Sync>;

/// A type contains itself with nothing around it if unwrapping goes on for longer than this.
pub(super) const MAX_HOPS: usize = 16;

pub(crate) struct Plan {
    pub forms: Vec<Form>,
    pub root: Id,
    /// The root type's name, or empty.
    pub name: String,
    pub final_check: Option<FinalCheck>,
    pub shortcut: Option<Shortcut>,
}

pub(crate) enum Form {
    Any,
    Null,
    Bool,
    Integer { bounds: Integer, range: Range },
    Float { single: bool, range: Range },
    Decimal { range: Range },
    Text { rules: Rules, syntax: Option<Syntax> },
    Optional(Id),
    Newtype(Id),
    Checked(Id, Check),
    List { item: Id, length: Length, unique: bool },
    Map { key: Id, value: Id, length: Length },
    Tuple(Vec<Id>),
    Record(Record),
    Union(Union),
}

pub(crate) struct Record {
    pub fields: Vec<Field>,
    /// Of the fields that are not flattened.
    pub names: Names,
    pub unknown: Unknown,
}

pub(crate) struct Field {
    pub name: String,
    pub form: Id,
    /// It may be absent, and `null` asks for that. A field of an `Optional` form need not say so.
    pub has_default: bool,
    pub flatten: bool,
}

/// What becomes of a key that no field has.
#[derive(Clone, Copy)]
pub(crate) enum Unknown {
    Ignore,
    Deny,
    #[cfg_attr(
        not(feature = "dynamic"),
        expect(dead_code, reason = "only run-time schemas have open objects")
    )]
    Keep(Id),
}

pub(crate) struct Union {
    pub tagging: Tagging,
    pub variants: Vec<Variant>,
    pub names: Names,
}

pub(crate) struct Variant {
    pub name: String,
    /// `None` for a unit variant. A run-time schema's variant may have a body of any form.
    pub body: Option<Id>,
}

/// Each key is a [`Names`] of one name.
pub(crate) enum Tagging {
    External,
    Internal { tag: Names },
    Adjacent { tag: Names, content: Names },
    Untagged,
}

impl Union {
    /// Whether every variant is written as a bare string.
    pub fn is_plain(&self) -> bool {
        matches!(self.tagging, Tagging::External)
            && self.variants.iter().all(|variant| variant.body.is_none())
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan").field("name", &self.name).finish_non_exhaustive()
    }
}

impl std::ops::Index<Id> for Plan {
    type Output = Form;

    fn index(&self, id: Id) -> &Form {
        &self.forms[id]
    }
}

impl Plan {
    /// `id` and the forms inside it that JSON writes in its place, outermost first.
    pub fn layers(&self, id: Id) -> impl Iterator<Item = &Form> {
        let inner = |form: &&Form| match **form {
            Form::Optional(inner) | Form::Newtype(inner) | Form::Checked(inner, _) => {
                Some(&self[inner])
            }
            _ => None,
        };
        std::iter::successors(Some(&self[id]), inner).take(MAX_HOPS)
    }

    /// The innermost of the [`layers`](Self::layers).
    pub fn core(&self, id: Id) -> &Form {
        self.layers(id).last().unwrap_or(&Form::Null)
    }

    pub fn is_optional(&self, id: Id) -> bool {
        matches!(
            self.layers(id).find(|form| !matches!(form, Form::Checked(..))),
            Some(Form::Optional(_))
        )
    }

    pub fn is_required(&self, field: &Field) -> bool {
        !field.flatten && !field.has_default && !self.is_optional(field.form)
    }

    /// Whether `test` holds for the core of `id`, or for that of any of its untagged variants.
    pub fn may_be(&self, id: Id, test: &dyn Fn(&Form) -> bool) -> bool {
        let mut pending = Vec::new();
        let (mut form, mut next) = (self.core(id), 0);
        loop {
            match form {
                Form::Union(Union { tagging: Tagging::Untagged, variants, .. }) => {
                    for body in variants.iter().filter_map(|variant| variant.body) {
                        if !pending.contains(&body) {
                            pending.push(body);
                        }
                    }
                }
                _ if test(form) => return true,
                _ => {}
            }
            let Some(&body) = pending.get(next) else { return false };
            (form, next) = (self.core(body), next + 1);
        }
    }

    pub fn takes_object(&self, id: Id) -> bool {
        self.may_be(id, &|form| match form {
            Form::Union(union) => !union.is_plain(),
            _ => matches!(form, Form::Any | Form::Map { .. } | Form::Record(_)),
        })
    }

    pub fn takes_array(&self, id: Id) -> bool {
        self.may_be(id, &|form| matches!(form, Form::Any | Form::List { .. } | Form::Tuple(_)))
    }

    pub fn takes_text(&self, id: Id) -> bool {
        self.may_be(id, &|form| matches!(form, Form::Any | Form::Text { .. }))
    }

    /// Whether an object of this form names `key`, in any spelling.
    pub fn names_key(&self, id: Id, key: &str) -> bool {
        self.has_key(id, key, false, 0)
    }

    /// As [`names_key`](Self::names_key), but a map takes every key.
    pub fn takes_key(&self, id: Id, key: &str) -> bool {
        self.has_key(id, key, true, 0)
    }

    fn has_key(&self, id: Id, key: &str, open: bool, hops: usize) -> bool {
        let inside = |id| hops < MAX_HOPS && self.has_key(id, key, open, hops + 1);
        self.may_be(id, &|form| match form {
            Form::Any | Form::Map { .. } => open,
            Form::Record(record) => {
                record.names.has(key)
                    || (open && matches!(record.unknown, Unknown::Keep(_)))
                    || record.fields.iter().any(|field| field.flatten && inside(field.form))
            }
            Form::Union(union) => match &union.tagging {
                Tagging::External => union.names.has(key),
                Tagging::Adjacent { tag, content } => tag.has(key) || content.has(key),
                Tagging::Internal { tag } => {
                    tag.has(key) || union.variants.iter().filter_map(|v| v.body).any(inside)
                }
                Tagging::Untagged => false,
            },
            _ => false,
        })
    }

    /// A phrase for what `id` accepts, such as "an integer from 1888 to 2100".
    pub fn describe(&self, id: Id) -> String {
        match self.core(id) {
            Form::Any => "any JSON".to_owned(),
            Form::Bool => "true or false".to_owned(),
            Form::Integer { bounds, range } if range.is_any() => {
                let zero = if bounds.nonzero && bounds.min < 0 { ", not 0" } else { "" };
                format!("an integer from {} to {}{zero}", bounds.min, bounds.max)
            }
            Form::Integer { range, .. } => format!("an integer{range}"),
            Form::Float { range, .. } | Form::Decimal { range } => format!("a number{range}"),
            Form::Text { rules, syntax } => {
                let noun = syntax
                    .or(rules.format.map(Syntax::Format))
                    .map_or("a string", Syntax::describe);
                let pattern =
                    rules.pattern.map(|pattern| format!(" that matches /{}/", pattern.source));
                let verbatim =
                    if rules.verbatim { " copied word for word from the input" } else { "" };
                format!(
                    "{noun}{}{}{verbatim}",
                    count(rules.length, "character"),
                    pattern.unwrap_or_default()
                )
            }
            Form::List { length, .. } => format!("a list{}", count(*length, "item")),
            Form::Map { length, .. } => format!("an object{}", count(*length, "key")),
            Form::Tuple(items) => {
                format!("a list{}", count(Length { min: items.len(), max: items.len() }, "item"))
            }
            Form::Record(record) if record.names.is_empty() => "an object".to_owned(),
            Form::Record(record) => format!("an object with the keys {}", record.names),
            Form::Union(union) => match &union.tagging {
                Tagging::External if union.is_plain() => format!("one of {}", union.names),
                Tagging::External => format!("one of the variants {}", union.names),
                Tagging::Internal { tag } | Tagging::Adjacent { tag, .. } => {
                    format!("an object whose {tag} is one of {}", union.names)
                }
                Tagging::Untagged => format!("a value of one of the forms {}", union.names),
            },
            Form::Null | Form::Optional(_) | Form::Newtype(_) | Form::Checked(..) => {
                "null".to_owned()
            }
        }
    }
}

fn count(length: Length, noun: &str) -> String {
    let plural = |count| if count == 1 { "" } else { "s" };
    match (length.min, length.max) {
        (0, usize::MAX) => String::new(),
        (min, usize::MAX) => format!(" of at least {min} {noun}{}", plural(min)),
        (min, max) if min == max => format!(" of {max} {noun}{}", plural(max)),
        (0, max) => format!(" of at most {max} {noun}{}", plural(max)),
        (min, max) => format!(" of {min} to {max} {noun}s"),
    }
}
